//! Builds pieces of formulas, each with a structure that some inprocessing technique looks for.

use super::Formula;
use super::circuit::{self, Gate};
use super::papers::{CnFuzz, FuzzSat};
use crate::sat::{Lit, Lits};

/// A piece adds clauses over about this many variables to a formula.
pub type Piece = fn(&mut Formula, usize);

/// Each piece, with its weight.
const PIECES: [(Piece, f64); 14] = [
    (threshold, 4.0),
    (mixed_lengths, 2.0),
    (layers, 0.5),
    (tseitin, 0.5),
    (super::gates::collapsing_gates, 3.0),
    (circuit::miter, 1.5),
    (circuit::arithmetic, 0.4),
    (xors, 1.0),
    (equivalences, 1.5),
    (cardinality, 0.7),
    (pigeonhole, 0.7),
    (product, 1.0),
    (near_duplicates, 2.0),
    (corner_cases, 0.7),
];

pub fn any_piece(formula: &mut Formula, size: usize) {
    let (piece, _) = PIECES[formula.choices.weighted(&PIECES.map(|(_, weight)| weight))];
    piece(formula, size);
}

/// Uniform clauses near the ratio at which they are hardest, for conflicts.
pub fn threshold(formula: &mut Formula, size: usize) {
    // The clause length, the ratio of clauses to variables, and the most variables that stay cheap to solve.
    let (length, ratio, max) = formula.choices.one_of([
        (3, 4.3, 200),
        (3, 4.3, 200),
        (3, 4.3, 200),
        (4, 9.9, 30),
        (5, 21.0, 14),
    ]);
    let pool = formula.pool((size + length).min(max));
    let ratio = ratio * (0.75 + 0.35 * formula.choices.fraction());
    uniform(formula, &pool, length, ratio);
}

/// Random clauses of one length, `ratio` of them for each variable of the pool.
pub fn uniform(formula: &mut Formula, pool: &[Lit], length: usize, ratio: f64) {
    for _ in 0..(pool.len() as f64 * ratio) as usize {
        let clause = formula.lits_from(pool, length);
        formula.add_clause(&clause);
    }
}

/// Clauses of mixed length, sparse enough that variables can be eliminated and clauses are blocked.
fn mixed_lengths(formula: &mut Formula, size: usize) {
    let pool = formula.pool(size + 2);
    let binary = 0.6 * formula.choices.fraction();
    let longer = 0.7 * formula.choices.fraction();
    for _ in 0..formula.choices.within(size..=4 * size) {
        let extra = (0..size)
            .take_while(|_| formula.choices.chance(longer))
            .count();
        let length = if formula.choices.chance(binary) {
            2
        } else {
            3 + extra
        };
        let clause = formula.lits_from(&pool, length);
        formula.add_clause(&clause);
    }
}

/// Adds clauses whose variables are numbered from 1, renamed to literals of the formula.
fn embed(formula: &mut Formula, clauses: &[Lits]) {
    let pool = formula.pool(
        clauses
            .iter()
            .flatten()
            .map(|lit| lit.unsigned_abs() as usize)
            .max()
            .unwrap_or(0),
    );
    for clause in clauses {
        formula.add_clause(&Lits::from_iter(
            clause
                .iter()
                .map(|lit| lit.signum() * pool[lit.unsigned_abs() as usize - 1]),
        ));
    }
}

fn layers(formula: &mut Formula, size: usize) {
    let clauses = CnFuzz {
        layers: 1..=1 + size / 10,
        width: 5..=15,
        ..CnFuzz::PAPER
    }
    .clauses(formula.choices);
    embed(formula, &clauses);
}

fn tseitin(formula: &mut Formula, size: usize) {
    let mut clauses = FuzzSat {
        inputs: 1..=2 + size / 8,
        ..FuzzSat::PAPER
    }
    .clauses(formula.choices);
    clauses.truncate(20 * size);
    embed(formula, &clauses);
}

/// Parity equations. All but the last few agree with the planted model.
pub fn xors(formula: &mut Formula, size: usize) {
    let pool = formula.pool(size.min(30) + 2);
    let longest = formula.choices.within(3..=5);
    for left in (0..formula.choices.within(pool.len() / 2..=pool.len() + 1)).rev() {
        let length = formula.choices.within(longest - 1..=longest);
        let lits = formula.lits_from(&pool, length);
        let agreeing = formula.with_value(lits[0], formula.output(Gate::Xor, &lits[1..]));
        formula.define(
            if left < 2 { lits[0] } else { agreeing },
            Gate::Xor,
            &lits[1..],
        );
    }
}

/// Chains of implications, with shortcuts, some closed to cycles. Ternary clauses hide some of the links.
pub fn equivalences(formula: &mut Formula, size: usize) {
    let pool = formula.pool(size + 2);
    let hidden = formula.choices.one_of([0.0, 0.1, 0.5]);
    let length = formula.choices.log_within(2..=12);
    for chain in pool.chunks(length) {
        let value = formula.choices.coin();
        let chain = Vec::from_iter(chain.iter().map(|&lit| formula.with_value(lit, value)));
        let mut links = Vec::from_iter(chain.windows(2).map(|pair| [-pair[0], pair[1]]));
        for _ in 0..formula.choices.below(3) {
            let from = formula.choices.below(chain.len());
            links.push([
                -chain[from],
                chain[formula.choices.within(from..=chain.len() - 1)],
            ]);
        }
        let first = chain[0];
        let last = chain[chain.len() - 1];
        let other = formula.lits_from(&pool, 1)[0];
        links.push(formula.choices.one_of([
            [-last, first],
            [-last, first],
            [-last, -first],
            [-last, other],
        ]));
        for [a, b] in links {
            if formula.choices.chance(hidden) {
                let split = formula.any_lit();
                for lit in [split, -split] {
                    formula.add_clause(&[a, b, lit]);
                }
            } else {
                formula.add_clause(&[a, b]);
            }
        }
    }
    for _ in 0..formula.choices.below(2 * size) {
        let clause = formula.lits_from(&pool, 3);
        formula.add_clause(&clause);
    }
}

/// A sequential counter (Sinz, CP 2005): at most `bound` of the literals are true.
fn at_most(formula: &mut Formula, lits: &[Lit], bound: usize) {
    let mut before: Vec<Lit> = Vec::new();
    let mut count = 0;
    for &lit in lits {
        count += usize::from(formula.holds(lit));
        // `above[n]` says that more than `n` are true so far.
        let above = Vec::from_iter(
            (0..bound.min(before.len() + 1)).map(|n| formula.fresh_with_value(count > n)),
        );
        formula.add_clause(&[-lit, above[0]]);
        for (n, &old) in before.iter().enumerate() {
            formula.add_clause(&[-old, above[n]]);
            formula.add_clause(&Lits::from_iter(
                [-lit, -old].into_iter().chain(above.get(n + 1).copied()),
            ));
        }
        before = above;
    }
}

/// Bounds from both sides on one set of literals, which meet or just miss.
pub fn cardinality(formula: &mut Formula, size: usize) {
    let mut pool = formula.pool(3 + (size / 5).min(7));
    let bound = formula.choices.within(1..=pool.len() - 2);
    at_most(formula, &pool, bound);
    formula.choices.shuffle(&mut pool);
    let rest = pool.len() - bound - formula.choices.below(2);
    at_most(formula, &Vec::from_iter(pool.iter().map(|lit| -lit)), rest);
}

/// As many pigeons as holes, or one more.
pub fn pigeonhole(formula: &mut Formula, size: usize) {
    let holes = size.isqrt().clamp(2, 5);
    let count = holes + usize::from(formula.choices.chance(0.7));
    pigeons(formula, count, holes);
}

/// Each of `count` pigeons sits in a hole, and no two share one.
pub fn pigeons(formula: &mut Formula, count: usize, holes: usize) {
    let places = formula.pool(count * holes);
    // The planted model gives a hole to every pigeon that fits, which leaves most clauses without a
    // guard.
    let planted = |(at, &lit): (usize, &Lit)| formula.with_value(lit, at / holes == at % holes);
    let places = Vec::from_iter(places.iter().enumerate().map(planted));
    for pigeon in places.chunks(holes) {
        formula.add_clause(pigeon);
    }
    for (at, &place) in places.iter().enumerate() {
        for &rival in places[at..].iter().step_by(holes).skip(1) {
            formula.add_clause(&[-place, -rival]);
        }
    }
}

/// Each of some literals with each of some clauses: what bounded variable addition factors out.
fn product(formula: &mut Formula, size: usize) {
    let pool = formula.pool(size.min(20) + 4);
    let (factors, rest) = pool.split_at(formula.choices.within(2..=(pool.len() / 2).min(6)));
    let gaps = formula.choices.one_of([0.0, 0.1]);
    for _ in 0..formula.choices.within(3..=8) {
        let length = formula.choices.log_within(1..=3);
        let mut quotient = formula.lits_from(rest, length);
        quotient[0] = formula.with_value(quotient[0], true);
        for &factor in factors {
            if !formula.choices.chance(gaps) {
                formula.add_clause(&[&quotient[..], &[factor]].concat());
            }
        }
    }
}

/// Clauses that differ little from one another, for subsumption, strengthening and vivification.
fn near_duplicates(formula: &mut Formula, size: usize) {
    let pool = formula.pool(size / 2 + 4);
    let first = formula.clauses.len().saturating_sub(4 * size);
    for _ in 0..2 * size {
        let model = formula
            .choices
            .pick(&formula.clauses[first..])
            .cloned()
            .filter(|_| formula.choices.chance(0.8));
        let mut clause = model
            .filter(|clause| !clause.is_empty())
            .unwrap_or_else(|| formula.lits_from(&pool, 4));
        for _ in 0..formula.choices.log_within(0..=3) {
            let at = formula.choices.below(clause.len());
            match formula.choices.below(4) {
                0 => clause[at] = -clause[at],
                1 if clause.len() > 2 => _ = clause.remove(at),
                2 => clause[at] = formula.lits_from(&pool, 1)[0],
                _ => clause.push(formula.lits_from(&pool, 1)[0]),
            }
        }
        formula.add_clause(&clause);
    }
}

/// Units, tautologies, repeated literals and very long clauses.
fn corner_cases(formula: &mut Formula, size: usize) {
    for _ in 0..formula.choices.log_within(1..=size) {
        let length = if formula.choices.coin() {
            1
        } else {
            formula.choices.log_within(1..=3 * size)
        };
        let mut clause = Lits::from_iter((0..length).map(|_| formula.any_lit()));
        if formula.choices.chance(0.2) {
            clause.push(formula.random_sign(clause[0]));
        }
        formula.add_clause(&clause);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::Entropy;
    use crate::sat::Program;

    #[test]
    fn the_planted_model_satisfies_every_piece() {
        let mut entropy = Entropy::new(1);
        for size in 1..60 {
            entropy.draw(|choices| {
                let mut formula = Formula::extending(&Program::default(), choices);
                formula.keeps_model = true;
                for (piece, _) in PIECES {
                    let before = formula.clauses.len();
                    piece(&mut formula, size);
                    assert!(formula.clauses.len() > before);
                }
                assert!(
                    formula
                        .clauses
                        .iter()
                        .all(|clause| clause.iter().any(|&lit| formula.holds(lit)))
                );
            });
        }
    }

    #[test]
    fn the_counter_excludes_exactly_the_assignments_above_its_bound() {
        let mut entropy = Entropy::new(2);
        for bound in (1..5).cycle().take(200) {
            entropy.draw(|choices| {
                let mut formula = Formula::extending(&Program::default(), choices);
                formula.keeps_model = true;
                let lits = formula.pool(6);
                at_most(&mut formula, &lits, bound);
                let count = lits.iter().filter(|&&lit| formula.holds(lit)).count();
                assert_eq!(formula.goals.is_empty(), count <= bound);
            });
        }
    }
}
