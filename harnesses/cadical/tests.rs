use super::*;
use crate::base::{Answer, Cause, Claim, Evidence, Kind};
use crate::harnesses::testing::{build_and_run, reproducer};
use crate::runner::Mode;
use crate::sat::{Verb, read};
use crate::testing::{LIMITS, cadical, run};
use crate::trial::Trial;

/// Every call, each in a state that allows it. The checks are sat, unsat, sat and sat.
const EVERYTHING: &str = "p trace\nset lucky 0\nconfigure 0\ntrace 1\nopen-proof\nlearn 5\nlisten 1\ndeclare 3\n\
    add 1 2 0\nadd -1 3 4 0\nadd 5 0\nfreeze 1\nfreeze 2\nphase -1\nunphase -1\noptimize 1\nlookahead\ncubes 1\n\
    limit-conflicts 50\nlimit-decisions 50\nlimit-ticks 5000\nlimit-preprocessing 1\nlimit-local-search 1\n\
    terminate 900\nsolve\nflippable 1\nflip 1\nfixed 5\nassume -1\npropagate\nassume -1\nconstrain -2 0\nsolve\n\
    assume 1\nreset-assumptions\nconstrain 0\nreset-constraint\nconnect 0\nobserve 5\nunobserve 5\nlemma 6 7 0\n\
    lazy-lemma -6 8 0\nreason-lemma -7 8 0\ndecide 6\nbacktrack 0\nsolve\ndisconnect\nmelt 1\nsimplify 1\ntraverse\n\
    inspect 2\nflush-proof\nclose-proof\ncopy\nsolve";

#[test]
fn every_call_runs_and_every_answer_is_proved() {
    let solvers = cadical();
    let program = read(EVERYTHING);
    let unused = Verb::ALL
        .iter()
        .filter(|&&verb| program.calls.iter().all(|call| call.verb != verb));
    assert_eq!(Vec::from_iter(unused), [&Verb::Push, &Verb::Pop]);
    let verdict = run(&solvers, &program).verdict;
    assert_eq!(verdict.failure, None);
    let answers = [Answer::Sat, Answer::Unsat, Answer::Sat, Answer::Sat]
        .map(|answer| (answer, Some(Evidence::Proved)));
    assert_eq!(
        Vec::from_iter(
            verdict
                .checks
                .iter()
                .map(|check| (check.answer, check.evidence))
        ),
        answers
    );
}

#[test]
fn calls_that_the_state_forbids_are_skipped() {
    let calls = "flip 1\nmelt 1\nobserve 1\nunobserve 1\ndecide 1\nbacktrack 0\ndisconnect\nflush-proof\nclose-proof\n\
        trace 0\nopen-proof\nconfigure 1\nlemma 1 0\nassume -1\nsolve\nflip 1\nconnect 0\nconnect 1\nsolve\nflip 1";
    let verdict = run(&cadical(), &read(&format!("p trace\n{calls}"))).verdict;
    assert_eq!((verdict.checks.len(), verdict.failure), (2, None));
}

/// Builds and runs the reproducer of a failure that we claim, and says whether it shows it.
fn shows(file: &str, text: &str, failure: &Failure) -> bool {
    !build_and_run(&reproducer(&cadical(), &read(text), failure, file))
        .status
        .success()
}

fn claimed(kind: Kind, text: &str) -> Failure {
    Failure {
        call: Some(read(text).calls.len() - 1),
        ..Failure::new(kind, Evidence::Proved, "")
    }
}

#[test]
fn the_cpp_reproducer_fails_only_if_the_solver_says_what_was_reported() {
    assert!(!shows(
        "repro.cpp",
        EVERYTHING,
        &claimed(Kind::InvalidModel, EVERYTHING)
    ));
    let unsat = "p trace\nadd 1 0\nassume -1\nsolve";
    assert!(shows("repro.cpp", unsat, &claimed(Kind::WrongUnsat, unsat)));
    for (calls, claim, clause, expected) in [
        ("add 1 2 0\ntraverse", Claim::Learned, &[1, 2][..], true),
        ("add 1 2 0\ntraverse", Claim::Learned, &[1, 3], false),
        ("listen 1\nadd 1 0\nsolve", Claim::Fixed, &[1], true),
        ("add 1 0\nfixed 1", Claim::Fixed, &[1], true),
        (
            "add 1 2 0\nassume -1\npropagate",
            Claim::Implied,
            &[2],
            true,
        ),
    ] {
        let text = format!("p trace\n{calls}");
        let clause = clause.to_vec();
        let failure = Failure::of(
            Cause::ClaimDoesNotFollow { claim, clause },
            Evidence::Proved,
        );
        let failure = failure.at_call(read(&text).calls.len() - 1);
        assert_eq!(shows("repro.cpp", &text, &failure), expected, "{calls}");
    }
}

#[test]
fn the_cpp_reproducer_goes_on_to_make_the_calls_of_a_proof() {
    let unsat = "p trace\nadd 1 0\nassume -1\nsolve";
    let trial = Trial::new(cadical(), LIMITS, Mode::Isolated);
    let [failing, proof] = [unsat, "p cnf 1 1\n1 0"].map(|text| trial.record(&read(text)).unwrap());
    let recorded = crate::harnesses::with_proof(&failing, &proof, "It agrees.", &[]);
    let reproducer = Cadical
        .reproducers(&read(unsat), &claimed(Kind::WrongUnsat, unsat), &recorded)
        .remove(0);
    assert!(!reproducer.text.contains(env!("SQUALL_CADICAL_BUILD")));
    let ran = build_and_run(&reproducer);
    assert!(
        ran.status.code() == Some(1) && ran.stdout.ends_with(b"It agrees.\nthe failure shows\n"),
        "{ran:?}"
    );
}

#[test]
fn mobical_replays_every_call_that_it_knows() {
    let unknown = [
        "unphase",
        "cubes",
        "terminate",
        "reset-constraint",
        "connect",
        "copy",
    ];
    let known = EVERYTHING
        .lines()
        .filter(|line| !unknown.iter().any(|name| line.starts_with(name)));
    let text = Vec::from_iter(known).join("\n");
    assert!(!shows(
        "repro.mobical",
        &text,
        &claimed(Kind::WrongSat, &text)
    ));
}

#[test]
fn a_work_limit_keeps_the_level_of_optimize_low() {
    let program = read("p trace\noptimize 9\nsolve");
    let crash = Failure::new(Kind::Crash, Evidence::Observed, "");
    let cpp = |limits| {
        let recorded = Trial::new(cadical(), limits, Mode::Isolated).record(&program);
        Cadical
            .reproducers(&program, &crash, &recorded.unwrap())
            .remove(0)
            .text
    };
    assert!(cpp(LIMITS).contains("s->optimize(2)"));
    assert!(cpp(Limits::PATIENT).contains("s->optimize(9)"));
}

#[test]
fn a_traversal_must_stop_when_told_and_say_whether_it_did() {
    let shows = |body: &str| {
        let callbacks = include_str!("shim/callbacks.hpp");
        let text = format!(
            "#include \"cadical.hpp\"\n{callbacks}\n\
             int main() {{ return Stopper::is_ignored_in([](Stopper &it) {{ {body} }}); }}"
        );
        let program = read("p trace\nsolve");
        let crash = Failure::new(Kind::Crash, Evidence::Observed, "");
        let built_like = reproducer(&cadical(), &program, &crash, "repro.cpp");
        build_and_run(&Reproducer { text, ..built_like })
            .status
            .code()
    };
    let two_clauses = "return it.clause({1}) && it.clause({2});";
    assert_eq!(shows(two_clauses), Some(0));
    assert_eq!(shows("it.clause({1}); return it.clause({2});"), Some(1));
    assert_eq!(shows("it.clause({1}); return true;"), Some(1));
}

#[test]
fn any_variable_may_be_asked_about_after_any_answer() {
    let calls = "inspect 1\nadd 1 3 0\nsolve\ninspect 1\nassume -1\nassume -3\nsolve\ninspect 1\ntraverse\nsolve";
    let verdict = run(&cadical(), &read(&format!("p trace\n{calls}"))).verdict;
    assert_eq!((verdict.checks.len(), verdict.failure), (3, None));
}

#[test]
fn the_shim_compiles_against_release_1_9_5() {
    let root = env!("CARGO_MANIFEST_DIR");
    let mut find_crate = std::process::Command::new(format!("{root}/scripts/crate-folder"));
    let folder = String::from_utf8(find_crate.arg("cadical").output().unwrap().stdout).unwrap();
    let compiled = std::process::Command::new(env!("SQUALL_CXX"))
        .args(["-std=c++20", "-stdlib=libc++", "-fsyntax-only", "-isystem"])
        .arg(format!("{}/cadical/src", folder.trim_end()))
        .arg(format!("{root}/harnesses/cadical/shim/solver.cpp"))
        .output()
        .unwrap();
    assert!(compiled.status.success(), "{compiled:?}");
}
