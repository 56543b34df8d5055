//! Counts what a worker's tests did, and tells from the counts whether a run tested the solver at all.

use crate::base::{Answer, Family};
use crate::runner::End;
use crate::trial::Outcome;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// How many distinct messages a worker counts in one map. Further ones are counted together.
const MAX_MESSAGES: usize = 20;
const OTHER_MESSAGES: &str = "other";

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
    /// Tests that failed.
    pub failures: u64,
    /// Tests in which the solver refused a call.
    pub rejected: u64,
    /// Tests, other than inspections and failures, that were rejected or mostly answered `unknown`.
    pub unanswered: u64,
    /// Those of the unanswered tests that were not rejected.
    pub unanswered_unknown: u64,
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
    /// The counts of each generator and mutator.
    pub sources: BTreeMap<String, SourceCounts>,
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

/// Seconds of wall clock, summed over the workers.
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
pub struct SourceCounts {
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
            count_message(&mut self.rejections, message);
        }
        self.time.target_s += outcome.elapsed.as_secs_f64();
        if outcome.limited() {
            self.time.limited_s += outcome.elapsed.as_secs_f64();
        }
        self.time.reference_s += outcome.reference_elapsed.as_secs_f64();
    }

    /// Counts a test as unanswered if it was. A solver without a work limit meets a limit only by giving up, which is
    /// as good as `unknown`.
    pub fn count_if_unanswered<F: Family>(&mut self, outcome: &Outcome<F>, has_work_limit: bool) {
        let verdict = &outcome.verdict;
        let gave_up = !has_work_limit && outcome.end == End::Finished;
        let answered = |wanted: &[Answer]| {
            verdict
                .checks
                .iter()
                .filter(|check| wanted.contains(&check.answer))
                .count()
        };
        let unknown = answered(&[Answer::Unknown])
            + if gave_up {
                answered(&[Answer::Limit])
            } else {
                0
            };
        let is_rejected = verdict.rejected.is_some();
        if verdict.failure.is_none()
            && (is_rejected || unknown > answered(&[Answer::Sat, Answer::Unsat]))
        {
            self.unanswered += 1;
            self.unanswered_unknown += u64::from(!is_rejected);
        }
    }

    /// Counts a fault in Squall itself, which cost a test from this generator or mutator.
    pub fn count_internal_error(&mut self, source: &str, fault: &str) {
        count_message(&mut self.internal_errors, &format!("{source}: {fault}"));
    }

    /// How many of Squall's own faults happened in this source.
    pub fn internal_errors_in(&self, source: &str) -> u64 {
        let start = format!("{source}: ");
        let errors = self.internal_errors.iter();
        errors
            .filter(|(message, _)| message.starts_with(&start))
            .map(|(_, count)| count)
            .sum()
    }

    /// Moves the counts that earlier runs stored under a former name of a generator or mutator to its present name.
    pub fn rename_sources<F: Family>(&mut self) {
        for (former, present) in F::SOURCE_ALIASES {
            if let Some(earlier) = self.sources.remove(*former) {
                let source = self.sources.entry(present.to_string()).or_default();
                source.tests += earlier.tests;
                source.kept += earlier.kept;
                source.new_edges += earlier.new_edges;
                source.failures += earlier.failures;
                source.limited += earlier.limited;
                source.time_s += earlier.time_s;
            }
        }
    }

    /// Says why a run with these counts tested next to nothing, if so. It must not look like a solver without bugs.
    pub fn why_untested(&self) -> Option<String> {
        if self.internal_errors.values().sum::<u64>() > self.tests {
            Some(
                "most tests met a fault in Squall itself; see internal_errors in stats.json".into(),
            )
        } else if self.tests == 0 {
            Some("the campaign ran no test".into())
        } else if 2 * self.unanswered > self.tests {
            Some(format!(
                "{} of {} tests got no usable answer; most often, {}",
                self.unanswered,
                self.tests,
                self.commonest_reason_for_no_answer()
            ))
        } else if self.answers.sat + self.answers.unsat <= self.unchecked
            && self.other_judgements + self.failures == 0
        {
            Some("every test met a limit, was refused or gave nothing to judge; see --timeout and --work".into())
        } else {
            None
        }
    }

    fn commonest_reason_for_no_answer(&self) -> String {
        let named = self
            .rejections
            .iter()
            .filter(|(message, _)| *message != OTHER_MESSAGES);
        match named.max_by_key(|(_, count)| **count) {
            Some((message, _)) if 2 * self.unanswered_unknown < self.unanswered => {
                // The solver's text must not steer the terminal.
                format!(
                    "the solver rejected the input: {}",
                    message.replace(char::is_control, " ")
                )
            }
            _ => "the solver answered `unknown`, or gave up".into(),
        }
    }
}

/// Counts the first line of a message. Its digits are dropped, so that line numbers and names do not tell it apart.
fn count_message(messages: &mut BTreeMap<String, u64>, message: &str) {
    let line = message.lines().next().unwrap_or_default();
    let mut key: String = line
        .chars()
        .filter(|c| !c.is_ascii_digit())
        .take(160)
        .collect();
    if messages.len() >= MAX_MESSAGES && !messages.contains_key(&key) {
        key = OTHER_MESSAGES.into();
    }
    *messages.entry(key).or_default() += 1;
}
