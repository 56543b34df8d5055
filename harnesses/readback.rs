//! Builds an SMT model from the values of terms, which every solver can give. A function becomes the table of its
//! applications, and is undetermined elsewhere.

use crate::smt::{Head, Interpretation, Program, Role, Sort, SymbolId, Table, TermId, Value};
use std::collections::{BTreeMap, BTreeSet};

pub struct Readback<'a> {
    program: &'a Program,
    /// For each term, whether no quantifier is in it. Solvers refuse to evaluate the others.
    evaluable: Vec<bool>,
    constants: Vec<TermId>,
}

impl<'a> Readback<'a> {
    pub fn new(program: &'a Program) -> Readback<'a> {
        let mut evaluable: Vec<bool> = Vec::with_capacity(program.terms.len());
        for term in &program.terms {
            let own = match term.head {
                Head::Quantifier(_) | Head::Lambda(_) | Head::Opaque(_) => false,
                Head::Symbol(symbol)
                    if let Role::Defined {
                        body, recursive, ..
                    } = program[symbol].role =>
                {
                    !recursive && evaluable[body.0 as usize]
                }
                _ => true,
            };
            evaluable.push(
                own && term
                    .operands
                    .iter()
                    .all(|operand| evaluable[operand.0 as usize]),
            );
        }
        let (mut readback, used) = (
            Readback {
                program,
                evaluable,
                constants: Vec::new(),
            },
            program.used(),
        );
        let constants = readback
            .applications(&used)
            .filter(|&id| program[id].operands.is_empty())
            .collect();
        readback.constants = constants;
        readback
    }

    pub fn has_value(&self, id: TermId) -> bool {
        self.evaluable[id.0 as usize]
            && self.program[id].closed()
            && self.program[id].sort != Sort::RegLan
    }

    /// The terms whose values make up a model of these formulas.
    pub fn wanted(&self, claims: &[TermId]) -> Vec<TermId> {
        let claimed = self.program.reachable(claims.iter().copied());
        let with_operands = |id: TermId| self.program[id].operands.iter().copied().chain([id]);
        let all = self
            .applications(&claimed)
            .flat_map(with_operands)
            .chain(self.constants.iter().copied());
        Vec::from_iter(
            all.filter(|&id| self.has_value(id))
                .collect::<BTreeSet<_>>(),
        )
    }

    pub fn model(&self, wanted: &[TermId], values: Vec<Option<Value>>) -> Interpretation {
        let known: BTreeMap<TermId, Value> = wanted
            .iter()
            .zip(values)
            .filter_map(|(&id, v)| Some((id, v?)))
            .collect();
        let mut model = Interpretation::default();
        for (&id, value) in &known {
            let Some(symbol) = self.free_symbol(id) else {
                continue;
            };
            match self.program[id]
                .operands
                .iter()
                .map(|operand| known.get(operand).cloned())
                .collect::<Option<Vec<_>>>()
            {
                Some(point) if point.is_empty() => {
                    drop(model.symbols.insert(symbol, Table::constant(value.clone())))
                }
                Some(point) => model
                    .symbols
                    .entry(symbol)
                    .or_default()
                    .entries
                    .push((point, value.clone())),
                None => {}
            }
        }
        model
    }

    fn applications(&self, among: &[bool]) -> impl Iterator<Item = TermId> {
        self.program.term_ids().filter(|&id| {
            among[id.0 as usize] && self.free_symbol(id).is_some() && self.has_value(id)
        })
    }

    fn free_symbol(&self, id: TermId) -> Option<SymbolId> {
        let Head::Symbol(symbol) = self.program[id].head else {
            return None;
        };
        (self.program[symbol].role == Role::Free).then_some(symbol)
    }
}
