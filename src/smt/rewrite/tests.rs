//! Checks that compacting, importing and replacing keep what a program means.

use super::*;
use crate::smt::eval::Evaluator;
use crate::smt::generate::tests::{context, full_profile, generated, truths};
use crate::smt::{Smt, print};

fn read(text: &str) -> Program {
    compact(&crate::testing::parse::<Smt>(text))
}

fn find(program: &Program, op: Op) -> TermId {
    program
        .term_ids()
        .find(|&term| program[term].op() == Some(op))
        .unwrap()
}

#[test]
fn compacting_merges_equal_terms_and_drops_what_is_unused() {
    let program = read(
        "(declare-sort U 0) (declare-const u U) (declare-const x Int) (assert (< (+ x 1) 2)) (assert (> (+ x 1) 2))",
    );
    assert_eq!(
        (
            program.sorts.len(),
            program.symbols.len(),
            program.terms.len()
        ),
        (0, 1, 6)
    );
}

#[test]
fn compacting_and_importing_keep_truth_values() {
    let mut programs = generated(&context(&full_profile(), Some("QF_UFDTLIA")), 10);
    programs.retain(|(_, program)| program.witness.is_some());
    for pair in programs.windows(2) {
        let mut into = pair[0].1.clone();
        let from = &pair[1].1;
        assert_eq!(&compact(from), from);
        into.witness.as_mut().unwrap().unspecified.clear();
        into.calls = from.calls.clone();
        let copies = import(
            &mut into,
            from,
            &Vec::from_iter(from.calls.iter().flat_map(Call::terms)),
        )
        .unwrap();
        into.calls
            .iter_mut()
            .flat_map(Call::terms_mut)
            .zip(copies)
            .for_each(|(term, copy)| *term = copy);
        assert_eq!(truths(&compact(&into)), truths(from));
    }
}

#[test]
fn a_replacement_may_contain_what_it_replaces() {
    let mut program = read("(declare-const x Int) (assert (< (+ x 1) 2))");
    let sum = find(&program, Op::Add);
    let negated = program.apply(Op::Neg, &[sum]).unwrap();
    let replaced = replace(&program, &[(sum, negated)]).unwrap();
    assert_eq!(
        print::term(&replaced, find(&replaced, Op::Lt)),
        "(< (- (+ x 1)) 2)"
    );
}

#[test]
fn a_replacement_cannot_free_a_variable_break_a_sort_or_tie_a_knot() {
    let program = read(
        "(declare-const x Int) (define-fun f ((z Int)) Int (- x))
         (assert (forall ((y Int)) (< (+ y 1) 2))) (assert (> (abs (f 1)) 0))",
    );
    let [open, closed, body, formula] =
        [Op::Add, Op::Abs, Op::Neg, Op::Gt].map(|op| find(&program, op));
    assert!(replace(&program, &[(open, closed)]).is_some());
    for pair in [
        (closed, open),
        (body, open),
        (closed, formula),
        (body, closed),
    ] {
        assert_eq!(replace(&program, &[pair]), None);
    }
}

#[test]
fn a_recursive_definition_stays_as_it_is() {
    let program =
        read("(define-fun-rec f ((n Int)) Int (ite (> n 0) (f (- n 1)) 0)) (assert (= (f 3) 0))");
    let smaller = find(&program, Op::Sub);
    assert_eq!(
        replace(&program, &[(smaller, program[smaller].operands[0])]),
        Some(program)
    );
}

#[test]
fn a_values_term_has_that_value() {
    let number = |number: i32| Value::Int(number.into());
    let sort = Sort::array(Sort::Int, Sort::seq(Sort::Int));
    let value = Value::Array(
        Value::Seq(Vec::new()).into(),
        vec![(number(1), Value::Seq(vec![number(2), number(3)]))],
    );
    let mut program = Program::default();
    let term = value_term(&mut program, &sort, &value).unwrap();
    assert_eq!(
        Evaluator::default().value(&program, &Default::default(), term),
        Some(value)
    );
}

#[test]
fn plain_keeps_the_checks_and_nothing_particular() {
    for (_, program) in generated(&context(&full_profile(), None), 10) {
        let plain = portable(&program);
        assert_eq!(
            (truths(&plain), &plain.setup),
            (truths(&program), &Setup::default())
        );
        assert!(plain.calls.iter().all(|call| {
            "assert push pop reset check check-assuming"
                .split(' ')
                .any(|key| key == call.key())
        }));
    }
}
