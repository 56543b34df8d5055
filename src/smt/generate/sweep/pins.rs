//! A pin is a set of formulas that force a variable to one value. Most pins are written so that preprocessing cannot
//! substitute the value. Otherwise the rewriter would fold the term, and neither the bit-blaster nor a theory solver
//! would ever see it.

use super::Sweep;
use crate::smt::eval::Domains;
use crate::smt::{Op, Role, Sort, SymbolId, Table, TermId, Value};
use std::collections::BTreeMap;

/// How a variable is forced to a value.
#[derive(Clone, Copy, PartialEq)]
pub enum PinEncoding {
    /// An equation. Only an assumption, a scope or a disjunction hides it from preprocessing.
    Equality,
    /// An upper and a lower bound.
    Inequalities,
    /// The variable differs from every other value of a small sort.
    Exclusion,
    /// The variable equals one branch of an `ite` whose condition takes a step of resolution to learn.
    Ite,
    /// The variable equals a function's result at an argument that two inequalities fix.
    Function,
}

impl PinEncoding {
    /// The pins that preprocessing does not see through. One that is repeated is likelier.
    pub const HIDDEN: [PinEncoding; 7] = [
        PinEncoding::Inequalities,
        PinEncoding::Inequalities,
        PinEncoding::Inequalities,
        PinEncoding::Exclusion,
        PinEncoding::Ite,
        PinEncoding::Ite,
        PinEncoding::Function,
    ];
}

/// The symbols that pins need, declared once for a test.
#[derive(Default)]
pub struct Helpers {
    /// The two Boolean constants of `hidden_truth`.
    conditions: Option<[TermId; 2]>,
    /// The function for `PinEncoding::Function`, by the sort of its result.
    functions: BTreeMap<Sort, SymbolId>,
    /// The argument for `PinEncoding::Function`, by the variable that is pinned.
    arguments: BTreeMap<TermId, TermId>,
}

impl Sweep<'_, '_> {
    /// Formulas that hold only if the variable has this value.
    pub(super) fn pin(
        &mut self,
        variable: TermId,
        value: &Value,
        how: PinEncoding,
    ) -> Option<Vec<TermId>> {
        let sort = self.builder.sort_of(variable);
        let literal = self.builder.term_with_value(&sort, value)?;
        let hidden = match how {
            PinEncoding::Equality => return Some(vec![self.has_value(variable, value)?]),
            PinEncoding::Inequalities => self
                .inequalities(variable, literal, value)
                .or_else(|| self.exclusion(variable, value)),
            PinEncoding::Exclusion => self
                .exclusion(variable, value)
                .or_else(|| self.inequalities(variable, literal, value)),
            PinEncoding::Function => self.through_function(variable, literal, value),
            PinEncoding::Ite => None,
        };
        hidden
            .or_else(|| self.through_ite(variable, literal))
            .or_else(|| self.pin(variable, value, PinEncoding::Equality))
    }

    /// The simplest formula that says that the term has this value.
    pub(super) fn has_value(&mut self, term: TermId, value: &Value) -> Option<TermId> {
        match value {
            Value::Bool(true) => Some(term),
            Value::Bool(false) => self.builder.negate(term),
            _ => {
                let literal = self
                    .builder
                    .term_with_value(&self.builder.sort_of(term), value)?;
                let sides = if self.builder.choices.chance(0.8) {
                    [term, literal]
                } else {
                    [literal, term]
                };
                self.builder.apply(Op::Eq, &sides)
            }
        }
    }

    fn inequalities(
        &mut self,
        variable: TermId,
        literal: TermId,
        value: &Value,
    ) -> Option<Vec<TermId>> {
        let choices = &mut *self.builder.choices;
        let order = match value {
            Value::Int(_) | Value::Real(_) => Op::Le,
            Value::BitVec(..) => choices.one_of([Op::BvUle, Op::BvSle]),
            Value::Float(..) => return self.float_bounds(variable, literal),
            Value::String(_) => choices.one_of([Op::StrPrefixOf, Op::StrSuffixOf, Op::StrContains]),
            Value::Seq(_) => choices.one_of([Op::SeqPrefixOf, Op::SeqSuffixOf]),
            _ => return None,
        };
        Some(vec![
            self.builder.apply(order, &[literal, variable])?,
            self.builder.apply(order, &[variable, literal])?,
        ])
    }

    /// Bounds that force a float to the literal. NaN and the zeros need more: no comparison holds of NaN, and none
    /// tells the zeros apart.
    fn float_bounds(&mut self, variable: TermId, literal: TermId) -> Option<Vec<TermId>> {
        let mut holds = |test: Op| {
            self.builder
                .apply(test, &[literal])
                .and_then(|atom| self.builder.truth(atom))
        };
        let [nan, zero, negative] = [
            holds(Op::FpIsNaN)?,
            holds(Op::FpIsZero)?,
            holds(Op::FpIsNegative)?,
        ];
        if nan {
            return Some(vec![self.builder.apply(Op::FpIsNaN, &[variable])?]);
        }
        let mut bounds = vec![
            self.builder.apply(Op::FpLeq, &[literal, variable])?,
            self.builder.apply(Op::FpLeq, &[variable, literal])?,
        ];
        if zero {
            bounds.push(self.builder.apply(
                if negative {
                    Op::FpIsNegative
                } else {
                    Op::FpIsPositive
                },
                &[variable],
            )?);
        }
        Some(bounds)
    }

    fn exclusion(&mut self, variable: TermId, value: &Value) -> Option<Vec<TermId>> {
        let sort = self.builder.sort_of(variable);
        let domains = Domains {
            program: &self.builder.program,
            interpretation: &self.builder.witness,
        };
        let mut others = domains
            .members_up_to(&sort, 8)
            .filter(|_| sort != Sort::Bool)?;
        others.retain(|other| domains.equal(&sort, other, value) == Some(false));
        let others = others
            .iter()
            .map(|other| self.builder.term_with_value(&sort, other))
            .collect::<Option<Vec<_>>>()?;
        if self.builder.choices.coin() {
            return Some(vec![
                self.builder
                    .apply(Op::Distinct, &[&[variable], &others[..]].concat())
                    .filter(|_| !others.is_empty())?,
            ]);
        }
        others
            .into_iter()
            .map(|other| self.builder.apply(Op::Distinct, &[variable, other]))
            .collect()
    }

    /// A Boolean constant, and two clauses that make it true without being unit clauses.
    pub(super) fn hidden_truth(&mut self) -> Option<(TermId, Vec<TermId>)> {
        let mut fresh = || self.builder.fresh_constant(&Sort::Bool, Value::Bool(true));
        let [condition, other] = self
            .helpers
            .conditions
            .or_else(|| Some([fresh()?, fresh()?]))?;
        self.helpers.conditions = Some([condition, other]);
        let not_other = self.builder.negate(other)?;
        let clauses =
            [other, not_other].map(|literal| self.builder.apply(Op::Or, &[condition, literal]));
        Some((condition, clauses.into_iter().collect::<Option<_>>()?))
    }

    fn through_ite(&mut self, variable: TermId, literal: TermId) -> Option<Vec<TermId>> {
        let (condition, mut formulas) = self.hidden_truth()?;
        let sort = self.builder.sort_of(variable);
        // An `ite` of two literals would be lifted out of the term, which then folds on both sides.
        let other = if self.builder.choices.chance(0.75) {
            variable
        } else {
            self.boundary_value(&sort, false)
                .and_then(|other| self.builder.term_with_value(&sort, &other))?
        };
        let choice = self.builder.apply(Op::Ite, &[condition, literal, other])?;
        formulas.push(self.builder.apply(Op::Eq, &[variable, choice])?);
        Some(formulas)
    }

    fn through_function(
        &mut self,
        variable: TermId,
        literal: TermId,
        value: &Value,
    ) -> Option<Vec<TermId>> {
        let logic = self.builder.swarm.logic;
        if !logic.functions {
            return None;
        }
        // Each variable has a point of the function to itself.
        let (domain, place) = if logic.ints {
            (Sort::Int, Value::Int(variable.0.into()))
        } else if logic.bit_vectors {
            (
                Sort::BitVec(16),
                Value::BitVec(16, u16::try_from(variable.0).ok()?.into()),
            )
        } else {
            return None;
        };
        let sort = self.builder.sort_of(variable);
        let declare = || {
            self.builder
                .program
                .declare(vec![domain.clone()], sort.clone(), Role::Free)
        };
        let function = *self
            .helpers
            .functions
            .entry(sort.clone())
            .or_insert_with(declare);
        self.builder
            .witness
            .symbols
            .entry(function)
            .or_insert_with(|| Table::constant(value.clone()));
        let known = self.helpers.arguments.get(&variable).copied();
        let argument = known.or_else(|| self.builder.fresh_constant(&domain, place.clone()))?;
        self.helpers.arguments.insert(variable, argument);
        let place_literal = self.builder.literal(place.clone())?;
        let mut formulas = self.inequalities(argument, place_literal, &place)?;
        let [at_place, at_argument] =
            [place_literal, argument].map(|operand| self.builder.call(function, &[operand]));
        formulas.extend([
            self.builder.apply(Op::Eq, &[at_place?, literal])?,
            self.builder.apply(Op::Eq, &[variable, at_argument?])?,
        ]);
        Some(formulas)
    }
}
