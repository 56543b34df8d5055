//! Follows failures of a faulty or old Z3 through the triager, to their folders.

use super::intake::MAX_WAITING_AT_SITE;
use super::key::Features;
use super::reduction_queue::BUILD_OVERDUE;
use super::*;
use crate::base::{Answer, Evidence, Family, Kind};
use crate::runner::Solver;
use crate::smt::{Op, Program, Reply, Smt};
use crate::testing::{self, LIMITS, faulty, parse};
use crate::trial::Solvers;
use std::path::Path;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

const DECLARATIONS: &str =
    "(declare-const first Int) (declare-const second Int) (declare-const flag Bool)";

fn program(assertion: &str) -> Program {
    parse::<Smt>(&format!(
        "{DECLARATIONS} (assert (or flag (> (+ first 17) second))) (push 1) (assert (< second 100000))
         (assert (and (not flag) {assertion})) (check-sat) (pop 1) (assert (> first 3))"
    ))
}

fn uses(program: &Program, op: Op) -> bool {
    program
        .terms
        .iter()
        .zip(program.used())
        .any(|(term, used)| used && term.op() == Some(op))
}

/// A released Z3, which every build of Squall can load.
fn sound() -> Solvers<Smt> {
    let library = concat!(
        "z3:",
        env!("SQUALL_CACHE_DIR"),
        "/tools/z3-4.16.0/z3/lib/libz3.so"
    );
    static PROBED: OnceLock<Solver<Smt>> = OnceLock::new();
    let target = PROBED.get_or_init(|| Solvers::probe(library).unwrap());
    Solvers::with_reference(target.clone(), Some(target.clone()), Vec::new()).unwrap()
}

/// It aborts on the programs that `is_affected` picks.
fn aborting_on(is_affected: fn(&Program) -> bool) -> Solvers<Smt> {
    let abort = move |program: &mut Program| {
        if is_affected(program) {
            std::process::abort()
        }
    };
    faulty(sound(), abort, |_, _| {})
}

/// Makes the target answer `unsat` to the programs that `is_affected` picks.
fn wrong_on(
    solvers: Solvers<Smt>,
    is_affected: impl Fn(&Program) -> bool + Send + Sync + 'static,
) -> Solvers<Smt> {
    faulty(
        solvers,
        |_| {},
        move |program, event| {
            if let Reply::Answer(answer, _) = &mut event.reply
                && is_affected(program)
            {
                *answer = Answer::Unsat;
            }
        },
    )
}

/// It answers `unsat` if `mod` or `abs` occurs, and aborts on `div`.
fn broken() -> Solvers<Smt> {
    let crashing = aborting_on(|program| uses(program, Op::IntDiv));
    wrong_on(crashing, |program| {
        uses(program, Op::Mod) || uses(program, Op::Abs)
    })
}

/// It builds no reproducer until it is closed.
fn triager(dir: &Path, solvers: Solvers<Smt>) -> Triager<Smt> {
    let mut triager = Triager::new(dir, solvers, Arc::default());
    triager.defer_builds();
    triager
}

fn replay_saved(dir: &Path, finding: &Finding, solvers: &Solvers<Smt>) -> Replayed {
    let program = parse::<Smt>(&repro(dir, finding).unwrap());
    replay(finding, &program, solvers).unwrap()
}

fn file(triager: &mut Triager<Smt>, program: &Program) -> TriageResult {
    let failure = testing::run(&broken(), program).verdict.failure.unwrap();
    triager.file(program, &failure, LIMITS, 1.5).unwrap()
}

/// Reduces all that waits, and leaves the reproducers unbuilt.
fn reduce(triager: &mut Triager<Smt>) {
    while triager
        .store
        .all()
        .unwrap()
        .iter()
        .any(|finding| !finding.reduced && finding.unfinished())
    {
        assert!(triager.work(Duration::ZERO).unwrap());
    }
}

fn summary(dir: &Path) -> Vec<(Kind, String, u64)> {
    let mut all = Vec::from_iter(
        list(dir)
            .unwrap()
            .iter()
            .map(|found| (found.kind, found.key.feature_list(), found.count)),
    );
    all.sort();
    all
}

#[test]
fn a_crash_is_saved_once_and_counted_by_every_worker() {
    let dir = tempfile::tempdir().unwrap();
    let mut one = triager(dir.path(), broken());
    let mut other = triager(dir.path(), broken());
    let crash = program("(= (div first 3) 5)");
    assert_eq!(
        [file(&mut one, &crash), file(&mut one, &crash)],
        [TriageResult::New, TriageResult::Repeat]
    );
    assert_eq!(
        file(&mut other, &program("(> (div second 7) 0)")),
        TriageResult::Repeat
    );
    one.flush().unwrap();
    other.flush().unwrap();
    assert_eq!(summary(dir.path()), [(Kind::Crash, String::new(), 3)]);

    // The first worker claims it, and then vanishes.
    assert!(one.work(Duration::ZERO).unwrap() && !other.work(Duration::ZERO).unwrap());
    drop(one);
    reduce(&mut other);
    let found = &list(dir.path()).unwrap()[0];
    let text = other.store.repro(found).unwrap();
    assert!(
        text.contains("(div 0 0)") && !text.contains("declare") && !text.contains("push"),
        "{text}"
    );
    assert_eq!(
        std::fs::read_to_string(folder(dir.path(), &found.id).join("original.smt2")).unwrap(),
        Smt::print(&crash)
    );
    assert_eq!(
        replay_saved(dir.path(), found, &broken()),
        Replayed::StillFails
    );
    assert_eq!(replay_saved(dir.path(), found, &sound()), Replayed::Fixed);
}

#[test]
fn wrong_answers_come_apart_by_cause_and_a_flood_stays_out() {
    let dir = tempfile::tempdir().unwrap();
    let mut triager = triager(dir.path(), broken());
    let with_mod = |number: u32| program(&format!("(= (mod (* 2 first) 7) {number})"));
    let filed = [
        file(&mut triager, &with_mod(1)),
        file(&mut triager, &with_mod(2)),
        file(&mut triager, &program("(= (abs first) 4)")),
    ];
    assert_eq!(
        (filed, file(&mut triager, &with_mod(3))),
        (
            [TriageResult::New, TriageResult::Dropped, TriageResult::New],
            TriageResult::Dropped
        )
    );
    reduce(&mut triager);
    assert_eq!(
        summary(dir.path()),
        [
            (Kind::WrongUnsat, "abs".into(), 1),
            (Kind::WrongUnsat, "mod".into(), 1)
        ]
    );

    // Each proves itself: no reference is needed.
    for found in list(dir.path()).unwrap() {
        let repro = parse::<Smt>(&triager.store.repro(&found).unwrap());
        let failure = testing::run(
            &Solvers {
                reference: None,
                ..broken()
            },
            &repro,
        )
        .verdict
        .failure
        .unwrap();
        assert_eq!(
            (failure.kind, failure.evidence),
            (Kind::WrongUnsat, Evidence::Proved)
        );
    }

    assert!((3..7).all(|number| file(&mut triager, &with_mod(number)) == TriageResult::Repeat));
    assert_eq!(list(dir.path()).unwrap().len(), 2);
    reduce(&mut triager);
    triager.flush().unwrap();
    assert_eq!(summary(dir.path())[1], (Kind::WrongUnsat, "mod".into(), 7));
}

#[test]
fn a_failure_that_is_restated_as_a_known_cause_is_a_repeat() {
    let dir = tempfile::tempdir().unwrap();
    let mut triager = triager(dir.path(), broken());
    assert_eq!(
        file(&mut triager, &program("(= (mod first 7) 1)")),
        TriageResult::New
    );
    reduce(&mut triager);
    for term in ["(* 2 first)", "(- first)", "(- (* 3 second))"] {
        let wrong = program(&format!("(= (mod {term} 7) 1)"));
        let mut failure = testing::run(&broken(), &wrong).verdict.failure.unwrap();
        failure.site = "another oracle".into();
        assert_eq!(
            triager.file(&wrong, &failure, LIMITS, 2.0).unwrap(),
            TriageResult::Repeat
        );
    }
    assert_eq!(
        triager.take_repeated_causes(),
        vec![Features::from(["mod".to_string()]); 2]
    );
    assert_eq!(list(dir.path()).unwrap().len(), 1);
}

#[test]
fn what_waits_from_another_release_keeps_nothing_out() {
    let dir = tempfile::tempdir().unwrap();
    let mut triager = triager(dir.path(), broken());
    let wrong = program("(= (mod first 7) 1)");
    let site = testing::run(&broken(), &wrong)
        .verdict
        .failure
        .unwrap()
        .site;
    for word in 0..MAX_WAITING_AT_SITE {
        let old = Finding::example(&format!("wrong-unsat: {site} {{w{word}}}"));
        triager
            .store
            .writer()
            .unwrap()
            .create(&old, "", "")
            .unwrap();
    }
    assert_eq!(file(&mut triager, &wrong), TriageResult::New);
}

#[test]
fn a_spot_check_finds_the_bug_behind_another_bugs_operator() {
    let dir = tempfile::tempdir().unwrap();
    let mut triager = triager(dir.path(), broken());
    let mut red_herring = Finding::example("wrong-unsat: x {*}");
    let hidden = program("(= (mod (* 2 first) 7) 1)");
    red_herring.key.site = testing::run(&broken(), &hidden)
        .verdict
        .failure
        .unwrap()
        .site
        .to_string();
    red_herring.reduced = true;
    triager
        .store
        .writer()
        .unwrap()
        .create(&red_herring, "", "")
        .unwrap();
    assert_eq!(file(&mut triager, &hidden), TriageResult::Repeat);
    reduce(&mut triager);
    assert_eq!(
        summary(dir.path()),
        [
            (Kind::WrongUnsat, "*".into(), 1),
            (Kind::WrongUnsat, "mod".into(), 1)
        ]
    );
}

#[test]
fn a_failure_that_does_not_repeat_is_labelled_until_one_does() {
    let dir = tempfile::tempdir().unwrap();
    let mut triager = triager(dir.path(), broken());
    let crash = program("(= (div first 3) 5)");
    let failure = testing::run(&broken(), &crash).verdict.failure.unwrap();
    assert_eq!(
        triager
            .file(&program("true"), &failure, LIMITS, 0.0)
            .unwrap(),
        TriageResult::Flaky
    );
    assert_eq!(
        list(dir.path()).unwrap()[0].caveat(),
        Some("did not repeat alone")
    );
    assert!(!triager.work(Duration::ZERO).unwrap());

    assert_eq!(file(&mut triager, &crash), TriageResult::New);
    assert_eq!(summary(dir.path()), [(Kind::Crash, String::new(), 2)]);
    assert!(list(dir.path()).unwrap()[0].reproducible_alone);
}

#[test]
fn a_build_gives_way_to_a_new_reduction_until_it_is_overdue() {
    let dir = tempfile::tempdir().unwrap();
    let mut triager = triager(dir.path(), broken());
    assert_eq!(
        file(&mut triager, &program("(= (div first 3) 5)")),
        TriageResult::New
    );
    reduce(&mut triager);
    assert_eq!(
        file(&mut triager, &program("(= (abs first) 4)")),
        TriageResult::New
    );
    let mut first_after = |waiting| {
        triager.queue.next_build = Some(Instant::now() - waiting);
        triager.claim(|_| true).unwrap().unwrap().0.kind
    };
    assert_eq!(
        [first_after(Duration::ZERO), first_after(BUILD_OVERDUE)],
        [Kind::WrongUnsat, Kind::Crash]
    );
}

#[cfg(feature = "z3")]
#[test]
fn a_real_bug_of_an_old_z3_gets_a_c_program_that_shows_it() {
    let dir = tempfile::tempdir().unwrap();
    let solvers = testing::old_z3();
    let wrong = parse::<Smt>(
        "(declare-const p Bool) (declare-const q Bool) (assert (or p q))
         (assert (fp.isZero (fp.fma RNE (fp #b0 #b00 #b01) (fp #b0 #b00 #b01) (_ +zero 2 3)))) (check-sat)",
    );
    let failure = testing::run(&solvers, &wrong).verdict.failure.unwrap();
    let mut triager = triager(dir.path(), solvers);
    assert_eq!(
        triager.file(&wrong, &failure, LIMITS, 0.0).unwrap(),
        TriageResult::New
    );
    while triager.work(Duration::MAX).unwrap() {}
    let written = &list(dir.path()).unwrap()[0];
    assert_eq!(
        (written.reproducers[0].reproduces, written.unfinished()),
        (None, true)
    );
    assert!(folder(dir.path(), &written.id).join("repro.c").exists());

    triager.close();
    while triager.work(Duration::MAX).unwrap() {}
    let found = &list(dir.path()).unwrap()[0];
    assert!(found.reduced && found.repro.bytes < found.original.bytes);
    let runs = &found.reproducers;
    assert!(
        runs.len() > 1 && runs.iter().all(|run| run.reproduces == Some(true)),
        "{runs:?}"
    );
    let report = std::fs::read_to_string(folder(dir.path(), &found.id).join("report.md")).unwrap();
    assert!(!found.unfinished());
    assert!(
        report.contains("4.8.7") && report.contains("Reproduces: `repro.c"),
        "{report}"
    );
}

#[test]
fn findings_that_a_fix_cures_before_their_reduction_all_stay() {
    let dir = tempfile::tempdir().unwrap();
    let mut before = triager(dir.path(), broken());
    for assertion in ["(= (mod first 3) 1)", "(= (abs first) 1)"] {
        assert_eq!(file(&mut before, &program(assertion)), TriageResult::New);
    }
    let mut after = triager(dir.path(), sound());
    while after.work(Duration::ZERO).unwrap() {}
    let findings = list(dir.path()).unwrap();
    assert_eq!(
        findings
            .iter()
            .filter(|finding| finding.stopped_failing && finding.reproducible_alone)
            .count(),
        2
    );
    assert_eq!(
        replay_saved(dir.path(), &findings[0], &sound()),
        Replayed::Fixed
    );
}

#[test]
fn a_wrong_answer_is_plain_only_if_it_needs_no_option() {
    for needs_option in [false, true] {
        let solvers = wrong_on(sound(), move |program| {
            !(needs_option && program.setup.options.is_empty())
        });
        let wrong = parse::<Smt>(
            "(set-option :smt.random_seed 3)(declare-const x Int)(assert (> x 0))(check-sat)",
        );
        let dir = tempfile::tempdir().unwrap();
        let failure = testing::run(&solvers, &wrong).verdict.failure.unwrap();
        let mut triager = triager(dir.path(), solvers);
        assert_eq!(
            triager.file(&wrong, &failure, LIMITS, 0.0).unwrap(),
            TriageResult::New
        );
        for _ in 0..2 {
            let found = &list(dir.path()).unwrap()[0];
            let has_option = triager.store.repro(found).unwrap().contains("random_seed");
            assert_eq!((found.plain, has_option), (!needs_option, needs_option));
            reduce(&mut triager);
        }
    }
}

/// A triager for `broken`, with this baseline.
fn comparing(dir: &Path, baseline: Solvers<Smt>) -> Triager<Smt> {
    let solvers = broken();
    let baseline = Baseline::solver(baseline.target, &solvers);
    let mut triager = triager(dir, solvers);
    triager.set_baseline(Some(baseline));
    triager
}

/// The comparison of the only finding, before and after its reduction.
fn compare(assertion: &str, baseline: Solvers<Smt>) -> [BaselineComparison; 2] {
    let dir = tempfile::tempdir().unwrap();
    let mut triager = comparing(dir.path(), baseline);
    let comparison = || list(dir.path()).unwrap().remove(0).comparison.unwrap();
    file(&mut triager, &program(assertion));
    let before = comparison();
    reduce(&mut triager);
    [before, comparison()]
}

#[test]
fn an_old_wrong_answer_is_only_counted_and_hides_no_new_one() {
    let dir = tempfile::tempdir().unwrap();
    let mut triager = comparing(
        dir.path(),
        wrong_on(sound(), |program| uses(program, Op::Mod)),
    );
    for number in 1..4 {
        let old = program(&format!("(= (mod first 7) {number})"));
        assert_eq!(file(&mut triager, &old), TriageResult::Repeat);
    }
    assert!(!triager.work(Duration::ZERO).unwrap());
    assert_eq!(
        file(&mut triager, &program("(= (abs first) 4)")),
        TriageResult::New
    );
    reduce(&mut triager);
    triager.flush().unwrap();
    let state = |finding: &Finding| (finding.novelty(), finding.reduced, finding.count);
    assert_eq!(
        Vec::from_iter(list(dir.path()).unwrap().iter().map(state)),
        [
            (Some(BaselineStatus::New), true, 1),
            (Some(BaselineStatus::Old), false, 3)
        ]
    );
}

#[test]
fn a_bug_that_the_baseline_shows_only_on_the_reduced_input_is_old() {
    let when_small = wrong_on(sound(), |program| {
        uses(program, Op::Abs) && !uses(program, Op::Or) && !uses(program, Op::And)
    });
    let novelties = compare("(= (abs first) 4)", when_small).map(|own| own.novelty);
    assert_eq!(novelties, [BaselineStatus::New, BaselineStatus::Old]);
}

#[test]
fn a_bug_that_the_baseline_shows_only_with_another_seed_is_old() {
    let when_seeded = wrong_on(sound(), |program| {
        uses(program, Op::Abs) && !program.setup.options.is_empty()
    });
    let [comparison, _] = compare("(= (abs first) 4)", when_seeded);
    assert_eq!(comparison.novelty, BaselineStatus::Old);
    assert!(comparison.reason.contains("seed"), "{comparison}");
}

#[test]
fn a_baseline_that_gives_up_leaves_it_undecided() {
    let giving_up = faulty(
        sound(),
        |_| {},
        |_, event| {
            if let Reply::Answer(answer, _) = &mut event.reply {
                *answer = Answer::Limit;
            }
        },
    );
    for comparison in compare("(= (abs first) 4)", giving_up) {
        assert_eq!(comparison.novelty, BaselineStatus::Undecided);
        assert!(comparison.reason.contains("limit"), "{comparison}");
    }
}

#[test]
fn a_wrong_answer_with_the_features_of_an_old_one_is_reduced_before_the_verdict() {
    let dir = tempfile::tempdir().unwrap();
    let when_small = wrong_on(sound(), |program| {
        uses(program, Op::Abs) && !uses(program, Op::Or) && !uses(program, Op::And)
    });
    let mut triager = comparing(dir.path(), when_small);
    file(&mut triager, &program("(= (abs first) 4)"));
    reduce(&mut triager);
    file(&mut triager, &program("(= (mod first 7) (abs second))"));
    let spot_checks = |triager: &Triager<Smt>| {
        let all = triager.store.all().unwrap();
        all.iter().filter(|own| own.spot_check_of.is_some()).count()
    };
    assert_eq!(spot_checks(&triager), 1);
    triager
        .reduce_what_decides_the_run(&KnownFindings::default())
        .unwrap();
    assert_eq!(spot_checks(&triager), 0);
}

#[test]
fn a_hang_is_old_if_the_baseline_takes_half_as_long_and_new_if_it_is_quick() {
    let program = program("(= first 4)");
    let hang = crate::base::Failure::new(Kind::Hang, Evidence::Observed, "");
    let novelty = |baseline: Solvers<Smt>, timeout| {
        let mut test =
            BaselineTest::new(Baseline::solver(baseline.target, &broken()), Arc::default());
        let limits = crate::base::Limits { timeout, ..LIMITS };
        test.compare(&program, &hang, limits, ReductionState::Unreduced)
            .unwrap()
            .novelty
    };
    let timeout = Duration::from_millis(200);
    let wait = move |_: &mut Program| std::thread::sleep(timeout * crate::trial::HANG_FACTOR / 2);
    assert_eq!(
        novelty(faulty(sound(), wait, |_, _| {}), timeout),
        BaselineStatus::Old
    );
    assert_eq!(novelty(sound(), LIMITS.timeout), BaselineStatus::New);
}

#[test]
fn a_crash_is_old_only_for_a_run_whose_baseline_has_it() {
    let dir = tempfile::tempdir().unwrap();
    let crash = program("(= (div first 3) 5)");
    let novelty_after = |mut triager| {
        file(&mut triager, &crash);
        list(dir.path()).unwrap()[0].novelty()
    };
    let mut fixed = sound();
    fixed.target.name = "z3:fixed.so".into();
    assert_eq!(
        novelty_after(comparing(dir.path(), broken())),
        Some(BaselineStatus::Old)
    );
    assert_eq!(
        novelty_after(comparing(dir.path(), fixed)),
        Some(BaselineStatus::New)
    );
    assert_eq!(
        novelty_after(comparing(dir.path(), broken())),
        Some(BaselineStatus::Old)
    );
    assert_eq!(novelty_after(triager(dir.path(), broken())), None);
}

#[test]
fn a_mutant_of_a_reduced_input_makes_it_old_only_if_it_needs_no_other_operator() {
    const REDUCED: &str = "(declare-const x Int)(assert (= (abs x) 4))(check-sat)";
    let reduced = parse::<Smt>(REDUCED);
    let failure = testing::run(&broken(), &reduced).verdict.failure.unwrap();
    let novelty = |is_affected: fn(&Program) -> bool, state| {
        let baseline = Baseline::solver(wrong_on(sound(), is_affected).target, &broken());
        let mut test = BaselineTest::new(baseline, Arc::default());
        test.compare(&reduced, &failure, LIMITS, state)
            .unwrap()
            .novelty
    };
    let on_others =
        |program: &Program| uses(program, Op::Abs) && !Smt::print(program).contains("(abs x) 4");
    assert_eq!(
        novelty(on_others, ReductionState::Reduced),
        BaselineStatus::Old
    );
    assert_eq!(
        novelty(on_others, ReductionState::Unreduced),
        BaselineStatus::New
    );
    let on_products = |program: &Program| uses(program, Op::Mul);
    assert_eq!(
        novelty(on_products, ReductionState::Reduced),
        BaselineStatus::New
    );
}

#[test]
fn two_crashes_that_one_input_reaches_under_different_options_are_one_finding() {
    let die = |program: &mut Program| match program.setup.options.is_empty() {
        true if uses(program, Op::IntDiv) => std::process::abort(),
        false if uses(program, Op::IntDiv) => std::process::exit(7),
        _ => {}
    };
    let solvers = faulty(sound(), die, |_, _| {});
    let plain = program("(= (div first 3) 5)");
    let mut seeded = plain.clone();
    seeded.setup.options = vec![("smt.random_seed".into(), "3".into())];
    let dir = tempfile::tempdir().unwrap();
    let mut triager = triager(dir.path(), solvers.clone());
    for crash in [&seeded, &plain, &seeded] {
        let failure = testing::run(&solvers, crash).verdict.failure.unwrap();
        triager.file(crash, &failure, LIMITS, 0.0).unwrap();
        reduce(&mut triager);
    }
    triager.flush().unwrap();
    let [found] = &list(dir.path()).unwrap()[..] else {
        panic!("{:?}", summary(dir.path()))
    };
    assert!(found.plain && found.count == 3, "{found:?}");
    let variant = &found.variants[0];
    assert_eq!(variant.reason, merge_reason::MergeReason::Input);
    let kept = variant.read(&folder(dir.path(), &found.id)).unwrap();
    assert_eq!(kept.clues.options, seeded.setup.options);
}

#[test]
fn a_known_operator_hides_no_bug_that_needs_more() {
    // The first bug needs `mod` and the number 7, and the second needs `mod` and `abs`.
    let solvers = wrong_on(sound(), |program| {
        uses(program, Op::Mod) && (uses(program, Op::Abs) || Smt::print(program).contains(" 7)"))
    });
    let dir = tempfile::tempdir().unwrap();
    let mut triager = triager(dir.path(), solvers.clone());
    let list_file = dir.path().join("known");
    std::fs::write(
        &list_file,
        "wrong-unsat: unsat on satisfiable assertions {mod}",
    )
    .unwrap();
    let known = KnownFindings::read(&list_file).unwrap();
    let mut file_and_list = |assertion| {
        let wrong = program(assertion);
        let failure = testing::run(&solvers, &wrong).verdict.failure.unwrap();
        triager.file(&wrong, &failure, LIMITS, 0.0).unwrap();
        triager.reduce_what_decides_the_run(&known).unwrap();
        let before_summary = list(dir.path()).unwrap();
        reduce(&mut triager);
        [before_summary, list(dir.path()).unwrap()]
    };
    let [first, _] = file_and_list("(= (mod (* 2 first) 7) 1)");
    assert!(known.contains(&first[0]), "{first:?}");
    let [_, both] = file_and_list("(= (mod (abs first) 3) 1)");
    assert_eq!(both[0].variants[0].key.feature_list(), "abs mod");
    assert!(!known.contains(&both[0]));
}
