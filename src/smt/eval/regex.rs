//! Evaluates regular expressions. Inside the evaluator one is a `Value::Member`, numbered by its place in `Regexes`.
//!
//! Matching finds, for an expression and a start, the set of all ends. That makes complement as easy as union.

use crate::smt::{Op, Value};
use num_bigint::BigUint;
use num_traits::{One, Zero};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeSet;

/// Matching recurses on an expression, so a deeper one is left undetermined.
const MAX_DEPTH: u32 = 256;
/// The steps that matching one string may take.
const FUEL: usize = 100_000;
/// Two languages are compared on this many words, each made of two pieces from their expressions.
const MAX_WORDS: usize = 64;
/// Longer pieces are not used in those words.
const MAX_PIECE_LENGTH: usize = 16;

/// An expression. Its parts are positions in `Regexes`.
enum Regex {
    Word(Vec<u32>),
    Range(u32, u32),
    Anything,
    Concat(Vec<u32>),
    Union(Vec<u32>),
    Intersection(Vec<u32>),
    Complement(u32),
    Loop { part: u32, min: u32, max: u32 },
}

/// The expressions that have been built, each with its depth.
#[derive(Default)]
pub struct Regexes(Vec<(Regex, u32)>);

impl Regexes {
    pub fn build(&mut self, op: Op, [low, high]: [u32; 2], operands: &[&Value]) -> Option<Value> {
        let parts: Vec<u32> = operands
            .iter()
            .filter_map(|operand| number(operand))
            .collect();
        let depth = 1 + parts
            .iter()
            .map(|&part| self.0[part as usize].1)
            .max()
            .unwrap_or(0);
        let regex = match (op, operands) {
            _ if depth > MAX_DEPTH => return None,
            (Op::StrToRe, [Value::String(word)]) => Regex::Word(word.clone()),
            (Op::ReRange, [Value::String(first), Value::String(last)]) => {
                match (&first[..], &last[..]) {
                    ([first], [last]) => Regex::Range(*first, *last),
                    _ => Regex::Union(Vec::new()),
                }
            }
            (Op::ReAll, _) => Regex::Anything,
            (Op::ReAllChar, _) => Regex::Range(0, u32::MAX),
            (Op::ReConcat, _) => Regex::Concat(parts),
            (Op::ReNone | Op::ReUnion, _) => Regex::Union(parts),
            (Op::ReInter, _) => Regex::Intersection(parts),
            (Op::ReDiff, _) => {
                self.0.push((Regex::Complement(parts[1]), depth));
                Regex::Intersection(vec![parts[0], self.0.len() as u32 - 1])
            }
            (Op::ReComp, _) => Regex::Complement(parts[0]),
            (Op::ReStar, _) => Regex::Loop {
                part: parts[0],
                min: 0,
                max: u32::MAX,
            },
            (Op::RePlus, _) => Regex::Loop {
                part: parts[0],
                min: 1,
                max: u32::MAX,
            },
            (Op::ReOpt, _) => Regex::Loop {
                part: parts[0],
                min: 0,
                max: 1,
            },
            (Op::RePower, _) => Regex::Loop {
                part: parts[0],
                min: low,
                max: low,
            },
            (Op::ReLoop, _) => Regex::Loop {
                part: parts[0],
                min: low,
                max: high,
            },
            _ => return None,
        };
        self.0.push((regex, depth));
        Some(Value::Member(self.0.len() as u32 - 1))
    }

    /// Whether some short word, with no character beyond `last`, is in one language and not in the other.
    pub fn differ(&self, a: &Value, b: &Value, last: u32) -> bool {
        let (Some(a), Some(b)) = (number(a), number(b)) else {
            return false;
        };
        let mut pieces = BTreeSet::from([Vec::new(), vec![last]]);
        self.collect_pieces(a, &mut pieces, &mut FxHashSet::default());
        self.collect_pieces(b, &mut pieces, &mut FxHashSet::default());
        pieces.retain(|piece| {
            piece.len() <= MAX_PIECE_LENGTH && piece.iter().all(|&code| code <= last)
        });
        let pairs = pieces.iter().flat_map(|first| {
            pieces
                .iter()
                .map(move |second| [&first[..], second].concat())
        });
        pairs.take(MAX_WORDS).any(|word| {
            let mut matcher = self.matcher(&word);
            let mut holds = |regex| {
                matcher
                    .ends(regex, 0)
                    .map(|ends| ends.bit(word.len() as u64))
            };
            matches!((holds(a), holds(b)), (Some(first), Some(second)) if first != second)
        })
    }

    /// Gathers the words of an expression, and the ends of its ranges.
    fn collect_pieces(
        &self,
        regex: u32,
        pieces: &mut BTreeSet<Vec<u32>>,
        seen: &mut FxHashSet<u32>,
    ) {
        if !seen.insert(regex) {
            return;
        }
        match &self.0[regex as usize].0 {
            Regex::Word(word) => _ = pieces.insert(word.clone()),
            Regex::Range(low, high) => pieces.extend([vec![*low], vec![*high]]),
            Regex::Anything => {}
            Regex::Concat(parts) | Regex::Union(parts) | Regex::Intersection(parts) => {
                for &part in parts.iter() {
                    self.collect_pieces(part, pieces, seen);
                }
            }
            Regex::Complement(part) | Regex::Loop { part, .. } => {
                self.collect_pieces(*part, pieces, seen)
            }
        }
    }

    pub fn matcher<'a>(&'a self, text: &'a [u32]) -> Matcher<'a> {
        Matcher {
            regexes: self,
            text,
            known: FxHashMap::default(),
            fuel: FUEL,
        }
    }
}

fn number(value: &Value) -> Option<u32> {
    if let Value::Member(number) = value {
        Some(*number)
    } else {
        None
    }
}

pub struct Matcher<'a> {
    regexes: &'a Regexes,
    text: &'a [u32],
    known: FxHashMap<(u32, usize), BigUint>,
    fuel: usize,
}

impl Matcher<'_> {
    /// The positions at which a match from `start` can end, as a set of bits.
    pub fn ends(&mut self, regex: u32, start: usize) -> Option<BigUint> {
        self.fuel = self.fuel.checked_sub(1)?;
        if let Some(ends) = self.known.get(&(regex, start)) {
            return Some(ends.clone());
        }
        let rest = &self.text[start..];
        let only = |end: usize| BigUint::one() << end;
        let every = || only(start + rest.len() + 1) - only(start);
        let ends = match &self.regexes.0[regex as usize].0 {
            Regex::Word(word) if rest.starts_with(word) => only(start + word.len()),
            Regex::Range(low, high)
                if rest
                    .first()
                    .is_some_and(|code| (low..=high).contains(&code)) =>
            {
                only(start + 1)
            }
            Regex::Word(_) | Regex::Range(..) => BigUint::ZERO,
            Regex::Anything => every(),
            Regex::Concat(parts) => parts
                .iter()
                .try_fold(only(start), |starts, &part| self.advance(part, starts))?,
            Regex::Union(parts) => parts
                .iter()
                .try_fold(BigUint::ZERO, |a, &part| Some(a | self.ends(part, start)?))?,
            Regex::Intersection(parts) => parts
                .iter()
                .try_fold(every(), |a, &part| Some(a & self.ends(part, start)?))?,
            Regex::Complement(part) => every() ^ self.ends(*part, start)?,
            Regex::Loop { part, min, max } => self.repeat(*part, *min, *max, only(start))?,
        };
        self.known.insert((regex, start), ends.clone());
        Some(ends)
    }

    fn advance(&mut self, regex: u32, mut starts: BigUint) -> Option<BigUint> {
        let mut ends = BigUint::ZERO;
        while let Some(start) = starts.trailing_zeros() {
            starts.set_bit(start, false);
            ends |= self.ends(regex, start as usize)?;
        }
        Some(ends)
    }

    fn repeat(&mut self, regex: u32, low: u32, high: u32, mut ends: BigUint) -> Option<BigUint> {
        let Some(optional) = high.checked_sub(low) else {
            return Some(BigUint::ZERO);
        };
        // Further repetitions can only match the empty string.
        for _ in 0..(low as usize).min(self.text.len() + 1) {
            ends = self.advance(regex, ends)?;
        }
        let mut fresh = ends.clone();
        for _ in 0..optional {
            fresh = (self.advance(regex, fresh)? | &ends) ^ &ends;
            if fresh.is_zero() {
                break;
            }
            ends |= &fresh;
        }
        Some(ends)
    }
}
