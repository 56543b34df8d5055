//! Drives cvc5 through its C API, in any shared library from 1.2 on.

mod api;
mod operators;
mod probe;
mod run;
mod sorts;
pub mod target;
mod terms;
#[cfg(test)]
mod tests;
mod types;

use super::{Harness, Library, Log, ProcessTraits, Reproducer, c_api};
use crate::base::{Failure, Limits, Profile};
use crate::smt::{Event, Program, Smt};
use api::{Api, Table};

pub struct Cvc5 {
    library: &'static Library,
    table: Table,
}

impl Cvc5 {
    pub fn load(path: &str) -> Result<Cvc5, String> {
        let library = Library::open(path)?;
        let lacks = |name| {
            format!(
                "{} is not cvc5 1.2 or later: it has no {name}",
                library.path
            )
        };
        Ok(Cvc5 {
            library,
            table: Table::load(library).map_err(lacks)?,
        })
    }
}

impl Harness<Smt> for Cvc5 {
    fn probe(&self) -> Result<Profile, String> {
        probe::probe(&Api::new(&self.table, None), self.library.path.clone())
    }

    fn run(&self, program: &Program, _: &Profile, limits: &Limits, log: &mut dyn Log<Event>) {
        run::run(&Api::new(&self.table, Some(log)), program, limits);
    }

    fn process_traits(&self) -> ProcessTraits {
        // Releases without `cvc5_has_error` exit on any error.
        let refusal = |output: &str| {
            let (_, message) = output.split_once("cvc5: error: ")?;
            (!run::is_internal(message)).then(|| message.trim().into())
        };
        // Some of its procedures spend no resource units while they work.
        ProcessTraits {
            counters: self.library.counters,
            heeds_work_limit: false,
            refusal,
        }
    }

    fn reproducers(&self, _: &Program, failure: &Failure, recorded: &str) -> Vec<Reproducer> {
        let declarations = Table::in_c();
        let functions = Vec::from_iter(
            declarations
                .iter()
                .map(|(name, code)| (*name, code.as_str())),
        );
        vec![c_api::reproducer(
            self.library,
            &functions,
            api::HELPERS_IN_C,
            failure,
            recorded,
        )]
    }
}
