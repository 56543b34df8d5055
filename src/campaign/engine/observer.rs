//! Holds what the last test did, and compares its edges with the worker's edge map.

use super::Setup;
use super::deterministic::StableCoverageFilter;
use super::edge_map::{EdgeMap, NewCoverage};
use super::focus::{Focus, FocusCounts};
use crate::base::{Failure, Family, Limits};
use crate::campaign::store::journal::FocusEdge;
use crate::runner::Hit;
use libafl::executors::ExitKind;
use libafl::observers::Observer;
use libafl::{Error, HasMetadata};
use libafl_bolts::Named;
use serde::{Deserialize, Serialize};
use std::borrow::Cow;
use std::sync::Arc;

/// A test that meets a limit gives no answer to judge, so scheduling counts its time this many times.
const LIMIT_PENALTY: f64 = 5.0;

/// What one test did. The executor fills in the first group of fields, and the observer the second.
#[derive(Default, Serialize, Deserialize)]
pub struct Observation {
    pub hits: Vec<Hit>,
    pub failure: Option<Failure>,
    /// The solver's message, if it refused the program before anything could be judged.
    pub refusal: Option<String>,
    /// The limits that the test ran under.
    pub limits: Option<Limits>,
    /// Whether the test met a limit on work, time or memory.
    pub limited: bool,
    /// Whether the test is no inspection, and some reply of the solver was confirmed or refuted.
    pub judged: bool,
    /// How many checks the solver answered.
    pub checks: usize,
    /// The seconds that the target and the reference took.
    pub cost: f64,

    pub exit: Option<ExitKind>,
    pub novelty: NewCoverage,
    /// What the `--focus` code that the test ran pays it. It is 0 unless the test was judged.
    pub focus_score: f64,
    /// The edges that pay it the most.
    pub focus_edges: Vec<FocusEdge>,
    /// Whether the test was judged, and has a new hit in a focused function.
    pub new_in_focus: bool,
}

impl Observation {
    /// The cost that scheduling goes by.
    pub fn penalized_cost(&self) -> f64 {
        if self.limited {
            LIMIT_PENALTY * self.cost
        } else {
            self.cost
        }
    }
}

#[derive(Serialize, Deserialize)]
pub struct TestObserver {
    pub last: Observation,
    #[serde(skip)]
    stable_filter: Option<StableCoverageFilter>,
    #[serde(skip)]
    focus: Option<Arc<Focus>>,
}

impl TestObserver {
    pub fn new<F: Family>(setup: &Setup<F>) -> TestObserver {
        let counters = setup.solvers.target.counters();
        TestObserver {
            last: Observation::default(),
            stable_filter: setup
                .plan
                .is_deterministic()
                .then(|| StableCoverageFilter::new(counters)),
            focus: setup.focus.clone(),
        }
    }
}

impl Named for TestObserver {
    fn name(&self) -> &Cow<'static, str> {
        &Cow::Borrowed("test")
    }
}

impl<I, S: HasMetadata> Observer<I, S> for TestObserver {
    fn post_exec(&mut self, state: &mut S, _: &I, exit: &ExitKind) -> Result<(), Error> {
        let edge_map = state.metadata_mut::<EdgeMap>()?;
        let test = &mut self.last;
        test.exit = Some(*exit);
        if let Some(filter) = &self.stable_filter {
            let (stable, unstable) = filter.split(&test.hits, self.focus.as_deref());
            // The unstable edges still count as reached, but steer nothing.
            edge_map.count_test(&unstable, test.judged);
            test.cost = StableCoverageFilter::estimated_cost(stable.len(), test.checks);
            test.hits = stable;
        }
        test.novelty = edge_map.count_test(&test.hits, test.judged);
        // Running the focused code shows a wrong result only if the result is checked, so other tests earn nothing.
        if let Some(focus) = self.focus.as_ref().filter(|_| test.judged) {
            let counts = state.metadata_mut::<FocusCounts>()?;
            (test.focus_score, test.focus_edges) =
                focus.count_test(&test.hits, test.limited, counts);
            let mut new_hits = test.novelty.hits.iter();
            test.new_in_focus = new_hits.any(|hit| focus.contains(hit.edge()));
        }
        Ok(())
    }
}
