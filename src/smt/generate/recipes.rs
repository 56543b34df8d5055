//! The generators: each picks theories, a kind of atom and a kind of script.

use super::outline::{Atom, driven, rounds, start, start_any};
use super::{Builder, Palette, Script, finish};
use crate::base::{Choices, Context};
use crate::smt::logic::Logic;
use crate::smt::{Call, CallKind, Engine, EngineKind, Program, Sort};

fn shaped(
    choices: &mut Choices,
    context: &Context,
    themes: &[&str],
    variables: usize,
    atom: Atom,
) -> Option<Program> {
    let most = choices.within(2..=variables);
    let mut builder = start(choices, context, themes, most)?;
    let base = if builder.choices.chance(0.3) {
        builder.intervals()
    } else {
        Vec::new()
    };
    let calls = rounds(&mut builder, base, atom);
    driven(builder, calls)
}

pub fn terms(choices: &mut Choices, context: &Context) -> Option<Program> {
    let mut builder = start_any(choices, context);
    let most = builder.choices.within(1..=4);
    builder.inputs(most);
    while builder.choices.chance(if builder.palette.logic.extensions {
        0.4
    } else {
        0.1
    }) {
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
    driven(builder, calls)
}

pub fn linear(choices: &mut Choices, context: &Context) -> Option<Program> {
    let themes = [
        "QF_LIA", "QF_LIA", "QF_LIA", "QF_LRA", "QF_LIRA", "QF_UFLIA", "QF_UFLRA", "QF_ALIA",
    ];
    shaped(choices, context, &themes, 8, |builder| {
        builder.linear_atom()
    })
}

pub fn difference(choices: &mut Choices, context: &Context) -> Option<Program> {
    shaped(
        choices,
        context,
        &["QF_IDL", "QF_RDL", "QF_UFIDL"],
        9,
        |builder| builder.difference_atom(),
    )
}

pub fn polynomial(choices: &mut Choices, context: &Context) -> Option<Program> {
    let themes = [
        "QF_NRA", "QF_NRA", "QF_NIA", "QF_NIA", "QF_NIRA", "QF_UFNRA",
    ];
    shaped(choices, context, &themes, 4, |builder| {
        builder.polynomial_atom()
    })
}

pub fn counting(choices: &mut Choices, context: &Context) -> Option<Program> {
    let mut palette = Palette::whole(
        choices,
        context,
        Logic {
            extensions: true,
            ..Logic::default()
        },
    );
    if choices.coin() {
        palette = Palette::whole(
            choices,
            context,
            Logic {
                extensions: true,
                ..Logic::named("QF_LIA")?
            },
        );
    }
    let mut builder = Builder::new(choices, context, palette, Program::default());
    for _ in 0..builder.choices.within(4..=24) {
        builder.fresh_variable(&Sort::Bool);
    }
    let calls = rounds(&mut builder, Vec::new(), |builder| builder.counting_atom());
    driven(builder, calls)
}

pub fn words(choices: &mut Choices, context: &Context) -> Option<Program> {
    shaped(
        choices,
        context,
        &["QF_SLIA", "QF_SLIA", "QF_S"],
        4,
        |builder| builder.word_atom(),
    )
}

pub fn miter(choices: &mut Choices, context: &Context) -> Option<Program> {
    let themes = [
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
    shaped(choices, context, &themes, 4, |builder| builder.miter_atom())
}

/// Laws about functions, then ground formulas that set them off.
pub fn axioms(choices: &mut Choices, context: &Context) -> Option<Program> {
    let mut builder = start(
        choices,
        context,
        &["UF", "UFLIA", "UFLIA", "UFBV", "UFLRA", "AUFLIA", "UFDTLIA"],
        3,
    )?;
    let laws = match builder.choices.chance(0.2) {
        true => builder.structure()?,
        false => {
            Vec::from_iter((0..builder.choices.log_within(1..=4)).filter_map(|_| builder.axiom()))
        }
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
    driven(builder, calls)
}

/// Alternating quantifiers over one theory, for the engines that eliminate them.
pub fn prenex(choices: &mut Choices, context: &Context) -> Option<Program> {
    let themes = [
        "LIA", "LIA", "LRA", "LRA", "NRA", "BV", "BV", "LIRA", "ALIA", "UFDT", "DTLIA", "NIA",
    ];
    let mut builder = start(choices, context, &themes, 2)?;
    let logic = builder.palette.logic;
    let atom: Atom = match (
        logic.nonlinear,
        logic.linear && !logic.arrays && !logic.datatypes,
    ) {
        (true, _) => |builder| builder.polynomial_atom(),
        (_, true) => |builder| builder.linear_atom(),
        _ => |builder| builder.atom(1),
    };
    let mut script = Script::new(&mut builder);
    script.one_shot |= builder.takes(CallKind::Reset) && builder.choices.coin();
    for round in 0..builder.choices.within(1..=3) {
        script
            .calls
            .extend((round > 0 && script.one_shot).then_some(Call::Reset));
        let (blocks, universal) = (
            builder.choices.log_within(1..=3),
            builder.choices.chance(0.7),
        );
        let mut formulas = vec![builder.prenex(blocks, universal, atom)?];
        formulas.extend(atom(&mut builder).and_then(|fact| builder.with_truth(fact, true)));
        script.query(&mut builder, formulas, script.one_shot);
    }
    driven(builder, script.calls)
}

pub fn optimize(choices: &mut Choices, context: &Context) -> Option<Program> {
    context
        .profile
        .supports(EngineKind::Optimize)
        .then_some(())?;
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
    let atom: Atom = if builder.palette.logic.linear {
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
    driven(builder, calls)
}

/// Many rewrites of ground and open terms, and no search.
pub fn rewriting(choices: &mut Choices, context: &Context) -> Option<Program> {
    let mut builder = start_any(choices, context);
    builder.palette.frugal = false;
    builder.palette.wildness = builder.choices.one_of([0.05, 0.2, 0.4]);
    builder.palette.width = builder
        .choices
        .one_of([1, 2, 4, 8, 8, 16, 32, 33, 64, 65, 128]);
    builder.inputs(2);
    let count = builder.choices.log_within(20..=120);
    let calls = (0..count).filter_map(|_| {
        let (sort, depth) = (builder.data_sort(), builder.choices.one_of([0, 1, 1, 2]));
        let term = match builder.choices.below(4) {
            0 => builder.atom(depth),
            1 => builder.ground(&sort),
            _ => builder.compound(&sort, &[], depth),
        };
        builder.rewriting(term?)
    });
    let calls: Vec<Call> = calls.collect();
    finish(
        Program {
            calls,
            ..builder.finish().0
        },
        context,
    )
}
