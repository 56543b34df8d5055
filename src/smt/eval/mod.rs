//! Evaluates terms exactly, in three-valued logic, within limits on steps and on the size of values.
//!
//! A value that it gives holds in every interpretation that extends the given one. `None` is the third value: the
//! interpretation or the standard leaves the term open, or working it out would cost too much.

mod apply;
mod arithmetic;
mod bits;
mod bounds;
mod cache;
mod complete;
mod domain;
mod float;
mod functions;
mod guard;
mod machine;
mod regex;
mod rounding;
#[cfg(test)]
mod tests;
mod text;
#[cfg(all(test, feature = "z3"))]
mod z3_tests;

pub use bounds::{Bounds, Comparison};
pub use complete::{default_value, fill};
pub use domain::{Domains, product};

use super::{Feature, Interpretation, LAST_CHARACTER, Program, Sort, TermId, Value};
use crate::base::Profile;
use cache::Cache;
use machine::{InterpretationRef, Machine};

/// The most bits in a computed integer or fraction.
const MAX_BITS: u64 = 1 << 14;
/// The longest computed string, and about the most parts in any other value.
const MAX_SIZE: usize = 1 << 13;
/// The most entries in a table that Squall builds. Tables are searched entry by entry.
pub const MAX_ENTRIES: usize = 1 << 10;
/// The steps that one evaluator may spend under binders and on large values.
const STEP_BUDGET: usize = 1 << 21;
/// The further steps that it may spend for each term of the program.
const STEP_BUDGET_PER_TERM: usize = 16;

/// An evaluator caches values, so use each for one interpretation only. The program may grow
/// between calls.
#[derive(Default)]
pub struct Evaluator {
    cache: Cache,
    /// How many times variables have been bound. Each binding is known by its number.
    binding_count: u64,
    spent: usize,
    regexes: regex::Regexes,
    /// How many terms have been searched for a lambda, and whether there was one.
    lambdas: (usize, bool),
    /// Whether the solver's alphabet is bytes. A string with any other character is then
    /// undetermined.
    bytes_only: bool,
}

impl Evaluator {
    /// An evaluator whose values hold in this solver's alphabet too.
    pub fn for_solver(profile: &Profile) -> Evaluator {
        Evaluator {
            bytes_only: !profile.supports(Feature::Unicode),
            ..Evaluator::default()
        }
    }

    /// The value of a closed term; `None` if it is undetermined. Regular expressions have none.
    pub fn value(
        &mut self,
        program: &Program,
        interpretation: &Interpretation,
        term: TermId,
    ) -> Option<Value> {
        self.run(program, InterpretationRef::Fixed(interpretation), term)
    }

    pub fn truth(
        &mut self,
        program: &Program,
        interpretation: &Interpretation,
        term: TermId,
    ) -> Option<bool> {
        self.value(program, interpretation, term)?.as_bool()
    }

    /// Like `value`, for a witness that is being built: where the standard leaves a function open and the witness has
    /// no choice yet, this makes one and writes it into the witness.
    pub fn complete(
        &mut self,
        program: &Program,
        witness: &mut Interpretation,
        term: TermId,
    ) -> Option<Value> {
        self.run(program, InterpretationRef::Growing(witness), term)
    }

    /// Whether the solver has every character in the value.
    pub fn in_alphabet(&self, value: &Value) -> bool {
        let last = self.last_character();
        !value.any(
            &mut |part| matches!(part, Value::String(text) if text.iter().any(|&code| code > last)),
        )
    }

    /// The steps that it has taken under binders and on large values.
    pub fn spent(&self) -> usize {
        self.spent
    }

    fn has_lambda(&mut self, program: &Program) -> bool {
        let (searched, found) = &mut self.lambdas;
        let mut new_terms = program.terms.iter().skip(*searched);
        *found = *found || new_terms.any(|term| matches!(term.head, super::Head::Lambda(_)));
        *searched = program.terms.len();
        *found
    }

    fn last_character(&self) -> u32 {
        if self.bytes_only { 255 } else { LAST_CHARACTER }
    }

    /// The steps that are left. The budget keeps time and memory linear in the size of the program.
    fn steps_left(&self, program: &Program) -> usize {
        (STEP_BUDGET + STEP_BUDGET_PER_TERM * program.terms.len()).saturating_sub(self.spent)
    }

    fn run(&mut self, program: &Program, source: InterpretationRef, term: TermId) -> Option<Value> {
        if has_regex(&program[term].sort) || !program[term].closed() {
            return None;
        }
        self.cache.make_room(program.terms.len());
        Machine::new(self, program, source)
            .run(term)
            .as_deref()
            .cloned()
    }
}

/// Whether the sort is that of regular expressions, or is built from it.
fn has_regex(sort: &Sort) -> bool {
    *sort == Sort::RegLan || sort.parts().into_iter().any(has_regex)
}

/// Three-valued conjunction. It stops at the first false.
pub fn all(truths: impl IntoIterator<Item = Option<bool>>) -> Option<bool> {
    let mut result = Some(true);
    for truth in truths {
        match truth {
            Some(false) => return Some(false),
            Some(true) => {}
            None => result = None,
        }
    }
    result
}
