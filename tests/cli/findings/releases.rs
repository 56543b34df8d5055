//! The commands that take one finding's folder.

use super::{NEW_Z3, OLD_Z3, WRONG_UNSAT, record, workspace};
use crate::squall;
use crate::stored::{copy_into, copy_of};
use std::fs;
use std::process::Command;

const FINDING: &str = "out/findings/wrong-unsat-e5989275";

/// A workspace with the file `a.smt2` and the finding `FINDING`, which both fail only on the old Z3.
fn fixed_bug() -> tempfile::TempDir {
    let folder = workspace(&[("a.smt2", WRONG_UNSAT)]);
    copy_into("smt", folder.path());
    fs::write(folder.path().join(FINDING).join("repro.smt2"), WRONG_UNSAT).unwrap();
    folder
}

#[test]
fn bisect_tells_which_releases_fail_and_records_it() {
    let folder = fixed_bug();
    let dir = folder.path();
    for subject in ["a.smt2", FINDING] {
        let ran = squall(dir, &format!("bisect {subject} {OLD_Z3} cmd:true {NEW_Z3}"));
        ran.shows(0, &[&format!("went between {OLD_Z3} and {NEW_Z3}")]);
        assert_eq!(
            ran.out,
            format!("{OLD_Z3}: fails\ncmd:true: undecided\n{NEW_Z3}: passes\n")
        );
    }
    assert_eq!(
        record(&dir.join(FINDING))["releases"][2]["result"],
        "passes"
    );
    squall(dir, &format!("report {FINDING}")).shows(
        0,
        &[
            "# wrong-unsat: ",
            "Since: `4.8.7 or earlier; gone in 4.16.0`",
            "passes    4.16.0",
        ],
    );
    squall(dir, "bisect a.smt2 cmd:true").shows(3, &["no release gave a verdict"]);
    squall(dir, &format!("bisect out {OLD_Z3}")).shows(2, &["one finding's folder"]);
}

#[test]
fn an_exported_test_fails_on_the_faulty_release_and_passes_on_a_later_one() {
    let folder = fixed_bug();
    let dir = folder.path();
    let export = |format| {
        squall(
            dir,
            &format!("export {FINDING} --format {format} -o {format}"),
        )
    };
    let read = |file: &str| fs::read_to_string(dir.join(file)).unwrap();
    let answer = |solver: &str, file: &str| {
        let output = Command::new(dir.join(solver)).arg(dir.join(file)).output();
        String::from_utf8(output.unwrap().stdout).unwrap()
    };
    export("z3test").shows(0, &["see that the test fails there"]);
    let expected = read("z3test/wrong-unsat-e5989275.expected.out");
    assert_ne!(
        answer("old/bin/z3", "z3test/wrong-unsat-e5989275.smt2"),
        expected
    );
    assert_eq!(
        answer("new/bin/z3", "z3test/wrong-unsat-e5989275.smt2"),
        expected
    );

    export("cvc5").shows(0, &[]);
    assert!(read("cvc5/wrong-unsat-e5989275.smt2").starts_with("; EXPECT: sat\n"));
    export("bitwuzla").shows(0, &[]);
    assert!(
        read("bitwuzla/wrong-unsat-e5989275.smt2")
            .ends_with("(set-info :status sat)\n(check-sat)\n")
    );
    export("c").shows(0, &["c/wrong-unsat-e5989275.c"]);
    export("mobical").shows(2, &["it has no repro.mobical"]);

    fs::write(dir.join("c/wrong-unsat-e5989275.c"), "edited").unwrap();
    export("c").shows(2, &["exists already"]);
    assert_eq!(read("c/wrong-unsat-e5989275.c"), "edited");

    let needs_api = format!("; squall version 1\n; squall engine simple\n{WRONG_UNSAT}");
    fs::write(dir.join(FINDING).join("repro.smt2"), needs_api).unwrap();
    export("z3test").shows(2, &["text cannot say `; squall engine simple`"]);
}

#[test]
fn one_finding_is_checked_and_finished_by_its_folder() {
    let folder = copy_of("sat");
    let dir = folder.path();
    let finding = "out/findings/wrong-value-a9ca855f";
    let still_fails = "wrong-value-a9ca855f: still fails\n";
    assert_eq!(
        squall(dir, &format!("check {finding}")).shows(1, &[]).out,
        still_fails
    );
    let finished = squall(dir, &format!("reduce {finding}"));
    assert_eq!(finished.shows(0, &["done"]).out.lines().count(), 1);

    fs::rename(dir.join(finding), dir.join("wrong-value-a9ca855f")).unwrap();
    assert_eq!(
        squall(dir, "check wrong-value-a9ca855f").shows(1, &[]).out,
        still_fails
    );
    squall(dir, "reduce wrong-value-a9ca855f").shows(2, &["outside its campaign"]);
}
