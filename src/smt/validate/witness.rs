//! Validates the witness and its values.

use super::{ValidationResult, Validator, ensure};
use crate::smt::eval::Domains;
use crate::smt::{Interpretation, LAST_CHARACTER, Role, Sort, Table, Value};
use num_traits::Signed;
use rustc_hash::FxHashSet;

/// Whether a literal's value lies in its sort, and has its canonical form.
pub fn is_canonical(value: &Value) -> bool {
    match value {
        Value::Real(number) => number.denom().is_positive(),
        Value::BitVec(width, bits) => bits.bits() <= u64::from(*width),
        Value::Float(format, bits) => {
            bits.bits() <= u64::from(format.exponent + format.significand)
                && Value::float(*format, bits.clone()) == *value
        }
        Value::String(codes) => codes.iter().all(|&code| code <= LAST_CHARACTER),
        _ => true,
    }
}

impl Validator<'_> {
    pub fn witness(&self, witness: &Interpretation) -> ValidationResult {
        for (sort, &size) in &witness.universes {
            self.sort(sort, 0)?;
            let uninterpreted =
                matches!(sort, Sort::Declared(..)) && self.program.constructors(sort).is_empty();
            ensure!(
                uninterpreted && size > 0,
                "{sort:?} cannot have a universe of {size}"
            );
        }
        for (id, table) in &witness.symbols {
            let symbol = self
                .program
                .symbols
                .get(id.0 as usize)
                .filter(|symbol| symbol.role == Role::Free);
            let Some(symbol) = symbol else {
                return Err(format!("{id:?} has a value, and is no free symbol"));
            };
            ensure!(
                self.is_table(witness, table, &symbol.arguments, &symbol.sort),
                "{id:?} cannot be {table:?}"
            );
        }
        for (function, table) in &witness.unspecified {
            let Some((arguments, sort)) = function.signature(self.program) else {
                return Err(format!("{function:?} is ill sorted"));
            };
            arguments
                .iter()
                .try_for_each(|argument| self.sort(argument, 0))?;
            ensure!(
                self.is_table(witness, table, &arguments, &sort),
                "{function:?} cannot be {table:?}"
            );
        }
        Ok(())
    }

    fn is_table(
        &self,
        witness: &Interpretation,
        table: &Table,
        arguments: &[Sort],
        sort: &Sort,
    ) -> bool {
        let mut results = table
            .entries
            .iter()
            .map(|(_, result)| result)
            .chain(&table.otherwise);
        results.all(|result| self.is_value(witness, result, sort))
            && table
                .entries
                .iter()
                .all(|(point, _)| self.are_values(witness, point, arguments))
    }

    fn are_values(&self, witness: &Interpretation, values: &[Value], sorts: &[Sort]) -> bool {
        values.len() == sorts.len()
            && values
                .iter()
                .zip(sorts)
                .all(|(value, sort)| self.is_value(witness, value, sort))
    }

    /// Whether an array has two entries for one index. The evaluator would find such an array different from a copy of
    /// itself, and so prove what is false.
    fn repeats_an_index(
        &self,
        witness: &Interpretation,
        entries: &[(Value, Value)],
        sort: &Sort,
    ) -> bool {
        if !self.program.holds_array(sort) {
            let mut seen = FxHashSet::default();
            return entries.iter().any(|(index, _)| !seen.insert(index));
        }
        let domains = Domains {
            program: self.program,
            interpretation: witness,
        };
        let recurs = |(at, (index, _)): (usize, &(Value, Value))| {
            entries[..at]
                .iter()
                .any(|(earlier, _)| domains.equal(sort, earlier, index) == Some(true))
        };
        entries.iter().enumerate().any(recurs)
    }

    fn is_value(&self, witness: &Interpretation, value: &Value, sort: &Sort) -> bool {
        let is = |value, sort| {
            stacker::maybe_grow(64 << 10, 1 << 20, || self.is_value(witness, value, sort))
        };
        match (value, sort) {
            (Value::Seq(elements), Sort::Seq(element)) => {
                elements.iter().all(|value| is(value, element))
            }
            (Value::Array(otherwise, entries), Sort::Array(pair)) => {
                is(otherwise, &pair.1)
                    && entries
                        .iter()
                        .all(|(index, element)| is(index, &pair.0) && is(element, &pair.1))
                    && !self.repeats_an_index(witness, entries, &pair.0)
            }
            (Value::Extension(own, parts), Sort::Extension(kind, arguments)) => {
                let sorts = kind.entry_sorts(arguments);
                own == kind
                    && parts
                        .chunks(sorts.len())
                        .all(|entry| self.are_values(witness, entry, &sorts))
                    && kind.value(parts.clone()) == *value
            }
            (Value::Member(number), Sort::Declared(..)) => {
                self.program.constructors(sort).is_empty()
                    && witness.universes.get(sort).is_none_or(|size| number < size)
            }
            (Value::Data(index, fields), _) => {
                self.program.fields(sort, *index).is_some_and(|sorts| {
                    stacker::maybe_grow(64 << 10, 1 << 20, || {
                        self.are_values(witness, fields, &sorts)
                    })
                })
            }
            _ => value.literal_sort().as_ref() == Some(sort) && is_canonical(value),
        }
    }
}
