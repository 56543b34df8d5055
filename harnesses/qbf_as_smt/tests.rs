//! On the built-in Z3.

use super::translate::ENGINE;
use crate::base::Answer::{Sat as Yes, Unsat as No};
use crate::base::{Domain, Kind};
use crate::harnesses::testing::{answers, proved_answers, reproduces};
use crate::sat::{Call, Reply, Sat, read};
use crate::testing::{faulty, open, run};

const SESSION: &str = "e 1 2 0\na 3 0\ne 4 0\nadd 1 3 4 0\nsolve\npush\nadd -1 0\npush\nadd 3 -4 0\nsolve\npop\n\
    add 2 3 -4 0\nsolve\nassume -2\nsolve\npop\nsolve\n";

#[test]
fn every_engine_follows_scopes_and_assumptions() {
    let z3 = open::<Sat>("z3");
    let Domain::Words(engines) = &z3.target.profile.option(ENGINE).unwrap().domain else {
        panic!("no engines")
    };
    assert!(engines.len() > 10);
    for engine in engines {
        let verdict = run(
            &z3,
            &read(&format!("p trace\nset {ENGINE} {engine}\n{SESSION}")),
        )
        .verdict;
        let answers = Vec::from_iter(verdict.checks.iter().map(|check| check.answer));
        assert_eq!(answers, [Yes, No, Yes, No, Yes], "{engine}");
        // A real bug: these give an empty core.
        let excused = |kind| {
            kind == Kind::InvalidCore && ["qsat", "qe2", "qe_rec"].contains(&engine.as_str())
        };
        assert_eq!(
            verdict.failure.filter(|failure| !excused(failure.kind)),
            None,
            "{engine}"
        );
    }
}

#[test]
fn models_and_cores_come_back_as_literals() {
    let program =
        read("p trace\ne 7 9 0\na 3 0\nadd 7 3 0\nadd -9 -3 0\nsolve\nassume 7\nassume 9\nsolve");
    let replies = Vec::from_iter(
        run(&open::<Sat>("z3"), &program)
            .events
            .into_iter()
            .map(|event| (event.call, event.reply)),
    );
    assert_eq!(replies[1], (2, Reply::Model(vec![7, -9])));
    assert!(
        matches!(&replies[3], (5, Reply::Failed { assumptions, .. }) if assumptions.contains(&9)),
        "{replies:?}"
    );
}

#[test]
fn the_order_of_quantifiers_counts_and_none_is_needed() {
    let z3 = open("z3");
    assert_eq!(
        answers(&z3, "p cnf 2 2\na 1 0\ne 2 0\n1 2 0\n-1 -2 0\n"),
        [Yes]
    );
    assert_eq!(
        answers(&z3, "p cnf 2 2\ne 2 0\na 1 0\n1 2 0\n-1 -2 0\n"),
        [No]
    );
    assert_eq!(
        answers(
            &z3,
            "p trace\nsolve\nadd 1 7 0\nassume -1\nsolve\nadd 0\nsolve"
        ),
        [Yes, Yes, No]
    );
}

#[test]
fn generated_programs_pass_with_both_answers_proved() {
    let [sat, unsat] = proved_answers(&open("z3"), "QBF", 16, &[]);
    assert!(sat > 2 && unsat > 2, "{sat} {unsat}");
}

#[test]
fn a_wrong_answer_is_caught_and_its_reproducer_shows_it() {
    let program = read(&format!("p trace\n{SESSION}"));
    let careless = faulty(
        open::<Sat>("z3"),
        |program| program.calls[5] = Call::add(&[3, 4]),
        |_, _| {},
    );
    let failure = run(&careless, &program).verdict.failure.unwrap();
    assert_eq!((failure.kind, failure.call), (Kind::WrongSat, Some(6)));
    assert!(reproduces(&careless, &program, &failure, None));
}
