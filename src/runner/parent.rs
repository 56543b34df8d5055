//! The parent's side of one runner process: requests, limits and what the runner left behind.

use super::exchange::{Area, Capacity, Mapping, Request};
use super::{Solver, child};
use crate::base::{Family, Limits};
use crate::process::{self, Child, Exit};
use anyhow::{Context, Result};
use rustix::fs::{MemfdFlags, OFlags, fcntl_setfl, memfd_create};
use serde::Serialize;
use serde::de::DeserializeOwned;
use std::fs::File;
use std::io::{ErrorKind, Read, Write};
use std::os::fd::AsRawFd;
use std::os::unix::fs::FileExt;
use std::os::unix::net::UnixStream;
use std::time::{Duration, Instant};

/// How often a slow run is checked against its limits.
const TICK: Duration = Duration::from_millis(10);
/// How much of what a solver printed is kept: the end.
const OUTPUT_BYTES: u64 = 16 << 10;
/// A runner that has grown by this much between tests is replaced.
const MAX_GROWTH_MB: u64 = 256;

/// Why the wait for a runner ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WaitResult {
    Done,
    Died(Exit),
    /// Squall's own code in the runner panicked.
    Panicked,
    OutOfTime,
    OutOfMemory,
    /// The request or a reply does not fit in the shared memory.
    OutOfRoom,
}

impl std::fmt::Display for WaitResult {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            WaitResult::Done => write!(f, "finished"),
            WaitResult::Died(exit) => write!(f, "died ({exit})"),
            WaitResult::Panicked => write!(f, "made Squall's harness fail"),
            WaitResult::OutOfTime => write!(f, "ran out of time"),
            WaitResult::OutOfMemory => write!(f, "ran out of memory"),
            WaitResult::OutOfRoom => write!(f, "said more than a runner can hold"),
        }
    }
}

/// A forked runner, with the socket and the memory that it shares with this process.
pub struct RunnerProcess {
    pub(super) child: Child,
    socket: UnixStream,
    /// The runner's standard output and error.
    output: File,
    shared: Mapping,
    /// What the runner inherited, which is not the solver's doing.
    inherited_mb: u64,
}

impl RunnerProcess {
    pub fn start<F: Family>(solver: &Solver<F>, capacity: Capacity) -> Result<RunnerProcess> {
        let start = || -> std::io::Result<RunnerProcess> {
            let edges = solver.counters().map_or(0, |counters| counters.len);
            let shared = Mapping::new(capacity, edges)?;
            let output = memory_file()?;
            let (socket, theirs) = UnixStream::pair()?;
            socket.set_read_timeout(Some(TICK))?;
            let child = Child::fork(|| {
                child::serve(solver, shared.0, theirs.as_raw_fd(), output.as_raw_fd())
            })?;
            Ok(RunnerProcess {
                child,
                socket,
                output,
                shared,
                inherited_mb: process::memory_mb(rustix::process::getpid()),
            })
        };
        start().with_context(|| {
            format!(
                "cannot start a runner process{}",
                super::system_limits::hint()
            )
        })
    }

    /// Unless this gives `Done`, the runner is of no further use.
    pub fn request<P: Serialize>(
        &mut self,
        request: &Request<P>,
        limits: &Limits,
    ) -> Result<WaitResult> {
        if !self.send(request)? {
            return Ok(WaitResult::OutOfRoom);
        }
        let stop = self.wait(limits)?;
        if matches!(stop, WaitResult::OutOfTime | WaitResult::OutOfMemory) {
            self.child.signal_and_end_descendants(child::GIVE_UP);
            let deadline = Instant::now() + 10 * TICK;
            while self.reply()?.is_none() && Instant::now() < deadline {}
            self.child.end();
        }
        Ok(stop)
    }

    /// Gives false if the request does not fit.
    pub fn send<P: Serialize>(&mut self, request: &Request<P>) -> Result<bool> {
        self.shared.0.clear_all();
        if !self.shared.0.append_value(Area::Request, request) {
            return Ok(false);
        }
        if self.output_bytes() > 0 {
            self.output.set_len(0)?;
        }
        // If the runner is dead, `wait` finds that out.
        let _ = self.socket.write_all(&[0]);
        Ok(true)
    }

    /// At a limit, the runner is left running.
    pub fn wait(&mut self, limits: &Limits) -> Result<WaitResult> {
        let start = Instant::now();
        loop {
            if let Some(stop) = self.reply()? {
                return Ok(stop);
            }
            if start.elapsed() >= limits.timeout || process::stopping() {
                return Ok(WaitResult::OutOfTime);
            }
            if self.grown_mb() + (self.output_bytes() >> 20) > limits.memory_mb {
                return Ok(WaitResult::OutOfMemory);
            }
        }
    }

    /// Like `wait`, but each reply restarts the timeout, and waiting for a busy machine's CPU does not count. `None` if
    /// the solver still makes progress after twice the timeout, or the process is asked to stop.
    pub fn wait_for_silence(&mut self, limits: &Limits) -> Result<Option<WaitResult>> {
        let slice = Limits {
            timeout: limits.timeout / 10,
            ..*limits
        };
        let mut total = Duration::ZERO;
        let mut silent = Duration::ZERO;
        while total < 2 * limits.timeout && !process::stopping() {
            let said = self.read(Area::Events).len();
            let used = self.child.cpu_time();
            let stop = self.wait(&slice)?;
            if stop != WaitResult::OutOfTime {
                return Ok(Some(stop));
            }
            // A deadlock uses no CPU time.
            let spent = if self.child.sleeps() {
                slice.timeout
            } else {
                self.child.cpu_time().saturating_sub(used)
            };
            total += spent;
            silent = if self.read(Area::Events).len() == said {
                silent + spent
            } else {
                Duration::ZERO
            };
            if silent >= limits.timeout && !process::stopping() {
                return Ok(Some(WaitResult::OutOfTime));
            }
        }
        Ok(None)
    }

    /// Waits for one tick.
    fn reply(&mut self) -> Result<Option<WaitResult>> {
        let mut reply = [0];
        Ok(Some(match self.socket.read(&mut reply) {
            Ok(1) if reply[0] == child::DONE => WaitResult::Done,
            Ok(1) if reply[0] == child::FULL => WaitResult::OutOfRoom,
            Ok(1) => WaitResult::Panicked,
            Ok(_) => WaitResult::Died(self.child.end()),
            Err(error) => match error.kind() {
                ErrorKind::WouldBlock | ErrorKind::TimedOut | ErrorKind::Interrupted => {
                    return Ok(None);
                }
                ErrorKind::ConnectionReset => WaitResult::Died(self.child.end()),
                _ => return Err(error).context("cannot read from a runner"),
            },
        }))
    }

    /// The stacks of a running runner, some moments apart.
    pub fn sample_stacks(&mut self) -> Vec<Vec<usize>> {
        let sample = |_| {
            self.shared.0.clear(Area::Stack);
            self.child.signal(child::SAMPLE);
            std::thread::sleep(3 * TICK);
            Some(self.stack(Area::Stack)).filter(|stack| !stack.is_empty())
        };
        (0..16).filter_map(sample).collect()
    }

    pub fn read(&self, area: Area) -> &[u8] {
        self.shared.0.read(area)
    }

    pub fn began(&self) -> bool {
        !self.read(Area::Began).is_empty()
    }

    pub fn events<E: DeserializeOwned>(&self) -> Result<Vec<E>> {
        let mut bytes = self.read(Area::Events);
        let mut events = Vec::new();
        while !bytes.is_empty() {
            let (event, rest) =
                postcard::take_from_bytes(bytes).context("a runner's transcript is damaged")?;
            events.push(event);
            bytes = rest;
        }
        Ok(events)
    }

    /// Return addresses, innermost first.
    pub fn stack(&self, area: Area) -> Vec<usize> {
        postcard::from_bytes(self.read(area)).unwrap_or_default()
    }

    /// The end of what the runner printed since the last request.
    pub fn output(&self) -> String {
        let length = self.output_bytes();
        let mut bytes = vec![0; length.min(OUTPUT_BYTES) as usize];
        let _ = self
            .output
            .read_exact_at(&mut bytes, length.saturating_sub(OUTPUT_BYTES));
        String::from_utf8_lossy(&bytes).into_owned()
    }

    pub fn has_grown_too_much(&self) -> bool {
        self.grown_mb() > MAX_GROWTH_MB
    }

    fn grown_mb(&self) -> u64 {
        self.child.memory_mb().saturating_sub(self.inherited_mb)
    }

    fn output_bytes(&self) -> u64 {
        self.output.metadata().map_or(0, |metadata| metadata.len())
    }
}

/// Opened for appending, so that the runner writes from the start again once the parent has emptied it.
fn memory_file() -> std::io::Result<File> {
    let file = memfd_create("squall-output", MemfdFlags::CLOEXEC)?;
    fcntl_setfl(&file, OFlags::APPEND)?;
    Ok(file.into())
}
