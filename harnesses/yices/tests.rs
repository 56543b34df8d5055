//! Tests on the release that `make test` fetches.

use crate::base::{Answer, Evidence, Failure, Kind, Verdict};
use crate::harnesses::samples::TINY;
use crate::harnesses::smt_driver::testing::{
    compare_operators_with_evaluator, operators_never_generated,
};
use crate::harnesses::testing::reproduces;
use crate::smt::{Op, Reply, Smt, Value};
use crate::testing::{faulty, parse, run, smt_tour, yices};
use crate::trial::Solvers;

const CORE: &str = "(set-option :produce-unsat-cores true)(declare-const x Int)(declare-const p Bool)
    (assert (! (< x 5) :named a))(assert (! p :named b))(assert (! (> x 9) :named c))(check-sat)(get-unsat-core)";
const MODEL: &str = "(declare-sort U 0)(declare-const u U)(declare-const a (Array Int (Array Bool (_ BitVec 3))))
    (declare-const b (Array Int (Array Bool (_ BitVec 3))))(declare-const r Real)(declare-fun f (U) U)
    (assert (and (distinct a b) (= (select (select a (- 2)) true) #b110) (distinct u (f u))
                 (= (* 3.0 r) (- 100000000000000000000000.0))))(check-sat)";

/// Judges a program without a reference.
fn verdict(text: &str) -> Verdict {
    let alone = Solvers {
        reference: None,
        ..yices()
    };
    run(&alone, &parse::<Smt>(text)).verdict
}

/// The answers to a program, all of which Squall must prove.
fn proved_answers(text: &str) -> Vec<Answer> {
    let verdict = verdict(text);
    assert_eq!((&verdict.failure, &verdict.rejected), (&None, &None));
    let is_proved = |evidence| evidence == Some(Evidence::Proved);
    assert!(
        verdict.checks.iter().all(|check| is_proved(check.evidence)),
        "{verdict:?}"
    );
    verdict.checks.iter().map(|check| check.answer).collect()
}

#[test]
fn each_theory_is_answered_and_proved() {
    smt_tour(&yices(), None);
}

#[test]
fn each_operator_is_generated_and_means_what_the_evaluator_says() {
    assert_eq!(operators_never_generated(&yices().target.profile), []);
    // Their samples need a constant array.
    assert_eq!(
        compare_operators_with_evaluator(&yices(), TINY),
        [Op::Select, Op::Store]
    );
}

#[test]
fn a_model_holds_arrays_members_and_large_numbers() {
    assert_eq!(proved_answers(MODEL), [Answer::Sat]);
}

#[test]
fn both_engines_keep_scopes_and_assumptions_apart() {
    use Answer::{Sat, Unsat};
    let calls = "(set-option :produce-unsat-cores true)(declare-const x Int)(declare-const p Bool)
        (assert (=> p (= x 3)))(push 1)(assert (= x 4))
        (check-sat-assuming (p))(check-sat)(assert (! p :named a))(check-sat)(assert p)(check-sat)(push 2)(check-sat)
        (pop 2)(check-sat)(pop 1)(check-sat-assuming (p))(assert false)(reset-assertions)(check-sat)";
    for engine in ["dpllt", "mcsat"] {
        assert_eq!(
            proved_answers(&format!("(set-option :solver-type {engine}){calls}")),
            [Unsat, Sat, Unsat, Unsat, Unsat, Unsat, Sat, Sat]
        );
    }
}

#[test]
fn nonlinear_arithmetic_goes_to_mcsat_since_the_other_engine_refuses_it() {
    let square = "(declare-const x Real)(assert (= (* x x) 2.25))(check-sat)";
    assert_eq!(proved_answers(square), [Answer::Sat]);
    let refused = verdict(&format!("(set-option :solver-type dpllt){square}"));
    assert_eq!(refused.failure, None);
    assert!(refused.rejected.unwrap().contains("non-linear"));
}

#[test]
fn every_option_takes_its_least_and_greatest_value() {
    use crate::base::Domain;
    let solvers = yices();
    let ends = |domain: &Domain| match domain {
        Domain::Int { min, max } => [min.to_string(), max.to_string()],
        Domain::Float { min, max } => [min.to_string(), max.to_string()],
        Domain::Words(words) => [words[0].clone(), words[words.len() - 1].clone()],
        Domain::Bool => ["false".into(), "true".into()],
    };
    for end in 0..2 {
        let mut program = parse::<Smt>("(declare-const x Int)(assert (> x 3))(check-sat)");
        let options = solvers.target.profile.options.iter();
        program.setup.options = options
            .map(|option| (option.name.clone(), ends(&option.domain)[end].clone()))
            .collect();
        let verdict = run(&solvers, &program).verdict;
        assert_eq!((verdict.failure, verdict.rejected), (None, None));
        assert_eq!(verdict.checks[0].evidence, Some(Evidence::Proved));
    }
}

#[test]
fn a_core_and_a_model_are_judged() {
    let events = run(&yices(), &parse::<Smt>(CORE)).events;
    assert!(matches!(&events[1].reply, Reply::Core { assertions, .. } if *assertions == [0, 2]));
    let spoil = |reply: &mut Reply| match reply {
        Reply::Core { assertions, .. } => _ = assertions.pop(),
        Reply::Model(model) => {
            let tables = model.symbols.values_mut();
            tables.for_each(|table| table.otherwise = Some(Value::Int(0.into())));
        }
        _ => {}
    };
    let spoilt = faulty(yices(), |_| {}, move |_, event| spoil(&mut event.reply));
    for (text, kind) in [
        (CORE, Kind::InvalidCore),
        (
            "(declare-const x Int)(assert (> x 3))(check-sat)",
            Kind::InvalidModel,
        ),
    ] {
        assert_eq!(verdict(text).failure, None);
        let failure = run(&spoilt, &parse::<Smt>(text)).verdict.failure;
        assert_eq!(failure.map(|failure| failure.kind), Some(kind));
    }
}

#[test]
fn a_reproducer_sees_the_same_model_and_core() {
    let shows = |text, kind| {
        let failure = Failure::new(kind, Evidence::Proved, "");
        reproduces(&yices(), &parse::<Smt>(text), &failure, None)
    };
    assert!(shows(MODEL, Kind::InvalidModel));
    assert!(shows(CORE, Kind::InvalidCore));
    assert!(!shows(MODEL, Kind::Crash));
}

#[test]
fn another_library_is_refused_by_name() {
    let error = Solvers::<Smt>::harness("yices:libm.so.6").err().unwrap();
    assert!(error.to_string().contains("libm.so.6 is not Yices 2.6"));
}
