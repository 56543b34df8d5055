//! Runs whole campaigns on faulty solvers. Each is bounded by its number of tests, and not by the clock.

use super::engine::{Worker, seeds};
use super::stats::Aggregator;
use super::supervisor::slot::WorkerSlot;
use super::{Campaign, Plan};
use crate::base::{Family, Kind, Limits};
use crate::runner::Mode;
use crate::testing::{LIMITS, faulty};
use crate::trial::{Solvers, Trial};
use std::time::{Duration, Instant};

/// Runs one worker in this process, where a failed assertion of the test can be seen.
fn fuzz<F: Family>(plan: Plan, solvers: Solvers<F>) -> Aggregator {
    let campaign = Campaign::prepare(plan, solvers, None).unwrap();
    work(&campaign);
    campaign.aggregator().unwrap()
}

fn work<F: Family>(campaign: &Campaign<F>) -> WorkerSlot {
    let slot = WorkerSlot::new(&campaign.setup.plan, 0, 0);
    let mut worker = Worker::new(&campaign.setup, &slot.assignment, Instant::now()).unwrap();
    worker.fuzz().unwrap();
    slot
}

/// The kinds of the findings that repeat alone.
fn kinds(result: &Aggregator) -> Vec<Kind> {
    result
        .findings
        .iter()
        .filter(|finding| finding.reproducible_alone)
        .map(|finding| finding.kind)
        .collect()
}

#[cfg(feature = "z3")]
mod smt {
    use super::*;
    use crate::base::{Answer, TestKind};
    use crate::smt::{Call, Reply, Smt, Value};
    use crate::testing::z3;

    fn caught(solvers: Solvers<Smt>) -> Vec<Kind> {
        let out = tempfile::tempdir().unwrap();
        kinds(&fuzz(
            Plan {
                logic: Some("QF_LIA".into()),
                ..Plan::for_test(out.path(), 80)
            },
            solvers,
        ))
    }

    fn answering(from: Answer, to: Answer) -> Solvers<Smt> {
        faulty(
            z3(),
            |_| {},
            move |_, event| match &mut event.reply {
                Reply::Answer(answer, _) if *answer == from => *answer = to,
                _ => {}
            },
        )
    }

    #[test]
    fn a_flipped_answer_is_caught() {
        assert!(caught(answering(Answer::Sat, Answer::Unsat)).contains(&Kind::WrongUnsat));
        assert!(caught(answering(Answer::Unsat, Answer::Sat)).contains(&Kind::WrongSat));
    }

    #[test]
    fn a_corrupt_model_is_caught() {
        let solvers = faulty(
            z3(),
            |_| {},
            |_, event| {
                let Reply::Model(model) = &mut event.reply else {
                    return;
                };
                for table in model.symbols.values_mut() {
                    if let Some(Value::Int(number)) = &mut table.otherwise {
                        *number += 1;
                    }
                }
            },
        );
        assert!(caught(solvers).contains(&Kind::InvalidModel));
    }

    #[test]
    fn a_forgotten_pop_is_caught() {
        let forget = |program: &mut crate::smt::Program| {
            program
                .calls
                .iter_mut()
                .filter(|call| matches!(call, Call::Pop(_)))
                .for_each(|call| *call = Call::Pop(0));
        };
        assert!(caught(faulty(z3(), forget, |_, _| {})).contains(&Kind::WrongUnsat));
    }

    #[test]
    fn silence_is_a_hang_unless_a_definition_may_be_endless() {
        let stuck = faulty(z3(), |_| while std::hint::black_box(true) {}, |_, _| {});
        let trial = Trial::new(
            stuck,
            Limits {
                timeout: Duration::from_millis(10),
                ..LIMITS
            },
            Mode::InProcess,
        );
        let kind = |text| {
            trial
                .hang(&crate::testing::parse::<Smt>(text))
                .unwrap()
                .map(|failure| failure.kind)
        };
        assert_eq!(kind(Smt::HELLO), Some(Kind::Hang));
        assert_eq!(
            kind("(define-fun-rec f ((n Int)) Bool (f n))(assert (f 0))(check-sat)"),
            None
        );
    }

    /// A thousand plain tests in a logic in which Z3 has no known bug.
    fn gives_no_finding(logic: &str) {
        let out = tempfile::tempdir().unwrap();
        let plan = Plan {
            logic: Some(logic.into()),
            kind: TestKind::Plain,
            ..Plan::for_test(out.path(), 1000)
        };
        let Aggregator {
            stats, findings, ..
        } = fuzz(plan, z3());
        assert_eq!(
            (
                findings,
                stats.counts.failures,
                stats.counts.internal_errors.len()
            ),
            (vec![], 0, 0)
        );
        assert!(stats.counts.checks > 3000 && stats.counts.unchecked * 20 < stats.counts.checks);
        assert!(stats.judged_edges > 10_000 && stats.judged_edges <= stats.edges);
    }

    #[test]
    fn plain_tests_of_functions_give_no_finding() {
        gives_no_finding("QF_UF");
    }

    #[test]
    fn plain_tests_of_arithmetic_give_no_finding() {
        gives_no_finding("QF_LRA");
    }

    #[test]
    fn plain_tests_of_bit_vectors_give_no_finding() {
        gives_no_finding("QF_BV");
    }

    #[test]
    fn a_check_that_meets_the_limit_is_retried_with_more_work() {
        let out = tempfile::tempdir().unwrap();
        let max_limits = Limits {
            work: Some(64),
            ..LIMITS
        };
        let plan = Plan {
            logic: Some("QF_FP".into()),
            only: vec!["near-values".into()],
            max_limits,
            ..Plan::for_test(out.path(), 30)
        };
        assert!(fuzz(plan, z3()).stats.counts.sources["retry"].tests > 0);
    }

    #[test]
    fn under_a_focus_a_test_of_many_terms_gets_a_trimmed_copy() {
        let out = tempfile::tempdir().unwrap();
        let plan = Plan {
            logic: Some("QF_BV".into()),
            only: vec!["small-terms".into()],
            focus: vec!["src/ast/rewriter/bv_rewriter.cpp".into()],
            kind: crate::base::TestKind::Plain,
            ..Plan::for_test(out.path(), 150)
        };
        let counts = fuzz(plan, z3()).stats.counts;
        assert!(counts.sources["trim"].kept > 0, "{:?}", counts.sources);
        assert!(counts.internal_errors.is_empty());
    }

    #[test]
    fn a_rewrite_that_is_wrong_at_one_value_is_found_and_restated_as_a_check() {
        use crate::smt::{Head, Op, Program};
        // `(bvule x y)` becomes `(bvult x y)`.
        let strict = |program: &mut Program| {
            let wrong = program
                .terms
                .iter_mut()
                .filter(|term| term.op() == Some(Op::BvUle));
            wrong.for_each(|term| term.head = Head::Op(Op::BvUlt, [0, 0]));
        };
        let out = tempfile::tempdir().unwrap();
        let plan = Plan {
            logic: Some("QF_BV".into()),
            only: vec!["small-terms".into()],
            ..Plan::for_test(out.path(), 20)
        };
        let findings = fuzz(plan, faulty(z3(), strict, |_, _| {})).findings;
        assert!(
            findings[0].plain && findings[0].kind <= Kind::WrongSat,
            "{findings:?}"
        );
    }

    #[test]
    fn the_real_solver_gives_no_wrong_answer() {
        assert!(caught(z3()).iter().all(|kind| kind.is_death()));
    }
}

#[cfg(feature = "cadical")]
mod sat {
    use super::*;
    use crate::base::{Answer, Tier, names};
    use crate::sat::{Program, Reply, Sat};
    use crate::testing::cadical;
    use std::path::Path;
    use std::sync::atomic::{AtomicU32, Ordering};

    /// A CaDiCaL that has `fault` on programs with an even number of calls.
    fn now_and_then(fault: fn()) -> Solvers<Sat> {
        faulty(
            cadical(),
            move |program: &mut Program| {
                program
                    .calls
                    .len()
                    .is_multiple_of(2)
                    .then(fault)
                    .unwrap_or(())
            },
            |_, _| {},
        )
    }

    fn kept(out: &Path, folder: &str) -> usize {
        let files = names(&out.join(folder)).unwrap();
        files
            .iter()
            .filter(|name| crate::base::read_program::<Sat>(&out.join(folder).join(name)).is_ok())
            .count()
    }

    #[test]
    fn a_flipped_answer_is_caught() {
        let out = tempfile::tempdir().unwrap();
        let solvers = faulty(
            cadical(),
            |_| {},
            |_, event| {
                if event.reply == Reply::Answer(Answer::Sat) {
                    event.reply = Reply::Answer(Answer::Unsat);
                }
            },
        );
        assert!(kinds(&fuzz(Plan::for_test(out.path(), 30), solvers)).contains(&Kind::WrongUnsat));
    }

    #[test]
    fn crashes_at_one_site_are_one_finding_with_its_input() {
        let out = tempfile::tempdir().unwrap();
        let result = fuzz(
            Plan::for_test(out.path(), 40),
            now_and_then(|| std::process::abort()),
        );
        let aborts: Vec<_> = result
            .findings
            .iter()
            .filter(|finding| finding.title == "SIGABRT")
            .collect();
        assert_eq!((result.stats.counts.tests, aborts.len()), (40, 1));
        assert!(aborts[0].count > 5 && aborts[0].reproducible_alone);
        assert!(kept(out.path(), &format!("findings/{}", aborts[0].id)) > 0);
    }

    #[test]
    fn a_failure_that_does_not_repeat_alone_is_kept_and_labelled() {
        static SERVED: AtomicU32 = AtomicU32::new(0);
        let tenth = |_: &mut Program| {
            if SERVED.fetch_add(1, Ordering::Relaxed) == 9 {
                std::process::abort();
            }
        };
        let out = tempfile::tempdir().unwrap();
        let result = fuzz(
            Plan::for_test(out.path(), 40),
            faulty(cadical(), tenth, |_, _| {}),
        );
        assert!(
            result
                .findings
                .iter()
                .any(|finding| finding.title == "SIGABRT" && !finding.reproducible_alone)
        );
    }

    #[test]
    fn inputs_that_meet_a_limit_are_kept_but_are_no_findings() {
        let eat = || {
            std::mem::forget(std::hint::black_box(vec![1u8; 96 << 20]));
            std::thread::sleep(LIMITS.timeout);
        };
        let short = Limits {
            timeout: Duration::from_millis(50),
            ..LIMITS
        };
        let cases: [(fn(), _, _); 2] = [
            (
                || std::thread::sleep(Duration::from_millis(150)),
                short,
                "aside/timeout",
            ),
            (
                eat,
                Limits {
                    memory_mb: 64,
                    ..LIMITS
                },
                "aside/memory",
            ),
        ];
        for (fault, limits, folder) in cases {
            let out = tempfile::tempdir().unwrap();
            let result = fuzz(
                Plan {
                    limits,
                    ..Plan::for_test(out.path(), 12)
                },
                now_and_then(fault),
            );
            assert!(kept(out.path(), folder) > 0 && result.stats.counts.answers.limit > 0);
            assert_eq!((result.stats.counts.tests, kinds(&result)), (12, vec![]));
        }
    }

    #[test]
    fn a_run_that_never_ends_is_a_hang_and_a_quick_one_is_not() {
        let program = crate::testing::parse::<Sat>(Sat::HELLO);
        let stuck = faulty(
            cadical(),
            |_| while std::hint::black_box(true) {},
            |_, _| {},
        );
        let trial = Trial::new(
            stuck,
            Limits {
                timeout: Duration::from_millis(10),
                ..LIMITS
            },
            Mode::InProcess,
        );
        assert_eq!(
            trial.hang(&program).unwrap().map(|failure| failure.kind),
            Some(Kind::Hang)
        );
        assert_eq!(
            Trial::new(cadical(), LIMITS, Mode::InProcess)
                .hang(&program)
                .unwrap(),
            None
        );
    }

    #[test]
    fn a_long_run_that_keeps_answering_is_no_hang_but_its_late_crash_is_seen() {
        let program = crate::testing::parse::<Sat>(Sat::HELLO);
        let limits = Limits {
            timeout: Duration::from_millis(40),
            ..LIMITS
        };
        let repeat = |program: &mut Program| program.calls = [&program.calls[..]; 500].concat();
        let plodding = faulty(cadical(), repeat, |_, _| {
            std::thread::sleep(Duration::from_millis(10))
        });
        assert_eq!(
            Trial::new(plodding, limits, Mode::InProcess)
                .hang(&program)
                .unwrap(),
            None
        );
        let late = |_: &mut Program| {
            std::thread::sleep(Duration::from_millis(100));
            std::process::abort()
        };
        let failure = Trial::new(faulty(cadical(), late, |_, _| {}), limits, Mode::InProcess)
            .hang(&program)
            .unwrap();
        assert_eq!(failure.map(|failure| failure.kind), Some(Kind::Crash));
    }

    #[test]
    fn a_campaign_that_mostly_meets_our_own_faults_could_not_test() {
        let hello = crate::testing::parse::<Sat>(Sat::HELLO);
        let broken = move |program: &mut Program| {
            if *program != hello && !program.calls.len().is_multiple_of(5) {
                std::panic::resume_unwind(Box::new("our own bug"));
            }
        };
        let out = tempfile::tempdir().unwrap();
        let plan = Plan {
            only: vec!["3satgen".into()],
            ..Plan::for_test(out.path(), 8)
        };
        let campaign = Campaign::prepare(plan, faulty(cadical(), broken, |_, _| {}), None).unwrap();
        work(&campaign);
        let counts = campaign.aggregator().unwrap().stats.counts;
        assert!(counts.why_untested().unwrap().contains("fault in Squall"));
    }

    #[test]
    fn focused_lines_count_as_judged_only_if_a_judged_test_ran_them() {
        let run = |solvers| {
            let out = tempfile::tempdir().unwrap();
            let plan = Plan {
                focus: vec!["src/decide.cpp:1-400".into()],
                only: vec!["3satgen".into()],
                kind: crate::base::TestKind::Plain,
                random_seed_given: false,

                ..Plan::for_test(out.path(), 6)
            };
            fuzz(plan, solvers).stats.focus.remove(0)
        };
        let judged = run(cadical());
        assert!(
            !judged.reached.is_empty() && !judged.never.is_empty(),
            "{judged:?}"
        );
        // Some of these tests meet the work limit, and are not judged.
        assert!(judged.unjudged.len() < judged.reached.len(), "{judged:?}");
        let never_answers = faulty(
            cadical(),
            |_| {},
            |_, event| event.reply = Reply::Answer(Answer::Limit),
        );
        let unjudged = run(never_answers);
        assert!(!unjudged.reached.is_empty());
        assert_eq!(unjudged.unjudged, unjudged.reached);
    }

    #[test]
    fn a_borrowed_corpus_keeps_its_options() {
        let out = tempfile::tempdir().unwrap();
        let solvers = cadical();
        let profile = solvers.target.profile.clone();
        let plan = Plan {
            tier: Tier::Regular,
            ..Plan::for_test(out.path(), 40)
        };
        fuzz(plan.clone(), solvers);
        let context = plan.context(&profile);
        let found = seeds::find::<Sat>(&[out.path().into()], &context).unwrap();
        let adopt = |seed: &seeds::Seed| {
            seed.adopt::<Sat>(&context, &mut crate::base::NoReference)
                .ok()
        };
        assert!(
            found
                .iter()
                .filter_map(adopt)
                .any(|program| !program.options.is_empty())
        );
    }

    #[test]
    fn a_workers_successor_runs_what_is_left_of_its_share_and_draws_other_tests() {
        let out = tempfile::tempdir().unwrap();
        let campaign = Campaign::prepare(Plan::for_test(out.path(), 8), cadical(), None).unwrap();
        let mut dead = work(&campaign);
        dead.assignment.max_tests = 20;
        let setup = &campaign.setup;
        let successor = dead
            .successor(&setup.plan, &setup.directory)
            .unwrap()
            .assignment;
        assert_eq!(successor.max_tests, 12);
        assert_ne!(successor.random_seed, dead.assignment.random_seed);
        assert_ne!(successor.name, dead.assignment.name);
    }

    #[test]
    fn the_self_check_refuses_a_solver_that_tests_nothing() {
        let check = |solvers| {
            Trial::<Sat>::new(solvers, LIMITS, Mode::InProcess)
                .self_check()
                .map_err(|error| error.to_string())
        };
        assert_eq!(check(cadical()), Ok(()));
        assert!(
            check(faulty(
                cadical(),
                |program| program.calls.clear(),
                |_, _| {}
            ))
            .unwrap_err()
            .contains("no answer")
        );
        assert!(
            check(faulty(cadical(), |_| std::process::abort(), |_, _| {}))
                .unwrap_err()
                .contains("SIGABRT")
        );
    }
}
