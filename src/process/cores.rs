//! Gives each timed run a core of its own, so that runs do not slow each other down.

use rustix::thread::{CpuSet, sched_getaffinity, sched_getcpu, sched_setaffinity};
use std::collections::BTreeSet;

/// One CPU that this process may use from each physical core, since two threads of one core slow
/// each other down. The present CPU comes first, so that two such processes need not share theirs.
pub fn separate() -> Vec<usize> {
    let set = sched_getaffinity(None).unwrap_or_default();
    let mut allowed = Vec::from_iter((0..CpuSet::MAX_CPU).filter(|&cpu| set.is_set(cpu)));
    let present = sched_getcpu();
    let first = allowed.iter().position(|&cpu| cpu == present);
    allowed.rotate_left(first.unwrap_or(0));
    let mut seen = BTreeSet::new();
    let is_on_a_new_core = |cpu: &usize| {
        let siblings = format!("/sys/devices/system/cpu/cpu{cpu}/topology/thread_siblings_list");
        std::fs::read_to_string(siblings).map_or(true, |core| seen.insert(core))
    };
    // A container's quota may allow fewer than its set does.
    let quota = std::thread::available_parallelism().map_or(1, usize::from);
    allowed
        .into_iter()
        .filter(is_on_a_new_core)
        .take(quota)
        .collect()
}

/// Binds this thread, and the runners that it forks, to one CPU.
pub fn pin(cpu: usize) {
    let mut set = CpuSet::new();
    set.set(cpu);
    let _ = sched_setaffinity(None, &set);
}
