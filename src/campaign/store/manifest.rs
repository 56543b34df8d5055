//! Reads and writes `squall.json`, which says which target a directory belongs to.
//!
//! A target such as `cmd:./solver` names a file relative to the folder in which the campaign was started. The manifest
//! remembers that folder, so that later commands find the solver from anywhere.

use crate::base::write_atomic;
use anyhow::{Context, Result, anyhow, ensure};
use serde::{Deserialize, Serialize};
use std::path::Path;

/// The version of the directory's layout and of its JSON files.
pub const FORMAT: u32 = 1;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Manifest {
    pub format: u32,
    /// The target as the user typed it.
    pub target: String,
    pub family: String,
    /// Where relative paths in `target` start. The first folder is relative to the campaign directory if it contains
    /// that, which holds when both move together. The last is absolute, which holds when only the directory moves.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    working_folders: Vec<String>,
}

impl Manifest {
    pub const FILE: &str = "squall.json";

    /// Describes a campaign in `root` whose target was typed in the current folder.
    pub fn new(root: &Path, target: &str, family: &str) -> Result<Manifest> {
        let mut working_folders = Vec::new();
        let current = std::env::current_dir()?;
        if with_absolute_paths(target, &current).is_some() {
            if let Ok(below) = root.canonicalize()?.strip_prefix(&current) {
                working_folders.push("../".repeat(below.components().count()));
            }
            working_folders.extend(current.to_str().map(String::from));
        }
        Ok(Manifest {
            format: FORMAT,
            target: target.into(),
            family: family.into(),
            working_folders,
        })
    }

    pub fn read(root: &Path) -> Result<Manifest> {
        let path = root.join(Self::FILE);
        let text = std::fs::read(&path).map_err(|error| {
            let (name, file, hint) = (root.display(), Self::FILE, likely_campaigns(root));
            anyhow!("{name} is no campaign directory: {file}: {error}{hint}")
        })?;
        let json: serde_json::Value =
            serde_json::from_slice(&text).with_context(|| path.display().to_string())?;
        let format = json["format"].as_u64().unwrap_or(0);
        ensure!(
            format <= FORMAT.into(),
            "{} has format {format}, from a newer Squall than this",
            root.display()
        );
        serde_json::from_value(json).with_context(|| path.display().to_string())
    }

    pub fn write(&self, root: &Path) -> Result<()> {
        write_atomic(
            &root.join(Self::FILE),
            serde_json::to_string_pretty(self)? + "\n",
        )
    }

    /// The target, spelled so that it opens from the current folder.
    pub fn target_from_here(&self, root: &Path) -> String {
        self.absolute_target(root)
            .filter(|_| !self.is_same_target(root, &self.target))
            .unwrap_or_else(|| self.target.clone())
    }

    /// Whether `target`, typed in the current folder, names the same files as the manifest's target.
    pub fn is_same_target(&self, root: &Path, target: &str) -> bool {
        let stored = self
            .absolute_target(root)
            .unwrap_or_else(|| self.target.clone());
        with_absolute_paths(target, Path::new("."))
            .as_deref()
            .unwrap_or(target)
            == stored
    }

    fn absolute_target(&self, root: &Path) -> Option<String> {
        self.working_folders
            .iter()
            .find_map(|folder| with_absolute_paths(&self.target, &root.join(folder)))
    }
}

/// Rewrites the relative files in a target `NAME:LIBRARY` or `cmd:COMMAND` as absolute paths, starting from `folder`.
/// Gives `None` if the target names no such file there.
fn with_absolute_paths(target: &str, folder: &Path) -> Option<String> {
    let (name, argument) = target.split_once(':')?;
    if name.split(',').next() != Some("cmd") {
        return Some(format!("{name}:{}", absolute_file(argument, folder)?));
    }
    let mut words = shlex::split(argument)?;
    let mut found = false;
    for (index, word) in words.iter_mut().enumerate() {
        let is_on_search_path = index == 0 && !word.contains('/');
        if !is_on_search_path && let Some(file) = absolute_file(word, folder) {
            *word = file;
            found = true;
        }
    }
    let command = shlex::try_join(words.iter().map(String::as_str)).ok()?;
    found.then(|| format!("{name}:{command}"))
}

/// Keeps the file's own name even if it is a link, since a program may go by the name that it was called with.
fn absolute_file(word: &str, folder: &Path) -> Option<String> {
    let path = folder.join(word);
    if Path::new(word).is_absolute() || !path.is_file() {
        return None;
    }
    let absolute = path.parent()?.canonicalize().ok()?.join(path.file_name()?);
    absolute.to_str().map(String::from)
}

/// Text to append to the error for a path that is no campaign: the campaign that holds it, or those whose names continue
/// its name, as `make fuzz` names them.
fn likely_campaigns(root: &Path) -> String {
    let parent = Path::new(".").join(root.parent().unwrap_or(root));
    let siblings = std::fs::read_dir(parent).into_iter().flatten().flatten();
    let siblings = siblings.map(|entry| root.with_file_name(entry.file_name()));
    let longer =
        siblings.filter(|path| path.to_string_lossy().starts_with(&*root.to_string_lossy()));
    let candidates = root.ancestors().map(Path::to_path_buf).chain(longer);
    let campaigns = candidates.filter(|path| {
        path != root && path.file_name().is_some() && path.join(Manifest::FILE).is_file()
    });
    let mut names = Vec::from_iter(campaigns.map(|path| path.display().to_string()));
    names.sort();
    match names.is_empty() {
        true => String::new(),
        false => format!("; did you mean {}?", names.join(" or ")),
    }
}
