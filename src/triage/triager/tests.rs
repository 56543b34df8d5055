//! The triager, from a failure of a faulty or old Z3 to its folder.

use super::*;
use crate::base::{Answer, Evidence};
use crate::smt::{Op, Program, Reply, Smt};
use crate::testing::{self, LIMITS, faulty, parse};
use crate::triage::replay::Replayed;
use crate::triage::work::BUILD_PATIENCE;
use crate::triage::{folder, list, replay};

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

/// It answers `unsat` if `mod` or `abs` occurs, and aborts on `div`.
fn broken() -> Solvers<Smt> {
    let abort = |program: &mut Program| {
        if uses(program, Op::IntDiv) {
            std::process::abort()
        }
    };
    faulty(testing::z3(), abort, |program, event| {
        if let Reply::Answer(answer, _) = &mut event.reply
            && (uses(program, Op::Mod) || uses(program, Op::Abs))
        {
            *answer = Answer::Unsat;
        }
    })
}

/// It builds no reproducer until it is closed.
fn triager(dir: &Path, solvers: Solvers<Smt>) -> Triager<Smt> {
    let next_build = Some(Instant::now() + Duration::from_secs(3600));
    Triager {
        next_build,
        ..Triager::new(dir, solvers, Arc::default())
    }
}

fn file(triager: &mut Triager<Smt>, program: &Program) -> Filed {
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
        .any(|finding| !finding.reduced)
    {
        assert!(triager.work(Duration::ZERO).unwrap());
    }
}

fn summary(dir: &Path) -> Vec<(Kind, String, u64)> {
    let mut all = Vec::from_iter(
        list(dir)
            .unwrap()
            .iter()
            .map(|found| (found.kind, found.key.word_list(), found.count)),
    );
    all.sort();
    all
}

#[test]
fn a_crash_is_saved_once_and_counted_by_every_worker() {
    let dir = tempfile::tempdir().unwrap();
    let (mut one, mut other) = (triager(dir.path(), broken()), triager(dir.path(), broken()));
    let crash = program("(= (div first 3) 5)");
    assert_eq!(
        [file(&mut one, &crash), file(&mut one, &crash)],
        [Filed::New, Filed::Repeat]
    );
    assert_eq!(
        file(&mut other, &program("(> (div second 7) 0)")),
        Filed::Repeat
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
        replay(dir.path(), found, &broken()).unwrap(),
        Replayed::StillFails
    );
    assert_eq!(
        replay(dir.path(), found, &testing::z3()).unwrap(),
        Replayed::Fixed
    );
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
        ([Filed::New, Filed::Dropped, Filed::New], Filed::Dropped)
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

    assert!((3..7).all(|number| file(&mut triager, &with_mod(number)) == Filed::Repeat));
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
        Filed::New
    );
    reduce(&mut triager);
    for term in ["(* 2 first)", "(- first)", "(- (* 3 second))"] {
        let wrong = program(&format!("(= (mod {term} 7) 1)"));
        let mut failure = testing::run(&broken(), &wrong).verdict.failure.unwrap();
        failure.site = "another oracle".into();
        assert_eq!(
            triager.file(&wrong, &failure, LIMITS, 2.0).unwrap(),
            Filed::Repeat
        );
    }
    assert_eq!(
        triager.take_repeated_causes(),
        vec![BTreeSet::from(["mod".to_string()]); 2]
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
    for word in 0..WAITING {
        let old = Finding::example(&format!("wrong-unsat: {site} {{w{word}}}"));
        triager.store.writer().unwrap().create(&old, "").unwrap();
    }
    assert_eq!(file(&mut triager, &wrong), Filed::New);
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
        .site;
    red_herring.reduced = true;
    triager
        .store
        .writer()
        .unwrap()
        .create(&red_herring, "")
        .unwrap();
    assert_eq!(file(&mut triager, &hidden), Filed::Repeat);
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
        Filed::Flaky
    );
    assert_eq!(
        list(dir.path()).unwrap()[0].caveat(),
        Some("did not repeat alone")
    );
    assert!(!triager.work(Duration::ZERO).unwrap());

    assert_eq!(file(&mut triager, &crash), Filed::New);
    assert_eq!(summary(dir.path()), [(Kind::Crash, String::new(), 2)]);
    assert!(list(dir.path()).unwrap()[0].reproducible_alone);
}

#[test]
fn a_build_gives_way_to_a_new_reduction_until_it_is_overdue() {
    let dir = tempfile::tempdir().unwrap();
    let mut triager = triager(dir.path(), broken());
    assert_eq!(
        file(&mut triager, &program("(= (div first 3) 5)")),
        Filed::New
    );
    reduce(&mut triager);
    assert_eq!(
        file(&mut triager, &program("(= (abs first) 4)")),
        Filed::New
    );
    let mut first_after = |waiting| {
        triager.next_build = Some(Instant::now() - waiting);
        triager.claim().unwrap().unwrap().0.kind
    };
    assert_eq!(
        [first_after(Duration::ZERO), first_after(BUILD_PATIENCE)],
        [Kind::WrongUnsat, Kind::Crash]
    );
}

#[test]
fn a_real_bug_of_an_old_z3_gets_a_c_program_that_shows_it() {
    let (dir, solvers) = (tempfile::tempdir().unwrap(), testing::old_z3());
    let wrong = parse::<Smt>(
        "(declare-const p Bool) (declare-const q Bool) (assert (or p q))
         (assert (fp.isZero (fp.fma RNE (fp #b0 #b00 #b01) (fp #b0 #b00 #b01) (_ +zero 2 3)))) (check-sat)",
    );
    let failure = testing::run(&solvers, &wrong).verdict.failure.unwrap();
    let mut triager = triager(dir.path(), solvers);
    assert_eq!(
        triager.file(&wrong, &failure, LIMITS, 0.0).unwrap(),
        Filed::New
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
        assert_eq!(file(&mut before, &program(assertion)), Filed::New);
    }
    let mut after = triager(dir.path(), testing::z3());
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
        replay(dir.path(), &findings[0], &testing::z3()).unwrap(),
        Replayed::Fixed
    );
}

#[test]
fn a_wrong_answer_is_plain_only_if_it_needs_no_option() {
    for needs_option in [false, true] {
        let solvers = faulty(
            testing::z3(),
            |_| {},
            move |program, event| {
                if let Reply::Answer(answer, _) = &mut event.reply
                    && !(needs_option && program.setup.options.is_empty())
                {
                    *answer = Answer::Unsat;
                }
            },
        );
        let wrong = parse::<Smt>(
            "(set-option :smt.random_seed 3)(declare-const x Int)(assert (> x 0))(check-sat)",
        );
        let (dir, failure) = (
            tempfile::tempdir().unwrap(),
            testing::run(&solvers, &wrong).verdict.failure.unwrap(),
        );
        let mut triager = triager(dir.path(), solvers);
        assert_eq!(
            triager.file(&wrong, &failure, LIMITS, 0.0).unwrap(),
            Filed::New
        );
        for _ in 0..2 {
            let found = &list(dir.path()).unwrap()[0];
            let has_option = triager.store.repro(found).unwrap().contains("random_seed");
            assert_eq!((found.plain, has_option), (!needs_option, needs_option));
            reduce(&mut triager);
        }
    }
}
