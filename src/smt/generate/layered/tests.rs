//! Checks that the layered generator makes what its paper describes.

use super::{Division, bit_vectors, divides};
use crate::base::Entropy;
use crate::smt::generate::tests::{SEEDS, context, full_profile};
use crate::smt::logic::Logic;
use crate::smt::{Call, Head, Op, Program, Sort, Term, Theory};

fn programs(division: Division) -> Vec<Program> {
    let profile = full_profile();
    let with_seed = |seed| {
        let mut entropy = Entropy::new(seed);
        Vec::from_iter((0..100).map(|_| {
            entropy
                .draw(|c| bit_vectors(c, &context(&profile, None), division))
                .unwrap()
        }))
    };
    SEEDS.into_iter().flat_map(with_seed).collect()
}

#[test]
fn the_layers_hold_every_operator_coercions_wrapped_predicates_and_arrays() {
    let programs = programs(Division::Free);
    let any = |test: &dyn Fn(&Term, Vec<&Term>) -> bool| {
        programs.iter().any(|p| {
            p.terms
                .iter()
                .any(|term| test(term, term.operands.iter().map(|&id| &p[id]).collect()))
        })
    };
    let standard = Logic::named("QF_BV").unwrap();
    for &op in Op::ALL
        .iter()
        .filter(|op| op.info().theory == Theory::BitVectors && standard.allows(**op))
    {
        assert!(any(&|term, _| term.op() == Some(op)), "no {op:?}");
    }
    for coercion in [Op::Extract, Op::ZeroExtend, Op::SignExtend] {
        assert!(any(&|term, parts| term.op() == Some(Op::BvAdd)
            && parts.iter().any(|part| part.op() == Some(coercion))));
    }
    let is_bit =
        |term: &Term| matches!(term.head, Head::Literal(_)) && term.sort == Sort::BitVec(1);
    assert!(any(&|term, parts| term.op() == Some(Op::Ite)
        && parts[0].op() == Some(Op::BvUlt)
        && is_bit(parts[1])));
    assert!(any(
        &|term, parts| term.op() == Some(Op::Store) && parts[0].op() == Some(Op::Store)
    ));
    assert!(any(
        &|term, parts| term.op() == Some(Op::Select) && parts[1].op() == Some(Op::Select)
    ));
    assert!(any(
        &|term, parts| term.op() == Some(Op::Eq) && matches!(parts[0].sort, Sort::Array(_))
    ));
}

#[test]
fn there_is_one_root_and_no_division_or_wide_term_in_no_div() {
    for program in programs(Division::Absent) {
        assert!(matches!(
            program.calls[..],
            [Call::Assert { .. }, Call::Check { .. }]
        ));
        assert!(
            program
                .terms
                .iter()
                .all(|term| !term.op().is_some_and(divides) && term.sort.width() <= Some(16))
        );
    }
}

#[test]
fn guards_cover_every_divisor() {
    let mut divisions = 0;
    for program in programs(Division::Guarded) {
        let guards = program.calls[1..].iter().flat_map(Call::terms);
        let nonzero =
            Vec::from_iter(guards.map(|guard| program[program[guard].operands[0]].operands[0]));
        for division in program
            .terms
            .iter()
            .filter(|term| term.op().is_some_and(divides))
        {
            assert!(nonzero.contains(&division.operands[1]));
            divisions += 1;
        }
    }
    assert!(divisions > 100);
}
