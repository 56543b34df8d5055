//! Tests the candidates of a reduction on a solver, which is run and judged as in a campaign.

use super::{Candidate, Run, Test};
use crate::base::{Evidence, Failure, Family, Kind, Limits};
use crate::runner::{End, Mode};
use crate::triage::key::is_wrong_result;
use crate::triage::plain::TextRunner;
use crate::trial::{Outcome, Solvers, Trial};
use anyhow::Result;
use std::time::Duration;

pub struct SolverTest<F: Family> {
    /// The failure that is being reduced.
    sought: Failure,
    /// Confirms candidates, with the reference and the voters.
    isolated: Trial<F>,
    /// Probes candidates, with only the solvers that `sought` needs. It reuses its process until it is asked not to.
    quick: Trial<F>,
    /// Present if the text of a candidate must fail too.
    text: Option<TextRunners<F>>,
}

struct TextRunners<F: Family> {
    isolated: TextRunner<F>,
    quick: TextRunner<F>,
}

impl<F: Family> SolverTest<F> {
    /// With `plain`, a candidate fails only if its text does, with default options.
    pub fn new(
        solvers: &Solvers<F>,
        limits: Limits,
        sought: &Failure,
        plain: bool,
    ) -> SolverTest<F> {
        let mut needed = solvers.clone();
        // Checking the candidates' answers would only slow the search for a crash.
        if sought.evidence == Evidence::Observed && !is_wrong_result(sought.kind) {
            needed.reference = None;
            needed.against.clear();
        }
        // Only Squall's own search proves a `sat` wrong.
        if sought.kind == Kind::WrongSat
            && sought.evidence == Evidence::Proved
            && needed.against.is_empty()
        {
            needed.reference = None;
        }
        // Each candidate for a hang would cost a second timeout.
        let text = (plain && sought.kind != Kind::Hang).then(|| TextRunners {
            isolated: TextRunner::new(&needed, limits, Mode::Isolated),
            quick: TextRunner::new(&needed, limits, Mode::InProcess),
        });
        SolverTest {
            sought: sought.clone(),
            isolated: Trial::new(solvers.clone(), limits, Mode::Isolated),
            quick: Trial::new(needed, limits, Mode::InProcess),
            text,
        }
    }

    /// Takes the failure out of a run if it must be plain and is not.
    fn require_plain(&mut self, mut run: Run, program: &F::Program, isolated: bool) -> Result<Run> {
        let Some(tests) = &mut self.text else {
            return Ok(run);
        };
        let test = if isolated {
            &mut tests.isolated
        } else {
            &mut tests.quick
        };
        if let Some(failure) = &run.failure
            && failure.same_as(&self.sought)
            && !test.shows(program, failure)?
        {
            run.failure = None;
            // Its edges are those of a failing run, and must not count as a passing one's.
            run.edges.clear();
        }
        Ok(run)
    }
}

fn run_of<F: Family>(outcome: Outcome<F>) -> Run {
    let ran_to_end = matches!(outcome.end, End::Finished | End::Died(_));
    let edges = outcome
        .edges
        .iter()
        .filter(|_| ran_to_end)
        .map(|hit| hit.edge())
        .collect();
    // A solver may give its wrong result and then never finish, and candidates must not wait for that.
    let elapsed = if ran_to_end {
        outcome.elapsed
    } else {
        outcome.elapsed.min(Limits::CAMPAIGN.timeout / 4)
    };
    Run {
        failure: outcome.verdict.failure,
        elapsed: elapsed.max(outcome.reference_elapsed),
        edges,
    }
}

impl<F: Family> Test<F::Program> for SolverTest<F> {
    fn confirm(&mut self, candidate: &Candidate<F::Program>) -> Result<Run> {
        if self.sought.kind != Kind::Hang {
            let run = if is_wrong_result(self.sought.kind) {
                Trial::rerun
            } else {
                Trial::run
            };
            let run = run_of(run(&mut self.isolated, &candidate.program)?);
            return self.require_plain(run, &candidate.program, true);
        }
        // Where a hang is caught differs from run to run, and the time that it took sets no limit.
        let failure = self.isolated.hang(&candidate.program)?.map(|hang| Failure {
            site: self.sought.site.clone(),
            ..hang
        });
        Ok(Run {
            failure,
            elapsed: Duration::ZERO,
            edges: Vec::new(),
        })
    }

    fn probe(
        &mut self,
        candidate: &Candidate<F::Program>,
        limit: Duration,
        isolated: bool,
    ) -> Result<Run> {
        if F::cannot_fail(&candidate.program, self.sought.kind) {
            return Ok(Run {
                failure: None,
                elapsed: Duration::ZERO,
                edges: Vec::new(),
            });
        }
        if isolated {
            self.quick.isolate();
        }
        self.quick.limits.timeout = limit.min(self.isolated.limits.timeout);
        if let Some(text) = &mut self.text {
            text.quick.set_timeout(2 * self.quick.limits.timeout);
        }
        let outcome = self.quick.run(&candidate.program)?;
        let stuck = self.sought.kind == Kind::Hang && outcome.end == End::OutOfTime;
        let run = self.require_plain(run_of(outcome), &candidate.program, isolated)?;
        Ok(if stuck {
            Run {
                failure: Some(self.sought.clone()),
                ..run
            }
        } else {
            run
        })
    }

    fn prove(&mut self, program: &F::Program, failure: &Failure) -> Option<F::Program> {
        F::prove(program, failure, &mut self.quick.reference())
    }
}
