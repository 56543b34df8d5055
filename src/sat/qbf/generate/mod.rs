//! Generates QBFs: with the two generators of Brummayer, Lonsing and Biere in their settings, and
//! with more varied ones.

mod blocksqbf;
pub(super) mod circuit;
mod qbfuzz;
pub(super) mod script;

use crate::base::{Choices, Context, Generator, OptionRole, draw_options, draw_value};
use crate::sat::{Program, Sat, logic};
use blocksqbf::BlocksQbf;
use qbfuzz::QbFuzz;

/// How many options a program may set.
pub(super) const MAX_OPTIONS: usize = 8;

pub const BLOCKSQBF: Generator<Sat> = Generator {
    name: "blocksqbf",
    weight: 0.2,
    run: |choices, context| {
        with_options(choices, context, |choices| {
            BlocksQbf::default().generate(choices)
        })
    },
};

pub const QBFUZZ: Generator<Sat> = Generator {
    name: "qbfuzz",
    weight: 0.4,
    run: |choices, context| {
        with_options(choices, context, |choices| {
            QbFuzz::default().generate(choices)
        })
    },
};

/// Generates a formula of either paper with drawn settings, or a circuit.
pub const VARIED: Generator<Sat> = Generator {
    name: "qbf-varied",
    weight: 1.5,
    run: |choices, context| with_options(choices, context, varied),
};

/// Generates an incremental program over such a formula.
pub const SCRIPT: Generator<Sat> = Generator {
    name: "qbf-script",
    weight: 1.5,
    run: |choices, context| {
        with_options(choices, context, |choices| {
            let formula = varied(choices);
            script::script(choices, formula, context)
        })
    },
};

fn with_options(
    choices: &mut Choices,
    context: &Context,
    make: impl Fn(&mut Choices) -> Program,
) -> Option<Program> {
    if !context.profile.logics.contains(logic::QBF)
        || context.logic.is_some_and(|logic| logic != logic::QBF)
    {
        return None;
    }
    let program = make(choices);
    let mut options = if choices.chance(0.75) {
        draw_options(choices, context, MAX_OPTIONS)
    } else {
        Vec::new()
    };
    for major in context
        .profile
        .with_role(OptionRole::Major)
        .filter_map(|name| context.profile.option(name))
    {
        if major.tier <= context.tier
            && choices.coin()
            && options.iter().all(|(name, _)| *name != major.name)
        {
            options.push((major.name.clone(), draw_value(choices, major)));
        }
    }
    Some(Program { options, ..program })
}

fn varied(choices: &mut Choices) -> Program {
    let mut program = match choices.below(3) {
        0 => BlocksQbf::varied(choices).generate(choices),
        1 => QbFuzz::varied(choices).generate(choices),
        _ => circuit::generate(choices),
    };
    // Solvers should not count on variables being numbered in the order of the prefix.
    if choices.coin() {
        let mut names = Vec::from_iter(0..=program.max_variable());
        choices.shuffle(&mut names[1..]);
        for lit in program.lits_mut() {
            *lit = lit.signum() * names[lit.unsigned_abs() as usize];
        }
    }
    program
}
