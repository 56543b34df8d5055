//! A `Program` is one whole SMT test, and `Scopes` follows what is in force as its calls are made.

use super::extensions::Spelling;
use super::{Call, Head, Interpretation, Role, Setup, SortDecl, Symbol, SymbolId, Term, TermId};
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};
use std::ops::Index;

/// In a larger program, `Program::needed` touches only the terms that it gives. Else many small checks would take
/// quadratic time.
const MAX_TERMS_TO_SCAN: usize = 1024;

/// One test. Its declarations hold for every call, whatever the call's scope.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Program {
    pub setup: Setup,
    pub sorts: Vec<SortDecl>,
    pub symbols: Vec<Symbol>,
    /// All terms, each after its operands. `Program::add` adds one.
    pub terms: Vec<Term>,
    pub calls: Vec<Call>,
    /// A check is known to be satisfiable when all that it asserts and assumes is true under the witness.
    pub witness: Option<Interpretation>,
    /// The names that its text has for what solvers name differently.
    pub spelling: Spelling,
}

impl Index<TermId> for Program {
    type Output = Term;

    fn index(&self, id: TermId) -> &Term {
        &self.terms[id.0 as usize]
    }
}

impl Index<SymbolId> for Program {
    type Output = Symbol;

    fn index(&self, id: SymbolId) -> &Symbol {
        &self.symbols[id.0 as usize]
    }
}

impl Program {
    pub fn has_recursion(&self) -> bool {
        self.symbols.iter().any(|symbol| {
            matches!(
                symbol.role,
                Role::Defined {
                    recursive: true,
                    ..
                }
            )
        })
    }

    pub fn term_ids(&self) -> impl DoubleEndedIterator<Item = TermId> + use<> {
        (0..self.terms.len() as u32).map(TermId)
    }

    pub fn symbol_ids(&self) -> impl DoubleEndedIterator<Item = SymbolId> + use<> {
        (0..self.symbols.len() as u32).map(SymbolId)
    }

    /// The body of each definition.
    pub fn bodies(&self) -> impl Iterator<Item = TermId> {
        self.symbols.iter().filter_map(|symbol| match symbol.role {
            Role::Defined { body, .. } => Some(body),
            _ => None,
        })
    }

    /// For each term, its depth. That of a leaf is 1.
    pub fn depths(&self) -> Vec<usize> {
        let mut depths = Vec::<usize>::with_capacity(self.terms.len());
        for term in &self.terms {
            depths.push(
                1 + term
                    .operands
                    .iter()
                    .map(|operand| depths[operand.0 as usize])
                    .max()
                    .unwrap_or(0),
            );
        }
        depths
    }

    /// For each term, whether `roots` need it, through operands and the bodies of definitions.
    pub fn reachable(&self, roots: impl IntoIterator<Item = TermId>) -> Vec<bool> {
        let mut reached = vec![false; self.terms.len()];
        self.visit(roots, |id| {
            !std::mem::replace(&mut reached[id.0 as usize], true)
        });
        reached
    }

    /// Shows `is_new` each term that `roots` need, and goes on below those for which it is true.
    fn visit(
        &self,
        roots: impl IntoIterator<Item = TermId>,
        mut is_new: impl FnMut(TermId) -> bool,
    ) {
        let mut pending: Vec<TermId> = roots.into_iter().collect();
        while let Some(id) = pending.pop() {
            if !is_new(id) {
                continue;
            }
            pending.extend(&self[id].operands);
            if let Head::Symbol(symbol) = self[id].head
                && let Role::Defined { body, .. } = self[symbol].role
            {
                pending.push(body);
            }
        }
    }

    /// The terms that `roots` need, children first.
    pub fn needed(&self, roots: impl IntoIterator<Item = TermId>) -> Vec<TermId> {
        if self.terms.len() <= MAX_TERMS_TO_SCAN {
            let reached = self.reachable(roots);
            return self
                .term_ids()
                .filter(|id| reached[id.0 as usize])
                .collect();
        }
        let mut reached = FxHashSet::default();
        self.visit(roots, |id| reached.insert(id));
        let mut needed = Vec::from_iter(reached);
        needed.sort_unstable();
        needed
    }

    /// For each term, whether a call needs it.
    pub fn used(&self) -> Vec<bool> {
        self.reachable(self.calls.iter().flat_map(Call::terms))
    }

    /// All that the check at this call asserts and assumes.
    pub fn goals(&self, call: usize) -> Vec<TermId> {
        let scopes = Scopes::after(&self.calls[..call.min(self.calls.len())]);
        let assumptions = self
            .calls
            .get(call)
            .into_iter()
            .flat_map(Call::assumptions)
            .copied();
        scopes.assertions(&self.calls).chain(assumptions).collect()
    }
}

/// Follows a program's calls, and knows which assertions, objectives and soft assertions are in force.
#[derive(Clone, Debug, Default)]
pub struct Scopes {
    /// The indices of the calls whose assertions, objectives and soft assertions are in force.
    pub active: Vec<usize>,
    /// For each open scope, the length that `active` had when it was opened.
    marks: Vec<usize>,
}

impl Scopes {
    /// What is in force after the first calls of a program.
    pub fn after(calls: &[Call]) -> Scopes {
        let mut scopes = Scopes::default();
        for (index, call) in calls.iter().enumerate() {
            scopes.step(index, call);
        }
        scopes
    }

    pub fn depth(&self) -> usize {
        self.marks.len()
    }

    /// Takes in call number `index`. False, with nothing changed, if it pops more scopes than are open.
    pub fn step(&mut self, index: usize, call: &Call) -> bool {
        match call {
            Call::Assert { .. } | Call::Objective { .. } | Call::Soft { .. } => {
                self.active.push(index)
            }
            Call::Push => self.marks.push(self.active.len()),
            Call::Pop(count) => {
                let Some(depth) = self.marks.len().checked_sub(*count as usize) else {
                    return false;
                };
                self.active
                    .truncate(self.marks.get(depth).copied().unwrap_or(usize::MAX));
                self.marks.truncate(depth);
            }
            Call::Reset => *self = Scopes::default(),
            _ => {}
        }
        true
    }

    /// The hard assertions in force.
    pub fn assertions<'a>(&'a self, calls: &'a [Call]) -> impl Iterator<Item = TermId> + 'a {
        self.active.iter().filter_map(|&index| match calls[index] {
            Call::Assert { term, .. } => Some(term),
            _ => None,
        })
    }
}
