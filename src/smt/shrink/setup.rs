//! Moves a program towards the solver's defaults: fewer options, a simpler engine, smaller tactics.

use crate::base::{Gate, shorter, without};
use crate::smt::{Call, Engine, Program, Setup, Tactic};

pub fn options(gate: &mut dyn Gate<Program>) {
    let program = gate.best();
    let Setup {
        options,
        engine,
        through_text,
        proofs,
        ..
    } = &program.setup;
    // The first three edits reset the engine, the route through text and proofs. The others each drop an option.
    gate.prune(3 + options.len(), |gone| {
        let setup = Setup {
            reports_work: false,
            route: program.setup.route.clone(),
            engine: if gone[0] {
                Engine::Default
            } else {
                engine.clone()
            },
            through_text: *through_text && !gone[1],
            proofs: *proofs && !gone[2],
            options: without(options, &gone[3..]),
        };
        Some(Program {
            setup,
            ..Program::clone(&program)
        })
    });
    let engines = |program: &Program, place| match &program.setup.engine {
        _ if place > 0 => None,
        Engine::Simplifiers(names) if names.len() > 1 => Some(
            shorter(names)
                .into_iter()
                .map(Engine::Simplifiers)
                .collect(),
        ),
        Engine::Default | Engine::Simple => None,
        _ if program.takes_text_route() => None,
        _ => Some(vec![Engine::Simple]),
    };
    gate.sweep(engines, |program, engine| {
        Some(Program {
            setup: Setup {
                engine: engine.clone(),
                ..program.setup.clone()
            },
            ..program.clone()
        })
    });
}

pub fn tactics(gate: &mut dyn Gate<Program>) {
    let edits_at = |program: &Program, place| {
        Some(
            smaller(tactics_of(&mut program.clone()).nth(place)?)
                .into_iter()
                .map(|tactic| (place, tactic))
                .collect(),
        )
    };
    gate.sweep(edits_at, |program, (place, tactic): &(usize, Tactic)| {
        let mut edited = program.clone();
        *tactics_of(&mut edited).nth(*place)? = tactic.clone();
        Some(edited)
    });
}

fn tactics_of(program: &mut Program) -> impl Iterator<Item = &mut Tactic> {
    let engine = if let Engine::Tactic(tactic) = &mut program.setup.engine {
        Some(tactic)
    } else {
        None
    };
    engine
        .into_iter()
        .chain(program.calls.iter_mut().filter_map(|call| match call {
            Call::CheckUsing(tactic) | Call::Apply(tactic) => Some(tactic),
            _ => None,
        }))
}

/// The tactics that this one is directly made of.
pub fn parts(tactic: &Tactic) -> Vec<&Tactic> {
    match tactic {
        Tactic::Named(_) => Vec::new(),
        Tactic::Then(parts) | Tactic::OrElse(parts) => parts.iter().collect(),
        Tactic::Repeat(inner, _) | Tactic::With(inner, _) => vec![inner],
        Tactic::Cond(_, _, branches) => vec![&branches.0, &branches.1],
    }
}

/// Each tactic that is one step smaller.
fn smaller(tactic: &Tactic) -> Vec<Tactic> {
    let lists = |list: &[Tactic]| {
        let with = |index: usize, part| [&list[..index], &[part], &list[index + 1..]].concat();
        let within = (0..list.len()).flat_map(|index| {
            smaller(&list[index])
                .into_iter()
                .map(move |part| with(index, part))
        });
        Vec::from_iter(
            shorter(list)
                .into_iter()
                .filter(|fewer| fewer.len() > 1)
                .chain(within),
        )
    };
    let within: Vec<Tactic> = match tactic {
        Tactic::Named(_) => Vec::new(),
        Tactic::Then(list) => lists(list).into_iter().map(Tactic::Then).collect(),
        Tactic::OrElse(list) => lists(list).into_iter().map(Tactic::OrElse).collect(),
        Tactic::Repeat(inner, times) => smaller(inner)
            .into_iter()
            .map(|t| Tactic::Repeat(t.into(), *times))
            .collect(),
        Tactic::With(inner, settings) => {
            let fewer = shorter(settings)
                .into_iter()
                .filter(|fewer| !fewer.is_empty());
            let within = smaller(inner)
                .into_iter()
                .map(|inner| Tactic::With(inner.into(), settings.clone()));
            fewer
                .map(|fewer| Tactic::With(inner.clone(), fewer))
                .chain(within)
                .collect()
        }
        // One branch is taken, so the condition itself can always go.
        Tactic::Cond(..) => Vec::new(),
    };
    parts(tactic).into_iter().cloned().chain(within).collect()
}
