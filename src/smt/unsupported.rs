//! Finds what a program uses that the solver's authors do not support. Generators leave it out, and a failure that needs
//! it is no bug.

use super::inspection::Requirements;
use super::{Call, CallKind, Engine, Program, Tactic};
use crate::base::{Profile, Tactics};
use std::collections::BTreeSet;

/// Names the first thing in the program that the solver documents as unsupported.
pub fn first_use(program: &Program, profile: &Profile) -> Option<String> {
    let is_unsupported = |call| Requirements::of(call, profile).is_some_and(|own| !own.supported);
    if program.calls.iter().any(is_unsupported) {
        return Some("a tactic or option of this inspection".into());
    }
    let mut copy = program.clone();
    let mut used = BTreeSet::from_iter(tactic_names(&mut copy).into_iter().map(|name| &*name));
    if let Engine::Simplifiers(names) = &program.setup.engine {
        used.extend(names);
    }
    let tactics = &profile.tactics;
    let first_of =
        |names: &BTreeSet<String>| names.iter().find(|name| used.contains(name)).cloned();
    let with_cores = first_of(&tactics.without_cores).filter(|_| tracks_a_core(program));
    let with_proofs = first_of(&tactics.without_proofs).filter(|_| program.setup.proofs);
    let with_cores = with_cores.map(|name| format!("unsat cores through `{name}`"));
    with_cores.or(with_proofs.map(|name| format!("proofs through `{name}`")))
}

/// Takes out the tactics and simplifiers that cannot give the cores or proofs that the program asks for.
pub fn skip_tactics(program: &mut Program, tactics: &Tactics) {
    let (cores, proofs) = (tracks_a_core(program), program.setup.proofs);
    let is_unfit = |name: &String| {
        (cores && (tactics.without_cores.contains(name) || tactics.losing_cores.contains(name)))
            || (proofs && tactics.without_proofs.contains(name))
    };
    if let Engine::Simplifiers(names) = &mut program.setup.engine {
        names.retain(|name| !is_unfit(name));
        if names.is_empty() {
            program.setup.engine = Engine::Default;
        }
    }
    if let Some(skip) = &tactics.skip {
        let names = tactic_names(program).into_iter();
        names
            .filter(|name| is_unfit(name))
            .for_each(|name| name.clone_from(skip));
    }
}

fn tracks_a_core(program: &Program) -> bool {
    program.calls.iter().any(|call| {
        matches!(call.kind(), CallKind::AssertTracked | CallKind::CheckCore)
            || !call.assumptions().is_empty()
    })
}

fn tactic_names(program: &mut Program) -> Vec<&mut String> {
    let mut pending = Vec::new();
    if let Engine::Tactic(tactic) = &mut program.setup.engine {
        pending.push(tactic);
    }
    for call in &mut program.calls {
        if let Call::CheckUsing(tactic) | Call::Apply(tactic) = call {
            pending.push(tactic);
        }
    }
    let mut names = Vec::new();
    while let Some(tactic) = pending.pop() {
        match tactic {
            Tactic::Named(name) => names.push(name),
            Tactic::Then(parts) | Tactic::OrElse(parts) => pending.extend(parts),
            Tactic::Repeat(inner, _) | Tactic::With(inner, _) => pending.push(inner),
            Tactic::Cond(_, _, branches) => pending.extend([&mut branches.0, &mut branches.1]),
        }
    }
    names
}
