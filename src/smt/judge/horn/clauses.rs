//! Takes Horn clauses apart, and makes free constants of their variables.

use crate::smt::judge::propagate::Goal;
use crate::smt::{Engine, HORN, Head, Op, Program, Role, Sort, SymbolId, TermId};
use rustc_hash::FxHashSet;

/// With shared terms, a short clause could have exponentially many literals.
const MAX_PARTS: usize = 100_000;

/// One clause. It is false exactly where its premises and constraints hold and its conclusion does not.
#[derive(Default)]
pub struct Clause {
    pub variables: Vec<SymbolId>,
    /// Applications of predicates.
    pub premises: Vec<TermId>,
    pub constraints: Vec<Goal>,
    /// An application of a predicate. A query has none.
    pub conclusion: Option<TermId>,
}

pub struct Clauses {
    /// The program, in which the clauses' variables are free. Its quantifiers over them have no meaning any more.
    pub program: Program,
    /// The formulas of the original program that the clauses come from.
    pub formulas: Vec<TermId>,
    pub all: Vec<Clause>,
    /// Whether free symbols stand only as premises and conclusions.
    pub are_pure: bool,
}

/// The predicate that a term applies.
pub fn predicate(program: &Program, id: TermId) -> Option<SymbolId> {
    match program[id].head {
        Head::Symbol(own) if program[own].role == Role::Free && program[own].sort == Sort::Bool => {
            Some(own)
        }
        _ => None,
    }
}

impl Clause {
    /// What holds in an instance that makes the clause false.
    pub fn violation(&self) -> impl Iterator<Item = Goal> {
        let goal = |truth| move |&formula: &TermId| Goal { formula, truth };
        let premises = self.premises.iter().map(goal(true));
        let conclusion = self.conclusion.iter().map(goal(false));
        premises
            .chain(self.constraints.iter().copied())
            .chain(conclusion)
    }

    fn of(program: &Program, formula: TermId, parts: &mut usize) -> Option<Clause> {
        let mut clause = Clause::default();
        let mut pending = vec![(formula, false)];
        while let Some((id, truth)) = pending.pop() {
            *parts = parts.checked_sub(1)?;
            let term = &program[id];
            let operands = term.operands.iter().copied().rev();
            match (&term.head, truth) {
                (Head::Quantifier(quantifier), _) if quantifier.universal != truth => {
                    clause.variables.extend(&quantifier.variables);
                    pending.push((term.operands[0], truth));
                }
                (Head::Op(Op::Not, _), _) => pending.push((term.operands[0], !truth)),
                (Head::Op(Op::And, _), true) | (Head::Op(Op::Or, _), false) => {
                    pending.extend(operands.map(|id| (id, truth)))
                }
                (Head::Op(Op::Implies, _), false) => pending.extend(
                    operands
                        .enumerate()
                        .map(|(from_end, id)| (id, from_end > 0)),
                ),
                (_, true) if predicate(program, id).is_some() => clause.premises.push(id),
                (_, false) if predicate(program, id).is_some() && clause.conclusion.is_none() => {
                    clause.conclusion = Some(id)
                }
                _ => clause.constraints.push(Goal { formula: id, truth }),
            }
        }
        // Two quantifiers over one variable would need a constant each.
        let mut seen = FxHashSet::default();
        clause
            .variables
            .iter()
            .all(|&own| seen.insert(own))
            .then_some(clause)
    }
}

impl Clauses {
    /// The clauses, if the program is in the logic `HORN`, or the formulas are quantified and have free symbols only as
    /// premises and conclusions.
    pub fn of(program: &Program, formulas: &[TermId]) -> Option<Clauses> {
        let is_declared = matches!(&program.setup.engine, Engine::ForLogic(name) if name == HORN);
        let is_quantifier = |&id: &TermId| matches!(program[id].head, Head::Quantifier(_));
        if !is_declared && !formulas.iter().any(is_quantifier) {
            return None;
        }
        let mut all = Vec::new();
        let mut parts = MAX_PARTS;
        let mut pending = Vec::from_iter(formulas.iter().copied().rev());
        while let Some(id) = pending.pop() {
            if program[id].op() == Some(Op::And) {
                parts = parts.checked_sub(program[id].operands.len())?;
                pending.extend(program[id].operands.iter().rev());
            } else {
                all.push(Clause::of(program, id, &mut parts)?);
            }
        }
        let atoms = || {
            all.iter()
                .flat_map(|own| own.premises.iter().chain(&own.conclusion))
        };
        let arguments = atoms().flat_map(|&atom| program[atom].operands.iter().copied());
        let constraints = all
            .iter()
            .flat_map(|own| &own.constraints)
            .map(|goal| goal.formula);
        let inner = program.needed(arguments.chain(constraints));
        let is_free = |&id: &TermId| matches!(program[id].head, Head::Symbol(own) if program[own].role == Role::Free);
        let has_relation = atoms().any(|&atom| !program[atom].operands.is_empty());
        let are_pure = !inner.iter().any(is_free);
        if !(is_declared || (are_pure && has_relation)) {
            return None;
        }
        let variables = FxHashSet::from_iter(all.iter().flat_map(|own| &own.variables));
        if inner.iter().any(|&id| binds_any(program, id, &variables)) {
            return None;
        }
        let mut opened = program.clone();
        for variable in &variables {
            opened.symbols[variable.0 as usize].role = Role::Free;
        }
        for term in &mut opened.terms {
            term.free.retain(|own| !variables.contains(&*own));
        }
        Some(Clauses {
            program: opened,
            formulas: formulas.into(),
            all,
            are_pure,
        })
    }
}

/// Whether the term, or the definition that it applies, binds one of the variables.
fn binds_any(program: &Program, id: TermId, variables: &FxHashSet<&SymbolId>) -> bool {
    let term = &program[id];
    let parameters = match term.head {
        Head::Symbol(own) if let Role::Defined { parameters, .. } = &program[own].role => {
            &parameters[..]
        }
        _ => &[],
    };
    let bound = (0..term.operands.len()).flat_map(|position| term.head.binds(position));
    bound.chain(parameters).any(|own| variables.contains(own))
}
