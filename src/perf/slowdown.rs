//! Makes a finding of a slow input: confirms it, and reduces it with the common reducer while it stays slow.

use super::compare::{Comparator, slow_failure};
use crate::base::{Failure, Family};
use crate::process;
use crate::smt::logic::Logic;
use crate::smt::{Program, Smt};
use crate::triage::reduce::{Candidate, InputFormat, Reduction, Run, Slice, Test};
use crate::trial::Solvers;
use anyhow::{Context, Result};
use std::sync::mpsc::{Sender, channel};
use std::time::{Duration, Instant};

/// The multiples of the gap that reduction tries to keep, in this order. It ends at the very edge
/// of what counts as slow, so it keeps a wider gap if the input has one.
const GAP_FACTORS: [f64; 2] = [3.0, 1.0];
/// One reduction may take this many timeouts.
const REDUCTION_TIMEOUTS: u32 = 40;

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

/// The reduction of `program`, if the target is `gap` times as slow on it with every seed.
pub fn reduce(
    solvers: &Solvers<Smt>,
    comparator: &mut Comparator,
    program: &Program,
    gap: f64,
) -> Result<Option<Reduction<Program>>> {
    let scale = comparator.scale;
    let form = || InputFormat::of::<Smt>(Some(solvers.target.profile.clone()));
    let start = form()
        .candidate(Smt::print(program))
        .context("a slow input does not read back")?;
    for kept_gap in GAP_FACTORS.map(|factor| factor * gap) {
        let Some(failure) = comparator.confirm(program, kept_gap)? else {
            continue;
        };
        let logic = Logic::of(program);
        let (failure_sender, failures) = channel();
        let tests = || -> Result<Box<dyn Test<Program>>> {
            Ok(Box::new(SlownessTest {
                failure_sender: failure_sender.clone(),
                comparator: Comparator::new(solvers, scale),
                gap: kept_gap,
                logic,
            }))
        };
        let mut reduction = Reduction::new(form(), start.clone(), failure.clone());
        let stop = &process::stop_flag();
        let deadline = Some(Instant::now() + scale.limits.timeout * REDUCTION_TIMEOUTS);
        reduction.run(Slice {
            tests: &tests,
            jobs: 1,
            slack: Duration::ZERO,
            deadline,
            stop,
            checkpoint: &mut |_| Ok(()),
        })?;
        comparator.failures.extend(failures.try_iter());
        // The reducer gives a candidate several tries, so its result is confirmed once more.
        let holds = comparator.confirm(&reduction.best.program, gap)?.is_some();
        return Ok((!process::stopping()).then(|| {
            if holds {
                reduction
            } else {
                Reduction::new(form(), start, failure)
            }
        }));
    }
    Ok(None)
}
