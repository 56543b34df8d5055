//! The test that every SMT harness must pass.

use super::{parse, run};
use crate::base::{Answer, Evidence, Family};
use crate::smt::Smt;
use crate::smt::logic::Logic;
use crate::trial::Solvers;

/// Checks a solver on each theory that it has, with scopes, cores and values. Its models must prove each `sat`.
/// The tour leaves out the sort `skipped`.
pub fn smt_tour(solvers: &Solvers<Smt>, skipped: Option<&str>) {
    let theories = [
        ("Int", "", "(and (> (* 2 x) 7) (= (mod x 5) 3))"),
        ("Real", "", "(= (* 3.0 x) (- 1.0))"),
        (
            "(_ BitVec 5)",
            "",
            "(= (bvmul x #b00011) ((_ rotate_left 2) #b10011))",
        ),
        ("Float32", "", "(and (fp.isSubnormal x) (fp.isNegative x))"),
        (
            "String",
            "",
            r#"(and (str.prefixof "ab" x) (= (str.len x) 3))"#,
        ),
        ("(Array Int Int)", "", "(> (select x 1) (select x 2) 4)"),
        (
            "U",
            "(declare-sort U 0)(declare-fun f (U) U)",
            "(distinct x (f x) (f (f x)))",
        ),
        (
            "L",
            "(declare-datatype L ((nil) (cons (hd Int) (tl L))))",
            "(match x ((nil false) ((cons h t) (> h 3))))",
        ),
        (
            "Int",
            "(define-fun twice ((n Int)) Int (+ n n))",
            "(and (= (twice x) 6) (forall ((b Bool)) (or b (> x 0))))",
        ),
    ];
    let solver = Logic::of_solver(&solvers.target.profile);
    let without_numbers = [
        (
            "(Array (_ BitVec 2) (_ BitVec 3))",
            "",
            "(bvugt (select x #b01) (select x #b10))",
        ),
        (
            "(_ BitVec 3)",
            "(declare-fun f ((_ BitVec 3)) (_ BitVec 3))",
            "(distinct x (f x) (f (f x)))",
        ),
        (
            "(_ BitVec 3)",
            "",
            "(forall ((b Bool)) (or b (bvugt x #b101)))",
        ),
    ];
    let mut cases = Vec::from(theories);
    if !solver.ints {
        cases.extend(without_numbers);
    }
    cases.retain(|(sort, ..)| Some(*sort) != skipped);
    let alone = Solvers {
        reference: None,
        ..solvers.clone()
    };
    let mut tried = 0;
    let mut refused = 0;
    for (sort, declarations, formula) in &cases {
        let program = parse::<Smt>(&format!(
            "(set-option :produce-unsat-cores true){declarations}(declare-const x {sort})(declare-const p Bool)
            (assert {formula})(check-sat)(get-value (x))(push 1)(assert (! p :named a))(assert (! (not p) :named b))
            (check-sat)(get-unsat-core)(pop 1)(check-sat-assuming ((not p)))"
        ));
        // Only a solver with both integers and quantifiers is expected to have all theories.
        let is_general = solver.ints && solver.quantifiers;
        if !is_general && !Logic::of(&program).within(&solver) {
            continue;
        }
        if Smt::validate(&program, &solvers.target.profile).is_err() {
            refused += 1;
            continue;
        }

        let verdict = run(&alone, &program).verdict;
        let proved = [Answer::Sat, Answer::Unsat, Answer::Sat]
            .map(|answer| (answer, Some(Evidence::Proved)));
        let checks = Vec::from_iter(
            verdict
                .checks
                .iter()
                .map(|check| (check.answer, check.evidence)),
        );
        assert!(
            checks == proved && verdict.failure.is_none(),
            "{}: {formula}: {verdict:?}",
            solvers.target.name
        );
        assert_eq!(verdict.others, 2, "{}: {formula}", solvers.target.name);
        tried += 1;
    }
    assert!(
        tried >= 4 && refused <= 1,
        "{}: {:?}",
        solvers.target.name,
        solvers.target.profile
    );
}
