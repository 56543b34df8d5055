//! Shares one lane's time among its generators and mutators, by the new edges that each lately gave for its cost.
//!
//! Neither answers nor failures earn time. Counting answers would reward checks for being cheap, and a source that
//! fails often is mostly finding one bug again.

use crate::base::Choices;

/// Seconds of tests over which old results fade to a third.
const MEMORY_S: f64 = 30.0;
/// Every source starts as if it had yielded the average for this long.
const PRIOR_S: f64 = 0.3;
/// The share of the time that follows the sources' fixed weights, since one that reaches nothing new still finds bugs.
const FIXED_SHARE: f64 = 0.4;
/// The share that follows the focus score instead, once any test has come near the focus.
pub const FOCUS_SHARE: f64 = 0.7;

/// What came of one test.
#[derive(Clone, Copy)]
pub struct Reward {
    /// In seconds.
    pub cost: f64,
    pub new_edges: usize,
    /// How much of the `--focus` code the test ran, from 0 to 1.
    pub focus_score: f64,
}

#[derive(Clone, Copy, Default)]
struct Record {
    tests: f64,
    cost: f64,
    edges: f64,
    focus: f64,
}

pub struct SourceScheduler {
    priors: Vec<f64>,
    records: Vec<Record>,
}

impl SourceScheduler {
    pub fn new(priors: Vec<f64>) -> SourceScheduler {
        SourceScheduler {
            records: vec![Record::default(); priors.len()],
            priors,
        }
    }

    pub fn pick(&self, choices: &mut Choices) -> usize {
        choices.weighted(&self.weights())
    }

    pub fn learn(&mut self, source: usize, reward: Reward) {
        let fade = (-reward.cost / MEMORY_S).exp();
        for Record {
            tests,
            cost,
            edges,
            focus,
        } in &mut self.records
        {
            [tests, cost, edges, focus]
                .into_iter()
                .for_each(|part| *part *= fade);
        }
        let record = &mut self.records[source];
        record.tests += 1.0;
        record.cost += reward.cost;
        // The root keeps one lucky test from deciding the next minute.
        record.edges += (reward.new_edges as f64).sqrt();
        record.focus += reward.focus_score;
    }

    /// The focus score that these sources lately gave for each second.
    pub fn focus_rate(&self) -> f64 {
        self.records.iter().map(|record| record.focus).sum::<f64>()
            / (self.sum(|record| record.cost) + PRIOR_S)
    }

    /// A source's share of the time follows its yield, so a costly one runs fewer tests.
    fn weights(&self) -> Vec<f64> {
        let fixed = self.shares(|record| record.edges, |_| 1.0);
        let yields_edges = self.records.iter().any(|record| record.edges > 0.0);
        let by_edges = if yields_edges {
            self.shares(|record| record.edges, |rate| rate)
        } else {
            fixed.clone()
        };
        let by_focus = self.shares(|record| record.focus, |rate| rate.powi(3));
        let aimed = if self.focus_rate() > 0.0 {
            FOCUS_SHARE
        } else {
            0.0
        };
        let mean_cost = self.sum(|record| record.cost) / self.sum(|record| record.tests);
        let weight = |(source, record): (usize, &Record)| {
            let relative_cost = (record.cost / mean_cost + 8.0) / (record.tests + 8.0);
            let unfocused = FIXED_SHARE * fixed[source] + (1.0 - FIXED_SHARE) * by_edges[source];
            ((1.0 - aimed) * unfocused + aimed * by_focus[source]) / relative_cost.max(0.1)
        };
        self.records.iter().enumerate().map(weight).collect()
    }

    /// Parts of a whole, by the `worth` of each source's rate of `gain`, where 1 is the average rate.
    fn shares(&self, gain: fn(&Record) -> f64, worth: fn(f64) -> f64) -> Vec<f64> {
        let mean_rate = self.sum(gain) / self.sum(|record| record.cost);
        let rate = |record: &Record| (gain(record) / mean_rate + PRIOR_S) / (record.cost + PRIOR_S);
        let worths: Vec<f64> = self
            .priors
            .iter()
            .zip(&self.records)
            .map(|(prior, record)| prior * worth(rate(record)))
            .collect();
        let total = worths.iter().sum::<f64>() + 1e-12;
        worths.into_iter().map(|worth| worth / total).collect()
    }

    fn sum(&self, part: fn(&Record) -> f64) -> f64 {
        self.records.iter().map(part).sum::<f64>() + 1e-9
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
        let [fruitful, barren, costly, unused] = scheduler.weights()[..] else {
            panic!()
        };
        assert!(fruitful > 3.0 * barren && fruitful > 10.0 * costly);
        assert!(barren > 0.0 && unused == 0.0);
    }

    #[test]
    fn without_edges_a_cheap_source_gets_no_more_time_than_a_costly_one() {
        let (mut scheduler, costs) = (SourceScheduler::new(vec![1.0, 1.0]), [0.01, 0.04]);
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
