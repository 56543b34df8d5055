//! Grows terms of a wanted sort from the top down, sharing earlier ones at the leaves.

use super::Builder;
use super::operation::{can_return, can_take};
use crate::smt::{Head, Op, Operands, Sort, TermId, Theory, Ty};

/// Whether `op` is a Boolean connective.
pub fn is_connective(op: Op) -> bool {
    op.info().operands.iter().all(|&place| place == Ty::Bool) && op.info().result == Ty::Bool
}

impl Builder<'_, '_> {
    /// A random term of this sort, with at most `depth` levels of operators.
    pub fn term(&mut self, sort: &Sort, depth: usize) -> Option<TermId> {
        if depth == 0 || self.choices.chance(0.2) {
            return self.leaf(sort);
        }
        if *sort == Sort::Bool && self.choices.chance(0.7) {
            return self.atom(depth - 1);
        }
        self.compound(sort, &[], depth - 1)
            .or_else(|| self.leaf(sort))
    }

    /// A variable, a constant or an earlier term.
    pub fn leaf(&mut self, sort: &Sort) -> Option<TermId> {
        if let Some(bound) = self.bound(sort).filter(|_| self.choices.coin()) {
            return Some(bound);
        }
        if self.only_bound_variables {
            return self
                .variable(sort)
                .filter(|_| self.choices.coin())
                .or_else(|| self.constant(sort))
                .or_else(|| self.bound(sort));
        }
        if let Sort::BitVec(width) = sort
            && (self.choices.chance(self.coercion_rate)
                || (!self.sorts.contains(sort) && self.choices.chance(0.7)))
            && let Some(other) = self.pooled_where(|sort| sort.width().is_some())
            && let Some(coerced) = self.coerce(other, *width)
        {
            return Some(coerced);
        }
        let has_variables = self.sorts.contains(sort) && *sort != Sort::RegLan;
        let leaf = match self.choices.below(10) {
            0..=1 if *sort != Sort::Bool || self.choices.chance(0.2) => self.constant(sort),
            2..=4 => self.pooled(sort),
            _ => None,
        };
        leaf.or_else(|| {
            if has_variables {
                None
            } else {
                self.constant(sort)
            }
        })
        .or_else(|| self.variable(sort))
    }

    /// An application of an operator, function, constructor or selector. As many of `given` as fit become its
    /// operands, and the other operands have at most `depth`.
    pub fn compound(&mut self, sort: &Sort, given: &[TermId], depth: usize) -> Option<TermId> {
        if !self.swarm.extras.is_empty()
            && self.choices.chance(0.7)
            && let Some(term) = self.extra_term(sort, given, depth)
        {
            return Some(term);
        }
        let first = given.first().map(|&term| self.sort_of(term));
        let suits = |op: &Op| {
            can_return(*op, sort) && first.as_ref().is_none_or(|first| can_take(*op, first))
        };
        let ops: Vec<Op> = self.swarm.ops.iter().copied().filter(suits).collect();
        (0..6).find_map(|_| match self.choices.below(10) {
            0..=2 => self.application(sort, given, depth),
            3..=5 if self.swarm.logic.datatypes => self.datatype_term(sort, given, depth),
            _ => {
                let op = *self.choices.pick(&ops)?;
                self.operation(op, sort, given, depth)
            }
        })
    }

    /// An application of a declared or defined function.
    pub fn application(&mut self, sort: &Sort, given: &[TermId], depth: usize) -> Option<TermId> {
        let first = given.first().map(|&term| &self.program[term].sort);
        let suitable = self.functions.iter().copied().filter(|&function| {
            let function = &self.program[function];
            function.sort == *sort && first.is_none_or(|first| function.arguments.contains(first))
        });
        let function = *self.choices.pick(&suitable.collect::<Vec<_>>())?;
        let arguments = self.operands(&self.program[function].arguments.clone(), given, depth)?;
        self.call(function, &arguments)
    }

    /// A term of each sort, taken from `given` where one fits.
    pub fn operands(&mut self, sorts: &[Sort], given: &[TermId], depth: usize) -> Option<Operands> {
        let mut given = given.to_vec();
        sorts
            .iter()
            .map(|sort| self.operand(sort, &mut given, depth))
            .collect()
    }

    /// A term of this sort: the first that fits of `given`, which is then removed, or else a random one.
    pub fn operand(
        &mut self,
        sort: &Sort,
        given: &mut Vec<TermId>,
        depth: usize,
    ) -> Option<TermId> {
        let taken = given
            .iter()
            .position(|&term| self.program[term].sort == *sort);
        taken
            .map(|index| given.remove(index))
            .or_else(|| self.term(sort, depth))
    }

    /// A constructor, selector, tester or `match`.
    fn datatype_term(&mut self, sort: &Sort, given: &[TermId], depth: usize) -> Option<TermId> {
        let constructors = self.program.constructors(sort).len();
        if constructors > 0 && self.choices.chance(0.6) {
            let constructor = self.choices.below(constructors) as u32;
            let fields = self.operands(&self.program.fields(sort, constructor)?, given, depth)?;
            return self.add(Head::Constructor(constructor), &fields, Some(sort));
        }
        let is_datatype = |sort: &Sort| !self.program.constructors(sort).is_empty();
        let datatypes: Vec<Sort> = self
            .sorts
            .iter()
            .filter(|sort| is_datatype(sort))
            .cloned()
            .collect();
        let datatype = match given.first() {
            Some(&first) => Some(self.sort_of(first)).filter(is_datatype)?,
            None => self.choices.pick(&datatypes)?.clone(),
        };
        let constructor = self
            .choices
            .below(self.program.constructors(&datatype).len()) as u32;
        let fields = self.program.fields(&datatype, constructor)?;
        let fitting: Vec<usize> = (0..fields.len())
            .filter(|&field| fields[field] == *sort)
            .collect();
        let head = match self.choices.pick(&fitting) {
            _ if *sort != Sort::RegLan && self.choices.chance(0.15) => None,
            Some(&field) => Some(Head::Selector(constructor, field as u32)),
            None => Some((*sort == Sort::Bool).then_some(Head::Tester(constructor))?),
        };
        let subject = self.operands(&[datatype], given, depth)?[0];
        match head {
            Some(head) => self.add(head, &[subject], None),
            None => self.matching(subject, sort, depth),
        }
    }

    /// A formula with no connective on top, about terms of at most `depth`.
    pub fn atom(&mut self, depth: usize) -> Option<TermId> {
        if self.swarm.logic.quantifiers
            && depth > 0
            && self.scope.len() < 4
            && self.choices.chance(0.1)
        {
            return self.quantified(&mut |builder| {
                builder.formula(1, &mut |builder| builder.atom(depth - 1))
            });
        }
        let sort = self
            .sort_where(|sort| *sort != Sort::Bool)
            .filter(|_| self.choices.chance(0.93));
        match sort {
            None => self
                .application(&Sort::Bool, &[], depth)
                .or_else(|| self.variable(&Sort::Bool)),
            Some(sort @ (Sort::Int | Sort::Real)) if !self.swarm.logic.linear => {
                self.difference(&sort)
            }
            Some(sort) => {
                let subject = self.term(&sort, depth)?;
                self.predicate(subject, depth)
            }
        }
    }

    /// An atom about `subject`. Some compare it with its value under the witness, which a solver must then invert.
    pub fn predicate(&mut self, subject: TermId, depth: usize) -> Option<TermId> {
        let sort = self.sort_of(subject);
        if sort == Sort::RegLan {
            return self.operation(Op::StrInRe, &Sort::Bool, &[subject], depth.min(1));
        }
        let mut given = vec![subject];
        if !self.program[subject].operands.is_empty() && self.choices.chance(0.25) {
            given.extend(
                self.value(subject)
                    .and_then(|value| self.term_with_value(&sort, &value)),
            );
        }
        let other = self
            .choices
            .chance(0.7)
            .then(|| self.compound(&Sort::Bool, &given, depth))
            .flatten();
        // `ite` and `select` can give a formula, but say little about the subject.
        let constrains_subject = |op: Op| op != Op::Ite && op.info().theory != Theory::Arrays;
        other
            .filter(|&atom| self.program[atom].op().is_none_or(constrains_subject))
            .or_else(|| {
                let sides = self.operands(&[sort.clone(), sort], &given, depth)?;
                self.apply(Op::Eq, &sides)
            })
    }

    /// Connectives nested at most `depth` deep, over what `atom` makes.
    pub fn formula(
        &mut self,
        depth: usize,
        atom: &mut dyn FnMut(&mut Self) -> Option<TermId>,
    ) -> Option<TermId> {
        if depth == 0 || self.choices.chance(0.15) {
            return atom(self);
        }
        let count = self.choices.one_of([2, 2, 2, 3, 3, 4]);
        let parts = (0..count)
            .map(|_| self.formula(depth - 1, atom))
            .collect::<Option<Vec<_>>>()?;
        self.connect(&parts)
    }

    /// Joins all of `parts`, of which there are at least two, with a connective.
    pub fn connect(&mut self, parts: &[TermId]) -> Option<TermId> {
        let joins = |op: &Op| is_connective(*op) || matches!(op, Op::Eq | Op::Ite);
        let ops: Vec<Op> = self.swarm.ops.iter().copied().filter(joins).collect();
        match self
            .choices
            .pick(&ops)
            .copied()
            .filter(|_| self.choices.chance(0.7))
        {
            Some(Op::Not) => self.apply(Op::And, parts).and_then(|all| self.negate(all)),
            Some(op) if op.info().indices > 0 => {
                let bound = self.choices.within(0..=parts.len()) as u32;
                self.add(Head::Op(op, [bound, 0]), parts, None)
            }
            Some(op) if op != Op::Ite || parts.len() == 3 => self.apply(op, parts),
            _ => self.apply(Op::Or, parts),
        }
    }

    /// A disjunction of a few of `atoms`, each perhaps negated.
    pub fn clause(&mut self, atoms: &[TermId]) -> Option<TermId> {
        let length = self.choices.one_of([2, 2, 3, 3, 3, 4]);
        let literals = (0..length).map(|_| {
            self.choices
                .pick(atoms)
                .and_then(|&atom| self.maybe_negated(atom))
        });
        let literals = literals.collect::<Option<Operands>>()?;
        self.apply(Op::Or, &literals)
    }

    /// One operator applied to constants, most of which have this sort.
    pub fn ground(&mut self, sort: &Sort) -> Option<TermId> {
        let others = [self.data_sort(), self.data_sort()];
        let constants = Vec::from_iter(
            [sort, sort, sort, &others[0], &others[1]]
                .into_iter()
                .filter_map(|sort| self.constant(sort)),
        );
        let result = self.choices.one_of([sort, sort, &others[0], &Sort::Bool]);
        self.compound(result, &constants, 0)
    }

    /// The formula or its negation, with equal chance.
    pub fn maybe_negated(&mut self, formula: TermId) -> Option<TermId> {
        if self.choices.coin() {
            self.negate(formula)
        } else {
            Some(formula)
        }
    }
}
