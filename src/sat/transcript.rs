//! Defines the replies of a SAT or QBF solver, which a harness writes down and the judge reads.

use super::Lit;
use crate::base::Answer;
use serde::{Deserialize, Serialize};

/// One reply. A transcript holds them in the order of their calls.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Event {
    /// The index of the call.
    pub call: usize,
    pub reply: Reply,
}

impl Event {
    /// The reply after `events[index]`, if it belongs to the same call.
    pub fn next_reply(events: &[Event], index: usize) -> Option<&Reply> {
        let next = events.get(index + 1)?;
        (next.call == events[index].call).then_some(&next.reply)
    }
}

/// What a solver said. Variables above the program's highest are ones that the solver introduced.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Reply {
    /// An answer follows the proof steps that justify it, and comes before its model or failed assumptions.
    Answer(Answer),
    /// The true literals. A variable that is left out may take either value. For a QBF, these are values of the
    /// outermost block.
    Model(Vec<Lit>),
    /// The assumptions that `unsat` rests on, and whether it rests on the constraint.
    Failed {
        assumptions: Vec<Lit>,
        constraint: bool,
    },
    /// The LRAT steps since the last such reply, in the layout that `judge::proof` describes.
    Proof(Vec<i32>),
    /// Literals that are said to follow from the clauses.
    Fixed(Vec<Lit>),
    /// Literals that are said to follow from the clauses and the assumptions.
    Implied(Vec<Lit>),
    /// Clauses that are said to follow from the program's clauses, each ended by 0.
    Learned(Vec<Lit>),
    /// A copy has taken the solver's place. The copy writes no proof.
    Copied,
    /// The solver broke a promise of its API that needs no reasoning to see. The text names the promise.
    Broken(String),
    /// The solver broke a promise to the external propagator. The text names the promise.
    BrokenPropagatorPromise(String),
    /// The solver declined the input, which it may do. The run ends here.
    Declined(String),
    /// The solver refused a call that it must take.
    Error(String),
    /// A DRAT proof, text or binary, for the clauses of one check with its assumptions as unit clauses. Right after
    /// `unsat` it must be a refutation. After any other reply its steps must only be valid.
    Drat(Vec<u8>),
    /// A DRAT proof of more than `MAX_DRAT_BYTES`.
    DratTooLong,
}

impl Reply {
    /// A longer proof is not checked, so that its answer counts as one without a proof.
    pub const MAX_DRAT_BYTES: usize = 48 << 20;

    pub fn drat(proof: Vec<u8>) -> Reply {
        match proof.len() <= Reply::MAX_DRAT_BYTES {
            true => Reply::Drat(proof),
            false => Reply::DratTooLong,
        }
    }
}
