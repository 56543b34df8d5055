//! Writes each worker's counts to a file in `workers/`, and sums those files.

use super::Counts;
use crate::base::{names, reread_if_stale, write_atomic};
use crate::campaign::store::Directory;
use anyhow::Result;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::collections::{BTreeMap, BTreeSet};
use std::time::SystemTime;

/// The file that holds the summed counts of runs that have ended.
const PAST_RUNS: &str = "past.json";

/// One machine or array task: a `squall fuzz` process, and any that it took over from.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Node {
    pub host: String,
    pub jobs: usize,
    pub tests: u64,
    /// When one of its workers last wrote, in seconds since 1970.
    pub heard_at: f64,
    /// Whether that worker was ending when it wrote.
    pub ended: bool,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct CountsFile {
    /// The name and state of the worker's node.
    node: Option<(String, Node)>,
    /// The files whose counts this one includes. A kill may have left them in place.
    #[serde(rename = "folded")]
    includes: BTreeSet<String>,
    #[serde(flatten)]
    counts: Counts,
}

/// The seconds since 1970.
pub fn now() -> f64 {
    SystemTime::UNIX_EPOCH
        .elapsed()
        .unwrap_or_default()
        .as_secs_f64()
}

pub fn write(
    directory: &Directory,
    worker: &str,
    node_name: String,
    node: Node,
    counts: Counts,
) -> Result<()> {
    let file = CountsFile {
        node: Some((node_name, node)),
        includes: BTreeSet::new(),
        counts,
    };
    write_atomic(
        &directory.workers().join(file_name(worker)),
        serde_json::to_vec(&file)?,
    )
}

fn file_name(worker: &str) -> String {
    format!("{worker}.json")
}

/// Gives `None` for a file that is missing, or that is damaged and has now been set aside.
fn read(directory: &Directory, name: &str) -> Option<CountsFile> {
    let path = directory.workers().join(name);
    let bytes = reread_if_stale(|| std::fs::read(&path)).ok()?;
    serde_json::from_slice(&bytes)
        .inspect_err(|error| directory.set_aside_damaged(&path, error))
        .ok()
}

/// Sums the counts that these workers of the current run have written.
pub fn sum_of(directory: &Directory, workers: &[String]) -> Result<Counts> {
    let files = workers
        .iter()
        .filter_map(|worker| read(directory, &file_name(worker)));
    sum(files.map(|file| file.counts))
}

pub struct Totals {
    /// The sum over every worker that ever ran in the directory.
    pub counts: Counts,
    /// The nodes that have run since the files were last compacted, by name.
    pub nodes: BTreeMap<String, Node>,
}

pub fn totals(directory: &Directory) -> Result<Totals> {
    let past = read(directory, PAST_RUNS).unwrap_or_default();
    let mut all_counts = vec![past.counts];
    let mut nodes = BTreeMap::<String, Node>::new();
    for name in worker_files(directory)?.difference(&past.includes) {
        let Some(file) = read(directory, name) else {
            continue;
        };
        if let Some((node_name, reported)) = file.node {
            let node = nodes.entry(node_name).or_default();
            let tests = node.tests.saturating_add(file.counts.tests);
            if reported.heard_at > node.heard_at {
                *node = reported;
            }
            node.tests = tests;
        }
        all_counts.push(file.counts);
    }
    Ok(Totals {
        counts: sum(all_counts)?,
        nodes,
    })
}

/// Replaces all files of counts by one. No worker may be running.
pub fn compact(directory: &Directory) -> Result<()> {
    // Summing comes first, since it may set damaged files aside.
    let counts = totals(directory)?.counts;
    let past = CountsFile {
        node: None,
        includes: worker_files(directory)?,
        counts,
    };
    if !past.includes.is_empty() {
        write_atomic(
            &directory.workers().join(PAST_RUNS),
            serde_json::to_vec(&past)?,
        )?;
    }
    for name in &past.includes {
        std::fs::remove_file(directory.workers().join(name))?;
    }
    Ok(())
}

fn worker_files(directory: &Directory) -> Result<BTreeSet<String>> {
    let names = names(&directory.workers())?.into_iter();
    Ok(names
        .filter(|name| name.ends_with(".json") && name != PAST_RUNS)
        .collect())
}

/// Sums by way of JSON, so that a new counter needs no code here.
fn sum(all: impl IntoIterator<Item = Counts>) -> Result<Counts> {
    let mut total = serde_json::to_value(Counts::default())?;
    for counts in all {
        add(&mut total, serde_json::to_value(counts)?);
    }
    Ok(serde_json::from_value(total)?)
}

fn add(total: &mut Value, more: Value) {
    match (total, more) {
        (Value::Object(total), Value::Object(more)) => {
            for (key, value) in more {
                add(total.entry(key).or_insert(Value::Null), value);
            }
        }
        (total @ Value::Number(_), more) => {
            *total = match (total.as_u64(), more.as_u64()) {
                (Some(ours), Some(theirs)) => ours.saturating_add(theirs).into(),
                _ => (total.as_f64().unwrap_or(0.0) + more.as_f64().unwrap_or(0.0)).into(),
            }
        }
        (total, more) => *total = more,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn compacting_keeps_the_sum_even_if_a_kill_leaves_the_parts() {
        let folder = tempfile::tempdir().unwrap();
        let directory = Directory::claim(folder.path(), "z3", "smt").unwrap();
        let report = |worker, tests| {
            write(
                &directory,
                worker,
                "here".into(),
                Node::default(),
                Counts {
                    tests,
                    ..Counts::default()
                },
            )
            .unwrap()
        };
        report("a", 3);
        report("b", 4);
        assert_eq!(totals(&directory).unwrap().nodes["here"].tests, 7);
        compact(&directory).unwrap();
        report("b", 4);
        report("c", 10);
        assert_eq!(totals(&directory).unwrap().counts.tests, 17);
        compact(&directory).unwrap();
        assert_eq!(
            (
                totals(&directory).unwrap().counts.tests,
                names(&directory.workers()).unwrap().len()
            ),
            (17, 1)
        );
    }
}
