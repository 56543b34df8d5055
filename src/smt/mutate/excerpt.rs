//! Cuts a large program down to one that is cheap to run.

use crate::base::Choices;
use crate::smt::eval::Evaluator;
use crate::smt::{Call, Head, Op, Program, Role, Scopes, Sort, TermId, rewrite};

/// For each term, its size as a tree with definitions written out. That is at least the number of terms that it needs.
fn sizes(program: &Program) -> Vec<usize> {
    let mut sizes: Vec<usize> = Vec::with_capacity(program.terms.len());
    for term in &program.terms {
        let body = match term.head {
            Head::Symbol(symbol) if let Role::Defined { body, .. } = program[symbol].role => {
                Some(body)
            }
            _ => None,
        };
        let parts = term
            .operands
            .iter()
            .chain(&body)
            .filter_map(|part| sizes.get(part.0 as usize));
        sizes.push(parts.fold(1, |sum: usize, size| sum.saturating_add(*size)));
    }
    sizes
}

/// Closed formulas of `program`, with about `budget` terms in all. They stand near each other, so they tend to share
/// variables.
pub fn sample(program: &Program, choices: &mut Choices, budget: usize) -> Vec<TermId> {
    let sizes = sizes(program);
    let formulas = program
        .term_ids()
        .filter(|&term| program[term].sort == Sort::Bool && program[term].closed());
    let formulas: Vec<TermId> = formulas
        .filter(|term| sizes[term.0 as usize] <= budget)
        .collect();
    let mut left = budget;
    let mut next = choices.below(formulas.len());
    let stride = choices.log_within(1..=16);
    let mut sample = Vec::new();
    while let Some(&formula) = formulas.get(next % formulas.len().max(1))
        && sample.len() < formulas.len().min(64)
        && let Some(rest) = left.checked_sub(sizes[formula.0 as usize])
    {
        sample.push(formula);
        (left, next) = (rest, next + choices.within(1..=stride));
    }
    sample
}

/// One check of some of the program's formulas, each negated if it is false under the witness.
pub fn formulas(program: &Program, choices: &mut Choices) -> Option<Program> {
    let budget = choices.log_within(60..=super::MAX_TERMS / 2);
    let mut excerpt = Program {
        setup: program.setup.clone(),
        ..Program::default()
    };
    let formulas = rewrite::import(&mut excerpt, program, &sample(program, choices, budget))?;
    let mut evaluator = Evaluator::default();
    let mut witness = excerpt.witness.take().unwrap_or_default();
    for formula in formulas {
        let truth = evaluator
            .complete(&excerpt, &mut witness, formula)
            .and_then(|value| value.as_bool());
        let formula = if truth == Some(false) {
            excerpt.apply(Op::Not, &[formula])?
        } else {
            formula
        };
        excerpt.calls.push(Call::assert(formula));
    }
    excerpt.calls.push(Call::check());
    (excerpt.calls.len() > 1).then_some(Program {
        witness: Some(witness),
        ..excerpt
    })
}

/// A stretch of the program's calls, after the latest of the assertions that are in force where it starts.
pub fn calls(program: &Program, choices: &mut Choices) -> Program {
    let start = choices.below(program.calls.len());
    let scopes = Scopes::after(&program.calls[..start]);
    let kept = &scopes.active[scopes.active.len().saturating_sub(super::MAX_CALLS / 4)..];
    let mut calls: Vec<Call> = kept
        .iter()
        .map(|&index| program.calls[index].clone())
        .collect();
    let mut checks = 0;
    let mut own = Scopes::default();
    for call in program.calls[start..].iter().take(super::MAX_CALLS / 4) {
        checks += usize::from(call.is_check());
        // A pop of a scope from before the start would have dropped some of those assertions.
        if checks > super::MAX_CHECKS / 3 || !own.step(0, call) {
            break;
        }
        calls.push(call.clone());
    }
    calls.extend((checks == 0).then(Call::check));
    rewrite::compact(&Program {
        calls,
        ..program.clone()
    })
}
