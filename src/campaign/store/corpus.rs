//! Merges corpora, and minimizes one without losing an edge.

use super::journal::{self, Keep};
use super::{Directory, EntryFile};
use crate::base::{Family, Limits, parse_named, read_input, read_program, write_atomic};
use crate::process;
use crate::runner::{End, Mode, Runner, Solver};
use anyhow::{Context, Result, ensure};
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

/// Minimization remembers at most this many entries for each edge, which bounds its memory by the solver's size.
const MAX_ENTRIES_PER_EDGE: u8 = 16;

/// What reading a corpus entry gave.
pub enum ReadResult<P> {
    Program(P),
    /// The file cannot be read just now, as when another machine replaces it.
    Unavailable,
    /// The file does not parse, for this reason, and has been set aside.
    Damaged(String),
}

pub fn read_entry<F: Family>(directory: &Directory, name: &str) -> ReadResult<F::Program> {
    let path = directory.corpus().join(name);
    // The second attempt gets past a stale NFS handle.
    let Ok(text) = read_input(&path).or_else(|_| read_input(&path)) else {
        return ReadResult::Unavailable;
    };
    match parse_named::<F>(&path, &text) {
        Ok((program, _)) => ReadResult::Program(program),
        Err(error) => {
            directory.set_aside_damaged(&path, &error);
            ReadResult::Damaged(format!("{error:#}"))
        }
    }
}

#[derive(Default)]
pub struct Merged {
    pub added: usize,
    /// The entries that the destination had already.
    pub present: usize,
    /// Why each entry that was left out cannot be read.
    pub damaged: Vec<String>,
}

/// Copies the entries that `into` lacks. They run when its campaign next starts. The sources are only read.
pub fn merge<F: Family>(into: &Directory, sources: &[Directory]) -> Result<Merged> {
    let _in_use = into.enter()?;
    let mut merged = Merged::default();
    for source in sources {
        for name in source.entries()? {
            let read = read_program::<F>(&source.corpus().join(name));
            match read.map(|(program, _)| EntryFile::of::<F>(&program)) {
                Ok(file) if into.corpus().join(&file.name).exists() => merged.present += 1,
                Ok(file) => {
                    write_atomic(&into.corpus().join(file.name), file.text)?;
                    merged.added += 1;
                }
                Err(error) => merged.damaged.push(format!("{error:#}")),
            }
        }
    }
    Ok(merged)
}

pub struct Minimized {
    pub before: usize,
    pub after: usize,
    /// The entries that stay because they did not run to their end, so that their edges are not known.
    pub unmeasured: usize,
    pub edges: usize,
}

/// Which entries take which edges.
struct EdgeCover {
    /// For each edge, how many entries are remembered as taking it.
    entry_counts: Vec<u8>,
    /// For each entry, the edges for which it is remembered; `None` if it did not run.
    edges_of: Vec<Option<Vec<u32>>>,
}

impl EdgeCover {
    fn new(edges: usize, entries: usize) -> EdgeCover {
        EdgeCover {
            entry_counts: vec![0; edges],
            edges_of: vec![None; entries],
        }
    }

    fn add(&mut self, entry: usize, edges: impl Iterator<Item = u32>) {
        let edges = Vec::from_iter(
            edges.filter(|&edge| self.entry_counts[edge as usize] < MAX_ENTRIES_PER_EDGE),
        );
        for &edge in &edges {
            self.entry_counts[edge as usize] += 1;
        }
        self.edges_of[entry] = Some(edges);
    }

    /// Removes an entry if another one takes each of its edges, and says whether it did.
    fn remove_if_redundant(&mut self, entry: usize) -> bool {
        let is_shared = |&edge: &u32| self.entry_counts[edge as usize] > 1;
        let Some(edges) = self.edges_of[entry].take_if(|edges| edges.iter().all(is_shared)) else {
            return false;
        };
        for edge in edges {
            self.entry_counts[edge as usize] -= 1;
        }
        true
    }
}

/// Runs every entry, and deletes those whose edges others take too, the largest first. The caller must have the
/// directory to itself.
pub fn minimize<F: Family>(
    directory: &Directory,
    solver: &Solver<F>,
    limits: Limits,
    jobs: usize,
) -> Result<Minimized> {
    let counters = solver
        .counters()
        .context("the target has no edge counters to go by")?;
    let corpus = directory.corpus();
    let mut names = directory.entries()?;
    names.sort_by_cached_key(|name| corpus.join(name).metadata().map_or(0, |file| file.len()));
    let next = AtomicUsize::new(0);
    let damaged = AtomicUsize::new(0);
    let cover = Mutex::new(EdgeCover::new(counters.len, names.len()));
    let measure = || -> Result<()> {
        let mut runner = Runner::new(solver.clone(), Mode::InProcess);
        while let entry = next.fetch_add(1, Ordering::Relaxed)
            && let Some(name) = names.get(entry)
            && !process::stopping()
        {
            match read_entry::<F>(directory, name) {
                ReadResult::Program(program) if F::validate(&program, &solver.profile).is_ok() => {
                    let run = runner.run(&program, &limits)?;
                    if run.end == End::Finished {
                        let edges = run.edges.iter().map(|hit| hit.edge());
                        cover
                            .lock()
                            .expect("no thread panics under the lock")
                            .add(entry, edges);
                    }
                }
                ReadResult::Damaged(_) => _ = damaged.fetch_add(1, Ordering::Relaxed),
                ReadResult::Program(_) | ReadResult::Unavailable => {}
            }
        }
        Ok(())
    };
    process::in_threads(jobs, |_| measure())?;
    ensure!(!process::stopping(), "stopped; the corpus is as it was");
    let mut cover = cover.into_inner().expect("no thread panics under the lock");
    let damaged = damaged.into_inner();
    let unmeasured = cover
        .edges_of
        .iter()
        .filter(|edges| edges.is_none())
        .count()
        - damaged;
    // First the journals forget the entries, so that a kill leaves none that names a deleted one.
    for build in journal::builds(directory)? {
        build.repair(directory)?;
        build.compact(directory, Keep::OnlyEdges)?;
    }
    let mut after = names.len() - damaged;
    for (entry, name) in names.iter().enumerate().rev() {
        if cover.remove_if_redundant(entry) {
            std::fs::remove_file(corpus.join(name))?;
            after -= 1;
        }
    }
    Ok(Minimized {
        before: names.len(),
        after,
        unmeasured,
        edges: cover
            .entry_counts
            .iter()
            .filter(|&&count| count > 0)
            .count(),
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::Entropy;
    use std::collections::BTreeSet;

    #[test]
    fn the_entries_that_stay_take_every_edge() {
        (1..=5).for_each(minimize_random_entries);
    }

    fn minimize_random_entries(seed: u64) {
        let mut entropy = Entropy::new(seed);
        let mut edges = || {
            entropy.draw(|choices| {
                BTreeSet::from_iter((0..20).map(|_| choices.log_within(1..=999) as u32))
            })
        };
        let entries = Vec::from_iter((0..500).map(|_| edges()));
        let mut cover = EdgeCover::new(1000, 500);
        entries
            .iter()
            .enumerate()
            .for_each(|(entry, edges)| cover.add(entry, edges.iter().copied()));
        let kept = Vec::from_iter(
            (0..500)
                .rev()
                .filter(|&entry| !cover.remove_if_redundant(entry))
                .map(|entry| &entries[entry]),
        );
        assert!(kept.len() < 400, "{}", kept.len());
        assert_eq!(
            BTreeSet::from_iter(kept.into_iter().flatten()),
            BTreeSet::from_iter(entries.iter().flatten())
        );
    }
}
