//! Reads Z3's terms as values. Whatever is not plainly a value is `None`: a misread would be a false alarm.

use super::api::{Ast, Context, Function, Model};
use crate::smt::extensions::read_value;
use crate::smt::{Format, Program, Rounding, Sort, Table, Value};
use num_bigint::BigUint;
use std::collections::BTreeMap;
use std::str::FromStr;

/// A value with more nodes, or nested more deeply, is not read.
const MAX_NODES: u32 = 100_000;
const MAX_DEPTH: u32 = 200;
/// `Z3_VAR_AST`.
const VARIABLE: u32 = 2;

/// The members of uninterpreted sorts, in the order of their numbers.
#[derive(Default)]
pub struct Members {
    pub known: BTreeMap<Sort, Vec<Ast>>,
    /// Whether a member that is not yet known gets the next number.
    pub open: bool,
}

/// Reads terms as values. Arrays and functions may refer to the tables of the model.
pub struct ValueReader<'a> {
    z: &'a Context<'a>,
    program: &'a Program,
    model: Model,
    members: &'a mut Members,
    nodes: u32,
    depth: u32,
}

impl<'a> ValueReader<'a> {
    pub fn new(
        z: &'a Context<'a>,
        program: &'a Program,
        model: Model,
        members: &'a mut Members,
    ) -> ValueReader<'a> {
        ValueReader {
            z,
            program,
            model,
            members,
            nodes: 0,
            depth: 0,
        }
    }

    /// The value that the model gives a term.
    pub fn evaluate(&mut self, term: Ast, sort: &Sort) -> Option<Value> {
        self.value(self.z.evaluate(self.model, term).ok()?, sort)
    }

    pub fn value(&mut self, term: Ast, sort: &Sort) -> Option<Value> {
        self.nested(|reader| reader.read(term, sort))
    }

    /// Reads one part of a value, within the limits on size. A value is a tree, so a small shared term could make a huge one.
    fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        self.nodes = if self.depth == 0 { 0 } else { self.nodes + 1 };
        self.depth += 1;
        let value = if self.nodes < MAX_NODES && self.depth < MAX_DEPTH {
            read(self)
        } else {
            None
        };
        self.depth -= 1;
        value
    }

    fn read(&mut self, term: Ast, sort: &Sort) -> Option<Value> {
        let z = self.z;
        match sort {
            Sort::Bool => z
                .Z3_get_bool_value(term)
                .ok()
                .filter(|&truth| truth != 0)
                .map(|truth| Value::Bool(truth > 0)),
            Sort::Int => number(z, term).map(Value::Int),
            Sort::Real => number(z, term).map(Value::Real),
            Sort::BitVec(width) => bits(z, term, *width).map(|bits| Value::BitVec(*width, bits)),
            Sort::Float(format) => self.float(term, *format),
            Sort::RoundingMode => {
                let modes = [
                    "NearestTiesToEven",
                    "NearestTiesToAway",
                    "TowardPositive",
                    "TowardNegative",
                    "TowardZero",
                ];
                let (name, _) = z.parts(term)?;
                let index = modes
                    .iter()
                    .position(|&mode| name.strip_prefix("round") == Some(mode))?;
                Some(Value::Rounding(Rounding::ALL[index]))
            }
            Sort::String => self.string(term).map(Value::String),
            Sort::Seq(element) => self.sequence(term, element),
            Sort::Array(pair) => self.array(term, &pair.0, &pair.1),
            Sort::Declared(..) if self.program.constructors(sort).is_empty() => {
                self.member(term, sort)
            }
            Sort::Declared(..) => {
                let (name, operands) = z.parts(term)?;
                let index = name.strip_prefix('S')?.split_once('c')?.1.parse().ok()?;
                let sorts = self
                    .program
                    .fields(sort, index)
                    .filter(|sorts| sorts.len() == operands.len())?;
                let fields = operands
                    .into_iter()
                    .zip(&sorts)
                    .map(|(field, sort)| self.value(field, sort));
                Some(Value::Data(index, fields.collect::<Option<_>>()?))
            }
            Sort::Extension(..) => {
                let (name, operands) = z.parts(term)?;
                let program = self.program;
                read_value(program, sort, &name, operands.len(), |at, sort| {
                    self.value(operands[at], sort)
                })
            }
            Sort::RegLan | Sort::Parameter(_) => None,
        }
    }

    /// The accessors for a float's parts differ between releases; its conversion to bits does not.
    fn float(&self, term: Ast, format: Format) -> Option<Value> {
        let z = self.z;
        let (name, parts) = z.parts(term)?;
        if let ("fp", &[sign, exponent, fraction]) = (name.as_str(), &parts[..]) {
            let high = bits(z, sign, 1)? << format.exponent | bits(z, exponent, format.exponent)?;
            let width = format.significand - 1;
            return Some(Value::float(
                format,
                high << width | bits(z, fraction, width)?,
            ));
        }
        match name.as_str() {
            "NaN" => Some(Value::nan(format)),
            "fp.numeral" | "fpa" | "+oo" | "-oo" | "+zero" | "-zero" => {
                if z.Z3_fpa_is_numeral_nan(term).ok()? {
                    return Some(Value::nan(format));
                }
                let converted = z
                    .evaluate(self.model, z.Z3_mk_fpa_to_ieee_bv(term).ok()?)
                    .ok()?;
                Some(Value::float(
                    format,
                    bits(z, converted, format.exponent + format.significand)?,
                ))
            }
            _ => None,
        }
    }

    fn string(&self, term: Ast) -> Option<Vec<u32>> {
        let z = self.z;
        z.Z3_is_string(term).ok().filter(|&literal| literal)?;
        if let Ok(length) = z.Z3_get_string_length(term) {
            let mut codes = vec![0; length as usize];
            return z
                .Z3_get_string_contents(term, &mut codes)
                .ok()
                .map(|()| codes);
        }
        let mut length = [0];
        let bytes = match z.Z3_get_lstring(term, &mut length) {
            // SAFETY: Z3 returned this many bytes, which last until its next call that returns text.
            Ok(start) => unsafe {
                std::slice::from_raw_parts(start.0.cast::<u8>(), length[0] as usize)
            },
            Err(_) => &[],
        };
        let codes: Vec<u32> = bytes.iter().map(|&byte| byte.into()).collect();
        // Some releases escape characters here, which shows in the length.
        let counted = z
            .evaluate(self.model, z.Z3_mk_seq_length(term).ok()?)
            .ok()?;
        (number(z, counted) == Some(codes.len())).then_some(codes)
    }

    fn sequence(&mut self, term: Ast, element: &Sort) -> Option<Value> {
        let mut pending = vec![term];
        let mut elements = Vec::new();
        for _ in 0..MAX_NODES {
            let Some(term) = pending.pop() else {
                return Some(Value::Seq(elements));
            };
            let (name, operands) = self.z.parts(term)?;
            match name.as_str() {
                "seq.empty" => {}
                "seq.unit" => elements.push(self.value(*operands.first()?, element)?),
                "seq.++" | "str.++" => pending.extend(operands.into_iter().rev()),
                // In old releases a string is a sequence of bytes.
                _ if *element == Sort::BitVec(8) => {
                    elements.extend(
                        self.string(term)?
                            .into_iter()
                            .map(|byte| Value::BitVec(8, byte.into())),
                    );
                }
                _ => return None,
            }
        }
        None
    }

    fn member(&mut self, term: Ast, sort: &Sort) -> Option<Value> {
        let known = self.members.known.entry(sort.clone()).or_default();
        if !known.contains(&term) && self.members.open && self.z.parts(term)?.0.contains("!val!") {
            known.push(term);
        }
        known
            .iter()
            .position(|&member| member == term)
            .map(|index| Value::Member(index as u32))
    }

    fn array(&mut self, mut term: Ast, index: &Sort, element: &Sort) -> Option<Value> {
        let z = self.z;
        let mut entries = Vec::new();
        let otherwise = loop {
            let Some((name, operands)) = z.parts(term) else {
                break self.lambda(term, index, element, &mut entries)?;
            };
            match (name.as_str(), &operands[..]) {
                ("store", &[array, at, value]) => {
                    entries.push((self.value(at, index)?, self.value(value, element)?));
                    term = array;
                }
                ("const", &[value]) => break self.value(value, element)?,
                ("as-array", []) => {
                    let function = z.Z3_get_as_array_func_decl(term).ok()?;
                    let table = self.table(function, std::slice::from_ref(index), element)?;
                    entries.extend(
                        table
                            .entries
                            .into_iter()
                            .map(|(mut at, value)| (at.remove(0), value)),
                    );
                    break table.otherwise?;
                }
                _ => return None,
            }
        };
        self.program.array_value(index, otherwise, entries)
    }

    /// Reads a lambda that only compares its variable with values. Adds an entry for each of those values, and gives the
    /// element at all other indices.
    fn lambda(
        &mut self,
        term: Ast,
        index: &Sort,
        element: &Sort,
        entries: &mut Vec<(Value, Value)>,
    ) -> Option<Value> {
        self.z
            .Z3_is_lambda(term)
            .ok()
            .filter(|&lambda| lambda && !self.program.holds_array(index))?;
        let body = self.z.Z3_get_quantifier_body(term).ok()?;
        // Evaluating at an index that equals no value meets each comparison that could lead to another element.
        let mut met = Vec::new();
        let otherwise = self.body_at(body, element, (index, None), &mut met)?;
        for point in met {
            let value = self.body_at(body, element, (index, Some(&point)), &mut Vec::new())?;
            entries.push((point, value));
        }
        Some(otherwise)
    }

    /// A lambda's body at a point, or with `None` at an index that equals none of the values that it adds to `met`.
    fn body_at(
        &mut self,
        body: Ast,
        sort: &Sort,
        point: (&Sort, Option<&Value>),
        met: &mut Vec<Value>,
    ) -> Option<Value> {
        self.nested(|reader| {
            let (name, operands) = reader.z.parts(body)?;
            let mut truth = |term| reader.body_at(term, &Sort::Bool, point, met)?.as_bool();
            match (name.as_str(), &operands[..]) {
                ("not", &[a]) => Some(Value::Bool(!truth(a)?)),
                ("and" | "or", _) => {
                    let truths = operands
                        .iter()
                        .map(|&term| truth(term))
                        .collect::<Option<Vec<_>>>()?;
                    Some(Value::Bool(if name == "or" {
                        truths.contains(&true)
                    } else {
                        !truths.contains(&false)
                    }))
                }
                ("if" | "ite", &[test, then, otherwise]) => {
                    let taken = if truth(test)? { then } else { otherwise };
                    reader.body_at(taken, sort, point, met)
                }
                ("=", &[a, b]) => {
                    let is_variable = |term| reader.z.Z3_get_ast_kind(term) == Ok(VARIABLE);
                    let other = if is_variable(a) {
                        b
                    } else {
                        is_variable(b).then_some(a)?
                    };
                    met.push(reader.value(other, point.0)?);
                    Some(Value::Bool(point.1 == met.last()))
                }
                _ => reader.value(body, sort),
            }
        })
    }

    /// A function's table in the model, as far as its entries are values.
    pub fn table(&mut self, function: Function, arguments: &[Sort], sort: &Sort) -> Option<Table> {
        let z = self.z;
        let interp = z.Z3_model_get_func_interp(self.model, function).ok()?;
        let mut table = Table::default();
        for index in 0..z.Z3_func_interp_get_num_entries(interp).ok()? {
            let entry = z.Z3_func_interp_get_entry(interp, index).ok()?;
            let at = (0..)
                .zip(arguments)
                .map(|(i, sort)| self.value(z.Z3_func_entry_get_arg(entry, i).ok()?, sort));
            let at = at.collect::<Option<Vec<_>>>();
            let Some(entry) = at.zip(self.value(z.Z3_func_entry_get_value(entry).ok()?, sort))
            else {
                return Some(table);
            };
            table.entries.push(entry);
        }
        table.otherwise = z
            .Z3_func_interp_get_else(interp)
            .ok()
            .and_then(|term| self.value(term, sort));
        Some(table)
    }
}

/// The value of a numeral, unless it is irrational.
pub fn number<T: FromStr>(z: &Context, term: Ast) -> Option<T> {
    let exact = z.Z3_is_numeral_ast(term).ok()? && !z.Z3_is_algebraic_number(term).ok()?;
    exact.then(|| z.Z3_get_numeral_string(term).ok()?.parse().ok())?
}

fn bits(z: &Context, term: Ast, width: u32) -> Option<BigUint> {
    number(z, term).filter(|bits: &BigUint| bits.bits() <= width.into())
}
