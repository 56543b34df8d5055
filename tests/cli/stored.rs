//! Directories that release 0.1.0 (commit 71512f3) wrote must open, report, replay and resume.
//!
//! They are in tests/data/stored, without the files that `squall report` writes and with `/build` in place of the
//! paths of their machine. `smt` and `perf` ran on Z3 4.8.7 as `./libz3.so`, and `sat` on the built-in CaDiCaL.

use crate::{folder, names, squall, stats};
use std::fs;
use std::path::Path;
use std::process::Command;

/// Copies a stored directory to `out` in `dir`, and links the library that it names.
pub fn copy_into(name: &str, dir: &Path) {
    let stored = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/data/stored");
    let mut copy = Command::new("cp");
    copy.arg("-r").arg(stored.join(name)).arg(dir.join("out"));
    assert!(copy.status().unwrap().success());
    let library = concat!(env!("SQUALL_CACHE_DIR"), "/tools/z3-4.8.7/z3/lib/libz3.so");
    std::os::unix::fs::symlink(library, dir.join("libz3.so")).unwrap();
}

pub fn copy_of(name: &str) -> tempfile::TempDir {
    let folder = folder(&[]);
    copy_into(name, folder.path());
    folder
}

/// `ids` are the findings in the order of their importance. `fuzz` resumes the campaign for four tests.
fn opens_reports_replays_and_resumes(name: &str, ids: &[&str], fuzz: &str) {
    let folder = copy_of(name);
    let dir = folder.path();
    let out = dir.join("out");
    let before = stats(&out);
    let corpus = names(&out.join("corpus"));

    let status = squall(dir, "status out --json");
    let now: serde_json::Value = serde_json::from_str(&status.shows(0, &[]).out).unwrap();
    assert_eq!(status.err, "");
    for figure in ["tests", "checks", "edges", "corpus", "findings", "failures"] {
        assert_eq!(now[figure], before[figure], "{figure}");
    }

    squall(dir, "report out").shows(0, &[]);
    let page = fs::read_to_string(out.join("report.html")).unwrap();
    assert!(ids.iter().all(|id| page.contains(id)), "{page}");
    let junit = fs::read_to_string(out.join("junit.xml")).unwrap();
    assert!(
        junit.contains(&format!("failures=\"{}\"", ids.len())),
        "{junit}"
    );

    let still_failing = String::from_iter(ids.iter().map(|id| format!("{id}: still fails\n")));
    assert_eq!(squall(dir, "check out").shows(1, &[]).out, still_failing);
    fs::write(dir.join("known"), ids.join("\n")).unwrap();
    squall(dir, "check out --known known").shows(0, &[]);

    let flags = "--out out --runs 4 --jobs 1 --seed 2 --options none --timeout 30s --known known";
    squall(dir, &format!("fuzz {fuzz} {flags}")).shows(0, ids);
    assert!(stats(&out)["tests"].as_u64().unwrap() >= before["tests"].as_u64().unwrap() + 4);
    assert!(
        corpus
            .iter()
            .all(|entry| out.join("corpus").join(entry).exists())
    );
    assert!(!out.join("aside/damaged").exists());
}

#[test]
fn an_smt_campaign() {
    let fuzz = "z3:./libz3.so --logic QF_BV --only layered-bv";
    opens_reports_replays_and_resumes("smt", &["wrong-unsat-e5989275"], fuzz);
}

#[test]
fn a_sat_campaign() {
    let ids = ["wrong-value-a9ca855f", "assertion-58bb6792"];
    opens_reports_replays_and_resumes("sat", &ids, "cadical --only cnfuzz");
}

#[test]
fn a_stored_bug_that_is_met_again_counts_with_its_finding() {
    let folder = copy_of("sat");
    let dir = folder.path();
    let finding = "out/findings/assertion-58bb6792";
    let fuzz = format!(
        "fuzz cadical --out out --runs 2 --jobs 1 --seed 1 --seeds {finding}/original.trace"
    );
    squall(dir, &fuzz).shows(1, &["assertion x2"]);
    assert_eq!(names(&dir.join("out/findings")).len(), 2);
}

#[test]
fn a_search_for_slow_inputs() {
    let folder = copy_of("perf");
    let dir = folder.path();
    squall(dir, "report out").shows(0, &[]);
    let page = fs::read_to_string(dir.join("out/report.html")).unwrap();
    assert!(page.contains("8 tests in"), "{page}");
    squall(dir, "check out").shows(0, &["has no findings"]);
    let solvers = "z3,smt.arith.solver=2:./libz3.so --against z3:./libz3.so";
    let flags = "--logic QF_LIA --runs 4 --jobs 1 --seed 2 --gap inf --out out";
    squall(dir, &format!("perf {solvers} {flags}")).shows(0, &["12 tests"]);
}
