//! Runs a failure again in a fresh process, and restates a wrong result in the plainest form that still shows it.

use super::key::is_wrong_result;
use super::plain::TextRunner;
use crate::base::{Failure, Family, Kind, Limits};
use crate::runner::{End, Mode};
use crate::trial::{HANG_FACTOR, Solvers, Trial};
use anyhow::Result;

/// A fresh process starts with cold caches, so it gets this many times the timeout that the campaign gave.
const COLD_START_FACTOR: u32 = 10;

/// The limits for running a campaign's failure again. One that came just within the timeout must not vanish.
pub fn patient(limits: Limits) -> Limits {
    Limits {
        timeout: limits.timeout * COLD_START_FACTOR,
        ..limits
    }
}

/// A program that has failed in a fresh process.
pub struct Confirmed<F: Family> {
    pub program: F::Program,
    pub failure: Failure,
    /// Whether its text fails too, with default options.
    pub plain: bool,
    /// The campaign's limits, with a longer timeout if the program needed that.
    pub limits: Limits,
}

pub struct Confirmer<F: Family> {
    solvers: Solvers<F>,
    /// Gives each program a fresh process.
    isolated: Trial<F>,
    /// Keeps its process. It screens the plain forms, most of which pass.
    reused: Trial<F>,
}

impl<F: Family> Confirmer<F> {
    pub fn new(solvers: &Solvers<F>) -> Confirmer<F> {
        Confirmer {
            solvers: solvers.clone(),
            isolated: Trial::new(solvers.clone(), Limits::CAMPAIGN, Mode::Isolated),
            reused: Trial::new(solvers.clone(), Limits::CAMPAIGN, Mode::InProcess),
        }
    }

    /// How the program, or a plainer form of it, fails in a fresh process. `None` if it passes there.
    pub fn confirm(
        &mut self,
        program: &F::Program,
        seen: &Failure,
        mut limits: Limits,
    ) -> Result<Option<Confirmed<F>>> {
        // A hang is only ever observed in a fresh process.
        if seen.kind == Kind::Hang {
            return Ok(Some(Confirmed {
                program: program.clone(),
                failure: seen.clone(),
                plain: false,
                limits,
            }));
        }
        self.set_limits(patient(limits));
        if let Some(confirmed) = self.confirm_excerpt(program, seen, limits)? {
            return Ok(Some(confirmed));
        }
        let mut outcome = self.isolated.run(program)?;
        // Running out of time does not show that the program passes.
        if outcome.verdict.failure.is_none() && outcome.end == End::OutOfTime {
            limits.timeout *= HANG_FACTOR;
            self.set_limits(limits);
            outcome = self.isolated.run(program)?;
        }
        let Some(failure) = outcome.verdict.failure else {
            return Ok(None);
        };
        if is_wrong_result(failure.kind)
            && let Some(restated) = self.restate(program, &outcome.events, &failure, limits)?
        {
            return Ok(Some(restated));
        }
        Ok(Some(Confirmed {
            plain: self.text_runner().shows(program, &failure)?,
            program: program.clone(),
            failure,
            limits,
        }))
    }

    /// Whether the program, unchanged, fails in the same way in a fresh process.
    pub fn repeats(
        &mut self,
        program: &F::Program,
        seen: &Failure,
        limits: Limits,
    ) -> Result<bool> {
        self.set_limits(patient(limits));
        let failure = self.isolated.rerun(program)?.verdict.failure;
        Ok(failure.is_some_and(|failure| failure.same_as(seen)))
    }

    fn set_limits(&mut self, limits: Limits) {
        self.isolated.limits = limits;
        self.reused.limits = limits;
    }

    fn text_runner(&self) -> TextRunner<F> {
        TextRunner::new(&self.solvers, self.isolated.limits, Mode::Isolated)
    }

    /// Tries only the check that gave a wrong result. That mostly fails too, in a small part of the time.
    fn confirm_excerpt(
        &mut self,
        program: &F::Program,
        seen: &Failure,
        limits: Limits,
    ) -> Result<Option<Confirmed<F>>> {
        let Some(excerpt) = F::excerpt(program, seen).filter(|_| is_wrong_result(seen.kind)) else {
            return Ok(None);
        };
        let outcome = self.reused.rerun(&excerpt)?;
        let failure = outcome.verdict.failure;
        let Some(failure) = failure.filter(|failure| is_as_severe(failure, seen)) else {
            return Ok(None);
        };
        let restated = self.restate(&excerpt, &outcome.events, &failure, limits)?;
        Ok(restated.filter(|restated| restated.plain))
    }

    /// Tries a wrong result without its options, tactics and API-only calls. Gives the first such form that fails from
    /// its text, or else the first that fails through the API.
    fn restate(
        &mut self,
        program: &F::Program,
        events: &[F::Event],
        original: &Failure,
        limits: Limits,
    ) -> Result<Option<Confirmed<F>>> {
        let mut text_runner = self.text_runner();
        let mut best = None;
        for form in F::plain_forms(program, events, original) {
            // The form is read back from its text, so that what runs is what will be saved.
            let Ok(parsed) = F::parse(F::print(&form).as_bytes()) else {
                continue;
            };
            let program = parsed.program;
            if F::validate(&program, &self.solvers.target.profile).is_err() {
                continue;
            }
            let screened = self.reused.rerun(&program)?.verdict.failure;
            let Some(screened) = screened.filter(|failure| is_as_severe(failure, original)) else {
                continue;
            };
            let plain = text_runner.shows(&program, &screened)?;
            if (plain || best.is_none())
                && let Some(failure) = self.isolated.rerun(&program)?.verdict.failure
                && failure.same_as(&screened)
            {
                best = Some(Confirmed {
                    program,
                    failure,
                    plain,
                    limits,
                });
                if plain {
                    break;
                }
            }
        }
        Ok(best)
    }
}

/// Whether `failure` may be reported in place of `original`. A wrong `sat` or `unsat` may replace any wrong result.
fn is_as_severe(failure: &Failure, original: &Failure) -> bool {
    failure.kind <= original.kind.max(Kind::WrongSat)
}
