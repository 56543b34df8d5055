//! Atoms in the shapes that solvers have special engines for, and that random terms seldom take.

use super::Builder;
use crate::smt::{Op, Sort, TermId, Value};

impl Builder<'_, '_> {
    fn number_sort(&mut self) -> Option<Sort> {
        self.sort_where(|sort| matches!(sort, Sort::Int | Sort::Real))
    }

    /// A variable, or at times a function's value, a choice or a rounded term.
    fn unknown(&mut self, sort: &Sort) -> Option<TermId> {
        let compound = self.palette.logic.linear && self.choices.chance(0.12);
        let other = if compound {
            self.compound(sort, &[], 0)
        } else {
            None
        };
        let applied = self.palette.logic.functions && self.choices.chance(0.2);
        other
            .or_else(|| {
                if applied {
                    self.application(sort, &[], 0)
                } else {
                    None
                }
            })
            .or_else(|| self.variable(sort))
    }

    fn relation(&mut self) -> Op {
        self.choices.one_of([
            Op::Le,
            Op::Le,
            Op::Ge,
            Op::Ge,
            Op::Lt,
            Op::Gt,
            Op::Eq,
            Op::Eq,
        ])
    }

    /// Compares a number with a constant, most often one at or next to its value under the witness.
    fn bounded(&mut self, term: TermId) -> Option<TermId> {
        let slack = num_bigint::BigInt::from(self.choices.one_of([0, 0, 0, 1, -1, 2, -3]));
        let bound = match self.value(term).filter(|_| self.choices.chance(0.7)) {
            Some(Value::Int(number)) => self.literal(Value::Int(number + slack)),
            Some(Value::Real(number)) => self.literal(Value::Real(number + slack)),
            _ => self.constant(&self.sort_of(term)),
        };
        let relation = self.relation();
        self.apply(relation, &[term, bound?])
    }

    /// `x - y` against a constant, or `x` against `y`.
    pub fn difference(&mut self, sort: &Sort) -> Option<TermId> {
        let sides = [self.unknown(sort)?, self.unknown(sort)?];
        if self.choices.chance(0.15) {
            let relation = self.relation();
            return self.apply(relation, &sides);
        }
        let difference = self.apply(Op::Sub, &sides)?;
        self.bounded(difference)
    }

    pub fn difference_atom(&mut self) -> Option<TermId> {
        let sort = self.number_sort()?;
        self.difference(&sort)
    }

    /// A sum of up to `terms` monomials of up to this degree, against a constant.
    fn polynomial(&mut self, terms: usize, degree: usize) -> Option<TermId> {
        let sort = self.number_sort()?;
        let monomials = (0..self.choices.within(1..=terms)).map(|_| {
            let mut factors = Vec::from_iter(
                self.choices
                    .chance(0.6)
                    .then(|| self.constant(&sort))
                    .flatten(),
            );
            for _ in 0..self.choices.within(1..=degree) {
                factors.push(self.unknown(&sort)?);
            }
            self.apply(Op::Mul, &factors)
        });
        let monomials = monomials.collect::<Option<Vec<_>>>()?;
        let sum = self.apply(Op::Add, &monomials)?;
        self.bounded(sum)
    }

    pub fn linear_atom(&mut self) -> Option<TermId> {
        let terms = self.choices.one_of([1, 3, 4, 6]);
        self.polynomial(terms, 1)
    }

    pub fn polynomial_atom(&mut self) -> Option<TermId> {
        let (terms, degree) = self
            .choices
            .one_of([(1, 1), (2, 2), (3, 2), (3, 2), (2, 3), (1, 3)]);
        self.polynomial(terms, degree)
    }

    /// Confines each integer and real variable to a short interval around its value under the witness, and bounds each
    /// bit-vector on one side.
    pub fn intervals(&mut self) -> Vec<TermId> {
        let mut bounds = Vec::new();
        let reach = self.choices.one_of([1, 1, 3, 8]);
        for variable in self.variables() {
            let (below, sort) = (
                self.choices.within(0..=reach) as i64,
                self.sort_of(variable),
            );
            let middle = match self.value(variable) {
                Some(Value::Int(number)) => i32::try_from(number).ok(),
                Some(Value::Real(number)) => i32::try_from(number.floor().to_integer()).ok(),
                Some(Value::BitVec(width, bits)) => {
                    let bound = self.literal(Value::BitVec(width, bits));
                    let relation = self.choices.one_of([
                        Op::BvUle,
                        Op::BvUle,
                        Op::BvUge,
                        Op::BvSle,
                        Op::BvSge,
                    ]);
                    bounds.extend(bound.and_then(|bound| self.apply(relation, &[variable, bound])));
                    None
                }
                _ => None,
            };
            let Some(low) = middle.map(|middle| i64::from(middle) - below) else {
                continue;
            };
            for (relation, end) in [
                (Op::Ge, low),
                (Op::Le, low + reach as i64 + i64::from(sort == Sort::Real)),
            ] {
                bounds.extend(
                    self.number(&sort, end)
                        .and_then(|end| self.apply(relation, &[variable, end])),
                );
            }
        }
        bounds
    }

    /// New constants, each equal to a term over the earlier ones, as in an unrolled program.
    pub fn assignments(&mut self) -> Vec<TermId> {
        let assign = |builder: &mut Self| {
            let sort = builder.data_sort();
            let term = builder.compound(&sort, &[], 0)?;
            let name = builder
                .value(term)
                .and_then(|value| builder.fresh_constant(&sort, value))?;
            builder.apply(Op::Eq, &[name, term])
        };
        (0..self.choices.within(1..=8))
            .filter_map(|_| assign(self))
            .collect()
    }

    /// A weighted sum of literals against a constant, a count of them, or their parity.
    pub fn counting_atom(&mut self) -> Option<TermId> {
        let literal = |builder: &mut Self| {
            builder
                .variable(&Sort::Bool)
                .and_then(|variable| builder.signed(variable))
        };
        let literals = (0..self.choices.within(2..=8))
            .map(|_| literal(self))
            .collect::<Option<Vec<_>>>()?;
        if !self.palette.logic.ints || self.choices.chance(0.3) {
            return self.connect(&literals);
        }
        let heaviest = self.choices.one_of([1, 3, 9, 40]);
        let summands = literals.into_iter().map(|literal| {
            let weight = self.choices.within(1..=heaviest) as i64;
            let (weight, zero) = (
                self.number(&Sort::Int, weight)?,
                self.number(&Sort::Int, 0)?,
            );
            self.apply(Op::Ite, &[literal, weight, zero])
        });
        let summands = summands.collect::<Option<Vec<_>>>()?;
        let sum = self.apply(Op::Add, &summands)?;
        self.bounded(sum)
    }

    fn word(&mut self) -> Option<TermId> {
        let parts = (0..self.choices.within(1..=4)).map(|_| match self.choices.chance(0.35) {
            true => self.constant(&Sort::String),
            false => self.variable(&Sort::String),
        });
        let parts = parts.collect::<Option<Vec<_>>>()?;
        self.apply(Op::StrConcat, &parts)
    }

    /// A word equation, a membership or a length constraint.
    pub fn word_atom(&mut self) -> Option<TermId> {
        let word = self.word()?;
        match self.choices.below(8) {
            0..=2 => self
                .word()
                .and_then(|other| self.apply(Op::Eq, &[word, other])),
            3..=5 => {
                let subject = if self.choices.coin() {
                    word
                } else {
                    self.variable(&Sort::String)?
                };
                let language = self.compound(&Sort::RegLan, &[], 2)?;
                self.apply(Op::StrInRe, &[subject, language])
            }
            6 if self.palette.logic.ints => self
                .apply(Op::StrLen, &[word])
                .and_then(|length| self.bounded(length)),
            _ => self.predicate(word, 1),
        }
    }

    /// An equation between two terms that differ in one operand or in the order of two steps, as an equivalence
    /// checker makes them.
    pub fn miter_atom(&mut self) -> Option<TermId> {
        let sort = self.data_sort();
        let [x, y, z] = [self.term(&sort, 1)?, self.leaf(&sort)?, self.leaf(&sort)?];
        let inner = self.compound(&sort, &[x, y], 0)?;
        let outer = self.compound(&sort, &[inner, z], 0)?;
        let redo = |builder: &mut Self, model: TermId, old: TermId, new: TermId| {
            let model = builder.program[model].clone();
            let operands = Vec::from_iter(
                model
                    .operands
                    .iter()
                    .map(|&operand| if operand == old { new } else { operand }),
            );
            builder.add(model.head, &operands, Some(&sort))
        };
        let other = match self.choices.below(3) {
            0 => redo(self, outer, inner, x).and_then(|first| redo(self, inner, x, first)),
            1 => {
                let (left, right) = (redo(self, outer, inner, x)?, redo(self, outer, inner, y)?);
                redo(self, inner, x, left).and_then(|half| redo(self, half, y, right))
            }
            _ => redo(self, inner, y, z).and_then(|first| redo(self, outer, inner, first)),
        };
        self.apply(Op::Eq, &[outer, other?])
    }
}
