//! Where a campaign hands in its failures.
//!
//! A crash is known by its site. A wrong result is not, so a few at a time wait to be reduced. One that has all the
//! words of a reduced finding is counted with that finding; now and then such a one is reduced too, as a spot check,
//! lest a frequent bug hide a rare one.

use super::finding::{Finding, Input};
use super::group::group_of;
use super::key::{Key, is_wrong_result};
use super::store::Store;
use super::work::{Job, patient};
use crate::base::{Failure, Family, Kind, Limits, Traits};
use crate::runner::{End, Mode};
use crate::trial::{HANG_FACTOR, Lineup, Trial};
use anyhow::Result;
use rustc_hash::FxHashMap;
use std::path::Path;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

/// How many wrong results of one kind and site may wait for reduction.
const WAITING: usize = 3;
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

pub struct Desk<F: Family> {
    pub(super) store: Store,
    pub(super) lineup: Lineup<F>,
    /// The campaign's.
    limits: Limits,
    /// Confirms failures.
    pub(super) alone: Trial<F>,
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
}

impl<F: Family> Desk<F> {
    pub fn new(dir: &Path, lineup: Lineup<F>, limits: Limits, stop: Arc<AtomicBool>) -> Desk<F> {
        let (jobs, turns, findings, read, tallies) = Default::default();
        let next_build = Some(Instant::now() + FIRST_BUILD);
        let alone = Trial::new(lineup.clone(), patient(limits), Mode::Isolated);
        Desk { store: Store::at(dir), lineup, limits, alone, stop, jobs, turns, next_build, findings, read, tallies }
    }

    pub fn file(&mut self, program: &F::Program, failure: &Failure, elapsed_s: f64) -> Result<Filed> {
        self.refresh()?;
        let words = if is_wrong_result(failure.kind) { self.traits(program).words } else { Default::default() };
        let key = Key::new(failure, words);
        let waiting = self.findings.iter().filter(|other| !other.is_group() && other.key.same_site(&key));
        let waiting = waiting.filter(|other| self.can_work_on(other));
        let samples = waiting.clone().filter(|other| other.sample_of.is_some()).count();
        let waiting = waiting.count() - samples;
        let Some(group) = group_of(&self.findings, &key) else {
            return if waiting < WAITING {
                self.examine(program, failure, elapsed_s, None)
            } else {
                self.tallies.entry(key).or_default().unwritten += 1;
                Ok(Filed::Dropped)
            };
        };
        let tally = self.tallies.entry(group.key.clone()).or_default();
        tally.all += 1;
        // The gaps grow, so that a frequent bug takes an ever smaller share of the time.
        let due = tally.all > tally.examined * tally.examined;
        let doubtful = !group.reproducible_alone || is_wrong_result(key.kind) && samples == 0;
        if due && doubtful {
            tally.examined += 1;
            let sample_of = (group.reproducible_alone).then(|| group.id.clone());
            return self.examine(program, failure, elapsed_s, sample_of);
        }
        tally.unwritten += 1;
        Ok(if group.reproducible_alone { Filed::Repeat } else { Filed::Flaky })
    }

    /// Writes the counts of repeats.
    pub fn flush(&mut self) -> Result<()> {
        if self.tallies.values().all(|tally| tally.unwritten == 0) {
            return Ok(());
        }
        let writer = self.store.writer()?;
        let findings = self.store.all()?;
        for (key, tally) in self.tallies.iter_mut().filter(|(_, tally)| tally.unwritten > 0) {
            let unwritten = std::mem::take(&mut tally.unwritten);
            // The finding may since have been merged into another. What was dropped counts with one of its like.
            let alike = |other: &&Finding| other.sample_of.is_none() && other.key.same_site(key);
            let like = || findings.iter().map(Rc::as_ref).filter(alike).min_by_key(|other| other.is_group());
            if let Some(group) = group_of(&findings, key).or_else(like) {
                writer.update(&group.id, |group| group.count += unwritten)?;
            }
        }
        self.tallies.retain(|_, tally| tally.all > 0);
        Ok(())
    }

    /// Runs the program alone, as it reads back from its text, and saves it.
    fn examine(&mut self, program: &F::Program, seen: &Failure, at: f64, sample_of: Option<String>) -> Result<Filed> {
        let text = F::print(program);
        let read = F::parse(text.as_bytes()).map(|parsed| parsed.program);
        let program = read.as_ref().unwrap_or(program);
        let (alone, limits) = match seen.kind {
            // A hang is only ever seen alone.
            Kind::Hang => (Some(seen.clone()), self.limits),
            _ => self.confirm(program)?,
        };
        let mut finding = self.draft(program, alone.as_ref().unwrap_or(seen), text.len(), at);
        finding.limits = limits;
        finding.sample_of = sample_of.filter(|_| finding.failure.same_as(seen));
        if alone.is_none() {
            // An interrupted run says nothing.
            if self.stopped() {
                return Ok(Filed::Dropped);
            }
            finding.give_up();
        }
        finding.id = if finding.is_group() { finding.final_id() } else { finding.key.id(&text) };
        self.read = None;
        let writer = self.store.writer()?;
        let again = writer.update(&finding.id, |twin| twin.count += 1)?.is_some();
        if !again {
            writer.create(&finding, &text)?;
        }
        let kept = finding.is_group() && !again && writer.settle(&finding)?;
        Ok(match finding.reproducible_alone {
            false => Filed::Flaky,
            true if kept || !(again || finding.is_group() || finding.sample_of.is_some()) => Filed::New,
            true => Filed::Repeat,
        })
    }

    /// A finding on this lineup, whose input has so many bytes.
    pub(super) fn draft(&self, program: &F::Program, failure: &Failure, bytes: usize, at: f64) -> Finding {
        let mut finding = Finding::new(failure, self.traits(program));
        let profile = &self.lineup.target.profile;
        (finding.solver, finding.version) = (profile.solver.clone(), profile.version.clone());
        (finding.target, finding.build) = (self.lineup.target.name.clone(), profile.build.clone());
        (finding.limits, finding.first_seen_s) = (self.limits, at);
        if is_wrong_result(finding.kind) || finding.kind == Kind::Slow {
            finding.against = self.lineup.against.iter().map(|solver| solver.name.clone()).collect();
        }
        let input = |stem| Input { file: format!("{stem}.{}", F::extension(program)), bytes };
        (finding.original, finding.repro) = (input("original"), input("repro"));
        finding
    }

    /// How the program fails alone, and under which limits. Running out of time does not show that it passes.
    fn confirm(&mut self, program: &F::Program) -> Result<(Option<Failure>, Limits)> {
        let outcome = self.alone.run(program)?;
        if outcome.verdict.failure.is_some() || outcome.end != End::OutOfTime {
            return Ok((outcome.verdict.failure, self.limits));
        }
        let limits = Limits { timeout: self.limits.timeout * HANG_FACTOR, ..self.limits };
        Ok((Trial::new(self.lineup.clone(), limits, Mode::Isolated).run(program)?.verdict.failure, limits))
    }

    /// Whether it was found with this release of the solver, and with no other solver that is missing now.
    pub fn can_work_on(&self, finding: &Finding) -> bool {
        let Lineup { target, against, .. } = &self.lineup;
        (&finding.solver, &finding.version) == (&target.profile.solver, &target.profile.version)
            && finding.lacks(against).is_none()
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
        F::traits(program, &self.lineup.target.profile)
    }

    pub(super) fn stopped(&self) -> bool {
        self.stop.load(Ordering::Relaxed)
    }
}

#[cfg(all(test, feature = "z3"))]
mod tests;
