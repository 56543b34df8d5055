//! Decides whether one input is slow, and reduces it with the common reducer while it stays slow.

use super::compare::{Comparator, Score, slow_failure};
use super::scale::{Scale, Unit};
use crate::base::{Failure, Family, Limits};
use crate::process;
use crate::smt::logic::Logic;
use crate::smt::{Program, Smt};
use crate::triage::Replayed;
use crate::triage::reduce::{Candidate, InputFormat, Reduction, Run, Slice, Test};
use crate::trial::Solvers;
use anyhow::{Context, Result};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::{Duration, Instant};

/// A reduction ends at the very edge of what counts as slow. So by the clock it keeps this many times the gap, if the
/// input has that.
const WIDER_GAP_FACTOR: f64 = 2.0;
/// How often an input that is not confirmed to be slow is timed again, if one run has the gap.
const NOISE_RETRIES: usize = 3;
/// One reduction may take this many timeouts.
const REDUCTION_TIMEOUTS: u32 = 40;

/// Wrong answers and crashes of the target, each with its input.
type Failures = Receiver<(Program, Failure)>;

/// The reducer's test of whether a candidate is still slow.
struct SlownessTest {
    /// Takes the wrong answers and crashes that candidates meet.
    failure_sender: Sender<(Program, Failure)>,
    comparator: Comparator,
    gap: f64,
    /// The input's logic. A candidate outside it may be one that no solver is expected to be quick
    /// on.
    logic: Logic,
}

impl Drop for SlownessTest {
    fn drop(&mut self) {
        for failure in self.comparator.failures.drain(..) {
            _ = self.failure_sender.send(failure);
        }
    }
}

impl Test<Program> for SlownessTest {
    fn confirm(&mut self, candidate: &Candidate<Program>) -> Result<Run> {
        let failure = self.comparator.confirm(&candidate.program, self.gap)?;
        Ok(Run {
            failure,
            elapsed: Duration::ZERO,
            edges: Vec::new(),
        })
    }

    fn probe(&mut self, candidate: &Candidate<Program>, _: Duration, alone: bool) -> Result<Run> {
        let is_in_logic = Logic::of(&candidate.program).within(&self.logic);
        // The reducer asks for more care once a candidate has been slow with the first seed only.
        if is_in_logic && alone {
            return self.confirm(candidate);
        }
        let slow = is_in_logic
            && self
                .comparator
                .slowdown(&candidate.program, self.gap, 0)?
                .is_some();
        Ok(Run {
            failure: slow.then(slow_failure),
            elapsed: Duration::ZERO,
            edges: Vec::new(),
        })
    }
}

/// An input on which the target is confirmed to be slow, with what its reduction must keep.
pub struct SlowInput {
    pub failure: Failure,
    /// The gap that was asked for, or a wider one.
    pub kept_gap: f64,
    solvers: Solvers<Smt>,
    scale: Scale,
    logic: Logic,
    failure_sender: Sender<(Program, Failure)>,
}

impl SlowInput {
    /// Gives `None` unless the target is `gap` times as slow on the program with every seed.
    pub fn confirm(
        solvers: &Solvers<Smt>,
        scale: Scale,
        program: &Program,
        gap: f64,
    ) -> Result<Option<SlowInput>> {
        let mut comparator = Comparator::new(solvers, scale);
        let confirmed = SlowInput::confirm_with(solvers, &mut comparator, program, gap)?;
        Ok(confirmed.map(|(slow, _)| slow))
    }

    /// Also gives where the wrong answers and crashes of candidates arrive.
    fn confirm_with(
        solvers: &Solvers<Smt>,
        comparator: &mut Comparator,
        program: &Program,
        gap: f64,
    ) -> Result<Option<(SlowInput, Failures)>> {
        let scale = comparator.scale;
        let wider = (scale.unit == Unit::Seconds).then_some(WIDER_GAP_FACTOR * gap);
        for kept_gap in wider.into_iter().chain([gap]) {
            if let Some(failure) = comparator.confirm(program, kept_gap)? {
                let (failure_sender, failures) = channel();
                let slow = SlowInput {
                    failure,
                    kept_gap,
                    solvers: solvers.clone(),
                    scale,
                    logic: Logic::of(program),
                    failure_sender,
                };
                return Ok(Some((slow, failures)));
            }
        }
        Ok(None)
    }

    /// The reducer's test, for one thread.
    pub fn test(&self) -> Box<dyn Test<Program>> {
        Box::new(SlownessTest {
            failure_sender: self.failure_sender.clone(),
            comparator: Comparator::new(&self.solvers, self.scale),
            gap: self.kept_gap,
            logic: self.logic,
        })
    }
}

/// A slow input that a search has yet to reduce.
pub struct Confirmed {
    pub program: Program,
    slow: SlowInput,
    failures: Failures,
}

impl Confirmed {
    /// Gives `None` unless the target is `gap` times as slow on the program with every seed.
    pub fn new(
        solvers: &Solvers<Smt>,
        comparator: &mut Comparator,
        program: &Program,
        gap: f64,
    ) -> Result<Option<Confirmed>> {
        let confirmed = SlowInput::confirm_with(solvers, comparator, program, gap)?;
        Ok(confirmed.map(|(slow, failures)| Confirmed {
            program: program.clone(),
            slow,
            failures,
        }))
    }

    /// If Squall is told to stop, the result is the smallest input that has been confirmed so far.
    pub fn reduce(&self, comparator: &mut Comparator, gap: f64) -> Result<Reduction<Program>> {
        let slow = &self.slow;
        let form = || InputFormat::of::<Smt>(Some(slow.solvers.target.profile.clone()));
        let start = form()
            .candidate(Smt::print(&self.program))
            .context("a slow input does not read back")?;
        let mut reduction = Reduction::new(form(), start.clone(), slow.failure.clone());
        reduction.run(Slice {
            tests: &|| Ok(slow.test()),
            jobs: 1,
            slack: Duration::ZERO,
            deadline: Some(Instant::now() + slow.scale.limits.timeout * REDUCTION_TIMEOUTS),
            stop: &process::stop_flag(),
            checkpoint: &mut |_| Ok(()),
        })?;
        comparator.failures.extend(self.failures.try_iter());
        // The reducer gives a candidate several tries, so its result is confirmed once more.
        if comparator.confirm(&reduction.best.program, gap)?.is_none() && !process::stopping() {
            reduction = Reduction::new(form(), start, slow.failure.clone());
        }
        Ok(reduction)
    }
}

/// Tests whether the target is `gap` times as slow as its references on this input with every seed, or fails on it. The
/// input counts as fixed only if the target is seen to answer within the gap.
pub fn check(
    solvers: &Solvers<Smt>,
    program: &Program,
    gap: f64,
    limits: Limits,
) -> Result<(Replayed, Option<Failure>)> {
    if let Err(reason) = Smt::validate(program, &solvers.target.profile) {
        return Ok((Replayed::Undecided(reason), None));
    }
    let scale = Scale::for_verdict(solvers, limits);
    let mut comparator = Comparator::new(solvers, scale);
    if let Some(slow) = comparator.confirm(program, gap)? {
        return Ok((Replayed::StillFails, Some(slow)));
    }
    let mut score = comparator.measure(program, scale.limit)?;
    for _ in 0..NOISE_RETRIES {
        let may_be_noise =
            |score: &Score| score.has_gap(gap, &scale) && !score.target_hit_limit(&scale);
        if score.as_ref().is_some_and(may_be_noise) {
            score = comparator.measure(program, scale.limit)?;
        }
    }
    // The target has not run if a reference gave no answer.
    if score.is_none() && comparator.failures.is_empty() {
        comparator.target_fails(program)?;
    }
    if let Some((_, failure)) = comparator.failures.pop() {
        return Ok((Replayed::Changed(failure.clone().into()), Some(failure)));
    }
    let replayed = match score {
        Some(score) if !score.has_gap(gap, &scale) && !score.target_hit_limit(&scale) => {
            Replayed::Fixed
        }
        _ => Replayed::Undecided(
            "the gap does not hold in every run, or a solver gives no answer".into(),
        ),
    };
    Ok((replayed, None))
}
