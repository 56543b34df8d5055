//! Reads a model back as an interpretation of a program's symbols.

use super::api::{App, Ast, Context, Model, Result};
use super::terms::Terms;
use super::values::{Members, Reader};
use crate::smt::{
    Head, Interpretation, Op, Program, Role, Sort, SortId, SymbolId, Table, TermId, Unspecified,
    Value,
};
use num_traits::Zero;

/// `claims` are the formulas that the model is to satisfy. The members that it names are left in `members`.
pub fn read(
    z: &Context,
    program: &Program,
    terms: &Terms,
    (model, members): (Model, &mut Members),
    claims: &[TermId],
) -> Result<Interpretation> {
    let universes = universes(z, program, model)?;
    *members = Members {
        known: universes.iter().cloned().collect(),
        open: true,
    };
    let reader = Reader::new(z, program, model, members);
    let mut reading = Reading {
        z,
        program,
        terms,
        model,
        reader,
        found: Interpretation::default(),
    };
    reading.constants()?;
    if !terms.sites.is_empty() {
        let claimed = program.reachable(claims.iter().copied());
        reading.functions(&claimed)?;
        reading.unspecified(&claimed, claims)?;
    }
    let mut found = reading.found;
    members.open = false;
    // With a member from outside it, the universe was not the whole sort.
    let whole = universes
        .into_iter()
        .filter(|(sort, universe)| members.known[sort].len() == universe.len());
    found.universes = whole
        .map(|(sort, universe)| (sort, universe.len() as u32))
        .collect();
    if !found.universes.is_empty() && leans_on_unnamed_members(program, claims) {
        found.universes.clear();
    }
    Ok(found)
}

/// Without quantifiers Z3 lists only the members that it has named, and tells constant arrays apart at the others.
fn leans_on_unnamed_members(program: &Program, claims: &[TermId]) -> bool {
    let claimed = program.reachable(claims.iter().copied());
    let heads = || {
        program
            .terms
            .iter()
            .zip(&claimed)
            .filter(|(_, claimed)| **claimed)
            .map(|(term, _)| &term.head)
    };
    heads().any(|head| matches!(head, Head::Op(Op::ConstArray, _) | Head::Lambda(_)))
        && !heads().any(|head| matches!(head, Head::Quantifier(_)))
}

fn universes(z: &Context, program: &Program, model: Model) -> Result<Vec<(Sort, Vec<Ast>)>> {
    let mut found = Vec::new();
    for index in 0..if program.sorts.is_empty() {
        0
    } else {
        z.Z3_model_get_num_sorts(model)?
    } {
        let sort = z.Z3_model_get_sort(model, index)?;
        let name = z.Z3_get_symbol_string(z.Z3_get_sort_name(sort)?)?;
        let plain = |&id: &u32| {
            program
                .sorts
                .get(id as usize)
                .is_some_and(|sort| sort.parameters == 0 && sort.constructors.is_empty())
        };
        if let Some(id) = numbered(&name, 'S').filter(plain) {
            let universe = z.items(z.Z3_model_get_sort_universe(model, sort)?)?;
            let is_member = |&term: &Ast| {
                z.parts(term)
                    .is_some_and(|(name, _)| name.contains("!val!"))
            };
            if !universe.is_empty() && universe.iter().all(is_member) {
                found.push((Sort::declared(SortId(id)), universe));
            }
        }
    }
    Ok(found)
}

/// The number in a name such as `s7`.
pub fn numbered(name: &str, letter: char) -> Option<u32> {
    name.strip_prefix(letter)?.parse().ok()
}

struct Reading<'a> {
    z: &'a Context<'a>,
    program: &'a Program,
    terms: &'a Terms,
    model: Model,
    reader: Reader<'a>,
    found: Interpretation,
}

impl Reading<'_> {
    fn constants(&mut self) -> Result<()> {
        for &(symbol, id) in &self.terms.constants {
            let (term, sort) = (self.terms.get(id)?, &self.program[id].sort);
            let given = self
                .z
                .Z3_model_get_const_interp(self.model, self.z.Z3_get_app_decl(App(term))?);
            let value = given.ok().and_then(|given| self.reader.value(given, sort));
            if let Some(value) = value.or_else(|| self.reader.evaluate(term, sort)) {
                self.found.symbols.insert(symbol, Table::constant(value));
            }
        }
        Ok(())
    }

    fn functions(&mut self, claimed: &[bool]) -> Result<()> {
        let (z, program) = (self.z, self.program);
        for index in 0..z.Z3_model_get_num_funcs(self.model)? {
            let function = z.Z3_model_get_func_decl(self.model, index)?;
            let declared = |id| Some((SymbolId(id), program.symbols.get(id as usize)?));
            if let Some((id, symbol)) = numbered(&z.name(function)?, 's').and_then(declared)
                && symbol.role == Role::Free
                && let Some(table) = self.reader.table(function, &symbol.arguments, &symbol.sort)
            {
                self.found.symbols.insert(id, table);
            }
        }
        for &id in &self.terms.sites {
            let Head::Symbol(symbol) = program[id].head else {
                continue;
            };
            let term = self.terms.get(id)?;
            if !self.found.symbols.contains_key(&symbol) {
                // The model has no need of this function. Evaluating it makes Z3 choose one.
                let function = z.Z3_get_app_decl(App(term))?;
                let chosen = z.evaluate(self.model, term).ok();
                let table = chosen.and_then(|_| {
                    self.reader
                        .table(function, &program[symbol].arguments, &program[id].sort)
                });
                self.found.symbols.insert(symbol, table.unwrap_or_default());
            }
            if self.found.symbols[&symbol].otherwise.is_none()
                && claimed[id.0 as usize]
                && program[id].closed()
            {
                let entry = self.entry(id);
                self.found
                    .symbols
                    .entry(symbol)
                    .or_default()
                    .entries
                    .extend(entry);
            }
        }
        Ok(())
    }

    /// An application's operands and result, as Z3 evaluates them.
    fn entry(&mut self, id: TermId) -> Option<(Vec<Value>, Value)> {
        let at = self.program[id]
            .operands
            .iter()
            .map(|&operand| self.value(operand))
            .collect::<Option<_>>()?;
        Some((at, self.value(id)?))
    }

    fn value(&mut self, id: TermId) -> Option<Value> {
        self.reader
            .evaluate(self.terms.get(id).ok()?, &self.program[id].sort)
    }

    /// What Z3 makes of division by zero and the like. Its models often leave that out, and then its evaluator makes
    /// something up; so the choices count only if Z3 itself finds the claims true under them.
    fn unspecified(&mut self, claimed: &[bool], claims: &[TermId]) -> Result<()> {
        let program = self.program;
        for &id in self
            .terms
            .sites
            .iter()
            .filter(|id| claimed[id.0 as usize] && program[**id].closed())
        {
            let operands = &program[id].operands;
            let sorts = || {
                operands
                    .iter()
                    .map(|&operand| program[operand].sort.clone())
                    .collect::<Vec<_>>()
            };
            let key = match program[id].head {
                Head::Selector(constructor, field) => {
                    Unspecified::Selector(sorts().remove(0), constructor, field)
                }
                Head::Op(op, indices) if operands.len() <= 2 => {
                    Unspecified::Op(op, indices, sorts())
                }
                _ => continue,
            };
            let specified = match (&key, self.value(operands[operands.len() - 1])) {
                (Unspecified::Selector(_, own, _), Some(Value::Data(constructor, _))) => {
                    constructor == *own
                }
                (Unspecified::Op(Op::IntDiv | Op::Mod | Op::Rem, ..), Some(Value::Int(by))) => {
                    !by.is_zero()
                }
                (Unspecified::Op(Op::Div, ..), Some(Value::Real(by))) => !by.is_zero(),
                (_, value) => value.is_none(),
            };
            if !specified && let Some(entry) = self.entry(id) {
                self.found
                    .unspecified
                    .entry(key)
                    .or_default()
                    .entries
                    .push(entry);
            }
        }
        if !self.found.unspecified.is_empty()
            && !claims
                .iter()
                .all(|&id| self.value(id) == Some(Value::Bool(true)))
        {
            self.found.unspecified.clear();
        }
        Ok(())
    }
}
