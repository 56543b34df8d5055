//! Tests the candidates of a file that is reduced as S-expressions, each as `squall check` would run it.

use crate::base::{Family, Kind, Limits, Notice};
use crate::cli::user_file::{RouteArguments, UserFile};
use crate::runner::{End, Mode, Solver};
use crate::triage::reduce::{Candidate, Run, Test};
use crate::trial::{Solvers, Trial};
use anyhow::Result;
use std::path::Path;
use std::time::Duration;

pub struct AsWrittenTest<F: Family> {
    trial: Trial<F>,
    target: Solver<F>,
    route: RouteArguments,
    limits: Limits,
    sought: Kind,
    /// How many commands of the input the solver rejects. A candidate may not have more.
    max_errors: usize,
}

pub fn count_errors(notices: &[Notice]) -> usize {
    notices.iter().filter(|notice| notice.is_error).count()
}

impl<F: Family> AsWrittenTest<F> {
    pub fn new(
        solvers: &Solvers<F>,
        limits: Limits,
        route: RouteArguments,
        sought: Kind,
        max_errors: usize,
    ) -> Self {
        AsWrittenTest {
            // A file may set what outlasts a solver object, so each candidate gets a process.
            trial: Trial::new(solvers.clone(), limits, Mode::Isolated),
            target: solvers.target.clone(),
            route,
            limits,
            sought,
            max_errors,
        }
    }
}

impl<F: Family> Test<String> for AsWrittenTest<F> {
    fn confirm(&mut self, candidate: &Candidate<String>) -> Result<Run> {
        self.probe(candidate, self.limits.timeout, true)
    }

    fn probe(&mut self, candidate: &Candidate<String>, limit: Duration, _: bool) -> Result<Run> {
        let mut run = Run {
            failure: None,
            elapsed: Duration::ZERO,
            edges: Vec::new(),
        };
        let file = UserFile::<F>::parse(Path::new(""), candidate.text.as_bytes(), self.route);
        let chosen = file.and_then(|file| file.routes(&self.target));
        let Some(chosen) = chosen.ok().filter(|chosen| chosen.starts_with_text) else {
            return Ok(run);
        };
        self.trial.limits.timeout = limit.min(self.limits.timeout);
        let (program, outcome) = self.trial.run_routes(&chosen.routes)?;
        run.elapsed = outcome.elapsed.max(outcome.reference_elapsed);
        if count_errors(&outcome.verdict.notices) > self.max_errors {
            return Ok(run);
        }
        run.failure = match outcome.end {
            End::OutOfTime if self.sought == Kind::Hang => self.trial.hang(&program)?,
            _ => outcome.verdict.failure,
        };
        if matches!(outcome.end, End::Finished | End::Died(_)) {
            run.edges = outcome.edges.iter().map(|hit| hit.edge()).collect();
        }
        Ok(run)
    }
}
