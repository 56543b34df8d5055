//! Interpretations, in the two roles that they play: proving formulas satisfiable, and being shown wrong.

use super::propagate;
use crate::base::Profile;
use crate::smt::eval::{Evaluator, all, fill};
use crate::smt::{Head, Interpretation, Op, Program, Role, Table, TermId, Unspecified};
use rustc_hash::FxHashSet;

/// A whole interpretation that every conforming solver must admit. Where it came from does not matter: formulas
/// that are true under it are satisfiable.
pub struct Witness {
    pub interpretation: Interpretation,
    evaluator: Evaluator,
}

impl Witness {
    pub fn new(
        program: &Program,
        mut interpretation: Interpretation,
        profile: &Profile,
    ) -> Witness {
        let evaluator = Evaluator::for_solver(profile);
        let admitted = |table: &Table| table.values().all(|value| evaluator.in_alphabet(value));
        interpretation.symbols.retain(|_, table| admitted(table));
        // Solvers tie these two to other functions, so one solver's choice binds no other.
        let tied =
            |function: &Unspecified| matches!(function, Unspecified::Op(Op::Rem | Op::Power, ..));
        interpretation
            .unspecified
            .retain(|function, table| admitted(table) && !tied(function));
        interpretation.presumed.clear();
        fill(program, &mut interpretation);
        Witness {
            interpretation,
            evaluator,
        }
    }

    /// A witness made of a solver's model of these formulas. Models seldom say how they divide by zero, so where our
    /// own choices do not do, those that the formulas force come first.
    pub fn of_model(
        program: &Program,
        model: &Interpretation,
        formulas: &[TermId],
        profile: &Profile,
    ) -> Witness {
        let mut witness = Witness::new(program, model.clone(), profile);
        if witness.satisfies(program, formulas) == Some(false)
            && let Some(extended) = propagate::extend(
                program,
                &propagate::goals(formulas),
                profile,
                model.clone(),
                &mut 0,
            )
        {
            return Witness::new(program, extended.pinned, profile);
        }
        witness
    }

    /// See `Evaluator::spent`.
    pub fn spent(&self) -> usize {
        self.evaluator.spent()
    }

    pub fn truth(&mut self, program: &Program, formula: TermId) -> Option<bool> {
        self.evaluator
            .complete(program, &mut self.interpretation, formula)?
            .as_bool()
    }

    pub fn satisfies(&mut self, program: &Program, formulas: &[TermId]) -> Option<bool> {
        // The newest formula is the likeliest to be false.
        all(formulas
            .iter()
            .rev()
            .map(|&formula| self.truth(program, formula)))
    }

    /// Whether every call of a recursive function that the formulas make is closed and has a value. An endless
    /// definition can be a contradiction, even where no formula's truth depends on it.
    pub fn ends_recursion(&mut self, program: &Program, formulas: &[TermId]) -> bool {
        let (mut pending, mut seen) = (formulas.to_vec(), FxHashSet::default());
        while let Some(id) = pending.pop() {
            if !seen.insert(id) {
                continue;
            }
            pending.extend(&program[id].operands);
            if let Head::Symbol(symbol) = program[id].head
                && let Role::Defined {
                    body, recursive, ..
                } = program[symbol].role
            {
                if !recursive {
                    pending.push(body);
                } else if may_skip_a_call(program, body)
                    || self
                        .evaluator
                        .complete(program, &mut self.interpretation, id)
                        .is_none()
                {
                    return false;
                }
            }
        }
        true
    }
}

/// Whether a recursive body may have a value although a call that a solver unfolds in it has none. Only a branch that is
/// not taken hides a call from the solver too.
fn may_skip_a_call(program: &Program, body: TermId) -> bool {
    let (mut pending, mut seen) = (vec![(body, false)], FxHashSet::default());
    while let Some((id, optional)) = pending.pop() {
        if !seen.insert((id, optional)) {
            continue;
        }
        let term = &program[id];
        // How many of its first operands the evaluator can do without.
        let lazy = match term.head {
            Head::Symbol(symbol) => match program[symbol].role {
                Role::Defined {
                    recursive: true, ..
                } if optional => return true,
                Role::Defined { body, .. } => {
                    pending.push((body, optional));
                    usize::MAX
                }
                _ => usize::MAX,
            },
            Head::Op(Op::And | Op::Or | Op::Implies, _) | Head::Quantifier(_) | Head::Lambda(_) => {
                usize::MAX
            }
            Head::Op(Op::Ite, _) => 1,
            _ => 0,
        };
        pending.extend(
            term.operands
                .iter()
                .enumerate()
                .map(|(at, &operand)| (operand, optional || at < lazy)),
        );
    }
    false
}

/// The part of an interpretation that a solver is held to. Solvers do not promise to report how they divide by zero,
/// nor every member of a universe.
pub fn binding_part(interpretation: &Interpretation) -> Interpretation {
    Interpretation {
        symbols: interpretation.symbols.clone(),
        ..Interpretation::default()
    }
}
