//! Merges findings that have one cause, as far as their keys tell.

use super::Finding;
use super::key::Key;
use super::store::Writer;
use anyhow::Result;
use std::rc::Rc;

/// The finding that explains `key` best. One that does not repeat alone is the last resort at its site.
pub fn group_of<'a>(findings: &'a [Rc<Finding>], key: &Key) -> Option<&'a Finding> {
    let fits = |group: &&Finding| group.is_group() && group.key.explains(key);
    findings
        .iter()
        .map(Rc::as_ref)
        .filter(fits)
        .max_by_key(|group| (group.reproducible_alone, group.key.words.len()))
}

/// Whether `member` adds nothing to `group`.
fn covers(group: &Finding, member: &Finding) -> bool {
    let repeats = group.reproducible_alone || !member.reproducible_alone;
    // A failure that needs an option or the API must not hide one that users can meet.
    let as_plain = group.plain || !member.plain;
    as_plain
        && group.id != member.id
        && group.is_group()
        && member.is_group()
        && repeats
        && group.key.explains(&member.key)
}

impl Writer<'_> {
    /// Places a saved finding whose key is now final. It joins a finding that explains it, and then this gives
    /// false; or it takes its final id, and in the findings that it explains.
    pub fn settle(&self, finding: &Finding) -> Result<bool> {
        let findings = self.store.all()?;
        if let Some(group) = findings.iter().find(|group| covers(group, finding)) {
            self.merge(finding, &group.id)?;
            return Ok(false);
        }
        let id = finding.final_id();
        // The plain one of two with the same key stays.
        let outdone = findings
            .iter()
            .find(|other| other.id == id && id != finding.id && finding.plain && !other.plain);
        if let Some(other) = outdone {
            // While another worker is busy with that one, both stay.
            let Some(_claim) = self.store.claim(&id)? else {
                return Ok(true);
            };
            self.merge(other, &finding.id)?;
        }
        if id != finding.id && !self.rename(&finding.id, &id)? {
            return self.merge(finding, &id).map(|()| false);
        }
        for member in findings.iter().filter(|member| covers(finding, member)) {
            // One that another worker is busy with stays a finding of its own.
            if let Some(_claim) = self.store.claim(&member.id)? {
                self.merge(member, &id)?;
            }
        }
        Ok(true)
    }
}
