//! Tiny queries that hem a variable in with constants next to its value. Solvers go wrong at such borders, and a query
//! this small is quick even over strings and floats.

use super::outline::driven;
use super::{Builder, Palette, Script, is_connective};
use crate::base::{Choices, Context};
use crate::smt::{Call, CallKind, Op, Program, Sort, TermId};

const THEMES: &[&str] = &[
    "QF_S", "QF_SLIA", "QF_SLIA", "QF_SLIA", "QF_FP", "QF_BVFP", "QF_NIA", "QF_NRA", "QF_LIRA",
    "QF_BV",
];

pub fn pinch(choices: &mut Choices, context: &Context) -> Option<Program> {
    let mut palette = Palette::exact(choices, context, THEMES)?.swarm(choices);
    palette
        .ops
        .retain(|&op| op != Op::Ite && !is_connective(op));
    // Solvers seldom finish these, however small the query.
    if choices.chance(0.85) {
        palette.ops.retain(|op| {
            !matches!(
                op,
                Op::StrReplaceAll | Op::StrReplaceRe | Op::StrReplaceReAll
            )
        });
    }
    let mut builder = Builder::new(choices, context, palette, Program::default());
    builder.inputs(1);
    let mut script = Script::default();
    script.one_shot = builder.takes(CallKind::Reset) && builder.choices.chance(0.3);
    for _ in 0..builder
        .choices
        .within(6..=if script.one_shot { 8 } else { 20 })
    {
        let sort = builder
            .sort_where(|sort| !matches!(sort, Sort::Bool | Sort::RegLan | Sort::RoundingMode))?;
        let Some(variable) = builder.variable(&sort) else {
            continue;
        };
        // The witness proves a wrong `unsat`. Only a query that it does not satisfy can show a wrong `sat`.
        let open = builder.choices.chance(0.35);
        let count = builder.choices.within(1..=3);
        let literals = (0..count).filter_map(|_| {
            let atom = builder.border(variable)?;
            if open {
                builder.signed(atom)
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
    driven(builder, script.calls)
}

impl Builder<'_, '_> {
    /// An atom that relates the variable, or one operator on it, to a constant near its value.
    fn border(&mut self, variable: TermId) -> Option<TermId> {
        let sort = if self.choices.coin() {
            self.sort_of(variable)
        } else {
            self.data_sort()
        };
        let inner = self
            .choices
            .chance(0.65)
            .then(|| self.beside(variable, &sort))
            .flatten();
        let subject = inner.unwrap_or(variable);
        if self.sort_of(subject) == Sort::Bool {
            Some(subject)
        } else {
            self.beside(subject, &Sort::Bool)
        }
    }

    /// One operator with a result of this sort, on the term and on a constant near its value.
    fn beside(&mut self, term: TermId, result: &Sort) -> Option<TermId> {
        let (sort, value) = (self.sort_of(term), self.value(term));
        let near = value
            .map(|value| self.values().near(value))
            .and_then(|value| self.spell(&sort, &value));
        let mut given = Vec::from_iter([term].into_iter().chain(near));
        self.choices.shuffle(&mut given);
        self.compound(result, &given, 0)
    }
}
