//! The generator of Horn clauses with a known answer.
//!
//! The clauses describe a system of counters. Each predicate has an invariant about a weighted sum of its counters, and
//! each step makes up in the first counter for what it does to the others. One query asks for a state outside an
//! invariant, which is `sat`. The other asks for a state that a few steps reach, which is `unsat`.

use super::horn::start;
use super::{Builder, finish};
use crate::base::{Choices, Context};
use crate::smt::judge::{Clauses, DERIVATION_STEPS};
use crate::smt::print::{self, ById};
use crate::smt::{Call, Engine, Feature, HORN, Op, Program, Sort, SymbolId, TermId, Value};

/// How a predicate's weighted sum stands to its offset.
#[derive(Clone, Copy)]
enum Relation {
    Equal,
    AtLeast,
    /// Equal modulo this number.
    Congruent(i64),
}

struct Predicate {
    symbol: SymbolId,
    offset: i64,
}

struct System {
    /// The sort of the counters.
    sort: Sort,
    /// The weight of each counter after the first, whose weight is 1.
    weights: Vec<i64>,
    relation: Relation,
    predicates: Vec<Predicate>,
}

pub fn planted_horn(choices: &mut Choices, context: &Context) -> Option<Program> {
    // A general engine seldom finds invariants, but it can find a counterexample.
    let has_engine = context.profile.supports(Feature::HornEngine);
    if !has_engine && choices.chance(0.7) {
        return None;
    }
    let mut builder = start(choices, context, &["UFLIA", "UFLIA", "UFLIA", "UFLRA"])?;
    builder.swarm.logic.quantifiers = false;
    builder.swarm.extreme_rate = 0.0;
    let system = System::draw(&mut builder);
    let mut clauses = vec![system.rule(&mut builder, &[], 0)?];
    let count = system.predicates.len();
    for step in 1..count + builder.choices.within(1..=3) {
        let conclusion = if step < count {
            step
        } else {
            builder.choices.below(count)
        };
        let mut premises = vec![builder.choices.below(step.min(count))];
        match builder.choices.below(10) {
            0 => premises.clear(),
            1 => premises.push(builder.choices.below(count)),
            _ => {}
        }
        clauses.push(system.rule(&mut builder, &premises, conclusion)?);
    }
    let query = if has_engine && builder.choices.coin() {
        system.unreachable_query(&mut builder)
    } else {
        system.reachable_query(&mut builder, &clauses)
    };
    clauses.push(query?);
    builder.program.calls = clauses
        .into_iter()
        .map(Call::assert)
        .chain([Call::check()])
        .collect();
    let mut program = finish(builder.into_program(), context)?;
    if has_engine {
        program.setup.engine = Engine::ForLogic(HORN.into());
    }
    Some(program)
}

fn small_number(choices: &mut Choices) -> i64 {
    choices.within(0..=8) as i64 - 4
}

impl System {
    fn draw(builder: &mut Builder) -> System {
        let sort = builder.sorts[0].clone();
        let choices = &mut *builder.choices;
        let weights = Vec::from_iter((0..choices.within(0..=2)).map(|_| small_number(choices)));
        let relation = match choices.below(5) {
            0 if sort == Sort::Int => Relation::Congruent(choices.one_of([2, 2, 3, 4])),
            1 | 2 => Relation::Equal,
            _ => Relation::AtLeast,
        };
        let predicates = (0..choices.within(1..=3)).map(|_| {
            let arguments = vec![sort.clone(); weights.len() + 1];
            Predicate {
                symbol: builder
                    .program
                    .declare(arguments, Sort::Bool, crate::smt::Role::Free),
                offset: small_number(builder.choices),
            }
        });
        System {
            predicates: predicates.collect(),
            sort,
            weights,
            relation,
        }
    }

    fn state_sorts(&self) -> Vec<Sort> {
        vec![self.sort.clone(); self.weights.len() + 1]
    }

    /// `first` plus the weighted sum of the other counters, or with `sign` -1 less that sum.
    fn sum(
        &self,
        builder: &mut Builder,
        first: TermId,
        others: &[TermId],
        sign: i64,
    ) -> Option<TermId> {
        let mut summands = vec![first];
        for (&weight, &counter) in self
            .weights
            .iter()
            .zip(others)
            .filter(|(weight, _)| **weight != 0)
        {
            let weight = builder.number(&self.sort, sign * weight)?;
            summands.push(builder.apply(Op::Mul, &[weight, counter])?);
        }
        builder.apply(Op::Add, &summands)
    }

    fn invariant(
        &self,
        builder: &mut Builder,
        predicate: usize,
        state: &[TermId],
    ) -> Option<TermId> {
        let sum = self.sum(builder, state[0], &state[1..], 1)?;
        let offset = self.predicates[predicate].offset;
        let (op, subject, bound) = match self.relation {
            Relation::Equal => (Op::Eq, sum, offset),
            Relation::AtLeast => (Op::Ge, sum, offset),
            Relation::Congruent(modulus) => {
                let divisor = builder.number(&self.sort, modulus)?;
                (
                    Op::Eq,
                    builder.apply(Op::Mod, &[sum, divisor])?,
                    offset.rem_euclid(modulus),
                )
            }
        };
        let bound = builder.number(&self.sort, bound)?;
        builder.apply(op, &[subject, bound])
    }

    /// A clause that leads from the invariant of its first premise, or from nothing, to that of its conclusion.
    fn rule(&self, builder: &mut Builder, premises: &[usize], conclusion: usize) -> Option<TermId> {
        let width = self.weights.len() + 1;
        // The variables are a Boolean input, the state of each premise, and the next state.
        let sorts = [
            vec![Sort::Bool],
            vec![self.sort.clone(); width * (premises.len() + 1)],
        ]
        .concat();
        builder.quantifier(true, &sorts, &mut |builder| {
            let next = builder.scope.split_off(sorts.len() - width);
            let variables = builder.scope.clone();
            let (&input, states) = variables.split_first()?;
            let mut conditions = Vec::new();
            for (&premise, state) in premises.iter().zip(states.chunks(width)) {
                conditions.push(builder.call(self.predicates[premise].symbol, state)?);
            }
            if let Some(&subject) = builder
                .choices
                .pick(states)
                .filter(|_| builder.choices.coin())
            {
                conditions.extend(builder.predicate(subject, 0));
            }
            let mut values = Vec::new();
            for counter in 1..width {
                let present = states.get(counter).copied();
                let branches = [
                    self.counter(builder, present)?,
                    self.counter(builder, present)?,
                ];
                values.push(either(builder, input, branches)?);
            }
            let from = premises.first().map(|&premise| (premise, &states[..width]));
            let branches = [
                self.next_sum(builder, from, conclusion)?,
                self.next_sum(builder, from, conclusion)?,
            ];
            let sum = either(builder, input, branches)?;
            values.insert(0, self.sum(builder, sum, &values, -1)?);
            // The conclusion has the values themselves, or variables that equal them.
            for (&variable, value) in next.iter().zip(&mut values) {
                if builder.choices.chance(0.7) {
                    conditions.push(builder.apply(Op::Eq, &[variable, *value])?);
                    *value = variable;
                }
            }
            let head = builder.call(self.predicates[conclusion].symbol, &values)?;
            if conditions.is_empty() {
                return Some(head);
            }
            let body = builder.apply(Op::And, &conditions)?;
            builder.apply(Op::Implies, &[body, head])
        })
    }

    /// The next value of a counter other than the first.
    fn counter(&self, builder: &mut Builder, present: Option<TermId>) -> Option<TermId> {
        let number = small_number(builder.choices);
        let number = builder.number(&self.sort, number)?;
        match (present, builder.choices.below(6)) {
            (None, _) | (_, 0) => Some(number),
            (_, 1) => builder.bound(&self.sort),
            (_, 2) => present,
            (Some(present), _) => builder.apply(Op::Add, &[present, number]),
        }
    }

    /// A weighted sum within the invariant of `to`, given that the state is within that of its predicate.
    fn next_sum(
        &self,
        builder: &mut Builder,
        from: Option<(usize, &[TermId])>,
        to: usize,
    ) -> Option<TermId> {
        let slack = match self.relation {
            Relation::Equal => 0,
            Relation::AtLeast => builder.choices.below(4) as i64,
            Relation::Congruent(modulus) => modulus * small_number(builder.choices),
        };
        let target = self.predicates[to].offset + slack;
        let Some((from, state)) = from.filter(|_| builder.choices.chance(0.85)) else {
            return builder.number(&self.sort, target);
        };
        let sum = self.sum(builder, state[0], &state[1..], 1)?;
        let change = builder.number(&self.sort, target - self.predicates[from].offset)?;
        builder.apply(Op::Add, &[sum, change])
    }

    /// A query for a state of the predicate in which what `make` gives holds.
    fn query(
        &self,
        builder: &mut Builder,
        predicate: SymbolId,
        make: impl Fn(&mut Builder, &[TermId]) -> Option<TermId>,
    ) -> Option<TermId> {
        builder.quantifier(true, &self.state_sorts(), &mut |builder| {
            let state = builder.scope.clone();
            let conditions = [builder.call(predicate, &state)?, make(builder, &state)?];
            let body = builder.apply(Op::And, &conditions)?;
            let head = builder.literal(Value::Bool(false))?;
            builder.apply(Op::Implies, &[body, head])
        })
    }

    /// A query that the invariants rule out. They are written into the witness.
    fn unreachable_query(&self, builder: &mut Builder) -> Option<TermId> {
        for (index, predicate) in self.predicates.iter().enumerate() {
            let (variables, body) = builder.binding(&self.state_sorts(), &mut |builder| {
                let state = builder.scope.clone();
                self.invariant(builder, index, &state)
            })?;
            let program = &builder.program;
            let sort = print::sort(program, &self.sort);
            let parameters =
                Vec::from_iter(variables.iter().map(|id| format!("(s{} {sort})", id.0)));
            let body = ById {
                program,
                old: false,
            }
            .term(body);
            let text = format!("({}) Bool {body}", parameters.join(" "));
            builder.witness.invariants.insert(predicate.symbol, text);
        }
        let last = self.predicates.len() - 1;
        self.query(builder, self.predicates[last].symbol, |builder, state| {
            let inside = self.invariant(builder, last, state)?;
            let mut conditions = vec![builder.negate(inside)?];
            if builder.choices.coin() {
                conditions.extend(builder.predicate(state[0], 0));
            }
            builder.apply(Op::And, &conditions)
        })
    }

    /// A query for a state that the judge's own derivation reaches, well within its budget.
    fn reachable_query(&self, builder: &mut Builder, rules: &[TermId]) -> Option<TermId> {
        let clauses = Clauses::of(&builder.program, rules)?;
        let facts = clauses
            .derive(builder.context.profile, DERIVATION_STEPS / 8)
            .facts;
        let last = facts.len().min(24).checked_sub(1)?;
        let (predicate, values) = &facts[builder.choices.within(last / 2..=last)];
        self.query(builder, *predicate, |builder, state| {
            let mut conditions = Vec::new();
            for (&variable, value) in state.iter().zip(values) {
                let op = builder
                    .choices
                    .one_of([Op::Eq, Op::Eq, Op::Eq, Op::Ge, Op::Le]);
                let value = builder.literal(value.clone())?;
                conditions.push(builder.apply(op, &[variable, value])?);
            }
            builder.apply(Op::And, &conditions)
        })
    }
}

/// The first term, or at times a choice between the two by the input.
fn either(builder: &mut Builder, input: TermId, [first, second]: [TermId; 2]) -> Option<TermId> {
    if builder.choices.chance(0.35) {
        builder.apply(Op::Ite, &[input, first, second])
    } else {
        Some(first)
    }
}
