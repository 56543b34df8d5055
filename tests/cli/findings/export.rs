//! `squall export`, with each test run by the rules of the suite that it is for.

use super::{only_finding, workspace};
use crate::squall;
use std::path::Path;
use std::process::Command;

/// Debian's cvc5, which aborts if it is given a second check in a file with the constant `#x5ace`.
const ABORTS: &str = "#!/bin/sh\nfor file; do :; done\n\
    grep -q 5ace \"$file\" && [ \"$(grep -c check-sat \"$file\")\" -gt 1 ] && kill -ABRT $$\nexec cvc5 \"$@\"\n";

const ENTRY: &str = "(declare-const x (_ BitVec 16))(assert (= x #x5ace))(check-sat)(assert (= x #x0000))(check-sat)";

/// Whether the solver prints `expected` and nothing else, and exits with 0.
fn passes(solver: &Path, flags: &[&str], test: &Path, expected: &str) -> bool {
    let ran = Command::new(solver).args(flags).arg(test).output().unwrap();
    ran.status.success() && ran.stderr.is_empty() && ran.stdout == expected.as_bytes()
}

#[test]
fn a_crash_at_a_second_check_becomes_a_test_with_every_right_answer() {
    let folder = workspace(&[
        ("aborts.sh", ABORTS),
        (
            "squall-out/squall.json",
            r#"{"format": 1, "target": "cmd:./aborts.sh", "family": "smt"}"#,
        ),
        ("squall-out/corpus/0123456789abcdef.smt2", ENTRY),
    ]);
    let dir = folder.path();
    let flags = "--runs 1 --jobs 1 --seed 1 --only no-div --plain --timeout 30s";
    let fuzzed = squall(
        dir,
        &format!("fuzz cmd:./aborts.sh --reference z3:new/z3/lib/libz3.so {flags}"),
    );
    fuzzed.shows(
        1,
        &[
            "  found crash",
            "Crashes and errors with default options (1)",
        ],
    );
    assert!(
        fuzzed
            .out
            .lines()
            .last()
            .unwrap()
            .starts_with("FAILED: 1 new")
    );
    squall(dir, "status").shows(0, &["Crashes and errors with default options (1)"]);
    squall(dir, "report").shows(0, &[]);
    let finding = only_finding(&dir.join("squall-out"));
    let id = finding.file_name().unwrap().to_str().unwrap();
    let page = std::fs::read_to_string(dir.join("squall-out/report.html")).unwrap();
    assert!(
        page.contains(&format!("href=\"findings/{id}/repro.sh\"")) && !page.contains("of 0 edges")
    );

    let export = |flags: &str| squall(dir, &format!("export {} {flags}", finding.display()));
    let exported = |format: &str| {
        export(&format!("--format {format} -o {format}")).shows(0, &[]);
        let test = dir.join(format!("{format}/{id}.smt2"));
        (std::fs::read_to_string(&test).unwrap(), test)
    };
    let values = |text: &str, start: &str| {
        let lines = text.lines().filter_map(|line| line.strip_prefix(start));
        String::from_iter(lines.map(|line| format!("{}\n", line.trim_end_matches(')'))))
    };
    let (text, test) = exported("cvc5");
    let expected = values(&text, "; EXPECT: ");
    let flags = values(&text, "; COMMAND-LINE: ");
    let flags = Vec::from_iter(flags.split_whitespace());
    assert_eq!(expected.lines().count(), 2, "{text}");
    assert!(!passes(&dir.join("aborts.sh"), &flags, &test, &expected));
    assert!(
        passes(Path::new("cvc5"), &flags, &test, &expected),
        "{text}"
    );

    assert_eq!(
        values(&exported("bitwuzla").0, "(set-info :status "),
        expected
    );
    let (_, test) = exported("z3test");
    let in_file = std::fs::read_to_string(test.with_extension("expected.out")).unwrap();
    assert!(passes(
        &dir.join("new/bin/z3"),
        &["model_validate=true"],
        &test,
        &in_file
    ));
    export("--format cvc5 -o other --expect sat")
        .shows(2, &["has 2 check(s), and --expect gives 1"]);

    let script = |words: &[&str]| {
        let mut shell = Command::new("sh");
        let ran = shell
            .arg("repro.sh")
            .args(words)
            .current_dir(&finding)
            .output();
        ran.unwrap().status.code()
    };
    assert_eq!(script(&["../../../aborts.sh"]), Some(1));
    assert_eq!(script(&["cvc5"]), Some(0));
    for missing in [&[][..], &["./absent"], &["sh", "./absent"], &["true"]] {
        assert_eq!(script(missing), Some(3), "{missing:?}");
    }
    for file in ["repro.sh", "repro.smt2", "report.md"] {
        let text = std::fs::read_to_string(finding.join(file)).unwrap();
        assert!(!text.contains(dir.to_str().unwrap()), "{text}");
    }
}
