//! The LibAFL parts around one test: its input, executor, observer, feedback and objective.

use super::coverage::{Coverage, Novelty};
use super::directory::Directory;
use super::focus::Focus;
use super::journal::{self, Record};
use super::schedule::{RareAndCheap, Standing};
use super::stats::Counts;
use super::steady::Steady;
use crate::base::{Answer, Failure, Family, Limits, TestKind};
use crate::runner::{End, Hit, process};
use crate::trial::Trial;
use libafl::corpus::{Corpus, InMemoryCorpus, Testcase};
use libafl::events::NopEventManager;
use libafl::executors::{Executor, ExitKind, HasObservers};
use libafl::feedbacks::{Feedback, StateInitializer};
use libafl::inputs::{BytesInputConverter, Input};
use libafl::observers::Observer;
use libafl::state::{HasCorpus, HasExecutions, StdState};
use libafl::{Error, HasMetadata, NopInputFilter, StdFuzzer};
use libafl_bolts::Named;
use libafl_bolts::rands::StdRand;
use libafl_bolts::tuples::RefIndexable;
use serde::{Deserialize, Serialize};
use std::borrow::Cow;
use std::sync::Arc;

pub type State<F> = StdState<InMemoryCorpus<Test<F>>, Test<F>, StdRand, InMemoryCorpus<Test<F>>>;
pub type Fuzzer<F> =
    StdFuzzer<RareAndCheap, Keeper, BytesInputConverter, NopInputFilter, super::filing::Filing<F>>;
pub type Observers = (Observation, ());
pub type Events = NopEventManager;

/// A new magnitude on an old edge earns a place only while the corpus has fewer entries than one in this many tests.
const TESTS_AN_ENTRY: u64 = 100;
/// A test that meets a limit gives no answer to judge, so its time counts this many times.
const LIMIT_PENALTY: f64 = 5.0;

#[derive(Clone, Debug, Hash, Serialize, Deserialize)]
#[serde(bound = "")]
pub enum Test<F: Family> {
    /// A seed is kept even if it reaches nothing new, unless the solver refuses it.
    Fresh {
        program: Arc<F::Program>,
        seed: bool,
    },
    /// A file in `corpus/`. Entries wait on disk, so memory stays flat however many there are.
    Stored(String),
}

impl<F: Family> Input for Test<F> {}

impl<F: Family> Test<F> {
    pub fn program(&self) -> Result<&F::Program, Error> {
        match self {
            Test::Fresh { program, .. } => Ok(program),
            Test::Stored(name) => Err(Error::illegal_state(format!(
                "{name} runs only once it is read"
            ))),
        }
    }
}

pub fn fatal(error: anyhow::Error) -> Error {
    Error::runtime(format!("{error:#}"))
}

/// What the last test did.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Observation {
    hits: Vec<Hit>,
    pub novelty: Novelty,
    pub failure: Option<Failure>,
    pub limited: bool,
    /// It is no inspection, and some reply of the solver was confirmed or refuted.
    judged: bool,
    /// What it ran under.
    pub limits: Option<Limits>,
    /// The solver's message, if it refused the program before anything could be judged.
    pub refusal: Option<String>,

    /// In seconds.
    pub cost: f64,
    /// To the focus, and whether it did anything new there.
    pub closeness: f64,
    new_in_focus: bool,
}

impl Observation {
    /// The cost that scheduling goes by.
    pub fn charge(&self) -> f64 {
        if self.limited {
            LIMIT_PENALTY * self.cost
        } else {
            self.cost
        }
    }
}

impl Named for Observation {
    fn name(&self) -> &Cow<'static, str> {
        &Cow::Borrowed("observation")
    }
}

impl<I, S> Observer<I, S> for Observation {}

pub struct Trials<F: Family> {
    pub trial: Trial<F>,
    pub observers: Observers,
    /// Only in a campaign that is to repeat.
    pub steady: Option<Steady>,
    pub focus: Option<Arc<Focus>>,
    /// The last test's check that met the work limit, if it is worth a higher one.
    pub limited_check: Option<F::Program>,
}

impl<F: Family> HasObservers for Trials<F> {
    type Observers = Observers;

    fn observers(&self) -> RefIndexable<&Observers, Observers> {
        RefIndexable::from(&self.observers)
    }

    fn observers_mut(&mut self) -> RefIndexable<&mut Observers, Observers> {
        RefIndexable::from(&mut self.observers)
    }
}

impl<F: Family, Z> Executor<Events, Test<F>, State<F>, Z> for Trials<F> {
    fn run_target(
        &mut self,
        _: &mut Z,
        state: &mut State<F>,
        _: &mut Events,
        test: &Test<F>,
    ) -> Result<ExitKind, Error> {
        *state.executions_mut() += 1;
        let program = test.program()?;
        let mut outcome = self
            .trial
            .run(program)
            .map_err(|error| Error::illegal_state(format!("{error:#}")))?;
        // A test that we cut short says nothing about the solver.
        if process::stopping() {
            return Err(Error::shutting_down());
        }
        state.metadata_mut::<Counts>()?.count(&outcome);
        let coverage = state.metadata_mut::<Coverage>()?;
        let mut cost = (outcome.elapsed + outcome.reference_elapsed).as_secs_f64();
        // How far a test got before the clock stopped it must not steer a campaign that is to repeat.
        if self.steady.is_some() && outcome.end == End::OutOfTime {
            outcome.edges.clear();
            outcome
                .verdict
                .checks
                .retain(|check| check.answer == Answer::Limit);
        }
        self.limited_check = F::worth_retrying(program, &outcome.events);
        let settled = outcome.verdict.others > 0
            || outcome
                .verdict
                .checks
                .iter()
                .any(|check| check.evidence.is_some());
        let judged = settled && F::kind(program) != TestKind::Inspection;
        let observe = if judged {
            Coverage::observe_judged
        } else {
            Coverage::observe
        };
        let closeness = self
            .focus
            .as_ref()
            .map_or(0.0, |focus| focus.closeness(&outcome.edges));
        if let Some((steering, rest)) = self
            .steady
            .as_ref()
            .map(|steady| steady.split(&outcome.edges, self.focus.as_deref()))
        {
            // These still count as reached.
            observe(coverage, &rest);
            (cost, outcome.edges) = (
                Steady::cost(steering.len(), outcome.verdict.checks.len()),
                steering,
            );
        }
        let novelty = observe(coverage, &outcome.edges);
        self.observers.0 = Observation {
            closeness,
            new_in_focus: self
                .focus
                .as_ref()
                .is_some_and(|focus| focus.touches(&novelty.hits)),
            novelty,
            limited: outcome.limited(),
            judged,
            limits: Some(self.trial.limits),
            cost,
            refusal: outcome
                .verdict
                .rejected
                .filter(|_| outcome.verdict.checks.is_empty() && outcome.verdict.others == 0),
            failure: outcome.verdict.failure,
            hits: outcome.edges,
        };
        Ok(match outcome.end {
            End::Finished => ExitKind::Ok,
            End::Died(_) => ExitKind::Crash,
            End::OutOfTime => ExitKind::Timeout,
            End::OutOfMemory => ExitKind::Oom,
        })
    }
}

/// The feedback: keeps tests that pass and reach something new.
pub struct Keeper {
    pub directory: Directory,
    pub journal: journal::Writer,
    pub feedback: bool,
}

impl Named for Keeper {
    fn name(&self) -> &Cow<'static, str> {
        &Cow::Borrowed("keeper")
    }
}

impl<S> StateInitializer<S> for Keeper {}

impl<F: Family> Feedback<Events, Test<F>, Observers, State<F>> for Keeper {
    fn is_interesting(
        &mut self,
        state: &mut State<F>,
        _: &mut Events,
        test: &Test<F>,
        (seen, ()): &Observers,
        exit: &ExitKind,
    ) -> Result<bool, Error> {
        let (entries, tests) = (state.corpus().count() as u64, *state.executions());
        let wanted = if self.feedback && !seen.hits.is_empty() {
            let has_room = entries < tests / TESTS_AN_ENTRY || seen.new_in_focus;
            !seen.novelty.edges.is_empty() || (has_room && !seen.novelty.hits.is_empty())
        } else {
            // Nothing tells tests apart, but the mutators need parents: an ever thinner sample.
            entries < tests.isqrt()
        };
        let passed = *exit == ExitKind::Ok && seen.failure.is_none();
        // Even a seed that is too hard has parts that are not.
        Ok(seen.refusal.is_none()
            && (matches!(test, Test::Fresh { seed: true, .. }) || (passed && wanted)))
    }

    fn append_metadata(
        &mut self,
        state: &mut State<F>,
        _: &mut Events,
        (seen, ()): &Observers,
        entry: &mut Testcase<Test<F>>,
    ) -> Result<(), Error> {
        let test = entry
            .input_mut()
            .take()
            .ok_or_else(|| Error::empty("a new entry has no input"))?;
        let name = self.directory.store::<F>(test.program()?).map_err(fatal)?;
        let coverage = state.metadata_mut::<Coverage>()?;
        let (new, cost, closeness) = (seen.novelty.hits.clone(), seen.charge(), seen.closeness);
        let rare = coverage.rarest(if new.is_empty() { &seen.hits } else { &new });
        coverage.keep(&new, seen.judged);
        entry.set_input(Test::Stored(name.clone()));
        entry.add_metadata(Standing {
            rare: rare.clone(),
            cost,
            closeness,
            barren: 0,
        });
        self.journal
            .write(&Record::Kept {
                name,
                cost,
                new,
                rare,
                closeness,
                judged: seen.judged,
            })
            .map_err(fatal)
    }
}
