//! Real wrong answers of released Z3s, which `make test` fetches. The right answers are model-labelled, and checked
//! against the binaries of later releases.

use crate::{folder, names, squall, stats};
use serde_json::Value;
use std::path::Path;

/// Each file, a release that gets it wrong, and how.
const CASES: &[(&str, &str, &str)] = &[
    ("arith-zero-over-zero-model", "4.8.7", "invalid-model"),
    ("array-const-bool-index", "4.12.2", "wrong-sat"),
    ("bv-negation-overflow", "4.12.2", "wrong-unsat"),
    ("bv-to-nat-of-sum", "4.8.7", "wrong-sat"),
    ("dt-nan-field", "4.16.0", "wrong-sat"),
    ("fp-div-by-subnormal", "4.12.2", "wrong-sat"),
    ("fp-fold-fma-short-significand", "4.16.0", "wrong-unsat"),
    ("fp-from-real-nearest-overflow", "4.16.0", "wrong-unsat"),
    ("fp-from-signed-overflow", "4.12.2", "wrong-sat"),
    ("fp-literal-under-free-mode", "4.8.7", "wrong-sat"),
    ("horn-sliced-argument", "4.12.2", "wrong-unsat"),
    // Through its API; this release's binary is right.
    ("inc-from-real-after-pop", "4.16.0", "wrong-sat"),
    ("quant-real-square-bound", "4.12.2", "wrong-unsat"),
    ("re-power-product-wraps", "4.16.0", "wrong-sat"),
    ("re-range-is-not-empty", "4.12.2", "wrong-sat"),
    ("rec-constant-in-body", "4.16.0", "wrong-sat"),
    ("seq-last-index-of-suffix", "4.16.0", "wrong-unsat"),
    ("str-replace-all-adjacent", "4.8.10", "wrong-unsat"),
    ("str-substr-huge-length", "4.8.7", "wrong-unsat"),
];
/// Squall cannot evaluate the models of these, so they need a sound reference.
const NEED_A_REFERENCE: [&str; 2] = ["horn-sliced-argument", "quant-real-square-bound"];

fn release(version: &str) -> String {
    format!(
        "z3:{}/tools/z3-{version}/z3/lib/libz3.so",
        env!("SQUALL_CACHE_DIR")
    )
}

fn check(case: &str, flags: &str) -> crate::Ran {
    squall(
        &Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/data/wrong-answers"),
        &format!("check {case}.smt2 {flags}"),
    )
}

#[test]
fn each_is_caught_and_all_but_two_with_the_faulty_release_as_its_own_reference() {
    for &(case, version, kind) in CASES {
        let target = release(version);
        let own = (!NEED_A_REFERENCE.contains(&case)).then(|| format!("--reference {target}"));
        for reference in [String::new()].into_iter().chain(own) {
            let ran = check(case, &format!("--target {target} {reference}"));
            assert_eq!(
                (ran.status, ran.out.lines().last()),
                (1, Some(&*format!("failure: {kind}"))),
                "{case} {reference}"
            );
        }
    }
}

#[test]
fn none_raises_an_alarm_on_a_z3_that_has_the_fixes() {
    for (case, ..) in CASES {
        let ran = check(case, "");
        assert_eq!(ran.status, 0, "{case}: {}", ran.err);
    }
}

#[test]
fn a_reference_that_does_not_exist_is_bad_usage() {
    let ran = check("bv-negation-overflow", "--reference nonsense");
    assert_eq!((ran.status, ran.out.as_str()), (2, ""));
    assert!(ran.err.contains("unknown target `nonsense`"), "{}", ran.err);
}

#[test]
fn a_wrong_unsat_is_reduced_with_squalls_own_model_as_its_witness() {
    let text = include_str!("../data/wrong-answers/fp-from-real-nearest-overflow.smt2");
    let (folder, target) = (
        folder(&[(
            "big.smt2",
            &format!("(declare-const n Int)(assert (> n 5)){text}"),
        )]),
        release("4.16.0"),
    );
    let ran = squall(
        folder.path(),
        &format!("reduce big.smt2 -o small.smt2 --jobs 1 --target {target} --reference {target}"),
    );
    let small = std::fs::read_to_string(folder.path().join("small.smt2")).unwrap();
    assert_eq!(ran.status, 0, "{}", ran.err);
    assert!(
        small.contains("; squall witness") && !small.contains("Int"),
        "{small}"
    );
}

#[test]
fn a_plain_campaign_finds_wrong_answers_that_the_releases_binary_gives() {
    let (folder, target) = (folder(&[]), release("4.16.0"));
    let ran = squall(
        folder.path(),
        &format!("fuzz {target} --plain --logic QF_FP --only sweep --seed 1 --runs 40 --jobs 1"),
    );
    assert_eq!(ran.status, 1, "{}", ran.err);
    let out = folder.path().join("squall-out");
    let time = &stats(&out)["time"];
    assert!(
        time["plain_s"] == time["judged_s"] && time["plain_s"].as_f64() > Some(0.0),
        "{time}"
    );
    let mut shown = 0;
    for id in names(&out.join("findings"))
        .iter()
        .filter(|id| id.starts_with("wrong-"))
    {
        let place = out.join("findings").join(id);
        let finding: Value =
            serde_json::from_slice(&std::fs::read(place.join("finding.json")).unwrap()).unwrap();
        if finding["plain"] == true && finding["kind"] != "wrong-value" {
            let binary = format!("{}/tools/z3-4.16.0/bin/z3", env!("SQUALL_CACHE_DIR"));
            let said = std::process::Command::new(binary)
                .arg(place.join("repro.smt2"))
                .output()
                .unwrap()
                .stdout;
            // The failing check is the last one before the proof.
            let checks = finding["stock"]["answers"].as_array().unwrap().len();
            assert_eq!(
                String::from_utf8(said).unwrap().lines().nth(checks - 1),
                finding["failure"]["actual"].as_str(),
                "{id}"
            );
            assert_eq!(finding["stock"]["result"], "shows", "{id}");
            shown += 1;
        }
    }
    assert!(
        shown > 0
            && ran
                .out
                .lines()
                .skip_while(|line| !line.starts_with("Wrong answers with default options"))
                .nth(1)
                .unwrap()
                .contains("[plain]"),
        "{}",
        ran.out
    );
}
