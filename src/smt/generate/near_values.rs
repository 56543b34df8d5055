//! The generator of tiny queries that compare one variable with constants next to its value in the witness. Solvers go
//! wrong at such boundaries, and a query this small is quick even over strings and floats.

use super::common::finish_with_setup;
use super::{Builder, Script, SwarmConfig, is_connective};
use crate::base::{Choices, Context};
use crate::smt::{Call, CallKind, Op, Program, Sort, TermId};

const LOGICS: &[&str] = &[
    "QF_S", "QF_SLIA", "QF_SLIA", "QF_SLIA", "QF_FP", "QF_BVFP", "QF_NIA", "QF_NRA", "QF_LIRA",
    "QF_BV",
];

pub fn near_values(choices: &mut Choices, context: &Context) -> Option<Program> {
    let mut swarm = SwarmConfig::for_one_of(choices, context, LOGICS)?.without_random_ops(choices);
    swarm.ops.retain(|&op| op != Op::Ite && !is_connective(op));
    // Solvers seldom decide these operators, however small the query.
    if choices.chance(0.85) {
        swarm.ops.retain(|op| {
            !matches!(
                op,
                Op::StrReplaceAll | Op::StrReplaceRe | Op::StrReplaceReAll
            )
        });
    }
    let mut builder = Builder::new(choices, context, swarm, Program::default());
    builder.inputs(1);
    let mut script = Script::default();
    script.one_shot = builder.supports(CallKind::Reset) && builder.choices.chance(0.3);
    let max_queries = if script.one_shot { 8 } else { 20 };
    for _ in 0..builder.choices.within(6..=max_queries) {
        let sort = builder
            .sort_where(|sort| !matches!(sort, Sort::Bool | Sort::RegLan | Sort::RoundingMode))?;
        let Some(variable) = builder.variable(&sort) else {
            continue;
        };
        // The witness proves a wrong `unsat`. Only a query that it does not satisfy can show a wrong `sat`.
        let random_signs = builder.choices.chance(0.35);
        let count = builder.choices.within(1..=3);
        let literals = (0..count).filter_map(|_| {
            let atom = builder.boundary_atom(variable)?;
            if random_signs {
                builder.maybe_negated(atom)
            } else {
                builder.with_truth(atom, true)
            }
        });
        let literals = literals.collect();
        script
            .calls
            .extend((script.one_shot && !script.calls.is_empty()).then_some(Call::Reset));
        script.query(&mut builder, literals, script.one_shot);
    }
    finish_with_setup(builder, script.calls)
}

impl Builder<'_, '_> {
    /// An atom that relates the variable, or one operator on it, to a constant near its value.
    fn boundary_atom(&mut self, variable: TermId) -> Option<TermId> {
        let sort = if self.choices.coin() {
            self.sort_of(variable)
        } else {
            self.data_sort()
        };
        let inner = self
            .choices
            .chance(0.65)
            .then(|| self.with_near_constant(variable, &sort))
            .flatten();
        let subject = inner.unwrap_or(variable);
        if self.sort_of(subject) == Sort::Bool {
            Some(subject)
        } else {
            self.with_near_constant(subject, &Sort::Bool)
        }
    }

    /// Applies one operator with the sort `result` to `term` and to a constant near the value of `term`.
    fn with_near_constant(&mut self, term: TermId, result: &Sort) -> Option<TermId> {
        let sort = self.sort_of(term);
        let value = self.value(term);
        let near = value
            .map(|value| self.values().near(value))
            .and_then(|value| self.term_with_value(&sort, &value));
        let mut given = Vec::from_iter([term].into_iter().chain(near));
        self.choices.shuffle(&mut given);
        self.compound(result, &given, 0)
    }
}
