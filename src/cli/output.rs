//! Writes to standard output and standard error without panicking when either is closed or full.

use std::fmt::Display;
use std::io::{self, ErrorKind, Write};
use std::sync::OnceLock;

/// The first write to standard output that failed.
static WRITE_ERROR: OnceLock<io::Error> = OnceLock::new();

/// Writes to standard output. If that fails the command goes on, so that it still saves its results, and `finish`
/// reports the error.
pub fn say(text: &str) {
    note_write(io::stdout().write_all(text.as_bytes()));
}

/// Remembers a failed write to standard output. A reader that has seen enough, such as `head`, is no failure.
pub fn note_write(result: io::Result<()>) {
    if let Err(error) = result
        && error.kind() != ErrorKind::BrokenPipe
    {
        let _ = WRITE_ERROR.set(error);
    }
}

/// Fails if any part of standard output was lost.
pub fn finish() -> anyhow::Result<()> {
    note_write(io::stdout().flush());
    match WRITE_ERROR.get() {
        Some(error) => anyhow::bail!("cannot write to standard output: {error}"),
        None => Ok(()),
    }
}

/// Writes a line to standard error. There is nowhere to report a failure of that.
pub fn log(line: impl Display) {
    let _ = writeln!(io::stderr(), "{line}");
}

pub fn warn(warning: impl Display) {
    log(format_args!("squall: warning: {warning}"));
}
