//! Chooses constructs (operators and rounding modes) by Thompson sampling. Each construct is an arm of the bandit, with
//! a Beta distribution over how likely it is to slow the target down.

use super::compare::Measurement;
use crate::base::{Choices, Entropy};
use rand_distr::{Beta, Distribution};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// How many samples a construct's interval is estimated from.
const INTERVAL_SAMPLES: usize = 1000;

/// What has come of trying one construct.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Arm {
    pub wins: u32,
    pub losses: u32,
    /// Tries that gave no margin, as when a reference timed out. They are neither wins nor losses.
    #[serde(default)]
    pub unscored: u32,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Bandit {
    pub arms: BTreeMap<String, Arm>,
}

/// One construct in the report's ranking.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Rank {
    pub construct: String,
    #[serde(flatten)]
    pub arm: Arm,
    /// The chance of a win. `low` and `high` bound its 90% credible interval.
    pub mean: f64,
    pub low: f64,
    pub high: f64,
}

/// One mutation: a construct took the place of another in a parent.
pub struct Replacement {
    pub added: String,
    pub removed: &'static str,
    pub parent_margin: f64,
    pub parent_hit_limit: bool,
}

impl Arm {
    fn sample(self, choices: &mut Choices) -> f64 {
        let beta = Beta::new(f64::from(self.wins) + 1.0, f64::from(self.losses) + 1.0);
        beta.expect("both parameters are at least 1")
            .sample(choices)
    }

    /// About the share of tries that gave a margin.
    fn scored_share(self) -> f64 {
        let scored = f64::from(self.wins) + f64::from(self.losses) + 1.0;
        scored / (scored + f64::from(self.unscored))
    }
}

impl Bandit {
    /// All constructs, the most promising first, by one sample for each. A construct whose tries seldom give a margin
    /// comes later, or else it would stay untested and be tried for ever.
    pub fn order(&self, choices: &mut Choices) -> Vec<String> {
        let sampled = self
            .arms
            .iter()
            .map(|(name, arm)| (name, arm.sample(choices) * arm.scored_share()));
        let mut sampled = Vec::from_iter(sampled);
        sampled.sort_by(|(_, a), (_, b)| b.total_cmp(a));
        sampled.into_iter().map(|(name, _)| name.clone()).collect()
    }

    /// Learns from the measurement of a mutant. A margin up to `negligible_margin` is too small to explain.
    pub fn learn(
        &mut self,
        replacement: &Replacement,
        measurement: &Measurement,
        negligible_margin: f64,
    ) {
        let Replacement {
            added,
            removed,
            parent_margin,
            parent_hit_limit,
        } = replacement;
        match *measurement {
            Measurement::Above(ref score) => self.reward(added, score.margin > *parent_margin),
            Measurement::Below {
                max_margin,
                target_hit_limit,
            } => {
                // If the target timed out on both, nothing shows whether the new construct made it slower.
                if !(*parent_hit_limit && target_hit_limit) {
                    self.reward(added, false);
                }
                if *parent_margin > negligible_margin {
                    self.reward(removed, max_margin < parent_margin / 2.0);
                }
            }
            Measurement::Unscored => {
                if let Some(arm) = self.arms.get_mut(added) {
                    arm.unscored += 1;
                }
            }
        }
    }

    fn reward(&mut self, construct: &str, won: bool) {
        if let Some(arm) = self.arms.get_mut(construct) {
            arm.wins += u32::from(won);
            arm.losses += u32::from(!won);
        }
    }

    /// Ranks the constructs by the low end of their intervals, since the mean would put an untried one above most others.
    pub fn ranking(&self) -> Vec<Rank> {
        let mut entropy = Entropy::new(0);
        let rank = |(name, &arm): (&String, &Arm)| {
            let mut samples = entropy
                .draw(|choices| Vec::from_iter((0..INTERVAL_SAMPLES).map(|_| arm.sample(choices))));
            samples.sort_by(f64::total_cmp);
            Rank {
                construct: name.clone(),
                arm,
                mean: f64::from(arm.wins + 1) / f64::from(arm.wins + arm.losses + 2),
                low: samples[INTERVAL_SAMPLES / 20],
                high: samples[INTERVAL_SAMPLES - INTERVAL_SAMPLES / 20],
            }
        };
        let mut ranks = Vec::from_iter(self.arms.iter().map(rank));
        ranks.sort_by(|a, b| {
            (b.arm.wins > 0)
                .cmp(&(a.arm.wins > 0))
                .then(b.low.total_cmp(&a.low))
        });
        ranks
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn bandit(arms: &[(&str, u32, u32)]) -> Bandit {
        let arm = |&(name, wins, losses): &(&str, u32, u32)| {
            (
                name.into(),
                Arm {
                    wins,
                    losses,
                    unscored: 0,
                },
            )
        };
        Bandit {
            arms: arms.iter().map(arm).collect(),
        }
    }

    fn replacement(added: &str, parent_hit_limit: bool) -> Replacement {
        Replacement {
            added: added.into(),
            removed: "old",
            parent_margin: 1.8,
            parent_hit_limit,
        }
    }

    #[test]
    fn intervals_are_those_of_the_beta_distribution() {
        let ranking = bandit(&[("new", 0, 0), ("good", 9, 0), ("sure", 499, 499)]).ranking();
        let exact = [
            ("good", 0.741, 0.995),
            ("sure", 0.474, 0.526),
            ("new", 0.05, 0.95),
        ];
        for (rank, (name, low, high)) in ranking.iter().zip(exact) {
            assert_eq!(rank.construct, name);
            assert!(
                (rank.low - low).abs() < 0.03 && (rank.high - high).abs() < 0.03,
                "{rank:?}"
            );
        }
    }

    #[test]
    fn the_arm_that_pays_is_pulled_most_and_one_that_never_scores_is_given_up() {
        for seed in 1..=5 {
            let mut bandit = bandit(&[("poor", 0, 0), ("good", 0, 0), ("unscored", 0, 0)]);
            let mut entropy = Entropy::new(seed);
            for _ in 0..300 {
                let name = entropy.draw(|choices| bandit.order(choices)).remove(0);
                match name.as_str() {
                    "unscored" => {
                        bandit.learn(&replacement(&name, false), &Measurement::Unscored, 0.0)
                    }
                    "good" => bandit.reward(&name, entropy.draw(|choices| choices.chance(0.5))),
                    _ => bandit.reward(&name, entropy.draw(|choices| choices.chance(0.1))),
                }
            }
            let good = bandit.arms["good"];
            assert!(good.wins + good.losses > 200, "{bandit:?}");
            assert_eq!(bandit.arms["unscored"].losses, 0);
        }
    }

    #[test]
    fn after_a_timeout_a_mutant_tells_only_of_the_construct_that_it_lost() {
        let learned = |max_margin, target_hit_limit| {
            let mut bandit = bandit(&[("new", 0, 0), ("old", 0, 0)]);
            bandit.learn(
                &replacement("new", true),
                &Measurement::Below {
                    max_margin,
                    target_hit_limit,
                },
                0.02,
            );
            bandit
        };
        assert_eq!(learned(2.0, true), bandit(&[("new", 0, 0), ("old", 0, 1)]));
        assert_eq!(learned(0.1, false), bandit(&[("new", 0, 1), ("old", 1, 0)]));
    }
}
