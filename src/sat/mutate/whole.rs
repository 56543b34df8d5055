//! Mutations of a program as a whole.

use super::{Tools, body};
use crate::sat::generate::{redraw, setup};
use crate::sat::{Call, Lit, Program, Verb};

pub fn options(program: &mut Program, tools: &mut Tools) -> Option<()> {
    redraw(program, tools.choices, tools.context);
    Some(())
}

/// Takes the options and the tracers of the donor, or new ones.
pub fn new_setup(program: &mut Program, tools: &mut Tools) -> Option<()> {
    let drawn = tools
        .choices
        .coin()
        .then(|| setup(tools.choices, tools.context));
    let source = drawn.as_ref().unwrap_or(tools.donor);
    program.options.clone_from(&source.options);
    program.calls.splice(
        ..body(program),
        source.calls[..body(source)].iter().cloned(),
    );
    Some(())
}

/// The same checks, with other names, signs or orders, so that the same structure meets the solver another way round.
pub fn scramble(program: &mut Program, tools: &mut Tools) -> Option<()> {
    let choices = &mut *tools.choices;
    let mut names = Vec::from_iter(1..=program.max_variable());
    if choices.coin() {
        choices.shuffle(&mut names);
    }
    if choices.coin() {
        names
            .iter_mut()
            .for_each(|name| *name *= choices.one_of([1, -1]));
    }
    for lit in program.lits_mut() {
        *lit = lit.signum() * names[lit.unsigned_abs() as usize - 1];
    }
    if choices.coin() {
        program
            .calls
            .iter_mut()
            .for_each(|call| choices.shuffle(call.lits_mut()));
    }
    if choices.coin() {
        let runs = program
            .calls
            .chunk_by_mut(|one, next| one.verb.adds_clause() && next.verb.adds_clause());
        runs.for_each(|run| choices.shuffle(run));
    }
    Some(())
}

/// Keeps a part: the start, the end, or the clauses with fewer checks. An entry needs little of itself for what it was
/// kept for, and smaller entries make cheaper mutants.
pub fn excerpt(program: &mut Program, tools: &mut Tools) -> Option<()> {
    let (start, cut) = (
        body(program),
        tools.find(program, Verb::ends_assumptions)? + 1,
    );
    match tools.choices.below(4) {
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
    if tools.choices.coin() {
        scramble(program, tools)
    } else {
        options(program, tools)
    }
}

/// Inserts a run of the donor's calls, or goes on with it, over new variables or partly over the old ones.
pub fn splice(program: &mut Program, tools: &mut Tools) -> Option<()> {
    let donor = Some(tools.donor).filter(|donor| donor.prefix.is_empty())?;
    let calls = &donor.calls[body(donor)..];
    let start = if tools.choices.coin() {
        0
    } else {
        tools.choices.below(calls.len())
    };
    let mut calls =
        calls[start..calls.len().min(start + tools.choices.log_within(20..=1000))].to_vec();
    let highest = program.max_variable() as usize;
    let offset = if tools.choices.coin() {
        highest
    } else {
        tools.choices.below(highest)
    } as Lit;
    let shifted = |lit: Lit| lit + lit.signum() * offset;
    calls
        .iter_mut()
        .flat_map(Call::lits_mut)
        .for_each(|lit| *lit = shifted(*lit));
    program.witness.extend(
        donor
            .witness
            .iter()
            .map(|&lit| shifted(lit))
            .filter(|lit| lit.abs() > highest as Lit),
    );
    let at = tools.place(program);
    let end = if tools.choices.chance(0.3) {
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
