//! How a binary ended, and what that means: a limit, a refusal or a failure.

use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;

/// How much of the end of each stream tells how it ended.
const LAST_BYTES: usize = 8 << 10;
/// What solvers say when they stop at a limit that the user's own flags set.
const LIMITS: [&str; 9] = [
    "timeout",
    "timed out",
    "time limit",
    "interrupted",
    "resource limit",
    "out of memory",
    "memory limit",
    "bad_alloc",
    "indeterminate",
];

/// What sanitizers and the runtimes of languages say of a fault, before they exit.
const FAULTS: [&str; 4] = ["Sanitizer: ", "AssertionError", "Assertion ", "panicked at"];

pub struct Ending {
    /// `None` if we ended it.
    pub status: Option<ExitStatus>,
    /// The ends of its standard output and error.
    out: String,
    err: String,
}

/// Why a solver did not give all that was asked of it.
#[derive(Debug, PartialEq)]
pub enum Cause {
    Limit,
    Refusal(String),
    Death,
}

impl Ending {
    pub fn new(status: Option<ExitStatus>, out: &[u8], err: &[u8]) -> Ending {
        let last = |bytes: &[u8]| {
            String::from_utf8_lossy(&bytes[bytes.len().saturating_sub(LAST_BYTES)..]).into()
        };
        Ending {
            status,
            out: last(out),
            err: last(err),
        }
    }

    /// The status that it exited with.
    pub fn code(&self) -> Option<i32> {
        self.status?.code()
    }

    /// A shell passes a signal on as an exit status.
    pub fn signal(&self) -> Option<i32> {
        let status = self.status?;
        status.signal().or(status
            .code()
            .map(|code| code - 128)
            .filter(|signal| (1..32).contains(signal)))
    }

    /// Whether it was ended from outside, so that its output may break off anywhere.
    pub fn was_stopped(&self) -> bool {
        // `timeout` exits with 124, and it and `ulimit` send these.
        self.status.is_none_or(|status| status.code() == Some(124))
            || matches!(
                self.signal(),
                Some(libc::SIGXCPU | libc::SIGALRM | libc::SIGKILL | libc::SIGTERM)
            )
    }

    /// Whether it failed, whatever it had answered by then.
    pub fn is_violent(&self) -> bool {
        self.signal().is_some() || self.reports_fault()
    }

    fn reports_fault(&self) -> bool {
        let failed = self
            .status
            .is_some_and(|status| !matches!(status.code(), Some(0 | 10 | 20)));
        // Z3 and UBSan may report a fault and carry on.
        ["ASSERTION VIOLATION", ": runtime error: "]
            .iter()
            .any(|mark| self.err.contains(mark))
            || (failed && FAULTS.iter().any(|mark| self.err.contains(mark)))
    }

    /// `unanswered` is what it printed since its last whole reply; `None` for the end of all its output.
    pub fn cause(&self, unanswered: Option<&str>) -> Cause {
        let lines = || {
            unanswered
                .unwrap_or(&self.out)
                .lines()
                .chain(self.err.lines())
        };
        let saying = |words: &[&str]| {
            lines().find(|line| words.iter().any(|word| line.to_lowercase().contains(word)))
        };
        // A solver aborts at a limit, but never faults, whatever its banner says about timeouts.
        let faulted =
            self.signal().is_some_and(|signal| signal != libc::SIGABRT) || self.reports_fault();
        if self.was_stopped() || (!faulted && saying(&LIMITS).is_some()) {
            return Cause::Limit;
        }
        match saying(&["error", "unsupported"]).filter(|_| !self.is_violent()) {
            Some(line) => Cause::Refusal(line.trim().into()),
            None => Cause::Death,
        }
    }

    /// For a user whose command is of no use.
    pub fn describe(&self) -> String {
        let last = [&self.err, &self.out]
            .into_iter()
            .find_map(|text| text.lines().rfind(|line| !line.trim().is_empty()));
        let last = last.map_or("nothing".into(), |line| {
            format!("`{:.200}`", line.trim().escape_debug().to_string())
        });
        match self.status {
            Some(status) => format!("it ended with {status}, having said {last}"),
            None => format!("it did not end, having said {last}"),
        }
    }

    /// Ends the runner as the solver ended, so that the failure is seen and named like any other.
    pub fn die(&self) -> ! {
        let code = self.code().unwrap_or(1);
        // SAFETY: the pointer and length are those of a live string, and a runner expects to end at any moment.
        unsafe {
            libc::write(2, self.err.as_ptr().cast(), self.err.len());
            self.signal().map(|signal| libc::raise(signal));
            libc::exit(code)
        }
    }
}
