//! Tests each oracle on the real DepQBF, and on one that is made to give wrong replies.

use crate::base::{Answer, Evidence, Kind, Verdict};
use crate::sat::{Lit, Reply, Sat, read};
use crate::testing::{faulty, open, run};
use crate::trial::Solvers;

/// True only if 1 is true and 2 is false. Variable 5 does not matter.
const TRUE: &str =
    "p trace\ne 1 2 5 0\na 3 0\ne 4 0\nadd 1 3 4 0\nadd 1 3 -4 0\nadd -2 -3 4 0\nadd -2 -3 -4 0\n";
/// False, but only if 1 is false.
const FALSE: &str = "p trace\na 1 3 0\ne 2 0\nadd 1 2 0\nadd 1 -2 0\n";

fn verdict(text: &str, lie: impl Fn(&mut Reply) + Send + Sync + 'static) -> Verdict {
    let solver = faulty(
        open::<Sat>("depqbf"),
        |_| {},
        move |_, event| lie(&mut event.reply),
    );
    run(&solver, &read(&format!("{text}solve"))).verdict
}

fn kind(text: &str, lie: impl Fn(&mut Reply) + Send + Sync + 'static) -> Option<Kind> {
    verdict(text, lie).failure.map(|failure| failure.kind)
}

fn flip(reply: &mut Reply) {
    match reply {
        Reply::Answer(Answer::Sat) => *reply = Reply::Answer(Answer::Unsat),
        Reply::Answer(Answer::Unsat) => *reply = Reply::Answer(Answer::Sat),
        _ => {}
    }
}

/// Puts these literals in place of any model or core.
fn giving(lits: &'static [Lit]) -> impl Fn(&mut Reply) + Send + Sync {
    move |reply| {
        if let Reply::Model(given)
        | Reply::Failed {
            assumptions: given, ..
        } = reply
        {
            *given = lits.to_vec();
        }
    }
}

#[test]
fn right_answers_are_proved_with_what_backs_them() {
    for (text, answer) in [
        (TRUE, Answer::Sat),
        (FALSE, Answer::Unsat),
        (&format!("{TRUE}assume 2\n"), Answer::Unsat),
    ] {
        let Verdict {
            checks,
            others,
            failure,
            ..
        } = verdict(text, |_| {});
        assert_eq!(
            (checks[0].answer, checks[0].evidence, others, failure),
            (answer, Some(Evidence::Proved), 1, None)
        );
    }
}

#[test]
fn wrong_answers_are_caught() {
    assert_eq!(kind(TRUE, flip), Some(Kind::WrongUnsat));
    assert_eq!(kind(FALSE, flip), Some(Kind::WrongSat));
    assert_eq!(
        kind(&format!("{TRUE}assume -1\n"), flip),
        Some(Kind::WrongSat)
    );
}

#[test]
fn an_outer_assignment_must_win_however_it_is_completed() {
    assert_eq!(kind(TRUE, giving(&[1, -2])), None);
    assert_eq!(kind(FALSE, giving(&[-1])), None);
    for values in [&[1, 2][..], &[1], &[1, -2, 5, -5]] {
        assert_eq!(
            kind(TRUE, giving(values)),
            Some(Kind::InvalidModel),
            "{values:?}"
        );
    }
    assert_eq!(kind(FALSE, giving(&[1])), Some(Kind::InvalidModel));
    assert_eq!(kind(FALSE, giving(&[3])), Some(Kind::InvalidModel));
    assert_eq!(
        kind(&format!("{TRUE}assume 5\n"), giving(&[1, -2, -5])),
        Some(Kind::InvalidModel)
    );
}

#[test]
fn failed_assumptions_must_be_assumed_and_suffice() {
    let text = format!("{TRUE}assume 2\nassume 5\n");
    assert_eq!(kind(&text, giving(&[2])), None);
    assert_eq!(kind(&text, giving(&[5])), Some(Kind::InvalidCore));
    assert_eq!(kind(&text, giving(&[-1])), Some(Kind::InvalidCore));
}

#[test]
fn a_solver_that_forgets_to_pop_is_caught() {
    let program = read(&format!("{TRUE}push\nadd 2 0\nsolve\npop\nsolve"));
    assert_eq!(run(&open::<Sat>("depqbf"), &program).verdict.failure, None);
    let forgetful = faulty(
        open::<Sat>("depqbf"),
        |p| p.calls[7].verb = crate::sat::Verb::Push,
        |_, _| {},
    );
    let failure = run(&forgetful, &program).verdict.failure.unwrap();
    assert_eq!((failure.kind, failure.call), (Kind::WrongUnsat, Some(8)));
}

#[test]
fn errors_and_broken_promises_are_failures_and_giving_up_is_none() {
    assert_eq!(
        kind(TRUE, |reply| *reply = Reply::Error("no".into())),
        Some(Kind::UnexpectedError)
    );
    assert_eq!(
        kind(TRUE, |reply| *reply = Reply::Broken("a promise".into())),
        Some(Kind::WrongValue)
    );
    assert_eq!(
        kind(TRUE, |reply| *reply = Reply::Answer(Answer::Unknown)),
        None
    );
}

#[test]
fn what_the_search_cannot_settle_goes_to_the_vote() {
    let unused = String::from_iter((10..600).map(|variable| format!("{variable} ")));
    let wide = read(&format!(
        "p cnf 600 2\na 1 0\ne 2 {unused}0\n1 2 0\n-1 -2 0\n"
    ));
    let lying = |solvers: Solvers<Sat>| faulty(solvers, |_| {}, |_, event| flip(&mut event.reply));
    let with_voters =
        |count| Solvers::<Sat>::open("depqbf", &vec!["depqbf".into(); count]).unwrap();
    let alone = run(&lying(open("depqbf")), &wide).verdict;
    assert_eq!((alone.checks[0].evidence, alone.failure), (None, None));
    let honest = run(&with_voters(1), &wide).verdict;
    assert_eq!(
        (honest.checks[0].evidence, honest.failure),
        (Some(Evidence::Vote), None)
    );
    let disputed = run(&lying(with_voters(1)), &wide).verdict;
    assert_eq!(
        (disputed.checks[0].evidence, disputed.failure),
        (None, None)
    );
    let failure = run(&lying(with_voters(2)), &wide).verdict.failure.unwrap();
    assert_eq!(
        (failure.kind, failure.evidence),
        (Kind::WrongUnsat, Evidence::Vote)
    );
}
