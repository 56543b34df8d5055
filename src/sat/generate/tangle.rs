//! Gates that collapse while they are being simplified.
//!
//! Most of the code that reasons about gates deals with what a rewrite leaves behind: an input that has become a
//! constant, another input, or the output. Written out plainly, such a gate would never be extracted. So its pins are
//! different variables here, and further gates make them equal or constant.

use super::Formula;
use super::circuit::Op;
use crate::sat::{Lit, Lits};

impl Formula<'_, '_> {
    /// Makes two literals equal, mostly by defining both as the same gate.
    fn tie(&mut self, a: Lit, b: Lit) {
        let (value, free) = (self.holds(a), self.fresh());
        let (op, inputs) = match self.choices.below(5) {
            0 => {
                return [[-a, b], [a, -b]]
                    .iter()
                    .for_each(|clause| self.require(clause));
            }
            1 => (
                Op::And,
                vec![self.valued(free, true), self.fresh_valued(value)],
            ),
            2 => (
                Op::Ite,
                vec![free, self.fresh_valued(value), self.fresh_valued(value)],
            ),
            _ => (
                Op::Xor,
                vec![free, self.fresh_valued(value != self.holds(free))],
            ),
        };
        [a, b].iter().for_each(|&out| self.define(out, op, &inputs));
    }

    /// A new literal that is tied to this one.
    fn alias(&mut self, lit: Lit) -> Lit {
        let alias = self.fresh_valued(self.holds(lit));
        self.tie(lit, alias);
        alias
    }

    /// Makes a literal true, as the negation of a gate whose inputs turn out to contradict each other.
    fn pin(&mut self, lit: Lit) {
        let input = self.fresh();
        let alias = self.alias(input);
        let (op, other) = self.choices.one_of([(Op::Xor, alias), (Op::And, -alias)]);
        self.define(-lit, op, &[input, other]);
    }

    /// As `valued`, but now and then wrong if there is no model to keep, so that simplifying may refute the formula.
    fn mostly_valued(&mut self, lit: Lit, value: bool) -> Lit {
        let lie = !self.planted && self.choices.chance(0.2);
        self.valued(lit, value != lie)
    }
}

/// Gates over few variables, with twins. An output may be an old variable, so definitions overlap and form cycles.
pub fn tangle(formula: &mut Formula, size: usize) {
    let inputs = formula.choices.within(3..=4 + size / 6);
    let (mut pool, mix) = (formula.pool(inputs), formula.mix());
    let [twins, cyclic, ties, pins] =
        [0.6, 0.5, 0.7, 0.4].map(|most| most * formula.choices.fraction());
    let window = formula.choices.log_within(4..=40);
    let mut gates: Vec<(Op, Lits)> = Vec::new();
    for _ in 0..2 + size / 4 {
        let near = &pool[pool.len().saturating_sub(window)..];
        let twin = formula
            .choices
            .pick(&gates)
            .cloned()
            .filter(|_| formula.choices.chance(twins));
        let (op, inputs) = match twin {
            Some((op, inputs)) => vary(formula, op, inputs),
            None => formula.draw_gate(&mix, near),
        };
        let old = formula.some(near, 1)[0];
        let reusable =
            inputs.iter().all(|input| input.abs() != old.abs()) || formula.choices.chance(0.1);
        let out = if reusable && formula.choices.chance(cyclic) {
            old
        } else {
            formula.fresh()
        };
        let out = formula.mostly_valued(out, formula.output(op, &inputs));
        formula.define(out, op, &inputs);
        let all = [&inputs[..], &[out]].concat();
        while formula.choices.chance(ties) {
            let pair = formula.some(&all, 2);
            let other = formula.mostly_valued(pair[1], formula.holds(pair[0]));
            formula.tie(pair[0], other);
        }
        while formula.choices.chance(pins) {
            let lit = formula.some(&all, 1)[0];
            let lit = formula.mostly_valued(lit, true);
            formula.pin(lit);
        }
        pool.push(out);
        gates.push((op, inputs));
    }
    formula
        .goals
        .extend(pool.last().map(|&last| formula.valued(last, false)));
}

/// A gate that becomes the same as this one, or nearly.
fn vary(formula: &mut Formula, op: Op, mut inputs: Lits) -> (Op, Lits) {
    let at = formula.choices.below(inputs.len());
    match (formula.choices.below(6), op, &inputs[..]) {
        (0, Op::And | Op::Xor, _) if inputs.len() < 4 => inputs.push(formula.alias(inputs[at])),
        (1, Op::And | Op::Xor, _) if inputs.len() < 4 => {
            let neutral = formula.fresh_valued(true);
            formula.pin(neutral);
            inputs.push(neutral);
        }
        (0, Op::Ite, &[c, t, e]) => inputs.copy_from_slice(&[-c, e, t]),
        (1, Op::Ite, &[c, t, e]) => inputs.copy_from_slice(&[c, -t, -e]),
        (2, Op::And, &[a, b]) => return (Op::Ite, Lits::from_slice(&[a, b, formula.alias(a)])),
        (2, Op::Xor, &[a, b]) => return (Op::Ite, Lits::from_slice(&[a, -formula.alias(b), b])),
        (3, ..) => {}
        _ => inputs[at] = formula.alias(inputs[at]),
    }
    (op, inputs)
}
