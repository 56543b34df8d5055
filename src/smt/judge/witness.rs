//! Completes an interpretation to a witness, with which the judge proves formulas satisfiable.

use super::propagate;
use crate::base::Profile;
use crate::smt::eval::{Evaluator, all, fill};
use crate::smt::{Feature, Head, Interpretation, Op, Program, Role, Table, TermId, Unspecified};
use rustc_hash::FxHashSet;

/// A complete interpretation that every conforming solver must admit. It does not matter where it
/// came from: formulas that are true under it are satisfiable.
pub struct Witness {
    pub interpretation: Interpretation,
    evaluator: Evaluator,
    /// Whether the solver unfolds a recursive definition only at its calls, and does not take it for an axiom.
    unfolds_calls: bool,
}

impl Witness {
    /// Drops from the interpretation what this solver need not admit, and gives default values to
    /// what is missing.
    pub fn new(
        program: &Program,
        mut interpretation: Interpretation,
        profile: &Profile,
    ) -> Witness {
        let evaluator = Evaluator::for_solver(profile);
        let is_in_alphabet =
            |table: &Table| table.values().all(|value| evaluator.in_alphabet(value));
        interpretation
            .symbols
            .retain(|_, table| is_in_alphabet(table));
        // Solvers define `rem` and `^` through other functions, so one solver's choice binds no
        // other.
        let is_solver_defined =
            |function: &Unspecified| matches!(function, Unspecified::Op(Op::Rem | Op::Power, ..));
        interpretation
            .unspecified
            .retain(|function, table| is_in_alphabet(table) && !is_solver_defined(function));
        interpretation.presumed.clear();
        fill(program, &mut interpretation);
        Witness {
            interpretation,
            evaluator,
            unfolds_calls: profile.supports(Feature::Recursion),
        }
    }

    /// A witness made from a solver's model of these formulas. Models seldom say how they divide by
    /// zero. If Squall's own choices for that falsify a formula, the values that the formulas force
    /// are taken instead.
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

    /// The evaluation steps that it has taken: see `Evaluator::spent`.
    pub fn spent(&self) -> usize {
        self.evaluator.spent()
    }

    pub fn truth(&mut self, program: &Program, formula: TermId) -> Option<bool> {
        self.evaluator
            .complete(program, &mut self.interpretation, formula)?
            .as_bool()
    }

    /// Whether all the formulas are true; `None` if none is false but some are undetermined.
    pub fn satisfies(&mut self, program: &Program, formulas: &[TermId]) -> Option<bool> {
        // The newest formula is the likeliest to be false.
        all(formulas
            .iter()
            .rev()
            .map(|&formula| self.truth(program, formula)))
    }

    /// Whether the recursive definitions leave the formulas their truth. An endless definition can be a contradiction,
    /// even where no formula's truth depends on it.
    pub fn ends_recursion(&mut self, program: &Program, formulas: &[TermId]) -> bool {
        (self.unfolds_calls && self.ends_calls(program, formulas)) || program.recursion_ends()
    }

    /// Whether every call of a recursive function that the formulas make is closed and has a value.
    fn ends_calls(&mut self, program: &Program, formulas: &[TermId]) -> bool {
        let mut pending = formulas.to_vec();
        let mut seen = FxHashSet::default();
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

/// Whether the evaluator may give a recursive body a value without evaluating a recursive call that
/// a solver would unfold. A solver skips only the calls in a branch that is not taken.
fn may_skip_a_call(program: &Program, body: TermId) -> bool {
    let mut pending = vec![(body, false)];
    let mut seen = FxHashSet::default();
    while let Some((id, may_be_skipped)) = pending.pop() {
        if !seen.insert((id, may_be_skipped)) {
            continue;
        }
        let term = &program[id];
        // How many of its first operands the evaluator can do without.
        let skippable_operands = match term.head {
            Head::Symbol(symbol) => match program[symbol].role {
                Role::Defined {
                    recursive: true, ..
                } if may_be_skipped => return true,
                Role::Defined { body, .. } => {
                    pending.push((body, may_be_skipped));
                    usize::MAX
                }
                _ => usize::MAX,
            },
            Head::Op(Op::And | Op::Or | Op::Implies, _) | Head::Quantifier(_) | Head::Lambda(_) => {
                usize::MAX
            }
            Head::Op(Op::Ite | Op::Select, _) | Head::Extension(..) => 1,
            _ => 0,
        };
        pending.extend(
            term.operands
                .iter()
                .enumerate()
                .map(|(at, &operand)| (operand, may_be_skipped || at < skippable_operands)),
        );
    }
    false
}

/// The values of the symbols alone, which is the part of a model that a solver must get right.
/// Solvers do not promise to report how they divide by zero, nor every member of a universe.
pub fn symbols_only(interpretation: &Interpretation) -> Interpretation {
    Interpretation {
        symbols: interpretation.symbols.clone(),
        ..Interpretation::default()
    }
}
