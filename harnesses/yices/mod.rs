//! Drives Yices through its C API, with both its engines: CDCL(T) and MCSAT. Yices is under the GPL, so it is only ever
//! loaded as a library.

mod api;
mod backend;
mod operators;
mod setup;
mod stock;
pub mod target;
mod terms;
#[cfg(test)]
mod tests;
mod values;

use super::ffi::{CProgram, Functions, Linkage, Result, Session};
use super::smt_driver::{ErrorKind, SmtLibrary, Terms, Test, basic_profile};
use super::{Library, ProcessTraits};
use crate::base::{OptionRole, Profile};
use crate::smt::{Call, CallKind, EngineKind, Feature, Op, Program};
use api::{Api, Table};
use std::ffi::{CStr, c_char};

/// The logics that choose a set of theory solvers, with the defaults that suit them.
const LOGICS: &str = "ALL QF_UF QF_AX QF_BV QF_IDL QF_RDL QF_LIA QF_LRA QF_LIRA QF_UFBV QF_ABV QF_AUFBV QF_UFIDL QF_UFLIA \
    QF_UFLRA QF_UFLIRA QF_ALIA QF_AUFLIA QF_AUFLIRA";

/// The codes of the errors with which Yices declines what it does not support: a term beyond its limits on size, a
/// formula outside a context's theories, or one that MCSAT lacks.
const REFUSALS: [std::ops::RangeInclusive<i32>; 3] = [13..=17, 301..=321, 1000..=1000];

pub struct Yices {
    functions: Functions,
    version: String,
}

impl Yices {
    pub fn load(path: &str) -> std::result::Result<Yices, String> {
        let library = Library::open(path)?;
        let lacks = |name| format!("{} is not Yices 2.6: it has no {name}", library.path);
        let functions = Table::load(library).map_err(lacks)?;
        let version = library.symbol("yices_version");
        let version = version.ok_or_else(|| lacks("yices_version"))?;
        // SAFETY: the symbol is a constant that points to a C string.
        let version = unsafe { CStr::from_ptr(version.cast::<*const c_char>().read()) };
        Ok(Yices {
            functions,
            version: version.to_string_lossy().into_owned(),
        })
    }
}

impl SmtLibrary for Yices {
    fn functions(&self) -> &Functions {
        &self.functions
    }

    fn profile(&self, session: &Session) -> Result<Profile> {
        let has_constructor = |op: &Op| operators::constructor(*op).is_some();
        let operators = Op::ALL.iter().copied().filter(has_constructor);
        let mut profile = basic_profile("Yices", self.version.clone(), operators);
        // Its contexts take no quantifiers. Only its front ends reach the solver for those.
        profile.allow([Feature::Functions, Feature::UninterpretedSorts]);
        profile.allow([CallKind::Reset]);
        profile.allow([EngineKind::ForLogic]);
        profile.add_logics(LOGICS.split_whitespace());
        profile.options = setup::options();
        profile.set_role(OptionRole::Seed, ["random-seed"]);
        let (engine, mcsat) = setup::MCSAT;
        if Api::new(session)?.yices_has_mcsat()? != 0 {
            profile.allow([Feature::Nonlinear]);
            profile.strategies = vec![vec![(engine.into(), mcsat.into())]];
        } else {
            profile.options.retain(|option| option.name != engine);
            let note = "This Yices was built without MCSAT, so only its CDCL(T) engine is tested.";
            profile.notes.push(note.into());
        }
        Ok(profile)
    }

    fn run_test(&self, test: &Test) -> Result<()> {
        let api = Api::new(test.session)?;
        let solver = setup::new_solver(&api, test.program, &self.version)?;
        let backend = backend::Backend::new(&api, solver);
        test.run(backend, Terms::build(&api, test.program)?);
        Ok(())
    }

    fn error_kind(message: &str, _: &Program, _: Option<&Call>) -> ErrorKind {
        match api::error_code(message) {
            Some(code) if REFUSALS.iter().any(|codes| codes.contains(&code)) => ErrorKind::Refusal,
            _ => ErrorKind::Failure,
        }
    }

    fn stock_binary(&self, program: &Program, _: &Profile) -> Option<super::BinaryInvocation> {
        Some(stock::stock(program, self.functions.library))
    }

    fn c_program(&self) -> CProgram {
        CProgram {
            accessors: &["yices_term_bitsize", "yices_context_status"],
            ..CProgram::new(Linkage::Loaded(self.functions.clone()))
        }
    }

    fn process_traits(&self) -> ProcessTraits {
        let counters = self.functions.library.and_then(|library| library.counters);
        ProcessTraits {
            heeds_work_limit: false,
            ..ProcessTraits::usual(counters)
        }
    }
}
