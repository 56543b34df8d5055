//! Inspections of the arithmetic on algebraic numbers, polynomials and real closed fields. Z3's work limit does not
//! bound that arithmetic, so degrees stay small.

use crate::base::ByteChoices;
use crate::harnesses::z3::api::{Ast, Context, Rcf, Result, text};

/// The most roots that one computation takes. Each multiplies the degree of the numbers that follow.
const MAX_ROOTS: usize = 2;

fn fraction(choices: &mut ByteChoices) -> String {
    format!(
        "{}{}/{}",
        if choices.below(3) == 2 { "-" } else { "" },
        choices.within(1, 12),
        choices.within(1, 3)
    )
}

/// Finds roots of polynomials, and computes with them.
pub fn algebraic(z: &Context, choices: &mut ByteChoices) -> Result<()> {
    let real = z.Z3_mk_real_sort()?;
    let bound = [z.Z3_mk_bound(0, real)?, z.Z3_mk_bound(1, real)?];
    let mut numbers = vec![z.numeral(choices.within(2, 7), real)?];
    numbers.push(z.Z3_algebraic_root(numbers[0], 2)?);
    let at = numbers[choices.below(2)];
    let factors = [
        polynomial(z, choices, bound)?,
        polynomial(z, choices, [bound[0], bound[0]])?,
    ];
    numbers.extend(
        z.items(z.Z3_algebraic_roots(factors[0], &mut [at])?)?
            .first(),
    );
    let product = z.Z3_mk_mul(&[factors[1], polynomial(z, choices, [bound[0], bound[0]])?])?;
    numbers.extend(z.items(z.Z3_algebraic_roots(product, &mut [])?)?.first());
    for _ in 0..choices.within(1, 4) {
        let a = numbers[choices.below(numbers.len())];
        let b = numbers[choices.below(2)];
        let operations = [
            Context::Z3_algebraic_add,
            Context::Z3_algebraic_sub,
            Context::Z3_algebraic_mul,
            Context::Z3_algebraic_div,
        ];
        let result = match operations.get(choices.below(5)) {
            Some(operation) => operation(z, a, b)?,
            None => z.Z3_algebraic_power(a, choices.within(2, 3) as u32)?,
        };
        z.Z3_algebraic_lt(result, a)?;
        z.Z3_algebraic_eq(result, a)?;
        z.Z3_algebraic_eval(factors[0], &mut [b, a])?;
        z.Z3_get_numeral_decimal_string(result, choices.within(1, 30) as u32)?;
        if z.Z3_is_algebraic_number(result)? {
            z.Z3_get_algebraic_number_lower(result, 5)?;
            z.Z3_get_algebraic_number_upper(result, 5)?;
            let _ = z.Z3_algebraic_get_poly(result);
        }
    }
    let named = [z.constant("x", real)?, z.constant("y", real)?];
    z.Z3_polynomial_subresultants(
        polynomial(z, choices, named)?,
        polynomial(z, choices, named)?,
        named[1],
    )
    .map(drop)
}

/// A polynomial that is never zero: its first term is a power of the last variable, which no other term can cancel.
fn polynomial(z: &Context, choices: &mut ByteChoices, variables: [Ast; 2]) -> Result<Ast> {
    let degree = choices.within(2, 4);
    let mut terms = vec![z.Z3_mk_mul(&vec![variables[1]; degree])?];
    for _ in 0..choices.within(1, 3) {
        let mut factors = vec![z.numeral(fraction(choices), z.Z3_mk_real_sort()?)?];
        factors.extend((0..choices.below(degree)).map(|_| variables[choices.below(2)]));
        terms.push(z.Z3_mk_mul(&factors)?);
    }
    z.Z3_mk_add(&terms)
}

/// Computes with rationals, infinitesimals, transcendental numbers and roots.
pub fn real_closed(z: &Context, choices: &mut ByteChoices) -> Result<()> {
    let mut numbers = Vec::new();
    let outcome = compute(z, choices, &mut numbers);
    numbers
        .into_iter()
        .try_for_each(|number| z.Z3_rcf_del(number))
        .and(outcome)
}

/// Adds each number that it makes to `numbers`, for the caller to free. Z3 gives zero as a null handle, which reads as
/// an error and so ends the inspection.
fn compute(z: &Context, choices: &mut ByteChoices, numbers: &mut Vec<Rcf>) -> Result<()> {
    for _ in 0..3 {
        numbers.push(z.Z3_rcf_mk_rational(&text(&fraction(choices)))?);
    }
    for make in [
        Context::Z3_rcf_mk_infinitesimal,
        Context::Z3_rcf_mk_pi,
        Context::Z3_rcf_mk_e,
    ] {
        if choices.below(3) == 1 {
            numbers.push(make(z)?);
        }
    }
    let simple = numbers.len();
    let mut roots = 0;
    for _ in 0..choices.within(2, 6) {
        let a = numbers[numbers.len() - 1];
        let b = numbers[choices.below(numbers.len())];
        let result = match choices.below(10) {
            0 => z.Z3_rcf_add(a, b)?,
            1 => z.Z3_rcf_sub(a, b)?,
            2 => z.Z3_rcf_mul(a, b)?,
            3 => z.Z3_rcf_div(a, b)?,
            4 => z.Z3_rcf_inv(a)?,
            5 => z.Z3_rcf_power(b, 2)?,
            _ if roots == MAX_ROOTS => z.Z3_rcf_neg(a)?,
            _ => {
                roots += 1;
                let mut coefficients = vec![b];
                coefficients.extend(
                    (0..choices.within(2, 4 - roots)).map(|_| numbers[choices.below(simple)]),
                );
                let mut found = vec![Rcf::ZERO; coefficients.len()];
                let count = z.Z3_rcf_mk_roots(&coefficients, &mut found)?;
                numbers.extend(
                    found
                        .into_iter()
                        .take(count as usize)
                        .filter(|&root| root != Rcf::ZERO),
                );
                continue;
            }
        };
        numbers.push(result);
        z.Z3_rcf_lt(result, b)?;
        z.Z3_rcf_eq(result, a)?;
    }
    let last = numbers[numbers.len() - 1];
    z.Z3_rcf_num_to_string(last, choices.coin(), choices.coin())?;
    z.Z3_rcf_num_to_decimal_string(last, choices.within(1, 12) as u32)?;
    let mut numerator = [Rcf::ZERO];
    let mut denominator = [Rcf::ZERO];
    z.Z3_rcf_get_numerator_denominator(last, &mut numerator, &mut denominator)?;
    numbers.extend([numerator[0], denominator[0]]);
    Ok(())
}
