//! A solver as the test: the same run-and-judge path as a campaign's.

use super::{Candidate, Run, Test};
use crate::base::{Evidence, Failure, Family, Kind, Limits};
use crate::runner::{End, Mode};
use crate::triage::key::is_wrong_result;
use crate::triage::plain::TextTest;
use crate::trial::{Outcome, Solvers, Trial};
use anyhow::Result;
use std::time::Duration;

pub struct SolverTest<F: Family> {
    sought: Failure,
    /// Has the whole solvers.
    judge: Trial<F>,
    /// Reuses its runner until it is asked not to.
    quick: Trial<F>,
    /// Alone and quick, if the text of a candidate must fail too.
    text: Option<[TextTest<F>; 2]>,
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
        // Second opinions on the candidates' answers would only slow the search for a crash.
        if sought.evidence == Evidence::Observed && !is_wrong_result(sought.kind) {
            (needed.reference, needed.against) = (None, Vec::new());
        }
        // Only Squall's own search proves a `sat` wrong.
        if (sought.kind, sought.evidence) == (Kind::WrongSat, Evidence::Proved)
            && needed.against.is_empty()
        {
            needed.reference = None;
        }
        let judge = Trial::new(solvers.clone(), limits, Mode::Isolated);
        // Each candidate for a hang would cost a second timeout.
        let text = (plain && sought.kind != Kind::Hang).then(|| {
            [Mode::Isolated, Mode::InProcess].map(|mode| TextTest::new(&needed, limits, mode))
        });
        SolverTest {
            sought: sought.clone(),
            judge,
            text,
            quick: Trial::new(needed, limits, Mode::InProcess),
        }
    }

    /// Takes the failure out of a run if it must be plain and is not.
    fn kept_plain(&mut self, mut run: Run, program: &F::Program, alone: bool) -> Result<Run> {
        if let (Some([isolated, quick]), Some(failure)) = (&mut self.text, &run.failure)
            && failure.same_as(&self.sought)
            && !(if alone { isolated } else { quick }).shows(program, failure)?
        {
            // Its edges are those of a failing run, and must not count as a passing one's.
            (run.failure, run.edges) = (None, Vec::new());
        }
        Ok(run)
    }
}

fn summary<F: Family>(outcome: Outcome<F>) -> Run {
    let whole = matches!(outcome.end, End::Finished | End::Died(_));
    let edges = outcome
        .edges
        .iter()
        .filter(|_| whole)
        .map(|hit| hit.edge())
        .collect();
    // A solver may give its wrong result and then never finish, and candidates must not wait for that.
    let elapsed = if whole {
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
            let run = summary(run(&mut self.judge, &candidate.program)?);
            return self.kept_plain(run, &candidate.program, true);
        }
        // Where a hang is caught differs from run to run, and the time that it took sets no limit.
        let failure = self.judge.hang(&candidate.program)?.map(|hang| Failure {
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
        alone: bool,
    ) -> Result<Run> {
        if F::cannot_fail(&candidate.program, self.sought.kind) {
            return Ok(Run {
                failure: None,
                elapsed: Duration::ZERO,
                edges: Vec::new(),
            });
        }
        if alone {
            self.quick.isolate();
        }
        self.quick.limits.timeout = limit.min(self.judge.limits.timeout);
        if let Some([_, quick]) = &mut self.text {
            quick.limit_time(2 * self.quick.limits.timeout);
        }
        let outcome = self.quick.run(&candidate.program)?;
        let stuck = self.sought.kind == Kind::Hang && outcome.end == End::OutOfTime;
        let run = self.kept_plain(summary(outcome), &candidate.program, alone)?;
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
