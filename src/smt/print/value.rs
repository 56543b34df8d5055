//! Prints sorts and values.

use super::term::datatype;
use super::{Printer, put};
use crate::smt::parse::spelling;
use crate::smt::{Format, Sort, Value};
use num_bigint::BigUint;
use num_traits::{One, Signed, Zero};

impl Printer<'_> {
    pub fn sort(&mut self, sort: &Sort) {
        let parts = sort.parts();
        self.out.extend((!parts.is_empty()).then_some('('));
        match sort {
            Sort::Bool | Sort::Int | Sort::Real | Sort::RoundingMode | Sort::String => {
                put!(self, "{sort:?}")
            }
            // Z3 4.8.7 does not know `RegLan`.
            Sort::RegLan if self.names.use_old_spellings() => self.out.push_str("(RegEx String)"),
            Sort::RegLan => self.out.push_str("RegLan"),
            Sort::BitVec(width) => put!(self, "(_ BitVec {width})"),
            Sort::Float(Format {
                exponent,
                significand,
            }) => match (exponent, significand) {
                (5, 11) | (8, 24) | (11, 53) | (15, 113) => {
                    put!(self, "Float{}", exponent + significand)
                }
                _ => put!(self, "(_ FloatingPoint {exponent} {significand})"),
            },
            Sort::Array(_) => self.out.push_str("Array"),
            Sort::Seq(_) => self.out.push_str("Seq"),
            Sort::Extension(kind, _) => self.out.push_str(kind.name(self.program.spelling)),
            Sort::Declared(id, _) => self.out.push_str(&self.names.sort(*id)),
            Sort::Parameter(index) => put!(self, "${index}"),
        }
        for part in &parts {
            self.out.push(' ');
            self.sort(part);
        }
        self.out.extend((!parts.is_empty()).then_some(')'));
    }

    /// Writes `(as NAME SORT)`.
    pub fn stated(&mut self, name: &str, sort: &Sort) {
        put!(self, "(as {name} ");
        self.sort(sort);
        self.out.push(')');
    }

    pub fn constructor(&mut self, sort: &Sort, index: u32) {
        let name = self.names.member(datatype(sort), index, None).into_owned();
        if sort.parts().is_empty() {
            self.out.push_str(&name)
        } else {
            self.stated(&name, sort)
        }
    }

    pub fn value(&mut self, sort: &Sort, value: &Value) {
        stacker::maybe_grow(64 << 10, 1 << 20, || match (value, sort) {
            (Value::Bool(truth), _) => put!(self, "{truth}"),
            (Value::Int(number), _) => {
                self.signed(number.is_negative(), number.magnitude().to_string())
            }
            (Value::Real(number), _) => {
                let above = number.numer().magnitude();
                let below = number.denom();
                let text = if below.is_one() {
                    format!("{above}.0")
                } else {
                    format!("(/ {above}.0 {below}.0)")
                };
                self.signed(number.is_negative(), text);
            }
            (Value::BitVec(width, bits), _) => self.bit_vector(*width, bits),
            (Value::Float(format, bits), _) => self.float(*format, bits),
            (Value::Rounding(mode), _) => self.out.push_str(spelling::ROUNDINGS[*mode as usize][0]),
            (Value::String(codes), _) => self.string(codes),
            (Value::Member(number), _) => put!(self, "@{number}"),
            (Value::Seq(elements), Sort::Seq(element)) => self.sequence(sort, element, elements),
            (Value::Array(otherwise, entries), Sort::Array(pair)) => {
                self.out += &"(store ".repeat(entries.len());
                self.out.push('(');
                self.stated("const", sort);
                self.operands([(&pair.1, &**otherwise)]);
                for (index, element) in entries.iter() {
                    self.operands([(&pair.0, index), (&pair.1, element)]);
                }
            }
            (Value::Data(index, fields), _)
                if let Some(sorts) = self.program.fields(sort, *index) =>
            {
                self.out.extend((!fields.is_empty()).then_some('('));
                self.constructor(sort, *index);
                if !fields.is_empty() {
                    self.operands(sorts.iter().zip(fields));
                }
            }
            (Value::Extension(kind, parts), Sort::Extension(..)) => {
                let (operator, operands) = kind.term(sort, parts);
                let name = operator.name(self.program.spelling);
                if operands.is_empty() {
                    return self.stated(name, sort);
                }
                put!(self, "({name}");
                self.operands(operands.iter().map(|(sort, value)| (sort, value)));
            }
            // A faulty solver's model need not be well sorted.
            _ => put!(self, "{value:?}"),
        })
    }

    /// Writes the rest of an application.
    fn operands<'v>(&mut self, operands: impl IntoIterator<Item = (&'v Sort, &'v Value)>) {
        for (sort, value) in operands {
            self.out.push(' ');
            self.value(sort, value);
        }
        self.out.push(')');
    }

    fn signed(&mut self, negative: bool, magnitude: String) {
        if negative {
            put!(self, "(- {magnitude})")
        } else {
            self.out += &magnitude
        }
    }

    fn digits(width: u32, bits: &BigUint) -> String {
        let (mark, radix, count) = if width.is_multiple_of(4) {
            ('x', 16, width / 4)
        } else {
            ('b', 2, width)
        };
        let digits = bits.to_str_radix(radix);
        format!(
            "#{mark}{}{digits}",
            "0".repeat((count as usize).saturating_sub(digits.len()))
        )
    }

    /// Writes a bit-vector in the shorter of its two spellings.
    fn bit_vector(&mut self, width: u32, bits: &BigUint) {
        let length = 2 + if width.is_multiple_of(4) {
            width / 4
        } else {
            width
        } as usize;
        let decimal = (bits.bits() <= 4096).then(|| format!("(_ bv{bits} {width})"));
        self.out += &decimal
            .filter(|text| text.len() < length)
            .unwrap_or_else(|| Self::digits(width, bits));
    }

    fn float(&mut self, format: Format, bits: &BigUint) {
        let Format {
            exponent,
            significand,
        } = format;
        let field = |from: u32, width: u32| (bits >> from) & ((BigUint::one() << width) - 1u8);
        let fraction = field(0, significand - 1);
        let power = field(significand - 1, exponent);
        let negative = bits.bit(u64::from(exponent + significand - 1));
        let sign = if negative { '-' } else { '+' };
        match (
            power.count_ones() == u64::from(exponent),
            fraction.is_zero(),
        ) {
            (true, false) => put!(self, "(_ NaN {exponent} {significand})"),
            (true, true) => put!(self, "(_ {sign}oo {exponent} {significand})"),
            (false, true) if power.is_zero() => {
                put!(self, "(_ {sign}zero {exponent} {significand})")
            }
            (false, _) => {
                let power = Self::digits(exponent, &power);
                let fraction = Self::digits(significand - 1, &fraction);
                put!(self, "(fp #b{} {power} {fraction})", u8::from(negative));
            }
        }
    }

    fn string(&mut self, codes: &[u32]) {
        self.out.push('"');
        for &code in codes {
            match char::from_u32(code) {
                Some('"') => self.out.push_str("\"\""),
                Some(plain @ ' '..='~') if plain != '\\' => self.out.push(plain),
                _ => put!(self, "\\u{{{code:x}}}"),
            }
        }
        self.out.push('"');
    }

    fn sequence(&mut self, sort: &Sort, element: &Sort, elements: &[Value]) {
        if elements.is_empty() {
            return self.stated("seq.empty", sort);
        }
        self.out.extend((elements.len() > 1).then_some("(seq.++ "));
        self.spaced(elements, |printer, value| {
            printer.out.push_str("(seq.unit");
            printer.operands([(element, value)]);
        });
        self.out.extend((elements.len() > 1).then_some(')'));
    }
}
