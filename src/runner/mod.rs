//! Runs programs in a forked child, where the solver may crash, hang or eat memory at the cost of one fork.

#[cfg(feature = "asan")]
mod asan;
mod child;
pub mod cores;
mod crash;
mod edges;
mod exchange;
pub mod lines;
pub mod process;
mod sanitizer;
mod session;
mod symbols;
#[cfg(all(test, feature = "cadical"))]
mod tests;
#[cfg(feature = "z3")]
mod throws;
mod tripwires;

pub use edges::Hit;
pub use sanitizer::fault as sanitizer_fault;
pub use symbols::{Symbols, relative};
pub use tripwires::Tripwires;

use crate::base::{Failure, Family, Limits, Profile};
use crate::harnesses::{Counters, Shared};
use anyhow::{Result, anyhow, bail};
use exchange::{Area, Request};
use session::{Session, Stop};
use std::sync::Arc;
use std::time::{Duration, Instant};

/// A runner serves this many programs, since solvers leak and intern names for good.
const PROGRAMS_A_RUNNER: u32 = 5000;
const KILLED: Stop = Stop::Died(process::Exit::Signal(libc::SIGKILL));

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// Many programs a runner.
    InProcess,
    /// A fresh runner for each program.
    Isolated,
}

/// A harness, and what probing it gave.
#[derive(Clone)]
pub struct Solver<F: Family> {
    /// The user's TARGET word.
    pub name: String,
    pub harness: Shared<F>,
    pub profile: Arc<Profile>,
    /// Lines that its runners watch for.
    pub tripwires: Option<Arc<Tripwires>>,
}

impl<F: Family> Solver<F> {
    pub fn probe(name: &str, harness: Shared<F>) -> Result<Solver<F>> {
        let mut solver = Solver {
            name: name.into(),
            harness,
            profile: Arc::default(),
            tripwires: None,
        };
        let mut session = Session::start(&solver)?;
        let stop = session.request(&Request::<&F::Program>::Probe, &Limits::PATIENT)?;
        if stop != Stop::Done {
            bail!("{name} {stop} while it was probed\n{}", session.output());
        }
        let probed: Result<Profile, String> = postcard::from_bytes(session.read(Area::Events))?;
        solver.profile = Arc::new(probed.map_err(|reason| anyhow!("{name}: {reason}"))?);
        Ok(solver)
    }

    pub fn counters(&self) -> Option<Counters> {
        self.harness.process_traits().counters
    }
}

/// How a run ended.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum End {
    Finished,
    Died(Box<Failure>),
    /// Also when the process was asked to stop.
    OutOfTime,
    OutOfMemory,
}

pub struct Run<F: Family> {
    pub end: End,
    /// What the solver said before the end.
    pub events: Vec<F::Event>,
    /// In the order of their edges.
    pub edges: Vec<Hit>,
    pub elapsed: Duration,
    /// The solver's message, if it refused a call by ending the process.
    pub refusal: Option<String>,
}

pub struct Runner<F: Family> {
    pub solver: Solver<F>,
    pub mode: Mode,
    session: Option<Session>,
    served: u32,
    symbols: Symbols,
}

impl<F: Family> Runner<F> {
    /// The child dies with the thread that forked it, so use a runner on one thread.
    pub fn new(solver: Solver<F>, mode: Mode) -> Runner<F> {
        let symbols = Symbols::new(solver.counters());
        Runner {
            solver,
            mode,
            session: None,
            served: 0,
            symbols,
        }
    }

    /// An error is Squall's own fault or the machine's, never the solver's.
    pub fn run(&mut self, program: &F::Program, limits: &Limits) -> Result<Run<F>> {
        self.serve(
            &Request::Run {
                program,
                limits: *limits,
                edges: true,
                record: false,
            },
            limits,
        )
    }

    /// Runs a program for its transcript alone.
    pub fn ask(&mut self, program: &F::Program, limits: &Limits) -> Result<Vec<F::Event>> {
        let (session, stop) = self.submit(
            &Request::Run {
                program,
                limits: *limits,
                edges: false,
                record: false,
            },
            limits,
        )?;
        let events = session.events();
        self.keep(session, stop == Stop::Done);
        events
    }

    /// What the harness records for a reproducer, in a fresh runner.
    pub fn record(&self, program: &F::Program, limits: &Limits) -> Result<String> {
        let request = Request::Run {
            program,
            limits: *limits,
            edges: false,
            record: true,
        };
        let (session, _) =
            Runner::new(self.solver.clone(), Mode::Isolated).submit(&request, limits)?;
        Ok(String::from_utf8_lossy(session.read(Area::Record)).into_owned())
    }

    /// Runs a slow program in a fresh runner. Gives a hang if the solver says nothing for the whole timeout, and a
    /// crash if it dies first.
    pub fn stuck(&self, program: &F::Program, limits: &Limits) -> Result<Option<Failure>> {
        let mut session = Session::start(&self.solver)?;
        session.send(&Request::Run {
            program,
            limits: *limits,
            edges: false,
            record: false,
        })?;
        Ok(match session.wait_for_silence(limits)? {
            Some(Stop::OutOfTime) => {
                let samples = session.sample_stacks();
                Some(crash::hang(
                    samples
                        .iter()
                        .map(|stack| self.symbols.stack(stack))
                        .collect(),
                    limits.timeout,
                ))
            }
            Some(stop @ Stop::Died(_))
                if stop != KILLED && self.refusal(stop, &session.output()).is_none() =>
            {
                self.fault(&session, stop, &session.output())
            }
            _ => None,
        })
    }

    /// Aborts a runner on purpose, to show that a crash would be seen.
    pub fn crash(&mut self) -> Result<End> {
        Ok(self.serve(&Request::Abort, &Limits::PATIENT)?.end)
    }

    fn serve(&mut self, request: &Request<&F::Program>, limits: &Limits) -> Result<Run<F>> {
        let start = Instant::now();
        let (session, stop) = self.submit(request, limits)?;
        let elapsed = start.elapsed();
        let output = session.output();
        let refusal = self.refusal(stop, &output);
        let end = match stop {
            _ if refusal.is_some() => End::Finished,
            Stop::Panicked => bail!(
                "Squall's own harness for {} failed: {}",
                self.solver.name,
                output.trim()
            ),
            _ if let Some(failure) = self.fault(&session, stop, &output) => {
                End::Died(failure.into())
            }
            Stop::OutOfTime => End::OutOfTime,
            Stop::OutOfMemory => End::OutOfMemory,
            _ => End::Finished,
        };
        let edges = edges::decode(session.read(Area::Edges));
        let run = Run {
            events: session.events()?,
            edges,
            elapsed,
            end,
            refusal,
        };
        self.keep(session, run.end == End::Finished && stop == Stop::Done);
        Ok(run)
    }

    /// A runner may live on after a fault: a leak, or an assertion that a loaded Z3 only printed.
    fn fault(&self, session: &Session, stop: Stop, output: &str) -> Option<Failure> {
        let exit = if let Stop::Died(exit) = stop {
            Some(exit)
        } else {
            None
        };
        let asserted = crash::announces_assertion(output);
        // A report that a limit cut short would name the wrong place.
        let whole = !asserted && (exit.is_some() || stop == Stop::Done);
        let report =
            whole.then(|| sanitizer::failure(output, &|address| self.symbols.stack(&[address])));
        let stack = if crash::announces_exception(output) {
            Area::Thrown
        } else {
            Area::Stack
        };
        let death = || crash::death(exit, output, self.symbols.stack(&session.stack(stack)));
        report
            .flatten()
            .or_else(|| (exit.is_some() || asserted).then(death))
    }

    fn refusal(&self, stop: Stop, output: &str) -> Option<String> {
        matches!(stop, Stop::Died(process::Exit::Status(_)))
            .then(|| (self.solver.harness.process_traits().refusal)(output))?
    }

    fn submit(
        &mut self,
        request: &Request<&F::Program>,
        limits: &Limits,
    ) -> Result<(Session, Stop)> {
        let mut attempt = || -> Result<(Session, Stop)> {
            if self.session.is_none() {
                self.served = 0;
            }
            let mut session = self
                .session
                .take()
                .map_or_else(|| Session::start(&self.solver), Ok)?;
            let stop = session.request(request, limits)?;
            Ok((session, stop))
        };
        match attempt()? {
            // A death while idle, or a kill from outside, says nothing about this program.
            (session, stop @ Stop::Died(_)) if stop == KILLED || !session.began() => attempt(),
            answered => Ok(answered),
        }
    }

    fn keep(&mut self, session: Session, sound: bool) {
        self.served += 1;
        let worn = self.served >= PROGRAMS_A_RUNNER
            || (self.served.is_multiple_of(64) && session.bloated());
        self.session = (sound && !worn && self.mode == Mode::InProcess).then_some(session);
    }
}
