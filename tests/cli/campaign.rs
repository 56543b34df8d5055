use crate::{command, folder, names, squall, stats};
use rustix::process::{Pid, Signal, kill_process};
use serde_json::Value;
use std::io::{BufRead, BufReader};
use std::process::Stdio;

const FUZZ: &str = "fuzz cadical --jobs 1 --seed 1 --options none --timeout 30s";

#[test]
fn counts_its_work_and_resumes() {
    let folder = folder(&[]);
    let out = folder.path().join("squall-out");
    let ran = squall(folder.path(), &format!("{FUZZ} --runs 150"));
    assert!(ran.status <= 1 && ran.out.contains("edges"), "{}", ran.err);
    let (first, entries) = (stats(&out), names(&out.join("corpus")));
    let number = |value: &Value| value.as_u64().unwrap();
    let answers = ["sat", "unsat", "unknown"].map(|answer| number(&first["answers"][answer]));
    assert_eq!(
        (number(&first["tests"]), number(&first["checks"])),
        (150, answers.iter().sum())
    );
    assert!(answers[0] > 0 && answers[1] > 0 && number(&first["edges"]) > 1000);
    assert_eq!(first["internal_errors"], serde_json::json!({}));

    assert!(squall(folder.path(), &format!("{FUZZ} --runs 5")).status <= 1);
    let second = stats(&out);
    assert!(number(&second["tests"]) == 155 && number(&second["edges"]) >= number(&first["edges"]));
    assert!(
        entries
            .iter()
            .all(|name| out.join("corpus").join(name).exists())
    );
}

#[test]
fn a_seed_and_a_number_of_runs_repeat_every_entry_and_its_standing() {
    let folder = folder(&[]);
    let journal = |out: &str| {
        squall(folder.path(), &format!("{FUZZ} --runs 400 --out {out}"));
        let workers = folder.path().join(out).join("workers");
        let text = std::fs::read_to_string(
            workers.join(
                names(&workers)
                    .iter()
                    .find(|name| name.ends_with(".jsonl"))
                    .unwrap(),
            ),
        );
        Vec::from_iter(
            text.unwrap()
                .lines()
                .filter(|line| line.contains("kept"))
                .map(String::from),
        )
    };
    let first = journal("a");
    assert!(first.len() > 20 && first == journal("another"));
}

#[test]
fn only_the_named_sources_run() {
    let folder = folder(&[]);
    squall(
        folder.path(),
        &format!("{FUZZ} --runs 60 --only cnfuzz,literals"),
    );
    let sources = stats(&folder.path().join("squall-out"))["sources"]
        .as_object()
        .unwrap()
        .clone();
    assert_eq!(Vec::from_iter(sources.keys()), ["cnfuzz", "literals"]);
    assert_eq!(
        squall(folder.path(), &format!("{FUZZ} --only storm")).status,
        2
    );
}

#[test]
fn only_a_finding_outside_the_known_list_fails_the_job() {
    let folder = folder(&[(
        "out/squall.json",
        r#"{"format": 1, "target": "cadical", "family": "sat"}"#,
    )]);
    std::fs::create_dir(folder.path().join("out/corpus")).unwrap();
    let run = |name: &str, flags: &str| {
        // A new name makes it run again.
        let bug = include_str!("../../corpus/bugs/cadical/empty-constraint-segv.trace");
        std::fs::write(folder.path().join("out/corpus").join(name), bug).unwrap();
        let status = squall(
            folder.path(),
            &format!("{FUZZ} --out out --runs 2 --only 3satgen {flags}"),
        )
        .status;
        (
            status,
            ["junit.xml", "summary.md"]
                .map(|file| std::fs::read_to_string(folder.path().join("out").join(file)).unwrap()),
        )
    };
    let (status, [junit, summary]) = run("a.trace", "");
    assert!(
        status == 1 && junit.contains(r#"failures="1""#) && summary.contains("1 new finding"),
        "{junit}"
    );
    std::fs::write(
        folder.path().join("known"),
        names(&folder.path().join("out/findings")).join("\n"),
    )
    .unwrap();
    let (status, [junit, summary]) = run("b.trace", "--known known");
    assert!(
        status == 0
            && junit.contains(r#"failures="0" errors="0" skipped="1""#)
            && summary.contains("- known: "),
        "{junit}"
    );
}

#[test]
fn a_bad_seed_is_skipped_with_its_reason_and_counted() {
    let folder = folder(&[
        ("seeds/good.cnf", "p cnf 2 1\n1 2 0\n"),
        ("seeds/bad.cnf", "p cnf 2 1\n1 x 0\n"),
    ]);
    let ran = squall(folder.path(), &format!("{FUZZ} --runs 40 --seeds seeds"));
    let stats = stats(&folder.path().join("squall-out"));
    assert!(
        stats["seeds_used"] == 1 && stats["seeds_skipped"] == 1 && ran.out.contains("bad.cnf:2: "),
        "{}",
        ran.out
    );
}

#[test]
fn a_path_without_a_usable_seed_is_refused() {
    let folder = folder(&[("bad/a.cnf", "p cnf 2 1\n1 x 0\n"), ("other/notes.txt", "")]);
    for path in ["bad", "other", "missing"] {
        let ran = squall(folder.path(), &format!("{FUZZ} --runs 5 --seeds {path}"));
        assert!(ran.status == 2 && ran.err.contains(path), "{}", ran.err);
    }
    assert!(!folder.path().join("squall-out").exists());
}

#[test]
fn a_folder_that_is_not_this_campaigns_is_refused_untouched() {
    let folder = folder(&[
        ("unrelated/thesis.tex", ""),
        ("hidden/.tmp-notes", ""),
        (
            "foreign/squall.json",
            r#"{"format": 1, "target": "z3", "family": "smt"}"#,
        ),
        ("newer/squall.json", r#"{"format": 2}"#),
    ]);
    for (out, reason) in [
        ("unrelated", "thesis.tex"),
        ("hidden", ".tmp-notes"),
        ("foreign", "belongs to z3"),
        ("newer", "newer Squall"),
    ] {
        let ran = squall(folder.path(), &format!("{FUZZ} --runs 5 --out {out}"));
        assert!(ran.status == 2 && ran.err.contains(reason), "{}", ran.err);
        assert_eq!(names(&folder.path().join(out)).len(), 1);
    }
}

#[test]
fn a_damaged_entry_is_set_aside_and_named() {
    let manifest = r#"{"format": 1, "target": "cadical", "family": "sat"}"#;
    let folder = folder(&[
        ("out/squall.json", manifest),
        ("out/corpus/torn.cnf", "p cnf 2 1\n1 \0\0"),
    ]);
    let ran = squall(folder.path(), &format!("{FUZZ} --runs 40 --out out"));
    assert!(
        ran.out.contains("torn.cnf") && folder.path().join("out/aside/damaged/torn.cnf").exists(),
        "{}",
        ran.out
    );
}

#[test]
fn a_campaign_that_ran_no_test_could_not_test() {
    assert_eq!(
        squall(folder(&[]).path(), &format!("{FUZZ} --runs 0")).status,
        3
    );
}

#[test]
fn a_signal_ends_it_with_a_summary() {
    let folder = folder(&[]);
    let mut child = command(folder.path(), FUZZ)
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let mut status = BufReader::new(child.stderr.take().unwrap()).lines();
    assert!(
        status.any(
            |line| line.is_ok_and(|line| line.contains(" tests") && !line.contains(" 0 tests"))
        )
    );
    kill_process(Pid::from_child(&child), Signal::TERM).unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(
        output.status.code().unwrap() <= 1
            && String::from_utf8_lossy(&output.stdout).contains("answers")
    );
}
