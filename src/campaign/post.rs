//! A worker's place in a run. When a worker dies, the next one takes its place over.

use super::Plan;
use super::directory::Directory;
use super::ledger;
use std::time::{Instant, SystemTime};

pub struct Post {
    pub index: usize,
    /// Names the worker's ledger and journal.
    pub name: String,
    /// The tests that are left of its share.
    pub runs: u64,
    pub seed: u64,
    pub hired: Instant,
}

impl Post {
    /// `salt` goes into the seed, so that a resumed campaign, or a successor, draws new tests.
    pub fn new(plan: &Plan, index: usize, salt: u64) -> Post {
        let now = SystemTime::UNIX_EPOCH
            .elapsed()
            .unwrap_or_default()
            .as_nanos();
        let stream = [
            plan.seed,
            (plan.part.index as u64) << 32 | index as u64,
            salt,
        ]
        .map(u64::to_le_bytes);
        Post {
            index,
            name: format!("{now:x}-{}-{index}", std::process::id()),
            runs: plan.runs.map_or(u64::MAX, |runs| {
                runs.saturating_sub(index as u64).div_ceil(plan.jobs as u64)
            }),
            seed: xxhash_rust::xxh3::xxh3_64(stream.as_flattened()),
            hired: Instant::now(),
        }
    }

    pub fn successor(&self, plan: &Plan, directory: &Directory) -> Post {
        let runs = self
            .runs
            .saturating_sub(ledger::tests(directory, &self.name));
        Post {
            runs,
            ..Post::new(plan, self.index, self.seed)
        }
    }
}
