//! Makes sorts and terms through Bitwuzla's term manager.

use super::api::{self, Api, Term, sys};
use super::operators::KINDS;
use crate::harnesses::ffi::{Error, Result, enumerator, text};
use crate::harnesses::smt_driver::{Declarations, Quantified, TermBuilder};
use crate::smt::{Op, Rounding, Sort, Value};
use num_bigint::BigUint;
use std::ffi::CStr;

impl Api<'_> {
    /// The bit-vector of `width` bits of `bits`, from the bit `lowest` up.
    fn bit_field(&self, bits: &BigUint, lowest: u32, width: u32) -> Result<Term> {
        let field = (bits >> lowest) % (BigUint::from(1u8) << width);
        let sort = self.bitwuzla_mk_bv_sort(width.into())?;
        self.bitwuzla_mk_bv_value(sort, &text(&field.to_str_radix(16)), 16)
    }
}

impl TermBuilder for Api<'_> {
    type Sort = api::Sort;
    type Term = Term;
    type Function = Term;

    fn sort(&self, sort: &Sort, declarations: &mut Declarations<Self>) -> Result<api::Sort> {
        match sort {
            Sort::Bool => self.bitwuzla_mk_bool_sort(),
            Sort::RoundingMode => self.bitwuzla_mk_rm_sort(),
            Sort::BitVec(width) => self.bitwuzla_mk_bv_sort((*width).into()),
            Sort::Float(format) => {
                self.bitwuzla_mk_fp_sort(format.exponent.into(), format.significand.into())
            }
            Sort::Array(parts) => {
                let index = declarations.sort(self, &parts.0)?;
                self.bitwuzla_mk_array_sort(index, declarations.sort(self, &parts.1)?)
            }
            _ => Err(Error::Missing("this sort")),
        }
    }

    fn literal(&self, value: &Value, _: api::Sort) -> Result<Term> {
        match value {
            Value::Bool(true) => self.bitwuzla_mk_true(),
            Value::Bool(false) => self.bitwuzla_mk_false(),
            Value::BitVec(width, bits) => self.bit_field(bits, 0, *width),
            Value::Float(format, bits) => {
                let fraction = format.significand - 1;
                self.bitwuzla_mk_fp_value(
                    self.bit_field(bits, fraction + format.exponent, 1)?,
                    self.bit_field(bits, fraction, format.exponent)?,
                    self.bit_field(bits, 0, fraction)?,
                )
            }
            Value::Rounding(mode) => self.bitwuzla_mk_rm_value(match mode {
                Rounding::NearestEven => enumerator!(sys::BITWUZLA_RM_RNE),
                Rounding::NearestAway => enumerator!(sys::BITWUZLA_RM_RNA),
                Rounding::Up => enumerator!(sys::BITWUZLA_RM_RTP),
                Rounding::Down => enumerator!(sys::BITWUZLA_RM_RTN),
                Rounding::TowardZero => enumerator!(sys::BITWUZLA_RM_RTZ),
            }),
            _ => Err(Error::Missing("this literal")),
        }
    }

    fn operator(
        &self,
        op: Op,
        indices: &[u32],
        operands: &[Term],
        sort: api::Sort,
    ) -> Result<Term> {
        let known = KINDS.iter().find(|(known, _)| *known == op);
        let &(_, kind) = known.ok_or(Error::Missing(op.info().name))?;
        let indices = Vec::from_iter(indices.iter().copied().map(u64::from));
        match op {
            Op::ConstArray => self.bitwuzla_mk_const_array(sort, operands[0]),
            _ if indices.is_empty() => self.bitwuzla_mk_term(kind, operands),
            _ => self.bitwuzla_mk_term_indexed(kind, operands, &indices),
        }
    }

    fn constant(&self, name: &CStr, sort: api::Sort) -> Result<Term> {
        self.bitwuzla_mk_const(sort, name)
    }

    fn variable(&self, name: &CStr, sort: api::Sort) -> Result<Term> {
        self.bitwuzla_mk_var(sort, name)
    }

    fn declare_function(
        &self,
        name: &CStr,
        arguments: &[api::Sort],
        result: api::Sort,
    ) -> Result<Term> {
        self.constant(name, self.bitwuzla_mk_fun_sort(arguments, result)?)
    }

    /// A definition is a lambda, as in Bitwuzla's own parser.
    fn define_function(
        &self,
        _: &CStr,
        parameters: &[Term],
        body: Term,
        _: api::Sort,
    ) -> Result<Term> {
        if parameters.is_empty() {
            return Ok(body);
        }
        let lambda = enumerator!(sys::BITWUZLA_KIND_LAMBDA);
        self.bitwuzla_mk_term(lambda, &[parameters, &[body]].concat())
    }

    fn apply(&self, &function: &Term, operands: &[Term]) -> Result<Term> {
        if operands.is_empty() {
            return Ok(function);
        }
        let apply = enumerator!(sys::BITWUZLA_KIND_APPLY);
        self.bitwuzla_mk_term(apply, &[&[function], operands].concat())
    }

    /// Bitwuzla takes no patterns.
    fn quantifier(&self, quantified: Quantified<Term>) -> Result<Term> {
        let kind = match quantified.universal {
            true => enumerator!(sys::BITWUZLA_KIND_FORALL),
            false => enumerator!(sys::BITWUZLA_KIND_EXISTS),
        };
        self.bitwuzla_mk_term(
            kind,
            &[quantified.variables, vec![quantified.body]].concat(),
        )
    }
}
