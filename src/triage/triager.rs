//! Where a campaign hands in its failures.
//!
//! A crash is known by its site. A wrong result is not, so a few at a time wait to be reduced. One that has all the
//! words of a reduced finding is counted with that finding; now and then such a one is reduced too, as a spot check,
//! lest a frequent bug hide a rare one.

use super::finding::{Finding, Input};
use super::group::group_of;
use super::key::{Key, is_wrong_result};
use super::plain::{Restated, Restater, TextTest, is_as_grave};
use super::store::Store;
use super::work::{Job, patient};
use crate::base::{Failure, Family, Kind, Limits, Traits};
use crate::runner::{End, Mode};
use crate::trial::{HANG_FACTOR, Outcome, Solvers, Trial};
use anyhow::Result;
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;
use std::path::Path;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

/// How many wrong results of one kind and site may wait for reduction.
const WAITING: usize = 3;
/// More may wait if each has so few words, and none has all those of another. They are quick to reduce, and likely to
/// have different causes.
const WAITING_SMALL: usize = 32;
const FEW_WORDS: usize = 4;
/// A short campaign needs all of its budget for reduction.
const FIRST_BUILD: Duration = Duration::from_secs(30);
/// How long we go without looking at what other workers have filed.
const REREAD_EVERY: Duration = Duration::from_secs(1);
/// On a slow file system, it is this many times as long as a look takes.
const REREAD_SPACING: u32 = 200;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Filed {
    /// Confirmed alone and saved.
    New,
    /// Counted with an earlier finding.
    Repeat,
    /// It does not fail in a fresh process. It is saved or counted all the same, and labelled.
    Flaky,
    /// Only counted: enough of its like wait for reduction, or the campaign is over.
    Dropped,
}

/// Failures that this worker has counted with one finding.
#[derive(Default)]
struct Tally {
    all: u64,
    unwritten: u64,
    /// How many of them were looked at more closely.
    examined: u64,
}

/// A failure as a campaign met it.
struct Seen<'a, F: Family> {
    program: &'a F::Program,
    failure: &'a Failure,
    limits: Limits,
    elapsed_s: f64,
}

/// Whether an invalid model or a wrong value with this key would probably be restated as that wrong answer.
fn may_restate(answer: &Finding, key: &Key) -> bool {
    matches!(answer.kind, Kind::WrongUnsat | Kind::WrongSat)
        && matches!(key.kind, Kind::InvalidModel | Kind::WrongValue)
        && !answer.key.words.is_empty()
        && answer.key.words.is_subset(&key.words)
}

pub struct Triager<F: Family> {
    pub(super) store: Store,
    pub(super) solvers: Solvers<F>,
    /// Confirms failures.
    pub(super) alone: Trial<F>,
    restater: Restater<F>,
    pub(super) stop: Arc<AtomicBool>,
    /// Reductions that have been begun, by their findings' ids.
    pub(super) jobs: FxHashMap<String, Job<F>>,
    /// How often work on each kind has begun.
    pub(super) turns: FxHashMap<Kind, u32>,
    /// When it next may build reproducers; `None` once there is no search to hold up.
    pub(super) next_build: Option<Instant>,
    /// The store as last read, and until when that will do.
    pub(super) findings: Vec<Rc<Finding>>,
    read: Option<Instant>,
    tallies: FxHashMap<Key, Tally>,
    /// The words of the causes that failures were lately put down to.
    repeated_causes: Vec<BTreeSet<String>>,
    /// Keys of failures as a campaign meets them, each with the key of the finding that one was restated as.
    restatements: Vec<(Key, Key)>,
}

impl<F: Family> Triager<F> {
    pub fn new(dir: &Path, solvers: Solvers<F>, stop: Arc<AtomicBool>) -> Triager<F> {
        let (jobs, turns, findings, read, tallies, repeated_causes, restatements) =
            Default::default();
        let next_build = Some(Instant::now() + FIRST_BUILD);
        let alone = Trial::new(solvers.clone(), Limits::CAMPAIGN, Mode::Isolated);
        Triager {
            store: Store::at(dir),
            restater: Restater::new(&solvers),
            solvers,
            alone,
            stop,
            jobs,
            turns,
            next_build,
            findings,
            read,
            tallies,
            repeated_causes,
            restatements,
        }
    }

    /// `limits` are those that the program ran under.
    pub fn file(
        &mut self,
        program: &F::Program,
        failure: &Failure,
        limits: Limits,
        elapsed_s: f64,
    ) -> Result<Filed> {
        self.refresh()?;
        let (key, seen) = (
            self.key_of(program, failure),
            Seen {
                program,
                failure,
                limits: Limits {
                    ends_early: false,
                    brief: false,
                    ..limits
                },
                elapsed_s,
            },
        );
        let waiting = Vec::from_iter(
            self.findings
                .iter()
                .filter(|other| !other.is_group() && self.can_work_on(other)),
        );
        let (samples, waiting): (Vec<&Rc<Finding>>, Vec<_>) = waiting
            .into_iter()
            .partition(|other| other.sample_of.is_some());
        let restated_as = |other: &&Rc<Finding>| other.is_group() && may_restate(other, &key);
        let restated_before = self.restatements.iter().find(|(met, _)| met.explains(&key));
        let Some(group) = group_of(&self.findings, &key)
            .or_else(|| self.findings.iter().find(restated_as).map(Rc::as_ref))
            .or_else(|| group_of(&self.findings, &restated_before?.1))
        else {
            let alike = waiting.iter().find(|other| {
                (other.key.explains(&key) && !key.words.is_empty()) || may_restate(other, &key)
            });
            let at_site = waiting
                .iter()
                .filter(|other| other.key.same_site(&key))
                .count();
            let has_room = match (1..=FEW_WORDS).contains(&key.words.len()) {
                true => alike.is_none() && waiting.len() < WAITING_SMALL,
                false => at_site < WAITING,
            };
            if has_room || (at_site == 0 && alike.is_none()) {
                return self.examine(seen, key, None);
            }
            self.repeated_causes
                .extend(alike.map(|other| other.key.words.clone()));
            self.tallies
                .entry(alike.map_or(key, |other| other.key.clone()))
                .or_default()
                .unwritten += 1;
            return Ok(Filed::Dropped);
        };
        self.repeated_causes.push(&group.key.words & &key.words);
        let tally = self.tallies.entry(group.key.clone()).or_default();
        tally.all += 1;
        // The gaps grow, so that a frequent bug takes an ever smaller share of the time.
        let due = tally.all > tally.examined * tally.examined;
        let sampled = samples.iter().any(|sample| {
            sample.key.same_site(&group.key) || sample.sample_of.as_ref() == Some(&group.id)
        });
        let doubtful = !group.reproducible_alone || is_wrong_result(key.kind) && !sampled;
        if due && doubtful {
            tally.examined += 1;
            let sample_of = (group.reproducible_alone).then(|| group.id.clone());
            return self.examine(seen, key, sample_of);
        }
        tally.unwritten += 1;
        Ok(if group.reproducible_alone {
            Filed::Repeat
        } else {
            Filed::Flaky
        })
    }

    fn key_of(&self, program: &F::Program, failure: &Failure) -> Key {
        let words = is_wrong_result(failure.kind)
            .then(|| F::words_of_failure(program, failure, &self.solvers.target.profile));
        Key::new(failure, words.unwrap_or_default())
    }

    /// The words of the known causes that have shown again since the last call, for the campaign to steer away from.
    pub fn take_repeated_causes(&mut self) -> Vec<BTreeSet<String>> {
        std::mem::take(&mut self.repeated_causes)
    }

    /// Writes the counts of repeats.
    pub fn flush(&mut self) -> Result<()> {
        if self.tallies.values().all(|tally| tally.unwritten == 0) {
            return Ok(());
        }
        let writer = self.store.writer()?;
        let findings = self.store.all()?;
        for (key, tally) in self
            .tallies
            .iter_mut()
            .filter(|(_, tally)| tally.unwritten > 0)
        {
            let unwritten = std::mem::take(&mut tally.unwritten);
            // The finding may since have been merged into another. What was dropped counts with one of its like.
            let alike = |other: &&Finding| other.sample_of.is_none() && other.key.same_site(key);
            let like = || {
                findings
                    .iter()
                    .map(Rc::as_ref)
                    .filter(alike)
                    .min_by_key(|other| other.is_group())
            };
            if let Some(group) = group_of(&findings, key).or_else(like) {
                writer.update(&group.id, |group| group.count += unwritten)?;
            }
        }
        self.tallies.retain(|_, tally| tally.all > 0);
        Ok(())
    }

    /// Runs the program alone, as it reads back from its text, and saves it. A wrong result is saved in a plain form if
    /// one shows it.
    fn examine(&mut self, seen: Seen<F>, key: Key, sample_of: Option<String>) -> Result<Filed> {
        let mut original = F::print(seen.program);
        let read = F::parse(original.as_bytes()).map(|parsed| parsed.program);
        let program = read.as_ref().unwrap_or(seen.program);
        let (alone, limits) = match seen.failure.kind {
            // A hang is only ever seen alone.
            Kind::Hang => (
                Some(Restated {
                    program: program.clone(),
                    failure: seen.failure.clone(),
                    plain: false,
                }),
                seen.limits,
            ),
            _ => self.confirm(program, seen.failure, seen.limits)?,
        };
        let (program, failure) = alone.as_ref().map_or((program, seen.failure), |alone| {
            (&alone.program, &alone.failure)
        });
        let text = F::print(program);
        if failure.kind != seen.failure.kind {
            original.clone_from(&text);
        }
        let mut finding = self.draft(program, failure, text.len(), seen.elapsed_s);
        (finding.key, finding.limits) = (self.key_of(program, failure), limits);
        (finding.original.bytes, finding.plain) = (
            original.len(),
            alone.as_ref().is_some_and(|alone| alone.plain),
        );
        if original != text {
            finding.original.file = format!("original.{}", F::extension(seen.program));
        }
        finding.sample_of = sample_of.filter(|_| is_wrong_result(failure.kind));
        if alone.is_none() {
            // An interrupted run says nothing.
            if self.stopped() {
                return Ok(Filed::Dropped);
            }
            finding.give_up();
        } else if finding.sample_of.is_none() && is_wrong_result(failure.kind) {
            finding.sample_of = self.note_restatement(key, &finding);
        }

        finding.id = if finding.is_group() {
            finding.final_id()
        } else {
            finding.key.id(&text)
        };
        self.read = None;
        let writer = self.store.writer()?;
        let again = writer
            .update(&finding.id, |twin| twin.count += 1)?
            .is_some();
        if !again {
            writer.create_from(&finding, &original, &text)?;
        }
        let kept = finding.is_group() && !again && writer.settle(&finding)?;
        Ok(match finding.reproducible_alone {
            false => Filed::Flaky,
            true if kept || !(again || finding.is_group() || finding.sample_of.is_some()) => {
                Filed::New
            }
            true => Filed::Repeat,
        })
    }

    /// The id of the earlier finding that explains `restated`, if any. Restating can change a failure's kind and add
    /// words, such as those that spell a variable's value, so only now do we learn that failures like `met` repeat it.
    fn note_restatement(&mut self, met: Key, restated: &Finding) -> Option<String> {
        let group = group_of(&self.findings, &restated.key)
            .filter(|group| group.reproducible_alone && (group.plain || !restated.plain))?;
        let shared = &met.words & &group.key.words;
        let met = if shared.is_empty() {
            met
        } else {
            Key {
                words: shared,
                ..met
            }
        };
        self.restatements.push((met, group.key.clone()));
        Some(group.id.clone())
    }

    /// A finding on this solvers, whose input has so many bytes.
    pub(super) fn draft(
        &self,
        program: &F::Program,
        failure: &Failure,
        bytes: usize,
        at: f64,
    ) -> Finding {
        let mut finding = Finding::new(failure, self.traits(program));
        let profile = &self.solvers.target.profile;
        (finding.solver, finding.version) = (profile.solver.clone(), profile.version.clone());
        (finding.target, finding.build) = (self.solvers.target.name.clone(), profile.build.clone());
        finding.first_seen_s = at;
        if is_wrong_result(finding.kind) || finding.kind == Kind::Slow {
            finding.against = self
                .solvers
                .against
                .iter()
                .map(|solver| solver.name.clone())
                .collect();
            // A built-in solver goes by a bare word.
            finding.reference = self
                .solvers
                .reference
                .as_ref()
                .map(|own| own.name.clone())
                .filter(|name| name.contains([':', ',']));
        }
        let input = |stem| Input {
            file: format!("{stem}.{}", F::extension(program)),
            bytes,
        };
        (finding.original, finding.repro) = (input("original"), input("repro"));
        finding
    }

    /// How the program fails alone, and under which limits. Running out of time does not show that it passes.
    fn confirm(
        &mut self,
        program: &F::Program,
        seen: &Failure,
        mut limits: Limits,
    ) -> Result<(Option<Restated<F>>, Limits)> {
        self.alone.limits = patient(limits);
        // The failing check alone mostly shows a wrong result too, in a small part of the time.
        if let Some(excerpt) = F::excerpt(program, seen).filter(|_| is_wrong_result(seen.kind))
            && let Some(restated) = self.restated(&excerpt, seen.kind)?
        {
            return Ok((Some(restated), limits));
        }
        let mut outcome = self.alone.run(program)?;
        if outcome.verdict.failure.is_none() && outcome.end == End::OutOfTime {
            limits.timeout *= HANG_FACTOR;
            self.alone.limits = limits;
            outcome = self.alone.run(program)?;
        }
        let Outcome {
            verdict, events, ..
        } = outcome;
        let Some(failure) = verdict.failure else {
            return Ok((None, limits));
        };
        if is_wrong_result(failure.kind)
            && let Some(restated) =
                self.restater
                    .restate(&mut self.alone, program, &events, &failure)?
        {
            return Ok((Some(restated), limits));
        }
        Ok((
            Some(self.as_it_is(program, failure, self.alone.limits)?),
            limits,
        ))
    }

    /// A plain form of a program, if it gives a wrong result at least as grave as `kind`.
    fn restated(&mut self, program: &F::Program, kind: Kind) -> Result<Option<Restated<F>>> {
        let Outcome {
            verdict, events, ..
        } = self.restater.run(program, self.alone.limits)?;
        let Some(failure) = verdict.failure.filter(|failure| is_as_grave(failure, kind)) else {
            return Ok(None);
        };
        Ok(self
            .restater
            .restate(&mut self.alone, program, &events, &failure)?
            .filter(|restated| restated.plain))
    }

    fn as_it_is(
        &self,
        program: &F::Program,
        failure: Failure,
        limits: Limits,
    ) -> Result<Restated<F>> {
        let plain =
            TextTest::new(&self.solvers, limits, Mode::Isolated).shows(program, &failure)?;
        Ok(Restated {
            program: program.clone(),
            failure,
            plain,
        })
    }

    /// Whether it was found with this release of the solver, and with no other solver that is missing now.
    pub fn can_work_on(&self, finding: &Finding) -> bool {
        let target = &self.solvers.target;
        (&finding.solver, &finding.version) == (&target.profile.solver, &target.profile.version)
            && finding.lacks(&self.solvers).is_none()
            && !finding.needs_sanitizers(&target.profile)
            && !finding.stopped_failing
    }

    /// Reads the store again if that is due.
    fn refresh(&mut self) -> Result<()> {
        if self.read.is_none_or(|due| Instant::now() > due) {
            self.reread()?;
        }
        Ok(())
    }

    pub(super) fn reread(&mut self) -> Result<()> {
        let start = Instant::now();
        self.findings = self.store.all()?;
        self.read = Some(Instant::now() + REREAD_EVERY.max(REREAD_SPACING * start.elapsed()));
        Ok(())
    }

    pub(super) fn traits(&self, program: &F::Program) -> Traits {
        F::traits(program, &self.solvers.target.profile)
    }

    pub(super) fn stopped(&self) -> bool {
        self.stop.load(Ordering::Relaxed)
    }
}

#[cfg(all(test, feature = "z3"))]
mod tests;
