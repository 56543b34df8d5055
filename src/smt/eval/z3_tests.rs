//! Compares the evaluator with Z3's simplifier on seeded ground terms. The full run:
//! `cargo test --lib a_million -- --ignored --nocapture`.

use super::{Domains, Evaluator};
use crate::base::{Context, Entropy, Tier};
use crate::runner::Mode;
use crate::smt::generate::{Builder, SwarmConfig};
use crate::smt::logic::Logic;
use crate::smt::signature::{admits, determined, is_variable, place};
use crate::smt::{Call, Format, Head, Interpretation, Op, Program, Reply, Sort, TermId, Ty, print};
use crate::testing::{LIMITS, z3};
use crate::trial::Trial;
use std::collections::BTreeMap;

#[derive(Default)]
struct Counts {
    built: usize,
    compared: usize,
    by_operator: BTreeMap<Op, usize>,
    differences: Vec<String>,
}

/// A program that simplifies about one application of each operator. Operands are edge values or earlier results.
fn ground_terms(mut builder: Builder) -> Program {
    let (exponent, significand) =
        builder
            .choices
            .one_of([(3, 5), (4, 4), (5, 11), (8, 24), (11, 53), (3, 3), (6, 7)]);
    let vector = Sort::BitVec(builder.choices.one_of([1, 2, 3, 4, 8, 13, 32, 64, 65, 130]));
    let element = builder
        .choices
        .one_of([Sort::Int, Sort::Bool, Sort::BitVec(2)]);
    let mut sorts = vec![
        Sort::Bool,
        Sort::Int,
        Sort::Real,
        Sort::RoundingMode,
        Sort::String,
        Sort::RegLan,
        vector,
    ];
    sorts.extend([
        Sort::array(element.clone(), Sort::Int),
        Sort::seq(element.clone()),
    ]);
    sorts.extend(
        [(exponent, significand), (5, 6)]
            .map(|(exponent, significand)| Format {
                exponent,
                significand,
            })
            .map(Sort::Float),
    );
    builder.swarm.extreme_rate = builder.choices.one_of([0.0, 0.1, 0.4]);
    let mut ops = Op::ALL.to_vec();
    builder.choices.shuffle(&mut ops);
    for op in ops {
        let indices = match op {
            _ if op.info().indices == 0 => [0, 0],
            Op::Extract => [
                builder.choices.below(8) as u32,
                builder.choices.below(2) as u32,
            ],
            Op::ReLoop => [
                builder.choices.below(3) as u32,
                builder.choices.below(4) as u32,
            ],
            _ if op.info().indices == 2 => [exponent, significand],
            _ => [builder.choices.log_within(0..=9) as u32, 0],
        };
        let operands = match op {
            Op::FpFromParts => Some([1, exponent, significand - 1].map(Sort::BitVec).into()),
            Op::FpFromBits => Some(vec![Sort::BitVec(exponent + significand)]),
            _ => None,
        };
        let term = application(&mut builder, op, indices, operands, &sorts);
        builder
            .program
            .calls
            .extend(term.map(|term| Call::Simplify {
                term,
                flipped: Vec::new(),
            }));
    }
    builder.into_program()
}

fn application(
    builder: &mut Builder,
    op: Op,
    indices: [u32; 2],
    fixed: Option<Vec<Sort>>,
    sorts: &[Sort],
) -> Option<TermId> {
    let info = op.info();
    let kind = match op {
        Op::ConstArray => Ty::Array,
        Op::SeqEmpty => Ty::Seq,
        _ => info
            .operands
            .iter()
            .copied()
            .find(|&place| is_variable(place) || place == Ty::AnyBv)
            .unwrap_or(Ty::Any),
    };
    let fitting = Vec::from_iter(
        sorts
            .iter()
            .filter(|&sort| *sort != Sort::RegLan && admits(kind, sort)),
    );
    let variable = *builder.choices.pick(&fitting)?;
    let count = info.operands.len() + usize::from(info.variadic && builder.choices.chance(0.3));
    let sort_at =
        |position| determined(place(op, position)?, Some(variable)).or(Some(variable.clone()));
    let mut operands = Vec::new();
    for sort in fixed.or_else(|| (0..count).map(sort_at).collect())? {
        let reuse = builder
            .choices
            .chance(if sort == Sort::RegLan { 0.7 } else { 0.3 });
        operands.push(
            reuse
                .then(|| builder.pooled(&sort))
                .flatten()
                .or_else(|| builder.constant(&sort))?,
        );
    }
    let term = builder.add(Head::Op(op, indices), &operands, Some(variable))?;
    if builder.sort_of(term) != Sort::RegLan {
        return builder.value(term).map(|_| term);
    }
    let word = builder.constant(&Sort::String)?;
    builder.apply(Op::StrInRe, &[word, term])
}

fn compare(terms: usize) -> Counts {
    let solvers = z3();
    let profile = solvers.target.profile.clone();
    let context = Context::new(&profile, None, Tier::None);
    let mut trial = Trial::new(solvers, LIMITS, Mode::InProcess);
    let mut entropy = Entropy::new(1);
    let mut counts = Counts::default();
    let interpretation = &Interpretation::default();
    while counts.compared < terms {
        let program = &entropy.draw(|choices| {
            let swarm = SwarmConfig::for_logic(choices, &context, Logic::named("ALL").unwrap());
            Program {
                witness: None,
                ..ground_terms(Builder::new(choices, &context, swarm, Program::default()))
            }
        });
        counts.built += program.calls.len();
        let mut evaluator = Evaluator::default();
        let before = counts.compared;
        for event in trial.run(program).unwrap().events {
            let (term, Reply::Rewritten(Some(theirs), _)) =
                (program.calls[event.call].terms()[0], event.reply)
            else {
                continue;
            };
            let Some(ours) = evaluator.value(program, interpretation, term) else {
                continue;
            };
            let sort = &program[term].sort;
            if (Domains {
                program,
                interpretation,
            })
            .equal(sort, &ours, &theirs)
                != Some(true)
            {
                let [ours, theirs] =
                    [ours, theirs].map(|value| print::value(program, sort, &value));
                counts.differences.push(format!(
                    "{} is {ours}, for Z3 {theirs}",
                    print::term(program, term)
                ));
            }
            counts.compared += 1;
            let regexes = program[term]
                .operands
                .iter()
                .filter(|&&operand| program[operand].sort == Sort::RegLan);
            for op in regexes
                .chain([&term])
                .filter_map(|&term| program[term].op())
            {
                *counts.by_operator.entry(op).or_default() += 1;
            }
        }
        assert!(
            counts.compared > before || counts.built < 2 * counts.compared,
            "Z3 gives too few values"
        );
    }
    counts
}

#[test]
fn every_operator_agrees_with_z3() {
    let counts = compare(10_000);
    assert_eq!(counts.differences, [""; 0]);
    // Z3 evaluates neither. The evaluator's own tests hold cvc5's values for them.
    let uncompared = Op::ALL
        .iter()
        .filter(|op| !counts.by_operator.contains_key(op));
    assert_eq!(
        Vec::from_iter(uncompared),
        [&Op::StrReplaceRe, &Op::StrReplaceReAll]
    );
}

#[test]
#[ignore = "takes minutes"]
fn a_million_terms_agree_with_z3() {
    let Counts {
        built,
        compared,
        by_operator,
        differences,
    } = compare(1_000_000);
    println!(
        "{built} terms built, {compared} compared, {} differ\n{by_operator:?}",
        differences.len()
    );
    differences
        .iter()
        .for_each(|difference| println!("{difference}"));
    assert!(differences.is_empty());
}
