//! Planted faults in a sanitized library, which `make test-asan` runs.

use crate::{folder, names, squall, stats};
use serde_json::Value;
use std::path::Path;
use std::process::Command;

/// The findings of a campaign on the solver with this fault. Only the second of its seeds strikes it.
fn findings(fault: &str) -> (tempfile::TempDir, Vec<Value>) {
    let folder = folder(&[
        ("planted.c", include_str!("../data/planted.c")),
        ("seeds/a.cnf", "p cnf 2 2\n1 2 0\n-1 2 0\n"),
        (
            "seeds/b.cnf",
            "p cnf 9 5\n1 2 0\n7 8 9 0\n3 -5 0\n-1 4 6 0\n-7 -2 0\n",
        ),
        ("seeds/c.cnf", "p cnf 2 2\n1 0\n-1 0\n"),
    ]);
    let mut compiler = Command::new(env!("SQUALL_CC"));
    compiler
        .args(squall(folder.path(), "flags").out.split_whitespace())
        .arg(format!("-D{fault}"))
        .current_dir(&folder);
    assert!(
        compiler
            .args(["-shared", "-fPIC", "planted.c", "-o", "planted.so"])
            .status()
            .unwrap()
            .success()
    );
    let ran = squall(
        folder.path(),
        "fuzz ipasir:./planted.so --seeds seeds --only literals --runs 3 --jobs 1 --seed 1",
    );
    let root = folder.path().join("squall-out/findings");
    let read = |id: &String| {
        serde_json::from_slice(&std::fs::read(root.join(id).join("finding.json")).unwrap()).unwrap()
    };
    let findings = Vec::from_iter(names(&root).iter().map(read));
    assert_eq!(
        ran.status,
        i32::from(!findings.is_empty()),
        "{}{}",
        ran.out,
        ran.err
    );
    (folder, findings)
}

fn assert_caught(fault: &str, key: &str) {
    let (folder, findings) = findings(fault);
    let [finding] = &findings[..] else {
        panic!("{findings:?}")
    };
    assert!(
        finding["key"] == key && finding["count"] == 1 && finding["reduced"] == true,
        "{finding}"
    );
    assert!(
        finding["failure"]["detail"]
            .as_str()
            .unwrap()
            .contains("planted.c:"),
        "{finding}"
    );
    assert!(
        finding["reproducers"]
            .as_array()
            .unwrap()
            .iter()
            .all(|run| run["reproduces"] == true),
        "{finding}"
    );
    let text = |input: &str| {
        let place = Path::new("squall-out/findings").join(finding["id"].as_str().unwrap());
        std::fs::read_to_string(
            folder
                .path()
                .join(place)
                .join(finding[input]["file"].as_str().unwrap()),
        )
        .unwrap()
    };
    assert!(
        text("original").contains("7 8 9 0")
            && !text("repro").contains("7 8 9 0")
            && text("repro").contains("3 -5")
    );
}

#[test]
fn a_use_after_free_is_caught() {
    assert_caught("USE_AFTER_FREE", "sanitizer: heap-use-after-free in learn");
}

#[test]
fn an_overflow_is_caught() {
    assert_caught("OVERFLOW", "sanitizer: heap-buffer-overflow in learn");
}

#[test]
fn undefined_behaviour_is_caught() {
    assert_caught("UNDEFINED", "sanitizer: signed integer overflow in learn");
}

#[test]
fn a_leak_is_pinned_on_its_test() {
    assert_caught("LEAK", "sanitizer: leak in learn");
}

#[test]
fn a_sound_solver_gives_no_report() {
    let (folder, findings) = findings("NOTHING");
    assert!(findings.is_empty() && stats(&folder.path().join("squall-out"))["checks"] == 3);
}

#[test]
fn the_recorded_reports_on_cadical_still_show() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let mut inputs = names(&root.join("corpus/bugs/cadical"));
    inputs.retain(|name| name.starts_with("sanitizer-"));
    assert!(!inputs.is_empty());
    for name in inputs {
        let check = format!("check corpus/bugs/cadical/{name} --known known/cadical.txt");
        squall(root, &check).shows(0, &["failure: sanitizer"]);
    }
}
