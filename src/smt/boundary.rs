//! The boundary values of each sort, where implementations tend to go wrong. Generators use them as operands, and the
//! judge tries them first when it looks for a model.

use super::eval::{Domains, product};
use super::{Format, Head, Interpretation, Program, Role, Sort, SymbolId, TermId, Value};
use num_bigint::{BigInt, BigUint};
use num_rational::BigRational;
use num_traits::One;
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};
use rustc_hash::{FxHashSet, FxHasher};
use std::hash::{Hash, Hasher};

/// A sort with no more values than this has only boundary values.
const SMALL_SORT: u64 = 16;
/// How many assignments a simplified term is judged under.
const ASSIGNMENTS: usize = 24;
/// Bit-vectors and significands wider than this get only a few values, since each is large.
const MAX_WIDTH: u32 = 4096;

/// The boundary values of a sort, the plainest first. Strings have no character beyond 255.
pub fn values(program: &Program, sort: &Sort) -> Vec<Value> {
    let domains = Domains {
        program,
        interpretation: &Interpretation::default(),
    };
    if let Some(all) = domains.members_up_to(sort, SMALL_SORT) {
        return all;
    }
    let mut values: Vec<Value> = match sort {
        Sort::Int => integers().into_iter().map(Value::Int).collect(),
        Sort::Real => {
            let fractions = [
                (1, 2),
                (-1, 2),
                (3, 2),
                (-3, 2),
                (1, 3),
                (5, 2),
                (1, 10),
                (1, 1i64 << 40),
            ];
            let fractions =
                fractions.map(|(above, below)| BigRational::new(above.into(), below.into()));
            let mut whole = Vec::from_iter(integers().into_iter().map(BigRational::from));
            whole.splice(5..5, fractions);
            whole.into_iter().map(Value::Real).collect()
        }
        Sort::BitVec(width @ ..=MAX_WIDTH) => bit_vectors(*width),
        Sort::Float(format) if format.significand <= MAX_WIDTH => floats(*format),
        Sort::String => STRINGS
            .iter()
            .map(|text| Value::String(text.chars().map(u32::from).collect()))
            .collect(),
        Sort::Seq(element) => {
            let elements = values(program, element);
            let words: [&[usize]; 10] = [
                &[],
                &[0],
                &[1],
                &[0, 0],
                &[0, 1],
                &[1, 0],
                &[2],
                &[0, 0, 1],
                &[0, 1, 0],
                &[0, 1, 2],
            ];
            let word = |places: &[usize]| {
                places
                    .iter()
                    .map(|&place| elements.get(place).cloned())
                    .collect()
            };
            words.into_iter().filter_map(word).map(Value::Seq).collect()
        }
        Sort::Array(pair) => {
            let indices = values(program, &pair.0);
            let elements = values(program, &pair.1);
            let mut arrays = Vec::new();
            for otherwise in elements.iter().take(3) {
                let stores = indices
                    .iter()
                    .take(2)
                    .flat_map(|at| elements.iter().take(2).map(move |value| (at, value)));
                let stores = stores.filter(|(_, value)| *value != otherwise);
                let entries = [Vec::new()]
                    .into_iter()
                    .chain(stores.map(|(at, value)| vec![(at.clone(), value.clone())]));
                arrays.extend(
                    entries.map(|entries| Value::Array(Box::new(otherwise.clone()), entries)),
                );
            }
            arrays
        }
        Sort::Declared(..) if program.constructors(sort).is_empty() => {
            (0..4).map(Value::Member).collect()
        }
        Sort::Declared(..) => {
            let mut values = Vec::new();
            for constructor in 0..program.constructors(sort).len().min(8) as u32 {
                let fields = program.fields(sort, constructor).unwrap_or_default();
                // `samples` does not recurse into a recursive datatype.
                let columns = Vec::from_iter(fields.iter().map(|field| domains.samples(field)));
                for turn in 0..5 {
                    let row = columns
                        .iter()
                        .map(|column| column.get(turn % column.len().max(1)).cloned());
                    values.extend(
                        row.collect::<Option<_>>()
                            .map(|row| Value::Data(constructor, row)),
                    );
                }
            }
            values
        }
        _ => domains.samples(sort),
    };
    let mut seen = FxHashSet::default();
    values.retain(|value| seen.insert(value.clone()));
    values
}

/// Short words that overlap in many ways, numerals, and characters that need escapes.
const STRINGS: [&str; 24] = [
    "",
    "a",
    "b",
    "aa",
    "ab",
    "ba",
    "aaa",
    "aab",
    "aba",
    "abc",
    "abab",
    "0",
    "1",
    "9",
    "00",
    "01",
    "10",
    "-1",
    "1a",
    "4294967296",
    "\0",
    "\u{ff}",
    "\"",
    "\\u{61}",
];

/// Small numbers, and those around the sizes of machine words and of the alphabet.
fn integers() -> Vec<BigInt> {
    let mut numbers = Vec::from(
        [
            0, 1, -1, 2, -2, 3, 4, -3, 5, 7, 10, 48, 97, 255, 256, 0x2FFFF, 0x30000,
        ]
        .map(BigInt::from),
    );
    for exponent in [31, 32, 63, 64] {
        let power = BigInt::one() << exponent;
        numbers.extend([&power - 1, &power + 1, -&power, power]);
    }
    numbers
}

fn bit_vectors(width: u32) -> Vec<Value> {
    let bit = |position: u32| BigUint::one() << position;
    let ones = bit(width) - 1u8;
    let sign = bit(width - 1);
    let mut patterns = vec![
        BigUint::ZERO,
        BigUint::one(),
        ones.clone(),
        sign.clone(),
        &sign - 1u8,
        &sign + 1u8,
        &ones - 1u8,
    ];
    // Shifts and rotations change at the width.
    patterns.extend([2, 3, width - 1, width, width + 1].map(BigUint::from));
    patterns.extend([
        bit(width / 2),
        bit(width / 2) - 1u8,
        bit(width - 2),
        &ones / 3u8,
    ]);
    patterns.extend(
        [31, 32, 64]
            .into_iter()
            .filter(|&position| position < width)
            .map(bit),
    );
    patterns
        .into_iter()
        .map(|bits| Value::BitVec(width, bits & &ones))
        .collect()
}

/// Zeros, ones, infinities and NaN, and the ends of the subnormal, normal and integral ranges.
fn floats(format: Format) -> Vec<Value> {
    let fraction_bits = format.significand - 1;
    let bias = (1u64 << (format.exponent - 1)) - 1;
    let top = (1u64 << format.exponent) - 1;
    let zero = BigUint::ZERO;
    let one = BigUint::one();
    let half = BigUint::one() << (fraction_bits - 1);
    let full = (BigUint::one() << fraction_bits) - 1u8;
    // From here on all numbers are integers.
    let integral = (bias + u64::from(fraction_bits)).min(top - 1);
    let magnitudes = [
        (0, &zero),
        (bias, &zero),
        (top, &zero),
        (top, &half),
        (0, &one),
        (0, &full),
        (1, &zero),
        (top - 1, &full),
        (bias + 1, &zero),
        (bias - 1, &zero),
        (bias, &half),
        (bias, &one),
        (bias - 1, &full),
        (0, &half),
        (top - 1, &zero),
        (integral, &zero),
        (integral - 1, &full),
    ];
    let signed = |(exponent, fraction): (u64, &BigUint)| {
        let magnitude = (BigUint::from(exponent) << fraction_bits) | fraction;
        let negative = &magnitude | (BigUint::one() << (format.exponent + fraction_bits));
        [magnitude, negative].map(|bits| Value::float(format, bits))
    };
    magnitudes.into_iter().flat_map(signed).collect()
}

/// Some assignments to the free constants of a term.
#[derive(Default)]
pub struct Assignments {
    /// Each constant's symbol, and a term for it.
    pub constants: Vec<(SymbolId, TermId)>,
    /// The assignments. Each has a value for each constant.
    pub rows: Vec<Vec<Value>>,
}

/// Assignments of boundary values and of the term's own literals; none if the term has no free constant. They follow
/// from the term's structure alone, so that a harness and the judge get the same ones, before and after printing.
pub fn assignments(program: &Program, term: TermId) -> Assignments {
    let mut constants = Vec::new();
    let mut literals = Vec::new();
    let mut pending = vec![term];
    let mut seen = FxHashSet::default();
    let mut hasher = FxHasher::default();
    while let Some(id) = pending.pop() {
        if !seen.insert(id) {
            continue;
        }
        pending.extend(&program[id].operands);
        match &program[id].head {
            Head::Symbol(symbol)
                if program[*symbol].role == Role::Free && program[id].operands.is_empty() =>
            {
                let is_new = constants.iter().all(|(known, _)| known != symbol);
                constants.extend(is_new.then_some((*symbol, id)));
            }
            Head::Literal(value) if !literals.contains(&&**value) => literals.push(&**value),
            _ => {}
        }
    }
    literals.hash(&mut hasher);
    let column = |&(_, id): &(SymbolId, TermId)| {
        let own = literals
            .iter()
            .filter(|value| value.literal_sort().as_ref() == Some(&program[id].sort));
        let own = own.flat_map(|&value| match value {
            // Repetitions of a literal are likely members of a regular language that is made of it.
            Value::String(word) if word.len() <= 8 => (1..=3)
                .map(|times| Value::String(word.repeat(times)))
                .collect(),
            _ => vec![value.clone()],
        });
        Vec::from_iter(own.chain(values(program, &program[id].sort)))
    };
    let columns = Vec::from_iter(constants.iter().map(column));
    let count = columns
        .iter()
        .fold(1usize, |count, column| count.saturating_mul(column.len()));
    let rows = match count {
        _ if columns.is_empty() => Vec::new(),
        ..=ASSIGNMENTS => product(&columns),
        _ => {
            let mut rng = SmallRng::seed_from_u64(hasher.finish());
            // The lesser of two draws favours the plainer values.
            let mut pick = |column: &Vec<Value>| {
                column[rng
                    .random_range(0..column.len())
                    .min(rng.random_range(0..column.len()))]
                .clone()
            };
            (0..ASSIGNMENTS)
                .map(|_| columns.iter().map(&mut pick).collect())
                .collect()
        }
    };
    Assignments { constants, rows }
}

impl Assignments {
    /// `base`, with the constants set as in one row.
    pub fn applied(&self, row: usize, mut base: Interpretation) -> Interpretation {
        let values = self.constants.iter().zip(&self.rows[row]);
        base.symbols.extend(
            values.map(|((symbol, _), value)| (*symbol, super::Table::constant(value.clone()))),
        );
        base
    }
}
