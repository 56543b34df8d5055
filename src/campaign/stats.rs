//! What a campaign counts: each worker's `Counts`, and their sum in `stats.json`.

use super::ledger::Node;
use crate::base::{Answer, Family, reread_if_stale};
use crate::runner::End;
use crate::trial::Outcome;
use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::path::Path;

/// Distinct messages that a worker keeps of one sort.
const MESSAGES: usize = 20;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Counts {
    pub tests: u64,
    /// Answers that went before the judge; limits are not among them.
    pub checks: u64,
    pub answers: Answers,
    /// `sat` and `unsat` answers that nothing confirmed or refuted.
    pub unchecked: u64,
    /// Judged replies other than answers.
    pub other_judgements: u64,
    pub failures: u64,
    /// Tests in which the solver refused a call.
    pub rejected: u64,
    pub timeouts: u64,
    pub memory_outs: u64,
    pub seeds_used: u64,
    /// Each seed or corpus entry that was of no use, and why.
    pub skipped: BTreeMap<String, String>,
    /// What the solver said when it refused, and how often.
    pub rejections: BTreeMap<String, u64>,
    /// Squall's own faults, each of which cost a test.
    pub internal_errors: BTreeMap<String, u64>,
    pub time: Time,
    /// By generator or mutator.
    pub sources: BTreeMap<String, Yield>,
}

libafl_bolts::impl_serdeany!(Counts);

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Answers {
    pub sat: u64,
    pub unsat: u64,
    pub unknown: u64,
    pub limit: u64,
}

/// Wall clock, summed over the workers.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Time {
    pub total_s: f64,
    /// Making, running and judging the tests that are no inspection.
    pub judged_s: f64,
    /// The part of `judged_s` in plain tests.
    pub plain_s: f64,
    pub target_s: f64,
    /// The part of `target_s` in tests that met a limit.
    pub limited_s: f64,
    pub reference_s: f64,
    /// Confirming and reducing findings.
    pub triage_s: f64,
    /// Writing counts, and reading what other workers have kept.
    pub sharing_s: f64,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Yield {
    pub tests: u64,
    /// Tests that entered the corpus.
    pub kept: u64,
    pub new_edges: u64,
    pub failures: u64,
    /// Tests that met a limit.
    pub limited: u64,
    pub time_s: f64,
}

impl Counts {
    pub fn count<F: Family>(&mut self, outcome: &Outcome<F>) {
        self.tests += 1;
        for check in &outcome.verdict.checks {
            *match check.answer {
                Answer::Sat => &mut self.answers.sat,
                Answer::Unsat => &mut self.answers.unsat,
                Answer::Unknown => &mut self.answers.unknown,
                Answer::Limit => &mut self.answers.limit,
            } += 1;
            self.checks += u64::from(check.answer != Answer::Limit);
            self.unchecked += u64::from(
                matches!(check.answer, Answer::Sat | Answer::Unsat) && check.evidence.is_none(),
            );
        }
        self.other_judgements += u64::from(outcome.verdict.others);
        self.failures += u64::from(outcome.verdict.failure.is_some());
        self.timeouts += u64::from(outcome.end == End::OutOfTime);
        self.memory_outs += u64::from(outcome.end == End::OutOfMemory);
        if let Some(message) = &outcome.verdict.rejected {
            self.rejected += 1;
            tally(&mut self.rejections, message);
        }
        self.time.target_s += outcome.elapsed.as_secs_f64();
        self.time.limited_s += if outcome.limited() {
            outcome.elapsed.as_secs_f64()
        } else {
            0.0
        };
        self.time.reference_s += outcome.reference_elapsed.as_secs_f64();
    }

    /// Refuses a run that tested next to nothing, which would look like a solver without bugs.
    pub fn check_since(&self, before: &Counts) -> Result<()> {
        let gain = |count: fn(&Counts) -> u64| count(self).saturating_sub(count(before));
        let (tests, faults) = (
            gain(|counts| counts.tests),
            gain(|counts| counts.internal_errors.values().sum()),
        );
        ensure!(
            faults <= tests,
            "most tests met a fault in Squall itself; see internal_errors in stats.json"
        );
        ensure!(tests > 0, "the campaign ran no test");
        let judged = gain(|counts| counts.checks + counts.other_judgements + counts.failures);
        ensure!(
            judged > 0,
            "every test met a limit, was refused or gave nothing to judge; see --timeout and --work"
        );
        Ok(())
    }
}

/// Counts a message without its numbers. Past a few distinct ones, the rest go under `other`.
pub fn tally(messages: &mut BTreeMap<String, u64>, message: &str) {
    let line = message.lines().next().unwrap_or_default();
    let key: String = line
        .chars()
        .filter(|c| !c.is_ascii_digit())
        .take(160)
        .collect();
    let room = messages.len() < MESSAGES || messages.contains_key(&key);
    *messages
        .entry(if room { key } else { "other".into() })
        .or_default() += 1;
}

/// `stats.json`. Its figures cover every run in the directory.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Stats {
    pub format: u32,
    pub target: String,
    pub version: String,
    pub build: String,
    pub build_key: String,
    pub logic: Option<String>,
    /// The latest run's `--seed`.
    pub seed: u64,
    pub jobs: usize,
    pub feedback: bool,
    pub elapsed_s: f64,
    pub edges: u64,
    /// Those of them that a judged test reached.
    pub judged_edges: u64,
    /// 0 if the target is not instrumented.
    pub edges_total: u64,
    pub corpus: u64,
    pub findings: u64,
    pub seeds_skipped: u64,
    pub focus: Vec<super::Progress>,
    /// Each machine or array task that has run since the directory was last idle.
    pub nodes: BTreeMap<String, Node>,
    #[serde(flatten)]
    pub counts: Counts,
    pub history: Vec<Sample>,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Sample {
    pub elapsed_s: f64,
    pub edges: u64,
    pub tests: u64,
}

impl Stats {
    pub const FILE: &str = "stats.json";

    pub fn read(root: &Path) -> Result<Stats> {
        let path = root.join(Stats::FILE);
        let read = || -> Result<Stats> {
            Ok(serde_json::from_slice(&reread_if_stale(|| {
                std::fs::read(&path)
            })?)?)
        };
        read().with_context(|| path.display().to_string())
    }

    /// Samples thin out with age, so that days of them stay few.
    pub fn sample(&mut self) {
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
