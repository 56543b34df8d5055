//! Tells whether one release of a solver has a bug, for `squall bisect`.

use super::Finding;
use super::key::{is_same_sort, one_line};
use super::replay::{Replayed, replay, why_inconclusive};
use crate::base::{Failure, Family, Kind, Limits};
use crate::runner::Mode;
use crate::trial::{Routes, Solvers, Trial};
use anyhow::Result;
use serde::{Deserialize, Serialize};
use std::fmt;

/// What one release did with a failing input.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Release {
    pub target: String,
    pub version: String,
    pub result: ReleaseResult,
    /// How it fails if that is not as the finding does, or why it is undecided. Otherwise empty.
    pub reason: String,
}

/// Whether a release has the bug.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ReleaseResult {
    Fails,
    Passes,
    Undecided,
}

impl fmt::Display for ReleaseResult {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.serialize(f)
    }
}

impl Release {
    pub fn new<F: Family>(solvers: &Solvers<F>, result: ReleaseResult, reason: &str) -> Release {
        Release {
            target: solvers.target.name.clone(),
            version: solvers.target.profile.version.clone(),
            result,
            reason: one_line(reason),
        }
    }

    /// What a finding's replay says of the target. A failure of the same sort counts, since sites differ between releases.
    pub fn of_replay<F: Family>(
        finding: &Finding,
        replayed: Replayed,
        solvers: &Solvers<F>,
    ) -> Release {
        let (result, reason) = match replayed {
            Replayed::Fixed => (ReleaseResult::Passes, String::new()),
            Replayed::StillFails => (ReleaseResult::Fails, String::new()),
            Replayed::Changed(other) if is_same_sort(other.kind, finding.kind) => {
                (ReleaseResult::Fails, headline(&other))
            }
            Replayed::Changed(other) => (
                ReleaseResult::Undecided,
                format!("it fails in another way: {}", headline(&other)),
            ),
            Replayed::Undecided(reason) => (ReleaseResult::Undecided, reason),
        };
        Release::new(solvers, result, &reason)
    }

    /// A release that could not be started.
    pub fn unusable(target: &str, reason: String) -> Release {
        Release {
            target: target.into(),
            version: String::new(),
            result: ReleaseResult::Undecided,
            reason,
        }
    }
}

/// Replays a finding on the target of `solvers`.
pub fn try_finding_on<F: Family>(
    finding: &Finding,
    repro: &F::Program,
    solvers: &Solvers<F>,
) -> Result<Release> {
    Ok(Release::of_replay(
        finding,
        replay(finding, repro, solvers)?,
        solvers,
    ))
}

/// Runs a user's file on the target of `solvers`. Any failure counts, and it passes only if every answer is checked.
pub fn try_file_on<F: Family>(
    routes: &Routes<F::Program>,
    limits: Limits,
    solvers: &Solvers<F>,
) -> Result<Release> {
    let mut trial = Trial::new(solvers.clone(), limits, Mode::Isolated);
    let (_, outcome) = trial.run_routes(routes)?;
    let (result, reason) = match (
        &outcome.verdict.failure,
        why_inconclusive(&outcome, Kind::WrongSat),
    ) {
        (Some(failure), _) => (ReleaseResult::Fails, headline(failure)),
        (None, Some(reason)) => (ReleaseResult::Undecided, reason),
        (None, None) => (ReleaseResult::Passes, String::new()),
    };
    Ok(Release::new(solvers, result, &reason))
}

fn headline(failure: &Failure) -> String {
    format!("{}: {}", failure.kind, failure.title)
}
