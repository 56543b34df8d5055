//! Merges findings that have one cause. The one that matters most to users stays, and the others become its variants.

use super::Finding;
use super::key::Key;
use super::merge_reason::{MergeReason, merge_reason};
use super::store::Writer;
use anyhow::Result;
use std::rc::Rc;

/// The finding that explains `key` best: one that repeats in a fresh process, is not old, and has the most features.
pub fn group_of<'a>(findings: &'a [Rc<Finding>], key: &Key) -> Option<&'a Rc<Finding>> {
    let groups = findings.iter().filter(|group| group.is_group());
    let ranked = groups.filter_map(|group| {
        let features = group.key_explaining(key)?.features.len();
        Some((group, (group.reproducible_alone, !group.is_old(), features)))
    });
    ranked.max_by_key(|(_, rank)| *rank).map(|(group, _)| group)
}

/// Of two findings with one cause, the one with the lower rank describes it.
pub(super) fn rank(finding: &Finding) -> impl Ord + use<> {
    (
        !finding.reproducible_alone,
        !finding.reduced,
        !finding.plain,
        finding.kind,
        finding.tier,
        finding.key.features.len(),
    )
}

/// Why `member` may become a variant of `group`. An old finding never hides a new one, nor a new one an old.
fn reason_to_join(group: &Finding, member: &Finding) -> Option<MergeReason> {
    let may_join = group.id != member.id
        && group.is_group()
        && member.is_group()
        && !member.split
        && rank(group) <= rank(member)
        && (group.is_old() == member.is_old() || !member.reproducible_alone);
    may_join.then(|| merge_reason(group, member)).flatten()
}

/// The finding that `member` has the strongest reason to join.
fn best_group<'a>(
    findings: &'a [Rc<Finding>],
    member: &Finding,
) -> Option<(MergeReason, &'a Finding)> {
    findings
        .iter()
        .filter_map(|group| Some((reason_to_join(group, member)?, &**group)))
        .min_by_key(|(reason, _)| *reason)
}

impl Writer<'_> {
    /// Groups a saved finding whose key has become final. If another finding has its cause and describes it as well, it
    /// joins that one, and the result is false. Otherwise it absorbs the findings with its cause, and takes its final id.
    pub fn regroup(&self, finding: &Finding) -> Result<bool> {
        let findings = self.store.all()?;
        if let Some((reason, group)) = best_group(&findings, finding) {
            self.merge(&finding.id, &group.id, reason)?;
            return Ok(false);
        }
        for member in &findings {
            // One that another worker is busy with stays a finding of its own.
            if let Some(reason) = reason_to_join(finding, member)
                && let Some(_claim) = self.store.claim(&member.id)?
            {
                self.merge(&member.id, &finding.id, reason)?;
            }
        }
        let id = finding.final_id();
        // If the id is taken, it keeps its own.
        if id != finding.id && !finding.split {
            self.rename(&finding.id, &id)?;
        }
        Ok(true)
    }

    /// Groups all findings again, since more may be known of them than when they were reduced.
    pub fn regroup_all(&self, wanted: impl Fn(&Finding) -> bool) -> Result<()> {
        for member in self.store.list()?.iter().rev().filter(|own| wanted(own)) {
            let findings = self.store.all()?;
            if let Some((reason, group)) = best_group(&findings, member)
                && let Some(_claim) = self.store.claim(&member.id)?
            {
                self.merge(&member.id, &group.id, reason)?;
            }
        }
        Ok(())
    }
}
