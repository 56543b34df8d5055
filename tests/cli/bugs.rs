//! Every input in corpus/bugs must still fail on its solver, with a key that the solver's list in known/ has.

use crate::{command, names};
use std::path::{Path, PathBuf};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");
const TOOLS: &str = concat!(env!("SQUALL_CACHE_DIR"), "/tools");

/// Some bugs show only when a work limit cancels the solver, and others only without one. A hang is what outlasts
/// its timeout many times over, so it needs a short one; the others get time enough on a busy machine.
fn limits_to_try(name: &str) -> &'static [&'static str] {
    match name.starts_with("hang-") {
        true => &["--work 1 --timeout 100ms"],
        false => &["--work 1 --timeout 20s", "--timeout 20s"],
    }
}

/// Why the input does not count as a known failure of `target`.
fn complaint(path: &Path, target: &str, known: Option<&Path>) -> Option<String> {
    let name = path.file_name()?.to_string_lossy();
    // A hang's key is the function that samples of its stack share, which depends on when they are taken.
    let known = known.filter(|_| !name.starts_with("hang-"));
    for limits in limits_to_try(&name) {
        let mut check = command(Path::new(ROOT), &format!("check {limits}"));
        check.arg(path).args(["--target", target]);
        check.args(known.iter().flat_map(|list| [Path::new("--known"), list]));
        let ran = check.output().unwrap();
        if String::from_utf8_lossy(&ran.stdout).contains("failure: ") {
            let err = String::from_utf8_lossy(&ran.stderr);
            let key = err.lines().last().unwrap_or_default();
            let expected = i32::from(known.is_none());
            return (ran.status.code() != Some(expected))
                .then(|| format!("{name}: no list has its {key}"));
        }
    }
    Some(format!("{name}: it no longer fails"))
}

fn inputs(solver: &str) -> Vec<PathBuf> {
    let folder = Path::new(ROOT).join("corpus/bugs").join(solver);
    names(&folder)
        .iter()
        .map(|name| folder.join(name))
        .collect()
}

/// Whether `squall check` on this build's solver can show the bug.
fn shows_here(path: &Path) -> bool {
    let name = path.file_name().unwrap().to_string_lossy();
    // These need a release or a C compiler.
    let needs_more =
        name.starts_with("old-") || name.starts_with("release-") || name.ends_with(".c");
    let needs_the_binary = path.ends_with("yices/division-by-zero.smt2");
    // The tests have only a released Yices.
    let needs_assertions = ["assertion-472308aa.smt2", "assertion-4b7e863d.smt2"].contains(&&*name);
    !needs_more
        && !needs_the_binary
        && !needs_assertions
        && (cfg!(feature = "asan") || !name.starts_with("sanitizer-"))
}

/// Replays every `parts`-th input of a solver, from number `part` on. Z3 has enough for several threads.
fn replay(solver: &str, target: &str, part: usize, parts: usize) {
    let known = Path::new(ROOT).join(format!("known/{solver}.txt"));
    let mut inputs = inputs(solver);
    inputs.retain(|path| shows_here(path));
    assert!(inputs.len() >= parts);
    let own = inputs.iter().skip(part).step_by(parts);
    let complaints = Vec::from_iter(own.filter_map(|path| complaint(path, target, Some(&known))));
    assert!(complaints.is_empty(), "{}", complaints.join("\n"));
}

#[test]
fn z3_even() {
    replay("z3", "z3", 0, 2);
}

#[test]
fn z3_odd() {
    replay("z3", "z3", 1, 2);
}

#[test]
fn cadical() {
    replay("cadical", "cadical", 0, 1);
}

#[cfg(feature = "kissat")]
#[test]
fn kissat() {
    replay("kissat", "kissat", 0, 1);
}

#[cfg(feature = "bitwuzla")]
#[test]
fn bitwuzla() {
    replay("bitwuzla", "bitwuzla", 0, 1);
}

#[test]
fn depqbf() {
    replay("depqbf", "depqbf", 0, 1);
}

#[test]
fn depqbf_6() {
    replay("depqbf-6", &format!("depqbf:{TOOLS}/libdepqbf-6.so"), 0, 1);
}

#[test]
fn cvc5() {
    let folder = PathBuf::from(format!("{TOOLS}/cvc5-1.4.2/cvc5.libs"));
    let library = names(&folder)
        .into_iter()
        .find(|name| name.starts_with("libcvc5-"));
    replay(
        "cvc5",
        &format!("cvc5:{}", folder.join(library.unwrap()).display()),
        0,
        1,
    );
}

#[test]
fn yices() {
    let library = "yices-2.6.5/yices_solver/lib/libyices.so.2.6.5";
    replay("yices", &format!("yices:{TOOLS}/{library}"), 0, 1);
}

#[test]
fn binaries() {
    let yices = format!("cmd:{TOOLS}/yices-2.6.5/bin/yices-smt2 --incremental");
    let bugs = [
        ("cvc4/array-model.smt2", "cmd:cvc4 --strings-exp"),
        ("yices/division-by-zero.smt2", &yices),
    ];
    for (name, target) in bugs {
        let path = Path::new(ROOT).join("corpus/bugs").join(name);
        assert_eq!(complaint(&path, target, None), None);
    }
}

#[test]
fn newest_release_of_z3() {
    let target = format!("z3:{TOOLS}/reference/z3/lib/libz3.so");
    let known = Path::new(ROOT).join("known/z3.txt");
    let mut inputs = inputs("z3");
    inputs.retain(|path| path.to_string_lossy().contains("/z3/release-"));
    assert!(!inputs.is_empty());
    let complaints = Vec::from_iter(
        inputs
            .iter()
            .filter_map(|path| complaint(path, &target, Some(&known))),
    );
    assert!(complaints.is_empty(), "{}", complaints.join("\n"));
}

#[test]
fn old_releases_of_z3() {
    let bugs = [
        ("old-div-zero.smt2", "4.8.7"),
        ("old-option-after-push.smt2", "4.8.7"),
        ("old-high-byte.smt2", "4.8.10"),
        ("old-soft-cost.smt2", "4.8.10"),
    ];
    let complaints = Vec::from_iter(bugs.iter().filter_map(|(name, release)| {
        let path = Path::new(ROOT).join("corpus/bugs/z3").join(name);
        complaint(
            &path,
            &format!("z3:{TOOLS}/z3-{release}/z3/lib/libz3.so"),
            None,
        )
    }));
    assert!(complaints.is_empty(), "{}", complaints.join("\n"));
}

#[test]
fn what_a_solver_does_not_support_is_no_failure() {
    // The status is 3 if the refusal leaves nothing to judge.
    let mut cases = vec![
        ("lia2card-core.smt2", 0, "support unsat cores through"),
        ("subpaving.smt2 --work 1", 3, "do not support a tactic"),
        ("spacer-check-at-limit.smt2", 3, "support this self-check"),
        ("assumption-in-no-clause.trace --target depqbf", 0, "proved"),
    ];
    if cfg!(feature = "bitwuzla") {
        let words = "constant-array-equality.smt2 --target bitwuzla";
        cases.push((words, 3, "do not support a part"));
    }
    let folder = Path::new(ROOT).join("tests/data/unsupported");
    for (words, status, piece) in cases {
        crate::squall(&folder, &format!("check {words}")).shows(status, &[piece]);
    }
}

#[test]
fn an_option_that_lifts_the_work_limit_causes_no_hang() {
    let with_option = include_str!("../data/unsupported/sweep-to-completion.trace");
    let without = with_option.replace("set sweepcomplete 1\n", "");
    let folder = crate::folder(&[("with.trace", with_option), ("without.trace", &without)]);
    for words in [
        "with.trace",
        "without.trace --target cadical,sweepcomplete=1",
    ] {
        let check = format!("check --work 1 --timeout 100ms {words}");
        crate::squall(folder.path(), &check).shows(0, &["stopped after 100ms"]);
    }
}

#[test]
fn a_page_names_every_input() {
    let page = std::fs::read_to_string(Path::new(ROOT).join("docs/solver-bugs.md")).unwrap();
    for solver in names(&Path::new(ROOT).join("corpus/bugs")) {
        for input in inputs(&solver) {
            let name = input.file_name().unwrap().to_string_lossy();
            assert!(page.contains(&*name), "{}", input.display());
        }
    }
}
