//! Draws values for constants and for the witness. Most are small, so that they often coincide, or lie at a boundary
//! of their sort.

use crate::base::Choices;
use crate::smt::{Format, Interpretation, LAST_CHARACTER, Program, Rounding, Sort, Value};
use num_bigint::{BigInt, BigUint};
use num_rational::BigRational;
use num_traits::{One, Zero};

/// Draws random values of the sorts of one program.
pub struct ValueGenerator<'a, 'c> {
    pub choices: &'a mut Choices<'c>,
    pub program: &'a Program,
    pub witness: &'a Interpretation,
    /// The chance that a value is large or extreme.
    pub extreme_rate: f64,
    /// Whether characters may lie beyond 255.
    pub unicode: bool,
}

impl ValueGenerator<'_, '_> {
    /// A random value of the sort; `None` for regular expressions, and for datatypes whose smallest value is too
    /// large.
    pub fn of(&mut self, sort: &Sort) -> Option<Value> {
        self.nested(sort, 2, &mut Vec::new(), &mut 200)
    }

    /// The value itself, or one that is a small step away.
    pub fn near(&mut self, value: Value) -> Value {
        let step: i32 = self.choices.one_of([-1, 0, 1]);
        let stepped = |bits: BigUint, width: u32| {
            let modulus = BigUint::one() << width;
            (bits + &modulus + (step + 1).unsigned_abs() - 1u8) % modulus
        };
        match value {
            Value::Int(number) => Value::Int(number + step),
            Value::Real(number) => Value::Real(
                number + BigRational::new(step.into(), self.choices.one_of([1, 2, 10]).into()),
            ),
            Value::BitVec(width, bits) => Value::BitVec(width, stepped(bits, width)),
            Value::Float(format, bits) => {
                Value::float(format, stepped(bits, format.exponent + format.significand))
            }
            Value::String(mut text) => {
                match self.choices.below(5) {
                    0 => {}
                    1 => text.insert(self.choices.one_of([0, text.len()]), self.character()),
                    2 => drop(text.drain(..self.choices.within(0..=text.len()))),
                    _ => {
                        text.truncate(self.choices.within(text.len().min(1)..=text.len()));
                        let last = if self.unicode { LAST_CHARACTER } else { 255 };
                        text.last_mut()
                            .into_iter()
                            .for_each(|code| *code = code.saturating_add_signed(step).min(last));
                    }
                }
                Value::String(text)
            }
            other => other,
        }
    }

    /// A value with about `depth` levels of containers and at most `fuel` parts. `open` holds the datatypes that were
    /// entered after `depth` ran out, which are not entered again.
    fn nested(
        &mut self,
        sort: &Sort,
        depth: usize,
        open: &mut Vec<Sort>,
        fuel: &mut usize,
    ) -> Option<Value> {
        *fuel = fuel.checked_sub(1)?;
        let below = depth.saturating_sub(1);
        Some(match sort {
            Sort::Bool => Value::Bool(self.choices.coin()),
            Sort::Int => Value::Int(self.integer()),
            Sort::Real => Value::Real(self.rational()),
            Sort::BitVec(width) => Value::BitVec(*width, self.bits(*width)),
            Sort::Float(format) => self.float(*format),
            Sort::RoundingMode => Value::Rounding(self.choices.one_of(Rounding::ALL)),
            Sort::String => Value::String(self.string()),
            Sort::RegLan | Sort::Parameter(_) => return None,
            Sort::Seq(element) => {
                let length = self.choices.below(2 * depth);
                Value::Seq(
                    (0..length)
                        .map_while(|_| self.nested(element, below, open, fuel))
                        .collect(),
                )
            }
            Sort::Extension(kind, arguments) => {
                let sorts = kind.entry_sorts(arguments);
                // Two elements that hold arrays may be equal though they look different.
                let max = if self.program.holds_array(sort) {
                    0
                } else {
                    2 * depth
                };
                let mut parts = Vec::new();
                for sort in sorts
                    .iter()
                    .cycle()
                    .take(sorts.len() * self.choices.within(0..=max))
                {
                    parts.push(self.nested(sort, below, open, fuel)?);
                }
                kind.value(parts)
            }
            Sort::Array(pair) => {
                // Two indices that hold arrays may be equal though they look different.
                let max =
                    if pair.0.parts().is_empty() && self.program.constructors(&pair.0).is_empty() {
                        3
                    } else {
                        1
                    };
                let otherwise = self.nested(&pair.1, below, open, fuel)?;
                let mut exceptions: Vec<(Value, Value)> = Vec::new();
                for _ in 0..self.choices.within(0..=max.min(2 * depth)) {
                    let index = self.nested(&pair.0, below, open, fuel)?;
                    if exceptions.iter().all(|(other, _)| *other != index) {
                        exceptions.push((index, self.nested(&pair.1, below, open, fuel)?));
                    }
                }
                Value::Array(Box::new(otherwise), exceptions)
            }
            Sort::Declared(..) if self.program.constructors(sort).is_empty() => Value::Member(
                self.choices
                    .below(self.witness.universes.get(sort).map_or(1, |&n| n as usize))
                    as u32,
            ),
            Sort::Declared(..) if depth == 0 && open.contains(sort) => return None,
            Sort::Declared(..) => {
                let count = self.program.constructors(sort).len();
                let first = self.choices.below(count);
                open.extend((depth == 0).then(|| sort.clone()));
                let value = (first..first + count)
                    .map(|index| (index % count) as u32)
                    .find_map(|constructor| {
                        let sorts = self.program.fields(sort, constructor)?;
                        let fields = sorts
                            .iter()
                            .map(|field| self.nested(field, below, open, fuel));
                        Some(Value::Data(constructor, fields.collect::<Option<_>>()?))
                    });
                open.pop_if(|_| depth == 0);
                value?
            }
        })
    }

    fn integer(&mut self) -> BigInt {
        let magnitude: BigInt = if self.choices.chance(self.extreme_rate) {
            // Solvers change their representation of numbers at the sizes of machine words.
            let power =
                BigInt::one() << self.choices.one_of([7, 8, 10, 15, 16, 31, 32, 63, 64, 70]);
            power + self.choices.below(3) - 1
        } else {
            let max = self.choices.one_of([2, 4, 9, 40]);
            self.choices.log_within(0..=max).into()
        };
        if self.choices.chance(0.3) {
            -magnitude
        } else {
            magnitude
        }
    }

    fn rational(&mut self) -> BigRational {
        let denominator = if self.choices.chance(0.65) {
            BigInt::one()
        } else {
            self.integer().magnitude().clone().into()
        };
        BigRational::new(
            self.integer(),
            if denominator.is_zero() {
                2.into()
            } else {
                denominator
            },
        )
    }

    fn bits(&mut self, width: u32) -> BigUint {
        let bit = |position: u32| BigUint::one() << position;
        let ones = bit(width) - 1u8;
        let bits = match self.choices.below(14) {
            0 | 1 => BigUint::zero(),
            2 => BigUint::one(),
            3 => ones.clone(),
            4 => bit(width - 1),
            5 => bit(width - 1) - 1u8,
            6 => bit(self.choices.below(width as usize) as u32),
            7 => &ones >> self.choices.below(width as usize),
            8 => &ones << self.choices.below(width as usize),
            9 => self.choices.within(0..=width as usize + 1).into(),
            _ => BigUint::new(
                (0..width.div_ceil(32).min(16))
                    .map(|_| self.choices.word() as u32)
                    .collect(),
            ),
        };
        bits & ones
    }

    fn float(&mut self, format: Format) -> Value {
        let bias = (1u64 << (format.exponent - 1)) - 1;
        let exponent = match self.choices.below(4) {
            0 | 1 => self.bits(format.exponent),
            // Near 1, and where the numbers become integers.
            2 => (bias + self.choices.below(3) as u64)
                .saturating_sub(1)
                .into(),
            _ => (bias + self.choices.within(0..=format.significand as usize) as u64)
                .min(2 * bias)
                .into(),
        };
        let sign = BigUint::from(self.choices.coin());
        let fraction = self.bits(format.significand - 1);
        Value::float(
            format,
            (((sign << format.exponent) | exponent) << (format.significand - 1)) | fraction,
        )
    }

    pub fn character(&mut self) -> u32 {
        if self.choices.chance(self.extreme_rate) {
            let edge = self.choices.one_of([
                0,
                10,
                32,
                34,
                45,
                47,
                58,
                92,
                127,
                128,
                255,
                256,
                0xffff,
                LAST_CHARACTER,
            ]);
            return if self.unicode { edge } else { edge.min(255) };
        }
        u32::from(self.choices.one_of(*b"aaaabbbc0019AZ"))
    }

    fn string(&mut self) -> Vec<u32> {
        if self.choices.chance(0.1) {
            return self.integer().to_string().bytes().map(u32::from).collect();
        }
        let max = if self.choices.chance(self.extreme_rate) {
            12
        } else {
            3
        };
        (0..self.choices.within(0..=max))
            .map(|_| self.character())
            .collect()
    }
}
