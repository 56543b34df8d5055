//! Any SAT solver, as a shared library with the IPASIR interface.

mod driver;
pub mod target;
#[cfg(test)]
mod tests;

use super::c_api::{self, Handle, functions};
use super::{Harness, Library, Log, ProcessTraits, Reproducer};
use crate::base::{Failure, Limits, Profile};
use crate::sat::{Event, Program, Sat, Verb, group};
use std::ffi::{CStr, c_char, c_void};

functions! {
    ipasir_signature: fn() -> *const c_char = "const char *" "void";
    ipasir_init: fn() -> Handle = "void *" "void";
    ipasir_release: fn(Handle) = "void " "void *";
    ipasir_add: fn(Handle, i32) = "void " "void *, int";
    ipasir_assume: fn(Handle, i32) = "void " "void *, int";
    ipasir_solve: fn(Handle) -> i32 = "int " "void *";
    ipasir_val: fn(Handle, i32) -> i32 = "int " "void *, int";
    ipasir_failed: fn(Handle, i32) -> i32 = "int " "void *, int";
    ipasir_set_terminate: fn(Handle, *mut c_void, extern "C" fn(*mut c_void) -> i32)
        = "void " "void *, void *, int (*)(void *)";
}

/// The interface's first version had no such function.
mod learning {
    use super::{Handle, c_void, functions};

    functions! {
        ipasir_set_learn: fn(Handle, *mut c_void, i32, unsafe extern "C" fn(*mut c_void, *const i32))
            = "void " "void *, void *, int, void (*)(void *, int *)";
    }
}

pub struct Ipasir {
    library: &'static Library,
    functions: Functions,
    learning: Option<learning::Functions>,
}

impl Ipasir {
    pub fn load(path: &str) -> Result<Ipasir, String> {
        let library = Library::open(path)?;
        let lacks = |name| {
            format!(
                "{} is not an IPASIR library: it has no {name}",
                library.path
            )
        };
        let functions = Functions::load(library).map_err(lacks)?;
        Ok(Ipasir {
            library,
            functions,
            learning: learning::Functions::load(library).ok(),
        })
    }
}

impl Harness<Sat> for Ipasir {
    fn probe(&self) -> Result<Profile, String> {
        // SAFETY: the function takes nothing, and gives a string that lasts.
        let signature = unsafe {
            (self.functions.ipasir_signature)()
                .as_ref()
                .map(|text| CStr::from_ptr(text))
        };
        let signature = signature.map_or("IPASIR".into(), CStr::to_string_lossy);
        // Most read like `cadical-1.9.5`.
        let numbered =
            |(_, version): &(&str, &str)| version.starts_with(|c: char| c.is_ascii_digit());
        let (solver, version) = signature
            .rsplit_once(['-', ' '])
            .filter(numbered)
            .unwrap_or((&signature, ""));
        let (solver, version, build) = (solver.into(), version.into(), self.library.path.clone());
        let mut profile = Profile {
            solver,
            version,
            build,
            ..Profile::default()
        };
        profile.add(group::LOGIC, [group::SAT]);
        profile.add(
            group::CALL,
            [Verb::Add, Verb::Assume, Verb::Solve, Verb::Terminate].map(Verb::name),
        );
        profile.add(
            group::CALL,
            self.learning.as_ref().map(|_| Verb::Learn.name()),
        );
        Ok(profile)
    }

    fn run(&self, program: &Program, _: &Profile, limits: &Limits, log: &mut dyn Log<Event>) {
        driver::run(self, program, limits, log);
    }

    fn process_traits(&self) -> ProcessTraits {
        ProcessTraits::usual(self.library.counters)
    }

    fn reproducers(&self, _: &Program, failure: &Failure, recorded: &str) -> Vec<Reproducer> {
        let functions = [Functions::IN_C, learning::Functions::IN_C].concat();
        vec![c_api::reproducer(
            self.library,
            &functions,
            driver::CALLBACKS_IN_C,
            failure,
            recorded,
        )]
    }
}
