//! Decides when a worker turns from testing to its findings, and for how long.

use crate::trial::HANG_FACTOR;
use std::time::{Duration, Instant};

/// The time between two turns, which are the periods that a worker spends on its findings.
const TURN_INTERVAL: Duration = Duration::from_millis(500);
/// The tests between two turns of a deterministic campaign.
const TESTS_PER_TURN: u64 = 2000;
/// The longest that a worker spends on findings at a stretch.
pub const MAX_TURN: Duration = Duration::from_secs(2);
/// The share of a worker's time that confirming and reducing findings may take.
const TRIAGE_SHARE: f64 = 0.1;
/// The share of a worker's time that telling hangs from slow tests may take.
const HANG_SHARE: f64 = 0.02;
/// The same in a run with a baseline, which is short, and must not pass a change that brings an endless loop.
const HANG_SHARE_WITH_BASELINE: f64 = 0.05;
/// Reducing a plain wrong result may exceed `TRIAGE_SHARE`, for as long as judged tests keep this share of the time.
const MIN_JUDGED_SHARE: f64 = 0.81;

pub enum TriageBudget {
    /// Findings get a share of the time.
    ByClock { last_turn: Instant },
    /// A deterministic campaign must not go by the clock, so it reduces all its findings after a fixed number of tests.
    ByTests { last_turn: u64 },
}

/// How long one turn at the findings lasts.
pub enum Turn {
    Skip,
    For(Duration),
    UntilDone,
}

impl TriageBudget {
    pub fn new(deterministic: bool) -> TriageBudget {
        if deterministic {
            TriageBudget::ByTests { last_turn: 0 }
        } else {
            TriageBudget::ByClock {
                last_turn: Instant::now(),
            }
        }
    }

    /// `tests` is how many the worker has run.
    pub fn is_due(&self, tests: u64) -> bool {
        match self {
            TriageBudget::ByClock { last_turn } => last_turn.elapsed() >= TURN_INTERVAL,
            TriageBudget::ByTests { last_turn } => tests >= last_turn + TESTS_PER_TURN,
        }
    }

    /// The worker has run for `elapsed`, of which findings have had `spent`. `judged_time` is the time of its judged
    /// tests, and is given only while a plain wrong result waits for reduction.
    pub fn turn(&self, elapsed: Duration, spent: Duration, judged_time: Option<Duration>) -> Turn {
        if let TriageBudget::ByTests { .. } = self {
            return Turn::UntilDone;
        }
        let usual = elapsed.mul_f64(TRIAGE_SHARE).checked_sub(spent);
        let urgent =
            judged_time.and_then(|time| time.div_f64(MIN_JUDGED_SHARE).checked_sub(elapsed));
        usual
            .max(urgent)
            .map_or(Turn::Skip, |time| Turn::For(time.min(MAX_TURN)))
    }

    pub fn turn_ended(&mut self, tests: u64) {
        match self {
            TriageBudget::ByClock { last_turn } => *last_turn = Instant::now(),
            TriageBudget::ByTests { last_turn } => *last_turn = tests,
        }
    }
}

/// Whether a worker that has run for `elapsed`, and has `spent` some of that on hangs, may check another slow test.
/// Usually half of the check must fit the share. Common timeouts hold the campaign up, so one is checked much sooner,
/// as it is with a baseline.
pub fn affords_hang_check(
    elapsed: Duration,
    spent: Duration,
    timeout: Duration,
    timeouts_are_common: bool,
    has_baseline: bool,
) -> bool {
    let share = if has_baseline {
        HANG_SHARE_WITH_BASELINE
    } else {
        HANG_SHARE
    };
    let reserve = if timeouts_are_common || has_baseline {
        timeout
    } else {
        timeout * (HANG_FACTOR / 2)
    };
    spent + reserve <= elapsed.mul_f64(share)
}
