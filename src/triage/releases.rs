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

/// The releases that were `tried` now, in their order, with those tried `earlier` put in by their versions. A verdict
/// gives way only to another verdict.
pub fn merge_releases(earlier: &[Release], tried: &[Release]) -> Vec<Release> {
    let version = |release: &Release| {
        let numbers = release
            .version
            .split(|letter: char| !letter.is_ascii_digit());
        Vec::from_iter(numbers.filter_map(|number| number.parse::<u64>().ok()))
    };
    let mut merged = tried.to_vec();
    for old in earlier.iter().rev() {
        match merged.iter_mut().find(|new| new.target == old.target) {
            Some(new) if new.result == ReleaseResult::Undecided => new.clone_from(old),
            Some(_) => {}
            None => {
                let place = merged.iter().position(|new| version(new) >= version(old));
                merged.insert(place.unwrap_or(merged.len()), old.clone());
            }
        }
    }
    merged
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

#[cfg(test)]
mod tests {
    use super::ReleaseResult::{Fails, Passes, Undecided};
    use super::*;

    fn releases(results: &[(&str, ReleaseResult)]) -> Vec<Release> {
        let release = |&(version, result): &(&str, ReleaseResult)| Release {
            target: format!("z3:{version}"),
            version: version.into(),
            result,
            reason: String::new(),
        };
        results.iter().map(release).collect()
    }

    #[test]
    fn a_later_search_adds_to_what_is_known() {
        let earlier = releases(&[("4.8.7", Fails), ("4.13.4", Fails), ("4.16.0", Passes)]);
        let tried = releases(&[("4.9.1", Fails), ("4.13.4", Undecided), ("4.16.0", Fails)]);
        let all = ["4.8.7", "4.9.1", "4.13.4", "4.16.0"].map(|version| (version, Fails));
        assert_eq!(merge_releases(&earlier, &tried), releases(&all));
    }
}
