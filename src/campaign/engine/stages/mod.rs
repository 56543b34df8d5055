//! The stages that a worker runs for each scheduled entry, and the step that two of them share: evaluating one test.

mod fuzz;
mod seed;
mod sync;
mod triage;
mod trim;

pub(super) use fuzz::FuzzStage;
pub(super) use seed::SeedStage;
pub(super) use sync::SyncStage;
pub(super) use triage::TriageStage;

use super::executor::SolverExecutor;
use super::feedback::TestOrigin;
use super::focus::FeatureScores;
use super::source_scheduler::Reward;
use super::{Events, Fuzzer, Setup, State, TestInput, catch_panic};
use crate::base::{Family, TestKind};
use crate::campaign::stats::Counts;
use crate::campaign::store::corpus::{self, ReadResult};
use crate::triage::Origin;
use libafl::executors::ExitKind;
use libafl::{Error, Evaluator, ExecuteInputResult, ExecutionProcessor, HasMetadata};
use serde::{Deserialize, Serialize};
use std::time::Instant;

/// The seconds that a test counts for where its real time must not steer the campaign, or where no test was made.
const NOMINAL_COST_S: f64 = 0.02;

/// Implements LibAFL's `Restartable` as doing nothing. A worker resumes from the directory, never from LibAFL's state.
macro_rules! never_restarted {
    ($stage:ident) => {
        impl<S, F: Family> libafl::stages::Restartable<S> for $stage<'_, F> {
            fn should_restart(&mut self, _: &mut S) -> Result<bool, Error> {
                Ok(true)
            }

            fn clear_progress(&mut self, _: &mut S) -> Result<(), Error> {
                Ok(())
            }
        }
    };
}
never_restarted!(SeedStage);
never_restarted!(FuzzStage);
never_restarted!(SyncStage);
never_restarted!(TriageStage);

/// How many tests the worker may run in all.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct MaxTests(pub u64);

libafl_bolts::impl_serdeany!(MaxTests);

pub(super) fn has_tests_left<F: Family>(state: &State<F>) -> Result<bool, Error> {
    Ok(state.metadata::<Counts>()?.tests < state.metadata::<MaxTests>()?.0)
}

/// A test that is ready to run.
struct Candidate<F: Family> {
    input: TestInput<F>,
    /// The generator, mutator or other source that the statistics credit.
    source: &'static str,
    origin: Origin,
    /// Whether it joins the corpus even if it reaches nothing new.
    is_seed: bool,
    /// Its work limit in multiples of the usual. If it has one, it ends at the first check that meets the limit.
    work_factor: Option<f64>,
    /// When the work on it began, so that its time includes generating it.
    started: Instant,
}

/// What came of a candidate.
struct Evaluation {
    reward: Reward,
    /// Whether it joined the corpus.
    kept: bool,
    /// The seconds that it counts for against the shares of time.
    seconds: f64,
}

/// The parts of the fuzzer that a stage needs in order to run tests.
struct StageContext<'a, F: Family> {
    setup: &'a Setup<F>,
    fuzzer: &'a mut Fuzzer,
    executor: &'a mut SolverExecutor<F>,
    state: &'a mut State<F>,
}

impl<F: Family> StageContext<'_, F> {
    fn counts(&mut self) -> Result<&mut Counts, Error> {
        self.state.metadata_mut::<Counts>()
    }

    fn last_test_failed(&self) -> bool {
        self.executor.observation().failure.is_some()
    }

    /// Reads a corpus entry from disk. A damaged one is set aside, and counted as skipped.
    fn read_entry(&mut self, name: &str) -> Result<Option<F::Program>, Error> {
        match corpus::read_entry::<F>(&self.setup.directory, name) {
            ReadResult::Program(program) => return Ok(Some(program)),
            ReadResult::Unavailable => {}
            ReadResult::Damaged(reason) => {
                let path = self.setup.directory.corpus().join(name);
                self.counts()?
                    .skipped
                    .insert(path.display().to_string(), reason);
            }
        }
        Ok(None)
    }

    /// Runs a test and credits its source. Gives `None` after a fault in Squall itself, which is counted and never
    /// passes for the solver's.
    fn evaluate(&mut self, candidate: &Candidate<F>) -> Result<Option<Evaluation>, Error> {
        let plan = &self.setup.plan;
        if let Some(factor) = candidate.work_factor {
            self.executor.trial.limits = plan.limits.scaled(factor, plan.max_limits);
        }
        self.state
            .add_metadata(TestOrigin(candidate.origin.clone()));
        let result = catch_panic(|| self.validate_and_run(candidate));
        self.executor.trial.limits = plan.limits;
        match result {
            Ok(Ok(kept)) => self.credit(candidate, kept).map(Some),
            Ok(Err(Error::IllegalState(fault, _))) | Err(fault) => {
                self.counts()?
                    .count_internal_error(candidate.source, &fault);
                let program = candidate.input.program()?;
                // A program that is illegal may not even print.
                let _ = catch_panic(|| self.setup.directory.set_aside::<F>("internal", program));
                Ok(None)
            }
            Ok(Err(error)) => Err(error),
        }
    }

    /// Says whether the test joined the corpus.
    fn validate_and_run(&mut self, candidate: &Candidate<F>) -> Result<bool, Error> {
        let input = &candidate.input;
        F::validate(input.program()?, &self.setup.solvers.target.profile)
            .map_err(|reason| Error::illegal_state(format!("illegal program: {reason}")))?;
        let events = &mut Events::new();
        let (_, mut entry) =
            self.fuzzer
                .evaluate_input(self.state, self.executor, events, input)?;
        let test = self.executor.observation();
        // Even a seed that is too hard has parts that are not. A failing seed stays out, so that every run meets it.
        if candidate.is_seed && entry.is_none() && test.refusal.is_none() && test.failure.is_none()
        {
            let keep = &ExecuteInputResult::Corpus;
            let observers = &self.executor.observers;
            entry = self.fuzzer.process_execution(
                self.state,
                events,
                input,
                keep,
                &ExitKind::Ok,
                observers,
            )?;
        }
        Ok(entry.is_some())
    }

    fn credit(&mut self, candidate: &Candidate<F>, kept: bool) -> Result<Evaluation, Error> {
        let program = candidate.input.program()?;
        let test = self.executor.observation();
        if self.setup.focus.is_some() {
            let features = self.setup.focus_features(program);
            self.state
                .metadata_mut::<FeatureScores>()?
                .learn(features, test.focus_score);
        }
        let new_edges = if kept { test.novelty.edges.len() } else { 0 };
        let elapsed_s = candidate.started.elapsed().as_secs_f64();
        let counts = self.state.metadata_mut::<Counts>()?;
        let kind = F::kind(program);
        if kind != TestKind::Inspection {
            counts.time.judged_s += elapsed_s;
        }
        if kind == TestKind::Plain {
            counts.time.plain_s += elapsed_s;
        }
        let source = counts.sources.entry(candidate.source.into()).or_default();
        source.tests += 1;
        source.kept += u64::from(kept);
        source.new_edges += new_edges as u64;
        source.failures += u64::from(test.failure.is_some());
        source.limited += u64::from(test.limited);
        source.time_s += test.cost;
        let plan = &self.setup.plan;
        let seconds = if !plan.feedback {
            NOMINAL_COST_S
        } else if plan.is_deterministic() {
            test.cost
        } else {
            elapsed_s
        };
        let reward = Reward {
            cost: test.penalized_cost(),
            new_edges,
            focus_score: test.focus_score,
        };
        Ok(Evaluation {
            reward,
            kept,
            seconds,
        })
    }
}
