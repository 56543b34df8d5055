//! Checks what the sweeps cover, and that most of their answers are known.

use super::*;
use crate::base::{DrawHistory, Entropy};
use crate::smt::generate::tests::{SEEDS, context, full_profile};
use crate::smt::judge::{Found, search};
use crate::smt::{Head, Role};
use std::collections::BTreeSet;

type Generate = fn(&mut Choices, &Context) -> Option<Program>;

/// What a campaign with this seed would make in so many tests.
fn campaign(generate: Generate, tests: usize, seed: u64, mut history: DrawHistory) -> Vec<Program> {
    let profile = full_profile();
    let mut entropy = Entropy::new(seed);
    let make = |_| {
        let program = entropy.draw(|choices| {
            generate(
                choices,
                &Context {
                    history: Some(&history),
                    ..context(&profile, None)
                },
            )
        });
        history.charge(0.0);
        program
    };
    (0..tests).filter_map(make).collect()
}

#[test]
fn the_sweep_gives_every_operand_of_every_operator_a_literal_and_a_variable() {
    let places = |op: Op| {
        (0..op.info().operands.len())
            .filter(move |&at| op.info().operands[at] != crate::smt::Ty::Re)
    };
    let both = |op: Op| places(op).flat_map(move |at| [(op, at, true), (op, at, false)]);
    let mut missing = BTreeSet::from_iter(Op::ALL.iter().copied().flat_map(both));
    for program in campaign(sweep, 2 * Op::ALL.len(), 5, DrawHistory::default()) {
        for term in &program.terms {
            for (at, &operand) in term.operands.iter().enumerate() {
                let is_variable = matches!(program[operand].head, Head::Symbol(_));
                missing.remove(&(term.op().unwrap_or(Op::Not), at, is_variable));
            }
        }
    }
    assert_eq!(missing, BTreeSet::new());
}

#[test]
fn most_questions_are_settled_without_a_solver_and_both_answers_are_common() {
    let profile = full_profile();
    for (name, generate) in [
        ("sweep", sweep as Generate),
        ("small", small_terms),
        ("restate", restate),
        ("containers", containers),
    ] {
        for seed in SEEDS {
            let [mut sat, mut unsat, mut all] = [0; 3];
            for program in campaign(generate, 30, seed, DrawHistory::default()) {
                for check in (0..program.calls.len()).filter(|&call| program.calls[call].is_check())
                {
                    let found = search(&program, &program.goals(check), &profile, 1);
                    sat += usize::from(matches!(found, Found::Model(_)));
                    unsat += usize::from(matches!(found, Found::Unsatisfiable));
                    all += 1;
                }
            }
            assert!(
                sat * 5 > all && unsat * 5 > all && (sat + unsat) * 3 > all * 2,
                "{name}: {sat} and {unsat} of {all}"
            );
        }
    }
}

#[test]
fn every_kind_of_restatement_is_made() {
    let mut missing = BTreeSet::from([
        "ite",
        "const",
        "seq.nth",
        "selector",
        "match",
        "lambda",
        "recursion",
        "quantifier",
    ]);
    let of_seed = |seed| campaign(restate, 50, seed, DrawHistory::default());
    for program in SEEDS.into_iter().flat_map(of_seed) {
        for term in &program.terms {
            missing.remove(match &term.head {
                Head::Op(op, _) => op.info().name,
                Head::Selector(..) => "selector",
                Head::Match(_) => "match",
                Head::Lambda(_) => "lambda",
                Head::Quantifier(_) => "quantifier",
                Head::Symbol(symbol)
                    if matches!(
                        program[*symbol].role,
                        Role::Defined {
                            recursive: true,
                            ..
                        }
                    ) =>
                {
                    "recursion"
                }
                _ => "",
            });
        }
    }
    assert_eq!(missing, BTreeSet::new());
}

#[test]
fn an_operator_that_keeps_failing_is_mostly_left_out() {
    let uses = |seed, history| {
        let programs = campaign(small_terms, 40, seed, history);
        programs
            .iter()
            .flat_map(|program| &program.terms)
            .filter(|term| term.op() == Some(Op::BvSmod))
            .count()
    };
    for seed in SEEDS {
        let mut history = DrawHistory::default();
        (0..100).for_each(|_| history.repeated(BTreeSet::from(["bvsmod".to_string()])));
        let usual = uses(seed, DrawHistory::default());
        let avoided = uses(seed, history);
        assert!(
            usual > 20 && avoided * 4 < usual,
            "{avoided} against {usual}"
        );
    }
}
