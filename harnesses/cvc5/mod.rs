//! Drives cvc5 through its C API, in any shared library from 1.2 on.

mod api;
mod backend;
mod extensions;
mod operators;
mod probe;
#[cfg(test)]
mod signature_tests;
mod sorts;
pub mod target;
mod terms;
#[cfg(test)]
mod tests;

use super::ffi::{CProgram, Functions, Linkage, Result, Session};
use super::smt_driver::{ErrorKind, SmtLibrary, Terms, Test};
use super::{Library, ProcessTraits};
use crate::base::Profile;
use crate::smt::{Call, Program};
use api::{Api, Kinds, Table};
use std::sync::OnceLock;
use terms::Builder;

pub struct Cvc5 {
    functions: Functions,
    kinds: OnceLock<Kinds>,
}

impl Cvc5 {
    pub fn load(path: &str) -> std::result::Result<Cvc5, String> {
        let library = Library::open(path)?;
        let functions = Table::load(library).map_err(|name| {
            format!(
                "{} is not cvc5 1.2 or later: it has no {name}",
                library.path
            )
        })?;
        Ok(Cvc5 {
            functions,
            kinds: OnceLock::new(),
        })
    }

    fn start<'a>(&'a self, session: &'a Session<'a>) -> Result<Api<'a>> {
        Api::new(session, self.kinds.get_or_init(|| api::list_kinds(session)))
    }
}

impl SmtLibrary for Cvc5 {
    fn functions(&self) -> &Functions {
        &self.functions
    }

    fn profile(&self, session: &Session) -> Result<Profile> {
        probe::probe(&self.start(session)?)
    }

    fn run_test(&self, test: &Test) -> Result<()> {
        let api = self.start(test.session)?;
        backend::configure(&api, test)?;
        let terms = Terms::build(&Builder::new(&api, test.program)?, test.program)?;
        test.run(api, terms);
        Ok(())
    }

    fn error_kind(message: &str, _: &Program, _: Option<&Call>) -> ErrorKind {
        if is_internal(message) {
            ErrorKind::Failure
        } else {
            ErrorKind::Refusal
        }
    }

    fn stock_binary(&self, program: &Program, _: &Profile) -> Option<super::Stock> {
        Some(super::Stock {
            flags: Vec::from_iter(backend::is_incremental(program).then(|| "--incremental".into())),
            ..super::Stock::new("cvc5", self.functions.library)
        })
    }

    fn c_program(&self) -> CProgram {
        CProgram {
            helpers: api::HELPERS,
            ..CProgram::new(Linkage::Loaded(self.functions.clone()))
        }
    }

    fn process_traits(&self) -> ProcessTraits {
        ProcessTraits {
            counters: self.functions.library.and_then(|library| library.counters),
            // Some of its procedures spend no resource units while they work.
            heeds_work_limit: false,
            // Releases without `cvc5_has_error` exit on any error.
            refusal: |output| {
                let (_, message) = output.split_once("cvc5: error: ")?;
                (!is_internal(message)).then(|| message.trim().into())
            },
        }
    }
}

/// cvc5 reports what it does not support as an error, so only a fault of its own making is a failure.
fn is_internal(message: &str) -> bool {
    ["Internal error", "Fatal failure", "unknown C++ exception"]
        .iter()
        .any(|mark| message.contains(mark))
}
