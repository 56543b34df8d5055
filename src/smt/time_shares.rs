//! How an SMT campaign divides its time. Each fixed share of the time goes to a group of generators and mutators, with
//! one kind of test and one work limit. Most goes to plain tests, since their wrong answers are those that users meet.

use super::Program;
use super::generate::has_large_circuit;
use super::logic::Logic;
use crate::base::TestKind::{self, Configured, Inspection, Plain};
use crate::base::{TimeShareSpec, Work};

/// The generators of many tiny queries about one or two operators.
const SWEEPS: &[&str] = &["sweep", "small-terms", "restate", "containers"];
/// STORM and the layered generator.
const STORM_AND_LAYERED: &[&str] = &["storm", "layered", "layered-bv", "no-div", "guard-div"];
/// The generators and mutators that make or change inspections.
const INSPECTIONS: &[&str] = &["inspection", "choices", "horn", "extra-calls"];
/// An empty list stands for all sources that no other share names.
const OTHERS: &[&str] = &[];

/// Each share of the testing time: first for a target with edge counters, then for one without. Without
/// counters, mutation and inspections have no feedback, so the sweeps get their time.
///
/// Triage and seeds take part of a campaign's time too, so each share of the whole is lower than it is here.
pub const TIME_SHARES: &[TimeShareSpec] = &[
    time_share(SWEEPS, Plain, Work::AsNeeded, 0.41, 0.59),
    time_share(SWEEPS, Configured, Work::AsNeeded, 0.03, 0.02),
    time_share(STORM_AND_LAYERED, Plain, Work::Usual, 0.16, 0.20),
    time_share(STORM_AND_LAYERED, Configured, Work::Usual, 0.08, 0.03),
    time_share(OTHERS, Plain, Work::Usual, 0.06, 0.07),
    time_share(OTHERS, Plain, Work::Higher, 0.02, 0.02),
    time_share(OTHERS, Configured, Work::Usual, 0.20, 0.05),
    time_share(INSPECTIONS, Inspection, Work::Usual, 0.04, 0.02),
];

const fn time_share(
    sources: &'static [&'static str],
    kind: TestKind,
    work: Work,
    share: f64,
    share_without_coverage: f64,
) -> TimeShareSpec {
    TimeShareSpec {
        sources,
        kind,
        work,
        follows_history: matches!(work, Work::AsNeeded),
        share,
        share_without_coverage,
    }
}

/// The work limit for a program of tiny queries, as a multiple of the usual one. Bit-blasting ends in a predictable
/// time, but needs much work even for a tiny query. The procedures for strings, quantifiers and nonlinear arithmetic
/// mostly answer a tiny query at once or never.
pub fn suitable_work(program: &Program) -> f64 {
    let Logic {
        strings,
        quantifiers,
        nonlinear,
        ..
    } = Logic::of(program);
    let sequences = program
        .terms
        .iter()
        .any(|term| matches!(term.sort, super::Sort::Seq(_)));
    match (
        has_large_circuit(program),
        strings || sequences || quantifiers || nonlinear,
    ) {
        (true, false) => 8.0,
        (true, true) => 2.0,
        (false, false) => 1.0,
        (false, true) => 0.25,
    }
}
