//! Bags, which are finite multisets. A value is its members in ascending order, each followed by its positive count.

use super::folds::{self, MAX_FOLDED};
use super::{Evaluation, Extension, SortKind, SortSpec, operator, parts};
use crate::smt::Value::{self, Bool, Int};
use num_bigint::BigInt;
use num_traits::{Signed, ToPrimitive, Zero};
use std::collections::BTreeMap;

const BINARY: &str = "(Bag A) (Bag A) (Bag A)";

pub static BAGS: Extension = Extension {
    sorts: &[SortSpec {
        name: "Bag",
        alternative_name: "Bag",
        arity: 1,
        entry: "A Int",
        normalize,
        size: |_| u64::MAX,
        constructors: ["bag.empty", "bag", "bag.union_disjoint"],
    }],
    operators: &[
        operator("bag.empty", "(Bag A)", |_, _| bag([])),
        // A count below 1 makes the empty bag.
        operator("bag", "A Int (Bag A)", |x, _| match x[1] {
            Int(count) => bag([(x[0].clone(), count.clone())]),
            _ => None,
        }),
        operator("bag.union_disjoint", BINARY, |x, _| {
            combine(x, |a, b| a + b)
        }),
        operator("bag.union_max", BINARY, |x, _| combine(x, BigInt::max)),
        operator("bag.inter_min", BINARY, |x, _| combine(x, BigInt::min)),
        operator("bag.difference_subtract", BINARY, |x, _| {
            combine(x, |a, b| a - b)
        }),
        operator("bag.difference_remove", BINARY, |x, _| {
            combine(x, |a, b| if b.is_zero() { a } else { BigInt::ZERO })
        }),
        operator("bag.count", "A (Bag A) Int", |x, _| {
            Some(Int(count(x[1], x[0])))
        }),
        operator("bag.member", "A (Bag A) Bool", |x, _| {
            Some(Bool(count(x[1], x[0]).is_positive()))
        }),
        operator("bag.subbag", "(Bag A) (Bag A) Bool", |x, _| {
            Some(Bool(parts(&combine(x, |a, b| a - b)?).is_empty()))
        }),
        operator("bag.card", "(Bag A) Int", |x, _| {
            Some(Int(entries(parts(x[0])).map(|(_, count)| count).sum()))
        }),
        operator("bag.setof", "(Bag A) (Bag A)", |x, _| {
            bag(members(x[0]).map(|member| (member.clone(), 1.into())))
        })
        .also_named(&["bag.duplicate_removal"]),
        // A solver may choose any member, and anything at all from the empty bag.
        operator("bag.choose", "(Bag A) A", |x, _| match parts(x[0]) {
            [only, _] => Some(only.clone()),
            _ => None,
        }),
        operator("bag.map", "(-> A B) (Bag A) (Bag B)", |x, function| {
            let image = |(member, count): (&Value, &BigInt)| {
                Some((function.call(&[member])?, count.clone()))
            };
            bag(entries(parts(x[0]))
                .map(image)
                .collect::<Option<Vec<_>>>()?)
        }),
        operator("bag.filter", "(-> A Bool) (Bag A) (Bag A)", filter),
        operator("bag.all", "(-> A Bool) (Bag A) Bool", |x, predicate| {
            folds::quantify(true, members(x[0]), predicate)
        }),
        operator("bag.some", "(-> A Bool) (Bag A) Bool", |x, predicate| {
            folds::quantify(false, members(x[0]), predicate)
        }),
        operator("bag.fold", "(-> A B B) B (Bag A) B", fold),
    ],
};

fn entries(parts: &[Value]) -> impl Iterator<Item = (&Value, &BigInt)> {
    parts.chunks(2).filter_map(|entry| match entry {
        [member, Int(count)] => Some((member, count)),
        _ => None,
    })
}

fn members(bag: &Value) -> impl Iterator<Item = &Value> {
    entries(parts(bag)).map(|(member, _)| member)
}

/// Drops the entries whose count is not positive, and adds up the others for each member.
fn normalize(parts: Vec<Value>) -> Vec<Value> {
    let mut counts = BTreeMap::<&Value, BigInt>::new();
    for (member, count) in entries(&parts).filter(|(_, count)| count.is_positive()) {
        *counts.entry(member).or_default() += count;
    }
    let entry = |(member, count): (&Value, BigInt)| [member.clone(), Int(count)];
    counts.into_iter().flat_map(entry).collect()
}

fn bag(entries: impl IntoIterator<Item = (Value, BigInt)>) -> Option<Value> {
    let parts = entries
        .into_iter()
        .flat_map(|(member, count)| [member, Int(count)]);
    Some(SortKind::named("Bag")?.value(parts.collect()))
}

fn count(bag: &Value, element: &Value) -> BigInt {
    let entry = entries(parts(bag)).find(|(member, _)| *member == element);
    entry.map(|(_, count)| count.clone()).unwrap_or_default()
}

/// The bag in which each element's count is `join` of its counts in two bags.
fn combine(bags: &[&Value], join: fn(BigInt, BigInt) -> BigInt) -> Option<Value> {
    let mut counts = BTreeMap::<&Value, [BigInt; 2]>::new();
    for (side, bag) in bags.iter().enumerate() {
        for (member, count) in entries(parts(bag)) {
            counts.entry(member).or_default()[side] = count.clone();
        }
    }
    bag(counts
        .into_iter()
        .map(|(member, [a, b])| (member.clone(), join(a, b))))
}

fn filter(operands: &[&Value], predicate: &mut dyn Evaluation) -> Option<Value> {
    let mut kept = Vec::new();
    for (member, count) in entries(parts(operands[0])) {
        if predicate.call(&[member])?.as_bool()? {
            kept.push((member.clone(), count.clone()));
        }
    }
    bag(kept)
}

/// The function gets each member as often as the bag holds it.
fn fold(operands: &[&Value], function: &mut dyn Evaluation) -> Option<Value> {
    let mut elements = Vec::new();
    for (member, count) in entries(parts(operands[1])) {
        let count = count.to_usize().filter(|&count| count <= MAX_FOLDED)?;
        elements.extend(std::iter::repeat_n(member, count));
    }
    folds::in_any_order(&elements, operands[0], function)
}

#[cfg(test)]
mod tests {
    use crate::smt::extensions::tests::{assert_true, assert_undetermined};

    #[test]
    fn operators_work_on_counts() {
        assert_true(&[
            "(= (bag 1 (- 2)) (as bag.empty (Bag Int)))",
            "(= 5 (bag.count 1 (bag.union_disjoint (bag 1 2) (bag 1 3))))",
            "(= (bag 1 3) (bag.union_max (bag 1 2) (bag 1 3)))",
            "(not (bag.member 1 (bag.difference_subtract (bag 1 2) (bag 1 3))))",
            "(= 0 (bag.card (bag.difference_remove (bag 1 5) (bag 1 1))))",
            "(not (bag.subbag (bag 1 2) (bag.setof (bag 1 2))))",
            "(= (bag 0 5) (bag.map (lambda ((x Int)) 0) (bag.union_max (bag 1 2) (bag 2 3))))",
            "(= 21 (bag.fold (lambda ((x Int) (sum Int)) (+ sum x)) 0 (bag 7 3)))",
        ]);
        assert_undetermined(&["(= 1 (bag.choose (bag.union_max (bag 1 2) (bag 2 3))))"]);
    }
}
