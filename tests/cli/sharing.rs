//! Several workers, runs and nodes on one directory.

use crate::campaign::{eventually, scripts};
use crate::{command, folder, names, squall, stats};
use serde_json::Value;
use std::path::Path;
use std::process::{Command, Stdio};

const FUZZ: &str = "fuzz cadical --seed 1 --plain --timeout 30s --only cnfuzz,gates,literals";

fn status(folder: &Path, out: &str) -> Value {
    serde_json::from_str(
        &squall(folder, &format!("status {out} --json"))
            .shows(0, &[])
            .out,
    )
    .unwrap()
}

/// The number before `word` in what `squall corpus minimize` prints.
fn figure(text: &str, word: &str) -> u64 {
    text.split_once(word)
        .unwrap()
        .0
        .split_whitespace()
        .last()
        .unwrap()
        .parse()
        .unwrap()
}

#[test]
fn parts_split_the_seeds_and_have_one_status() {
    let folder = folder(&[
        ("seeds/a.cnf", "p cnf 2 1\n1 2 0\n"),
        ("seeds/b.cnf", "p cnf 2 1\n-1 2 0\n"),
    ]);
    let start = |part| {
        command(
            folder.path(),
            &format!("{FUZZ} --runs 50 --jobs 1 --seeds seeds --part {part}/2"),
        )
        .stdout(Stdio::null())
        .spawn()
    };
    for part in [0, 1].map(start) {
        assert_eq!(part.unwrap().wait().unwrap().code(), Some(0));
    }
    let figures = status(folder.path(), "squall-out");
    assert!(
        figures["tests"] == 100 && figures["seeds_used"] == 2,
        "{figures}"
    );
    assert!(
        squall(folder.path(), "status squall-out")
            .shows(0, &[])
            .out
            .contains(": 1 job(s), 50 tests, ended")
    );
}

#[test]
fn parts_that_start_one_after_another_run_every_entry() {
    let folder = folder(&[]);
    squall(
        folder.path(),
        "fuzz cadical --seed 2 --plain --only 3satgen --runs 40 --jobs 1 --out grown",
    )
    .shows(0, &[]);
    squall(folder.path(), "corpus merge out grown").shows(0, &[]);
    for part in 0..2 {
        squall(
            folder.path(),
            &format!("{FUZZ} --runs 80 --jobs 1 --out out --part {part}/2"),
        )
        .shows(0, &[]);
    }
    assert_eq!(
        stats(&folder.path().join("out"))["sources"]["corpus"]["tests"],
        names(&folder.path().join("grown/corpus")).len()
    );
}

#[test]
fn a_run_takes_in_what_another_has_kept() {
    let folder = folder(&[]);
    let corpus = |out: &str, runs| {
        squall(
            folder.path(),
            &format!("{FUZZ} --jobs 1 --runs {runs} --out {out}"),
        )
        .shows(0, &[]);
        names(&folder.path().join(out).join("corpus")).len()
    };
    let first = corpus("shared", 150);
    let alone = corpus("fresh", 20);
    assert!(2 * (corpus("shared", 20) - first) < alone);
}

#[test]
fn many_runs_leave_few_files_and_the_same_figures() {
    let folder = folder(&[]);
    let mut edges = 0;
    let out = folder.path().join("squall-out");
    for run in 1..=6 {
        squall(folder.path(), &format!("{FUZZ} --runs 8 --jobs 4")).shows(0, &[]);
        let figures = stats(&out);
        assert!(
            figures["tests"] == 8 * run
                && figures["edges"].as_u64() >= Some(edges)
                && figures["sources"]["corpus"].is_null()
        );
        edges = figures["edges"].as_u64().unwrap();
    }
    assert!(
        names(&out.join("workers")).len() <= 18,
        "{:?}",
        names(&out.join("workers"))
    );
}

#[test]
fn a_killed_run_is_resumed_and_tidied_up_after() {
    let folder = folder(&[]);
    let out = folder.path().join("squall-out");
    let mut child = command(folder.path(), &format!("{FUZZ} --jobs 2"))
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    eventually(|| out.join("corpus").exists() && names(&out.join("corpus")).len() > 20);
    let busy = squall(folder.path(), "corpus minimize squall-out");
    child.kill().unwrap();
    child.wait().unwrap();
    assert!(
        busy.status == 2 && busy.err.contains("is running"),
        "{}",
        busy.err
    );
    eventually(|| {
        std::fs::File::open(out.join(".present.lock"))
            .unwrap()
            .try_lock()
            .is_ok()
    });
    let entries = Vec::from_iter(
        names(&out.join("corpus"))
            .into_iter()
            .filter(|name| !name.starts_with('.')),
    );
    std::fs::write(out.join("corpus/.squall-draft-x"), "p cn").unwrap();
    std::fs::create_dir(out.join("findings/crash-torn")).unwrap();
    std::fs::write(out.join("findings/crash-torn/finding.json"), "{\"form").unwrap();
    let ran = squall(folder.path(), &format!("{FUZZ} --runs 10 --jobs 1"));
    assert!(
        ran.status == 0 && ran.err.contains("crash-torn"),
        "{}",
        ran.err
    );
    assert!(
        out.join("aside/damaged/crash-torn").exists()
            && !out.join("corpus/.squall-draft-x").exists()
    );
    assert!(
        entries
            .iter()
            .all(|name| out.join("corpus").join(name).exists())
    );
}

#[test]
fn merging_and_minimizing_keep_the_coverage() {
    let folder = folder(&[
        (
            "smt/squall.json",
            r#"{"format": 1, "target": "z3", "family": "smt"}"#,
        ),
        ("smt/corpus/a.smt2", ""),
    ]);
    let said = |words: &str| squall(folder.path(), words).shows(0, &[]).out.clone();
    said(&format!("{FUZZ} --runs 100 --jobs 1 --out a"));
    said("fuzz cadical --seed 1 --plain --runs 60 --jobs 1 --only xors --out b");
    assert_eq!(squall(folder.path(), "corpus merge all a smt").status, 2);
    let count = |out: &str| names(&folder.path().join(out).join("corpus")).len() as u64;
    assert_eq!(
        figure(&said("corpus merge all a b"), " entries added"),
        count("a") + count("b")
    );
    assert_eq!(figure(&said("corpus merge all b"), " already"), count("b"));
    let minimize = |out: &str| said(&format!("corpus minimize {out} --jobs 1 --timeout 30s"));
    // A few of the ten thousand edges vary with addresses.
    let whole = count("all");
    let first = minimize("all");
    let again = minimize("all");
    assert!(
        count("all") < whole && figure(&first, " edges").abs_diff(figure(&again, " edges")) < 50,
        "{first}{again}"
    );
    let reached = stats(&folder.path().join("a"))["edges"].clone();
    assert!(figure(&first, " edges") > figure(&minimize("a"), " edges"));
    assert_eq!(status(folder.path(), "a")["edges"], reached);
}

#[test]
fn each_task_of_an_array_runs_its_part_with_the_users_words() {
    let sbatch = "#!/bin/sh\necho \"$@\" >options; cat >task\nfor id in 0 1; do SLURM_ARRAY_TASK_ID=$id sh task >&2 || exit; done; echo '7;main'";
    let folder = scripts(&[("bin/sbatch", sbatch)]);
    let submit = |flags: &str| {
        let mut submit = command(
            folder.path(),
            &format!("submit --tasks 2 --sbatch=--qos=low cadical --options none {flags}"),
        );
        submit
            .args(["--out", "it's $(100%)"])
            .env(
                "PATH",
                format!("{}/bin:/usr/bin:/bin", folder.path().display()),
            )
            .output()
            .unwrap()
    };
    assert!(
        submit("--seeds missing").status.code() == Some(2)
            && !folder.path().join("options").exists()
    );
    assert_eq!(submit("--runs 9 --time 1h --only cnfuzz").stdout, b"7\n");
    let options = std::fs::read_to_string(folder.path().join("options")).unwrap();
    assert!(
        options.contains("--array=0-1")
            && options.ends_with("$(100%%)/logs/%A_%a.log --time=65 --qos=low\n"),
        "{options}"
    );
    assert_eq!(stats(&folder.path().join("it's $(100%)"))["tests"], 18);
}

#[test]
fn a_dry_run_prints_a_command_that_keeps_every_argument_whole() {
    let folder = scripts(&[(
        "bin/sbatch",
        "#!/bin/sh\nprintf '%s\\0' \"$@\" >options; cat >task",
    )]);
    let odd = "a b'c\nEND\ntouch escaped\n$(touch escaped)";
    let comment = format!("--comment={odd}");
    let mut submit = command(folder.path(), "submit --dry-run --tasks 1 --sbatch");
    submit.args([
        &comment, "cadical", "--only", "cnfuzz", "--runs", "2", "--out", odd,
    ]);
    let printed = String::from_utf8(submit.output().unwrap().stdout).unwrap();
    assert_eq!(names(folder.path()), ["bin"]);
    let shell = Command::new("sh")
        .args(["-ec", &format!("{printed}SLURM_ARRAY_TASK_ID=0 sh task")])
        .current_dir(&folder)
        .env(
            "PATH",
            format!("{}/bin:/usr/bin:/bin", folder.path().display()),
        )
        .output()
        .unwrap();
    assert!(shell.status.success(), "{shell:?}");
    assert_eq!(names(folder.path()), [odd, "bin", "options", "task"]);
    let options = std::fs::read_to_string(folder.path().join("options")).unwrap();
    assert!(options.ends_with(&format!("\0{comment}\0")), "{options}");
    assert_eq!(stats(&folder.path().join(odd))["tests"], 2);
}
