//! The generators of many simple constraints around a planted solution. They make the solver search, and only then
//! does it learn clauses, restart and clean up.

use super::common::{finish_with_setup, rounds, start};
use super::{Builder, SwarmConfig};
use crate::base::{Choices, Context};
use crate::smt::logic::Logic;
use crate::smt::{Op, Program, Sort, TermId};

/// Makes `count` formulas true under the witness, and joins them into at most 40 conjunctions.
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
    let swarm = SwarmConfig::for_logic(
        choices,
        context,
        Logic {
            extensions,
            ..Logic::default()
        },
    )
    .without_random_ops(choices);
    let mut builder = Builder::new(choices, context, swarm, Program::default());
    let variables = Vec::from_iter(
        (0..builder.choices.within(10..=70)).filter_map(|_| builder.fresh_variable(&Sort::Bool)),
    );
    let gates = builder.choices.one_of([0.0, 0.1, 0.4]);
    let binary = builder.choices.one_of([0.0, 0.1, 0.3]);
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
                .and_then(|&variable| builder.maybe_negated(variable))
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
    finish_with_setup(builder, calls)
}

/// Graph colouring, in which the colours are terms of any one sort.
pub fn colouring(choices: &mut Choices, context: &Context) -> Option<Program> {
    let logics = [
        "QF_UF", "QF_UF", "QF_LIA", "QF_IDL", "QF_BV", "QF_DT", "QF_AX", "QF_LRA", "QF_UFLIA",
    ];
    let mut builder = start(choices, context, &logics, 4)?;
    let sort = builder.sort_where(|sort| !matches!(sort, Sort::Bool | Sort::RegLan))?;
    let colours = (0..builder.choices.within(3..=4))
        .map(|_| builder.leaf(&sort))
        .collect::<Option<Vec<_>>>()?;
    let mut nodes = Vec::new();
    let mut base = Vec::new();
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
    finish_with_setup(builder, calls)
}

/// Many disjunctions of difference constraints on few variables. Solvers keep a matrix for such dense problems.
pub fn scheduling(choices: &mut Choices, context: &Context) -> Option<Program> {
    let swarm = SwarmConfig::for_one_of(choices, context, &["QF_IDL", "QF_IDL", "QF_RDL"])?;
    let sort = if swarm.logic.ints {
        Sort::Int
    } else {
        Sort::Real
    };
    let mut builder = Builder::new(choices, context, swarm, Program::default());
    let tasks = (0..builder.choices.within(3..=6))
        .filter_map(|_| builder.fresh_variable(&sort))
        .count();
    let base = planted(&mut builder, 9 * tasks, |builder| {
        let orders = [builder.difference(&sort)?, builder.difference(&sort)?];
        builder.apply(Op::Or, &orders)
    });
    let calls = rounds(&mut builder, base, |builder| builder.difference_atom());
    finish_with_setup(builder, calls)
}
