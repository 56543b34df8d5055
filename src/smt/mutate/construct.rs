//! BanditFuzz's mutation for any program: a chosen operator takes the place of another of the same sort.
//!
//! The paper grows a new subtree where the operator needs one more operand. Here that operand is one of the program's
//! own terms, so that the mutant stays among its parent's sorts and symbols.

use crate::base::Choices;
use crate::smt::signature::determined;
use crate::smt::{Head, Op, Program, Sort, TermId, Ty, rewrite};

/// How many terms are tried as the place of the operator.
const MAX_PLACES: usize = 32;

/// Puts `op` in place of another operator, and gives that one too. `None` if no place was found.
pub fn insert(program: &Program, op: Op, choices: &mut Choices) -> Option<(Program, Op)> {
    let axioms = rewrite::axioms(program);
    let mut places = Vec::from_iter(program.term_ids().filter_map(|id| {
        let old = program[id].op()?;
        (old.info().name != op.info().name && !axioms[id.0 as usize]).then_some((id, old))
    }));
    let head = Head::Op(op, [[0, 0], [1, 0], [1, 3]][op.info().indices]);
    for _ in 0..places.len().min(MAX_PLACES) {
        let (id, old) = places.swap_remove(choices.below(places.len()));
        let term = &program[id];
        // The sort variable of the signature is the sort of the result or of an operand.
        let operand_sorts = term.operands.iter().map(|&operand| &program[operand].sort);
        let fitting = operand_sorts
            .take(2)
            .chain([&term.sort])
            .find_map(|variable| {
                let operands = operands(program, id, op, variable, choices)?;
                let made = program.make(head.clone(), &operands, Some(&term.sort))?;
                (made.sort == term.sort).then_some(operands)
            });
        if let Some(operands) = fitting {
            let mut edited = program.clone();
            let new = edited.add(head, &operands, Some(&term.sort))?;
            return Some((rewrite::replace(&edited, &[(id, new)])?, old));
        }
    }
    None
}

/// Operands for `op` in place of the term `id`: that term's own as far as they fit, and else earlier terms.
fn operands(
    program: &Program,
    id: TermId,
    op: Op,
    variable: &Sort,
    choices: &mut Choices,
) -> Option<Vec<TermId>> {
    let info = op.info();
    let mut spare = program[id].operands.to_vec();
    let mut operands = Vec::new();
    for &place in info.operands {
        let place = if place == Ty::AnyBv { Ty::Bv } else { place };
        let sort = determined(place, Some(variable))?;
        let fits = |other: &TermId| program[*other].sort == sort;
        operands.push(match spare.iter().position(fits) {
            Some(position) => spare.remove(position),
            None => {
                let earlier = (0..id.0).map(TermId).filter(fits);
                *choices.pick(&Vec::from_iter(
                    earlier.filter(|&other| program[other].closed()),
                ))?
            }
        });
    }
    if let (true, Some(&last)) = (info.variadic, operands.last()) {
        spare.retain(|&other| program[other].sort == program[last].sort);
        operands.extend(spare);
    }
    Some(operands)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::{Entropy, Family};
    use crate::smt::Smt;
    use crate::testing::parse;

    #[test]
    fn the_operator_takes_the_operands_that_fit_even_under_a_quantifier() {
        let program = parse::<Smt>(
            "(declare-fun f (Int) Int)(declare-const x Int)(assert (forall ((y Int)) (> (f (+ x y 2)) 0)))",
        );
        let mutant = |op| {
            let (mutant, old) = Entropy::new(1).draw(|choices| insert(&program, op, choices))?;
            Some((Smt::print(&mutant), old))
        };
        for (op, text, old) in [
            (Op::Mul, "(f (* x y 2))", Op::Add),
            (Op::Abs, "(f (abs x))", Op::Add),
            (Op::Le, "(<= (f (+ x y 2)) 0)", Op::Gt),
        ] {
            let (printed, removed) = mutant(op).unwrap();
            assert!(printed.contains(text) && removed == old, "{printed}");
        }
        assert_eq!(mutant(Op::BvAdd), None);
    }
}
