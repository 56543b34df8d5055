//! Turns a formula into an incremental session. The clauses arrive in turn, some only for a while, so that the truth
//! value changes both ways and what the solver has learned becomes invalid.

use crate::base::{Choices, Context};
use crate::sat::qbf::outermost;
use crate::sat::qbf::prefix::{Prefix, literals};
use crate::sat::{Call, Program, Quantifier, Verb};

/// A `solve`, and what may come just before one.
pub fn check(choices: &mut Choices, program: &Program, context: &Context) -> Vec<Call> {
    let count = if choices.coin() {
        choices.log_within(1..=6)
    } else {
        0
    };
    let assumed = literals(choices, outermost(program, Quantifier::Exists), count);
    let mut calls = Vec::from_iter(assumed.iter().map(|&lit| Call::new(Verb::Assume, &[lit])));
    for (verb, max, chance) in [(Verb::LimitDecisions, 20, 0.06), (Verb::Inspect, 2, 0.15)] {
        if context.profile.supports(verb) && choices.chance(chance) {
            calls.push(Call::new(verb, &[choices.within(0..=max) as i32]));
        }
    }
    calls.push(Call::solve());
    calls
}

/// Keeps the program's clauses, and replaces its other calls.
pub fn script(choices: &mut Choices, mut program: Program, context: &Context) -> Program {
    let prefix = Prefix::new(&program.prefix);
    let mut clauses = std::mem::take(&mut program.calls);
    clauses.retain(|call| call.verb == Verb::Add);
    let uses_scopes = context.profile.supports(Verb::Push) && choices.chance(0.8);
    let mut calls = Vec::new();
    let mut depth = 0;
    let mut left = &clauses[..];
    for round in (1..=choices.log_within(2..=10)).rev() {
        while depth > 0 && choices.coin() {
            depth -= 1;
            calls.push(Call::new(Verb::Pop, &[]));
        }
        let now = left
            .split_off(
                ..if round == 1 {
                    left.len()
                } else {
                    choices.below(left.len())
                },
            )
            .unwrap_or_default();
        let (permanent, scoped) = now.split_at(choices.within(0..=now.len()));
        calls.extend_from_slice(permanent);
        if uses_scopes && choices.chance(0.7) {
            depth += 1;
            calls.push(Call::new(Verb::Push, &[]));
            calls.extend(
                (0..choices.log_within(0..=6)).map(|_| Call::add(&prefix.short_clause(choices))),
            );
        }
        calls.extend_from_slice(scoped);
        calls.extend(check(choices, &program, context));
    }
    Program { calls, ..program }
}
