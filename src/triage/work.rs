//! The triager's slow work, done in slices: reduction, regrouping and reproducers.
//!
//! All that a later slice needs is in the finding's folder. What stays in memory only saves tests.

use super::finding::{Finding, Input};
use super::plain::TextTest;
use super::reduce::{Ended, Form, Reduction, Shift, SolverTest, Test, slack};
use super::reproduce::unrun;
use super::triager::Triager;
use crate::base::{Family, Kind, Limits, Lock, write_atomic};
use crate::runner::Mode;
use anyhow::Result;
use std::rc::Rc;
use std::time::{Duration, Instant};

/// One finding's reduction may take this many times a test's timeout. What it has reached by then stands.
const REDUCTION_TIMEOUTS: u32 = 75;
/// After each this many, it lets the findings that have had less go first.
const TURN_TIMEOUTS: u32 = 8;
/// Linking against Z3 takes seconds and cannot be paused, so builds get only one part in this many of the time.
const BUILD_SPACING: u32 = 30;
/// A build that has been due for this long goes first, or a long campaign's stream of new failures would starve it.
pub const BUILD_PATIENCE: Duration = Duration::from_secs(60);
/// A shorter slice would go mostly on starting runners and finding its place again.
const SHORTEST_SLICE: Duration = Duration::from_secs(1);

/// A reduction that has been paused.
pub struct Job<F: Family> {
    reduction: Reduction<F::Program>,
    claim: Lock,
}

/// A finding, the right to work on it, and its reduction if this triager has begun one.
type Claimed<F> = (Finding, Lock, Option<Reduction<<F as Family>::Program>>);

/// A failure that came just within the timeout must not vanish in a fresh process, which starts cold.
pub fn patient(limits: Limits) -> Limits {
    Limits {
        timeout: limits.timeout * 10,
        ..limits
    }
}

/// A hang is not reduced first, since each step would cost the campaign many timeouts.
fn needs_build(finding: &Finding) -> bool {
    finding.reduced || finding.kind == Kind::Hang
}

/// The order of work. The first turns at reduction come before any reproducer is built, and that before a long
/// reduction goes on.
fn urgency(finding: &Finding) -> u32 {
    let turns =
        (finding.reduction_s / (finding.limits.timeout * TURN_TIMEOUTS).as_secs_f64()) as u32;
    match finding {
        Finding {
            kind: Kind::Hang, ..
        } => u32::MAX,
        Finding { reduced: true, .. } => 2,
        Finding {
            sample_of: Some(_), ..
        } => turns.saturating_add(1),
        _ => turns,
    }
}

impl<F: Family> Triager<F> {
    /// Says that the search is over, so that builds need no longer be spaced out.
    pub fn close(&mut self) {
        self.next_build = None;
    }

    /// Leaves all builds until `close`.
    pub fn defer_builds(&mut self) {
        self.next_build = Some(Instant::now() + Duration::from_secs(u32::MAX.into()));
    }

    /// Whether a plain wrong result has yet to have its first turn at reduction.
    pub fn has_urgent_work(&self) -> bool {
        let is_urgent = |finding: &Finding| {
            finding.is_plain_wrong_result() && finding.unfinished() && urgency(finding) == 0
        };
        self.findings
            .iter()
            .any(|finding| is_urgent(finding) && self.can_work_on(finding))
    }

    /// Works for about `budget`. False if there was nothing to do.
    pub fn work(&mut self, budget: Duration) -> Result<bool> {
        let started = Instant::now();
        let mut worked = false;
        while !self.stopped()
            && (!worked || started.elapsed() < budget)
            && let Some((finding, claim, begun)) = self.claim()?
        {
            let turn = finding.limits.timeout * TURN_TIMEOUTS;
            let slice = budget
                .saturating_sub(started.elapsed())
                .min(turn)
                .max(SHORTEST_SLICE);
            let form = Form::of::<F>(Some(self.solvers.target.profile.clone()));
            match (begun, form.candidate(self.store.repro(&finding)?)) {
                (Some(reduction), _) => self.reduce(&finding, Job { reduction, claim }, slice)?,
                (None, None) => self.shelve(&finding.id)?,
                (None, Some(repro)) if needs_build(&finding) => {
                    let start = Instant::now();
                    if finding.kind == Kind::Hang {
                        // This takes as long as finding the hang did, so it waits for a turn like a build.
                        let plain = TextTest::new(&self.solvers, finding.limits, Mode::Isolated)
                            .shows(&repro.program, &finding.failure)?;
                        self.store
                            .writer()?
                            .update(&finding.id, |finding| finding.plain = plain)?;
                    }
                    self.reproduce(&finding, &repro.program)?;
                    self.next_build = self
                        .next_build
                        .map(|_| start + start.elapsed() * BUILD_SPACING);
                }
                (None, Some(repro)) => {
                    let reduction = Reduction::new(form, repro, finding.failure.clone());
                    self.reduce(&finding, Job { reduction, claim }, slice)?
                }
            }
            worked = true;
        }
        if worked {
            self.reread()?;
        }
        Ok(worked)
    }

    /// The most urgent finding that no other worker has. Kinds take turns, so that a flood of one starves no other.
    pub(super) fn claim(&mut self) -> Result<Option<Claimed<F>>> {
        self.reread()?;
        let ours = |finding: &&Finding| {
            self.can_work_on(finding)
                && (!needs_build(finding)
                    || self.next_build.is_none_or(|next| Instant::now() >= next))
        };
        let mut pending = Vec::from_iter(
            self.findings
                .iter()
                .map(Rc::as_ref)
                .filter(ours)
                .filter(|finding| finding.unfinished()),
        );
        let overdue = self
            .next_build
            .is_some_and(|next| Instant::now() >= next + BUILD_PATIENCE);
        pending.sort_by_key(|finding| {
            let jumps = overdue && needs_build(finding);
            // Plain wrong results go first, and of those the smallest, which are done soonest.
            let size = if finding.is_plain_wrong_result() {
                finding.repro.bytes
            } else {
                usize::MAX
            };
            (
                !jumps,
                urgency(finding),
                size,
                !self.jobs.contains_key(&finding.id),
                self.turns.get(&finding.kind),
            )
        });
        for finding in pending {
            if let Some(Job { reduction, claim }) = self.jobs.remove(&finding.id) {
                return Ok(Some((finding.clone(), claim, Some(reduction))));
            }
            if let Some(claim) = self.store.claim(&finding.id)?
                && let Some(finding) = self.store.get(&finding.id)?.filter(Finding::unfinished)
            {
                *self.turns.entry(finding.kind).or_default() += 1;
                return Ok(Some((finding, claim, None)));
            }
        }
        Ok(None)
    }

    fn reduce(&mut self, finding: &Finding, mut job: Job<F>, slice: Duration) -> Result<()> {
        let Finding {
            id,
            limits,
            failure,
            ..
        } = finding;
        let (solvers, started, tests_before) = (&self.solvers, Instant::now(), job.reduction.tests);
        let allowed = (limits.timeout * REDUCTION_TIMEOUTS).as_secs_f64();
        let left = Duration::try_from_secs_f64(allowed - finding.reduction_s).unwrap_or_default();
        let tests = || -> Result<Box<dyn Test<F::Program>>> {
            Ok(Box::new(SolverTest::new(
                solvers,
                patient(*limits),
                failure,
                finding.plain,
            )))
        };
        let mut saved = job.reduction.best.text.clone();
        let checkpoint = &mut |reduction: &Reduction<F::Program>| {
            let changed =
                std::mem::replace(&mut saved, reduction.best.text.clone()) != reduction.best.text;
            if changed {
                self.save(id, reduction, |_| {}).map(drop)
            } else {
                Ok(())
            }
        };
        let (slack, deadline) = (slack(*limits), Some(started + slice.min(left)));
        let shift = Shift {
            tests: &tests,
            jobs: 1,
            slack,
            deadline,
            stop: &self.stop,
            checkpoint,
        };
        let ended = job.reduction.run(shift)?;
        if ended == Ended::NoFailure {
            return self.shelve(id);
        }
        let over = ended == Ended::Done || (left <= slice && !self.stopped());
        let suspects = if over {
            job.reduction.suspects(solvers.target.counters())
        } else {
            Vec::new()
        };
        let Reduction { best, failure, .. } = &job.reduction;
        let reproducers = if over {
            self.write_reproducers(finding, &best.program, failure)?
        } else {
            Vec::new()
        };
        let reproducers = reproducers.iter().map(unrun).collect();
        // Reduction keeps a plain failure plain, and may have dropped all that kept another from being so.
        let shows = || {
            TextTest::new(solvers, patient(*limits), Mode::Isolated).shows(&best.program, failure)
        };
        let plain = finding.plain || (over && shows()?);
        let saved = self.save(id, &job.reduction, |finding| {
            finding.reduction_s += started.elapsed().as_secs_f64();
            finding.reduction_tests += job.reduction.tests - tests_before;
            (finding.reduced, finding.suspects, finding.reproducers) =
                (over, suspects, reproducers);
            finding.plain = plain;
            finding.sample_of.take_if(|_| over);
        })?;
        if saved.is_some() && !over {
            self.jobs.insert(id.clone(), job);
        }
        Ok(())
    }

    /// Writes the best input so far and its record, and places the finding if its reduction is over.
    fn save(
        &self,
        id: &str,
        reduction: &Reduction<F::Program>,
        change: impl FnOnce(&mut Finding),
    ) -> Result<Option<Finding>> {
        let (writer, folder, best) = (self.store.writer()?, self.store.folder(id), &reduction.best);
        let Some(Finding { repro: before, .. }) = self.store.get(id)? else {
            return Ok(None);
        };
        // A trace may have become plain DIMACS.
        let repro = Input {
            file: format!("repro.{}", F::extension(&best.program)),
            bytes: best.text.len(),
        };
        write_atomic(&folder.join(&repro.file), best.text.as_bytes())?;
        let renamed = repro.file != before.file;
        let finding = writer.update(id, |finding| {
            change(finding);
            finding.repro = repro;
            finding.describe(&reduction.failure, self.traits(&best.program));
        })?;
        if renamed {
            std::fs::remove_file(folder.join(before.file))?;
        }
        if let Some(finding) = finding.as_ref().filter(|finding| finding.reduced) {
            writer.settle(finding)?;
        }
        Ok(finding)
    }

    /// Ends the work on a finding that no longer fails. Its key is not final, so it is merged with no other.
    fn shelve(&self, id: &str) -> Result<()> {
        self.store
            .writer()?
            .update(id, |finding| finding.stopped_failing = true)
            .map(drop)
    }
}
