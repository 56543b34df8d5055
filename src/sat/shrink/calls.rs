//! Reduces what the papers' reducers leave alone: incremental calls, options, whole variables and
//! the witness.

use super::without_calls;
use crate::base::{Gate, Kind, without};
use crate::sat::{Lit, Program, Shape, Verb};
use rustc_hash::FxHashSet;
use std::collections::BTreeSet;

/// Drops all that follows the failing call, then whole kinds of call, then single calls other than clauses.
pub fn calls(gate: &mut dyn Gate<Program>) {
    if let Some(call) = gate.failure().call {
        let mut cut = Program::clone(&gate.best());
        cut.calls.truncate(call + 1);
        gate.offer(&cut);
    }
    let program = gate.best();
    let all = Vec::from_iter(0..program.calls.len());
    let present =
        |verb: &Verb| !verb.adds_clause() && program.calls.iter().any(|call| call.verb == *verb);
    let verbs = Vec::from_iter(
        Verb::ALL
            .iter()
            .copied()
            .filter(|verb| *verb != Verb::Solve)
            .filter(present),
    );
    gate.prune(verbs.len(), |gone| {
        let dropped = |verb| {
            verbs
                .iter()
                .position(|other| *other == verb)
                .is_some_and(|at| gone[at])
        };
        Some(without_calls(
            &program,
            &all,
            &Vec::from_iter(program.calls.iter().map(|call| dropped(call.verb))),
        ))
    });
    let program = gate.best();
    let others = Vec::from_iter(
        (0..program.calls.len()).filter(|&index| !program.calls[index].verb.adds_clause()),
    );
    gate.prune(others.len(), |gone| {
        Some(without_calls(&program, &others, gone))
    });
}

pub fn options(gate: &mut dyn Gate<Program>) {
    let program = gate.best();
    let fewer = |gone: &[bool]| Program {
        options: without(&program.options, gone),
        ..Program::clone(&program)
    };
    gate.prune(program.options.len(), |gone| Some(fewer(gone)));
}

/// Assigns variables, which removes many clauses and literals for one test. Each is first given its
/// value in the witness, or false, and then the opposite.
pub fn variables(gate: &mut dyn Gate<Program>) {
    for sign in [1, -1] {
        let program = gate.best();
        let planted: FxHashSet<Lit> = program.witness.iter().copied().collect();
        let used: BTreeSet<Lit> = program.used_variables().collect();
        let values = Vec::from_iter(
            used.into_iter()
                .map(|v| sign * if planted.contains(&v) { v } else { -v }),
        );
        gate.prune(values.len(), |fixed| {
            let truths: FxHashSet<Lit> = values
                .iter()
                .zip(fixed)
                .filter(|(_, on)| **on)
                .map(|(v, _)| *v)
                .collect();
            let mut simpler = Program::clone(&program);
            simpler.calls.retain_mut(|call| {
                if call.verb.shape() == Shape::Clause {
                    call.args.retain(|lit| !truths.contains(&-*lit));
                }
                !call
                    .lits()
                    .iter()
                    .any(|lit| truths.contains(lit) || truths.contains(&-lit))
            });
            Some(simpler)
        });
    }
}

/// Turns the propagator's lemmas and assumptions into plain clauses, and lowers counts.
pub fn arguments(gate: &mut dyn Gate<Program>) {
    let program = gate.best();
    let special = |verb: Verb| {
        verb != Verb::Add && (verb.adds_clause() || matches!(verb, Verb::Assume | Verb::Constrain))
    };
    let places = Vec::from_iter(
        (0..program.calls.len()).filter(|&index| special(program.calls[index].verb)),
    );
    gate.prune(places.len(), |made| {
        let mut plain = Program::clone(&program);
        for (&at, _) in places.iter().zip(made).filter(|(_, made)| **made) {
            plain.calls[at].verb = Verb::Add;
        }
        Some(plain)
    });
    let lower = |program: &Program, place: usize| {
        let call = program.calls.get(place)?;
        let count = if matches!(call.verb.shape(), Shape::Count(_)) {
            call.arg()
        } else {
            0
        };
        Some(Vec::from_iter(
            [0, 1, count / 2]
                .into_iter()
                .filter(|&less| less < count)
                .map(|less| (place, less)),
        ))
    };
    gate.sweep(lower, |program, &(place, count)| {
        let mut lower = program.clone();
        lower.calls[place].args[0] = count;
        Some(lower)
    });
}

/// Drops the witness, unless it proves a wrong `unsat`.
pub fn witness(gate: &mut dyn Gate<Program>) {
    if gate.failure().kind != Kind::WrongUnsat {
        gate.offer(&Program {
            witness: Vec::new(),
            ..Program::clone(&gate.best())
        });
    }
}
