//! Coverage-guided campaigns. The user's process starts the workers, replaces any that dies, and sums their counts.

pub mod cluster;
pub mod corpus;
mod coverage;
mod directory;

mod engine;
mod files;
mod filing;
mod focus;
mod journal;
mod lanes;
mod ledger;
mod pace;
mod plan;
mod post;
mod retry;
mod rota;
mod schedule;
mod seeds;
mod sources;
mod stage;
mod stats;
mod steady;
mod tally;
#[cfg(test)]
mod tests;
mod tidy;
mod worker;

pub use directory::Directory;
pub use files::{FileCoverage, coverage_by_file};
pub use focus::Progress;
pub use ledger::{Node, now};
pub use plan::{Part, Plan};
pub use seeds::has_extension;
pub use stats::Stats;
pub use tally::Tally;

use crate::base::{Family, Lock, TestKind, names};
use crate::runner::process::{self, Child, Exit};
use crate::triage::{self, Finding};
use crate::trial::{Solvers, Trial};
use anyhow::{Result, anyhow, bail, ensure};
use pace::Pace;
use post::Post;
use std::io::Write;
use std::sync::Arc;
use std::time::{Duration, Instant};
use worker::Worker;

const POLL: Duration = Duration::from_millis(20);
const REFRESH: Duration = Duration::from_secs(1);
/// How long workers get to write their last counts.
const GRACE: Duration = Duration::from_millis(1000);
/// A campaign ends when a worker has been killed this often in its first seconds.
const EARLY_DEATHS: u32 = 10;
/// The exit status of a worker that a signal stopped.
const DISMISSED: i32 = 4;

pub struct Campaign<F: Family> {
    plan: Plan,
    solvers: Solvers<F>,
    directory: Directory,
    focus: Option<Arc<focus::Focus>>,
    /// The key of the journals.
    build: String,
    seeds: Vec<seeds::Seed>,
    /// The corpus as this run found it.
    entries: Vec<String>,
    /// What the user should hear of before it starts.
    pub warnings: Vec<String>,
    _presence: Lock,
}

pub struct Summary {
    pub stats: Stats,
    pub findings: Vec<Finding>,
    /// Those of the findings that this run met.
    pub met: Vec<Finding>,
}

impl<F: Family> Campaign<F> {
    /// An error is the user's to mend: a logic, seed path or directory that will not do.
    pub fn prepare(plan: Plan, mut solvers: Solvers<F>) -> Result<Campaign<F>> {
        let focus = (!plan.focus.is_empty())
            .then(|| focus::Focus::new(&plan.focus, &mut solvers.target))
            .transpose()?;
        let target = &solvers.target;
        if let Some(logic) = &plan.logic {
            F::check_logic(logic, &target.profile)
                .map_err(|reason| anyhow!("--logic {logic}: {reason}"))?;
        }
        plan.check_sources::<F>()?;
        let mut seeds = seeds::find::<F>(&plan.seeds, &plan.context(&target.profile))?;
        if !plan.mutates::<F>() {
            seeds.clear();
        }
        let directory = Directory::claim(&plan.out, &target.name, F::NAME)?;
        let ignored = focus.iter().flat_map(|focus| &focus.ignored);
        let mut warnings = Vec::from_iter(
            ignored.map(|part| format!("{part} touches no code of {}", target.name)),
        );
        if let Some(_alone) = directory.alone()? {
            let damaged = tidy::tidy(&directory)?;
            warnings.extend(
                damaged
                    .iter()
                    .map(|id| format!("finding {id} is damaged, and is now in aside/damaged")),
            );
        }
        let _presence = directory.enter()?;
        // Under a new focus the corpus runs again, to tell which entries come near it; with `--plain`, without its options.
        let aim = focus
            .as_ref()
            .map_or(String::new(), |focus| format!("+{:08x}", focus.digest()));
        let build = journal::build_key(target, plan.logic.as_deref())
            + &aim
            + if plan.kind == TestKind::Plain {
                "+plain"
            } else {
                ""
            };
        let entries = names(&directory.corpus())?;
        Ok(Campaign {
            plan,
            solvers,
            directory,
            focus: focus.map(Arc::new),
            build,
            seeds,
            entries,
            warnings,
            _presence,
        })
    }

    /// Calls `show` about every second. An error means that the solver could not be tested.
    pub fn run(&self, mut show: impl FnMut(&Stats, &[Finding])) -> Result<Summary> {
        Trial::new(self.solvers.clone(), self.plan.limits, self.plan.mode).self_check()?;
        let mut tally = Tally::new(self)?;
        let (counts_before, findings_before) = (tally.stats.counts.clone(), tally.findings.clone());
        let supervised = self.supervise(&mut tally, &mut show);
        supervised.and(tally.update())?;
        let Tally {
            stats, findings, ..
        } = tally;
        stats.counts.check_since(&counts_before)?;
        Ok(Summary {
            stats,
            met: triage::met(&findings_before, &findings),
            findings,
        })
    }

    fn supervise(
        &self,
        tally: &mut Tally,
        show: &mut impl FnMut(&Stats, &[Finding]),
    ) -> Result<()> {
        let (start, began) = (Instant::now(), tally.began);
        let hire = |post: Post| Ok((Child::fork(|| self.work(&post, began))?, post));
        let replace = |post: Post| hire(post.successor(&self.plan, &self.directory));
        let posts =
            (0..self.plan.jobs).map(|index| Post::new(&self.plan, index, tally.stats.counts.tests));
        let mut workers = posts.map(hire).collect::<Result<Vec<_>>>()?;
        let (mut refresh, mut early_deaths) = (Pace::every(REFRESH), 0);
        while !workers.is_empty()
            && !process::stopping()
            && self.plan.time.is_none_or(|time| start.elapsed() < time)
        {
            std::thread::sleep(POLL);
            for (mut child, post) in std::mem::take(&mut workers) {
                match child.ended() {
                    None => workers.push((child, post)),
                    // A worker that alone was asked to stop has not done its part.
                    Some(Exit::Status(DISMISSED)) if !process::stopping() => {
                        workers.push(replace(post)?)
                    }
                    Some(Exit::Status(0 | DISMISSED)) => {}
                    Some(Exit::Status(_)) => bail!("a worker stopped with the error above"),
                    Some(Exit::Signal(signal)) => {
                        early_deaths = if post.hired.elapsed() < 2 * REFRESH {
                            early_deaths + 1
                        } else {
                            0
                        };
                        ensure!(
                            early_deaths < EARLY_DEATHS,
                            "workers keep dying of signal {signal}"
                        );
                        workers.push(replace(post)?);
                    }
                }
            }
            if refresh.due() {
                let start = Instant::now();
                tally.update()?;
                refresh.done(start);
                show(&tally.stats, &tally.findings);
            }
        }
        workers
            .iter()
            .for_each(|(child, _)| child.signal(libc::SIGTERM));
        let deadline = Instant::now() + GRACE;
        while Instant::now() < deadline
            && workers.iter_mut().any(|(child, _)| child.ended().is_none())
        {
            std::thread::sleep(POLL);
        }
        Ok(())
    }

    /// A worker's process.
    fn work(&self, post: &Post, began: Instant) -> i32 {
        let work = || {
            process::stop_on_signals()?;
            Worker::new(self, post, began)?.run()
        };
        work().map_or_else(
            |error: anyhow::Error| {
                // The log may be on the disk that is full.
                let _ = writeln!(std::io::stderr(), "squall: {error:#}");
                3
            },
            |()| if process::stopping() { DISMISSED } else { 0 },
        )
    }
}
