//! Implements QBFuzz, from Brummayer, Lonsing and Biere, "Automated Testing and Debugging of SAT and QBF Solvers": a random
//! prefix, and clauses of varying length with literals from any block.
//!
//! The paper does not say which quantifier comes last. Here it is the existential one, since forall reduction would
//! empty any other last block.

use crate::base::Choices;
use crate::sat::qbf::prefix::{Prefix, blocks};
use crate::sat::{Lit, Program};
use rustc_hash::FxHashSet;
use std::ops::RangeInclusive;

/// QBFuzz's parameters. The counts are maxima, since duplicate clauses and unused variables are
/// removed.
pub struct QbFuzz {
    pub clauses: usize,
    pub variables: usize,
    pub blocks: usize,
    pub length: RangeInclusive<usize>,
    /// The existential share of the variables, and of each clause.
    pub ratio: f64,
}

impl Default for QbFuzz {
    fn default() -> QbFuzz {
        QbFuzz {
            clauses: 80,
            variables: 40,
            blocks: 15,
            length: 5..=15,
            ratio: 0.4,
        }
    }
}

impl QbFuzz {
    /// Other settings, mostly smaller than the paper's.
    pub fn varied(choices: &mut Choices) -> QbFuzz {
        let variables = choices.log_within(6..=50);
        let shortest = choices.within(3..=5);
        let length = shortest..=shortest + choices.log_within(0..=4);
        let ratio = 0.5 + 0.3 * choices.fraction();
        // About half of the formulas are then true.
        let clauses = variables as f64
            * (shortest as f64 * ratio).round().exp2()
            * (0.25 + choices.fraction());
        QbFuzz {
            clauses: (clauses as usize).min(300),
            variables,
            blocks: choices.within(2..=variables / 3),
            length,
            ratio,
        }
    }

    fn existential(&self, all: usize) -> usize {
        (all as f64 * self.ratio).round() as usize
    }

    /// Each block gets one variable, and the others of its kind go anywhere.
    fn sizes(&self, choices: &mut Choices) -> Vec<usize> {
        let mut sizes = vec![1; self.blocks];
        let existential = self.existential(self.variables);
        for (last, variables) in [
            (self.blocks, existential),
            (self.blocks - 1, self.variables - existential),
        ] {
            let own = Vec::from_iter((0..last).rev().step_by(2));
            for _ in own.len()..variables {
                if let Some(&block) = choices.pick(&own) {
                    sizes[block] += 1;
                }
            }
        }
        sizes
    }

    pub fn generate(&self, choices: &mut Choices) -> Program {
        let mut blocks = blocks(&self.sizes(choices));
        let prefix = Prefix::new(&blocks);
        let mut seen = FxHashSet::default();
        let draw = |_| {
            let length = choices.within(self.length.clone());
            let mut clause = prefix.clause(
                choices,
                self.existential(length),
                length - self.existential(length),
            );
            prefix.forall_reduce(&mut clause);
            clause.sort_unstable_by_key(|lit| lit.abs());
            clause
        };
        let mut program = Program::from_clauses(
            (0..self.clauses)
                .map(draw)
                .filter(|clause| seen.insert(clause.clone())),
        );
        let used: FxHashSet<Lit> = program.lits().map(Lit::abs).collect();
        for block in blocks.iter_mut() {
            block.variables.retain(|variable| used.contains(variable));
        }
        program.prefix = blocks;
        program.normalize_prefix();
        program
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::Entropy;
    use std::collections::BTreeSet;

    #[test]
    fn the_papers_settings_give_clean_forall_reduced_formulas_within_its_bounds() {
        let mut lengths = BTreeSet::new();
        let mut existentials = BTreeSet::new();
        let mut shapes = BTreeSet::new();
        for seed in 0..20 {
            let program = Entropy::new(seed).draw(|choices| QbFuzz::default().generate(choices));
            let prefix = Prefix::new(&program.prefix);
            let calls = program.calls.split_last().unwrap().1;
            assert_eq!(
                (
                    program.prefix.len(),
                    prefix.existential.len(),
                    prefix.universal.len()
                ),
                (15, 16, 24)
            );
            assert!((75..=80).contains(&calls.len()));
            assert_eq!(FxHashSet::from_iter(calls).len(), calls.len());
            for clause in calls.iter().map(|call| &call.args) {
                assert_eq!(
                    FxHashSet::from_iter(clause.iter().map(|lit| lit.abs())).len(),
                    clause.len()
                );
                assert!(
                    prefix.is_existential(
                        *clause.iter().max_by_key(|&&lit| prefix.level(lit)).unwrap()
                    )
                );
                lengths.insert(clause.len());
                existentials.insert(
                    clause
                        .iter()
                        .filter(|&&lit| prefix.is_existential(lit))
                        .count(),
                );
            }
            shapes.insert(Vec::from_iter(
                program.prefix.iter().map(|block| block.variables.len()),
            ));
        }
        assert_eq!((lengths.last(), shapes.len()), (Some(&15), 20));
        // Four tenths of 5 to 15 literals.
        assert_eq!(Vec::from_iter(existentials), [2, 3, 4, 5, 6]);
    }

    #[test]
    fn repeated_clauses_and_unused_variables_go() {
        let generate =
            |settings: QbFuzz| Entropy::new(1).draw(|choices| settings.generate(choices));
        let sparse = generate(QbFuzz {
            clauses: 1,
            ..QbFuzz::default()
        });
        assert_eq!(
            Prefix::new(&sparse.prefix).variables().len(),
            sparse.calls[0].args.len()
        );
        let dense = generate(QbFuzz {
            clauses: 99,
            variables: 2,
            blocks: 2,
            length: 2..=2,
            ratio: 0.5,
        });
        assert_eq!(dense.calls.len(), 4 + 1);
    }
}
