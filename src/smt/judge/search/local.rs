//! Looks for a model by trying values: first boundary values, then a local search in the manner of WalkSAT, which takes
//! a false formula and changes one of its constants.

use super::{Search, propagate};
use crate::smt::eval::Evaluator;
use crate::smt::judge::Witness;
use crate::smt::{Head, Interpretation, Op, Role, Sort, TermId, Value, boundary};
use num_rational::BigRational;
use rand::rngs::SmallRng;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use std::collections::BTreeMap;

/// The local search gets at most this many times a campaign's steps, since more seldom find more.
pub const MAX_EFFORT: usize = 50;
/// How often a step that makes more formulas false is kept.
const NOISE: f64 = 0.1;

impl Search<'_> {
    /// `pinned` holds what the formulas force.
    pub(super) fn search_locally(&mut self, pinned: Interpretation) -> Option<Box<Witness>> {
        let open = self.unassigned(&pinned);
        let mut candidates = BTreeMap::<&Sort, Vec<Value>>::new();
        for &constant in &open {
            let sort = &self.program[constant].sort;
            candidates
                .entry(sort)
                .or_insert_with(|| self.candidates(sort));
        }
        let mut rng = SmallRng::seed_from_u64(0);
        let goals = propagate::goals(self.formulas);
        let halfway = self.spent.midpoint(self.limit);
        // Each value may force others, as where one constant is defined by the rest.
        while !open.is_empty() && self.spent < halfway {
            let mut partial = Some(pinned.clone());
            while let Some(so_far) = &mut partial
                && let Some(&constant) = self.unassigned(so_far).choose(&mut rng)
                && self.spend()
            {
                self.set(
                    so_far,
                    constant,
                    candidates[&self.program[constant].sort]
                        .choose(&mut rng)?
                        .clone(),
                );
                let forced = self.propagate(&goals, std::mem::take(so_far));
                partial = forced.map(|forced| forced.pinned);
            }
            if let Some(model) = partial.and_then(|whole| self.model(whole)) {
                return Some(model);
            }
        }
        self.repair(pinned, &open, &candidates, &mut rng)
    }

    /// The literals of this sort in the formulas, their neighbours, and the boundary values.
    fn candidates(&self, sort: &Sort) -> Vec<Value> {
        let literals = self
            .terms
            .iter()
            .filter_map(|&id| match &self.program[id].head {
                Head::Literal(value) if self.program[id].sort == *sort => Some(&**value),
                _ => None,
            });
        let mut values = Vec::from_iter(literals.take(32).flat_map(neighbours));
        values.extend(boundary::values(self.program, sort));
        values
    }

    /// Starts from default values, and changes one symbol of one unsatisfied formula at a time.
    fn repair(
        &mut self,
        pinned: Interpretation,
        open: &[TermId],
        candidates: &BTreeMap<&Sort, Vec<Value>>,
        rng: &mut SmallRng,
    ) -> Option<Box<Witness>> {
        let program = self.program;
        let conjuncts = self.conjuncts();
        let mut current = Witness::new(program, pinned, self.profile);
        let unsatisfied_under = |witness: &mut Witness| {
            Vec::from_iter(
                conjuncts
                    .iter()
                    .copied()
                    .filter(|&formula| witness.truth(program, formula) != Some(true)),
            )
        };
        let mut unsatisfied = unsatisfied_under(&mut current);
        while let Some(&formula) = unsatisfied.choose(rng) {
            if !self.spend() {
                return None;
            }
            let parts = program.needed([formula]);
            let changeable = |id: &TermId| match program[*id].head {
                Head::Symbol(_) if program[*id].operands.is_empty() => {
                    open.binary_search(id).is_ok()
                }
                Head::Symbol(function) => {
                    program[function].role == Role::Free && program[*id].closed()
                }
                _ => false,
            };
            let &changed_term =
                Vec::from_iter(parts.iter().copied().filter(changeable)).choose(rng)?;
            let sort = &program[changed_term].sort;
            let mut changed = current.interpretation.clone();
            let mut evaluator = Evaluator::for_solver(self.profile);
            // The value of another term of the formula, or one next to it, repairs an equality or a comparison.
            let others = Vec::from_iter(
                parts
                    .iter()
                    .copied()
                    .filter(|&id| id != changed_term && program[id].sort == *sort),
            );
            let other = others
                .choose(rng)
                .and_then(|&other| evaluator.value(program, &changed, other));
            let values = match (other, candidates.get(sort)) {
                (Some(other), _) if rng.random_bool(0.6) => neighbours(&other),
                (_, Some(candidates)) => candidates.choose(rng).cloned().into_iter().collect(),
                _ => boundary::values(program, sort),
            };
            let operands = program[changed_term]
                .operands
                .iter()
                .map(|&operand| evaluator.value(program, &changed, operand));
            let (Some(operands), Head::Symbol(symbol)) = (
                operands.collect::<Option<Vec<_>>>(),
                &program[changed_term].head,
            ) else {
                continue;
            };
            let table = changed.symbols.entry(*symbol).or_default();
            let value = values.choose(rng)?.clone();
            if operands.is_empty() {
                table.otherwise = Some(value);
            } else {
                table.entries.retain(|(own, _)| *own != operands);
                table.entries.insert(0, (operands, value));
            }
            let mut next = Witness::new(program, changed, self.profile);
            let next_unsatisfied = unsatisfied_under(&mut next);
            self.spent += next.spent() + evaluator.spent();
            if next_unsatisfied.len() <= unsatisfied.len() || rng.random_bool(NOISE) {
                current = next;
                unsatisfied = next_unsatisfied;
            }
        }
        self.model(current.interpretation)
    }

    /// The formulas, with each conjunction taken apart once, so that progress on one part shows.
    fn conjuncts(&self) -> Vec<TermId> {
        let parts = |&formula: &TermId| match &self.program[formula] {
            term if term.op() == Some(Op::And) => term.operands.to_vec(),
            _ => vec![formula],
        };
        self.formulas.iter().flat_map(parts).collect()
    }
}

/// The value, and those a step away from it.
fn neighbours(value: &Value) -> Vec<Value> {
    let mut values = vec![value.clone()];
    let around = |bits: &num_bigint::BigUint, width: u32| {
        let modulus = num_bigint::BigUint::from(1u8) << width;
        [(bits + 1u8) % &modulus, (bits + &modulus - 1u8) % &modulus]
    };
    match value {
        Value::Bool(truth) => values.push(Value::Bool(!truth)),
        Value::Int(number) => values.extend([number + 1, number - 1].map(Value::Int)),
        Value::Real(number) => {
            let steps = [1, -1].map(|sign| BigRational::new(sign.into(), 2.into()));
            values.extend(steps.map(|step| Value::Real(number + step)));
        }
        Value::BitVec(width, bits) => {
            values.extend(around(bits, *width).map(|bits| Value::BitVec(*width, bits)))
        }
        Value::Float(format, bits) => {
            values.extend(
                around(bits, format.exponent + format.significand)
                    .map(|bits| Value::float(*format, bits)),
            );
        }
        Value::String(text) => {
            values.extend(
                [
                    [text, &[u32::from('a')][..]].concat(),
                    text[..text.len().saturating_sub(1)].to_vec(),
                ]
                .map(Value::String),
            );
        }
        _ => {}
    }
    values
}
