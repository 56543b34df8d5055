//! Terms form a typed DAG in an arena. Operands come before the terms that use them, so no pass needs recursion.

use super::extensions::Operator;
use super::{Op, Sort, Value};
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;
use std::sync::Arc;

/// An index into `Program::terms`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct TermId(pub u32);

/// An index into `Program::symbols`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct SymbolId(pub u32);

/// A constant, a function or a bound variable.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Symbol {
    /// The user's name, or empty. Names may clash: the printer makes them unique, and harnesses go by id.
    pub name: Arc<str>,
    pub arguments: Vec<Sort>,
    pub sort: Sort,
    pub role: Role,
}

/// Whether a symbol is declared, bound or defined.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Role {
    /// A declared symbol, to which a model gives a value.
    Free,
    /// A variable of a quantifier, a pattern or a definition.
    Bound,
    /// A function with a body, from `define-fun` or `define-fun-rec`. The body of a recursive one is an axiom, so it
    /// is never mutated or shrunk, and it may come after its uses among the terms. Any other body comes before its
    /// uses.
    Defined {
        parameters: Vec<SymbolId>,
        body: TermId,
        recursive: bool,
    },
}

/// One case of a `match`.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Case {
    /// `None` matches anything, and binds it to one variable.
    pub constructor: Option<u32>,
    pub variables: Vec<SymbolId>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Quantifier {
    pub universal: bool,
    pub variables: Vec<SymbolId>,
    /// The length of each pattern. Their terms follow the body among the operands.
    pub patterns: Vec<u32>,
}

/// What a term applies to its operands.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Head {
    Literal(Arc<Value>),
    /// An operator and its indices. Unused indices are 0.
    Op(Op, [u32; 2]),
    Symbol(SymbolId),
    /// A constructor, by its index in the term's own sort.
    Constructor(u32),
    /// A selector, by the indices of its constructor in the operand's sort and of its field.
    Selector(u32, u32),
    /// The test for a constructor, by its index in the operand's sort.
    Tester(u32),
    /// The operands are the matched term, then each case's body.
    Match(Arc<[Case]>),
    Quantifier(Arc<Quantifier>),
    /// The array that holds the operand's value at each value of this variable.
    Lambda(SymbolId),
    /// An operator outside the table, as the text spelled it. Its value is undetermined.
    Opaque(Arc<str>),
    /// An operator of an extension. If it takes a function, these are its parameters, and its body is the first operand.
    Extension(Operator, Arc<[SymbolId]>),
    /// The first operand with the second in one field, given as for a selector. A value of another constructor stays
    /// as it is.
    Update(u32, u32),
}

pub type Operands = SmallVec<[TermId; 4]>;

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Term {
    pub head: Head,
    pub operands: Operands,
    pub sort: Sort,
    /// The bound variables that occur free in it, in order.
    pub free: SmallVec<[SymbolId; 4]>,
}

impl Term {
    /// Whether no bound variable occurs free in the term.
    pub fn closed(&self) -> bool {
        self.free.is_empty()
    }

    pub fn op(&self) -> Option<Op> {
        if let Head::Op(op, _) = self.head {
            Some(op)
        } else {
            None
        }
    }
}

impl Head {
    /// The variables that this head binds in operand `position`.
    pub fn binds(&self, position: usize) -> &[SymbolId] {
        match self {
            Head::Quantifier(quantifier) => &quantifier.variables,
            Head::Lambda(variable) => std::slice::from_ref(variable),
            Head::Extension(_, parameters) if position == 0 => parameters,
            Head::Match(cases) if position > 0 => {
                cases.get(position - 1).map_or(&[], |case| &case.variables)
            }
            _ => &[],
        }
    }
}
