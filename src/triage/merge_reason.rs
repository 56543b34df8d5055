//! Weighs the evidence that two findings have one cause. It runs no solver.
//!
//! No evidence short of a fix is a proof, so a merge keeps both inputs, and `squall check` undoes one that a fix refutes.

use super::finding::Finding;
use super::key::{Features, is_wrong_result};
use super::releases::ReleaseResult;
use crate::base::Kind;
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;
use std::fmt;

/// Two findings have like suspects if they share one among this many of their best.
const BEST_SUSPECTS: usize = 3;

/// Why two findings are taken to have one cause, the strongest reason first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum MergeReason {
    Key,
    Input,
    History,
    Suspects,
    Cures,
    Features,
}

impl fmt::Display for MergeReason {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            MergeReason::Key => "they have the same key",
            MergeReason::Input => "one input shows both, under different options",
            MergeReason::History => "they came or went at the same point in the solver's history",
            MergeReason::Suspects => "they have the same suspects",
            MergeReason::Cures => "the same options make them go away",
            MergeReason::Features => "one input needs all that the other needs",
        })
    }
}

/// What one sort of evidence says about two findings.
#[derive(Clone, Copy, PartialEq)]
enum Sign {
    Alike,
    /// It is missing for one of them, or points neither way.
    Silent,
    Unlike,
}

/// The best reason to take two findings for one cause. Their keys must be final.
pub fn merge_reason(one: &Finding, other: &Finding) -> Option<MergeReason> {
    let history = compare_histories(one, other);
    if history == Sign::Unlike {
        return None;
    }
    if one.keys().any(|key| other.keys().any(|own| own == key)) {
        return Some(MergeReason::Key);
    }
    if !one.reduced || !other.reduced {
        return None;
    }
    if one.kind == Kind::Slow || other.kind == Kind::Slow {
        let is_nested = one.key.explains(&other.key) || other.key.explains(&one.key);
        return is_nested.then_some(MergeReason::Features);
    }
    if reaches(one, other) || reaches(other, one) {
        return Some(MergeReason::Input);
    }
    let (ours, theirs) = (features(one), features(other));
    let overlap = ours == theirs || !ours.is_disjoint(theirs);
    let is_nested = !ours.is_disjoint(theirs) && (ours.is_subset(theirs) || theirs.is_subset(ours));
    let suspects = compare_suspects(one, other);
    let cures = &one.clues.cures;
    let same_cures = !cures.is_empty() && *cures == other.clues.cures;
    // A crash has a site of its own, so features alone never join it to another failure.
    let both_wrong = is_wrong_result(one.kind) && is_wrong_result(other.kind);
    if history == Sign::Alike && (overlap || same_cures || suspects == Sign::Alike) {
        Some(MergeReason::History)
    } else if suspects == Sign::Alike && (overlap || same_cures) {
        Some(MergeReason::Suspects)
    } else if suspects == Sign::Unlike && one.kind == other.kind && ours != theirs {
        // Different kinds of failure run different code for their answers, so their suspects may differ for one cause.
        None
    } else if same_cures && !ours.is_disjoint(theirs) {
        Some(MergeReason::Cures)
    } else {
        (both_wrong && is_nested).then_some(MergeReason::Features)
    }
}

/// Whether the input of `one` fails as `other` does, under other options.
fn reaches(one: &Finding, other: &Finding) -> bool {
    other
        .keys()
        .any(|key| one.clues.other_failures.contains(key))
}

/// A finding that was stored without clues has features only in its key.
fn features(finding: &Finding) -> &Features {
    match finding.key.features.is_empty() {
        true => &finding.clues.features,
        false => &finding.key.features,
    }
}

fn compare_suspects(one: &Finding, other: &Finding) -> Sign {
    fn best(finding: &Finding, count: usize) -> BTreeSet<&str> {
        let suspects = finding.suspects.iter().take(count);
        suspects.map(|suspect| &*suspect.place.function).collect()
    }
    let share_one_of = |count| !best(one, count).is_disjoint(&best(other, count));
    if share_one_of(BEST_SUSPECTS) {
        Sign::Alike
    } else if one.suspects.is_empty() || other.suspects.is_empty() || share_one_of(usize::MAX) {
        Sign::Silent
    } else {
        Sign::Unlike
    }
}

/// Compares the commits that `squall bisect` found, or else the releases. Releases say that two bugs are alike only if both came or went among them.
fn compare_histories(one: &Finding, other: &Finding) -> Sign {
    if let (Some(ours), Some(theirs)) = (&one.commit, &other.commit)
        && ours.change == theirs.change
    {
        return match ours.commits.iter().any(|own| theirs.commits.contains(own)) {
            true => Sign::Alike,
            false => Sign::Unlike,
        };
    }
    let mut agreed = Vec::new();
    for ours in &one.releases {
        let theirs = other.releases.iter().find(|own| own.target == ours.target);
        match (ours.result, theirs.map(|own| own.result)) {
            (ReleaseResult::Undecided, _) | (_, None | Some(ReleaseResult::Undecided)) => {}
            (result, Some(theirs)) if result == theirs => agreed.push(result),
            _ => return Sign::Unlike,
        }
    }
    match agreed.contains(&ReleaseResult::Fails) && agreed.contains(&ReleaseResult::Passes) {
        true => Sign::Alike,
        false => Sign::Silent,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::Frame;
    use crate::triage::Release;
    use crate::triage::finding::Suspect;

    fn reduced(key: &str, suspects: &str) -> Finding {
        let suspect = |function: &str| Suspect {
            place: Frame {
                function: function.into(),
                ..Frame::default()
            },
            score: 1.0,
        };
        Finding {
            reduced: true,
            suspects: suspects.split_whitespace().map(suspect).collect(),
            ..Finding::example(key)
        }
    }

    #[test]
    fn features_join_wrong_results_of_any_oracle_unless_their_suspects_differ() {
        let reason_with = |key, suspects| {
            merge_reason(&reduced("wrong-sat: s {a}", "f"), &reduced(key, suspects))
        };
        assert_eq!(
            reason_with("invalid-model: m {a b}", ""),
            Some(MergeReason::Features)
        );
        assert_eq!(
            reason_with("invalid-model: m {a b}", "f"),
            Some(MergeReason::Suspects)
        );
        assert_eq!(reason_with("wrong-sat: s {a b}", "g"), None);
        assert_eq!(
            reason_with("wrong-unsat: u {a}", "g"),
            Some(MergeReason::Features)
        );
        assert_eq!(reason_with("wrong-sat: s {b}", ""), None);
        assert_eq!(reason_with("wrong-sat: s {}", ""), None);
    }

    #[test]
    fn crashes_need_more_than_their_features() {
        let mut crashes = ["crash: in f", "assertion: x"].map(|key| reduced(key, ""));
        for crash in &mut crashes {
            crash.clues.features.insert("call:copy".into());
        }
        assert_eq!(merge_reason(&crashes[0], &crashes[1]), None);
        for crash in &mut crashes {
            crash.clues.cures.insert("sweep=0".into());
        }
        assert_eq!(
            merge_reason(&crashes[0], &crashes[1]),
            Some(MergeReason::Cures)
        );
    }

    #[test]
    fn releases_join_findings_or_keep_them_apart() {
        use ReleaseResult::{Fails, Passes};
        let bisected = |key, results: [ReleaseResult; 2]| {
            let release = |(target, result)| Release {
                result,
                ..Release::unusable(target, String::new())
            };
            Finding {
                releases: Vec::from_iter(["old", "new"].into_iter().zip(results).map(release)),
                ..reduced(key, "")
            }
        };
        let reason_with = |key, results| {
            let first = bisected("wrong-sat: s {a b}", [Passes, Fails]);
            merge_reason(&first, &bisected(key, results))
        };
        assert_eq!(
            reason_with("wrong-sat: s {a c}", [Passes, Fails]),
            Some(MergeReason::History)
        );
        assert_eq!(reason_with("wrong-sat: s {c}", [Passes, Fails]), None);
        assert_eq!(reason_with("wrong-sat: s {a}", [Fails, Fails]), None);
    }
}
