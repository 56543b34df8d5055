//! Records the edges that each worker has reached and the entries that it has kept, so that other workers and later
//! runs need not run those entries again.
//!
//! A journal is JSON lines with one writer, which only appends; a line counts once it is whole. Edge numbers mean
//! something for one build alone, so a journal's name starts with its build's key and others are ignored.

use super::{Directory, append, name_hash, warn};
use crate::base::{Family, names, write_atomic};
use crate::runner::{Hit, Solver};
use anyhow::{Context, Result};
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};
use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{BufRead, BufReader, ErrorKind, Seek, SeekFrom};
use std::path::PathBuf;

const EXTENSION: &str = ".jsonl";

/// One line of a journal.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Record {
    /// Edges that some test reached for the first time.
    Reached(Vec<u32>),
    /// Edges that a judged test reached for the first time.
    Judged(Vec<u32>),
    Kept(KeptEntry),
}

/// What another worker must know to schedule a corpus entry without running it.
#[derive(Debug, Serialize, Deserialize)]
pub struct KeptEntry {
    /// The entry's file in `corpus/`.
    pub name: String,
    /// The seconds that the entry takes to run.
    pub cost: f64,
    /// The hits that no entry had before this one.
    #[serde(rename = "new")]
    pub new_hits: Vec<Hit>,
    #[serde(rename = "rare")]
    pub rare_edges: Vec<u32>,
    /// The edges of the `--focus` code that paid the entry the most.
    #[serde(default, rename = "focus", skip_serializing_if = "Vec::is_empty")]
    pub focus_edges: Vec<FocusEdge>,
    /// Whether the entry is a judged test. If so, `new_hits` are those that no judged entry had.
    #[serde(default)]
    pub judged: bool,
}

/// An edge, and its worth to the focus.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct FocusEdge(pub u32, pub f32);

impl Record {
    pub fn is_judged(&self) -> bool {
        matches!(
            self,
            Record::Judged(_) | Record::Kept(KeptEntry { judged: true, .. })
        )
    }

    /// Marks the edges that this record shows to be reached, and counts those that were not marked yet.
    pub fn mark(&self, reached: &mut [bool]) -> u64 {
        let mut mark = |edge: u32| {
            reached
                .get_mut(edge as usize)
                .is_some_and(|seen| !std::mem::replace(seen, true))
        };
        let marked = match self {
            Record::Reached(edges) | Record::Judged(edges) => {
                edges.iter().filter(|&&edge| mark(edge)).count()
            }
            Record::Kept(entry) => entry.new_hits.iter().filter(|hit| mark(hit.edge())).count(),
        };
        marked as u64
    }

    fn to_line(&self) -> Result<String> {
        Ok(serde_json::to_string(self)? + "\n")
    }
}

/// Tells one build of a solver from another, by its version, its code and the layout of its edges.
pub fn build_key<F: Family>(solver: &Solver<F>, logic: Option<&str>) -> String {
    let mut hash = xxhash_rust::xxh3::Xxh3::new();
    let counters = solver.counters().unwrap_or_default();
    hash.update(format!("{} {logic:?} {}", solver.profile.version, counters.len).as_bytes());
    // A linked solver's description holds a digest of its code. A loaded one's is its path.
    hash.update(
        &fs::read(&solver.profile.build)
            .unwrap_or_else(|_| solver.profile.build.clone().into_bytes()),
    );
    (0..counters.len as u32)
        .filter(|&edge| counters.starts_function(edge))
        .for_each(|edge| hash.update(&edge.to_le_bytes()));
    format!("{:016x}", hash.digest())
}

/// The journals that were written for one build.
pub struct BuildJournals {
    pub key: String,
    pub journals: Vec<PathBuf>,
}

/// The builds that have journals, starting with the one that ran last.
pub fn builds(directory: &Directory) -> Result<Vec<BuildJournals>> {
    let mut by_key = BTreeMap::<String, Vec<PathBuf>>::new();
    for name in names(&directory.workers())? {
        if let Some(key) = build_key_in(&name) {
            by_key
                .entry(key.into())
                .or_default()
                .push(directory.workers().join(&name));
        }
    }
    let modified = |journal: &PathBuf| journal.metadata().ok()?.modified().ok();
    let mut builds = Vec::from_iter(
        by_key
            .into_iter()
            .map(|(key, journals)| BuildJournals { key, journals }),
    );
    builds.sort_by_cached_key(|build| Reverse(build.journals.iter().map(modified).max()));
    Ok(builds)
}

fn build_key_in(journal_name: &str) -> Option<&str> {
    Some(journal_name.strip_suffix(EXTENSION)?.split_once('-')?.0)
}

fn path(directory: &Directory, build_key: &str, worker: &str) -> PathBuf {
    directory
        .workers()
        .join(format!("{build_key}-{worker}{EXTENSION}"))
}

/// What `compact` keeps of a build's journals.
#[derive(Clone, Copy, PartialEq)]
pub enum Keep {
    Everything,
    /// The entries are forgotten, so the next run tries the corpus again.
    OnlyEdges,
}

impl BuildJournals {
    /// Replaces the journals by one that has each fact once. No worker may be running.
    pub fn compact(&self, directory: &Directory, keep: Keep) -> Result<()> {
        let mut text = String::new();
        let mut written_entries = FxHashSet::default();
        let mut written_hits = FxHashSet::default();
        let mut unjudged_edges = FxHashSet::default();
        let mut judged_edges = FxHashSet::default();
        Reader::new(directory, &self.key, None).read(|record| {
            let edges = if record.is_judged() {
                &mut judged_edges
            } else {
                &mut unjudged_edges
            };
            match record {
                Record::Reached(more) | Record::Judged(more) => edges.extend(more),
                Record::Kept(mut entry) => {
                    if keep == Keep::Everything && written_entries.insert(name_hash(&entry.name)) {
                        entry
                            .new_hits
                            .retain(|hit| written_hits.insert((*hit, entry.judged)));
                        text += &Record::Kept(entry).to_line()?;
                    } else {
                        edges.extend(entry.new_hits.iter().map(|hit| hit.edge()));
                    }
                }
            }
            Ok(())
        })?;
        text += &Record::Reached(unjudged_edges.difference(&judged_edges).copied().collect())
            .to_line()?;
        text += &Record::Judged(Vec::from_iter(judged_edges)).to_line()?;
        let whole = path(directory, &self.key, "all");
        write_atomic(&whole, text)?;
        // After a kill here, a fact is in two journals, which does no harm.
        let mut parts = self.journals.iter().filter(|part| **part != whole);
        Ok(parts.try_for_each(fs::remove_file)?)
    }

    /// Sets aside each journal that has a damaged line, and leaves its other lines in its place. No worker may be
    /// running.
    pub fn repair(&self, directory: &Directory) -> Result<()> {
        for journal in &self.journals {
            let bytes =
                fs::read(journal).with_context(|| format!("cannot read {}", journal.display()))?;
            // A last line without its end is what a kill leaves, and is no damage.
            let lines = bytes
                .split_inclusive(|&byte| byte == b'\n')
                .filter(|line| line.ends_with(b"\n"));
            let (sound, damaged): (Vec<_>, Vec<_>) =
                lines.partition(|line| serde_json::from_slice::<Record>(line).is_ok());
            if !damaged.is_empty() {
                let cause = format!(
                    "{} of its lines do not parse; the others are kept",
                    damaged.len()
                );
                directory.set_aside_damaged(journal, cause);
                write_atomic(journal, sound.concat())?;
            }
        }
        Ok(())
    }
}

/// Appends to one worker's journal.
pub struct Writer {
    path: PathBuf,
}

impl Writer {
    pub fn create(directory: &Directory, build_key: &str, worker: &str) -> Result<Writer> {
        let path = path(directory, build_key, worker);
        File::create_new(&path).with_context(|| format!("cannot create {}", path.display()))?;
        Ok(Writer { path })
    }

    pub fn write(&mut self, record: &Record) -> Result<()> {
        append(&self.path, record.to_line()?.as_bytes())
    }
}

/// Follows all the journals of one build as they grow.
pub struct Reader {
    folder: PathBuf,
    build_key: String,
    /// How many bytes of each journal have been read.
    offsets: BTreeMap<String, u64>,
    /// If the reader is a worker's: its own journal. A worker needs only the entries that the others have kept.
    own: Option<PathBuf>,
}

impl Reader {
    pub fn new(directory: &Directory, build_key: &str, own: Option<&Writer>) -> Reader {
        Reader {
            folder: directory.workers(),
            build_key: build_key.into(),
            offsets: BTreeMap::new(),
            own: own.map(|writer| writer.path.clone()),
        }
    }

    /// Passes each record that was written since the last call to `take`.
    pub fn read(&mut self, mut take: impl FnMut(Record) -> Result<()>) -> Result<()> {
        let is_worker = self.own.is_some();
        for name in names(&self.folder)? {
            let path = self.folder.join(&name);
            if build_key_in(&name) != Some(&self.build_key) || self.own.as_ref() == Some(&path) {
                continue;
            }
            let offset = self.offsets.entry(name).or_default();
            let mut file = BufReader::new(match File::open(&path) {
                Err(error) if error.kind() == ErrorKind::NotFound => continue,
                file => file.with_context(|| format!("cannot read {}", path.display()))?,
            });
            file.seek(SeekFrom::Start(*offset))?;
            let mut line = Vec::new();
            let mut damaged_lines = 0;
            // NFS may show a file's new length before its new bytes, which read as zeroes until then.
            while file.read_until(b'\n', &mut line)? > 0
                && line.ends_with(b"\n")
                && !line.contains(&0)
            {
                *offset += line.len() as u64;
                if !is_worker || line.starts_with(b"{\"kept") {
                    match serde_json::from_slice(&line) {
                        Ok(record) => take(record)?,
                        // An entry whose line is damaged is still in the corpus, and runs again at the next start.
                        Err(_) => damaged_lines += 1,
                    }
                }
                line.clear();
            }
            // The journal stays in place, since its writer may still be running.
            if damaged_lines > 0 && !is_worker {
                warn(format_args!(
                    "{} has {damaged_lines} damaged line(s), which are ignored",
                    path.display()
                ));
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_counts_once_it_is_whole_and_only_for_its_build() {
        let folder = tempfile::tempdir().unwrap();
        let directory = Directory::claim(folder.path(), "z3", "smt").unwrap();
        let mut writer = Writer::create(&directory, "aa", "w").unwrap();
        Writer::create(&directory, "bb", "w")
            .unwrap()
            .write(&Record::Reached(vec![9]))
            .unwrap();
        let mut reader = Reader::new(&directory, "aa", None);
        let mut fresh = || {
            let mut edges = Vec::new();
            let take = |record| {
                if let Record::Reached(more) = record {
                    edges.extend(more);
                }
                Ok(())
            };
            reader.read(take).unwrap();
            edges
        };
        writer.write(&Record::Reached(vec![1])).unwrap();
        append(&writer.path, b"{\"reached\":[2").unwrap();
        assert_eq!(fresh(), [1]);
        append(&writer.path, b",3]}\n").unwrap();
        assert_eq!(fresh(), [2, 3]);
        let so_far = fs::read_to_string(&writer.path).unwrap();
        append(&writer.path, b"\0\0reached\":[4]}\n").unwrap();
        assert_eq!(fresh(), [0; 0]);
        fs::write(&writer.path, so_far + "{\"reached\":[4]}\n").unwrap();
        assert_eq!(fresh(), [4]);
    }
}
