//! Makes terms through Z3's API.

use super::api::{App, Ast, Context, Error, Function, Result};
use super::sorts::Sorts;
use super::{literals, operators};
use crate::smt::{Case, Head, Program, Quantifier, Role, SymbolId, Term, TermId};
use rustc_hash::FxHashMap;

/// Fills in `asts` for the `used` terms, which come children first.
pub fn build<'a>(
    z: &'a Context<'a>,
    program: &'a Program,
    used: &[TermId],
    asts: &'a mut [Option<Ast>],
) -> Result<()> {
    Builder {
        z,
        program,
        sorts: Sorts::new(z, program),
        functions: FxHashMap::default(),
        asts,
    }
    .build(used)
}

/// A bound variable is a constant until its binder abstracts or replaces it.
struct Builder<'a> {
    z: &'a Context<'a>,
    program: &'a Program,
    sorts: Sorts<'a>,
    functions: FxHashMap<SymbolId, Function>,
    asts: &'a mut [Option<Ast>],
}

impl Builder<'_> {
    fn build(mut self, used: &[TermId]) -> Result<()> {
        let program = self.program;
        for &id in used {
            self.asts[id.0 as usize] = Some(self.term(&program[id])?);
        }
        for id in program.symbol_ids() {
            if let (
                Role::Defined {
                    parameters, body, ..
                },
                Some(&function),
            ) = (&program[id].role, self.functions.get(&id))
            {
                self.z.Z3_add_rec_def(
                    function,
                    &mut self.variables(parameters)?,
                    self.made(*body)?,
                )?;
            }
        }
        Ok(())
    }

    fn made(&self, id: TermId) -> Result<Ast> {
        self.asts[id.0 as usize].ok_or(Error::Missing("a term that is used before it is made"))
    }

    fn term(&mut self, term: &Term) -> Result<Ast> {
        let (z, program) = (self.z, self.program);
        let operands = term
            .operands
            .iter()
            .map(|&id| self.made(id))
            .collect::<Result<Vec<_>>>()?;
        let sort = self.sorts.get(&term.sort)?;
        let mut datatype = || self.sorts.get(&program[term.operands[0]].sort);
        let function = match &term.head {
            Head::Literal(value) => return literals::make(z, value, sort),
            Head::Op(op, indices) => return operators::apply(z, *op, *indices, &operands, sort),
            Head::Match(cases) => return self.matching(term, cases, &operands),
            Head::Quantifier(quantifier) => return self.quantifier(quantifier, &operands),
            Head::Lambda(variable) => {
                return z.Z3_mk_lambda_const(&[App(self.variables(&[*variable])?[0])], operands[0]);
            }
            Head::Opaque(_) => return Err(Error::Missing("an opaque operator")),
            Head::Constructor(index) => z.Z3_get_datatype_sort_constructor(sort, *index),
            Head::Selector(index, field) => {
                z.Z3_get_datatype_sort_constructor_accessor(datatype()?, *index, *field)
            }
            Head::Tester(index) => z.Z3_get_datatype_sort_recognizer(datatype()?, *index),
            Head::Symbol(id) => match &program[*id].role {
                Role::Defined {
                    parameters,
                    body,
                    recursive: false,
                } => {
                    return self.replace(self.made(*body)?, parameters, &operands);
                }
                Role::Free | Role::Bound if operands.is_empty() => {
                    return z.constant(&format!("s{}", id.0), sort);
                }
                _ => self.function(*id),
            },
        };
        z.Z3_mk_app(function?, &operands)
    }

    fn function(&mut self, id: SymbolId) -> Result<Function> {
        if let Some(&function) = self.functions.get(&id) {
            return Ok(function);
        }
        let symbol = &self.program[id];
        let arguments = symbol
            .arguments
            .iter()
            .map(|sort| self.sorts.get(sort))
            .collect::<Result<Vec<_>>>()?;
        let declare = if symbol.role == Role::Free {
            Context::Z3_mk_func_decl
        } else {
            Context::Z3_mk_rec_func_decl
        };
        let function = declare(
            self.z,
            self.z.symbol(&format!("s{}", id.0))?,
            &arguments,
            self.sorts.get(&symbol.sort)?,
        )?;
        self.functions.insert(id, function);
        Ok(function)
    }

    fn variables(&mut self, ids: &[SymbolId]) -> Result<Vec<Ast>> {
        ids.iter()
            .map(|&id| {
                self.z.constant(
                    &format!("s{}", id.0),
                    self.sorts.get(&self.program[id].sort)?,
                )
            })
            .collect()
    }

    fn replace(&mut self, body: Ast, variables: &[SymbolId], by: &[Ast]) -> Result<Ast> {
        if variables.is_empty() {
            Ok(body)
        } else {
            self.z.Z3_substitute(body, &self.variables(variables)?, by)
        }
    }

    /// The API has no `match`, so it becomes tests and selectors.
    fn matching(&mut self, term: &Term, cases: &[Case], operands: &[Ast]) -> Result<Ast> {
        let (z, matched) = (self.z, &operands[..1]);
        let sort = self.sorts.get(&self.program[term.operands[0]].sort)?;
        let mut rest = None;
        for (case, &body) in cases.iter().zip(&operands[1..]).rev() {
            let Some(index) = case.constructor else {
                rest = Some(self.replace(body, &case.variables, matched)?);
                continue;
            };
            let select = |field| {
                z.Z3_mk_app(
                    z.Z3_get_datatype_sort_constructor_accessor(sort, index, field)?,
                    matched,
                )
            };
            let fields = (0..case.variables.len() as u32)
                .map(select)
                .collect::<Result<Vec<_>>>()?;
            let body = self.replace(body, &case.variables, &fields)?;
            let test = || z.Z3_mk_app(z.Z3_get_datatype_sort_recognizer(sort, index)?, matched);
            rest = Some(rest.map_or(Ok(body), |rest| z.Z3_mk_ite(test()?, body, rest))?);
        }
        rest.ok_or(Error::Missing("a match with no case"))
    }

    fn quantifier(&mut self, quantifier: &Quantifier, operands: &[Ast]) -> Result<Ast> {
        let z = self.z;
        let bound: Vec<App> = self
            .variables(&quantifier.variables)?
            .into_iter()
            .map(App)
            .collect();
        let mut rest = &operands[1..];
        let patterns = quantifier
            .patterns
            .iter()
            .map(|&length| rest.split_off(..length as usize).unwrap_or_default());
        let patterns: Vec<_> = patterns
            .filter_map(|terms| z.Z3_mk_pattern(terms).ok())
            .collect();
        let make = |patterns| {
            z.Z3_mk_quantifier_const(quantifier.universal, 1, &bound, patterns, operands[0])
        };
        // Patterns are hints, and Z3's parser too drops those that it cannot use.
        make(&patterns).or_else(|_| make(&[]))
    }
}
