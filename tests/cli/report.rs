//! `squall report`, and what every command does when its output is lost.

use crate::{command, folder, squall, stats};

#[test]
fn a_campaign_writes_its_page_and_report_writes_it_again_with_coverage() {
    let folder = folder(&[]);
    let dir = folder.path();
    let page = dir.join("squall-out/report.html");
    let fuzzed = squall(
        dir,
        "fuzz cadical --jobs 1 --seed 1 --options none --only cnfuzz --timeout 30s --runs 40",
    );
    assert_eq!(fuzzed.status, 0, "{}{}", fuzzed.out, fuzzed.err);
    assert!(
        fuzzed
            .out
            .contains("Parts of the solver that never ran:\n  src/"),
        "{}",
        fuzzed.out
    );
    let first = std::fs::read_to_string(&page).unwrap();
    std::fs::remove_file(&page).unwrap();

    let ran = squall(dir, "report squall-out --files");
    assert_eq!(ran.status, 0, "{}", ran.err);
    assert_eq!(std::fs::read_to_string(&page).unwrap(), first);
    for piece in [
        "Findings",
        "Edges over time",
        "<polyline",
        "unsat",
        "new edges",
        " in judged tests",
        "analyze.cpp",
    ] {
        assert!(first.contains(piece), "{piece}");
    }
    assert!(
        ["<script", "<link", "src=", "http:", "https:"]
            .iter()
            .all(|outside| !first.contains(outside))
    );

    let reached = |table: &str| -> u64 {
        table
            .lines()
            .skip(1)
            .map(|line| {
                line.split_whitespace()
                    .next()
                    .unwrap()
                    .parse::<u64>()
                    .unwrap()
            })
            .sum()
    };
    let edges = stats(&dir.join("squall-out"))["edges"].as_u64().unwrap();
    assert!(ran.out.contains("  src/analyze.cpp\n"), "{}", ran.out);
    assert_eq!(
        [
            reached(&ran.out),
            reached(&squall(dir, "report squall-out").shows(0, &[]).out)
        ],
        [edges; 2]
    );
}

#[test]
fn coverage_names_no_file_that_only_the_build_has() {
    let folder = folder(&[]);
    let fuzz = "fuzz z3 --jobs 1 --seed 1 --options none --only layered-bv --timeout 30s --runs 2";
    squall(folder.path(), fuzz).shows(0, &[]);
    let ran = squall(folder.path(), "report");
    let table = &ran.shows(0, &["  src/ast\n", "  (other)\n"]).out;
    assert!(!table.contains("CMakeFiles"), "{table}");
}

#[test]
fn a_folder_that_is_no_campaign_gets_the_likely_ones_as_a_hint() {
    let folder = folder(&[
        ("squall-out-kissat/squall.json", ""),
        ("squall-out-kissat/findings/crash-1/finding.json", ""),
        ("squall-out-notes/a.txt", ""),
    ]);
    for words in [
        "status",
        "report",
        "status squall-out-kissat/findings/crash-1",
    ] {
        squall(folder.path(), words).shows(2, &["; did you mean squall-out-kissat?\n"]);
    }
    assert!(
        !squall(folder.path(), "status other")
            .shows(2, &[])
            .err
            .contains("did you mean")
    );
}

#[test]
fn another_folder_is_refused_and_left_alone() {
    let folder = folder(&[("notes/a.txt", "")]);
    let ran = squall(folder.path(), "report notes");
    assert!(
        ran.status == 2 && ran.err.contains("no campaign directory"),
        "{}",
        ran.err
    );
    assert!(!folder.path().join("notes/report.html").exists());
}

#[test]
fn output_that_cannot_be_written_is_an_error() {
    let folder = folder(&[("a.cnf", "p cnf 1 1\n1 0\n")]);
    for words in ["check a.cnf", "gen cnfuzz", "flags", "--help", "--version"] {
        let full = std::fs::File::options()
            .write(true)
            .open("/dev/full")
            .unwrap();
        let ran = command(folder.path(), words).stdout(full).output().unwrap();
        let err = String::from_utf8_lossy(&ran.stderr);
        assert_eq!(ran.status.code(), Some(3), "{words}");
        assert!(
            err.contains("cannot write to standard output"),
            "{words}: {err}"
        );
    }
}

#[test]
fn a_reader_that_has_gone_is_no_error() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let status = command(folder(&[]).path(), "licences")
        .stdout(writer)
        .status();
    assert_eq!(status.unwrap().code(), Some(0));
}
