//! Runs SMT programs on any solver with a C API. A solver implements three traits, and gets its `Harness` from them.
//!
//! | Trait | Is implemented by | Says |
//! |---|---|---|
//! | [`SmtLibrary`] | the library, linked or loaded | what it can do, how to start it, what its errors mean |
//! | [`TermBuilder`] | a term manager or context | how to make one sort or one term |
//! | [`SmtBackend`] | a solver object | how to assert, check, and read a value or a core |
//!
//! The driver has the loop over a program's calls, the walk over its terms, the reading of models, the handling of errors
//! and limits, and the reproducers. `harnesses/cvc5` is a whole example.

mod backend;
mod run;
mod terms;
#[cfg(test)]
pub mod testing;

pub use backend::{CheckResult, SmtBackend};
pub use run::{Run, Test, changes_solver};
pub use terms::{Declarations, Quantified, TermBuilder, Terms};

use super::ffi::{CProgram, Error, Functions, Result, Session, SharedLog};
use super::text_driver::Script;
use super::{Harness, Log, ProcessTraits, Reproducer, TextRoute};
use crate::base::{Failure, Limits, Profile};
use crate::smt::{Call, CallKind, EngineKind, Event, Op, Program, Smt};

/// What an error of the solver's means.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ErrorKind {
    /// It stopped at a limit.
    Limit,
    /// It declined something that it does not support, as it may.
    Refusal,
    /// It failed on a legal call, which is a finding.
    Failure,
}

/// A solver's library, linked or loaded. It lasts for all tests, and starts an [`SmtBackend`] for each.
pub trait SmtLibrary: Send + Sync {
    fn functions(&self) -> &Functions;

    /// Finds out what the solver can do. Start from [`basic_profile`]. The driver fills in where a library came from.
    fn profile(&self, session: &Session) -> Result<Profile>;

    /// Starts the solver with the test's options and limits, makes the terms with [`Terms::build`], and ends in
    /// [`Test::run`].
    fn run_test(&self, test: &Test) -> Result<()>;

    /// Gives a script to the solver's own front end. A solver that has one says so with `Feature::FrontEnd`.
    fn run_script(&self, _: &Script, _: &Limits, _: &mut dyn Log<Event>) -> Result<()> {
        Err(Error::Missing("a front end"))
    }

    /// `call` is `None` for an error from before the first call.
    fn error_kind(message: &str, program: &Program, call: Option<&Call>) -> ErrorKind;

    fn c_program(&self) -> CProgram;

    fn process_traits(&self) -> ProcessTraits {
        ProcessTraits::usual(
            self.functions()
                .library
                .and_then(|library| library.counters),
        )
    }

    fn front_end(&self) -> TextRoute<Smt> {
        TextRoute::Same
    }

    /// See `Harness::stock`.
    fn stock_binary(
        &self,
        _program: &Program,
        _profile: &Profile,
    ) -> Option<super::BinaryInvocation> {
        None
    }
}

/// The profile of a solver that has these operators, and scopes, assumptions, values and cores.
pub fn basic_profile(
    solver: &str,
    version: String,
    operators: impl IntoIterator<Item = Op>,
) -> Profile {
    use CallKind::*;
    let mut profile = Profile {
        solver: solver.into(),
        version,
        ..Profile::default()
    };
    profile.allow(operators);
    profile.allow([
        Assert,
        AssertTracked,
        Push,
        Pop,
        Check,
        CheckAssuming,
        CheckCore,
        GetValue,
    ]);
    profile.allow([EngineKind::Default]);
    profile
}

impl<S: SmtLibrary> Harness<Smt> for S {
    fn probe(&self) -> std::result::Result<Profile, String> {
        let session = Session::without_log(self.functions());
        let mut profile = self.profile(&session).map_err(|error| error.to_string())?;
        if let Some(library) = self.functions().library {
            profile.build = library.path.clone();
        }
        Ok(profile)
    }

    fn run(&self, program: &Program, profile: &Profile, limits: &Limits, log: &mut dyn Log<Event>) {
        if let Some(script) = Script::of(program, profile) {
            if let Err(error) = self.run_script(&script, limits, log) {
                Script::refuse(log, error.to_string());
            }
            return;
        }
        let log = SharedLog::new(log);
        let test = Test {
            session: &Session::new(self.functions(), &log),
            program,
            profile,
            limits,
            send: &|event| log.event(event),
            error_kind: S::error_kind,
        };
        if let Err(error) = self.run_test(&test) {
            test.reply(0, test.error_reply(error, None));
        }
    }

    fn process_traits(&self) -> ProcessTraits {
        SmtLibrary::process_traits(self)
    }

    fn text_route(&self) -> TextRoute<Smt> {
        self.front_end()
    }

    fn stock(&self, program: &Program, profile: &Profile) -> Option<super::BinaryInvocation> {
        self.stock_binary(program, profile)
    }

    fn reproducers(&self, _: &Program, failure: &Failure, recorded: &str) -> Vec<Reproducer> {
        // A run on the text route makes no calls to record, and its text is its reproducer.
        if recorded.is_empty() {
            return Vec::new();
        }
        self.c_program().reproducers(failure, recorded)
    }
}
