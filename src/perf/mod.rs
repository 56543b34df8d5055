//! Searches for inputs on which a solver is far slower than its references, after Scott, Mora and Ganesh, "BanditFuzz: A
//! Reinforcement-Learning based Performance Fuzzer for SMT Solvers". docs/performance.md says where it departs from that.

mod bandit;
mod compare;
mod inputs;
mod record;
mod scale;
mod slowdown;
mod strategy;
#[cfg(all(test, feature = "z3"))]
mod tests;
mod worker;

pub use record::{Record, SUITE_SIZE};
pub use scale::{Scale, Unit, unfairness};
pub use slowdown::{SlowInput, check};
pub use strategy::Strategy;

use crate::base::Limits;
use crate::campaign::Directory;
use crate::process::{self, cores};
use crate::runner::Mode;
use crate::smt::Smt;
use crate::smt::generate::trees::Shape;
use crate::trial::{Solvers, Trial};
use anyhow::{Result, ensure};
use inputs::Inputs;
use record::Comparison;
use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

/// The directory's family, which keeps `squall fuzz` out of it.
const FAMILY: &str = "smt-perf";
const POLL_INTERVAL: Duration = Duration::from_millis(20);
const SAVE_INTERVAL: Duration = Duration::from_secs(2);
/// The limits of a run, where the user gives none.
pub const LIMITS: Limits = Limits {
    work: None,
    timeout: Duration::from_secs(1),
    ..Limits::CAMPAIGN
};

/// What the user asked for.
pub struct Plan {
    pub out: PathBuf,
    pub time: Option<Duration>,
    pub runs: Option<u64>,
    /// How many workers to run; `None` for one on each core.
    pub jobs: Option<usize>,
    pub seed: u64,
    pub strategy: Strategy,
    pub shape: Shape,
    /// Files and folders whose inputs take the place of generated ones.
    pub seeds: Vec<PathBuf>,
    /// What the search scores by; `None` for the usual choice.
    pub unit: Option<Unit>,
    /// How many times as slow the target must be for a finding.
    pub gap: f64,
    pub limits: Limits,
}

/// One run of `squall perf`, shared by its workers.
pub struct PerfCampaign {
    plan: Plan,
    solvers: Solvers<Smt>,
    inputs: Inputs,
    /// How many of the user's seeds have been given to a worker, to be tested as they are.
    seeds_taken: AtomicUsize,
    /// How many of those had a score.
    seeds_scored: AtomicUsize,
    directory: Directory,
    /// The core of each worker.
    cores: Vec<usize>,
    record: Mutex<Record>,
    /// The seconds that earlier runs took.
    earlier_s: f64,
    earlier_tests: u64,
    started: Instant,
}

impl PerfCampaign {
    /// Checks the plan, and opens or creates the directory. An error is one of usage.
    pub fn prepare(plan: Plan, solvers: Solvers<Smt>) -> Result<PerfCampaign> {
        let all = || [&solvers.target].into_iter().chain(&solvers.against);
        let inputs = Inputs::new(&plan.shape, &plan.seeds, all().cloned().collect())?;
        // A search goes on in the scale that it began in, unless the user asks for another.
        let stored = Record::read(&plan.out)?.map(|record| record.comparison.scale);
        let unit = plan.unit.or(stored.map(|scale| scale.unit));
        let unit = unit.or((plan.strategy == Strategy::BanditFuzz).then_some(Unit::Seconds));
        let limits = Limits {
            work: plan
                .limits
                .work
                .or(stored.and_then(|scale| scale.limits.work)),
            ..plan.limits
        };
        let scale = Scale::for_search(&solvers, unit, limits)?;
        if plan.gap.is_finite() {
            scale.check_gap(plan.gap)?;
            Scale::seconds(limits).check_gap(plan.gap)?;
        }
        let mut cores = cores::separate();
        let jobs = plan.jobs.unwrap_or(cores.len());
        ensure!(
            jobs <= cores.len(),
            "--jobs {jobs}: timings would disturb each other on {} cores",
            cores.len()
        );
        cores.truncate(jobs);
        // The settings are compared with the stored ones after a trip through JSON, which may change the last
        // digit of a number.
        let comparison = serde_json::to_string(&Comparison {
            solvers: all().map(|solver| solver.name.clone()).collect(),
            strategy: plan.strategy,
            shape: plan.shape.clone(),
            scale,
        })?;
        let comparison: Comparison = serde_json::from_str(&comparison)?;
        let directory = Directory::claim(&plan.out, &solvers.target.name, FAMILY)?;
        let mut record =
            Record::read(&plan.out)?.unwrap_or_else(|| Record::new(comparison.clone()));
        ensure!(
            record.comparison == comparison,
            "{} holds a search with other solvers or settings, as its perf.json says; choose another --out",
            plan.out.display()
        );
        let arms = &mut record.bandit.arms;
        *arms = inputs
            .names()
            .iter()
            .map(|&name| (name.into(), arms.remove(name).unwrap_or_default()))
            .collect();
        record.warning = unfairness(&solvers);
        Ok(PerfCampaign {
            plan,
            solvers,
            inputs,
            seeds_taken: AtomicUsize::new(0),
            seeds_scored: AtomicUsize::new(0),
            directory,
            cores,
            earlier_s: record.elapsed_s,
            earlier_tests: record.tests,
            record: Mutex::new(record),
            started: Instant::now(),
        })
    }

    /// Runs the workers to the end, and calls `show` after each save. An error means that the
    /// solvers could not be compared.
    pub fn run(&self, mut show: impl FnMut(&Record)) -> Result<Record> {
        for solver in self.solvers.against.iter().chain([&self.solvers.target]) {
            Trial::new(
                Solvers {
                    target: solver.clone(),
                    ..self.solvers.clone()
                },
                LIMITS,
                Mode::InProcess,
            )
            .self_check()?;
        }
        let _presence = self.directory.enter()?;
        let work = |index: usize| {
            cores::pin(self.cores[index]);
            // A resumed search must not draw the same tests again.
            let stream = [self.plan.seed, index as u64, self.earlier_tests].map(u64::to_le_bytes);
            worker::Worker::new(self, xxhash_rust::xxh3::xxh3_64(stream.as_flattened()))
                .run()
                .inspect_err(|_| stop())
        };
        std::thread::scope(|scope| {
            let workers =
                Vec::from_iter((0..self.cores.len()).map(|index| scope.spawn(move || work(index))));
            let mut last_save = Instant::now();
            let mut saved = Ok(());
            while !workers.iter().all(|worker| worker.is_finished()) {
                std::thread::sleep(POLL_INTERVAL);
                if saved.is_ok() && last_save.elapsed() >= SAVE_INTERVAL {
                    last_save = Instant::now();
                    saved = self.save().map(|record| show(&record));
                }
                if saved.is_err()
                    || self
                        .plan
                        .time
                        .is_some_and(|time| self.started.elapsed() >= time)
                {
                    stop();
                }
            }
            let mut ended = workers.into_iter().map(|worker| {
                worker
                    .join()
                    .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
            });
            ended.try_for_each(|result| result).and(saved)
        })?;
        self.save()
    }

    /// The tests that have a score, with those of earlier runs.
    pub fn scored(&self) -> u64 {
        let record = self.record();
        record.tests.saturating_sub(record.unscored)
    }

    /// Why each seed that is left out is of no use.
    pub fn skipped_seeds(&self) -> &[String] {
        &self.inputs.skipped_seeds
    }

    /// How many of the usable seeds have no score, or were not reached.
    pub fn unscored_seeds(&self) -> usize {
        self.inputs.seeds.len() - self.seeds_scored.load(Ordering::Relaxed)
    }

    fn save(&self) -> Result<Record> {
        let mut record = Record {
            elapsed_s: self.elapsed_s(),
            ..self.record().clone()
        };
        record.write(&self.directory.root).map(|()| record)
    }

    fn record(&self) -> MutexGuard<'_, Record> {
        self.record.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn elapsed_s(&self) -> f64 {
        self.earlier_s + self.started.elapsed().as_secs_f64()
    }

    fn is_over(&self) -> bool {
        process::stopping()
            || self
                .plan
                .runs
                .is_some_and(|runs| self.record().tests - self.earlier_tests >= runs)
    }
}

fn stop() {
    process::stop_flag().store(true, Ordering::Relaxed);
}
