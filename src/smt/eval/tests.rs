//! Tests the evaluator on terms whose values are known.

use super::*;
use crate::base::Entropy;
use crate::smt::{Call, Format, Op, Rounding, Smt};
use crate::testing::parse;

const DECLARATIONS: &str = "; squall version 1
    (declare-sort U 0) (declare-datatype L ((nil) (cons (hd Int) (tl L)))) (declare-datatype C ((red) (mix (m Bool))))
    (declare-const open Bool) (declare-const n Int) (declare-const u U) (declare-const v U) (declare-fun f (Int) Int)
    (define-fun twice ((x Int)) Int (+ x x))
    (define-fun-rec fact ((x Int)) Int (ite (<= x 0) 1 (* x (fact (- x 1)))))
    (define-fun-rec endless ((x Int)) Int (+ 1 (endless (+ x 1))))
    ; squall universe U 2
    ; squall witness u @0
    ; squall witness v @1
    ; squall witness f :at (1) 5 7
";

/// A program that asserts each line, with its witness and the formulas.
fn asserting(lines: &str) -> (Program, Interpretation, Vec<TermId>) {
    let assertions: String = lines
        .lines()
        .map(|line| format!("(assert {line})\n"))
        .collect();
    let mut program = parse::<Smt>(&format!("{DECLARATIONS}{assertions}"));
    let witness = program.witness.take().unwrap();
    let formulas = program.calls.iter().flat_map(Call::terms).collect();
    (program, witness, formulas)
}

fn expect(truth: Option<bool>, lines: &str) {
    let (program, witness, formulas) = asserting(lines);
    let mut evaluator = Evaluator::default();
    for (formula, line) in formulas.into_iter().zip(lines.lines()) {
        assert_eq!(
            evaluator.truth(&program, &witness, formula),
            truth,
            "{line}"
        );
    }
}

#[test]
fn what_the_standard_fixes_is_determined() {
    expect(
        Some(true),
        r#"(and (= (div (- 7) 2) (- 4)) (= (div 7 (- 2)) (- 3)) (= (mod (- 7) (- 2)) 1))
        (and (= (bvudiv #x5 #x0) #xf) (= (bvsdiv #x9 #x0) #x1) (= (bvsmod #x9 #x0) #x9))
        (= (store (store ((as const (Array Bool Int)) 0) true 1) false 1) ((as const (Array Bool Int)) 1))
        (distinct (store ((as const (Array Bool Int)) 0) true 1) ((as const (Array Bool Int)) 1))
        (= (seq.unit (store ((as const (Array Int Int)) 0) 1 0)) (seq.unit ((as const (Array Int Int)) 0)))
        (and (= (_ NaN 3 4) (fp.neg (_ NaN 3 4))) (not (fp.eq (_ NaN 3 4) (_ NaN 3 4))))
        (= (str.replace_re "baab" (re.* (str.to_re "a")) "x") "xbaab")
        (= (str.replace_re_all "baab" (re.* (str.to_re "a")) "x") "bxxb")
        (= (str.replace_re "abab" (re.++ (str.to_re "b") re.all) "x") "axab")
        (= (str.replace_re "ab" re.none "x") (str.replace_re_all "ab" (str.to_re "") "x") "ab")
        (= (str.replace_re_all "abcab" (re.union (str.to_re "abc") (str.to_re "b")) "") "a")
        (= (str.replace_re_all "abc" (re.comp (str.to_re "a")) "x") "xx")
        (str.in_re "ab" ((_ re.loop 4000000000 4000000001) (re.opt re.allchar)))
        (not (str.in_re "" ((_ re.loop 2 1) re.all)))
        (and (= (f 1) 5) (= (f 2) 7) (= (twice (twice 3)) 12) (= (fact 20) 2432902008176640000))
        (= (match (cons 4 nil) ((nil 0) ((cons h t) (twice h)))) 8)"#,
    );
}

#[test]
fn what_the_standard_leaves_open_is_never_filled_in() {
    expect(
        None,
        "(= (div 1 0) 0)
        (= (mod 1 0) 1)
        (= (/ 0.0 0.0) 0.0)
        (= (^ 0.0 0.0) 1.0)
        (= (hd nil) 0)
        (= (seq.nth (seq.unit 1) 1) 0)
        (fp.isNegative (fp.min (_ +zero 8 24) (_ -zero 8 24)))
        (= ((_ fp.to_ubv 8) RNE (_ NaN 8 24)) #x00)
        (= ((_ fp.to_ubv 8) RTZ ((_ to_fp 8 24) RNE (- 0.5))) #x00)
        (= (fp.to_real (_ +oo 8 24)) 0.0)
        (= (store (store ((as const (Array U Int)) 0) u 1) v 1) ((as const (Array U Int)) 1))
        (= (re.* re.allchar) re.all)
        (and true open)
        (= (f n) 7)",
    );
}

#[test]
fn an_undetermined_operand_need_not_matter() {
    expect(
        Some(true),
        "(or open true)
        (not (and open false))
        (=> open false open)
        (=> open open true)
        (= (ite open 1 1) 1)
        (not (= n 1 2))
        ((_ at-least 1) open true)
        (not ((_ at-most 1) open true true))",
    );
}

#[test]
fn quantifiers_are_enumerated_or_sampled() {
    expect(
        Some(true),
        "(forall ((x (_ BitVec 4))) (exists ((y (_ BitVec 4))) (= (bvadd x y) #x0)))
        (forall ((x U)) (or (= x u) (= x v)))
        (not (exists ((c C)) (distinct c red (mix true) (mix false))))
        (not (forall ((x Int)) (>= x 0)))
        (forall ((x Int)) (or (> x 0) (= (f 1) 5)))",
    );
    expect(
        None,
        "(forall ((x Int)) (distinct x 12345))\n(forall ((x (_ BitVec 32))) (distinct x #x12345678))",
    );
}

#[test]
fn costly_terms_are_undetermined_or_cheap() {
    expect(
        None,
        "(> (endless 0) 0)
        (> (^ 3.0 1000000000.0) 0.0)
        (> (fp.to_real ((_ to_fp 60 4) #x7000000000000000)) 0.0)",
    );
    let huge = "((_ to_fp 60 4) #x7000000000000000)";
    let tiny = "((_ to_fp 60 4) #x0000000000000003)";
    expect(
        Some(true),
        &format!(
            "(fp.gt (fp.add RTP {huge} {tiny}) {huge})\n(fp.isSubnormal (fp.rem {huge} {tiny}))"
        ),
    );
}

#[test]
fn a_wide_distinct_is_still_exact() {
    let numbers: String = (0..1000).map(|number| format!("{number} ")).collect();
    expect(
        Some(true),
        &format!("(distinct {numbers})\n(not (distinct {numbers} n (+ 3 4)))"),
    );
    expect(None, &format!("(distinct {numbers} n)"));
}

#[test]
fn choices_are_functions_that_stay_in_the_witness() {
    let (program, mut witness, formulas) = asserting(
        "(= (div 3 0) (div (+ 1 2) 0))\n(fp.isZero (fp.max (_ +zero 3 4) (_ -zero 3 4)))\n(= (rem 1 0) 1)",
    );
    let mut evaluator = Evaluator::default();
    for (formula, truth) in formulas.into_iter().zip([Some(true), Some(true), None]) {
        assert_eq!(evaluator.truth(&program, &witness, formula), None);
        assert_eq!(
            evaluator.complete(&program, &mut witness, formula),
            truth.map(Value::Bool)
        );
        assert_eq!(
            Evaluator::default().truth(&program, &witness, formula),
            truth
        );
    }
}

#[test]
fn a_solver_of_bytes_is_told_nothing_about_other_characters() {
    let (program, witness, formulas) = asserting("(= (str.len (str.from_code 256)) 1)");
    assert_eq!(
        Evaluator::default().truth(&program, &witness, formulas[0]),
        Some(true)
    );
    assert_eq!(
        Evaluator::for_solver(&Profile::default()).truth(&program, &witness, formulas[0]),
        None
    );
}

#[test]
fn a_filled_interpretation_determines_every_symbol() {
    let (program, _, formulas) =
        asserting("(and (not open) (= (f n) 0) (forall ((x U)) (= x u v)))");
    let mut whole = Interpretation::default();
    fill(&program, &mut whole);
    assert_eq!(
        Evaluator::default().truth(&program, &whole, formulas[0]),
        Some(true)
    );
}

#[test]
fn depth_costs_no_stack() {
    let mut program = Program::default();
    let mut term = program.literal(Value::Bool(true)).unwrap();
    for _ in 0..100_001 {
        term = program.apply(Op::Not, &[term]).unwrap();
    }
    assert_eq!(
        Evaluator::default().truth(&program, &Interpretation::default(), term),
        Some(false)
    );
}

#[test]
fn single_precision_agrees_with_the_processor() {
    let format = Format {
        exponent: 8,
        significand: 24,
    };
    let value = |number: f32| Value::float(format, number.to_bits().into());
    Entropy::new(1).draw(|choices| {
        for _ in 0..5000 {
            let mut draw = || {
                f32::from_bits(
                    choices.word() as u32 & choices.one_of([!0, 0xc1ff_ffff, 0xffe0_0001]),
                )
            };
            let a = draw();
            let b = draw();
            let c = draw();
            let cases: [(Op, &[f32], f32); 6] = [
                (Op::FpAdd, &[a, b], a + b),
                (Op::FpMul, &[a, b], a * b),
                (Op::FpDiv, &[a, b], a / b),
                (Op::FpFma, &[a, b, c], a.mul_add(b, c)),
                (Op::FpSqrt, &[a], a.sqrt()),
                (Op::FpRoundToIntegral, &[a], a.round_ties_even()),
            ];
            for (op, numbers, expected) in cases {
                let mut operands = vec![Value::Rounding(Rounding::NearestEven)];
                operands.extend(numbers.iter().copied().map(value));
                let outcome = float::apply(op, &Sort::Float(format), &Vec::from_iter(&operands));
                assert!(
                    matches!(outcome, Some(apply::Outcome::Is(own)) if own == value(expected)),
                    "{op:?} {numbers:?}"
                );
            }
        }
    });
}
