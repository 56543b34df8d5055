//! Implements qbfdd, from Brummayer, Lonsing and Biere, "Automated Testing and Debugging of SAT and QBF Solvers".
//!
//! The tool has the user choose one of three strategies. Unless the user does so here, each has the job that suits it:
//! DDMIN takes the clauses, complements the unused variables of the prefix, and one-by-one the literals.

use super::{clause_calls, occurrences, without_calls, without_literals};
use crate::base::{Gate, marked, unmarked};
use crate::sat::{Lit, Program};
use rustc_hash::FxHashSet;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Strategy {
    /// Zeller's delta debugging: keeps one subset, or else drops one.
    Ddmin,
    /// Only ever drop a subset.
    Complements,
    OneByOne,
}

impl Strategy {
    /// Drops as many of `count` items as it can. `build` is told which are gone.
    pub fn apply<P>(self, gate: &mut dyn Gate<P>, count: usize, build: impl Fn(&[bool]) -> P) {
        let mut gone = vec![false; count];
        if self == Strategy::OneByOne {
            let mut next = 0;
            while let Some(hit) =
                gate.first(next..count, |&item| Some(build(&marked(&gone, &[item]))))
            {
                gone[hit] = true;
                next = hit + 1;
            }
            return;
        }
        let mut parts = 2;
        while let left = unmarked(&gone)
            && !left.is_empty()
            && gate.open()
        {
            let subsets = left.chunks(left.len().div_ceil(parts));
            let only = |subset: &[usize]| {
                (0..count)
                    .map(|item| subset.binary_search(&item).is_err())
                    .collect()
            };
            let kept = subsets
                .clone()
                .filter(|subset| self == Strategy::Ddmin && subset.len() < left.len());
            let complements = subsets.map(|subset| (marked(&gone, subset), 2.max(parts - 1)));
            let tries = kept.map(|subset| (only(subset), 2)).chain(complements);
            match gate.first(tries, |(gone, _): &(Vec<bool>, usize)| Some(build(gone))) {
                Some(hit) => (gone, parts) = hit,
                None if parts >= left.len() => return,
                None => parts *= 2,
            }
        }
    }

    /// One round of the tool with this strategy alone.
    pub fn round(self, gate: &mut dyn Gate<Program>) {
        self.clauses(gate);
        self.literals(gate);
        prefix_by(self, gate);
    }

    fn clauses(self, gate: &mut dyn Gate<Program>) {
        let program = gate.best();
        let places = clause_calls(&program);
        self.apply(gate, places.len(), |gone| {
            without_calls(&program, &places, gone)
        });
    }

    fn literals(self, gate: &mut dyn Gate<Program>) {
        let program = gate.best();
        let places = occurrences(&program);
        self.apply(gate, places.len(), |gone| {
            without_literals(&program, &places, gone)
        });
    }
}

pub fn clauses(gate: &mut dyn Gate<Program>) {
    if !gate.best().prefix.is_empty() {
        Strategy::Ddmin.clauses(gate);
    }
}

pub fn literals(gate: &mut dyn Gate<Program>) {
    if !gate.best().prefix.is_empty() {
        Strategy::OneByOne.literals(gate);
    }
}

pub fn prefix(gate: &mut dyn Gate<Program>) {
    prefix_by(Strategy::Complements, gate);
}

/// Drops the variables that no clause has, and moves the others outwards, so that blocks empty and merge.
fn prefix_by(strategy: Strategy, gate: &mut dyn Gate<Program>) {
    let program = gate.best();
    let used: FxHashSet<Lit> = program.used_variables().collect();
    let unused = Vec::from_iter(
        quantified(&program)
            .map(|(_, variable)| variable)
            .filter(|v| !used.contains(v)),
    );
    strategy.apply(gate, unused.len(), |gone| {
        let gone: FxHashSet<Lit> = unused
            .iter()
            .zip(gone)
            .filter(|(_, gone)| **gone)
            .map(|(v, _)| *v)
            .collect();
        let mut fewer = Program::clone(&program);
        for block in fewer.prefix.iter_mut() {
            block.variables.retain(|variable| !gone.contains(variable));
        }
        fewer.normalize_prefix();
        fewer
    });
    let moves = |program: &Program, place| {
        let (from, variable) = quantified(program).nth(place)?;
        Some(Vec::from_iter(
            (from.saturating_sub(2)..from).map(|to| (variable, from, to)),
        ))
    };
    gate.sweep(moves, |program, &(variable, from, to)| {
        let mut moved = program.clone();
        moved.prefix[from]
            .variables
            .retain(|&other| other != variable);
        moved.prefix[to].variables.push(variable);
        moved.normalize_prefix();
        Some(moved)
    });
}

/// Each variable of the prefix, with the number of its block.
fn quantified(program: &Program) -> impl Iterator<Item = (usize, Lit)> {
    program
        .prefix
        .iter()
        .enumerate()
        .flat_map(|(index, block)| block.variables.iter().map(move |&v| (index, v)))
}
