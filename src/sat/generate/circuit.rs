//! Builds pieces from gates, for congruence closure, sweeping and elimination by definition.

use super::Formula;
use crate::sat::{Lit, Lits};

#[derive(Clone, Copy, PartialEq)]
pub enum Gate {
    And,
    Xor,
    Ite,
    /// Bit `n` is the output for the inputs that spell `n`.
    Table(u64),
}

const MAJORITY: Gate = Gate::Table(0b1110_1000);

impl Gate {
    /// The output when the inputs are the bits of `row`, the first input in the lowest bit.
    fn value(self, row: usize, arity: usize) -> bool {
        match self {
            Gate::And => row.count_ones() as usize == arity,
            Gate::Xor => row.count_ones() % 2 == 1,
            Gate::Ite => {
                let chosen_input = if row & 1 == 1 { 1 } else { 2 };
                row >> chosen_input & 1 == 1
            }
            Gate::Table(bits) => bits >> row & 1 == 1,
        }
    }
}

impl Formula<'_, '_> {
    /// The gate's value under the planted model.
    pub fn output(&self, kind: Gate, inputs: &[Lit]) -> bool {
        match kind {
            Gate::And => inputs.iter().all(|&lit| self.holds(lit)),
            _ => kind.value(
                inputs
                    .iter()
                    .rfold(0, |row, &lit| 2 * row + usize::from(self.holds(lit))),
                inputs.len(),
            ),
        }
    }

    /// Adds the clauses that make `out` the gate's output.
    pub fn define(&mut self, out: Lit, kind: Gate, inputs: &[Lit]) {
        match (kind, inputs) {
            (Gate::And, _) => {
                for &input in inputs.iter() {
                    self.add_clause(&[-out, input]);
                }
                self.add_clause(&Lits::from_iter(
                    inputs.iter().map(|input| -input).chain([out]),
                ));
            }
            (Gate::Ite, &[c, t, e]) => {
                for lits in &[[-c, -t, out], [-c, t, -out], [c, -e, out], [c, e, -out]] {
                    self.add_clause(lits);
                }
            }
            _ => {
                for row in 0..1 << inputs.len() {
                    let others = (0..)
                        .zip(inputs)
                        .map(|(at, &lit)| if row >> at & 1 == 1 { -lit } else { lit });
                    let out = if kind.value(row, inputs.len()) {
                        out
                    } else {
                        -out
                    };
                    self.add_clause(&Lits::from_iter(others.chain([out])));
                }
            }
        }
    }

    /// Adds a gate, and gives its new output.
    pub fn gate(&mut self, kind: Gate, inputs: &[Lit]) -> Lit {
        let out = self.fresh_with_value(self.output(kind, inputs));
        self.define(out, kind, inputs);
        out
    }

    /// The same function built from other gates, so that structural matching does not see the
    /// equivalence.
    fn equivalent_gate(&mut self, kind: Gate, inputs: &[Lit]) -> Lit {
        match (kind, inputs) {
            (Gate::Xor, &[a, b]) => self.gate(Gate::Ite, &[a, -b, b]),
            (Gate::And, &[a, b]) => self.gate(Gate::Ite, &[a, b, a]),
            (Gate::And | Gate::Xor, [first, rest @ ..]) if !rest.is_empty() => {
                let inner = self.gate(kind, rest);
                self.gate(kind, &[*first, inner])
            }
            (Gate::Ite, &[c, t, e]) => {
                let arms = [
                    -self.gate(Gate::And, &[c, t]),
                    -self.gate(Gate::And, &[-c, e]),
                ];
                -self.gate(Gate::And, &arms)
            }
            _ => self.gate(kind, inputs),
        }
    }

    /// How likely AND, XOR, if-then-else and table gates are in one piece.
    pub fn gate_weights(&mut self) -> [f64; 4] {
        [1.0, 1.0, 1.0, 0.15].map(|weight| weight * self.choices.one_of([0.01, 0.3, 1.0, 1.0]))
    }

    /// Draws a kind of gate, and its inputs from `pool`.
    pub fn draw_gate(&mut self, gate_weights: &[f64; 4], pool: &[Lit]) -> (Gate, Lits) {
        let (kind, arity) = match self.choices.weighted(gate_weights) {
            0 => (Gate::And, self.choices.one_of([2, 2, 2, 3, 3, 4, 6])),
            1 => (Gate::Xor, self.choices.one_of([2, 2, 2, 2, 3, 3, 4])),
            2 => (Gate::Ite, 3),
            _ => (Gate::Table(self.choices.word()), self.choices.within(2..=3)),
        };
        (kind, self.lits_from(pool, arity))
    }

    /// Makes it a goal that some pair differs.
    fn compare(&mut self, left: &[Lit], right: &[Lit]) {
        let same = Vec::from_iter(
            left.iter()
                .zip(right)
                .map(|(&a, &b)| -self.gate(Gate::Xor, &[a, b])),
        );
        let all = self.gate(Gate::And, &same);
        self.goals.push(-all);
    }

    fn sum(&mut self, left: &[Lit], right: &[Lit]) -> Vec<Lit> {
        let mut carry = None;
        let column = |(&a, &b): (&Lit, &Lit)| {
            let inputs = Lits::from_iter([a, b].into_iter().chain(carry));
            carry = Some(self.gate(if carry.is_some() { MAJORITY } else { Gate::And }, &inputs));
            self.gate(Gate::Xor, &inputs)
        };
        left.iter().zip(right).map(column).collect()
    }

    fn product(&mut self, left: &[Lit], right: &[Lit]) -> Vec<Lit> {
        let mut total = Vec::new();
        for (shift, &bit) in right.iter().enumerate() {
            let row = Vec::from_iter(
                left[..left.len() - shift]
                    .iter()
                    .map(|&a| self.gate(Gate::And, &[a, bit])),
            );
            let upper = if shift == 0 {
                row
            } else {
                self.sum(&total.split_off(shift), &row)
            };
            total.extend(upper);
        }
        total
    }
}

/// Adds two copies of a circuit, with the goal that they differ. The second is partly built from
/// other gates, and sometimes has a fault.
pub fn miter(formula: &mut Formula, size: usize) {
    let inputs = formula.choices.within(2..=3 + size / 3);
    let mut left = formula.pool(inputs);
    let gate_weights = formula.gate_weights();
    let mut right = left.clone();
    let rewrite_rate = formula.choices.one_of([0.0, 0.2, 0.8]);
    let faulty = formula.choices.below(2 * size);
    for index in 0..size.div_ceil(2) {
        let (kind, inputs) = formula.draw_gate(&gate_weights, &left);
        let mirror = |lit: &Lit| {
            left.iter()
                .position(|old| old.abs() == lit.abs())
                .map(|at| right[at] * (lit / left[at]))
        };
        let mut mirrored = Lits::from_iter(inputs.iter().filter_map(mirror));
        if index == faulty {
            mirrored[0] = -mirrored[0];
        }
        left.push(formula.gate(kind, &inputs));
        let equivalent_gate = formula.choices.chance(rewrite_rate);
        right.push(if equivalent_gate {
            formula.equivalent_gate(kind, &mirrored)
        } else {
            formula.gate(kind, &mirrored)
        });
    }
    let outputs = formula.choices.within(inputs..=left.len() - 1);
    formula.compare(&left[outputs..], &right[outputs..]);
}

/// A miter for the commutativity of a product.
pub fn product_miter(formula: &mut Formula, a: &[Lit], b: &[Lit]) {
    let left = formula.product(a, b);
    let right = formula.product(b, a);
    formula.compare(&left, &right);
}

/// A small miter for the commutativity of a product, or the associativity of a sum.
pub fn arithmetic(formula: &mut Formula, size: usize) {
    let width = (size / 12 + 2).min(4);
    let [a, b] = [(); 2].map(|()| formula.pool(width));
    if formula.choices.coin() {
        return product_miter(formula, &a, &b);
    }
    let c = formula.pool(width);
    let ab = formula.sum(&a, &b);
    let bc = formula.sum(&b, &c);
    let left = formula.sum(&ab, &c);
    let right = formula.sum(&a, &bc);
    formula.compare(&left, &right);
}
