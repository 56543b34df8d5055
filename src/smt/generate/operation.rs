//! Makes an application of any operator in the table. The sort that is wanted and the operator's signature decide the
//! indices and the sorts of the operands.

use super::Builder;
use super::circuits::circuit_size;
use crate::smt::signature::{admits, determined, is_variable, place};
use crate::smt::{Feature, Head, Op, Operands, Sort, TermId, Ty, Value};
use num_traits::Zero;

/// Whether `op` can have a result of this sort.
pub fn can_return(op: Op, sort: &Sort) -> bool {
    let place = match (op, op.info().result) {
        (Op::ConstArray, _) => Ty::Array,
        (Op::SeqEmpty | Op::SeqUnit, _) => Ty::Seq,
        (Op::BvComp | Op::BvRedAnd | Op::BvRedOr, _) => return *sort == Sort::BitVec(1),
        (
            Op::FpFromParts
            | Op::FpFromBits
            | Op::FpFromFp
            | Op::FpFromReal
            | Op::FpFromSbv
            | Op::FpFromUbv,
            _,
        ) => Ty::Fp,
        (_, Ty::Computed) => Ty::Bv,
        (_, place) => place,
    };
    fits(place, sort)
}

/// Whether `op` can have an operand of this sort.
pub fn can_take(op: Op, sort: &Sort) -> bool {
    op.info().operands.iter().any(|&place| fits(place, sort))
}

/// Whether a term of `sort` can stand in `place`. Solvers take regular expressions only in the places made for them.
fn fits(place: Ty, sort: &Sort) -> bool {
    if *sort == Sort::RegLan {
        place == Ty::Re
    } else {
        admits(place, sort)
    }
}

/// The indices and operand sorts of one application of an operator.
pub struct Signature {
    pub indices: [u32; 2],
    pub operands: Vec<Sort>,
    /// The sort that the variable of the operator's signature stands for, if it has one.
    pub variable: Option<Sort>,
}

impl Builder<'_, '_> {
    /// An application of `op` with sort `result`. Each of `given` becomes an operand if a place is left for its
    /// sort; the other operands are terms of at most `depth`.
    pub fn operation(
        &mut self,
        op: Op,
        result: &Sort,
        given: &[TermId],
        depth: usize,
    ) -> Option<TermId> {
        let Signature {
            indices,
            operands: sorts,
            variable,
        } = self.signature(op, result, given)?;
        if !self.spend_circuit_budget(op, variable.as_ref().unwrap_or(result)) {
            return None;
        }
        let mut given = given.to_vec();
        let mut operands = Operands::new();
        for (position, sort) in sorts.iter().enumerate() {
            operands.push(
                self.literal_operand(op, position, sort)
                    .or_else(|| self.operand(sort, &mut given, depth))?,
            );
        }
        if op.info().variadic && !matches!(op, Op::Div | Op::IntDiv) {
            self.choices.shuffle(&mut operands);
        }
        self.add(Head::Op(op, indices), &operands, Some(result))
            .filter(|&term| self.program[term].sort == *result)
    }

    /// Draws the indices and operand sorts of an application with sort `result`, to suit the terms in `given`.
    pub fn signature(&mut self, op: Op, result: &Sort, given: &[TermId]) -> Option<Signature> {
        let variable = self.signature_variable(op, result, given)?;
        let info = op.info();
        let mut count = info.operands.len();
        if info.variadic
            && op != Op::Concat
            && !variable
                .as_ref()
                .is_some_and(|sort| self.only_differences(sort))
        {
            count += if count == 1 {
                self.choices.within(1..=6)
            } else {
                self.choices.one_of([0, 0, 0, 0, 0, 0, 1, 1, 2])
            };
        }
        let (indices, operands) = match self.indices_for_width(op, result, variable.as_ref()) {
            Some(sized) => sized,
            None => {
                let sorts =
                    (0..count).map(|position| determined(place(op, position)?, variable.as_ref()));
                (
                    self.indices(op, result, count),
                    sorts.collect::<Option<_>>()?,
                )
            }
        };
        Some(Signature {
            indices,
            operands,
            variable,
        })
    }

    /// The sort that the signature's sort variable stands for. It is `Some(None)` if the signature has no variable,
    /// and `None` if no sort fits.
    fn signature_variable(
        &mut self,
        op: Op,
        result: &Sort,
        given: &[TermId],
    ) -> Option<Option<Sort>> {
        let info = op.info();
        if let (Op::SeqUnit, Sort::Seq(element)) = (op, result) {
            return Some(Some(Sort::clone(element)));
        }
        if is_variable(info.result) || info.result == Ty::Stated {
            return Some(Some(result.clone()));
        }
        let Some(&place) = info
            .operands
            .iter()
            .find(|&&place| is_variable(place) || place == Ty::AnyBv)
        else {
            return Some(None);
        };
        let suits = |sort: &Sort| {
            fits(place, sort)
                && (info.result != Ty::Element
                    || determined(Ty::Element, Some(sort)).as_ref() == Some(result))
        };
        given
            .iter()
            .map(|&term| self.sort_of(term))
            .find(suits)
            .or_else(|| self.sort_where(suits))
            .map(Some)
    }

    /// The indices and operand sorts for an operator whose result's width decides those of its operands; `None` for
    /// any other operator. `hint` is the preferred sort of an operand.
    fn indices_for_width(
        &mut self,
        op: Op,
        result: &Sort,
        hint: Option<&Sort>,
    ) -> Option<([u32; 2], Vec<Sort>)> {
        let hint = hint?.width()?;
        let mut below = |bound: u32| self.choices.below(bound as usize) as u32;
        let (indices, widths) = match (op, result) {
            (Op::Extract, &Sort::BitVec(width)) => {
                let whole = if hint >= width {
                    hint
                } else {
                    width + below(4)
                };
                let low = below(whole - width + 1);
                ([low + width - 1, low], vec![whole])
            }
            (Op::ZeroExtend | Op::SignExtend, &Sort::BitVec(width)) => {
                let part = if hint < width {
                    hint
                } else {
                    width - below(width)
                };
                ([width - part, 0], vec![part])
            }
            (Op::Repeat, &Sort::BitVec(width)) => {
                let part = [hint, width / 2, width / 3]
                    .into_iter()
                    .find(|&part| part > 0 && width % part == 0)
                    .unwrap_or(1);
                ([width / part, 0], vec![part])
            }
            (Op::Concat, &Sort::BitVec(width @ 2..)) => {
                let part = if hint < width {
                    hint
                } else {
                    1 + below(width - 1)
                };
                let third = below(width - part) * below(2);
                (
                    [0, 0],
                    [part, width - part - third, third]
                        .into_iter()
                        .filter(|&part| part > 0)
                        .collect(),
                )
            }
            (Op::FpFromParts, Sort::Float(format)) => {
                ([0, 0], vec![1, format.exponent, format.significand - 1])
            }
            (Op::FpFromBits, Sort::Float(format)) => (
                [format.exponent, format.significand],
                vec![format.exponent + format.significand],
            ),
            _ => return None,
        };
        Some((indices, widths.into_iter().map(Sort::BitVec).collect()))
    }

    /// Random indices for an application with this result and this many operands.
    fn indices(&mut self, op: Op, result: &Sort, operands: usize) -> [u32; 2] {
        let mut within =
            |low: u32, high: u32| self.choices.within(low as usize..=high as usize) as u32;
        match (op, result) {
            _ if op.info().indices == 0 => [0, 0],
            (Op::RotateLeft | Op::RotateRight, Sort::BitVec(width)) => [within(0, 2 * width), 0],
            (_, Sort::BitVec(width)) => [*width, 0],
            (_, Sort::Float(format)) => [format.exponent, format.significand],
            (Op::Divisible, _) => [within(1, 8), 0],
            (Op::ReLoop, _) => [within(0, 3), within(0, 4)],
            _ => [within(0, (operands as u32).max(3)), 0],
        }
    }

    /// A literal for a place where the logic or the solver takes no other term.
    pub fn required_literal(&mut self, op: Op, position: usize, sort: &Sort) -> Option<TermId> {
        match (op, position) {
            (Op::Mul, 1..) if !self.swarm.logic.nonlinear => self.constant(sort),
            (Op::Div | Op::IntDiv | Op::Mod | Op::Rem, 1..) if !self.swarm.logic.nonlinear => {
                match self.values().of(sort)? {
                    Value::Int(number) if number.is_zero() => self.number(sort, 2),
                    Value::Real(number) if number.is_zero() => self.number(sort, 2),
                    value => self.literal(value),
                }
            }
            (Op::ReRange, _) if !self.supports(Feature::AnyRegexTerm) => self.character(),
            _ => None,
        }
    }

    /// A literal where one is required, and at times where another term would make the test much slower.
    fn literal_operand(&mut self, op: Op, position: usize, sort: &Sort) -> Option<TermId> {
        self.required_literal(op, position, sort)
            .or_else(|| match (op, position) {
                (Op::Mul, 1..) if position > 1 || self.choices.chance(0.3) => self.constant(sort),
                (Op::Div | Op::IntDiv | Op::Mod | Op::Rem, 1..) if self.choices.chance(0.6) => {
                    self.constant(sort)
                }
                (Op::Power, 1) if self.choices.chance(0.8) => {
                    let exponent = self.choices.one_of([2, 2, 2, 3, 1, 0, -1, 4]);
                    self.number(sort, exponent)
                }
                (Op::ReRange, _) if self.choices.chance(0.8) => self.character(),
                // Other places take a literal one time in five. Solvers seldom decide a language that is made of
                // variables alone.
                (Op::StrToRe | Op::ConstArray, _) if self.choices.coin() => self.constant(sort),
                _ => None,
            })
    }

    fn character(&mut self) -> Option<TermId> {
        let character = self.values().character();
        self.literal(Value::String(vec![character]))
    }

    /// Takes the size of the circuit for `op` on this sort from the test's budget. False if too little is left.
    fn spend_circuit_budget(&mut self, op: Op, sort: &Sort) -> bool {
        if !self.swarm.limits_circuits {
            return !matches!((op, sort), (Op::FpRem, Sort::Float(format)) if format.exponent > 8);
        }
        let left = self.circuit_budget.checked_sub(circuit_size(op, sort));
        left.map(|left| self.circuit_budget = left).is_some()
    }

    /// The term cut down, or extended, to `width` bits.
    pub fn coerce(&mut self, term: TermId, width: u32) -> Option<TermId> {
        let own = self.program[term].sort.width()?;
        let op = if own > width {
            Op::Extract
        } else {
            self.choices.one_of([Op::ZeroExtend, Op::SignExtend])
        };
        if own == width {
            Some(term)
        } else {
            self.operation(op, &Sort::BitVec(width), &[term], 0)
        }
    }

    /// A sort that `op` can give when `operand` is among its operands.
    pub fn result_for(&mut self, op: Op, operand: &Sort) -> Option<Sort> {
        let info = op.info();
        let max = self.swarm.max_width;
        let mut within = |low: u32, high: u32| {
            (low <= high).then(|| self.choices.within(low as usize..=high as usize) as u32)
        };
        match (op, operand) {
            (Op::Extract, &Sort::BitVec(width)) => within(1, width).map(Sort::BitVec),
            (Op::Concat, &Sort::BitVec(width)) => within(width + 1, max).map(Sort::BitVec),
            (Op::ZeroExtend | Op::SignExtend, &Sort::BitVec(width)) => {
                within(width, max).map(Sort::BitVec)
            }
            (Op::Repeat, &Sort::BitVec(width)) => {
                within(1, max / width).map(|times| Sort::BitVec(width * times))
            }
            (Op::BvComp | Op::BvRedAnd | Op::BvRedOr, _) => Some(Sort::BitVec(1)),
            _ if is_variable(info.result) && fits(info.result, operand) => Some(operand.clone()),
            _ => determined(
                info.result,
                Some(operand).filter(|_| info.result == Ty::Element),
            )
            .or_else(|| self.sort_where(|sort| can_return(op, sort))),
        }
    }
}
