//! Evaluates the operators on strings and sequences. A sequence is treated as a string with one
//! letter for each distinct element.

use super::apply::Outcome;
use super::regex::Regexes;
use super::{Domains, MAX_SIZE};
use crate::smt::{LAST_CHARACTER, Op, Sort, Value};
use num_bigint::BigInt;
use num_traits::{Signed, ToPrimitive};

pub fn string(op: Op, operands: &[&Value], regexes: &Regexes) -> Option<Value> {
    use Value::{Bool, Int, Member, String};
    let digit = |code: &u32| char::from_u32(*code)?.to_digit(10).map(|digit| digit as u8);
    Some(match (op, operands) {
        (Op::StrLt, [a, b]) => Bool(a < b),
        (Op::StrLe, [a, b]) => Bool(a <= b),
        (Op::StrIsDigit, [String(a)]) => Bool(a.len() == 1 && digit(&a[0]).is_some()),
        (Op::StrToCode, [String(a)]) => Int(if let [code] = a[..] {
            code.into()
        } else {
            (-1).into()
        }),
        (Op::StrFromCode, [Int(code)]) => String(
            code.to_u32()
                .filter(|&code| code <= LAST_CHARACTER)
                .into_iter()
                .collect(),
        ),
        (Op::StrToInt, [String(a)]) => {
            Int(match a.iter().map(digit).collect::<Option<Vec<u8>>>() {
                Some(digits) if !digits.is_empty() => {
                    BigInt::from_radix_be(num_bigint::Sign::Plus, &digits, 10)?
                }
                _ => (-1).into(),
            })
        }
        (Op::StrFromInt, [Int(number)]) if number.is_negative() => String(Vec::new()),
        (Op::StrFromInt, [Int(number)]) => {
            String(number.to_string().bytes().map(u32::from).collect())
        }
        (Op::StrInRe, [String(a), Member(regex)]) => {
            Bool(regexes.matcher(a).ends(*regex, 0)?.bit(a.len() as u64))
        }
        (Op::StrReplaceRe, [String(a), Member(regex), String(new)]) => {
            let mut matcher = regexes.matcher(a);
            for start in 0..=a.len() {
                if let Some(end) = matcher.ends(*regex, start)?.trailing_zeros() {
                    return Some(String([&a[..start], new, &a[end as usize..]].concat()));
                }
            }
            String(a.clone())
        }
        (Op::StrReplaceReAll, [String(a), Member(regex), String(new)]) => {
            let mut matcher = regexes.matcher(a);
            let shortest = |at| {
                Some(
                    (matcher.ends(*regex, at)? >> (at + 1))
                        .trailing_zeros()
                        .map(|n| n as usize + 1),
                )
            };
            String(replace_all(a, new, shortest)?)
        }
        _ => shared(op, operands)?,
    })
}

/// Applies an operator on sequences. `sort` is that of the first operand, or of the result if there
/// is none.
pub fn sequence(op: Op, sort: &Sort, operands: &[&Value], domains: Domains) -> Option<Outcome> {
    let element = match (op, sort, operands) {
        (Op::SeqEmpty | Op::SeqUnit, _, _) => {
            return Some(Outcome::Is(Value::Seq(
                operands.iter().copied().cloned().collect(),
            )));
        }
        (Op::SeqNth, _, [Value::Seq(elements), Value::Int(index)]) => {
            let element = index.to_usize().and_then(|index| elements.get(index));
            return Some(element.cloned().map_or(Outcome::Unspecified, Outcome::Is));
        }
        (_, Sort::Seq(element), _) => element,
        _ => return None,
    };
    let mut letters: Vec<(Value, ())> = Vec::new();
    let mut letter = |value: &Value| {
        let position = domains
            .position(element, &letters, value)?
            .unwrap_or_else(|| {
                letters.push((value.clone(), ()));
                letters.len() - 1
            });
        Some(position as u32)
    };
    let spelled = operands.iter().map(|&operand| match operand {
        Value::Seq(elements) => elements
            .iter()
            .map(&mut letter)
            .collect::<Option<_>>()
            .map(Value::String),
        other => Some(other.clone()),
    });
    let spelled: Vec<Value> = spelled.collect::<Option<_>>()?;
    Some(Outcome::Is(
        match shared(op, &spelled.iter().collect::<Vec<_>>())? {
            Value::String(word) => Value::Seq(
                word.iter()
                    .map(|&letter| letters[letter as usize].0.clone())
                    .collect(),
            ),
            other => other,
        },
    ))
}

/// The operators that strings and sequences both have.
fn shared(op: Op, operands: &[&Value]) -> Option<Value> {
    use Value::{Bool, Int, String};
    Some(match (op, operands) {
        (Op::StrConcat | Op::SeqConcat, _) => {
            let parts = operands.iter().map(|part| {
                if let String(part) = part {
                    Some(&part[..])
                } else {
                    None
                }
            });
            String(parts.collect::<Option<Vec<_>>>()?.concat())
        }
        (Op::StrLen | Op::SeqLen, [String(a)]) => Int(a.len().into()),
        (Op::StrAt | Op::SeqAt, [String(a), Int(start)]) => String(slice(a, start, &1.into())),
        (Op::StrSubstr | Op::SeqExtract, [String(a), Int(start), Int(length)]) => {
            String(slice(a, start, length))
        }
        (Op::StrPrefixOf | Op::SeqPrefixOf, [String(a), String(b)]) => Bool(b.starts_with(a)),
        (Op::StrSuffixOf | Op::SeqSuffixOf, [String(a), String(b)]) => Bool(b.ends_with(a)),
        (Op::StrContains | Op::SeqContains, [String(a), String(b)]) => {
            Bool(find(a, b, 0).is_some())
        }
        (Op::StrIndexOf | Op::SeqIndexOf, [String(a), String(b), Int(start)]) => Int(start
            .to_usize()
            .and_then(|start| find(a, b, start))
            .map_or((-1).into(), BigInt::from)),
        // Z3 does not say where the empty word last occurs.
        (Op::StrLastIndexOf | Op::SeqLastIndexOf, [String(a), String(b)]) if !b.is_empty() => {
            Int(a
                .windows(b.len())
                .rposition(|part| part == b)
                .map_or((-1).into(), BigInt::from))
        }
        (Op::StrReplaceAll | Op::SeqReplaceAll, [String(a), String(old), String(new)]) => {
            String(replace_all(a, new, |at| {
                Some((!old.is_empty() && a[at..].starts_with(old)).then_some(old.len()))
            })?)
        }
        (Op::StrReplace | Op::SeqReplace, [String(a), String(old), String(new)]) => {
            String(find(a, old, 0).map_or_else(
                || a.clone(),
                |at| [&a[..at], new, &a[at + old.len()..]].concat(),
            ))
        }
        _ => return None,
    })
}

fn slice(text: &[u32], start: &BigInt, length: &BigInt) -> Vec<u32> {
    let length = if length.is_negative() {
        0
    } else {
        length.to_usize().unwrap_or(usize::MAX)
    };
    text.iter()
        .skip(start.to_usize().unwrap_or(usize::MAX))
        .take(length)
        .copied()
        .collect()
}

fn find(text: &[u32], word: &[u32], start: usize) -> Option<usize> {
    (start..=text.len()).find(|&at| text[at..].starts_with(word))
}

/// Replaces each match, from the left. `match_at` gives the length of the match at a position,
/// which is never 0, or `Some(None)` if there is no match there, or `None` if it cannot tell.
fn replace_all(
    text: &[u32],
    new: &[u32],
    mut match_at: impl FnMut(usize) -> Option<Option<usize>>,
) -> Option<Vec<u32>> {
    let mut result = Vec::new();
    let mut at = 0;
    while at < text.len() {
        let length = match_at(at)?;
        result.extend(if length.is_some() {
            new
        } else {
            &text[at..=at]
        });
        at += length.unwrap_or(1);
        if result.len() > MAX_SIZE {
            return None;
        }
    }
    Some(result)
}
