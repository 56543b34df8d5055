//! Finds out whether users can meet a failure: whether the text of its input shows it, with default options.

use crate::base::{Failure, Family, Kind, Limits, TestKind};
use crate::harnesses::TextRoute;
use crate::runner::{Mode, Solver};
use crate::trial::{Outcome, Solvers, Trial};
use anyhow::Result;
use std::time::Duration;

/// Runs programs as the target's own binary would run their text.
pub struct TextTest<F: Family> {
    /// Without one, the target's harness is as near to its binary as we can get.
    front_end: Option<Trial<F>>,
    possible: bool,
}

impl<F: Family> TextTest<F> {
    pub fn new(solvers: &Solvers<F>, limits: Limits, mode: Mode) -> TextTest<F> {
        match solvers.target.harness.text_route() {
            TextRoute::Same => TextTest {
                front_end: None,
                possible: true,
            },
            TextRoute::Never => TextTest {
                front_end: None,
                possible: false,
            },
            TextRoute::FrontEnd(harness) => {
                let target = Solver {
                    harness,
                    tripwires: None,
                    ..solvers.target.clone()
                };
                TextTest {
                    front_end: Some(Trial::new(
                        Solvers {
                            target,
                            ..solvers.clone()
                        },
                        limits,
                        mode,
                    )),
                    possible: true,
                }
            }
        }
    }

    pub fn limit_time(&mut self, timeout: Duration) {
        self.front_end
            .iter_mut()
            .for_each(|front_end| front_end.limits.timeout = timeout);
    }

    /// Whether a program that fails in this way on the target is plain, and its text fails in that way too.
    pub fn shows(&mut self, program: &F::Program, failure: &Failure) -> Result<bool> {
        if !self.possible || F::kind(program) != TestKind::Plain {
            return Ok(false);
        }
        let Some(front_end) = &mut self.front_end else {
            return Ok(true);
        };
        if failure.kind == Kind::Hang {
            return Ok(front_end
                .hang(program)?
                .is_some_and(|seen| seen.kind == Kind::Hang));
        }
        // The site of an error holds its message, which the front end words differently.
        let is_same = |seen: Failure| {
            seen.same_as(failure) || (seen.kind == failure.kind && !failure.kind.is_death())
        };
        Ok(front_end
            .rerun(program)?
            .verdict
            .failure
            .is_some_and(is_same))
    }
}

/// A program that fails, and how.
pub struct Restated<F: Family> {
    pub program: F::Program,
    pub failure: Failure,
    pub plain: bool,
}

/// Whether a failure may stand for one of the kind `sought`. A wrong `sat` or `unsat` may stand for any wrong result.
pub fn is_as_grave(failure: &Failure, sought: Kind) -> bool {
    failure.kind <= sought.max(Kind::WrongSat)
}

/// Tries wrong results without their options, tactics and calls of the API alone. Its runners serve many programs,
/// since most forms pass.
pub struct Restater<F: Family> {
    solvers: Solvers<F>,
    quick: Trial<F>,
}

impl<F: Family> Restater<F> {
    pub fn new(solvers: &Solvers<F>) -> Restater<F> {
        Restater {
            solvers: solvers.clone(),
            quick: Trial::new(solvers.clone(), Limits::CAMPAIGN, Mode::InProcess),
        }
    }

    pub fn run(&mut self, program: &F::Program, limits: Limits) -> Result<Outcome<F>> {
        self.quick.limits = limits;
        self.quick.rerun(program)
    }

    /// The first plain form whose text shows a result at least as grave as `sought`, or else the first that shows one
    /// through the harness. It has failed in a fresh process of `alone`.
    pub fn restate(
        &mut self,
        alone: &mut Trial<F>,
        program: &F::Program,
        events: &[F::Event],
        sought: &Failure,
    ) -> Result<Option<Restated<F>>> {
        let will_do = |failure: &Failure| is_as_grave(failure, sought.kind);
        let (mut text, mut first) = (
            TextTest::new(&self.solvers, alone.limits, Mode::Isolated),
            None,
        );
        for form in F::plain_forms(program, events, sought) {
            // What runs must be what is saved.
            let Ok(program) = F::parse(F::print(&form).as_bytes()).map(|parsed| parsed.program)
            else {
                continue;
            };
            if F::validate(&program, alone.profile()).is_err() {
                continue;
            }
            let Some(failure) = self
                .run(&program, alone.limits)?
                .verdict
                .failure
                .filter(will_do)
            else {
                continue;
            };
            let plain = text.shows(&program, &failure)?;
            if (plain || first.is_none())
                && let Some(failure) = alone
                    .rerun(&program)?
                    .verdict
                    .failure
                    .filter(|own| own.same_as(&failure))
            {
                first = Some(Restated {
                    program,
                    failure,
                    plain,
                });
                if plain {
                    break;
                }
            }
        }
        Ok(first)
    }
}
