//! Drives Z3 through its C API: the one that is linked in, or any `libz3` from 4.8.7 on.

mod api;
mod builder;
mod checks;
mod conditions;
mod errors;
mod extensions;
mod front_end;
mod hints;
mod inspect;
mod literals;
mod model;
mod operators;
mod options;
mod probe;
mod rewrites;
mod run;
mod solver;
mod sorts;
mod stock;
mod tactics;
pub mod target;
mod terms;
#[cfg(all(test, feature = "z3"))]
mod tests;
mod text;
mod values;

use super::ffi::{CProgram, Functions, Linkage, Result, Session};
use super::smt_driver::{ErrorKind, SmtLibrary, Test};
use super::text_driver::Script;
use super::{Counters, Library, Log, ProcessTraits, TextRoute};
use crate::base::{Limits, Profile};
use crate::smt::{Call, Event, Program, Smt};
use api::{Api, OriginalParameters, Table};
use std::path::Path;
use std::sync::Arc;

const INCLUDES: &str = "#include <z3.h>";

// SAFETY: `shim/timer.cpp` defines it as a `bool`, which has the same layout.
#[cfg(feature = "z3")]
unsafe extern "C" {
    /// Whether the linked Z3 may start timer threads.
    #[link_name = "squall_z3_timers"]
    safe static TIMERS: std::sync::atomic::AtomicBool;
}

fn allow_timers(_allowed: bool) {
    #[cfg(feature = "z3")]
    TIMERS.store(_allowed, std::sync::atomic::Ordering::Relaxed);
}

#[derive(Clone)]
pub struct Z3 {
    functions: Functions,
    originals: Arc<OriginalParameters>,
    counters: Option<Counters>,
    /// How it was built, or where it was loaded from.
    build: String,
    linkage: Linkage,
}

impl Z3 {
    #[cfg(feature = "z3")]
    pub fn linked() -> Z3 {
        let headers = concat!(env!("SQUALL_Z3_SOURCE"), "/src/api");
        let archive = concat!(env!("SQUALL_Z3_BUILD"), "/libz3.a");
        // Tactics register themselves, so nothing refers to their objects.
        let whole_archive = ["-Wl,--whole-archive", archive, "-Wl,--no-whole-archive"];
        Z3 {
            functions: Table::linked(),
            originals: Arc::default(),
            counters: Some(super::counters::linked_counters!("z3")),
            build: super::linked::linked_build!("z3"),
            linkage: Linkage::Linked {
                includes: INCLUDES,
                command: super::linked::reproducer_command(headers, &whole_archive),
            },
        }
    }

    pub fn load(path: &str) -> std::result::Result<Z3, String> {
        let library = Library::open(path)?;
        let mut functions =
            Table::load(library).map_err(|_| format!("{} is not a Z3 library", library.path))?;
        api::remove_changed_functions(&mut functions);
        // A release keeps its headers beside its library's folder, and a build folder lies in its source tree.
        let beside = library
            .folder()
            .into_iter()
            .flat_map(|folder| [folder.join("../include"), folder.join("../src/api")]);
        let built_in =
            option_env!("SQUALL_Z3_SOURCE").map(|source| Path::new(source).join("src/api"));
        let headers = beside
            .chain(built_in)
            .find(|headers| headers.join("z3.h").exists());
        Ok(Z3 {
            functions,
            originals: Arc::default(),
            counters: library.counters,
            build: library.path.clone(),
            linkage: Linkage::shared(library, INCLUDES, headers.as_deref()),
        })
    }

    fn api<'a>(&'a self, session: &'a Session<'a>) -> Api<'a> {
        Api::new(session, &self.originals)
    }
}

impl SmtLibrary for Z3 {
    fn functions(&self) -> &Functions {
        &self.functions
    }

    fn profile(&self, session: &Session) -> Result<Profile> {
        probe::probe(&self.api(session), self.build.clone())
    }

    fn run_test(&self, test: &Test) -> Result<()> {
        allow_timers(test.limits.work.is_none());
        run::run(&self.api(test.session), test)
    }

    fn run_script(&self, script: &Script, limits: &Limits, log: &mut dyn Log<Event>) -> Result<()> {
        allow_timers(limits.work.is_none());
        let session = Session::without_log(&self.functions);
        text::run(&self.api(&session), script, limits, log)
    }

    fn error_kind(message: &str, program: &Program, call: Option<&Call>) -> ErrorKind {
        errors::kind(message, program, call)
    }

    fn stock_binary(
        &self,
        program: &Program,
        profile: &Profile,
    ) -> Option<super::BinaryInvocation> {
        Some(stock::stock(program, profile, self.functions.library))
    }

    fn c_program(&self) -> CProgram {
        CProgram {
            helpers: conditions::HELPERS,
            accessors: &["Z3_get_", "Z3_is_", "Z3_model_get_num_"],
            ..CProgram::new(self.linkage.clone())
        }
    }

    fn process_traits(&self) -> ProcessTraits {
        ProcessTraits::usual(self.counters)
    }

    fn front_end(&self) -> TextRoute<Smt> {
        TextRoute::FrontEnd(Arc::new(front_end::FrontEnd(self.clone())))
    }
}
