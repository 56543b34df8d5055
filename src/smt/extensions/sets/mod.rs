//! Finite sets. A value is its members in ascending order.
//!
//! The universe set and the complement are left out, since their meaning depends on the rest of the input.

use super::Associativity::{Left, Right};
use super::{Evaluation, Extension, SortKind, SortSpec, folds, operator, parts};
use crate::smt::Value::{self, Bool, Int};
use num_bigint::BigInt;

/// A longer `set.range` is undetermined.
const MAX_RANGE: usize = 4096;

const BINARY: &str = "(Set A) (Set A) (Set A)";

pub static SETS: Extension = Extension {
    sorts: &[SortSpec {
        name: "FiniteSet",
        alternative_name: "Set",
        arity: 1,
        entry: "A",
        normalize: |mut members| {
            members.sort();
            members.dedup();
            members
        },
        size: |sizes| 2u64.saturating_pow(sizes[0].min(64) as u32),
        constructors: ["set.empty", "set.singleton", "set.union"],
    }],
    operators: &[
        operator("set.empty", "(Set A)", |_, _| set([])),
        operator("set.singleton", "A (Set A)", |x, _| set([x[0]])),
        operator("set.union", BINARY, |x, _| {
            set(parts(x[0]).iter().chain(parts(x[1])))
        })
        .associating(Left),
        operator("set.intersect", BINARY, |x, _| {
            set(parts(x[0]).iter().filter(|member| has(x[1], member)))
        })
        .alternatively("set.inter")
        .associating(Left),
        operator("set.difference", BINARY, |x, _| {
            set(parts(x[0]).iter().filter(|member| !has(x[1], member)))
        })
        .alternatively("set.minus"),
        operator("set.in", "A (Set A) Bool", |x, _| {
            Some(Bool(has(x[1], x[0])))
        })
        .alternatively("set.member"),
        operator("set.subset", "(Set A) (Set A) Bool", |x, _| {
            Some(Bool(parts(x[0]).iter().all(|member| has(x[1], member))))
        }),
        operator("set.size", "(Set A) Int", |x, _| {
            Some(Int(parts(x[0]).len().into()))
        })
        .alternatively("set.card"),
        operator("set.insert", "A (Set A) (Set A)", |x, _| {
            set(parts(x[1]).iter().chain([x[0]]))
        })
        .associating(Right)
        .restated(|program, x| {
            let single = program.apply_named("set.singleton", &x[..1])?;
            program.apply_named("set.union", &[single, x[1]])
        }),
        operator("set.is_empty", "(Set A) Bool", |x, _| {
            Some(Bool(parts(x[0]).is_empty()))
        })
        .restated(|program, x| {
            let empty = program.apply_named("set.difference", &[x[0], x[0]])?;
            program.apply_named("set.subset", &[x[0], empty])
        }),
        operator("set.is_singleton", "(Set A) Bool", |x, _| {
            Some(Bool(parts(x[0]).len() == 1))
        }),
        // A solver may choose any member, and anything at all from the empty set.
        operator("set.choose", "(Set A) A", |x, _| match parts(x[0]) {
            [only] => Some(only.clone()),
            _ => None,
        }),
        operator("set.range", "Int Int (Set Int)", range),
        operator("set.map", "(-> A B) (Set A) (Set B)", |x, function| {
            let images = parts(x[0]).iter().map(|member| function.call(&[member]));
            set(&images.collect::<Option<Vec<_>>>()?)
        }),
        operator("set.filter", "(-> A Bool) (Set A) (Set A)", filter),
        operator("set.all", "(-> A Bool) (Set A) Bool", |x, predicate| {
            folds::quantify(true, parts(x[0]).iter(), predicate)
        }),
        operator("set.some", "(-> A Bool) (Set A) Bool", |x, predicate| {
            folds::quantify(false, parts(x[0]).iter(), predicate)
        }),
        operator("set.fold", "(-> A B B) B (Set A) B", |x, function| {
            folds::in_any_order(&Vec::from_iter(parts(x[1])), x[0], function)
        }),
    ],
};

fn set<'v>(members: impl IntoIterator<Item = &'v Value>) -> Option<Value> {
    Some(SortKind::named("Set")?.value(members.into_iter().cloned().collect()))
}

fn has(set: &Value, element: &Value) -> bool {
    parts(set).binary_search(element).is_ok()
}

/// Both ends belong to the range.
fn range(ends: &[&Value], _: &mut dyn Evaluation) -> Option<Value> {
    let [Int(first), Int(last)] = ends else {
        return None;
    };
    let count = usize::try_from((last - first + 1u8).max(BigInt::ZERO)).ok();
    let steps = 0..count.filter(|&count| count <= MAX_RANGE)?;
    set(&Vec::from_iter(steps.map(|step| Int(first + step))))
}

fn filter(operands: &[&Value], predicate: &mut dyn Evaluation) -> Option<Value> {
    let mut kept = Vec::new();
    for member in parts(operands[0]) {
        kept.extend(predicate.call(&[member])?.as_bool()?.then_some(member));
    }
    set(kept)
}

#[cfg(test)]
mod tests {
    use crate::smt::extensions::tests::{assert_true, assert_undetermined};

    #[test]
    fn operators_have_their_values_in_both_spellings() {
        assert_true(&[
            "(= (set.range 1 3) (set.insert 3 1 1 (set.singleton 2)))",
            "(= (set.range 3 1) (as set.empty (FiniteSet Int)))",
            "(= (set.inter (set.range 1 5) (set.range 4 9) (set.range 0 4)) (set.singleton 4))",
            "(= (set.minus (set.range 1 3) (set.range 2 9)) (set.singleton 1))",
            "(= 2 (set.size (set.map (lambda ((x Int)) (* x x)) (set.range (- 1) 1))))",
            "(set.is_empty (set.filter (lambda ((x Int)) (> x 3)) (set.range 1 3)))",
            "(= 16 (set.fold (lambda ((x Int) (sum Int)) (+ sum x)) 10 (set.range 1 3)))",
            "(set.in (set.range 1 2) (set.singleton (set.insert 2 (set.singleton 1))))",
            "(= 2 (set.card (set.insert (_ +zero 8 24) (set.singleton (_ -zero 8 24)))))",
            "(set.some (lambda ((x Int)) (= (div 4 x) 4)) (set.range 0 1))",
        ]);
    }

    #[test]
    fn what_a_solver_may_choose_is_undetermined() {
        assert_undetermined(&[
            "(= 1 (set.choose (set.range 1 2)))",
            "(= 1 (set.fold (lambda ((x Int) (last Int)) x) 0 (set.range 1 2)))",
            "(set.all (lambda ((x Int)) (= (div 4 x) 4)) (set.range 0 1))",
            "(set.in ((as const (Array Bool Int)) 0) (set.singleton (store ((as const (Array Bool Int)) 0) true 0)))",
        ]);
    }
}
