//! BlocksQBF, from Brummayer, Lonsing and Biere, "Automated Testing and Debugging of SAT and QBF Solvers": distinct
//! clauses, each with a fixed number of literals from every block.
//!
//! The paper avoids settings that allow too few distinct clauses. Here they give fewer clauses.

use crate::base::Choices;
use crate::sat::qbf::prefix::{blocks, literals};
use crate::sat::{Lits, Program};
use rustc_hash::FxHashSet;

/// Draws for each clause that is wanted.
const ATTEMPTS: usize = 10;

pub struct BlocksQbf {
    pub clauses: usize,
    /// For each block, its variables and how many of them are in a clause. The last block is existential.
    pub blocks: Vec<(usize, usize)>,
}

impl Default for BlocksQbf {
    fn default() -> BlocksQbf {
        BlocksQbf {
            clauses: 160,
            blocks: vec![(15, 2), (10, 2), (25, 1)],
        }
    }
}

impl BlocksQbf {
    /// Other settings, mostly smaller than the paper's.
    pub fn varied(choices: &mut Choices) -> BlocksQbf {
        let count = choices.within(2..=5);
        let largest = choices.log_within(2..=40 / count);
        let mut blocks = Vec::from_iter(
            (0..count).map(|_| (choices.within(2..=largest), choices.one_of([1, 1, 2]))),
        );
        blocks[count - 1].1 = choices.within(1..=2);
        let (variables, width) = blocks
            .iter()
            .rev()
            .step_by(2)
            .fold((0, 0), |sum, block| (sum.0 + block.0, sum.1 + block.1));
        // Each existential literal in a clause about doubles the clauses that it takes to make the formula false.
        let clauses = (variables << width.min(5)) as f64 * (0.5 + 1.5 * choices.fraction());
        BlocksQbf {
            clauses: (clauses as usize).clamp(2, 300),
            blocks,
        }
    }

    pub fn generate(&self, choices: &mut Choices) -> Program {
        let prefix = blocks(&Vec::from_iter(self.blocks.iter().map(|block| block.0)));
        let draw = |_| {
            let parts = prefix.iter().zip(&self.blocks);
            let mut clause: Lits = parts
                .flat_map(|(block, size)| literals(choices, &block.variables, size.1))
                .collect();
            clause.sort_unstable_by_key(|lit| lit.abs());
            clause
        };
        let mut seen = FxHashSet::default();
        let distinct = (0..self.clauses * ATTEMPTS)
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
            blocks: vec![(1, 1), (2, 2)],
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
