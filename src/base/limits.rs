//! What one test may cost.

use serde::{Deserialize, Serialize};
use std::time::Duration;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Limits {
    /// Work for each check, in multiples of the harness's campaign budget, measured by the solver's own counter so
    /// that a run repeats. `None` lets the solver finish.
    pub work: Option<u32>,
    /// Wall clock for a whole program: the backstop.
    pub timeout: Duration,
    /// Resident memory that the solver may add to its runner.
    pub memory_mb: u64,
}

/// A sanitized solver takes about this many times as long.
const SLOWDOWN: u64 = if cfg!(feature = "asan") { 8 } else { 1 };

impl Limits {
    pub const CAMPAIGN: Limits =
        Limits { work: Some(1), timeout: Duration::from_millis(400 * SLOWDOWN), memory_mb: 2048 };
    /// For a file that the user wants answered.
    pub const PATIENT: Limits = Limits { work: None, timeout: Duration::from_secs(60), memory_mb: 8192 };
}
