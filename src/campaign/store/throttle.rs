//! Spaces out a recurring task on the shared directory, so that it takes a small share of the time even on a slow file
//! server.

use std::time::{Duration, Instant};

/// The pause after a task, in multiples of the time that the task took.
const PAUSE_FACTOR: u32 = 50;
/// The longest pause, so that one stall of a file server does not silence a worker for an hour.
const MAX_PAUSE: Duration = Duration::from_secs(60);

pub struct Throttle {
    min_pause: Duration,
    next: Instant,
    /// The time that the task has taken so far.
    pub spent: Duration,
}

impl Throttle {
    pub fn every(min_pause: Duration) -> Throttle {
        Throttle {
            min_pause,
            next: Instant::now() + min_pause,
            spent: Duration::ZERO,
        }
    }

    pub fn is_due(&self) -> bool {
        Instant::now() >= self.next
    }

    /// Notes that the task began at `start` and has just ended.
    pub fn done(&mut self, start: Instant) {
        let took = start.elapsed();
        self.spent += took;
        self.next = Instant::now() + (PAUSE_FACTOR * took).clamp(self.min_pause, MAX_PAUSE);
    }
}
