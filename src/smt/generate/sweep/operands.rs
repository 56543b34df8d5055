//! Draws the values of operands: boundary values of their own sort, values related to the other operands, and numbers
//! at which another sort of the term ends or rounds.

use super::Sweep;
use crate::smt::eval::Evaluator;
use crate::smt::{Format, Head, Interpretation, Op, Program, Rounding, Sort, Value, boundary};
use num_bigint::BigInt;
use num_rational::BigRational;
use num_traits::One;

/// The other values and sorts in the term for which a value is drawn.
#[derive(Clone, Default)]
pub struct OperandContext {
    pub values: Vec<Value>,
    pub sorts: Vec<Sort>,
}

impl Sweep<'_, '_> {
    /// One of the sort's boundary values. `simplest` favours those that rewrite rules know: zero, one, all ones and so on.
    pub(super) fn boundary_value(&mut self, sort: &Sort, simplest: bool) -> Option<Value> {
        let program = &self.builder.program;
        let values = self
            .boundary_values
            .entry(sort.clone())
            .or_insert_with(|| boundary::values(program, sort));
        let last = values.len().checked_sub(1)?;
        let place = if simplest {
            self.builder.choices.log_within(0..=last)
        } else {
            self.builder.choices.within(0..=last)
        };
        Some(values[place].clone())
    }

    /// A value for an operand: one related to the rest of the term, a boundary value, or a random one.
    pub(super) fn operand_value(&mut self, sort: &Sort, around: &OperandContext) -> Option<Value> {
        let drawn = match self.builder.choices.below(10) {
            0..=2 => self.related(sort, around),
            3..=5 => self
                .number_near_a_limit(sort, around)
                .and_then(|number| self.with_number(sort, number)),
            _ => None,
        };
        match drawn {
            Some(value) => Some(value),
            None if self.builder.choices.chance(0.6) => self.boundary_value(sort, false),
            None => self.builder.values().of(sort),
        }
    }

    /// The value of another operand of this sort, its neighbour or its negation. For strings and sequences it may be a
    /// part or a repetition.
    fn related(&mut self, sort: &Sort, around: &OperandContext) -> Option<Value> {
        let is_alike = |value: &&Value| match value {
            Value::Seq(_) => matches!(sort, Sort::Seq(_)),
            _ => value.literal_sort().as_ref() == Some(sort),
        };
        let other = (*self
            .builder
            .choices
            .pick(&Vec::from_iter(around.values.iter().filter(is_alike)))?)
        .clone();
        let choices = &mut *self.builder.choices;
        let mut places = |length: usize| {
            let start = choices.within(0..=length);
            let part = start..choices.within(start..=length);
            Vec::from_iter(
                choices
                    .one_of([0..0, 0..0, 0..length])
                    .chain(part)
                    .chain(choices.one_of([0..0, 0..0, 0..length]))
                    .take(12),
            )
        };
        let other = match other {
            Value::String(text) => {
                Value::String(places(text.len()).into_iter().map(|at| text[at]).collect())
            }
            // Only a term with one sort of sequence is sure to have elements that fit.
            Value::Seq(_)
                if around
                    .sorts
                    .iter()
                    .any(|own| matches!(own, Sort::Seq(_)) && own != sort) =>
            {
                return None;
            }
            Value::Seq(items) => Value::Seq(
                places(items.len())
                    .into_iter()
                    .map(|at| items[at].clone())
                    .collect(),
            ),
            other if choices.chance(0.3) => {
                let negations = [Op::Neg, Op::BvNeg, Op::FpNeg].into_iter();
                negations
                    .filter_map(|op| computed(op, [0, 0], std::slice::from_ref(&other)))
                    .next()
                    .unwrap_or(other)
            }
            other => other,
        };
        Some(if self.builder.choices.coin() {
            self.builder.values().near(other)
        } else {
            other
        })
    }

    /// A number at which one of the term's other sorts overflows or rounds, or near the length of one of its words.
    fn number_near_a_limit(&mut self, own: &Sort, around: &OperandContext) -> Option<BigRational> {
        let others =
            Vec::from_iter(around.sorts.iter().filter(|sort| {
                *sort != own && **sort != Sort::Bool && **sort != Sort::RoundingMode
            }));
        let whole = |number: BigInt| BigRational::from(number);
        match *self.builder.choices.pick(&others)? {
            // A finer format has the ties of this one, and the numbers just beyond its range.
            &Sort::Float(Format {
                exponent: exponent @ ..=11,
                significand,
            }) => {
                let coarse = self.operand_value(
                    &Sort::Float(Format {
                        exponent,
                        significand,
                    }),
                    &OperandContext::default(),
                )?;
                let finer = Format {
                    exponent: exponent + 1,
                    significand: significand + self.builder.choices.one_of([1, 1, 2, 9]),
                };
                let same = computed(
                    Op::FpFromFp,
                    [finer.exponent, finer.significand],
                    &[Value::Rounding(Rounding::Up), coarse],
                )?;
                let drawn = if self.builder.choices.chance(0.7) {
                    Some(self.builder.values().near(same))
                } else {
                    self.builder.values().of(&Sort::Float(finer))
                };
                let Value::Real(number) = computed(Op::FpToReal, [0, 0], &[drawn?])? else {
                    return None;
                };
                Some(number)
            }
            &Sort::BitVec(width) => {
                let choices = &mut *self.builder.choices;
                let power = whole(BigInt::one() << (width - choices.below(2) as u32))
                    * whole(choices.one_of([1, 1, -1, 0]).into());
                Some(
                    power
                        + BigRational::new(
                            choices.one_of([0, 0, -4, -4, 4, -2, 2, -1, -6]).into(),
                            4.into(),
                        ),
                )
            }
            Sort::String | Sort::Seq(_) => {
                let lengths = around.values.iter().filter_map(|value| match value {
                    Value::String(text) => Some(text.len()),
                    Value::Seq(items) => Some(items.len()),
                    _ => None,
                });
                let longest = lengths.max().unwrap_or(3);
                Some(whole(
                    BigInt::from(self.builder.choices.within(0..=longest + 2)) - 1,
                ))
            }
            _ => None,
        }
    }

    /// The value of a numeric sort that is nearest to the number.
    fn with_number(&mut self, sort: &Sort, number: BigRational) -> Option<Value> {
        let integer = Value::Int(number.round().to_integer());
        match sort {
            Sort::Real => Some(Value::Real(number)),
            Sort::Int => Some(integer),
            Sort::BitVec(width) => computed(Op::IntToBv, [*width, 0], &[integer]),
            Sort::Float(format) => {
                let mode = Value::Rounding(self.builder.choices.one_of(Rounding::ALL));
                computed(
                    Op::FpFromReal,
                    [format.exponent, format.significand],
                    &[mode, Value::Real(number)],
                )
            }
            _ => None,
        }
    }
}

/// An operator's result on literals; `None` if it does not take them, or the result is unspecified.
fn computed(op: Op, indices: [u32; 2], operands: &[Value]) -> Option<Value> {
    let mut program = Program::default();
    let operands = operands
        .iter()
        .map(|value| program.literal(value.clone()))
        .collect::<Option<Vec<_>>>()?;
    let term = program.add(Head::Op(op, indices), &operands, None)?;
    Evaluator::default().value(&program, &Interpretation::default(), term)
}
