//! Remembers what a worker's generators have drawn, so that they spread their time evenly, or as a focus asks, and
//! avoid the causes of failures that are already known.

use super::Choices;
use rustc_hash::{FxBuildHasher, FxHashMap};
use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::hash::{BuildHasher, Hash};

/// A test of this many seconds is charged as much as one draw.
const UNIT_COST_S: f64 = 0.002;
/// Seconds of tests over which the repeats of a cause fade to a third, so that no operator is avoided for good.
const FADE_TIME_S: f64 = 120.0;
/// A cause with this many recent repeats is avoided half of the time.
const REPEATS_FOR_HALF: f64 = 2.0;
/// The largest share of tests that is left out for a known cause, since another bug may hide behind it.
const MAX_AVOIDED_SHARE: f64 = 0.95;

#[derive(Default)]
pub struct DrawHistory {
    /// The charge so far of each thing that has been drawn, by its hash. One draw is a charge of 1.
    spent: RefCell<FxHashMap<u64, f64>>,
    /// The hashes of what was drawn for the test that is being made.
    drawn: RefCell<Vec<u64>>,
    /// The recent repeats of each known cause. A cause is the set of features in a finding's key.
    repeats: BTreeMap<BTreeSet<String>, f64>,
    /// How much each feature deserves to be drawn. Empty without a focus.
    weights: FxHashMap<String, f64>,
    /// The weight of a feature that is not among those.
    mean_weight: Option<f64>,
}

impl DrawHistory {
    pub fn set_weights(&mut self, weights: FxHashMap<String, f64>) {
        let total = weights.values().copied().reduce(|a, b| a + b);
        self.mean_weight = total.map(|total| total / weights.len() as f64);
        self.weights = weights;
    }

    /// Draws the candidate that has been charged the least so far, for the weight of its `feature`; of several, the first.
    pub fn draw<T: Hash>(
        &self,
        candidates: impl IntoIterator<Item = T>,
        feature: impl Fn(&T) -> Option<&'static str>,
    ) -> Option<T> {
        let mut spent = self.spent.borrow_mut();
        let with_charges = candidates.into_iter().map(|candidate| {
            let charge = spent
                .get(&FxBuildHasher.hash_one(&candidate))
                .unwrap_or(&0.0);
            let weight = feature(&candidate).and_then(|name| self.weights.get(name).copied());
            // This draw counts too, or each candidate would have its first turn before any had its second.
            (
                (charge + 1.0) / weight.or(self.mean_weight).unwrap_or(1.0),
                candidate,
            )
        });
        let (_, least) = with_charges.min_by(|(a, _), (b, _)| a.total_cmp(b))?;
        let hash = FxBuildHasher.hash_one(&least);
        *spent.entry(hash).or_default() += 1.0;
        self.drawn.borrow_mut().push(hash);
        Some(least)
    }

    /// Ends the current test, and splits its cost in seconds among what was drawn for it. The power below 1 gives a
    /// costly operator more time than a cheap one, but fewer tests.
    pub fn charge(&mut self, cost: f64) {
        let each = (cost / UNIT_COST_S).powf(0.7) / self.drawn.get_mut().len() as f64;
        for hash in self.drawn.get_mut().drain(..) {
            *self.spent.get_mut().entry(hash).or_default() += each;
        }
        let fade = (-cost / FADE_TIME_S).exp();
        for repeats in self.repeats.values_mut() {
            *repeats *= fade;
        }
    }

    /// Notes that a test failed for a cause that is already known.
    pub fn repeated(&mut self, cause: BTreeSet<String>) {
        if !cause.is_empty() {
            *self.repeats.entry(cause).or_default() += 1.0;
        }
    }

    /// Whether to leave out an input with these features, since it would probably fail for a known cause.
    pub fn avoids(
        &self,
        choices: &mut Choices,
        features: impl FnOnce() -> BTreeSet<String>,
    ) -> bool {
        if self.repeats.is_empty() {
            return false;
        }
        let features = features();
        let matching = self
            .repeats
            .iter()
            .filter(|(cause, _)| cause.is_subset(&features));
        let repeats: f64 = matching.map(|(_, repeats)| repeats).sum();
        choices.chance((repeats / (repeats + REPEATS_FOR_HALF)).min(MAX_AVOIDED_SHARE))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::Entropy;

    #[test]
    fn every_candidate_gets_a_turn_and_costly_ones_get_fewer() {
        let mut history = DrawHistory::default();
        let mut turns = [0; 3];
        for _ in 0..300 {
            let drawn = history.draw(0..3, |_| None).unwrap();
            turns[drawn] += 1;
            history.charge(if drawn == 2 { 0.5 } else { 0.002 });
        }
        assert!(
            turns[0] > 130 && turns[1] > 130 && (3..12).contains(&turns[2]),
            "{turns:?}"
        );
    }

    #[test]
    fn turns_follow_the_weights_and_an_unknown_feature_has_the_mean() {
        let mut history = DrawHistory::default();
        history.set_weights(FxHashMap::from_iter([("a".into(), 1.0), ("b".into(), 9.0)]));
        let mut turns = [0; 3];
        for _ in 0..150 {
            turns[history
                .draw(0..3, |&index| Some(["a", "b", "c"][index]))
                .unwrap()] += 1;
        }
        assert_eq!(turns, [10, 90, 50]);
    }

    #[test]
    fn a_cause_is_avoided_while_it_repeats_and_never_wholly() {
        let features = |text: &str| BTreeSet::from_iter(text.split(' ').map(String::from));
        let avoided = |history: &DrawHistory, text: &str| {
            let of_250 = |seed| {
                Entropy::new(seed).draw(|choices| {
                    (0..250)
                        .filter(|_| history.avoids(choices, || features(text)))
                        .count()
                })
            };
            (1..=4).map(of_250).sum::<usize>()
        };
        let mut history = DrawHistory::default();
        (0..100).for_each(|_| history.repeated(features("fp.fma to_fp")));
        assert!((900..990).contains(&avoided(&history, "fp.abs fp.fma to_fp")));
        assert_eq!(avoided(&history, "fp.fma"), 0);
        history.charge(10.0 * FADE_TIME_S);
        assert!(avoided(&history, "fp.fma to_fp") < 20);
    }
}
