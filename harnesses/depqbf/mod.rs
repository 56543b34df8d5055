//! DepQBF, through its C API. It is under the GPL, so it is only ever loaded, never linked.

mod driver;
mod options;
pub mod target;
#[cfg(test)]
mod tests;

use super::c_api::{self, Handle, functions};
use super::{Harness, Library, Log, ProcessTraits, Reproducer};
use crate::base::{Failure, Limits, Profile};
use crate::sat::{Event, Program, Sat, Verb, group, qbf};
use std::ffi::c_char;

/// The system's copy.
const DEFAULT: &str = "libqdpll.so.1";

functions! {
    qdpll_create: fn() -> Handle = "void *" "void";
    qdpll_delete: fn(Handle) = "void " "void *";
    qdpll_configure: fn(Handle, *mut c_char) -> *const c_char = "char *" "void *, char *";
    qdpll_new_scope: fn(Handle, i32) -> u32 = "unsigned " "void *, int";
    qdpll_add: fn(Handle, i32) = "void " "void *, int";
    qdpll_assume: fn(Handle, i32) = "void " "void *, int";
    qdpll_sat: fn(Handle) -> i32 = "int " "void *";
    qdpll_get_value: fn(Handle, u32) -> i32 = "int " "void *, unsigned";
    qdpll_get_relevant_assumptions: fn(Handle) -> *mut i32 = "int *" "void *";
    qdpll_reset: fn(Handle) = "void " "void *";
    qdpll_reset_stats: fn(Handle) = "void " "void *";
    qdpll_reset_deps: fn(Handle) = "void " "void *";
    qdpll_init_deps: fn(Handle) = "void " "void *";
    qdpll_reset_learned_constraints: fn(Handle) = "void " "void *";
    qdpll_push: fn(Handle) -> u32 = "unsigned " "void *";
    qdpll_pop: fn(Handle) -> u32 = "unsigned " "void *";
    qdpll_new_clause_group: fn(Handle) -> u32 = "unsigned " "void *";
    qdpll_open_clause_group: fn(Handle, u32) = "void " "void *, unsigned";
    qdpll_close_clause_group: fn(Handle, u32) = "void " "void *, unsigned";
    qdpll_delete_clause_group: fn(Handle, u32) = "void " "void *, unsigned";
    qdpll_deactivate_clause_group: fn(Handle, u32) = "void " "void *, unsigned";
}

pub struct DepQbf {
    library: &'static Library,
    functions: Functions,
}

impl DepQbf {
    pub fn load(path: Option<&str>) -> Result<DepQbf, String> {
        let hint = if path.is_none() {
            "; install the package depqbf, or name a library as depqbf:LIB"
        } else {
            ""
        };
        let library = Library::open(path.unwrap_or(DEFAULT)).map_err(|reason| reason + hint)?;
        let lacks = |name| {
            format!(
                "{} is not DepQBF 4 or later: it has no {name}",
                library.path
            )
        };
        Ok(DepQbf {
            library,
            functions: Functions::load(library).map_err(lacks)?,
        })
    }
}

impl Harness<Sat> for DepQbf {
    fn probe(&self) -> Result<Profile, String> {
        use Verb::*;
        let (solver, build, options) = (
            "DepQBF".into(),
            self.library.path.clone(),
            options::probe(&self.functions),
        );
        let mut profile = Profile {
            solver,
            version: "(version not told)".into(),
            build,
            options,
            ..Profile::default()
        };
        profile.add(group::LOGIC, [group::QBF]);
        profile.add(
            group::CALL,
            [Add, Assume, Solve, Push, Pop, LimitDecisions, Inspect].map(Verb::name),
        );
        profile.add(qbf::MAJOR, [options::SCOPES]);
        Ok(profile)
    }

    fn run(&self, program: &Program, profile: &Profile, limits: &Limits, log: &mut dyn Log<Event>) {
        driver::run(&self.functions, program, profile, limits, log);
    }

    fn process_traits(&self) -> ProcessTraits {
        ProcessTraits::usual(self.library.counters)
    }

    fn reproducers(&self, _: &Program, failure: &Failure, recorded: &str) -> Vec<Reproducer> {
        vec![c_api::reproducer(
            self.library,
            Functions::IN_C,
            driver::HELPERS_IN_C,
            failure,
            recorded,
        )]
    }
}
