//! Spaces out a chore on the shared directory, so that it takes a small part of the time however slow that is.

use std::time::{Duration, Instant};

/// A chore waits this many times as long as it last took.
const SPACING: u32 = 50;
/// But no longer than this, lest one stall of a file server silence a worker for an hour.
const LONGEST: Duration = Duration::from_secs(60);

pub struct Pace {
    shortest: Duration,
    next: Instant,
    pub spent: Duration,
}

impl Pace {
    pub fn every(shortest: Duration) -> Pace {
        Pace {
            shortest,
            next: Instant::now() + shortest,
            spent: Duration::ZERO,
        }
    }

    pub fn due(&self) -> bool {
        Instant::now() >= self.next
    }

    /// Notes a chore that began at `start` and has just ended.
    pub fn done(&mut self, start: Instant) {
        let took = start.elapsed();
        self.spent += took;
        self.next = Instant::now() + (SPACING * took).clamp(self.shortest, LONGEST);
    }
}
