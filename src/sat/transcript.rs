//! What a solver said.

use super::Lit;
use crate::base::Answer;
use serde::{Deserialize, Serialize};

/// Events come in the order of their calls. Variables above the program's highest are the solver's own.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Event {
    /// The index of the call.
    pub call: usize,
    pub reply: Reply,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Reply {
    /// Follows the proof steps that justify it, and comes before its model or failed assumptions.
    Answer(Answer),
    /// True literals; those left out may take either value. For a QBF, values of the outermost block.
    Model(Vec<Lit>),
    /// The assumptions that `unsat` rests on, and whether it rests on the constraint.
    Failed {
        assumptions: Vec<Lit>,
        constraint: bool,
    },
    /// LRAT steps since the last such reply, laid out as `proof` describes.
    Proof(Vec<i32>),
    /// Literals said to follow from the clauses.
    Fixed(Vec<Lit>),
    /// Literals said to follow from the clauses and the assumptions.
    Implied(Vec<Lit>),
    /// Clauses said to follow from the program's, each ended by 0.
    Learned(Vec<Lit>),
    /// A copy has taken the solver's place, and writes no proof.
    Copied,
    /// The solver broke a promise of its API that needs no reasoning to see. The text names the promise.
    Broken(String),
    /// The solver declined the input, as it may. The run ends here.
    Declined(String),
    /// The solver refused a call that it must take.
    Error(String),
}
