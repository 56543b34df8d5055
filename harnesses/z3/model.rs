//! Reads a model back as an interpretation of a program's symbols.

use super::api::{App, Ast, Context, Model, Result};
use super::run::Backend;
use super::terms::{Terms, Unknowns};
use super::values::{Members, ValueReader};
use crate::harnesses::readback::MAX_CONSTANTS_READ_IN_FULL;
use crate::harnesses::smt_driver::Run;
use crate::smt::{
    Call, Head, Interpretation, Op, Program, Role, Sort, SortId, SymbolId, Table, TermId,
    Unspecified, Value,
};
use num_traits::Zero;
use std::borrow::Cow;

/// `formulas` are those that the model is to satisfy. The members that it names are left in `members`.
pub fn read(
    run: &Run<Backend>,
    model: Model,
    members: &mut Members,
    formulas: &[TermId],
) -> Result<Interpretation> {
    let z = &run.backend.z;
    let program = run.test.program;
    let unknowns = &unknowns_to_read(run, formulas);
    let universes = universes(z, program, model)?;
    *members = Members {
        known: universes.iter().cloned().collect(),
        open: true,
    };
    let mut reading = ModelReader {
        z,
        program,
        terms: &run.terms,
        unknowns,
        model,
        reader: ValueReader::new(z, program, model, members),
        found: Interpretation::default(),
    };
    reading.constants()?;
    if !unknowns.applications.is_empty() {
        let needed = program.needed(formulas.iter().copied());
        let is_needed = |id: TermId| program[id].closed() && needed.binary_search(&id).is_ok();
        reading.functions(&is_needed)?;
        reading.unspecified(&is_needed, formulas)?;
    }
    let mut found = reading.found;
    members.open = false;
    // If a value had a member from outside a universe, that universe was not the whole sort.
    let whole = universes
        .into_iter()
        .filter(|(sort, universe)| members.known[sort].len() == universe.len());
    found.universes = whole
        .map(|(sort, universe)| (sort, universe.len() as u32))
        .collect();
    if !found.universes.is_empty() && may_need_unnamed_members(program, formulas) {
        found.universes.clear();
    }
    Ok(found)
}

/// In a large program, only what the formulas, the objectives and the next requests for values need.
fn unknowns_to_read<'a>(run: &'a Run<Backend>, formulas: &[TermId]) -> Cow<'a, Unknowns> {
    let all = &run.backend.unknowns;
    if all.constants.len() <= MAX_CONSTANTS_READ_IN_FULL {
        return Cow::Borrowed(all);
    }
    let calls = &run.test.program.calls;
    let active = run.scopes.active.iter().map(|&index| &calls[index]);
    let until_next_check = calls[run.call + 1..]
        .iter()
        .take_while(|call| !call.is_check());
    let requests = until_next_check.filter(|call| matches!(call, Call::GetValue(_)));
    let roots = active.chain(requests).flat_map(Call::terms);
    Cow::Owned(all.needed_by(run.test.program, roots.chain(formulas.iter().copied())))
}

/// Without quantifiers Z3 lists only the members that it has named, and tells constant arrays apart at the others.
fn may_need_unnamed_members(program: &Program, formulas: &[TermId]) -> bool {
    let needed = program.needed(formulas.iter().copied());
    let heads = || needed.iter().map(|&id| &program[id].head);
    heads().any(|head| matches!(head, Head::Op(Op::ConstArray, _) | Head::Lambda(_)))
        && !heads().any(|head| matches!(head, Head::Quantifier(_)))
}

/// The members that the model lists for each uninterpreted sort.
fn universes(z: &Context, program: &Program, model: Model) -> Result<Vec<(Sort, Vec<Ast>)>> {
    let mut found = Vec::new();
    if program.sorts.is_empty() {
        return Ok(found);
    }
    for index in 0..z.Z3_model_get_num_sorts(model)? {
        let sort = z.Z3_model_get_sort(model, index)?;
        let name = z.Z3_get_symbol_string(z.Z3_get_sort_name(sort)?)?;
        let is_uninterpreted = |&id: &u32| {
            program
                .sorts
                .get(id as usize)
                .is_some_and(|sort| sort.parameters == 0 && sort.constructors.is_empty())
        };
        if let Some(id) = numbered(&name, 'S').filter(is_uninterpreted) {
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

/// Reads one model of Z3's into `found`.
struct ModelReader<'a> {
    z: &'a Context<'a>,
    program: &'a Program,
    terms: &'a Terms,
    unknowns: &'a Unknowns,
    model: Model,
    reader: ValueReader<'a>,
    found: Interpretation,
}

impl ModelReader<'_> {
    fn constants(&mut self) -> Result<()> {
        for (&symbol, &id) in &self.unknowns.constants {
            let term = self.terms.get(id)?;
            let sort = &self.program[id].sort;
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

    /// Reads each function's table. One without a default gets an entry for each application that `is_needed`.
    fn functions(&mut self, is_needed: &dyn Fn(TermId) -> bool) -> Result<()> {
        let ModelReader { z, program, .. } = *self;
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
        for &id in &self.unknowns.applications {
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
            if self.found.symbols[&symbol].otherwise.is_none() && is_needed(id) {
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

    /// Reads what Z3 makes of division by zero and the like. Its models often leave that out, and then its evaluator makes
    /// something up; so the choices count only if Z3 itself finds the formulas true under them.
    fn unspecified(
        &mut self,
        is_needed: &dyn Fn(TermId) -> bool,
        formulas: &[TermId],
    ) -> Result<()> {
        let program = self.program;
        for &id in self
            .unknowns
            .applications
            .iter()
            .filter(|&&id| is_needed(id))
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
            && !formulas
                .iter()
                .all(|&id| self.value(id) == Some(Value::Bool(true)))
        {
            self.found.unspecified.clear();
        }
        Ok(())
    }
}
