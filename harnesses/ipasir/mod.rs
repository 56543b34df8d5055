//! Drives any SAT solver that is a shared library with the IPASIR interface.

mod api;
mod backend;
mod callbacks;
mod probe;
pub mod target;
#[cfg(test)]
mod tests;

use super::ffi::{CProgram, Functions, Linkage, Session, SharedLog};
use super::{Harness, Library, Log, ProcessTraits, Reproducer, sat_driver};
use crate::base::{Failure, Limits, Profile, ability_enum};
use crate::sat::{Event, Program, Sat};
use backend::Backend;
use callbacks::CallbackState;

ability_enum! {
    /// What the probe learned about a library.
    enum Quirk: "ipasir-quirk" {
        /// It is not incremental, as Kissat is not.
        SolvesOnce = "solves-once",
    }
}

pub struct Ipasir {
    library: &'static Library,
    functions: Functions,
}

impl Ipasir {
    pub fn load(path: &str) -> Result<Ipasir, String> {
        let library = Library::open(path)?;
        let functions = api::Table::load(library).map_err(|name| {
            format!(
                "{} is not an IPASIR library: it has no {name}",
                library.path
            )
        })?;
        Ok(Ipasir { library, functions })
    }
}

impl Harness<Sat> for Ipasir {
    fn probe(&self) -> Result<Profile, String> {
        probe::probe(&self.functions)
    }

    fn run(&self, program: &Program, profile: &Profile, limits: &Limits, log: &mut dyn Log<Event>) {
        let log = &SharedLog::new(log);
        let callbacks = CallbackState::default();
        let backend = Backend::new(Session::new(&self.functions, log), &callbacks);
        sat_driver::run(backend, program, profile, limits, log);
    }

    fn process_traits(&self) -> ProcessTraits {
        ProcessTraits {
            heeds_work_limit: self.functions.has("ipasir_set_terminate"),
            ..ProcessTraits::usual(self.library.counters)
        }
    }

    fn reproducers(&self, _: &Program, failure: &Failure, recorded: &str) -> Vec<Reproducer> {
        let program = CProgram {
            helpers: callbacks::HELPERS,
            ..CProgram::new(Linkage::Loaded(self.functions.clone()))
        };
        program.reproducers(failure, recorded)
    }
}
