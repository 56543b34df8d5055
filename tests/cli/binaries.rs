//! Campaigns on `cmd:` targets. Each solver is a shell script around PicoSAT or Z3.

use crate::{folder, names, squall};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

const FUZZ: &str = "fuzz cmd:./solver --seed 1 --jobs 1 --timeout 1s";

/// Holds for most generated formulas, and for none of the probe's.
const IS_LONG: &str = r#"[ $(wc -l <"$1") -gt 12 ]"#;

/// A new folder with these files, and with `script` as the executable `solver`.
fn with_solver(script: &str, files: &[(&str, &str)]) -> tempfile::TempDir {
    let script = format!("#!/bin/sh\n{script}\n");
    let folder = folder(&[files, &[("solver", &script)]].concat());
    let executable = std::fs::Permissions::from_mode(0o755);
    std::fs::set_permissions(folder.path().join("solver"), executable).unwrap();
    folder
}

/// The text of a file of the first finding.
fn finding_file(folder: &Path, name: &str) -> String {
    let findings = folder.join("squall-out/findings");
    let first = names(&findings).into_iter().find(|id| !id.starts_with('.'));
    std::fs::read_to_string(findings.join(first.unwrap()).join(name)).unwrap()
}

#[test]
fn an_early_end_on_valid_dimacs_is_a_crash_whatever_the_solver_prints() {
    for (fault, title) in [
        ("echo 'c time limit: none'; kill -ABRT $$", "SIGABRT"),
        (
            "echo 'fatal error: broken' >&2; exit 1",
            "fatal error: broken",
        ),
        ("exit 0", "exit status 0"),
    ] {
        let script = format!("if {IS_LONG}; then {fault}; fi; exec picosat \"$1\"");
        let folder = with_solver(&script, &[]);
        squall(folder.path(), &format!("{FUZZ} --runs 8")).shows(1, &[title]);
    }
}

#[test]
fn a_wrong_answer_before_a_hang_is_judged() {
    let script = "if grep -qx 'p cnf 3 1' \"$1\"; then echo s UNSATISFIABLE; exec sleep 600; fi; exec picosat \"$1\"";
    let folder = with_solver(script, &[("a.cnf", "p cnf 3 1\n3 0\n")]);
    let ran = squall(
        folder.path(),
        "check a.cnf --target cmd:./solver --timeout 3s",
    );
    ran.shows(1, &["failure: wrong-unsat"]);
}

#[test]
fn a_solver_that_answers_and_never_exits_is_told_so() {
    let folder = with_solver("picosat \"$1\"; exec sleep 600", &[]);
    let ran = squall(folder.path(), &format!("{FUZZ} --runs 8"));
    ran.shows(3, &["it answered, but did not exit"]);
}

#[test]
fn a_sound_solver_with_its_own_form_of_models_passes_and_the_form_is_named() {
    for (filter, note) in [
        (
            "s/^s SATISFIABLE/SAT/;s/^s UNSATISFIABLE/UNSAT/;s/^v //",
            "as bare numbers",
        ),
        ("/^v/s/ -[0-9]*//g", "only the true variables"),
        (
            "/^v/{s/ 0$//;s/ -[0-9]*/0/g;s/ [0-9]/1/g;s/^v/v 1/}",
            "that Squall cannot read",
        ),
    ] {
        let folder = with_solver(&format!("picosat \"$1\" | sed '{filter}'"), &[]);
        squall(folder.path(), &format!("{FUZZ} --runs 15")).shows(0, &[note]);
    }
}

/// Takes the options `elim` and `mode`, and aborts on a long formula under `-elim 0`.
const FAULTY_UNDER_AN_OPTION: &str = r#"
while [ $# -gt 1 ]; do
  case $1 in -elim) elim=$2 ;; -mode) ;; *) echo "unknown option $1" >&2; exit 1 ;; esac
  shift 2
done
if [ "$elim" = 0 ] && [ $(wc -l <"$1") -gt 3 ]; then kill -ABRT $$; fi
exec picosat "$1""#;

#[test]
fn an_option_table_finds_a_fault_and_the_campaign_keeps_the_table() {
    let table = "spelling -NAME VALUE\nelim 0 1 1\nmode fast slow\nmisspelt 0 1 9\n";
    let folder = with_solver(FAULTY_UNDER_AN_OPTION, &[("table", table)]);
    let path = folder.path();
    let blind = squall(path, &format!("{FUZZ} --runs 20 --only cnfuzz --out blind"));
    blind.shows(0, &["--option-table"]);

    let ran = squall(
        path,
        &format!("{FUZZ} --runs 30 --only cnfuzz --option-table table"),
    );
    ran.shows(1, &["left out: misspelt"]);
    std::fs::remove_file(path.join("table")).unwrap();
    squall(path, "reduce squall-out").shows(0, &["done"]);
    assert!(finding_file(path, "repro.sh").contains(r#""$@" -elim 0 "$work/input.cnf""#));
    squall(path, "check squall-out").shows(1, &["still fails"]);
    squall(path, &format!("{FUZZ} --runs 30 --only cnfuzz")).shows(1, &["left out: misspelt"]);

    let fixed = FAULTY_UNDER_AN_OPTION.replace("kill -ABRT $$", ":");
    std::fs::write(path.join("solver"), format!("#!/bin/sh{fixed}")).unwrap();
    squall(path, "check squall-out").shows(0, &["fixed"]);
}

#[test]
fn options_that_a_solver_refuses_together_are_no_crash() {
    let script = r#"case "$*" in *--a=1*--b=1*) echo 'not both' >&2; exit 1 ;; esac
        for input; do :; done; exec picosat "$input""#;
    let input = "c squall version 1\nc squall set a 1\nc squall set b 1\np cnf 1 1\n1 0\n";
    let folder = with_solver(script, &[("table", "a 0 0 1\nb 0 0 1"), ("a.cnf", input)]);
    let ran = squall(
        folder.path(),
        "check a.cnf --target cmd:./solver --option-table table",
    );
    ran.shows(3, &["not both"]);
}

#[test]
fn an_smt_binary_gets_the_options_of_its_table_as_arguments() {
    let script = r#"if [ "$1" = auto_config=false ]; then kill -SEGV $$; fi; exec z3 "$@""#;
    let table = "spelling NAME=VALUE\nauto_config true false";
    let input = "(set-option :auto_config false)(declare-const p Bool)(assert p)(check-sat)";
    let folder = with_solver(script, &[("table", table), ("a.smt2", input)]);
    let ran = squall(
        folder.path(),
        "check a.smt2 --target cmd:./solver --option-table table",
    );
    ran.shows(1, &["failure: crash"]);
}

#[test]
fn a_table_of_no_use_is_refused() {
    let files = [
        ("bad", "elim 0 1 1\nprobe 0 1\n"),
        ("foreign", "other 0 1 1"),
    ];
    let folder = with_solver(FAULTY_UNDER_AN_OPTION, &files);
    for (words, status, reason) in [
        ("cmd:./solver --option-table bad", 2, "bad:2: expected"),
        ("cmd:./solver --option-table missing", 2, "missing"),
        ("cadical --option-table foreign", 2, "for a cmd: target"),
        (
            "cmd:./solver --option-table foreign",
            3,
            "unknown option --other=1",
        ),
    ] {
        squall(folder.path(), &format!("fuzz {words} --runs 1")).shows(status, &[reason]);
    }
}

#[test]
fn a_proof_that_is_too_long_to_check_is_named_and_is_no_strict_pass() {
    let script = r#"cadical "$1" "$2"; status=$?
        if grep -q 99 "$1"; then truncate --size=50M "$2"; fi; exit $status"#;
    let files = [
        ("short.cnf", "p cnf 1 2\n1 0\n-1 0\n"),
        ("long.cnf", "p cnf 99 2\n99 0\n-99 0\n"),
    ];
    let folder = with_solver(script, &files);
    let status = |words| {
        let mut check = crate::command(folder.path(), &format!("check {words} --target"));
        let ran = check.arg("cmd:./solver {input} {proof}").output().unwrap();
        let warns = String::from_utf8_lossy(&ran.stderr).contains("too long to be checked");
        (ran.status.code(), warns)
    };
    assert_eq!(status("short.cnf --strict"), (Some(0), false));
    assert_eq!(status("long.cnf"), (Some(0), true));
    assert_eq!(status("long.cnf --strict"), (Some(3), true));
}
