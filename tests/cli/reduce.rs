//! `squall reduce`, with a command and with a solver as the test.

use crate::{command, folder, squall};
use std::path::Path;
use std::process::Stdio;

fn read(dir: &Path, name: &str) -> String {
    std::fs::read_to_string(dir.join(name)).unwrap()
}

fn chain() -> String {
    format!(
        "p cnf 61 60\n{}",
        String::from_iter((1..=60).map(|v| format!("{v} -{} 0\n", v + 1)))
    )
}

/// A solver that exits with 7 on a clause that has 41, and otherwise with 8 on one that has 9.
const TWO_BUGS: &str =
    "grep -v '^p' $1 | grep -qw 41 && echo boom >&2 && exit 7; grep -qw 9 $1 && exit 8; exit 0";

#[test]
fn a_command_keeps_its_exit_status_with_any_number_of_jobs() {
    let folder = folder(&[("in.cnf", &chain()), ("solver", TWO_BUGS)]);
    for jobs in [1, 3] {
        let ran = squall(
            folder.path(),
            &format!("reduce in.cnf -o out.cnf --jobs {jobs} --timeout 60s -- sh solver"),
        );
        assert!(
            ran.status == 0
                && ran.err.contains("exit status 7")
                && ran.out.starts_with("out.cnf: "),
            "{}",
            ran.err
        );
        assert_eq!(
            read(folder.path(), "out.cnf").replace('-', ""),
            "p cnf 41 1\n41 0\n"
        );
    }
    assert_eq!(read(folder.path(), "in.cnf"), chain());
}

#[test]
fn what_squall_cannot_read_is_reduced_as_text() {
    let folder = folder(&[(
        "in.smt2",
        "(frobnicate 1)\n(assert (and p (weird -x 2) q))\n(check-sat)\n",
    )]);
    let ran = squall(
        folder.path(),
        "reduce in.smt2 -o out --timeout 60s --match-out -x -- cat",
    );
    assert_eq!(
        (ran.status, read(folder.path(), "out").trim()),
        (0, "-x"),
        "{}",
        ran.err
    );
}

#[test]
fn each_strategy_of_qbfdd_can_be_chosen() {
    let qbf = "p cnf 50 3\ne 1 41 0\na 50 0\n1 50 0\n41 -50 -1 0\n-1 0\n";
    let folder = folder(&[
        ("in.qdimacs", qbf),
        (
            "solver",
            "grep -v '^[pea]' $1 | grep -qw 41 && exit 7; exit 0",
        ),
    ]);
    for strategy in ["ddmin", "complements", "one-by-one"] {
        let words = format!(
            "reduce in.qdimacs -o out --timeout 60s --passes qbfdd-{strategy} -- sh solver"
        );
        squall(folder.path(), &words).shows(0, &[]);
        assert_eq!(
            read(folder.path(), "out"),
            "p cnf 41 1\ne 41 0\n41 0\n",
            "{strategy}"
        );
    }
}

#[test]
fn the_time_limit_cuts_a_run_short() {
    let folder = folder(&[("in.cnf", &chain()), ("solver", "sleep 100; exit 7")]);
    let ran = squall(
        folder.path(),
        "reduce in.cnf -o out --time 1s --timeout 1h -- sh solver",
    );
    ran.shows(3, &["stopped before the input was seen to fail"]);
}

#[test]
fn bad_requests_are_refused_and_nothing_is_written() {
    let folder = folder(&[("in.cnf", &chain()), ("solver", TWO_BUGS)]);
    std::os::unix::fs::symlink("in.cnf", folder.path().join("link")).unwrap();
    let refusals = [
        ("-o ./in.cnf -- sh solver", "is the input"),
        ("-o link -- sh solver", "is the input"),
        ("-o . -- sh solver", "not a regular file"),
        ("-o missing/out -- sh solver", "cannot write missing/out"),
        ("-- sh solver", "with -o"),
        (
            "-o out -- true",
            "in.cnf does not fail: the command exits with status 0",
        ),
        ("-o out --match-err bang -- sh solver", "does not print"),
        ("-o out -- ./missing", "cannot run `./missing`"),
        ("-o out --passes ddsmt -- sh solver", "cnfdd"),
        #[cfg(feature = "cadical")]
        ("-o out", "in.cnf does not fail"),
    ];
    for (words, reason) in refusals {
        let ran = squall(folder.path(), &format!("reduce in.cnf {words}"));
        assert!(
            ran.status == 2 && ran.err.contains(reason),
            "{words}: {}",
            ran.err
        );
    }
    assert!(read(folder.path(), "in.cnf") == chain() && !folder.path().join("out").exists());
}

#[test]
fn an_interrupted_reduction_leaves_its_best_result() {
    // It interrupts Squall once a smaller input is saved. It is slow, so that this is before the end.
    let solver = "[ $(wc -l <out.cnf) -lt 30 ] && kill -INT $(cat pid) && sleep 60; sleep 0.25; grep -q '^41 ' $1 && exit 7; exit 0";
    let folder = folder(&[("in.cnf", &chain()), ("solver", solver)]);
    let words = "reduce in.cnf -o out.cnf --jobs 1 --timeout 60s -- sh solver";
    let child = command(folder.path(), words)
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    std::fs::write(folder.path().join("pid"), child.id().to_string()).unwrap();
    let ran = child.wait_with_output().unwrap();
    assert!(
        ran.status.success() && String::from_utf8_lossy(&ran.stdout).contains("stopped early"),
        "{ran:?}"
    );
    let saved = read(folder.path(), "out.cnf");
    assert!(
        saved.lines().count() < 30 && saved.contains("\n41 -42 0\n"),
        "{saved}"
    );
}

#[cfg(feature = "z3")]
mod old_z3 {
    use super::*;
    use crate::OLD_Z3;

    /// Z3 4.8.7 rounds this tiny product to infinity.
    const WRONG_UNSAT: &str = r#"(declare-const |<img src=x>"); /*| Bool) (declare-const count Int)
        (assert (> (* 3 count) 10)) (check-sat) (push 1)
        (assert (and (< count 9) |<img src=x>"); /*|
            (fp.isZero (fp.fma RNE (fp #b0 #b00 #b01) (fp #b0 #b00 #b01) (_ +zero 2 3))))) (check-sat) (pop 1) (check-sat)"#;

    #[test]
    fn a_wrong_unsat_comes_out_small_and_with_its_witness() {
        let folder = folder(&[("in.smt2", WRONG_UNSAT)]);
        let ran = squall(
            folder.path(),
            &format!("reduce in.smt2 -o out.smt2 --jobs 2 --timeout 60s --target {OLD_Z3}"),
        );
        assert!(
            ran.status == 0 && ran.err.contains("Keeping wrong-unsat"),
            "{}",
            ran.err
        );
        let small = read(folder.path(), "out.smt2");
        assert!(
            small.contains("; squall witness") && !small.contains("Int") && !small.contains("push"),
            "{small}"
        );
        let check = |flags| squall(folder.path(), &format!("check out.smt2 {flags}"));
        let old = check(format!("--target {OLD_Z3}"));
        assert_eq!(old.shows(1, &[]).out, "unsat\nfailure: wrong-unsat\n");
        assert_eq!(check(String::new()).shows(0, &[]).out, "sat\n");
    }

    #[test]
    fn squall_check_serves_as_the_test() {
        let folder = folder(&[("in.smt2", WRONG_UNSAT)]);
        let words = "reduce in.smt2 -o out.smt2 --jobs 1 --passes calls --timeout 60s --match-out wrong-unsat --";
        let test = [env!("CARGO_BIN_EXE_squall"), "check", "--target", OLD_Z3];
        assert!(
            command(folder.path(), words)
                .args(test)
                .output()
                .unwrap()
                .status
                .success()
        );
        assert_eq!(
            read(folder.path(), "out.smt2")
                .matches("(check-sat)")
                .count(),
            1
        );
    }

    #[test]
    fn a_campaigns_findings_can_be_accepted_finished_and_replayed() {
        let script = "(assert (fp.isZero (fp.fma RNE (fp #b0 #b00 #b01) (fp #b0 #b00 #b01) (_ +zero 2 3))))(check-sat)";
        let folder = folder(&[("seed.smt2", script)]);
        let dir = folder.path();
        let fuzz = format!(
            "fuzz {OLD_Z3} --seeds seed.smt2 --logic QF_FP --runs 16 --jobs 1 --seed 1 --timeout 30s"
        );
        assert_eq!(squall(dir, &format!("{fuzz} --out a")).status, 1);
        let mut keys = String::new();
        for entry in std::fs::read_dir(dir.join("a/findings")).unwrap() {
            let path = entry.unwrap().path().join("finding.json");
            let mut finding: serde_json::Value =
                serde_json::from_slice(&std::fs::read(&path).unwrap()).unwrap();
            keys += &format!("{}\n", finding["key"].as_str().unwrap());
            for variant in finding["variants"].as_array().into_iter().flatten() {
                keys += &format!("{}\n", variant["key"].as_str().unwrap());
            }
            // As if the campaign had run out of time.
            finding["reproducers"] = serde_json::json!([]);
            std::fs::write(path, finding.to_string()).unwrap();
        }
        std::fs::write(dir.join("known"), keys).unwrap();
        let again = squall(dir, &format!("{fuzz} --out b --known known"));
        assert!(
            again.status == 0 && again.out.contains("(known) wrong-unsat"),
            "{}",
            again.out
        );

        let finished = squall(dir, "reduce a --jobs 2");
        assert!(
            finished.status == 0 && finished.out.lines().all(|line| line.ends_with("done")),
            "{}",
            finished.out
        );
        assert!(read(dir, "a/report.html").contains("Reproduces: <code>repro.c"));
        let first = |words| {
            squall(dir, words)
                .out
                .lines()
                .next()
                .unwrap()
                .split_once(": ")
                .unwrap()
                .1
                .to_owned()
        };
        assert_eq!(
            [first("check a"), first("check a --target z3")],
            ["still fails", "fixed"]
        );
    }
}
