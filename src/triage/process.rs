//! Runs another program: no shell, no input, and a time limit on its whole process group.

use super::watchdog::watch;
use anyhow::{Context, Result};
use rustix::process::{Pid, Signal, WaitId, WaitIdOptions, kill_process_group, waitid};
use std::ffi::OsStr;
use std::io::{Read, Seek};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::Path;
use std::process::{Command, ExitStatus, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::{Duration, Instant};

/// A program that writes more than this to either stream is ended.
const OUTPUT_BYTES: u64 = 64 << 20;
const GRACE: Duration = Duration::from_millis(200);
const WATCH_EVERY: Duration = Duration::from_millis(20);

pub struct Finished {
    /// `None` if we ended it.
    pub status: Option<ExitStatus>,
    pub out: String,
    pub err: String,
    pub elapsed: Duration,
}

impl Finished {
    pub fn ending(&self) -> String {
        match self.status.map(|status| (status.code(), status.signal())) {
            Some((Some(code), _)) => format!("exit status {code}"),
            Some((_, signal)) => format!("signal {}", signal.unwrap_or(0)),
            None => "no end within the limits".into(),
        }
    }
}

pub fn run(
    words: &[impl AsRef<OsStr>],
    folder: Option<&Path>,
    limit: Duration,
    stop: &AtomicBool,
) -> Result<Finished> {
    let (program, arguments) = words.split_first().context("the command is empty")?;
    // Files, since a pipe would stay open for as long as any grandchild lives.
    let (out, err) = (tempfile::tempfile()?, tempfile::tempfile()?);
    let mut command = Command::new(program);
    command
        .args(arguments)
        .stdin(Stdio::null())
        .stdout(out.try_clone()?)
        .stderr(err.try_clone()?)
        .process_group(0);
    if let Some(folder) = folder {
        command.current_dir(folder).env("TMPDIR", folder);
    }
    // Starts the watchdog, so that the command is unwatched for no more than a moment.
    watch(None);
    let started = Instant::now();
    let mut child = command
        .spawn()
        .with_context(|| format!("cannot run `{}`", program.as_ref().display()))?;
    watch(Some(child.id()));
    let group = Pid::from_child(&child);
    let flooded = || {
        [&out, &err].iter().any(|file| {
            file.metadata()
                .is_ok_and(|about| about.len() > OUTPUT_BYTES)
        })
    };
    let ended = std::thread::scope(|scope| {
        let (alive, watched) = channel::<()>();
        // The child stays a zombie until its group is killed, so that its id cannot pass to a stranger.
        scope.spawn(move || {
            let wait = || {
                waitid(
                    WaitId::Pid(group),
                    WaitIdOptions::EXITED | WaitIdOptions::NOWAIT,
                )
            };
            let _ = rustix::io::retry_on_intr(wait);
            drop(alive);
        });
        let ended = loop {
            if watched.recv_timeout(WATCH_EVERY) != Err(RecvTimeoutError::Timeout) {
                break true;
            }
            if started.elapsed() > limit || stop.load(Ordering::Relaxed) || flooded() {
                break false;
            }
        };
        if !ended && folder.is_some() {
            // A build tool keeps its compilers in groups of their own, and ends them only if it is asked.
            let _ = kill_process_group(group, Signal::TERM);
            std::thread::sleep(GRACE);
        }
        let _ = kill_process_group(group, Signal::KILL);
        // It may have left its group.
        let _ = child.kill();
        ended
    });
    watch(None);
    let (status, elapsed) = (child.wait()?, started.elapsed());
    let read = |mut file: std::fs::File| -> Result<String> {
        let mut bytes = Vec::new();
        file.rewind()?;
        file.take(OUTPUT_BYTES).read_to_end(&mut bytes)?;
        Ok(String::from_utf8_lossy(&bytes).into_owned())
    };
    Ok(Finished {
        status: ended.then_some(status),
        out: read(out)?,
        err: read(err)?,
        elapsed,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sh(script: &str, limit: Duration) -> Finished {
        run(&["sh", "-c", script], None, limit, &AtomicBool::new(false)).unwrap()
    }

    #[test]
    fn status_and_both_streams_come_back() {
        let done = sh("echo a; echo b >&2; exit 3", Duration::MAX);
        assert_eq!(
            (done.ending().as_str(), done.out.as_str(), done.err.as_str()),
            ("exit status 3", "a\n", "b\n")
        );
        assert_eq!(sh("kill -SEGV $$", Duration::MAX).ending(), "signal 11");
    }

    #[test]
    fn the_limit_ends_grandchildren_too() {
        let done = sh("sleep 600 & echo $!; wait", Duration::from_millis(500));
        assert_eq!(done.status, None);
        let stat = format!("/proc/{}/stat", done.out.trim().parse::<u32>().unwrap());
        let dead = || std::fs::read_to_string(&stat).map_or(true, |stat| stat.contains(") Z "));
        assert!((0..500).any(|_| {
            std::thread::sleep(WATCH_EVERY);
            dead()
        }));
    }
}
