//! Writes an interpretation as formulas, to hold the reference to it.

use crate::smt::eval::{Domains, all};
use crate::smt::{
    Head, Interpretation, Op, Program, Quantifier, Role, Sort, SymbolId, Table, TermId, Value,
    rewrite,
};
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

/// Formulas that the interpretation satisfies, and that hold the symbols of `formulas` to it as far as terms can.
/// With `everywhere`, quantifiers also fix the universes, and functions beyond their entries.
pub fn pin(
    program: &mut Program,
    formulas: &[TermId],
    under: &Interpretation,
    everywhere: bool,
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
        under,
        members: BTreeMap::new(),
        pins: Vec::new(),
    };
    for (&symbol, table) in under
        .symbols
        .iter()
        .filter(|(symbol, _)| used.contains(symbol))
    {
        pinner.table(symbol, table, everywhere);
    }
    for (sort, &size) in under.universes.iter().filter(|_| everywhere) {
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

struct Pinner<'a> {
    program: &'a mut Program,
    under: &'a Interpretation,
    /// A fresh constant for each member of an uninterpreted sort.
    members: BTreeMap<Sort, BTreeMap<u32, TermId>>,
    pins: Vec<TermId>,
}

impl Pinner<'_> {
    fn fresh(&mut self, sort: &Sort, role: Role) -> Option<(SymbolId, TermId)> {
        let symbol = self.program.declare(Vec::new(), sort.clone(), role);
        Some((symbol, self.program.add(Head::Symbol(symbol), &[], None)?))
    }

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
        let (_, constant) = self.fresh(sort, Role::Free)?;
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

    fn gives(&mut self, symbol: SymbolId, arguments: &[TermId], result: &Value) -> Option<TermId> {
        let application = self.program.add(Head::Symbol(symbol), arguments, None)?;
        let result = self.term(&self.program[symbol].sort.clone(), result)?;
        self.program.apply(Op::Eq, &[application, result])
    }

    fn table(&mut self, symbol: SymbolId, table: &Table, everywhere: bool) -> Option<()> {
        let sorts = self.program[symbol].arguments.clone();
        for (position, (key, result)) in table.entries.iter().enumerate() {
            let domains = Domains {
                program: self.program,
                interpretation: self.under,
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
                    .and_then(|key| self.gives(symbol, &key, result));
                self.pins.extend(pin);
            }
        }
        let otherwise = table
            .otherwise
            .as_ref()
            .filter(|_| everywhere || sorts.is_empty())?;
        let (variables, terms): (Vec<_>, Vec<_>) = sorts
            .iter()
            .map(|sort| self.fresh(sort, Role::Bound))
            .collect::<Option<_>>()?;
        let mut cases = vec![self.gives(symbol, &terms, otherwise)?];
        for (key, _) in &table.entries {
            let pairs = terms.iter().zip(self.terms(&sorts, key)?);
            let equalities: Vec<_> = pairs
                .map(|(&a, b)| self.program.apply(Op::Eq, &[a, b]))
                .collect::<Option<_>>()?;
            cases.push(self.program.join(Op::And, &equalities)?);
        }
        self.always(variables, &cases)
    }

    fn universe(&mut self, sort: &Sort, size: u32) -> Option<()> {
        let (variable, any) = self.fresh(sort, Role::Bound)?;
        let cases = (0..size).map(|member| {
            let member = self.term(sort, &Value::Member(member))?;
            self.program.apply(Op::Eq, &[any, member])
        });
        let cases: Vec<TermId> = cases.collect::<Option<_>>()?;
        self.always(vec![variable], &cases)
    }

    /// Pins that one of the cases holds, whatever the variables are.
    fn always(&mut self, variables: Vec<SymbolId>, cases: &[TermId]) -> Option<()> {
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
