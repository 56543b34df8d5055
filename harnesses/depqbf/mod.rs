//! Drives DepQBF through its C API. It is under the GPL, so it is only ever loaded, never linked.

mod api;
mod backend;
mod options;
pub mod target;
#[cfg(test)]
mod tests;

use super::ffi::{CProgram, Functions, Linkage, Session, SharedLog};
use super::{
    BinaryInvocation, Harness, Library, Log, ProcessTraits, Reproducer, SameBuild, sat_driver,
};
use crate::base::{Failure, Limits, Profile};
use crate::sat::{Event, Program, Sat, Verb, logic};
use backend::Backend;

const SYSTEM_LIBRARY: &str = "libqdpll.so.1";

pub struct DepQbf {
    library: &'static Library,
    functions: Functions,
}

impl DepQbf {
    pub fn load(path: Option<&str>) -> Result<DepQbf, String> {
        let hint = match path {
            Some(_) => "",
            None => "; install the package depqbf, or name a library as depqbf:LIB",
        };
        let library =
            Library::open(path.unwrap_or(SYSTEM_LIBRARY)).map_err(|reason| reason + hint)?;
        let functions = api::Table::load(library).map_err(|name| {
            format!(
                "{} is not DepQBF 4 or later: it has no {name}",
                library.path
            )
        })?;
        Ok(DepQbf { library, functions })
    }
}

impl Harness<Sat> for DepQbf {
    fn probe(&self) -> Result<Profile, String> {
        use Verb::*;
        let mut profile = Profile {
            solver: "DepQBF".into(),
            version: "(version not told)".into(),
            build: self.library.path.clone(),
            ..Profile::default()
        };
        profile.add_logics([logic::QBF]);
        profile.allow([Add, Assume, Solve, Push, Pop, LimitDecisions, Inspect]);
        options::probe(&self.functions, &mut profile).map_err(|error| error.to_string())?;
        Ok(profile)
    }

    fn run(&self, program: &Program, profile: &Profile, limits: &Limits, log: &mut dyn Log<Event>) {
        let log = &SharedLog::new(log);
        let backend = Backend::new(Session::new(&self.functions, log));
        sat_driver::run(backend, program, profile, limits, log);
    }

    fn process_traits(&self) -> ProcessTraits {
        ProcessTraits::usual(self.library.counters)
    }

    fn stock(&self, program: &Program, profile: &Profile) -> Option<BinaryInvocation> {
        let mut stock = BinaryInvocation::new("depqbf", Some(self.library));
        // The library does not tell its release, but the system's comes in one package with the binary.
        if self.library.path == SYSTEM_LIBRARY {
            stock.same_build = Some(SameBuild::Binary(stock.name.into()));
        }
        Some(stock.on_dimacs(program, options::flags(program, profile)))
    }

    fn reproducers(&self, _: &Program, failure: &Failure, recorded: &str) -> Vec<Reproducer> {
        let program = CProgram {
            helpers: backend::HELPERS,
            ..CProgram::new(Linkage::Loaded(self.functions.clone()))
        };
        program.reproducers(failure, recorded)
    }
}
