//! Checks incremental LRAT proofs (Cruz-Filipe et al., CADE 2017; restored clauses as in Fazekas et al., LPAR 2024).
//!
//! A proof is a flat list of numbers, so that a harness can hand it over in bulk. Each step is a tag and a clause id,
//! and then, with each list preceded by its length:
//!
//! | Tag | Step | Rest |
//! |---|---|---|
//! | 1 | a clause of the program | literals |
//! | 2 | a weakened clause returns | literals |
//! | 3 | a derived clause | literals, RAT pivot or 0, hints |
//! | 4 | a clause that refutes assumptions | literals, hints |
//! | 5 | the clause may return after its deletion | |
//! | 6 | the clause is deleted | |
//!
//! Unlike in plain LRAT, a pivot must be one of the solver's own variables: clauses yet to come may hold any other.

use crate::sat::{Ended, Lit};
use rustc_hash::FxHashMap;

const ORIGINAL: i32 = 1;
const RESTORED: i32 = 2;
const DERIVED: i32 = 3;
const CONCLUDED: i32 = 4;
const WEAKENED: i32 = 5;
const DELETED: i32 = 6;

/// How far an id or a variable may lie beyond those seen so far. It bounds what a corrupt proof allocates.
const MAX_GAP: usize = 1 << 20;

/// A step of a proof, and the rule that it breaks.
#[derive(Debug, PartialEq)]
pub struct InvalidStep {
    pub rule: &'static str,
    pub step: String,
}

/// A clause of the proof. Its literals are `arena[start..end]`.
#[derive(Clone, Copy, Default)]
struct Clause {
    start: u32,
    end: u32,
    live: bool,
    /// Whether it may be restored after its deletion.
    weakened: bool,
}

#[derive(Default)]
pub struct Checker {
    /// The program's highest variable.
    max_variable: Lit,
    clauses_by_id: Vec<Clause>,
    /// The literals of all clauses, as `lit_index` gives them.
    arena: Vec<u32>,
    /// By literal index: whether the literal is false in the current step.
    falsified: Vec<bool>,
    /// By literal index: whether the literal is a proved unit.
    units: Vec<bool>,
    /// The literals that the current step has made false.
    trail: Vec<u32>,
    /// The clauses that hold each literal of the solver's own variables.
    occurrences: FxHashMap<u32, Vec<i32>>,
    /// Where in the program the next original clause is likely to be.
    next_original: usize,
    /// Whether the empty clause has been derived.
    inconsistent: bool,
    /// The clauses that were concluded since `forget_conclusions`.
    conclusions: Vec<Vec<Lit>>,
    /// The clauses by their highest literal index, for the ids below `indexed`. Built only when `implies` needs it.
    by_literal: FxHashMap<u32, Vec<u32>>,
    indexed: usize,
}

/// The index of a literal in tables. That of its negation differs in the lowest bit.
fn lit_index(lit: Lit) -> u32 {
    lit.unsigned_abs() << 1 | u32::from(lit < 0)
}

fn word(words: &mut &[i32]) -> Result<i32, &'static str> {
    words
        .split_off_first()
        .copied()
        .ok_or("a step is cut short")
}

fn list<'a>(words: &mut &'a [i32]) -> Result<&'a [i32], &'static str> {
    let length = word(words)? as usize;
    words.split_off(..length).ok_or("a step is cut short")
}

impl Checker {
    pub fn new(max_variable: Lit) -> Checker {
        let literals = vec![false; lit_index(-max_variable) as usize + 2];
        Checker {
            max_variable,
            falsified: literals.clone(),
            units: literals,
            ..Checker::default()
        }
    }

    /// Checks more steps. `clauses` are the program's so far.
    pub fn feed(&mut self, mut words: &[i32], clauses: &[&[Lit]]) -> Result<(), InvalidStep> {
        while !words.is_empty() {
            let before = words;
            self.step(&mut words, clauses).map_err(|rule| InvalidStep {
                rule,
                step: format!("LRAT step: {}", describe(before)),
            })?;
        }
        Ok(())
    }

    /// Whether the steps since `forget_conclusions` show that the assumptions and the constraint cannot all hold.
    pub fn refutes(&self, assumptions: &[Lit], constraint: Option<&[Lit]>) -> bool {
        let excludes = |extra: Lit| {
            let falsified = |lit: &Lit| -lit == extra || assumptions.contains(&-lit);
            self.conclusions
                .iter()
                .any(|clause| clause.iter().all(falsified))
        };
        self.inconsistent
            || excludes(0)
            || constraint.is_some_and(|lits| lits.iter().all(|&lit| excludes(lit)))
    }

    pub fn forget_conclusions(&mut self) {
        self.conclusions.clear();
    }

    /// Whether the proof so far has this clause or a part of it, give or take literals that units falsify.
    pub fn implies(&mut self, clause: &[Lit]) -> bool {
        if self.inconsistent
            || clause
                .iter()
                .any(|&lit| self.units.get(lit_index(lit) as usize) == Some(&true))
        {
            return true;
        }
        for id in self.indexed..self.clauses_by_id.len() {
            let open = self
                .literals(self.clauses_by_id[id])
                .iter()
                .filter(|&&lit| !self.units[lit as usize ^ 1]);
            if let Some(&highest) = open.max() {
                self.by_literal.entry(highest).or_default().push(id as u32);
            }
        }
        self.indexed = self.clauses_by_id.len();
        let indices = Vec::from_iter(clause.iter().map(|&lit| lit_index(lit)));
        let covered = |lit: &u32| indices.contains(lit) || self.units[*lit as usize ^ 1];
        let mut candidates = indices
            .iter()
            .filter_map(|lit| self.by_literal.get(lit))
            .flatten();
        candidates.any(|&id| {
            self.literals(self.clauses_by_id[id as usize])
                .iter()
                .all(covered)
        })
    }

    fn literals(&self, clause: Clause) -> &[u32] {
        &self.arena[clause.start as usize..clause.end as usize]
    }

    fn step(&mut self, words: &mut &[i32], clauses: &[&[Lit]]) -> Result<(), &'static str> {
        let tag = word(words)?;
        let id = word(words)?;
        if let WEAKENED | DELETED = tag {
            let clause = self
                .clauses_by_id
                .get_mut(id as usize)
                .filter(|clause| clause.live);
            let clause = clause.ok_or("a clause that is not there is deleted")?;
            clause.live = tag == WEAKENED;
            clause.weakened = clause.weakened || tag == WEAKENED;
            return Ok(());
        }
        let lits = list(words)?;
        self.make_room(id, lits)?;
        match tag {
            ORIGINAL => {
                let mut order = (self.next_original..clauses.len())
                    .chain(0..self.next_original.min(clauses.len()));
                self.next_original = 1 + order
                    .find(|&at| clauses[at] == lits)
                    .ok_or("an original clause was never added")?;
            }
            RESTORED => {
                let clause = self.clauses_by_id[id as usize];
                let kept = self
                    .literals(clause)
                    .iter()
                    .all(|&old| lits.iter().any(|&lit| lit_index(lit) == old));
                self.clauses_by_id[id as usize] = Clause {
                    live: true,
                    weakened: false,
                    ..clause
                };
                return if clause.weakened && kept {
                    Ok(())
                } else {
                    Err("a restored clause was never weakened")
                };
            }
            DERIVED => self.derive(lits, word(words)?, list(words)?)?,
            CONCLUDED => {
                self.derive(lits, 0, list(words)?)?;
                self.conclusions.push(lits.to_vec());
                return Ok(());
            }
            _ => return Err("a step is of no known kind"),
        }
        self.insert(id, lits)
    }

    fn make_room(&mut self, id: i32, lits: &[Lit]) -> Result<(), &'static str> {
        let literals = lits
            .iter()
            .map(|&lit| lit_index(lit) as usize | 1)
            .max()
            .unwrap_or(0)
            + 1;
        let bad = lits.iter().any(|&lit| lit == 0 || lit == Lit::MIN)
            || literals > self.units.len() + MAX_GAP;
        if bad || id <= 0 || id as usize > self.clauses_by_id.len() + MAX_GAP {
            return Err("an id or a literal is out of range");
        }
        if literals > self.units.len() {
            self.units.resize(literals, false);
            self.falsified.resize(literals, false);
        }
        if id as usize >= self.clauses_by_id.len() {
            self.clauses_by_id
                .resize(id as usize + 1, Clause::default());
        }
        Ok(())
    }

    fn insert(&mut self, id: i32, lits: &[Lit]) -> Result<(), &'static str> {
        let old = self.clauses_by_id[id as usize];
        if old.live || old.weakened {
            return Err("a clause id is used twice");
        }
        let start = self.arena.len() as u32;
        self.arena.extend(lits.iter().map(|&lit| lit_index(lit)));
        self.clauses_by_id[id as usize] = Clause {
            start,
            end: self.arena.len() as u32,
            live: true,
            weakened: false,
        };
        for &lit in lits.iter().filter(|lit| lit.abs() > self.max_variable) {
            self.occurrences.entry(lit_index(lit)).or_default().push(id);
        }
        match lits {
            [] => self.inconsistent = true,
            &[unit] if unit.abs() <= self.max_variable => {
                self.units[lit_index(unit) as usize] = true
            }
            _ => {}
        }
        Ok(())
    }

    /// Makes the literals false; true if one of them is true already.
    fn falsify(&mut self, lits: impl Iterator<Item = u32>) -> bool {
        let mut conflict = false;
        for lit in lits {
            conflict |= self.falsified[lit as usize ^ 1];
            if !std::mem::replace(&mut self.falsified[lit as usize], true) {
                self.trail.push(lit);
            }
        }
        conflict
    }

    /// Propagates along the hints up to the first negative one; true on a conflict.
    fn propagate(&mut self, hints: &[i32]) -> Result<bool, &'static str> {
        for &hint in hints.iter().take_while(|&&hint| hint >= 0) {
            let clause = self
                .clauses_by_id
                .get(hint as usize)
                .filter(|clause| clause.live);
            let clause = *clause.ok_or("a hint names a clause that is not there")?;
            let mut unit = 0;
            for &lit in self.literals(clause) {
                if !self.falsified[lit as usize] {
                    if unit != 0 && unit != lit {
                        return Err("a hint is neither unit nor false");
                    }
                    unit = lit;
                }
            }
            if unit == 0 {
                return Ok(true);
            }
            self.falsified[unit as usize ^ 1] = true;
            self.trail.push(unit ^ 1);
        }
        Ok(false)
    }

    fn derive(&mut self, lits: &[Lit], pivot: Lit, hints: &[i32]) -> Result<(), &'static str> {
        if !self.falsify(lits.iter().map(|&lit| lit_index(lit))) && !self.propagate(hints)? {
            if pivot == 0 {
                return Err("the hints lead to no conflict");
            }
            if !lits.contains(&pivot) || pivot.abs() <= self.max_variable {
                return Err("a RAT pivot is not the solver's own variable");
            }
            self.resolve_on(lit_index(-pivot), hints)?;
        }
        for lit in self.trail.drain(..) {
            self.falsified[lit as usize] = false;
        }
        Ok(())
    }

    /// Each clause with `opposite` that is there, or may return, must give a conflict.
    fn resolve_on(&mut self, opposite: u32, hints: &[i32]) -> Result<(), &'static str> {
        let shared = self.trail.len();
        for id in self.occurrences.get(&opposite).cloned().unwrap_or_default() {
            let clause = self.clauses_by_id[id as usize];
            if clause.live || clause.weakened {
                let others = Vec::from_iter(
                    self.literals(clause)
                        .iter()
                        .copied()
                        .filter(|&lit| lit != opposite),
                );
                let own = hints
                    .iter()
                    .position(|&hint| hint == -id)
                    .map_or(&[][..], |at| &hints[at + 1..]);
                let conflict = self.falsify(others.into_iter());
                if !conflict && !self.propagate(own)? {
                    return Err("a RAT step has a resolvent that does not follow");
                }
                // A hint may have made a literal false a second time.
                let undone = Vec::from_iter(self.trail.drain(shared..));
                for lit in undone.iter() {
                    self.falsified[*lit as usize] = self.trail.contains(lit);
                }
            }
        }
        Ok(())
    }
}

/// The first step of `words`, much as LRAT text has it.
fn describe(mut words: &[i32]) -> String {
    let tag = word(&mut words).unwrap_or(0);
    let id = word(&mut words).unwrap_or(0);
    if let WEAKENED | DELETED = tag {
        return format!("d {id} 0");
    }
    let lits = list(&mut words).unwrap_or_default();
    let hinted = tag == CONCLUDED || (tag == DERIVED && word(&mut words).is_ok());
    let hints = if hinted {
        list(&mut words).unwrap_or_default()
    } else {
        &[]
    };
    format!("{id} {} {}", Ended(lits), Ended(hints))
}

#[cfg(test)]
mod tests;
