//! Decides whether a failure is worth examining, or is only counted as a repeat. It runs no solver.
//!
//! A crash is identified by its site, so its repeats are easy to tell. The cause of a wrong result is known only
//! after reduction, so a limited number of wrong results may wait to be reduced. A wrong result that has all the
//! features of a reduced finding is counted with that finding. Some of these are reduced all the same, as spot
//! checks, so that a frequent bug does not hide a rare one.

use super::finding::Finding;
use super::group::group_of;
use super::key::{Features, Key, is_wrong_result};
use super::store::Store;
use anyhow::Result;
use rustc_hash::FxHashMap;
use std::rc::Rc;

/// How many wrong results of one kind and site may wait for reduction.
pub const MAX_WAITING_AT_SITE: usize = 3;
/// A wrong result with at most this many features is quick to reduce, and likely to have a cause of its own.
const FEW_FEATURES: usize = 4;
/// How many findings may wait for reduction before even those with few features are only counted.
const MAX_WAITING: usize = 32;

/// What to do with a failure.
pub enum Admission {
    /// No finding explains it, and there is room for another.
    Examine,
    /// It repeats this finding. With `look_closer` the caller examines it, and otherwise calls `count`.
    Repeat {
        finding: Rc<Finding>,
        look_closer: bool,
    },
    /// Enough similar failures wait for reduction. It has been counted with one of them.
    Dropped,
}

/// The failures that this worker has attributed to one finding.
#[derive(Default)]
struct Repeats {
    seen: u64,
    /// How many of them got a closer look.
    examined: u64,
    /// How many are not yet in the finding's `count` on disk.
    unsaved: u64,
}

/// A failure whose key changed when it was restated in a plain form. An invalid model may become a wrong `unsat`, for
/// example, and gain the operators that spell a variable's value.
#[derive(PartialEq)]
struct Restatement {
    before: Key,
    after: Key,
}

impl Restatement {
    /// Whether `cause` would probably explain a failure with this key, if that failure were restated too.
    fn predicts(&self, key: &Key, cause: &Key) -> bool {
        if !self.before.same_site(key) || !self.after.same_site(cause) {
            return false;
        }
        if cause.features.is_disjoint(&key.features) {
            return self.before.explains(key) && cause.explains(&self.after);
        }
        let was_added = |feature| {
            self.after.features.contains(feature) && !self.before.features.contains(feature)
        };
        cause.features.difference(&key.features).all(was_added)
    }
}

#[derive(Default)]
pub struct Intake {
    /// By the key of the finding, which outlasts its id when findings are merged.
    repeats: FxHashMap<Key, Repeats>,
    /// Wrong results that the baseline shows too and that are not yet counted on disk, by the id of their finding.
    unsaved_old: FxHashMap<String, u64>,
    restatements: Vec<Restatement>,
    /// The features of the causes that have been repeated since the campaign last asked.
    pub repeated_causes: Vec<Features>,
}

impl Intake {
    /// `can_work_on` tells which of the unreduced `findings` this worker could reduce. Only those take up room.
    pub fn admit(
        &mut self,
        key: &Key,
        findings: &[Rc<Finding>],
        can_work_on: impl Fn(&Finding) -> bool,
    ) -> Admission {
        let (spot_checks, waiting): (Vec<&Finding>, Vec<&Finding>) = findings
            .iter()
            .map(Rc::as_ref)
            .filter(|finding| !finding.has_final_key() && can_work_on(finding))
            .partition(|finding| finding.spot_check_of.is_some());
        let restated = || {
            let mut groups = findings.iter().filter(|finding| finding.is_group());
            groups.find(|group| group.keys().any(|own| self.would_be_restated_as(key, own)))
        };
        match group_of(findings, key).or_else(restated) {
            Some(group) => self.admit_repeat(key, group, &spot_checks),
            None => self.admit_new(key, &waiting),
        }
    }

    fn admit_repeat(
        &mut self,
        key: &Key,
        group: &Rc<Finding>,
        spot_checks: &[&Finding],
    ) -> Admission {
        let cause = group.key_explaining(key).unwrap_or(&group.key);
        self.repeated_causes.push(&cause.features & &key.features);
        let spot_check_waits = spot_checks.iter().any(|check| {
            check.key.same_site(&group.key) || check.spot_check_of.as_ref() == Some(&group.id)
        });
        let repeats = self.repeats.entry(group.key.clone()).or_default();
        repeats.seen += 1;
        // The gaps grow, so that a frequent bug takes an ever smaller share of the time.
        let is_due = repeats.seen > repeats.examined * repeats.examined;
        let look_closer = is_due && !(group.reproducible_alone && spot_check_waits);
        repeats.examined += u64::from(look_closer);
        Admission::Repeat {
            finding: group.clone(),
            look_closer,
        }
    }

    fn admit_new(&mut self, key: &Key, waiting: &[&Finding]) -> Admission {
        let similar = waiting.iter().find(|other| {
            !key.features.is_empty()
                && (other.key.explains(key) || self.would_be_restated_as(key, &other.key))
        });
        let at_site = waiting.iter().filter(|other| other.key.same_site(key));
        let has_room = match (key.features.len(), at_site.count()) {
            _ if !is_wrong_result(key.kind) => true,
            (1..=FEW_FEATURES, 0) => similar.is_none(),
            (1..=FEW_FEATURES, _) => similar.is_none() && waiting.len() < MAX_WAITING,
            (_, at_site) => at_site < MAX_WAITING_AT_SITE,
        };
        if has_room {
            return Admission::Examine;
        }
        self.repeated_causes
            .extend(similar.map(|other| other.key.features.clone()));
        self.count(similar.map_or(key, |other| &other.key));
        Admission::Dropped
    }

    fn would_be_restated_as(&self, key: &Key, cause: &Key) -> bool {
        self.restatements
            .iter()
            .any(|restatement| restatement.predicts(key, cause))
    }

    /// Learns from a failure that had the key `before` in the campaign, and `after` once it was confirmed.
    pub fn note_restatement(&mut self, before: Key, after: Key) {
        let restatement = Restatement { before, after };
        if restatement.before != restatement.after && !self.restatements.contains(&restatement) {
            self.restatements.push(restatement);
        }
    }

    /// Counts a failure with the finding that has this key.
    pub fn count(&mut self, key: &Key) {
        self.repeats.entry(key.clone()).or_default().unsaved += 1;
    }

    /// Counts a wrong result that the baseline shows too.
    pub fn count_old(&mut self, id: String) {
        *self.unsaved_old.entry(id).or_default() += 1;
    }

    /// Adds the counts to the findings on disk.
    pub fn save_counts(&mut self, store: &Store) -> Result<()> {
        if self.unsaved_old.is_empty() && self.repeats.values().all(|own| own.unsaved == 0) {
            return Ok(());
        }
        let writer = store.writer()?;
        for (id, count) in self.unsaved_old.drain() {
            writer.update(&id, |finding| finding.count += count)?;
        }
        let findings = store.all()?;
        for (key, repeats) in &mut self.repeats {
            let count = std::mem::take(&mut repeats.unsaved);
            if count > 0
                && let Some(finding) = group_of(&findings, key).or_else(|| nearest(&findings, key))
            {
                writer.update(&finding.id, |finding| finding.count += count)?;
            }
        }
        self.repeats.retain(|_, repeats| repeats.seen > 0);
        Ok(())
    }
}

/// The finding to count a dropped failure with: one at the same site, and if possible one that is not yet reduced.
fn nearest<'a>(findings: &'a [Rc<Finding>], key: &Key) -> Option<&'a Rc<Finding>> {
    findings
        .iter()
        .filter(|finding| finding.spot_check_of.is_none() && finding.key.same_site(key))
        .min_by_key(|finding| (finding.is_old(), finding.has_final_key()))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn key(text: &str) -> Key {
        text.parse().unwrap()
    }

    #[test]
    fn a_restatement_predicts_only_causes_whose_features_the_failure_has_or_gains() {
        let restatement = Restatement {
            before: key("invalid-model: model {a b}"),
            after: key("wrong-unsat: answer {a literal}"),
        };
        let predicts = |failure, cause| restatement.predicts(&key(failure), &key(cause));
        assert!(predicts(
            "invalid-model: model {c d}",
            "wrong-unsat: answer {c}"
        ));
        assert!(predicts(
            "invalid-model: model {a}",
            "wrong-unsat: answer {a literal}"
        ));
        assert!(predicts(
            "invalid-model: model {a b c}",
            "wrong-unsat: answer {literal}"
        ));
        assert!(!predicts(
            "invalid-model: model {c}",
            "wrong-unsat: answer {literal}"
        ));
        assert!(!predicts(
            "invalid-model: model {c}",
            "wrong-unsat: answer {a c}"
        ));
        assert!(!predicts(
            "invalid-model: model {a}",
            "wrong-unsat: answer {}"
        ));
        assert!(!predicts(
            "wrong-value: value {a}",
            "wrong-unsat: answer {a}"
        ));
    }
}
