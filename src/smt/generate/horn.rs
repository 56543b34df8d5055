//! The generator of Horn clauses, for fixed-point engines.

use super::calls::{inspect, inspections};
use super::{Builder, SwarmConfig};
use crate::base::{Choices, Context, InspectionInput};
use crate::smt::{Call, Op, Program, Sort, SymbolId, TermId, Value};

/// A transition system or a database, and a query on it.
pub fn horn(choices: &mut Choices, context: &Context) -> Option<Program> {
    let mut builder = start(
        choices,
        context,
        &["UFLIA", "UFLIA", "UFLIA", "UFLRA", "UFBV", "UFBV", "AUFLIA"],
    )?;
    let finite = builder.swarm.logic.bit_vectors;
    let clauses = if builder.choices.chance(if finite { 0.7 } else { 0.2 }) {
        builder.database()
    } else {
        builder.transitions()
    }?;
    let names = inspections(context, InspectionInput::HornClauses);
    let mut calls = Vec::new();
    if let Some(name) = builder.choices.pick(&names) {
        calls.extend(inspect(builder.choices, context, name, &clauses));
    }
    // A general engine seldom finds the invariants that a model needs, so it gets few of these tests where the
    // solver has an engine for them.
    if builder
        .choices
        .chance(if names.is_empty() { 0.2 } else { 0.03 })
    {
        calls.extend(clauses.into_iter().map(Call::assert).chain([Call::check()]));
    }
    builder.finish(calls)
}

/// A builder for one of `logics` whose terms use only bound variables and literals.
pub(super) fn start<'a, 'c>(
    choices: &'a mut Choices<'c>,
    context: &Context<'a>,
    logics: &[&str],
) -> Option<Builder<'a, 'c>> {
    let mut swarm = SwarmConfig::for_one_of(choices, context, logics)?.without_random_ops(choices);
    swarm.max_width = swarm.max_width.min(4);
    let logic = swarm.logic;
    let mut builder = Builder::new(choices, context, swarm, Program::default());
    let number = if logic.ints { Sort::Int } else { Sort::Real };
    let sort = if logic.bit_vectors {
        Sort::BitVec(builder.width())
    } else {
        number
    };
    builder.sorts = vec![sort.clone(), sort.clone(), Sort::Bool];
    builder
        .sorts
        .extend(logic.arrays.then(|| Sort::array(sort.clone(), sort)));
    builder.only_bound_variables = true;
    Some(builder)
}

impl Builder<'_, '_> {
    /// Declares up to `max` predicates of one to three arguments.
    fn predicates(&mut self, max: usize) -> Option<Vec<SymbolId>> {
        let predicates = (0..self.choices.within(1..=max)).map(|_| {
            let state = Vec::from_iter((0..self.choices.within(1..=3)).map(|_| self.data_sort()));
            self.declare(state, &Sort::Bool)
        });
        let predicates = predicates.collect();
        // The constraints must not mention the predicates.
        self.functions.clear();
        predicates
    }

    /// Ground facts, rules that join them, and at the end one query.
    fn database(&mut self) -> Option<Vec<TermId>> {
        let predicates = self.predicates(5)?;
        let mut clauses = Vec::new();
        for _ in 0..self.choices.within(2..=10) {
            let predicate = predicates[self.choices.log_within(0..=predicates.len() - 1)];
            let sorts = self.program[predicate].arguments.clone();
            let row = sorts
                .iter()
                .map(|sort| self.constant(sort))
                .collect::<Option<Vec<_>>>()?;
            clauses.push(self.call(predicate, &row)?);
        }
        for head in (0..predicates.len()).chain([self.choices.below(predicates.len())]) {
            clauses.push(self.datalog_rule(&predicates, Some(head))?);
        }
        clauses.push(self.datalog_rule(&predicates, None)?);
        Some(clauses)
    }

    /// A rule for predicate number `head`, or a query. It negates only earlier predicates.
    fn datalog_rule(&mut self, predicates: &[SymbolId], head: Option<usize>) -> Option<TermId> {
        let last = head.unwrap_or(predicates.len() - 1);
        let sorts = [last, self.choices.below(last + 1)]
            .map(|index| self.program[predicates[index]].arguments.clone());
        self.quantifier(true, &sorts.concat(), &mut |builder| {
            let fact = |builder: &mut Self, index: usize| {
                let sorts = builder.program[predicates[index]].arguments.clone();
                let column = |sort| {
                    builder
                        .bound(sort)
                        .filter(|_| builder.choices.chance(0.9))
                        .or_else(|| builder.constant(sort))
                };
                let row = sorts.iter().map(column).collect::<Option<Vec<_>>>()?;
                builder.call(predicates[index], &row)
            };
            let mut conditions = Vec::new();
            for position in 0..builder.choices.log_within(1..=3) {
                let index = if head.is_none() && position == 0 {
                    last
                } else {
                    builder.choices.below(last + 1)
                };
                let atom = fact(builder, index)?;
                let negated = position > 0 && index < last && builder.choices.chance(0.15);
                conditions.push(if negated { builder.negate(atom)? } else { atom });
            }
            if builder.choices.chance(0.35) {
                let subject = *builder.choices.pick(&builder.scope)?;
                conditions.extend(
                    builder
                        .predicate(subject, 0)
                        .and_then(|atom| builder.maybe_negated(atom)),
                );
            }
            let head = if head.is_some() {
                fact(builder, last)?
            } else {
                builder.literal(Value::Bool(false))?
            };
            let body = builder.apply(Op::And, &conditions)?;
            builder.apply(Op::Implies, &[body, head])
        })
    }

    /// A transition system as Horn clauses over new predicates: facts, steps, and at the end one query.
    fn transitions(&mut self) -> Option<Vec<TermId>> {
        let predicates = self.predicates(3)?;
        let mut clauses = vec![self.horn_clause(&[], Some(predicates[0]))?];
        for step in 0..predicates.len() + self.choices.below(3) {
            let from = predicates[step.saturating_sub(1).min(predicates.len() - 1)];
            let to = *predicates.get(step).or(self.choices.pick(&predicates))?;
            let mut premises = vec![from];
            premises.extend(
                self.choices
                    .pick(&predicates)
                    .filter(|_| self.choices.chance(0.15)),
            );
            premises.truncate(if self.choices.chance(0.1) { 0 } else { 2 });
            clauses.push(self.horn_clause(&premises, Some(to))?);
        }
        clauses.push(self.horn_clause(&predicates[predicates.len() - 1..], None)?);
        Some(clauses)
    }

    /// A clause that derives `conclusion`, or `false`, from the premises and a random constraint.
    fn horn_clause(
        &mut self,
        premises: &[SymbolId],
        conclusion: Option<SymbolId>,
    ) -> Option<TermId> {
        let states = premises
            .iter()
            .chain(&conclusion)
            .map(|&predicate| self.program[predicate].arguments.clone());
        let sorts: Vec<Sort> = states.flatten().collect();
        self.quantifier(true, &sorts, &mut |builder| {
            let mut variables = builder.scope.clone();
            let mut conditions = Vec::new();
            for &premise in premises {
                let state: Vec<TermId> = variables
                    .drain(..builder.program[premise].arguments.len())
                    .collect();
                conditions.push(builder.call(premise, &state)?);
            }
            // The next state is a function of the present one, where there is one.
            builder.scope.truncate(if premises.is_empty() {
                sorts.len()
            } else {
                sorts.len() - variables.len()
            });
            for &next in &variables {
                let sort = builder.sort_of(next);
                let update = match builder.bound(&sort).filter(|_| !premises.is_empty()) {
                    Some(present) if builder.choices.chance(0.25) => Some(present),
                    Some(present)
                        if matches!(sort, Sort::Int | Sort::Real)
                            && builder.choices.chance(0.6) =>
                    {
                        builder
                            .leaf(&sort)
                            .and_then(|step| builder.apply(Op::Add, &[present, step]))
                    }
                    Some(present) => builder.compound(&sort, &[present], 0),
                    None => builder.constant(&sort),
                };
                if let Some(update) = update.filter(|_| builder.choices.chance(0.9)) {
                    conditions.push(builder.apply(Op::Eq, &[next, update])?);
                }
            }
            let needs_constraint = conclusion.is_none() || conditions.is_empty();
            for _ in 0..builder.choices.below(2) + usize::from(needs_constraint) {
                let subject = *builder.choices.pick(&builder.scope)?;
                conditions.push(builder.predicate(subject, 1)?);
            }
            let body = builder.apply(Op::And, &conditions)?;
            let head = match conclusion {
                Some(predicate) => builder.call(predicate, &variables)?,
                None => builder.literal(Value::Bool(false))?,
            };
            builder.apply(Op::Implies, &[body, head])
        })
    }
}
