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
mod text;

use super::ffi::{CProgram, Error, Functions, Linkage, Result, Session};
use super::smt_driver::{ErrorKind, SmtLibrary, Terms, Test};
use super::text_driver::Script;
use super::{Library, Log, ProcessTraits};
use crate::base::{Limits, Profile};
use crate::smt::{Call, Event, Feature, Program};
use api::{Api, Kinds, Table};
use std::sync::OnceLock;
use terms::Builder;

pub struct Cvc5 {
    functions: Functions,
    /// The functions of its parser, if that library was found.
    parser: Option<Functions>,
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
            parser: text::load_parser(library),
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
        let mut profile = probe::probe(&self.start(session)?)?;
        profile.allow(self.parser.as_ref().map(|_| Feature::FrontEnd));
        Ok(profile)
    }

    fn run_script(&self, script: &Script, limits: &Limits, log: &mut dyn Log<Event>) -> Result<()> {
        let parser = self.parser.as_ref().ok_or(Error::Missing("its parser"))?;
        let session = Session::without_log(&self.functions);
        text::run(&self.start(&session)?, parser, script, limits, log)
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

    fn stock_binary(&self, program: &Program, _: &Profile) -> Option<super::BinaryInvocation> {
        Some(super::BinaryInvocation {
            flags: Vec::from_iter(backend::is_incremental(program).then(|| "--incremental".into())),
            ..super::BinaryInvocation::new("cvc5", self.functions.library)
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
