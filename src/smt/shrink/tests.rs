//! Tests each reduction pass with a predicate in place of a solver.

use super::*;
use crate::base::{Gate, PredicateGate};
use crate::smt::{parse, print};

fn read(text: &str) -> Program {
    parse::program(text.as_bytes()).unwrap().program
}

/// The text that a pass makes of `text`, if a program fails while its text has all the `needed` pieces.
fn shrunk(pass: fn(&mut dyn Gate<Program>), text: &str, needed: &[&str]) -> String {
    let longest = print::program(&read(text)).len();
    let fails = |candidate: &Program| {
        let text = print::program(candidate);
        text.len() <= longest
            && parse::program(text.as_bytes()).is_ok()
            && needed.iter().all(|piece| text.contains(piece))
    };
    print::program(&PredicateGate::run(pass, read(text), 1, fails).0)
}

#[track_caller]
fn check(pass: fn(&mut dyn Gate<Program>), text: &str, needed: &[&str], expected: &str) {
    let result = shrunk(pass, text, needed);
    let expected = crate::smt::rewrite::compact(&read(expected));
    assert_eq!(result, print::program(&expected));
}

const INTS: &str = "(declare-const x Int)(declare-const y Int)(declare-const p Bool)";

#[test]
fn deltasmt_searches_the_boolean_layer_but_no_deeper() {
    let text = format!("{INTS}(assert (and p (or (> x 1) (not (< (ite (= x y) 2 3) y)))))");
    check(
        deltasmt::boolean_layer,
        &text,
        &["(= x y)"],
        &format!("{INTS}(assert (< (ite (= x y) 2 3) y))"),
    );
    check(
        deltasmt::new_root,
        &text,
        &["(= x y)"],
        &format!("{INTS}(assert (= x y))"),
    );
}

#[test]
fn deltasmt_puts_in_zero_one_or_a_child() {
    let text = format!("{INTS}(assert (> (+ (mod x (* y 77)) 5) (* y y)))");
    check(
        deltasmt::terms,
        &text,
        &["(mod x "],
        &format!("{INTS}(assert (> (mod x 0) 0))"),
    );
}

#[test]
fn deltasmt_skips_a_chain_of_writes_in_one_step() {
    let array = "(declare-const a (Array Int Int))";
    let text = format!("{array}(assert (= (select (store (store (store a 0 0) 0 0) 0 0) 0) 0))");
    let fails = |program: &Program| {
        let text = print::program(program);
        text.contains("select") && [0, 3].contains(&text.matches("store").count())
    };
    let best = PredicateGate::run(deltasmt::terms, read(&text), 1, fails).0;
    assert!(print::program(&best).contains("(select a 0)"));
}

#[test]
fn calls_go_and_pops_follow_their_pushes() {
    let text = format!(
        "{INTS}(push 2)(assert p)(check-sat)(pop 2)(assert (> x y))(check-sat-assuming (p))"
    );
    check(
        calls::calls,
        &text,
        &["pop", "(> x y)"],
        &format!("{INTS}(push 1)(pop 1)(assert (> x y))"),
    );
    check(
        calls::plain,
        &text,
        &["(pop 2)"],
        &text.replace("check-sat-assuming (p)", "check-sat"),
    );
}

#[test]
fn options_and_tactics_go() {
    let text = "(set-option :a 1)(set-option :b 2)(check-sat-using (then (repeat (or-else x y) 2) (using-params z :c 1 :d 2) w))";
    check(
        setup::options,
        text,
        &[":b"],
        &text.replace("(set-option :a 1)", ""),
    );
    check(
        setup::tactics,
        text,
        &[" y", ":d"],
        "(set-option :a 1)(set-option :b 2)(check-sat-using (then y (using-params z :d 2)))",
    );
}

#[test]
fn widths_narrow_through_extracts() {
    let text = |wide, narrow: u32, high: u32| {
        format!(
            "(declare-const v (_ BitVec {wide}))(assert (= ((_ extract {high} {}) v) (_ bv1 {narrow})))",
            high + 1 - narrow
        )
    };
    check(widths::widths, &text(64, 16, 40), &[], &text(1, 1, 0));
}

#[test]
fn declarations_lose_what_is_not_needed() {
    let text =
        "(declare-datatype T ((nil) (one (u Int) (v Int)) (two (w T))))(declare-fun f (Int T) T)
        (assert (> (v (f 3 (one 4 5))) 0))";
    let lean =
        "(declare-datatype T ((one (v Int))))(declare-fun f (T) T)(assert (> (v (f (one 5))) 0))";
    check(declarations::parts, text, &["5)"], lean);
    let renamed = shrunk(
        declarations::names,
        "(declare-const long Bool)(declare-const magic Bool)(assert (or long magic))",
        &["magic"],
    );
    assert!(renamed.contains("(or a magic)"), "{renamed}");
}

#[test]
fn operands_variables_and_digits_go() {
    let text = format!("{INTS}(assert (forall ((u Int) (v Int)) (distinct v x y 123456)))");
    check(
        terms::structure,
        &text,
        &["forall", " v ", "123456"],
        "(assert (forall ((v Int)) (distinct v 123456)))",
    );
    check(terms::constants, &text, &[], &text.replace("123456", "2"));
}

#[test]
fn one_use_of_a_term_gives_way_to_a_shorter_term() {
    let [before, after] = ["(< (mod x 77) (* y 77))", "(< (mod x 77) x)"]
        .map(|formula| format!("{INTS}(assert {formula})"));
    check(terms::single_operands, &before, &["(mod x 77)"], &after);
    let text = format!("{INTS}(assert (< (mod x 77) 77))");
    let result = shrunk(terms::single_operands, &text, &["(mod x 77)"]);
    assert!(result.contains("(< (mod x 77) x)"), "{result}");
}

#[test]
fn terms_are_rewritten_together_with_their_operands() {
    for (before, needed, after) in [
        ("(not (< x y))", " x y)", "(>= x y)"),
        ("(= p false)", " p", "(not p)"),
        ("(> (+ x (+ y 1)) (* 6 7))", "(> (+ x", "(> (+ x y 1) 42)"),
        (
            "(not (forall ((u Int)) (not (> u x))))",
            "(> u x)",
            "(exists ((u Int)) (> u x))",
        ),
        ("(= (str.from_int x) (str.from_code y))", " y)", "(= x y)"),
    ] {
        let [before, after] = [before, after].map(|formula| format!("{INTS}(assert {formula})"));
        check(simplify::terms, &before, &[needed], &after);
    }
}

#[test]
fn equalities_and_definitions_are_substituted() {
    let expected = format!("{INTS}(assert (> (mod (+ y 1) 3) 0))");
    let equality = format!("{INTS}(assert (= x (+ y 1)))(assert (> (mod x 3) 0))");
    check(simplify::equalities, &equality, &["mod", "+"], &expected);
    let definition =
        format!("{INTS}(define-fun f ((u Int)) Int (mod u 3))(assert (> (f (+ y 1)) 0))");
    check(simplify::definitions, &definition, &["mod", "+"], &expected);
}

#[test]
fn traits_name_what_is_unusual() {
    let text = format!(
        "(set-option :a.b 3){INTS}(assert (or p (<= (mod x 2) y)))(check-sat-using (then nnf smt))"
    );
    let mut profile = crate::base::Profile::default();
    profile.tactics.solve = Some("smt".into());
    let names = features(&read(&text), &profile).names;
    assert_eq!(Vec::from_iter(names), ["a.b", "mod", "tactic:nnf"]);
}
