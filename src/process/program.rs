//! The one way in which Squall runs another program: with no shell and no input, under a time
//! limit, and so that all that the program starts ends with it, even if Squall itself is killed.

use super::{Child, Exit, close_inherited, die_with_parent, tree};
use anyhow::{Context, Result, anyhow};
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::process::{Signal, getpid, getppid, parent_process_death_signal, set_child_subreaper};
use serde::{Deserialize, Serialize};
use std::ffi::OsStr;
use std::fs::File;
use std::io::{ErrorKind, Read, Write};
use std::net::Shutdown;
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

/// A program that writes more than this is ended.
const MAX_OUTPUT_BYTES: usize = 64 << 20;
/// How often a silent program is checked against its limits.
const CHECK_INTERVAL: Duration = Duration::from_millis(20);
/// How often a program that has closed its output is checked. It is about to exit.
const EXIT_CHECK_INTERVAL: Duration = Duration::from_micros(100);

#[derive(Debug, Serialize, Deserialize)]
pub struct Finished {
    /// `None` if Squall ended it, at a limit or when asked to stop.
    pub exit: Option<Exit>,
    pub out: String,
    pub err: String,
    pub elapsed: Duration,
}

impl Finished {
    pub fn succeeded(&self) -> bool {
        self.exit == Some(Exit::Status(0))
    }

    /// How it ended, in words.
    pub fn ending(&self) -> String {
        match self.exit {
            Some(exit) => exit.to_string(),
            None => "no end within the limits".into(),
        }
    }
}

/// The command whose program is the first of `words`.
pub fn command(words: &[impl AsRef<OsStr>]) -> Result<Command> {
    let (program, arguments) = words.split_first().context("the command is empty")?;
    let mut command = Command::new(program);
    command.args(arguments);
    Ok(command)
}

/// Runs a program to its end, until `limit`, or until `stop` is set.
pub fn run(command: Command, limit: Duration, stop: &AtomicBool) -> Result<Finished> {
    let (mut socket, theirs) = UnixStream::pair()?;
    socket.set_read_timeout(Some(CHECK_INTERVAL))?;
    // The program runs below a fork, which is there to clean up even if this process is killed.
    let _supervisor = Child::fork(|| {
        // SAFETY: this is the fork's body, and from here on it uses only the socket.
        let socket = unsafe { close_inherited(theirs.as_raw_fd()) };
        let _ = socket.set_nonblocking(true);
        let told_to_stop = || (&socket).read(&mut [0]).is_ok();
        let finished = run_here(command, limit, &told_to_stop, &mut |_| {});
        let reply = postcard::to_stdvec(&finished.map_err(|error| format!("{error:#}")));
        let _ = socket.set_nonblocking(false);
        i32::from((&socket).write_all(&reply.unwrap_or_default()).is_err())
    })
    .context("cannot start a process")?;
    drop(theirs);
    let mut reply = Vec::new();
    while let Err(error) = socket.read_to_end(&mut reply) {
        if error.kind() != ErrorKind::WouldBlock {
            return Err(error.into());
        }
        if stop.load(Ordering::Relaxed) {
            let _ = socket.shutdown(Shutdown::Write);
        }
    }
    postcard::from_bytes::<Result<Finished, String>>(&reply)
        .context("the process that watched the command was killed")?
        .map_err(|reason| anyhow!(reason))
}

/// Like `run`, for a process that has no other children, such as a runner: it saves a fork, and
/// the program stays in the caller's process group. `told_to_stop` is asked often.
/// `take_line` gets each line of standard output as it comes, without its end.
pub fn run_here(
    mut command: Command,
    limit: Duration,
    told_to_stop: &dyn Fn() -> bool,
    take_line: &mut dyn FnMut(&str),
) -> Result<Finished> {
    // The program's orphans become children of this process, where they can be found.
    set_child_subreaper(Some(getpid()))?;
    command.stdin(Stdio::null());
    command.stdout(Stdio::piped()).stderr(Stdio::piped());
    // SAFETY: the closure makes one system call. A wrapper such as `timeout` passes the signal on.
    unsafe {
        command.pre_exec(|| {
            die_with_parent(Some(Signal::TERM));
            Ok(())
        })
    };
    // This process must outlive its parent for long enough to end the program's descendants.
    let parent = getppid();
    let death_signal = parent_process_death_signal()?;
    die_with_parent(None);
    let is_orphan = || getppid() != parent;
    let started = Instant::now();
    let must_end = || started.elapsed() >= limit || is_orphan() || told_to_stop();
    let finished = command
        .spawn()
        .with_context(|| format!("cannot run `{}`", command.get_program().display()))
        .and_then(|child| Ok(watch(child, started, &must_end, take_line)?));
    tree::end_children();
    die_with_parent(death_signal);
    if is_orphan() {
        let _ = rustix::process::kill_process(getpid(), Signal::KILL);
    }
    finished
}

/// Standard output or standard error of a running program.
struct Stream {
    /// `None` once the program has closed it.
    pipe: Option<File>,
    bytes: Vec<u8>,
}

impl Stream {
    fn new(pipe: Option<impl Into<OwnedFd>>) -> Stream {
        Stream {
            pipe: pipe.map(|pipe| pipe.into().into()),
            bytes: Vec::new(),
        }
    }
}

/// Waits up to `wait` for output, and reads what there is. Gives whether anything happened.
fn read_output(streams: [&mut Stream; 2], wait: Duration) -> std::io::Result<bool> {
    let pipes = streams.iter().filter_map(|stream| stream.pipe.as_ref());
    let mut polled = Vec::from_iter(pipes.map(|pipe| PollFd::new(pipe, PollFlags::IN)));
    let wait = Timespec::try_from(wait).map_err(std::io::Error::other)?;
    let count = rustix::io::retry_on_intr(|| poll(&mut polled, Some(&wait)))?;
    let ready = Vec::from_iter(polled.iter().map(|pipe| !pipe.revents().is_empty()));
    let open = streams.into_iter().filter(|stream| stream.pipe.is_some());
    for (stream, _) in open.zip(ready).filter(|(_, ready)| *ready) {
        let mut buffer = [0; 16 << 10];
        let Some(pipe) = &mut stream.pipe else {
            continue;
        };
        match pipe.read(&mut buffer)? {
            0 => stream.pipe = None,
            length => stream.bytes.extend_from_slice(&buffer[..length]),
        }
    }
    Ok(count > 0)
}

fn watch(
    mut child: std::process::Child,
    started: Instant,
    must_end: &dyn Fn() -> bool,
    take_line: &mut dyn FnMut(&str),
) -> std::io::Result<Finished> {
    let mut out = Stream::new(child.stdout.take());
    let mut err = Stream::new(child.stderr.take());
    let mut hand_over = |bytes: &[u8]| {
        String::from_utf8_lossy(bytes)
            .lines()
            .for_each(&mut *take_line)
    };
    let mut handed = 0;
    let mut exit = None;
    while out.bytes.len() + err.bytes.len() <= MAX_OUTPUT_BYTES && !must_end() {
        exit = child.try_wait()?.map(Exit::from);
        let wait = match exit {
            // A process that it left behind may hold the pipes open, so only what is there is read.
            Some(_) => Duration::ZERO,
            None if out.pipe.is_none() && err.pipe.is_none() => EXIT_CHECK_INTERVAL,
            None => CHECK_INTERVAL,
        };
        let known = out.bytes.len();
        if !read_output([&mut out, &mut err], wait)? && exit.is_some() {
            break;
        }
        if let Some(last) = memchr::memrchr(b'\n', &out.bytes[known..]) {
            hand_over(&out.bytes[handed..=known + last]);
            handed = known + last + 1;
        }
    }
    // A last line without an end is whole only if the program exited of its own accord.
    if let Some(Exit::Status(_)) = exit {
        hand_over(&out.bytes[handed..]);
    }
    Ok(Finished {
        exit,
        elapsed: started.elapsed(),
        out: String::from_utf8_lossy(&out.bytes).into_owned(),
        err: String::from_utf8_lossy(&err.bytes).into_owned(),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sh(script: &str, limit: Duration) -> Finished {
        let command = command(&["sh", "-c", script]).unwrap();
        run(command, limit, &AtomicBool::new(false)).unwrap()
    }

    fn is_gone(pid: &str) -> bool {
        !std::path::Path::new("/proc").join(pid.trim()).exists()
    }

    #[test]
    fn the_status_and_both_streams_come_back() {
        let done = sh("echo a; echo b >&2; exit 3", Duration::MAX);
        assert_eq!(done.exit, Some(Exit::Status(3)));
        assert_eq!([done.out, done.err], ["a\n", "b\n"]);
        assert_eq!(sh("kill -SEGV $$", Duration::MAX).ending(), "SIGSEGV");
    }

    #[test]
    fn a_missing_program_is_named() {
        let command = command(&["no-such-program"]).unwrap();
        let error = run(command, Duration::MAX, &AtomicBool::new(false)).unwrap_err();
        assert!(error.to_string().contains("cannot run `no-such-program`"));
    }

    #[test]
    fn descendants_end_with_the_program_even_outside_its_group() {
        let done = sh("setsid sleep 600 & echo $!", Duration::MAX);
        assert!(done.succeeded() && is_gone(&done.out));
    }

    #[test]
    fn the_limit_and_the_stop_flag_end_it() {
        assert_eq!(sh("sleep 600", Duration::from_millis(50)).exit, None);
        let command = command(&["sleep", "600"]).unwrap();
        let done = run(command, Duration::MAX, &AtomicBool::new(true));
        assert_eq!(done.unwrap().exit, None);
    }

    #[test]
    fn descendants_end_when_squall_is_killed() {
        let mark = tempfile::NamedTempFile::new().unwrap();
        let script = format!(
            "setsid sleep 600 & echo $! > {}; wait",
            mark.path().display()
        );
        let mut squall = Child::fork(|| i32::from(sh(&script, Duration::MAX).succeeded())).unwrap();
        let written = || std::fs::read_to_string(mark.path()).unwrap();
        let eventually = |holds: &dyn Fn() -> bool| {
            (0..3000).any(|_| {
                std::thread::sleep(CHECK_INTERVAL);
                holds()
            })
        };
        assert!(eventually(&|| written().ends_with('\n')));
        assert!(!is_gone(&written()));
        squall.end();
        assert!(eventually(&|| is_gone(&written())));
    }
}
