//! On Debian's solvers, which `make test` installs, and on scripts made to fail.

use crate::base::Answer::{Sat as Yes, Unsat as No};
use crate::base::{Answer, Evidence, Failure, Family, Kind, Limits};
use crate::harnesses::testing::{answers, build_and_run, pigeons, proved_answers, reproducer};
use crate::runner::{End, Mode};
use crate::sat::{Sat, Verb};
use crate::smt::{CallKind, Feature, Op, Smt};
use crate::testing::{LIMITS, open, parse, run, smt_tour};
use crate::trial::{SolverFamily, Solvers, Trial};
use std::path::Path;
use std::time::Duration;

/// A shell script as the solver. Its name would trip a shell up.
fn scripted<F: SolverFamily>(folder: &Path, script: &str) -> anyhow::Result<Solvers<F>> {
    let path = folder.join("a $b 'c'.sh");
    std::fs::write(&path, script).unwrap();
    Solvers::open(
        &format!(
            "cmd:sh {}",
            shlex::try_quote(path.to_str().unwrap()).unwrap()
        ),
        &[],
    )
}

/// Runs the failure's script, and says whether it shows the failure.
fn reproduces<F: Family>(
    solvers: &Solvers<F>,
    program: &F::Program,
    failure: &Failure,
) -> impl Fn() -> bool {
    let script = reproducer(solvers, program, failure, "repro.sh");
    move || build_and_run(&script).status.code() == Some(1)
}

#[test]
fn the_drat_proof_of_a_binary_proves_its_unsat_without_a_reference() {
    let program = parse::<Sat>(&(pigeons(4) + "assume -99\nsolve\nsolve"));
    for command in [
        "cadical {input} {proof}",
        "cadical --no-binary {input} {proof}",
    ] {
        let solver = Solvers::<Sat> {
            reference: None,
            ..open(&format!("cmd:{command}"))
        };
        let verdict = run(&solver, &program).verdict;
        let checks = verdict
            .checks
            .iter()
            .map(|check| (check.answer, check.evidence));
        let proved = [No, Yes].map(|answer| (answer, Some(Evidence::Proved)));
        assert_eq!(
            (Vec::from_iter(checks), verdict.failure),
            (proved.into(), None)
        );
    }
}

#[test]
fn a_wrong_proof_of_a_binary_is_found_and_a_missing_one_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("solver.sh");
    let open_with = |fault: &str| {
        let run = r#"proof=${1#--proof=}; cadical --no-binary "$2" "$proof"; status=$?"#;
        std::fs::write(&path, format!("{run}\n{fault}\nexit $status")).unwrap();
        Solvers::<Sat>::open(&format!("cmd:sh {} --proof={{proof}}", path.display()), &[])
    };
    let refusal = open_with(r#"rm -f "$proof""#).err().unwrap().to_string();
    assert!(refusal.contains("writes no DRAT refutation"), "{refusal}");

    let solver = open_with(r#"if grep -q 99 "$2"; then echo 0 >"$proof"; fi"#).unwrap();
    let program = parse::<Sat>(&(pigeons(3) + "assume -99\nsolve"));
    let failure = run(&solver, &program).verdict.failure.unwrap();
    assert_eq!(failure.kind, Kind::InvalidProof);
    let shows = reproduces(&solver, &program, &failure);
    assert!(shows());
    open_with("").unwrap();
    assert!(!shows());
}

#[test]
fn smt_binaries_are_probed_and_their_answers_proved() {
    for (command, any_format) in [("z3", true), ("cvc4 --strings-exp", false), ("cvc5", false)] {
        let solver = open::<Smt>(&format!("cmd:{command}"));
        let profile = &solver.target.profile;
        assert!(
            profile.supports(Op::StrReplace) && profile.supports(CallKind::CheckCore),
            "{profile:?}"
        );
        assert_eq!(profile.supports(Op::AtMost), command == "z3");
        assert_eq!(
            profile.supports(Feature::AnyFloatFormat),
            any_format,
            "{command}"
        );
        smt_tour(&solver, (command == "cvc5").then_some("U"));

        // With a declared sort, cvc5 stops when asked for a model after `unsat`, so only its last check may be.
        let text =
            "(declare-sort U 0)(declare-const x U)(declare-fun f (U) U)(assert (distinct x (f x)))
            (push 1)(assert (= x (f x)))(check-sat)(pop 1)(check-sat)";
        let verdict = run(&solver, &parse::<Smt>(text)).verdict;
        assert_eq!(
            Vec::from_iter(verdict.checks.iter().map(|check| check.answer)),
            [No, Yes],
            "{command}"
        );
        assert_eq!(
            (verdict.checks[1].evidence, verdict.rejected),
            (Some(Evidence::Proved), None),
            "{command}"
        );
    }
}

#[test]
fn an_old_release_gets_its_own_escapes() {
    let solver = open::<Smt>(concat!(
        "cmd:",
        env!("SQUALL_CACHE_DIR"),
        "/tools/z3-4.8.7/bin/z3"
    ));
    let text = r#"(declare-const s String)(assert (= s "\u{a}\u{5c}"))(assert (= (str.len s) 2))(check-sat)"#;
    let verdict = run(&solver, &parse::<Smt>(text)).verdict;
    assert_eq!((verdict.checks[0].answer, verdict.failure), (Yes, None));
    assert!(!solver.target.profile.supports(Feature::Unicode));
}

#[test]
fn a_solver_without_scopes_gets_a_process_for_each_check() {
    let folder = tempfile::tempdir().unwrap();
    let solver = scripted::<Smt>(
        folder.path(),
        "if grep -q '(push' \"$1\"; then echo '(error)'; else z3 \"$1\"; fi",
    )
    .unwrap();
    let text = "(declare-const x Int)(assert (> x 0))(push 1)(assert (< x 0))(check-sat)(pop 1)(check-sat)";
    let verdict = run(&solver, &parse::<Smt>(text)).verdict;
    assert_eq!(
        Vec::from_iter(verdict.checks.iter().map(|check| check.answer)),
        [No, Yes]
    );
    assert_eq!(verdict.checks[1].evidence, Some(Evidence::Proved));
    assert!(
        solver
            .target
            .profile
            .notes
            .concat()
            .contains("--incremental")
    );
}

#[test]
fn a_solver_that_refuses_by_its_exit_status_is_not_said_to_crash() {
    let folder = tempfile::tempdir().unwrap();
    let script = "if grep -qE 'undeclared|77' \"$1\"; then echo cannot do that >&2; exit 1; fi; exec z3 \"$1\"";
    let solver = scripted::<Smt>(folder.path(), script).unwrap();
    let program = parse::<Smt>("(declare-const x Int)(assert (= x 77))(check-sat)");
    let verdict = run(&solver, &program).verdict;
    assert_eq!(verdict.failure, None);
    assert_eq!(verdict.rejected.as_deref(), Some("cannot do that"));
}

#[test]
fn a_solver_that_assumes_only_literals_gets_names_for_other_assumptions() {
    let folder = tempfile::tempdir().unwrap();
    let script =
        "if grep -qE 'assuming \\(\\((xor|>)' \"$1\"; then echo '(error)'; else z3 \"$1\"; fi";
    let solver = scripted::<Smt>(folder.path(), script).unwrap();
    let text = "(declare-const x Int)(assert (< x 0))(check-sat-assuming ((> x 0)))(check-sat)";
    let verdict = run(&solver, &parse::<Smt>(text)).verdict;
    assert_eq!(
        Vec::from_iter(verdict.checks.iter().map(|check| check.answer)),
        [No, Yes]
    );
}

#[test]
fn a_solver_whose_all_is_linear_gets_a_nonlinear_logic() {
    let folder = tempfile::tempdir().unwrap();
    let script = r#"if grep -q 'logic ALL' "$1" && grep -qF '(* ' "$1"; then echo '(error)'; else z3 "$1"; fi"#;
    let solver = scripted::<Smt>(folder.path(), script).unwrap();
    let text =
        "(declare-const x Int)(declare-fun f (Int) Int)(assert (= (* x x) (f x)))(check-sat)";
    let verdict = run(&solver, &parse::<Smt>(text)).verdict;
    assert_eq!((verdict.rejected, verdict.checks[0].answer), (None, Yes));
}

#[test]
fn a_model_in_any_learned_form_is_read_and_a_wrong_one_is_still_caught() {
    let folder = tempfile::tempdir().unwrap();
    let units = (1..=40).map(|v| format!("{} 0\n", if v % 3 == 0 { v } else { -v }));
    let program = parse::<Sat>(&format!("p cnf 40 40\n{}", String::from_iter(units)));
    let bare = "s/^s SATISFIABLE/SAT/; s/^v //";
    for (form, note) in [
        (bare, "as bare numbers"),
        ("s/^s SATISFIABLE/SAT\\n4/; s/^v //", "after a count"),
        ("s/^s SATISFIABLE/SAT 4/; s/^v //", "after a count"),
        ("/^v/s/ -[0-9]*//g", "only the true variables"),
        (
            "/^v/s/ -[0-9]*//g; s/^s SATISFIABLE/SAT/; s/^v//",
            "only the true variables",
        ),
    ] {
        for (fault, kind) in [("", None), ("s/ 39/ -39/;", Some(Kind::InvalidModel))] {
            let script = format!("picosat \"$1\" | sed '{fault}{form}'");
            let mut solver = scripted::<Sat>(folder.path(), &script).unwrap();
            solver.reference = None;
            assert!(solver.target.profile.notes[0].contains(note), "{form}");
            let verdict = run(&solver, &program).verdict;
            assert_eq!(
                verdict.failure.map(|failure| failure.kind),
                kind,
                "{script}"
            );
            assert_eq!(
                verdict.checks[0].evidence,
                Some(Evidence::Proved),
                "{script}"
            );
        }
    }
    // Values as zeros and ones are no form that Squall knows.
    let script = "picosat \"$1\" | sed '/^v/{s/ [1-9][0-9]*/ 1/g; s/ -[0-9]*/ 0/g}'";
    let solver = scripted::<Sat>(folder.path(), script).unwrap();
    assert!(solver.target.profile.notes[0].contains("no model that Squall can read"));
    assert_eq!(run(&solver, &program).verdict.failure, None);
}

#[test]
fn a_sat_binary_that_gives_up_or_lacks_empty_clauses_has_not_failed() {
    let folder = tempfile::tempdir().unwrap();
    for reply in [
        "echo c UNKNOWN",
        "echo s INDETERMINATE; exit 15",
        "kill -XCPU $$",
    ] {
        let script = format!("if grep -q 'p cnf 3' \"$1\"; then {reply}; else picosat \"$1\"; fi");
        let solver = scripted::<Sat>(folder.path(), &script).unwrap();
        assert_eq!(
            answers(&solver, "p cnf 3 1\n3 0\n"),
            [Answer::Limit],
            "{reply}"
        );
    }
    let script = "if grep -qx 0 \"$1\"; then echo empty clause; exit 1; fi; exec picosat \"$1\"";
    let solver = scripted::<Sat>(folder.path(), script).unwrap();
    assert_eq!(answers(&solver, "p cnf 3 2\n3 0\n0\n"), [No]);
}

#[test]
fn a_faulty_smt_binary_is_caught_and_its_script_fails_until_it_is_fixed() {
    let folder = tempfile::tempdir().unwrap();
    let switch = folder.path().join("fault");
    let solver = scripted::<Smt>(
        folder.path(),
        &format!(": >>{0}; . {0}; exec z3 \"$1\"", switch.display()),
    )
    .unwrap();
    let program = parse::<Smt>(
        "; squall version 1\n(declare-const x Int)(assert (= x 77))(check-sat)\n; squall witness x 77",
    );
    for (fault, kind) in [
        ("z3 $1 | sed s/^sat/unsat/; exit", Some(Kind::WrongUnsat)),
        ("z3 $1 | sed s/77/78/; exit", Some(Kind::InvalidModel)),
        ("kill -SEGV $$", Some(Kind::Crash)),
        ("echo timeout: none >&2; kill -SEGV $$", Some(Kind::Crash)),
        (
            "echo '==1==ERROR: AddressSanitizer: heap-use-after-free' >&2; exit 1",
            Some(Kind::Crash),
        ),
        (
            "echo time limit: none >&2; kill -ABRT $$",
            Some(Kind::Crash),
        ),
        ("echo 'ValueError: oops' >&2; exit 1", Some(Kind::Crash)),
        ("z3 $1 | sed /^sat/q; exit 2", Some(Kind::Crash)),
        ("echo timeout; exit 0", None),
        ("kill -KILL $$", None),
        ("exit 0", Some(Kind::Crash)),
        ("echo '(error \"not today\")'; exit 1", None),
        (
            "echo 'cvc5 interrupted by timeout.' >&2; kill -ABRT $$",
            None,
        ),
    ] {
        std::fs::write(&switch, fault).unwrap();
        let failure = run(&solver, &program).verdict.failure;
        assert_eq!(
            failure.as_ref().map(|failure| failure.kind),
            kind,
            "{fault}"
        );
        let Some(shows) = failure
            .as_ref()
            .map(|failure| reproduces(&solver, &program, failure))
        else {
            continue;
        };
        assert!(shows(), "{fault}");
        std::fs::write(&switch, "").unwrap();
        assert!(!shows(), "{fault}");
    }
}

#[test]
fn sat_and_qbf_binaries_are_probed_and_their_answers_proved() {
    for command in [
        "minisat",
        "picosat",
        "cryptominisat5 --maxsol 2",
        "depqbf --qdo",
    ] {
        let mut solver = open::<Sat>(&format!("cmd:{command}"));
        assert_eq!(
            answers(
                &solver,
                "p trace\nadd 1 2 0\nassume -1\nassume -2\nsolve\nsolve"
            ),
            [No, Yes]
        );
        assert_eq!(
            answers(&solver, "p trace\nsolve\nadd 0\nsolve"),
            [Yes, No],
            "{command}"
        );
        // With no reference, only a model that is read back proves `sat`.
        solver.reference = None;
        let logic = if command.starts_with("depqbf") {
            "QBF"
        } else {
            "SAT"
        };
        assert!(
            proved_answers(&solver, logic, 6, &[Verb::Assume])[0] > 0,
            "{command}"
        );
    }
}

#[test]
fn a_faulty_sat_binary_is_caught() {
    let folder = tempfile::tempdir().unwrap();
    let program =
        parse::<Sat>("c squall version 1\nc squall witness 1 -2 3 0\np cnf 3 2\n-2 0\n3 0\n");
    for (fault, kind) in [
        ("echo s UNSATISFIABLE; exit 20", Kind::WrongUnsat),
        (
            "echo s SATISFIABLE; echo v 2 3 0; exit 10",
            Kind::InvalidModel,
        ),
        (
            "echo s SATISFIABLE; echo v -2 3 0; exit 20",
            Kind::WrongValue,
        ),
        ("kill -ABRT $$", Kind::Crash),
        ("echo c timeout: none; kill -ABRT $$", Kind::Crash),
        ("echo fatal error: oops >&2; exit 1", Kind::Crash),
        (
            "echo s SATISFIABLE; echo Traceback >&2; exit 1",
            Kind::Crash,
        ),
        ("exit 0", Kind::Crash),
    ] {
        let script = format!("if grep -q 'p cnf 3' \"$1\"; then {fault}; fi; exec picosat \"$1\"");
        let solver = scripted::<Sat>(folder.path(), &script).unwrap();
        let failure = run(&solver, &program).verdict.failure.unwrap();
        assert!(
            failure.kind == kind && reproduces(&solver, &program, &failure)(),
            "{fault}"
        );
    }
}

#[test]
fn a_model_that_timeout_cut_short_is_not_judged() {
    let folder = tempfile::tempdir().unwrap();
    // The last word is the start of `-31`.
    let cut = "echo s SATISFIABLE; printf 'v -1 -2 -3'; exit 124";
    let script = format!("if grep -q 'p cnf 31' \"$1\"; then {cut}; fi; exec picosat \"$1\"");
    let solver = scripted::<Sat>(folder.path(), &script).unwrap();
    assert_eq!(answers(&solver, "p cnf 31 2\n3 0\n-31 0\n"), [Yes]);
}

#[test]
fn limits_take_all_that_the_command_started() {
    let folder = tempfile::tempdir().unwrap();
    let program = parse::<Sat>("p cnf 3 1\n3 0\n");
    let ids = folder.path().join("id");
    let eat = "python3 -c 'import time; a = b\"x\" * (200 << 20); time.sleep(600)'";
    for (job, then, limits, end) in [
        (
            "sleep 600",
            "wait",
            Limits {
                timeout: Duration::from_secs(2),
                ..LIMITS
            },
            End::OutOfTime,
        ),
        (
            "setsid sleep 600",
            "wait",
            Limits {
                timeout: Duration::from_secs(2),
                ..LIMITS
            },
            End::OutOfTime,
        ),
        (
            eat,
            "wait",
            Limits {
                memory_mb: 100,
                ..LIMITS
            },
            End::OutOfMemory,
        ),
        ("yes c $(printf %09999d 0)", "wait", LIMITS, End::Finished),
        ("sleep 600", ":", LIMITS, End::Finished),
    ] {
        let script = format!(
            "if grep -q 'p cnf 3' \"$1\"; then {job} & echo $! >{}; {then}; fi; exec picosat \"$1\"",
            ids.display()
        );
        let mut trial = Trial::new(
            scripted::<Sat>(folder.path(), &script).unwrap(),
            limits,
            Mode::InProcess,
        );
        let outcome = trial.run(&program).unwrap();
        assert_eq!(
            (
                outcome.end,
                outcome.verdict.failure,
                trial.hang(&program).unwrap()
            ),
            (end, None, None),
            "{job}"
        );
        let stat = format!(
            "/proc/{}/stat",
            std::fs::read_to_string(&ids).unwrap().trim()
        );
        let dead = || std::fs::read_to_string(&stat).map_or(true, |stat| stat.contains(") Z "));
        assert!(
            (0..1000).any(|_| dead() || (std::thread::sleep(Duration::from_millis(10)), false).1),
            "{job}"
        );
    }
}
