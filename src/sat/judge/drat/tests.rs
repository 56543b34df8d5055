//! Tests the DRAT checker on small proofs. The tests of the harnesses compare it with drat-trim on real ones.

use super::Conclusion::{NotRefuted, Refuted, TooHard};
use super::*;

const UNFOUNDED: &str = "a lemma is neither RUP nor RAT";

/// All clauses over three variables.
const CUBE: [[Lit; 3]; 8] = [
    [1, 2, 3],
    [1, 2, -3],
    [1, -2, 3],
    [1, -2, -3],
    [-1, 2, 3],
    [-1, 2, -3],
    [-1, -2, 3],
    [-1, -2, -3],
];
const REFUTATION: &str = "1 2 0\n1 0\n2 0\n0\n";

fn checked<const N: usize>(
    formula: &[[Lit; N]],
    proof: impl AsRef<[u8]>,
) -> Result<Conclusion, &'static str> {
    let clauses = formula.iter().map(|clause| &clause[..]);
    check(clauses, proof.as_ref()).map_err(|invalid| invalid.rule)
}

#[test]
fn ordinary_variants_of_a_refutation_read_alike() {
    for proof in [
        REFUTATION.as_bytes(),
        b"c a comment 0\r\n1\t2 0 1\r\n0\r\n\r\n2 0",
        b"2 1 1 0\nd 3 2 1 0\nd 7 8 0\n5 -5 0\n1 0\n2 0\n",
        b"a\x02\x04\0d\x02\x04\x06\0a\x02\0a\x04\0a\0",
        b"d\xfe\xff\xff\xff\x0f\0a\x02\x04\0a\x02\0a\x04\0",
    ] {
        assert_eq!(checked(&CUBE, proof), Ok(Refuted), "{proof:?}");
    }
    assert_eq!(checked(&[[1], [-1]], ""), Ok(Refuted));
    assert_eq!(checked(&[[]], ""), Ok(Refuted));
}

#[test]
fn each_kind_of_damage_is_rejected() {
    let not_drat = Err("the proof is not in the DRAT format");
    for (proof, expected) in [
        (&b""[..], Ok(NotRefuted)),
        (b"1 2 0\n1 0\n", Ok(NotRefuted)),
        (b"0\n", Err(UNFOUNDED)),
        (b"1 2 0\n1 0\n0\n", Err(UNFOUNDED)),
        (b"1 2", Err("a step is cut short")),
        (b"a\x02\x04\0a\x82", Err("a step is cut short")),
        (b"1 x 0\n", not_drat),
        (b"-2147483648 0\n", not_drat),
        (b"b\x02\0", not_drat),
        (b"a\xff\xff\xff\xff\x7f\0", not_drat),
    ] {
        assert_eq!(checked(&CUBE, proof), expected, "{proof:?}");
    }
    let invalid = check(CUBE[1..].iter().map(|clause| &clause[..]), b"d 9 0\n1 0").unwrap_err();
    assert_eq!(invalid.step, "DRAT step 2: 1 0");
}

#[test]
fn a_deletion_takes_one_copy_of_a_clause() {
    let deleted = format!("d 3 1 2 0\n{REFUTATION}");
    assert_eq!(checked(&CUBE, &deleted), Err(UNFOUNDED));
    assert_eq!(checked(&CUBE, format!("1 2 3 0\n{deleted}")), Ok(Refuted));
}

#[test]
fn a_rat_lemma_needs_every_resolvent() {
    let formula = [[1, 2], [-1, 3]];
    // 2000000000 is defined as the conjunction of 1 and 2.
    let halves = "-2000000000 1 0\n2 -2000000000 0\n";
    let with_last = |last: &str| checked(&formula, format!("{halves}{last}"));
    assert_eq!(with_last("-1 -2 2000000000 0"), Ok(NotRefuted));
    assert_eq!(with_last("2000000000 0"), Err(UNFOUNDED));
    let deletions = "d 1 -2000000000 0\nd 2 -2000000000 0\n";
    assert_eq!(
        with_last(&format!("{deletions}2000000000 0")),
        Ok(NotRefuted)
    );
}

#[test]
fn deleting_a_reason_does_not_free_its_literal_for_rat() {
    assert_eq!(checked(&[[1]], "d 1 0\n-1 0\n"), Err(UNFOUNDED));
    let formula = [[1, 1], [-1, 2]];
    assert_eq!(checked(&formula, "d -1 2 0\n-2 0\n"), Err(UNFOUNDED));
}

#[test]
fn a_proof_that_is_too_hard_shows_nothing() {
    let clauses = CUBE.iter().map(|clause| &clause[..]);
    assert_eq!(check_within(clauses, REFUTATION.as_bytes(), 1), Ok(TooHard));
}

#[test]
fn no_mangled_proof_refutes_a_satisfiable_formula() {
    let samples = [
        REFUTATION,
        "d 1 2 -3 0\n4 1 0\n-4 2 0\n-1 -2 0\n-3 0\n",
        "a\x03\x05\0d\x02\x05\x06\0a\0",
    ];
    let valid = crate::testing::mangle(&samples, 5000, |proof| {
        let conclusion = checked(&CUBE[1..], proof);
        assert_ne!(conclusion, Ok(Refuted), "{proof:?}");
        conclusion.is_ok()
    });
    assert!(valid > 0.01, "{valid}");
}
