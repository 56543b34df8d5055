//! Tests the oracles for Horn clauses on the real Z3, as it is and with planted faults.

use crate::base::Evidence::{self, Proved, Reference};
use crate::base::{Answer, Context, Entropy, Family, Kind, NoReference, Tier, Verdict};
use crate::runner::Mode;
use crate::smt::generate::GENERATORS;
use crate::smt::{Event, Program, Reply, Smt};
use crate::testing::{LIMITS, faulty, parse, run, z3};
use crate::trial::Trial;

/// A sum that rises by three while its counter rises by one, and a query about both.
fn counter(query: &str) -> Program {
    parse::<Smt>(&format!(
        "(set-logic HORN)(declare-fun At (Int Int) Bool)(assert (At 0 0))
         (assert (forall ((n Int) (s Int)) (=> (At n s) (At (+ n 1) (+ s 3)))))
         (assert (forall ((n Int) (s Int)) (=> (and (At n s) {query}) false)))(check-sat)"
    ))
}

fn failure(verdict: Verdict) -> Option<(Kind, Evidence)> {
    verdict
        .failure
        .map(|failure| (failure.kind, failure.evidence))
}

/// The verdict, without a reference, on a solver that gives this answer and nothing else.
fn judged_alone(program: &Program, answer: Answer) -> Verdict {
    let event = Event {
        call: program.calls.len() - 1,
        reply: Reply::Answer(answer, String::new()),
    };
    Smt::judge(program, &[event], &z3().target.profile, &mut NoReference)
}

#[test]
fn right_answers_are_confirmed() {
    for (query, answer, evidence) in [
        ("(< s n)", Answer::Sat, Reference),
        ("(= s 30)", Answer::Unsat, Proved),
    ] {
        let verdict = run(&z3(), &counter(query)).verdict;
        let check = &verdict.checks[0];
        assert_eq!((check.answer, check.evidence), (answer, Some(evidence)));
        assert_eq!(verdict.failure, None);
    }
}

#[test]
fn a_sat_is_refuted_by_a_derivation() {
    let failure = judged_alone(&counter("(= s 6)"), Answer::Sat)
        .failure
        .unwrap();
    assert_eq!((failure.kind, failure.evidence), (Kind::WrongSat, Proved));
    assert!(
        failure
            .detail
            .contains("(At 1 3) = true\n(At 2 6) = true\nfalse"),
        "{}",
        failure.detail
    );
}

#[test]
fn a_derivation_chooses_nothing_that_a_model_may_choose() {
    for query in [
        "(= (div n 0) 7)",
        "(= n limit)",
        "(Other n)",
        "(not (Other n))",
    ] {
        let program = parse::<Smt>(&format!(
            "(set-logic HORN)(declare-fun At (Int) Bool)(declare-fun Other (Int) Bool)(declare-const limit Int)
             (assert (At 0))(assert (forall ((n Int)) (=> (and (At n) {query}) false)))(check-sat)"
        ));
        assert_eq!(
            failure(judged_alone(&program, Answer::Sat)),
            None,
            "{query}"
        );
    }
}

#[test]
fn invariants_are_an_invalid_model_only_if_a_clause_is_false_under_them() {
    for (definitions, expected) in [
        ("(define-fun s0 ((n Int) (s Int)) Bool (>= s n))", None),
        (
            "(define-fun s0 ((n Int) (s Int)) Bool (= s n))",
            Some((Kind::InvalidModel, Proved)),
        ),
        ("", None),
    ] {
        let replace = move |_: &Program, event: &mut Event| {
            if let Reply::Definitions(text) = &mut event.reply {
                *text = definitions.into();
            }
        };
        let verdict = run(&faulty(z3(), |_| {}, replace), &counter("(< s n)")).verdict;
        assert_eq!(failure(verdict), expected, "{definitions}");
    }
}

#[test]
fn each_planted_answer_is_known_after_printing() {
    let flip = |program: &Program, event: &mut Event| {
        let is_planted_sat = !program.witness.as_ref().unwrap().invariants.is_empty();
        let wrong = if is_planted_sat {
            Answer::Unsat
        } else {
            Answer::Sat
        };
        event.reply = match event.reply {
            Reply::Answer(..) => Reply::Answer(wrong, String::new()),
            _ => Reply::Work(0.0),
        };
    };
    let profile = z3().target.profile;
    let context = Context::new(&profile, None, Tier::None);
    let generator = GENERATORS
        .iter()
        .find(|own| own.name == "planted-horn")
        .unwrap();
    let mut entropy = Entropy::new(1);
    // The faulty solver is spared the work, since its answer is replaced anyway.
    let skip_work = |program: &mut Program| {
        let last = program.calls.len() - 1;
        program.calls[..last].fill(crate::smt::Call::Push);
    };
    let mut wrong = Trial::new(faulty(z3(), skip_work, flip), LIMITS, Mode::Isolated);
    let mut kinds = Vec::new();
    for _ in 0..16 {
        let made = entropy
            .draw(|choices| (generator.run)(choices, &context))
            .unwrap();
        let text = Smt::print(&made);
        let failure = wrong.run(&parse::<Smt>(&text)).unwrap().verdict.failure;
        kinds.push(failure.unwrap_or_else(|| panic!("{text}")).kind);
    }
    assert!(
        kinds.contains(&Kind::WrongSat) && kinds.contains(&Kind::WrongUnsat),
        "{kinds:?}"
    );
}

#[test]
fn a_planted_invariant_that_does_not_hold_raises_no_alarm() {
    let mut program = counter("(= s 3000000)");
    let invariants = &mut program.witness.get_or_insert_default().invariants;
    invariants.insert(
        crate::smt::SymbolId(0),
        "((n Int) (s Int)) Bool (< s 9)".into(),
    );
    let say_unsat = |_: &Program, event: &mut Event| {
        if let Reply::Answer(answer, _) = &mut event.reply {
            *answer = Answer::Unsat;
        }
    };
    let mut trial = Trial::new(faulty(z3(), |_| {}, say_unsat), LIMITS, Mode::Isolated);
    assert_eq!(failure(trial.run(&program).unwrap().verdict), None);
}
