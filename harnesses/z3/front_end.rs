//! Gives a program to Z3 as SMT-LIB text. `Z3_eval_smtlib2_string` runs the same command interpreter as Z3's binary.

use super::api::{Api, Error, Table, text};
use super::run;
use crate::base::{Limits, Profile};
use crate::harnesses::command::{
    self, DIALECT, ESCAPES, OLD, RESILIENT, RESILIENT_WITH_SORTS, SCOPES,
};
use crate::harnesses::{Harness, Log, ProcessTraits};
use crate::smt::{Event, HORN, Program, Smt, feature, group};
use std::sync::Arc;

pub struct FrontEnd(pub Arc<Table>);

impl Harness<Smt> for FrontEnd {
    fn probe(&self) -> Result<Profile, String> {
        Err("Z3's front end shares the profile of its API".into())
    }

    fn run(&self, program: &Program, profile: &Profile, limits: &Limits, log: &mut dyn Log<Event>) {
        let mut dialect = Profile::default();
        dialect.add(
            DIALECT,
            [
                OLD,
                SCOPES,
                RESILIENT,
                RESILIENT_WITH_SORTS,
                "produce-models",
            ],
        );
        dialect.add(group::LOGIC, [HORN]);
        if profile.has(group::FEATURE, feature::UNICODE) {
            dialect
                .abilities
                .entry(DIALECT.into())
                .or_default()
                .remove(OLD);
            dialect.add(DIALECT, [ESCAPES]);
        }
        let api = Api::new(&self.0, None);
        let budget = run::budget(limits);
        let Ok(z) = api
            .start_afresh()
            .and_then(|()| run::reset(&api, budget))
            .and_then(|()| api.context())
        else {
            return;
        };
        command::converse_in_process(program, &dialect, log, |commands| {
            match z.Z3_eval_smtlib2_string(&text(commands)) {
                // After an error the message is the whole output.
                Ok(output) | Err(Error::Z3(output)) => output,
                Err(missing) => format!("(error \"{missing}\")"),
            }
        });
    }

    fn process_traits(&self) -> ProcessTraits {
        ProcessTraits::usual(None)
    }
}
