//! The feedback of a campaign that is to repeat: only which of the solver's own functions a test entered, and its
//! edges in the focus.
//!
//! Edges and their counts differ between runs of one test, since solvers hash and sort by address and read the clock.
//! One such difference would change every later choice. So would a cost that was measured.

use super::focus::Focus;
use crate::harnesses::Counters;
use crate::runner::{Hit, Symbols};
use rustc_hash::FxHashSet;

/// Whether a container grows or rehashes depends on addresses too.
const CONTAINERS: [&str; 2] = ["/include/c++/", "src/util/"];

pub struct Steady {
    entries: FxHashSet<u32>,
}

impl Steady {
    pub fn new(counters: Option<Counters>) -> Steady {
        let symbols = Symbols::new(counters);
        let own = symbols
            .functions()
            .filter(|(file, _)| !CONTAINERS.iter().any(|part| file.contains(part)));
        Steady {
            entries: own.map(|(_, edges)| edges.start).collect(),
        }
    }

    /// The hits that may steer, without their counts, and the rest. A library without an address table has only edges.
    pub fn split(&self, hits: &[Hit], focus: Option<&Focus>) -> (Vec<Hit>, Vec<Hit>) {
        let once = hits.iter().map(|hit| Hit::new(hit.edge() as usize, 1));
        let in_focus = |hit: &Hit| focus.is_some_and(|focus| focus.touches(&[*hit]));
        once.partition(|hit| {
            self.entries.is_empty() || self.entries.contains(&hit.edge()) || in_focus(hit)
        })
    }

    /// A test's cost in seconds, roughly.
    pub fn cost(functions: usize, checks: usize) -> f64 {
        5e-4 + 2e-6 * functions as f64 + 2e-4 * checks as f64
    }
}
