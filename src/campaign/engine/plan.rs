//! Holds what the user asked of a campaign.

use crate::base::{Context, Family, Limits, Profile, TestKind, Tier};
use crate::runner::Mode;
use crate::triage::KnownFindings;
use anyhow::{Result, ensure};
use std::path::PathBuf;
use std::time::Duration;

/// The settings from the command line.
#[derive(Clone, Debug)]
pub struct Plan {
    pub out: PathBuf,
    /// The seed files and folders.
    pub seed_paths: Vec<PathBuf>,
    pub time: Option<Duration>,
    pub runs: Option<u64>,
    pub jobs: usize,
    pub shard: Shard,
    pub random_seed: u64,
    /// Whether the user chose the random seed.
    pub random_seed_given: bool,
    pub logic: Option<String>,
    pub focus: Vec<String>,
    /// The generators and mutators to use; empty for all.
    pub only: Vec<String>,
    /// The highest tier of solver options to draw.
    pub tier: Tier,
    /// The most that a test may use: text only, options and API calls too, or inspections too.
    pub kind: TestKind,
    /// Whether coverage steers the campaign.
    pub feedback: bool,
    pub mode: Mode,
    /// The limits of most tests.
    pub limits: Limits,
    /// The upper bound for tests that get higher limits.
    pub max_limits: Limits,
    /// The accepted findings.
    pub known: KnownFindings,
    /// Whether the run stops once any other finding is reduced and has its reproducer.
    pub fail_fast: bool,
}

/// This run's place among those that share the directory. They split the seeds, and draw different tests.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Shard {
    /// The number of this run, from 0.
    pub index: usize,
    /// How many runs share the directory.
    pub of: usize,
}

impl Shard {
    pub const WHOLE: Shard = Shard { index: 0, of: 1 };
}

impl Plan {
    pub(in crate::campaign) fn context<'a>(&'a self, profile: &'a Profile) -> Context<'a> {
        Context::new(profile, self.logic.as_deref(), self.tier)
    }

    /// Whether the campaign must repeat exactly, so that none of its choices may go by the clock.
    pub fn is_deterministic(&self) -> bool {
        self.random_seed_given && self.runs.is_some() && self.jobs == 1
    }

    /// Whether worker `index` is to run seed or entry number `item`.
    pub(super) fn assigns(&self, item: usize, index: usize) -> bool {
        item % self.shard.of == self.shard.index && item / self.shard.of % self.jobs == index
    }

    /// The weight that each generator, and then each mutator, starts with.
    pub(super) fn source_weights<F: Family>(&self) -> Vec<f64> {
        let weight_of = |(name, weight)| match self.only.is_empty() {
            true => weight,
            false => f64::from(
                self.only
                    .iter()
                    .any(|wanted| F::current_source_name(wanted) == name),
            ),
        };
        F::sources().map(weight_of).collect()
    }

    /// Whether any mutator may run. Seeds are of no use otherwise.
    pub(super) fn uses_mutators<F: Family>(&self) -> bool {
        self.source_weights::<F>()[F::GENERATORS.len()..]
            .iter()
            .any(|&weight| weight > 0.0)
    }

    pub(super) fn check_source_names<F: Family>(&self) -> Result<()> {
        for wanted in &self.only {
            let known = F::sources().any(|(name, _)| name == F::current_source_name(wanted));
            ensure!(
                known,
                "--only {wanted}: `squall gen list` has no such {} generator or mutator{}",
                F::NAME,
                crate::base::did_you_mean(wanted, F::sources().map(|(name, _)| name))
            );
        }
        Ok(())
    }
}

#[cfg(test)]
impl Plan {
    /// A deterministic campaign of `runs` tests, without solver options.
    pub fn for_test(out: &std::path::Path, runs: u64) -> Plan {
        Plan {
            out: out.into(),
            seed_paths: Vec::new(),
            time: None,
            runs: Some(runs),
            jobs: 1,
            shard: Shard::WHOLE,
            random_seed: 1,
            random_seed_given: true,
            logic: None,
            focus: Vec::new(),
            only: Vec::new(),
            tier: Tier::None,
            kind: TestKind::Inspection,
            feedback: true,
            mode: Mode::InProcess,
            limits: crate::testing::LIMITS,
            max_limits: crate::testing::LIMITS,
            known: KnownFindings::default(),
            fail_fast: false,
        }
    }
}
