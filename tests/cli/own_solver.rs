//! Campaigns on a solver of the user's own: an instrumented library, a focus on a change, a binary.

use crate::{command, folder, squall, stats};
use serde_json::json;
use std::path::Path;
use std::process::Command;

const FUZZ: &str = "--jobs 1 --seed 1 --options none --timeout 30s";

/// An IPASIR library that calls every formula unsatisfiable. The numbers of its lines matter.
const LIBRARY: &str = "volatile int sink, never;
const char *ipasir_signature(void) { return \"toy-1\"; }
void *ipasir_init(void) { return (void *) &sink; }
void ipasir_add(void *s, int lit) {
  sink = lit;
  if (never)
    sink = 7;
}
int ipasir_solve(void *s) { return 20; }
int ipasir_val(void *s, int lit) { return 0; }
int ipasir_failed(void *s, int lit) { return 1; }
void ipasir_release(void *s) {}
void ipasir_assume(void *s, int lit) {}
void ipasir_set_terminate(void *s, void *state, void *stop) {}
";

fn compile(folder: &Path, flags: &str, library: &str) {
    let mut clang = Command::new(env!("SQUALL_CXX"));
    clang
        .args([
            "-x",
            "c",
            "-O1",
            "-shared",
            "-fPIC",
            "-nostdlib++",
            "src/toy.c",
            "-o",
            library,
        ])
        .args(flags.split_whitespace());
    assert!(clang.current_dir(folder).status().unwrap().success());
}

#[test]
fn a_library_built_with_the_flags_gives_feedback_and_says_which_changed_lines_ran() {
    let diff = "--- a/src/toy.c\n+++ b/src/toy.c\n@@ -4,0 +5,3 @@\n+a\n+b\n+c\n+++ b/NEWS\n@@ -0,0 +1 @@\n+news\n";
    let folder = folder(&[("src/toy.c", LIBRARY), ("change.diff", diff)]);
    let path = folder.path();
    compile(path, &squall(path, "flags").out, "toy.so");
    // The second run resumes the first.
    for _ in 0..2 {
        let ran = squall(
            path,
            &format!("fuzz ipasir:./toy.so {FUZZ} --runs 5 --focus change.diff"),
        );
        assert!(
            ran.status == 1
                && ran.out.contains("src/toy.c: lines reached: 5-6; never: 7")
                && ran
                    .out
                    .contains("Judged tests ran 2 of the 3 focused line(s)")
                && ran.err.contains("NEWS"),
            "{}{}",
            ran.out,
            ran.err
        );
    }
    let stats = stats(&path.join("squall-out"));
    assert!(stats["edges"].as_u64() > Some(2) && stats["focus"][0]["never"] == json!([7]));

    compile(path, "", "blind.so");
    let blind = squall(
        path,
        &format!("fuzz ipasir:./blind.so {FUZZ} --runs 5 --out b"),
    );
    assert!(
        blind.status == 1 && blind.out.contains("fuzzed blind"),
        "{}{}",
        blind.out,
        blind.err
    );
    let refused = squall(path, "fuzz ipasir:./blind.so --focus toy.c --out c");
    assert!(
        refused.status == 2 && refused.err.contains("squall flags"),
        "{}",
        refused.err
    );
}

#[test]
fn a_focus_steers_the_search_and_a_path_without_code_is_refused() {
    let folder = folder(&[]);
    let reached = |seed: u32, focus: &str| {
        let out = format!("out{seed}-{}", focus.len());
        squall(
            folder.path(),
            &format!(
                "fuzz cadical --jobs 1 --seed {seed} --timeout 30s --runs 400 --out {out} {focus}"
            ),
        );
        let table = squall(folder.path(), &format!("report {out} --files"))
            .shows(0, &[])
            .out
            .clone();
        let row = table
            .lines()
            .find(|row| row.ends_with("src/cover.cpp"))
            .unwrap();
        row.split_whitespace()
            .next()
            .unwrap()
            .parse::<u32>()
            .unwrap()
    };
    let [focused, plain] = ["--focus cover.cpp", ""]
        .map(|focus| (1..=3).map(|seed| reached(seed, focus)).sum::<u32>());
    assert!(focused > plain, "{focused} {plain}");
    let ran = squall(folder.path(), "fuzz cadical --focus src/nothing.cpp");
    assert!(
        ran.status == 2 && ran.err.contains("src/nothing.cpp"),
        "{}",
        ran.err
    );
}

#[test]
fn a_binary_borrows_a_corpus_and_gets_its_own_language() {
    let folder = folder(&[]);
    squall(
        folder.path(),
        &format!("fuzz cadical {FUZZ} --runs 20 --out grown"),
    );
    let ran = squall(
        folder.path(),
        &format!("fuzz cmd:picosat {FUZZ} --runs 10 --seeds grown --against cadical"),
    );
    let stats = stats(&folder.path().join("squall-out"));
    assert!(
        ran.status == 0 && stats["seeds_used"].as_u64() > Some(5) && stats["unchecked"] == 0,
        "{}{}",
        ran.out,
        ran.err
    );
}

#[test]
fn a_command_of_no_use_cannot_be_tested() {
    let folder = folder(&[("my-solver", "")]);
    for (line, status, reason) in [
        ("./missing", 3, "cannot start `./missing`"),
        ("my-solver", 3, "write cmd:./my-solver"),
        ("true", 3, "having said nothing"),
        ("sh -c 'echo no licence >&2; exit 4'", 3, "no licence"),
        ("'open", 2, "open quote"),
    ] {
        let output = command(folder.path(), "fuzz")
            .arg(format!("cmd:{line}"))
            .output()
            .unwrap();
        let said = String::from_utf8_lossy(&output.stderr);
        assert!(
            output.status.code() == Some(status) && said.contains(reason),
            "{line}: {said}"
        );
    }
    assert!(!folder.path().join("squall-out").exists());
}

#[test]
fn a_target_takes_options_that_it_has() {
    let folder = folder(&[("a.cnf", "p cnf 1 1\n1 0\n")]);
    assert_eq!(
        squall(folder.path(), "check a.cnf --target cadical,elim=0")
            .shows(0, &[])
            .out,
        "sat\n"
    );
    for (target, status) in [
        ("cadical,elimm=0", 3),
        ("cadical,elim=9", 3),
        ("cadical,elim", 2),
    ] {
        let ran = squall(folder.path(), &format!("check a.cnf --target {target}"));
        assert!(
            ran.status == status && ran.err.contains("elim"),
            "{target}: {}",
            ran.err
        );
    }
}
