//! The slow part of triage, which a worker does in slices between tests: reduction, regrouping and reproducers.
//!
//! A turn is the most that one finding gets before others may go first. A slice is one call of `Reduction::run`, which
//! is shorter than a turn if the worker's budget ends first.
//!
//! All that a later slice needs is in the finding's folder. What stays in memory only saves tests.

use super::baseline::ReductionState;
use super::clues::Clues;
use super::confirm::patient;
use super::finding::{BaselineComparison, BaselineStatus, Finding, Input, ReproducerRun, Suspect};
use super::known::KnownFindings;
use super::plain::TextRunner;
use super::reduce::{InputFormat, Reduction, ReductionOutcome, Slice, SolverTest, Test, slack};
use super::reproduce::not_yet_run;
use super::triager::Triager;
use crate::base::{Family, Kind, Lock, write_atomic};
use crate::runner::Mode;
use anyhow::Result;
use rustc_hash::FxHashMap;
use std::time::{Duration, Instant};

/// One finding's reduction may take this many times a test's timeout. What it has reached by then is kept.
const REDUCTION_TIMEOUTS: u32 = 75;
/// A turn at reduction lasts this many timeouts. Findings that have had fewer turns go first.
const TURN_TIMEOUTS: u32 = 8;
/// No reproducer is built before this, since a short campaign needs all of its budget for reduction.
const FIRST_BUILD: Duration = Duration::from_secs(30);
/// Linking a reproducer takes seconds and cannot be paused, so builds get only one part in this many of the time.
const BUILD_SPACING: u32 = 30;
/// A build that has been due for this long goes first, or a steady stream of new failures would starve it.
pub const BUILD_OVERDUE: Duration = Duration::from_secs(60);
/// A shorter slice would go mostly on starting runners and on finding its place again.
const SHORTEST_SLICE: Duration = Duration::from_secs(1);

/// After a campaign, the findings that may be known or old get this long to be reduced.
const CLOSING_TIME: Duration = Duration::from_secs(60);

/// The state by which one worker orders its work.
pub struct WorkQueue<F: Family> {
    /// Reductions that this worker has begun, by the ids of their findings.
    paused: FxHashMap<String, Claim<F>>,
    /// How often work on each kind of finding has begun. Kinds take turns, so that a flood of one starves no other.
    turns: FxHashMap<Kind, u32>,
    /// When the next reproducers may be built; `None` once there is no fuzzing to hold up.
    pub(super) next_build: Option<Instant>,
}

/// The sole right to work on a finding.
pub struct Claim<F: Family> {
    _lock: Lock,
    /// The finding's reduction, once this worker has begun it.
    reduction: Option<Reduction<F::Program>>,
}

/// What is worked out about a finding when its reduction ends.
struct Conclusion {
    suspects: Vec<Suspect>,
    clues: Clues,
    reproducers: Vec<ReproducerRun>,
    /// The smallest input, with all that proves its failure.
    text: String,
    stock: Option<super::stock::StockRun>,
    plain: bool,
    comparison: Option<BaselineComparison>,
}

impl<F: Family> WorkQueue<F> {
    pub fn new() -> WorkQueue<F> {
        WorkQueue {
            paused: FxHashMap::default(),
            turns: FxHashMap::default(),
            next_build: Some(Instant::now() + FIRST_BUILD),
        }
    }

    /// Sorts the findings so that the most urgent is first, and drops those whose build is not yet due.
    fn order(&self, findings: &mut Vec<&Finding>) {
        let now = Instant::now();
        let may_build = self.next_build.is_none_or(|due| now >= due);
        let build_is_overdue = self
            .next_build
            .is_some_and(|due| now >= due + BUILD_OVERDUE);
        findings.retain(|finding| may_build || !needs_build(finding));
        findings.sort_by_key(|finding| {
            let goes_first = build_is_overdue && needs_build(finding);
            // Plain wrong results matter most, and of those the smallest are done soonest.
            let size = match finding.is_plain_wrong_result() {
                true => finding.repro.bytes,
                false => usize::MAX,
            };
            let is_begun = self.paused.contains_key(&finding.id);
            let turns = self.turns.get(&finding.kind);
            (!goes_first, rank(finding), size, !is_begun, turns)
        });
    }
}

/// Whether only the finding's reproducers are left. A hang is not reduced, since each step would cost many timeouts.
fn needs_build(finding: &Finding) -> bool {
    finding.reduced || finding.kind == Kind::Hang
}

/// Lower ranks go first. The first two turns at reduction come before any build, and builds before later turns.
fn rank(finding: &Finding) -> u32 {
    let turn = finding.limits.timeout * TURN_TIMEOUTS;
    let turns = (finding.reduction_s / turn.as_secs_f64()) as u32;
    if finding.kind == Kind::Hang {
        u32::MAX
    } else if finding.reduced {
        2
    } else {
        turns.saturating_add(finding.spot_check_of.is_some().into())
    }
}

impl<F: Family> Triager<F> {
    /// Stops spacing out the builds of reproducers, as when fuzzing is over.
    pub fn close(&mut self) {
        self.queue.next_build = None;
    }

    /// Leaves all builds until `close`.
    pub fn defer_builds(&mut self) {
        self.queue.next_build = Some(Instant::now() + Duration::from_secs(u32::MAX.into()));
    }

    /// Whether a plain wrong result has yet to have its first turn at reduction.
    pub fn has_urgent_work(&self) -> bool {
        self.findings.iter().any(|finding| {
            finding.is_plain_wrong_result()
                && finding.unfinished()
                && rank(finding) == 0
                && self.can_work_on(finding)
        })
    }

    /// Works for about `budget`. False if there was nothing to do.
    pub fn work(&mut self, budget: Duration) -> Result<bool> {
        self.work_on(budget, |_| true)
    }

    /// Like `work`, but only on the findings that `wanted` picks.
    pub fn work_on(&mut self, budget: Duration, wanted: impl Fn(&Finding) -> bool) -> Result<bool> {
        let started = Instant::now();
        let mut worked = false;
        while !self.stopped()
            && (!worked || started.elapsed() < budget)
            && let Some((finding, claim)) = self.claim(&wanted)?
        {
            let turn = finding.limits.timeout * TURN_TIMEOUTS;
            let left = budget.saturating_sub(started.elapsed());
            self.take_turn(&finding, claim, left.min(turn).max(SHORTEST_SLICE))?;
            worked = true;
        }
        if worked {
            self.reread()?;
        }
        Ok(worked)
    }

    /// Reduces the findings that would fail a run only for being unreduced: those that may be on the list, and with a
    /// baseline those that may be old.
    pub fn reduce_what_decides_the_run(&mut self, known: &KnownFindings) -> Result<()> {
        let has_baseline = self.baseline.is_some();
        let decides = |own: &Finding| {
            let is_open = !needs_build(own) && !known.contains(own);
            // A spot check that the baseline passes may be a new bug with the features of an old one.
            is_open && (has_baseline || (own.spot_check_of.is_none() && known.may_contain(own)))
        };
        self.work_on(CLOSING_TIME, decides)?;
        self.reread()?;
        // These have had only the strictest comparison, or one that the end of the run cut short.
        for finding in self.findings.clone() {
            let is_settled = match finding.kind {
                Kind::Hang => finding.novelty() != Some(BaselineStatus::Undecided),
                _ => finding.reduced || finding.spot_check_of.is_some(),
            };
            if has_baseline
                && !is_settled
                && known.excuse(&finding).is_none()
                && self.can_work_on(&finding)
                && !self.stopped()
            {
                self.compare_again(&finding, ReductionState::Unreduced)?;
            }
        }
        Ok(())
    }

    /// Claims the most urgent finding that no other worker has.
    pub(super) fn claim(
        &mut self,
        wanted: impl Fn(&Finding) -> bool,
    ) -> Result<Option<(Finding, Claim<F>)>> {
        self.reread()?;
        let mut pending = Vec::from_iter(self.findings.iter().map(|finding| &**finding));
        pending.retain(|finding| finding.unfinished() && self.can_work_on(finding));
        // A finding may have turned out to be old while its reduction was paused.
        let is_pending = |id: &String| pending.iter().any(|finding| finding.id == *id);
        self.queue.paused.retain(|id, _| is_pending(id));
        self.queue.order(&mut pending);
        for finding in pending.into_iter().filter(|finding| wanted(finding)) {
            if let Some(claim) = self.queue.paused.remove(&finding.id) {
                return Ok(Some((finding.clone(), claim)));
            }
            if let Some(lock) = self.store.claim(&finding.id)?
                && let Some(finding) = self.store.get(&finding.id)?.filter(Finding::unfinished)
            {
                *self.queue.turns.entry(finding.kind).or_default() += 1;
                let claim = Claim {
                    _lock: lock,
                    reduction: None,
                };
                return Ok(Some((finding, claim)));
            }
        }
        Ok(None)
    }

    fn take_turn(&mut self, finding: &Finding, mut claim: Claim<F>, time: Duration) -> Result<()> {
        let mut reduction = match claim.reduction.take() {
            Some(reduction) => reduction,
            None => {
                let form = InputFormat::of::<F>(Some(self.solvers.target.profile.clone()));
                let Some(repro) = form.candidate(self.store.repro(finding)?) else {
                    return self.mark_stopped_failing(&finding.id);
                };
                if needs_build(finding) {
                    return self.build(finding, &repro.program);
                }
                Reduction::new(form, repro, finding.failure.clone())
            }
        };
        if self.reduce(finding, &mut reduction, time)? == ReductionOutcome::Paused {
            claim.reduction = Some(reduction);
            self.queue.paused.insert(finding.id.clone(), claim);
        }
        Ok(())
    }

    fn build(&mut self, finding: &Finding, program: &F::Program) -> Result<()> {
        let start = Instant::now();
        let mut finding = finding.clone();
        if finding.kind == Kind::Hang {
            // This takes as long as finding the hang did, so it has waited for its turn like a build.
            let plain = TextRunner::new(&self.solvers, finding.limits, Mode::Isolated)
                .shows(program, &finding.failure)?;
            let writer = self.store.writer()?;
            writer.update(&finding.id, |finding| finding.plain = plain)?;
            finding.plain = plain;
        }
        self.reproduce(&finding, program)?;
        if let Some(next_build) = &mut self.queue.next_build {
            *next_build = start + start.elapsed() * BUILD_SPACING;
        }
        Ok(())
    }

    /// Reduces for at most `time`, and saves the result. Gives `Paused` if the finding needs another turn.
    fn reduce(
        &mut self,
        finding: &Finding,
        reduction: &mut Reduction<F::Program>,
        time: Duration,
    ) -> Result<ReductionOutcome> {
        let started = Instant::now();
        let tests_before = reduction.tests;
        let allowed_s = (finding.limits.timeout * REDUCTION_TIMEOUTS).as_secs_f64();
        let left = Duration::try_from_secs_f64(allowed_s - finding.reduction_s).unwrap_or_default();
        let ended = self.run_passes(finding, reduction, started + time.min(left))?;
        if ended == ReductionOutcome::NoFailure {
            self.mark_stopped_failing(&finding.id)?;
            return Ok(ended);
        }
        let is_over = (ended == ReductionOutcome::Done || left <= time) && !self.stopped();
        let conclusion = match is_over {
            // What was worked out during an interruption cannot be trusted.
            true => Some(self.conclude(finding, reduction)?).filter(|_| !self.stopped()),
            false => None,
        };
        let ended = match conclusion {
            Some(_) => ReductionOutcome::Done,
            None => ReductionOutcome::Paused,
        };
        let text = conclusion.as_ref().map(|own| own.text.clone());
        self.save_progress(&finding.id, reduction, text.as_deref(), |finding| {
            finding.reduction_s += started.elapsed().as_secs_f64();
            finding.reduction_tests += reduction.tests - tests_before;
            if let Some(conclusion) = conclusion {
                conclusion.apply(finding);
            }
        })?;
        Ok(ended)
    }

    fn run_passes(
        &self,
        finding: &Finding,
        reduction: &mut Reduction<F::Program>,
        deadline: Instant,
    ) -> Result<ReductionOutcome> {
        let solvers = &self.solvers;
        let tests = || -> Result<Box<dyn Test<F::Program>>> {
            let limits = patient(finding.limits);
            let test = SolverTest::new(solvers, limits, &finding.failure, finding.plain);
            Ok(Box::new(test))
        };
        let mut saved = reduction.best.text.clone();
        let checkpoint = &mut |reduction: &Reduction<F::Program>| {
            if reduction.best.text != saved {
                saved = reduction.best.text.clone();
                self.save_progress(&finding.id, reduction, None, |_| {})?;
            }
            Ok(())
        };
        reduction.run(Slice {
            tests: &tests,
            jobs: 1,
            slack: slack(finding.limits),
            deadline: Some(deadline),
            stop: &self.stop,
            checkpoint,
        })
    }

    fn conclude(
        &mut self,
        finding: &Finding,
        reduction: &Reduction<F::Program>,
    ) -> Result<Conclusion> {
        let program = &*reduction.best.program;
        let failure = &reduction.failure;
        let comparison = match &mut self.baseline {
            Some(baseline) => {
                Some(baseline.compare(program, failure, finding.limits, ReductionState::Reduced)?)
            }
            None => None,
        };
        // Reduction keeps a plain failure plain, and may have removed all that kept another from being plain.
        let plain = finding.plain
            || TextRunner::new(&self.solvers, patient(finding.limits), Mode::Isolated)
                .shows(program, failure)?;
        let shown = self.demonstrate(finding, program, failure, plain)?;
        self.write_reproducers(finding, &shown.reproducers)?;
        Ok(Conclusion {
            suspects: reduction.suspects(
                self.solvers.target.counters(),
                &self.solvers.target.focused_edges,
            ),
            clues: self.gather_clues(finding, program, failure)?,
            reproducers: shown.reproducers.iter().map(not_yet_run).collect(),
            text: shown.text,
            stock: shown.stock,
            plain,
            comparison,
        })
    }

    /// Writes the smallest input so far and the changed record, and regroups the finding if its reduction is over.
    /// `final_text` takes the place of the input's bare text.
    fn save_progress(
        &self,
        id: &str,
        reduction: &Reduction<F::Program>,
        final_text: Option<&str>,
        change: impl FnOnce(&mut Finding),
    ) -> Result<()> {
        let writer = self.store.writer()?;
        let Some(before) = self.store.get(id)? else {
            return Ok(());
        };
        let best = &reduction.best;
        let folder = self.store.folder(id);
        // The file's extension may change, as when a trace has become plain DIMACS.
        let repro = Input::new::<F>("repro", &best.program, best.text.len());
        let is_renamed = repro.file != before.repro.file;
        write_atomic(&folder.join(&repro.file), final_text.unwrap_or(&best.text))?;
        let finding = writer.update(id, |finding| {
            change(finding);
            finding.repro = repro;
            finding.set_failure(&reduction.failure, self.features(&best.program));
        })?;
        if is_renamed {
            std::fs::remove_file(folder.join(before.repro.file))?;
        }
        if let Some(finding) = finding.filter(|finding| finding.reduced) {
            // The count of a spot check now goes wherever the finding does.
            if let Some(group) = &before.spot_check_of {
                writer.update(group, |group| {
                    group.count = group.count.saturating_sub(finding.count).max(1)
                })?;
            }
            writer.regroup(&finding)?;
        }
        Ok(())
    }

    /// Ends the work on a finding that no longer fails. Its key is not final, so it is merged with no other.
    fn mark_stopped_failing(&self, id: &str) -> Result<()> {
        let writer = self.store.writer()?;
        writer.update(id, |finding| finding.stopped_failing = true)?;
        Ok(())
    }
}

impl Conclusion {
    fn apply(self, finding: &mut Finding) {
        finding.reduced = true;
        finding.spot_check_of = None;
        finding.suspects = self.suspects;
        finding.clues = self.clues;
        finding.reproducers = self.reproducers;
        finding.stock = self.stock;
        finding.plain = self.plain;
        // Meanwhile another worker may have seen the baseline fail at the same site.
        if self.comparison.is_some() && !finding.is_old() {
            finding.comparison = self.comparison;
        }
    }
}
