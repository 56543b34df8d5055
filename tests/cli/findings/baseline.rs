use super::{ABORTS, FUZZ, NEW_Z3, OLD_Z3, SOUND, WRONG_UNSAT, only_finding, record, workspace};
use crate::squall;

#[test]
fn a_campaign_fails_only_for_what_the_baseline_does_not_show() {
    let folder = workspace(&[
        ("aborts.sh", ABORTS),
        ("before.sh", ABORTS),
        ("sound.sh", SOUND),
    ]);
    let dir = folder.path();
    let fuzz = |flags: &str| squall(dir, &format!("fuzz cmd:./aborts.sh {FUZZ} {flags}"));
    let saved = || record(&only_finding(&dir.join("squall-out")));

    fuzz("--seed 1 --baseline cmd:./before.sh")
        .shows(0, &["which the baseline has too (1)", "(old) crash"]);
    assert_eq!(saved()["baseline"], "old");
    assert_eq!(saved()["reduction_tests"], 0);
    squall(dir, "check squall-out --baseline cmd:./before.sh").shows(0, &["still fails; old"]);
    squall(dir, "check squall-out --baseline cmd:./sound.sh").shows(1, &["still fails; new"]);

    fuzz("--seed 2 --baseline cmd:./sound.sh").shows(1, &["(new) crash"]);
    assert_eq!(saved()["baseline"], "new");
    assert_eq!(saved()["reduced"], true);

    // The finding's own input is the first test of a later run, so the verdict does not hang on meeting it by chance.
    let count = saved()["count"].as_u64().unwrap();
    let words = "fuzz cmd:./aborts.sh --jobs 1 --runs 1 --seed 3 --baseline cmd:./sound.sh";
    squall(dir, words).shows(1, &["(new) crash"]);
    assert_eq!(saved()["count"], count + 1);
}

#[test]
fn a_file_is_compared_with_a_library() {
    let folder = workspace(&[("a.smt2", WRONG_UNSAT)]);
    let check = |baseline| {
        squall(
            folder.path(),
            &format!("check a.smt2 --target {OLD_Z3} --baseline {baseline}"),
        )
    };
    assert_eq!(
        check(OLD_Z3).shows(0, &[]).out,
        "unsat\nfailure: wrong-unsat\nbaseline: old\n"
    );
    assert_eq!(
        check(NEW_Z3).shows(1, &[]).out,
        "unsat\nfailure: wrong-unsat\nbaseline: new\n"
    );
    check("z3:missing.so").shows(2, &["missing.so"]);
}

#[test]
fn a_file_is_compared_with_another_squall() {
    let trace = include_str!("../../../corpus/bugs/cadical/phase-after-solve.trace");
    let folder = workspace(&[
        ("a.trace", trace),
        ("sound.sh", SOUND),
        ("passes.sh", "#!/bin/sh\necho sat\n"),
    ]);
    std::os::unix::fs::symlink(env!("CARGO_BIN_EXE_squall"), folder.path().join("same")).unwrap();
    let check = |baseline| {
        squall(
            folder.path(),
            &format!("check a.trace --baseline {baseline}"),
        )
    };
    check("squall:./same").shows(0, &["baseline: old"]);
    check("squall:./passes.sh").shows(1, &["baseline: new"]);
    check("squall:./missing").shows(2, &["./missing"]);
    // A binary takes no API calls.
    check("cmd:./sound.sh").shows(1, &["baseline: undecided", "cannot run"]);
}
