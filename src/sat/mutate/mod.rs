//! Mutates SAT programs. Any order of calls is legal, so a mutant needs no repair beyond balancing
//! its scopes.

mod calls;
mod clauses;
mod whole;

use super::{Program, Sat, Verb, logic};
use crate::base::{Choices, Context, Mutator};

/// Mutants stop growing here: a larger test costs more and shows no more.
const MAX_CALLS: usize = 1500;

/// What a mutator works with, besides the program that it changes.
pub struct MutationInput<'a, 'b> {
    /// Another corpus entry, to take parts from.
    donor: &'a Program,
    choices: &'a mut Choices<'b>,
    context: &'a Context<'a>,
}

macro_rules! mutator {
    ($name:literal, $weight:literal, $change:path) => {
        Mutator {
            name: $name,
            weight: $weight,
            run: |parent, donor, choices, context| {
                apply(
                    parent,
                    MutationInput {
                        donor,
                        choices,
                        context,
                    },
                    $change,
                )
            },
        }
    };
}

pub const MUTATORS: &[Mutator<Sat>] = &[
    mutator!("literals", 1.0, clauses::literals),
    mutator!("drop-clauses", 0.7, clauses::drop),
    mutator!("derive-clauses", 0.7, clauses::derive),
    mutator!("merge-variables", 1.0, clauses::merge),
    mutator!("plant", 1.0, clauses::plant),
    mutator!("insert-calls", 1.5, calls::insert),
    mutator!("drop-calls", 0.5, calls::drop),
    mutator!("move-calls", 0.7, calls::move_run),
    mutator!("arguments", 0.5, calls::arguments),
    mutator!("more-checks", 1.0, calls::checks),
    mutator!("propagator", 0.4, calls::propagator),
    mutator!("solver-options", 2.0, whole::options),
    mutator!("new-setup", 1.0, whole::new_setup),
    mutator!("scramble", 1.5, whole::scramble),
    mutator!("excerpt", 2.0, whole::excerpt),
    mutator!("splice-calls", 0.6, whole::splice),
    super::qbf::mutate::PREFIX,
    super::qbf::mutate::CLAUSES,
    super::qbf::mutate::SPLICE,
    super::qbf::mutate::CALLS,
    super::qbf::mutate::SETTINGS,
];

fn apply(
    parent: &Program,
    mut input: MutationInput,
    change: fn(&mut Program, &mut MutationInput) -> Option<()>,
) -> Option<Program> {
    if !parent.prefix.is_empty() || input.context.logic == Some(logic::QBF) {
        return None;
    }
    let mut mutant = parent.clone();
    change(&mut mutant, &mut input)?;
    mutant.balance_scopes();
    let fits = mutant.calls.len() <= MAX_CALLS.max(parent.calls.len() + parent.calls.len() / 16);
    (fits && mutant != *parent).then_some(mutant)
}

/// The number of calls at the start that configure the solver.
fn setup_length(program: &Program) -> usize {
    program
        .calls
        .iter()
        .take_while(|call| call.verb.configures())
        .count()
}

impl MutationInput<'_, '_> {
    /// The index of a random call of some kind.
    fn random_call(&mut self, program: &Program, wanted: impl Fn(Verb) -> bool) -> Option<usize> {
        let all = || (0..program.calls.len()).filter(|&at| wanted(program.calls[at].verb));
        all().nth(self.choices.below(all().count()))
    }

    /// A place for new calls. Most calls add clauses, but most places that matter are next to a check.
    fn insertion_point(&mut self, program: &Program) -> usize {
        let check = self
            .random_call(program, Verb::ends_assumptions)
            .filter(|_| self.choices.chance(0.8));
        match check {
            Some(at) => at + usize::from(self.choices.chance(0.3)),
            None => self
                .choices
                .within(setup_length(program)..=program.calls.len()),
        }
    }
}
