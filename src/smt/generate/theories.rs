//! The generators for particular theories and shapes of formula. Each picks a logic, a kind of atom and a kind of
//! script.

use super::common::{Atom, finish_with_setup, rounds, start, start_any};
use super::{Builder, Script, SwarmConfig};
use crate::base::{Choices, Context};
use crate::smt::logic::Logic;
use crate::smt::{Call, CallKind, Engine, EngineKind, Program, Sort};

/// Rounds of checks on what `atom` makes, in one of `logics`, with at most `variables` variables of each sort.
fn checks_on_atoms(
    choices: &mut Choices,
    context: &Context,
    logics: &[&str],
    variables: usize,
    atom: Atom,
) -> Option<Program> {
    let max = choices.within(2..=variables);
    let mut builder = start(choices, context, logics, max)?;
    let base = if builder.choices.chance(0.3) {
        builder.intervals()
    } else {
        Vec::new()
    };
    let calls = rounds(&mut builder, base, atom);
    finish_with_setup(builder, calls)
}

/// Terms grown from the top down, over any theories.
pub fn terms(choices: &mut Choices, context: &Context) -> Option<Program> {
    let mut builder = start_any(choices, context);
    let max = builder.choices.within(1..=4);
    builder.inputs(max);
    let definition_rate = if builder.swarm.logic.extensions {
        0.4
    } else {
        0.1
    };
    while builder.choices.chance(definition_rate) {
        builder.definition();
    }
    let atom: Atom = if builder.choices.chance(0.6) {
        |builder| builder.atom(1)
    } else {
        |builder| builder.atom(2)
    };
    let base = match builder.choices.below(8) {
        0 | 1 => builder.assignments(),
        2 => builder.intervals(),
        _ => Vec::new(),
    };
    let calls = rounds(&mut builder, base, atom);
    finish_with_setup(builder, calls)
}

/// Linear inequalities whose bounds lie near the witness.
pub fn linear(choices: &mut Choices, context: &Context) -> Option<Program> {
    let logics = [
        "QF_LIA", "QF_LIA", "QF_LIA", "QF_LRA", "QF_LIRA", "QF_UFLIA", "QF_UFLRA", "QF_ALIA",
    ];
    checks_on_atoms(choices, context, &logics, 8, |builder| {
        builder.linear_atom()
    })
}

/// Difference constraints.
pub fn difference(choices: &mut Choices, context: &Context) -> Option<Program> {
    checks_on_atoms(
        choices,
        context,
        &["QF_IDL", "QF_RDL", "QF_UFIDL"],
        9,
        |builder| builder.difference_atom(),
    )
}

/// Polynomial inequalities of low degree.
pub fn polynomial(choices: &mut Choices, context: &Context) -> Option<Program> {
    let logics = [
        "QF_NRA", "QF_NRA", "QF_NIA", "QF_NIA", "QF_NIRA", "QF_UFNRA",
    ];
    checks_on_atoms(choices, context, &logics, 4, |builder| {
        builder.polynomial_atom()
    })
}

/// Cardinality constraints, weighted sums and parities of Booleans.
pub fn counting(choices: &mut Choices, context: &Context) -> Option<Program> {
    let with_extensions = |logic| Logic {
        extensions: true,
        ..logic
    };
    let mut swarm = SwarmConfig::for_logic(choices, context, with_extensions(Logic::default()));
    if choices.coin() {
        swarm = SwarmConfig::for_logic(choices, context, with_extensions(Logic::named("QF_LIA")?));
    }
    let mut builder = Builder::new(choices, context, swarm, Program::default());
    for _ in 0..builder.choices.within(4..=24) {
        builder.fresh_variable(&Sort::Bool);
    }
    let calls = rounds(&mut builder, Vec::new(), |builder| builder.counting_atom());
    finish_with_setup(builder, calls)
}

/// Word equations, memberships in regular languages, and length constraints.
pub fn words(choices: &mut Choices, context: &Context) -> Option<Program> {
    checks_on_atoms(
        choices,
        context,
        &["QF_SLIA", "QF_SLIA", "QF_S"],
        4,
        |builder| builder.word_atom(),
    )
}

/// Equations between terms that differ in one step.
pub fn miter(choices: &mut Choices, context: &Context) -> Option<Program> {
    let logics = [
        "QF_BV",
        "QF_BV",
        "QF_UF",
        "QF_AX",
        "QF_ABV",
        "QF_UFBV",
        "QF_AUFLIA",
        "QF_NIA",
        "QF_FP",
        "QF_SLIA",
    ];
    checks_on_atoms(choices, context, &logics, 4, |builder| builder.miter_atom())
}

/// Quantified laws about functions, then ground formulas that trigger them.
pub fn axioms(choices: &mut Choices, context: &Context) -> Option<Program> {
    let mut builder = start(
        choices,
        context,
        &["UF", "UFLIA", "UFLIA", "UFBV", "UFLRA", "AUFLIA", "UFDTLIA"],
        3,
    )?;
    let laws = if builder.choices.chance(0.2) {
        builder.laws_of_structure()?
    } else {
        Vec::from_iter((0..builder.choices.log_within(1..=4)).filter_map(|_| builder.axiom()))
    };
    let laws = laws
        .into_iter()
        .map(|law| {
            builder
                .with_truth(law, true)
                .filter(|_| builder.choices.coin())
                .unwrap_or(law)
        })
        .collect();
    let calls = rounds(&mut builder, laws, |builder| {
        let sort = builder.data_sort();
        let subject = builder
            .application(&sort, &[], 1)
            .or_else(|| builder.leaf(&sort))?;
        builder.predicate(subject, 0)
    });
    finish_with_setup(builder, calls)
}

/// Alternating quantifiers over one theory, for the engines that eliminate them.
pub fn prenex(choices: &mut Choices, context: &Context) -> Option<Program> {
    let logics = [
        "LIA", "LIA", "LRA", "LRA", "NRA", "BV", "BV", "LIRA", "ALIA", "UFDT", "DTLIA", "NIA",
    ];
    let mut builder = start(choices, context, &logics, 2)?;
    let logic = builder.swarm.logic;
    let atom: Atom = if logic.nonlinear {
        |builder| builder.polynomial_atom()
    } else if logic.linear && !logic.arrays && !logic.datatypes {
        |builder| builder.linear_atom()
    } else {
        |builder| builder.atom(1)
    };
    let mut script = Script::new(&mut builder);
    script.one_shot |= builder.supports(CallKind::Reset) && builder.choices.coin();
    for round in 0..builder.choices.within(1..=3) {
        script
            .calls
            .extend((round > 0 && script.one_shot).then_some(Call::Reset));
        let blocks = builder.choices.log_within(1..=3);
        let universal = builder.choices.chance(0.7);
        let mut formulas = vec![builder.prenex(blocks, universal, atom)?];
        formulas.extend(atom(&mut builder).and_then(|fact| builder.with_truth(fact, true)));
        script.query(&mut builder, formulas, script.one_shot);
    }
    finish_with_setup(builder, script.calls)
}

/// Up to three checks with objectives and soft assertions.
pub fn optimize(choices: &mut Choices, context: &Context) -> Option<Program> {
    if !context.profile.supports(EngineKind::Optimize) {
        return None;
    }
    let mut builder = start(
        choices,
        context,
        &[
            "QF_LIA", "QF_LIA", "QF_LRA", "QF_BV", "QF_IDL", "QF_UF", "QF_UFLIA",
        ],
        5,
    )?;
    builder.program.setup.engine = Engine::Optimize;
    let base = if builder.choices.chance(0.7) {
        builder.intervals()
    } else {
        Vec::new()
    };
    let atom: Atom = if builder.swarm.logic.linear {
        |builder| builder.linear_atom()
    } else {
        |builder| builder.atom(1)
    };
    let mut calls = rounds(&mut builder, base, atom);
    let checks: Vec<usize> = (0..calls.len())
        .filter(|&index| calls[index].is_check())
        .take(3)
        .collect();
    calls.truncate(checks.last()? + 1);
    for _ in 0..builder.choices.log_within(1..=10) {
        let before = *builder
            .choices
            .pick(&checks)
            .filter(|_| builder.choices.chance(0.3))
            .unwrap_or(&0);
        calls.splice(before..before, builder.objective());
    }
    finish_with_setup(builder, calls)
}

/// Many calls that simplify or substitute into a term, and no check.
pub fn rewriting(choices: &mut Choices, context: &Context) -> Option<Program> {
    let mut builder = start_any(choices, context);
    builder.swarm.limits_circuits = false;
    builder.swarm.extreme_rate = builder.choices.one_of([0.05, 0.2, 0.4]);
    builder.swarm.max_width = builder
        .choices
        .one_of([1, 2, 4, 8, 8, 16, 32, 33, 64, 65, 128]);
    builder.inputs(2);
    let count = builder.choices.log_within(20..=120);
    let calls = (0..count).filter_map(|_| {
        let sort = builder.data_sort();
        let depth = builder.choices.one_of([0, 1, 1, 2]);
        let term = match builder.choices.below(4) {
            0 => builder.atom(depth),
            1 => builder.ground(&sort),
            _ => builder.compound(&sort, &[], depth),
        };
        builder.rewriting(term?)
    });
    let calls: Vec<Call> = calls.collect();
    builder.finish(calls)
}
