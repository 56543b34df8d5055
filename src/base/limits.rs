//! What one test may cost.

use serde::{Deserialize, Serialize};
use std::time::Duration;

/// The limits on work, time and memory under which a program runs.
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
    /// Whether a check gets only a quarter of `work`, as the tiny checks of operator sweeps do.
    #[serde(default)]
    pub brief: bool,
}

/// A sanitized solver takes about this many times as long.
const SLOWDOWN: u64 = if cfg!(feature = "asan") { 8 } else { 1 };

impl Limits {
    pub const CAMPAIGN: Limits = Limits {
        work: Some(1),
        timeout: Duration::from_millis(400 * SLOWDOWN),
        memory_mb: 2048,
        ends_early: false,
        brief: false,
    };
    /// For a file that the user wants answered.
    pub const PATIENT: Limits = Limits {
        work: None,
        timeout: Duration::from_secs(60),
        memory_mb: 8192,
        ends_early: false,
        brief: false,
    };

    /// For a campaign's tests that get `factor` times the work, which is a quarter or a whole number. The clock allows for
    /// a quarter of an increase, since few tests use it all. Neither goes past `ceiling`.
    pub fn scaled(self, factor: f64, ceiling: Limits) -> Limits {
        let whole = factor.ceil() as u32;
        let work = self.work.map(|work| {
            work.saturating_mul(whole)
                .min(ceiling.work.unwrap_or(u32::MAX))
        });
        let timeout = (self.timeout * whole.div_ceil(4)).min(ceiling.timeout);
        // A work limit that the user gave is its own ceiling, and holds as it is.
        Limits {
            work,
            timeout,
            ends_early: true,
            brief: factor < 1.0 && ceiling.work > self.work,
            ..self
        }
    }
}
