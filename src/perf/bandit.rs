//! Thompson sampling over constructs. Each has a Beta distribution of how likely it is to slow the target down.

use crate::base::{Choices, Entropy};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// Draws from which a construct's interval is read.
const DRAWS: usize = 1000;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Arm {
    pub wins: u32,
    pub losses: u32,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Bandit(pub BTreeMap<String, Arm>);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Rank {
    pub construct: String,
    #[serde(flatten)]
    pub arm: Arm,
    /// The chance of a win, and the interval that holds it with 90% belief.
    pub mean: f64,
    pub low: f64,
    pub high: f64,
}

impl Arm {
    fn sample(self, choices: &mut Choices) -> f64 {
        let wins = gamma(f64::from(self.wins) + 1.0, choices);
        wins / (wins + gamma(f64::from(self.losses) + 1.0, choices))
    }
}

/// By Marsaglia and Tsang's method, for a shape of at least 1.
fn gamma(shape: f64, choices: &mut Choices) -> f64 {
    let centre = shape - 1.0 / 3.0;
    let attempt = |_| {
        let radius = (-2.0 * (1.0 - choices.fraction()).ln()).sqrt();
        let normal = radius * (std::f64::consts::TAU * choices.fraction()).cos();
        let cube = (1.0 + normal / (9.0 * centre).sqrt()).powi(3);
        let bound = normal * normal / 2.0 + centre * (1.0 - cube + cube.ln());
        (cube > 0.0 && (1.0 - choices.fraction()).ln() < bound).then_some(centre * cube)
    };
    (0..20).find_map(attempt).unwrap_or(centre)
}

impl Bandit {
    /// All constructs, by one draw of each.
    pub fn order(&self, choices: &mut Choices) -> Vec<String> {
        let mut drawn = Vec::from_iter(
            self.0
                .iter()
                .map(|(name, arm)| (arm.sample(choices), name.clone())),
        );
        drawn.sort_by(|a, b| b.0.total_cmp(&a.0));
        drawn.into_iter().map(|(_, name)| name).collect()
    }

    pub fn reward(&mut self, construct: &str, won: bool) {
        if let Some(arm) = self.0.get_mut(construct) {
            *(if won { &mut arm.wins } else { &mut arm.losses }) += 1;
        }
    }

    /// By the low end of the interval, since the mean would put an untried construct above most others.
    pub fn ranking(&self) -> Vec<Rank> {
        let rank = |(name, &arm): (&String, &Arm)| {
            let mut draws = Entropy::new(0)
                .draw(|choices| Vec::from_iter((0..DRAWS).map(|_| arm.sample(choices))));
            draws.sort_by(f64::total_cmp);
            let mean = f64::from(arm.wins + 1) / f64::from(arm.wins + arm.losses + 2);
            Rank {
                construct: name.clone(),
                arm,
                mean,
                low: draws[DRAWS / 20],
                high: draws[DRAWS - DRAWS / 20],
            }
        };
        let mut ranks = Vec::from_iter(self.0.iter().map(rank));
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

    #[test]
    fn intervals_are_those_of_the_beta_distribution() {
        let arms = [("new", 0, 0), ("good", 9, 0), ("sure", 499, 499)];
        let bandit = Bandit(
            arms.map(|(name, wins, losses)| (name.into(), Arm { wins, losses }))
                .into(),
        );
        let exact = [
            ("good", 0.741, 0.995),
            ("sure", 0.474, 0.526),
            ("new", 0.05, 0.95),
        ];
        for (rank, (name, low, high)) in bandit.ranking().iter().zip(exact) {
            assert!(
                rank.construct == name
                    && (rank.low - low).abs() < 0.03
                    && (rank.high - high).abs() < 0.03,
                "{rank:?}"
            );
        }
    }

    #[test]
    fn the_arm_that_pays_is_pulled_most() {
        let (mut bandit, mut entropy) = (
            Bandit(
                ["a", "b", "c"]
                    .map(|name| (name.into(), Arm::default()))
                    .into(),
            ),
            Entropy::new(1),
        );
        for _ in 0..300 {
            let name = entropy.draw(|choices| bandit.order(choices)).remove(0);
            bandit.reward(
                &name,
                entropy.draw(|choices| choices.chance(if name == "b" { 0.5 } else { 0.1 })),
            );
        }
        assert!(
            bandit.0["b"].wins + bandit.0["b"].losses > 200,
            "{bandit:?}"
        );
    }
}
