//! Turns values into Z3's terms.

use super::api::{Ast, Context, Error, Result, Sort, text};
use crate::harnesses::ffi::Bytes;
use crate::smt::{Rounding, Value};
use num_bigint::BigUint;

pub fn make(z: &Context, value: &Value, sort: Sort) -> Result<Ast> {
    match value {
        Value::Bool(true) => z.Z3_mk_true(),
        Value::Bool(false) => z.Z3_mk_false(),
        Value::Int(number) => z.numeral(number, sort),
        Value::Real(number) => z.numeral(number, sort),
        Value::BitVec(_, bits) => z.numeral(bits, sort),
        Value::Float(format, _) if *value == Value::nan(*format) => z.Z3_mk_fpa_nan(sort),
        Value::Float(format, bits) => {
            let part = |low: u32, width: u32| {
                z.numeral(
                    (bits >> low) % (BigUint::from(1u8) << width),
                    z.Z3_mk_bv_sort(width)?,
                )
            };
            let fraction = format.significand - 1;
            z.Z3_mk_fpa_fp(
                part(fraction + format.exponent, 1)?,
                part(fraction, format.exponent)?,
                part(0, fraction)?,
            )
        }
        Value::Rounding(Rounding::NearestEven) => z.Z3_mk_fpa_rne(),
        Value::Rounding(Rounding::NearestAway) => z.Z3_mk_fpa_rna(),
        Value::Rounding(Rounding::Up) => z.Z3_mk_fpa_rtp(),
        Value::Rounding(Rounding::Down) => z.Z3_mk_fpa_rtn(),
        Value::Rounding(Rounding::TowardZero) => z.Z3_mk_fpa_rtz(),
        Value::String(codes) => string(z, codes),
        Value::Seq(elements) => {
            let inner = z.Z3_get_seq_sort_basis(sort)?;
            let units = elements
                .iter()
                .map(|element| z.Z3_mk_seq_unit(make(z, element, inner)?));
            match units.collect::<Result<Vec<_>>>()?[..] {
                [] => z.Z3_mk_seq_empty(sort),
                [unit] => Ok(unit),
                ref units => z.Z3_mk_seq_concat(units),
            }
        }
        Value::Array(otherwise, entries) => {
            let index = z.Z3_get_array_sort_domain(sort)?;
            let element = z.Z3_get_array_sort_range(sort)?;
            let base = z.Z3_mk_const_array(index, make(z, otherwise, element)?)?;
            let store = |array, (at, value): &_| {
                z.Z3_mk_store(array, make(z, at, index)?, make(z, value, element)?)
            };
            entries.iter().rev().try_fold(base, store)
        }
        Value::Data(index, fields) => {
            let constructor = z.Z3_get_datatype_sort_constructor(sort, *index)?;
            let fields = (0..)
                .zip(fields)
                .map(|(at, field)| make(z, field, z.Z3_get_domain(constructor, at)?));
            z.Z3_mk_app(constructor, &fields.collect::<Result<Vec<_>>>()?)
        }
        Value::Extension(..) => Err(Error::Missing("a value of an extension")),
        Value::Member(_) => Err(Error::Missing("a member of an uninterpreted sort")),
    }
}

/// Escapes differ between releases, so they are the last resort.
fn string(z: &Context, codes: &[u32]) -> Result<Ast> {
    match codes
        .iter()
        .map(|&code| u8::try_from(code).ok())
        .collect::<Option<Vec<u8>>>()
    {
        Some(bytes) => z.Z3_mk_lstring(Bytes(&bytes)),
        None => z.Z3_mk_u32string(codes).or_else(|_| {
            z.Z3_mk_string(&text(
                &codes
                    .iter()
                    .map(|code| format!("\\u{{{code:x}}}"))
                    .collect::<String>(),
            ))
        }),
    }
}
