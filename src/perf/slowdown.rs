//! Makes a finding of a slow input: confirms it, and reduces it with the common reducer while it stays slow.

use super::duel::{Duel, slow_failure};
use crate::base::{Failure, Family};
use crate::runner::process;
use crate::smt::logic::Logic;
use crate::smt::{Program, Smt};
use crate::triage::reduce::{Candidate, Form, Reduction, Run, Shift, Test};
use crate::trial::Solvers;
use anyhow::{Context, Result};
use std::sync::mpsc::{Sender, channel};
use std::time::{Duration, Instant};

/// Reduction ends at the very edge of what counts as slow, so it keeps a wider gap if the input has one.
const HEADROOM: [f64; 2] = [3.0, 1.0];
/// One reduction may take this many timeouts.
const REDUCTION_TIMEOUTS: u32 = 40;

struct Slowness {
    /// Takes the wrong answers and crashes that candidates meet.
    met: Sender<(Program, Failure)>,
    duel: Duel,
    gap: f64,
    /// That of the input, since another may be one that no solver is expected to be quick in.
    logic: Logic,
}

impl Drop for Slowness {
    fn drop(&mut self) {
        self.duel
            .failures
            .drain(..)
            .for_each(|failure| _ = self.met.send(failure));
    }
}

impl Test<Program> for Slowness {
    fn confirm(&mut self, candidate: &Candidate<Program>) -> Result<Run> {
        let failure = self.duel.confirm(&candidate.program, self.gap)?;
        Ok(Run {
            failure,
            elapsed: Duration::ZERO,
            edges: Vec::new(),
        })
    }

    fn probe(&mut self, candidate: &Candidate<Program>, _: Duration, alone: bool) -> Result<Run> {
        let within = Logic::of(&candidate.program).within(&self.logic);
        // The reducer asks for more care once a candidate has been slow with the first seed only.
        if within && alone {
            return self.confirm(candidate);
        }
        let slow = within
            && self
                .duel
                .is_slow(&candidate.program, self.gap, 0)?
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
    duel: &mut Duel,
    program: &Program,
    gap: f64,
) -> Result<Option<Reduction<Program>>> {
    let scale = duel.scale;
    let form = || Form::of::<Smt>(Some(solvers.target.profile.clone()));
    let start = form()
        .candidate(Smt::print(program))
        .context("a slow input does not read back")?;
    for kept in HEADROOM.map(|headroom| headroom * gap) {
        let Some(failure) = duel.confirm(program, kept)? else {
            continue;
        };
        let (logic, (met, failures)) = (Logic::of(program), channel());
        let tests = || -> Result<Box<dyn Test<Program>>> {
            Ok(Box::new(Slowness {
                met: met.clone(),
                duel: Duel::new(solvers, scale),
                gap: kept,
                logic,
            }))
        };
        let (mut reduction, stop) = (
            Reduction::new(form(), start.clone(), failure.clone()),
            &process::stop_flag(),
        );
        let deadline = Some(Instant::now() + scale.limits.timeout * REDUCTION_TIMEOUTS);
        reduction.run(Shift {
            tests: &tests,
            jobs: 1,
            slack: Duration::ZERO,
            deadline,
            stop,
            checkpoint: &mut |_| Ok(()),
        })?;
        duel.failures.extend(failures.try_iter());
        // The reducer gives a candidate several tries, so its word is not enough.
        let holds = duel.confirm(&reduction.best.program, gap)?.is_some();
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
