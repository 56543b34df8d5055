//! The former interface of `crate::process::run`.

use crate::process::{self, Exit};
use anyhow::Result;
use std::ffi::OsStr;
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::ExitStatus;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

pub struct Finished {
    pub status: Option<ExitStatus>,
    pub out: String,
    pub err: String,
    pub elapsed: Duration,
    ending: String,
}

impl Finished {
    pub fn ending(&self) -> String {
        self.ending.clone()
    }
}

pub fn run(
    words: &[impl AsRef<OsStr>],
    folder: Option<&Path>,
    limit: Duration,
    stop: &AtomicBool,
) -> Result<Finished> {
    let mut command = process::command(words)?;
    if let Some(folder) = folder {
        command.current_dir(folder).env("TMPDIR", folder);
    }
    let done = process::run(command, limit, stop)?;
    let status = done.exit.map(|exit| match exit {
        Exit::Status(code) => ExitStatus::from_raw(code << 8),
        Exit::Signal(signal) => ExitStatus::from_raw(signal),
    });
    Ok(Finished {
        status,
        ending: done.ending(),
        out: done.out,
        err: done.err,
        elapsed: done.elapsed,
    })
}
