//! Merges findings that have one cause, as far as their keys tell.

use super::Finding;
use super::key::Key;
use super::store::Writer;
use anyhow::Result;
use std::rc::Rc;

/// The finding that explains `key` best: one that repeats in a fresh process, is not old, and has the most features.
pub fn group_of<'a>(findings: &'a [Rc<Finding>], key: &Key) -> Option<&'a Rc<Finding>> {
    findings
        .iter()
        .filter(|group| group.is_group() && group.key.explains(key))
        .max_by_key(|group| {
            let features = group.key.features.len();
            (group.reproducible_alone, !group.is_old(), features)
        })
}

/// Whether `member` adds nothing to `group`. A finding that is flaky, needs an option or the API, or is old must not
/// hide one that is not.
fn covers(group: &Finding, member: &Finding) -> bool {
    group.id != member.id
        && group.is_group()
        && member.is_group()
        && (group.reproducible_alone || !member.reproducible_alone)
        && (group.plain || !member.plain)
        && (group.is_old() == member.is_old() || !member.reproducible_alone)
        && group.key.explains(&member.key)
}

impl Writer<'_> {
    /// Groups a saved finding whose key has become final. If another finding explains it, it joins that one, and the
    /// result is false. Otherwise it takes its final id, and absorbs the findings that it explains.
    pub fn regroup(&self, finding: &Finding) -> Result<bool> {
        let findings = self.store.all()?;
        if let Some(group) = findings.iter().find(|group| covers(group, finding)) {
            self.merge(finding, &group.id)?;
            return Ok(false);
        }
        let id = finding.final_id();
        if id != finding.id {
            // Of two findings with the same key, the plain one stays.
            let twin = findings.iter().find(|other| other.id == id);
            if let Some(twin) = twin.filter(|twin| finding.plain && !twin.plain) {
                // While another worker is busy with the twin, both stay.
                let Some(_claim) = self.store.claim(&id)? else {
                    return Ok(true);
                };
                self.merge(twin, &finding.id)?;
            }
            if !self.rename(&finding.id, &id)? {
                self.merge(finding, &id)?;
                return Ok(false);
            }
        }
        let members = findings.iter().filter(|member| member.id != id);
        for member in members.filter(|member| covers(finding, member)) {
            // One that another worker is busy with stays a finding of its own.
            if let Some(_claim) = self.store.claim(&member.id)? {
                self.merge(member, &id)?;
            }
        }
        Ok(true)
    }
}
