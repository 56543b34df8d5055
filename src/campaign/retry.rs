//! Gives small checks that met the work limit a second run with a far higher one. Some bugs show only after many times
//! a campaign's usual work.

use std::collections::{BTreeMap, BTreeSet};

/// A retry gets this many times the usual work.
pub const WORK_FACTOR: f64 = 20.0;
/// Retries get at most this share of the time that other tests take.
const SHARE: f64 = 0.04;
/// Only the latest checks wait.
const MOST_WAITING: usize = 32;

pub struct Retries<P> {
    /// Each with the words of its operators.
    waiting: Vec<(P, BTreeSet<String>)>,
    /// For each word, how many more of its retries met the limit again than were answered.
    losses: BTreeMap<String, i32>,
    /// Seconds that retries may still take.
    credit: f64,
}

impl<P> Retries<P> {
    pub fn new() -> Retries<P> {
        Retries {
            waiting: Vec::new(),
            losses: BTreeMap::new(),
            credit: 0.0,
        }
    }

    pub fn offer(&mut self, check: P, words: BTreeSet<String>) {
        if self.waiting.len() == MOST_WAITING {
            self.waiting.remove(0);
        }
        self.waiting.push((check, words));
    }

    /// Notes the seconds that another test took.
    pub fn earn(&mut self, seconds: f64) {
        self.credit += SHARE * seconds;
    }

    /// If there is time, the check whose operators have most often been worth a retry.
    pub fn take(&mut self) -> Option<(P, BTreeSet<String>)> {
        let losses = |at: &usize| {
            self.waiting[*at]
                .1
                .iter()
                .map(|word| self.losses.get(word).unwrap_or(&0))
                .max()
        };
        let best = (0..self.waiting.len())
            .rev()
            .min_by_key(losses)
            .filter(|_| self.credit > 0.0)?;
        Some(self.waiting.remove(best))
    }

    pub fn learn(&mut self, words: BTreeSet<String>, answered: bool, seconds: f64) {
        self.credit -= seconds;
        for word in words {
            let losses = self.losses.entry(word).or_default();
            *losses = if answered {
                (*losses - 1).max(0)
            } else {
                *losses + 1
            };
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn retries_keep_to_their_share_and_shun_operators_that_never_finish() {
        let (mut retries, words) = (Retries::new(), |word: &str| {
            BTreeSet::from([word.to_string()])
        });
        retries.offer(1, words("hard"));
        assert_eq!(retries.take(), None);
        retries.earn(1.0);
        assert_eq!(retries.take(), Some((1, words("hard"))));
        retries.learn(words("hard"), false, 0.01);
        [(2, "easy"), (3, "hard")]
            .into_iter()
            .for_each(|(check, word)| retries.offer(check, words(word)));
        assert_eq!(retries.take(), Some((2, words("easy"))));
        retries.learn(words("easy"), true, 1.0);
        assert_eq!(retries.take(), None);
    }
}
