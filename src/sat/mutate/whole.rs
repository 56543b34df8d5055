//! Mutates a program as a whole.

use super::{MutationInput, setup_length};
use crate::sat::generate::{redraw, setup};
use crate::sat::{Call, Lit, Program, Verb};

pub fn options(program: &mut Program, input: &mut MutationInput) -> Option<()> {
    redraw(program, input.choices, input.context);
    Some(())
}

/// Takes the options and the tracers of the donor, or new ones.
pub fn new_setup(program: &mut Program, input: &mut MutationInput) -> Option<()> {
    let drawn = input
        .choices
        .coin()
        .then(|| setup(input.choices, input.context));
    let source = drawn.as_ref().unwrap_or(input.donor);
    program.options.clone_from(&source.options);
    program.calls.splice(
        ..setup_length(program),
        source.calls[..setup_length(source)].iter().cloned(),
    );
    Some(())
}

/// Renames and negates variables, and reorders literals and clauses. Every answer stays the same,
/// but the solver meets the structure in another order.
pub fn scramble(program: &mut Program, input: &mut MutationInput) -> Option<()> {
    let choices = &mut *input.choices;
    let mut names = Vec::from_iter(1..=program.max_variable());
    if choices.coin() {
        choices.shuffle(&mut names);
    }
    if choices.coin() {
        for name in names.iter_mut() {
            *name *= choices.one_of([1, -1]);
        }
    }
    for lit in program.lits_mut() {
        *lit = lit.signum() * names[lit.unsigned_abs() as usize - 1];
    }
    if choices.coin() {
        for call in program.calls.iter_mut() {
            choices.shuffle(call.lits_mut());
        }
    }
    if choices.coin() {
        let runs = program
            .calls
            .chunk_by_mut(|one, next| one.verb.adds_clause() && next.verb.adds_clause());
        for run in runs {
            choices.shuffle(run);
        }
    }
    Some(())
}

/// Keeps a part: the start, the end, or the clauses with fewer checks. Little of a corpus entry is
/// needed for the coverage that it was kept for, and smaller entries make cheaper mutants.
pub fn excerpt(program: &mut Program, input: &mut MutationInput) -> Option<()> {
    let start = setup_length(program);
    let cut = input.random_call(program, Verb::ends_assumptions)? + 1;
    match input.choices.below(4) {
        0 | 1 => program.calls.truncate(cut),
        2 => _ = program.calls.drain(start..cut),
        _ => {
            let mut indices = 0..;
            let check = |call: &Call| matches!(call.verb, Verb::Assume | Verb::Solve);
            program
                .calls
                .retain(|call| indices.next() >= Some(cut) || !check(call));
        }
    }
    program.end_with_check();
    // On its own a part would mostly take the same path again.
    if input.choices.coin() {
        scramble(program, input)
    } else {
        options(program, input)
    }
}

/// Inserts a run of the donor's calls, or goes on with it, over new variables or partly over the old ones.
pub fn splice(program: &mut Program, input: &mut MutationInput) -> Option<()> {
    let donor = Some(input.donor).filter(|donor| donor.prefix.is_empty())?;
    let calls = &donor.calls[setup_length(donor)..];
    let start = if input.choices.coin() {
        0
    } else {
        input.choices.below(calls.len())
    };
    let mut calls =
        calls[start..calls.len().min(start + input.choices.log_within(20..=1000))].to_vec();
    let highest = program.max_variable() as usize;
    let offset = if input.choices.coin() {
        highest
    } else {
        input.choices.below(highest)
    } as Lit;
    let shifted = |lit: Lit| lit + lit.signum() * offset;
    for lit in calls.iter_mut().flat_map(Call::lits_mut) {
        *lit = shifted(*lit);
    }
    program.witness.extend(
        donor
            .witness
            .iter()
            .map(|&lit| shifted(lit))
            .filter(|lit| lit.abs() > highest as Lit),
    );
    let at = input.insertion_point(program);
    let end = if input.choices.chance(0.3) {
        program.calls.len()
    } else {
        at
    };
    program
        .calls
        .splice(at..end, calls.into_iter().chain([Call::solve()]));
    program.renumber();
    Some(())
}
