//! `squall check` on one file.

use crate::{OLD_Z3, folder, squall};

#[test]
fn prints_a_line_a_check() {
    let script = "(declare-const x Int)(assert (> x 0))(check-sat)(push 1)(assert (< x 0))(check-sat)(pop 1)(check-sat)";
    let ran = squall(folder(&[("a.smt2", script)]).path(), "check a.smt2");
    assert_eq!(
        (ran.status, ran.out.as_str(), ran.err.as_str()),
        (
            0,
            "sat\nunsat\nsat\n",
            "answer 1 (sat): proved\nanswer 2 (unsat): proved\nanswer 3 (sat): proved\n"
        )
    );
}

#[test]
fn tells_the_families_apart_without_an_extension() {
    let folder = folder(&[
        ("a", "c comment\np cnf 1 2\n1 0\n-1 0\n"),
        ("b", "; comment\n(check-sat)"),
    ]);
    assert_eq!(
        squall(folder.path(), "check a").shows(0, &[]).out,
        "unsat\n"
    );
    assert_eq!(squall(folder.path(), "check b").shows(0, &[]).out, "sat\n");
}

#[test]
fn a_wrong_answer_of_an_old_release_is_a_failure() {
    let script =
        r#"(declare-const s String)(assert (str.< "p" s))(assert (str.< s "q"))(check-sat)"#;
    let ran = squall(
        folder(&[("a.smt2", script)]).path(),
        &format!("check a.smt2 --target {OLD_Z3}"),
    );
    assert_eq!(
        (ran.status, ran.out.as_str()),
        (1, "unsat\nfailure: wrong-unsat\n")
    );
    assert!(ran.err.contains("(proved)"), "{}", ran.err);
}

#[test]
fn bad_input_names_file_line_and_cause() {
    let folder = folder(&[("a.smt2", "(check-sat)\n(assert y)\n")]);
    let ran = squall(folder.path(), "check a.smt2 --route api");
    assert_eq!((ran.status, ran.out.as_str()), (2, ""));
    assert!(
        ran.err.starts_with("squall: a.smt2:2: ") && ran.err.contains('y'),
        "{}",
        ran.err
    );
    assert_eq!(squall(folder.path(), "check missing.smt2").status, 2);
}

#[test]
fn a_file_past_the_size_limit_is_refused_unread() {
    let folder = folder(&[]);
    std::fs::File::create(folder.path().join("a.smt2"))
        .unwrap()
        .set_len(1 << 32)
        .unwrap();
    let ran = squall(folder.path(), "check a.smt2");
    assert!(
        ran.status == 2 && ran.err.contains("256 MiB"),
        "{}",
        ran.err
    );
}

#[test]
fn a_campaign_without_findings_says_so() {
    let folder = folder(&[(
        "out/squall.json",
        r#"{"format": 1, "target": "z3", "family": "smt"}"#,
    )]);
    let ran = squall(folder.path(), "check out");
    assert_eq!(
        (ran.status, ran.out.as_str(), ran.err.as_str()),
        (0, "", "squall: out has no findings\n")
    );
    assert_eq!(squall(folder.path(), "check out --timeout 1s").status, 2);
}

#[test]
fn a_known_failure_is_printed_but_is_nothing_new() {
    let script =
        r#"(declare-const s String)(assert (str.< "p" s))(assert (str.< s "q"))(check-sat)"#;
    let folder = folder(&[("a.smt2", script), ("other.txt", "crash: elsewhere\n")]);
    let check = |list| {
        squall(
            folder.path(),
            &format!("check a.smt2 --target {OLD_Z3} --known {list}"),
        )
    };
    let new = check("other.txt");
    std::fs::write(
        folder.path().join("same.txt"),
        new.err.rsplit_once("key: ").unwrap().1,
    )
    .unwrap();
    let known = check("same.txt");
    assert_eq!((new.status, known.status, known.out), (1, 0, new.out));
}
