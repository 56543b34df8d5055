//! Arithmetic on algebraic numbers, polynomials and real closed fields. No limit bounds it, so degrees stay small.

use crate::base::ByteChoices as Dice;
use crate::harnesses::z3::api::{Ast, Context, Rcf, Result, text};

/// Each root multiplies the degree of what follows.
const MOST_ROOTS: usize = 2;

fn fraction(dice: &mut Dice) -> String {
    format!(
        "{}{}/{}",
        if dice.below(3) == 2 { "-" } else { "" },
        dice.within(1, 12),
        dice.within(1, 3)
    )
}

pub fn algebraic(z: &Context, dice: &mut Dice) -> Result<()> {
    let real = z.Z3_mk_real_sort()?;
    let bound = [z.Z3_mk_bound(0, real)?, z.Z3_mk_bound(1, real)?];
    let mut numbers = vec![z.numeral(dice.within(2, 7), real)?];
    numbers.push(z.Z3_algebraic_root(numbers[0], 2)?);
    let at = numbers[dice.below(2)];
    let factors = [
        polynomial(z, dice, bound)?,
        polynomial(z, dice, [bound[0], bound[0]])?,
    ];
    numbers.extend(
        z.items(z.Z3_algebraic_roots(factors[0], &mut [at])?)?
            .first(),
    );
    let product = z.Z3_mk_mul(&[factors[1], polynomial(z, dice, [bound[0], bound[0]])?])?;
    numbers.extend(z.items(z.Z3_algebraic_roots(product, &mut [])?)?.first());
    for _ in 0..dice.within(1, 4) {
        let (a, b) = (numbers[dice.below(numbers.len())], numbers[dice.below(2)]);
        let operations = [
            Context::Z3_algebraic_add,
            Context::Z3_algebraic_sub,
            Context::Z3_algebraic_mul,
            Context::Z3_algebraic_div,
        ];
        let result = match operations.get(dice.below(5)) {
            Some(operation) => operation(z, a, b)?,
            None => z.Z3_algebraic_power(a, dice.within(2, 3) as u32)?,
        };
        z.Z3_algebraic_lt(result, a)?;
        z.Z3_algebraic_eq(result, a)?;
        z.Z3_algebraic_eval(factors[0], &mut [b, a])?;
        z.Z3_get_numeral_decimal_string(result, dice.within(1, 30) as u32)?;
        if z.Z3_is_algebraic_number(result)? {
            z.Z3_get_algebraic_number_lower(result, 5)?;
            z.Z3_get_algebraic_number_upper(result, 5)?;
            let _ = z.Z3_algebraic_get_poly(result);
        }
    }
    let named = [z.constant("x", real)?, z.constant("y", real)?];
    z.Z3_polynomial_subresultants(
        polynomial(z, dice, named)?,
        polynomial(z, dice, named)?,
        named[1],
    )
    .map(drop)
}

/// Its first term is a power of the last variable, and no other term can cancel it.
fn polynomial(z: &Context, dice: &mut Dice, variables: [Ast; 2]) -> Result<Ast> {
    let degree = dice.within(2, 4);
    let mut terms = vec![z.Z3_mk_mul(&vec![variables[1]; degree])?];
    for _ in 0..dice.within(1, 3) {
        let mut factors = vec![z.numeral(fraction(dice), z.Z3_mk_real_sort()?)?];
        factors.extend((0..dice.below(degree)).map(|_| variables[dice.below(2)]));
        terms.push(z.Z3_mk_mul(&factors)?);
    }
    z.Z3_mk_add(&terms)
}

pub fn real_closed(z: &Context, dice: &mut Dice) -> Result<()> {
    let mut numbers = Vec::new();
    let outcome = compute(z, dice, &mut numbers);
    numbers
        .into_iter()
        .try_for_each(|number| z.Z3_rcf_del(number))
        .and(outcome)
}

/// Zero is a null handle, which reads as an error and so ends the inspection.
fn compute(z: &Context, dice: &mut Dice, numbers: &mut Vec<Rcf>) -> Result<()> {
    for _ in 0..3 {
        numbers.push(z.Z3_rcf_mk_rational(&text(&fraction(dice)))?);
    }
    for make in [
        Context::Z3_rcf_mk_infinitesimal,
        Context::Z3_rcf_mk_pi,
        Context::Z3_rcf_mk_e,
    ] {
        if dice.below(3) == 1 {
            numbers.push(make(z)?);
        }
    }
    let (simple, mut roots) = (numbers.len(), 0);
    for _ in 0..dice.within(2, 6) {
        let (a, b) = (
            numbers[numbers.len() - 1],
            numbers[dice.below(numbers.len())],
        );
        let result = match dice.below(10) {
            0 => z.Z3_rcf_add(a, b)?,
            1 => z.Z3_rcf_sub(a, b)?,
            2 => z.Z3_rcf_mul(a, b)?,
            3 => z.Z3_rcf_div(a, b)?,
            4 => z.Z3_rcf_inv(a)?,
            5 => z.Z3_rcf_power(b, 2)?,
            _ if roots == MOST_ROOTS => z.Z3_rcf_neg(a)?,
            _ => {
                roots += 1;
                let mut coefficients = vec![b];
                coefficients
                    .extend((0..dice.within(2, 4 - roots)).map(|_| numbers[dice.below(simple)]));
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
    z.Z3_rcf_num_to_string(last, dice.coin(), dice.coin())?;
    z.Z3_rcf_num_to_decimal_string(last, dice.within(1, 12) as u32)?;
    let (mut numerator, mut denominator) = ([Rcf::ZERO], [Rcf::ZERO]);
    z.Z3_rcf_get_numerator_denominator(last, &mut numerator, &mut denominator)?;
    numbers.extend([numerator[0], denominator[0]]);
    Ok(())
}
