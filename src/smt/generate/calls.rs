//! Makes single calls other than assertions, scopes and plain checks.

use super::setup::keywords;
use super::{Builder, Knobs, finish};
use crate::base::{Choices, Context, InspectionInput, Topic};
use crate::smt::{Call, CallKind, Engine, Program, Sort, TermId, inspection};

/// The names of the inspections on this kind of input that the context's tier allows.
pub fn inspections<'a>(context: &Context<'a>, input: InspectionInput) -> Vec<&'a str> {
    let all = context.profile.inspections.iter();
    all.filter(|(_, own)| own.input == input && own.tier <= context.tier)
        .map(|(name, _)| name.as_str())
        .collect()
}

/// How often the choices of an inspection are drawn before giving up on a script within the tier.
const INSPECTION_TRIES: usize = 64;

/// The inspection `name` with random choices, such that all that it uses is within the context's tier.
pub fn inspect(
    choices: &mut Choices,
    context: &Context,
    name: &str,
    terms: &[TermId],
) -> Option<Call> {
    // An inspection without terms makes up its whole input, so it needs many more bytes.
    let words = if terms.is_empty() { 96 } else { 8 };
    let draw = |_| Call::Inspect {
        name: name.into(),
        choices: (0..words)
            .flat_map(|_| choices.word().to_le_bytes())
            .collect(),
        terms: terms.into(),
    };
    (0..INSPECTION_TRIES)
        .map(draw)
        .find(|call| inspection::is_allowed(call, context.profile, context.tier))
}

/// One inspection that needs no terms. It keeps to no logic.
pub fn standalone(choices: &mut Choices, context: &Context) -> Option<Program> {
    let names = inspections(context, InspectionInput::Nothing);
    let name = choices.pick(&names).filter(|_| context.logic.is_none())?;
    finish(
        Program {
            calls: vec![inspect(choices, context, name, &[])?],
            ..Program::default()
        },
        context,
    )
}

impl<'c> Builder<'_, 'c> {
    pub fn knobs(&mut self) -> Knobs<'_, 'c> {
        let mut knobs = Knobs::new(self.choices, &self.context, &self.palette.logic);
        if self.program.setup.engine == Engine::Optimize {
            knobs.topics = keywords(self.context.profile, Topic::Optimization);
        }
        knobs
    }

    pub fn tactic_check(&mut self) -> Option<Call> {
        if self.takes(CallKind::Apply) && self.choices.chance(0.3) {
            return self.knobs().tactic(2).map(Call::Apply);
        }
        self.knobs()
            .pipeline()
            .map(Call::CheckUsing)
            .filter(|call| self.takes(call.kind()))
    }

    pub fn consequences(&mut self, assumptions: &[TermId]) -> Option<Call> {
        let mut variables = self.variables();
        variables.retain(|&variable| {
            matches!(
                self.program[variable].sort,
                Sort::Bool | Sort::Int | Sort::BitVec(_)
            )
        });
        self.choices.shuffle(&mut variables);
        variables.truncate(4);
        (!variables.is_empty() && self.takes(CallKind::Consequences)).then(|| Call::Consequences {
            assumptions: assumptions.to_vec(),
            variables,
        })
    }

    /// An objective or a soft assertion, if the engine optimises.
    pub fn objective(&mut self) -> Option<Call> {
        let sort = self.sort_where(|sort| matches!(sort, Sort::Int | Sort::Real | Sort::BitVec(_)));
        let call = match sort.filter(|_| self.choices.coin()) {
            Some(sort) => Call::Objective {
                term: self.term(&sort, 1)?,
                maximize: self.choices.coin(),
            },
            None => {
                let term = self.atom(1).and_then(|atom| self.signed(atom))?;
                Call::Soft {
                    term,
                    weight: self.choices.log_within(1..=20) as u32,
                }
            }
        };
        (self.program.setup.engine == Engine::Optimize && self.takes(call.kind())).then_some(call)
    }

    /// A few terms made so far that have values.
    fn some_terms(&mut self) -> Option<Vec<TermId>> {
        (0..self.choices.within(1..=4))
            .map(|_| self.pooled_where(|sort| *sort != Sort::RegLan))
            .collect()
    }

    /// A call that changes no answer.
    pub fn aside(&mut self) -> Option<Call> {
        let call = match self.choices.below(16) {
            0..=4 => Call::GetValue(self.some_terms()?),
            5 | 6 => self
                .pooled_where(|sort| *sort != Sort::RegLan)
                .and_then(|term| self.rewriting(term))?,
            7 => Call::Cubes(self.choices.within(1..=4) as u32),
            8 => self
                .knobs()
                .options(1)
                .pop()
                .map(|(name, value)| Call::SetOption(name, value))?,
            _ => self.inspection()?,
        };
        self.takes(call.kind()).then_some(call)
    }

    pub fn inspection(&mut self) -> Option<Call> {
        let names = inspections(&self.context, InspectionInput::Terms);
        let name = *self.choices.pick(&names)?;
        let terms = self.some_terms()?;
        inspect(self.choices, &self.context, name, &terms)
    }

    /// Simplifies the term, or substitutes into it.
    pub fn rewriting(&mut self, term: TermId) -> Option<Call> {
        let call = if self.choices.chance(0.12) {
            let reached = self.program.reachable([term]);
            let inside = Vec::from_iter(
                self.variables()
                    .into_iter()
                    .filter(|variable| reached[variable.0 as usize]),
            );
            let constant = *self.choices.pick(&inside)?;
            Call::Substitute {
                term,
                constant,
                by: self.term(&self.sort_of(constant), 1)?,
            }
        } else {
            let flipped = if self.choices.coin() {
                let flags = &self.context.profile.tactics.rewriter_flags;
                self.knobs().names(flags, 12)
            } else {
                Vec::new()
            };
            Call::Simplify { term, flipped }
        };
        self.takes(call.kind()).then_some(call)
    }
}
