//! Evaluates the operators on integers and reals.

use super::MAX_BITS;
use super::apply::Outcome;
use crate::smt::{Op, Value};
use num_bigint::BigInt;
use num_integer::Integer;
use num_rational::BigRational;
use num_traits::{Euclid, Signed, ToPrimitive, Zero};

/// Applies an operator. The caller folds `/` and `div`, so they have two operands here.
pub fn apply(op: Op, index: u32, operands: &[&Value]) -> Option<Outcome> {
    use Value::{Bool, Int, Real};
    // Values of one numeric sort are ordered as numbers.
    let chain = |holds: fn(&Value, &Value) -> bool| {
        Bool(operands.windows(2).all(|pair| holds(pair[0], pair[1])))
    };
    Some(Outcome::Is(match (op, operands) {
        (Op::Add | Op::Sub | Op::Mul, [first, rest @ ..]) => rest
            .iter()
            .try_fold((*first).clone(), |left, right| ring(op, left, right))?,
        (Op::Neg, [Int(a)]) => Int(-a),
        (Op::Neg, [Real(a)]) => Real(-a),
        (Op::Abs, [Int(a)]) => Int(a.abs()),
        (Op::Abs, [Real(a)]) => Real(a.abs()),
        (Op::Div, [_, Real(b)]) if b.is_zero() => return Some(Outcome::Unspecified),
        (Op::IntDiv | Op::Mod, [_, Int(b)]) if b.is_zero() => return Some(Outcome::Unspecified),
        (Op::Rem, [_, Int(b)]) if b.is_zero() => return Some(Outcome::SolverDefined),
        (Op::Div, [Real(a), Real(b)]) => Real(a / b),
        (Op::IntDiv, [Int(a), Int(b)]) => Int(a.div_euclid(b)),
        (Op::Mod, [Int(a), Int(b)]) => Int(a.rem_euclid(b)),
        // `rem` is Z3's extension: `mod` with the divisor's sign.
        (Op::Rem, [Int(a), Int(b)]) => Int(a.rem_euclid(b) * b.signum()),
        (Op::Power, [Real(base), Real(exponent)]) => return power(base, exponent),
        (Op::Divisible, [Int(a)]) => Bool(a.is_multiple_of(&BigInt::from(index))),
        (Op::Le, _) => chain(Value::le),
        (Op::Lt, _) => chain(Value::lt),
        (Op::Ge, _) => chain(Value::ge),
        (Op::Gt, _) => chain(Value::gt),
        (Op::ToReal, [Int(a)]) => Real(a.clone().into()),
        (Op::ToInt, [Real(a)]) => Int(a.floor().to_integer()),
        (Op::IsInt, [Real(a)]) => Bool(a.is_integer()),
        _ => return None,
    }))
}

/// The number of bits in the longer of numerator and denominator.
pub fn bits(real: &BigRational) -> u64 {
    real.numer().bits().max(real.denom().bits())
}

/// Adds, subtracts or multiplies.
fn ring(op: Op, left: Value, right: &Value) -> Option<Value> {
    use Value::{Int, Real};
    Some(match (op, left, right) {
        (_, Int(a), _) if a.bits() > MAX_BITS => return None,
        (_, Real(a), _) if bits(&a) > MAX_BITS => return None,
        (Op::Add, Int(a), Int(b)) => Int(a + b),
        (Op::Sub, Int(a), Int(b)) => Int(a - b),
        (Op::Mul, Int(a), Int(b)) => Int(a * b),
        (Op::Add, Real(a), Real(b)) => Real(a + b),
        (Op::Sub, Real(a), Real(b)) => Real(a - b),
        (Op::Mul, Real(a), Real(b)) => Real(a * b),
        _ => return None,
    })
}

/// Raises to an integer power. Roots are left undetermined.
fn power(base: &BigRational, exponent: &BigRational) -> Option<Outcome> {
    if base.is_zero() && !exponent.is_positive() {
        return exponent.is_zero().then_some(Outcome::SolverDefined);
    }
    let exponent = exponent.is_integer().then(|| exponent.numer().to_i32())??;
    (bits(base) * u64::from(exponent.unsigned_abs()) <= MAX_BITS)
        .then(|| Outcome::Is(Value::Real(base.pow(exponent))))
}
