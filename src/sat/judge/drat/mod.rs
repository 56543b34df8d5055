//! Checks DRAT proofs (Wetzler, Heule and Hunt, SAT 2014).
//!
//! It goes forwards and checks every lemma, also one that the refutation does not need, since a lemma that does not
//! follow is a bug in any case. Otherwise it is as lenient as drat-trim, for which solvers write their proofs:
//!
//! - A literal that unit propagation has fixed stays fixed when its reason is deleted.
//! - The deletion of a clause that is not there is ignored.
//! - Any literal of a lemma may be its RAT pivot.
//! - The proof ends when unit propagation finds a conflict, with or without an empty clause.

mod clauses;
mod read;
#[cfg(test)]
mod tests;

use super::proof::InvalidStep;
use crate::sat::{Ended, Lit};
use clauses::Clauses;
use read::{Action, Reader};

/// The checker gives up after this many visits to clauses.
const MAX_VISITS: u64 = 1 << 31;

/// What a proof without an invalid step shows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Conclusion {
    /// The formula is unsatisfiable.
    Refuted,
    /// All steps are valid, but they lead to no conflict.
    NotRefuted,
    /// The steps are valid as far as the checker got.
    TooHard,
}

pub fn check<'a>(
    formula: impl Iterator<Item = &'a [Lit]>,
    proof: &[u8],
) -> Result<Conclusion, InvalidStep> {
    check_within(formula, proof, MAX_VISITS)
}

fn check_within<'a>(
    formula: impl Iterator<Item = &'a [Lit]>,
    proof: &[u8],
    max_visits: u64,
) -> Result<Conclusion, InvalidStep> {
    let mut clauses = Clauses::default();
    formula.for_each(|clause| clauses.add(clause));
    let mut reader = Reader::new(proof);
    let mut lits = Vec::new();
    let mut number = 0u64;
    while !clauses.is_refuted() {
        if clauses.visits() > max_visits {
            return Ok(Conclusion::TooHard);
        }
        number += 1;
        let rule = match reader.step(&mut lits) {
            Ok(None) => return Ok(Conclusion::NotRefuted),
            Ok(Some(Action::Delete)) => {
                clauses.delete(&lits);
                continue;
            }
            Ok(Some(Action::Add)) if clauses.is_redundant(&lits) => {
                clauses.add(&lits);
                continue;
            }
            Ok(Some(Action::Add)) => "a lemma is neither RUP nor RAT",
            Err(rule) => rule,
        };
        let step = format!("DRAT step {number}: {}", Ended(&lits));
        return Err(InvalidStep { rule, step });
    }
    Ok(Conclusion::Refuted)
}
