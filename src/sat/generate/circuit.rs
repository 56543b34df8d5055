//! Pieces made of gates, for congruence closure, sweeping and elimination by definition.

use super::Formula;
use crate::sat::{Lit, Lits};

#[derive(Clone, Copy, PartialEq)]
pub enum Op {
    And,
    Xor,
    Ite,
    /// Bit `n` is the output for the inputs that spell `n`.
    Table(u64),
}

const MAJORITY: Op = Op::Table(0b1110_1000);

impl Op {
    fn value(self, row: usize, arity: usize) -> bool {
        match self {
            Op::And => row.count_ones() as usize == arity,
            Op::Xor => row.count_ones() % 2 == 1,
            Op::Ite => row & if row & 1 == 1 { 2 } else { 4 } != 0,
            Op::Table(bits) => bits >> row & 1 == 1,
        }
    }
}

impl Formula<'_, '_> {
    pub fn output(&self, op: Op, inputs: &[Lit]) -> bool {
        match op {
            Op::And => inputs.iter().all(|&lit| self.holds(lit)),
            _ => op.value(
                inputs
                    .iter()
                    .rfold(0, |row, &lit| 2 * row + usize::from(self.holds(lit))),
                inputs.len(),
            ),
        }
    }

    pub fn define(&mut self, out: Lit, op: Op, inputs: &[Lit]) {
        match (op, inputs) {
            (Op::And, _) => {
                inputs
                    .iter()
                    .for_each(|&input| self.require(&[-out, input]));
                self.require(&Lits::from_iter(
                    inputs.iter().map(|input| -input).chain([out]),
                ));
            }
            (Op::Ite, &[c, t, e]) => {
                [[-c, -t, out], [-c, t, -out], [c, -e, out], [c, e, -out]]
                    .iter()
                    .for_each(|lits| self.require(lits));
            }
            _ => {
                for row in 0..1 << inputs.len() {
                    let others = (0..)
                        .zip(inputs)
                        .map(|(at, &lit)| if row >> at & 1 == 1 { -lit } else { lit });
                    let out = if op.value(row, inputs.len()) {
                        out
                    } else {
                        -out
                    };
                    self.require(&Lits::from_iter(others.chain([out])));
                }
            }
        }
    }

    pub fn gate(&mut self, op: Op, inputs: &[Lit]) -> Lit {
        let out = self.fresh_valued(self.output(op, inputs));
        self.define(out, op, inputs);
        out
    }

    /// The same function from other gates, which takes more than matching to see.
    fn disguised(&mut self, op: Op, inputs: &[Lit]) -> Lit {
        match (op, inputs) {
            (Op::Xor, &[a, b]) => self.gate(Op::Ite, &[a, -b, b]),
            (Op::And, &[a, b]) => self.gate(Op::Ite, &[a, b, a]),
            (Op::And | Op::Xor, [first, rest @ ..]) if !rest.is_empty() => {
                let inner = self.gate(op, rest);
                self.gate(op, &[*first, inner])
            }
            (Op::Ite, &[c, t, e]) => {
                let arms = [-self.gate(Op::And, &[c, t]), -self.gate(Op::And, &[-c, e])];
                -self.gate(Op::And, &arms)
            }
            _ => self.gate(op, inputs),
        }
    }

    /// How likely AND, XOR, if-then-else and table gates are in one piece.
    pub fn mix(&mut self) -> [f64; 4] {
        [1.0, 1.0, 1.0, 0.15].map(|weight| weight * self.choices.one_of([0.01, 0.3, 1.0, 1.0]))
    }

    pub fn draw_gate(&mut self, mix: &[f64; 4], pool: &[Lit]) -> (Op, Lits) {
        let (op, arity) = match self.choices.weighted(mix) {
            0 => (Op::And, self.choices.one_of([2, 2, 2, 3, 3, 4, 6])),
            1 => (Op::Xor, self.choices.one_of([2, 2, 2, 2, 3, 3, 4])),
            2 => (Op::Ite, 3),
            _ => (Op::Table(self.choices.word()), self.choices.within(2..=3)),
        };
        (op, self.some(pool, arity))
    }

    /// Makes it a goal that some pair differs.
    fn compare(&mut self, left: &[Lit], right: &[Lit]) {
        let same = Vec::from_iter(
            left.iter()
                .zip(right)
                .map(|(&a, &b)| -self.gate(Op::Xor, &[a, b])),
        );
        let all = self.gate(Op::And, &same);
        self.goals.push(-all);
    }

    fn sum(&mut self, left: &[Lit], right: &[Lit]) -> Vec<Lit> {
        let mut carry = None;
        let column = |(&a, &b): (&Lit, &Lit)| {
            let inputs = Lits::from_iter([a, b].into_iter().chain(carry));
            carry = Some(self.gate(if carry.is_some() { MAJORITY } else { Op::And }, &inputs));
            self.gate(Op::Xor, &inputs)
        };
        left.iter().zip(right).map(column).collect()
    }

    fn product(&mut self, left: &[Lit], right: &[Lit]) -> Vec<Lit> {
        let mut total = Vec::new();
        for (shift, &bit) in right.iter().enumerate() {
            let row = Vec::from_iter(
                left[..left.len() - shift]
                    .iter()
                    .map(|&a| self.gate(Op::And, &[a, bit])),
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

/// Two copies of a circuit, the second partly disguised and sometimes faulty, with the goal that they differ.
pub fn miter(formula: &mut Formula, size: usize) {
    let inputs = formula.choices.within(2..=3 + size / 3);
    let (mut left, mix) = (formula.pool(inputs), formula.mix());
    let mut right = left.clone();
    let (disguise, faulty) = (
        formula.choices.one_of([0.0, 0.2, 0.8]),
        formula.choices.below(2 * size),
    );
    for index in 0..size.div_ceil(2) {
        let (op, inputs) = formula.draw_gate(&mix, &left);
        let mirror = |lit: &Lit| {
            left.iter()
                .position(|old| old.abs() == lit.abs())
                .map(|at| right[at] * (lit / left[at]))
        };
        let mut mirrored = Lits::from_iter(inputs.iter().filter_map(mirror));
        if index == faulty {
            mirrored[0] = -mirrored[0];
        }
        left.push(formula.gate(op, &inputs));
        let disguised = formula.choices.chance(disguise);
        right.push(if disguised {
            formula.disguised(op, &mirrored)
        } else {
            formula.gate(op, &mirrored)
        });
    }
    let outputs = formula.choices.within(inputs..=left.len() - 1);
    formula.compare(&left[outputs..], &right[outputs..]);
}

/// A miter for the commutativity of a product, or the associativity of a sum.
pub fn arithmetic(formula: &mut Formula, size: usize) {
    let width = (size / 12 + 2).min(4);
    let [a, b] = [(); 2].map(|()| formula.pool(width));
    let (left, right) = if formula.choices.coin() {
        (formula.product(&a, &b), formula.product(&b, &a))
    } else {
        let c = formula.pool(width);
        let (ab, bc) = (formula.sum(&a, &b), formula.sum(&b, &c));
        (formula.sum(&ab, &c), formula.sum(&a, &bc))
    };
    formula.compare(&left, &right);
}
