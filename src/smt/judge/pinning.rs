//! Writes an interpretation as formulas, called pins, so that the reference must keep to its
//! values.

use crate::smt::eval::{Domains, all};
use crate::smt::{
    Head, Interpretation, Op, Program, Quantifier, Role, Sort, SymbolId, Table, TermId, Value,
    rewrite,
};
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

/// Formulas that the interpretation satisfies, and that fix the symbols of `formulas` to its values
/// as far as terms can express them. With `quantified`, they also fix the universes, and functions
/// beyond their listed entries.
pub fn pin(
    program: &mut Program,
    formulas: &[TermId],
    interpretation: &Interpretation,
    quantified: bool,
) -> Vec<TermId> {
    let used = program
        .needed(formulas.iter().copied())
        .into_iter()
        .filter_map(|id| match program[id].head {
            Head::Symbol(symbol) => Some(symbol),
            _ => None,
        });
    let used: BTreeSet<SymbolId> = used.collect();
    let mut pinner = Pinner {
        program,
        interpretation,
        members: BTreeMap::new(),
        pins: Vec::new(),
    };
    for (&symbol, table) in interpretation
        .symbols
        .iter()
        .filter(|(symbol, _)| used.contains(symbol))
    {
        pinner.table(symbol, table, quantified);
    }
    for (sort, &size) in interpretation.universes.iter().filter(|_| quantified) {
        pinner.universe(sort, size);
    }
    let Pinner {
        program,
        members,
        mut pins,
        ..
    } = pinner;
    let distinct = |members: BTreeMap<u32, TermId>| {
        program.apply(Op::Distinct, &Vec::from_iter(members.into_values()))
    };
    pins.extend(members.into_values().filter_map(distinct));
    pins
}

/// Builds the formulas that fix each symbol to its value.
struct Pinner<'a> {
    program: &'a mut Program,
    interpretation: &'a Interpretation,
    /// A fresh constant for each member of an uninterpreted sort.
    members: BTreeMap<Sort, BTreeMap<u32, TermId>>,
    pins: Vec<TermId>,
}

impl Pinner<'_> {
    fn new_symbol(&mut self, sort: &Sort, role: Role) -> Option<(SymbolId, TermId)> {
        let symbol = self.program.declare(Vec::new(), sort.clone(), role);
        Some((symbol, self.program.add(Head::Symbol(symbol), &[], None)?))
    }

    /// A term that has this value.
    fn term(&mut self, sort: &Sort, value: &Value) -> Option<TermId> {
        let Value::Member(member) = value else {
            return rewrite::value_term(self.program, sort, value);
        };
        if let Some(known) = self
            .members
            .get(sort)
            .and_then(|members| members.get(member))
        {
            return Some(*known);
        }
        let (_, constant) = self.new_symbol(sort, Role::Free)?;
        self.members
            .entry(sort.clone())
            .or_default()
            .insert(*member, constant);
        Some(constant)
    }

    fn terms(&mut self, sorts: &[Sort], values: &[Value]) -> Option<Vec<TermId>> {
        sorts
            .iter()
            .zip(values)
            .map(|(sort, value)| self.term(sort, value))
            .collect()
    }

    /// The formula that `symbol` has this result for these arguments.
    fn equation(
        &mut self,
        symbol: SymbolId,
        arguments: &[TermId],
        result: &Value,
    ) -> Option<TermId> {
        let application = self.program.add(Head::Symbol(symbol), arguments, None)?;
        let result = self.term(&self.program[symbol].sort.clone(), result)?;
        self.program.apply(Op::Eq, &[application, result])
    }

    /// Pins a symbol to its table. An entry whose arguments may equal an earlier entry's is left
    /// out.
    fn table(&mut self, symbol: SymbolId, table: &Table, quantified: bool) -> Option<()> {
        let sorts = self.program[symbol].arguments.clone();
        for (position, (key, result)) in table.entries.iter().enumerate() {
            let domains = Domains {
                program: self.program,
                interpretation: self.interpretation,
            };
            let same = |other: &[Value]| {
                all(sorts
                    .iter()
                    .zip(key)
                    .zip(other)
                    .map(|((s, a), b)| domains.equal(s, a, b)))
            };
            if table.entries[..position]
                .iter()
                .all(|(earlier, _)| same(earlier) == Some(false))
            {
                let pin = self
                    .terms(&sorts, key)
                    .and_then(|key| self.equation(symbol, &key, result));
                self.pins.extend(pin);
            }
        }
        let otherwise = table
            .otherwise
            .as_ref()
            .filter(|_| quantified || sorts.is_empty())?;
        let (variables, terms): (Vec<_>, Vec<_>) = sorts
            .iter()
            .map(|sort| self.new_symbol(sort, Role::Bound))
            .collect::<Option<_>>()?;
        let mut cases = vec![self.equation(symbol, &terms, otherwise)?];
        for (key, _) in &table.entries {
            let pairs = terms.iter().zip(self.terms(&sorts, key)?);
            let equalities: Vec<_> = pairs
                .map(|(&a, b)| self.program.apply(Op::Eq, &[a, b]))
                .collect::<Option<_>>()?;
            cases.push(self.program.join(Op::And, &equalities)?);
        }
        self.pin_for_all(variables, &cases)
    }

    /// Pins that a sort has no more than `size` members.
    fn universe(&mut self, sort: &Sort, size: u32) -> Option<()> {
        let (variable, any) = self.new_symbol(sort, Role::Bound)?;
        let cases = (0..size).map(|member| {
            let member = self.term(sort, &Value::Member(member))?;
            self.program.apply(Op::Eq, &[any, member])
        });
        let cases: Vec<TermId> = cases.collect::<Option<_>>()?;
        self.pin_for_all(vec![variable], &cases)
    }

    /// Pins that one of the cases holds, whatever the variables are.
    fn pin_for_all(&mut self, variables: Vec<SymbolId>, cases: &[TermId]) -> Option<()> {
        let mut pin = self.program.join(Op::Or, cases)?;
        if !variables.is_empty() {
            let quantifier = Quantifier {
                universal: true,
                variables,
                patterns: Vec::new(),
            };
            pin = self
                .program
                .add(Head::Quantifier(Arc::new(quantifier)), &[pin], None)?;
        }
        self.pins.push(pin);
        Some(())
    }
}
