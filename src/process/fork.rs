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
use std::sync::{Mutex, PoisonError};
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
        let forked = between_forks(|| unsafe { libc::fork() });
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

/// Runs `work` while no other thread forks. A child would inherit the locks that `work` holds, and nothing would free them.
pub fn between_forks<T>(work: impl FnOnce() -> T) -> T {
    static FORKING: Mutex<()> = Mutex::new(());
    let _held = FORKING.lock().unwrap_or_else(PoisonError::into_inner);
    work()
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::Lazy;
    use std::sync::atomic::{AtomicBool, Ordering};
    use std::sync::mpsc::channel;
    use std::thread::{sleep, spawn};

    const MOMENT: Duration = Duration::from_millis(10);

    /// How a child that runs `body` ends, or `None` if it hangs.
    fn exit_of(body: impl FnOnce() -> i32) -> Option<Exit> {
        let mut child = Child::fork(body).unwrap();
        (0..3000).find_map(|_| {
            sleep(MOMENT);
            child.ended()
        })
    }

    #[test]
    fn a_child_gets_a_static_that_another_thread_is_still_computing() {
        static BEGUN: AtomicBool = AtomicBool::new(false);
        static CHILD_ENDED: AtomicBool = AtomicBool::new(false);
        static VALUE: Lazy<i32> = Lazy::new(|| {
            let is_first = !BEGUN.swap(true, Ordering::SeqCst);
            while is_first && !CHILD_ENDED.load(Ordering::SeqCst) {
                sleep(MOMENT);
            }
            7
        });
        let thread = spawn(|| *VALUE);
        while !BEGUN.load(Ordering::SeqCst) {
            sleep(MOMENT);
        }
        let exit = exit_of(|| *VALUE);
        CHILD_ENDED.store(true, Ordering::SeqCst);
        assert_eq!((exit, thread.join().unwrap()), (Some(Exit::Status(7)), 7));
    }

    #[test]
    fn a_child_inherits_no_lock_that_is_taken_between_forks() {
        static LOCK: Mutex<i32> = Mutex::new(7);
        let (tell, told) = channel();
        let thread = spawn(move || {
            between_forks(|| {
                let _held = LOCK.lock().unwrap();
                tell.send(()).unwrap();
                sleep(10 * MOMENT);
            })
        });
        told.recv().unwrap();
        let exit = exit_of(|| between_forks(|| *LOCK.lock().unwrap()));
        assert_eq!(exit, Some(Exit::Status(7)));
        thread.join().unwrap();
    }
}
