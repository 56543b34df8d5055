//! What the runner needs from a harness.

use super::{Counters, SharedHarness};
use crate::base::{Failure, Family, Limits, Profile};

/// Where a harness writes. What it wrote survives the solver's death.
pub trait Log<E> {
    fn event(&mut self, event: &E);
    /// Whether this run is for a reproducer, so that `record` is wanted.
    fn recording(&self) -> bool;
    /// Appends text that `Harness::reproducers` gets back. Record a call before making it.
    fn record(&mut self, text: &str);
}

/// Keeps the events in this process.
impl<E: Clone> Log<E> for Vec<E> {
    fn event(&mut self, event: &E) {
        self.push(event.clone());
    }

    fn recording(&self) -> bool {
        false
    }

    fn record(&mut self, _: &str) {}
}

/// `probe` and `run` are only ever called in a runner process, so the solver may crash, hang or keep global state.
pub trait Harness<F: Family>: Send + Sync {
    /// Finds out what this solver can do.
    fn probe(&self) -> Result<Profile, String>;

    /// Runs a program that is valid for `profile`, which `probe` gave.
    fn run(
        &self,
        program: &F::Program,
        profile: &Profile,
        limits: &Limits,
        log: &mut dyn Log<F::Event>,
    );

    fn process_traits(&self) -> ProcessTraits;

    fn text_route(&self) -> TextRoute<F> {
        TextRoute::Same
    }

    /// How the solver's own binary would be given the program. `None` if the harness knows no such binary.
    fn stock(&self, _program: &F::Program, _profile: &Profile) -> Option<super::BinaryInvocation> {
        None
    }

    /// Ways to see `failure` without Squall. `recorded` is what a recording run of `program` wrote.
    fn reproducers(
        &self,
        _program: &F::Program,
        _failure: &Failure,
        _recorded: &str,
    ) -> Vec<Reproducer> {
        Vec::new()
    }
}

/// How to run a plain program as SMT-LIB or DIMACS text, to learn what the solver's own binary does with it.
pub enum TextRoute<F: Family> {
    /// The same harness serves: it runs text already, or the solver has only its API.
    Same,
    /// This harness gives the text to the solver's front end.
    FrontEnd(SharedHarness<F>),
    /// Nothing that runs here is plain, as when the target has options set.
    Never,
}

/// How a solver behaves as a process, whatever it is asked.
#[derive(Clone, Copy)]
pub struct ProcessTraits {
    /// `None` if it is not instrumented.
    pub counters: Option<Counters>,
    /// Whether all of it heeds `Limits::work`, so that a long silence is a hang.
    pub heeds_work_limit: bool,
    /// Its message, if it ended the process with this output only to refuse a call.
    pub refusal: fn(&str) -> Option<String>,
}

impl ProcessTraits {
    pub(super) fn usual(counters: Option<Counters>) -> ProcessTraits {
        ProcessTraits {
            counters,
            heeds_work_limit: true,
            refusal: |_| None,
        }
    }

    pub(super) fn of_binary() -> ProcessTraits {
        ProcessTraits {
            heeds_work_limit: false,
            ..ProcessTraits::usual(None)
        }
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
    /// Shell lines that do the same on any machine. Variables name the solver.
    pub usage: Vec<String>,
}
