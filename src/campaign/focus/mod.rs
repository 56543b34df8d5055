//! `--focus`: how near a test comes to the code that the user changed, and which of its lines have run.

mod wanted;

use crate::base::Family;
use crate::runner::lines::{Survey, survey};
use crate::runner::{Hit, Solver, Tripwires};
use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

/// What reaching all of each ring is worth: the lines' own edges, their functions, and the rest of their files. The
/// outer rings lead the search while nothing reaches the lines.
const RINGS: [f32; 3] = [1.0, 0.5, 0.02];

pub struct Focus {
    /// For each edge of the solver, its worth, and whether it is in a function with a wanted line.
    edges: Vec<(f32, bool)>,
    files: Vec<File>,
    tripwires: Option<Arc<Tripwires>>,
    /// The parts of a diff that touch no code of the solver.
    pub ignored: Vec<String>,
}

#[derive(Default)]
struct File {
    name: String,
    edges: BTreeSet<u32>,
    /// The wanted lines that have code, each with its number among the tripwires. Empty for a whole file.
    lines: BTreeMap<u32, usize>,
}

/// A focused file in `stats.json`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Progress {
    pub file: String,
    pub edges: u64,
    pub edges_total: u64,
    pub reached: Vec<u32>,
    pub never: Vec<u32>,
}

impl Focus {
    /// Sets the target's tripwires. An error is the user's to mend.
    pub fn new<F: Family>(words: &[String], target: &mut Solver<F>) -> Result<Focus> {
        let wanted = Vec::from_iter(
            words
                .iter()
                .map(|word| wanted::read(word))
                .collect::<Result<Vec<_>>>()?
                .into_iter()
                .flatten(),
        );
        let counters = target.counters().filter(|counters| counters.table != 0);
        let counters = counters
            .with_context(|| format!("--focus needs {} built with `squall flags`", target.name))?;
        let (mut files, mut owners) = (Vec::<File>::new(), Vec::new());
        let Survey { sites, neighbours } = survey(counters, |name| {
            let own = Vec::from_iter(wanted.iter().filter(|wanted| wanted.covers(name)));
            let by_lines = own
                .first()
                .and(Some(own.iter().any(|wanted| wanted.lines.is_some())))?;
            let index = files
                .iter()
                .position(|file| file.name == name)
                .unwrap_or_else(|| {
                    files.push(File {
                        name: name.into(),
                        ..File::default()
                    });
                    owners.push(own);
                    files.len() - 1
                });
            Some((index, by_lines))
        });
        let (mut functions, mut wires, mut lines) = (BTreeSet::new(), Vec::new(), 0);
        for site in sites {
            let (file, mut own) = (
                &mut files[site.file],
                owners[site.file]
                    .iter()
                    .filter(|own| own.covers_line(site.line)),
            );
            if own.clone().next().is_some() {
                file.edges.insert(site.edge);
                functions.insert((site.function.start, site.function.end));
            }
            if own.any(|wanted| wanted.lines.is_some()) {
                let line = *file.lines.entry(site.line).or_insert(lines);
                lines = lines.max(line + 1);
                wires.push((site.address, line));
            }
        }
        files.retain(|file| !file.edges.is_empty());
        files.sort_by(|a, b| a.name.cmp(&b.name));
        let mut ignored = Vec::from_iter(wanted.is_empty().then(|| "the diff".into()));
        for wanted in wanted
            .iter()
            .filter(|wanted| !files.iter().any(|file| wanted.covers(&file.name)))
        {
            ensure!(
                wanted.in_diff,
                "--focus {}: the line tables of {} have no code there",
                wanted.path,
                target.name
            );
            ignored.push(format!("the change to {}", wanted.path.escape_debug()));
        }
        let rings: [Vec<u32>; 3] = [
            files
                .iter()
                .flat_map(|file| file.edges.iter().copied())
                .collect(),
            functions
                .into_iter()
                .flat_map(|(start, end)| start..end)
                .collect(),
            neighbours.into_iter().flatten().collect(),
        ];
        let mut edges = vec![(0.0, false); counters.len];
        for (index, ring) in rings.iter().enumerate() {
            for &edge in ring {
                let (worth, inner) = &mut edges[edge as usize];
                (*worth, *inner) = (
                    *worth + RINGS[index] / ring.len() as f32,
                    *inner || index < 2,
                );
            }
        }
        target.tripwires = Tripwires::new(wires, lines).map(Arc::new);
        Ok(Focus {
            edges,
            files,
            tripwires: target.tripwires.clone(),
            ignored,
        })
    }

    /// Tells one focus from another.
    pub fn digest(&self) -> u32 {
        let numbers = self
            .files
            .iter()
            .flat_map(|file| file.edges.iter().chain(file.lines.keys()));
        xxhash_rust::xxh3::xxh3_64(&Vec::from_iter(
            numbers.flat_map(|number| number.to_le_bytes()),
        )) as u32
    }

    /// 0 for a test that stays away from the focused files, and above 1 for one that covers the lines.
    pub fn closeness(&self, hits: &[Hit]) -> f64 {
        hits.iter()
            .filter_map(|hit| self.edges.get(hit.edge() as usize))
            .map(|edge| f64::from(edge.0))
            .sum()
    }

    /// Whether any of the hits is in a function with a wanted line.
    pub fn touches(&self, hits: &[Hit]) -> bool {
        hits.iter().any(|hit| {
            self.edges
                .get(hit.edge() as usize)
                .is_some_and(|edge| edge.1)
        })
    }

    /// Takes over the lines that an earlier run with this build and focus reached.
    pub fn resume(&self, earlier: &[Progress]) {
        for (file, earlier) in self.files.iter().zip(earlier) {
            for &line in earlier
                .reached
                .iter()
                .filter_map(|line| file.lines.get(line))
            {
                self.tripwires
                    .iter()
                    .for_each(|tripwires| tripwires.mark(line));
            }
        }
    }

    /// `reached` has a flag for each edge.
    pub fn progress(&self, reached: &[bool]) -> Vec<Progress> {
        let progress = |file: &File| {
            let ran = |index| {
                self.tripwires
                    .as_ref()
                    .map(|tripwires| tripwires.reached(index))
            };
            let lines = |truth| {
                file.lines
                    .iter()
                    .filter(|(_, index)| ran(**index) == Some(truth))
                    .map(|l| *l.0)
                    .collect()
            };
            let edges = file
                .edges
                .iter()
                .filter(|&&edge| reached[edge as usize])
                .count() as u64;
            let (name, edges_total) = (file.name.clone(), file.edges.len() as u64);
            Progress {
                file: name,
                edges,
                edges_total,
                reached: lines(true),
                never: lines(false),
            }
        };
        self.files.iter().map(progress).collect()
    }
}
