//! One campaign from start to end: its counts, seeds, exit status, damaged files and signals.

use crate::{Ran, command, folder, names, squall, stats};
use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};
use std::fs;
use std::io::{BufRead, BufReader};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::{Child, Stdio};
use std::time::Duration;

const FUZZ: &str = "fuzz cadical --jobs 1 --seed 1 --plain --timeout 30s";

/// PicoSAT, but for an abort on any input of more than twelve lines.
const ABORTS: &str =
    "#!/bin/sh\n[ $(wc -l <\"$1\") -gt 12 ] && kill -ABRT $$\nexec picosat \"$1\"\n";

/// Runs `squall WORDS`, which must end with this exit status.
#[track_caller]
pub fn expect(status: i32, folder: &Path, words: &str) -> Ran {
    let ran = squall(folder, words);
    assert_eq!(ran.status, status, "{words}\n{}{}", ran.out, ran.err);
    ran
}

/// Waits for something that another process does. The limit only keeps a broken test from hanging.
#[track_caller]
pub fn eventually(mut holds: impl FnMut() -> bool) {
    assert!((0..6000).any(|_| {
        std::thread::sleep(Duration::from_millis(20));
        holds()
    }));
}

/// A new folder with these executable files.
pub fn scripts(files: &[(&str, &str)]) -> tempfile::TempDir {
    let folder = folder(files);
    for (name, _) in files {
        fs::set_permissions(folder.path().join(name), PermissionsExt::from_mode(0o755)).unwrap();
    }
    folder
}

#[test]
fn counts_its_work_and_resumes() {
    let folder = folder(&[]);
    let out = folder.path().join("squall-out");
    let ran = squall(folder.path(), &format!("{FUZZ} --runs 60"));
    assert!(ran.status == 0 && ran.out.contains("edges"), "{}", ran.err);
    let first = stats(&out);
    let entries = names(&out.join("corpus"));
    let number = |value: &Value| value.as_u64().unwrap();
    let answers = ["sat", "unsat", "unknown"].map(|answer| number(&first["answers"][answer]));
    assert_eq!(
        (number(&first["tests"]), number(&first["checks"])),
        (60, answers.iter().sum())
    );
    assert!(answers[0] > 0 && answers[1] > 0 && number(&first["edges"]) > 1000);
    assert_eq!(first["internal_errors"], json!({}));

    expect(0, folder.path(), &format!("{FUZZ} --runs 5"));
    let second = stats(&out);
    assert!(number(&second["tests"]) == 65 && number(&second["edges"]) >= number(&first["edges"]));
    assert!(
        entries
            .iter()
            .all(|name| out.join("corpus").join(name).exists())
    );
}

#[test]
fn a_seed_and_a_number_of_runs_repeat_every_entry_and_its_score() {
    let folder = folder(&[]);
    let journal = |out: &str| {
        squall(
            folder.path(),
            &format!(
                "fuzz cadical --jobs 1 --seed 1 --options none --timeout 30s --runs 200 --out {out}"
            ),
        );
        let workers = folder.path().join(out).join("workers");
        let text = fs::read_to_string(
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
    assert!(first.len() > 10 && first == journal("another"));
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
    fs::create_dir(folder.path().join("out/corpus")).unwrap();
    let run = |name: &str, flags: &str| {
        // A new name makes it run again.
        let bug = include_str!("../../corpus/bugs/cadical/empty-constraint-segv.trace");
        fs::write(folder.path().join("out/corpus").join(name), bug).unwrap();
        let status = squall(
            folder.path(),
            &format!("fuzz cadical --jobs 1 --seed 1 --out out --runs 2 --only 3satgen {flags}"),
        )
        .status;
        (
            status,
            ["junit.xml", "summary.md"]
                .map(|file| fs::read_to_string(folder.path().join("out").join(file)).unwrap()),
        )
    };
    let (status, [junit, summary]) = run("a.trace", "");
    assert!(
        status == 1 && junit.contains(r#"failures="1""#) && summary.contains("1 new finding"),
        "{junit}"
    );
    fs::write(
        folder.path().join("known"),
        names(&folder.path().join("out/findings")).join("\n"),
    )
    .unwrap();
    let (status, [junit, summary]) = run("b.trace", "--known known");
    assert!(
        status == 0
            && junit.contains(r#"failures="0""#)
            && junit.contains(r#"skipped="1""#)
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
fn a_campaign_that_is_mostly_rejected_could_not_test_and_says_why() {
    let script = "#!/bin/sh\n[ $(wc -c <\"$1\") -lt 400 ] && exec z3 \"$1\"\necho '(error \"line 7: too large for me\")'\n";
    let folder = scripts(&[("solver", script)]);
    let fuzz =
        "fuzz cmd:./solver --plain --only layered-bv --runs 8 --jobs 1 --seed 1 --timeout 30s";
    let ran = expect(3, folder.path(), fuzz);
    assert!(
        ran.err.contains("no usable answer") && ran.err.contains("too large for me"),
        "{}",
        ran.err
    );
    assert!(!folder.path().join("squall-out/junit.xml").exists());
}

#[test]
fn a_run_that_is_mostly_unknown_could_not_test_but_does_not_spoil_the_next() {
    let script = "#!/bin/sh\n[ $(wc -l <\"$1\") -gt 60 ] && [ ! -e fixed ] && ! mkdir once 2>&- && exec echo s UNKNOWN\nexec picosat \"$1\"\n";
    let folder = scripts(&[("solver", script)]);
    let fuzz = "fuzz cmd:./solver --only 3satgen --jobs 1 --seed 1";
    let ran = expect(3, folder.path(), &format!("{fuzz} --runs 8"));
    assert!(ran.err.contains("answered `unknown`"), "{}", ran.err);
    fs::write(folder.path().join("fixed"), "").unwrap();
    expect(0, folder.path(), &format!("{fuzz} --runs 2"));
}

#[test]
fn a_finding_whose_record_is_lost_is_filed_again() {
    let folder = scripts(&[("solver", ABORTS)]);
    let fuzz = "fuzz cmd:./solver --only 3satgen --runs 3 --jobs 1 --seed 1";
    let findings = folder.path().join("squall-out/findings");
    expect(1, folder.path(), fuzz);
    let [id] = &names(&findings)[..] else {
        panic!()
    };
    fs::remove_file(findings.join(id).join("finding.json")).unwrap();
    assert!(expect(1, folder.path(), fuzz).err.contains(id));
    assert!(findings.join(id).join("finding.json").exists());
    assert!(
        folder
            .path()
            .join("squall-out/aside/damaged")
            .join(id)
            .exists()
    );
}

#[test]
fn a_failing_test_without_a_finding_is_no_pass() {
    // The run that should confirm the abort never ends, and says when it has begun.
    let script = "#!/bin/sh\n[ $(wc -l <\"$1\") -gt 60 ] || exec picosat \"$1\"\n\
        mkdir aborted && kill -ABRT $$\nmkdir confirming\nexec sleep 600\n";
    let folder = scripts(&[("solver", script)]);
    let fuzz = "fuzz cmd:./solver --only 3satgen --jobs 1 --seed 1 --timeout 60s";
    let mut child = command(folder.path(), fuzz);
    let child = child
        .stdout(Stdio::null())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    eventually(|| folder.path().join("confirming").exists());
    kill_process(Pid::from_child(&child), Signal::TERM).unwrap();
    let output = child.wait_with_output().unwrap();
    let err = String::from_utf8_lossy(&output.stderr);
    assert!(
        output.status.code() == Some(3) && err.contains("1 test(s) failed"),
        "{err}"
    );
    assert_eq!(
        names(&folder.path().join("squall-out/aside/unconfirmed")).len(),
        1
    );
}

#[test]
fn damaged_statistics_counts_and_journals_are_set_aside_and_named() {
    let folder = folder(&[]);
    let out = folder.path().join("squall-out");
    let fuzz = format!("{FUZZ} --only cnfuzz --runs 10");
    expect(0, folder.path(), &fuzz);
    let before = stats(&out);
    let journal = names(&out.join("workers"))
        .into_iter()
        .find(|name| name.ends_with(".jsonl"))
        .unwrap();
    let lines = fs::read_to_string(out.join("workers").join(&journal)).unwrap();
    let damage = || {
        fs::write(out.join("stats.json"), "{\"form").unwrap();
        fs::write(out.join("workers/torn.json"), "").unwrap();
        fs::write(
            out.join("workers").join(&journal),
            format!("{{\"kep\n{lines}"),
        )
        .unwrap();
    };
    for words in ["status squall-out --json", "report squall-out", &fuzz] {
        damage();
        let ran = expect(0, folder.path(), words);
        for name in ["stats.json", "torn.json", &journal] {
            assert!(ran.err.contains(name), "{words}: {}", ran.err);
        }
        if let Ok(status) = serde_json::from_str::<Value>(&ran.out) {
            for key in ["tests", "edges", "edges_total", "elapsed_s"] {
                assert_eq!(status[key], before[key]);
            }
        }
    }
    let after = stats(&out);
    assert!(
        after["tests"] == 20 && after["sources"]["corpus"].is_null(),
        "{after}"
    );
    assert_eq!(names(&out.join("aside/damaged")).len(), 7);
    assert!(!expect(0, folder.path(), &fuzz).err.contains("damaged"));
}

#[test]
fn a_resumed_run_goes_on_with_the_seeds_that_have_not_run() {
    let folder = folder(&[]);
    fs::create_dir(folder.path().join("seeds")).unwrap();
    for number in 3..63 {
        let text = format!("p cnf {number} 1\n1 {number} 0\n");
        fs::write(folder.path().join(format!("seeds/{number}.cnf")), text).unwrap();
    }
    let mut used = 0;
    // The folder of seeds moves between the runs.
    for (run, runs) in [40, 40, 200, 40].into_iter().enumerate() {
        let seeds = folder.path().join(format!("seeds{run}"));
        fs::rename(folder.path().join("seeds"), &seeds).unwrap();
        expect(
            0,
            folder.path(),
            &format!("{FUZZ} --only literals --seeds seeds{run} --runs {runs}"),
        );
        fs::rename(&seeds, folder.path().join("seeds")).unwrap();
        let now = stats(&folder.path().join("squall-out"))["seeds_used"]
            .as_u64()
            .unwrap();
        assert!(
            if run < 2 {
                now > used && now < 60
            } else {
                now == 60
            },
            "{run}: {now}"
        );
        used = now;
    }
}

#[test]
fn a_directory_works_from_any_folder_and_after_it_has_moved() {
    let folder = scripts(&[("project/solver", ABORTS)]);
    let root = folder.path();
    let flags = "--only 3satgen --runs 2 --jobs 1 --seed 1";
    expect(
        1,
        &root.join("project"),
        &format!("fuzz cmd:./solver {flags}"),
    );
    expect(1, root, "check project/squall-out");
    // It moves with its solver, and then without.
    fs::rename(root.join("project"), root.join("moved")).unwrap();
    expect(
        1,
        root,
        &format!("fuzz cmd:moved/solver {flags} --out moved/squall-out"),
    );
    expect(1, root, "check moved/squall-out");
    expect(
        1,
        &root.join("moved"),
        &format!("fuzz cmd:./solver {flags}"),
    );
    fs::rename(root.join("moved/squall-out"), root.join("alone")).unwrap();
    expect(1, root, "check alone");
    expect(
        1,
        root,
        &format!("fuzz cmd:moved/solver {flags} --out alone"),
    );
    assert_eq!(names(&root.join("alone/findings")).len(), 1);
    fs::copy(root.join("moved/solver"), root.join("another")).unwrap();
    expect(2, root, &format!("fuzz cmd:./another {flags} --out alone"));
}

#[test]
fn a_folder_with_only_placeholders_counts_as_empty() {
    let folder = folder(&[("out/.gitkeep", ""), ("out/lost+found/#12", "")]);
    expect(
        0,
        folder.path(),
        &format!("{FUZZ} --only cnfuzz --runs 2 --out out"),
    );
    assert!(folder.path().join("out/lost+found/#12").exists());
}

#[test]
fn a_summary_that_cannot_be_written_is_an_error() {
    let folder = folder(&[]);
    let mut fuzz = command(folder.path(), &format!("{FUZZ} --only cnfuzz --runs 2"));
    let output = fuzz
        .stdout(fs::File::create("/dev/full").unwrap())
        .output()
        .unwrap();
    assert_eq!(output.status.code(), Some(3), "{output:?}");
}

#[test]
fn fail_fast_stops_all_workers_at_the_first_new_finding_but_not_at_a_known_one() {
    let folder = scripts(&[("solver", ABORTS)]);
    let out = folder.path().join("squall-out");
    let fuzz = "fuzz cmd:./solver --only 3satgen --seed 1 --fail-fast";
    expect(1, folder.path(), &format!("{fuzz} --jobs 2"));
    let [id] = &names(&out.join("findings"))[..] else {
        panic!()
    };
    let record = fs::read(out.join("findings").join(id).join("finding.json")).unwrap();
    let finding: Value = serde_json::from_slice(&record).unwrap();
    assert!(
        finding["reduced"] == true && finding["reproducers"][0]["reproduces"] == true,
        "{finding}"
    );

    fs::write(folder.path().join("known"), id).unwrap();
    expect(
        0,
        folder.path(),
        &format!("{fuzz} --jobs 1 --runs 6 --known known --out accepted"),
    );
    assert_eq!(stats(&folder.path().join("accepted"))["tests"], 6);
    expect(
        1,
        folder.path(),
        &format!("{fuzz} --jobs 1 --runs 6 --out repeatable"),
    );
    assert_eq!(stats(&folder.path().join("repeatable"))["failures"], 1);
}

#[test]
fn only_a_failure_that_the_baseline_lacks_fails_the_run() {
    let folder = scripts(&[("solver", ABORTS), ("before", ABORTS)]);
    let fuzz = "fuzz cmd:./solver --only 3satgen --runs 4 --jobs 1 --seed 1 --fail-fast";
    expect(
        0,
        folder.path(),
        &format!("{fuzz} --baseline cmd:./before --out old"),
    );
    let old = stats(&folder.path().join("old"));
    assert_eq!(old["baseline"], json!({"new": 0, "old": 1, "undecided": 0}));
    assert_eq!(old["tests"], 4);
    expect(
        1,
        folder.path(),
        &format!("{fuzz} --baseline cmd:picosat --out new"),
    );
    assert_eq!(
        stats(&folder.path().join("new"))["baseline"],
        json!({"new": 1, "old": 0, "undecided": 0})
    );
    expect(2, folder.path(), &format!("{fuzz} --baseline nothing"));
}

/// Starts a campaign without an end, and returns once it has run some tests.
fn start_endless(folder: &Path) -> Child {
    let mut fuzz = command(
        folder,
        "fuzz cadical --plain --jobs 2 --seed 1 --timeout 30s",
    );
    let mut child = fuzz
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let mut status = BufReader::new(child.stderr.take().unwrap())
        .lines()
        .map_while(Result::ok);
    assert!(status.any(|line| line.contains(" tests") && !line.contains(" 0 tests")));
    child
}

fn terminate(child: Child) {
    kill_process(Pid::from_child(&child), Signal::TERM).unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!(output.status.code(), Some(0));
    assert!(String::from_utf8_lossy(&output.stdout).contains("answers"));
}

#[test]
fn a_signal_ends_it_with_a_summary() {
    terminate(start_endless(folder(&[]).path()));
}

/// Says of a process and of each of its living descendants whether it is suspended.
fn suspended(pid: &str) -> Vec<bool> {
    let read = |file: &str| fs::read_to_string(format!("/proc/{pid}/{file}")).unwrap_or_default();
    let stat = read("stat");
    let state = stat
        .rsplit_once(") ")
        .and_then(|(_, fields)| fields.chars().next());
    let mut all = Vec::from_iter(
        state
            .filter(|&state| state != 'Z')
            .map(|state| state == 'T'),
    );
    all.extend(
        read(&format!("task/{pid}/children"))
            .split_whitespace()
            .flat_map(suspended),
    );
    all
}

#[test]
fn ctrl_z_suspends_the_workers_and_their_runners_too() {
    let folder = folder(&[]);
    let child = start_endless(folder.path());
    let pid = child.id().to_string();
    kill_process(Pid::from_child(&child), Signal::TSTP).unwrap();
    eventually(|| !suspended(&pid).contains(&false));
    assert!(suspended(&pid).len() > 3);
    kill_process(Pid::from_child(&child), Signal::CONT).unwrap();
    eventually(|| !suspended(&pid).contains(&true));
    terminate(child);
}
