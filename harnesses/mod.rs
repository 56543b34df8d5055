//! A folder a solver. A harness turns a program into calls and writes down what came back; it judges nothing.

mod c_api;
#[cfg(feature = "cadical")]
mod cadical;
mod command;
mod counters;
mod cvc5;
mod data;
mod depqbf;
mod ipasir;
mod library;
mod linked;
mod qbf_as_smt;
mod readback;
mod samples;
mod targets;
mod tuned;
mod z3;

pub use command::children;
pub use counters::{COMPILER_FLAGS, Counters};
pub use library::Library;
use linked::c_compiler;
pub use linked::{LINKED, sanitizer_flags};
pub use targets::{Opened, Shared, open};

use crate::base::{Failure, Family, Limits, Profile};

/// Where a harness writes. What it wrote survives the solver's death.
pub trait Log<E> {
    fn event(&mut self, event: &E);
    /// Whether this run is for a reproducer, so that `record` is wanted.
    fn recording(&self) -> bool;
    /// Appends text that `Harness::reproducers` gets back. Record a call before making it.
    fn record(&mut self, text: &str);
}

/// `probe` and `run` are only ever called in a runner process, so the solver may crash, hang or keep global state.
pub trait Harness<F: Family>: Send + Sync {
    /// Finds out what this solver can do.
    fn probe(&self) -> Result<Profile, String>;

    /// Runs a program that is valid for `profile`, which `probe` gave.
    fn run(&self, program: &F::Program, profile: &Profile, limits: &Limits, log: &mut dyn Log<F::Event>);

    /// The solver's edge counters; `None` if it is not instrumented.
    fn counters(&self) -> Option<Counters>;

    /// Whether all of the solver heeds `Limits::work`, so that a long silence is a hang.
    fn heeds_work_limit(&self) -> bool {
        true
    }

    /// The solver's message, if it ended the process with this output only to refuse a call.
    fn refusal(&self, _output: &str) -> Option<String> {
        None
    }

    /// Ways to see `failure` without Squall. `recorded` is what a recording run of `program` wrote.
    fn reproducers(&self, _program: &F::Program, _failure: &Failure, _recorded: &str) -> Vec<Reproducer> {
        Vec::new()
    }
}

/// A file that shows a failure outside Squall.
#[derive(Clone, Debug)]
pub struct Reproducer {
    /// Such as `repro.c`.
    pub file: String,
    pub text: String,
    /// Commands, run in turn in the file's folder without a shell. The last one shows the failure, by dying or by
    /// exiting with a status other than 0; those before it build.
    pub commands: Vec<Vec<String>>,
}
