//! Finds out whether users can meet a failure: whether the text of its input shows it, with default options.

use crate::base::{Failure, Family, Kind, Limits, TestKind};
use crate::harnesses::TextRoute;
use crate::runner::Mode;
use crate::trial::{Solvers, Trial};
use anyhow::Result;
use std::time::Duration;

/// Runs programs as the target's own binary would run their text.
pub enum TextRunner<F: Family> {
    /// The harness is already as near to the binary as Squall can get, so no second run is needed.
    SameAsHarness,
    /// Nothing that runs on this target is plain.
    Impossible,
    /// Gives the text to the solver's front end.
    FrontEnd(Box<Trial<F>>),
}

impl<F: Family> TextRunner<F> {
    pub fn new(solvers: &Solvers<F>, limits: Limits, mode: Mode) -> TextRunner<F> {
        match solvers.target.harness.text_route() {
            TextRoute::Same => TextRunner::SameAsHarness,
            TextRoute::Never => TextRunner::Impossible,
            TextRoute::FrontEnd(harness) => {
                let mut solvers = solvers.clone();
                solvers.target.harness = harness;
                solvers.target.breakpoints = None;
                TextRunner::FrontEnd(Box::new(Trial::new(solvers, limits, mode)))
            }
        }
    }

    pub fn set_timeout(&mut self, timeout: Duration) {
        if let TextRunner::FrontEnd(front_end) = self {
            front_end.limits.timeout = timeout;
        }
    }

    /// Given a program that fails in this way on the target: whether it is plain, and its text fails in that way too.
    pub fn shows(&mut self, program: &F::Program, failure: &Failure) -> Result<bool> {
        if F::kind(program) != TestKind::Plain {
            return Ok(false);
        }
        let seen = match self {
            TextRunner::SameAsHarness => return Ok(true),
            TextRunner::Impossible => return Ok(false),
            TextRunner::FrontEnd(front_end) if failure.kind == Kind::Hang => {
                front_end.hang(program)?
            }
            TextRunner::FrontEnd(front_end) => front_end.rerun(program)?.verdict.failure,
        };
        // The front end words its errors differently, and a hang is caught at a different place in each run.
        let site_counts = failure.kind.is_death() && failure.kind != Kind::Hang;
        Ok(seen.is_some_and(|seen| {
            seen.same_as(failure) || (seen.kind == failure.kind && !site_counts)
        }))
    }
}
