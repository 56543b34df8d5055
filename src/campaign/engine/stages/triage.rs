//! Hands the objective's solutions to the triager, and gives the triager time to reduce findings and build their
//! reproducers.

use crate::base::{Failure, Family, Limits};
use crate::campaign::engine::executor::SolverExecutor;
use crate::campaign::engine::feedback::{Symptom, TestOrigin};
use crate::campaign::engine::triage_budget::{self, MAX_TURN, TriageBudget, Turn};
use crate::campaign::engine::{Events, FailFastState, Setup, State, catch_panic, fatal};
use crate::campaign::stats::Counts;
use crate::campaign::store::Throttle;
use crate::process;
use crate::triage::{Origin, Store, TriageResult, Triager};
use crate::trial::Trial;
use anyhow::{Context, Result};
use libafl::corpus::Corpus;
use libafl::stages::Stage;
use libafl::state::{HasSolutions, Stoppable};
use libafl::{Error, HasMetadata};
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;
use std::time::{Duration, Instant};

/// Each test gets a fresh process once this many more failures have vanished in one than have repeated there.
const MAX_EXCESS_FLAKY: i64 = 8;
/// Timeouts count as common if one test in this many has one.
const COMMON_TIMEOUT_RATIO: u64 = 10;
/// The shortest time between two writes of how often each finding has repeated.
const FLUSH_INTERVAL: Duration = Duration::from_millis(500);

/// The features of the known causes that have failed again, which the fuzz stage steers away from.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct RepeatedCauses(pub Vec<BTreeSet<String>>);

libafl_bolts::impl_serdeany!(RepeatedCauses);

pub(in crate::campaign::engine) struct TriageStage<'a, F: Family> {
    setup: &'a Setup<F>,
    triager: Triager<F>,
    store: Store,
    budget: TriageBudget,
    flushing: Throttle,
    /// The latest program that ran out of time, which may be a hang.
    possible_hang: Option<(F::Program, Option<Origin>)>,
    /// The failures that vanished in a fresh process, less the new findings that repeated there.
    excess_flaky: i64,
    /// When the campaign would have begun, had its runs followed each other without a break.
    campaign_start: Instant,
    worker_start: Instant,
    /// The time spent on confirming and reducing findings.
    triage_time: Duration,
    /// The time spent on telling hangs from slow tests.
    hang_time: Duration,
}

impl<'a, F: Family> TriageStage<'a, F> {
    pub fn new(
        setup: &'a Setup<F>,
        campaign_start: Instant,
        state: &mut State<F>,
    ) -> TriageStage<'a, F> {
        let root = &setup.directory.root;
        let mut triager = Triager::new(root, setup.solvers.clone(), process::stop_flag());
        triager.set_baseline(setup.baseline.clone());
        if setup.plan.is_deterministic() {
            triager.defer_builds();
        }
        state.add_metadata(RepeatedCauses::default());
        TriageStage {
            setup,
            triager,
            store: Store::at(root),
            budget: TriageBudget::new(setup.plan.is_deterministic()),
            flushing: Throttle::every(FLUSH_INTERVAL),
            possible_hang: None,
            excess_flaky: 0,
            campaign_start,
            worker_start: Instant::now(),
            triage_time: Duration::ZERO,
            hang_time: Duration::ZERO,
        }
    }

    /// Files what is still queued, and writes all counts of repeats.
    pub fn flush(&mut self, state: &mut State<F>) -> Result<()> {
        self.file_solutions(state)?;
        self.triager.flush()?;
        self.record_time(state)
    }

    /// Reduces every finding and builds its reproducers, for a worker that has run all its tests.
    pub fn finish_findings(&mut self, state: &mut State<F>) -> Result<()> {
        self.triager.close();
        while !process::stopping()
            && self.fail_fast_state()? != FailFastState::Finished
            && self.work(MAX_TURN)?
        {}
        self.record_time(state)
    }

    /// Empties the queue of solutions. Says whether it held a failure.
    fn file_solutions(&mut self, state: &mut State<F>) -> Result<bool> {
        let directory = &self.setup.directory;
        let mut any_failed = false;
        while let Some(id) = state.solutions().first() {
            let solution = state.solutions_mut().remove(id)?;
            let input = solution
                .input()
                .as_ref()
                .context("a solution has no input")?;
            let program = input.program()?;
            let origin = solution.metadata::<TestOrigin>().ok().map(|own| &own.0);
            match solution.metadata::<Symptom>()? {
                Symptom::Failed { failure, limits } => {
                    self.file(state, origin, program, failure, *limits)?;
                    any_failed = true;
                }
                Symptom::OutOfTime => {
                    self.possible_hang = Some((program.clone(), origin.cloned()));
                    directory.set_aside::<F>("timeout", program)?;
                }
                Symptom::OutOfMemory => directory.set_aside::<F>("memory", program)?,
            }
        }
        Ok(any_failed)
    }

    fn file(
        &mut self,
        state: &mut State<F>,
        origin: Option<&Origin>,
        program: &F::Program,
        failure: &Failure,
        limits: Limits,
    ) -> Result<()> {
        let directory = &self.setup.directory;
        let start = Instant::now();
        let seen_at_s = self.campaign_start.elapsed().as_secs_f64();
        match catch_panic(|| {
            self.triager
                .file_from(origin, program, failure, limits, seen_at_s)
        }) {
            Ok(filed) => match filed? {
                TriageResult::Flaky => self.excess_flaky += 1,
                TriageResult::New => self.excess_flaky -= 1,
                // The run ended before the failure could be confirmed, and its input must not be lost.
                TriageResult::Dropped if process::stopping() => {
                    directory.set_aside::<F>("unconfirmed", program)?
                }
                _ => {}
            },
            Err(fault) => {
                state
                    .metadata_mut::<Counts>()?
                    .count_internal_error("triage", &fault);
                directory.set_aside::<F>("unconfirmed", program)?;
            }
        }
        self.triage_time += start.elapsed();
        let causes = self.triager.take_repeated_causes();
        state.metadata_mut::<RepeatedCauses>()?.0.extend(causes);
        Ok(())
    }

    /// Gives the latest timeout far longer, if the time for hangs allows it.
    fn check_for_hang(&mut self, trial: &Trial<F>, state: &mut State<F>) -> Result<()> {
        let counts = state.metadata::<Counts>()?;
        let timeouts_are_common = counts.timeouts * COMMON_TIMEOUT_RATIO >= counts.tests;
        let elapsed = self.worker_start.elapsed();
        if triage_budget::affords_hang_check(
            elapsed,
            self.hang_time,
            trial.limits.timeout,
            timeouts_are_common,
            self.setup.baseline.is_some(),
        ) && let Some((program, origin)) = self.possible_hang.take()
        {
            let start = Instant::now();
            let hang = trial.hang(&program)?;
            self.hang_time += start.elapsed();
            if let Some(failure) = hang {
                self.file(state, origin.as_ref(), &program, &failure, trial.limits)?;
            }
        }
        Ok(())
    }

    /// Works on findings for as long as the budget allows.
    fn take_turn(&mut self, counts: &Counts) -> Result<()> {
        let judged_time = Duration::from_secs_f64(counts.time.judged_s);
        let if_urgent = self.triager.has_urgent_work().then_some(judged_time);
        match self
            .budget
            .turn(self.worker_start.elapsed(), self.triage_time, if_urgent)
        {
            Turn::Skip => {}
            Turn::For(time) => _ = self.work(time)?,
            Turn::UntilDone => {
                self.triager.flush()?;
                while !process::stopping() && self.work(MAX_TURN)? {}
            }
        }
        self.budget.turn_ended(counts.tests);
        Ok(())
    }

    /// Under `--fail-fast`, gives a new finding all the time that it needs, and then stops the worker.
    fn stop_at_first_finding(&mut self, state: &mut State<F>) -> Result<()> {
        while !process::stopping() {
            match self.fail_fast_state()? {
                FailFastState::Searching => break,
                FailFastState::Finished => {
                    state.request_stop();
                    break;
                }
                FailFastState::Unfinished => {
                    self.triager.close();
                    // With nothing to do, another worker has the finding, and this one goes on testing meanwhile.
                    if !self.work(Duration::ZERO)? {
                        break;
                    }
                }
            }
        }
        Ok(())
    }

    fn fail_fast_state(&self) -> Result<FailFastState> {
        if !self.setup.plan.fail_fast {
            return Ok(FailFastState::Searching);
        }
        Ok(self.setup.fail_fast_state(&self.store.list()?))
    }

    /// Says whether any finding needed work.
    fn work(&mut self, time: Duration) -> Result<bool> {
        let start = Instant::now();
        let worked = self.triager.work(time)?;
        self.triage_time += start.elapsed();
        Ok(worked)
    }

    fn record_time(&self, state: &mut State<F>) -> Result<()> {
        state.metadata_mut::<Counts>()?.time.triage_s =
            (self.triage_time + self.hang_time).as_secs_f64();
        Ok(())
    }

    fn run(&mut self, trial: &mut Trial<F>, state: &mut State<F>) -> Result<()> {
        let deterministic = self.setup.plan.is_deterministic();
        let any_failed = self.file_solutions(state)?;
        if !deterministic && self.flushing.is_due() {
            let start = Instant::now();
            self.triager.flush()?;
            self.flushing.done(start);
        }
        let turn_is_due = self.budget.is_due(state.metadata::<Counts>()?.tests);
        if turn_is_due {
            // Earlier tests in the same process seem to be causing the failures of later ones.
            if self.excess_flaky >= MAX_EXCESS_FLAKY {
                trial.isolate();
            }
            self.check_for_hang(trial, state)?;
            self.take_turn(state.metadata::<Counts>()?)?;
        }
        // A deterministic campaign has few turns, so it looks after each failure too.
        if self.setup.plan.fail_fast && (turn_is_due || (deterministic && any_failed)) {
            self.triager.flush()?;
            self.stop_at_first_finding(state)?;
        }
        self.record_time(state)
    }
}

impl<F: Family, Z> Stage<SolverExecutor<F>, Events, State<F>, Z> for TriageStage<'_, F> {
    fn perform(
        &mut self,
        _: &mut Z,
        executor: &mut SolverExecutor<F>,
        state: &mut State<F>,
        _: &mut Events,
    ) -> Result<(), Error> {
        self.run(&mut executor.trial, state).map_err(fatal)
    }
}
