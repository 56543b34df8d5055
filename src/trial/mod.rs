//! Runs one program and judges it. `fuzz`, `check`, `reduce` and `perf` all come through here.

mod other_solver;
mod reference;
mod routes;
mod solvers;
mod vote;

pub use other_solver::dispute;
pub use routes::Routes;
pub use solvers::{SolverFamily, Solvers};

use crate::base::{
    Answer, Cause, Check, Evidence, Failure, Family, Kind, Limits, NoReference, Profile, Reference,
    TestKind, Verdict,
};
use crate::runner::{End, Hit, Mode, Runner};
use anyhow::{Result, bail, ensure};
use reference::LimitedReference;
use std::time::Duration;

/// A run that is still silent after this many timeouts, alone, is a hang.
pub const HANG_FACTOR: u32 = 25;
/// A file's second run gets this long, beyond twice what its first took.
const SECOND_RUN_SLACK: Duration = Duration::from_secs(5);

/// One run of a program, and what the judge said of it.
pub struct Outcome<F: Family> {
    /// Its failure may also be a crash or a failed assertion.
    pub verdict: Verdict,
    pub end: End,
    pub events: Vec<F::Event>,
    pub edges: Vec<Hit>,
    /// Time in the target's runner.
    pub elapsed: Duration,
    /// Time in the reference's runner.
    pub reference_elapsed: Duration,
}

impl<F: Family> Outcome<F> {
    /// Whether the run met a limit on work, time or memory.
    pub fn limited(&self) -> bool {
        self.verdict
            .checks
            .iter()
            .any(|check| check.answer == Answer::Limit)
    }
}

/// Runs programs on the target and judges them, with the help of the reference and the `--against` solvers.
pub struct Trial<F: Family> {
    pub limits: Limits,
    target: Runner<F>,
    reference: Option<Runner<F>>,
    independent: Vec<Runner<F>>,
    against: Vec<Runner<F>>,
}

impl<F: Family> Trial<F> {
    /// Runners start when first needed, and die with the thread that started them.
    pub fn new(solvers: Solvers<F>, limits: Limits, mode: Mode) -> Trial<F> {
        let helper = |solver| Runner::new(solver, Mode::InProcess);

        Trial {
            limits,
            target: Runner::new(solvers.target, mode),
            reference: solvers.reference.map(helper),
            independent: solvers.independent.into_iter().map(helper).collect(),
            against: solvers.against.into_iter().map(helper).collect(),
        }
    }

    pub fn profile(&self) -> &Profile {
        &self.target.solver.profile
    }

    /// Gives each later program a fresh process of the target.
    pub fn isolate(&mut self) {
        self.target.mode = Mode::Isolated;
    }

    /// The program must be valid for the target's profile. An error is never the solver's fault.
    pub fn run(&mut self, program: &F::Program) -> Result<Outcome<F>> {
        let mut outcome = self.run_and_judge(program)?;
        let Some(failure) = &outcome.verdict.failure else {
            return Ok(outcome);
        };
        if let Some(what) = self.unsupported_cause(program, failure) {
            let verdict = &mut outcome.verdict;
            verdict.failure = None;
            verdict
                .checks
                .iter_mut()
                .for_each(|own| own.evidence = None);
            verdict.rejected = Some(format!("its authors do not support {what}"));
        } else if self.limits.work.is_some() && self.is_cancellable_check(failure) {
            let work = self.limits.work.take();
            let unlimited = self.run_and_judge(program);
            self.limits.work = work;
            outcome = unlimited?;
        }
        Ok(outcome)
    }

    /// What the solver's authors do not support, if the failure involves such a thing.
    fn unsupported_cause(&self, program: &F::Program, failure: &Failure) -> Option<String> {
        let refusing = &self.profile().refusing_functions;
        let mut frames = failure.stack.iter();
        if frames.any(|frame| refusing.contains(&frame.function)) {
            Some("a part of this input".into())
        } else if self.is_cancellable_check(failure) && F::kind(program) == TestKind::Inspection {
            // An inspection has a work limit of its own, which cannot be lifted.
            Some("this self-check under a work limit".into())
        } else {
            F::unsupported_use(program, self.profile())
        }
    }

    /// Whether the failure is a self-check that a work limit can make fail, though nothing is wrong.
    fn is_cancellable_check(&self, failure: &Failure) -> bool {
        let mut checks = self.profile().cancellable_checks.iter();
        matches!(&failure.cause, Cause::Assertion { condition, .. } if checks.any(|check| condition.contains(check)))
    }

    fn run_and_judge(&mut self, program: &F::Program) -> Result<Outcome<F>> {
        let run = self.target.run(program, &self.limits)?;
        let mut reference = LimitedReference::new(self.reference.as_mut(), self.limits)
            .with_independent(&mut self.independent);
        let mut verdict = F::judge(
            program,
            &run.events,
            &self.target.solver.profile,
            &mut reference,
        );
        let reference_elapsed = reference.elapsed();
        verdict.rejected = verdict.rejected.or(run.refusal);
        if verdict.failure.is_none() {
            vote::settle(program, &mut verdict, &mut self.against, &self.limits)?;
        }
        match &run.end {
            End::Finished => {}
            // A wrong answer before the death is the graver failure.
            End::Died(failure) => {
                _ = verdict
                    .failure
                    .get_or_insert_with(|| Failure::clone(failure))
            }
            End::OutOfTime | End::OutOfMemory => verdict.checks.push(Check {
                answer: Answer::Limit,
                evidence: None,
            }),
        }
        Ok(Outcome {
            verdict,
            end: run.end,
            events: run.events,
            edges: run.edges,
            elapsed: run.elapsed,
            reference_elapsed,
        })
    }

    /// Like `run`, for a program that is expected to give a wrong result. A solver may then never finish, as when it
    /// builds the model of a wrong `sat`, so a short timeout is tried first.
    pub fn rerun(&mut self, program: &F::Program) -> Result<Outcome<F>> {
        let usual = self.limits;
        self.limits.timeout = usual.timeout.min(2 * Limits::CAMPAIGN.timeout);
        let short = self.run(program);
        let had_all_the_time = self.limits == usual;
        self.limits = usual;
        let short = short?;
        let in_time =
            short.end != End::OutOfTime && short.reference_elapsed < Limits::CAMPAIGN.timeout;
        let is_proved = short
            .verdict
            .failure
            .as_ref()
            .is_some_and(|failure| failure.evidence == Evidence::Proved);
        if had_all_the_time || in_time || is_proved {
            Ok(short)
        } else {
            self.run(program)
        }
    }

    /// Runs a user's file. A solver's parser and its API may build different terms from the same text, so one that
    /// passes runs through the parser too. Gives the program as it failed, or else as it was.
    pub fn run_file(&mut self, program: &F::Program) -> Result<(F::Program, Outcome<F>)> {
        let first = self.run(program)?;
        let passed = first.end == End::Finished
            && first.verdict.failure.is_none()
            && first.verdict.rejected.is_none();
        if let Some(parsed) = F::through_parser(program, self.profile()).filter(|_| passed) {
            let usual = self.limits;
            self.limits.timeout = usual.timeout.min(2 * first.elapsed + SECOND_RUN_SLACK);
            let second = self.run(&parsed);
            self.limits = usual;
            let second = second?;
            // The parser may refuse what the API takes, which is no wrong result.
            if second
                .verdict
                .failure
                .as_ref()
                .is_some_and(|failure| failure.kind < Kind::Hang)
            {
                return Ok((parsed, second));
            }
        }
        Ok((program.clone(), first))
    }

    /// Gives a program that ran out of time far longer, alone. It may hang, or crash late. `run` never reports a hang.
    pub fn hang(&self, program: &F::Program) -> Result<Option<Failure>> {
        if F::may_run_forever(program)
            || F::unsupported_use(program, self.profile()).is_some()
            || self
                .profile()
                .lifts_work_limit(F::options(&mut program.clone()))
            || !self.target.solver.harness.process_traits().heeds_work_limit
        {
            return Ok(None);
        }
        self.target.stuck(
            program,
            &Limits {
                timeout: self.limits.timeout * HANG_FACTOR,
                ..self.limits
            },
        )
    }

    /// What `Harness::reproducers` needs.
    pub fn record(&self, program: &F::Program) -> Result<String> {
        self.target.record(program, &self.limits)
    }

    pub fn reference(&mut self) -> impl Reference<F> {
        LimitedReference::new(self.reference.as_mut(), self.limits)
            .with_independent(&mut self.independent)
    }

    /// Shows that the target answers, that its coverage arrives and that a crash is seen: a campaign that silently
    /// tests nothing would look like a solver without bugs.
    pub fn self_check(&mut self) -> Result<()> {
        let name = self.target.solver.name.clone();
        let hello = F::parse(F::HELLO.as_bytes())?.program;
        let run = self.target.run(&hello, &Limits::PATIENT)?;
        if let End::Died(failure) = &run.end {
            bail!(
                "self-check: {name} fails on a trivial input: {}\n{}",
                failure.title,
                failure.detail
            );
        }
        let verdict = F::judge(
            &hello,
            &run.events,
            &self.target.solver.profile,
            &mut NoReference,
        );
        let answered = verdict
            .checks
            .iter()
            .any(|check| matches!(check.answer, Answer::Sat | Answer::Unsat));
        ensure!(
            answered,
            "self-check: {name} gives no answer to a trivial input"
        );
        let blind = self.target.solver.counters().is_none();
        ensure!(
            blind || !run.edges.is_empty(),
            "self-check: {name} has edge counters, but no coverage arrives"
        );
        ensure!(
            matches!(self.target.crash()?, End::Died(_)),
            "self-check: a crash of the runner goes unseen"
        );
        Ok(())
    }
}
