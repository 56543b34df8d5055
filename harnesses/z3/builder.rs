//! Makes terms through Z3's API. A bound variable is a constant until its binder abstracts or replaces it.

use super::api::{self, App, Ast, Context, Error, Result};
use super::{extensions, literals, operators};
use crate::harnesses::smt_driver::{Declarations, Quantified, TermBuilder};
use crate::smt::extensions::Operator;
use crate::smt::{Case, Head, Op, Sort, Term, Value};
use std::cell::Cell;
use std::ffi::CStr;

pub struct Builder<'a> {
    pub z: &'a Context<'a>,
    /// How many instances of parametric sorts have been named.
    pub instances: Cell<u32>,
}

pub enum Function {
    Declared(api::Function),
    /// The API has no plain definitions, so each use is expanded.
    Defined {
        parameters: Vec<Ast>,
        body: Ast,
    },
}

impl TermBuilder for Builder<'_> {
    type Sort = api::Sort;
    type Term = Ast;
    type Function = Function;

    fn sort(&self, sort: &Sort, declarations: &mut Declarations<Self>) -> Result<api::Sort> {
        self.make_sort(sort, declarations)
    }

    fn literal(&self, value: &Value, sort: api::Sort) -> Result<Ast> {
        literals::make(self.z, value, sort)
    }

    fn operator(&self, op: Op, indices: &[u32], operands: &[Ast], sort: api::Sort) -> Result<Ast> {
        operators::apply(self.z, op, indices, operands, sort)
    }

    fn constant(&self, name: &CStr, sort: api::Sort) -> Result<Ast> {
        self.z.Z3_mk_const(self.z.Z3_mk_string_symbol(name)?, sort)
    }

    fn variable(&self, name: &CStr, sort: api::Sort) -> Result<Ast> {
        self.constant(name, sort)
    }

    fn declare_function(
        &self,
        name: &CStr,
        arguments: &[api::Sort],
        result: api::Sort,
    ) -> Result<Function> {
        let name = self.z.Z3_mk_string_symbol(name)?;
        self.z
            .Z3_mk_func_decl(name, arguments, result)
            .map(Function::Declared)
    }

    fn define_function(
        &self,
        _: &CStr,
        parameters: &[Ast],
        body: Ast,
        _: api::Sort,
    ) -> Result<Function> {
        let parameters = parameters.to_vec();
        Ok(Function::Defined { parameters, body })
    }

    fn declare_recursive(
        &self,
        name: &CStr,
        arguments: &[api::Sort],
        result: api::Sort,
    ) -> Result<Function> {
        let name = self.z.Z3_mk_string_symbol(name)?;
        self.z
            .Z3_mk_rec_func_decl(name, arguments, result)
            .map(Function::Declared)
    }

    fn define_recursive(&self, function: &Function, parameters: &[Ast], body: Ast) -> Result<()> {
        let Function::Declared(function) = *function else {
            unreachable!("`declare_recursive` made the function");
        };
        self.z
            .Z3_add_rec_def(function, &mut parameters.to_vec(), body)
    }

    fn apply(&self, function: &Function, operands: &[Ast]) -> Result<Ast> {
        match function {
            Function::Declared(function) => self.z.Z3_mk_app(*function, operands),
            Function::Defined { parameters, body } => self.substitute(*body, parameters, operands),
        }
    }

    fn quantifier(&self, quantified: Quantified<Ast>) -> Result<Ast> {
        let z = self.z;
        let bound = Vec::from_iter(quantified.variables.iter().copied().map(App));
        // Patterns are hints, and Z3's parser too drops those that it cannot use.
        let patterns = quantified.patterns.iter();
        let patterns = Vec::from_iter(patterns.filter_map(|terms| z.Z3_mk_pattern(terms).ok()));
        let make = |patterns| {
            z.Z3_mk_quantifier_const(quantified.universal, 1, &bound, patterns, quantified.body)
        };
        make(&patterns).or_else(|_| make(&[]))
    }

    fn lambda(&self, variable: Ast, body: Ast) -> Result<Ast> {
        self.z.Z3_mk_lambda_const(&[App(variable)], body)
    }

    fn extension(
        &self,
        operator: Operator,
        parameters: &[Ast],
        operands: &[Ast],
        sort: api::Sort,
    ) -> Result<Ast> {
        extensions::apply(self.z, operator, parameters, operands, sort)
    }

    fn datatype_term(
        &self,
        term: &Term,
        operands: &[Ast],
        declarations: &mut Declarations<Self>,
    ) -> Result<Ast> {
        let z = self.z;
        let datatype = match term.head {
            Head::Constructor(_) => &term.sort,
            _ => &declarations.program[term.operands[0]].sort,
        };
        let datatype = declarations.sort(self, datatype)?;
        let function = match &term.head {
            Head::Constructor(index) => z.Z3_get_datatype_sort_constructor(datatype, *index),
            Head::Selector(index, field) => {
                z.Z3_get_datatype_sort_constructor_accessor(datatype, *index, *field)
            }
            Head::Tester(index) => z.Z3_get_datatype_sort_recognizer(datatype, *index),
            Head::Update(index, field) => {
                let selector =
                    z.Z3_get_datatype_sort_constructor_accessor(datatype, *index, *field)?;
                return z.Z3_datatype_update_field(selector, operands[0], operands[1]);
            }
            Head::Match(cases) => {
                return self.expand_match(datatype, cases, operands, declarations);
            }
            _ => unreachable!("the driver passes only the terms of datatypes"),
        };
        z.Z3_mk_app(function?, operands)
    }
}

impl Builder<'_> {
    fn substitute(&self, body: Ast, variables: &[Ast], by: &[Ast]) -> Result<Ast> {
        match variables {
            [] => Ok(body),
            _ => self.z.Z3_substitute(body, variables, by),
        }
    }

    /// The API has no `match`, so it becomes tests and selectors.
    fn expand_match(
        &self,
        datatype: api::Sort,
        cases: &[Case],
        operands: &[Ast],
        declarations: &mut Declarations<Self>,
    ) -> Result<Ast> {
        let z = self.z;
        let (matched, bodies) = operands.split_at(1);
        let mut later_cases = None;
        for (case, &body) in cases.iter().zip(bodies).rev() {
            let variables = declarations.variables(self, &case.variables)?;
            let Some(index) = case.constructor else {
                later_cases = Some(self.substitute(body, &variables, matched)?);
                continue;
            };
            let select = |field| {
                z.Z3_mk_app(
                    z.Z3_get_datatype_sort_constructor_accessor(datatype, index, field)?,
                    matched,
                )
            };
            let fields = (0..variables.len() as u32)
                .map(select)
                .collect::<Result<Vec<_>>>()?;
            let body = self.substitute(body, &variables, &fields)?;
            let test = || z.Z3_mk_app(z.Z3_get_datatype_sort_recognizer(datatype, index)?, matched);
            later_cases = Some(match later_cases {
                Some(otherwise) => z.Z3_mk_ite(test()?, body, otherwise)?,
                None => body,
            });
        }
        later_cases.ok_or(Error::Missing("a match with no case"))
    }
}
