use super::{NEW_Z3, OLD_Z3, WRONG_UNSAT, workspace};
use crate::squall;

const SATISFIABLE: &str = "p cnf 2 1\n1 2 0\n";
/// It answers small inputs, as the probe needs, and gives up on those that have the variable 77.
const GIVES_UP: &str =
    "#!/bin/sh\ngrep -qw 77 \"$1\" && echo 's UNKNOWN' && exit 0\nexec picosat \"$1\"\n";

#[test]
fn each_answer_says_what_checked_it_and_strict_wants_them_all() {
    let files = [
        ("easy.cnf", SATISFIABLE),
        ("hard.cnf", "p cnf 77 1\n77 0\n"),
        ("solver.sh", GIVES_UP),
    ];
    let folder = workspace(&files);
    let check = |words| {
        squall(
            folder.path(),
            &format!("check --target cmd:./solver.sh {words}"),
        )
    };
    assert_eq!(
        check("easy.cnf --strict")
            .shows(0, &["answer 1 (sat): proved"])
            .out,
        "sat\n"
    );
    assert_eq!(
        check("hard.cnf")
            .shows(0, &["answer 1 (unknown): unchecked: "])
            .out,
        "unknown\n"
    );
    assert_eq!(
        check("hard.cnf --strict")
            .shows(3, &["1 of 1 answers went unchecked"])
            .out,
        "unknown\n"
    );
    check("easy.cnf hard.cnf").shows(0, &["2 files: 1 passed, 1 not fully checked"]);
    check("easy.cnf hard.cnf --strict").shows(3, &["1 file(s) were not fully checked"]);
}

#[test]
fn a_folder_is_checked_file_by_file() {
    let folder = workspace(&[
        ("suite/a.cnf", SATISFIABLE),
        ("suite/deeper/b.smt2", "(check-sat)"),
        ("suite/notes.txt", "no input"),
        ("wrong.smt2", WRONG_UNSAT),
        ("torn.smt2", "(assert"),
        ("empty/notes.txt", ""),
    ]);
    let check = |words: &str| {
        squall(
            folder.path(),
            &format!("check --target {OLD_Z3} --jobs 2 {words}"),
        )
    };
    check("suite").shows(
        0,
        &[
            "suite/a.cnf: passed",
            "suite/deeper/b.smt2: passed",
            "2 files: 2 passed",
        ],
    );
    check("suite torn.smt2").shows(2, &["torn.smt2: error: torn.smt2:1: ", "2 passed"]);
    check("suite empty").shows(2, &["empty is no campaign directory, and holds no input"]);

    check("suite torn.smt2 wrong.smt2 --junit all.xml")
        .shows(1, &["wrong.smt2: failure: wrong-unsat"]);
    let xml = std::fs::read_to_string(folder.path().join("all.xml")).unwrap();
    for piece in ["tests=\"4\"", "failures=\"1\"", "errors=\"1\""] {
        assert!(xml.contains(piece), "{piece} in {xml}");
    }

    let upgrade = |baseline| check(&format!("suite wrong.smt2 --baseline {baseline}"));
    assert_eq!(
        upgrade(OLD_Z3)
            .shows(0, &["1 known or old"])
            .out
            .lines()
            .count(),
        1
    );
    assert_eq!(
        upgrade(NEW_Z3)
            .shows(1, &["wrong.smt2: failure"])
            .out
            .lines()
            .count(),
        2
    );
}
