//! Builds an SMT model from the values of terms, which every solver can give. A function becomes the table of its
//! applications, and is undetermined elsewhere.

use crate::smt::{Call, Head, Interpretation, Program, Role, Sort, SymbolId, Table, TermId, Value};
use std::collections::{BTreeMap, BTreeSet};

/// A model holds all of a program's constants if it has at most this many, and otherwise only those that it must.
/// Else a long incremental file, with new constants in each scope, would take quadratic time.
pub const MAX_CONSTANTS_READ_IN_FULL: usize = 128;

pub struct Readback<'a> {
    program: &'a Program,
    /// For each term, whether no quantifier is in it. Solvers refuse to evaluate the others.
    evaluable: Vec<bool>,
    /// The constants that every model holds, whether or not its formulas have them.
    constants: Vec<TermId>,
}

impl<'a> Readback<'a> {
    pub fn new(program: &'a Program) -> Readback<'a> {
        let mut readback = Readback::for_scoped_names(program);
        readback.constants = readback.constants_of(program.calls.iter());
        if readback.constants.len() > MAX_CONSTANTS_READ_IN_FULL {
            let asks_values = |call: &&Call| matches!(call, Call::GetValue(_));
            readback.constants = readback.constants_of(program.calls.iter().filter(asks_values));
        }
        readback
    }

    /// A model holds only the constants of its formulas, since the solver may have forgotten the others' names.
    pub fn for_scoped_names(program: &'a Program) -> Readback<'a> {
        let mut evaluable: Vec<bool> = Vec::with_capacity(program.terms.len());
        for term in &program.terms {
            let head_is_evaluable = match term.head {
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
            let mut operands = term.operands.iter();
            evaluable
                .push(head_is_evaluable && operands.all(|operand| evaluable[operand.0 as usize]));
        }
        Readback {
            program,
            evaluable,
            constants: Vec::new(),
        }
    }

    /// Whether a solver can be asked for the term's value.
    pub fn has_value(&self, id: TermId) -> bool {
        self.evaluable[id.0 as usize]
            && self.program[id].closed()
            && self.program[id].sort != Sort::RegLan
    }

    /// The terms whose values make up a model of these formulas.
    pub fn wanted(&self, formulas: &[TermId]) -> Vec<TermId> {
        let with_operands = |id: TermId| self.program[id].operands.iter().copied().chain([id]);
        let wanted: BTreeSet<TermId> = self
            .program
            .needed(formulas.iter().copied())
            .into_iter()
            .filter(|&id| self.is_application(id))
            .flat_map(with_operands)
            .chain(self.constants.iter().copied())
            .filter(|&id| self.has_value(id))
            .collect();
        Vec::from_iter(wanted)
    }

    /// The model that gives the `wanted` terms these values.
    pub fn model(&self, wanted: &[TermId], values: Vec<Option<Value>>) -> Interpretation {
        let known: BTreeMap<TermId, Value> = wanted
            .iter()
            .zip(values)
            .filter_map(|(&id, value)| Some((id, value?)))
            .collect();
        let mut model = Interpretation::default();
        for (&id, value) in &known {
            let operands = self.program[id].operands.iter();
            let arguments: Option<Vec<Value>> = operands
                .map(|operand| known.get(operand).cloned())
                .collect();
            let (Some(symbol), Some(arguments)) = (self.free_symbol(id), arguments) else {
                continue;
            };
            if arguments.is_empty() {
                model.symbols.insert(symbol, Table::constant(value.clone()));
            } else {
                let table = model.symbols.entry(symbol).or_default();
                table.entries.push((arguments, value.clone()));
            }
        }
        model
    }

    fn constants_of<'c>(&self, calls: impl Iterator<Item = &'c Call>) -> Vec<TermId> {
        let mut terms = self.program.needed(calls.flat_map(Call::terms));
        terms.retain(|&id| self.program[id].operands.is_empty() && self.is_application(id));
        terms
    }

    /// Whether the term is a declared constant or applies a declared function, and has a value.
    fn is_application(&self, id: TermId) -> bool {
        self.free_symbol(id).is_some() && self.has_value(id)
    }

    fn free_symbol(&self, id: TermId) -> Option<SymbolId> {
        let Head::Symbol(symbol) = self.program[id].head else {
            return None;
        };
        (self.program[symbol].role == Role::Free).then_some(symbol)
    }
}
