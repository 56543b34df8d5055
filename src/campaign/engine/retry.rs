//! Gives small checks that met the work limit a second run with a far higher one. Some bugs show only after many times
//! a campaign's usual work.

use std::collections::{BTreeMap, BTreeSet};

/// A retry gets this many times the usual work.
pub const WORK_FACTOR: f64 = 20.0;
/// Retries get at most this share of the time that other tests take.
const TIME_SHARE: f64 = 0.04;
/// The queue keeps only this many of the latest checks.
const MAX_QUEUED: usize = 32;

#[derive(Debug, PartialEq)]
pub struct Retry<P> {
    /// A program with only the check that met the limit.
    pub check: P,
    /// The operators and options that the check uses.
    pub features: BTreeSet<String>,
}

pub struct RetryQueue<P> {
    queued: Vec<Retry<P>>,
    /// For each feature, how many more of its retries met the limit again than were answered.
    wasted: BTreeMap<String, u32>,
    /// The seconds that retries may still take.
    seconds_left: f64,
}

impl<P> RetryQueue<P> {
    pub fn new() -> RetryQueue<P> {
        RetryQueue {
            queued: Vec::new(),
            wasted: BTreeMap::new(),
            seconds_left: 0.0,
        }
    }

    pub fn push(&mut self, retry: Retry<P>) {
        if self.queued.len() == MAX_QUEUED {
            self.queued.remove(0);
        }
        self.queued.push(retry);
    }

    /// Notes the seconds that another test took, which earns retries their share of them.
    pub fn earn(&mut self, seconds: f64) {
        self.seconds_left += TIME_SHARE * seconds;
    }

    /// If there is time, gives the latest of the checks whose features have wasted the fewest retries.
    pub fn pop(&mut self) -> Option<Retry<P>> {
        if self.seconds_left <= 0.0 {
            return None;
        }
        let wasted = |&index: &usize| {
            let features = self.queued[index].features.iter();
            features
                .map(|feature| self.wasted.get(feature).unwrap_or(&0))
                .max()
        };
        let best = (0..self.queued.len()).rev().min_by_key(wasted)?;
        Some(self.queued.remove(best))
    }

    /// Notes how a retry went.
    pub fn learn(&mut self, features: BTreeSet<String>, answered: bool, seconds: f64) {
        self.seconds_left -= seconds;
        for feature in features {
            let wasted = self.wasted.entry(feature).or_default();
            *wasted = if answered {
                wasted.saturating_sub(1)
            } else {
                *wasted + 1
            };
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn retries_keep_to_their_share_and_avoid_operators_that_never_finish() {
        let retry = |check, feature: &str| Retry {
            check,
            features: BTreeSet::from([feature.to_string()]),
        };
        let mut queue = RetryQueue::new();
        queue.push(retry(1, "hard"));
        assert_eq!(queue.pop(), None);
        queue.earn(1.0);
        assert_eq!(queue.pop(), Some(retry(1, "hard")));
        queue.learn(retry(1, "hard").features, false, 0.01);
        queue.push(retry(2, "easy"));
        queue.push(retry(3, "hard"));
        assert_eq!(queue.pop(), Some(retry(2, "easy")));
        queue.learn(retry(2, "easy").features, true, 1.0);
        assert_eq!(queue.pop(), None);
    }
}
