//! Generators whose formulas are simple but many, so that the solver has to search: conflicts, restarts and the
//! upkeep of learnt clauses happen only then.

use super::outline::{driven, rounds, start};
use super::{Builder, Palette};
use crate::base::{Choices, Context};
use crate::smt::logic::Logic;
use crate::smt::{Op, Program, Sort, TermId};

/// `count` formulas that are true under the witness, a few to an assertion.
fn planted(
    builder: &mut Builder,
    count: usize,
    mut make: impl FnMut(&mut Builder) -> Option<TermId>,
) -> Vec<TermId> {
    let formulas = Vec::from_iter(
        (0..count).filter_map(|_| make(builder).and_then(|made| builder.with_truth(made, true))),
    );
    formulas
        .chunks(1 + count / 40)
        .filter_map(|chunk| builder.apply(Op::And, chunk))
        .collect()
}

/// Short clauses near the threshold of satisfiability, with gates, parities and counts among them.
pub fn clauses(choices: &mut Choices, context: &Context) -> Option<Program> {
    let extensions = choices.coin();
    let palette = Palette::whole(
        choices,
        context,
        Logic {
            extensions,
            ..Logic::default()
        },
    )
    .swarm(choices);
    let mut builder = Builder::new(choices, context, palette, Program::default());
    let variables = Vec::from_iter(
        (0..builder.choices.within(10..=70)).filter_map(|_| builder.fresh_variable(&Sort::Bool)),
    );
    let (gates, binary) = (
        builder.choices.one_of([0.0, 0.1, 0.4]),
        builder.choices.one_of([0.0, 0.1, 0.3]),
    );
    let count = variables.len() * builder.choices.within(2..=4);
    let base = planted(&mut builder, count, |builder| {
        let gate = builder.choices.chance(gates);
        let length = if gate {
            builder.choices.within(3..=7)
        } else {
            3 - usize::from(builder.choices.chance(binary))
        };
        let literals = (0..length).map(|_| {
            builder
                .choices
                .pick(&variables)
                .and_then(|&variable| builder.signed(variable))
        });
        let literals = literals.collect::<Option<Vec<_>>>()?;
        match (gate, builder.choices.coin()) {
            (false, _) => builder.apply(Op::Or, &literals),
            (true, false) => builder.connect(&literals),
            (true, true) => builder
                .connect(&literals[1..])
                .and_then(|gate| builder.apply(Op::Eq, &[literals[0], gate])),
        }
    });
    let calls = rounds(&mut builder, base, |builder| builder.variable(&Sort::Bool));
    driven(builder, calls)
}

/// Graph colouring, in which the colours are terms of any one sort.
pub fn colouring(choices: &mut Choices, context: &Context) -> Option<Program> {
    let themes = [
        "QF_UF", "QF_UF", "QF_LIA", "QF_IDL", "QF_BV", "QF_DT", "QF_AX", "QF_LRA", "QF_UFLIA",
    ];
    let mut builder = start(choices, context, &themes, 4)?;
    let sort = builder.sort_where(|sort| !matches!(sort, Sort::Bool | Sort::RegLan))?;
    let colours = (0..builder.choices.within(3..=4))
        .map(|_| builder.leaf(&sort))
        .collect::<Option<Vec<_>>>()?;
    let (mut nodes, mut base) = (Vec::new(), Vec::new());
    for &colour in colours.iter().cycle().take(builder.choices.within(5..=14)) {
        let node = builder
            .value(colour)
            .and_then(|value| builder.fresh_constant(&sort, value))?;
        let options = colours
            .iter()
            .map(|&colour| builder.apply(Op::Eq, &[node, colour]))
            .collect::<Option<Vec<_>>>()?;
        base.push(builder.apply(Op::Or, &options)?);
        nodes.push(node);
    }
    base.extend(planted(&mut builder, 3 * nodes.len(), |builder| {
        let ends = [
            *builder.choices.pick(&nodes)?,
            *builder.choices.pick(&nodes)?,
        ];
        builder
            .apply(Op::Distinct, &ends)
            .filter(|&edge| builder.truth(edge) == Some(true))
    }));
    let calls = rounds(&mut builder, base, |builder| builder.atom(0));
    driven(builder, calls)
}

/// Many disjunctions of difference constraints on few variables. Solvers keep a matrix for such dense problems.
pub fn scheduling(choices: &mut Choices, context: &Context) -> Option<Program> {
    let palette = Palette::exact(choices, context, &["QF_IDL", "QF_IDL", "QF_RDL"])?;
    let sort = if palette.logic.ints {
        Sort::Int
    } else {
        Sort::Real
    };
    let mut builder = Builder::new(choices, context, palette, Program::default());
    let tasks = (0..builder.choices.within(3..=6))
        .filter_map(|_| builder.fresh_variable(&sort))
        .count();
    let base = planted(&mut builder, 9 * tasks, |builder| {
        let orders = [builder.difference(&sort)?, builder.difference(&sort)?];
        builder.apply(Op::Or, &orders)
    });
    let calls = rounds(&mut builder, base, |builder| builder.difference_atom());
    driven(builder, calls)
}
