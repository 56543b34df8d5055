//! Indexes a quantifier prefix, and draws literals and clauses over it.

use crate::base::Choices;
use crate::sat::{Block, Lit, Lits, Quantifier};

pub struct Prefix {
    /// By variable: the number of its block.
    levels: Vec<usize>,
    quantifiers: Vec<Quantifier>,
    pub existential: Vec<Lit>,
    pub universal: Vec<Lit>,
}

pub fn opposite(quantifier: Quantifier) -> Quantifier {
    if quantifier == Quantifier::Exists {
        Quantifier::Forall
    } else {
        Quantifier::Exists
    }
}

/// Alternating blocks of these sizes, the last of them existential, with variables counted from 1.
pub fn blocks(sizes: &[usize]) -> Vec<Block> {
    let mut variables = 1..;
    let block = |(index, &size)| Block {
        quantifier: if (sizes.len() - index) % 2 == 1usize {
            Quantifier::Exists
        } else {
            Quantifier::Forall
        },
        variables: variables.by_ref().take(size).collect(),
    };
    sizes.iter().enumerate().map(block).collect()
}

/// The variable or its negation, at random.
pub fn signed(choices: &mut Choices, variable: Lit) -> Lit {
    if choices.coin() { -variable } else { variable }
}

/// Literals of `count` different variables, or of all if there are fewer.
pub fn literals(choices: &mut Choices, variables: &[Lit], count: usize) -> Lits {
    let mut left = variables.to_vec();
    let draw = |_| {
        let variable = left.swap_remove(choices.below(left.len()));
        signed(choices, variable)
    };
    (0..count.min(variables.len())).map(draw).collect()
}

impl Prefix {
    pub fn new(blocks: &[Block]) -> Prefix {
        let highest = blocks
            .iter()
            .flat_map(|block| &block.variables)
            .max()
            .map_or(0, |&variable| variable as usize);
        let quantifiers = blocks.iter().map(|block| block.quantifier).collect();
        let mut prefix = Prefix {
            levels: vec![0; highest + 1],
            quantifiers,
            existential: vec![],
            universal: vec![],
        };
        for (level, block) in blocks.iter().enumerate() {
            for &variable in block.variables.iter() {
                prefix.levels[variable as usize] = level;
            }
            match block.quantifier {
                Quantifier::Exists => prefix.existential.extend(&block.variables),
                Quantifier::Forall => prefix.universal.extend(&block.variables),
            }
        }
        prefix
    }

    /// The number of the literal's block, counted from the outermost.
    pub fn level(&self, lit: Lit) -> usize {
        self.levels[lit.unsigned_abs() as usize]
    }

    pub fn is_existential(&self, lit: Lit) -> bool {
        self.quantifiers[self.level(lit)] == Quantifier::Exists
    }

    pub fn variables(&self) -> Vec<Lit> {
        [&self.existential[..], &self.universal].concat()
    }

    /// A random clause with this many literals of each kind.
    pub fn clause(&self, choices: &mut Choices, existential: usize, universal: usize) -> Lits {
        let mut clause = literals(choices, &self.existential, existential);
        clause.extend(literals(choices, &self.universal, universal));
        clause
    }

    /// A random clause that is short enough to matter, and seldom false on its own.
    pub fn short_clause(&self, choices: &mut Choices) -> Lits {
        let existential = choices.one_of([1, 2, 2, 2, 3, 3]);
        let universal = choices.below(3);
        self.clause(choices, existential, universal)
    }

    /// Drops each universal literal that has no existential one inside it.
    pub fn forall_reduce(&self, clause: &mut Lits) {
        let innermost = clause
            .iter()
            .filter(|&&lit| self.is_existential(lit))
            .map(|&lit| self.level(lit))
            .max();
        clause.retain(|lit| Some(self.level(*lit)) <= innermost);
    }
}
