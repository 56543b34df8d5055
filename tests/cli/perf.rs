//! Tests `squall perf` as its users run it.

use crate::{OLD_Z3, folder, squall};

const SEARCH: &str = "--logic QF_LIA --runs 12 --jobs 1 --seed 1 --timeout 30s --gap inf";

#[test]
fn other_options_of_one_build_are_compared_by_work_and_reported() {
    let folder = folder(&[]);
    let ran = squall(
        folder.path(),
        &format!("perf z3,smt.arith.solver=2 --against z3 {SEARCH}"),
    );
    assert!(
        ran.status == 0 && ran.out.contains("12 tests") && ran.out.contains(" work"),
        "{}{}",
        ran.out,
        ran.err
    );
    assert!(!ran.err.contains("UNFAIR"));
    std::fs::remove_file(folder.path().join("squall-perf/report.html")).unwrap();
    assert_eq!(squall(folder.path(), "report squall-perf").status, 0);
    let page = std::fs::read_to_string(folder.path().join("squall-perf/report.html")).unwrap();
    assert!(
        ["Cactus plot", "Margin over time", "<code>&lt;=</code>"]
            .iter()
            .all(|part| page.contains(part)),
        "{page}"
    );
    assert_eq!(
        squall(
            folder.path(),
            "fuzz z3,smt.arith.solver=2 --out squall-perf"
        )
        .status,
        2
    );
}

#[test]
fn a_checked_build_against_a_release_is_called_unfair() {
    let folder = folder(&[]);
    let ran = squall(
        folder.path(),
        &format!("perf z3 --against {OLD_Z3} {SEARCH}"),
    );
    let page = std::fs::read_to_string(folder.path().join("squall-perf/report.html")).unwrap();
    assert_eq!(ran.status, 0, "{}", ran.err);
    assert!(
        ran.err.contains("UNFAIR COMPARISON") && page.contains("UNFAIR COMPARISON"),
        "{}",
        ran.err
    );
}

#[test]
fn the_papers_algorithm_and_sizes_are_chosen_by_name() {
    let folder = folder(&[]);
    let paper = "--strategy banditfuzz --sizes banditfuzz --logic QF_LRA --runs 3 --jobs 1 --seed 1 --gap inf";
    squall(folder.path(), &format!("perf z3 --against z3 {paper}")).shows(0, &["3 tests"]);
    let record = std::fs::read(folder.path().join("squall-perf/perf.json")).unwrap();
    let record: serde_json::Value = serde_json::from_slice(&record).unwrap();
    let sizes =
        ["variables", "assertions", "depth", "bits"].map(|key| record["shape"][key].as_u64());
    assert_eq!(sizes, [5, 5, 3, 64].map(Some));
    assert_eq!(record["scale"]["unit"], "seconds");
    assert_eq!(record["scale"]["limit"], 2500.0);
}

#[test]
fn settings_that_cannot_work_are_bad_usage() {
    let folder = folder(&[]);
    for flags in [
        "",
        "--against z3 --operators bvadd",
        "--against z3 --seeds missing.smt2",
        "--against z3 --logic QF_IDL --weight or=2",
        "--against z3 --jobs 9999",
        "--against z3 --strategy luck",
    ] {
        assert_eq!(
            squall(folder.path(), &format!("perf z3 {flags}")).status,
            2,
            "{flags}"
        );
    }
    assert!(!folder.path().join("squall-perf").exists());
}

/// A folder with a solver that is Z3, but stalls on a certain `mod` under the logic `QF_NIA`, after the shell command `first`.
fn with_slow_solver(first: &str, files: &[(&str, &str)]) -> tempfile::TempDir {
    let script = &format!(
        r#"#!/bin/sh
        if grep -q QF_NIA "$1" && grep -q "(mod .* 7919)" "$1"; then {first}; exec sleep 600; fi
        exec z3 "$1""#
    );
    let folder = folder(&[files, &[("solver", script)]].concat());
    let executable = std::os::unix::fs::PermissionsExt::from_mode(0o755);
    std::fs::set_permissions(folder.path().join("solver"), executable).unwrap();
    folder
}

#[test]
fn a_file_is_timed_under_its_own_logic() {
    let formula = "(declare-const x Int)(assert (= (mod x 7919) 1))(check-sat)";
    let folder = with_slow_solver(
        "true",
        &[
            ("slow.smt2", &format!("(set-logic QF_NIA){formula}")),
            ("fast.smt2", &format!("(set-logic ALL){formula}")),
        ],
    );
    let check = |words: &str| {
        let solvers = format!("--target cmd:./solver --against {OLD_Z3}");
        squall(folder.path(), &format!("check {words} {solvers}"))
    };
    check("slow.smt2 --gap 10").shows(1, &["failure: slow"]);
    check("fast.smt2 --gap 1000 --strict").shows(0, &[]);
    check("slow.smt2 --gap 10 --timeout 150ms").shows(2, &["a gap of 10 needs a limit"]);
    let both_stall = "check slow.smt2 --gap 2 --timeout 1s --strict --target cmd:./solver --against cmd:./solver";
    squall(folder.path(), both_stall).shows(3, &["a solver gives no answer"]);
}

#[test]
fn a_slow_seed_is_filed_though_the_run_is_stopped_during_its_reduction() {
    let seed = "(declare-const x Int)(declare-const y Int)(assert (> x 4242))\
        (assert (= (mod (* x y) 7919) 0))(check-sat)";
    // Only a candidate of the reducer lacks the first assertion.
    let stop = r#"grep -q 4242 "$1" || kill -TERM "$(cat squall.pid)""#;
    let folder = with_slow_solver(stop, &[("seeds/a.smt2", seed)]);
    let flags = "--seeds seeds --gap 2 --timeout 5s --jobs 1 --runs 1";
    let words = format!("perf cmd:./solver --against {OLD_Z3} {flags}");
    let mut search = crate::command(folder.path(), &words).spawn().unwrap();
    std::fs::write(folder.path().join("squall.pid"), search.id().to_string()).unwrap();
    assert_eq!(search.wait().unwrap().code(), Some(1));
    let findings = folder.path().join("squall-perf/findings");
    let slow = crate::names(&findings)
        .into_iter()
        .find(|id| id.starts_with("slow-"));
    let repro = std::fs::read_to_string(findings.join(slow.unwrap()).join("repro.smt2"));
    assert!(repro.unwrap().contains("4242"));
}
