//! Runs a function in a forked copy of this process. Workers and runners are such copies.

use super::{Exit, tree};
use rustix::io::retry_on_intr;
use rustix::process::{
    Pid, Signal, WaitId, WaitIdOptions, WaitOptions, getpid, getppid, kill_process,
    kill_process_group, set_parent_process_death_signal, setpgid, waitid, waitpid,
};
use std::io;
use std::os::fd::{FromRawFd, RawFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::ExitStatusExt;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::process::ExitStatus;
use std::time::Duration;

/// The exit status of a child whose Rust code panicked.
const PANICKED: i32 = 101;

/// A forked process. It is killed, with its process group, when this is dropped.
pub struct Child {
    pid: Pid,
    /// Set once the child is reaped. Its id may then pass to a stranger, and must not be used.
    exit: Option<Exit>,
}

impl Child {
    /// Runs `body` in a copy of this process, which leads a process group of its own and is killed
    /// when the calling thread ends. `body` gives the exit status, and must take no lock that
    /// another thread may hold.
    pub fn fork(body: impl FnOnce() -> i32) -> io::Result<Child> {
        let parent = getpid();
        // SAFETY: the child runs only `body` and leaves by `_exit`. glibc keeps its allocator usable across a fork.
        let forked = unsafe { libc::fork() };
        if forked < 0 {
            return Err(io::Error::last_os_error());
        }
        let child = Pid::from_raw(forked);
        // Both sides set the group, so it exists whichever runs first.
        let _ = setpgid(child, None);
        if let Some(pid) = child {
            return Ok(Child { pid, exit: None });
        }
        die_with_parent(Some(Signal::KILL));
        let status = if getppid() == Some(parent) {
            catch_unwind(AssertUnwindSafe(body)).unwrap_or(PANICKED)
        } else {
            0
        };
        // SAFETY: ends the child without running the parent's destructors a second time.
        unsafe { libc::_exit(status) }
    }

    /// Its id, until it is reaped.
    fn live_pid(&self) -> Option<Pid> {
        self.exit.is_none().then_some(self.pid)
    }

    pub fn signal(&self, signal: i32) {
        if let (Some(pid), Some(signal)) = (self.live_pid(), Signal::from_named_raw(signal)) {
            let _ = kill_process(pid, signal);
        }
    }

    /// Sends it `signal`, and kills all that it has started, even outside its process group.
    pub fn signal_and_end_descendants(&self, signal: i32) {
        let descendants = self.live_pid().map(tree::descendants);
        self.signal(signal);
        for pid in descendants.into_iter().flatten() {
            let _ = kill_process(pid, Signal::KILL);
        }
    }

    /// Sends `signal` to it and to all that it has started. Each process gets it before its children
    /// are listed, so a stopped one starts no more.
    pub fn signal_tree(&self, signal: i32) {
        let Some(signal) = Signal::from_named_raw(signal) else {
            return;
        };
        let mut pending = Vec::from_iter(self.live_pid());
        while let Some(pid) = pending.pop() {
            let _ = kill_process(pid, signal);
            pending.extend(tree::children(pid));
        }
    }

    /// How it ended, if it has.
    pub fn ended(&mut self) -> Option<Exit> {
        // The child is left unreaped here, so that `end` can still kill its group.
        let options = WaitIdOptions::EXITED | WaitIdOptions::NOHANG | WaitIdOptions::NOWAIT;
        let runs = |pid| !matches!(waitid(WaitId::Pid(pid), options), Ok(Some(_)));
        (!self.live_pid().is_some_and(runs)).then(|| self.end())
    }

    /// Kills what is left of its process group. A child that was already dying keeps its own exit status.
    pub fn end(&mut self) -> Exit {
        *self.exit.get_or_insert_with(|| {
            let _ = kill_process_group(self.pid, Signal::KILL);
            let reaped = retry_on_intr(|| waitpid(Some(self.pid), WaitOptions::empty()));
            let status = reaped.ok().flatten().map(|(_, status)| status.as_raw());
            ExitStatus::from_raw(status.unwrap_or_default()).into()
        })
    }

    pub fn cpu_time(&self) -> Duration {
        let mut clock = 0;
        // SAFETY: zeroes are a valid `timespec`, and both pointers are valid to write.
        let time = unsafe {
            let mut time: libc::timespec = std::mem::zeroed();
            if libc::clock_getcpuclockid(self.pid.as_raw_pid(), &mut clock) == 0 {
                libc::clock_gettime(clock, &mut time);
            }
            time
        };
        Duration::new(time.tv_sec as u64, time.tv_nsec as u32)
    }

    /// Whether it waits for something other than a CPU or a disk.
    pub fn sleeps(&self) -> bool {
        self.live_pid().is_some_and(tree::sleeps)
    }

    /// The resident memory that no file backs, in MiB, of it and all that it has started.
    pub fn memory_mb(&self) -> u64 {
        let Some(pid) = self.live_pid() else { return 0 };
        let processes = tree::descendants(pid).into_iter().chain([pid]);
        processes.map(tree::memory_mb).sum()
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        self.end();
    }
}

/// Chooses the signal that this process gets when the thread that forked it ends.
pub fn die_with_parent(signal: Option<Signal>) {
    let _ = set_parent_process_death_signal(signal);
}

/// Closes every descriptor but the standard three and `socket`, which it gives back. Another
/// child's socket, held open in this one, would hide that child's death from the parent.
///
/// # Safety
/// The caller is the body of `Child::fork`, and uses no descriptor that was open before.
pub unsafe fn close_inherited(socket: RawFd) -> UnixStream {
    const KEPT: RawFd = 3;
    // SAFETY: the child never returns to the owners of the closed descriptors, so `KEPT` has no other owner.
    unsafe {
        libc::dup2(socket, KEPT);
        libc::fcntl(KEPT, libc::F_SETFD, libc::FD_CLOEXEC);
        // Kernels before 5.9, which clusters still run, lack this call.
        if libc::syscall(libc::SYS_close_range, KEPT + 1, RawFd::MAX, 0) != 0 {
            (KEPT + 1..1024).for_each(|fd| _ = libc::close(fd));
        }
        UnixStream::from_raw_fd(KEPT)
    }
}
