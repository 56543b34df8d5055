//! Decides which tests join the corpus and which go to triage. The stages act on these decisions.

use super::edge_map::EdgeMap;
use super::scheduler::EntryScore;
use super::{Events, Observers, State, TestInput};
use crate::base::{Failure, Family, Limits};
use crate::runner::Hit;
use crate::triage::Origin;
use libafl::corpus::{Corpus, Testcase};
use libafl::executors::ExitKind;
use libafl::feedbacks::{Feedback, StateInitializer};
use libafl::state::{HasCorpus, HasExecutions};
use libafl::{Error, HasMetadata};
use libafl_bolts::Named;
use serde::{Deserialize, Serialize};
use std::borrow::Cow;

/// A new hit count on a known edge adds a test to the corpus only while the corpus has less than one entry for this many tests.
const TESTS_PER_ENTRY: u64 = 100;

/// Finds a test interesting if it passes and reaches something that no corpus entry does.
pub struct CoverageFeedback {
    /// False under `--no-feedback`.
    pub uses_edges: bool,
}

/// Marks a new entry that the sync stage has yet to write to the directory.
#[derive(Debug, Serialize, Deserialize)]
pub struct Unsaved {
    pub new_hits: Vec<Hit>,
    pub judged: bool,
}

libafl_bolts::impl_serdeany!(Unsaved);

/// How a test was made. The state holds that of the running test, and a new entry or solution gets a copy.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TestOrigin(pub Origin);

libafl_bolts::impl_serdeany!(TestOrigin);

impl TestOrigin {
    fn copy<I>(state: &impl HasMetadata, testcase: &mut Testcase<I>) {
        if let Ok(origin) = state.metadata::<TestOrigin>() {
            testcase.add_metadata(origin.clone());
        }
    }
}

impl Named for CoverageFeedback {
    fn name(&self) -> &Cow<'static, str> {
        &Cow::Borrowed("coverage")
    }
}

impl<S> StateInitializer<S> for CoverageFeedback {}

impl<F: Family> Feedback<Events, TestInput<F>, Observers, State<F>> for CoverageFeedback {
    fn is_interesting(
        &mut self,
        state: &mut State<F>,
        _: &mut Events,
        _: &TestInput<F>,
        (observer, ()): &Observers,
        exit: &ExitKind,
    ) -> Result<bool, Error> {
        let test = &observer.last;
        if *exit != ExitKind::Ok || test.refusal.is_some() {
            return Ok(false);
        }
        let entries = state.corpus().count() as u64;
        let tests = *state.executions();
        if !self.uses_edges || test.hits.is_empty() {
            // Nothing tells tests apart, but the mutators need parents, so an ever thinner sample is kept.
            return Ok(entries < tests.isqrt());
        }
        let has_room = entries < tests / TESTS_PER_ENTRY || test.new_in_focus;
        Ok(!test.novelty.edges.is_empty() || (has_room && !test.novelty.hits.is_empty()))
    }

    fn append_metadata(
        &mut self,
        state: &mut State<F>,
        _: &mut Events,
        (observer, ()): &Observers,
        entry: &mut Testcase<TestInput<F>>,
    ) -> Result<(), Error> {
        let test = &observer.last;
        TestOrigin::copy(state, entry);
        let new_hits = test.novelty.hits.clone();
        let edge_map = state.metadata_mut::<EdgeMap>()?;
        let rare_edges = edge_map.rarest(if new_hits.is_empty() {
            &test.hits
        } else {
            &new_hits
        });
        edge_map.add_to_corpus(&new_hits, test.judged);
        entry.add_metadata(EntryScore::new(
            rare_edges,
            test.penalized_cost(),
            test.focus_edges.clone(),
        ));
        entry.add_metadata(Unsaved {
            new_hits,
            judged: test.judged,
        });
        Ok(())
    }
}

/// Finds a test interesting if it failed, or ran out of time or memory. LibAFL then adds it to the solutions, which
/// are the triage stage's queue.
pub struct FailureObjective;

/// Why a test is among the solutions.
#[derive(Debug, Serialize, Deserialize)]
pub enum Symptom {
    Failed {
        failure: Box<Failure>,
        limits: Limits,
    },
    OutOfTime,
    OutOfMemory,
}

libafl_bolts::impl_serdeany!(Symptom);

impl Named for FailureObjective {
    fn name(&self) -> &Cow<'static, str> {
        &Cow::Borrowed("failure")
    }
}

impl<S> StateInitializer<S> for FailureObjective {}

impl<I, S: HasMetadata> Feedback<Events, I, Observers, S> for FailureObjective {
    fn is_interesting(
        &mut self,
        _: &mut S,
        _: &mut Events,
        _: &I,
        (observer, ()): &Observers,
        exit: &ExitKind,
    ) -> Result<bool, Error> {
        Ok(observer.last.failure.is_some() || matches!(exit, ExitKind::Timeout | ExitKind::Oom))
    }

    fn append_metadata(
        &mut self,
        state: &mut S,
        _: &mut Events,
        (observer, ()): &Observers,
        solution: &mut Testcase<I>,
    ) -> Result<(), Error> {
        TestOrigin::copy(state, solution);
        let test = &observer.last;
        solution.add_metadata(match test.failure.clone().zip(test.limits) {
            Some((failure, limits)) => Symptom::Failed {
                failure: Box::new(failure),
                limits,
            },
            None if test.exit == Some(ExitKind::Oom) => Symptom::OutOfMemory,
            None => Symptom::OutOfTime,
        });
        Ok(())
    }
}
