//! Makes quantified formulas in the shapes that solvers recognise: macros, laws of functions, and prenex forms.

use super::Builder;
use crate::smt::{Op, Sort, TermId};

/// A law of a binary relation or operation `f`.
#[derive(Clone, Copy)]
enum Law {
    Reflexive,
    Total,
    Antisymmetric,
    Transitive,
    Idempotent,
    Commutative,
    /// `f(x, f(x, y)) = y`
    SelfInverse,
    Associative,
}

impl Builder<'_, '_> {
    /// The last `count` variables in scope.
    fn innermost(&self, count: usize) -> Vec<TermId> {
        self.scope[self.scope.len() - count..].to_vec()
    }

    /// A law about one function: a macro, perhaps guarded or implicit, or injectivity, or a relation of two values.
    pub fn axiom(&mut self) -> Option<TermId> {
        let function = *self.choices.pick(&self.functions)?;
        let arguments = self.program[function].arguments.clone();
        let sort = self.program[function].sort.clone();
        let arity = arguments.len();
        if self.choices.chance(0.3) {
            return self.quantifier(
                true,
                &[&arguments[..], &arguments[..1]].concat(),
                &mut |builder| {
                    let variables = builder.innermost(arity + 1);
                    let x = variables[0];
                    let y = variables[arity];
                    let values = [
                        builder.call(function, &variables[..arity])?,
                        builder.call(function, &[&[y], &variables[1..arity]].concat())?,
                    ];
                    let sides = if builder.choices.coin() {
                        [
                            builder.apply(Op::Eq, &values)?,
                            builder.apply(Op::Eq, &[x, y])?,
                        ]
                    } else {
                        [
                            builder.compound(&Sort::Bool, &[x, y], 0)?,
                            builder.compound(&Sort::Bool, &values, 0)?,
                        ]
                    };
                    builder.apply(Op::Implies, &sides)
                },
            );
        }
        self.quantifier(true, &arguments, &mut |builder| {
            let mut variables = builder.innermost(arity);
            if builder.choices.chance(0.25) {
                variables[0] = builder.term(&arguments[0], 1)?;
            }
            let mut value = builder.call(function, &variables)?;
            if builder.choices.chance(0.2) {
                value = builder.compound(&sort, &[value], 0).unwrap_or(value);
            }
            let law = if builder.choices.chance(0.7) {
                builder
                    .term(&sort, 2)
                    .and_then(|body| builder.apply(Op::Eq, &[value, body]))?
            } else {
                builder.predicate(value, 1)?
            };
            if builder.choices.chance(0.3) {
                builder
                    .atom(0)
                    .and_then(|guard| builder.apply(Op::Or, &[guard, law]))
            } else {
                Some(law)
            }
        })
    }

    /// `blocks` alternating blocks of quantifiers, in front of a formula over what `atom` makes.
    pub fn prenex(
        &mut self,
        blocks: usize,
        universal: bool,
        atom: fn(&mut Builder) -> Option<TermId>,
    ) -> Option<TermId> {
        if blocks == 0 {
            let depth = self.choices.within(1..=2);
            return self.formula(depth, &mut |builder| atom(builder));
        }
        let sorts = Vec::from_iter((0..self.choices.log_within(1..=2)).map(|_| self.data_sort()));
        self.quantifier(universal, &sorts, &mut |builder| {
            builder.prenex(blocks - 1, !universal, atom)
        })
    }

    /// Laws of an order over a new relation, or of an algebra over a new operation.
    pub fn laws_of_structure(&mut self) -> Option<Vec<TermId>> {
        let sort = self.data_sort();
        let order = self.choices.coin();
        let function = self.declare(
            vec![sort.clone(); 2],
            if order { &Sort::Bool } else { &sort },
        )?;
        use Law::*;
        let mut laws = if order {
            vec![Reflexive, Total, Antisymmetric, Transitive]
        } else {
            vec![Idempotent, Commutative, SelfInverse, Associative]
        };
        laws.retain(|_| self.choices.chance(0.7));
        let state = |law: Law| {
            let count = match law {
                Reflexive | Idempotent => 1,
                Transitive | Associative => 3,
                _ => 2,
            };
            self.quantifier(true, &vec![sort.clone(); count], &mut |builder| {
                let variables = builder.innermost(count);
                // With fewer than three variables, some of these are the same.
                let [x, y, z] = [0, 1, 2].map(|index| variables[index % count]);
                let mut f = |left, right| builder.call(function, &[left, right]);
                let xy = f(x, y)?;
                let yx = f(y, x)?;
                let yz = f(y, z)?;
                let xz = f(x, z)?;
                let (op, sides) = match law {
                    Reflexive => return Some(xy),
                    Total => (Op::Or, [xy, yx]),
                    Antisymmetric => (
                        Op::Implies,
                        [
                            builder.apply(Op::And, &[xy, yx])?,
                            builder.apply(Op::Eq, &[x, y])?,
                        ],
                    ),
                    Transitive => (Op::Implies, [builder.apply(Op::And, &[xy, yz])?, xz]),
                    Idempotent => (Op::Eq, [xy, x]),
                    Commutative => (Op::Eq, [xy, yx]),
                    SelfInverse => (Op::Eq, [f(x, xy)?, y]),
                    Associative => (Op::Eq, [f(xy, z)?, f(x, yz)?]),
                };
                builder.apply(op, &sides)
            })
        };
        laws.into_iter().map(state).collect()
    }
}
