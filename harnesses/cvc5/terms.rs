//! Makes terms through cvc5's API.

use super::api::{self, Api, Term};
use super::operators::kind_name;
use super::sorts::Sorts;
use crate::harnesses::ffi::{Error, Result, text};
use crate::harnesses::smt_driver::{Declarations, Quantified, TermBuilder};
use crate::smt::extensions::Operator;
use crate::smt::{self, Head, Op, Program, Rounding, Sort, Value};
use num_bigint::BigUint;
use std::ffi::CStr;

pub struct Builder<'a> {
    api: &'a Api<'a>,
    sorts: Sorts<'a>,
}

impl<'a> Builder<'a> {
    pub fn new(api: &'a Api<'a>, program: &Program) -> Result<Builder<'a>> {
        let sorts = Sorts::new(api, program)?;
        Ok(Builder { api, sorts })
    }

    fn make(&self, kind: &'static str, operands: &[Term]) -> Result<Term> {
        self.api.cvc5_mk_term(self.api.kind(kind)?, operands)
    }

    /// Makes an application, whose first operand is what is applied.
    fn make_headed(&self, kind: &'static str, head: Term, operands: &[Term]) -> Result<Term> {
        self.make(kind, &[&[head], operands].concat())
    }

    fn construct(&self, sort: &Sort, index: u32, fields: &[Term]) -> Result<Term> {
        let constructor = self.sorts.constructor(sort, index)?;
        let head = if sort.parts().is_empty() {
            self.api.cvc5_dt_cons_get_term(constructor)
        } else {
            self.api
                .cvc5_dt_cons_get_instantiated_term(constructor, self.sorts.get(sort)?)
        }?;
        self.make_headed("APPLY_CONSTRUCTOR", head, fields)
    }

    /// One case of a `match`. Without a constructor, its one variable matches anything.
    fn case(
        &self,
        sort: &Sort,
        constructor: Option<u32>,
        variables: &[Term],
        body: Term,
    ) -> Result<Term> {
        let pattern = match constructor {
            Some(index) => self.construct(sort, index, variables)?,
            None => variables[0],
        };
        if variables.is_empty() {
            return self.make("MATCH_CASE", &[pattern, body]);
        }
        self.make(
            "MATCH_BIND_CASE",
            &[self.make("VARIABLE_LIST", variables)?, pattern, body],
        )
    }
}

impl TermBuilder for Builder<'_> {
    type Sort = api::Sort;
    type Term = Term;
    type Function = Term;

    fn sort(&self, sort: &Sort, _: &mut Declarations<Self>) -> Result<api::Sort> {
        self.sorts.get(sort)
    }

    fn literal(&self, value: &Value, _: api::Sort) -> Result<Term> {
        let api = self.api;
        let bit_vector =
            |width, bits: &BigUint| api.cvc5_mk_bv(width, &text(&bits.to_string()), 10);
        match value {
            Value::Bool(truth) => api.cvc5_mk_boolean(*truth),
            Value::Int(number) => api.cvc5_mk_integer(&text(&number.to_string())),
            Value::Real(number) => api.cvc5_mk_real(&text(&number.to_string())),
            Value::BitVec(width, bits) => bit_vector(*width, bits),
            Value::Float(format, bits) => {
                let bits = bit_vector(format.exponent + format.significand, bits)?;
                api.cvc5_mk_fp(format.exponent, format.significand, bits)
            }
            // The numbers are those of `Cvc5RoundingMode`.
            Value::Rounding(mode) => api.cvc5_mk_rm(match mode {
                Rounding::NearestEven => 0,
                Rounding::Up => 1,
                Rounding::Down => 2,
                Rounding::TowardZero => 3,
                Rounding::NearestAway => 4,
            }),
            Value::String(codes) => {
                let escaped = codes.iter().map(|&code| match char::from_u32(code) {
                    Some(plain) if plain.is_ascii_alphanumeric() => plain.to_string(),
                    _ => format!("\\u{{{code:x}}}"),
                });
                api.cvc5_mk_string(&text(&String::from_iter(escaped)), true)
            }
            Value::Seq(_)
            | Value::Array(..)
            | Value::Member(_)
            | Value::Data(..)
            | Value::Extension(..) => {
                unreachable!("a program has no such literal")
            }
        }
    }

    fn operator(
        &self,
        op: Op,
        indices: &[u32],
        operands: &[Term],
        sort: api::Sort,
    ) -> Result<Term> {
        let api = self.api;
        let kind = kind_name(op).ok_or(Error::Missing(op.info().name))?;
        if op == Op::SeqEmpty {
            api.cvc5_mk_empty_sequence(api.cvc5_sort_sequence_get_element_sort(sort)?)
        } else if indices.is_empty() {
            self.make(kind, operands)
        } else {
            api.cvc5_mk_term_from_op(api.cvc5_mk_op(api.kind(kind)?, indices)?, operands)
        }
    }

    fn constant(&self, name: &CStr, sort: api::Sort) -> Result<Term> {
        self.api.cvc5_mk_const(sort, name)
    }

    fn variable(&self, name: &CStr, sort: api::Sort) -> Result<Term> {
        self.api.cvc5_mk_var(sort, name)
    }

    fn declare_function(
        &self,
        name: &CStr,
        arguments: &[api::Sort],
        result: api::Sort,
    ) -> Result<Term> {
        self.constant(name, self.api.cvc5_mk_fun_sort(arguments, result)?)
    }

    fn define_function(
        &self,
        name: &CStr,
        parameters: &[Term],
        body: Term,
        result: api::Sort,
    ) -> Result<Term> {
        self.api
            .cvc5_define_fun(name, parameters, result, body, true)
    }

    fn apply(&self, &function: &Term, operands: &[Term]) -> Result<Term> {
        match operands {
            [] => Ok(function),
            _ => self.make_headed("APPLY_UF", function, operands),
        }
    }

    fn quantifier(&self, quantified: Quantified<Term>) -> Result<Term> {
        let mut parts = vec![
            self.make("VARIABLE_LIST", &quantified.variables)?,
            quantified.body,
        ];
        let patterns = quantified
            .patterns
            .iter()
            .map(|terms| self.make("INST_PATTERN", terms));
        let patterns = patterns.collect::<Result<Vec<_>>>()?;
        if !patterns.is_empty() {
            parts.push(self.make("INST_PATTERN_LIST", &patterns)?);
        }
        self.make(
            if quantified.universal {
                "FORALL"
            } else {
                "EXISTS"
            },
            &parts,
        )
    }

    fn extension(
        &self,
        operator: Operator,
        parameters: &[Term],
        operands: &[Term],
        sort: api::Sort,
    ) -> Result<Term> {
        super::extensions::apply(self.api, operator, parameters, operands, sort)
    }

    fn declare_recursive(
        &self,
        name: &CStr,
        arguments: &[api::Sort],
        result: api::Sort,
    ) -> Result<Term> {
        match arguments {
            [] => self.constant(name, result),
            _ => self.declare_function(name, arguments, result),
        }
    }

    fn define_recursive(&self, &function: &Term, parameters: &[Term], body: Term) -> Result<()> {
        self.api
            .cvc5_define_fun_rec_from_const(function, parameters, body, true)
            .map(drop)
    }

    fn datatype_term(
        &self,
        term: &smt::Term,
        operands: &[Term],
        declarations: &mut Declarations<Self>,
    ) -> Result<Term> {
        let api = self.api;
        let program = declarations.program;
        let datatype = || &program[term.operands[0]].sort;
        match &term.head {
            Head::Constructor(index) => self.construct(&term.sort, *index, operands),
            Head::Selector(index, field) => {
                let constructor = self.sorts.constructor(datatype(), *index)?;
                let selector = api.cvc5_dt_cons_get_selector(constructor, *field as usize)?;
                self.make_headed(
                    "APPLY_SELECTOR",
                    api.cvc5_dt_sel_get_term(selector)?,
                    operands,
                )
            }
            Head::Update(index, field) => {
                let constructor = self.sorts.constructor(datatype(), *index)?;
                let selector = api.cvc5_dt_cons_get_selector(constructor, *field as usize)?;
                self.make_headed(
                    "APPLY_UPDATER",
                    api.cvc5_dt_sel_get_updater_term(selector)?,
                    operands,
                )
            }
            Head::Tester(index) => {
                let constructor = self.sorts.constructor(datatype(), *index)?;
                self.make_headed(
                    "APPLY_TESTER",
                    api.cvc5_dt_cons_get_tester_term(constructor)?,
                    operands,
                )
            }
            Head::Match(cases) => {
                let mut parts = vec![operands[0]];
                for (case, &body) in cases.iter().zip(&operands[1..]) {
                    let variables = declarations.variables(self, &case.variables)?;
                    parts.push(self.case(datatype(), case.constructor, &variables, body)?);
                }
                self.make("MATCH", &parts)
            }
            _ => unreachable!("the driver passes only the terms of datatypes"),
        }
    }
}
