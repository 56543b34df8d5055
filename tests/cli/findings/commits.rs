//! `squall bisect --git` on a solver with a build command. `make test-gate` covers a built-in solver.

use super::{ABORTS, FUZZ, SOUND, only_finding, record, workspace};
use crate::squall;
use std::path::Path;
use std::process::Command;

/// The commit `brings` makes the solver abort, `breaks` does not build, and `fixes` mends the solver.
const HISTORY: &str = r#"
git init -q solver && cd solver
commit() {
    git add --all && git -c user.name=test -c user.email=test commit -q --allow-empty -m "$1" && git tag "$1"
}
printf 'solver: solver.sh\n\tsh -n solver.sh\n\tinstall solver.sh solver\n' >Makefile
cp ../sound.sh solver.sh
for name in first second; do commit $name; done
cp ../aborts.sh solver.sh
commit brings
commit third
echo 'if' >>solver.sh
commit breaks
cp ../aborts.sh solver.sh
for name in fourth fifth sixth; do commit $name; done
cp ../sound.sh solver.sh
commit fixes
commit last
echo '# not committed' >>solver.sh
"#;

fn shell(dir: &Path, script: &str) -> String {
    let mut shell = Command::new("sh");
    let output = shell
        .args(["-ec", script])
        .current_dir(dir)
        .output()
        .unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}

fn with_history() -> tempfile::TempDir {
    let folder = workspace(&[("aborts.sh", ABORTS), ("sound.sh", SOUND)]);
    shell(folder.path(), HISTORY);
    folder
}

#[test]
fn the_commits_that_brought_and_fixed_a_finding_are_found_and_the_checkout_is_only_read() {
    let folder = with_history();
    let dir = folder.path();
    squall(dir, &format!("fuzz cmd:./aborts.sh {FUZZ} --seed 1")).shows(1, &["crash"]);
    let finding = only_finding(&dir.join("squall-out"));
    let checkout = || shell(dir, "find solver -printf '%p %T@ %s\\n' | sort");
    let before = checkout();
    let bisect = |ends: &str| {
        let words = format!(
            "bisect {} --git solver {ends} --build make cmd:./solver",
            finding.display()
        );
        squall(dir, &words)
    };
    let id = |tag: &str| {
        shell(dir, &format!("git -C solver rev-parse {tag}"))
            .trim()
            .to_string()
    };

    let brought = format!("brought by {} (brings)", id("brings"));
    let ran = bisect("--good first --bad fifth");
    ran.shows(0, &[&format!("{}: passes", &id("first")[..12])]);
    assert_eq!(ran.out.lines().last().unwrap(), brought);
    assert_eq!(record(&finding)["commit"]["commits"][0]["id"], id("brings"));
    assert!(
        std::fs::read_to_string(finding.join("report.md"))
            .unwrap()
            .contains(&id("brings"))
    );

    let fixed = format!("fixed by {} (fixes)", id("fixes"));
    let skipped = format!("{}: undecided", &id("breaks")[..12]);
    bisect("--good last --bad third").shows(0, &[&fixed]);
    bisect("--good first --bad breaks")
        .shows(3, &[&skipped, "It does not build", "gives no verdict"]);
    bisect("--good first").shows(3, &["the input passes on both"]);
    assert_eq!(record(&finding)["commit"]["change"], "fixed");
    assert_eq!(checkout(), before);
}

#[test]
fn mistakes_are_named_before_any_build() {
    let folder = with_history();
    let dir = folder.path();
    std::fs::write(dir.join("a.cnf"), "p cnf 1 1\n1 0\n").unwrap();
    for (words, message) in [
        ("a.cnf --git missing --good first", "missing"),
        (
            "a.cnf --git solver --good nowhere",
            "solver has no commit nowhere",
        ),
        (
            "a.cnf --git solver --good last",
            "--good and --bad are both",
        ),
        ("b.cnf --git solver --good first", "b.cnf"),
        (
            "a.cnf --git solver --good first",
            "give --build and a TARGET",
        ),
        ("a.cnf --git solver --good first cmd:./solver", "or neither"),
        ("a.cnf --git solver", "--good"),
    ] {
        let ran = squall(dir, &format!("bisect {words}"));
        assert_eq!(ran.shows(2, &[message]).out, "");
    }
}
