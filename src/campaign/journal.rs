//! What each worker has reached and kept, so that other workers and later runs need not run it again.
//!
//! A journal is JSON lines with one writer, which only appends; a line counts once it is whole. Edge numbers mean
//! something for one build alone, so a journal's name starts with its build's key and others are ignored.

use super::directory::{Directory, digest};
use crate::base::{Family, names, write_atomic};
use crate::runner::{Hit, Solver};
use anyhow::{Context, Result};
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::fs::File;
use std::io::{BufRead, BufReader, ErrorKind, Seek, SeekFrom, Write};
use std::path::PathBuf;

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Record {
    /// Edges that some test reached for the first time.
    Reached(Vec<u32>),
    /// Edges that a judged test reached for the first time.
    Judged(Vec<u32>),
    Kept {
        /// The file in `corpus/`.
        name: String,
        cost: f64,
        /// What no entry had before.
        new: Vec<Hit>,
        rare: Vec<u32>,
        /// To the focus.
        #[serde(default)]
        closeness: f64,
        /// Whether the entry is a judged test, and `new` is what no judged entry had.
        #[serde(default)]
        judged: bool,
    },
}

impl Record {
    pub fn is_judged(&self) -> bool {
        matches!(self, Record::Judged(_) | Record::Kept { judged: true, .. })
    }

    /// Marks the edges that this record shows to be reached, and counts those that were not yet.
    pub fn mark(&self, reached: &mut [bool]) -> u64 {
        let mut mark = |edge: u32| {
            reached
                .get_mut(edge as usize)
                .is_some_and(|seen| !std::mem::replace(seen, true))
        };
        match self {
            Record::Reached(edges) | Record::Judged(edges) => {
                edges.iter().filter(|&&edge| mark(edge)).count() as u64
            }
            Record::Kept { new, .. } => new.iter().filter(|hit| mark(hit.edge())).count() as u64,
        }
    }
}

/// Tells one build of a solver from another, by its version, its code and the layout of its edges.
pub fn build_key<F: Family>(solver: &Solver<F>, logic: Option<&str>) -> String {
    let mut hash = xxhash_rust::xxh3::Xxh3::new();
    let counters = solver.counters().unwrap_or_default();
    hash.update(format!("{} {logic:?} {}", solver.profile.version, counters.len).as_bytes());
    // A linked solver's description holds a digest of its code. A loaded one's is its path.
    hash.update(
        &std::fs::read(&solver.profile.build)
            .unwrap_or_else(|_| solver.profile.build.clone().into_bytes()),
    );
    (0..counters.len as u32)
        .filter(|&edge| counters.starts_function(edge))
        .for_each(|edge| hash.update(&edge.to_le_bytes()));
    format!("{:016x}", hash.digest())
}

const EXTENSION: &str = ".jsonl";

/// The build key in the name of a journal.
pub fn build_of(name: &str) -> Option<&str> {
    Some(name.strip_suffix(EXTENSION)?.split_once('-')?.0)
}

fn path(directory: &Directory, build: &str, worker: &str) -> PathBuf {
    directory
        .workers()
        .join(format!("{build}-{worker}{EXTENSION}"))
}

/// Puts one journal in place of all of a build's, with each fact once. Without `entries` it keeps only the edges, so
/// the corpus runs again. No worker may be running.
pub fn compact(directory: &Directory, build: &str, entries: bool) -> Result<()> {
    let (mut hits, mut seen) = (FxHashSet::default(), FxHashSet::default());
    let (mut unjudged, mut judged) = (FxHashSet::default(), FxHashSet::default());
    let (mut reader, mut text) = (Reader::new(directory, build, None), String::new());
    reader.read(|mut record| {
        let edges = if record.is_judged() {
            &mut judged
        } else {
            &mut unjudged
        };
        match &mut record {
            Record::Reached(more) | Record::Judged(more) => edges.extend(more.drain(..)),
            Record::Kept {
                name, new, judged, ..
            } if entries && seen.insert(digest(name)) => {
                new.retain(|hit| hits.insert((*hit, *judged)));
                text += &(serde_json::to_string(&record)? + "\n");
            }
            Record::Kept { new, .. } => edges.extend(new.iter().map(|hit| hit.edge())),
        }
        Ok(())
    })?;
    for record in [
        Record::Reached(unjudged.difference(&judged).copied().collect()),
        Record::Judged(Vec::from_iter(judged)),
    ] {
        text += &(serde_json::to_string(&record)? + "\n");
    }
    let whole = path(directory, build, "all");
    write_atomic(&whole, text)?;
    // After a kill here, a fact is in two journals, which does no harm.
    let parts = reader
        .offsets
        .into_keys()
        .map(|name| directory.workers().join(name));
    Ok(parts
        .filter(|part| *part != whole)
        .try_for_each(std::fs::remove_file)?)
}

pub struct Writer {
    path: PathBuf,
}

impl Writer {
    pub fn create(directory: &Directory, build: &str, worker: &str) -> Result<Writer> {
        let path = path(directory, build, worker);
        File::create_new(&path).with_context(|| format!("cannot create {}", path.display()))?;
        Ok(Writer { path })
    }

    pub fn write(&mut self, record: &Record) -> Result<()> {
        let line = serde_json::to_string(record)? + "\n";
        self.append(line.as_bytes())
            .with_context(|| format!("cannot write {}", self.path.display()))
    }

    /// NFS shows other machines what was written once the file is closed.
    fn append(&self, bytes: &[u8]) -> std::io::Result<()> {
        File::options()
            .append(true)
            .open(&self.path)?
            .write_all(bytes)
    }
}

/// Follows all the journals of one build.
pub struct Reader {
    folder: PathBuf,
    build: String,
    /// How far each journal has been read.
    offsets: BTreeMap<String, u64>,
    /// A worker's own journal. It needs only the entries of the others.
    own: Option<PathBuf>,
}

impl Reader {
    pub fn new(directory: &Directory, build: &str, own: Option<&Writer>) -> Reader {
        let own = own.map(|writer| writer.path.clone());
        Reader {
            folder: directory.workers(),
            build: build.into(),
            offsets: BTreeMap::new(),
            own,
        }
    }

    /// Hands over the records written since the last call.
    pub fn read(&mut self, mut take: impl FnMut(Record) -> Result<()>) -> Result<()> {
        for name in names(&self.folder)?
            .into_iter()
            .filter(|name| build_of(name) == Some(&self.build))
        {
            let path = self.folder.join(&name);
            if self.own.as_ref() == Some(&path) {
                continue;
            }
            let offset = self.offsets.entry(name).or_default();
            let mut file = BufReader::new(match File::open(&path) {
                Err(error) if error.kind() == ErrorKind::NotFound => continue,
                file => file.with_context(|| format!("cannot read {}", path.display()))?,
            });
            file.seek(SeekFrom::Start(*offset))?;
            let mut line = Vec::new();
            // NFS may show a file's new length before its new bytes, which read as zeroes until then.
            while file.read_until(b'\n', &mut line)? > 0
                && line.ends_with(b"\n")
                && !line.contains(&0)
            {
                *offset += line.len() as u64;
                // An entry whose line is damaged is still in the corpus, and runs again at the next start.
                if (self.own.is_none() || line.starts_with(b"{\"kept"))
                    && let Ok(record) = serde_json::from_slice(&line)
                {
                    take(record)?;
                }
                line.clear();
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
        writer.append(b"{\"reached\":[2").unwrap();
        assert_eq!(fresh(), [1]);
        writer.append(b",3]}\n").unwrap();
        assert_eq!(fresh(), [2, 3]);
        let so_far = std::fs::read_to_string(&writer.path).unwrap();
        writer.append(b"\0\0reached\":[4]}\n").unwrap();
        assert_eq!(fresh(), [0; 0]);
        std::fs::write(&writer.path, so_far + "{\"reached\":[4]}\n").unwrap();
        assert_eq!(fresh(), [4]);
    }
}
