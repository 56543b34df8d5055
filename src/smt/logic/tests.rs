//! Checks the names of logics, and the logic that terms need.

use super::*;
use crate::smt::Smt;
use crate::testing::parse;

const DECLARATIONS: &str = "(declare-sort U 0)(declare-datatype D ((one) (two)))(declare-const p Bool)
    (declare-const x Int)(declare-const y Int)(declare-const r Real)(declare-const v (_ BitVec 4))(declare-const u U)
    (declare-const s String)(declare-const g Float32)(declare-fun f (Int) Int)(declare-const m (Array Int Int))
    (declare-const w (Array (_ BitVec 4) (_ BitVec 4)))(define-fun-rec rec ((n Int)) Int n)";

fn needs(formula: &str) -> Logic {
    Logic::of(&parse::<Smt>(&format!("{DECLARATIONS}(assert {formula})")))
}

#[test]
fn terms_need_the_smallest_logic_that_holds_them() {
    for (formula, name, decidable) in [
        ("p", "QF_UF", true),
        ("(= u u)", "QF_UF", true),
        ("(<= (- x y) 3)", "QF_IDL", true),
        ("(< (f x) (+ y 1))", "QF_UFIDL", true),
        ("(<= (+ x y) 3)", "QF_LIA", true),
        ("(= (* (- 2) x) (mod y 3))", "QF_LIA", true),
        ("(= (* x y) 1)", "QF_NIA", false),
        ("(= (div x 0) 1)", "QF_NIA", false),
        ("(= (/ r 2.0) 1.0)", "QF_LRA", true),
        ("(is_int r)", "QF_LIRA", false),
        ("(= (select m x) (* 2 y))", "QF_ALIA", true),
        ("(bvult (select w v) v)", "QF_ABV", true),
        ("(fp.isNaN g)", "QF_FP", true),
        ("(= ((_ fp.to_ubv 4) RNE g) v)", "QF_BVFP", true),
        ("(= one two)", "QF_DT", true),
        ("(= s \"a\")", "QF_S", false),
        ("(= (str.len s) x)", "QF_SLIA", false),
        ("(forall ((z Int)) (< z x))", "LIA", false),
        ("(= (bv2nat v) x)", "ALL", false),
        ("(= (rec 1) 1)", "ALL", false),
        ("(= (sin r) r)", "ALL", false),
        ("(= m ((as const (Array Int Int)) 0))", "ALL", false),
    ] {
        let logic = needs(formula);
        assert_eq!(
            (&*logic.name(), logic.decidable()),
            (name, decidable),
            "{formula}"
        );
    }
}

#[test]
fn unused_declarations_count_only_for_the_text() {
    let program =
        parse::<Smt>("(declare-const v (_ BitVec 4))(declare-fun f (Bool) Bool)(assert (= v v))");
    assert_eq!(
        [Logic::of(&program).name(), Logic::declared(&program).name()],
        ["QF_BV", "QF_UFBV"]
    );
}

#[test]
fn every_standard_name_reads_and_comes_before_those_that_hold_it() {
    for name in STANDARD.split_whitespace() {
        assert_eq!(Logic::named(name).unwrap().name(), name);
    }
    for wrong in ["", "QF_", "QF_LIAX", "qf_bv", "HORN"] {
        assert_eq!(Logic::named(wrong), None, "{wrong}");
    }
}

#[test]
fn a_logic_allows_only_its_operators() {
    let allowed = |name, ops: [Op; 2]| ops.map(|op| Logic::named(name).unwrap().allows(op));
    assert_eq!(allowed("QF_IDL", [Op::Sub, Op::Mul]), [true, false]);
    assert_eq!(allowed("QF_LRA", [Op::Div, Op::Mod]), [true, false]);
    assert_eq!(allowed("QF_FP", [Op::FpAdd, Op::FpToUbv]), [true, false]);
    assert_eq!(allowed("QF_S", [Op::StrConcat, Op::StrLen]), [true, false]);
    assert!(
        Op::ALL
            .iter()
            .all(|&op| Logic::named("ALL").unwrap().allows(op))
    );
}

#[test]
fn a_users_logic_must_be_known_and_within_the_solvers_theories() {
    let mut profile = Profile {
        solver: "tiny".into(),
        ..Profile::default()
    };
    profile.allow([Op::BvAdd]);
    assert_eq!(
        [check("QF_BV", &profile), check("ALL", &profile)],
        [Ok(()), Ok(())]
    );
    assert_eq!(
        check("QF_ABV", &profile).unwrap_err(),
        "QF_ABV needs arrays, which tiny lacks"
    );
    assert!(
        check("qf_bv", &profile)
            .unwrap_err()
            .contains("write it as QF_BV")
    );
    assert!(
        check("bits", &profile)
            .unwrap_err()
            .contains("unknown logic")
    );
}
