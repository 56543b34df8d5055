//! Tests the reader on huge, deep and mangled input, together with all that handles a program after
//! it.

use super::tests::{read, refusal};
use super::{limits, program};
use crate::base::{Answer, Context, NoReference, Tier};
use crate::smt::generate::tests::full_profile;
use crate::smt::{Event, Feature, Program, Reply, adopt, judge, print, validate};
use crate::testing::mangle;

fn nested(before: &str, inside: &str, after: &str, depth: usize) -> String {
    [&before.repeat(depth), inside, &after.repeat(depth)].concat()
}

/// Takes a program through all that a seed or a checked file meets, and says whether it was adopted.
fn digest(program: &Program) -> bool {
    let mut profile = full_profile();
    profile.allow([Feature::Opaque]);
    let text = print::program(program);
    assert_eq!(read(&text).calls.len(), program.calls.len(), "{text:.2000}");
    let context = Context::new(&profile, None, Tier::Regular);
    let Ok(seed) = adopt::adopt(program.clone(), &context, &mut NoReference) else {
        return false;
    };
    assert_eq!(validate::validate(&seed, &profile), Ok(()), "{text:.2000}");
    let call = seed.calls.iter().position(|call| call.is_check()).unwrap();
    let event = Event {
        call,
        reply: Reply::Answer(Answer::Unsat, String::new()),
    };
    assert_eq!(
        judge::judge(&seed, &[event], &profile, &mut NoReference)
            .checks
            .len(),
        1
    );
    true
}

#[test]
fn depth_costs_no_stack() {
    let declarations =
        "(declare-const p Bool)(declare-const s String)(declare-const m (Array Int Int))
        (declare-datatype N ((zero) (next (before N))))";
    for term in [
        nested("(not ", "p", ")", 100_000),
        nested("(let ((p (xor p p))) ", "p", ")", 20_000),
        nested("(exists ((p Bool)) ", "p", ")", 20_000),
        format!("(= zero {})", nested("(next ", "zero", ")", 20_000)),
        format!(
            "(str.in_re {} {})",
            nested("(str.++ \"ab\" ", "s", ")", 20_000),
            nested("(re.* ", "re.all", ")", 20_000)
        ),
        format!(
            "(= m {}m{})",
            "(store ".repeat(20_000),
            String::from_iter((0..20_000).map(|i| format!(" {i} 1)")))
        ),
    ] {
        assert!(
            digest(&read(&format!("{declarations}(assert {term})"))),
            "{term:.40}"
        );
    }
}

#[test]
fn what_lies_past_a_limit_is_refused() {
    let doubling: String = (0..40)
        .map(|i| format!("(define-sort S{} () (Array S{i} S{i}))", i + 1))
        .collect();
    let variables = |each: fn(usize) -> String| (0..20_000).map(each).collect::<String>();
    let binders = variables(|i| format!("(forall ((x{i} Bool)) "));
    let uses = variables(|i| format!("x{i} "));
    for (script, cause) in [
        (
            format!("(assert {}", "(not ".repeat(limits::TERM_DEPTH + 1)),
            "1000000 levels in a term",
        ),
        (
            format!("(declare-const a {})", nested("(Seq ", "Int", ")", 100)),
            "100 levels in a sort",
        ),
        (
            format!("(define-sort S0 () Int){doubling}"),
            "2000 parts in a sort",
        ),
        (
            format!("(apply {})", nested("(then ", "skip", ")", 100)),
            "100 levels in a tactic",
        ),
        (
            format!("(simplify {})", "9".repeat(limits::DIGITS + 1)),
            "20000 digits",
        ),
        ("(push 4000000000)".into(), "1000000 open scopes"),
        (
            "(push 1000000)(pop 1000000)".repeat(4),
            "scopes expand past the limit",
        ),
        (
            "(declare-const v (_ BitVec 1048577))".into(),
            "1 to 1048576 bits",
        ),
        (
            "(declare-const f (_ FloatingPoint 63 5))".into(),
            "2 to 62 exponent bits",
        ),
        ("(declare-sort S 4000000000)".into(), "1000 parameters"),
        (
            format!("(assert {binders}(or {uses}){}", ")".repeat(20_001)),
            "variables expand past",
        ),
    ] {
        assert!(
            refusal(&script).contains(cause),
            "{script:.60} gives {}",
            refusal(&script)
        );
    }
}

#[test]
fn mangled_input_is_refused_or_digested() {
    let tour = include_str!("../../../tests/data/tour.smt2");
    let adopted = mangle(&[tour], 3000, |text| match program(text) {
        Ok(parsed) => digest(&parsed.program),
        Err(error) => {
            assert!(
                (1..=text.split(|byte| b"\r\n".contains(byte)).count() + 1).contains(&error.line),
                "{error}"
            );
            false
        }
    });
    assert!(adopted > 0.1, "{adopted}");
}
