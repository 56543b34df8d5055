//! Evaluates the terms that apply a function to values: the operators of extensions, and `select` on a lambda that
//! has too many indices to be written out.

use super::has_regex;
use super::machine::{Machine, Slot, truth};
use crate::smt::extensions::{Evaluation, Operator};
use crate::smt::{Head, Op, Role, Sort, SymbolId, Term, TermId, Value};
use std::slice;
use std::sync::Arc;

/// One application of an extension's operator.
struct Application<'m, 'a> {
    machine: &'m mut Machine<'a>,
    term: &'m Term,
    /// The parameters of its function, whose body is the first operand.
    parameters: &'m [SymbolId],
}

impl Evaluation for Application<'_, '_> {
    fn call(&mut self, arguments: &[&Value]) -> Option<Value> {
        let slots = arguments.iter().map(|&value| Some(Arc::new(value.clone())));
        let body = self.term.operands[0];
        let evaluate = |machine: &mut Machine| machine.walk(body);
        let result = self
            .machine
            .with_bound(self.parameters, slots.collect(), evaluate);
        result.map(Arc::unwrap_or_clone)
    }

    fn equal(&self, a: &Value, b: &Value) -> Option<bool> {
        let sort = &self.machine.program[*self.term.operands.last()?].sort;
        self.machine.domains().equal(sort, a, b)
    }
}

impl Machine<'_> {
    /// `slots` are the values of the operands, other than the body of a function.
    pub fn apply_extension(
        &mut self,
        term: &Term,
        operator: Operator,
        parameters: &[SymbolId],
        slots: &[Slot],
    ) -> Slot {
        let program = self.program;
        let operands: Vec<&Value> = slots.iter().map(Option::as_deref).collect::<Option<_>>()?;
        // Operators compare elements by their form, which does not tell whether arrays or regular expressions are equal.
        let sorts = term.operands.iter().map(|&id| &program[id].sort);
        let mut elements = sorts.chain([&term.sort]).flat_map(Sort::parts);
        if elements.any(|sort| program.holds_array(sort) || has_regex(sort)) {
            return None;
        }
        let mut application = Application {
            machine: self,
            term,
            parameters,
        };
        let value = operator.evaluate(&operands, &mut application)?;
        self.within_limits(value)
    }

    /// The element of `array` at `indices`, of which the last applies first. It evaluates only that element, so the
    /// array itself need not have a value.
    pub fn element(&mut self, array: TermId, mut indices: Vec<Slot>) -> Slot {
        let Some(index) = indices.last().cloned() else {
            return self.walk(array);
        };
        let program = self.program;
        let term = &program[array];
        // Binding nothing still takes a step from the budget, which bounds the depth.
        let next = |machine: &mut Self, variables: &[SymbolId], slots, term, indices| {
            machine.with_bound(variables, slots, |machine| machine.element(term, indices))
        };
        match (&term.head, &term.operands[..]) {
            (Head::Lambda(variable), &[body]) => {
                indices.pop();
                next(self, slice::from_ref(variable), vec![index], body, indices)
            }
            (Head::Op(Op::Select, _), &[outer, at]) => {
                indices.push(self.walk(at));
                next(self, &[], Vec::new(), outer, indices)
            }
            (Head::Op(Op::Store, _), &[older, at, element]) => {
                let stored = self.walk(at)?;
                if self.domains().equal(&program[at].sort, &stored, &*index?)? {
                    indices.pop();
                    return next(self, &[], Vec::new(), element, indices);
                }
                next(self, &[], Vec::new(), older, indices)
            }
            (Head::Op(Op::Ite, _), &[condition, first, second]) => {
                let taken = if truth(&self.walk(condition))? {
                    first
                } else {
                    second
                };
                next(self, &[], Vec::new(), taken, indices)
            }
            (Head::Symbol(symbol), operands)
                if let Role::Defined {
                    parameters, body, ..
                } = &program[*symbol].role =>
            {
                let slots = operands.iter().map(|&operand| self.walk(operand)).collect();
                next(self, parameters, slots, *body, indices)
            }
            _ => {
                let whole = self.walk(array)?;
                self.element_of_value(&term.sort, &whole, &indices)
            }
        }
    }

    fn element_of_value(&self, mut sort: &Sort, mut value: &Value, indices: &[Slot]) -> Slot {
        for index in indices.iter().rev() {
            let (Sort::Array(pair), Value::Array(otherwise, entries)) = (sort, value) else {
                return None;
            };
            let position = self
                .domains()
                .position(&pair.0, entries, index.as_deref()?)?;
            value = position.map_or(&**otherwise, |position| &entries[position].1);
            sort = &pair.1;
        }
        Some(Arc::new(value.clone()))
    }
}
