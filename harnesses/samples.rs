//! Builds a ground application of each SMT operator, with which a probe or a test tries a solver.

use crate::smt::extensions::Operator;
use crate::smt::{
    Format, Head, Op, Program, Role, Rounding, Sort, SymbolId, TermId, Ty, Value, boundary, rewrite,
};

/// A format whose circuits are small.
pub const TINY: Format = Format {
    exponent: 3,
    significand: 5,
};
/// The format of 32 bits, for solvers that have only the usual formats.
pub const SINGLE: Format = Format {
    exponent: 8,
    significand: 24,
};

/// Adds a ground application of `op`, whose operands differ from each other. Where any sort will do, it is `Int`.
pub fn sample(program: &mut Program, op: Op, format: Format) -> Option<TermId> {
    sample_over(program, op, format, Ty::Int)
}

/// Like `sample`, with `any` where any sort will do. It is `Ty::Int`, or `Ty::Bv` for a solver without integers.
pub fn sample_over(program: &mut Program, op: Op, format: Format, any: Ty) -> Option<TermId> {
    let Format {
        exponent,
        significand,
    } = format;
    let operands = (0..)
        .zip(op.info().operands)
        .map(|(position, &place)| match op {
            Op::FpFromParts => program.literal(Value::BitVec(
                [1, exponent, significand - 1][position as usize],
                1u8.into(),
            )),
            Op::SeqNth if position == 1 => program.literal(Value::Int(0.into())),
            _ => operand(program, place, position, format, any),
        });
    let operands: Vec<TermId> = operands.collect::<Option<_>>()?;
    let mut indices = match op {
        Op::Extract => [5, 2],
        Op::FpFromBits | Op::FpFromFp | Op::FpFromReal | Op::FpFromSbv | Op::FpFromUbv => {
            [exponent, significand]
        }
        _ => [3, 5],
    };
    indices[op.info().indices..].fill(0);
    let stated = if op == Op::SeqEmpty {
        Sort::seq(Sort::Int)
    } else if any == Ty::Bv {
        let bits = Sort::BitVec(exponent + significand);
        Sort::array(bits.clone(), bits)
    } else {
        Sort::array(Sort::Int, Sort::Int)
    };
    program.add(Head::Op(op, indices), &operands, Some(&stated))
}

/// A ground term for the operand at `position`, which has the type `place` in the operator's signature.
fn operand(
    program: &mut Program,
    place: Ty,
    position: u32,
    format: Format,
    any: Ty,
) -> Option<TermId> {
    let number = [6u32, 2, 1, 3][position as usize];
    let mut over = |op, place| {
        operand(program, place, position, format, any).and_then(|inner| program.apply(op, &[inner]))
    };
    let value = match place {
        Ty::Re => return over(Op::StrToRe, Ty::Str),
        Ty::Seq => return over(Op::SeqUnit, Ty::Int),
        Ty::Array => return sample_over(program, Op::ConstArray, format, any),
        Ty::Any | Ty::Index | Ty::Element => return operand(program, any, position, format, any),
        Ty::Bool => Value::Bool(position == 0),
        Ty::Real => Value::Real(num_bigint::BigInt::from(number).into()),
        Ty::Rm => Value::Rounding(Rounding::Up),
        Ty::Str => Value::String(vec![u32::from(b'7') + position]),
        Ty::Bv | Ty::AnyBv => {
            Value::BitVec(format.exponent + format.significand, (number * 35).into())
        }
        Ty::Fp => Value::float(format, (number * 3 + 48).into()),
        _ => Value::Int(number.into()),
    };
    program.literal(value)
}

/// Adds a ground application of an extension's operator over integers. Each `variant` has other boundary values as its
/// operands.
pub fn sample_extension(
    program: &mut Program,
    operator: Operator,
    variant: usize,
) -> Option<TermId> {
    let signature = operator.signature();
    let concrete = |pattern: &Sort| pattern.instantiate(&[Sort::Int, Sort::Int]);
    let declare = |pattern| program.declare(Vec::new(), concrete(pattern), Role::Bound);
    let parameters = Vec::from_iter(signature.parameters.iter().map(declare));
    let mut operands = Vec::new();
    for (position, sort) in signature.operands.iter().map(concrete).enumerate() {
        operands.push(if position == 0 && operator.takes_function() {
            function_body(program, &parameters, &sort)?
        } else {
            let values = boundary::values(program, &sort);
            let value = &values[(variant + 1) * (2 * position + 1) % values.len().min(11)];
            rewrite::value_term(program, &sort, value)?
        });
    }
    let head = Head::Extension(operator, parameters.into());
    program.add(head, &operands, Some(&concrete(&signature.result)))
}

/// An integer or a formula that depends on each parameter in another way, and is not injective.
fn function_body(program: &mut Program, parameters: &[SymbolId], sort: &Sort) -> Option<TermId> {
    let one = program.literal(Value::Int(1.into()))?;
    let first = program.add(Head::Symbol(parameters[0]), &[], None)?;
    let mut sum = program.apply(Op::Abs, &[first])?;
    for &parameter in &parameters[1..] {
        let next = program.add(Head::Symbol(parameter), &[], None)?;
        sum = program.apply(Op::Add, &[sum, sum, next])?;
    }
    program.apply(
        if *sort == Sort::Bool { Op::Le } else { Op::Add },
        &[sum, one],
    )
}
