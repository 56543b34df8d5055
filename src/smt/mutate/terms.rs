//! Mutates terms, keeping their sorts. Afterwards, an assertion or assumption that has become false is negated.

use super::excerpt;
use crate::smt::generate::Builder;
use crate::smt::{Call, Head, Op, Operands, Program, Term, TermId, Value, rewrite};

/// For each term, whether it must stay as it is: in a recursive definition, a pattern, or a place for a literal.
fn frozen(program: &Program) -> Vec<bool> {
    let fixed = program.terms.iter().flat_map(|term| match term.head {
        Head::Quantifier(_) => &term.operands[1..],
        _ => &[],
    });
    let patterns = program.reachable(fixed.copied());
    let needs_literals = program.terms.iter().map(|term| {
        matches!(
            term.head,
            Head::Op(Op::ReRange | Op::Power, _) | Head::Opaque(_)
        )
    });
    needs_literals
        .zip(patterns)
        .zip(rewrite::axioms(program))
        .map(|((needs_literals, pattern), axiom)| needs_literals || pattern || axiom)
        .collect()
}

/// Replaces a few applications that pass `test` by what `change` makes of them. It may use their bound variables.
fn edit(
    mut builder: Builder,
    test: impl Fn(&Program, &Term) -> bool,
    mut change: impl FnMut(&mut Builder, TermId) -> Option<TermId>,
) -> Option<Program> {
    let program = &builder.program;
    let frozen = frozen(&builder.program);
    let used = builder.program.used();
    let open = |id: &TermId| {
        used[id.0 as usize] && !frozen[id.0 as usize] && !program[*id].operands.is_empty()
    };
    let targets: Vec<TermId> = program
        .term_ids()
        .filter(open)
        .filter(|&id| test(program, &program[id]))
        .collect();
    let mut pairs = Vec::new();
    for _ in 0..builder.choices.log_within(1..=6) {
        let target = *builder.choices.pick(&targets)?;
        let variables = builder.program[target].free.clone();
        builder.scope = variables
            .iter()
            .filter_map(|&variable| builder.call(variable, &[]))
            .collect();
        pairs.extend(change(&mut builder, target).map(|new| (target, new)));
    }
    builder.scope.clear();
    let child = builder.replaced(&pairs)?;
    restore_truth(builder, child)
}

/// Makes each of the child's assertions and assumptions true again that was true in the parent, which `parent` holds
/// and whose calls line up with the child's. `None` if one of them is now undetermined.
fn restore_truth(mut parent: Builder, mut child: Program) -> Option<Program> {
    let mut evaluator = crate::smt::eval::Evaluator::for_solver(parent.context.profile);
    let mut witness = child.witness.take()?;
    for index in 0..child.calls.len() {
        let count = match &child.calls[index] {
            Call::Assert { .. } => 1,
            call => call.assumptions().len(),
        };
        for (position, formula) in child.calls[index]
            .terms()
            .into_iter()
            .enumerate()
            .take(count)
        {
            let truth = evaluator
                .complete(&child, &mut witness, formula)
                .and_then(|value| value.as_bool());
            let before = parent.program.calls[index].terms()[position];
            if truth != Some(true) && parent.truth(before) == Some(true) {
                truth?;
                *child.calls[index].terms_mut()[position] = match &child[formula] {
                    negation if negation.op() == Some(Op::Not) => negation.operands[0],
                    _ => child.apply(Op::Not, &[formula])?,
                };
            }
        }
    }
    Some(Program {
        witness: Some(witness),
        ..child
    })
}

/// `term` with another operand at one of the places whose operand passes `test`.
fn with_operand(
    builder: &mut Builder,
    term: TermId,
    test: impl Fn(&Term) -> bool,
    make: impl FnOnce(&mut Builder, TermId) -> Option<TermId>,
) -> Option<TermId> {
    let Term {
        head,
        mut operands,
        sort,
        ..
    } = builder.program[term].clone();
    // Past its body, a quantifier has patterns.
    let count = if matches!(head, Head::Quantifier(_)) {
        1
    } else {
        operands.len()
    };
    let places =
        Vec::from_iter((0..count).filter(|&place| test(&builder.program[operands[place]])));
    let place = *builder.choices.pick(&places)?;
    operands[place] = make(builder, operands[place])?;
    builder.add(head, &operands, Some(&sort))
}

fn binds_nothing(_: &Program, term: &Term) -> bool {
    !matches!(
        term.head,
        Head::Quantifier(_) | Head::Match(_) | Head::Lambda(_)
    )
}

/// Another operator or function, on the same operands as far as they fit.
pub fn operator(builder: Builder, _: &Program) -> Option<Program> {
    edit(
        builder,
        |_, term| !matches!(term.head, Head::Match(_)),
        |builder, target| {
            let Term {
                head,
                operands,
                sort,
                ..
            } = builder.program[target].clone();
            let Head::Quantifier(mut quantifier) = head else {
                return builder.compound(&sort, &operands, 0);
            };
            std::sync::Arc::make_mut(&mut quantifier).universal ^= true;
            builder.add(Head::Quantifier(quantifier), &operands, None)
        },
    )
}

/// An operand becomes a random term of its sort.
pub fn operand(builder: Builder, _: &Program) -> Option<Program> {
    edit(builder, binds_nothing, |builder, target| {
        with_operand(
            builder,
            target,
            |_| true,
            |builder, old| {
                let depth = builder.choices.below(2);
                builder.term(&builder.sort_of(old), depth)
            },
        )
    })
}

/// A literal becomes its neighbour, or a new one.
pub fn constant(builder: Builder, _: &Program) -> Option<Program> {
    let is_literal = |term: &Term| matches!(term.head, Head::Literal(_));
    let has_literal = |program: &Program, term: &Term| {
        term.operands
            .iter()
            .any(|&operand| is_literal(&program[operand]))
    };
    edit(builder, has_literal, |builder, target| {
        with_operand(builder, target, is_literal, |builder, old| {
            let step = num_bigint::BigInt::from(builder.choices.one_of([1, -1]));
            match builder.value(old).filter(|_| builder.choices.coin()) {
                Some(Value::Int(number)) => builder.literal(Value::Int(number + step)),
                Some(Value::Real(number)) => builder.literal(Value::Real(number + step)),
                Some(Value::BitVec(width, mut bits)) => {
                    let bit = builder.choices.below(width as usize) as u64;
                    bits.set_bit(bit, !bits.bit(bit));
                    builder.literal(Value::BitVec(width, bits))
                }
                _ => builder.constant(&builder.sort_of(old)),
            }
        })
    })
}

/// An operand becomes a larger term that contains it.
pub fn grow(builder: Builder, _: &Program) -> Option<Program> {
    edit(
        builder,
        |_, _| true,
        |builder, target| {
            with_operand(
                builder,
                target,
                |_| true,
                |builder, old| {
                    // By way of another sort, at times: `x` may become `(str.len (str.from_int x))`.
                    let other_sort = builder.data_sort();
                    let inner = builder
                        .choices
                        .chance(0.3)
                        .then(|| builder.compound(&other_sort, &[old], 0))
                        .flatten();
                    builder.compound(&builder.sort_of(old), &[inner.unwrap_or(old)], 1)
                },
            )
        },
    )
}

/// A term is replaced by one of its operands.
pub fn hoist(builder: Builder, _: &Program) -> Option<Program> {
    edit(builder, binds_nothing, |builder, target| {
        let term = &builder.program[target];
        let alike = Vec::from_iter(
            term.operands
                .iter()
                .copied()
                .filter(|&operand| builder.program[operand].sort == term.sort),
        );
        builder.choices.pick(&alike).copied()
    })
}

/// Copies formulas of the donor, with the parent's variables where the sorts agree. It asserts them, or uses their
/// parts as operands.
pub fn splice(mut builder: Builder, donor: &Program) -> Option<Program> {
    let budget = builder.choices.log_within(8..=80);
    let first = builder.program.terms.len();
    let own_variables = builder.variables();
    let sample = excerpt::sample(donor, builder.choices, budget);
    let formulas = builder.import(donor, &sample)?;
    let mut pairs = Vec::new();
    for copied in builder
        .variables()
        .into_iter()
        .filter(|copied| copied.0 as usize >= first)
    {
        let alike = Vec::from_iter(
            own_variables
                .iter()
                .filter(|&&own| builder.program[own].sort == builder.program[copied].sort),
        );
        pairs.extend(builder.choices.pick(&alike).map(|&&own| (copied, own)));
    }
    let formulas = substitute(&mut builder, &formulas, &pairs)?;
    if builder.choices.coin() {
        let checks = Vec::from_iter(
            (0..builder.program.calls.len())
                .filter(|&index| builder.program.calls[index].is_check()),
        );
        let before = *builder.choices.pick(&checks)?;
        let assertions = Vec::from_iter(
            formulas
                .into_iter()
                .filter_map(|formula| builder.with_truth(formula, true))
                .map(Call::assert),
        );
        builder.program.calls.splice(before..before, assertions);
        return Some(builder.into_program());
    }
    let mut parts = builder.program.needed(formulas);
    parts.retain(|&part| builder.program[part].closed());
    let sorts = Vec::from_iter(parts.iter().map(|&part| builder.sort_of(part)));
    edit(builder, binds_nothing, |builder, target| {
        with_operand(
            builder,
            target,
            |operand| sorts.contains(&operand.sort),
            |builder, old| {
                let alike = Vec::from_iter(
                    parts
                        .iter()
                        .filter(|&&part| builder.program[part].sort == builder.program[old].sort),
                );
                builder.choices.pick(&alike).map(|&&part| part)
            },
        )
    })
}

/// `roots` with each pair's second term for its first, which is a free constant. Definitions stay as they are.
pub fn substitute(
    builder: &mut Builder,
    roots: &[TermId],
    pairs: &[(TermId, TermId)],
) -> Option<Vec<TermId>> {
    let mut image: Vec<TermId> = builder.program.term_ids().collect();
    pairs
        .iter()
        .for_each(|&(old, new)| image[old.0 as usize] = new);
    for id in builder.program.needed(roots.iter().copied()) {
        let term = &builder.program[id];
        let operands: Operands = term
            .operands
            .iter()
            .map(|operand| image[operand.0 as usize])
            .collect();
        if operands != term.operands {
            image[id.0 as usize] =
                builder.add(term.head.clone(), &operands, Some(&term.sort.clone()))?;
        }
    }
    Some(roots.iter().map(|root| image[root.0 as usize]).collect())
}
