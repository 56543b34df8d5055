//! Completes a partial interpretation with default values and universes.

use super::domain::{MAX_NESTING, constructor_fields};
use crate::smt::{Interpretation, Program, Role, Rounding, Sort, Value};
use num_bigint::{BigInt, BigUint};
use num_rational::BigRational;
use std::collections::{BTreeMap, BTreeSet};

/// The default value of a sort: zero, false or empty. Regular expressions have none, nor has a
/// datatype without a base case.
pub fn default_value(program: &Program, sort: &Sort) -> Option<Value> {
    default_within(program, sort, &mut Vec::new())
}

/// `enclosing` holds the datatypes whose values are being built around this one, so that recursion
/// ends.
fn default_within(program: &Program, sort: &Sort, enclosing: &mut Vec<Sort>) -> Option<Value> {
    Some(match sort {
        Sort::Bool => Value::Bool(false),
        Sort::Int => Value::Int(BigInt::ZERO),
        Sort::Real => Value::Real(BigRational::default()),
        Sort::BitVec(width) => Value::BitVec(*width, BigUint::ZERO),
        Sort::Float(format) => Value::Float(*format, BigUint::ZERO),
        Sort::RoundingMode => Value::Rounding(Rounding::NearestEven),
        Sort::String => Value::String(Vec::new()),
        Sort::Seq(_) => Value::Seq(Vec::new()),
        Sort::Extension(kind, _) => kind.value(Vec::new()),
        Sort::Array(pair) => Value::Array(
            Box::new(default_within(program, &pair.1, enclosing)?),
            Vec::new(),
        ),
        Sort::Declared(..) if program.constructors(sort).is_empty() => Value::Member(0),
        Sort::Declared(..) if !enclosing.contains(sort) && enclosing.len() <= MAX_NESTING => {
            let mut constructors: Vec<_> = (0..).zip(constructor_fields(program, sort)).collect();
            constructors.sort_by_key(|(_, fields)| fields.len());
            enclosing.push(sort.clone());
            let value = constructors.iter().find_map(|(constructor, fields)| {
                let fields = fields
                    .iter()
                    .map(|field| default_within(program, field, enclosing));
                Some(Value::Data(*constructor, fields.collect::<Option<_>>()?))
            });
            enclosing.pop();
            value?
        }
        _ => return None,
    })
}

/// Gives every free symbol a value everywhere, and every uninterpreted sort in use a universe.
pub fn fill(program: &Program, interpretation: &mut Interpretation) {
    for id in program
        .symbol_ids()
        .filter(|&id| program[id].role == Role::Free)
    {
        let table = interpretation.symbols.entry(id).or_default();
        table.otherwise = table
            .otherwise
            .take()
            .or_else(|| default_value(program, &program[id].sort));
    }
    if program
        .sorts
        .iter()
        .all(|declared| !declared.constructors.is_empty())
    {
        return;
    }
    let Interpretation {
        symbols,
        universes,
        unspecified,
        ..
    } = interpretation;
    let of_symbols = symbols.iter().map(|(&id, table)| {
        (
            (program[id].arguments.clone(), program[id].sort.clone()),
            table,
        )
    });
    let of_unspecified = unspecified
        .iter()
        .filter_map(|(function, table)| Some((function.signature(program)?, table)));
    for ((arguments, result), table) in of_symbols.chain(of_unspecified) {
        let keys = table
            .entries
            .iter()
            .flat_map(|(key, _)| arguments.iter().zip(key));
        let results = table
            .entries
            .iter()
            .map(|(_, value)| value)
            .chain(&table.otherwise);
        for (sort, value) in keys.chain(results.map(|value| (&result, value))) {
            grow_universes(program, sort, value, universes);
        }
    }
    let declared = program
        .symbols
        .iter()
        .flat_map(|symbol| symbol.arguments.iter().chain([&symbol.sort]));
    let used = BTreeSet::from_iter(declared.chain(program.terms.iter().map(|term| &term.sort)));
    let mut pending: Vec<(Sort, usize)> = used.into_iter().map(|sort| (sort.clone(), 0)).collect();
    let mut seen = BTreeSet::new();
    while let Some((sort, nesting)) = pending.pop() {
        if nesting > MAX_NESTING || !seen.insert(sort.clone()) {
            continue;
        }
        let parts = sort
            .parts()
            .into_iter()
            .cloned()
            .chain(constructor_fields(program, &sort).flatten());
        pending.extend(parts.map(|part| (part, nesting + 1)));
        if matches!(sort, Sort::Declared(..)) && program.constructors(&sort).is_empty() {
            grow_universes(program, &sort, &Value::Member(0), universes);
        }
    }
}

/// Grows the universes until they hold every member in the value.
fn grow_universes(
    program: &Program,
    sort: &Sort,
    value: &Value,
    universes: &mut BTreeMap<Sort, u32>,
) {
    let mut inside = |sort: &Sort, value: &Value| grow_universes(program, sort, value, universes);
    match (sort, value) {
        (Sort::Seq(element), Value::Seq(elements)) => {
            elements.iter().for_each(|value| inside(element, value))
        }
        (Sort::Array(pair), Value::Array(otherwise, entries)) => {
            inside(&pair.1, otherwise);
            for (index, element) in entries {
                inside(&pair.0, index);
                inside(&pair.1, element);
            }
        }
        (_, Value::Data(constructor, fields)) => {
            let sorts = program.fields(sort, *constructor).unwrap_or_default();
            for (sort, field) in sorts.iter().zip(fields) {
                inside(sort, field);
            }
        }
        (Sort::Extension(kind, arguments), Value::Extension(_, parts)) => {
            for (sort, part) in kind.entry_sorts(arguments).iter().cycle().zip(parts) {
                inside(sort, part);
            }
        }
        (_, Value::Member(member)) => {
            let size = universes.entry(sort.clone()).or_default();
            *size = member.saturating_add(1).max(*size);
        }
        _ => {}
    }
}
