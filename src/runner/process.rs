//! Child processes that never outlive their parent, and the request to stop.

use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock};
use std::time::Duration;

/// The exit status of a child whose Rust code panicked.
const PANICKED: i32 = 101;

static STOP: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);

/// Makes Ctrl-C and SIGTERM set the stop flag, which also cuts any run short.
pub fn stop_on_signals() -> io::Result<()> {
    // SAFETY: zeroes are a valid `sigaction`, and without a new action this only reads the present one.
    let under_nohup = unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(libc::SIGHUP, std::ptr::null(), &mut action) == 0
            && action.sa_sigaction == libc::SIG_IGN
    };
    for signal in [libc::SIGINT, libc::SIGTERM]
        .into_iter()
        .chain((!under_nohup).then_some(libc::SIGHUP))
    {
        signal_hook::flag::register(signal, stop_flag())?;
    }
    Ok(())
}

pub fn stop_flag() -> Arc<AtomicBool> {
    STOP.clone()
}

pub fn stopping() -> bool {
    STOP.load(Ordering::Relaxed)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    Status(i32),
    Signal(i32),
}

/// Killed, with its process group, when this is dropped.
pub struct Child {
    pid: libc::pid_t,
    exit: Option<Exit>,
}

impl Child {
    /// Runs `body` in a copy of this process, which leads a process group of its own and is killed when the calling
    /// thread ends. `body` gives the exit status, and must take no lock that another thread may hold.
    pub fn fork(body: impl FnOnce() -> i32) -> io::Result<Child> {
        let parent = std::process::id();
        // SAFETY: the child runs only `body` and leaves by `_exit`. glibc keeps its allocator usable across a fork.
        let pid = unsafe { libc::fork() };
        if pid < 0 {
            return Err(io::Error::last_os_error());
        }
        // SAFETY: no memory is involved. Both sides set the group, so it exists whichever runs first.
        unsafe { libc::setpgid(pid, 0) };
        if pid > 0 {
            return Ok(Child { pid, exit: None });
        }
        die_with_parent(libc::SIGKILL);
        let orphan = std::os::unix::process::parent_id() != parent;
        let status = if orphan {
            0
        } else {
            catch_unwind(AssertUnwindSafe(body)).unwrap_or(PANICKED)
        };
        // SAFETY: ends the child without running the parent's destructors a second time.
        unsafe { libc::_exit(status) }
    }

    pub fn signal(&self, signal: i32) {
        if self.exit.is_none() {
            // SAFETY: no memory is involved, and the id is still ours because the child has not been reaped.
            unsafe { libc::kill(self.pid, signal) };
        }
    }

    /// How it ended, if it has.
    pub fn ended(&mut self) -> Option<Exit> {
        if self.exit.is_some() {
            return self.exit;
        }
        // SAFETY: zeroes are a valid `siginfo_t`, which `waitid` fills. The child is left to be reaped.
        let dead = unsafe {
            let mut info: libc::siginfo_t = std::mem::zeroed();
            libc::waitid(
                libc::P_PID,
                self.pid as u32,
                &mut info,
                libc::WEXITED | libc::WNOHANG | libc::WNOWAIT,
            );
            info.si_pid() != 0
        };
        dead.then(|| self.end())
    }

    /// Kills what is left of its process group. A child that was already dying keeps its own exit status.
    pub fn end(&mut self) -> Exit {
        *self.exit.get_or_insert_with(|| {
            let mut status = 0;
            // SAFETY: `status` is valid to write. The unreaped child keeps the group's id ours until `waitpid`.
            unsafe {
                libc::kill(-self.pid, libc::SIGKILL);
                while libc::waitpid(self.pid, &mut status, 0) < 0
                    && *libc::__errno_location() == libc::EINTR
                {}
            }
            if libc::WIFSIGNALED(status) {
                Exit::Signal(libc::WTERMSIG(status))
            } else {
                Exit::Status(libc::WEXITSTATUS(status))
            }
        })
    }

    pub fn cpu_time(&self) -> Duration {
        let (mut clock, mut time) = (
            0,
            libc::timespec {
                tv_sec: 0,
                tv_nsec: 0,
            },
        );
        // SAFETY: both are valid to write.
        unsafe {
            if libc::clock_getcpuclockid(self.pid, &mut clock) == 0 {
                libc::clock_gettime(clock, &mut time);
            }
        }
        Duration::new(time.tv_sec as u64, time.tv_nsec as u32)
    }

    /// Whether it waits for something other than a CPU or a disk.
    pub fn sleeps(&self) -> bool {
        let status =
            std::fs::read_to_string(format!("/proc/{}/stat", self.pid)).unwrap_or_default();
        status
            .rsplit_once(") ")
            .is_some_and(|(_, fields)| fields.starts_with('S'))
    }

    /// The resident memory that no file backs, in MiB, of it and all that it has started.
    pub fn memory_mb(&self) -> u64 {
        self.family().into_iter().map(memory_mb).sum()
    }

    /// Ends what it has started, even outside its process group, after sending it `signal`.
    pub fn signal_and_end_descendants(&self, signal: i32) {
        let family = self.family();
        self.signal(signal);
        // SAFETY: no memory is involved, and each id was that of one of our own descendants a moment ago.
        family
            .iter()
            .skip(1)
            .for_each(|&pid| _ = unsafe { libc::kill(pid as i32, libc::SIGKILL) });
    }

    /// Its own id first.
    fn family(&self) -> Vec<u32> {
        let (mut family, mut next) = (
            Vec::from_iter(self.exit.is_none().then_some(self.pid as u32)),
            0,
        );
        while let Some(&pid) = family.get(next) {
            family.extend(crate::harnesses::children(pid));
            next += 1;
        }
        family
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        self.end();
    }
}

pub fn memory_mb(pid: u32) -> u64 {
    let text = std::fs::read_to_string(format!("/proc/{pid}/statm")).unwrap_or_default();
    let pages: Vec<u64> = text
        .split_whitespace()
        .filter_map(|field| field.parse().ok())
        .collect();
    // SAFETY: reads a constant.
    let page = unsafe { libc::sysconf(libc::_SC_PAGESIZE) } as u64;
    if let [_, resident, shared, ..] = pages[..] {
        (resident.saturating_sub(shared) * page) >> 20
    } else {
        0
    }
}

pub(super) fn die_with_parent(signal: i32) {
    // SAFETY: no memory is involved.
    unsafe { libc::prctl(libc::PR_SET_PDEATHSIG, signal) };
}

pub fn panic_message(panic: &(dyn std::any::Any + Send)) -> &str {
    panic
        .downcast_ref::<String>()
        .map(String::as_str)
        .or(panic.downcast_ref::<&str>().copied())
        .unwrap_or("panic")
}

/// Runs `work` on each of `jobs` threads, with its number, and gives the first error.
pub fn in_threads(
    jobs: usize,
    work: impl Fn(usize) -> anyhow::Result<()> + Sync,
) -> anyhow::Result<()> {
    std::thread::scope(|scope| {
        let work = &work;
        let threads = Vec::from_iter((0..jobs).map(|index| scope.spawn(move || work(index))));
        threads.into_iter().try_for_each(|thread| {
            thread
                .join()
                .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        })
    })
}
