//! Quantified formulas in the shapes that solvers recognise: macros, laws of functions, and prenex forms.

use super::Builder;
use crate::smt::{Op, Sort, TermId};

impl Builder<'_, '_> {
    /// The last `count` variables in scope.
    fn innermost(&self, count: usize) -> Vec<TermId> {
        self.scope[self.scope.len() - count..].to_vec()
    }

    /// A law about one function: a macro, perhaps guarded or implicit, or injectivity, or a relation of two values.
    pub fn axiom(&mut self) -> Option<TermId> {
        let function = *self.choices.pick(&self.functions)?;
        let (arguments, sort) = (
            self.program[function].arguments.clone(),
            self.program[function].sort.clone(),
        );
        let arity = arguments.len();
        if self.choices.chance(0.3) {
            return self.quantifier(
                true,
                &[&arguments[..], &arguments[..1]].concat(),
                &mut |builder| {
                    let variables = builder.innermost(arity + 1);
                    let (x, y) = (variables[0], variables[arity]);
                    let values = [
                        builder.call(function, &variables[..arity])?,
                        builder.call(function, &[&[y], &variables[1..arity]].concat())?,
                    ];
                    let sides = match builder.choices.coin() {
                        true => [
                            builder.apply(Op::Eq, &values)?,
                            builder.apply(Op::Eq, &[x, y])?,
                        ],
                        false => [
                            builder.compound(&Sort::Bool, &[x, y], 0)?,
                            builder.compound(&Sort::Bool, &values, 0)?,
                        ],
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
            let law = match builder.choices.chance(0.7) {
                true => builder
                    .term(&sort, 2)
                    .and_then(|body| builder.apply(Op::Eq, &[value, body]))?,
                false => builder.predicate(value, 1)?,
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

    /// Quantifiers that alternate, in front of a formula over what `atom` makes.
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
    pub fn structure(&mut self) -> Option<Vec<TermId>> {
        let (sort, order) = (self.data_sort(), self.choices.coin());
        let function = self.declare(
            vec![sort.clone(); 2],
            if order { &Sort::Bool } else { &sort },
        )?;
        let laws = Vec::from_iter((0..4).filter(|_| self.choices.chance(0.7)));
        let state = |law: usize| {
            let count = [1, 2, 2, 3][law];
            self.quantifier(true, &vec![sort.clone(); count], &mut |builder| {
                let variables = builder.innermost(count);
                let [x, y, z] = [0, 1, 2].map(|index| variables[index % count]);
                let mut of = |left, right| builder.call(function, &[left, right]);
                let (xy, yx, yz, xz) = (of(x, y)?, of(y, x)?, of(y, z)?, of(x, z)?);
                let (op, sides) = match (order, law) {
                    (true, 0) => return Some(xy),
                    (true, 1) => (Op::Or, [xy, yx]),
                    (true, 2) => (
                        Op::Implies,
                        [
                            builder.apply(Op::And, &[xy, yx])?,
                            builder.apply(Op::Eq, &[x, y])?,
                        ],
                    ),
                    (true, _) => (Op::Implies, [builder.apply(Op::And, &[xy, yz])?, xz]),
                    (false, 0) => (Op::Eq, [xy, x]),
                    (false, 1) => (Op::Eq, [xy, yx]),
                    (false, 2) => (Op::Eq, [of(x, xy)?, y]),
                    (false, _) => (Op::Eq, [of(xy, z)?, of(x, yz)?]),
                };
                builder.apply(op, &sides)
            })
        };
        laws.into_iter().map(state).collect()
    }
}
