//! The theories beyond SMT-LIB's own, one in each folder.
//!
//! A folder declares its sorts, and for each operator its names, its signature and its meaning. The parser, the
//! printer, the validator, the evaluator, the readers of models and the generator `extensions` work from that alone.
//! To add a theory, write its folder and list it in [`EXTENSIONS`].

mod array_sets;
mod bags;
mod folds;
mod operator;
mod sequence_maps;
mod sets;
mod sorts;
mod spelling;
#[cfg(test)]
mod tests;

pub use operator::{Arguments, Operator};
pub use sorts::{SortKind, read_value};
pub use spelling::{Spelling, in_operators_of, logic_name, spelled_for, uses_any};

use super::{Program, TermId, Value};

pub static EXTENSIONS: &[&Extension] = &[
    &sets::SETS,
    &bags::BAGS,
    &sequence_maps::SEQUENCE_MAPS,
    &array_sets::ARRAY_SETS,
];

/// One theory.
pub struct Extension {
    sorts: &'static [SortSpec],
    operators: &'static [OperatorSpec],
}

/// A sort of collections. Each value is a list of entries, which may be empty, and each entry is a few values.
struct SortSpec {
    name: &'static str,
    /// Its name in [`Spelling::Alternative`].
    alternative_name: &'static str,
    /// How many sorts it takes as arguments.
    arity: usize,
    /// The sorts of the values in one entry, where `A` and `B` are the sort's arguments.
    entry: &'static str,
    /// Brings a list of entries into the one form that all equal values have.
    normalize: fn(Vec<Value>) -> Vec<Value>,
    /// How many values it has, from the same for its arguments. `u64::MAX` stands for any larger number.
    size: fn(&[u64]) -> u64,
    /// The operators that make the empty value, a value from one entry, and a value from two smaller ones.
    constructors: [&'static str; 3],
}

/// Gives an operator's value on operands that all have values, or `None` if it is undetermined. Equal elements have
/// one form, so `==` and `cmp` on them are exact.
type Meaning = fn(&[&Value], &mut dyn Evaluation) -> Option<Value>;

/// Adds a term with the same meaning as an operator on these operands.
type Restatement = fn(&mut Program, &[TermId]) -> Option<TermId>;

/// What an operator's meaning may ask of the evaluator.
pub trait Evaluation {
    /// Applies the function that the operator takes.
    fn call(&mut self, arguments: &[&Value]) -> Option<Value>;

    /// Whether two values of the last operand's sort are equal.
    fn equal(&self, a: &Value, b: &Value) -> Option<bool>;
}

/// How the text of an operator with two operands may have more.
#[derive(Clone, Copy, PartialEq)]
pub enum Associativity {
    None,
    Left,
    Right,
}

struct OperatorSpec {
    name: &'static str,
    /// Its name in [`Spelling::Alternative`].
    alternative_name: &'static str,
    /// Further names under which it is read.
    aliases: &'static [&'static str],
    /// The sorts of the operands and then of the result, over the sort variables `A` and `B`. The first operand may be
    /// a function, as in `(-> A Bool)`.
    signature: &'static str,
    associativity: Associativity,
    /// It gets the operands other than the function.
    meaning: Meaning,
    /// For a reference solver that lacks the operator.
    restatement: Option<Restatement>,
}

const fn operator(name: &'static str, signature: &'static str, meaning: Meaning) -> OperatorSpec {
    OperatorSpec {
        name,
        alternative_name: name,
        aliases: &[],
        signature,
        associativity: Associativity::None,
        meaning,
        restatement: None,
    }
}

impl OperatorSpec {
    const fn alternatively(mut self, name: &'static str) -> Self {
        self.alternative_name = name;
        self
    }

    const fn also_named(mut self, aliases: &'static [&'static str]) -> Self {
        self.aliases = aliases;
        self
    }

    const fn associating(mut self, associativity: Associativity) -> Self {
        self.associativity = associativity;
        self
    }

    const fn restated(mut self, restatement: Restatement) -> Self {
        self.restatement = Some(restatement);
        self
    }
}

/// The entries of a collection, or the elements of a sequence.
fn parts(value: &Value) -> &[Value] {
    match value {
        Value::Extension(_, parts) | Value::Seq(parts) => parts,
        _ => &[],
    }
}
