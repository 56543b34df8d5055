//! Implements cnfdd and mtcnfdd, from Brummayer, Lonsing and Biere, "Automated Testing and
//! Debugging of SAT and QBF Solvers".
//!
//! Clauses are removed in ever smaller chunks, with no complements and no restart. Then single
//! literals are removed, and then the range of variables is closed up. The reducer's outer loop is
//! the paper's restart. With several jobs, mtcnfdd's threads work in lockstep, so that the result
//! does not depend on which is faster.

use super::{clause_calls, occurrences, without_calls, without_literals};
use crate::base::{Gate, marked, unmarked};
use crate::sat::{Lit, Program};
use rustc_hash::FxHashSet;

pub fn clauses(gate: &mut dyn Gate<Program>) {
    let program = gate.best();
    let places = clause_calls(&program);
    let build = |gone: &[bool]| without_calls(&program, &places, gone);
    if !program.prefix.is_empty() {
        return;
    }
    if gate.jobs() == 1 {
        gate.prune(places.len(), |gone| Some(build(gone)));
        return;
    }
    let mut gone = vec![false; places.len()];
    let mut size = places.len();
    while size > 1 && gate.open() {
        size = size.div_ceil(2);
        let views = local_views(gate, &gone, size, build);
        gone = merge(gate, gone, views, build);
    }
}

/// Each thread tries the chunks of its own part. Gives the clauses that each could do without.
fn local_views(
    gate: &mut dyn Gate<Program>,
    gone: &[bool],
    size: usize,
    build: impl Fn(&[bool]) -> Program,
) -> Vec<Vec<usize>> {
    let left = unmarked(gone);
    let chunks: Vec<&[usize]> = left.chunks(size).collect();
    let steps = chunks.len().div_ceil(gate.jobs()).max(1);
    let mut views = vec![Vec::new(); chunks.len().div_ceil(steps)];
    for step in 0..steps {
        let turn = chunks.iter().skip(step).step_by(steps);
        let tried: Vec<Vec<usize>> = views
            .iter()
            .zip(turn)
            .map(|(view, chunk)| [view, *chunk].concat())
            .collect();
        let fails = gate.test(&Vec::from_iter(
            tried.iter().map(|view| build(&marked(gone, view))),
        ));
        for ((view, tried), _) in views
            .iter_mut()
            .zip(tried)
            .zip(fails)
            .filter(|(_, fails)| *fails)
        {
            *view = tried;
        }
        if !gate.open() {
            break;
        }
    }
    views
}

/// Adds the views to `gone` one after another, the largest first, as far as they go together.
fn merge(
    gate: &mut dyn Gate<Program>,
    mut gone: Vec<bool>,
    mut views: Vec<Vec<usize>>,
    build: impl Fn(&[bool]) -> Program,
) -> Vec<bool> {
    views.sort_by_key(|view| std::cmp::Reverse(view.len()));
    for view in views.iter().filter(|view| !view.is_empty()) {
        let merged = marked(&gone, view);
        if gate.offer(&build(&merged)) {
            gone = merged;
        }
    }
    gone
}

/// Each thread tries a literal of its own part, and a success is merged at once.
pub fn literals(gate: &mut dyn Gate<Program>) {
    let program = gate.best();
    let places = occurrences(&program);
    let build = |gone: &[bool]| without_literals(&program, &places, gone);
    let mut gone = vec![false; places.len()];
    let steps = if program.prefix.is_empty() {
        places.len().div_ceil(gate.jobs())
    } else {
        0
    };
    for step in 0..steps {
        let turn = Vec::from_iter((step..places.len()).step_by(steps));
        let fails = gate.test(&Vec::from_iter(
            turn.iter().map(|&place| build(&marked(&gone, &[place]))),
        ));
        let views = turn
            .into_iter()
            .zip(fails)
            .filter(|(_, fails)| *fails)
            .map(|(place, _)| vec![place])
            .collect();
        gone = merge(gate, gone, views, build);
        if !gate.open() {
            break;
        }
    }
}

/// Closes the gaps among the variables, or failing that, moves the highest ones into gaps.
pub fn range(gate: &mut dyn Gate<Program>) {
    let mut smaller = Program::clone(&gate.best());
    let used: FxHashSet<Lit> = smaller.used_variables().collect();
    smaller.witness.retain(|lit| used.contains(&lit.abs()));
    gate.offer(&smaller);
    smaller.renumber();
    if gate.offer(&smaller) {
        return;
    }
    let gap = |program: &Program| {
        let used: FxHashSet<Lit> = program.lits().map(Lit::abs).collect();
        let highest = program.max_variable();
        Vec::from_iter(
            (1..highest)
                .find(|gap| !used.contains(gap))
                .map(|gap| (highest, gap)),
        )
    };
    gate.sweep(
        |program, place| (place == 0).then(|| gap(program)),
        |program, &(from, to)| {
            let mut moved = program.clone();
            for lit in moved.lits_mut().filter(|lit| lit.abs() == from) {
                *lit = lit.signum() * to;
            }
            Some(moved)
        },
    );
}
