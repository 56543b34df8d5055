//! Each worker's file of counts, and their sum.

use super::directory::Directory;
use super::stats::Counts;
use crate::base::{names, reread_if_stale, write_atomic};
use anyhow::Result;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::collections::{BTreeMap, BTreeSet};
use std::time::SystemTime;

/// The ledger into which those of ended runs are folded.
const PAST: &str = "past.json";

/// One `squall fuzz` process, with any that it took over from.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Node {
    pub host: String,
    pub jobs: usize,
    pub tests: u64,
    /// When a worker last wrote, in seconds since 1970.
    pub heard_at: f64,
    /// Whether that was its last word.
    pub ended: bool,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Ledger {
    pub node: Option<(String, Node)>,
    /// Ledgers that are counted in this one, though a kill may have left them in place.
    folded: BTreeSet<String>,
    #[serde(flatten)]
    pub counts: Counts,
}

pub fn now() -> f64 {
    SystemTime::UNIX_EPOCH
        .elapsed()
        .unwrap_or_default()
        .as_secs_f64()
}

pub fn write(
    directory: &Directory,
    worker: &str,
    node: (String, Node),
    counts: Counts,
) -> Result<()> {
    let ledger = Ledger {
        node: Some(node),
        folded: BTreeSet::new(),
        counts,
    };
    write_atomic(
        &directory.workers().join(format!("{worker}.json")),
        serde_json::to_vec(&ledger)?,
    )
}

fn read(directory: &Directory, name: &str) -> Option<Ledger> {
    serde_json::from_slice(&reread_if_stale(|| std::fs::read(directory.workers().join(name))).ok()?)
        .ok()
}

/// The tests that a worker of this run has reported.
pub fn tests(directory: &Directory, worker: &str) -> u64 {
    read(directory, &format!("{worker}.json")).map_or(0, |ledger| ledger.counts.tests)
}

/// The sum over every worker that ever ran in the directory, and the nodes of those not yet folded.
pub fn gather(directory: &Directory) -> Result<(Counts, BTreeMap<String, Node>)> {
    let past = read(directory, PAST).unwrap_or_default();
    let (mut sum, mut nodes) = (
        serde_json::to_value(past.counts)?,
        BTreeMap::<String, Node>::new(),
    );
    for ledger in recent(directory)?
        .difference(&past.folded)
        .filter_map(|name| read(directory, name))
    {
        if let Some((name, latest)) = ledger.node {
            let node = nodes.entry(name).or_default();
            let tests = node.tests + ledger.counts.tests;
            *node = Node {
                tests,
                ..if latest.heard_at > node.heard_at {
                    latest
                } else {
                    node.clone()
                }
            };
        }
        add(&mut sum, serde_json::to_value(ledger.counts)?);
    }
    Ok((serde_json::from_value(sum)?, nodes))
}

/// Puts one ledger in place of all. No worker may be running.
pub fn fold(directory: &Directory) -> Result<()> {
    let past = Ledger {
        node: None,
        folded: recent(directory)?,
        counts: gather(directory)?.0,
    };
    if !past.folded.is_empty() {
        write_atomic(&directory.workers().join(PAST), serde_json::to_vec(&past)?)?;
    }
    Ok(past
        .folded
        .iter()
        .try_for_each(|name| std::fs::remove_file(directory.workers().join(name)))?)
}

fn recent(directory: &Directory) -> Result<BTreeSet<String>> {
    Ok(names(&directory.workers())?
        .into_iter()
        .filter(|name| name.ends_with(".json") && name != PAST)
        .collect())
}

fn add(sum: &mut Value, more: Value) {
    match (sum, more) {
        (Value::Object(sum), Value::Object(more)) => {
            more.into_iter()
                .for_each(|(key, value)| add(sum.entry(key).or_insert(Value::Null), value));
        }
        (sum @ Value::Number(_), more) => {
            *sum = match (sum.as_u64(), more.as_u64()) {
                (Some(ours), Some(theirs)) => ours.saturating_add(theirs).into(),
                _ => (sum.as_f64().unwrap_or(0.0) + more.as_f64().unwrap_or(0.0)).into(),
            }
        }
        (sum, more) => *sum = more,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn folding_keeps_the_sum_even_if_a_kill_leaves_the_parts() {
        let folder = tempfile::tempdir().unwrap();
        let directory = Directory::claim(folder.path(), "z3", "smt").unwrap();
        let report = |worker, tests| {
            write(
                &directory,
                worker,
                ("here".into(), Node::default()),
                Counts {
                    tests,
                    ..Counts::default()
                },
            )
            .unwrap()
        };
        report("a", 3);
        report("b", 4);
        assert_eq!(gather(&directory).unwrap().1["here"].tests, 7);
        fold(&directory).unwrap();
        report("b", 4);
        report("c", 10);
        assert_eq!(gather(&directory).unwrap().0.tests, 17);
        fold(&directory).unwrap();
        assert_eq!(
            (
                gather(&directory).unwrap().0.tests,
                names(&directory.workers()).unwrap().len()
            ),
            (17, 1)
        );
    }
}
