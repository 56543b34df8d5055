//! Applies a term's head to the values of its operands, and looks up what only an interpretation can tell.

use super::machine::{InterpretationRef, Machine, Slot, truth};
use super::{MAX_BITS, MAX_ENTRIES, MAX_SIZE, all, arithmetic, bits, float, has_regex, text};
use crate::smt::{Head, Op, Sort, Term, Theory, Unspecified, Value};
use rustc_hash::{FxBuildHasher, FxHashSet};
use smallvec::SmallVec;
use std::hash::BuildHasher;
use std::sync::Arc;

/// Values up to this size cost none of the evaluator's steps.
const FREE_SIZE: usize = 32;
/// With more operands than this, `distinct` uses a hash set in place of comparing all pairs.
const MAX_PAIRWISE: usize = 256;

/// What the standard says of an operator on some operands.
pub enum Outcome {
    Is(Value),
    /// Any value of the sort will do, as long as equal operands give equal results.
    Unspecified,
    /// The result is unspecified too, but must be one of the operands.
    EitherOperand,
    /// A model may give the result, but a witness may not choose it, since solvers define it
    /// through other functions.
    SolverDefined,
}

impl Machine<'_> {
    pub fn apply(&mut self, term: &Term, slots: &[Slot]) -> Slot {
        let value = match &term.head {
            Head::Literal(value) => {
                return self.evaluator.in_alphabet(value).then(|| value.clone());
            }
            Head::Op(op, indices)
                if matches!(op.info().theory, Theory::Core | Theory::Cardinality) =>
            {
                Value::Bool(self.connective(term, *op, indices[0] as usize, slots)?)
            }
            Head::Symbol(symbol) if !has_regex(&term.sort) => {
                let table = self.interpretation().symbols.get(symbol)?;
                let arguments = if table.entries.is_empty() {
                    SmallVec::new()
                } else {
                    determined(slots)?
                };
                self.domains()
                    .look_up(table, &self.program[*symbol].arguments, &arguments)??
                    .clone()
            }
            _ => self
                .strict(term, &determined(slots)?)
                .filter(|value| size(value) <= MAX_SIZE)?,
        };
        self.charge(value)
    }

    /// The value, unless it is too large or too few steps are left for it.
    pub fn within_limits(&mut self, value: Value) -> Slot {
        (size(&value) <= MAX_SIZE).then(|| self.charge(value))?
    }

    fn charge(&mut self, value: Value) -> Slot {
        let cost = size(&value).saturating_sub(FREE_SIZE);
        let affordable = cost <= self.evaluator.steps_left(self.program);
        self.evaluator.spent += cost;
        (affordable && self.evaluator.in_alphabet(&value)).then(|| Arc::new(value))
    }

    fn operand_sort(&self, term: &Term, position: usize) -> &Sort {
        &self.program[term.operands[position]].sort
    }

    /// Applies a Boolean, equality or counting operator. These can have a value although some
    /// operands are undetermined.
    fn connective(&self, term: &Term, op: Op, bound: usize, slots: &[Slot]) -> Option<bool> {
        let equal = |first: usize, second: usize| match (&slots[first], &slots[second]) {
            _ if term.operands[first] == term.operands[second] => Some(true),
            (Some(a), Some(b)) if *self.operand_sort(term, 0) == Sort::RegLan => {
                // The reader does not share operators without operands, so `re.all` read twice is
                // two terms.
                let same =
                    self.program[term.operands[first]] == self.program[term.operands[second]];
                (same
                    || self
                        .evaluator
                        .regexes
                        .differ(a, b, self.evaluator.last_character()))
                .then_some(same)
            }
            (Some(a), Some(b)) => self.domains().equal(self.operand_sort(term, 0), a, b),
            _ => None,
        };
        let count = |wanted| {
            slots
                .iter()
                .filter(|slot| truth(slot) == Some(wanted))
                .count()
        };
        let at_least = |bound| {
            if count(true) >= bound {
                Some(true)
            } else {
                (slots.len() - count(false) < bound).then_some(false)
            }
        };
        let exceeds_sort = || {
            self.domains()
                .cardinality(self.operand_sort(term, 0))
                .is_some_and(|n| n < slots.len() as u64)
        };
        match op {
            Op::Distinct if exceeds_sort() => Some(false),
            Op::Not => truth(&slots[0]).map(|truth| !truth),
            Op::Xor => slots
                .iter()
                .try_fold(false, |odd, slot| Some(odd ^ truth(slot)?)),
            Op::Eq => all((1..slots.len()).map(|next| equal(next - 1, next))),
            Op::Distinct if slots.len() > MAX_PAIRWISE => {
                let values: FxHashSet<&Value> =
                    slots.iter().flatten().map(|value| &**value).collect();
                let is_canonical =
                    |value: &&Value| !value.any(&mut |part| matches!(part, Value::Array(..)));
                let exact =
                    values.iter().all(is_canonical) && !has_regex(self.operand_sort(term, 0));
                let repeats = values.len() < slots.iter().flatten().count();
                (repeats || (exact && values.len() == slots.len())).then_some(!repeats)
            }
            Op::Distinct => {
                all((1..slots.len())
                    .flat_map(|b| (0..b).map(move |a| equal(a, b).map(|same| !same))))
            }
            Op::AtLeast => at_least(bound),
            Op::AtMost => at_least(bound + 1).map(|more| !more),
            _ => None,
        }
    }

    /// Applies a head that needs the values of all its operands.
    fn strict(&mut self, term: &Term, operands: &[&Value]) -> Option<Value> {
        match (&term.head, operands) {
            (Head::Op(op @ (Op::Div | Op::IntDiv), indices), [first, rest @ ..]) => {
                let mut divide = |left: Value, right: &&Value| {
                    self.operator(term, *op, *indices, &[&left, right])
                };
                rest.iter().try_fold((*first).clone(), &mut divide)
            }
            (Head::Op(op, indices), _) => self.operator(term, *op, *indices, operands),
            (Head::Constructor(index), _) => Some(Value::Data(
                *index,
                operands.iter().copied().cloned().collect(),
            )),
            (Head::Update(index, field), [Value::Data(own, fields), value]) => {
                let mut fields = fields.clone();
                if own == index {
                    *fields.get_mut(*field as usize)? = Value::clone(value);
                }
                Some(Value::Data(*own, fields))
            }
            (Head::Tester(index), [Value::Data(own, _)]) => Some(Value::Bool(own == index)),
            (Head::Selector(index, field), [Value::Data(own, fields)]) if own == index => {
                fields.get(*field as usize).cloned()
            }
            (Head::Selector(index, field), _) => {
                let function =
                    Unspecified::Selector(self.operand_sort(term, 0).clone(), *index, *field);
                self.unspecified(function, operands, &term.sort, Outcome::Unspecified)
            }
            _ => None,
        }
    }

    fn operator(
        &mut self,
        term: &Term,
        op: Op,
        indices: [u32; 2],
        operands: &[&Value],
    ) -> Option<Value> {
        let outcome = match op.info().theory {
            Theory::Arithmetic => arithmetic::apply(op, indices[0], operands)?,
            Theory::BitVectors => return bits::apply(op, indices, operands),
            Theory::Arrays => return self.array(term, op, operands),
            Theory::Floats => float::apply(op, &term.sort, operands)?,
            Theory::Strings if term.sort == Sort::RegLan => {
                return self.evaluator.regexes.build(op, indices, operands);
            }
            Theory::Strings => return text::string(op, operands, &self.evaluator.regexes),
            Theory::Sequences => {
                let sort = if operands.is_empty() {
                    &term.sort
                } else {
                    self.operand_sort(term, 0)
                };
                text::sequence(op, sort, operands, self.domains())?
            }
            Theory::Core | Theory::Cardinality => return None,
        };
        if let Outcome::Is(value) = outcome {
            return Some(value);
        }
        let sorts = (0..operands.len())
            .map(|position| self.operand_sort(term, position).clone())
            .collect();
        self.unspecified(
            Unspecified::Op(op, indices, sorts),
            operands,
            &term.sort,
            outcome,
        )
    }

    fn array(&self, term: &Term, op: Op, operands: &[&Value]) -> Option<Value> {
        if op == Op::ConstArray {
            return Some(Value::Array(Box::new(operands[0].clone()), Vec::new()));
        }
        let Value::Array(otherwise, entries) = operands[0] else {
            return None;
        };
        let position = self
            .domains()
            .position(self.operand_sort(term, 1), entries, operands[1])?;
        if op == Op::Select {
            return Some(
                position
                    .map_or(&**otherwise, |position| &entries[position].1)
                    .clone(),
            );
        }
        let mut entries = entries.clone();
        match position {
            Some(position) => entries[position].1 = operands[2].clone(),
            None => entries.push((operands[1].clone(), operands[2].clone())),
        }
        Some(Value::Array(otherwise.clone(), entries))
    }

    /// The result of a function that the standard leaves open on these operands: the
    /// interpretation's, or else a new choice if the interpretation may grow.
    fn unspecified(
        &mut self,
        function: Unspecified,
        operands: &[&Value],
        sort: &Sort,
        outcome: Outcome,
    ) -> Option<Value> {
        let sorts = match &function {
            Unspecified::Op(_, _, sorts) => sorts,
            Unspecified::Selector(sort, ..) => std::slice::from_ref(sort),
        };
        if let Some(table) = self.interpretation().unspecified.get(&function)
            && let Some(value) = self.domains().look_up(table, sorts, operands)?
        {
            return (!matches!(outcome, Outcome::EitherOperand) || operands.contains(&value))
                .then(|| value.clone());
        }
        let operands: Vec<Value> = operands.iter().copied().cloned().collect();
        let entry_count = self
            .interpretation()
            .unspecified
            .get(&function)
            .map_or(0, |table| table.entries.len());
        let allowed = match (outcome, &self.source) {
            _ if entry_count >= MAX_ENTRIES => return None,
            (Outcome::Unspecified, InterpretationRef::Growing(_))
                if !sorts.iter().any(has_regex) =>
            {
                self.domains().samples(sort)
            }
            (Outcome::EitherOperand, InterpretationRef::Growing(_)) => operands.clone(),
            _ => return None,
        };
        // Varied choices catch a solver that has quietly fixed one.
        let choice = allowed
            [(FxBuildHasher.hash_one(&operands) as usize).checked_rem(allowed.len())?]
        .clone();
        let InterpretationRef::Growing(witness) = &mut self.source else {
            return None;
        };
        witness
            .unspecified
            .entry(function)
            .or_default()
            .entries
            .push((operands, choice.clone()));
        Some(choice)
    }
}

/// The values, unless one is undetermined.
fn determined(slots: &[Slot]) -> Option<SmallVec<[&Value; 4]>> {
    slots.iter().map(Option::as_deref).collect()
}

/// The cost of a value in steps. Nesting counts most, so that no value is too deep to recurse on.
fn size(value: &Value) -> usize {
    let number = |bits: u64| {
        if bits > MAX_BITS {
            MAX_SIZE + 1
        } else {
            1 + bits as usize / 256
        }
    };
    match value {
        Value::BitVec(width, _) => 1 + *width as usize / 256,
        Value::Float(format, _) => 1 + format.significand as usize / 256,
        Value::Int(integer) => number(integer.bits()),
        Value::Real(real) => number(arithmetic::bits(real)),
        Value::String(text) => text.len().max(1),
        Value::Seq(parts) | Value::Data(_, parts) | Value::Extension(_, parts) => {
            16 + parts.iter().map(size).sum::<usize>()
        }
        Value::Array(otherwise, entries) => {
            16 + size(otherwise)
                + entries
                    .iter()
                    .map(|(index, element)| size(index) + size(element))
                    .sum::<usize>()
        }
        _ => 1,
    }
}
