//! Shares the time among generators and mutators, by what each lately gave for its cost.
//!
//! Edges lead to crashes, but only a judged answer can show a wrong one. So most of the time follows new edges, and the
//! rest follows judged answers. A target without edges shows its weak spots by wrong results.

use crate::base::{Choices, Kind};
use crate::triage::is_wrong_result;

/// Seconds of tests over which old results fade to a third.
const MEMORY_S: f64 = 30.0;
/// Every source starts as if it had yielded the average for this long.
const PRIOR_S: f64 = 0.3;
/// What a source keeps of its share when it yields nothing: it may still find bugs.
const FLOOR: f64 = 0.15;
/// The part of the time that follows judged answers.
const ANSWER_SHARE: f64 = 0.3;
/// The part that follows closeness to the focus instead, once any test has come near it.
const FOCUS_SHARE: f64 = 0.7;

/// The most that follows failures instead.
const FAILURE_SHARE: f64 = 0.8;

/// What came of one test.
#[derive(Clone, Copy)]
pub struct Harvest {
    /// In seconds.
    pub cost: f64,
    pub new_edges: usize,
    /// Answers that were confirmed or refuted.
    pub answers: usize,
    /// How it failed, if there are no edges to go by.
    pub blind_failure: Option<Kind>,
    /// To the focus.
    pub closeness: f64,
}

#[derive(Clone, Copy, Default)]
struct Record {
    tests: f64,
    cost: f64,
    edges: f64,
    answers: f64,
    focus: f64,
    failures: f64,
}

pub struct Effort {
    priors: Vec<f64>,
    records: Vec<Record>,
}

impl Effort {
    pub fn new(priors: Vec<f64>) -> Effort {
        Effort { records: vec![Record::default(); priors.len()], priors }
    }

    pub fn pick(&self, choices: &mut Choices) -> usize {
        choices.weighted(&self.weights())
    }

    pub fn learn(&mut self, source: usize, harvest: Harvest) {
        let fade = (-harvest.cost / MEMORY_S).exp();
        for Record { tests, cost, edges, answers, focus, failures } in &mut self.records {
            [tests, cost, edges, answers, focus, failures].into_iter().for_each(|part| *part *= fade);
        }
        let record = &mut self.records[source];
        record.tests += 1.0;
        record.cost += harvest.cost;
        // The root keeps one lucky test from deciding the next minute.
        record.edges += (harvest.new_edges as f64).sqrt();
        record.answers += harvest.answers as f64;
        record.failures += match harvest.blind_failure {
            // The gravest bugs, and the rarest.
            Some(Kind::WrongUnsat | Kind::WrongSat) => 4.0,
            kind => f64::from(kind.is_some_and(is_wrong_result)),
        };
        record.focus += harvest.closeness;
    }

    /// A source's share of the time follows its yield, so a costly one runs fewer tests.
    fn weights(&self) -> Vec<f64> {
        let by_edges = self.shares(|record| record.edges, |rate| FLOOR + rate);
        // The floor above keeps every source alive, so this part can go to the best few.
        let by_answers = self.shares(|record| record.answers, |rate| rate.powi(3));
        let by_focus = self.shares(|record| record.focus, |rate| rate.powi(3));
        let aimed = if self.records.iter().any(|record| record.focus > 0.0) { FOCUS_SHARE } else { 0.0 };
        let by_failures = self.shares(|record| record.failures, |rate| FLOOR + rate);
        // A few failures may be luck.
        let led = FAILURE_SHARE * (self.sum(|record| record.failures) / 4.0).min(1.0);
        let mean_cost = self.sum(|record| record.cost) / self.sum(|record| record.tests);
        let weight = |(source, record): (usize, &Record)| {
            let relative_cost = (record.cost / mean_cost + 8.0) / (record.tests + 8.0);
            let plain = (1.0 - ANSWER_SHARE) * by_edges[source] + ANSWER_SHARE * by_answers[source];
            let plain = (1.0 - led) * plain + led * by_failures[source];
            ((1.0 - aimed) * plain + aimed * by_focus[source]) / relative_cost.max(0.1)
        };
        self.records.iter().enumerate().map(weight).collect()
    }

    /// Parts of a whole, by the `worth` of each source's rate of `gain`, where 1 is the average rate.
    fn shares(&self, gain: fn(&Record) -> f64, worth: fn(f64) -> f64) -> Vec<f64> {
        let mean_rate = self.sum(gain) / self.sum(|record| record.cost);
        let rate = |record: &Record| (gain(record) / mean_rate + PRIOR_S) / (record.cost + PRIOR_S);
        let worths: Vec<f64> =
            self.priors.iter().zip(&self.records).map(|(prior, record)| prior * worth(rate(record))).collect();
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
    fn effort_follows_yield_and_cost_but_starves_no_source() {
        let mut effort = Effort::new(vec![1.0, 1.0, 1.0, 1.0, 0.0]);
        assert_eq!(effort.weights()[0], effort.weights()[1]);
        for _ in 0..500 {
            for (source, (cost, new_edges, answers)) in
                [(0.005, 4, 1), (0.005, 0, 1), (0.05, 4, 1), (0.005, 0, 20)].into_iter().enumerate()
            {
                effort.learn(source, Harvest { cost, new_edges, answers, blind_failure: None, closeness: 0.0 });
            }
        }
        let [fruitful, barren, costly, answering, unused] = effort.weights()[..] else { panic!() };
        assert!(fruitful > 5.0 * barren && fruitful > 10.0 * costly && answering > 5.0 * barren);
        assert!(barren > 0.0 && unused == 0.0);
    }

    #[test]
    fn without_edges_effort_follows_failures() {
        let mut effort = Effort::new(vec![1.0, 1.0]);
        for test in 0..1000 {
            let blind_failure = (test % 100 == 0).then_some(Kind::InvalidModel);
            effort.learn(
                test % 2,
                Harvest { cost: 0.01, new_edges: 0, answers: 1 + test % 2, blind_failure, closeness: 0.0 },
            );
        }
        assert!(effort.weights()[0] > 2.0 * effort.weights()[1]);
    }
}
