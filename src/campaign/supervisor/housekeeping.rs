//! Compacts and repairs the files of earlier runs, so that start-up does not grow with their number. A run does this
//! when it finds the directory idle.

use crate::base::DRAFT;
use crate::campaign::stats::workers;
use crate::campaign::store::journal::{self, Keep};
use crate::campaign::store::{Directory, seed_log};
use anyhow::{Context, Result};
use std::fs;

/// How many builds keep their journals. A fast build, a sanitized one and a focus or two may take turns. Any other
/// build only has to run the corpus again.
const MAX_BUILDS: usize = 4;
/// A build's journals are compacted once it has more than this many.
const MAX_JOURNALS: usize = 8;

/// `build_key` is that of the run that is about to start. The caller must have the directory to itself.
pub fn run(directory: &Directory, build_key: &str) -> Result<()> {
    remove_drafts(directory)?;
    workers::compact(directory)?;
    seed_log::compact(directory)?;
    for (age, build) in journal::builds(directory)?.into_iter().enumerate() {
        if age >= MAX_BUILDS {
            build.journals.iter().try_for_each(fs::remove_file)?;
        } else if build.journals.len() > MAX_JOURNALS {
            build.repair(directory)?;
            build.compact(directory, Keep::Everything)?;
        } else if build.key == build_key {
            build.repair(directory)?;
        }
    }
    Ok(())
}

/// Removes the half-written files and folders that kills have left.
fn remove_drafts(directory: &Directory) -> Result<()> {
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
