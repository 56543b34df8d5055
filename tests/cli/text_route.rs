//! `check` and `reduce` on files that the solver's own front end reads.

use crate::{OLD_Z3, Ran, folder, names, squall};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

const TOOLS: &str = concat!(env!("SQUALL_CACHE_DIR"), "/tools");

/// Squall has no type for Z3's special relations.
const ORDER: &str = "(declare-sort S 0)(declare-const a S)(declare-const b S)(declare-const c S)
    (assert (and ((_ partial-order 0) a b) ((_ partial-order 0) b c)))";

pub fn cvc5(release: &str) -> String {
    let folder = format!("{TOOLS}/cvc5-{release}/cvc5.libs");
    let mut libraries = names(Path::new(&folder)).into_iter();
    let library = libraries.find(|name| name.starts_with("libcvc5-")).unwrap();
    format!("cvc5:{folder}/{library}")
}

pub fn z3(release: &str) -> String {
    format!("z3:{TOOLS}/z3-{release}/z3/lib/libz3.so")
}

fn check(text: &str, flags: &str) -> Ran {
    let folder = folder(&[("a.smt2", text)]);
    squall(folder.path(), &format!("check a.smt2 {flags}"))
}

/// Asserts the exit status, the answers, and that standard error has each piece.
#[track_caller]
pub fn expect(text: &str, target: &str, status: i32, answers: &str, pieces: &[&str]) {
    let ran = check(text, &format!("--target {target}"));
    let printed = Vec::from_iter(ran.shows(status, pieces).out.lines()).join(" ");
    assert_eq!(printed, answers, "{target}: {}", ran.err);
}

#[test]
fn what_squall_cannot_type_is_run_and_the_rest_is_judged() {
    let text = format!(
        "{ORDER}(check-sat)(push 1)(assert (distinct a a))(check-sat)(pop 1)
        (assert (not ((_ partial-order 0) a c)))(check-sat)(reset)(check-sat)"
    );
    let evidence = [
        "answer 1 (sat): unchecked: Squall cannot type line 2",
        "answer 2 (unsat): proved",
        "answer 3 (unsat): unchecked: Squall cannot type line 2",
        "answer 4 (sat): proved",
    ];
    for target in ["z3".into(), format!("cmd:{TOOLS}/z3-4.16.0/bin/z3")] {
        expect(&text, &target, 0, "sat unsat unsat sat", &evidence);
    }
    check(&text, "--strict").shows(3, &["2 of 4 answers went unchecked"]);
    check(&text, "--route api").shows(2, &["a.smt2:2: unknown symbol"]);

    let tuple =
        "(set-logic ALL)(declare-const t (Tuple Int Int))(assert (distinct t t))(check-sat)";
    expect(tuple, &cvc5("1.4.2"), 0, "unsat", &["unchecked"]);
}

#[test]
fn attributes_options_and_tactics_reach_the_solver() {
    let heavy = "(set-option :auto_config false)(set-option :smt.mbqi false)(declare-fun f (Int) Int)
        (assert (forall ((n Int)) (! (> (f n) 1) :weight 900 :pattern ((f n)))))(assert (= (f 3) 0))(check-sat)";
    expect(heavy, "z3", 0, "unknown", &[]);
    assert_eq!(check(heavy, "--route api").out, "unsat\n");
    let free_division =
        "(set-option :rewriter.hi_div0 false)(assert (= (bvudiv #x1 #x0) #x2))(check-sat)";
    expect(
        free_division,
        "z3",
        0,
        "sat",
        &["the option on line 1 changes what formulas mean"],
    );
    let tactic =
        "(declare-const p Bool)(assert p)(check-sat-using (then (fail-if (> size 9)) smt))";
    expect(tactic, "z3", 0, "sat", &["answer 1 (sat): proved"]);
    let no_models = "(set-option :model false)(declare-const n Int)(assert (= n 9))(check-sat)";
    expect(no_models, "z3", 0, "sat", &[]);
}

#[test]
fn an_error_is_the_files_fault_and_the_rest_still_runs() {
    for (text, answers, message) in [
        (
            "(check-sat)\n(set-option :timeouts 5)\n(assert false)(check-sat)",
            "sat unsat",
            "timeouts",
        ),
        (
            "(set-logic QF_LRA)(declare-const x Real)\n(assert (< (* x x) 0))(check-sat)",
            "sat",
            "nonlinear",
        ),
        (
            "(declare-const timeout Int)\n(assert (not timeout))(check-sat)",
            "sat",
            "",
        ),
        ("(check-sat)\n)(check-sat)", "sat sat", ""),
    ] {
        expect(
            text,
            "z3",
            2,
            answers,
            &["squall: a.smt2:2: the solver rejects this: ", message],
        );
    }
    let undeclared = "(set-logic ALL)(check-sat)\n(assert y)(check-sat)";
    for target in [cvc5("1.2.0"), cvc5("1.4.2"), OLD_Z3.into()] {
        expect(
            undeclared,
            &target,
            2,
            "sat sat",
            &["a.smt2:2: ", "did not carry out line 2"],
        );
    }
    expect(
        undeclared,
        "cmd:cvc5",
        2,
        "sat",
        &["a.smt2:2: ", "stopped before the end"],
    );
}

#[test]
fn what_is_unsupported_or_not_there_is_a_warning() {
    let text =
        "(set-logic QF_NONE)\n(assert false)(check-sat)\n(get-model)\n(get-unsat-core)(check-sat)";
    let warnings = [
        "warning: a.smt2:1: ",
        "warning: a.smt2:3: ",
        "warning: a.smt2:4: ",
    ];
    expect(text, "z3", 0, "unsat unsat", &warnings);
}

#[test]
fn checks_after_a_limit_still_run() {
    let hard = "(set-logic QF_BV)(declare-const x (_ BitVec 24))(declare-const y (_ BitVec 24))(push 1)
        (assert (distinct (bvmul x (bvadd y y y)) (bvmul y (bvadd x x (bvor x (bvand x y))))))(check-sat)(pop 1)
        (assert false)(check-sat)";
    let text = format!("(set-option :rlimit-per 100){hard}");
    expect(
        &text,
        &cvc5("1.4.2"),
        0,
        "unknown unsat",
        &["the solver met a limit"],
    );
    let text = "(declare-const n Int)(assert (= (* n n) 49))(set-option :rlimit 1)(check-sat)(set-option :rlimit 0)(check-sat)";
    expect(text, "z3", 0, "unknown sat", &[]);
}

#[test]
fn the_output_channels_and_the_status_stay_with_squall() {
    let folder = folder(&[]);
    let stolen = folder.path().join("stolen");
    let text = format!(
        "(set-option :regular-output-channel \"{}\")(set-option :print-success true)(set-info :status unsat)
        (set-logic ALL)(echo \"unsat\")(check-sat)",
        stolen.display()
    );
    for target in ["z3".into(), cvc5("1.4.2")] {
        expect(&text, &target, 0, "sat", &["proved"]);
    }
    assert!(!stolen.exists());
}

#[test]
fn a_loaded_z3_takes_what_its_binary_takes() {
    let text = "(set-option :global-declarations true)(set-option :produce-unsat-cores true)(set-logic ALL)
        (declare-datatype List ((none)))(push 1)(push 1)(declare-const p Bool)(pop 1)(pop 1)
        (assert (! (and p (not p)) :named both))(check-sat)(get-unsat-core)";
    for target in ["z3".into(), z3("4.16.0"), OLD_Z3.into()] {
        let ran = check(text, &format!("--target {target}"));
        assert_eq!(ran.shows(0, &[]).err, "answer 1 (unsat): proved\n");
    }
}

#[cfg(feature = "bitwuzla")]
#[test]
fn bitwuzlas_parser_runs_a_file_up_to_its_first_error() {
    let text = "(set-logic QF_BV)(declare-const x (_ BitVec 4))(push 1)(assert (bvult x #x0))(check-sat)(pop 1)
        (assert (= (bvrol x #x1) #x2))(check-sat)\n(assert y)(check-sat)";
    let pieces = [
        "answer 1 (unsat): proved",
        "a.smt2:3: the solver rejects this: ",
        "stopped before the end",
    ];
    expect(text, "bitwuzla", 2, "unsat sat", &pieces);
}

/// Z3's binary, whose output passes through `filter` if the input has `mark`.
fn filtered_z3(mark: &str, filter: &str) -> String {
    format!(
        "#!/bin/sh\n{TOOLS}/z3-4.16.0/bin/z3 \"$1\" | if grep -q '{mark}' \"$1\"; then sed '{filter}'; else cat; fi"
    )
}

fn check_on_script(text: &str, solver: &str, route: &str) -> Ran {
    let folder = folder(&[("a.smt2", text), ("solver", solver)]);
    std::fs::set_permissions(
        folder.path().join("solver"),
        PermissionsExt::from_mode(0o755),
    )
    .unwrap();
    squall(
        folder.path(),
        &format!("check a.smt2 --target cmd:./solver --route {route}"),
    )
}

#[test]
fn wrong_models_values_and_cores_are_seen_in_the_text() {
    let declarations = "(set-option :produce-unsat-cores true)(declare-datatype Colour ((red) (blue)))(declare-const marked Colour)";
    let core = "(assert (! (= marked red) :named one))(assert (! (= marked blue) :named two))(check-sat)(get-unsat-core)";
    for (text, filter, kind) in [
        (
            "(assert (= marked red))(check-sat)",
            "s/red/blue/",
            "invalid-model",
        ),
        (
            "(check-sat)(get-value ((= marked marked)))",
            "s/true/false/",
            "wrong-value",
        ),
        (core, "s/one//", "invalid-core"),
    ] {
        let ran = check_on_script(
            &format!("{declarations}{text}"),
            &filtered_z3("marked", filter),
            "text",
        );
        ran.shows(1, &[&format!("failure: {kind}\n")]);
    }
}

#[test]
fn a_failure_that_only_the_api_route_shows_is_found_too() {
    let text = "(declare-const n Int)(assert (= n 31337))(check-sat)";
    // Squall's own script renames the constant.
    let solver = filtered_z3("= s0 31337", "s/^sat/unsat/");
    let pieces = ["sat\nfailure: wrong-unsat\n", "on the API route"];
    check_on_script(text, &solver, "both").shows(1, &pieces);
}

#[test]
fn a_declared_logic_selects_the_solver_of_an_old_library() {
    let text = "(set-logic QF_BV)(declare-const v (_ BitVec 2))(push 1)(check-sat)(get-model)(check-sat)(get-model)";
    check(text, &format!("--target {OLD_Z3}")).shows(1, &["failure: crash"]);
}

#[test]
fn a_file_that_cannot_be_typed_is_reduced_as_s_expressions() {
    let text = format!(
        "{ORDER}(declare-const n Int)(assert (> n 5))(declare-const s String)(push 1)(check-sat)(pop 1)(reset)
        (declare-const s String)(assert (str.< \"p\" s))(assert (str.< s \"q\"))(check-sat)"
    );
    let folder = folder(&[("a.smt2", &text)]);
    let words = format!("reduce a.smt2 -o b.smt2 --jobs 1 --target {OLD_Z3}");
    squall(folder.path(), &words).shows(0, &["Keeping wrong-unsat", "as S-expressions"]);
    let small = std::fs::read_to_string(folder.path().join("b.smt2")).unwrap();
    assert!(
        !small.contains("Int") && !small.contains("order"),
        "{small}"
    );
    let ran = check(&small, &format!("--target {OLD_Z3}"));
    assert!(!ran.shows(1, &["wrong-unsat"]).err.contains("rejects"));
}

#[test]
fn a_long_log_is_answered_and_proved_in_full() {
    let round = |n| format!("(push 1)(declare-const x Int)(assert (> x {n}))(check-sat)(pop 1)");
    let log = String::from_iter((0..300).map(round));
    for route in ["", "--route api"] {
        let ran = check(&log, &format!("--strict {route}"));
        assert_eq!(ran.shows(0, &[]).out, "sat\n".repeat(300));
    }
}

#[test]
fn another_solver_is_asked_about_an_answer_that_stays_unchecked() {
    let text = format!("{ORDER}(declare-const marked Int)(check-sat)");
    let folder = folder(&[
        ("a.smt2", &text),
        ("solver", &filtered_z3("marked", "s/^sat/unsat/")),
    ]);
    let dir = folder.path();
    std::fs::set_permissions(dir.join("solver"), PermissionsExt::from_mode(0o755)).unwrap();
    std::fs::copy(dir.join("solver"), dir.join("second")).unwrap();
    let check = |flags: &str| squall(dir, &format!("check a.smt2 {flags}"));
    for flags in [
        "--baseline cmd:./solver",
        "--against cmd:./solver --against cmd:./second",
    ] {
        check(flags).shows(1, &["failure: wrong-sat", "cannot tell which is right"]);
    }
    let sound = z3("4.16.0");
    for flags in [
        &format!("--baseline {sound}"),
        "--against cmd:./solver",
        &format!("--against cmd:./solver --against {sound}"),
    ] {
        check(flags).shows(0, &["unchecked"]);
    }
}

#[test]
fn an_edited_model_or_another_alphabet_raises_no_alarm() {
    let edited = "(declare-const n Int)(assert (> n 7))(model-add n () Int 1)(check-sat)";
    expect(edited, "z3", 0, "sat", &["unchecked"]);
    let narrow = "(set-option :strings-alpha-card 3)(set-logic ALL)(declare-const s String)(assert (= (str.to_code s) 90))(check-sat)";
    check(narrow, &format!("--target {}", cvc5("1.4.2"))).shows(0, &["unchecked"]);
}

#[test]
fn nothing_checked_is_no_strict_pass_and_a_report_replaces_no_input() {
    check("(assert true)(chek-sat)", "--strict").shows(3, &["no answer to check"]);
    check("(check-sat)", "--junit a.smt2").shows(2, &["names an input"]);
}
