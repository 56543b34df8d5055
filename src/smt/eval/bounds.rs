//! Finds the few values that a term can have, from its comparisons with known values.

use super::bits::{signed, wrap};
use crate::smt::{Op, Term, TermId, Value};
use num_bigint::{BigInt, BigUint};

/// The orders that operators compare by. Each is antisymmetric, except that `Float` does not tell
/// the two zeros apart.
#[derive(Clone, Copy, PartialEq)]
enum Order {
    Number,
    Unsigned,
    Signed,
    Float,
    Alphabetical,
    Prefix,
    Suffix,
    Infix,
}

/// The fact that `low` comes before `high` in an order.
#[derive(Clone, Copy)]
pub struct Comparison {
    pub low: TermId,
    pub high: TermId,
    order: Order,
    pub strict: bool,
}

impl Comparison {
    /// What follows if `atom` has this truth value. Empty unless it is a comparison.
    pub fn of(atom: &Term, truth: bool) -> Vec<Comparison> {
        use Op::*;
        let Some(op) = atom.op() else {
            return Vec::new();
        };
        let order = match op {
            Le | Lt | Ge | Gt => Order::Number,
            BvUle | BvUlt | BvUge | BvUgt => Order::Unsigned,
            BvSle | BvSlt | BvSge | BvSgt => Order::Signed,
            FpLeq | FpGeq => Order::Float,
            StrLe => Order::Alphabetical,
            StrPrefixOf | SeqPrefixOf => Order::Prefix,
            StrSuffixOf | SeqSuffixOf => Order::Suffix,
            StrContains | SeqContains => Order::Infix,
            _ => return Vec::new(),
        };
        let strict = matches!(op, Lt | Gt | BvUlt | BvUgt | BvSlt | BvSgt);
        let descending = matches!(
            op,
            Ge | Gt | BvUge | BvUgt | BvSge | BvSgt | FpGeq | StrContains | SeqContains
        );
        let total = matches!(order, Order::Number | Order::Unsigned | Order::Signed);
        let has_converse = total && atom.operands.len() == 2;
        if !truth && !has_converse {
            return Vec::new();
        }
        let link = |pair: &[TermId]| {
            let (low, high) = if descending == truth {
                (pair[1], pair[0])
            } else {
                (pair[0], pair[1])
            };
            Comparison {
                low,
                high,
                order,
                strict: strict == truth,
            }
        };
        atom.operands.windows(2).map(link).collect()
    }
}

struct Bound {
    order: Order,
    strict: bool,
    value: Value,
}

/// The bounds of one term.
#[derive(Default)]
pub struct Bounds {
    lower: Vec<Bound>,
    upper: Vec<Bound>,
}

impl Bounds {
    /// Adds a lower bound: the term is the comparison's `high`, and its `low` has this value.
    pub fn above(&mut self, Comparison { order, strict, .. }: Comparison, value: Value) {
        self.lower.push(Bound {
            order,
            strict,
            value,
        });
    }

    /// Adds an upper bound: the term is the comparison's `low`, and its `high` has this value.
    pub fn below(&mut self, Comparison { order, strict, .. }: Comparison, value: Value) {
        self.upper.push(Bound {
            order,
            strict,
            value,
        });
    }

    /// A list of at most `max_count` values that includes all that the term can have, if the bounds
    /// are that narrow.
    pub fn values(&self, max_count: usize) -> Option<Vec<Value>> {
        // Only the latest bounds are paired, which keeps this quick on a term that has thousands.
        let pairs = self.lower.iter().rev().take(8).flat_map(|low| {
            self.upper
                .iter()
                .rev()
                .take(8)
                .filter(|high| high.order == low.order)
                .map(move |high| (low, high))
        });
        pairs
            .filter_map(|(low, high)| between(low, high, max_count))
            .min_by_key(Vec::len)
    }
}

fn between(low: &Bound, high: &Bound, max_count: usize) -> Option<Vec<Value>> {
    let number = |bound: &Bound| match (&bound.value, bound.order) {
        (Value::Int(number), _) => Some(number.clone()),
        (Value::BitVec(width, bits), Order::Signed) => Some(signed(*width, bits)),
        (Value::BitVec(_, bits), _) => Some(BigInt::from(bits.clone())),
        _ => None,
    };
    if let (Some(first), Some(last)) = (number(low), number(high)) {
        let first = first + u8::from(low.strict);
        let count = (last + u8::from(!high.strict) - &first).max(BigInt::ZERO);
        let count = usize::try_from(count)
            .ok()
            .filter(|&count| count <= max_count)?;
        let value = |step| match low.value {
            Value::BitVec(width, _) => wrap(width, &first + step),
            _ => Value::Int(&first + step),
        };
        return Some((0..count).map(value).collect());
    }
    // In the other orders, only equal bounds leave few values.
    if low.value != high.value {
        return None;
    }
    Some(match &low.value {
        Value::Float(format, bits) => {
            let minus_zero = BigUint::from(1u8) << (format.exponent + format.significand - 1);
            let zeros = [BigUint::ZERO, minus_zero];
            if zeros.contains(bits) {
                zeros.map(|zero| Value::Float(*format, zero)).into()
            } else {
                vec![low.value.clone()]
            }
        }
        only => vec![only.clone()],
    })
}
