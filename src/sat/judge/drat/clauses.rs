//! Holds the clauses of a DRAT proof, and decides by unit propagation whether a lemma is redundant.

use crate::sat::Lit;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// A literal as an index into tables. That of its negation differs in the lowest bit.
type Index = u32;
/// A position in `Clauses::clauses`.
type ClauseId = u32;
/// The literals of a clause, sorted and each once.
type Sorted = SmallVec<[Index; 8]>;

/// Its literals are `arena[start..end]`, and the first two are watched. A deleted clause has none.
#[derive(Clone, Copy)]
struct Clause {
    start: usize,
    end: usize,
}

#[derive(Clone, Copy)]
struct Watch {
    clause: ClauseId,
    /// Another literal of the clause. While it is true, the clause needs no visit.
    blocker: Index,
}

#[derive(Default)]
pub struct Clauses {
    /// The index of each variable's positive literal. A proof may number its variables with large gaps.
    indices: FxHashMap<u32, Index>,
    clauses: Vec<Clause>,
    arena: Vec<Index>,
    /// The copies of each clause that may be deleted.
    copies: FxHashMap<Sorted, SmallVec<[ClauseId; 2]>>,
    /// By literal: the clauses that watch it.
    watches: Vec<Vec<Watch>>,
    /// By literal: the clauses that hold it, deleted ones too.
    occurrences: Vec<Vec<ClauseId>>,
    /// By literal: whether it is true.
    is_true: Vec<bool>,
    /// The true literals. Between steps, these are the ones that unit propagation fixes.
    trail: Vec<Index>,
    /// How much of the trail has been propagated.
    propagated: usize,
    is_refuted: bool,
    visits: u64,
}

impl Clauses {
    /// Whether unit propagation has found a conflict.
    pub fn is_refuted(&self) -> bool {
        self.is_refuted
    }

    /// A measure of the work so far.
    pub fn visits(&self) -> u64 {
        self.visits
    }

    pub fn add(&mut self, lits: &[Lit]) {
        let sorted = self.sorted(lits);
        // A clause that is true for good never propagates, and all its resolvents are RUP, but for that on a fixed
        // literal. `is_redundant` takes care of that one.
        let is_tautology = sorted.windows(2).any(|pair| pair[0] ^ 1 == pair[1]);
        if self.is_refuted || is_tautology || sorted.iter().any(|&lit| self.is_true(lit)) {
            return;
        }
        let open = Sorted::from_iter(sorted.iter().copied().filter(|&lit| !self.is_true(lit ^ 1)));
        let [first, second, ..] = open[..] else {
            self.is_refuted = open.is_empty() || self.leads_to_conflict([open[0]]);
            return;
        };
        let clause = self.clauses.len() as ClauseId;
        let start = self.arena.len();
        self.arena.extend_from_slice(&open);
        let end = self.arena.len();
        self.clauses.push(Clause { start, end });
        for (lit, blocker) in [(first, second), (second, first)] {
            self.watches[lit as usize].push(Watch { clause, blocker });
        }
        for lit in open {
            self.occurrences[lit as usize].push(clause);
        }
        self.copies.entry(sorted).or_default().push(clause);
    }

    pub fn delete(&mut self, lits: &[Lit]) {
        let sorted = self.sorted(lits);
        if let Some(mut copies) = self.copies.remove(&sorted)
            && let Some(id) = copies.pop()
        {
            let clause = &mut self.clauses[id as usize];
            clause.end = clause.start;
            if !copies.is_empty() {
                self.copies.insert(sorted, copies);
            }
        }
    }

    /// Whether the lemma follows by reverse unit propagation (RUP), or is a resolution asymmetric tautology (RAT).
    pub fn is_redundant(&mut self, lits: &[Lit]) -> bool {
        let lemma = Sorted::from_iter(lits.iter().map(|&lit| self.index(lit)));
        // The opposite of a false pivot counts as a unit clause, whose resolvent is the lemma itself.
        let mut pivots = lemma.clone();
        pivots.retain(|lit| !self.is_true(*lit ^ 1));
        let fixed = self.trail.len();
        let is_redundant = self.leads_to_conflict(lemma.iter().map(|lit| lit ^ 1))
            || pivots.iter().any(|&pivot| self.resolvents_are_rup(pivot));
        self.backtrack(fixed);
        is_redundant
    }

    /// Call it while the lemma's literals are false.
    fn resolvents_are_rup(&mut self, pivot: Index) -> bool {
        let opposite = pivot ^ 1;
        let shared = self.trail.len();
        (0..self.occurrences[opposite as usize].len()).all(|position| {
            self.visits += 1;
            let id = self.occurrences[opposite as usize][position];
            let Clause { start, end } = self.clauses[id as usize];
            let others = self.arena[start..end]
                .iter()
                .filter(|&&lit| lit != opposite);
            let negated = Sorted::from_iter(others.map(|lit| lit ^ 1));
            let is_rup = start == end || self.leads_to_conflict(negated);
            self.backtrack(shared);
            is_rup
        })
    }

    fn index(&mut self, lit: Lit) -> Index {
        let next = self.is_true.len();
        let positive = *self
            .indices
            .entry(lit.unsigned_abs())
            .or_insert(next as Index);
        if positive as usize == next {
            self.is_true.resize(next + 2, false);
            self.watches.resize_with(next + 2, Vec::new);
            self.occurrences.resize_with(next + 2, Vec::new);
        }
        positive | Index::from(lit < 0)
    }

    fn sorted(&mut self, lits: &[Lit]) -> Sorted {
        let mut sorted = Sorted::from_iter(lits.iter().map(|&lit| self.index(lit)));
        sorted.sort_unstable();
        sorted.dedup();
        sorted
    }

    fn is_true(&self, lit: Index) -> bool {
        self.is_true[lit as usize]
    }

    fn backtrack(&mut self, length: usize) {
        for lit in self.trail.drain(length..) {
            self.is_true[lit as usize] = false;
        }
        self.propagated = length;
    }

    /// Makes a literal true, unless it is false already, and says whether that worked.
    fn assign(&mut self, lit: Index) -> bool {
        let is_false = self.is_true(lit ^ 1);
        if !is_false && !std::mem::replace(&mut self.is_true[lit as usize], true) {
            self.trail.push(lit);
        }
        !is_false
    }

    /// Makes the literals true, and propagates them.
    fn leads_to_conflict(&mut self, lits: impl IntoIterator<Item = Index>) -> bool {
        let mut is_consistent = lits.into_iter().all(|lit| self.assign(lit));
        while is_consistent && let Some(&lit) = self.trail.get(self.propagated) {
            self.propagated += 1;
            is_consistent = self.visit_watches(lit ^ 1);
        }
        !is_consistent
    }

    /// Visits the clauses that watch a literal which has become false. Gives false on a conflict.
    fn visit_watches(&mut self, falsified: Index) -> bool {
        let mut watches = std::mem::take(&mut self.watches[falsified as usize]);
        self.visits += watches.len() as u64;
        let mut is_consistent = true;
        watches.retain_mut(|watch| {
            if !is_consistent || self.is_true[watch.blocker as usize] {
                return true;
            }
            let Clause { start, end } = self.clauses[watch.clause as usize];
            let [first, second, rest @ ..] = &mut self.arena[start..end] else {
                return false;
            };
            if *first == falsified {
                std::mem::swap(first, second);
            }
            watch.blocker = *first;
            if self.is_true[*first as usize] {
                return true;
            }
            if let Some(open) = rest
                .iter_mut()
                .find(|lit| !self.is_true[**lit as usize ^ 1])
            {
                std::mem::swap(second, open);
                self.watches[*second as usize].push(*watch);
                return false;
            }
            is_consistent = self.assign(watch.blocker);
            true
        });
        self.watches[falsified as usize] = watches;
        is_consistent
    }
}
