//! Keeps timed runs out of each other's way.

use std::collections::BTreeSet;

/// One CPU that this process may use from each physical core, since two threads of one core slow each other down.
/// The one that it is on comes first, so that two such processes need not share theirs.
pub fn separate() -> Vec<usize> {
    // SAFETY: zeroes are an empty set, which the call fills up to the size that it is given.
    let mut allowed = unsafe {
        let mut set: libc::cpu_set_t = std::mem::zeroed();
        libc::sched_getaffinity(0, size_of_val(&set), &mut set);
        Vec::from_iter((0..libc::CPU_SETSIZE as usize).filter(|&cpu| libc::CPU_ISSET(cpu, &set)))
    };
    // SAFETY: no memory is involved.
    let here = allowed
        .iter()
        .position(|&cpu| cpu as i32 == unsafe { libc::sched_getcpu() });
    allowed.rotate_left(here.unwrap_or(0));
    let siblings = |cpu| {
        std::fs::read_to_string(format!(
            "/sys/devices/system/cpu/cpu{cpu}/topology/thread_siblings_list"
        ))
    };
    let mut seen = BTreeSet::new();
    let cores = allowed
        .into_iter()
        .filter(|cpu| siblings(cpu.to_string()).map_or(true, |core| seen.insert(core)));
    // A container's quota may allow fewer than its set does.
    cores
        .take(std::thread::available_parallelism().map_or(1, usize::from))
        .collect()
}

/// Binds this thread, and the runners that it forks, to one CPU.
pub fn pin(cpu: usize) {
    // SAFETY: zeroes are an empty set, and the call reads only the size that it is given.
    unsafe {
        let mut set: libc::cpu_set_t = std::mem::zeroed();
        libc::CPU_SET(cpu, &mut set);
        libc::sched_setaffinity(0, size_of_val(&set), &set);
    }
}
