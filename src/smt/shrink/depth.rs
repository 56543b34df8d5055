//! Shortens very deep terms by delta debugging on their longest path.
//!
//! The other passes remove one level for each test, so they need about as many tests as the term is deep. This one cuts
//! out half of the path, then quarters and so on, and needs a number of tests that grows with the logarithm of the depth.

use crate::base::Gate;
use crate::smt::{Program, TermId, rewrite};
use std::collections::BTreeMap;

/// A path with fewer terms is left to the other passes.
const MIN_PATH: usize = 16;

/// Puts `lower` in place of `upper`, which removes the part of the path between them.
#[derive(Clone, Copy)]
struct Cut {
    upper: TermId,
    lower: TermId,
}

pub fn shorten(gate: &mut dyn Gate<Program>) {
    let mut levels = longest_path(&gate.best()).len() / 2;
    while levels > 1 && gate.open() {
        let cuts = |program: &Program, place: usize| {
            let path = longest_path(program);
            let rest = path
                .get(place * levels..)
                .filter(|_| path.len() >= MIN_PATH)?;
            Some(Vec::from_iter(longest_cut(
                program,
                &rest[..rest.len().min(levels + 1)],
            )))
        };
        gate.sweep(cuts, |program, cut| {
            rewrite::replace(program, &[(cut.upper, cut.lower)])
        });
        levels /= 2;
    }
}

/// The terms from the deepest one down to a leaf, each the deepest operand of the one before.
fn longest_path(program: &Program) -> Vec<TermId> {
    let depths = program.depths();
    let depth = |id: &TermId| depths[id.0 as usize];
    let deepest_operand = |&id: &TermId| program[id].operands.iter().copied().max_by_key(depth);
    std::iter::successors(program.term_ids().max_by_key(depth), deepest_operand).collect()
}

/// The two terms of one sort that lie furthest apart on this part of a path.
fn longest_cut(program: &Program, path: &[TermId]) -> Option<Cut> {
    let mut first_of_sort = BTreeMap::new();
    let spans = path.iter().enumerate().map(|(position, &id)| {
        let first = *first_of_sort.entry(&program[id].sort).or_insert(position);
        first..position
    });
    let longest = spans
        .max_by_key(|span| span.len())
        .filter(|span| !span.is_empty())?;
    Some(Cut {
        upper: path[longest.start],
        lower: path[longest.end],
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::PredicateGate;
    use crate::smt::{Head, Smt, Value};
    use crate::testing::parse;

    /// Reduces a term of `count` levels, of which only one matters. Gives the depth that is left, and the tests taken.
    fn shortened(level: fn(usize) -> String, closing: &str, count: usize) -> (usize, usize) {
        let levels = String::from_iter((0..count).map(level));
        let text = format!(
            "(declare-const x Int)(assert (> {levels}x{} 0))",
            closing.repeat(count)
        );
        let needed = Head::Literal(Value::Int((count / 3).into()).into());
        let fails = |program: &Program| program.terms.iter().any(|term| term.head == needed);
        let (best, tests) = PredicateGate::run(shorten, parse::<Smt>(&text), 1, fails);
        (longest_path(&best).len(), tests)
    }

    #[test]
    fn the_tests_grow_with_the_logarithm_of_the_depth() {
        for count in [100usize, 5000] {
            let one_sort = shortened(|number| format!("(+ {number} "), ")", count);
            let two_sorts = shortened(|number| format!("(ite (< {number} "), ") 1 2)", count);
            for (depth, tests) in [one_sort, two_sorts] {
                assert!(
                    depth < MIN_PATH && tests <= 4 * count.ilog2() as usize,
                    "{count}: {depth} after {tests} tests"
                );
            }
        }
    }
}
