//! Tests each oracle on the real CaDiCaL, and on one with a fault made for that oracle.

use crate::base::{Answer, Evidence, Kind, Verdict};
use crate::sat::{Call, Event, Program, Reply, Sat, Verb, read};
use crate::testing::{cadical, faulty, run};
use crate::trial::Solvers;

/// Needs search, and implies 1.
const CHAIN: &str = "add 1 2 3 0\nadd 1 2 -3 0\nadd 1 -2 3 0\nadd 1 -2 -3 0\nadd -1 4 5 0\n";

/// The program with a proof tracer and without one.
fn with_and_without_tracer(calls: &str) -> [Program; 2] {
    ["trace 0\n", ""].map(|tracer| {
        read(&format!(
            "p trace\nset lucky 0\nset phase 0\n{tracer}{calls}"
        ))
    })
}

fn proved(verdict: &Verdict) -> bool {
    verdict
        .checks
        .iter()
        .all(|check| check.evidence == Some(Evidence::Proved))
}

/// The real solver passes with every check proved, and the faulty one fails in this way.
fn assert_oracle(programs: &[Program], broken: &Solvers<Sat>, kind: Kind, site: &str) {
    for program in programs {
        let sound = run(&cadical(), program).verdict;
        assert!(
            sound.failure.is_none() && proved(&sound),
            "{program}{sound:?}"
        );
        let failure = run(broken, program)
            .verdict
            .failure
            .unwrap_or_else(|| panic!("not caught:\n{program}"));
        assert_eq!(
            (failure.kind, failure.site.as_str()),
            (kind, site),
            "{program}"
        );
    }
}

fn altering_replies(alter: fn(&mut Reply)) -> Solvers<Sat> {
    faulty(
        cadical(),
        |_| {},
        move |_, event: &mut Event| alter(&mut event.reply),
    )
}

/// A solver that takes one call for another.
fn swapping_call(said: &str, run_instead: &str) -> Solvers<Sat> {
    let [said, run_instead] =
        [said, run_instead].map(|call| read(&format!("p trace\n{call}")).calls.remove(0));
    let swap = move |program: &mut Program| {
        program
            .calls
            .iter_mut()
            .filter(|call| **call == said)
            .for_each(|call: &mut Call| *call = run_instead.clone());
    };
    faulty(cadical(), swap, |_, _| {})
}

#[test]
fn wrong_answers_are_caught() {
    let sat = with_and_without_tracer("add 1 2 0\nadd -1 0\nsolve");
    let unsat = with_and_without_tracer(&format!("{CHAIN}assume -1\nsolve"));
    assert_oracle(
        &sat,
        &swapping_call("add 1 2 0", "add 1 0"),
        Kind::WrongUnsat,
        "unsat, but the formula has a model",
    );
    let forgetful = swapping_call("assume -1", "phase -1");
    assert_oracle(
        &unsat,
        &forgetful,
        Kind::WrongSat,
        "sat, but the formula has a refutation",
    );
    let silent = altering_replies(|reply| *reply = Reply::Answer(Answer::Unknown));
    assert_oracle(
        &sat,
        &silent,
        Kind::Incomplete,
        "no answer, though no limit was hit",
    );
}

#[test]
fn a_planted_model_shows_a_wrong_unsat_without_a_reference() {
    let broken = Solvers {
        reference: None,
        ..swapping_call("add 1 2 0", "add 1 0")
    };
    let kind = |witness| {
        run(
            &broken,
            &read(&format!("p trace\n{witness}add 1 2 0\nadd -1 0\nsolve")),
        )
        .verdict
        .failure
    };
    assert_eq!(
        kind("witness -1 2 0\n").map(|failure| failure.kind),
        Some(Kind::WrongUnsat)
    );
    assert_eq!(kind("witness 1 2 0\n"), None);
}

#[test]
fn models_must_meet_clauses_lemmas_assumptions_and_the_constraint() {
    for (before, call, what) in [
        ("", "add 2 0", "a clause"),
        ("connect 0\n", "lazy-lemma 2 0", "a clause"),
        ("", "assume 2", "an assumption"),
        ("", "constrain 2 0", "the constraint"),
    ] {
        let programs =
            with_and_without_tracer(&format!("{before}add 1 2 0\nadd 1 -2 0\n{call}\nsolve"));
        let site = format!("the model falsifies {what}");
        assert_oracle(
            &programs,
            &swapping_call(call, "add -2 0"),
            Kind::InvalidModel,
            &site,
        );
    }
}

#[test]
fn a_partial_model_may_leave_out_only_what_no_clause_needs() {
    let partial = altering_replies(|reply| {
        if let Reply::Model(lits) = reply {
            lits.retain(|lit| lit.abs() != 2);
        }
    });
    assert_oracle(
        &with_and_without_tracer("add 1 0\nadd -1 2 0\nsolve"),
        &partial,
        Kind::InvalidModel,
        "the model falsifies a clause",
    );
    assert_eq!(
        run(&partial, &read("p trace\nadd 1 0\nadd 1 2 0\nsolve"))
            .verdict
            .failure,
        None
    );
}

#[test]
fn failed_assumptions_must_be_assumed_and_unsatisfiable() {
    let programs = with_and_without_tracer("add -1 -2 0\nassume 3\nassume 1\nassume 2\nsolve");
    let short = altering_replies(|reply| {
        if let Reply::Failed { assumptions, .. } = reply {
            assumptions.pop();
        }
    });
    assert_oracle(
        &programs,
        &short,
        Kind::InvalidCore,
        "the failed assumptions have a model",
    );
    let stray = altering_replies(|reply| {
        if let Reply::Failed { assumptions, .. } = reply {
            assumptions.push(-3);
        }
    });
    assert_oracle(
        &programs,
        &stray,
        Kind::InvalidCore,
        "a failed literal was not assumed",
    );
    let unconstrained = altering_replies(|reply| {
        if let Reply::Failed { constraint, .. } = reply {
            *constraint = false;
        }
    });
    let constrained = with_and_without_tracer("add -1 -2 0\nassume 1\nconstrain 2 0\nsolve");
    assert_oracle(
        &constrained,
        &unconstrained,
        Kind::InvalidCore,
        "the failed assumptions have a model",
    );
}

#[test]
fn fixed_implied_learned_and_listed_clauses_must_follow() {
    let negating = altering_replies(|reply| {
        if let Reply::Fixed(lits) | Reply::Implied(lits) | Reply::Learned(lits) = reply {
            lits.iter_mut().for_each(|lit| *lit = -*lit);
        }
    });
    for (calls, what) in [
        (
            "add 1 0\nadd 2 3 0\nsolve\nfixed 1".into(),
            "a fixed literal",
        ),
        (
            "listen 1\nadd 1 0\nadd 2 3 0\nsolve".into(),
            "a fixed literal",
        ),
        (
            "add -1 2 0\nadd 3 4 0\nassume 1\npropagate".into(),
            "an implied literal",
        ),
        (
            format!("learn 9\n{CHAIN}assume -1\nsolve"),
            "a learned or listed clause",
        ),
        ("add 1 2 0\ntraverse".into(), "a learned or listed clause"),
    ] {
        let programs = with_and_without_tracer(&calls);
        assert!(
            programs
                .iter()
                .all(|program| run(&cadical(), program).verdict.others > 0),
            "{calls}"
        );
        assert_oracle(
            &programs,
            &negating,
            Kind::WrongValue,
            &format!("{what} does not follow"),
        );
    }
}

#[test]
fn a_flip_must_change_the_value_and_keep_the_model() {
    let programs = with_and_without_tracer("add 1 0\nadd 1 2 0\nadd 1 3 0\nsolve\nflip 2");
    assert_oracle(
        &programs,
        &swapping_call("flip 2", "flip 3"),
        Kind::WrongValue,
        "a flipped literal keeps its value",
    );
    let spoil = |program: &Program, event: &mut Event| {
        if let (Reply::Model(lits), Verb::Flip) = (&mut event.reply, program.calls[event.call].verb)
        {
            lits[0] = -1;
        }
    };
    let site = "the model falsifies a clause after `flip`";
    assert_oracle(
        &programs,
        &faulty(cadical(), |_| {}, spoil),
        Kind::InvalidModel,
        site,
    );
}

#[test]
fn a_real_proof_is_rejected_once_it_is_corrupted_or_cut_short() {
    let [traced, _] = with_and_without_tracer(&format!("{CHAIN}assume -1\nsolve"));
    let unfinished = altering_replies(|reply| {
        if let Reply::Proof(words) = reply {
            words.clear();
        }
    });
    let site = "unsat, but the proof does not end in a refutation";
    assert_oracle(
        std::slice::from_ref(&traced),
        &unfinished,
        Kind::InvalidProof,
        site,
    );
    // The last word is the last hint of the conclusion.
    let misled = altering_replies(|reply| {
        if let Reply::Proof(words) = reply {
            *words.last_mut().unwrap() = 5;
        }
    });
    assert_oracle(
        &[traced],
        &misled,
        Kind::InvalidProof,
        "a hint is neither unit nor false",
    );
}

#[test]
fn refusals_and_broken_promises_are_failures() {
    let programs = with_and_without_tracer("add 1 0\nsolve");
    let refusing = altering_replies(|reply| *reply = Reply::Error("no".into()));
    assert_oracle(
        &programs,
        &refusing,
        Kind::UnexpectedError,
        "a legal call is refused",
    );
    assert_oracle(
        &programs,
        &altering_replies(|reply| *reply = Reply::Broken("it".into())),
        Kind::WrongValue,
        "it",
    );
}

#[test]
fn a_limit_is_no_failure() {
    for limit in ["limit-conflicts 0", "limit-decisions 0", "terminate 0"] {
        let [program, _] = with_and_without_tracer(&format!("{CHAIN}{limit}\nsolve\nsolve"));
        let verdict = run(&cadical(), &program).verdict;
        let answers = Vec::from_iter(verdict.checks.iter().map(|check| check.answer));
        assert_eq!(
            (answers, verdict.failure),
            (vec![Answer::Limit, Answer::Sat], None),
            "{limit}"
        );
    }
}
