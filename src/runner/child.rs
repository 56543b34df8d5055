//! The runner's side: serves requests, and records its stack and edges when it dies.

use super::exchange::{Area, Exchange, Request};
use super::{Solver, breakpoints, edges};
use crate::base::Family;
use crate::harnesses::{Counters, Log};
use crate::process::{close_inherited, die_with_parent, panic_message};
use rustix::process::{Resource, Rlimit, Signal, setrlimit};
use serde::Serialize;
use std::ffi::{c_int, c_void};
use std::io::{Read, Write};
use std::os::fd::RawFd;
use std::os::unix::net::UnixStream;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::OnceLock;

/// The reply on the socket once a request is served.
pub const DONE: u8 = b'd';
/// The reply if the shared memory has no room for what the runner has to say.
pub const FULL: u8 = b'f';
/// The reply if Squall's own code in the runner panicked.
pub const PANIC: u8 = b'p';
/// Asks a runner for its stack; it then carries on.
pub const SAMPLE: c_int = libc::SIGUSR1;
/// Asks a runner for its edges; it then ends.
pub const GIVE_UP: c_int = libc::SIGUSR2;

/// The frames of a stack that are kept.
const DEPTH: usize = 256;
/// The same whichever thread forked, and enough that an overflow means runaway recursion.
const STACK_BYTES: usize = 64 << 20;

/// For the signal handlers. Set only in a runner.
static SHARED: OnceLock<(Exchange, Option<Counters>)> = OnceLock::new();

unsafe extern "C" {
    fn on_exit(handler: extern "C" fn(c_int, *mut c_void), argument: *mut c_void) -> c_int;
}

pub fn serve<F: Family>(
    solver: &Solver<F>,
    mut exchange: Exchange,
    socket: RawFd,
    output: RawFd,
) -> i32 {
    let mut socket = keep_only(socket, output);
    let _ = SHARED.set((exchange, solver.counters()));
    // The solver's static constructors have run, and belong to no test.
    if let Some(counters) = solver.counters() {
        edges::collect(counters, &mut []);
    }
    catch_deaths();
    solver
        .breakpoints
        .iter()
        .for_each(|breakpoints| breakpoints.insert());
    // A solver may dump files where it stands. Nobody can write here, so the user's folder stays clean.
    let _ = std::env::set_current_dir("/proc");
    // The name tells runners from workers in `top` and in profiles.
    let _ = rustix::thread::set_name(c"squall-runner");
    // SAFETY: these only tune the allocator. Left alone, it returns and refaults a solver's memory for every test.
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, 32 << 20);
        libc::mallopt(libc::M_TRIM_THRESHOLD, 256 << 20);
        libc::mallopt(libc::M_TOP_PAD, 4 << 20);
    }
    stacker::grow(STACK_BYTES, || {
        #[cfg(feature = "asan")]
        super::asan::adopt_stack();
        while socket.read_exact(&mut [0]).is_ok() {
            exchange.append_bytes(Area::Began, &[1]);
            // SAFETY: the pointer is to this thread's own `errno`. An earlier test's error must not explain a death.
            unsafe { *libc::__errno_location() = 0 };
            let reply = catch_unwind(AssertUnwindSafe(|| answer(solver, exchange, &socket)))
                .unwrap_or_else(|panic| {
                    // Under `cargo test` the panic's own message is captured, and lost with this process.
                    let _ = writeln!(Output, "{}", panic_message(&*panic));
                    PANIC
                });
            if socket.write_all(&[reply]).is_err() {
                break;
            }
        }
    });
    0
}

fn answer<F: Family>(solver: &Solver<F>, mut exchange: Exchange, socket: &UnixStream) -> u8 {
    let request = postcard::from_bytes::<Request<F::Program>>(exchange.read(Area::Request));
    let complete = match request.expect("the parent wrote a whole request") {
        Request::Probe => exchange.append_value(Area::Events, &solver.harness.probe()),
        Request::Abort => std::process::abort(),
        Request::Run {
            program,
            limits,
            edges,
            record,
        } => {
            let mut log = SharedLog {
                exchange,
                record,
                socket,
            };
            let mut run = || {
                solver
                    .harness
                    .run(&program, &solver.profile, &limits, &mut log)
            };
            if edges {
                #[cfg(feature = "asan")]
                super::asan::checking_leaks(&mut run);
                #[cfg(not(feature = "asan"))]
                run();
                record_edges();
            } else {
                run();
            }
            true
        }
    };
    if complete { DONE } else { FULL }
}

struct SharedLog<'a> {
    exchange: Exchange,
    record: bool,
    socket: &'a UnixStream,
}

impl SharedLog<'_> {
    /// Ends the runner at once if something did not fit, since the parent will try again with more room.
    fn require(&mut self, fits: bool) {
        if !fits {
            let _ = self.socket.write_all(&[FULL]);
            // SAFETY: ends the runner without running the parent's exit handlers.
            unsafe { libc::_exit(0) }
        }
    }
}

impl<E: Serialize> Log<E> for SharedLog<'_> {
    fn event(&mut self, event: &E) {
        let fits = self.exchange.append_value(Area::Events, event);
        self.require(fits);
    }

    fn recording(&self) -> bool {
        self.record
    }

    fn record(&mut self, text: &str) {
        let fits = self.exchange.append_bytes(Area::Record, text.as_bytes());
        self.require(fits);
    }
}

/// Standard error without Rust's lock on it, which another thread may have held at the fork.
struct Output;

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        // SAFETY: the pointer and length are those of a live slice.
        Ok(unsafe { libc::write(2, bytes.as_ptr().cast(), bytes.len()) }.max(0) as usize)
    }

    fn flush(&mut self) -> std::io::Result<()> {
        Ok(())
    }
}

/// Sends what the solver prints to `output`, and closes all other descriptors but the socket.
fn keep_only(socket: RawFd, output: RawFd) -> UnixStream {
    // SAFETY: this runs first in the runner's fork, which uses no inherited descriptor afterwards.
    unsafe {
        libc::dup2(output, 1);
        libc::dup2(output, 2);
        libc::dup2(libc::open(c"/dev/null".as_ptr(), libc::O_RDONLY), 0);
        close_inherited(socket)
    }
}

fn catch_deaths() {
    // The unwinder allocates on its first use, which a signal handler must not.
    record_stack::<DEPTH>(Area::Stack);
    let spare = Vec::leak(vec![0u8; 256 << 10]);
    let fatal = [
        libc::SIGABRT,
        libc::SIGSEGV,
        libc::SIGBUS,
        libc::SIGFPE,
        libc::SIGILL,
        libc::SIGTRAP,
    ];
    let no_core_dumps = Rlimit {
        current: Some(0),
        maximum: Some(0),
    };
    let _ = setrlimit(Resource::Core, no_core_dumps);
    // SAFETY: the structures are valid, the spare stack is never freed, and the handlers only write shared memory.
    unsafe {
        libc::sigaltstack(
            &libc::stack_t {
                ss_sp: spare.as_mut_ptr().cast(),
                ss_flags: 0,
                ss_size: spare.len(),
            },
            std::ptr::null_mut(),
        );
        let mut action: libc::sigaction = std::mem::zeroed();
        action.sa_sigaction =
            on_signal as extern "C" fn(c_int, *mut libc::siginfo_t, &mut libc::ucontext_t) as usize;
        action.sa_flags = libc::SA_SIGINFO | libc::SA_ONSTACK | libc::SA_RESTART;
        for signal in
            fatal
                .into_iter()
                .chain([SAMPLE, GIVE_UP, libc::SIGHUP, libc::SIGINT, libc::SIGTERM])
        {
            libc::sigaction(signal, &action, std::ptr::null_mut());
        }
        on_exit(on_solver_exit, std::ptr::null_mut());
    }
    // Not SIGKILL, so that the runner can take what it started with it.
    die_with_parent(Some(Signal::HUP));
    if let Some(&(mut exchange, _)) = SHARED.get() {
        exchange.clear(Area::Stack);
    }
}

extern "C" fn on_signal(signal: c_int, _: *mut libc::siginfo_t, context: &mut libc::ucontext_t) {
    match signal {
        libc::SIGTRAP if breakpoints::caught(context) => return,
        SAMPLE => return record_stack::<DEPTH>(Area::Stack),
        // A scheduler signals every process of a job. The parent ends this one, lest that pass for a crash.
        libc::SIGINT | libc::SIGTERM => return,
        // SAFETY: no memory is involved. The runner leads its own group, so this ends only what it started.
        libc::SIGHUP => _ = unsafe { libc::kill(0, libc::SIGKILL) },
        GIVE_UP => record_edges(),
        _ => {
            record_allocation_error();
            record_edges();
            record_stack::<DEPTH>(Area::Stack);
        }
    }
    // SAFETY: both are safe in a signal handler. The signal is delivered again on return, and ends the process.
    unsafe {
        libc::signal(signal, libc::SIG_DFL);
        libc::raise(signal);
    }
}

extern "C" fn on_solver_exit(status: c_int, _: *mut c_void) {
    record_allocation_error();
    record_edges();
    record_stack::<DEPTH>(Area::Stack);
    // SAFETY: ends the process before the parent's exit handlers run a second time.
    unsafe { libc::_exit(status) }
}

/// Tells the parent if the last call that failed before this death was an allocation.
fn record_allocation_error() {
    if let Some(&(mut exchange, _)) = SHARED.get()
        && std::io::Error::last_os_error().raw_os_error() == Some(libc::ENOMEM)
    {
        exchange.append_bytes(Area::AllocationFailed, &[1]);
    }
}

fn record_edges() {
    if let Some(&(mut exchange, Some(counters))) = SHARED.get() {
        exchange.append(Area::Edges, |free| Some(edges::collect(counters, free)));
    }
}

/// Puts the innermost frames in place of what `area` held.
pub fn record_stack<const FRAMES: usize>(area: Area) {
    let Some(&(mut exchange, _)) = SHARED.get() else {
        return;
    };
    let mut frames = [0usize; FRAMES];
    // SAFETY: the buffer holds as many pointers as it is said to.
    let count = unsafe { libc::backtrace(frames.as_mut_ptr().cast(), frames.len() as c_int) };
    exchange.clear(area);
    exchange.append_value(area, &&frames[..count.max(0) as usize]);
}
