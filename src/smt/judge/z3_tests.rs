//! Tests the judge on the real Z3: as it is, with planted faults, and in an old release with a
//! known bug.

use crate::base::Evidence::{self, Proved, Reference};
use crate::base::{Answer, Kind};
use crate::smt::{Call, Event, Program, Reply, Smt, Table, Value};
use crate::testing::{faulty, old_z3, parse, run, z3};
use crate::trial::Solvers;

fn program(body: &str) -> Program {
    parse::<Smt>(&format!(
        "; squall version 1\n(declare-const x Int)(declare-const y Int)\n{body}\n"
    ))
}

/// How the faulty Z3 fails. The real one must pass, with evidence for every answer.
fn failure_of(faulty: &Solvers<Smt>, body: &str) -> Option<(Kind, Evidence)> {
    let sound = run(&z3(), &program(body)).verdict;
    assert_eq!(sound.failure, None);
    assert!(
        !sound.checks.is_empty() && sound.checks.iter().all(|check| check.evidence.is_some()),
        "{sound:?}"
    );
    run(faulty, &program(body))
        .verdict
        .failure
        .map(|failure| (failure.kind, failure.evidence))
}

fn tampering(alter: impl Fn(&mut Reply) + Send + Sync + 'static) -> Solvers<Smt> {
    faulty(
        z3(),
        |_| {},
        move |_, event: &mut Event| alter(&mut event.reply),
    )
}

/// Says the opposite, and gives no model.
fn flipping() -> Solvers<Smt> {
    tampering(|reply| match reply {
        Reply::Answer(answer, _) => {
            *answer = if *answer == Answer::Sat {
                Answer::Unsat
            } else {
                Answer::Sat
            }
        }
        Reply::Model(model) => *model = Default::default(),
        _ => {}
    })
}

#[test]
fn a_flipped_answer_is_caught() {
    assert_eq!(
        failure_of(&flipping(), "(assert (> x y 7))(check-sat)"),
        Some((Kind::WrongUnsat, Proved))
    );
    assert_eq!(
        failure_of(&flipping(), "(assert (> x y x))(check-sat)"),
        Some((Kind::WrongSat, Reference))
    );
    assert_eq!(
        failure_of(&flipping(), "(assert (> x y 7))(apply simplify)"),
        Some((Kind::WrongUnsat, Proved))
    );
}

#[test]
fn the_reference_does_not_settle_what_the_standard_leaves_unclear() {
    let failure = |body: &str| {
        run(&flipping(), &program(body))
            .verdict
            .failure
            .map(|failure| failure.kind)
    };
    let query = |format: &str, atom: &str| {
        format!(
            "(declare-const f (_ FloatingPoint {format}))(assert (exists ((g (_ FloatingPoint {format}))) (and (= f g) {atom})))(check-sat)"
        )
    };
    let tiny = "(fp.isNegative g) (fp.isSubnormal g) (distinct ((_ fp.to_ubv 2) RTZ g) #b00)";
    let rounded = "(fp.isNormal g) (fp.isNaN (fp.roundToIntegral RTP g))";
    assert_eq!(failure(&query("11 53", tiny)), None);
    assert_eq!(failure(&query("5 17", rounded)), None);
    assert_eq!(failure(&query("5 16", rounded)), Some(Kind::WrongSat));
}

#[test]
fn a_quantified_unsat_is_refuted_by_the_opposite() {
    let body = "(declare-fun f (Int) Int)(assert (> x 3))(assert (forall ((z Int)) (> (+ (f z) (abs z)) x)))(check-sat)";
    assert_eq!(
        failure_of(&flipping(), body),
        Some((Kind::WrongUnsat, Reference))
    );
}

#[test]
fn an_approximating_tactic_is_held_only_to_what_it_claims() {
    for (formula, answer) in [
        ("(= (* x x) 9)", Answer::Sat),
        ("(= (* x x) 2)", Answer::Unknown),
    ] {
        let verdict = run(
            &z3(),
            &program(&format!("(assert {formula})(apply nla2bv)")),
        )
        .verdict;
        assert_eq!((verdict.failure, verdict.checks[0].answer), (None, answer));
    }
}

#[test]
fn a_wrong_value_is_caught() {
    let zero = Some(Value::Int(0.into()));
    let zeroing = tampering(move |reply| match reply {
        Reply::Values(values) => values.fill(zero.clone()),
        Reply::Rewritten(value, _) => *value = zero.clone(),
        _ => {}
    });
    for call in ["(get-value ((+ x 1)))", "(simplify (* x 2))"] {
        let body = format!("; squall witness x 3\n(assert (> x 0))(check-sat){call}");
        assert_eq!(
            failure_of(&zeroing, &body),
            Some((Kind::WrongValue, Proved))
        );
    }
}

#[test]
fn giving_up_or_an_error_is_caught() {
    let body = "(assert (> x y))(check-sat)";
    let unknown = Reply::Answer(Answer::Unknown, "no idea".into());
    for (said, kind) in [
        (unknown, Kind::Incomplete),
        (Reply::Error("no".into()), Kind::UnexpectedError),
    ] {
        assert_eq!(
            failure_of(&tampering(move |reply| *reply = said.clone()), body),
            Some((kind, Evidence::Observed))
        );
    }
}

#[test]
fn a_corrupt_model_is_caught() {
    let zeroing = tampering(|reply| {
        if let Reply::Model(model) = reply {
            model
                .symbols
                .values_mut()
                .for_each(|table| *table = Table::constant(Value::Int(0.into())));
        }
    });
    assert_eq!(
        failure_of(&zeroing, "(assert (> x y))(check-sat)"),
        Some((Kind::InvalidModel, Proved))
    );
    let beyond_sampling = "(assert (forall ((z Int)) (=> (= (+ z 1) 12346) (> x z))))(check-sat)";
    assert_eq!(
        failure_of(&zeroing, beyond_sampling),
        Some((Kind::InvalidModel, Reference))
    );
}

#[test]
fn a_forgotten_pop_is_caught() {
    let forget = |program: &mut Program| {
        program
            .calls
            .iter_mut()
            .filter(|call| matches!(call, Call::Pop(_)))
            .for_each(|call| *call = Call::Push);
    };
    let body = "(assert (> x y))(push)(assert (< x y))(check-sat)(pop)(check-sat)";
    assert_eq!(
        failure_of(&faulty(z3(), forget, |_, _| {}), body),
        Some((Kind::WrongUnsat, Proved))
    );
}

#[test]
fn a_short_core_is_caught() {
    let dropping = tampering(|reply| {
        if let Reply::Core { assumptions, .. } = reply {
            assumptions.pop();
        }
    });
    let body = "(check-sat-assuming ((> x y) (> y x)))(get-unsat-assumptions)";
    assert_eq!(
        failure_of(&dropping, body),
        Some((Kind::InvalidCore, Proved))
    );
}

#[test]
fn optimising_the_wrong_way_is_caught() {
    let turn = |program: &mut Program| {
        for call in &mut program.calls {
            if let Call::Objective { maximize, .. } = call {
                *maximize = !*maximize;
            }
        }
    };
    let body = "; squall engine optimize\n(assert (< 0 x y 9))(assert-soft (< y 7))(maximize x)(check-sat)";
    assert_eq!(
        failure_of(&faulty(z3(), turn, |_, _| {}), body),
        Some((Kind::WrongValue, Proved))
    );
}

#[test]
fn the_traps_raise_no_alarm() {
    let traps =
        std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/data/traps")).unwrap();
    let traps: Vec<String> = traps
        .map(|entry| std::fs::read_to_string(entry.unwrap().path()).unwrap())
        .collect();
    assert!(!traps.is_empty());
    for trap in traps {
        let verdict = run(&z3(), &parse::<Smt>(&trap)).verdict;
        let answer = if trap.contains(":status sat") {
            Answer::Sat
        } else {
            Answer::Unsat
        };
        assert_eq!(
            (verdict.failure, verdict.checks[0].answer),
            (None, answer),
            "{trap}"
        );
    }
}

#[test]
fn an_old_releases_wrong_unsat_is_proved() {
    let program = parse::<Smt>(include_str!("../../../tests/data/string-between.smt2"));
    let failure = run(&old_z3(), &program).verdict.failure.unwrap();
    assert_eq!((failure.kind, failure.evidence), (Kind::WrongUnsat, Proved));
    assert_eq!(run(&z3(), &program).verdict.failure, None);
}

/// How an answer fails, if a solver with or without `Feature::Recursion` gives it at the last call and nothing else.
fn failure_of_answer(body: &str, answer: Answer, unfolds_calls: bool) -> Option<Kind> {
    use crate::base::{Family, NoReference};
    let program = program(&format!("{body}(check-sat)"));
    let mut profile = crate::base::Profile::clone(&z3().target.profile);
    profile.forbid((!unfolds_calls).then_some(crate::smt::Feature::Recursion));
    let event = Event {
        call: program.calls.len() - 1,
        reply: Reply::Answer(answer, String::new()),
    };
    let verdict = Smt::judge(&program, &[event], &profile, &mut NoReference);
    verdict.failure.map(|failure| failure.kind)
}

#[test]
fn an_unsat_over_recursion_is_refuted_where_the_definition_provably_ends() {
    let under_binder = "(assert (forall ((k Int)) (=> (<= 0 k 2) (< (f k) 9))))";
    let closed = "(assert (= (f 2) 2))";
    for (base_case, assertion, unfolds_calls, expected) in [
        ("<=", under_binder, true, Some(Kind::WrongUnsat)),
        ("<=", closed, false, Some(Kind::WrongUnsat)),
        // With `=`, the definition is endless on negative numbers.
        ("=", under_binder, true, None),
        ("=", closed, true, Some(Kind::WrongUnsat)),
        ("=", closed, false, None),
    ] {
        let body = format!(
            "(define-fun-rec f ((n Int)) Int (ite ({base_case} n 0) 0 (+ 1 (f (- n 1))))){assertion}"
        );
        assert_eq!(
            failure_of_answer(&body, Answer::Unsat, unfolds_calls),
            expected,
            "{body}"
        );
    }
}

#[test]
fn an_axiom_that_defines_a_function_has_a_model() {
    for (axioms, answer, expected) in [
        ("(= (f k) (+ k x))", Answer::Unsat, Some(Kind::WrongUnsat)),
        ("(= (f k) (+ k x))", Answer::Sat, None),
        ("(= (* 2 k) (f k))", Answer::Sat, Some(Kind::WrongSat)),
        ("(= (f k) (+ (f k) 1))", Answer::Unsat, None),
        (
            "(= (f k) (g k))))(assert (forall ((k Int)) (= (g k) (+ (f k) 1))",
            Answer::Unsat,
            None,
        ),
        ("(= (f x) k)", Answer::Unsat, None),
    ] {
        let body = format!(
            "(declare-fun f (Int) Int)(declare-fun g (Int) Int)(assert (forall ((k Int)) {axioms}))(assert (= (f 1) 3))"
        );
        assert_eq!(failure_of_answer(&body, answer, true), expected, "{axioms}");
    }
}
