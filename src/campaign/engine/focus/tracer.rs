//! Finds out which focused lines the judged tests run.
//!
//! A breakpoint fires only once, and whether a test is judged is known only after it has run. So a judged test that
//! takes a new edge in a focused function runs once more, in a runner whose breakpoints no other test can fire.

use super::Focus;
use crate::base::{Family, Limits};
use crate::runner::{Hit, Mode, Runner, Solver};
use rustc_hash::FxHashSet;
use std::sync::Arc;

pub struct LineTracer<F: Family> {
    focus: Arc<Focus>,
    runner: Runner<F>,
    /// The focused edges of the tests that have been traced.
    traced_edges: FxHashSet<u32>,
}

impl<F: Family> LineTracer<F> {
    /// Gives `None` if the focus has no lines with breakpoints.
    pub fn new(focus: &Arc<Focus>, target: &Solver<F>) -> Option<LineTracer<F>> {
        let has_lines = focus.files.iter().any(|file| !file.lines.is_empty());
        let breakpoints = focus.breakpoints.as_ref().filter(|_| has_lines)?;
        let mut solver = target.clone();
        solver.breakpoints = Some(breakpoints.judged_tests.clone());
        Some(LineTracer {
            focus: focus.clone(),
            runner: Runner::new(solver, Mode::InProcess),
            traced_edges: FxHashSet::default(),
        })
    }

    /// Runs a judged test again if its `hits` may include a line that no judged test has run.
    pub fn trace(&mut self, program: &F::Program, hits: &[Hit], limits: &Limits) {
        let edges = hits.iter().map(|hit| hit.edge());
        let new_edges = Vec::from_iter(
            edges.filter(|edge| self.focus.contains(*edge) && !self.traced_edges.contains(edge)),
        );
        // If no runner starts, the edges stay new, and the next test that takes them is traced instead.
        if !new_edges.is_empty() && self.runner.ask(program, limits).is_ok() {
            self.traced_edges.extend(new_edges);
        }
    }
}
