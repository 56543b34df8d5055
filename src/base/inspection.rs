//! How a harness describes its inspections. An inspection is a use of an SMT solver that a program's other calls
//! cannot express, such as a script in the solver's own extensions of SMT-LIB. Only a crash or a hang in it is a
//! failure.

use super::{Grammar, Tier};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// What an inspection works on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum InspectionInput {
    /// It makes up its own problem, so that it is a whole test by itself.
    Nothing,
    /// It looks at some of the program's terms, and at its assertions, solver and model.
    Terms,
    /// Its terms are Horn clauses, the query last.
    HornClauses,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Inspection {
    pub input: InspectionInput,
    /// The tier of what it always uses. The options and tactics in its script may raise that.
    pub tier: Tier,
    /// The rule of [`Scripts::grammar`] that it expands with its first choices, if that may set options or run tactics.
    pub script: Option<String>,
}

/// What is needed to tell, without the solver, which script an inspection will run and which tier that has.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Scripts {
    pub grammar: Grammar,
    /// The tiers of options that scripts set, where [`Profile::options`](super::Profile::options) does not tell. A key
    /// is `name=value`, `name`, or `module.*`, and the most specific one counts.
    pub option_tiers: BTreeMap<String, Tier>,
    /// Tactics and options whose use in these scripts the solver's authors do not support. A script with one of them
    /// is never generated, but a stored one still runs.
    pub unsupported: Vec<String>,
}
