//! The user's process of a campaign. It starts the workers, replaces any that dies, sums their counts, and tells how
//! the run went.

mod housekeeping;
mod pool;
pub(super) mod slot;
mod slurm;

pub use slurm::JobArray;

use super::engine::{FailFastState, Plan, Setup};
use super::stats::{Aggregator, Counts, Stats, workers};
use super::store::{FORMAT, Throttle};
use crate::base::{Family, Lock};
use crate::process;
use crate::triage::{self, Baseline, Finding, Triager};
use crate::trial::{Solvers, Trial};
use anyhow::Result;
use pool::{POLL_INTERVAL, WorkerPool};
use std::time::{Duration, Instant};

/// The shortest time between two updates of `stats.json`.
const UPDATE_INTERVAL: Duration = Duration::from_secs(1);

pub struct Campaign<F: Family> {
    pub(super) setup: Setup<F>,
    /// What the user should be told before the run starts.
    pub warnings: Vec<String>,
    _in_use: Lock,
}

pub struct Summary {
    pub stats: Stats,
    /// All findings in the directory.
    pub findings: Vec<Finding>,
    /// Those of the findings that this run met.
    pub met: Vec<Finding>,
    /// Why this run must not count as a pass, even if it met no new finding.
    pub inconclusive: Option<String>,
}

impl<F: Family> Campaign<F> {
    /// An error means bad usage: a logic, seed path or directory that will not do.
    pub fn prepare(
        plan: Plan,
        solvers: Solvers<F>,
        baseline: Option<Baseline<F>>,
    ) -> Result<Campaign<F>> {
        let mut setup = Setup::new(plan, solvers, baseline)?;
        let target = &setup.solvers.target.name;
        let ignored = setup.focus.iter().flat_map(|focus| &focus.ignored);
        let mut warnings =
            Vec::from_iter(ignored.map(|part| format!("{part} touches no code of {target}")));
        if let Some(_exclusive) = setup.directory.try_exclusive()? {
            housekeeping::run(&setup.directory, &setup.build_key)?;
        }
        let _in_use = setup.directory.enter()?;
        let damaged = triage::set_aside_damaged(&setup.directory.root)?;
        warnings.extend(damaged.iter().map(ToString::to_string));
        setup.read_earlier_runs()?;
        Ok(Campaign {
            setup,
            warnings,
            _in_use,
        })
    }

    /// Calls `show` about every second. An error means that the solver could not be tested.
    pub fn run(&self, mut show: impl FnMut(&Stats, &[Finding])) -> Result<Summary> {
        let Setup {
            plan,
            solvers,
            directory,
            ..
        } = &self.setup;
        Trial::new(solvers.clone(), plan.limits, plan.mode).self_check()?;
        let mut aggregator = self.aggregator()?;
        aggregator.stats.write_backup(directory)?;
        let earlier_time =
            Duration::try_from_secs_f64(aggregator.stats.elapsed_s).unwrap_or_default();
        let mut pool = WorkerPool::start(&self.setup, aggregator.stats.counts.tests, earlier_time)?;

        let supervised = self.supervise(&mut pool, &mut aggregator, &mut show);
        let supervised = supervised.and(pool.stop());
        let campaign_time = pool.campaign_time();
        let supervised = supervised.and_then(|()| self.reduce_what_decides_the_run());
        supervised.and(self.update(&mut aggregator, campaign_time))?;
        aggregator.stats.write_backup(directory)?;

        let met = triage::met(&self.setup.earlier.findings, &aggregator.findings);
        let own_counts = workers::sum_of(directory, &pool.worker_names)?;
        Ok(Summary {
            inconclusive: self.why_inconclusive(&own_counts, &met),
            stats: aggregator.stats,
            findings: aggregator.findings,
            met,
        })
    }

    /// Returns when the workers are done, the time is up, or the run is to stop.
    fn supervise(
        &self,
        pool: &mut WorkerPool<F>,
        aggregator: &mut Aggregator,
        show: &mut impl FnMut(&Stats, &[Finding]),
    ) -> Result<()> {
        let mut updating = Throttle::every(UPDATE_INTERVAL);
        let time_limit = self.setup.plan.time.unwrap_or(Duration::MAX);
        while !pool.is_empty() && !process::stopping() && pool.run_time() < time_limit {
            std::thread::sleep(POLL_INTERVAL);
            pool.suspend_if_asked()?;
            pool.replace_dead_workers()?;
            if updating.is_due() {
                let start = Instant::now();
                self.update(aggregator, pool.campaign_time())?;
                updating.done(start);
                show(&aggregator.stats, &aggregator.findings);
                if self.setup.fail_fast_state(&aggregator.findings) == FailFastState::Finished {
                    break;
                }
            }
        }
        Ok(())
    }

    /// Keeps a known or old bug that was met just before the end from failing the run.
    fn reduce_what_decides_the_run(&self) -> Result<()> {
        let setup = &self.setup;
        if setup.fail_fast_state(&triage::list(&setup.directory.root)?) == FailFastState::Finished {
            return Ok(());
        }
        let mut triager = Triager::new(
            &setup.directory.root,
            setup.solvers.clone(),
            process::stop_flag(),
        );
        triager.set_baseline(setup.baseline.clone());
        triager.reduce_what_decides_the_run(&setup.plan.known)
    }

    /// Describes this run in `stats.json`, with the figures that earlier runs have left.
    pub(super) fn aggregator(&self) -> Result<Aggregator> {
        let Setup {
            plan,
            directory,
            build_key,
            ..
        } = &self.setup;
        let target = &self.setup.solvers.target;
        // A new directory has no figures yet.
        let earlier = Stats::read_or_restore(directory).unwrap_or_default();
        if let Some(focus) = &self.setup.focus
            && earlier.build_key == *build_key
        {
            focus.resume(&earlier.focus);
        }
        let stats = Stats {
            format: FORMAT,
            target: target.name.clone(),
            version: target.profile.version.clone(),
            build: target.profile.build.clone(),
            build_key: build_key.clone(),
            logic: plan.logic.clone(),
            seed: plan.random_seed,
            jobs: plan.jobs,
            feedback: plan.feedback,
            edges_total: target.counters().map_or(0, |counters| counters.len as u64),
            history: earlier.history,
            ..Stats::default()
        };
        let mut aggregator = Aggregator::new(directory, stats, &self.setup.earlier.entries);
        let earlier_time = Duration::try_from_secs_f64(earlier.elapsed_s).unwrap_or_default();
        self.update(&mut aggregator, earlier_time)?;
        Ok(aggregator)
    }

    fn update(&self, aggregator: &mut Aggregator, campaign_time: Duration) -> Result<()> {
        aggregator.update()?;
        aggregator.stats.counts.rename_sources::<F>();
        if let Some(focus) = &self.setup.focus {
            aggregator.stats.focus = focus.progress(&aggregator.reached);
        }
        aggregator.write(campaign_time.as_secs_f64())
    }

    /// `counts` are those of this run's own workers.
    fn why_inconclusive(&self, counts: &Counts, met: &[Finding]) -> Option<String> {
        // Other findings must not hide a failure that Squall could not file.
        let unfiled = if met.is_empty() {
            counts.failures
        } else {
            counts.internal_errors_in("triage")
        };
        if unfiled == 0 {
            return counts.why_untested();
        }
        let mut reason = format!("{unfiled} test(s) failed, but no finding accounts for them");
        let unconfirmed = self.setup.directory.root.join("aside/unconfirmed");
        if unconfirmed.exists() {
            reason += &format!(
                "; `squall check` can replay the inputs in {}",
                unconfirmed.display()
            );
        }
        Some(reason)
    }
}
