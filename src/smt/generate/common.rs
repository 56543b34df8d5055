//! The steps that most generators share: starting a builder for some logic, making rounds of checks, and finishing
//! with a random setup.

use super::{Builder, Script, SwarmConfig, finish};
use crate::base::{Choices, Context};
use crate::smt::logic::Logic;
use crate::smt::{Call, Engine, Program, TermId};

/// A way to make one atom.
pub(super) type Atom = fn(&mut Builder) -> Option<TermId>;

/// Logics that solvers have strategies of their own for.
const LOGICS: &[&str] = &[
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

/// A builder for one of `logics`, at times with more theories, and with up to `max` variables of each sort declared.
pub(super) fn start<'a, 'c>(
    choices: &'a mut Choices<'c>,
    context: &Context<'a>,
    logics: &[&str],
    max: usize,
) -> Option<Builder<'a, 'c>> {
    let swarm = SwarmConfig::around_one_of(choices, context, logics)?.without_random_ops(choices);
    let mut builder = Builder::new(choices, context, swarm, Program::default());
    builder.inputs(max);
    Some(builder)
}

/// A builder for any theories, with nothing declared.
pub(super) fn start_any<'a, 'c>(
    choices: &'a mut Choices<'c>,
    context: &Context<'a>,
) -> Builder<'a, 'c> {
    let usual = (context.logic.is_none() && choices.chance(0.65))
        .then(|| SwarmConfig::around_one_of(choices, context, LOGICS));
    let swarm = usual
        .flatten()
        .unwrap_or_else(|| SwarmConfig::for_random_theories(choices, context))
        .without_random_ops(choices);
    Builder::new(choices, context, swarm, Program::default())
}

/// Finishes the builder's program with these calls and a random setup. An engine that the generator chose stays.
pub(super) fn finish_with_setup(mut builder: Builder, calls: Vec<Call>) -> Option<Program> {
    builder.program.calls = calls;
    let logic = Logic::of(&builder.program);
    let mut setup = builder.setup_generator().setup(&logic);
    if builder.program.setup.engine != Engine::Default {
        setup.engine = builder.program.setup.engine.clone();
    }
    builder.program.setup = setup;
    let context = builder.context;
    finish(builder.into_program(), &context)
}

/// Asserts `base`, then makes rounds of checks on formulas over what `atom` makes. The formulas are literals, or trees
/// of connectives, or clauses over so few atoms that the solver has to search.
pub(super) fn rounds(builder: &mut Builder, base: Vec<TermId>, atom: Atom) -> Vec<Call> {
    let mut script = Script::new(builder);
    script.one_shot &= base.is_empty();
    for formula in base {
        script.assert(builder, formula);
    }
    let is_cheap = builder.swarm.has_quick_checks();
    // A few of the cheap tests are three times as large.
    let scale = if is_cheap && builder.choices.chance(0.05) {
        3
    } else {
        1
    };
    let max_rounds = if script.one_shot || !is_cheap {
        3
    } else {
        8 * scale
    };
    let rounds = builder.choices.within(1..=max_rounds);
    match builder.choices.below(3) {
        // Literals.
        0 => {
            let batch = builder.choices.within(2..=6 * scale);
            script.run(builder, rounds, batch, &mut |builder| {
                atom(builder).and_then(|atom| builder.maybe_negated(atom))
            });
        }
        // Trees of connectives.
        1 => {
            let batch = builder.choices.within(1..=3 * scale);
            let depth = builder.choices.log_within(1..=2);
            script.run(builder, rounds, batch, &mut |builder| {
                builder.formula(depth, &mut |builder| atom(builder))
            });
        }
        // Clauses over few atoms.
        _ => {
            let max_atoms = if is_cheap { 16 * scale } else { 8 };
            let count = builder.choices.within(4..=max_atoms);
            let atoms = Vec::from_iter((0..count).filter_map(|_| atom(builder)));
            let batch = builder
                .choices
                .within(atoms.len()..=2 * atoms.len())
                .min(64);
            script.run(builder, rounds.min(5), batch, &mut |builder| {
                builder.clause(&atoms)
            });
        }
    }
    if is_cheap && !script.one_shot && builder.choices.chance(0.6) {
        let atoms = Vec::from_iter((0..6).filter_map(|_| atom(builder)));
        let count = builder.choices.within(8..=40);
        script.quick_checks(builder, count, &atoms);
    }
    script.calls
}
