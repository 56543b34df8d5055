//! One worker of a campaign: a LibAFL `StdFuzzer` over whole SAT or SMT programs.
//!
//! | LibAFL's part | Here |
//! |---|---|
//! | `Input` | `TestInput`: a program, or the name of its file in the corpus |
//! | `Generator`, `Mutator` | `ProgramGenerator`, `ProgramMutator` and `StackedMutator`, in `sources.rs` |
//! | `Executor` | `SolverExecutor`, which runs a program in a forked runner and has it judged |
//! | `Observer` | `TestObserver`, which holds the last test's edges and verdict |
//! | `Feedback`, objective | `CoverageFeedback` and `FailureObjective` |
//! | `Scheduler` | `RareEdgeScheduler` |
//! | `Stage` | `SeedStage`, `FuzzStage`, `SyncStage` and `TriageStage`, in that order |
//!
//! It departs from a usual LibAFL fuzzer in three ways. Edges are sparse lists, since a solver has up to a million
//! counters. The executor forks a runner that serves many tests, since an in-process one does not survive every way in
//! which a solver dies. And workers exchange entries through the campaign directory, so there is no event manager.

mod deterministic;
mod edge_map;
mod executor;
mod feedback;
mod focus;
mod observer;
mod plan;
mod retry;
mod scheduler;
pub(super) mod seeds;
mod setup;
mod source_scheduler;
mod sources;
mod stages;
mod time_shares;
mod triage_budget;
mod worker;

pub use plan::{Plan, Shard};
pub use seeds::{find as find_seeds, has_extension};
pub use setup::{FailFastState, Setup};
pub use worker::{Assignment, Worker};

use crate::base::Family;
use feedback::{CoverageFeedback, FailureObjective};
use libafl::corpus::InMemoryCorpus;
use libafl::events::NopEventManager;
use libafl::inputs::{BytesInputConverter, Input};
use libafl::state::StdState;
use libafl::{Error, NopInputFilter, StdFuzzer};
use libafl_bolts::rands::StdRand;
use scheduler::RareEdgeScheduler;
use serde::{Deserialize, Serialize};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

type State<F> =
    StdState<InMemoryCorpus<TestInput<F>>, TestInput<F>, StdRand, InMemoryCorpus<TestInput<F>>>;
type Fuzzer = StdFuzzer<
    RareEdgeScheduler,
    CoverageFeedback,
    BytesInputConverter,
    NopInputFilter,
    FailureObjective,
>;
type Observers = (observer::TestObserver, ());
type Events = NopEventManager;

#[derive(Clone, Debug, Hash, Serialize, Deserialize)]
#[serde(bound = "")]
enum TestInput<F: Family> {
    Program(Arc<F::Program>),
    /// The name of a file in `corpus/`. Entries wait on disk, so memory stays flat however many there are.
    OnDisk(String),
}

impl<F: Family> Input for TestInput<F> {}

impl<F: Family> TestInput<F> {
    fn new(program: F::Program) -> TestInput<F> {
        TestInput::Program(Arc::new(program))
    }

    fn program(&self) -> Result<&F::Program, Error> {
        match self {
            TestInput::Program(program) => Ok(program),
            TestInput::OnDisk(name) => Err(Error::illegal_state(format!(
                "{name} has not been read from disk"
            ))),
        }
    }
}

/// An error that ends the worker, such as a full disk. `Error::IllegalState` costs only the current test.
fn fatal(error: anyhow::Error) -> Error {
    Error::runtime(format!("{error:#}"))
}

/// Turns a panic into its message, so that one odd program does not end a campaign of days.
fn catch_panic<T>(work: impl FnOnce() -> T) -> Result<T, String> {
    catch_unwind(AssertUnwindSafe(work))
        .map_err(|panic| crate::process::panic_message(&*panic).into())
}
