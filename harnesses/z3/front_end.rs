//! Gives a program to Z3 as SMT-LIB text. `Z3_eval_smtlib2_string` runs the same command interpreter as Z3's binary.

use super::api::{Error, text};
use super::{Z3, run};
use crate::base::{Limits, Profile};
use crate::harnesses::command::{self, Dialect};
use crate::harnesses::ffi::Session;
use crate::harnesses::{Harness, Log, ProcessTraits};
use crate::smt::{Event, Feature, HORN, Program, Reply, Smt};

pub struct FrontEnd(pub Z3);

impl Harness<Smt> for FrontEnd {
    fn probe(&self) -> Result<Profile, String> {
        Err("Z3's front end shares the profile of its API".into())
    }

    fn run(&self, program: &Program, profile: &Profile, limits: &Limits, log: &mut dyn Log<Event>) {
        if program.takes_text_route() {
            return self.0.run(program, profile, limits, log);
        }
        let session = Session::without_log(&self.0.functions);
        let api = self.0.api(&session);
        let context = api
            .start_afresh()
            .and_then(|()| run::reset(&api, run::rlimit(limits)))
            .and_then(|()| api.context());
        let z = match context {
            Ok(z) => z,
            Err(error) => {
                let message = error.to_string();
                let reply = Reply::Refused {
                    message,
                    fatal: true,
                };
                return log.event(&Event { call: 0, reply });
            }
        };
        command::converse_in_process(program, &dialect(profile), log, |commands| {
            match z.Z3_eval_smtlib2_string(&text(commands)) {
                // After an error the message is the whole output.
                Ok(output) | Err(Error::Solver(output)) => output,
                Err(missing) => format!("(error \"{missing}\")"),
            }
        });
    }

    fn process_traits(&self) -> ProcessTraits {
        ProcessTraits::usual(None)
    }
}

/// What a probe of this release's binary would learn.
fn dialect(profile: &Profile) -> Profile {
    let strings = if profile.supports(Feature::Unicode) {
        Dialect::Escapes
    } else {
        Dialect::OldStrings
    };
    let mut dialect = Profile::default();
    dialect.allow([
        strings,
        Dialect::Scopes,
        Dialect::SurvivesErrors,
        Dialect::SurvivesErrorsWithSorts,
        Dialect::ProduceModels,
    ]);
    dialect.add_logics([HORN]);
    dialect
}
