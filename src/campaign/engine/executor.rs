//! Runs one program on the solver, has it judged, and hands the result to the observer.

use super::focus::LineTracer;
use super::observer::{Observation, TestObserver};
use super::{Events, Observers, Setup, State, TestInput};
use crate::base::{Answer, Family, TestKind, Verdict};
use crate::campaign::stats::Counts;
use crate::process;
use crate::runner::End;
use crate::trial::Trial;
use libafl::executors::{Executor, ExitKind, HasObservers};
use libafl::state::HasExecutions;
use libafl::{Error, HasMetadata};
use libafl_bolts::tuples::RefIndexable;

pub(super) struct SolverExecutor<F: Family> {
    pub trial: Trial<F>,
    pub observers: Observers,
    /// The last test's check that met the work limit, if it is worth a retry with a higher one.
    pub limited_check: Option<F::Program>,
    line_tracer: Option<LineTracer<F>>,
    deterministic: bool,
    /// Whether the solver heeds `Limits::work`.
    has_work_limit: bool,
}

impl<F: Family> SolverExecutor<F> {
    pub fn new(setup: &Setup<F>) -> SolverExecutor<F> {
        let focus = setup.focus.as_ref();
        SolverExecutor {
            trial: Trial::new(setup.solvers.clone(), setup.plan.limits, setup.plan.mode),
            observers: (TestObserver::new(setup), ()),
            limited_check: None,
            line_tracer: focus.and_then(|focus| LineTracer::new(focus, &setup.solvers.target)),
            deterministic: setup.plan.is_deterministic(),
            has_work_limit: setup
                .solvers
                .target
                .harness
                .process_traits()
                .heeds_work_limit,
        }
    }

    /// What the last test did.
    pub fn observation(&self) -> &Observation {
        &self.observers.0.last
    }
}

impl<F: Family> HasObservers for SolverExecutor<F> {
    type Observers = Observers;

    fn observers(&self) -> RefIndexable<&Observers, Observers> {
        RefIndexable::from(&self.observers)
    }

    fn observers_mut(&mut self) -> RefIndexable<&mut Observers, Observers> {
        RefIndexable::from(&mut self.observers)
    }
}

impl<F: Family, Z> Executor<Events, TestInput<F>, State<F>, Z> for SolverExecutor<F> {
    fn run_target(
        &mut self,
        _: &mut Z,
        state: &mut State<F>,
        _: &mut Events,
        input: &TestInput<F>,
    ) -> Result<ExitKind, Error> {
        let own_fault = |error: anyhow::Error| Error::illegal_state(format!("{error:#}"));
        *state.executions_mut() += 1;
        let program = input.program()?;
        let kind = F::kind(program);
        let mut outcome = self.trial.run(program).map_err(own_fault)?;
        // A test that we cut short says nothing about the solver.
        if process::stopping() {
            return Err(Error::shutting_down());
        }
        let counts = state.metadata_mut::<Counts>()?;
        counts.count(&outcome);
        // An inspection may ask for what the solver rightly refuses.
        if kind != TestKind::Inspection {
            counts.count_if_unanswered(&outcome, self.has_work_limit);
        }
        // How far a test got before the clock stopped it must not steer a deterministic campaign.
        if self.deterministic && outcome.end == End::OutOfTime {
            outcome.edges.clear();
            outcome
                .verdict
                .checks
                .retain(|check| check.answer == Answer::Limit);
        }
        self.limited_check = F::worth_retrying(program, &outcome.events);
        let judged = kind != TestKind::Inspection && has_judged_reply(&outcome.verdict);
        if judged && let Some(tracer) = &mut self.line_tracer {
            tracer.trace(program, &outcome.edges, &self.trial.limits);
        }
        let limited = outcome.limited();
        let verdict = outcome.verdict;
        let said_nothing = verdict.checks.is_empty() && verdict.others == 0;
        self.observers.0.last = Observation {
            hits: outcome.edges,
            failure: verdict.failure,
            refusal: verdict.rejected.filter(|_| said_nothing),
            limits: Some(self.trial.limits),
            limited,
            judged,
            checks: verdict.checks.len(),
            cost: (outcome.elapsed + outcome.reference_elapsed).as_secs_f64(),
            ..Observation::default()
        };
        Ok(match outcome.end {
            End::Finished => ExitKind::Ok,
            End::Died(_) => ExitKind::Crash,
            End::OutOfTime => ExitKind::Timeout,
            End::OutOfMemory => ExitKind::Oom,
        })
    }
}

/// Whether some reply of the solver was confirmed or refuted.
fn has_judged_reply(verdict: &Verdict) -> bool {
    verdict.others > 0 || verdict.checks.iter().any(|check| check.evidence.is_some())
}
