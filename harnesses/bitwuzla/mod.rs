//! Drives Bitwuzla through its C API: the one that is linked in, or a shared library.

mod api;
mod backend;
mod operators;
mod options;
pub mod target;
mod terms;
#[cfg(all(test, feature = "bitwuzla"))]
mod tests;
#[cfg(feature = "bitwuzla")]
mod text;

use super::ffi::{CProgram, Error, Functions, Linkage, Result, Session};
use super::smt_driver::{ErrorKind, SmtLibrary, Terms, Test, basic_profile};
use super::{Counters, Library, ProcessTraits};
use crate::base::{Domain, OptionRole, Profile};
use crate::smt::{Call, Feature, Program, print};
use api::{Api, Options, Solver, Table, TermManager, sys};
use operators::KINDS;
use options::KnownOption;
use std::sync::OnceLock;

const HEADER_VERSION: &str = include_str!(concat!(env!("OUT_DIR"), "/bitwuzla.version"));

pub struct Bitwuzla {
    functions: Functions,
    counters: Option<Counters>,
    /// How it was built, if it is linked in.
    build: String,
    linkage: Linkage,
    options: OnceLock<Vec<KnownOption>>,
}

impl Bitwuzla {
    #[cfg(feature = "bitwuzla")]
    pub fn linked() -> Bitwuzla {
        let headers = concat!(env!("SQUALL_BITWUZLA_SOURCE"), "/include");
        let archive = concat!(env!("SQUALL_BITWUZLA_BUILD"), "/libbitwuzla.a");
        Bitwuzla {
            functions: Table::linked(),
            counters: Some(super::counters::linked_counters!("bitwuzla")),
            build: super::linked::linked_build!("bitwuzla"),
            linkage: Linkage::Linked {
                includes: "#include <bitwuzla/c/bitwuzla.h>",
                command: super::linked::reproducer_command(headers, &[archive, "-lgmp"]),
            },
            options: OnceLock::new(),
        }
    }

    pub fn load(path: &str) -> std::result::Result<Bitwuzla, String> {
        let library = Library::open(path)?;
        let lacks = |name| format!("{} is not Bitwuzla 0.8: it has no {name}", library.path);
        let functions = Table::load(library).map_err(lacks)?;
        Ok(Bitwuzla {
            counters: library.counters,
            build: String::new(),
            linkage: Linkage::Loaded(functions.clone()),
            functions,
            options: OnceLock::new(),
        })
    }

    fn known_options(&self, api: &Api) -> &[KnownOption] {
        let list = || api.session.unrecorded(|| options::list(api));
        self.options.get_or_init(|| list().unwrap_or_default())
    }
}

/// Makes the objects that come before the solver.
fn start<'a>(session: &'a Session<'a>) -> Result<Api<'a>> {
    let mut api = Api {
        session,
        manager: TermManager::NULL,
        options: Options::NULL,
        solver: Solver::NULL,
    };
    api.manager = api.bitwuzla_term_manager_new()?;
    api.options = api.bitwuzla_options_new()?;
    Ok(api)
}

impl SmtLibrary for Bitwuzla {
    fn functions(&self) -> &Functions {
        &self.functions
    }

    fn profile(&self, session: &Session) -> Result<Profile> {
        let api = start(session)?;
        let version = api.bitwuzla_version()?;
        // Releases number their operators differently, so all answers of another one would look wrong.
        if !version
            .split('.')
            .take(2)
            .eq(HEADER_VERSION.split('.').take(2))
        {
            return Err(Error::Solver(format!(
                "it is release {version}, and Squall was built with the header of {HEADER_VERSION}; \
                 build Squall with BITWUZLA_SRC set to its source"
            )));
        }
        let operators = KINDS.iter().map(|(op, _)| *op);
        let mut profile = basic_profile("Bitwuzla", version, operators);
        profile.build = self.build.clone();
        // It takes only the four standard formats of floats, and no equality over uninterpreted sorts.
        profile.allow([
            Feature::Functions,
            Feature::Quantifiers,
            Feature::Float16And128,
        ]);
        // Its parser is reached through a shim, which a loaded library lacks.
        profile.allow(
            self.functions
                .library
                .is_none()
                .then_some(Feature::FrontEnd),
        );
        profile.flat_arrays = true;
        let known = self.known_options(&api).iter();
        profile.options = known.map(|option| option.spec.clone()).collect();
        profile.set_role(OptionRole::Seed, ["seed"]);
        // While it completes a model, this function's exception passes through the C API.
        profile.refusing_functions = vec!["bzla::SolverState::unsupported".into()];
        Ok(profile)
    }

    fn run_test(&self, test: &Test) -> Result<()> {
        let mut api = start(test.session)?;
        api.bitwuzla_set_option(sys::BITWUZLA_OPT_PRODUCE_MODELS, 1)?;
        if test.needs_cores() {
            api.bitwuzla_set_option(sys::BITWUZLA_OPT_PRODUCE_UNSAT_CORES, 1)?;
        }
        for (name, value) in &test.program.setup.options {
            options::set(&api, self.known_options(&api), name, value)?;
        }
        api.solver = api.bitwuzla_new(api.options)?;
        let terms = Terms::build(&api, test.program)?;
        test.run(backend::Backend::new(&api, test.limits.work)?, terms);
        api.bitwuzla_delete()?;
        api.bitwuzla_options_delete()?;
        api.bitwuzla_term_manager_delete()
    }

    #[cfg(feature = "bitwuzla")]
    fn run_script(
        &self,
        script: &super::text_driver::Script,
        limits: &crate::base::Limits,
        log: &mut dyn super::Log<crate::smt::Event>,
    ) -> Result<()> {
        text::run(script, limits, log);
        Ok(())
    }

    fn error_kind(_: &str, _: &Program, _: Option<&Call>) -> ErrorKind {
        ErrorKind::Failure
    }

    /// Bitwuzla's parser wants the mode of an option as a string.
    fn stock_binary(
        &self,
        program: &Program,
        profile: &Profile,
    ) -> Option<super::BinaryInvocation> {
        let mut text = print::program(program);
        for (name, value) in &program.setup.options {
            if let Some(Domain::Words(_)) = profile.option(name).map(|option| &option.domain) {
                let command = |value: &str| format!("\n(set-option :{name} {value})\n");
                text = text.replace(&command(value), &command(&format!("\"{value}\"")));
            }
        }
        Some(super::BinaryInvocation {
            text: Some(text),
            ..super::BinaryInvocation::new("bitwuzla", self.functions.library)
        })
    }

    fn c_program(&self) -> CProgram {
        CProgram {
            helpers: backend::HELPERS,
            ..CProgram::new(self.linkage.clone())
        }
    }

    fn process_traits(&self) -> ProcessTraits {
        ProcessTraits {
            counters: self.counters,
            // It does not ask whether to stop while it blasts terms to bits.
            heeds_work_limit: false,
            refusal: |output| {
                let (_, message) = output.split_once("bitwuzla: error: ")?;
                let is_refusal =
                    message.contains("not supported") || message.contains("Unsupported");
                is_refusal.then(|| message.trim().into())
            },
        }
    }
}
