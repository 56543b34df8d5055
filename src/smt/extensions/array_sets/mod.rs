//! The operators that treat an array to Bool as a set, which may be infinite.

use super::Associativity::Left;
use super::{Extension, operator};
use crate::smt::Value::{self, Array, Bool};
use std::collections::BTreeMap;

const BINARY: &str = "(Array A Bool) (Array A Bool) (Array A Bool)";

pub static ARRAY_SETS: Extension = Extension {
    sorts: &[],
    operators: &[
        operator("union", BINARY, |x, _| pointwise(x[0], x[1], |a, b| a || b)).associating(Left),
        operator("intersection", BINARY, |x, _| {
            pointwise(x[0], x[1], |a, b| a && b)
        })
        .associating(Left),
        operator("setminus", BINARY, |x, _| {
            pointwise(x[0], x[1], |a, b| a && !b)
        }),
        operator("complement", "(Array A Bool) (Array A Bool)", |x, _| {
            pointwise(x[0], x[0], |a, _| !a)
        }),
        operator(
            "subset",
            "(Array A Bool) (Array A Bool) Bool",
            |x, evaluation| {
                let common = pointwise(x[0], x[1], |a, b| a && b)?;
                evaluation.equal(&common, x[0]).map(Bool)
            },
        ),
    ],
};

fn pointwise(a: &Value, b: &Value, join: fn(bool, bool) -> bool) -> Option<Value> {
    let (Array(a_rest, a), Array(b_rest, b)) = (a, b) else {
        return None;
    };
    let rest = [a_rest.as_bool()?, b_rest.as_bool()?];
    let mut exceptions = BTreeMap::new();
    for (side, entries) in [a, b].into_iter().enumerate() {
        for (index, element) in entries {
            exceptions.entry(index).or_insert(rest)[side] = element.as_bool()?;
        }
    }
    let joined = |[a, b]: [bool; 2]| Bool(join(a, b));
    let entries = exceptions
        .into_iter()
        .map(|(index, both)| (index.clone(), joined(both)));
    Some(Array(Box::new(joined(rest)), entries.collect()))
}

#[cfg(test)]
mod tests {
    use crate::smt::extensions::tests::assert_true;

    #[test]
    fn a_subset_is_decided_on_all_indices_and_no_others() {
        assert_true(&[
            "(select (complement (store ((as const (Set Int)) false) 1 true)) 2)",
            "(not (subset ((as const (Set Int)) true) (store ((as const (Set Int)) false) 1 true)))",
            "(subset ((as const (Set Bool)) true) (store (store ((as const (Set Bool)) false) true true) false true))",
        ]);
    }
}
