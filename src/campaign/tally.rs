//! Sums the workers' files into `stats.json`.

use super::Campaign;
use super::directory::{Directory, FORMAT};
use super::focus::Focus;
use super::journal::{Reader, Record};
use super::stats::{Counts, Stats};
use crate::base::{Family, write_atomic};
use crate::triage::{self, Finding};
use anyhow::Result;
use std::collections::HashSet;
use std::sync::Arc;
use std::time::{Duration, Instant};

pub struct Tally {
    pub stats: Stats,
    pub findings: Vec<Finding>,
    /// When the campaign would have begun, had it never paused.
    pub began: Instant,
    directory: Directory,
    journals: Reader,
    reached: Vec<bool>,
    /// Runs with different focuses each note an entry.
    entries: HashSet<String>,
    focus: Option<Arc<Focus>>,
}

impl Tally {
    pub fn new<F: Family>(campaign: &Campaign<F>) -> Result<Tally> {
        let Campaign { plan, lineup, directory, build, focus, .. } = campaign;
        let (earlier, target) = (Stats::read(&directory.root).unwrap_or_default(), &lineup.target);
        let edges = target.harness.counters().map_or(0, |counters| counters.len);
        let paused = Duration::try_from_secs_f64(earlier.elapsed_s).unwrap_or_default();
        focus.iter().filter(|_| earlier.build_key == *build).for_each(|focus| focus.resume(&earlier.focus));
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
            edges_total: edges as u64,
            history: earlier.history,
            ..Stats::default()
        };
        let began = Instant::now().checked_sub(paused).unwrap_or_else(Instant::now);
        let (directory, journals) = (directory.clone(), Reader::new(directory, build, None));
        let (reached, entries, focus) = (vec![false; edges], HashSet::new(), focus.clone());
        let mut tally = Tally { stats, findings: Vec::new(), began, directory, journals, reached, entries, focus };
        tally.update()?;
        Ok(tally)
    }

    pub fn update(&mut self) -> Result<()> {
        let stats = &mut self.stats;
        self.journals.read(|record| {
            stats.edges += record.mark(&mut self.reached);
            if let Record::Kept { name, .. } = record {
                self.entries.insert(name);
            }
            Ok(())
        })?;
        stats.corpus = self.entries.len() as u64;
        stats.focus = self.focus.as_ref().map_or(Vec::new(), |focus| focus.progress(&self.reached));
        self.findings = triage::list(&self.directory.root)?;
        stats.findings = self.findings.len() as u64;
        stats.counts = Counts::gather(&self.directory)?;
        stats.seeds_skipped = stats.counts.skipped.len() as u64;
        stats.elapsed_s = self.began.elapsed().as_secs_f64();
        stats.sample();
        write_atomic(&self.directory.root.join(Stats::FILE), serde_json::to_string_pretty(stats)? + "\n")
    }
}
