//! Breaks a campaign's coverage down by the solver's source files.

use super::Stats;
use crate::base::Family;
use crate::campaign::store::Directory;
use crate::campaign::store::journal::{Reader, build_key};
use crate::runner::{Solver, Symbols};
use anyhow::Result;
use serde::Serialize;
use std::collections::BTreeMap;

/// The edges of one source file. Inlined code counts for the file of the function that it was inlined into.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct FileCoverage {
    pub file: String,
    pub reached: u64,
    pub edges: u64,
}

/// Gives the files in the order of their names. Gives none if `solver` is not the build that the campaign last ran on,
/// or has no line tables.
pub fn coverage_by_file<F: Family>(
    directory: &Directory,
    stats: &Stats,
    solver: &Solver<F>,
) -> Result<Vec<FileCoverage>> {
    let counters = solver.counters();
    if !stats
        .build_key
        .starts_with(&build_key(solver, stats.logic.as_deref()))
    {
        return Ok(Vec::new());
    }
    let mut reached = vec![false; counters.map_or(0, |counters| counters.len)];
    Reader::new(directory, &stats.build_key, None).read(|record| {
        record.mark(&mut reached);
        Ok(())
    })?;
    let mut files = BTreeMap::<String, FileCoverage>::new();
    for (mut file, edges) in Symbols::new(counters).functions() {
        if file.is_empty() {
            continue;
        }
        // The solver's edges include library code that it instantiates, and the start-up code of a unity build's batches.
        if file.starts_with('/') || file.contains("/CMakeFiles/") {
            file = "(other)".into();
        }
        let coverage = files.entry(file).or_insert_with_key(|file| FileCoverage {
            file: file.clone(),
            reached: 0,
            edges: 0,
        });
        coverage.edges += edges.len() as u64;
        coverage.reached += edges.filter(|&edge| reached[edge as usize]).count() as u64;
    }
    Ok(files.into_values().collect())
}
