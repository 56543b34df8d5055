//! Narrows the feedback of a campaign that must repeat exactly: to which of the solver's own functions a test entered,
//! and to its edges in the focus.
//!
//! Edges and their counts differ between runs of one test, since solvers hash and sort by address and read the clock.
//! One such difference would change every later choice. So would a cost that was measured.

use super::focus::Focus;
use crate::harnesses::Counters;
use crate::runner::{Hit, Symbols};
use rustc_hash::FxHashSet;

/// The source folders of container code. Whether a container grows or rehashes depends on addresses too.
const CONTAINER_FOLDERS: [&str; 2] = ["/include/c++/", "src/util/"];

/// Reduces the coverage of a test to the functions that it entered, so that a campaign repeats.
pub struct StableCoverageFilter {
    /// The first edge of each of the solver's own functions.
    function_entries: FxHashSet<u32>,
}

impl StableCoverageFilter {
    pub fn new(counters: Option<Counters>) -> StableCoverageFilter {
        let symbols = Symbols::new(counters);
        let own = symbols
            .functions()
            .filter(|(file, _)| !CONTAINER_FOLDERS.iter().any(|folder| file.contains(folder)));
        StableCoverageFilter {
            function_entries: own.map(|(_, edges)| edges.start).collect(),
        }
    }

    /// Drops the hits' counts, and splits them into those that are stable from run to run and the rest.
    pub fn split(&self, hits: &[Hit], focus: Option<&Focus>) -> (Vec<Hit>, Vec<Hit>) {
        // A library without an address table shows no functions, so all its edges must serve.
        let is_stable = |edge: u32| {
            self.function_entries.is_empty()
                || self.function_entries.contains(&edge)
                || focus.is_some_and(|focus| focus.contains(edge))
        };
        let without_counts = hits.iter().map(|hit| Hit::new(hit.edge() as usize, 1));
        without_counts.partition(|hit| is_stable(hit.edge()))
    }

    /// Estimates a test's seconds from how many functions it entered and how many checks it made.
    pub fn estimated_cost(functions: usize, checks: usize) -> f64 {
        5e-4 + 2e-6 * functions as f64 + 2e-4 * checks as f64
    }
}
