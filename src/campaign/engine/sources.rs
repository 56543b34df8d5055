//! Presents a family's generators and mutators, together called sources, as LibAFL `Generator`s and `Mutator`s.
//!
//! The fuzz stage builds one for each test, since each borrows the context and the donor of that test.

use super::TestInput;
use crate::base::{self, Context, Entropy, Family, TestKind};
use libafl::Error;
use libafl::corpus::CorpusId;
use libafl::generators::Generator;
use libafl::mutators::{MutationResult, Mutator};
use libafl_bolts::Named;
use std::borrow::Cow;

/// The chance that a mutant gets one more mutation before the chosen one.
const STACKING_CHANCE: f64 = 0.3;

pub(super) struct ProgramGenerator<'a, F: Family> {
    pub generator: &'static base::Generator<F>,
    pub context: Context<'a>,
    /// Whatever goes beyond this kind of test is taken out of the program.
    pub kind: TestKind,
    pub entropy: &'a mut Entropy,
}

impl<F: Family, S> Generator<TestInput<F>, S> for ProgramGenerator<'_, F> {
    /// Gives `Error::Empty` if the generator does not suit the context.
    fn generate(&mut self, _: &mut S) -> Result<TestInput<F>, Error> {
        let program = self
            .entropy
            .draw(|choices| (self.generator.run)(choices, &self.context));
        let mut program = program.and_then(|program| F::restrict(program, self.kind));
        if let Some(program) = &mut program {
            F::draw_route(program, self.context.profile);
        }
        program
            .map(TestInput::new)
            .ok_or_else(|| Error::empty(self.generator.name))
    }
}

/// Applies one of the family's mutators.
pub(super) struct ProgramMutator<'a, F: Family> {
    pub mutator: &'static base::Mutator<F>,
    /// A second corpus entry, for mutators that splice.
    pub donor: &'a F::Program,
    pub context: Context<'a>,
    pub entropy: &'a mut Entropy,
}

impl<F: Family> Named for ProgramMutator<'_, F> {
    fn name(&self) -> &Cow<'static, str> {
        &Cow::Borrowed("program")
    }
}

impl<F: Family, S> Mutator<TestInput<F>, S> for ProgramMutator<'_, F> {
    fn mutate(&mut self, _: &mut S, input: &mut TestInput<F>) -> Result<MutationResult, Error> {
        let parent = input.program()?;
        let run = self.mutator.run;
        let Some(child) = self
            .entropy
            .draw(|choices| run(parent, self.donor, choices, &self.context))
        else {
            return Ok(MutationResult::Skipped);
        };
        *input = TestInput::new(child);
        Ok(MutationResult::Mutated)
    }

    fn post_exec(&mut self, _: &mut S, _: Option<CorpusId>) -> Result<(), Error> {
        Ok(())
    }
}

/// Applies a few random mutators and then a chosen one, and keeps the result within a kind of test.
pub(super) struct StackedMutator<'a, F: Family> {
    pub last: ProgramMutator<'a, F>,
    /// The weight of each of the family's mutators as one of the random ones.
    pub weights: &'a [f64],
    pub kind: TestKind,
}

impl<F: Family> Named for StackedMutator<'_, F> {
    fn name(&self) -> &Cow<'static, str> {
        &Cow::Borrowed("stacked")
    }
}

impl<F: Family, S> Mutator<TestInput<F>, S> for StackedMutator<'_, F> {
    fn mutate(&mut self, state: &mut S, input: &mut TestInput<F>) -> Result<MutationResult, Error> {
        let mut child = input.clone();
        while self
            .last
            .entropy
            .draw(|choices| choices.chance(STACKING_CHANCE))
        {
            let index = self
                .last
                .entropy
                .draw(|choices| choices.weighted(self.weights));
            let mut random = ProgramMutator {
                mutator: &F::MUTATORS[index],
                entropy: &mut *self.last.entropy,
                ..self.last
            };
            random.mutate(state, &mut child)?;
        }
        if self.last.mutate(state, &mut child)? == MutationResult::Skipped {
            return Ok(MutationResult::Skipped);
        }
        if F::kind(child.program()?) > self.kind {
            let restricted = F::restrict(child.program()?.clone(), self.kind);
            // Restricting may take out all that the mutations added.
            let is_parent = restricted == F::restrict(input.program()?.clone(), self.kind);
            match restricted {
                Some(restricted) if !is_parent => child = TestInput::new(restricted),
                _ => return Ok(MutationResult::Skipped),
            }
        }
        *input = child;
        Ok(MutationResult::Mutated)
    }

    fn post_exec(&mut self, state: &mut S, new_entry: Option<CorpusId>) -> Result<(), Error> {
        self.last.post_exec(state, new_entry)
    }
}
