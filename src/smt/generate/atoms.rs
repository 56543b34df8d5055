//! Makes atoms in the shapes that solvers have special procedures for, and that random terms seldom take.

use super::Builder;
use crate::smt::{Op, Sort, TermId, Value};

impl Builder<'_, '_> {
    fn number_sort(&mut self) -> Option<Sort> {
        self.sort_where(|sort| matches!(sort, Sort::Int | Sort::Real))
    }

    /// A term that stands as a variable in a polynomial. At times it is an application of a function or another
    /// operator.
    fn indeterminate(&mut self, sort: &Sort) -> Option<TermId> {
        let compound = self.swarm.logic.linear && self.choices.chance(0.12);
        let other = if compound {
            self.compound(sort, &[], 0)
        } else {
            None
        };
        let applied = self.swarm.logic.functions && self.choices.chance(0.2);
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

    /// A random comparison of numbers.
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
    fn compare_with_constant(&mut self, term: TermId) -> Option<TermId> {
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
        let sides = [self.indeterminate(sort)?, self.indeterminate(sort)?];
        if self.choices.chance(0.15) {
            let relation = self.relation();
            return self.apply(relation, &sides);
        }
        let difference = self.apply(Op::Sub, &sides)?;
        self.compare_with_constant(difference)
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
                factors.push(self.indeterminate(&sort)?);
            }
            self.apply(Op::Mul, &factors)
        });
        let monomials = monomials.collect::<Option<Vec<_>>>()?;
        let sum = self.apply(Op::Add, &monomials)?;
        self.compare_with_constant(sum)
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
        let span = self.choices.one_of([1, 1, 3, 8]);
        for variable in self.variables() {
            let below = self.choices.within(0..=span) as i64;
            let sort = self.sort_of(variable);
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
                (Op::Le, low + span as i64 + i64::from(sort == Sort::Real)),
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
                .and_then(|variable| builder.maybe_negated(variable))
        };
        let literals = (0..self.choices.within(2..=8))
            .map(|_| literal(self))
            .collect::<Option<Vec<_>>>()?;
        if !self.swarm.logic.ints || self.choices.chance(0.3) {
            return self.connect(&literals);
        }
        let heaviest = self.choices.one_of([1, 3, 9, 40]);
        let summands = literals.into_iter().map(|literal| {
            let weight = self.choices.within(1..=heaviest) as i64;
            let weight = self.number(&Sort::Int, weight)?;
            let zero = self.number(&Sort::Int, 0)?;
            self.apply(Op::Ite, &[literal, weight, zero])
        });
        let summands = summands.collect::<Option<Vec<_>>>()?;
        let sum = self.apply(Op::Add, &summands)?;
        self.compare_with_constant(sum)
    }

    /// A concatenation of string variables and constants.
    fn word(&mut self) -> Option<TermId> {
        let parts = (0..self.choices.within(1..=4)).map(|_| {
            if self.choices.chance(0.35) {
                self.constant(&Sort::String)
            } else {
                self.variable(&Sort::String)
            }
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
            6 if self.swarm.logic.ints => self
                .apply(Op::StrLen, &[word])
                .and_then(|length| self.compare_with_constant(length)),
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
        let with_operand = |builder: &mut Self, template: TermId, old: TermId, new: TermId| {
            let template = builder.program[template].clone();
            let operands = Vec::from_iter(
                template
                    .operands
                    .iter()
                    .map(|&operand| if operand == old { new } else { operand }),
            );
            builder.add(template.head, &operands, Some(&sort))
        };
        let other = match self.choices.below(3) {
            0 => with_operand(self, outer, inner, x)
                .and_then(|first| with_operand(self, inner, x, first)),
            1 => {
                let left = with_operand(self, outer, inner, x)?;
                let right = with_operand(self, outer, inner, y)?;
                with_operand(self, inner, x, left)
                    .and_then(|half| with_operand(self, half, y, right))
            }
            _ => with_operand(self, inner, y, z)
                .and_then(|first| with_operand(self, outer, inner, first)),
        };
        self.apply(Op::Eq, &[outer, other?])
    }
}
