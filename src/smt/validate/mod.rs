//! The validator checks that a program is well formed, and within the API's contract and a solver's profile.
//!
//! Every term must be well formed. Only those that a call needs must be within the profile.

mod calls;
mod sorts;
mod terms;
#[cfg(test)]
mod tests;
mod witness;

use super::Program;
use crate::base::{Ability, Profile};
pub use sorts::uninhabited_datatype;
use std::collections::BTreeSet;
pub use terms::is_pattern;

type ValidationResult = Result<(), String>;

macro_rules! ensure {
    ($condition:expr, $($message:tt)*) => {
        if !$condition {
            return Err(format!($($message)*));
        }
    };
}
use ensure;

pub fn validate(program: &Program, profile: &Profile) -> Result<(), String> {
    let validator = Validator { program, profile };
    // What a file may hold is for the solver's front end to say.
    if program.source().is_some() {
        return validator.need(super::Feature::FrontEnd);
    }
    validator.sorts()?;
    for id in program.term_ids() {
        validator
            .term(id)
            .map_err(|cause| format!("term {}: {cause}", id.0))?;
    }
    for id in program.symbol_ids() {
        validator
            .symbol(id)
            .map_err(|cause| format!("symbol {}: {cause}", id.0))?;
    }
    validator.calls()?;
    validator.abilities()?;
    validator.setup()?;
    program
        .witness
        .iter()
        .try_for_each(|witness| validator.witness(witness))
        .map_err(|cause| format!("witness: {cause}"))
}

struct Validator<'a> {
    program: &'a Program,
    profile: &'a Profile,
}

impl Validator<'_> {
    fn need<A: Ability>(&self, ability: A) -> ValidationResult {
        self.need_listed(self.profile.supports(ability), A::KIND, ability.key())
    }

    /// Requires `name` to be among `names`, which are the solver's logics, tactics or the like.
    fn need_name(&self, names: &BTreeSet<String>, kind: &str, name: &str) -> ValidationResult {
        self.need_listed(names.contains(name), kind, name)
    }

    fn need_listed(&self, listed: bool, kind: &str, name: &str) -> ValidationResult {
        ensure!(listed, "{} lacks the {kind} {name:?}", self.profile.solver);
        Ok(())
    }
}
