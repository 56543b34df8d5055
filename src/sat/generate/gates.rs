//! Builds gates that collapse while they are being simplified.
//!
//! Most of a solver's code for gates deals with what a rewrite leaves behind: an input that has
//! become a constant, another input, or the output. A gate that is written in that form would never
//! be recognised as one. So here its inputs and output are different variables, and further gates
//! make them equal or constant.

use super::Formula;
use super::circuit::Gate;
use crate::sat::{Lit, Lits};

impl Formula<'_, '_> {
    /// Makes two literals equal, mostly by defining both as the same gate.
    fn make_equal(&mut self, a: Lit, b: Lit) {
        let value = self.holds(a);
        let free = self.fresh();
        let (kind, inputs) = match self.choices.below(5) {
            0 => {
                return [[-a, b], [a, -b]]
                    .iter()
                    .for_each(|clause| self.add_clause(clause));
            }
            1 => (
                Gate::And,
                vec![self.with_value(free, true), self.fresh_with_value(value)],
            ),
            2 => (
                Gate::Ite,
                vec![
                    free,
                    self.fresh_with_value(value),
                    self.fresh_with_value(value),
                ],
            ),
            _ => (
                Gate::Xor,
                vec![free, self.fresh_with_value(value != self.holds(free))],
            ),
        };
        for out in [a, b] {
            self.define(out, kind, &inputs);
        }
    }

    /// A new literal that is made equal to this one.
    fn alias(&mut self, lit: Lit) -> Lit {
        let alias = self.fresh_with_value(self.holds(lit));
        self.make_equal(lit, alias);
        alias
    }

    /// Makes a literal true, as the negation of a gate whose inputs turn out to contradict each other.
    fn make_true(&mut self, lit: Lit) {
        let input = self.fresh();
        let alias = self.alias(input);
        let (kind, other) = self
            .choices
            .one_of([(Gate::Xor, alias), (Gate::And, -alias)]);
        self.define(-lit, kind, &[input, other]);
    }

    /// Like `with_value`, but sometimes the opposite if no model is to be kept, so that
    /// simplification may refute the formula.
    fn mostly_with_value(&mut self, lit: Lit, value: bool) -> Lit {
        let is_wrong = !self.keeps_model && self.choices.chance(0.2);
        self.with_value(lit, value != is_wrong)
    }
}

/// Adds gates over few variables, some of them near duplicates. An output may be an existing
/// variable, so that definitions overlap and form cycles.
pub fn collapsing_gates(formula: &mut Formula, size: usize) {
    let inputs = formula.choices.within(3..=4 + size / 6);
    let mut pool = formula.pool(inputs);
    let gate_weights = formula.gate_weights();
    let [duplicate_rate, reuse_rate, equality_rate, constant_rate] =
        [0.6, 0.5, 0.7, 0.4].map(|max| max * formula.choices.fraction());
    let window = formula.choices.log_within(4..=40);
    let mut gates: Vec<(Gate, Lits)> = Vec::new();
    for _ in 0..2 + size / 4 {
        let recent = &pool[pool.len().saturating_sub(window)..];
        let original = formula
            .choices
            .pick(&gates)
            .cloned()
            .filter(|_| formula.choices.chance(duplicate_rate));
        let (kind, inputs) = match original {
            Some((kind, inputs)) => near_duplicate(formula, kind, inputs),
            None => formula.draw_gate(&gate_weights, recent),
        };
        let old = formula.lits_from(recent, 1)[0];
        let reusable =
            inputs.iter().all(|input| input.abs() != old.abs()) || formula.choices.chance(0.1);
        let out = if reusable && formula.choices.chance(reuse_rate) {
            old
        } else {
            formula.fresh()
        };
        let out = formula.mostly_with_value(out, formula.output(kind, &inputs));
        formula.define(out, kind, &inputs);
        let all = [&inputs[..], &[out]].concat();
        while formula.choices.chance(equality_rate) {
            let pair = formula.lits_from(&all, 2);
            let other = formula.mostly_with_value(pair[1], formula.holds(pair[0]));
            formula.make_equal(pair[0], other);
        }
        while formula.choices.chance(constant_rate) {
            let lit = formula.lits_from(&all, 1)[0];
            let lit = formula.mostly_with_value(lit, true);
            formula.make_true(lit);
        }
        pool.push(out);
        gates.push((kind, inputs));
    }
    formula
        .goals
        .extend(pool.last().map(|&last| formula.with_value(last, false)));
}

/// A gate that simplification makes the same as this one, or nearly the same.
fn near_duplicate(formula: &mut Formula, kind: Gate, mut inputs: Lits) -> (Gate, Lits) {
    let at = formula.choices.below(inputs.len());
    match (formula.choices.below(6), kind, &inputs[..]) {
        (0, Gate::And | Gate::Xor, _) if inputs.len() < 4 => inputs.push(formula.alias(inputs[at])),
        (1, Gate::And | Gate::Xor, _) if inputs.len() < 4 => {
            let neutral = formula.fresh_with_value(true);
            formula.make_true(neutral);
            inputs.push(neutral);
        }
        (0, Gate::Ite, &[c, t, e]) => inputs.copy_from_slice(&[-c, e, t]),
        (1, Gate::Ite, &[c, t, e]) => inputs.copy_from_slice(&[c, -t, -e]),
        (2, Gate::And, &[a, b]) => return (Gate::Ite, Lits::from_slice(&[a, b, formula.alias(a)])),
        (2, Gate::Xor, &[a, b]) => {
            return (Gate::Ite, Lits::from_slice(&[a, -formula.alias(b), b]));
        }
        (3, ..) => {}
        _ => inputs[at] = formula.alias(inputs[at]),
    }
    (kind, inputs)
}
