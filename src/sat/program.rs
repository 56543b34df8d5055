//! Defines a SAT or QBF program, which is one whole test: an optional quantifier prefix and a list
//! of incremental calls.

use super::{Call, Lit, Verb, logic};
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Quantifier {
    Exists,
    Forall,
}

/// A block of variables with one quantifier.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Block {
    pub quantifier: Quantifier,
    pub variables: Vec<Lit>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Program {
    /// Outermost first; empty for SAT. Blocks alternate, none is empty, and each variable is in exactly one.
    pub prefix: Vec<Block>,
    /// Names and values, set before the first clause.
    pub options: Vec<(String, String)>,
    pub calls: Vec<Call>,
    /// A planted model, as true literals, with at most one for each variable. It proves each check
    /// satisfiable whose clauses and assumptions it satisfies. Which checks those are is computed
    /// when needed, so no change to the calls can make the witness wrong.
    pub witness: Vec<Lit>,
}

impl Program {
    /// What a DIMACS file says: these clauses, then one check.
    pub fn from_clauses<C: AsRef<[Lit]>>(clauses: impl IntoIterator<Item = C>) -> Program {
        let calls = clauses
            .into_iter()
            .map(|clause| Call::add(clause.as_ref()))
            .chain([Call::solve()])
            .collect();
        Program {
            calls,
            ..Program::default()
        }
    }

    /// `SAT` or `QBF`.
    pub fn logic(&self) -> &'static str {
        if self.prefix.is_empty() {
            logic::SAT
        } else {
            logic::QBF
        }
    }

    /// Every literal in the prefix, the calls and the witness.
    pub fn lits(&self) -> impl Iterator<Item = Lit> {
        let bound = self.prefix.iter().flat_map(|block| &block.variables);
        bound
            .chain(self.calls.iter().flat_map(Call::lits))
            .chain(&self.witness)
            .copied()
    }

    pub fn lits_mut(&mut self) -> impl Iterator<Item = &mut Lit> {
        let bound = self
            .prefix
            .iter_mut()
            .flat_map(|block| &mut block.variables);
        bound
            .chain(self.calls.iter_mut().flat_map(Call::lits_mut))
            .chain(&mut self.witness)
    }

    /// The variables of the calls, as often as they occur.
    pub fn used_variables(&self) -> impl Iterator<Item = Lit> {
        self.calls.iter().flat_map(Call::lits).map(|lit| lit.abs())
    }

    /// The highest variable; 0 if there is none.
    pub fn max_variable(&self) -> Lit {
        self.lits().map(Lit::abs).max().unwrap_or(0)
    }

    /// Numbers the variables from 1 without gaps, in their old order.
    pub fn renumber(&mut self) {
        let mut used: Vec<Lit> = self.lits().map(Lit::abs).collect();
        used.sort_unstable();
        used.dedup();
        for lit in self.lits_mut() {
            *lit = lit.signum() * used.partition_point(|&variable| variable <= lit.abs()) as Lit;
        }
    }

    /// Gives a prefix its normal form: free variables become outermost and existential, empty blocks go, and
    /// neighbours of one kind merge. A program without a prefix stays so.
    pub fn normalize_prefix(&mut self) {
        if self.prefix.iter().all(|block| block.variables.is_empty()) {
            return self.prefix.clear();
        }
        let mut bound: FxHashSet<Lit> = self
            .prefix
            .iter()
            .flat_map(|block| &block.variables)
            .copied()
            .collect();
        let variables = self
            .used_variables()
            .filter(|&variable| bound.insert(variable))
            .collect();
        self.prefix.insert(
            0,
            Block {
                quantifier: Quantifier::Exists,
                variables,
            },
        );
        self.prefix.retain(|block| !block.variables.is_empty());
        self.prefix.dedup_by(|inner, outer| {
            let same = inner.quantifier == outer.quantifier;
            if same {
                outer.variables.append(&mut inner.variables);
            }
            same
        });
    }

    /// Drops each `pop` that has no `push`.
    pub fn balance_scopes(&mut self) {
        let mut depth = 0usize;
        self.calls.retain(|call| {
            match call.verb {
                Verb::Push => depth += 1,
                Verb::Pop if depth == 0 => return false,
                Verb::Pop => depth -= 1,
                _ => {}
            }
            true
        });
    }

    /// Appends a `solve` unless the last call is one.
    pub fn end_with_check(&mut self) {
        if self
            .calls
            .last()
            .is_none_or(|call| call.verb != Verb::Solve)
        {
            self.calls.push(Call::solve());
        }
    }

    /// The check at call `check` as a DIMACS file would ask it, with its assumptions as unit clauses.
    pub fn as_single_check(&self, check: usize) -> Program {
        let state = State::after(&self.calls[..check.min(self.calls.len())]);
        Program {
            prefix: self.prefix.clone(),
            witness: self.witness.clone(),
            ..Program::from_clauses(state.all_clauses())
        }
    }

    /// The same checks in the same order, said with `add`, `assume`, `solve`, `push` and `pop` alone.
    pub fn portable(&self) -> Program {
        let mut calls = Vec::new();
        let mut state = State::default();
        let mut selector = self.max_variable();
        for call in &self.calls {
            match call.verb {
                Verb::Solve => {
                    if let Some(constraint) = state.constraint {
                        selector += 1;
                        calls.push(Call::add(&[constraint, &[-selector]].concat()));
                        calls.push(Call::new(Verb::Assume, &[selector]));
                    }
                    calls.extend(
                        state
                            .assumptions
                            .iter()
                            .map(|&lit| Call::new(Verb::Assume, &[lit])),
                    );
                    calls.push(Call::solve());
                }
                Verb::Push | Verb::Pop => calls.push(call.clone()),
                verb if verb.adds_clause() => calls.push(Call::add(&call.args)),
                _ => {}
            }
            state.step(call);
        }
        Program {
            prefix: self.prefix.clone(),
            options: Vec::new(),
            calls,
            witness: self.witness.clone(),
        }
    }
}

/// What a check would ask at some point of a program.
#[derive(Clone, Debug, Default)]
pub struct State<'a> {
    pub clauses: Vec<&'a [Lit]>,
    pub assumptions: Vec<Lit>,
    pub constraint: Option<&'a [Lit]>,
    /// The number of clauses at each open `push`.
    scopes: Vec<usize>,
}

impl<'a> State<'a> {
    /// The state after these first calls of a program.
    pub fn after(calls: &'a [Call]) -> State<'a> {
        let mut state = State::default();
        for call in calls.iter() {
            state.step(call);
        }
        state
    }

    /// The clauses, the constraint, and the assumptions as unit clauses.
    pub fn all_clauses(&self) -> impl Iterator<Item = &[Lit]> {
        let clauses = self.clauses.iter().copied().chain(self.constraint);
        clauses.chain(self.assumptions.chunks(1))
    }

    /// Moves past a call. Look at the state before stepping over a check, which ends its assumptions.
    pub fn step(&mut self, call: &'a Call) {
        match call.verb {
            verb if verb.adds_clause() => self.clauses.push(&call.args),
            verb if verb.ends_assumptions() => {
                self.assumptions.clear();
                self.constraint = None;
            }
            Verb::Assume => self.assumptions.push(call.arg()),
            Verb::Constrain => self.constraint = Some(&call.args),
            Verb::ResetAssumptions => self.assumptions.clear(),
            Verb::ResetConstraint => self.constraint = None,
            Verb::Push => self.scopes.push(self.clauses.len()),
            Verb::Pop => self
                .clauses
                .truncate(self.scopes.pop().unwrap_or(self.clauses.len())),
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::sat::read;

    #[test]
    fn portable_programs_keep_the_meaning_of_each_check() {
        let rich = "p trace\nset elim 0\nassume 3\nsimplify 1\nlemma 1 2 0\nconstrain -1 0\nassume 2\nfreeze 1\nsolve\nsolve";
        let plain = "p trace\nadd 1 2 0\nadd -1 -4 0\nassume 4\nassume 2\nsolve\nsolve";
        assert_eq!(read(rich).portable(), read(plain));
    }

    #[test]
    fn renumbering_keeps_order_signs_and_counts() {
        let mut program = read("p trace\nwitness -9 0\nadd 70 -9 0\nsimplify 9");
        program.renumber();
        assert_eq!(
            program,
            read("p trace\nwitness -1 0\nadd 2 -1 0\nsimplify 9")
        );
    }
}
