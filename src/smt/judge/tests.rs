//! Tests each oracle on hand-made transcripts, with no reference or a scripted one.

use super::*;
use crate::base::Evidence::{Observed, Proved};
use crate::base::{Check, Kind, NoReference};
use crate::smt::{SymbolId, Table, Value};
use crate::testing::parse;

const SAT: Reply = Reply::Answer(Answer::Sat, String::new());
const UNSAT: Reply = Reply::Answer(Answer::Unsat, String::new());
const UNKNOWN: Reply = Reply::Answer(Answer::Unknown, String::new());

fn program(body: &str) -> Program {
    parse::<Smt>(&format!(
        "; squall version 1\n(declare-const x Int)(declare-const y Int)\n{body}\n"
    ))
}

fn int(number: i32) -> Option<Value> {
    Some(Value::Int(number.into()))
}

/// Values for `x`, then `y`.
fn model(values: &[i32]) -> Reply {
    let symbols = (0..).map(SymbolId).zip(
        values
            .iter()
            .map(|&number| Table::constant(int(number).unwrap())),
    );
    Reply::Model(Interpretation {
        symbols: symbols.collect(),
        ..Interpretation::default()
    })
}

/// Gives the replies, in groups, to the calls that get any.
fn transcript(program: &Program, groups: &[&[Reply]]) -> Vec<Event> {
    let replying = |call: &Call| !changes_state(call) && !matches!(call, Call::SetOption(..));
    let calls = (0..program.calls.len()).filter(|&index| replying(&program.calls[index]));
    calls
        .zip(groups)
        .flat_map(|(call, group)| {
            group.iter().map(move |r| Event {
                call,
                reply: r.clone(),
            })
        })
        .collect()
}

fn judged_with(reference: &mut dyn Reference<Smt>, body: &str, groups: &[&[Reply]]) -> Verdict {
    let program = program(body);
    judge(
        &program,
        &transcript(&program, groups),
        &Profile::default(),
        reference,
    )
}

fn judged(body: &str, groups: &[&[Reply]]) -> Verdict {
    judged_with(&mut NoSearch, body, groups)
}

/// Has no reference and allows no search, so that a test sees one oracle alone.
struct NoSearch;

impl Reference<Smt> for NoSearch {
    fn profile(&self) -> Option<&Profile> {
        None
    }

    fn ask(&mut self, _: &Program) -> Vec<Event> {
        Vec::new()
    }

    fn effort(&self) -> usize {
        0
    }
}

fn alarm(verdict: Verdict) -> Option<(Kind, Evidence)> {
    verdict
        .failure
        .map(|failure| (failure.kind, failure.evidence))
}

/// The evidence for each check of a run that must not fail.
fn passed(verdict: Verdict) -> Vec<Option<Evidence>> {
    assert_eq!(verdict.failure, None);
    verdict.checks.iter().map(|check| check.evidence).collect()
}

/// Gives the same replies to every check.
struct Scripted {
    profile: Profile,
    replies: Vec<Reply>,
    checks_asked: Vec<usize>,
}

fn scripted(solver: &str, replies: &[Reply]) -> Scripted {
    let profile = Profile {
        solver: solver.into(),
        ..Profile::default()
    };
    Scripted {
        profile,
        replies: replies.into(),
        checks_asked: Vec::new(),
    }
}

impl Reference<Smt> for Scripted {
    fn profile(&self) -> Option<&Profile> {
        Some(&self.profile)
    }

    fn ask(&mut self, program: &Program) -> Vec<Event> {
        let checks = program.calls.iter().filter(|call| call.is_check()).count();
        self.checks_asked.push(checks);
        transcript(program, &vec![&self.replies[..]; checks])
    }

    fn effort(&self) -> usize {
        0
    }
}

#[test]
fn a_witness_refutes_unsat_only_where_it_satisfies_all() {
    let body =
        "; squall witness x 3\n(assert (> x 2))(push)(assert (> x 5))(check-sat)(pop)(check-sat)";
    assert_eq!(passed(judged(body, &[&[UNSAT]])), [None]);
    let failure = judged(body, &[&[UNSAT], &[UNSAT]]).failure.unwrap();
    assert_eq!(
        (failure.kind, failure.evidence, failure.call),
        (Kind::WrongUnsat, Proved, Some(5))
    );
    assert!(failure.detail.contains('3'), "{}", failure.detail);
}

#[test]
fn a_later_model_refutes_an_earlier_unsat() {
    let verdict = judged(
        "(assert (> x 2))(check-sat)(assert (> x 5))(check-sat)",
        &[&[UNSAT], &[SAT, model(&[6])]],
    );
    assert_eq!(alarm(verdict), Some((Kind::WrongUnsat, Proved)));
}

#[test]
fn what_a_witness_presumes_proves_nothing() {
    let body = "(define-fun q () Bool (forall ((z Int)) (distinct z 12345)))(assert q)(check-sat)
        ; squall presumed true q";
    assert_eq!(passed(judged(body, &[&[UNSAT]])), [None]);
}

#[test]
fn an_endless_definition_may_be_what_is_unsatisfiable() {
    let with = |step| {
        let definition =
            format!("(define-fun-rec f ((n Int)) Int (ite (< n 0) 0 (+ 1 (f {step}))))");
        judged(
            &format!(
                "; squall witness x 1\n{definition}(assert (or (> x 0) (> (f x) 0)))(check-sat)"
            ),
            &[&[UNSAT]],
        )
    };
    assert_eq!(passed(with("n")), [None]);
    let hidden = "; squall witness x 1\n(define-fun-rec f ((n Int)) Bool (not (f n)))
        (define-fun g ((n Int)) Bool (or (> x 0) (f n)))(assert (g y))(check-sat)";
    assert_eq!(passed(judged(hidden, &[&[UNSAT]])), [None]);
    let skipped = "; squall witness x 1\n(define-fun-rec f ((n Int)) Bool (ite (= n 0) (not (f n)) (or (> n 0) (f 0))))
        (assert (f x))(check-sat)";
    assert_eq!(passed(judged(skipped, &[&[UNSAT]])), [None]);
    assert_eq!(alarm(with("(- n 1)")), Some((Kind::WrongUnsat, Proved)));
}

#[test]
fn pins_prove_unsat() {
    let body = "(declare-fun f (Int) Int)(assert (< (f y) (div x 0)))
        (assert (and (= y (+ x 1)) (= 2 x) (= (f 3) 7) (= (div 2 0) 7)))(check-sat)";
    assert_eq!(passed(judged(body, &[&[UNSAT]])), [Some(Proved)]);
    assert_eq!(
        alarm(judged(body, &[&[SAT]])),
        Some((Kind::WrongSat, Proved))
    );
    for satisfiable in [
        "(or (= x 1) (= x 2))",
        "(not (= x 1 y))",
        "(=> (= x 1) (= y 1))",
        "(not (distinct x 1 y))",
    ] {
        let body = format!("(assert {satisfiable})(assert (> x 1))(check-sat)");
        assert_eq!(passed(judged(&body, &[&[UNSAT]])), [None], "{satisfiable}");
    }
}

#[test]
fn our_own_search_refutes_either_answer_and_confirms_the_other() {
    let searched = |body, reply: Reply| judged_with(&mut NoReference, body, &[&[reply]]);
    let satisfiable = "(assert (> (* x x) y 70))(check-sat)";
    let unsatisfiable = "(assert (< 0 x 9))(assert (= (* x x) 70))(check-sat)";
    assert_eq!(
        alarm(searched(satisfiable, UNSAT)),
        Some((Kind::WrongUnsat, Proved))
    );
    assert_eq!(
        alarm(searched(unsatisfiable, SAT)),
        Some((Kind::WrongSat, Proved))
    );
    assert_eq!(passed(searched(satisfiable, SAT)), [Some(Proved)]);
    assert_eq!(passed(searched(unsatisfiable, UNSAT)), [Some(Proved)]);
}

#[test]
fn a_simplified_term_is_judged_under_each_assignment() {
    let sampled = |values: [bool; 2]| {
        let reply = Reply::Sampled(values.map(|truth| Some(Value::Bool(truth))).into());
        judged("(declare-const p Bool)(simplify (and p p))", &[&[reply]])
    };
    assert_eq!(
        (
            sampled([false, true]).failure,
            sampled([false, true]).others
        ),
        (None, 2)
    );
    assert_eq!(
        alarm(sampled([false, false])),
        Some((Kind::WrongValue, Proved))
    );
}

#[test]
fn a_model_fails_only_if_it_falsifies() {
    let body = "(assert (> x y))(check-sat)";
    assert_eq!(
        passed(judged(body, &[&[SAT, model(&[2, 1])]])),
        [Some(Proved)]
    );
    assert_eq!(passed(judged(body, &[&[SAT, model(&[-5])]])), [None]);
    let falsifying: &[&[Reply]] = &[&[SAT, model(&[1, 2])]];
    assert_eq!(
        alarm(judged(body, falsifying)),
        Some((Kind::InvalidModel, Proved))
    );
    let verdict = judged_with(&mut scripted("other", &[UNSAT]), body, falsifying);
    assert_eq!(alarm(verdict), Some((Kind::WrongSat, Evidence::Reference)));
}

#[test]
fn models_are_still_checked_once_no_more_witnesses_are_kept() {
    let count = 2 * MAX_WITNESSES;
    let body = format!("(assert (> x y)){}", "(check-sat)".repeat(count));
    let ending_in = |last: Reply| {
        let mut replies = vec![[SAT, model(&[2, 1])]; count - 1];
        replies.push([SAT, last]);
        judged(
            &body,
            &Vec::from_iter(replies.iter().map(|group| &group[..])),
        )
    };
    assert_eq!(passed(ending_in(model(&[1]))), vec![Some(Proved); count]);
    let failure = ending_in(model(&[1, 2])).failure.unwrap();
    assert_eq!(
        (failure.kind, failure.call),
        (Kind::InvalidModel, Some(count))
    );
}

#[test]
fn a_model_that_is_silent_on_division_by_zero_is_completed() {
    assert_eq!(
        passed(judged(
            "(assert (= (div x 0) 77))(check-sat)",
            &[&[SAT, model(&[1])]]
        )),
        [Some(Proved)]
    );
}

#[test]
fn a_quotient_by_zero_that_the_solver_states_must_satisfy_the_assertions() {
    let body = "(assert (= (div x 0) 77))(check-sat)(get-value ((div x 0)))";
    let stating = |number| {
        alarm(judged(
            body,
            &[&[SAT, model(&[1])], &[Reply::Values(vec![int(number)])]],
        ))
    };
    assert_eq!(
        (stating(77), stating(0)),
        (None, Some((Kind::InvalidModel, Proved)))
    );
}

#[test]
fn the_references_sat_needs_a_true_model() {
    let with = |replies: &[Reply]| {
        judged_with(
            &mut scripted("other", replies),
            "(assert (> x 2))(check-sat)",
            &[&[UNSAT]],
        )
    };
    assert_eq!(
        alarm(with(&[SAT, model(&[3])])),
        Some((Kind::WrongUnsat, Proved))
    );
    assert_eq!(passed(with(&[SAT, model(&[2])])), [None]);
    assert_eq!(passed(with(&[])), [None]);
}

#[test]
fn one_question_settles_all_supersets_but_a_solver_cannot_confirm_itself() {
    let body = "(assert (> x x))(check-sat)(assert (> y 0))(check-sat)(check-sat)";
    for (solver, evidence) in [("other", Some(Evidence::Reference)), ("", None)] {
        let mut reference = scripted(solver, &[UNSAT]);
        assert_eq!(
            passed(judged_with(
                &mut reference,
                body,
                &[&[UNSAT], &[UNSAT], &[UNSAT]]
            )),
            [evidence; 3]
        );
        assert_eq!(reference.checks_asked, [1]);
    }
}

#[test]
fn the_reference_does_not_count_on_what_solvers_read_differently() {
    let with = |body| {
        judged_with(
            &mut scripted("other", &[UNSAT]),
            body,
            &[&[SAT, model(&[1])]],
        )
    };
    assert_eq!(
        passed(with("(assert (= (* 2 (rem x 0)) 9))(check-sat)")),
        [None]
    );
    assert_eq!(
        alarm(with("(assert (= (* 2 (mod x 0)) 9))(check-sat)")),
        Some((Kind::WrongSat, Evidence::Reference))
    );
}

#[test]
fn a_core_must_be_given_and_unsatisfiable() {
    let body = "(set-option :produce-unsat-cores true)\n; squall witness x 0
        (push)(assert (! (> y 0) :named gone))(pop)
        (assert (! (= x 0) :named a))(assert (! (> x 0) :named b))(check-sat)(get-unsat-core)";
    let with = |assertions: &[usize]| {
        judged(
            body,
            &[&[
                UNSAT,
                Reply::Core {
                    assertions: assertions.into(),
                    assumptions: vec![],
                    unknown_names: vec![],
                },
            ]],
        )
    };
    assert_eq!(
        with(&[3, 4]),
        Verdict {
            others: 1,
            checks: judged(body, &[&[UNSAT]]).checks,
            ..Verdict::default()
        }
    );
    assert_eq!(alarm(with(&[3])), Some((Kind::InvalidCore, Proved)));
    assert_eq!(alarm(with(&[1, 3, 4])), Some((Kind::InvalidCore, Proved)));
}

#[test]
fn values_are_compared_where_they_are_determined() {
    let get = |sum| {
        judged(
            "(check-sat)(get-value ((+ x 1) (div x 0) y))",
            &[
                &[SAT, model(&[1])],
                &[Reply::Values(vec![int(sum), int(5), int(5)])],
            ],
        )
    };
    let rewrite = |call: &str, number| {
        judged(
            &format!("; squall witness x 3\n{call}"),
            &[&[Reply::Rewritten(int(number), String::new())]],
        )
    };
    let simplify = "(simplify (* 2 x))";
    let substitute = "; squall substitute (* 2 x) x (+ x 1)";
    for right in [get(2), rewrite(simplify, 6), rewrite(substitute, 8)] {
        assert_eq!((right.failure, right.others), (None, 1));
    }
    for wrong in [get(3), rewrite(simplify, 8), rewrite(substitute, 6)] {
        assert_eq!(alarm(wrong), Some((Kind::WrongValue, Proved)));
    }
}

#[test]
fn a_consequence_must_hold_in_every_model() {
    let with = |relation| {
        let body =
            format!("; squall witness x 2\n(assert ({relation} x 1))(get-consequences () (x))");
        let variable = program(&body).calls[1].terms()[0];
        judged(
            &body,
            &[&[SAT, model(&[1]), Reply::Forced(vec![(variable, int(1))])]],
        )
    };
    assert_eq!((with("=").failure, with("=").others), (None, 1));
    assert_eq!(alarm(with(">=")), Some((Kind::WrongValue, Proved)));
}

#[test]
fn optima_are_attained_and_lexicographically_best() {
    let body = "; squall engine optimize\n; squall witness x 5\n; squall witness y 1
        (assert (<= 0 x 5))(assert (<= 0 y x))(maximize x)(assert-soft (> y 0))(check-sat)";
    let with = |values: &[i32], optima: [i32; 2]| {
        judged(
            body,
            &[&[SAT, model(values), Reply::Optima(optima.map(int).into())]],
        )
        .failure
        .map(|failure| failure.cause)
    };
    assert_eq!(with(&[5, 2], [5, 0]), None);
    assert_eq!(with(&[4, 2], [5, 0]), Some(Cause::ModelMissesOptimum));
    assert_eq!(with(&[4, 2], [4, 0]), Some(Cause::OptimumCanBeBeaten));
    assert_eq!(with(&[5, 0], [5, 1]), Some(Cause::OptimumCanBeBeaten));
}

#[test]
fn unknown_is_a_failure_only_without_excuse() {
    let linear = "(assert (> x y))";
    let limit = Reply::Answer(Answer::Limit, String::new());
    assert_eq!(
        alarm(judged(&format!("{linear}(check-sat)"), &[&[UNKNOWN]])),
        Some((Kind::Incomplete, Observed))
    );
    for excused in [
        "(assert (> (* x y) 1))(check-sat)",
        "(check-sat-using skip)",
        "(set-option :a 1)(check-sat)",
    ] {
        assert_eq!(
            passed(judged(&format!("{linear}{excused}"), &[&[UNKNOWN]])),
            [None],
            "{excused}"
        );
    }
    assert_eq!(
        passed(judged(
            &format!("{linear}(check-sat)(check-sat)"),
            &[&[limit], &[UNKNOWN]]
        )),
        [None, None]
    );
}

#[test]
fn nothing_is_judged_once_the_state_is_unknown() {
    let body = "; squall witness x 1\n(assert (> x 0))(check-sat)(check-sat)";
    let refused = |fatal| Reply::Refused {
        message: "no".into(),
        fatal,
    };
    for stop in [Reply::Cancelled, refused(true)] {
        assert_eq!(passed(judged(body, &[&[stop], &[UNSAT]])), []);
    }
    let verdict = judged(body, &[&[refused(false)], &[UNSAT]]);
    assert_eq!(
        verdict.checks,
        [Check {
            answer: Answer::Unsat,
            evidence: Some(Proved)
        }]
    );
    assert_eq!(verdict.rejected.as_deref(), Some("no"));
}

#[test]
fn an_errors_site_holds_nothing_from_the_input() {
    let site = |message: &str| {
        judged("(check-sat)", &[&[Reply::Error(message.into())]])
            .failure
            .unwrap()
            .site
    };
    assert_eq!(
        site("can't use s12 'a b' in (f (g x)) at 3\nmore"),
        "error: can't use _ in _ at _"
    );
    assert_eq!(
        site("(error \"line 1 column 7: unknown constant s3\")"),
        "error: line _ column _ unknown constant _"
    );
}
