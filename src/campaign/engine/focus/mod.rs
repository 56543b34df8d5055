//! Implements `--focus`: scores a test by the chosen code that it runs, and tells which chosen lines have run.

mod diff;
mod edge_scores;
mod feature_scores;
mod selection;
mod tracer;

pub use edge_scores::FocusCounts;
pub use feature_scores::FeatureScores;
pub use tracer::LineTracer;

use crate::base::Family;
use crate::campaign::stats::Progress;
use crate::campaign::store::journal::FocusEdge;
use crate::runner::lines::{FocusedCode, survey};
use crate::runner::{Breakpoints, Hit, Solver};
use anyhow::{Context, Result, ensure};
use edge_scores::EdgeScores;
use selection::Selection;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

pub struct Focus {
    edges: EdgeScores,
    files: Vec<FocusFile>,
    /// `None` on a machine where breakpoints cannot be set.
    breakpoints: Option<LineCoverage>,
    /// The parts of a diff that touch no code of the solver.
    pub ignored: Vec<String>,
}

struct FocusFile {
    name: String,
    /// The edges of the focused part of the file.
    edges: BTreeSet<u32>,
    /// The focused lines that have code, each with the number of its breakpoint. Empty if the focus is the whole file.
    lines: BTreeMap<u32, usize>,
}

/// Two sets of breakpoints on the focused lines. Each remembers which of its lines have run.
struct LineCoverage {
    /// These are set for every test.
    any_test: Arc<Breakpoints>,
    /// These are set only in the `LineTracer`'s runner, which runs only judged tests.
    judged_tests: Arc<Breakpoints>,
}

impl Focus {
    /// Reads the arguments of `--focus`, and gives the target its breakpoints. An error means bad usage.
    pub fn new<F: Family>(arguments: &[String], target: &mut Solver<F>) -> Result<Focus> {
        let mut selections = Vec::new();
        for argument in arguments {
            selections.extend(selection::read(argument)?);
        }
        let counters = target.counters().filter(|counters| counters.table != 0);
        let counters = counters
            .with_context(|| format!("--focus needs {} built with `squall flags`", target.name))?;

        let mut files = Vec::<FocusFile>::new();
        let mut selections_by_file = Vec::<Vec<&Selection>>::new();
        let FocusedCode { sites, neighbours } = survey(counters, |name| {
            let own = Vec::from_iter(
                selections
                    .iter()
                    .filter(|selection| selection.covers_file(name)),
            );
            if own.is_empty() {
                return None;
            }
            let by_lines = own.iter().any(|selection| selection.lines.is_some());
            let index = files
                .iter()
                .position(|file| file.name == name)
                .unwrap_or(files.len());
            if index == files.len() {
                files.push(FocusFile {
                    name: name.into(),
                    edges: BTreeSet::new(),
                    lines: BTreeMap::new(),
                });
                selections_by_file.push(own);
            }
            Some((index, by_lines))
        });

        let mut focused_sites = Vec::new();
        let mut numbered_sites = Vec::new();
        let mut line_count = 0;
        for site in &sites {
            let file = &mut files[site.file];
            let mut covering = selections_by_file[site.file]
                .iter()
                .filter(|selection| selection.covers_line(site.line))
                .peekable();
            if covering.peek().is_none() {
                continue;
            }
            file.edges.insert(site.edge);
            if covering.any(|selection| selection.lines.is_some()) {
                let number = *file.lines.entry(site.line).or_insert(line_count);
                line_count = line_count.max(number + 1);
                numbered_sites.push((site, number));
            }
            focused_sites.push(site);
        }
        files.retain(|file| !file.edges.is_empty());
        files.sort_by(|a, b| a.name.cmp(&b.name));

        let mut edges = EdgeScores::new(counters.len, &focused_sites, &neighbours);
        edges.add_guards(&numbered_sites, &sites);

        let addresses = numbered_sites
            .iter()
            .map(|(site, number)| (site.address, *number));
        let set_breakpoints =
            || Breakpoints::new(addresses.clone().collect(), line_count).map(Arc::new);
        let breakpoints = set_breakpoints().zip(set_breakpoints());
        let breakpoints = breakpoints.map(|(any_test, judged_tests)| LineCoverage {
            any_test,
            judged_tests,
        });
        target.breakpoints = breakpoints
            .as_ref()
            .map(|breakpoints| breakpoints.any_test.clone());
        // Many blocks have no counter, so a test may run a line and take none of the edges that are nearest to it.
        let in_functions = (0..counters.len as u32).filter(|&edge| edges.is_in_function(edge));
        target.focused_edges = in_functions.collect();
        Ok(Focus {
            ignored: without_code(&selections, &files, &target.name)?,
            edges,
            files,
            breakpoints,
        })
    }

    /// A hash that tells one focus from another.
    pub fn digest(&self) -> u32 {
        let numbers = self
            .files
            .iter()
            .flat_map(|file| file.edges.iter().chain(file.lines.keys()));
        xxhash_rust::xxh3::xxh3_64(&Vec::from_iter(
            numbers.flat_map(|number| number.to_le_bytes()),
        )) as u32
    }

    /// Counts a judged test. Gives its score, and the edges that pay it the most.
    pub fn count_test(
        &self,
        hits: &[Hit],
        limited: bool,
        counts: &mut FocusCounts,
    ) -> (f64, Vec<FocusEdge>) {
        let breakpoints = self.breakpoints.as_ref();
        let is_reached = |line| breakpoints.is_none_or(|own| own.judged_tests.reached(line));
        self.edges.count_test(hits, limited, is_reached, counts)
    }

    /// Whether an edge is in a function that has a focused line.
    pub fn contains(&self, edge: u32) -> bool {
        self.edges.is_in_function(edge)
    }

    /// Takes over the lines that an earlier run with this build and focus reached.
    pub fn resume(&self, earlier: &[Progress]) {
        let Some(breakpoints) = &self.breakpoints else {
            return;
        };
        for (file, earlier) in self.files.iter().zip(earlier) {
            for (line, &number) in file
                .lines
                .iter()
                .filter(|(line, _)| earlier.reached.contains(line))
            {
                breakpoints.any_test.mark(number);
                if !earlier.unjudged.contains(line) {
                    breakpoints.judged_tests.mark(number);
                }
            }
        }
    }

    /// `reached_edges` says for each edge of the solver whether some test has taken it.
    pub fn progress(&self, reached_edges: &[bool]) -> Vec<Progress> {
        let progress_of = |file: &FocusFile| {
            let mut progress = Progress {
                file: file.name.clone(),
                edges: file
                    .edges
                    .iter()
                    .filter(|&&edge| reached_edges[edge as usize])
                    .count() as u64,
                edges_total: file.edges.len() as u64,
                ..Progress::default()
            };
            let Some(breakpoints) = &self.breakpoints else {
                return progress;
            };
            for (&line, &number) in &file.lines {
                if breakpoints.judged_tests.reached(number) {
                    progress.reached.push(line);
                } else if breakpoints.any_test.reached(number) {
                    progress.reached.push(line);
                    progress.unjudged.push(line);
                } else {
                    progress.never.push(line);
                }
            }
            progress
        };
        self.files.iter().map(progress_of).collect()
    }
}

/// Describes the parts of diffs that touch none of `files`. A path that the user typed must have code.
fn without_code(
    selections: &[Selection],
    files: &[FocusFile],
    target: &str,
) -> Result<Vec<String>> {
    if selections.is_empty() {
        return Ok(vec!["the diff".into()]);
    }
    let mut ignored = Vec::new();
    for selection in selections {
        if !files.iter().any(|file| selection.covers_file(&file.name)) {
            ensure!(
                selection.from_diff,
                "--focus {}: the line tables of {target} have no code there",
                selection.path
            );
            ignored.push(format!("the change to {}", selection.path.escape_debug()));
        }
    }
    Ok(ignored)
}
