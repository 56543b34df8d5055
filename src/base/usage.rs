//! What a worker's generators have drawn so far, so that they spread their time and avoid the causes already found.

use super::Choices;
use rustc_hash::{FxBuildHasher, FxHashMap};
use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::hash::{BuildHasher, Hash};

/// A test of this many seconds is charged as much as one draw.
const UNIT_COST_S: f64 = 0.002;
/// Seconds of tests over which the repeats of a cause fade to a third, so that no operator is avoided for good.
const MEMORY_S: f64 = 120.0;
/// A cause with this many recent repeats is avoided half of the time.
const HALF_AVOIDED: f64 = 2.0;
/// Another bug may hide behind a known one, so some tests always go ahead.
const MOST_AVOIDED: f64 = 0.95;

#[derive(Default)]
pub struct Usage {
    /// Draws and charges so far, by the hash of what was drawn.
    spent: RefCell<FxHashMap<u64, f64>>,
    /// What was drawn for the test that is being made.
    drawn: RefCell<Vec<u64>>,
    /// The recent repeats of each known cause, which goes by the words of its key.
    repeats: BTreeMap<BTreeSet<String>, f64>,
}

impl Usage {
    /// The candidate that has had the least so far; of several, the first.
    pub fn draw<T: Hash>(&self, candidates: impl IntoIterator<Item = T>) -> Option<T> {
        let mut spent = self.spent.borrow_mut();
        let keyed = candidates
            .into_iter()
            .map(|candidate| (FxBuildHasher.hash_one(&candidate), candidate));

        let weighed =
            keyed.map(|(key, candidate)| (spent.get(&key).copied().unwrap_or(0.0), key, candidate));

        let (_, key, least) = weighed.min_by(|a, b| a.0.total_cmp(&b.0))?;
        *spent.entry(key).or_default() += 1.0;
        self.drawn.borrow_mut().push(key);
        Some(least)
    }

    /// Splits a test's cost, in seconds, among what was drawn for it. The power below 1 gives a costly operator more
    /// time than a cheap one, but fewer tests.
    pub fn charge(&mut self, cost: f64) {
        let drawn = std::mem::take(self.drawn.get_mut());
        let share = (cost / UNIT_COST_S).powf(0.7) / drawn.len() as f64;
        drawn
            .into_iter()
            .for_each(|key| *self.spent.get_mut().entry(key).or_default() += share);
        let fade = (-cost / MEMORY_S).exp();
        self.repeats
            .values_mut()
            .for_each(|repeats| *repeats *= fade);
    }

    /// Notes that a test failed for a cause that is already known.
    pub fn repeated(&mut self, cause: BTreeSet<String>) {
        if !cause.is_empty() {
            *self.repeats.entry(cause).or_default() += 1.0;
        }
    }

    /// Whether to leave out an input with these words, since it would probably fail for a known cause.
    pub fn avoids(&self, choices: &mut Choices, words: impl FnOnce() -> BTreeSet<String>) -> bool {
        if self.repeats.is_empty() {
            return false;
        }
        let words = words();
        let matching = self
            .repeats
            .iter()
            .filter(|(cause, _)| cause.is_subset(&words));
        let repeats: f64 = matching.map(|(_, repeats)| repeats).sum();
        choices.chance((repeats / (repeats + HALF_AVOIDED)).min(MOST_AVOIDED))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::Entropy;

    #[test]
    fn every_candidate_gets_a_turn_and_costly_ones_get_fewer() {
        let mut usage = Usage::default();
        let mut turns = [0; 3];
        for _ in 0..300 {
            let drawn = usage.draw(0..3).unwrap();
            turns[drawn] += 1;
            usage.charge(if drawn == 2 { 0.5 } else { 0.002 });
        }
        assert!(
            turns[0] > 130 && turns[1] > 130 && (3..12).contains(&turns[2]),
            "{turns:?}"
        );
    }

    #[test]
    fn a_cause_is_avoided_while_it_repeats_and_never_wholly() {
        let words = |text: &str| BTreeSet::from_iter(text.split(' ').map(String::from));
        let avoided = |usage: &Usage, text: &str| {
            Entropy::new(1).draw(|choices| {
                (0..1000)
                    .filter(|_| usage.avoids(choices, || words(text)))
                    .count()
            })
        };
        let mut usage = Usage::default();
        (0..100).for_each(|_| usage.repeated(words("fp.fma to_fp")));
        assert!((900..990).contains(&avoided(&usage, "fp.abs fp.fma to_fp")));
        assert_eq!(avoided(&usage, "fp.fma"), 0);
        usage.charge(10.0 * MEMORY_S);
        assert!(avoided(&usage, "fp.fma to_fp") < 20);
    }
}
