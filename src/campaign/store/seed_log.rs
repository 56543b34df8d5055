//! Remembers which seeds have had their turn, so that a resumed campaign goes on with the others.
//!
//! Each worker appends a line for each seed to a log of its own. Unlike a journal, a log holds for every build.

use super::{Directory, append};
use crate::base::{names, write_atomic};
use anyhow::Result;
use std::collections::BTreeMap;
use std::path::PathBuf;

const EXTENSION: &str = ".seeds";

/// For the id of each seed that has had its turn, whether it was ever usable.
pub type TriedSeeds = BTreeMap<u64, bool>;

pub fn note(directory: &Directory, worker: &str, seed: u64, used: bool) -> Result<()> {
    append(&path(directory, worker), line(seed, used).as_bytes())
}

/// Reads every worker's log. A line that does not parse only gives its seed another early turn.
pub fn read(directory: &Directory) -> Result<TriedSeeds> {
    let mut tried = TriedSeeds::new();
    for log in logs(directory)? {
        let bytes = std::fs::read(log).unwrap_or_default();
        for line in String::from_utf8_lossy(&bytes).lines() {
            if let Some((id, outcome)) = line.split_once(' ')
                && let Ok(id) = u64::from_str_radix(id, 16)
            {
                *tried.entry(id).or_default() |= outcome == "used";
            }
        }
    }
    Ok(tried)
}

/// Replaces all logs by one. No worker may be running.
pub fn compact(directory: &Directory) -> Result<()> {
    let whole = path(directory, "all");
    let mut parts = logs(directory)?;
    parts.retain(|log| *log != whole);
    if !parts.is_empty() {
        let lines = read(directory)?
            .into_iter()
            .map(|(seed, used)| line(seed, used));
        write_atomic(&whole, String::from_iter(lines))?;
    }
    Ok(parts.iter().try_for_each(std::fs::remove_file)?)
}

fn line(seed: u64, used: bool) -> String {
    format!("{seed:016x} {}\n", if used { "used" } else { "skipped" })
}

fn path(directory: &Directory, worker: &str) -> PathBuf {
    directory.workers().join(format!("{worker}{EXTENSION}"))
}

fn logs(directory: &Directory) -> Result<Vec<PathBuf>> {
    let names = names(&directory.workers())?.into_iter();
    let logs = names.filter(|name| name.ends_with(EXTENSION));
    Ok(logs.map(|name| directory.workers().join(name)).collect())
}
