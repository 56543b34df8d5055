//! Looks for the innermost term that the solver gets wrong, by asserting only that term's value.
//!
//! All operators above that term then go in one step. Other passes would have to remove each
//! together with a change to the literal that it is compared with.

use super::calls::with_calls;
use super::edit::witness_value;
use crate::base::{Gate, Kind};
use crate::smt::{Call, Head, Op, Program, Scopes, TermId, judge, rewrite};

/// A larger input is left to the passes that remove more for a test.
const MAX_TERMS: usize = 120;

pub fn innermost(gate: &mut dyn Gate<Program>) {
    let program = gate.best();
    let kind = gate.failure().kind;
    let Some(check) = gate
        .failure()
        .call
        .filter(|&call| program.calls.get(call).is_some_and(Call::is_check))
    else {
        return;
    };
    if !matches!(kind, Kind::WrongUnsat | Kind::WrongSat) {
        return;
    }
    let goals = program.goals(check);
    if program.terms.len() > MAX_TERMS {
        return;
    }
    let operator_count = |id: TermId| {
        program
            .needed([id])
            .into_iter()
            .filter(|&part| !program[part].operands.is_empty())
            .count()
    };
    let is_connective = |id: TermId| {
        matches!(
            program[id].op(),
            Some(Op::Not | Op::And | Op::Or | Op::Eq | Op::Distinct)
        )
    };
    let mut terms = program.needed(goals.iter().copied());
    terms.retain(|&id| {
        program[id].closed() && !program[id].operands.is_empty() && !is_connective(id)
    });
    terms.sort_by_cached_key(|&id| operator_count(id));
    // An assertion with one operator mostly just fixes a constant. If it is the wrong one, other
    // passes will isolate it.
    let is_pin = |id: TermId| goals.contains(&id) && operator_count(id) == 1;
    let candidates = terms
        .into_iter()
        .filter(|&id| !is_pin(id))
        .flat_map(|id| [(id, false), (id, true)]);
    gate.first(candidates, |&(term, by_equalities)| {
        check_of_value(
            &program,
            check,
            term,
            kind == Kind::WrongUnsat,
            by_equalities,
        )
    });
}

/// Tries the largest formula of the failing check alone, with the witness's values in place of all its constants. The
/// other formulas mostly only pin those.
pub fn ground(gate: &mut dyn Gate<Program>) {
    let program = gate.best();
    let is_answer = matches!(gate.failure().kind, Kind::WrongUnsat | Kind::WrongSat)
        && program.terms.len() <= 4 * MAX_TERMS;
    let Some(check) = gate
        .failure()
        .call
        .filter(|&call| is_answer && program.calls.get(call) == Some(&Call::check()))
    else {
        return;
    };
    let Some(largest) = program
        .goals(check)
        .into_iter()
        .max_by_key(|&goal| program.needed([goal]).len())
    else {
        return;
    };
    let mut edited = Program {
        calls: vec![Call::assert(largest), Call::check()],
        ..Program::clone(&program)
    };
    let is_constant = |&id: &TermId| {
        matches!(program[id].head, Head::Symbol(_)) && program[id].operands.is_empty()
    };
    let value = |id: TermId| {
        Some((
            id,
            rewrite::value_term(
                &mut edited,
                &program[id].sort,
                &witness_value(&program, id)?,
            )?,
        ))
    };
    let values = Vec::from_iter(
        program
            .needed([largest])
            .into_iter()
            .filter(is_constant)
            .filter_map(value),
    );
    if let Some(candidate) = rewrite::replace(&edited, &values) {
        gate.offer(&candidate);
    }
}

/// A program that checks that the term has its value under the witness or, unless `satisfiable`,
/// another value. The term's constants are fixed by equalities, or else by the formulas that do not
/// contain the term.
fn check_of_value(
    program: &Program,
    check: usize,
    term: TermId,
    satisfiable: bool,
    by_equalities: bool,
) -> Option<Program> {
    let mut edited = program.clone();
    let value = witness_value(program, term)?;
    let mut formulas = program.goals(check);
    if by_equalities {
        formulas = judge::pin(&mut edited, &[term], program.witness.as_ref()?, false);
    } else {
        let has_constant = |parts: &[TermId]| {
            parts
                .iter()
                .any(|&id| matches!(program[id].head, Head::Symbol(_)))
        };
        if !has_constant(&program.needed([term])) {
            return None;
        }
        formulas.retain(|&formula| !program.needed([formula]).contains(&term));
    }
    let value = rewrite::value_term(&mut edited, &program[term].sort, &value)?;
    formulas.push(edited.apply(
        if satisfiable { Op::Eq } else { Op::Distinct },
        &[term, value],
    )?);
    let incremental = Scopes::after(&program.calls[..check]).depth() > 0;
    let calls = match program.calls[check].clone() {
        Call::Check { assumptions, .. } if !assumptions.is_empty() => {
            vec![Call::Check {
                assumptions: formulas,
                core: false,
            }]
        }
        Call::Consequences { .. } => return None,
        last => formulas
            .into_iter()
            .map(Call::assert)
            .chain([last])
            .collect(),
    };
    Some(with_calls(
        &edited,
        incremental.then_some(Call::Push).into_iter().chain(calls),
    ))
}
