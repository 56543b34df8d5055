//! `perf.json`: all that a search resumes from, and that its report shows.

use super::bandit::{Bandit, Rank};
use super::scale::Scale;
use super::strategy::Strategy;
use crate::base::write_atomic;
use crate::smt::generate::trees::Shape;
use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use std::path::Path;

const FILE: &str = "perf.json";
const FORMAT: u32 = 1;
/// The margin is that of so many inputs, and the cactus plot has up to `KEPT`.
pub const SUITE: usize = 10;
const KEPT: usize = 100;

/// Scores are comparable only while all of this stays the same.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Comparison {
    /// The target first.
    pub solvers: Vec<String>,
    pub strategy: Strategy,
    pub shape: Shape,
    pub scale: Scale,
}

/// The best input of one search.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Scored {
    /// In `corpus/`.
    pub file: String,
    pub margin: f64,
    /// The PAR-2 score of each solver.
    pub costs: Vec<f64>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Record {
    pub format: u32,
    #[serde(flatten)]
    pub comparison: Comparison,
    pub warning: Option<String>,
    pub elapsed_s: f64,
    pub tests: u64,
    /// Tests that have no score: a solver failed or gave up, or a reference found no answer.
    pub unscored: u64,
    /// The sum over the first `SUITE` inputs.
    pub margin: f64,
    /// The widest margin first.
    pub inputs: Vec<Scored>,
    /// Seconds, and the margin by then.
    pub history: Vec<(f64, f64)>,
    pub ranking: Vec<Rank>,
    /// The text of inputs that seemed slow, and have yet to be confirmed and reduced.
    pub unconfirmed: Vec<String>,
    /// Those of them that a worker has.
    #[serde(skip)]
    pub(super) taken: Vec<String>,
    #[serde(skip)]
    pub(super) bandit: Bandit,
}

impl Record {
    pub(super) fn new(comparison: Comparison) -> Record {
        let (warning, elapsed_s, tests, unscored, margin, inputs, history, ranking, bandit) =
            Default::default();
        Record {
            unconfirmed: Vec::new(),
            taken: Vec::new(),
            format: FORMAT,
            comparison,
            warning,
            elapsed_s,
            tests,
            unscored,
            margin,
            inputs,
            history,
            ranking,
            bandit,
        }
    }

    /// `None` if `dir` holds no such search.
    pub fn read(dir: &Path) -> Result<Option<Record>> {
        let path = dir.join(FILE);
        let read = || {
            let json: serde_json::Value = serde_json::from_slice(&std::fs::read(&path)?)?;
            ensure!(
                json["format"].as_u64() <= Some(FORMAT.into()),
                "it is from a newer Squall than this"
            );
            let record: Record = serde_json::from_value(json)?;
            let count = record.comparison.solvers.len();
            ensure!(
                record.inputs.iter().all(|input| input.costs.len() == count),
                "an input lacks a solver's cost"
            );
            let bandit = Bandit(
                record
                    .ranking
                    .iter()
                    .map(|rank| (rank.construct.clone(), rank.arm))
                    .collect(),
            );
            Ok(Record { bandit, ..record })
        };
        path.exists()
            .then(read)
            .transpose()
            .with_context(|| path.display().to_string())
    }

    pub(super) fn take_unconfirmed(&mut self) -> Option<String> {
        let text = self
            .unconfirmed
            .iter()
            .find(|text| !self.taken.contains(text))?
            .clone();
        self.taken.push(text.clone());
        Some(text)
    }

    pub(super) fn write(&mut self, dir: &Path) -> Result<()> {
        self.ranking = self.bandit.ranking();
        write_atomic(&dir.join(FILE), serde_json::to_string_pretty(self)? + "\n")
    }

    /// Puts a search's best input in place of its last one. Gives the files that are no longer listed.
    pub(super) fn enter(&mut self, input: Scored, last: Option<&str>, at: f64) -> Vec<String> {
        let (stale, kept) = self
            .inputs
            .drain(..)
            .partition(|old| old.file == input.file || Some(&*old.file) == last);
        let mut gone: Vec<Scored> = stale;
        self.inputs = kept;
        self.inputs.insert(
            self.inputs
                .partition_point(|other| other.margin >= input.margin),
            input,
        );
        gone.extend(self.inputs.drain(self.inputs.len().min(KEPT)..));
        let margin = self
            .inputs
            .iter()
            .take(SUITE)
            .map(|input| input.margin)
            .sum();
        if std::mem::replace(&mut self.margin, margin) != margin {
            self.history.push((at, margin));
        }
        gone.into_iter()
            .map(|old| old.file)
            .filter(|file| self.inputs.iter().all(|input| input.file != *file))
            .collect()
    }
}
