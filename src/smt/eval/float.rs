//! Evaluates the operators on floating-point numbers, in any format and rounding mode.

use super::MAX_BITS;
use super::apply::Outcome;
use super::bits::{fits_signed, signed, wrap};
use super::rounding::Float::{Finite, Infinite, Nan};
use super::rounding::{Dyadic, Float};
use crate::smt::{Format, Op, Rounding, Sort, Value};
use num_bigint::{BigInt, BigUint};
use num_rational::BigRational;
use num_traits::One;
use std::cmp::Ordering;

/// Applies an operator whose result has this sort.
pub fn apply(op: Op, sort: &Sort, operands: &[&Value]) -> Option<Outcome> {
    let (mode, operands) = match operands {
        [Value::Rounding(mode), rest @ ..] => (*mode, rest),
        _ => (Rounding::NearestEven, operands),
    };
    let value = match (op, sort, operands) {
        (Op::FpMin | Op::FpMax, _, &[a, b]) => match compare(a, b) {
            None => if matches!(decode(a)?, Nan) { b } else { a }.clone(),
            Some(Ordering::Equal) if a != b => return Some(Outcome::EitherOperand),
            Some(order) => if order.is_lt() == (op == Op::FpMin) {
                a
            } else {
                b
            }
            .clone(),
        },
        (_, Sort::Float(format), _) if u64::from(format.significand) > MAX_BITS => return None,
        (_, Sort::Float(format), [Value::Float(..), ..]) => {
            let floats = operands
                .iter()
                .map(|operand| decode(operand))
                .collect::<Option<Vec<_>>>()?;
            compute(op, *format, mode, &floats)?.round(*format, mode)
        }
        (_, Sort::Float(format), _) => convert(op, *format, mode, operands)?,
        (_, Sort::Bool, _) => Value::Bool(predicate(op, operands)?),
        (_, Sort::BitVec(width), [a]) => {
            return to_bits(op == Op::FpToSbv, *width, mode, decode(a)?);
        }
        (_, _, [a]) => {
            let Finite(number) = decode(a)? else {
                return Some(Outcome::Unspecified);
            };
            Value::Real(to_real(&number)?)
        }
        _ => return None,
    };
    Some(Outcome::Is(value))
}

fn decode(value: &Value) -> Option<Float> {
    let Value::Float(format, bits) = value else {
        return None;
    };
    Float::decode(*format, bits)
}

fn is_negative(float: &Float) -> bool {
    matches!(
        float,
        Infinite(true) | Finite(Dyadic { negative: true, .. })
    )
}

fn is_zero(float: &Float) -> bool {
    matches!(float, Finite(number) if number.is_zero())
}

fn with_sign(float: &Float, negative: bool) -> Float {
    match float {
        Nan => Nan,
        Infinite(_) => Infinite(negative),
        Finite(number) => Finite(Dyadic {
            negative,
            ..number.clone()
        }),
    }
}

/// Compares two floats as IEEE 754 does. Gives `None` if either is NaN.
fn compare(a: &Value, b: &Value) -> Option<Ordering> {
    let rank = |value: &Value| {
        let Value::Float(format, bits) = value else {
            return None;
        };
        let mut magnitude = BigInt::from(bits.clone());
        let sign = u64::from(format.exponent + format.significand - 1);
        magnitude.set_bit(sign, false);
        (!matches!(decode(value)?, Nan)).then(|| {
            if bits.bit(sign) {
                -magnitude
            } else {
                magnitude
            }
        })
    };
    Some(rank(a)?.cmp(&rank(b)?))
}

fn predicate(op: Op, operands: &[&Value]) -> Option<bool> {
    let chain = |holds: fn(Ordering) -> bool| {
        operands
            .windows(2)
            .all(|pair| compare(pair[0], pair[1]).is_some_and(holds))
    };
    let Value::Float(format, bits) = operands[0] else {
        return None;
    };
    let float = Float::decode(*format, bits)?;
    let digits = if let Finite(number) = &float {
        number.digits.bits()
    } else {
        0
    };
    Some(match op {
        Op::FpLeq => chain(Ordering::is_le),
        Op::FpLt => chain(Ordering::is_lt),
        Op::FpGeq => chain(Ordering::is_ge),
        Op::FpGt => chain(Ordering::is_gt),
        Op::FpEq => chain(Ordering::is_eq),
        Op::FpIsNormal => digits == u64::from(format.significand),
        Op::FpIsSubnormal => (1..u64::from(format.significand)).contains(&digits),
        Op::FpIsZero => is_zero(&float),
        Op::FpIsInfinite => matches!(float, Infinite(_)),
        Op::FpIsNaN => matches!(float, Nan),
        Op::FpIsNegative => is_negative(&float),
        Op::FpIsPositive => !matches!(float, Nan) && !is_negative(&float),
        _ => return None,
    })
}

/// The result of an arithmetic operator, before it is rounded.
fn compute(op: Op, format: Format, mode: Rounding, operands: &[Float]) -> Option<Float> {
    let precision = format.significand;
    let add = |a: &Float, b: &Float| match (a, b) {
        (Nan, _) | (_, Nan) => Nan,
        (Infinite(a), Infinite(b)) if a != b => Nan,
        (Infinite(negative), _) | (_, Infinite(negative)) => Infinite(*negative),
        (Finite(a), Finite(b)) => Finite(a.plus(b, precision, mode)),
    };
    let multiply = |a: &Float, b: &Float| match (a, b) {
        (Finite(a), Finite(b)) => Finite(a.times(b)),
        _ if is_zero(a) || is_zero(b) => Nan,
        _ => Infinite(is_negative(a) != is_negative(b)),
    };
    Some(match (op, operands) {
        _ if operands.iter().any(|operand| matches!(operand, Nan)) => Nan,
        (Op::FpAbs, [a]) => with_sign(a, false),
        (Op::FpNeg, [a]) => with_sign(a, !is_negative(a)),
        (Op::FpAdd, [a, b]) => add(a, b),
        (Op::FpSub, [a, b]) => add(a, &with_sign(b, !is_negative(b))),
        (Op::FpMul, [a, b]) => multiply(a, b),
        (Op::FpFma, [a, b, c]) => add(&multiply(a, b), c),
        (Op::FpDiv, [Infinite(_), Infinite(_)]) => Nan,
        (Op::FpDiv, [a, b]) if is_zero(a) && is_zero(b) => Nan,
        (Op::FpDiv, [Finite(a), Finite(b)]) if !b.is_zero() => Finite(a.over(b, precision)),
        (Op::FpDiv, [a, Infinite(negative)]) => Finite(Dyadic::zero(is_negative(a) != *negative)),
        (Op::FpDiv, [a, b]) => Infinite(is_negative(a) != is_negative(b)),
        (Op::FpSqrt, [a]) if is_negative(a) && !is_zero(a) => Nan,
        (Op::FpSqrt, [Finite(a)]) => Finite(a.root(precision)),
        (Op::FpRem, [Finite(a), Finite(b)]) if !b.is_zero() => Finite(a.remainder(b)),
        (Op::FpRem, [a @ Finite(_), Infinite(_)]) => a.clone(),
        (Op::FpRem, _) => Nan,
        (Op::FpRoundToIntegral, [Finite(a)]) if a.exponent < 0 => {
            let whole = Dyadic {
                negative: a.negative,
                digits: a.multiples(0, mode),
                exponent: 0,
            };
            // IEEE 754 has no format so narrow that the integer overflows, and does not say what happens then.
            (whole.top() <= 1 << (format.exponent - 1)).then_some(Finite(whole))?
        }
        (Op::FpSqrt | Op::FpRoundToIntegral | Op::FpFromFp, [a]) => a.clone(),
        _ => return None,
    })
}

fn convert(op: Op, format: Format, mode: Rounding, operands: &[&Value]) -> Option<Value> {
    use Value::BitVec;
    let exact = match (op, operands) {
        (
            Op::FpFromParts,
            [
                BitVec(_, sign),
                BitVec(_, exponent),
                BitVec(width, fraction),
            ],
        ) => {
            return Some(Value::float(
                format,
                (((sign << format.exponent) | exponent) << *width) | fraction,
            ));
        }
        (Op::FpFromBits, [BitVec(_, bits)]) => return Some(Value::float(format, bits.clone())),
        (Op::FpFromSbv, [BitVec(width, bits)]) => Dyadic::integer(&signed(*width, bits)),
        (Op::FpFromUbv, [BitVec(_, bits)]) => Dyadic::integer(&bits.clone().into()),
        (Op::FpFromReal, [Value::Real(real)]) => {
            Dyadic::integer(real.numer()).over(&Dyadic::integer(real.denom()), format.significand)
        }
        _ => return None,
    };
    Some(Finite(exact).round(format, mode))
}

fn to_bits(is_signed: bool, width: u32, mode: Rounding, float: Float) -> Option<Outcome> {
    let number = match float {
        Finite(number) if number.is_zero() || number.top() <= i128::from(width) => number,
        _ => return Some(Outcome::Unspecified),
    };
    let whole = number.with_sign(number.multiples(0, mode));
    let below_zero = number.negative && !number.is_zero();
    if !is_signed && below_zero && whole.bits() == 0 {
        // The standard's text calls every negative number out of range; solvers round first.
        return None;
    }
    let fits = if is_signed {
        fits_signed(width, &whole)
    } else {
        !below_zero && whole.bits() <= width.into()
    };
    Some(if fits {
        Outcome::Is(wrap(width, whole))
    } else {
        Outcome::Unspecified
    })
}

fn to_real(number: &Dyadic) -> Option<BigRational> {
    let Some(zeros) = number.digits.trailing_zeros() else {
        return Some(BigRational::default());
    };
    let odd = number.with_sign(&number.digits >> zeros);
    let exponent = number.exponent + i128::from(zeros);
    let scale = (exponent.abs() <= MAX_BITS.into())
        .then(|| BigInt::from(BigUint::one() << exponent.abs()))?;
    Some(if exponent < 0 {
        BigRational::new_raw(odd, scale)
    } else {
        (odd * scale).into()
    })
}
