//! Keeps the reduction of a file to `--time`, though one run of a large input may take much of that.

use crate::process;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

/// The share of the time in which new candidates start. The rest is for confirming the best of them.
const SEARCH_SHARE: f64 = 0.9;
/// No run is cut short before this, so that a very short `--time` still lets the input be seen to fail.
const MIN_TIME: Duration = Duration::from_secs(3);

/// When the last candidate may start.
pub fn for_candidates(started: Instant, time: Duration) -> Instant {
    started + time.mul_f64(SEARCH_SHARE)
}

/// Cuts short whatever still runs when the time is up, as Ctrl-C does. The last confirmed result then stands.
pub fn stop_after(time: Duration) {
    std::thread::spawn(move || {
        std::thread::sleep(time.max(MIN_TIME));
        process::stop_flag().store(true, Ordering::Relaxed);
    });
}
