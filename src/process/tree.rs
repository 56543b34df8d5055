//! What `/proc` tells of a process and of the processes that it has started.

use rustix::process::{Pid, Signal, WaitOptions, getpid, kill_process, waitpid};

/// The processes that `pid` has started and not yet reaped.
pub fn children(pid: Pid) -> Vec<Pid> {
    let threads = std::fs::read_dir(format!("/proc/{pid}/task"));
    let lists: String = (threads.into_iter().flatten().flatten())
        .filter_map(|thread| std::fs::read_to_string(thread.path().join("children")).ok())
        .collect();
    lists
        .split_whitespace()
        .filter_map(|child| Pid::from_raw(child.parse().ok()?))
        .collect()
}

/// The children of `pid`, their children and so on, in whatever process group they are.
pub fn descendants(pid: Pid) -> Vec<Pid> {
    let mut found = children(pid);
    let mut next = 0;
    while let Some(&pid) = found.get(next) {
        found.extend(children(pid));
        next += 1;
    }
    found
}

/// Kills and reaps all children of this process. If it is a subreaper, that ends all its descendants.
pub fn end_children() {
    while let Some(&child) = children(getpid()).first() {
        let _ = kill_process(child, Signal::KILL);
        let _ = waitpid(Some(child), WaitOptions::empty());
    }
}

/// The resident memory of a process that no file backs, in MiB.
pub fn memory_mb(pid: Pid) -> u64 {
    let text = std::fs::read_to_string(format!("/proc/{pid}/statm")).unwrap_or_default();
    let pages: Vec<u64> = text.split_whitespace().flat_map(str::parse).collect();
    let [_, resident, shared, ..] = pages[..] else {
        return 0;
    };
    (resident.saturating_sub(shared) * rustix::param::page_size() as u64) >> 20
}

/// Whether a process waits for something other than a CPU or a disk.
pub fn sleeps(pid: Pid) -> bool {
    let status = std::fs::read_to_string(format!("/proc/{pid}/stat")).unwrap_or_default();
    status
        .rsplit_once(") ")
        .is_some_and(|(_, fields)| fields.starts_with('S'))
}
