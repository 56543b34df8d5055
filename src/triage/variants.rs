//! Keeps the findings that were merged into another, so that a wrong merge loses no bug, and takes them out again.
//!
//! A variant is a whole finding, in the folder `variants/ID` of the one that absorbed it. It has no variants of its own.

use super::finding::Finding;
use super::group::rank;
use super::key::Key;
use super::merge_reason::MergeReason;
use super::store::{Writer, read_folder, write_finding, write_record};
use anyhow::{Context, Result, anyhow, ensure};
use serde::{Deserialize, Serialize};
use std::fs;
use std::path::{Path, PathBuf};

const VARIANTS: &str = "variants";
/// A finding keeps at most this many variants with one key. Further ones are only counted.
const MAX_VARIANTS_PER_KEY: usize = 3;

/// A finding that was merged into another.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Variant {
    pub id: String,
    pub key: Key,
    #[serde(rename = "tie")]
    pub reason: MergeReason,
}

impl Variant {
    /// `parent` is the folder of the finding that has this variant.
    pub fn folder(&self, parent: &Path) -> PathBuf {
        variant_folder(parent, &self.id)
    }

    pub fn read(&self, parent: &Path) -> Result<Finding> {
        read_folder(&self.folder(parent))?.map_err(|damaged| anyhow!(damaged.reason))
    }
}

/// Where the variant `id` of the finding in the folder `parent` lies.
pub fn variant_folder(parent: &Path, id: &str) -> PathBuf {
    parent.join(VARIANTS).join(id)
}

impl Finding {
    /// Its own key, and those of its variants.
    pub fn keys(&self) -> impl Iterator<Item = &Key> {
        let variants = self.variants.iter().map(|variant| &variant.key);
        std::iter::once(&self.key).chain(variants)
    }

    /// Of its keys that explain `key`, the one with the most features.
    pub(super) fn key_explaining(&self, key: &Key) -> Option<&Key> {
        let explaining = self.keys().filter(|own| own.explains(key));
        explaining.max_by_key(|own| own.features.len())
    }

    pub(super) fn has_room_for(&self, key: &Key) -> bool {
        let alike = self.variants.iter().filter(|own| own.key == *key);
        alike.count() < MAX_VARIANTS_PER_KEY
    }
}

impl Writer<'_> {
    /// Makes the finding `member` and its variants into variants of the finding `group`, and adds up their counts.
    pub(super) fn merge(&self, member: &str, group: &str, reason: MergeReason) -> Result<()> {
        let Some(mut member) = self.store.get(member)? else {
            return Ok(());
        };
        let merged = self.update(group, |group| {
            group.count += member.count;
            group.first_seen_s = group.first_seen_s.min(member.first_seen_s);
        })?;
        // If the group has been damaged meanwhile, the member is all that is left of the bug.
        if merged.is_none() {
            return Ok(());
        }
        let (id, folder) = (member.id.clone(), self.store.folder(&member.id));
        let variants = std::mem::take(&mut member.variants).into_iter();
        let variants =
            Vec::from_iter(variants.filter_map(|own| Some((own.read(&folder).ok()?, own))));
        let their_count = variants.iter().map(|(finding, _)| finding.count).sum();
        member.count = member.count.saturating_sub(their_count).max(1);
        let place = self.adopt(group, member, &folder, reason)?;
        let parent = place.as_ref().unwrap_or(&folder);
        for (finding, variant) in variants {
            // A chain of evidence is as strong as its weaker link.
            self.adopt(
                group,
                finding,
                &variant.folder(parent),
                variant.reason.max(reason),
            )?;
        }
        let leftover = place.map_or(folder, |place| place.join(VARIANTS));
        if leftover.exists() {
            fs::rename(leftover, self.store.scratch()?.path().join("merged"))?;
        }
        self.note_move(&id, group, Some(reason));
        Ok(())
    }

    /// Keeps another input that fails at a site of the finding `group`. The caller counts it.
    pub(super) fn add_variant(&self, group: &str, variant: Finding, text: &str) -> Result<()> {
        let scratch = self.store.scratch()?;
        let draft = scratch.path().join("draft");
        write_finding(&draft, &variant, text, text)?;
        self.adopt(group, variant, &draft, MergeReason::Key)
            .map(drop)
    }

    /// Moves the finding in `folder` among the variants of `group`. Gives its new place, or `None` if it would add
    /// nothing and was not moved.
    fn adopt(
        &self,
        group: &str,
        mut member: Finding,
        folder: &Path,
        reason: MergeReason,
    ) -> Result<Option<PathBuf>> {
        let Some(group) = self.store.get(group)? else {
            return Ok(None);
        };
        let parent = self.store.folder(&group.id);
        let text = fs::read_to_string(folder.join(&member.repro.file))?;
        let folders = group.variants.iter().map(|own| own.folder(&parent));
        let is_copy = folders.chain([parent.clone()]).any(|folder| {
            fs::read_to_string(folder.join(&member.repro.file)).is_ok_and(|own| own == text)
        });
        let has_new_key = group.keys().all(|key| *key != member.key);
        let is_worth_keeping = has_new_key || (!is_copy && group.has_room_for(&member.key));
        if !member.reproducible_alone || !is_worth_keeping {
            return Ok(None);
        }
        // An id that is made from the key alone could clash with that of the finding that holds the variant.
        member.id = match has_new_key {
            true => member.final_id(),
            false => member.key.id(&text),
        };
        let variant = Variant {
            id: member.id.clone(),
            key: member.key.clone(),
            reason,
        };
        let place = variant.folder(&parent);
        // The record comes first: a variant that is listed but missing is noticed, and one that is not listed is lost.
        self.update(&group.id, |group| {
            group.variants.retain(|own| own.id != variant.id);
            group.variants.push(variant);
        })?;
        if place.exists() {
            fs::remove_dir_all(&place)?;
        }
        fs::create_dir_all(parent.join(VARIANTS))?;
        fs::rename(folder, &place).with_context(|| format!("cannot save {}", place.display()))?;
        write_record(&place, &member, &text)?;
        Ok(Some(place))
    }

    /// Makes the variants `ids` of the finding `group` into one finding of their own, and gives it. Neither of the two
    /// is merged into another again.
    pub fn split(&self, group: &Finding, ids: &[&str]) -> Result<Finding> {
        let claim = self.store.claim(&group.id)?;
        let _claim = claim.context("another process is working on it")?;
        let group = self.store.get(&group.id)?.context("it is gone")?;
        let parent = self.store.folder(&group.id);
        let mut leaving = Vec::new();
        for variant in &group.variants {
            if ids.contains(&&*variant.id) {
                leaving.push((variant.read(&parent)?, variant));
            }
        }
        leaving.sort_by_key(|(finding, _)| (rank(finding), finding.repro.bytes));
        let count: u64 = leaving.iter().map(|(finding, _)| finding.count).sum();
        let mut leaving = leaving.into_iter();
        let (first, variant) = leaving.next().context("it has no such variant")?;
        let is_moved = self.move_into_place(&variant.folder(&parent), &first.id)?;
        ensure!(is_moved, "another finding has the id {}", first.id);
        for (finding, variant) in leaving {
            let is_same = finding.key == first.key;
            let reason = if is_same {
                MergeReason::Key
            } else {
                variant.reason
            };
            let folder = variant.folder(&parent);
            if self.adopt(&first.id, finding, &folder, reason)?.is_none() {
                fs::remove_dir_all(folder)?;
            }
        }
        self.update(&group.id, |group| {
            group.variants.retain(|own| !ids.contains(&&*own.id));
            group.count = group.count.saturating_sub(count).max(1);
            group.split = true;
        })?;
        let new = self.update(&first.id, |finding| {
            finding.count = count;
            finding.split = true;
        })?;
        new.context("the new finding cannot be read")
    }
}
