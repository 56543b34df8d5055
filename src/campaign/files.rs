//! A campaign's coverage by source file.

use super::directory::Directory;
use super::journal::{Reader, build_key};
use super::stats::Stats;
use crate::base::Family;
use crate::runner::{Solver, Symbols};
use anyhow::Result;
use serde::Serialize;
use std::collections::BTreeMap;

/// Inlined code counts for the file of the function that it was inlined into.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct FileCoverage {
    pub file: String,
    pub reached: u64,
    pub edges: u64,
}

/// In the order of the files. Empty if `solver` is not the build that the campaign last ran on, or has no line tables.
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
    let mut files = BTreeMap::<String, (u64, u64)>::new();
    for (file, edges) in Symbols::new(counters)
        .functions()
        .filter(|(file, _)| !file.is_empty())
    {
        // Library code that the solver instantiates counts towards its edges too.
        let counts = files
            .entry(if file.starts_with('/') {
                "(other)".into()
            } else {
                file
            })
            .or_default();
        counts.1 += edges.len() as u64;
        counts.0 += edges.filter(|&edge| reached[edge as usize]).count() as u64;
    }
    Ok(files
        .into_iter()
        .map(|(file, (reached, edges))| FileCoverage {
            file,
            reached,
            edges,
        })
        .collect())
}
