//! Reads literals: numbers, bit-vectors, floats and strings, and the applications that only spell a
//! constant.

use super::apply::Identifier;
use super::lexer::quote;
use super::{ParseResult, Reader, limits, spelling};
use crate::smt::signature::{self, MAX_WIDTH};
use crate::smt::{LAST_CHARACTER, Sort, Value};
use num_bigint::{BigInt, BigUint};
use num_rational::BigRational;
use num_traits::{One, Zero};

fn is_digits(word: &str) -> bool {
    !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_digit())
}

pub fn rational(value: &Value) -> Option<BigRational> {
    match value {
        Value::Int(number) => Some(number.clone().into()),
        Value::Real(number) => Some(number.clone()),
        _ => None,
    }
}

/// The constant that `(name operands...)` spells: a negative number, a fraction, or a float by its fields.
pub fn fold(name: &str, operands: &[&Value]) -> Option<Value> {
    match (name, operands) {
        ("-", [Value::Int(number)]) => Some(Value::Int(-number)),
        ("-", [Value::Real(number)]) => Some(Value::Real(-number)),
        ("/", [above, below]) => {
            // A chain of divisions stays a term, or its numbers would grow without bound.
            let simple = |number: &BigRational| number.denom().bits() <= 64;
            let below = rational(below).filter(|number| simple(number) && !number.is_zero())?;
            let quotient = rational(above).filter(simple)? / below;
            (quotient.numer().bits() <= 4 * limits::DIGITS as u64).then_some(Value::Real(quotient))
        }
        (
            "fp",
            [
                Value::BitVec(1, sign),
                Value::BitVec(middle, exponent),
                Value::BitVec(low, fraction),
            ],
        ) => {
            let Sort::Float(format) = signature::float(*middle, low + 1)? else {
                return None;
            };
            Some(Value::float(
                format,
                (((sign << middle) | exponent) << low) | fraction,
            ))
        }
        _ => None,
    }
}

/// The character that `\u` and the start of `text` stand for, and how much of `text` that takes.
fn unicode_escape(text: &str) -> Option<(u32, usize)> {
    let (digits, length) = match text.strip_prefix('{') {
        Some(rest) => rest
            .bytes()
            .take(6)
            .position(|byte| byte == b'}')
            .map(|end| (&rest[..end], end + 2))?,
        None => (text.get(..4)?, 4),
    };
    hexadecimal(digits)
        .filter(|&code| code <= LAST_CHARACTER)
        .map(|code| (code, length))
}

fn hexadecimal(digits: &str) -> Option<u32> {
    u32::from_str_radix(digits, 16)
        .ok()
        .filter(|_| !digits.starts_with('+'))
}

/// The character of a string that is one `\xHH` and nothing else.
pub fn lone_byte_escape(string: &[u32]) -> Option<u32> {
    let &[0x5c, 0x78, high, low] = string else {
        return None;
    };
    let digit = |code| char::from_u32(code)?.to_digit(16);
    Some(digit(high)? * 16 + digit(low)?)
}

impl Reader<'_> {
    /// Reads a word as a literal. Gives `None` if it is none.
    pub fn word_literal(&mut self, word: &str) -> ParseResult<Option<Value>> {
        let (radix, bits_per_digit) = match word.as_bytes() {
            [b'0'..=b'9', ..] => return self.number(word).map(Some),
            // Z3 reads `-2` as a number.
            [b'-', b'0'..=b'9', ..] => return Ok(fold("-", &[&self.number(&word[1..])?])),
            [b'#', b'b', ..] => (2, 1),
            [b'#', b'x', ..] => (16, 4),
            b"true" | b"false" => return Ok(Some(Value::Bool(word == "true"))),
            _ => return Ok(spelling::rounding(word).map(Value::Rounding)),
        };
        let digits = &word[2..];
        let width = digits.len() * bits_per_digit;
        self.check_limit(width, MAX_WIDTH as usize, "bits in a bit-vector")?;
        match BigUint::parse_bytes(digits.as_bytes(), radix)
            .filter(|_| !digits.contains(['+', '_']))
        {
            Some(bits) => Ok(Some(Value::BitVec(width as u32, bits))),
            None => self
                .lexer
                .fail(format!("{} is not a bit-vector literal", quote(word))),
        }
    }

    fn number(&mut self, word: &str) -> ParseResult<Value> {
        let Some((whole, fraction)) = word.split_once('.') else {
            let number = BigInt::from(self.natural(word)?);
            return Ok(if self.mode.real_numerals {
                Value::Real(number.into())
            } else {
                Value::Int(number)
            });
        };
        if !is_digits(whole) || !(fraction.is_empty() || is_digits(fraction)) {
            return self.lexer.fail(format!("{} is not a number", quote(word)));
        }
        let fraction = fraction.trim_end_matches('0');
        let scaled = BigInt::from(self.natural(&[whole, fraction].concat())?);
        if fraction.is_empty() {
            return Ok(Value::Real(scaled.into()));
        }
        Ok(Value::Real(BigRational::new(
            scaled,
            BigInt::from(10).pow(fraction.len() as u32),
        )))
    }

    fn natural(&mut self, digits: &str) -> ParseResult<BigUint> {
        self.check_limit(digits.len(), limits::DIGITS, "digits in a number")?;
        // Reducing a fraction takes quadratic time.
        self.spend(digits.len() * digits.len() / 128, "numbers")?;
        let number = digits.parse().ok().filter(|_| is_digits(digits));
        number.ok_or_else(|| {
            self.lexer
                .error(format!("{} is not a number", quote(digits)))
        })
    }

    /// Reads `(_ bv5 8)`, `(_ +oo 8 24)`, `(_ char #x41)` and their like.
    pub fn indexed_literal(&mut self, identifier: &Identifier) -> ParseResult<Option<Value>> {
        Ok(Some(match (identifier.name, &identifier.indices[..]) {
            (name, [width]) if name.strip_prefix("bv").is_some_and(is_digits) => {
                let width = self.width(width)?;
                let mut bits = self.natural(&name[2..])?;
                if bits.bits() > u64::from(width) {
                    bits &= (BigUint::one() << width) - 1u8;
                }
                Value::BitVec(width, bits)
            }
            (name @ ("+zero" | "-zero" | "+oo" | "-oo" | "NaN"), [exponent, significand]) => {
                let format = self.format(exponent, significand)?;
                self.spend(format.significand as usize / 8, "floats")?;
                let top = if name.ends_with("oo") {
                    (1u64 << format.exponent) - 1
                } else {
                    0
                };
                let top = top | u64::from(name.starts_with('-')) << format.exponent;
                let bits = BigUint::from(top) << (format.significand - 1);
                if name == "NaN" {
                    Value::nan(format)
                } else {
                    Value::Float(format, bits)
                }
            }
            ("char", [code]) => match code.strip_prefix("#x").and_then(hexadecimal) {
                Some(code) if code <= LAST_CHARACTER => Value::String(vec![code]),
                _ => {
                    return self.lexer.fail(format!(
                        "{} is not a character from #x0 to #x2FFFF",
                        quote(code)
                    ));
                }
            },
            _ => return Ok(None),
        }))
    }

    pub fn string(&mut self, mut text: &str) -> ParseResult<Value> {
        let mut codes = Vec::with_capacity(text.len());
        while let Some(first) = text.chars().next() {
            let escape = match text.as_bytes() {
                [b'"', b'"', ..] => Some((u32::from(b'"'), 2)),
                [b'\\', b'u', ..] => {
                    unicode_escape(&text[2..]).map(|(code, length)| (code, length + 2))
                }
                [b'\\', b'x', ..] => text
                    .get(2..4)
                    .and_then(hexadecimal)
                    .and_then(|code| self.byte_escape(code)),
                _ => None,
            };
            let (code, length) = escape.unwrap_or((first.into(), first.len_utf8()));
            if code > LAST_CHARACTER {
                return self.lexer.fail(format!(
                    "the character U+{code:X} is outside SMT-LIB's alphabet"
                ));
            }
            if first == char::REPLACEMENT_CHARACTER {
                return self
                    .lexer
                    .fail("this string holds bytes that are not UTF-8: write them as \\u{...}");
            }
            if first == '\r' {
                self.warn("a carriage return in a string counts as a character, so line ends matter here: write \\u{d} or \\u{a}");
            }
            if !first.is_ascii() {
                self.warn("a character outside ASCII counts as one here, but solvers differ: write it as \\u{...}");
            }
            codes.push(code);
            text = &text[length..];
        }
        Ok(Value::String(codes))
    }

    /// The character and the length of `\xHH`, which is an escape only before SMT-LIB 2.6.
    fn byte_escape(&mut self, code: u32) -> Option<(u32, usize)> {
        if self.mode.old_standard.is_none() {
            self.warn("\\xHH is one character only as a bound of re.range, and four elsewhere: write \\u{HH}");
        }
        (self.mode.old_standard == Some(true)).then_some((code, 4))
    }
}
