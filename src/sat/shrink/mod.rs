//! Holds the passes that make a SAT or QBF program smaller.

mod calls;
mod cnfdd;
mod qbfdd;

use super::{Lit, Program, Reply, Sat, State, Verb};
use crate::base::{Failure, Kind, Pass, Profile, ProgramFeatures, Reference, Tier, without};
use rustc_hash::FxHashSet;

pub const PASSES: &[Pass<Program>] = &[
    Pass {
        name: "calls",
        run: calls::calls,
    },
    Pass {
        name: "cnfdd clauses",
        run: cnfdd::clauses,
    },
    Pass {
        name: "qbfdd clauses",
        run: qbfdd::clauses,
    },
    Pass {
        name: "options",
        run: calls::options,
    },
    Pass {
        name: "variables",
        run: calls::variables,
    },
    Pass {
        name: "cnfdd literals",
        run: cnfdd::literals,
    },
    Pass {
        name: "qbfdd literals",
        run: qbfdd::literals,
    },
    Pass {
        name: "cnfdd range",
        run: cnfdd::range,
    },
    Pass {
        name: "qbfdd prefix",
        run: qbfdd::prefix,
    },
    Pass {
        name: "arguments",
        run: calls::arguments,
    },
];

/// qbfdd with one strategy for everything, as the tool has its user choose.
pub const OPTIONAL_PASSES: &[Pass<Program>] = &[
    Pass {
        name: "qbfdd-ddmin",
        run: |gate| qbfdd::Strategy::Ddmin.round(gate),
    },
    Pass {
        name: "qbfdd-complements",
        run: |gate| qbfdd::Strategy::Complements.round(gate),
    },
    Pass {
        name: "qbfdd-one-by-one",
        run: |gate| qbfdd::Strategy::OneByOne.round(gate),
    },
];

/// The passes that run once, at the end.
pub const FINAL_PASSES: &[Pass<Program>] = &[Pass {
    name: "witness",
    run: calls::witness,
}];

/// The tier of a program's options, and the features by which findings are grouped: its options and
/// unusual calls.
pub fn features(program: &Program, profile: &Profile) -> ProgramFeatures {
    let tiers = program
        .options
        .iter()
        .map(|(name, _)| profile.option(name).map_or(Tier::Regular, |spec| spec.tier));
    let unusual = program
        .calls
        .iter()
        .filter(|call| !matches!(call.verb, Verb::Add | Verb::Solve));
    let calls = unusual.map(|call| format!("call:{}", call.verb.name()));
    let names = program
        .options
        .iter()
        .map(|(name, _)| name.clone())
        .chain(calls)
        .collect();
    ProgramFeatures {
        tier: tiers.max().unwrap_or(Tier::None),
        names,
    }
}

/// Gives the program the reference's model as a witness that proves its `unsat` wrong. Gives `None`
/// if it has such a witness already, or none is found.
pub fn prove(
    program: &Program,
    failure: &Failure,
    reference: &mut dyn Reference<Sat>,
) -> Option<Program> {
    let call = failure
        .call
        .filter(|_| failure.kind == Kind::WrongUnsat && program.prefix.is_empty())?;
    let state = State::after(program.calls.get(..call)?);
    let clauses = Vec::from_iter(state.all_clauses());
    let satisfies = |model: &[Lit]| {
        let model: FxHashSet<&Lit> = model.iter().collect();
        clauses
            .iter()
            .all(|clause| clause.iter().any(|lit| model.contains(lit)))
    };
    if satisfies(&program.witness) {
        return None;
    }
    let mut replies = reference
        .ask(&Program::from_clauses(&clauses))
        .into_iter()
        .map(|event| event.reply);
    let witness = replies.find_map(|reply| {
        if let Reply::Model(model) = reply {
            Some(model)
        } else {
            None
        }
    })?;
    satisfies(&witness).then(|| Program {
        witness,
        ..program.clone()
    })
}

/// The places of the calls that add a clause.
fn clause_calls(program: &Program) -> Vec<usize> {
    (0..program.calls.len())
        .filter(|&index| program.calls[index].verb.adds_clause())
        .collect()
}

/// The place of a literal in a clause or a constraint.
#[derive(Clone, Copy)]
struct Occurrence {
    call: usize,
    position: usize,
}

fn occurrences(program: &Program) -> Vec<Occurrence> {
    let clauses = program
        .calls
        .iter()
        .enumerate()
        .filter(|(_, call)| call.verb.shape() == super::Shape::Clause);
    clauses
        .flat_map(|(index, call)| {
            (0..call.args.len()).map(move |position| Occurrence {
                call: index,
                position,
            })
        })
        .collect()
}

/// Drops the calls at those of `places` that are gone, and each `pop` that then has no `push`.
fn without_calls(program: &Program, places: &[usize], gone: &[bool]) -> Program {
    let mut dropped = vec![false; program.calls.len()];
    for (&place, &gone) in places.iter().zip(gone) {
        dropped[place] = gone;
    }
    let mut fewer = Program {
        prefix: program.prefix.clone(),
        options: program.options.clone(),
        calls: without(&program.calls, &dropped),
        witness: program.witness.clone(),
    };
    fewer.balance_scopes();
    fewer
}

/// Drops those of the `occurrences` that are gone.
fn without_literals(program: &Program, occurrences: &[Occurrence], gone: &[bool]) -> Program {
    let mut shorter = program.clone();
    for (&Occurrence { call, position }, _) in occurrences
        .iter()
        .zip(gone)
        .rev()
        .filter(|(_, gone)| **gone)
    {
        shorter.calls[call].args.remove(position);
    }
    shorter
}

#[cfg(test)]
mod tests;
