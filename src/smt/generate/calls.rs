//! Makes single calls other than assertions, scopes and plain checks.

use super::setup::keywords;
use super::{Builder, SetupGenerator, finish};
use crate::base::{Choices, Context, InspectionInput, Topic};
use crate::smt::{Call, CallKind, Engine, Program, Sort, TermId, inspection};

/// How often the choices of an inspection are drawn before giving up on a script within the tier.
const INSPECTION_TRIES: usize = 64;

/// The names of the inspections on this kind of input that the context's tier allows.
pub fn inspections<'a>(context: &Context<'a>, input: InspectionInput) -> Vec<&'a str> {
    let all = context.profile.inspections.iter();
    all.filter(|(_, own)| own.input == input && own.tier <= context.tier)
        .map(|(name, _)| name.as_str())
        .collect()
}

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

/// The generator of programs that consist of one inspection without terms. Such an inspection keeps to no logic, so
/// there are none under `--logic`.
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
    /// A generator of options and tactics that suit this program's theories.
    pub fn setup_generator(&mut self) -> SetupGenerator<'_, 'c> {
        let mut generator = SetupGenerator::new(self.choices, &self.context, &self.swarm.logic);
        if self.program.setup.engine == Engine::Optimize {
            generator.keywords = keywords(self.context.profile, Topic::Optimization);
        }
        generator
    }

    /// A check by a random tactic.
    pub fn tactic_check(&mut self) -> Option<Call> {
        if self.supports(CallKind::Apply) && self.choices.chance(0.3) {
            return self.setup_generator().tactic(2).map(Call::Apply);
        }
        self.setup_generator()
            .pipeline()
            .map(Call::CheckUsing)
            .filter(|call| self.supports(call.kind()))
    }

    /// A call that asks which values of a few variables are forced.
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
        (!variables.is_empty() && self.supports(CallKind::Consequences)).then(|| {
            Call::Consequences {
                assumptions: assumptions.to_vec(),
                variables,
            }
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
                let term = self.atom(1).and_then(|atom| self.maybe_negated(atom))?;
                Call::Soft {
                    term,
                    weight: self.choices.log_within(1..=20) as u32,
                }
            }
        };
        (self.program.setup.engine == Engine::Optimize && self.supports(call.kind()))
            .then_some(call)
    }

    /// A few terms made so far that have values.
    fn some_terms(&mut self) -> Option<Vec<TermId>> {
        (0..self.choices.within(1..=4))
            .map(|_| self.pooled_where(|sort| *sort != Sort::RegLan))
            .collect()
    }

    /// A call that changes no answer: a query for values, a rewrite, cubes, an option or an inspection.
    pub fn extra_call(&mut self) -> Option<Call> {
        let call = match self.choices.below(16) {
            0..=4 => Call::GetValue(self.some_terms()?),
            5 | 6 => self
                .pooled_where(|sort| *sort != Sort::RegLan)
                .and_then(|term| self.rewriting(term))?,
            7 => Call::Cubes(self.choices.within(1..=4) as u32),
            8 => self
                .setup_generator()
                .options(1)
                .pop()
                .map(|(name, value)| Call::SetOption(name, value))?,
            _ => self.inspection()?,
        };
        self.supports(call.kind()).then_some(call)
    }

    /// One of the inspections on a program's terms.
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
                self.setup_generator().names(flags, 12)
            } else {
                Vec::new()
            };
            Call::Simplify { term, flipped }
        };
        self.supports(call.kind()).then_some(call)
    }
}
