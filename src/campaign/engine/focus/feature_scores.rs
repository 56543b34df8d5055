//! Learns which features of a program (its operators, options, tactics and calls) lead to the focused code.
//!
//! A feature's lift is the mean focus score of the tests that have it, less that of the tests that lack it. A feature
//! that the focused code needs has a lift as large as its mean, and one that plays no part has a lift near 0.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;

/// Each mean starts as if this many tests had had the overall mean, so that one lucky test decides little.
const PRIOR_TESTS: f64 = 8.0;
/// At this many tests all sums are halved. A line pays less once it has been run often, and other features then matter.
const REMEMBERED_TESTS: f64 = 1500.0;
/// A feature whose lift is this part of the mean score is drawn twice as often as one without any.
const LIFT_FOR_DOUBLE_WEIGHT: f64 = 0.05;
/// Even a test with no useful feature runs with this chance, since the focused code may have other ways in.
const MIN_RUN_CHANCE: f64 = 0.1;

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct FeatureScores {
    all_tests: Sums,
    by_feature: FxHashMap<String, Sums>,
}

libafl_bolts::impl_serdeany!(FeatureScores);

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
struct Sums {
    tests: f64,
    score: f64,
}

impl Sums {
    fn add(&mut self, score: f64) {
        self.tests += 1.0;
        self.score += score;
    }

    fn mean(self, prior: f64) -> f64 {
        (self.score + PRIOR_TESTS * prior) / (self.tests + PRIOR_TESTS)
    }
}

impl FeatureScores {
    pub fn learn(&mut self, features: BTreeSet<String>, focus_score: f64) {
        if self.all_tests.tests >= REMEMBERED_TESTS {
            for sums in self.by_feature.values_mut().chain([&mut self.all_tests]) {
                sums.tests /= 2.0;
                sums.score /= 2.0;
            }
        }
        self.all_tests.add(focus_score);
        for feature in features {
            self.by_feature.entry(feature).or_default().add(focus_score);
        }
    }

    /// The mean focus score of all tests; 0 without a focus.
    fn mean_score(&self) -> f64 {
        self.all_tests.mean(0.0)
    }

    /// The chance with which a test with these features should run. It is 1 for a test that has the feature with the
    /// most lift, and near 1 for every test while no feature matters.
    pub fn run_chance(&self, features: &BTreeSet<String>) -> f64 {
        let best = self
            .by_feature
            .values()
            .max_by(|a, b| self.lift(a).total_cmp(&self.lift(b)));
        let Some(best) = best.filter(|best| self.lift(best) > 0.0) else {
            return 1.0;
        };
        let own = features
            .iter()
            .filter_map(|feature| self.by_feature.get(feature));
        let relative_lift = own.map(|sums| self.lift(sums)).fold(0.0, f64::max) / self.lift(best);
        // This is the part of its tests' score that the best feature accounts for.
        let importance = self.lift(best) / best.mean(self.mean_score());
        (1.0 - importance * (1.0 - relative_lift)).max(MIN_RUN_CHANCE)
    }

    /// How much each feature deserves to be drawn, where one that plays no part has 1. Empty while no test has scored.
    pub fn weights(&self) -> FxHashMap<String, f64> {
        let unit = LIFT_FOR_DOUBLE_WEIGHT * self.mean_score();
        let features = self.by_feature.iter().filter(|_| unit > 0.0);
        features
            .map(|(feature, sums)| (feature.clone(), 1.0 + self.lift(sums).max(0.0) / unit))
            .collect()
    }

    fn lift(&self, with: &Sums) -> f64 {
        let without = Sums {
            tests: self.all_tests.tests - with.tests,
            score: self.all_tests.score - with.score,
        };
        with.mean(self.mean_score()) - without.mean(self.mean_score())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::Entropy;

    /// Learns from random tests of three operators out of twenty.
    fn trained(seed: u64, score: fn(&BTreeSet<String>) -> f64) -> FeatureScores {
        let mut scores = FeatureScores::default();
        let mut entropy = Entropy::new(seed);
        for _ in 0..1000 {
            let features = entropy.draw(|choices| {
                BTreeSet::from([(); 3].map(|()| format!("op{}", choices.below(20))))
            });
            let focus_score = score(&features) * entropy.draw(|choices| choices.fraction());
            scores.learn(features, focus_score);
        }
        scores
    }

    fn run_chance(scores: &FeatureScores, features: [&str; 2]) -> f64 {
        scores.run_chance(&BTreeSet::from(features.map(String::from)))
    }

    #[test]
    fn tests_without_the_operator_that_leads_to_the_focus_seldom_run() {
        for seed in 1..=5 {
            let scores = trained(seed, |features| f64::from(features.contains("op7")));
            assert_eq!(run_chance(&scores, ["op1", "op7"]), 1.0);
            assert!(run_chance(&scores, ["op1", "op2"]) < 2.0 * MIN_RUN_CHANCE);
            let weights = scores.weights();
            assert!(weights["op7"] > 10.0 * weights["op1"]);
        }
    }

    #[test]
    fn the_weights_follow_when_another_operator_begins_to_pay() {
        let mut scores = trained(1, |features| f64::from(features.contains("op7")));
        for test in 0..6000 {
            let operator = format!("op{}", test % 20);
            scores.learn(BTreeSet::from([operator]), f64::from(test % 20 == 3));
        }
        let weights = scores.weights();
        assert!(weights["op3"] > 10.0 * weights["op7"]);
    }

    #[test]
    fn nearly_all_tests_run_if_no_operator_matters() {
        for seed in 1..=5 {
            assert!(run_chance(&trained(seed, |_| 1.0), ["op1", "op2"]) > 0.8);
            assert_eq!(run_chance(&trained(seed, |_| 0.0), ["op1", "op2"]), 1.0);
        }
    }
}
