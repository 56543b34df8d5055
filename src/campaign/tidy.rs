//! Housekeeping, by a run that finds the directory idle. It keeps start-up from growing with the runs before it.

use super::directory::Directory;
use super::{journal, ledger};
use crate::base::{DRAFT, names};
use crate::triage::{self, Store};
use anyhow::{Context, Result};
use std::collections::BTreeMap;
use std::fs;
use std::time::SystemTime;

/// A fast build, a sanitized one and a focus or two may take turns. Older journals only cost a run of the corpus.
const BUILDS_KEPT: usize = 4;
/// Fewer journals are read as they are.
const JOURNALS_KEPT: usize = 8;

/// Gives the findings that it set aside as damaged. The caller must have the directory to itself.
pub fn tidy(directory: &Directory) -> Result<Vec<String>> {
    sweep(directory)?;
    ledger::fold(directory)?;
    for (rank, (build, journals)) in builds(directory)?.into_iter().enumerate() {
        if rank >= BUILDS_KEPT {
            journals
                .iter()
                .try_for_each(|name| fs::remove_file(directory.workers().join(name)))?;
        } else if journals.len() > JOURNALS_KEPT {
            journal::compact(directory, &build, true)?;
        }
    }
    let damaged = Store::at(&directory.root).damaged()?;
    damaged
        .iter()
        .try_for_each(|id| directory.discard(&triage::folder(&directory.root, id)))?;
    Ok(damaged)
}

/// Each build's key and journals, the one that ran last first.
pub fn builds(directory: &Directory) -> Result<Vec<(String, Vec<String>)>> {
    let mut builds = BTreeMap::<String, Vec<String>>::new();
    for name in names(&directory.workers())? {
        if let Some(build) = journal::build_of(&name) {
            builds.entry(build.into()).or_default().push(name);
        }
    }
    let written = |name: &String| -> Option<SystemTime> {
        directory
            .workers()
            .join(name)
            .metadata()
            .ok()?
            .modified()
            .ok()
    };
    let mut builds = Vec::from_iter(builds);
    builds
        .sort_by_cached_key(|(_, journals)| std::cmp::Reverse(journals.iter().map(written).max()));
    Ok(builds)
}

/// Removes the drafts that kills have left.
fn sweep(directory: &Directory) -> Result<()> {
    let mut walk = walkdir::WalkDir::new(&directory.root)
        .min_depth(1)
        .max_depth(3)
        .into_iter();
    while let Some(entry) = walk.next() {
        let Some(draft) = entry
            .ok()
            .filter(|entry| entry.file_name().to_string_lossy().starts_with(DRAFT))
        else {
            continue;
        };
        let removed = if draft.file_type().is_dir() {
            walk.skip_current_dir();
            fs::remove_dir_all(draft.path())
        } else {
            fs::remove_file(draft.path())
        };
        removed.with_context(|| format!("cannot remove {}", draft.path().display()))?;
    }
    Ok(())
}
