//! The steps that generators share: a builder for some theories, rounds of checks, and a setup.

use super::{Builder, Palette, Script, finish};
use crate::base::{Choices, Context};
use crate::smt::logic::Logic;
use crate::smt::{Call, Engine, Program, TermId};

pub(super) type Atom = fn(&mut Builder) -> Option<TermId>;

/// Logics that solvers have strategies of their own for.
const THEMES: &[&str] = &[
    "QF_UF",
    "QF_BV",
    "QF_BV",
    "QF_ABV",
    "QF_AUFBV",
    "QF_UFBV",
    "QF_AX",
    "QF_LIA",
    "QF_LRA",
    "QF_LIRA",
    "QF_ALIA",
    "QF_AUFLIA",
    "QF_UFLIA",
    "QF_UFLRA",
    "QF_NIA",
    "QF_NRA",
    "QF_UFNIA",
    "QF_FP",
    "QF_BVFP",
    "QF_FPLRA",
    "QF_SLIA",
    "QF_SLIA",
    "QF_DT",
    "QF_UFDTLIA",
    "UF",
    "BV",
    "UFBV",
    "ABV",
    "UFLIA",
    "AUFLIRA",
    "UFDT",
    "UFDTLIA",
];

/// A builder with its inputs declared, for one of `themes`.
pub(super) fn start<'a, 'c>(
    choices: &'a mut Choices<'c>,
    context: &Context<'a>,
    themes: &[&str],
    most: usize,
) -> Option<Builder<'a, 'c>> {
    let palette = Palette::themed(choices, context, themes)?.swarm(choices);
    let mut builder = Builder::new(choices, context, palette, Program::default());
    builder.inputs(most);
    Some(builder)
}

/// A builder for any theories, with nothing declared.
pub(super) fn start_any<'a, 'c>(
    choices: &'a mut Choices<'c>,
    context: &Context<'a>,
) -> Builder<'a, 'c> {
    let themed = (context.logic.is_none() && choices.chance(0.65))
        .then(|| Palette::themed(choices, context, THEMES));
    let palette = themed
        .flatten()
        .unwrap_or_else(|| Palette::mixed(choices, context))
        .swarm(choices);
    Builder::new(choices, context, palette, Program::default())
}

/// The finished program, with a drawn setup.
pub(super) fn driven(mut builder: Builder, calls: Vec<Call>) -> Option<Program> {
    builder.program.calls = calls;
    let logic = Logic::of(&builder.program);
    let mut setup = builder.knobs().setup(&logic);
    if builder.program.setup.engine != Engine::Default {
        setup.engine = builder.program.setup.engine.clone();
    }
    let context = builder.context;
    finish(
        Program {
            setup,
            ..builder.finish().0
        },
        &context,
    )
}

/// Rounds of checks on `base` and on formulas over `atom`: plain facts, trees of connectives, or clauses over so few
/// atoms that the solver has to search.
pub(super) fn rounds(builder: &mut Builder, base: Vec<TermId>, atom: Atom) -> Vec<Call> {
    let mut script = Script::new(builder);
    script.one_shot &= base.is_empty();
    base.into_iter()
        .for_each(|formula| script.assert(builder, formula));
    let light = builder.palette.is_light();
    let scale = if light && builder.choices.chance(0.05) {
        3
    } else {
        1
    };
    let rounds = builder.choices.within(
        1..=if script.one_shot || !light {
            3
        } else {
            8 * scale
        },
    );
    match builder.choices.below(3) {
        0 => {
            let batch = builder.choices.within(2..=6 * scale);
            script.run(builder, rounds, batch, &mut |builder| {
                atom(builder).and_then(|atom| builder.signed(atom))
            });
        }
        1 => {
            let (batch, depth) = (
                builder.choices.within(1..=3 * scale),
                builder.choices.log_within(1..=2),
            );
            script.run(builder, rounds, batch, &mut |builder| {
                builder.formula(depth, &mut |builder| atom(builder))
            });
        }
        _ => {
            let atoms = Vec::from_iter(
                (0..builder
                    .choices
                    .within(4..=if light { 16 * scale } else { 8 }))
                    .filter_map(|_| atom(builder)),
            );
            let batch = builder
                .choices
                .within(atoms.len()..=2 * atoms.len())
                .min(64);
            script.run(builder, rounds.min(5), batch, &mut |builder| {
                builder.clause(&atoms)
            });
        }
    }
    if light && !script.one_shot && builder.choices.chance(0.6) {
        let atoms = Vec::from_iter((0..6).filter_map(|_| atom(builder)));
        let count = builder.choices.within(8..=40);
        script.burst(builder, count, &atoms);
    }
    script.calls
}
