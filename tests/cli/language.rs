//! `check` on the theories beyond the standard's, on Horn clauses and on recursive definitions.

use crate::text_route::{cvc5, expect, z3};

/// Both answers of each script below are checked, so `--strict` passes.
fn expect_sat_then_unsat(text: &str, target: &str) {
    expect(text, &format!("{target} --strict"), 0, "sat unsat", &[]);
}

#[test]
fn sets_are_judged_in_each_solvers_spelling() {
    expect_sat_then_unsat(
        "(declare-const a (FiniteSet Int))(declare-const b (FiniteSet Int))
         (assert (set.in 7 (set.intersect a b)))(check-sat)(assert (not (set.in 7 a)))(check-sat)",
        "z3",
    );
    expect_sat_then_unsat(
        "(declare-const a (Set Int))(declare-const b (Set Int))
         (assert (select (intersection a b) 7))(check-sat)(assert (not (select a 7)))(check-sat)",
        "z3",
    );
    expect_sat_then_unsat(
        "(set-option :incremental true)(set-logic ALL)(declare-const a (Set Int))(assert (set.member 7 a))(check-sat)
         (assert (set.is_empty (set.minus a (set.insert 1 2 (set.singleton 3)))))(check-sat)",
        &cvc5("1.4.2"),
    );
}

#[test]
fn bags_folds_and_updates_are_judged() {
    expect_sat_then_unsat(
        "(set-logic HO_ALL)(declare-const b (Bag Int))(assert (= (bag.count 1 b) 2))(check-sat)
         (assert (= b (bag.filter (lambda ((e Int)) (> e 1)) (bag 1 2))))(check-sat)",
        &cvc5("1.4.2"),
    );
    expect_sat_then_unsat(
        "(declare-const n Int)(define-fun plus ((sum Int) (e Int)) Int (+ sum e))
         (assert (= 12 (seq.foldl plus 0 (seq.++ (seq.unit 5) (seq.unit n)))))(check-sat)
         (assert (distinct n 7))(check-sat)",
        "z3",
    );
    for (update, target) in [("update-field", "z3".into()), ("update", cvc5("1.4.2"))] {
        let text = format!(
            "(set-logic ALL)(declare-datatype P ((pair (l Int) (r Int))))(declare-const p P)
             (assert (= p ((_ {update} l) p 4)))(check-sat)(assert (distinct (l p) 4))(check-sat)"
        );
        expect_sat_then_unsat(&text, &target);
    }
}

#[test]
fn a_query_on_rules_is_judged_unless_a_rule_negates_a_relation() {
    let rules = |condition: &str| {
        format!(
            "(declare-rel At (Int))(declare-rel Stop ())(declare-rel Bad ())(declare-var n Int)(rule (At 0))
             (rule (=> (At n) (At (+ n 2))) step)(rule (=> (and (At n) {condition}) Bad))(query Bad)"
        )
    };
    expect(&rules("(= n 6)"), "z3", 0, "sat", &["(sat): proved"]);
    let confirmed = ["(unsat): confirmed by the reference"];
    expect(&rules("(< n 0)"), "z3", 0, "unsat", &confirmed);
    let negating = "(declare-rel A ())(declare-rel B ())(rule (=> (not A) B))(query B)";
    expect(negating, "z3", 0, "sat", &["unchecked"]);
}

#[test]
fn a_wrong_sat_under_a_binder_over_a_recursive_definition_is_caught() {
    let text = "(declare-const base Int)(define-fun-rec climb ((n Int)) Int (ite (<= n 0) base (+ 1 (climb (- n 1)))))
        (assert (= base 3))(assert (exists ((k Int)) (and (<= 0 k 2) (> (climb k) 9))))(check-sat)";
    expect(
        text,
        &z3("4.16.0"),
        1,
        "sat failure: wrong-sat",
        &["proved"],
    );
}

#[test]
fn what_solvers_may_read_in_their_own_way_raises_no_alarm_and_is_not_called_proved() {
    let partial_model = "(set-option :fmf-fun true)(set-logic ALL)(declare-const y Int)
        (define-fun-rec f ((x Int)) Int (ite (<= x 0) 0 (+ 1 (f (- x 1)))))
        (assert (= (f y) 2))(check-sat)(get-value ((f 10) y))";
    expect(partial_model, &cvc5("1.4.2"), 0, "sat", &["proved"]);
    let endless = "(define-fun-rec f ((x Int)) Int (+ 1 (f x)))(check-sat)";
    expect(endless, "z3", 0, "sat", &["unchecked"]);
    let power = "(declare-const x Int)(assert (= x (^ 2 (- 1))))(check-sat)";
    expect(power, "z3", 0, "sat", &[]);
}
