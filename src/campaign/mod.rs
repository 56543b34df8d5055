//! Coverage-guided campaigns. The user's process starts the workers, replaces any that dies, and sums their counts.

mod coverage;
mod directory;
mod effort;
mod engine;
mod files;
mod filing;
mod focus;
mod journal;
mod schedule;
mod seeds;
mod stage;
mod stats;
mod tally;
#[cfg(test)]
mod tests;
mod worker;

pub use directory::Directory;
pub use files::{FileCoverage, coverage_by_file};
pub use focus::Progress;
pub use seeds::has_extension;
pub use stats::Stats;

use crate::base::{Context, Family, Limits, Profile, Tier};
use crate::runner::Mode;
use crate::runner::process::{self, Child, Exit};
use crate::triage::{self, Finding};
use crate::trial::{Lineup, Trial};
use anyhow::{Result, anyhow, bail, ensure};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};
use tally::Tally;
use worker::Worker;

const POLL: Duration = Duration::from_millis(20);
const REFRESH: Duration = Duration::from_secs(1);
/// How long workers get to write their last counts.
const GRACE: Duration = Duration::from_millis(1500);
/// A campaign ends when a worker has been killed this often in its first seconds.
const EARLY_DEATHS: u32 = 10;

/// What the user asked for.
#[derive(Clone, Debug)]
pub struct Plan {
    pub out: PathBuf,
    pub seeds: Vec<PathBuf>,
    pub time: Option<Duration>,
    pub runs: Option<u64>,
    pub jobs: usize,
    pub seed: u64,
    pub logic: Option<String>,
    pub focus: Vec<String>,
    pub tier: Tier,
    pub feedback: bool,
    pub mode: Mode,
    pub limits: Limits,
}

impl Plan {
    fn context<'a>(&'a self, profile: &'a Profile) -> Context<'a> {
        Context { profile, logic: self.logic.as_deref(), tier: self.tier }
    }
}

pub struct Campaign<F: Family> {
    plan: Plan,
    lineup: Lineup<F>,
    directory: Directory,
    focus: Option<Arc<focus::Focus>>,
    /// The key of the journals.
    build: String,
    seeds: Vec<seeds::Seed>,
    /// The corpus as this run found it.
    entries: Vec<String>,
}

pub struct Summary {
    pub stats: Stats,
    pub findings: Vec<Finding>,
    /// Those of the findings that this run met.
    pub met: Vec<Finding>,
}

impl<F: Family> Campaign<F> {
    /// An error is the user's to mend: a logic, seed path or directory that will not do.
    pub fn prepare(plan: Plan, mut lineup: Lineup<F>) -> Result<Campaign<F>> {
        let focus = (!plan.focus.is_empty()).then(|| focus::Focus::new(&plan.focus, &mut lineup.target)).transpose()?;
        let target = &lineup.target;
        if let Some(logic) = &plan.logic {
            F::check_logic(logic, &target.profile).map_err(|reason| anyhow!("--logic {logic}: {reason}"))?;
        }
        let seeds = seeds::find::<F>(&plan.seeds, &plan.context(&target.profile))?;
        let directory = Directory::claim(&plan.out, &target.name, F::NAME)?;
        // Under a new focus the corpus runs again, to tell which entries come near it.
        let aim = focus.as_ref().map_or(String::new(), |focus| format!("+{:08x}", focus.digest()));
        let build = journal::build_key(target, plan.logic.as_deref()) + &aim;
        let entries = directory::names(&directory.corpus())?;
        Ok(Campaign { plan, lineup, directory, focus: focus.map(Arc::new), build, seeds, entries })
    }

    /// The parts of a focused diff that touch no code of the target.
    pub fn out_of_focus(&self) -> &[String] {
        self.focus.as_ref().map_or(&[], |focus| &focus.ignored)
    }

    /// Calls `show` every second. An error means that the solver could not be tested.
    pub fn run(&self, mut show: impl FnMut(&Stats, &[Finding])) -> Result<Summary> {
        Trial::new(self.lineup.clone(), self.plan.limits, self.plan.mode).self_check()?;
        let mut tally = Tally::new(self)?;
        let (tests_before, findings_before) = (tally.stats.counts.tests, tally.findings.clone());
        let judged_before = tally.stats.counts.judged();
        let supervised = self.supervise(&mut tally, &mut show);
        supervised.and(tally.update())?;
        let Tally { stats, findings, .. } = tally;
        ensure!(stats.counts.tests > tests_before, "the campaign ran no test");
        ensure!(
            stats.counts.judged() > judged_before,
            "every test met a limit or was refused; see --timeout and --work"
        );
        Ok(Summary { stats, met: triage::met(&findings_before, &findings), findings })
    }

    fn supervise(&self, tally: &mut Tally, show: &mut impl FnMut(&Stats, &[Finding])) -> Result<()> {
        let (start, began) = (Instant::now(), tally.began);
        let hire = |index| Ok((index, Instant::now(), Child::fork(|| self.work(index, began))?));
        let mut workers = (0..self.plan.jobs).map(hire).collect::<Result<Vec<_>>>()?;
        let (mut refreshed, mut early_deaths) = (start, 0);
        while !workers.is_empty() && !process::stopping() && self.plan.time.is_none_or(|time| start.elapsed() < time) {
            std::thread::sleep(POLL);
            for (index, hired, mut child) in std::mem::take(&mut workers) {
                match child.ended() {
                    None => workers.push((index, hired, child)),
                    Some(Exit::Status(0)) => {}
                    Some(Exit::Status(_)) => bail!("a worker stopped with the error above"),
                    Some(Exit::Signal(signal)) => {
                        early_deaths = if hired.elapsed() < 2 * REFRESH { early_deaths + 1 } else { 0 };
                        ensure!(early_deaths < EARLY_DEATHS, "workers keep dying of signal {signal}");
                        workers.push(hire(index)?);
                    }
                }
            }
            if refreshed.elapsed() >= REFRESH {
                refreshed = Instant::now();
                tally.update()?;
                show(&tally.stats, &tally.findings);
            }
        }
        workers.iter().for_each(|(.., child)| child.signal(libc::SIGTERM));
        let deadline = Instant::now() + GRACE;
        while Instant::now() < deadline && workers.iter_mut().any(|(.., child)| child.ended().is_none()) {
            std::thread::sleep(POLL);
        }
        Ok(())
    }

    /// A worker's process.
    fn work(&self, index: usize, began: Instant) -> i32 {
        let work = || {
            process::stop_on_signals()?;
            Worker::new(self, index, began)?.run()
        };
        work().map_or_else(
            |error: anyhow::Error| {
                eprintln!("squall: {error:#}");
                3
            },
            |()| 0,
        )
    }
}
