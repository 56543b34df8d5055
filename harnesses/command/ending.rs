//! Tells how a binary ended. The exit status and the signal decide. Output counts only where it is the report of a
//! language's runtime or of a sanitizer, which a status cannot convey.

use crate::process::{Exit, Finished};
use rustix::process::Signal;
use std::io::Write;

/// How much of the end of standard error is searched for reports, and kept in a finding.
const LAST_BYTES: usize = 8 << 10;

/// The status with which `timeout` says that it ended its command.
const TIMEOUT_STATUS: i32 = 124;

/// The signals that a timer, a resource limit or a user sends.
const STOP_SIGNALS: [Signal; 11] = [
    Signal::XCPU,
    Signal::XFSZ,
    Signal::ALARM,
    Signal::VTALARM,
    Signal::KILL,
    Signal::TERM,
    Signal::INT,
    Signal::HUP,
    Signal::QUIT,
    Signal::USR1,
    Signal::USR2,
];

/// What stands on standard error when a program aborts or fails for lack of memory. The last is cvc5's, which aborts
/// at its own time limit.
const EXHAUSTION_REPORTS: [&str; 8] = [
    "std::bad_alloc",
    "memory allocation of ",
    "MemoryError",
    "error: out-of-memory",
    "out of memory",
    "Out of memory",
    "Cannot allocate memory",
    " interrupted by timeout.",
];

/// Reports of a fault after which a program exits with a status of its own choice.
const FATAL_REPORTS: [&str; 4] = ["Sanitizer: ", "AssertionError", "Assertion ", "panicked at"];

/// Reports of a fault after which Z3 and the sanitizers may carry on.
const SURVIVABLE_REPORTS: [&str; 3] = [
    "ASSERTION VIOLATION",
    "ERROR: AddressSanitizer: ",
    ": runtime error: ",
];

/// How a process ended, and what it printed.
pub struct ProcessEnd(pub Finished);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ExitKind {
    /// It exited with this status. What that means depends on the answers that it gave.
    Exit(i32),
    /// It was stopped from outside or ran out of a resource, so its output may break off anywhere.
    Limit,
    /// It crashed, whatever it had answered.
    Crash,
}

impl ProcessEnd {
    pub fn kind(&self) -> ExitKind {
        let reports = |marks: &[&str]| marks.iter().any(|mark| self.stderr().contains(mark));
        let is_stop = |signal| STOP_SIGNALS.iter().any(|stop| stop.as_raw() == signal);
        match (self.signal(), self.code()) {
            (Some(signal), _) if is_stop(signal) => ExitKind::Limit,
            (None, None | Some(TIMEOUT_STATUS)) => ExitKind::Limit,
            _ if reports(&SURVIVABLE_REPORTS) => ExitKind::Crash,
            (None, Some(code @ (0 | 10 | 20))) => ExitKind::Exit(code),
            (Some(signal), _) if signal != Signal::ABORT.as_raw() => ExitKind::Crash,
            _ if reports(&FATAL_REPORTS) => ExitKind::Crash,
            _ if reports(&EXHAUSTION_REPORTS) => ExitKind::Limit,
            (None, Some(code)) => ExitKind::Exit(code),
            (Some(_), _) => ExitKind::Crash,
        }
    }

    /// Whether the system ended it, at a limit on CPU time, file size or memory. The runner names such a limit.
    pub fn met_system_limit(&self) -> bool {
        let signals = [Signal::XCPU, Signal::XFSZ, Signal::KILL];
        signals
            .iter()
            .any(|signal| self.signal() == Some(signal.as_raw()))
    }

    /// Whether Squall had to end it.
    pub fn overran(&self) -> bool {
        self.0.exit.is_none()
    }

    pub fn code(&self) -> Option<i32> {
        match self.0.exit? {
            Exit::Status(code) => Some(code),
            Exit::Signal(_) => None,
        }
    }

    /// A shell passes its command's signal on as an exit status above 128.
    fn signal(&self) -> Option<i32> {
        match self.0.exit? {
            Exit::Status(code) => Some(code - 128).filter(|signal| (1..32).contains(signal)),
            Exit::Signal(signal) => Some(signal),
        }
    }

    /// The end of standard error.
    pub fn stderr(&self) -> &str {
        let all = &self.0.err;
        &all[all.floor_char_boundary(all.len().saturating_sub(LAST_BYTES))..]
    }

    /// The last line of standard error, or else of standard output.
    pub fn last_line(&self) -> Option<&str> {
        let lines = self.0.out.lines().chain(self.0.err.lines());
        lines.map(str::trim).rfind(|line| !line.is_empty())
    }

    /// A clause for an error message, such as "it did not end, having said nothing".
    pub fn describe(&self) -> String {
        let last = self.last_line().map_or("nothing".into(), |line| {
            format!("`{:.200}`", line.escape_debug().to_string())
        });
        match self.0.exit {
            Some(exit) => format!("it ended with {exit}, having said {last}"),
            None => format!("it did not end, having said {last}"),
        }
    }

    /// Ends the runner as the solver ended, so that the failure is seen and named like that of a linked solver.
    pub fn end_runner(&self) -> ! {
        // Rust's own handle has a lock, which another thread may have held at the fork.
        if let Ok(stderr) = rustix::stdio::stderr().try_clone_to_owned() {
            let _ = std::fs::File::from(stderr).write_all(self.stderr().as_bytes());
        }
        if let Some(signal) = self.signal() {
            let _ = signal_hook::low_level::raise(signal);
        }
        std::process::exit(self.code().unwrap_or(1))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_status_decides_and_a_banner_does_not() {
        let exit = |code: i32| Some(Exit::Status(code));
        let signal = |signal: Signal| Some(Exit::Signal(signal.as_raw()));
        let banner = "c time limit: none, memory limit: none, timeout 0, interrupted: no, 0 errors";
        for (status, stderr, end) in [
            (signal(Signal::ABORT), banner, ExitKind::Crash),
            (exit(134), banner, ExitKind::Crash),
            (exit(1), banner, ExitKind::Exit(1)),
            (exit(0), banner, ExitKind::Exit(0)),
            (signal(Signal::XCPU), "", ExitKind::Limit),
            (exit(137), "", ExitKind::Limit),
            (exit(124), "", ExitKind::Limit),
            (None, "", ExitKind::Limit),
            (
                signal(Signal::ABORT),
                "what(): std::bad_alloc",
                ExitKind::Limit,
            ),
            (
                signal(Signal::SEGV),
                "what(): std::bad_alloc",
                ExitKind::Crash,
            ),
            (exit(1), "ERROR: AddressSanitizer: SEGV", ExitKind::Crash),
            (
                exit(10),
                "a.c:1:2: runtime error: overflow",
                ExitKind::Crash,
            ),
        ] {
            let ending = ProcessEnd(Finished {
                exit: status,
                out: banner.into(),
                err: stderr.into(),
                elapsed: Default::default(),
            });
            assert_eq!(ending.kind(), end, "{status:?} {stderr}");
        }
    }
}
