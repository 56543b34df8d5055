//! Estimates the size of the circuits that bit-blasting makes, so that generators can keep tests cheap.

use crate::smt::{Op, Program, Sort};

/// About how large a circuit `op` becomes on this sort. An 8-bit multiplier counts 2, and what is cheaper nothing.
pub fn circuit_size(op: Op, sort: &Sort) -> u32 {
    use Op::*;
    let size = match sort {
        Sort::BitVec(width) => width.min(&256).pow(2) / 32,
        Sort::Float(format) => (format.exponent + format.significand).div_ceil(8),
        _ => 1,
    };
    size * match op {
        FpRem if !matches!(sort, Sort::Float(format) if format.exponent <= 3) => 100,
        FpRem | FpFma | FpToReal => 6,
        FpDiv | FpSqrt => 4,
        FpFromReal | FpAdd | FpSub | FpMul | FpRoundToIntegral | BvUdiv | BvUrem | BvSdiv
        | BvSrem | BvSmod => 2,
        FpFromFp | FpFromSbv | FpFromUbv | FpToUbv | FpToSbv | BvMul | BvUmulO | BvSmulO => 1,
        _ => 0,
    }
}

/// Whether a solver will have to build a circuit that takes more than a campaign's usual work.
pub fn has_large_circuit(program: &Program) -> bool {
    program.terms.iter().any(|term| {
        let mut sorts = term
            .operands
            .iter()
            .map(|&operand| &program[operand].sort)
            .chain([&term.sort]);
        let is_large = |sort: &Sort| {
            let size = term.op().map_or(0, |op| circuit_size(op, sort));
            size >= if matches!(sort, Sort::Float(_)) { 1 } else { 8 }
        };
        sorts.any(is_large)
    })
}
