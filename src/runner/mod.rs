//! Runs programs in a forked child, where the solver may crash, hang or eat memory at the cost of one fork.

#[cfg(feature = "asan")]
mod asan;
mod breakpoints;
mod child;
mod crash;
mod edges;
mod exchange;
pub mod lines;
mod parent;
mod sanitizer;
mod symbols;
mod system_limits;
#[cfg(all(test, feature = "cadical"))]
mod tests;
#[cfg(any_linked_solver)]
mod throws;

pub use breakpoints::Breakpoints;
pub use edges::Hit;
pub use sanitizer::sanitizer_fault;
pub use symbols::{Symbols, relative};

use crate::base::{Failure, Family, Limits, Profile};
use crate::harnesses::{Counters, SharedHarness};
use crate::process::Exit;
use anyhow::{Result, anyhow, bail};
use crash::CrashReader;
use exchange::{Area, Capacity, Request};
use parent::{RunnerProcess, WaitResult};
use std::sync::Arc;
use std::time::{Duration, Instant};
use system_limits::SystemLimit;

/// A runner serves this many programs, since solvers leak and intern names for good.
const PROGRAMS_PER_RUNNER: u32 = 5000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// One runner serves many programs.
    InProcess,
    /// A fresh runner for each program.
    Isolated,
}

/// A harness, and what probing it gave.
#[derive(Clone)]
pub struct Solver<F: Family> {
    /// The user's TARGET word.
    pub name: String,
    pub harness: SharedHarness<F>,
    pub profile: Arc<Profile>,
    /// Lines that its runners watch for.
    pub breakpoints: Option<Arc<Breakpoints>>,
    /// The edges of the functions with a line that `--focus` names, in order.
    pub focused_edges: Arc<[u32]>,
}

impl<F: Family> Solver<F> {
    pub fn probe(name: &str, harness: SharedHarness<F>) -> Result<Solver<F>> {
        let mut solver = Solver {
            name: name.into(),
            harness,
            profile: Arc::default(),
            breakpoints: None,
            focused_edges: Arc::default(),
        };
        let mut process = RunnerProcess::start(&solver, Capacity::SMALLEST)?;
        let stop = process.request(&Request::<&F::Program>::Probe, &Limits::PATIENT)?;
        if stop != WaitResult::Done {
            bail!(
                "{name} {stop} while it was probed{}\n{}",
                system_limits::hint(),
                process.output()
            );
        }
        let probed: Result<Profile, String> = postcard::from_bytes(process.read(Area::Events))?;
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
    /// It met a limit on time, or Squall was asked to stop.
    OutOfTime,
    OutOfMemory,
}

/// What came back from one program.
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

/// Runs programs on one solver in a forked child, and starts a new child when one dies.
pub struct Runner<F: Family> {
    pub solver: Solver<F>,
    pub mode: Mode,
    process: Option<RunnerProcess>,
    /// How many programs the present process has run.
    served: u32,
    capacity: Capacity,
    crashes: CrashReader,
    symbols: Symbols,
}

impl<F: Family> Runner<F> {
    /// The child dies with the thread that forked it, so use a runner on one thread.
    pub fn new(solver: Solver<F>, mode: Mode) -> Runner<F> {
        let symbols = Symbols::new(solver.counters());
        Runner {
            capacity: Capacity::SMALLEST,
            crashes: CrashReader::new(&solver.name),
            solver,
            mode,
            process: None,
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
        let (process, stop) = self.submit(
            &Request::Run {
                program,
                limits: *limits,
                edges: false,
                record: false,
            },
            limits,
        )?;
        let events = process.events();
        self.keep(process, stop == WaitResult::Done);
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
        let (process, _) =
            Runner::new(self.solver.clone(), Mode::Isolated).submit(&request, limits)?;
        Ok(String::from_utf8_lossy(process.read(Area::Record)).into_owned())
    }

    /// Runs a slow program in a fresh runner. Gives a hang if the solver says nothing for the whole timeout, and a
    /// crash if it dies first.
    pub fn stuck(&self, program: &F::Program, limits: &Limits) -> Result<Option<Failure>> {
        let mut process = RunnerProcess::start(&self.solver, self.capacity)?;
        let sent = process.send(&Request::Run {
            program,
            limits: *limits,
            edges: false,
            record: false,
        })?;
        if !sent {
            return Ok(None);
        }
        Ok(match process.wait_for_silence(limits)? {
            Some(WaitResult::OutOfTime) => {
                let samples = process.sample_stacks();
                Some(
                    self.crashes.hang(
                        samples
                            .iter()
                            .map(|stack| self.symbols.stack(stack))
                            .collect(),
                        limits.timeout,
                    ),
                )
            }
            Some(stop @ WaitResult::Died(_))
                if SystemLimit::behind(stop, &process).is_none()
                    && self.refusal(stop, &process.output()).is_none() =>
            {
                self.fault(&process, stop, &process.output())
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
        let (process, stop) = self.submit(request, limits)?;
        let elapsed = start.elapsed();
        let output = process.output();
        let refusal = self.refusal(stop, &output);
        let end = match stop {
            _ if refusal.is_some() => End::Finished,
            WaitResult::Panicked => bail!(
                "Squall's own harness for {} failed: {}",
                self.solver.name,
                output.trim()
            ),
            _ if let Some(limit) = SystemLimit::behind(stop, &process) => {
                limit.warn_once(&self.solver.name);
                limit.end()
            }
            _ if let Some(failure) = self.fault(&process, stop, &output) => {
                End::Died(failure.into())
            }
            WaitResult::OutOfTime => End::OutOfTime,
            WaitResult::OutOfMemory | WaitResult::OutOfRoom => End::OutOfMemory,
            _ => End::Finished,
        };
        let edges = edges::decode(process.read(Area::Edges));
        let run = Run {
            events: process.events()?,
            edges,
            elapsed,
            end,
            refusal,
        };
        self.keep(
            process,
            run.end == End::Finished && stop == WaitResult::Done,
        );
        Ok(run)
    }

    /// A runner may live on after a fault: a leak, or an assertion that the solver only printed.
    fn fault(&self, process: &RunnerProcess, stop: WaitResult, output: &str) -> Option<Failure> {
        let exit = if let WaitResult::Died(exit) = stop {
            Some(exit)
        } else {
            None
        };
        let asserted = self.crashes.announced_assertion(output).is_some();
        // A report that a limit cut short would name the wrong place.
        let whole = !asserted && (exit.is_some() || stop == WaitResult::Done);
        let report = whole.then(|| {
            sanitizer::failure(output, &self.crashes, &|address| {
                self.symbols.stack(&[address])
            })
        });
        let stack = if crash::announces_exception(output) {
            Area::Thrown
        } else {
            Area::Stack
        };
        let death = || {
            self.crashes
                .death(exit, output, self.symbols.stack(&process.stack(stack)))
        };
        report
            .flatten()
            .or_else(|| (exit.is_some() || asserted).then(death))
    }

    fn refusal(&self, stop: WaitResult, output: &str) -> Option<String> {
        matches!(stop, WaitResult::Died(Exit::Status(_)))
            .then(|| (self.solver.harness.process_traits().refusal)(output))?
    }

    /// Has a runner serve the request. The process is left to the caller, to read and to `keep`.
    fn submit(
        &mut self,
        request: &Request<&F::Program>,
        limits: &Limits,
    ) -> Result<(RunnerProcess, WaitResult)> {
        let mut retried = false;
        loop {
            let mut process = match self.process.take() {
                Some(process) => process,
                None => {
                    self.served = 0;
                    RunnerProcess::start(&self.solver, self.capacity)?
                }
            };
            let stop = process.request(request, limits)?;
            match stop {
                WaitResult::OutOfRoom if let Some(larger) = self.capacity.larger() => {
                    self.capacity = larger
                }
                WaitResult::OutOfRoom if !process.began() => {
                    bail!("the program is too large for a runner")
                }
                // A death while idle says nothing about this program. Nor does a kill from outside,
                // or a system limit that earlier programs in this runner helped to reach.
                WaitResult::Died(_)
                    if !retried
                        && (!process.began() || SystemLimit::behind(stop, &process).is_some()) =>
                {
                    retried = true
                }
                WaitResult::Died(exit) if !process.began() => {
                    bail!(
                        "a runner ended with {exit} before its first test{}",
                        system_limits::hint()
                    )
                }
                _ => return Ok((process, stop)),
            }
        }
    }

    /// Keeps a runner that is in good order for the next program, unless it is due to be replaced.
    fn keep(&mut self, process: RunnerProcess, finished: bool) {
        self.served += 1;
        let is_due = self.served >= PROGRAMS_PER_RUNNER
            || (self.served.is_multiple_of(64) && process.has_grown_too_much());
        self.process = (finished && !is_due && self.mode == Mode::InProcess).then_some(process);
    }
}
