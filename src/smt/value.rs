//! Values, and interpretations made of them: a program's witness, or a solver's model.

use super::extensions::SortKind;
use super::{Format, Op, Sort, SymbolId, TermId};
use num_bigint::{BigInt, BigUint};
use num_rational::BigRational;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// The end of SMT-LIB's alphabet.
pub const LAST_CHARACTER: u32 = 0x2FFFF;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Rounding {
    NearestEven,
    NearestAway,
    Up,
    Down,
    TowardZero,
}

impl Rounding {
    pub const ALL: [Rounding; 5] = [
        Rounding::NearestEven,
        Rounding::NearestAway,
        Rounding::Up,
        Rounding::Down,
        Rounding::TowardZero,
    ];
}

/// A value of any sort. The derived equality is structural, which is SMT-LIB's equality unless an array is inside.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Value {
    Bool(bool),
    Int(BigInt),
    Real(BigRational),
    /// Width and bits.
    BitVec(u32, BigUint),
    /// The IEEE 754 bits. Make it with `Value::float`, since SMT-LIB has only one NaN.
    Float(Format, BigUint),
    Rounding(Rounding),
    /// Code points.
    String(Vec<u32>),
    Seq(Vec<Value>),
    /// The element at every other index, and the exceptions. Each index occurs once.
    Array(Box<Value>, Vec<(Value, Value)>),
    /// A member of an uninterpreted sort. Different numbers are different members.
    Member(u32),
    /// A constructor's index in its datatype, and the fields.
    Data(u32, Vec<Value>),
    /// The entries of a collection, in one list. Make it with `SortKind::value`, which gives equal values one form.
    Extension(SortKind, Vec<Value>),
}

impl Value {
    /// The float with these bits. All NaNs become the same one.
    pub fn float(format: Format, bits: BigUint) -> Value {
        let fraction = u64::from(format.significand - 1);
        let top_exponent =
            (fraction..fraction + u64::from(format.exponent)).all(|bit| bits.bit(bit));
        if top_exponent && bits.trailing_zeros().is_some_and(|zeros| zeros < fraction) {
            return Value::nan(format);
        }
        Value::Float(format, bits)
    }

    pub fn nan(format: Format) -> Value {
        let ones = (BigUint::from(1u8) << (format.exponent + 1)) - 1u8;
        Value::Float(format, ones << (format.significand - 2))
    }

    pub fn as_bool(&self) -> Option<bool> {
        if let Value::Bool(truth) = self {
            Some(*truth)
        } else {
            None
        }
    }

    /// Whether `test` holds of this value or of one inside it.
    pub fn any(&self, test: &mut impl FnMut(&Value) -> bool) -> bool {
        test(self)
            || match self {
                Value::Seq(parts) | Value::Data(_, parts) | Value::Extension(_, parts) => {
                    parts.iter().any(|part| part.any(test))
                }
                Value::Array(otherwise, entries) => {
                    otherwise.any(test)
                        || entries
                            .iter()
                            .any(|(index, element)| index.any(test) || element.any(test))
                }
                _ => false,
            }
    }

    /// The sort of a value that can be a literal; the others are written as terms.
    pub fn literal_sort(&self) -> Option<Sort> {
        Some(match self {
            Value::Bool(_) => Sort::Bool,
            Value::Int(_) => Sort::Int,
            Value::Real(_) => Sort::Real,
            Value::BitVec(width, _) => Sort::BitVec(*width),
            Value::Float(format, _) => Sort::Float(*format),
            Value::Rounding(_) => Sort::RoundingMode,
            Value::String(_) => Sort::String,
            Value::Seq(_)
            | Value::Array(..)
            | Value::Member(_)
            | Value::Data(..)
            | Value::Extension(..) => return None,
        })
    }
}

/// The value of a function, or of a constant if it has no arguments.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Table {
    /// Arguments and result; the first match counts.
    pub entries: Vec<(Vec<Value>, Value)>,
    /// The result everywhere else; `None` leaves it undetermined.
    pub otherwise: Option<Value>,
}

impl Table {
    pub fn constant(value: Value) -> Table {
        Table {
            entries: Vec::new(),
            otherwise: Some(value),
        }
    }

    /// Every argument and result.
    pub fn values(&self) -> impl Iterator<Item = &Value> {
        self.entries
            .iter()
            .flat_map(|(arguments, result)| arguments.iter().chain([result]))
            .chain(&self.otherwise)
    }
}

/// A function that SMT-LIB leaves open on some arguments.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Unspecified {
    /// An operator with its indices and operand sorts: `div` by zero, `fp.min` of two zeros, `seq.nth` out of range.
    Op(Op, [u32; 2], Vec<Sort>),
    /// A datatype, constructor and field: that selector, on another constructor.
    Selector(Sort, u32, u32),
}

/// Values for a program's symbols. Whatever is missing from it is undetermined.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Interpretation {
    pub symbols: BTreeMap<SymbolId, Table>,
    /// An uninterpreted sort of size `n` has just the members `0..n`.
    pub universes: BTreeMap<Sort, u32>,
    /// Tables over all the operands, read only where the standard is silent.
    pub unspecified: BTreeMap<Unspecified, Table>,
    /// Closed quantifiers that the evaluator cannot settle, with the truth value that the reference gave them. This
    /// only guides mutation: the judge asks the reference anew.
    pub presumed: BTreeMap<TermId, bool>,
    /// For predicates of Horn clauses, the invariants that a generator planted. Each is the text of a `define-fun`
    /// after its name, and has only sorts and operators of the standard. The judge verifies them before it relies on
    /// them.
    pub invariants: BTreeMap<SymbolId, String>,
}
