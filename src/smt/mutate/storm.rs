//! STORM's mutator: Algorithm 1 of Mansur et al., "Detecting Critical Bugs in SMT Solvers Using Blackbox Mutational
//! Fuzzing" (2020).
//!
//! The seed's witness is the paper's assignment. Squall's evaluator gives the truth values, and the reference solver
//! those of the seed's quantifiers. Each call makes one of the paper's NM instances, since the campaign decides how
//! many a seed deserves.

use crate::base::Choices;
use crate::smt::eval::Evaluator;
use crate::smt::generate::Builder;
use crate::smt::{Call, CallKind, Op, Program, Sort, TermId, rewrite};

/// The chance that a formula comes from the initial pool, not from the construction pool.
const INITIAL_SHARE: f64 = 0.3;

#[derive(Clone, Copy, Debug)]
pub struct Bounds {
    /// The greatest depth of a formula, which the paper calls Dmax.
    pub depth: usize,
    /// The most assertions of an instance, which the paper calls Amax.
    pub assertions: usize,
    /// Whether pushes, pops and further checks stand between the assertions.
    pub incremental: bool,
}

impl Default for Bounds {
    fn default() -> Bounds {
        Bounds {
            depth: 64,
            assertions: 64,
            incremental: false,
        }
    }
}

/// How a formula in the pools is made. Operands are indices into `Pools::formulas`.
#[derive(Clone, Copy)]
enum FormulaNode {
    /// A formula of the seed.
    Fragment(TermId),
    /// A conjunction of two earlier formulas.
    And(usize, usize),
    Not(usize),
}

#[derive(Clone, Copy)]
struct Formula {
    node: FormulaNode,
    truth: bool,
    depth: usize,
}

/// The initial pool, then the construction pool.
struct Pools {
    formulas: Vec<Formula>,
    /// The size of the initial pool.
    initial: usize,
}

impl Pools {
    /// Phase 1: every closed predicate of the seed that is not too deep and has a truth value.
    fn fragments(seed: &mut Program, bounds: &Bounds) -> Option<Pools> {
        let mut evaluator = Evaluator::default();
        let mut witness = seed.witness.take()?;
        let mut formulas = Vec::new();
        for (id, depth) in seed.term_ids().zip(seed.depths()) {
            if seed[id].sort == Sort::Bool
                && seed[id].closed()
                && depth <= bounds.depth
                && let Some(truth) = evaluator
                    .complete(seed, &mut witness, id)
                    .and_then(|value| value.as_bool())
            {
                formulas.push(Formula {
                    node: FormulaNode::Fragment(id),
                    truth,
                    depth,
                });
            }
        }
        seed.witness = Some(witness);
        (!formulas.is_empty()).then_some(Pools {
            initial: formulas.len(),
            formulas,
        })
    }

    /// The index of a random formula from either pool.
    fn pick(&self, choices: &mut Choices) -> usize {
        let constructed = self.formulas.len() - self.initial;
        if constructed == 0 || choices.chance(INITIAL_SHARE) {
            choices.below(self.initial)
        } else {
            self.initial + choices.below(constructed)
        }
    }

    /// Phase 2: NC new formulas, from 200 to 1500 by the size of the initial pool.
    fn construct(&mut self, choices: &mut Choices, max: usize) {
        let wanted = (5 * self.initial).clamp(200, 1500);
        // Under a low bound on depth, few tries or none succeed.
        for _ in 0..4 * wanted {
            let first = self.pick(choices);
            let Formula { truth, depth, .. } = self.formulas[first];
            let formula = if choices.coin() {
                let second = self.pick(choices);
                let other = self.formulas[second];
                Formula {
                    node: FormulaNode::And(first, second),
                    truth: truth && other.truth,
                    depth: 1 + depth.max(other.depth),
                }
            } else {
                Formula {
                    node: FormulaNode::Not(first),
                    truth: !truth,
                    depth: 1 + depth,
                }
            };
            self.formulas
                .extend((formula.depth <= max).then_some(formula));
            if self.formulas.len() == self.initial + wanted {
                break;
            }
        }
    }

    /// Adds the `picked` formulas to the seed as terms, each negated if it is false.
    fn true_terms(&self, seed: &mut Program, picked: &[usize]) -> Option<Vec<TermId>> {
        let mut needed = vec![false; self.formulas.len()];
        let mut pending = picked.to_vec();
        while let Some(index) = pending.pop() {
            match self.formulas[index].node {
                _ if std::mem::replace(&mut needed[index], true) => {}
                FormulaNode::And(first, second) => pending.extend([first, second]),
                FormulaNode::Not(first) => pending.push(first),
                FormulaNode::Fragment(_) => {}
            }
        }
        let mut terms = vec![TermId(0); needed.len()];
        for index in (0..needed.len()).filter(|&index| needed[index]) {
            terms[index] = match self.formulas[index].node {
                FormulaNode::Fragment(term) => term,
                FormulaNode::And(first, second) => {
                    seed.apply(Op::And, &[terms[first], terms[second]])?
                }
                FormulaNode::Not(first) => seed.apply(Op::Not, &[terms[first]])?,
            };
        }
        let truthful = |&index: &usize| {
            if self.formulas[index].truth {
                Some(terms[index])
            } else {
                seed.apply(Op::Not, &[terms[index]])
            }
        };
        picked.iter().map(truthful).collect()
    }
}

/// An instance whose every check is satisfiable; `None` if the seed has no witness, or no predicate to build from.
pub fn instance(seed: &Program, bounds: &Bounds, choices: &mut Choices) -> Option<Program> {
    let mut program = seed.clone();
    let mut pools = Pools::fragments(&mut program, bounds)?;
    program.calls.clear();
    pools.construct(choices, bounds.depth);
    // Phase 3: assert formulas from both pools.
    let picked =
        Vec::from_iter((0..choices.within(1..=bounds.assertions)).map(|_| pools.pick(choices)));
    let mut scopes = 0;
    for term in pools.true_terms(&mut program, &picked)? {
        match bounds.incremental.then(|| choices.below(10)) {
            Some(0 | 1) => {
                program.calls.push(Call::Push);
                scopes += 1;
            }
            Some(2 | 3) if scopes > 0 => {
                program.calls.extend([Call::check(), Call::Pop(1)]);
                scopes -= 1;
            }
            _ => {}
        }
        program.calls.push(Call::assert(term));
    }
    program.calls.push(Call::check());
    Some(rewrite::compact(&program))
}

pub(super) fn mutation(builder: Builder, _: &Program) -> Option<Program> {
    let incremental = builder.supports(CallKind::Push) && builder.choices.chance(0.7);
    let (seed, choices) = builder.into_program_and_choices();
    instance(
        &seed,
        &Bounds {
            incremental,
            ..Bounds::default()
        },
        choices,
    )
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::Entropy;
    use crate::smt::generate::tests::{SEEDS, truths};
    use crate::smt::{Smt, eval};

    /// Its quantifier is undetermined, and its last assertion false.
    fn seed() -> Program {
        let mut seed = crate::testing::parse::<Smt>(
            "(declare-const x Int) (declare-const p Bool) (declare-fun f (Int) Int)
             (assert (forall ((y Int)) (distinct (* y y) (+ (f y) x 2))))
             (assert (or p (< x 3))) (assert (> x 7)) (check-sat)",
        );
        let mut witness = Default::default();
        eval::fill(&seed, &mut witness);
        seed.witness = Some(witness);
        seed
    }

    fn instances(bounds: Bounds) -> Vec<Program> {
        let seed = seed();
        let mut entropy = Entropy::new(5);
        (0..300)
            .map(|_| {
                entropy
                    .draw(|choices| instance(&seed, &bounds, choices))
                    .unwrap()
            })
            .collect()
    }

    #[test]
    fn instances_are_satisfiable_and_add_only_and_and_not() {
        let programs = instances(Bounds {
            incremental: true,
            ..Bounds::default()
        });
        for program in &programs {
            assert!(truths(program).iter().all(|truth| *truth == Some(true)));
            assert!(
                program
                    .terms
                    .iter()
                    .filter(|term| !matches!(term.op(), Some(Op::And | Op::Not)))
                    .count()
                    <= 7
            );
        }
        let assertions = |program: &Program| {
            program
                .calls
                .iter()
                .filter(|call| call.key() == "assert")
                .count()
        };
        assert_eq!(
            (
                programs.iter().map(assertions).min(),
                programs.iter().map(assertions).max()
            ),
            (Some(1), Some(64))
        );
        assert!(
            programs
                .iter()
                .any(|program| program.calls.contains(&Call::Pop(1)))
        );
    }

    #[test]
    fn the_pools_have_the_papers_sizes_shares_and_depth() {
        for random_seed in SEEDS {
            let mut pools = Pools::fragments(&mut seed(), &Bounds::default()).unwrap();
            assert_eq!(pools.initial, 4);
            Entropy::new(random_seed).draw(|choices| {
                pools.construct(choices, 5);
                assert_eq!(pools.formulas.len() - pools.initial, 200);
                assert_eq!(
                    pools.formulas.iter().map(|formula| formula.depth).max(),
                    Some(5)
                );
                assert!(
                    (2800..3200).contains(
                        &(0..10_000)
                            .filter(|_| pools.pick(choices) < pools.initial)
                            .count()
                    )
                );
            });
        }
    }
}
