//! A slowdown between two builds of a solver: `perf --seeds` finds it, `bisect` places it and `reduce --gap` keeps it.

use super::{NEW_Z3, only_finding, record, workspace};
use crate::squall;
use std::fs;

/// Z3, which never answers an input with the number 7654321.
const SLOW: &str = "#!/bin/sh\ngrep -q 7654321 \"$1\" && sleep 600\nexec new/bin/z3 \"$1\"\n";
const SEED: &str =
    "(declare-const x Int)(declare-const y Int)(assert (< y 3))(assert (> x 7654321))(check-sat)";

#[test]
fn a_slow_seed_becomes_a_finding_that_can_be_bisected() {
    let folder = workspace(&[
        ("slow.sh", SLOW),
        ("seeds/a.smt2", SEED),
        ("seeds/b.smt2", "(assert"),
    ]);
    let dir = folder.path();
    let perf = format!(
        "perf cmd:./slow.sh --against {NEW_Z3} --gap 2 --timeout 5s --seeds seeds --runs 1 --jobs 1 --out out"
    );
    squall(dir, &perf).shows(1, &["b.smt2:1", "1 seed(s) are left out"]);
    let finding = only_finding(&dir.join("out"));
    assert_eq!(record(&finding)["kind"], "slow");
    let bisect = format!("bisect {} {NEW_Z3} cmd:./slow.sh", finding.display());
    let ran = squall(dir, &bisect);
    ran.shows(0, &["came between"]);
    assert_eq!(ran.out, format!("{NEW_Z3}: passes\ncmd:./slow.sh: fails\n"));
}

#[test]
fn a_slow_file_is_reduced_and_a_quick_one_is_refused() {
    let quick = SEED.replace("7654321", "7");
    let folder = workspace(&[
        ("slow.sh", SLOW),
        ("slow.smt2", SEED),
        ("quick.smt2", &quick),
    ]);
    let dir = folder.path();
    let reduce = |file, gap| {
        let flags = format!("--against {NEW_Z3} {gap}");
        squall(
            dir,
            &format!("reduce {file} -o out.smt2 --passes calls --target cmd:./slow.sh {flags}"),
        )
    };
    reduce("quick.smt2", "--gap 100").shows(2, &["is not 100 times as slow"]);
    assert!(!dir.join("out.smt2").exists());
    reduce("slow.smt2", "--gap 2").shows(0, &["Keeping slow"]);
    let small = fs::read_to_string(dir.join("out.smt2")).unwrap();
    assert!(
        small.contains("7654321") && !small.contains("(< y 3)"),
        "{small}"
    );
}
