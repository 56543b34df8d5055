//! Divides one share of the time among its generators and mutators, by the new edges that each lately gave for its cost.
//!
//! Neither answers nor failures earn time. Counting answers would reward checks for being cheap, and a source that
//! fails often is mostly finding one bug again.

use crate::base::Choices;

/// The seconds of tests over which old results fade to a third.
const FADE_TIME_S: f64 = 30.0;
/// Every source starts as if it had given the average reward for this many seconds.
const PRIOR_TIME_S: f64 = 0.3;
/// Every source starts as if it had run this many tests of average cost.
const PRIOR_TESTS: f64 = 8.0;
/// The share of the time that follows the sources' fixed weights, since one that reaches nothing new still finds bugs.
const FIXED_SHARE: f64 = 0.4;
/// The share of the time that follows the focus score instead, once any test has come near the focus.
pub const FOCUS_SHARE: f64 = 0.7;

/// What one test cost and gave.
#[derive(Clone, Copy)]
pub struct Reward {
    /// The seconds that the test is charged.
    pub cost: f64,
    pub new_edges: usize,
    /// How much of the `--focus` code the test ran.
    pub focus_score: f64,
}

/// The fading sums of one source's rewards.
#[derive(Clone, Copy, Default)]
struct History {
    tests: f64,
    cost: f64,
    edges: f64,
    focus_score: f64,
}

pub struct SourceScheduler {
    fixed_weights: Vec<f64>,
    histories: Vec<History>,
}

impl SourceScheduler {
    pub fn new(fixed_weights: Vec<f64>) -> SourceScheduler {
        SourceScheduler {
            histories: vec![History::default(); fixed_weights.len()],
            fixed_weights,
        }
    }

    /// Gives the number of the source that makes the next test.
    pub fn pick(&self, choices: &mut Choices) -> usize {
        choices.weighted(&self.weights())
    }

    pub fn learn(&mut self, source: usize, reward: Reward) {
        let fade = (-reward.cost / FADE_TIME_S).exp();
        for history in &mut self.histories {
            history.tests *= fade;
            history.cost *= fade;
            history.edges *= fade;
            history.focus_score *= fade;
        }
        let history = &mut self.histories[source];
        history.tests += 1.0;
        history.cost += reward.cost;
        // The root keeps one lucky test from deciding the next minute.
        history.edges += (reward.new_edges as f64).sqrt();
        history.focus_score += reward.focus_score;
    }

    /// The focus score that a test of these sources lately had. Its cost plays no part: the fixed weights already say
    /// what a second of each source is worth, and a cheap test that only runs a line is not the one that shows its fault.
    pub fn mean_focus_score(&self) -> f64 {
        let score: f64 = self
            .histories
            .iter()
            .map(|history| history.focus_score)
            .sum();
        score / (self.total(|history| history.tests) + 1.0)
    }

    /// Each source's weight for the next test. Rewards decide shares of time, so a costly source runs fewer tests.
    fn weights(&self) -> Vec<f64> {
        let fixed = self.shares(|_| 1.0);
        let edge_rate = self.total(|history| history.edges) / self.total(|history| history.cost);
        let by_edges = match self.histories.iter().any(|history| history.edges > 0.0) {
            true => self.shares(|history| {
                (history.edges / edge_rate + PRIOR_TIME_S) / (history.cost + PRIOR_TIME_S)
            }),
            false => fixed.clone(),
        };
        let mean_score = self.mean_focus_score();
        let by_focus =
            self.shares(|history| (history.focus_score + mean_score) / (history.tests + 1.0));
        let focus_share = if mean_score > 0.0 { FOCUS_SHARE } else { 0.0 };
        let mean_cost = self.total(|history| history.cost) / self.total(|history| history.tests);
        let weight = |(source, history): (usize, &History)| {
            let relative_cost =
                (history.cost / mean_cost + PRIOR_TESTS) / (history.tests + PRIOR_TESTS);
            let unfocused = FIXED_SHARE * fixed[source] + (1.0 - FIXED_SHARE) * by_edges[source];
            ((1.0 - focus_share) * unfocused + focus_share * by_focus[source])
                / relative_cost.max(0.1)
        };
        self.histories.iter().enumerate().map(weight).collect()
    }

    /// Shares that sum to 1: each source's fixed weight, times its `gain`.
    fn shares(&self, gain: impl Fn(&History) -> f64) -> Vec<f64> {
        let sources = self.fixed_weights.iter().zip(&self.histories);
        let weights = Vec::from_iter(sources.map(|(fixed, history)| fixed * gain(history)));
        let total = weights.iter().sum::<f64>() + 1e-12;
        weights.into_iter().map(|weight| weight / total).collect()
    }

    /// Sums a field over all sources. The sum is never 0, so that it can divide.
    fn total(&self, field: fn(&History) -> f64) -> f64 {
        self.histories.iter().map(field).sum::<f64>() + 1e-9
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn time_follows_new_edges_and_no_source_is_starved() {
        let mut scheduler = SourceScheduler::new(vec![1.0, 1.0, 1.0, 0.0]);
        assert_eq!(scheduler.weights()[0], scheduler.weights()[1]);
        for _ in 0..500 {
            for (source, (cost, new_edges)) in
                [(0.005, 4), (0.005, 0), (0.05, 4)].into_iter().enumerate()
            {
                scheduler.learn(
                    source,
                    Reward {
                        cost,
                        new_edges,
                        focus_score: 0.0,
                    },
                );
            }
        }
        let [productive, unproductive, costly, unused] = scheduler.weights()[..] else {
            panic!()
        };
        assert!(productive > 3.0 * unproductive && productive > 10.0 * costly);
        assert!(unproductive > 0.0 && unused == 0.0);
    }

    #[test]
    fn under_a_focus_time_goes_to_the_sources_that_reach_it_however_costly() {
        let mut scheduler = SourceScheduler::new(vec![1.0, 1.0, 1.0]);
        let sources = [(0.002, 1.0), (0.1, 1.0), (0.002, 0.0)];
        for test in 0..900 {
            let (cost, focus_score) = sources[test % 3];
            scheduler.learn(
                test % 3,
                Reward {
                    cost,
                    new_edges: 0,
                    focus_score,
                },
            );
        }
        let time = |source: usize| scheduler.weights()[source] * sources[source].0;
        assert!(time(1) > 0.9 * time(0) && time(0) > 4.0 * time(2));
    }

    #[test]
    fn without_edges_a_cheap_source_gets_no_more_time_than_a_costly_one() {
        let mut scheduler = SourceScheduler::new(vec![1.0, 1.0]);
        let costs = [0.01, 0.04];
        for test in 0..1000 {
            scheduler.learn(
                test % 2,
                Reward {
                    cost: costs[test % 2],
                    new_edges: 0,
                    focus_score: 0.0,
                },
            );
        }
        let time = |source: usize| scheduler.weights()[source] * costs[source];
        assert!((0.9..1.1).contains(&(time(0) / time(1))));
    }
}
