//! Generates, mutates and judges programs with a quantifier prefix.
//!
//! The prefix is fixed for the whole program. Only its outermost existential variables may be assumed, so that an
//! assumption means the same as a unit clause.

pub mod generate;
mod judge;
pub mod mutate;
mod prefix;
mod search;

pub use judge::judge;

use super::{Block, Lit, Program, Quantifier, Verb};
use rustc_hash::FxHashSet;
use std::collections::BTreeSet;

/// The outermost block's variables, if it has this quantifier.
pub fn outermost(program: &Program, quantifier: Quantifier) -> &[Lit] {
    program
        .prefix
        .first()
        .filter(|block| block.quantifier == quantifier)
        .map_or(&[], |block| &block.variables)
}

/// The program's prefix. Without one, all its variables are existential.
pub fn prefix_of(program: &Program) -> Vec<Block> {
    if !program.prefix.is_empty() {
        return program.prefix.clone();
    }
    let variables = Vec::from_iter(program.lits().map(Lit::abs).collect::<BTreeSet<_>>());
    Vec::from_iter((!variables.is_empty()).then_some(Block {
        quantifier: Quantifier::Exists,
        variables,
    }))
}

/// Checks the rule for programs with a prefix: only outermost existential variables are assumed.
pub fn validate(program: &Program) -> Result<(), String> {
    let assumable: FxHashSet<Lit> = outermost(program, Quantifier::Exists)
        .iter()
        .copied()
        .collect();
    let mut assumed = program
        .calls
        .iter()
        .filter(|call| call.verb == Verb::Assume)
        .map(|call| call.arg());
    match assumed.find(|lit| !assumable.contains(&lit.abs())) {
        Some(lit) => Err(format!(
            "`assume {lit}`: only an outermost existential variable can be assumed"
        )),
        None => Ok(()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sat::read;

    #[test]
    fn only_outermost_existentials_can_be_assumed() {
        let legal = |text: &str| validate(&read(&format!("p trace\n{text}\nsolve"))).is_ok();
        assert!(legal("e 1 0\na 2 0\ne 3 0\nassume -1"));
        assert!(!legal("e 1 0\na 2 0\ne 3 0\nassume 3") && !legal("a 2 0\ne 3 0\nassume 2"));
    }
}
