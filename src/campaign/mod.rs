//! Runs coverage-guided campaigns. The four parts below are layers: each imports only from those listed before it.
//!
//! - `store` is the campaign directory, which is all that workers share.
//! - `stats` counts what the workers did, and sums it into `stats.json`.
//! - `engine` is one worker: a LibAFL fuzzer.
//! - `supervisor` is the user's process, which starts the workers and replaces any that dies.

mod engine;
mod stats;
mod store;
mod supervisor;
#[cfg(test)]
mod tests;

pub use engine::{Plan, Shard, find_seeds, has_extension};
pub use stats::{FileCoverage, Node, Progress, Stats, coverage_by_file, now, snapshot};
pub use store::{Directory, corpus};
pub use supervisor::{Campaign, JobArray, Summary};
