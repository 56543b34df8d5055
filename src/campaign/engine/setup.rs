//! Checks a plan and gathers what every worker of a run starts from.

use super::Plan;
use super::focus::Focus;
use super::seeds::{self, Seed};
use crate::base::{Context, Family, TestKind};
use crate::campaign::store::seed_log::{self, TriedSeeds};
use crate::campaign::store::{Directory, journal};
use crate::triage::{self, Baseline, Finding};
use crate::trial::Solvers;
use anyhow::{Result, anyhow};
use std::collections::BTreeSet;
use std::sync::Arc;

/// All that is opened and read before the workers start: the plan, with its solvers, directory, focus and seeds.
pub struct Setup<F: Family> {
    pub plan: Plan,
    pub solvers: Solvers<F>,
    /// The `--baseline`, on which the triager replays each failure.
    pub baseline: Option<Baseline<F>>,
    pub directory: Directory,
    pub focus: Option<Arc<Focus>>,
    /// The key in the names of this run's journals.
    pub build_key: String,
    pub(super) seeds: Vec<Seed>,
    /// What earlier runs have left in the directory.
    pub earlier: EarlierRuns,
}

#[derive(Default)]
pub struct EarlierRuns {
    /// The names of the corpus's files.
    pub entries: Vec<String>,
    pub findings: Vec<Finding>,
    pub(super) tried_seeds: TriedSeeds,
}

/// How far a `--fail-fast` run is from its end.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum FailFastState {
    /// The run has met no new finding, or is not to stop at one.
    Searching,
    /// A new finding has yet to be reduced, or to get its reproducer.
    Unfinished,
    /// A new finding is reduced and has its reproducer, so the run stops.
    Finished,
}

impl<F: Family> Setup<F> {
    /// Claims the directory once the plan is known to be sound. An error means bad usage.
    pub fn new(
        plan: Plan,
        mut solvers: Solvers<F>,
        baseline: Option<Baseline<F>>,
    ) -> Result<Setup<F>> {
        let focus = (!plan.focus.is_empty())
            .then(|| Focus::new(&plan.focus, &mut solvers.target))
            .transpose()?;
        let target = &solvers.target;
        if let Some(logic) = &plan.logic {
            F::check_logic(logic, &target.profile)
                .map_err(|reason| anyhow!("--logic {logic}: {reason}"))?;
        }
        plan.check_source_names::<F>()?;
        let mut seeds = seeds::find::<F>(&plan.seed_paths, &plan.context(&target.profile))?;
        if !plan.uses_mutators::<F>() {
            seeds.clear();
        }
        // Another key makes the corpus run again: under a new focus to score its entries, and with `--plain` to see
        // what they reach without their options.
        let mut build_key = journal::build_key(target, plan.logic.as_deref());
        if let Some(focus) = &focus {
            build_key += &format!("+{:08x}", focus.digest());
        }
        if plan.kind == TestKind::Plain {
            build_key += "+plain";
        }
        Ok(Setup {
            directory: Directory::claim(&plan.out, &target.name, F::NAME)?,
            plan,
            solvers,
            baseline,
            focus: focus.map(Arc::new),
            build_key,
            seeds,
            earlier: EarlierRuns::default(),
        })
    }

    /// Reads what the directory holds. The caller must have marked it as in use, so that no housekeeping interferes.
    pub fn read_earlier_runs(&mut self) -> Result<()> {
        self.earlier = EarlierRuns {
            entries: self.directory.entries()?,
            findings: triage::list(&self.directory.root)?,
            tried_seeds: seed_log::read(&self.directory)?,
        };
        Ok(())
    }

    pub(super) fn context(&self) -> Context<'_> {
        self.plan.context(&self.solvers.target.profile)
    }

    /// The operators, options, tactics and calls that a program uses.
    pub(super) fn features(&self, program: &F::Program) -> BTreeSet<String> {
        F::features(program, &self.solvers.target.profile).names
    }

    pub(super) fn focus_features(&self, program: &F::Program) -> BTreeSet<String> {
        F::focus_features(program, &self.solvers.target.profile)
    }

    /// `findings` are all that the directory has now.
    pub fn fail_fast_state(&self, findings: &[Finding]) -> FailFastState {
        if !self.plan.fail_fast {
            return FailFastState::Searching;
        }
        let known = &self.plan.known;
        let met = triage::met(&self.earlier.findings, findings);
        let new = met
            .iter()
            .filter(|finding| known.excuse(finding).is_none() && !finding.stopped_failing);
        let progress = new.map(|finding| match finding.unfinished() {
            true => FailFastState::Unfinished,
            false => FailFastState::Finished,
        });
        progress.max().unwrap_or(FailFastState::Searching)
    }
}
