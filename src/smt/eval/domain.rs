//! Says which values a sort has, and when two of them are equal.

use super::bits::ones;
use super::{all, default_value};
use crate::smt::{Interpretation, Program, Rounding, Sort, Table, Value};
use num_bigint::BigInt;
use num_rational::BigRational;
use std::collections::BTreeSet;

/// Larger sorts are not enumerated.
const MAX_MEMBERS: u64 = 256;
/// How far datatypes are unfolded. Only one that nests its own parameters ever deeper has no end.
pub const MAX_NESTING: usize = 32;

/// The sorts of a program, with the universes of an interpretation.
#[derive(Clone, Copy)]
pub struct Domains<'a> {
    pub program: &'a Program,
    pub interpretation: &'a Interpretation,
}

impl Domains<'_> {
    /// SMT-LIB's equality, which is extensional on arrays.
    pub fn equal(self, sort: &Sort, a: &Value, b: &Value) -> Option<bool> {
        match (sort, a, b) {
            _ if a == b => Some(true),
            (Sort::RegLan, ..) => None,
            (Sort::Extension(..), ..) if self.program.holds_array(sort) => None,
            (Sort::Seq(element), Value::Seq(a), Value::Seq(b)) if a.len() == b.len() => {
                all(a.iter().zip(b).map(|(a, b)| self.equal(element, a, b)))
            }
            (_, Value::Data(first, a), Value::Data(second, b)) if first == second => {
                let fields = self.program.fields(sort, *first)?;
                all(fields
                    .iter()
                    .zip(a)
                    .zip(b)
                    .map(|((field, a), b)| self.equal(field, a, b)))
            }
            (Sort::Array(pair), Value::Array(a_rest, a), Value::Array(b_rest, b)) => {
                let (index, element) = &**pair;
                let mut truths = Vec::new();
                let mut covered = a.len() as u64;
                for (at, value) in a {
                    truths.push(self.equal(
                        element,
                        value,
                        self.position(index, b, at)?.map_or(b_rest, |n| &b[n].1),
                    ));
                }
                for (at, value) in b {
                    if self.position(index, a, at)?.is_none() {
                        truths.push(self.equal(element, a_rest, value));
                        covered += 1;
                    }
                }
                let mut exact = true;
                let rest = self.equal(element, a_rest, b_rest);
                if rest == Some(true) || self.size(index, &mut Vec::new(), &mut exact) > covered {
                    truths.push(rest);
                } else if !exact {
                    // Solvers leave out of a universe the members that no term names.
                    truths.push(None);
                }
                all(truths)
            }
            _ => Some(false),
        }
    }

    /// The position of the entry with this key, if there is one. The outer `None` means that
    /// equality is undetermined.
    pub(super) fn position<T>(
        self,
        sort: &Sort,
        entries: &[(Value, T)],
        key: &Value,
    ) -> Option<Option<usize>> {
        for (position, (own, _)) in entries.iter().enumerate() {
            if self.equal(sort, own, key)? {
                return Some(Some(position));
            }
        }
        Some(None)
    }

    /// The table's result for this key, if it has one. The outer `None` means that it is
    /// undetermined which entry applies.
    pub(super) fn look_up<'t>(
        self,
        table: &'t Table,
        sorts: &[Sort],
        key: &[&Value],
    ) -> Option<Option<&'t Value>> {
        for (own, result) in &table.entries {
            if all(sorts
                .iter()
                .zip(own)
                .zip(key)
                .map(|((sort, a), b)| self.equal(sort, a, b)))?
            {
                return Some(Some(result));
            }
        }
        Some(table.otherwise.as_ref())
    }

    /// A lower bound on the number of the sort's values, where `u64::MAX` stands for any larger
    /// number. Clears `exact` if the number depends on a universe. `enclosing` holds the datatypes
    /// around this sort.
    fn size(self, sort: &Sort, enclosing: &mut Vec<Sort>, exact: &mut bool) -> u64 {
        match sort {
            Sort::Bool => 2,
            Sort::RoundingMode => 5,
            Sort::BitVec(width) => 2u64.saturating_pow(*width),
            Sort::Float(format) if format.exponent + format.significand < 64 => {
                (1 << (format.exponent + format.significand)) - (1 << format.significand) + 3
            }
            Sort::Extension(kind, arguments) => {
                let sizes = arguments
                    .iter()
                    .map(|argument| self.size(argument, enclosing, exact));
                kind.size(&Vec::from_iter(sizes))
            }
            Sort::Array(pair) => {
                let indices = self.size(&pair.0, enclosing, exact).min(64) as u32;
                self.size(&pair.1, enclosing, exact).saturating_pow(indices)
            }
            Sort::Declared(..)
                if self.program.constructors(sort).is_empty() || enclosing.len() > MAX_NESTING =>
            {
                *exact = false;
                self.interpretation
                    .universes
                    .get(sort)
                    .map_or(1, |&size| size.into())
            }
            Sort::Declared(..) if !enclosing.contains(sort) => {
                enclosing.push(sort.clone());
                let mut sum = 0u64;
                for fields in constructor_fields(self.program, sort) {
                    let times = |product: u64, field: &Sort| match (sum, product) {
                        (u64::MAX, _) | (_, u64::MAX) => product,
                        _ => product.saturating_mul(self.size(field, enclosing, exact)),
                    };
                    sum = sum.saturating_add(fields.iter().fold(1, times));
                }
                enclosing.pop();
                sum
            }
            _ => u64::MAX,
        }
    }

    /// How many values the sort has, if that is finite and the same in every interpretation.
    pub fn cardinality(self, sort: &Sort) -> Option<u64> {
        let mut exact = true;
        let size = self.size(sort, &mut Vec::new(), &mut exact);
        (exact && size < u64::MAX).then_some(size)
    }

    /// All of a small sort's values.
    pub fn members(self, sort: &Sort) -> Option<Vec<Value>> {
        self.members_up_to(sort, MAX_MEMBERS)
    }

    /// All of a sort's values, if it has at most `max_count`.
    pub fn members_up_to(self, sort: &Sort, max_count: u64) -> Option<Vec<Value>> {
        let size =
            Some(self.size(sort, &mut Vec::new(), &mut true)).filter(|&size| size <= max_count)?;
        Some(match sort {
            Sort::Bool => vec![Value::Bool(false), Value::Bool(true)],
            Sort::RoundingMode => Rounding::ALL.map(Value::Rounding).into(),
            Sort::BitVec(width) => (0..size)
                .map(|bits| Value::BitVec(*width, bits.into()))
                .collect(),
            Sort::Float(format) => {
                let patterns = 0..1u32 << (format.exponent + format.significand);
                Vec::from_iter(BTreeSet::from_iter(
                    patterns.map(|bits| Value::float(*format, bits.into())),
                ))
            }
            Sort::Declared(..) if self.program.constructors(sort).is_empty() => {
                (0..*self.interpretation.universes.get(sort)?)
                    .map(Value::Member)
                    .collect()
            }
            Sort::Declared(..) => {
                let mut members = Vec::new();
                for (constructor, fields) in (0..).zip(constructor_fields(self.program, sort)) {
                    let columns = fields
                        .iter()
                        .map(|field| self.members_up_to(field, max_count));
                    let rows = product(&columns.collect::<Option<Vec<_>>>()?);
                    members.extend(rows.into_iter().map(|row| Value::Data(constructor, row)));
                }
                members
            }
            Sort::Array(pair) => {
                let indices = self.members(&pair.0)?;
                let elements = self.members_up_to(&pair.1, max_count)?;
                let array = |row: Vec<Value>| {
                    Value::Array(
                        Box::new(row[0].clone()),
                        indices.iter().cloned().zip(row).skip(1).collect(),
                    )
                };
                product(&vec![elements; indices.len()])
                    .into_iter()
                    .map(array)
                    .collect()
            }
            _ => return None,
        })
    }

    /// A few of a sort's values.
    pub fn samples(self, sort: &Sort) -> Vec<Value> {
        let numbers = [1, -1, 2, -7, 1000].map(BigInt::from);
        let mut samples = Vec::from_iter(default_value(self.program, sort));
        match sort {
            Sort::Bool => samples.push(Value::Bool(true)),
            Sort::Int => samples.extend(numbers.map(Value::Int)),
            Sort::Real => samples
                .extend(numbers.map(|number| Value::Real(BigRational::new(number, 2.into())))),
            Sort::BitVec(width) => {
                samples.extend(
                    [1u8.into(), ones(*width), ones(width - 1)]
                        .map(|bits| Value::BitVec(*width, bits)),
                );
            }
            Sort::Float(format) => {
                let fraction = format.significand - 1;
                let sign = format.exponent + format.significand - 1;
                let one = ones(format.exponent - 1) << fraction;
                let patterns = [
                    one,
                    ones(sign),
                    ones(format.exponent + 1) << fraction,
                    ones(sign) + 1u8,
                ];
                samples.extend(patterns.map(|bits| Value::float(*format, bits)));
            }
            Sort::String => samples.extend([vec![97], vec![48, 66]].map(Value::String)),
            Sort::Seq(element) => samples.extend(
                self.samples(element)
                    .into_iter()
                    .map(|one| Value::Seq(vec![one])),
            ),
            Sort::Array(pair) => {
                let elements = self.samples(&pair.1).into_iter().skip(1);
                samples.extend(elements.map(|element| Value::Array(Box::new(element), Vec::new())));
            }
            Sort::Extension(kind, arguments) => {
                let sorts = kind.entry_sorts(arguments);
                let columns = Vec::from_iter(sorts.iter().map(|sort| self.samples(sort)));
                let entry = |row| {
                    columns
                        .iter()
                        .map(|column| column.get(row).cloned())
                        .collect()
                };
                let entries: Vec<Vec<Value>> = (0..4).map_while(entry).collect();
                let runs = (1..=3).flat_map(|length| entries.windows(length));
                samples.extend(runs.map(|run| kind.value(run.concat())));
            }
            _ => samples.extend(self.members(sort).into_iter().flatten().skip(1).take(4)),
        }
        samples
    }
}

/// The field sorts of each constructor.
pub fn constructor_fields<'a>(
    program: &'a Program,
    sort: &'a Sort,
) -> impl Iterator<Item = Vec<Sort>> + 'a {
    (0..).map_while(|constructor| program.fields(sort, constructor))
}

/// Every way to take one value from each column.
pub fn product(columns: &[Vec<Value>]) -> Vec<Vec<Value>> {
    let extended = |row: &Vec<Value>, value: &Value| row.iter().chain([value]).cloned().collect();
    columns.iter().fold(vec![Vec::new()], |rows, column| {
        rows.iter()
            .flat_map(|row| column.iter().map(|value| extended(row, value)))
            .collect()
    })
}
