//! Makes sorts and terms in Yices's global tables.

use super::api::{Api, Term, Type};
use super::operators::{Constructor, constructor};
use crate::harnesses::ffi::{Error, Result, text};
use crate::harnesses::smt_driver::{Declarations, TermBuilder};
use crate::smt::{Op, Sort, Value};
use std::ffi::CStr;

impl Api<'_> {
    /// An integer or a quotient of any size.
    pub fn number(&self, number: &dyn ToString) -> Result<Term> {
        self.yices_parse_rational(&text(&number.to_string()))
    }
}

impl TermBuilder for Api<'_> {
    type Sort = Type;
    type Term = Term;
    type Function = Term;

    fn sort(&self, sort: &Sort, declarations: &mut Declarations<Self>) -> Result<Type> {
        match sort {
            Sort::Bool => self.yices_bool_type(),
            Sort::Int => self.yices_int_type(),
            Sort::Real => self.yices_real_type(),
            Sort::BitVec(width) => self.yices_bv_type(*width),
            Sort::Array(parts) => {
                let index = declarations.sort(self, &parts.0)?;
                self.yices_function_type(&[index], declarations.sort(self, &parts.1)?)
            }
            Sort::Declared(..) => self.yices_new_uninterpreted_type(),
            _ => Err(Error::Missing("this sort")),
        }
    }

    fn literal(&self, value: &Value, _: Type) -> Result<Term> {
        match value {
            Value::Bool(true) => self.yices_true(),
            Value::Bool(false) => self.yices_false(),
            Value::Int(number) => self.number(number),
            Value::Real(number) => self.number(number),
            Value::BitVec(width, bits) => {
                let digit = |position| if bits.bit(position) { '1' } else { '0' };
                let digits = String::from_iter((0..u64::from(*width)).rev().map(digit));
                self.yices_parse_bvbin(&text(&digits))
            }
            _ => Err(Error::Missing("this literal")),
        }
    }

    fn operator(&self, op: Op, indices: &[u32], operands: &[Term], _: Type) -> Result<Term> {
        match constructor(op).ok_or(Error::Missing(op.info().name))? {
            Constructor::Unary(make) => make(self, operands[0]),
            Constructor::Indexed(make) => make(self, operands[0], indices[0]),
            Constructor::Binary(make) => {
                let mut rest = operands[1..].iter();
                rest.try_fold(operands[0], |left, &right| make(self, left, right))
            }
            Constructor::Chain(make) => {
                let links = operands.windows(2).map(|pair| make(self, pair[0], pair[1]));
                match &mut links.collect::<Result<Vec<_>>>()?[..] {
                    [only] => Ok(*only),
                    links => self.yices_and(links),
                }
            }
            Constructor::List(make) => make(self, operands),
            Constructor::Other(make) => make(self, operands, indices),
        }
    }

    /// Yices prints only named terms in a model.
    fn constant(&self, name: &CStr, sort: Type) -> Result<Term> {
        let constant = self.yices_new_uninterpreted_term(sort)?;
        self.yices_set_term_name(constant, name)?;
        Ok(constant)
    }

    fn variable(&self, _: &CStr, sort: Type) -> Result<Term> {
        self.yices_new_variable(sort)
    }

    fn declare_function(&self, name: &CStr, arguments: &[Type], result: Type) -> Result<Term> {
        self.constant(name, self.yices_function_type(arguments, result)?)
    }

    /// A definition is a lambda, as in Yices's own parser. Applying it substitutes the arguments.
    fn define_function(&self, _: &CStr, parameters: &[Term], body: Term, _: Type) -> Result<Term> {
        match parameters {
            [] => Ok(body),
            _ => self.yices_lambda(parameters, body),
        }
    }

    fn apply(&self, &function: &Term, operands: &[Term]) -> Result<Term> {
        match operands {
            [] => Ok(function),
            _ => self.yices_application(function, operands),
        }
    }
}
