//! Tests the LRAT checker on valid proofs and on faulty ones.

use super::*;

const CLAUSES: [&[Lit]; 4] = [&[1, 2], &[-1, 2], &[1, -2], &[-1, -2]];
const START: [i32; 20] = [
    1, 1, 2, 1, 2, 1, 2, 2, -1, 2, 1, 3, 2, 1, -2, 1, 4, 2, -1, -2,
];
/// Derives 2 as clause 5, and then the empty clause.
const UNIT: [i32; 8] = [DERIVED, 5, 1, 2, 0, 2, 1, 2];
const EMPTY: [i32; 8] = [DERIVED, 6, 0, 0, 3, 5, 3, 4];

fn check(steps: &[&[i32]]) -> Result<Checker, &'static str> {
    let mut checker = Checker::new(2);
    checker
        .feed(&[&START[..], &steps.concat()].concat(), &CLAUSES)
        .map_err(|flaw| flaw.rule)?;
    Ok(checker)
}

#[test]
fn a_proof_shows_only_what_it_has_derived() {
    let mut partial = check(&[&UNIT, &[CONCLUDED, 6, 1, -1, 2, 5, 4]]).unwrap();
    assert!(partial.implies(&[2]) && partial.implies(&[1]) && !check(&[]).unwrap().implies(&[2]));
    assert!(partial.refutes(&[1], None) && partial.refutes(&[], Some(&[1])));
    assert!(!partial.refutes(&[2], None) && !partial.refutes(&[], Some(&[1, 2])));
    partial.forget_conclusions();
    assert!(!partial.refutes(&[1], None));
    assert!(check(&[&UNIT, &EMPTY]).unwrap().refutes(&[], None));
    assert!(check(&[&[WEAKENED, 1, DELETED, 1], &[RESTORED, 1, 2, 2, 1], &UNIT]).is_ok());
}

#[test]
fn rat_steps_define_only_the_solvers_own_variables() {
    // 3 = 1 and 2; the last clause is blocked, as its resolvents are tautologies.
    let halves = [DERIVED, 5, 2, -3, 1, -3, 0, DERIVED, 6, 2, -3, 2, -3, 0];
    assert!(check(&[&halves, &[DERIVED, 7, 3, 3, -1, -2, 3, 2, -5, -6]]).is_ok());
    assert!(check(&[&halves, &[DERIVED, 7, 2, 3, -1, 3, 3, -5, -6, 2]]).is_ok());
    let unfounded = Some("a RAT step has a resolvent that does not follow");
    assert_eq!(
        check(&[&halves, &[DERIVED, 7, 2, 3, -1, 3, 2, -5, -6]]).err(),
        unfounded
    );
    assert_eq!(
        check(&[
            &halves,
            &[WEAKENED, 6, DELETED, 6],
            &[DERIVED, 7, 2, 3, -1, 3, 1, -5]
        ])
        .err(),
        unfounded
    );
    let pure = [DELETED, 2, DELETED, 4, DERIVED, 5, 1, 1, 1, 0];
    assert_eq!(
        check(&[&pure]).err(),
        Some("a RAT pivot is not the solver's own variable")
    );
}

#[test]
fn each_kind_of_corruption_is_rejected() {
    for (steps, rule) in [
        (
            &[&[DERIVED, 5, 1, 2, 0, 1, 1][..]][..],
            "the hints lead to no conflict",
        ),
        (
            &[&[DERIVED, 5, 0, 0, 1, 1]],
            "a hint is neither unit nor false",
        ),
        (
            &[&[DELETED, 1], &UNIT],
            "a hint names a clause that is not there",
        ),
        (
            &[&[DERIVED, 5, 1, 2, 0, 1, 5]],
            "a hint names a clause that is not there",
        ),
        (
            &[&[ORIGINAL, 5, 1, 2]],
            "an original clause was never added",
        ),
        (
            &[&[DELETED, 1], &[RESTORED, 1, 2, 1, 2]],
            "a restored clause was never weakened",
        ),
        (
            &[&[WEAKENED, 1, DELETED, 1], &[RESTORED, 1, 1, 1]],
            "a restored clause was never weakened",
        ),
        (&[&UNIT, &UNIT], "a clause id is used twice"),
        (&[&[DELETED, 9]], "a clause that is not there is deleted"),
        (
            &[&[ORIGINAL, i32::MAX, 0]],
            "an id or a literal is out of range",
        ),
        (
            &[&[DERIVED, 5, 1, i32::MIN, 0, 0]],
            "an id or a literal is out of range",
        ),
        (&[&[DERIVED, 5, -1]], "a step is cut short"),
    ] {
        assert_eq!(check(steps).err(), Some(rule));
    }
}
