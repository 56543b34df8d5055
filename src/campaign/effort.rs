//! Shifts effort among generators and mutators, towards those that lately found the most for their cost.

use crate::base::Choices;

/// Seconds of tests over which old results fade to a third.
const MEMORY_S: f64 = 30.0;
/// Every source starts as if it had yielded the average for this long.
const PRIOR_S: f64 = 0.3;
/// What a source keeps of its share when it yields nothing: it may still find bugs.
const FLOOR: f64 = 0.15;

#[derive(Clone, Copy, Default)]
struct Record {
    tests: f64,
    cost: f64,
    gain: f64,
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

    pub fn learn(&mut self, source: usize, cost: f64, new_edges: usize) {
        let fade = (-cost / MEMORY_S).exp();
        for record in &mut self.records {
            *record = Record { tests: record.tests * fade, cost: record.cost * fade, gain: record.gain * fade };
        }
        let Record { tests, cost: spent, gain } = self.records[source];
        // The root keeps one lucky test from deciding the next minute.
        self.records[source] =
            Record { tests: tests + 1.0, cost: spent + cost, gain: gain + (new_edges as f64).sqrt() };
    }

    /// A source's share of the time follows its yield, so a costly one runs fewer tests.
    fn weights(&self) -> Vec<f64> {
        let sum = |part: fn(&Record) -> f64| self.records.iter().map(part).sum::<f64>() + 1e-9;
        let (rate, cost) = (sum(|r| r.gain) / sum(|r| r.cost), sum(|r| r.cost) / sum(|r| r.tests));
        let weight = |(prior, record): (&f64, &Record)| {
            let relative_rate = (record.gain / rate + PRIOR_S) / (record.cost + PRIOR_S);
            let relative_cost = (record.cost / cost + 8.0) / (record.tests + 8.0);
            prior * (FLOOR + relative_rate) / relative_cost.max(0.25)
        };
        self.priors.iter().zip(&self.records).map(weight).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn effort_follows_yield_and_cost_but_starves_no_source() {
        let mut effort = Effort::new(vec![1.0, 1.0, 1.0, 0.0]);
        assert_eq!(effort.weights()[0], effort.weights()[1]);
        for _ in 0..500 {
            effort.learn(0, 0.005, 4);
            effort.learn(1, 0.005, 0);
            effort.learn(2, 0.05, 4);
        }
        let [fruitful, barren, costly, unused] = effort.weights()[..] else { panic!() };
        assert!(fruitful > 5.0 * barren && fruitful > 10.0 * costly);
        assert!(barren > 0.0 && unused == 0.0);
    }
}
