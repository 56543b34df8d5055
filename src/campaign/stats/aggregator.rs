//! Sums the workers' files into a campaign's figures. Every node does so, and so each of them knows the figures of all.

use super::{Stats, workers};
use crate::campaign::store::journal::{Reader, Record};
use crate::campaign::store::{Directory, name_hash};
use crate::triage::{BaselineStatus, Finding, Store};
use anyhow::Result;
use rustc_hash::FxHashSet;

/// An edge's number has 29 bits, so a larger total in `stats.json` is wrong and must not size an allocation.
const MAX_EDGES: u64 = 1 << 29;

pub struct Aggregator {
    pub stats: Stats,
    pub findings: Vec<Finding>,
    /// For each edge, whether some test has reached it.
    pub reached: Vec<bool>,
    reached_by_judged: Vec<bool>,
    /// The hashes of the corpus entries' names.
    entries: FxHashSet<u64>,
    directory: Directory,
    store: Store,
    journals: Reader,
}

/// A directory's figures and findings as they are now, which `stats.json` may trail.
pub fn snapshot(directory: &Directory) -> Result<(Stats, Vec<Finding>)> {
    let stats = Stats::read_or_restore(directory)?;
    // An archive of a campaign may leave the workers' files and the corpus out.
    if !directory.workers().exists() {
        return Ok((stats, Store::at(&directory.root).list()?));
    }
    let mut aggregator = Aggregator::new(directory, stats, &[]);
    aggregator.update()?;
    aggregator.stats.corpus = directory.entries().map_or(0, |names| names.len() as u64);
    Ok((aggregator.stats, aggregator.findings))
}

impl Aggregator {
    /// `stats` describes the run, and `entries` are the names in the corpus. `update` fills in the figures.
    pub fn new(directory: &Directory, stats: Stats, entries: &[String]) -> Aggregator {
        let edges = stats.edges_total.min(MAX_EDGES) as usize;
        Aggregator {
            findings: Vec::new(),
            reached: vec![false; edges],
            reached_by_judged: vec![false; edges],
            entries: entries.iter().map(|name| name_hash(name)).collect(),
            directory: directory.clone(),
            store: Store::at(&directory.root),
            journals: Reader::new(directory, &stats.build_key, None),
            stats: Stats {
                edges: 0,
                judged_edges: 0,
                ..stats
            },
        }
    }

    /// Reads what the workers have written since the last call.
    pub fn update(&mut self) -> Result<()> {
        let stats = &mut self.stats;
        self.journals.read(|record| {
            stats.edges += record.mark(&mut self.reached);
            if record.is_judged() {
                stats.judged_edges += record.mark(&mut self.reached_by_judged);
            }
            if let Record::Kept(entry) = record {
                self.entries.insert(name_hash(&entry.name));
            }
            Ok(())
        })?;
        stats.corpus = self.entries.len() as u64;
        self.findings = self.store.list()?;
        stats.findings = self.findings.len() as u64;
        stats.baseline = None;
        for novelty in self.findings.iter().filter_map(Finding::novelty) {
            let counts = stats.baseline.get_or_insert_default();
            match novelty {
                BaselineStatus::New => counts.new += 1,
                BaselineStatus::Old => counts.old += 1,
                BaselineStatus::Undecided => counts.undecided += 1,
            }
        }
        let totals = workers::totals(&self.directory)?;
        stats.counts = totals.counts;
        stats.nodes = totals.nodes;
        stats.jobs = stats
            .jobs
            .max(stats.nodes.values().map(|node| node.jobs).sum());
        stats.seeds_skipped = stats.counts.skipped.len() as u64;
        Ok(())
    }

    /// Writes `stats.json` for a campaign that has run for this many seconds.
    pub fn write(&mut self, elapsed_s: f64) -> Result<()> {
        self.stats.elapsed_s = elapsed_s;
        self.stats.sample();
        self.stats.write(&self.directory)
    }
}
