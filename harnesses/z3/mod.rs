//! Drives Z3 through its C API: the one that is linked in, or any `libz3` from 4.8.7 on.

mod api;
mod builder;
mod checks;
mod errors;
mod front_end;
mod hints;
mod inspect;
mod literals;
mod model;
mod operators;
mod options;
mod probe;
mod repro;
mod rewrites;
mod run;
mod solver;
mod sorts;
mod tactics;
pub mod target;
mod terms;
#[cfg(all(test, feature = "z3"))]
mod tests;
mod values;

pub(super) use hints::set_text_option_roles;

use super::{Counters, Harness, Library, Log, ProcessTraits, Reproducer, TextRoute};
use crate::base::{Failure, Limits, Profile};
use crate::smt::{Event, Program, Smt};
use api::{Api, Table};
use std::cell::RefCell;
use std::path::Path;
use std::sync::Arc;

// SAFETY: `shim/timer.cpp` defines it as a `bool`, which has the same layout.
#[cfg(feature = "z3")]
unsafe extern "C" {
    /// Whether the linked Z3 may start timer threads.
    #[link_name = "squall_z3_timers"]
    safe static TIMERS: std::sync::atomic::AtomicBool;
}

pub struct Z3 {
    table: Arc<Table>,
    counters: Option<Counters>,
    /// Where it came from.
    build: String,
    /// The command that builds a reproducer.
    compile: Vec<String>,
}

impl Z3 {
    #[cfg(feature = "z3")]
    pub fn linked() -> Z3 {
        let (headers, archive) = (
            concat!("-I", env!("SQUALL_Z3_SOURCE"), "/src/api"),
            concat!(env!("SQUALL_Z3_BUILD"), "/libz3.a"),
        );
        // Tactics register themselves, so nothing refers to their objects.
        let whole = ["-Wl,--whole-archive", archive, "-Wl,--no-whole-archive"];
        let compile = [
            env!("SQUALL_CXX"),
            "-g",
            headers,
            "-x",
            "c",
            "repro.c",
            "-x",
            "none",
        ];
        Z3 {
            table: Table::linked().into(),
            counters: Some(super::counters::linked_counters!("z3")),
            build: super::linked::linked_build!("z3"),
            compile: compile
                .into_iter()
                .chain(whole)
                .chain(["-stdlib=libc++", "-pthread", "-o", "repro"])
                .chain(super::sanitizer_flags())
                .chain(option_env!("SQUALL_FAST_LINKER"))
                .map(String::from)
                .collect(),
        }
    }

    pub fn load(path: &str) -> Result<Z3, String> {
        let library = Library::open(path)?;
        library
            .symbol("Z3_mk_context")
            .ok_or_else(|| format!("{} is not a Z3 library", library.path))?;
        let words = super::c_compiler()
            .into_iter()
            .chain(["-g", "repro.c", "-o", "repro"]);
        let mut compile = Vec::from_iter(words.map(String::from));
        let folder = Path::new(&library.path)
            .parent()
            .filter(|folder| folder.is_absolute());
        // A release keeps its headers beside its library's folder, and a build folder lies in its source tree.
        let beside = folder
            .into_iter()
            .flat_map(|folder| [folder.join("../include"), folder.join("../src/api")]);
        let ours = option_env!("SQUALL_Z3_SOURCE").map(|source| Path::new(source).join("src/api"));
        compile.extend(
            beside
                .chain(ours)
                .find(|headers| headers.join("z3.h").exists())
                .map(|headers| format!("-I{}", headers.display())),
        );
        match folder {
            Some(folder) => compile.extend([
                library.path.clone(),
                "-Xlinker".into(),
                format!("-rpath={}", folder.display()),
            ]),
            None => compile.push(format!("-l:{}", library.path)),
        }
        Ok(Z3 {
            table: Table::loaded(library).into(),
            counters: library.counters,
            build: library.path.clone(),
            compile,
        })
    }
}

impl Harness<Smt> for Z3 {
    fn probe(&self) -> Result<Profile, String> {
        probe::probe(&Api::new(&self.table, None), self.build.clone())
            .map_err(|error| error.to_string())
    }

    fn run(&self, program: &Program, profile: &Profile, limits: &Limits, log: &mut dyn Log<Event>) {
        #[cfg(feature = "z3")]
        TIMERS.store(limits.work.is_none(), std::sync::atomic::Ordering::Relaxed);
        run::run(
            &Api::new(&self.table, Some(&RefCell::new(log))),
            program,
            profile,
            limits,
        );
    }

    fn process_traits(&self) -> ProcessTraits {
        ProcessTraits::usual(self.counters)
    }

    fn text_route(&self) -> TextRoute<Smt> {
        TextRoute::FrontEnd(Arc::new(front_end::FrontEnd(self.table.clone())))
    }

    fn reproducers(&self, _: &Program, failure: &Failure, recorded: &str) -> Vec<Reproducer> {
        repro::reproducer(failure, recorded, self.compile.clone())
            .into_iter()
            .collect()
    }
}
