//! The exact, three-valued evaluator, limited in fuel and value size.
//!
//! A value that it gives holds in every interpretation that extends the given one. `None` is the third value: the
//! interpretation or the standard leaves the term open, or working it out would cost too much.

#[cfg(all(test, feature = "z3"))]
mod against_z3;
mod apply;
mod arithmetic;
mod bits;
mod bounds;
mod domain;
mod float;
mod guard;
mod machine;
mod regex;
mod rounding;
#[cfg(test)]
mod tests;
mod text;
mod whole;

pub use bounds::{Bounds, Comparison};
pub use domain::{Domains, product};
pub use whole::{default_value, fill};

use super::{Interpretation, LAST_CHARACTER, Program, Sort, TermId, Value, feature, group};
use crate::base::Profile;
use machine::{Machine, Memo, Source};

/// The most bits in a computed integer or fraction.
const MAX_BITS: u64 = 1 << 14;
/// The longest computed string, and about the most parts in any other value.
const MAX_SIZE: usize = 1 << 13;
/// Tables are searched entry by entry, so those of our own making grow no longer than this.
pub const MAX_ENTRIES: usize = 1 << 10;
/// What one evaluator may spend on steps under binders and on large values: this much, and so much for each term.
const CREDIT: (usize, usize) = (1 << 21, 16);

/// Remembers values, so use one evaluator for one interpretation. The program may grow between calls.
#[derive(Default)]
pub struct Evaluator {
    memo: Vec<Option<Memo>>,
    /// How many bindings of variables have been made.
    serial: u64,
    spent: usize,
    regexes: regex::Regexes,
    /// Leaves undetermined every string with a character that is no byte.
    bytes_only: bool,
}

impl Evaluator {
    /// An evaluator whose values hold in this solver's alphabet too.
    pub fn for_solver(profile: &Profile) -> Evaluator {
        Evaluator {
            bytes_only: !profile.has(group::FEATURE, feature::UNICODE),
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
        self.run(program, Source::Fixed(interpretation), term)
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
        self.run(program, Source::Growing(witness), term)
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

    fn last_character(&self) -> u32 {
        if self.bytes_only { 255 } else { LAST_CHARACTER }
    }

    /// What is left to spend. It keeps time and memory linear in the program.
    fn credit(&self, program: &Program) -> usize {
        (CREDIT.0 + CREDIT.1 * program.terms.len()).saturating_sub(self.spent)
    }

    fn run(&mut self, program: &Program, source: Source, term: TermId) -> Option<Value> {
        if has_regex(&program[term].sort) || !program[term].closed() {
            return None;
        }
        self.memo.resize(program.terms.len(), None);
        Machine::new(self, program, source)
            .run(term)
            .as_deref()
            .cloned()
    }
}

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
