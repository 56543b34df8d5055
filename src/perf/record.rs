//! Reads and writes `perf.json`, which holds all that a search resumes from and that its report
//! shows.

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
/// The campaign's margin is the sum over this many of its best inputs.
pub const SUITE_SIZE: usize = 10;
/// How many of the best inputs are kept, for the cactus plot.
const MAX_INPUTS: usize = 100;
/// How many inputs may wait to be confirmed.
const MAX_UNCONFIRMED: usize = 20;

/// Scores are comparable only while all of this stays the same.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Comparison {
    /// The solvers' names, the target first.
    pub solvers: Vec<String>,
    pub strategy: Strategy,
    pub shape: Shape,
    pub scale: Scale,
}

/// The best input of one search.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ScoredInput {
    /// The name of its file in `corpus/`.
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
    /// How many searches found an input that the references solve and the target does not. Unlike `margin`, this has
    /// no upper bound.
    #[serde(default)]
    pub over_limit: u64,
    /// The sum over the first `SUITE_SIZE` inputs.
    pub margin: f64,
    /// The best input of each search, the widest margin first.
    pub inputs: Vec<ScoredInput>,
    /// Pairs of the elapsed seconds and the campaign's margin at that time.
    pub history: Vec<(f64, f64)>,
    pub ranking: Vec<Rank>,
    /// The text of inputs that seemed slow, and have yet to be confirmed and reduced.
    pub unconfirmed: Vec<String>,
    /// The unconfirmed inputs that some worker is busy with.
    #[serde(skip)]
    pub(super) claimed: Vec<String>,
    #[serde(skip)]
    pub(super) bandit: Bandit,
}

impl Record {
    pub(super) fn new(comparison: Comparison) -> Record {
        Record {
            format: FORMAT,
            comparison,
            warning: None,
            elapsed_s: 0.0,
            tests: 0,
            unscored: 0,
            over_limit: 0,
            margin: 0.0,
            inputs: Vec::new(),
            history: Vec::new(),
            ranking: Vec::new(),
            unconfirmed: Vec::new(),
            claimed: Vec::new(),
            bandit: Bandit::default(),
        }
    }

    /// Reads the record in `dir`. Gives `None` if there is none.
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
            let arms = record
                .ranking
                .iter()
                .map(|rank| (rank.construct.clone(), rank.arm));
            let bandit = Bandit {
                arms: arms.collect(),
            };
            Ok(Record { bandit, ..record })
        };
        path.exists()
            .then(read)
            .transpose()
            .with_context(|| path.display().to_string())
    }

    pub(super) fn count_test(&mut self, has_score: bool) {
        self.tests += 1;
        self.unscored += u64::from(!has_score);
    }

    pub(super) fn add_unconfirmed(&mut self, text: String) {
        if self.unconfirmed.len() < MAX_UNCONFIRMED && !self.unconfirmed.contains(&text) {
            self.unconfirmed.push(text);
        }
    }

    pub(super) fn remove_unconfirmed(&mut self, text: &str) {
        self.unconfirmed.retain(|other| other != text);
        self.claimed.retain(|other| other != text);
    }

    /// Gives an unconfirmed input that no other worker has. It stays on record until it is removed.
    pub(super) fn claim_unconfirmed(&mut self) -> Option<String> {
        let text = self
            .unconfirmed
            .iter()
            .find(|text| !self.claimed.contains(text))?
            .clone();
        self.claimed.push(text.clone());
        Some(text)
    }

    pub(super) fn write(&mut self, dir: &Path) -> Result<()> {
        self.ranking = self.bandit.ranking();
        write_atomic(&dir.join(FILE), serde_json::to_string_pretty(self)? + "\n")
    }

    /// Puts a search's best input in place of its previous one. Gives the files that are no longer listed.
    pub(super) fn add_input(
        &mut self,
        input: ScoredInput,
        previous: Option<&str>,
        elapsed_s: f64,
    ) -> Vec<String> {
        let (stale, kept) = self
            .inputs
            .drain(..)
            .partition(|old| old.file == input.file || Some(&*old.file) == previous);
        let mut removed: Vec<ScoredInput> = stale;
        self.inputs = kept;
        self.inputs.insert(
            self.inputs
                .partition_point(|other| other.margin >= input.margin),
            input,
        );
        removed.extend(self.inputs.drain(self.inputs.len().min(MAX_INPUTS)..));
        let margin = self
            .inputs
            .iter()
            .take(SUITE_SIZE)
            .map(|input| input.margin)
            .sum();
        if std::mem::replace(&mut self.margin, margin) != margin {
            self.history.push((elapsed_s, margin));
        }
        removed
            .into_iter()
            .map(|old| old.file)
            .filter(|file| self.inputs.iter().all(|input| input.file != *file))
            .collect()
    }
}
