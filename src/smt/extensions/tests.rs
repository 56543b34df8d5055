//! Tests of what all extensions share, and helpers for the tests of each.

use super::*;
use crate::smt::eval::Evaluator;
use crate::smt::{Call, Smt, Sort, parse, print, rewrite};
use crate::testing::parse;

/// The truth value of the last assertion, under the script's witness.
fn truth(script: &str) -> Option<bool> {
    let program = parse::<Smt>(script);
    let formula = program.calls.iter().flat_map(Call::terms).last().unwrap();
    let witness = program.witness.clone().unwrap_or_default();
    Evaluator::default().truth(&program, &witness, formula)
}

pub fn assert_true(formulas: &[&str]) {
    for formula in formulas {
        assert_eq!(
            truth(&format!("(assert {formula})")),
            Some(true),
            "{formula}"
        );
    }
}

pub fn assert_undetermined(formulas: &[&str]) {
    for formula in formulas {
        assert_eq!(truth(&format!("(assert {formula})")), None, "{formula}");
    }
}

#[test]
fn no_two_operators_share_a_name() {
    for operator in Operator::all() {
        for spelling in [Spelling::Usual, Spelling::Alternative] {
            assert_eq!(Operator::named(operator.name(spelling)), Some(operator));
        }
    }
}

#[test]
fn a_function_may_be_a_lambda_a_name_or_an_array() {
    for function in [
        "(lambda ((a Int) (b Int)) (minus a b))",
        "minus",
        "(_ as-array minus)",
        "named",
        "(let ((f named)) f)",
        "(store ((as const (Array Int Int Int)) 0) 9 2 7)",
    ] {
        let script = format!(
            "(define-fun minus ((a Int) (b Int)) Int (- a b))
             (define-const named (Array Int Int Int) (lambda ((a Int) (b Int)) (- a b)))
             (assert (= 7 (seq.foldl {function} 9 (seq.unit 2))))"
        );
        assert_eq!(truth(&script), Some(true), "{function}");
    }
}

#[test]
fn a_lambda_is_read_through_stores_branches_definitions_and_maps() {
    let script = "(define-fun shifted ((by Int)) (Array Int Int) (lambda ((i Int)) (+ i by)))
        (assert (and (= 5 (select (store (shifted 2) 4 0) 3)) (= 0 (select (store (shifted 2) 4 0) 4))
            (= 4 (select (ite (< 1 2) (shifted 1) (shifted 2)) 3))
            (= 1 (select (lambda ((a Int) (b Int)) (- a b)) 3 2))
            (= 9 (select ((_ map (+ (Int Int) Int)) (shifted 1) (shifted 2)) 3))
            (select ((_ map not) ((as const (Array Int Bool)) false)) 3)))";
    assert_eq!(truth(script), Some(true));
}

#[test]
fn an_update_changes_one_field_and_leaves_other_constructors() {
    let script = "(declare-datatype P ((none) (pair (l Int) (r Real))))
        (assert (and (= ((_ update r) (pair 1 2.0) 3) (pair 1 3.0)) (= ((_ update-field l) none 3) none)))";
    assert_eq!(truth(script), Some(true));
}

#[test]
fn the_operators_in_a_file_tell_what_its_sets_are() {
    let is_finite = |assertion: &str| {
        let program = parse::<Smt>(&format!("(declare-const s (Set Int))(assert {assertion})"));
        matches!(program.symbols[0].sort, Sort::Extension(..))
    };
    assert!(is_finite("(set.member 1 s)"));
    assert!(is_finite("(= s (set.singleton 1))"));
    assert!(!is_finite("(select s 1) ; set.member\n"));
    assert!(!is_finite("(= (select s 1) (set.in 1 (set.singleton 1)))"));
}

#[test]
fn each_spelling_is_kept_with_the_witness() {
    for (text, printed) in [
        ("(FiniteSet Int))(assert (set.in 1 s))", "(set-logic ALL)"),
        ("(FiniteSet Int))(assert (set.in 1 s))", "(set.in 1 s)"),
        ("(Set Int))(assert (set.member 1 s))", "(set.member 1 s)"),
        (
            "(Set Int))(assert (set.all (lambda ((x Int)) (< x 4)) s))",
            "(set-logic HO_ALL)",
        ),
    ] {
        let program = rewrite::compact(&parse::<Smt>(&format!(
            "; squall version 1\n(declare-const s {text}
            ; squall witness s (set.union (set.singleton 3) (set.insert 1 (set.singleton 2)))\n"
        )));
        let text = print::program(&program);
        assert!(text.contains(printed), "{text}");
        assert_eq!(rewrite::compact(&parse::<Smt>(&text)), program);
        assert_eq!(truth(&text), Some(true));
    }
}

#[test]
fn an_ill_sorted_application_is_refused_with_its_line() {
    for (term, cause) in [
        ("(set.in true (set.singleton 1))", "does not apply to"),
        (
            "(seq.map (lambda ((a Int) (b Int)) a) (seq.unit 1))",
            "does not apply to",
        ),
        ("(seq.map 3 (seq.unit 1))", "does not apply to"),
        (
            "(seq.map (lambda ((a Int)) a a) (seq.unit 1))",
            "expected `)`",
        ),
        ("(seq.map (lambda () 1) (seq.unit 1))", "needs a variable"),
        ("(seq.map)", "needs arguments"),
        ("set.empty", "needs arguments, or `as` and a sort"),
        ("((_ map not) true)", "does not apply to"),
        ("((_ update l) 1 2)", "does not apply to"),
    ] {
        let error = parse::program(format!("\n(simplify {term})").as_bytes())
            .err()
            .unwrap();
        assert!(error.cause.contains(cause), "{term}: {error}");
        assert!(error.to_string().contains('2'), "{error}");
    }
}
