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
    /// Whether a program ends at its first check that meets the work limit.
    #[serde(default)]
    pub ends_early: bool,
}

/// A sanitized solver takes about this many times as long.
const SLOWDOWN: u64 = if cfg!(feature = "asan") { 8 } else { 1 };

impl Limits {
    pub const CAMPAIGN: Limits =
        Limits { work: Some(1), timeout: Duration::from_millis(400 * SLOWDOWN), memory_mb: 2048, ends_early: false };
    /// For a file that the user wants answered.
    pub const PATIENT: Limits =
        Limits { work: None, timeout: Duration::from_secs(60), memory_mb: 8192, ends_early: false };

    /// For a campaign's tests that get `factor` times the work. The clock allows for a quarter of that, since few tests
    /// use it all. Neither goes past `ceiling`.
    pub fn raised(self, factor: u32, ceiling: Limits) -> Limits {
        let work = self.work.map(|work| work.saturating_mul(factor).min(ceiling.work.unwrap_or(u32::MAX)));
        let timeout = (self.timeout * factor.div_ceil(4)).min(ceiling.timeout);
        Limits { work, timeout, ends_early: true, ..self }
    }
}
