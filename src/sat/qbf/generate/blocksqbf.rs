//! Implements BlocksQBF, from Brummayer, Lonsing and Biere, "Automated Testing and Debugging of SAT and QBF Solvers": distinct
//! clauses, each with a fixed number of literals from every block.
//!
//! The paper avoids settings that allow too few distinct clauses. Here they give fewer clauses.

use crate::base::Choices;
use crate::sat::qbf::prefix::{blocks, literals};
use crate::sat::{Lits, Program};
use rustc_hash::FxHashSet;

/// How many clauses are drawn for each distinct one that is wanted.
const ATTEMPTS_PER_CLAUSE: usize = 10;

pub struct BlocksQbf {
    pub clauses: usize,
    /// The outermost first. The last block is existential.
    pub blocks: Vec<BlockShape>,
}

pub struct BlockShape {
    pub variables: usize,
    /// How many of the block's variables are in each clause.
    pub per_clause: usize,
}

fn shape(variables: usize, per_clause: usize) -> BlockShape {
    BlockShape {
        variables,
        per_clause,
    }
}

impl Default for BlocksQbf {
    fn default() -> BlocksQbf {
        BlocksQbf {
            clauses: 160,
            blocks: vec![shape(15, 2), shape(10, 2), shape(25, 1)],
        }
    }
}

impl BlocksQbf {
    /// Other settings, mostly smaller than the paper's.
    pub fn varied(choices: &mut Choices) -> BlocksQbf {
        let count = choices.within(2..=5);
        let largest = choices.log_within(2..=40 / count);
        let mut blocks = Vec::from_iter(
            (0..count).map(|_| shape(choices.within(2..=largest), choices.one_of([1, 1, 2]))),
        );
        blocks[count - 1].per_clause = choices.within(1..=2);
        let existential = || blocks.iter().rev().step_by(2);
        let variables: usize = existential().map(|block| block.variables).sum();
        let width: usize = existential().map(|block| block.per_clause).sum();
        // Each existential literal in a clause about doubles the clauses that it takes to make the formula false.
        let clauses = (variables << width.min(5)) as f64 * (0.5 + 1.5 * choices.fraction());
        BlocksQbf {
            clauses: (clauses as usize).clamp(2, 300),
            blocks,
        }
    }

    pub fn generate(&self, choices: &mut Choices) -> Program {
        let prefix = blocks(&Vec::from_iter(
            self.blocks.iter().map(|block| block.variables),
        ));
        let draw = |_| {
            let parts = prefix.iter().zip(&self.blocks);
            let mut clause: Lits = parts
                .flat_map(|(block, size)| literals(choices, &block.variables, size.per_clause))
                .collect();
            clause.sort_unstable_by_key(|lit| lit.abs());
            clause
        };
        let mut seen = FxHashSet::default();
        let distinct = (0..self.clauses * ATTEMPTS_PER_CLAUSE)
            .map(draw)
            .filter(|clause| seen.insert(clause.clone()));
        let program = Program::from_clauses(distinct.take(self.clauses));
        Program { prefix, ..program }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::Entropy;
    use crate::sat::Quantifier::{Exists, Forall};

    #[test]
    fn the_papers_settings_give_160_distinct_clauses_of_one_shape() {
        for seed in 0..10 {
            let program = Entropy::new(seed).draw(|choices| BlocksQbf::default().generate(choices));
            let shape = Vec::from_iter(
                program
                    .prefix
                    .iter()
                    .map(|block| (block.quantifier, block.variables.len())),
            );
            assert_eq!(shape, [(Exists, 15), (Forall, 10), (Exists, 25)]);
            let clauses: FxHashSet<_> =
                program.calls[..160].iter().map(|call| &call.args).collect();
            assert_eq!((clauses.len(), program.calls.len()), (160, 161));
            for clause in clauses {
                let variables: FxHashSet<_> = clause.iter().map(|lit| lit.abs()).collect();
                let taken = program
                    .prefix
                    .iter()
                    .map(|b| b.variables.iter().filter(|v| variables.contains(v)).count());
                assert_eq!((Vec::from_iter(taken), clause.len()), (vec![2, 2, 1], 5));
            }
        }
    }

    #[test]
    fn impossible_settings_end_with_every_clause_that_there_is() {
        let settings = BlocksQbf {
            clauses: 50,
            blocks: vec![shape(1, 1), shape(2, 2)],
        };
        assert_eq!(
            Entropy::new(1)
                .draw(|choices| settings.generate(choices))
                .calls
                .len(),
            8 + 1
        );
    }
}
