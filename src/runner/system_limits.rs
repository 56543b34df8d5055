//! Tells a death that the machine or its scheduler caused from a crash of the solver.

use super::End;
use super::exchange::Area;
use super::parent::{RunnerProcess, WaitResult};
use crate::process::Exit;
use rustix::process::{Resource, getrlimit};
use std::io::Write;
use std::sync::Mutex;

/// What the C, C++ and Rust runtimes and GMP print when an allocation fails.
const ALLOCATION_FAILURES: [&str; 3] = [
    "bad_alloc",
    "Cannot allocate memory",
    "memory allocation of",
];

#[derive(Clone, Copy, PartialEq)]
pub enum SystemLimit {
    /// A signal that no fault raises. Mostly it is SIGKILL from the kernel, at a limit on memory.
    Killed,
    CpuTime,
    FileSize,
    AddressSpace,
}

impl SystemLimit {
    /// The limit that ended a runner, if one did.
    pub fn behind(stop: WaitResult, process: &RunnerProcess) -> Option<SystemLimit> {
        let allocation_failed = || {
            let output = process.output();
            !process.read(Area::AllocationFailed).is_empty()
                || ALLOCATION_FAILURES.iter().any(|text| output.contains(text))
        };
        match stop {
            WaitResult::Died(Exit::Signal(libc::SIGKILL | libc::SIGQUIT | libc::SIGUSR2)) => {
                Some(SystemLimit::Killed)
            }
            WaitResult::Died(Exit::Signal(libc::SIGXCPU)) => Some(SystemLimit::CpuTime),
            WaitResult::Died(Exit::Signal(libc::SIGXFSZ)) => Some(SystemLimit::FileSize),
            WaitResult::Died(_) if memory_limit().is_some() && allocation_failed() => {
                Some(SystemLimit::AddressSpace)
            }
            _ => None,
        }
    }

    pub fn end(self) -> End {
        match self {
            SystemLimit::CpuTime => End::OutOfTime,
            _ => End::OutOfMemory,
        }
    }

    /// Names the limit on standard error, the first time that this process meets it.
    pub fn warn_once(self, solver: &str) {
        static WARNED: Mutex<Vec<SystemLimit>> = Mutex::new(Vec::new());
        let Ok(mut warned) = WARNED.lock() else {
            return;
        };
        if warned.contains(&self) {
            return;
        }
        warned.push(self);
        let cause = match self {
            SystemLimit::Killed if getrlimit(Resource::Cpu).maximum.is_some() => {
                "was killed from outside, by a limit on CPU time (ulimit -t) or on memory".into()
            }
            SystemLimit::Killed => {
                "was killed from outside, as the system does at a limit on memory".into()
            }
            SystemLimit::CpuTime => "met the limit on CPU time (ulimit -t)".into(),
            SystemLimit::FileSize => "met the limit on the size of files (ulimit -f)".into(),
            SystemLimit::AddressSpace => format!("met {}", memory_limit().unwrap_or_default()),
        };
        let _ = writeln!(
            std::io::stderr(),
            "squall: warning: {solver} {cause}; that counts as a limit, not as a crash"
        );
    }
}

/// The limit that makes allocations fail, in words, if one is set.
fn memory_limit() -> Option<String> {
    let limit = |resource, what, flag| {
        let kilobytes = getrlimit(resource).current? >> 10;
        Some(format!("the limit on {what} (ulimit {flag} {kilobytes})"))
    };
    limit(Resource::As, "address space", "-v").or_else(|| limit(Resource::Data, "data", "-d"))
}

/// The end of an error message that a limit on memory may explain. It is empty without such a limit.
pub fn hint() -> String {
    memory_limit().map_or(String::new(), |limit| format!(", under {limit}"))
}
