//! Chooses constructs (operators and rounding modes) by Thompson sampling. Each construct is an arm of the bandit, with
//! a Beta distribution over how likely it is to slow the target down.

use crate::base::{Choices, Entropy};
use rand_distr::{Beta, Distribution};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// How many samples a construct's interval is estimated from.
const INTERVAL_SAMPLES: usize = 1000;
/// A construct wins if it changes the ratio of the costs by this factor. Any change to an input moves it a little.
const WINNING_FACTOR: f64 = 1.25;

/// What has come of trying one construct.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Arm {
    pub wins: u32,
    pub losses: u32,
    /// Tries that gave no score, as when a reference timed out. They are neither wins nor losses.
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
}

impl Arm {
    fn sample(self, choices: &mut Choices) -> f64 {
        let beta = Beta::new(f64::from(self.wins) + 1.0, f64::from(self.losses) + 1.0);
        beta.expect("both parameters are at least 1")
            .sample(choices)
    }

    /// About the share of tries that gave a score.
    fn scored_share(self) -> f64 {
        let scored = f64::from(self.wins) + f64::from(self.losses) + 1.0;
        scored / (scored + f64::from(self.unscored))
    }
}

impl Bandit {
    /// One sample of each construct's chance to win. It is lower for a construct whose tries seldom give a score,
    /// which would else stay untested and be tried for ever.
    pub fn sample(&self, choices: &mut Choices) -> BTreeMap<&str, f64> {
        self.arms
            .iter()
            .map(|(name, arm)| (name.as_str(), arm.sample(choices) * arm.scored_share()))
            .collect()
    }

    /// All constructs, the most promising first, by one sample for each.
    pub fn order(&self, choices: &mut Choices) -> Vec<&str> {
        let mut sampled = Vec::from_iter(self.sample(choices));
        sampled.sort_by(|(_, a), (_, b)| b.total_cmp(a));
        sampled.into_iter().map(|(name, _)| name).collect()
    }

    /// Learns from the ratios of costs on a parent and on its mutant, which may have none.
    pub fn learn(&mut self, replacement: &Replacement, parent: f64, mutant: Option<f64>) {
        let Some(mutant) = mutant else {
            if let Some(arm) = self.arms.get_mut(&replacement.added) {
                arm.unscored += 1;
            }
            return;
        };
        self.reward(&replacement.added, mutant >= WINNING_FACTOR * parent);
        // Only a parent that is slow has a slowdown to lose.
        if parent >= WINNING_FACTOR {
            self.reward(replacement.removed, parent >= WINNING_FACTOR * mutant);
        }
    }

    pub fn reward(&mut self, construct: &str, won: bool) {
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

    fn replacement(added: &str) -> Replacement {
        Replacement {
            added: added.into(),
            removed: "old",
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
                let name = entropy.draw(|choices| bandit.order(choices)[0].to_owned());
                match name.as_str() {
                    "unscored" => bandit.learn(&replacement(&name), 1.0, None),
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
    fn a_construct_wins_by_bringing_a_slowdown_or_by_taking_one_with_it() {
        let learned = |parent, mutant| {
            let mut bandit = bandit(&[("new", 0, 0), ("old", 0, 0)]);
            bandit.learn(&replacement("new"), parent, Some(mutant));
            bandit
        };
        assert_eq!(learned(1.0, 1.1), bandit(&[("new", 0, 1), ("old", 0, 0)]));
        assert_eq!(learned(4.0, 9.0), bandit(&[("new", 1, 0), ("old", 0, 1)]));
        assert_eq!(learned(4.0, 1.0), bandit(&[("new", 0, 1), ("old", 1, 0)]));
    }
}
