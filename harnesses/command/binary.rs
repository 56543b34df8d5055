//! Runs the binary on one input, from within a runner. It stays in the runner's process group, so the runner's limits
//! on time and memory take it and all that it starts.

use super::ending::Ending;
use crate::base::{Profile, Scratch};
use std::io::Read;
use std::os::fd::AsRawFd;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::Once;
use std::time::{Duration, Instant};

/// A solver that writes more than this has met a limit.
const OUTPUT_BYTES: usize = 64 << 20;
const TICK_MS: i32 = 20;

pub struct Binary {
    pub words: Vec<String>,
    /// The user's folder, which paths among the words are relative to.
    pub home: PathBuf,
    scratch: Scratch,
}

pub struct Input<'a> {
    pub text: &'a str,
    pub extension: &'a str,
    /// Names a second file, for the result, as MiniSat wants. It counts as the end of the output.
    pub result_file: bool,
    /// Only a probe needs one.
    pub deadline: Option<Duration>,
}

impl Binary {
    pub fn new(line: &str) -> Result<Binary, String> {
        let words = shlex::split(line).ok_or_else(|| format!("cmd:{line} has an open quote"))?;
        if words.is_empty() {
            return Err("cmd: names no command".into());
        }
        let home = std::env::current_dir().map_err(|error| error.to_string())?;
        Ok(Binary {
            words,
            home,
            scratch: Scratch::new().map_err(|error| format!("no folder for inputs: {error}"))?,
        })
    }

    /// A profile that says only what it is.
    pub fn profile(&self) -> Profile {
        let solver = self.words[0].rsplit('/').next().unwrap_or_default().into();
        Profile {
            solver,
            build: self.words.join(" "),
            ..Profile::default()
        }
    }

    /// Hands `take` each line of standard output as it comes, without its end. An error is never the solver's.
    pub fn run(&self, input: &Input, take: &mut dyn FnMut(&str)) -> Result<Ending, String> {
        static FIRST: Once = Once::new();
        FIRST.call_once(|| self.settle_in());
        let file = |extension| {
            self.scratch
                .path()
                .join(format!("{}.{extension}", std::process::id()))
        };
        let (path, result) = (file(input.extension), file("result"));
        std::fs::write(&path, input.text)
            .map_err(|error| format!("cannot write {}: {error}", path.display()))?;
        let mut command = Command::new(&self.words[0]);
        command
            .args(&self.words[1..])
            .arg(&path)
            .args(input.result_file.then_some(&result))
            .current_dir(&self.home);
        // SAFETY: `prctl` is safe after a fork. A wrapper such as `timeout` leaves our group, and passes this signal on.
        unsafe {
            command.pre_exec(|| {
                libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGTERM);
                Ok(())
            })
        };
        let child = command
            .stdin(Stdio::null())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn();
        let child = child.map_err(|error| format!("cannot start `{}`: {error}", self.words[0]))?;
        let ending = watch(child, input.deadline, take).map_err(|error| error.to_string());
        end_leftovers();
        if let Ok(file) = std::fs::File::open(&result) {
            std::io::read_to_string(file.take(OUTPUT_BYTES as u64))
                .unwrap_or_default()
                .lines()
                .for_each(take);
        }
        [path, result]
            .iter()
            .for_each(|path| _ = std::fs::remove_file(path));
        ending
    }

    fn settle_in(&self) {
        // SAFETY: no memory is involved. Orphans of the solver become this runner's children, so they can be found.
        unsafe { libc::prctl(libc::PR_SET_CHILD_SUBREAPER, 1) };
        // A runner that met a limit could not remove its input.
        for path in self
            .scratch
            .path()
            .read_dir()
            .into_iter()
            .flatten()
            .flatten()
            .map(|entry| entry.path())
        {
            if path.extension().is_some()
                && !Path::new("/proc")
                    .join(path.file_stem().unwrap_or_default())
                    .exists()
            {
                let _ = std::fs::remove_file(path);
            }
        }
    }
}

fn watch(
    mut child: Child,
    deadline: Option<Duration>,
    take: &mut dyn FnMut(&str),
) -> std::io::Result<Ending> {
    let (Some(mut out), Some(mut err)) = (child.stdout.take(), child.stderr.take()) else {
        unreachable!("both are piped")
    };
    let mut polled = [out.as_raw_fd(), err.as_raw_fd()].map(|fd| libc::pollfd {
        fd,
        events: libc::POLLIN,
        revents: 0,
    });
    let (mut said, mut handed, mut buffer) = ([Vec::new(), Vec::new()], 0, vec![0; 64 << 10]);
    let (started, mut status) = (Instant::now(), None);
    while said[0].len() + said[1].len() <= OUTPUT_BYTES
        && deadline.is_none_or(|limit| started.elapsed() < limit)
    {
        status = child.try_wait()?;
        let closed = polled.iter().all(|stream| stream.fd < 0);
        // A process that it left behind may hold the pipes open, so after its end only what is there is read.
        let wait = if status.is_some() || closed {
            0
        } else {
            TICK_MS
        };
        // SAFETY: the array holds as many entries as it is said to.
        let ready = unsafe { libc::poll(polled.as_mut_ptr(), 2, wait) };
        match ready {
            0 if status.is_some() => break,
            0 if closed => std::thread::sleep(Duration::from_micros(100)),
            _ => {}
        }
        for (index, stream) in [&mut out as &mut dyn Read, &mut err]
            .into_iter()
            .enumerate()
        {
            if ready > 0 && polled[index].revents != 0 {
                let count = stream.read(&mut buffer)?;
                polled[index].fd = if count == 0 { -1 } else { polled[index].fd };
                said[index].extend_from_slice(&buffer[..count]);
                if index == 0
                    && let Some(last) = buffer[..count].iter().rposition(|&byte| byte == b'\n')
                {
                    let end = said[0].len() - count + last + 1;
                    String::from_utf8_lossy(&said[0][handed..end])
                        .lines()
                        .for_each(&mut *take);
                    handed = end;
                }
            }
        }
    }
    // What a solver was writing when it was ended is half a reply.
    if status.is_some_and(|status| status.code().is_some()) {
        String::from_utf8_lossy(&said[0][handed..])
            .lines()
            .for_each(take);
    }
    Ok(Ending::new(status, &said[0], &said[1]))
}

/// The processes that `pid` has started and not yet reaped.
pub fn children(pid: u32) -> Vec<u32> {
    let threads = std::fs::read_dir(format!("/proc/{pid}/task"))
        .into_iter()
        .flatten()
        .flatten();
    let lists =
        threads.filter_map(|thread| std::fs::read_to_string(thread.path().join("children")).ok());
    lists
        .collect::<String>()
        .split_whitespace()
        .filter_map(|child| child.parse().ok())
        .collect()
}

fn end_leftovers() {
    while let Some(&child) = children(std::process::id()).first() {
        // SAFETY: no memory is involved, and the id is that of our own unreaped child.
        unsafe {
            libc::kill(child as i32, libc::SIGKILL);
            libc::waitpid(child as i32, std::ptr::null_mut(), 0);
        }
    }
}
