//! Keeps the last value of each term, so that a shared term is evaluated once.

use super::machine::Slot;
use crate::smt::TermId;
use rustc_hash::FxHashMap;

/// Terms with lower ids than this are kept in a vector, which is fastest. The others are kept in a map, so that a new
/// evaluator costs little in a large program of which it needs only a part.
const DENSE_TERMS: usize = 2048;
/// In a larger program than this, the vector is seldom worth the time to make it.
const MAX_TERMS_FOR_VECTOR: usize = 4 * DENSE_TERMS;

#[derive(Clone)]
pub struct Cached {
    /// The number of the newest binding among the term's variables, which fixes all the others. 0 for a closed term.
    pub binding: u64,
    pub value: Slot,
    /// Whether the evaluator could choose unspecified results. If it could not, choosing may yet determine the value.
    pub could_choose: bool,
}

#[derive(Default)]
pub struct Cache {
    dense: Vec<Option<Cached>>,
    sparse: FxHashMap<TermId, Cached>,
}

impl Cache {
    /// Must be called before use, and again after the program has grown.
    pub fn make_room(&mut self, term_count: usize) {
        if term_count <= MAX_TERMS_FOR_VECTOR {
            self.dense.resize(term_count.min(DENSE_TERMS), None);
        }
    }

    pub fn get(&self, term: TermId) -> Option<&Cached> {
        match self.dense.get(term.0 as usize) {
            Some(cached) => cached.as_ref(),
            None => self.sparse.get(&term),
        }
    }

    pub fn insert(&mut self, term: TermId, cached: Cached) {
        match self.dense.get_mut(term.0 as usize) {
            Some(place) => *place = Some(cached),
            None => _ = self.sparse.insert(term, cached),
        }
    }
}
