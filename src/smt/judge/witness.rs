//! Interpretations, in the two roles that they play: proving formulas satisfiable, and being shown wrong.

use crate::base::Profile;
use crate::smt::eval::{Evaluator, all, fill};
use crate::smt::{Interpretation, Op, Program, Table, TermId, Unspecified};

/// A whole interpretation that every conforming solver must admit. Where it came from does not matter: formulas
/// that are true under it are satisfiable.
pub struct Witness {
    pub interpretation: Interpretation,
    evaluator: Evaluator,
}

impl Witness {
    pub fn new(program: &Program, mut interpretation: Interpretation, profile: &Profile) -> Witness {
        let evaluator = Evaluator::for_solver(profile);
        let admitted = |table: &Table| table.values().all(|value| evaluator.in_alphabet(value));
        interpretation.symbols.retain(|_, table| admitted(table));
        // Solvers tie these two to other functions, so one solver's choice binds no other.
        let tied = |function: &Unspecified| matches!(function, Unspecified::Op(Op::Rem | Op::Power, ..));
        interpretation.unspecified.retain(|function, table| admitted(table) && !tied(function));
        fill(program, &mut interpretation);
        Witness { interpretation, evaluator }
    }

    pub fn truth(&mut self, program: &Program, formula: TermId) -> Option<bool> {
        self.evaluator.complete(program, &mut self.interpretation, formula)?.as_bool()
    }

    pub fn satisfies(&mut self, program: &Program, formulas: &[TermId]) -> Option<bool> {
        // The newest formula is the likeliest to be false.
        all(formulas.iter().rev().map(|&formula| self.truth(program, formula)))
    }
}

/// The part of an interpretation that a solver is held to. Solvers do not promise to report how they divide by zero,
/// nor every member of a universe.
pub fn binding_part(interpretation: &Interpretation) -> Interpretation {
    Interpretation { symbols: interpretation.symbols.clone(), ..Interpretation::default() }
}
