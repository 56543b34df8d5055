//! Mutates the clauses.

use super::MutationInput;
use crate::sat::generate::{Script, any_piece};
use crate::sat::{Call, Lit, Lits, Program, Verb};

/// A literal from near a call, since neighbouring clauses belong to one piece.
fn nearby(program: &Program, at: usize, input: &mut MutationInput) -> Option<Lit> {
    let reach = input.choices.log_within(2..=200);
    let call = input
        .choices
        .pick(&program.calls[at.saturating_sub(reach)..program.calls.len().min(at + reach)])?;
    Some(input.choices.pick(call.lits())? * input.choices.one_of([1, -1]))
}

/// Negates, removes, replaces or adds literals.
pub fn literals(program: &mut Program, input: &mut MutationInput) -> Option<()> {
    for _ in 0..input.choices.log_within(1..=8) {
        let at = input.random_call(program, Verb::adds_clause)?;
        let other = nearby(program, at, input);
        let clause = &mut program.calls[at].args;
        let position = input.choices.below(clause.len());
        match (input.choices.below(4), other) {
            (0, _) if !clause.is_empty() => clause[position] = -clause[position],
            (1, _) if clause.len() > 1 => _ = clause.remove(position),
            (2, Some(other)) if !clause.is_empty() => clause[position] = other,
            _ => clause.extend(other),
        }
    }
    Some(())
}

/// Drops a run of clauses, or scattered ones.
pub fn drop(program: &mut Program, input: &mut MutationInput) -> Option<()> {
    let start = input.random_call(program, Verb::adds_clause)?;
    let run = start..start + input.choices.log_within(1..=program.calls.len());
    let share = input.choices.one_of([0.1, 0.5, 1.0]);
    let mut indices = 0..;
    program.calls.retain(|call| {
        let within = indices.next().is_some_and(|at| run.contains(&at));
        !(within && call.verb.adds_clause() && input.choices.chance(share))
    });
    Some(())
}

/// Adds clauses that follow from others, or splits one on a literal: the meaning stays, and there is more to simplify.
pub fn derive(program: &mut Program, input: &mut MutationInput) -> Option<()> {
    for _ in 0..input.choices.log_within(1..=12) {
        let at = input.random_call(program, Verb::adds_clause)?;
        let Call { verb, mut args } = program.calls[at].clone();
        match (input.choices.below(4), nearby(program, at, input)) {
            (0, _) => args.reverse(),
            (1, Some(lit)) => args.push(lit),
            (2, Some(lit)) => {
                args.push(lit);
                program.calls[at].args.push(-lit);
            }
            _ => {
                let Some(&pivot) = input.choices.pick(&args) else {
                    continue;
                };
                let mut earlier = program.calls[..at]
                    .iter()
                    .rev()
                    .filter(|call| call.verb.adds_clause());
                let Some(other) = earlier.find(|call| call.args.contains(&-pivot)) else {
                    continue;
                };
                args.retain(|lit| *lit != pivot);
                args.extend(other.args.iter().copied().filter(|&lit| lit != -pivot));
            }
        }
        program.calls.insert(at + 1, Call { verb, args });
    }
    Some(())
}

/// Makes two literals equal, by renaming or by an equivalence, or fixes one. Gates that use them
/// then degenerate.
pub fn merge(program: &mut Program, input: &mut MutationInput) -> Option<()> {
    for _ in 0..input.choices.log_within(1..=3) {
        let at = input.random_call(program, Verb::adds_clause)?;
        let planted = |lit: Lit| {
            if program.witness.contains(&-lit) {
                -lit
            } else {
                lit
            }
        };
        let old = planted(*input.choices.pick(&program.calls[at].args)?);
        let new = planted(nearby(program, at, input)?);
        let clauses: &[&[Lit]] = match input.choices.below(4) {
            0 => &[&[old]],
            1 => &[&[old, new], &[old, -new]],
            2 => &[&[-old, new], &[old, -new]],
            _ => {
                let lits = program.calls.iter_mut().flat_map(Call::lits_mut);
                for lit in lits.filter(|lit| lit.abs() == old.abs()) {
                    *lit = *lit / old * new;
                }
                &[]
            }
        };
        let place = if input.choices.coin() {
            at
        } else {
            input.insertion_point(program)
        };
        program
            .calls
            .splice(place..place, clauses.iter().map(|clause| Call::add(clause)));
    }
    Some(())
}

/// Adds a structured piece, tied to the old variables, and a check on it.
pub fn plant(program: &mut Program, input: &mut MutationInput) -> Option<()> {
    let at = input.insertion_point(program);
    let size = input.choices.log_within(2..=30);
    let mut script = Script::extending(program, input.choices, input.context.profile);
    // The clauses before this place are lent to the formula, for pieces that make near duplicates.
    let before = program.calls[..at]
        .iter()
        .rev()
        .filter(|call| call.verb.adds_clause())
        .take(40);
    script
        .formula
        .clauses
        .extend(before.map(|call| Lits::clone(&call.args)));
    let old_count = script.formula.clauses.len();
    any_piece(&mut script.formula, size);
    script.formula.clauses.drain(..old_count);
    script.emit_clauses();
    if script.formula.choices.coin() {
        script.checks(4);
    }
    program.calls.splice(at..at, script.calls);
    program.witness = script.formula.model;
    Some(())
}
