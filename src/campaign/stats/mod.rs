//! Counts what a campaign does. Each worker writes its `Counts` to a file of its own, and the `Aggregator` sums those
//! files and the journals into `stats.json`.

mod aggregator;
mod by_file;
mod counts;
pub mod workers;

pub use aggregator::{Aggregator, snapshot};
pub use by_file::{FileCoverage, coverage_by_file};
pub use counts::Counts;
pub use workers::{Node, now};

use super::store::{Directory, FORMAT, journal};
use crate::base::{reread_if_stale, write_atomic};
use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::path::Path;

/// A copy of `stats.json` in `workers/`, from the start or the end of the latest run.
const BACKUP: &str = "stats.backup";

/// The contents of `stats.json`. Its figures cover every run in the directory.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Stats {
    pub format: u32,
    pub target: String,
    pub version: String,
    pub build: String,
    /// The key in the names of the latest run's journals.
    pub build_key: String,
    pub logic: Option<String>,
    /// The latest run's `--seed`.
    pub seed: u64,
    pub jobs: usize,
    pub feedback: bool,
    pub elapsed_s: f64,
    pub edges: u64,
    /// The edges that a judged test reached.
    pub judged_edges: u64,
    /// The edges that the target has; 0 if it is not instrumented.
    pub edges_total: u64,
    pub corpus: u64,
    pub findings: u64,
    /// How the findings compare with a `--baseline`, if any of them has been compared.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub baseline: Option<BaselineCounts>,
    pub seeds_skipped: u64,
    pub focus: Vec<Progress>,
    /// Each machine or array task that has run since the directory was last idle.
    pub nodes: BTreeMap<String, Node>,
    #[serde(flatten)]
    pub counts: Counts,
    pub history: Vec<Sample>,
}

/// How many findings have each mark from `--baseline`.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct BaselineCounts {
    pub new: u64,
    pub old: u64,
    pub undecided: u64,
}

/// How much of one `--focus` file has run.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Progress {
    pub file: String,
    pub edges: u64,
    pub edges_total: u64,
    /// The focused lines that some test ran.
    pub reached: Vec<u32>,
    /// Those of the reached lines that no judged test ran, so that a wrong result from them would have gone unseen.
    pub unjudged: Vec<u32>,
    /// The focused lines that have code, but that nothing ran.
    pub never: Vec<u32>,
}

/// One point of a campaign's history.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Sample {
    pub elapsed_s: f64,
    pub edges: u64,
    pub tests: u64,
}

impl Stats {
    pub const FILE: &str = "stats.json";

    pub fn read(root: &Path) -> Result<Stats> {
        Self::read_file(&root.join(Stats::FILE))
    }

    fn read_file(path: &Path) -> Result<Stats> {
        let read = || -> Result<Stats> {
            Ok(serde_json::from_slice(&reread_if_stale(|| {
                std::fs::read(path)
            })?)?)
        };
        read().with_context(|| path.display().to_string())
    }

    /// Like `read`, but a damaged file is set aside and replaced by its backup. The figures do not suffer, since they
    /// are summed from the workers' files.
    pub fn read_or_restore(directory: &Directory) -> Result<Stats> {
        let error = match Self::read(&directory.root) {
            Err(error) if error.is::<serde_json::Error>() => error,
            read => return read,
        };
        let path = directory.root.join(Stats::FILE);
        directory.set_aside_damaged(&path, error.root_cause());
        let restored = Self::read_file(&directory.workers().join(BACKUP)).unwrap_or_else(|_| {
            let latest_build = journal::builds(directory)
                .unwrap_or_default()
                .into_iter()
                .next();
            Stats {
                format: FORMAT,
                target: directory.manifest.target.clone(),
                build_key: latest_build.map(|build| build.key).unwrap_or_default(),
                ..Stats::default()
            }
        });
        // If the file is still there, the directory is read-only or another process has restored it.
        if !path.exists() {
            restored.write(directory)?;
        }
        Ok(restored)
    }

    pub fn write(&self, directory: &Directory) -> Result<()> {
        write_atomic(
            &directory.root.join(Stats::FILE),
            serde_json::to_string_pretty(self)? + "\n",
        )
    }

    pub fn write_backup(&self, directory: &Directory) -> Result<()> {
        write_atomic(&directory.workers().join(BACKUP), serde_json::to_vec(self)?)
    }

    /// Adds a point to the history if one is due. The gaps grow with the campaign, so that days of points stay few.
    fn sample(&mut self) {
        let last = self
            .history
            .last()
            .map_or(f64::MIN, |sample| sample.elapsed_s);
        if self.elapsed_s - last >= (self.elapsed_s / 100.0).max(0.9) {
            self.history.push(Sample {
                elapsed_s: self.elapsed_s,
                edges: self.edges,
                tests: self.counts.tests,
            });
        }
    }
}
