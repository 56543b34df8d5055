//! Sums the workers' files into `stats.json`. Every node does, so any of them gives the figures of all.

use super::Campaign;
use super::directory::{Directory, FORMAT, digest};
use super::focus::Focus;
use super::journal::{Reader, Record};
use super::ledger;
use super::stats::Stats;
use crate::base::{Family, names, write_atomic};
use crate::triage::{Finding, Store};
use anyhow::Result;
use rustc_hash::FxHashSet;
use std::sync::Arc;
use std::time::{Duration, Instant};

pub struct Tally {
    pub stats: Stats,
    pub findings: Vec<Finding>,
    /// When the campaign would have begun, had it never paused.
    pub began: Instant,
    directory: Directory,
    store: Store,
    journals: Reader,
    reached: Vec<bool>,
    reached_by_judged: Vec<bool>,
    entries: FxHashSet<u64>,
    focus: Option<Arc<Focus>>,
}

impl Tally {
    pub fn new<F: Family>(campaign: &Campaign<F>) -> Result<Tally> {
        let Campaign {
            plan,
            solvers,
            directory,
            build,
            focus,
            entries,
            ..
        } = campaign;
        let (earlier, target) = (
            Stats::read(&directory.root).unwrap_or_default(),
            &solvers.target,
        );
        focus
            .iter()
            .filter(|_| earlier.build_key == *build)
            .for_each(|focus| focus.resume(&earlier.focus));
        let stats = Stats {
            format: FORMAT,
            target: target.name.clone(),
            version: target.profile.version.clone(),
            build: target.profile.build.clone(),
            build_key: build.clone(),
            logic: plan.logic.clone(),
            seed: plan.seed,
            jobs: plan.jobs,
            feedback: plan.feedback,
            edges_total: target.counters().map_or(0, |counters| counters.len as u64),
            elapsed_s: earlier.elapsed_s,
            history: earlier.history,
            ..Stats::default()
        };
        let mut tally = Tally {
            focus: focus.clone(),
            ..Tally::from(directory, stats, entries)
        };
        tally.update()?;
        Ok(tally)
    }

    /// The figures and findings of a directory as they are now, which `stats.json` may trail. Writes nothing.
    pub fn current(directory: &Directory) -> Result<(Stats, Vec<Finding>)> {
        let mut tally = Tally::from(directory, Stats::read(&directory.root)?, &[]);
        // An archive of a campaign may leave its bulk out.
        if !directory.workers().exists() {
            return Ok((tally.stats, tally.store.list()?));
        }
        tally.count()?;
        tally.stats.corpus = names(&directory.corpus()).map_or(0, |names| names.len() as u64);
        Ok((tally.stats, tally.findings))
    }

    fn from(directory: &Directory, stats: Stats, entries: &[String]) -> Tally {
        let paused = Duration::try_from_secs_f64(stats.elapsed_s).unwrap_or_default();
        Tally {
            findings: Vec::new(),
            began: Instant::now()
                .checked_sub(paused)
                .unwrap_or_else(Instant::now),
            directory: directory.clone(),
            store: Store::at(&directory.root),
            journals: Reader::new(directory, &stats.build_key, None),
            // An edge's number has 29 bits.
            reached: vec![false; stats.edges_total.min(1 << 29) as usize],
            reached_by_judged: vec![false; stats.edges_total.min(1 << 29) as usize],
            entries: entries.iter().map(|name| digest(name)).collect(),
            focus: None,
            stats: Stats {
                edges: 0,
                judged_edges: 0,
                ..stats
            },
        }
    }

    pub fn update(&mut self) -> Result<()> {
        self.count()?;
        let stats = &mut self.stats;
        stats.focus = self
            .focus
            .as_ref()
            .map_or(Vec::new(), |focus| focus.progress(&self.reached));
        stats.elapsed_s = self.began.elapsed().as_secs_f64();
        stats.sample();
        write_atomic(
            &self.directory.root.join(Stats::FILE),
            serde_json::to_string_pretty(stats)? + "\n",
        )
    }

    fn count(&mut self) -> Result<()> {
        let stats = &mut self.stats;
        self.journals.read(|record| {
            stats.edges += record.mark(&mut self.reached);
            if record.is_judged() {
                stats.judged_edges += record.mark(&mut self.reached_by_judged);
            }
            if let Record::Kept { name, .. } = record {
                self.entries.insert(digest(&name));
            }
            Ok(())
        })?;
        stats.corpus = self.entries.len() as u64;
        self.findings = self.store.list()?;
        stats.findings = self.findings.len() as u64;
        (stats.counts, stats.nodes) = ledger::gather(&self.directory)?;
        stats.jobs = stats
            .jobs
            .max(stats.nodes.values().map(|node| node.jobs).sum());
        stats.seeds_skipped = stats.counts.skipped.len() as u64;
        Ok(())
    }
}
