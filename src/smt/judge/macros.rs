//! Reads axioms such as `(forall ((x Int)) (= (f x) (+ x c)))` as definitions. No table is a model of one, but the
//! formulas have a model if the others have one with `f` so defined.

use super::{Found, Judge, search};
use crate::smt::{Head, Op, Program, Role, SymbolId, TermId};

/// Only this many of the quantified formulas are examined, since each costs a walk over its terms.
const MAX_AXIOMS: usize = 64;

/// The function that a formula defines, with its parameters and its body.
fn definition(program: &Program, formula: TermId) -> Option<(SymbolId, Vec<SymbolId>, TermId)> {
    let Head::Quantifier(quantifier) = &program[formula].head else {
        return None;
    };
    let equation = &program[program[formula].operands[0]];
    let (true, Some(Op::Eq), &[left, right]) =
        (quantifier.universal, equation.op(), &equation.operands[..])
    else {
        return None;
    };
    let symbol = |id: TermId| match program[id].head {
        Head::Symbol(own) => Some(own),
        _ => None,
    };
    [(left, right), (right, left)]
        .into_iter()
        .find_map(|(call, body)| {
            let function = symbol(call).filter(|&own| program[own].role == Role::Free)?;
            let parameters: Vec<_> = program[call]
                .operands
                .iter()
                .map(|&id| symbol(id))
                .collect::<Option<_>>()?;
            let takes_each_variable = parameters.len() == quantifier.variables.len()
                && quantifier
                    .variables
                    .iter()
                    .all(|own| parameters.contains(own));
            let is_circular = || {
                program
                    .needed([body])
                    .into_iter()
                    .any(|id| symbol(id) == Some(function))
            };
            (takes_each_variable && !is_circular()).then_some((function, parameters, body))
        })
}

impl Judge<'_> {
    /// Searches with the axioms among the formulas as definitions. A model has no values for what they define.
    pub(super) fn search_with_macros(&mut self, formulas: &[TermId], effort: usize) -> Found {
        let is_quantifier = |id: &TermId| matches!(self.program[*id].head, Head::Quantifier(_));
        let axioms = Vec::from_iter(
            formulas
                .iter()
                .copied()
                .filter(is_quantifier)
                .take(MAX_AXIOMS),
        );
        if axioms
            .iter()
            .all(|&axiom| definition(&self.program, axiom).is_none())
        {
            return Found::Nothing;
        }
        let mut program = self.program.as_ref().clone();
        let mut others = formulas.to_vec();
        for axiom in axioms {
            if let Some((function, parameters, body)) = definition(&program, axiom) {
                program.symbols[function.0 as usize].role = Role::Defined {
                    parameters,
                    body,
                    recursive: false,
                };
                others.retain(|&formula| formula != axiom);
            }
        }
        // The axioms that are dropped may be the only formulas with a call that does not end.
        if !program.recursion_ends() {
            return Found::Nothing;
        }
        search::search_counting(
            &program,
            &others,
            self.profile,
            effort,
            &mut self.search_steps,
        )
    }
}
