//! Starts, replaces, suspends and stops the worker processes of one run.

use super::slot::WorkerSlot;
use crate::base::Family;
use crate::campaign::engine::{Setup, Worker};
use crate::process::{self, Child, Exit};
use anyhow::{Result, bail, ensure};
use signal_hook::consts::{SIGCONT, SIGSTOP, SIGTERM, SIGTSTP};
use std::io::Write;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

/// How often the supervisor looks at its workers.
pub const POLL_INTERVAL: Duration = Duration::from_millis(20);
/// How long workers get to write their last counts before they are killed.
const GRACE_PERIOD: Duration = Duration::from_secs(1);
/// A worker that a signal kills within this time of its start has died early.
const EARLY_DEATH: Duration = Duration::from_secs(2);
/// The run ends when this many workers in a row have died early.
const MAX_EARLY_DEATHS: u32 = 10;
/// The exit status of a worker that met an error.
const FAILED: i32 = 3;
/// The exit status of a worker that a signal asked to stop.
const INTERRUPTED: i32 = 4;

struct RunningWorker {
    process: Child,
    slot: WorkerSlot,
}

/// Dropping the pool kills the workers that are left.
pub struct WorkerPool<'a, F: Family> {
    setup: &'a Setup<F>,
    running: Vec<RunningWorker>,
    /// The name of every worker that this run has started.
    pub worker_names: Vec<String>,
    early_deaths: u32,
    /// When this run began, moved on by the time for which it was suspended.
    run_start: Instant,
    /// The time that earlier runs of the campaign took.
    earlier_time: Duration,
    /// Ctrl-Z sets this flag.
    suspend_requested: Arc<AtomicBool>,
    /// Once this flag is set, Ctrl-Z has its usual effect again.
    stopped: Arc<AtomicBool>,
}

impl<'a, F: Family> WorkerPool<'a, F> {
    /// `earlier_tests` and `earlier_time` are what earlier runs of the campaign did.
    pub fn start(
        setup: &'a Setup<F>,
        earlier_tests: u64,
        earlier_time: Duration,
    ) -> Result<WorkerPool<'a, F>> {
        let mut pool = WorkerPool {
            setup,
            running: Vec::new(),
            worker_names: Vec::new(),
            early_deaths: 0,
            run_start: Instant::now(),
            earlier_time,
            suspend_requested: Arc::default(),
            stopped: Arc::default(),
        };
        signal_hook::flag::register(SIGTSTP, pool.suspend_requested.clone())?;
        signal_hook::flag::register_conditional_default(SIGTSTP, pool.stopped.clone())?;
        for index in 0..setup.plan.jobs {
            pool.start_worker(WorkerSlot::new(&setup.plan, index, earlier_tests))?;
        }
        Ok(pool)
    }

    pub fn is_empty(&self) -> bool {
        self.running.is_empty()
    }

    /// How long this run has been going, not counting suspensions.
    pub fn run_time(&self) -> Duration {
        self.run_start.elapsed()
    }

    /// The time of this run and of all earlier ones.
    pub fn campaign_time(&self) -> Duration {
        self.earlier_time.saturating_add(self.run_time())
    }

    fn start_worker(&mut self, slot: WorkerSlot) -> Result<()> {
        let campaign_start = self
            .run_start
            .checked_sub(self.earlier_time)
            .unwrap_or(self.run_start);
        let process = Child::fork(|| worker_main(self.setup, &slot, campaign_start))?;
        self.worker_names.push(slot.assignment.name.clone());
        self.running.push(RunningWorker { process, slot });
        Ok(())
    }

    /// Forgets the workers that are done, and starts a successor for each that was killed.
    pub fn replace_dead_workers(&mut self) -> Result<()> {
        for mut worker in self
            .running
            .extract_if(.., |worker| worker.process.ended().is_some())
            .collect::<Vec<_>>()
        {
            match worker.process.end() {
                Exit::Status(0) => continue,
                Exit::Status(INTERRUPTED) if process::stopping() => continue,
                // A worker that alone was asked to stop has not done its part.
                Exit::Status(INTERRUPTED) => {}
                Exit::Status(_) => bail!("a worker stopped with the error above"),
                Exit::Signal(signal) => {
                    let is_early = worker.slot.started_at.elapsed() < EARLY_DEATH;
                    self.early_deaths = if is_early { self.early_deaths + 1 } else { 0 };
                    ensure!(
                        self.early_deaths < MAX_EARLY_DEATHS,
                        "workers keep dying of signal {signal}"
                    );
                }
            }
            self.start_worker(
                worker
                    .slot
                    .successor(&self.setup.plan, &self.setup.directory)?,
            )?;
        }
        Ok(())
    }

    /// After Ctrl-Z, suspends the workers, all that they have started, and this process. Returns once it is continued.
    /// The terminal signals only this process, since each worker leads a process group of its own.
    pub fn suspend_if_asked(&mut self) -> Result<()> {
        if !self.suspend_requested.swap(false, Ordering::Relaxed) {
            return Ok(());
        }
        let start = Instant::now();
        self.running
            .iter()
            .for_each(|worker| worker.process.signal_tree(SIGSTOP));
        let suspended = signal_hook::low_level::emulate_default_handler(SIGTSTP);
        self.running
            .iter()
            .for_each(|worker| worker.process.signal_tree(SIGCONT));
        self.run_start += start.elapsed();
        Ok(suspended?)
    }

    /// Asks the workers to stop, and kills those that have not done so after the grace period.
    /// Gives an error if one failed as it stopped, since it may not have filed its last findings.
    pub fn stop(&mut self) -> Result<()> {
        self.running
            .iter()
            .for_each(|worker| worker.process.signal(SIGTERM));
        let deadline = Instant::now() + GRACE_PERIOD;
        while Instant::now() < deadline
            && self
                .running
                .iter_mut()
                .any(|worker| worker.process.ended().is_none())
        {
            std::thread::sleep(POLL_INTERVAL);
        }
        let mut exits = self
            .running
            .iter_mut()
            .filter_map(|worker| worker.process.ended());
        let failed =
            exits.any(|exit| !matches!(exit, Exit::Status(0 | INTERRUPTED) | Exit::Signal(_)));
        self.running.clear();
        self.stopped.store(true, Ordering::Relaxed);
        ensure!(!failed, "a worker stopped with the error above");
        Ok(())
    }
}

/// The whole life of a worker's process. Gives its exit status.
fn worker_main<F: Family>(setup: &Setup<F>, slot: &WorkerSlot, campaign_start: Instant) -> i32 {
    let work = || -> Result<()> {
        process::stop_on_signals()?;
        Worker::new(setup, &slot.assignment, campaign_start)?.run()
    };
    match work() {
        Ok(()) if process::stopping() => INTERRUPTED,
        Ok(()) => 0,
        Err(error) => {
            // The log may be on the disk that is full.
            let _ = writeln!(std::io::stderr(), "squall: {error:#}");
            FAILED
        }
    }
}
