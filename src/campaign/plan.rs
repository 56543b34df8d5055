//! What the user asked for.

use crate::base::{Context, Family, Limits, Profile, TestKind, Tier};
use crate::runner::Mode;
use anyhow::{Result, ensure};
use std::path::PathBuf;
use std::time::Duration;

#[derive(Clone, Debug)]
pub struct Plan {
    pub out: PathBuf,
    pub seeds: Vec<PathBuf>,
    pub time: Option<Duration>,
    pub runs: Option<u64>,
    pub jobs: usize,
    pub part: Part,
    pub seed: u64,
    /// Whether the user chose the seed.
    pub seeded: bool,
    pub logic: Option<String>,
    pub focus: Vec<String>,
    /// The generators and mutators to use; empty for all.
    pub only: Vec<String>,
    pub tier: Tier,
    /// No test goes beyond it.
    pub kind: TestKind,
    pub feedback: bool,
    pub mode: Mode,
    pub limits: Limits,
    /// The most that the tests with higher limits get.
    pub ceiling: Limits,
}

/// This run's place among those that share the directory. They split the seeds, and draw different tests.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Part {
    /// From 0.
    pub index: usize,
    pub of: usize,
}

impl Part {
    pub const WHOLE: Part = Part { index: 0, of: 1 };
}

impl Plan {
    pub(super) fn context<'a>(&'a self, profile: &'a Profile) -> Context<'a> {
        Context::new(profile, self.logic.as_deref(), self.tier)
    }

    /// Whether nothing that the campaign does may go by the clock.
    pub fn repeats(&self) -> bool {
        self.seeded && self.runs.is_some() && self.jobs == 1
    }

    /// Whether worker `index` is to run seed or entry number `item`.
    pub(super) fn assigns(&self, item: usize, index: usize) -> bool {
        item % self.part.of == self.part.index && item / self.part.of % self.jobs == index
    }

    /// The share of the tests that each generator, then each mutator, starts with.
    pub(super) fn priors<F: Family>(&self) -> Vec<f64> {
        let prior = |(name, weight)| match self.only.is_empty() {
            true => weight,
            false => f64::from(self.only.iter().any(|wanted| wanted == name)),
        };
        F::sources().map(prior).collect()
    }

    /// Seeds are of no use to generators alone.
    pub(super) fn mutates<F: Family>(&self) -> bool {
        self.priors::<F>()[F::GENERATORS.len()..]
            .iter()
            .any(|&prior| prior > 0.0)
    }

    pub(super) fn check_sources<F: Family>(&self) -> Result<()> {
        for wanted in &self.only {
            let known = F::sources().any(|(name, _)| name == wanted);
            ensure!(
                known,
                "--only {wanted}: `squall gen list` has no such {} generator or mutator",
                F::NAME
            );
        }
        Ok(())
    }
}
