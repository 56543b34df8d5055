//! Joins corpora, and thins one out without losing an edge.

use super::directory::{Directory, named};
use super::{journal, tidy};
use crate::base::{Family, Limits, names, read_program, write_atomic};
use crate::runner::{End, Mode, Runner, Solver, process};
use anyhow::{Context, Result, ensure};
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

/// Each edge remembers this many of the entries that take it, which bounds the memory by the solver's size.
const HOLDERS: u8 = 16;

#[derive(Default)]
pub struct Merged {
    pub added: usize,
    pub present: usize,
    /// Why each entry that was left out cannot be read.
    pub damaged: Vec<String>,
}

/// Copies the entries that `into` lacks. They run when its campaign next starts.
pub fn merge<F: Family>(into: &Directory, sources: &[Directory]) -> Result<Merged> {
    let (_presence, mut merged) = (into.enter()?, Merged::default());
    for source in sources {
        for name in names(&source.corpus())? {
            match read_program::<F>(&source.corpus().join(name))
                .map(|(program, _)| named::<F>(&program))
            {
                Ok((name, _)) if into.corpus().join(&name).exists() => merged.present += 1,
                Ok((name, text)) => {
                    write_atomic(&into.corpus().join(name), text)?;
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
    /// Of those that stay, the ones that did not run to their end here, so that their edges are not known.
    pub unmeasured: usize,
    pub edges: usize,
}

/// Which entries take which edges.
struct Cover {
    holders: Vec<u8>,
    /// By entry: those of its edges that had room for another holder. `None` if it did not run.
    held: Vec<Option<Vec<u32>>>,
}

impl Cover {
    fn add(&mut self, entry: usize, edges: impl Iterator<Item = u32>) {
        let held = Vec::from_iter(edges.filter(|&edge| self.holders[edge as usize] < HOLDERS));
        held.iter()
            .for_each(|&edge| self.holders[edge as usize] += 1);
        self.held[entry] = Some(held);
    }

    /// Gives an entry up if each of its edges has another holder.
    fn spare(&mut self, entry: usize) -> bool {
        let held = self.held[entry]
            .take_if(|held| held.iter().all(|&edge| self.holders[edge as usize] > 1));
        held.iter()
            .flatten()
            .for_each(|&edge| self.holders[edge as usize] -= 1);
        held.is_some()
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
    let mut paths = Vec::from_iter(
        names(&directory.corpus())?
            .into_iter()
            .map(|name| directory.corpus().join(name)),
    );
    paths.sort_by_cached_key(|path| path.metadata().map_or(0, |about| about.len()));
    let (next, cover) = (
        AtomicUsize::new(0),
        Mutex::new(Cover {
            holders: vec![0; counters.len],
            held: vec![None; paths.len()],
        }),
    );
    let measure = || -> Result<()> {
        let mut runner = Runner::new(solver.clone(), Mode::InProcess);
        while let entry = next.fetch_add(1, Ordering::Relaxed)
            && let Some(path) = paths.get(entry).filter(|_| !process::stopping())
        {
            let Ok((program, _)) = read_program::<F>(path) else {
                continue;
            };
            if F::validate(&program, &solver.profile).is_ok()
                && let run = runner.run(&program, &limits)?
                && run.end == End::Finished
            {
                cover
                    .lock()
                    .expect("no holder panics")
                    .add(entry, run.edges.iter().map(|hit| hit.edge()));
            }
        }
        Ok(())
    };
    process::in_threads(jobs, |_| measure())?;
    ensure!(!process::stopping(), "stopped; the corpus is as it was");
    let mut cover = cover.into_inner().expect("no holder panics");
    let unmeasured = cover.held.iter().filter(|held| held.is_none()).count();
    // First the journals forget the entries, so that a kill leaves none that names a deleted one.
    tidy::builds(directory)?
        .iter()
        .try_for_each(|(build, _)| journal::compact(directory, build, false))?;
    let spared = Vec::from_iter((0..paths.len()).rev().filter(|&entry| cover.spare(entry)));
    spared
        .iter()
        .try_for_each(|&entry| std::fs::remove_file(&paths[entry]))?;
    let edges = cover.holders.iter().filter(|&&holders| holders > 0).count();
    Ok(Minimized {
        before: paths.len(),
        after: paths.len() - spared.len(),
        unmeasured,
        edges,
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::Entropy;
    use std::collections::BTreeSet;

    #[test]
    fn the_entries_that_stay_take_every_edge() {
        let mut entropy = Entropy::new(1);
        let mut edges = || {
            entropy.draw(|choices| {
                BTreeSet::from_iter((0..20).map(|_| choices.log_within(1..=999) as u32))
            })
        };
        let entries = Vec::from_iter((0..500).map(|_| edges()));
        let mut cover = Cover {
            holders: vec![0; 1000],
            held: vec![None; 500],
        };
        entries
            .iter()
            .enumerate()
            .for_each(|(entry, edges)| cover.add(entry, edges.iter().copied()));
        let kept = Vec::from_iter(
            (0..500)
                .rev()
                .filter(|&entry| !cover.spare(entry))
                .map(|entry| &entries[entry]),
        );
        assert!(kept.len() < 400, "{}", kept.len());
        assert_eq!(
            BTreeSet::from_iter(kept.into_iter().flatten()),
            BTreeSet::from_iter(entries.iter().flatten())
        );
    }
}
