//! Evaluates the operators on bit-vectors, all of which are total.

use crate::smt::{Op, Value};
use num_bigint::{BigInt, BigUint};
use num_integer::Integer;
use num_traits::{One, Signed, ToPrimitive, Zero};

/// Multiplying or dividing wider numbers takes too long.
const MAX_FACTOR_BITS: u64 = 1 << 16;

/// The number that has `width` bits, all set.
pub fn ones(width: u32) -> BigUint {
    (BigUint::one() << width) - 1u8
}

/// The number that the bits stand for in two's complement.
pub fn signed(width: u32, bits: &BigUint) -> BigInt {
    let number = BigInt::from(bits.clone());
    if bits.bit(u64::from(width) - 1) {
        number - (BigInt::one() << width)
    } else {
        number
    }
}

/// The low bits of a number in two's complement.
pub fn wrap(width: u32, number: BigInt) -> Value {
    Value::BitVec(width, (number & BigInt::from(ones(width))).into_parts().1)
}

pub fn fits_signed(width: u32, number: &BigInt) -> bool {
    (if number.is_negative() {
        !number
    } else {
        number.clone()
    })
    .bits()
        < u64::from(width)
}

pub fn apply(op: Op, indices: [u32; 2], operands: &[&Value]) -> Option<Value> {
    match operands {
        [Value::Int(number)] => Some(wrap(indices[0], number.clone())),
        [Value::BitVec(width, bits)] => unary(op, indices, *width, bits),
        [first, second, rest @ ..] => rest
            .iter()
            .try_fold(binary(op, first, second)?, |left, right| {
                binary(op, &left, right)
            }),
        _ => None,
    }
}

fn bit(set: bool) -> Value {
    Value::BitVec(1, BigUint::from(set))
}

fn rotate_left(width: u32, bits: &BigUint, by: u32) -> Value {
    Value::BitVec(width, ((bits << by) | (bits >> (width - by))) & ones(width))
}

fn unary(op: Op, [first, second]: [u32; 2], width: u32, a: &BigUint) -> Option<Value> {
    Some(match op {
        Op::Extract => Value::BitVec(first - second + 1, (a >> second) & ones(first - second + 1)),
        Op::Repeat => Value::BitVec(width * first, a * (ones(width * first) / ones(width))),
        Op::ZeroExtend => Value::BitVec(width + first, a.clone()),
        Op::SignExtend => wrap(width + first, signed(width, a)),
        Op::RotateLeft => rotate_left(width, a, first % width),
        Op::RotateRight => rotate_left(width, a, width - first % width),
        Op::BvNot => Value::BitVec(width, a ^ ones(width)),
        Op::BvNeg => wrap(width, -signed(width, a)),
        Op::BvRedAnd => bit(a.count_ones() == u64::from(width)),
        Op::BvRedOr => bit(!a.is_zero()),
        Op::BvNegO => Value::Bool(!fits_signed(width, &-signed(width, a))),
        Op::BvToNat => Value::Int(a.clone().into()),
        Op::SbvToInt => Value::Int(signed(width, a)),
        _ => return None,
    })
}

fn binary(op: Op, left: &Value, right: &Value) -> Option<Value> {
    let (&Value::BitVec(width, ref a), &Value::BitVec(right_width, ref b)) = (left, right) else {
        return None;
    };
    let vector = |bits: BigUint| {
        Value::BitVec(
            width,
            if bits.bits() > width.into() {
                bits & ones(width)
            } else {
                bits
            },
        )
    };
    let x = || signed(width, a);
    let y = || signed(width, b);
    let shift = || b.to_u32().map_or(width, |by| by.min(width));
    let overflows = |number: BigInt| Value::Bool(!fits_signed(width, &number));
    Some(match op {
        Op::Concat => Value::BitVec(width + right_width, (a << right_width) | b),
        Op::ExtRotateLeft => rotate_left(width, a, (b % width).to_u32()?),
        Op::ExtRotateRight => rotate_left(width, a, width - (b % width).to_u32()?),
        Op::BvAnd => vector(a & b),
        Op::BvOr => vector(a | b),
        Op::BvXor => vector(a ^ b),
        Op::BvNand => vector((a & b) ^ ones(width)),
        Op::BvNor => vector((a | b) ^ ones(width)),
        Op::BvXnor => vector(a ^ b ^ ones(width)),
        Op::BvComp => bit(a == b),
        Op::BvAdd => vector(a + b),
        Op::BvSub => wrap(width, x() - y()),
        Op::BvShl => vector(a << shift()),
        Op::BvLshr => vector(a >> shift()),
        Op::BvAshr => wrap(width, x() >> shift()),
        Op::BvUlt | Op::BvUsubO => Value::Bool(a < b),
        Op::BvUle => Value::Bool(a <= b),
        Op::BvUgt => Value::Bool(a > b),
        Op::BvUge => Value::Bool(a >= b),
        Op::BvSlt => Value::Bool(x() < y()),
        Op::BvSle => Value::Bool(x() <= y()),
        Op::BvSgt => Value::Bool(x() > y()),
        Op::BvSge => Value::Bool(x() >= y()),
        Op::BvUaddO => Value::Bool((a + b).bits() > width.into()),
        Op::BvSaddO => overflows(x() + y()),
        Op::BvSsubO => overflows(x() - y()),
        Op::BvSdivO => Value::Bool(y() == -BigInt::one() && !fits_signed(width, &-x())),
        Op::BvUdiv if b.is_zero() => vector(ones(width)),
        Op::BvSdiv if b.is_zero() => vector(if x().is_negative() {
            BigUint::one()
        } else {
            ones(width)
        }),
        Op::BvUrem | Op::BvSrem | Op::BvSmod if b.is_zero() => left.clone(),
        _ if a.bits().min(b.bits()) > MAX_FACTOR_BITS => return None,
        Op::BvMul => vector(a * b),
        Op::BvUmulO => Value::Bool((a * b).bits() > width.into()),
        Op::BvSmulO => overflows(x() * y()),
        Op::BvUdiv => vector(a / b),
        Op::BvUrem => vector(a % b),
        Op::BvSdiv => wrap(width, x() / y()),
        Op::BvSrem => wrap(width, x() % y()),
        Op::BvSmod => wrap(width, x().mod_floor(&y())),
        _ => return None,
    })
}
