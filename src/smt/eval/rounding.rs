//! Computes with binary fractions, and rounds them to a floating-point format. No step's cost
//! depends on the size of an exponent.

use super::bits::ones;
use crate::smt::{Format, Rounding, Value};
use num_bigint::{BigInt, BigUint, Sign};
use num_integer::Integer;
use num_traits::{One, ToPrimitive, Zero};

/// `±digits × 2^exponent`. Zero has a sign too.
#[derive(Clone, Debug)]
pub struct Dyadic {
    pub negative: bool,
    pub digits: BigUint,
    pub exponent: i128,
}

#[derive(Clone, Debug)]
pub enum Float {
    Nan,
    /// True if negative.
    Infinite(bool),
    Finite(Dyadic),
}

/// The exponent of a subnormal number's last digit.
fn least_exponent(format: Format) -> i128 {
    3 - (1 << (format.exponent - 1)) - i128::from(format.significand)
}

fn encode(format: Format, negative: bool, mut bits: BigUint) -> Value {
    bits.set_bit(
        u64::from(format.exponent + format.significand - 1),
        negative,
    );
    Value::Float(format, bits)
}

fn infinity(format: Format) -> BigUint {
    ones(format.exponent) << (format.significand - 1)
}

impl Float {
    pub fn decode(format: Format, bits: &BigUint) -> Option<Float> {
        let fraction_width = format.significand - 1;
        let negative = bits.bit(u64::from(format.exponent + fraction_width));
        let biased = ((bits >> fraction_width) & ones(format.exponent)).to_i128()?;
        let mut digits = bits & ones(fraction_width);
        if biased == (1 << format.exponent) - 1 {
            return Some(if digits.is_zero() {
                Float::Infinite(negative)
            } else {
                Float::Nan
            });
        }
        digits.set_bit(fraction_width.into(), biased != 0);
        Some(Float::Finite(Dyadic {
            negative,
            digits,
            exponent: least_exponent(format) + (biased - 1).max(0),
        }))
    }

    pub fn round(&self, format: Format, mode: Rounding) -> Value {
        let number = match self {
            Float::Nan => return Value::nan(format),
            Float::Infinite(negative) => return encode(format, *negative, infinity(format)),
            Float::Finite(number) if number.is_zero() => {
                return encode(format, number.negative, BigUint::ZERO);
            }
            Float::Finite(number) => number,
        };
        let last = (number.top() - i128::from(format.significand)).max(least_exponent(format));
        // The hidden bit, and a carry out of the digits, add themselves to the exponent.
        let steps = BigUint::from((last - least_exponent(format)).unsigned_abs());
        let bits = (steps << (format.significand - 1)) + number.multiples(last, mode);
        let inward = mode == Rounding::TowardZero
            || mode
                == if number.negative {
                    Rounding::Up
                } else {
                    Rounding::Down
                };
        encode(
            format,
            number.negative,
            bits.min(infinity(format) - u8::from(inward)),
        )
    }
}

impl Dyadic {
    pub fn integer(number: &BigInt) -> Dyadic {
        Dyadic {
            negative: number.sign() == Sign::Minus,
            digits: number.magnitude().clone(),
            exponent: 0,
        }
    }

    pub fn zero(negative: bool) -> Dyadic {
        Dyadic {
            negative,
            digits: BigUint::ZERO,
            exponent: 0,
        }
    }

    pub fn is_zero(&self) -> bool {
        self.digits.is_zero()
    }

    /// The magnitude lies below `2^top`.
    pub fn top(&self) -> i128 {
        self.exponent + i128::from(self.digits.bits())
    }

    pub fn with_sign(&self, magnitude: BigUint) -> BigInt {
        BigInt::from_biguint(
            if self.negative {
                Sign::Minus
            } else {
                Sign::Plus
            },
            magnitude,
        )
    }

    /// The magnitude in units of `2^unit`, rounded. The caller sees to it that this is not huge.
    pub fn multiples(&self, unit: i128, mode: Rounding) -> BigUint {
        let Some(zeros) = self.digits.trailing_zeros() else {
            return BigUint::ZERO;
        };
        if unit <= self.exponent {
            return &self.digits << (self.exponent - unit);
        }
        let dropped = (unit - self.exponent).min(i128::from(self.digits.bits()) + 1) as u64;
        let kept = &self.digits >> dropped;
        let half = self.digits.bit(dropped - 1);
        let more = zeros < dropped - 1;
        let outward = match mode {
            Rounding::NearestEven => half && (more || kept.is_odd()),
            Rounding::NearestAway => half,
            Rounding::Up => !self.negative && (half || more),
            Rounding::Down => self.negative && (half || more),
            Rounding::TowardZero => false,
        };
        kept + u8::from(outward)
    }

    pub fn times(&self, other: &Dyadic) -> Dyadic {
        let negative = self.negative != other.negative;
        let exponent = self.exponent + other.exponent;
        Dyadic {
            negative,
            digits: &self.digits * &other.digits,
            exponent,
        }
    }

    /// The sum. As with `over` and `root`, the result is not exact, but rounds to `precision`
    /// digits as the exact one would.
    pub fn plus(&self, other: &Dyadic, precision: u32, mode: Rounding) -> Dyadic {
        let cancelled = Dyadic::zero(if self.negative == other.negative {
            self.negative
        } else {
            mode == Rounding::Down
        });
        match (self.is_zero(), other.is_zero()) {
            (true, true) => return cancelled,
            (true, false) => return other.clone(),
            (false, true) => return self.clone(),
            (false, false) => {}
        }
        let (large, small) = if self.top() >= other.top() {
            (self, other)
        } else {
            (other, self)
        };
        // Below this, only the sign of the smaller number matters.
        let floor = large.exponent.min(large.top() - i128::from(precision)) - 4;
        let tiny = Dyadic {
            negative: small.negative,
            digits: BigUint::one(),
            exponent: floor,
        };
        let small = if small.top() < floor { &tiny } else { small };
        let exponent = large.exponent.min(small.exponent);
        let aligned = |number: &Dyadic| number.with_sign(number.multiples(exponent, mode));
        let sum = aligned(large) + aligned(small);
        if sum.is_zero() {
            cancelled
        } else {
            Dyadic {
                exponent,
                ..Dyadic::integer(&sum)
            }
        }
    }

    pub fn over(&self, divisor: &Dyadic, precision: u32) -> Dyadic {
        let shift = divisor.digits.bits() + u64::from(precision) + 2;
        let (quotient, rest) = (&self.digits << shift).div_rem(&divisor.digits);
        let exponent = self.exponent - divisor.exponent - i128::from(shift);
        sticky(
            self.negative != divisor.negative,
            quotient,
            exponent,
            !rest.is_zero(),
        )
    }

    pub fn root(&self, precision: u32) -> Dyadic {
        let shift = 2 * (i128::from(precision) + 2) + (self.exponent & 1);
        let square = &self.digits << shift;
        let root = square.sqrt();
        let inexact = &root * &root != square;
        sticky(self.negative, root, (self.exponent - shift) / 2, inexact)
    }

    /// IEEE 754's remainder, of two numbers of one format. It is exact.
    pub fn remainder(&self, divisor: &Dyadic) -> Dyadic {
        if self.is_zero() || self.top() < divisor.top() - 2 {
            return self.clone();
        }
        let exponent = self.exponent.min(divisor.exponent);
        let modulus = &divisor.digits << (divisor.exponent - exponent);
        // Working modulo twice the divisor keeps the parity of the quotient.
        let twice = &modulus << 1u8;
        let scale =
            BigUint::from(2u8).modpow(&(self.exponent - exponent).unsigned_abs().into(), &twice);
        let (parity, rest) = (&self.digits * scale % twice).div_rem(&modulus);
        let beyond = &modulus - &rest;
        if beyond < rest || (beyond == rest && parity.is_one()) {
            return Dyadic {
                negative: !self.negative,
                digits: beyond,
                exponent,
            };
        }
        Dyadic {
            negative: self.negative,
            digits: rest,
            exponent,
        }
    }
}

/// Appends a sticky bit, which is set if anything was cut off.
fn sticky(negative: bool, digits: BigUint, exponent: i128, inexact: bool) -> Dyadic {
    Dyadic {
        negative,
        digits: (digits << 1u8) + u8::from(inexact),
        exponent: exponent - 1,
    }
}
