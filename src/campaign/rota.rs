//! When a worker turns from testing to its findings, and for how long.

use crate::trial::HANG_FACTOR;
use std::time::{Duration, Instant};

const EVERY: Duration = Duration::from_millis(500);
/// A worker spends no longer on findings at a stretch.
pub const LONGEST: Duration = Duration::from_secs(2);
/// The shares of a worker's time that reducing findings, and telling hangs from slow tests, may take.
const TRIAGE_SHARE: f64 = 0.1;
const HANG_SHARE: f64 = 0.02;
/// Plain wrong results may take more, for as long as judged tests keep this share.
const JUDGED_SHARE: f64 = 0.81;
const TESTS_A_TRIAGE: u64 = 2000;

pub enum Rota {
    /// A share of the time. It holds when the last turn ended.
    Clock(Instant),
    /// For a campaign that is to repeat: all that was found, after each so many tests. It holds the last turn's count.
    Tests(u64),
}

/// The work on findings in one turn.
pub enum Turn {
    Skip,
    For(Duration),
    ToTheEnd,
}

impl Rota {
    pub fn new(repeats: bool) -> Rota {
        if repeats {
            Rota::Tests(0)
        } else {
            Rota::Clock(Instant::now())
        }
    }

    pub fn by_clock(&self) -> bool {
        matches!(self, Rota::Clock(_))
    }

    pub fn due(&self, tests: u64) -> bool {
        match self {
            Rota::Clock(last) => last.elapsed() >= EVERY,
            Rota::Tests(last) => tests >= last + TESTS_A_TRIAGE,
        }
    }

    /// Of the worker's `elapsed` time, findings have had `spent`. `judged` is the time of judged tests, if a plain wrong
    /// result waits for reduction.
    pub fn turn(&self, elapsed: Duration, spent: Duration, judged: Option<Duration>) -> Turn {
        let spare = judged.and_then(|judged| judged.div_f64(JUDGED_SHARE).checked_sub(elapsed));
        let left = elapsed.mul_f64(TRIAGE_SHARE).checked_sub(spent).max(spare);
        if self.by_clock() {
            left.map_or(Turn::Skip, |left| Turn::For(left.min(LONGEST)))
        } else {
            Turn::ToTheEnd
        }
    }

    pub fn done(&mut self, tests: u64) {
        *self = if self.by_clock() {
            Rota::Clock(Instant::now())
        } else {
            Rota::Tests(tests)
        };
    }
}

/// Whether a worker that has had `elapsed` time, and `spent` some on hangs, may wait for another slow test. A rare one
/// waits until half of the wait fits the share. Where `common` ones hold the campaign up, the first is tried much sooner.
pub fn affords_hang_check(
    elapsed: Duration,
    spent: Duration,
    timeout: Duration,
    common: bool,
) -> bool {
    spent + timeout * if common { 1 } else { HANG_FACTOR / 2 } <= elapsed.mul_f64(HANG_SHARE)
}
