//! Drives the built-in Kissat through its C API, and has it write a DRAT proof of every check.

mod api;
mod backend;
mod options;
mod proof;
pub mod target;
#[cfg(test)]
mod tests;

use super::ffi::{CProgram, Functions, Linkage, Session, SharedLog};
use super::{Harness, Log, ProcessTraits, Reproducer, counters, linked, sat_driver};
use crate::base::{Failure, Limits, Profile};
use crate::sat::{Event, Program, Sat, Verb, logic};
use api::{Api, Table};
use backend::Backend;

pub struct Kissat {
    functions: Functions,
}

impl Kissat {
    pub fn linked() -> Kissat {
        let functions = Table::linked();
        Kissat { functions }
    }
}

impl Harness<Sat> for Kissat {
    fn probe(&self) -> Result<Profile, String> {
        use Verb::*;
        let api = Api::new(Session::without_log(&self.functions));
        let mut profile = Profile {
            solver: "Kissat".into(),
            version: api.kissat_version().map_err(|error| error.to_string())?,
            build: linked::linked_build!("kissat"),
            ..Profile::default()
        };
        profile.add_logics([logic::SAT]);
        profile.allow([Add, Assume, Solve, Push, Pop]);
        profile.allow([Configure, LimitConflicts, LimitDecisions, Inspect]);
        options::add_to(&mut profile);
        Ok(profile)
    }

    fn run(&self, program: &Program, profile: &Profile, limits: &Limits, log: &mut dyn Log<Event>) {
        let log = &SharedLog::new(log);
        let backend = Backend::new(Session::new(&self.functions, log));
        sat_driver::run(backend, program, profile, limits, log);
    }

    fn process_traits(&self) -> ProcessTraits {
        ProcessTraits::usual(Some(counters::linked_counters!("kissat")))
    }

    fn stock(&self, program: &Program, _: &Profile) -> Option<super::BinaryInvocation> {
        let mut flags = super::stock::long_flags(program);
        // Squall's own switches are no flags of the binary.
        let own = [options::BINARY_PROOF, options::RESERVE].map(|name| format!("--{name}="));
        flags.retain(|flag| !own.iter().any(|start| flag.starts_with(start.as_str())));
        Some(super::BinaryInvocation::new("kissat", None).on_dimacs(program, flags))
    }

    fn reproducers(&self, _: &Program, failure: &Failure, recorded: &str) -> Vec<Reproducer> {
        let headers = concat!(env!("SQUALL_KISSAT_SOURCE"), "/src");
        let archive = concat!(env!("SQUALL_KISSAT_BUILD"), "/libkissat.a");
        let linkage = Linkage::Linked {
            includes: "#include \"kissat.h\"\n#include \"file.h\"\n#include \"proof.h\"",
            command: linked::reproducer_command(headers, &[archive, "-lm"]),
        };
        let program = CProgram {
            helpers: proof::HELPERS,
            ..CProgram::new(linkage)
        };
        program.reproducers(failure, recorded)
    }
}
