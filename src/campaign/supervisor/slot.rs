//! Divides a run among its workers. When a worker dies, a successor takes over what is left of its slot.

use crate::campaign::engine::{Assignment, Plan};
use crate::campaign::stats::workers;
use crate::campaign::store::Directory;
use anyhow::Result;
use std::time::{Instant, SystemTime};

/// One of a run's `--jobs`, and the worker that is doing it now.
pub struct WorkerSlot {
    pub assignment: Assignment,
    /// When the slot's current worker started.
    pub started_at: Instant,
}

impl WorkerSlot {
    /// `salt` goes into the random seed, so that a resumed campaign, or a successor, draws new tests.
    pub fn new(plan: &Plan, index: usize, salt: u64) -> WorkerSlot {
        let now = SystemTime::UNIX_EPOCH
            .elapsed()
            .unwrap_or_default()
            .as_nanos();
        let position = (plan.shard.index as u64) << 32 | index as u64;
        let seed_parts = [plan.random_seed, position, salt].map(u64::to_le_bytes);
        let share_of = |runs: u64| runs.saturating_sub(index as u64).div_ceil(plan.jobs as u64);
        WorkerSlot {
            assignment: Assignment {
                index,
                name: format!("{now:x}-{}-{index}", std::process::id()),
                max_tests: plan.runs.map_or(u64::MAX, share_of),
                random_seed: xxhash_rust::xxh3::xxh3_64(seed_parts.as_flattened()),
            },
            started_at: Instant::now(),
        }
    }

    pub fn successor(&self, plan: &Plan, directory: &Directory) -> Result<WorkerSlot> {
        let dead = &self.assignment;
        let tests_done = workers::sum_of(directory, std::slice::from_ref(&dead.name))?.tests;
        let mut successor = WorkerSlot::new(plan, dead.index, dead.random_seed);
        successor.assignment.max_tests = dead.max_tests.saturating_sub(tests_done);
        Ok(successor)
    }
}
