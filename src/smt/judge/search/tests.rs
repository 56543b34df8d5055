//! Tests what Squall's own search finds, proves and leaves open.

use super::*;
use crate::smt::Smt;
use crate::smt::eval::Evaluator;
use crate::smt::generate::tests::{context, full_profile, generated};
use crate::testing::parse;

/// `Some(true)` for a model, which must then evaluate, and `Some(false)` for a proof that there is none.
fn decided(text: &str, effort: usize) -> Option<bool> {
    let program = parse::<Smt>(text);
    let formulas = program.goals(program.calls.len());
    match search(&program, &formulas, &full_profile(), effort) {
        Found::Model(model) => {
            let holds = |&formula: &TermId| {
                Evaluator::default().truth(&program, &model.interpretation, formula)
            };
            assert!(
                formulas.iter().all(|formula| holds(formula) == Some(true)),
                "{text}"
            );
            Some(true)
        }
        Found::Unsatisfiable => Some(false),
        Found::Nothing => None,
    }
}

#[test]
fn models_are_found_at_boundaries_and_by_repair() {
    for text in [
        "(declare-const r Real)(assert (> r 7.0))(assert (fp.isInfinite ((_ to_fp 8 24) RTP (* r r r r r))))",
        "(declare-const f Float64)(assert (fp.isSubnormal f))(assert (fp.isNormal (fp.add RNE f f)))",
        "(declare-const x Int)(declare-const y Int)(assert (= y (+ (* 3 x) 1000)))(assert (> x 77))",
        "(declare-const s String)(declare-const t String)(assert (= (str.++ s t) (str.++ t s)))(assert (str.< \"\" s t))",
        "(declare-fun f (Int) Int)(declare-const x Int)(assert (> (f x) (f (+ x 1)) 41))",
        "(declare-sort U 0)(declare-const a U)(declare-const b U)(declare-const c U)(assert (distinct a b c))",
        "(declare-const x Int)(assert (= (div x 0) 9))(assert (= x 4))",
    ] {
        assert_eq!(decided(text, 4), Some(true), "{text}");
    }
}

#[test]
fn small_domains_narrow_ranges_and_cases_are_exhausted() {
    for text in [
        "(declare-const u (_ BitVec 3))(declare-const v (_ BitVec 3))(assert (distinct (bvand u v) (bvand v u)))",
        "(declare-const x Int)(assert (< 2 x 9))(assert (= (* x x) 50))",
        "(declare-const x Real)(assert (<= 0.5 x))(assert (not (> x 0.5)))(assert (is_int x))",
        "(declare-const x Int)(assert (or (= x 1) (= x 900)))(assert (= (mod x 7) 0))",
        "(declare-const s String)(assert (str.prefixof s \"ab\"))(assert (str.prefixof \"ab\" s))(assert (= (str.len s) 1))",
        "(declare-const a (Array Bool Bool))(assert (distinct a (lambda ((i Bool)) (select a i))))",
        "(declare-const m RoundingMode)(assert (distinct m RNE RNA RTP RTN RTZ))",
        "(declare-const n Int)(assert (= n 3))(assert (forall ((i Int)) (=> (<= 0 i n) (< (* i i) 9))))",
    ] {
        assert_eq!(decided(text, 1), Some(false), "{text}");
    }
}

#[test]
fn nothing_is_proved_from_what_the_standard_leaves_open_or_from_a_sample() {
    for text in [
        "(declare-const x Int)(assert (< 0 x 3))(assert (> (mod x 0) 1000000 (div x 0) 999998))",
        "(declare-const f (_ FloatingPoint 2 3))(assert (fp.isNaN f))(assert (> 1000.5 (fp.to_real f) 1000.4))",
        "(declare-const f Float32)(assert (fp.leq (_ +zero 8 24) f (_ +zero 8 24)))(assert (fp.isNegative f))",
        "(declare-const x Real)(assert (< 1.0 x 2.0))(assert (= (* x x) 2.0))",
        "(declare-const x Int)(assert (= (* x x) 1522756))",
        "(declare-sort U 0)(declare-const a U)(declare-const b U)(declare-const c U)(assert (distinct a b c))",
        "(declare-const p Bool)(assert (exists ((i Int)) (and (<= 0 i) (= (* i i) 1522756) p)))",
    ] {
        assert_ne!(decided(text, 4), Some(false), "{text}");
    }
}

#[test]
fn a_check_that_its_witness_satisfies_is_never_proved_unsatisfiable() {
    let profile = full_profile();
    let mut searched = 0;
    for (name, program) in generated(&context(&profile, None), 6) {
        let mut witness = Witness::new(
            &program,
            program.witness.clone().unwrap_or_default(),
            &profile,
        );
        for check in (0..program.calls.len())
            .filter(|&call| program.calls[call].is_check())
            .take(8)
        {
            let formulas = program.goals(check);
            if witness.satisfies(&program, &formulas) == Some(true) {
                searched += 1;
                assert!(
                    !matches!(
                        search(&program, &formulas, &profile, 1),
                        Found::Unsatisfiable
                    ),
                    "{name}"
                );
            }
        }
    }
    assert!(searched > 200, "{searched}");
}

#[test]
fn work_under_binders_counts_against_the_budget() {
    let program = parse::<Smt>(
        "(define-fun-rec f ((n Int)) Int (ite (<= n 0) 0 (+ 1 (f (- n 1)))))(declare-const x Int)(declare-const y Int)
         (assert (<= 100000 x 105000))(assert (> (f x) y))(assert (< (f x) y))",
    );
    let mut spent = 0;
    let found = search_counting(&program, &program.goals(3), &full_profile(), 40, &mut spent);
    assert!(
        matches!(found, Found::Nothing) && (500_000..1_000_000).contains(&spent),
        "{spent}"
    );
}
