//! Says what each edge of the solver is worth to a campaign with a focus.
//!
//! A change has lines that most tests run, and lines that few do, and its fault is as likely in one as in another. So
//! each line is worth the same, and an edge pays a test the more, the fewer judged tests have taken it.

use crate::campaign::store::journal::FocusEdge;
use crate::runner::Hit;
use crate::runner::lines::LineAddress;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

/// What the edges of all focused lines are worth together.
const LINES_WORTH: f32 = 1.0;
/// The same for the functions around those lines.
const FUNCTIONS_WORTH: f32 = 0.5;
/// The same for the focused files. It leads the search while nothing reaches the functions.
const FILES_WORTH: f32 = 0.02;
/// While no judged test has run a line, the edges on the way to it are worth this many times what the line is.
const UNREACHED_FACTOR: f32 = 3.0;
/// Those are the edges of its function on this many lines above it, where the conditions that guard it stand.
const GUARD_LINES: u32 = 15;
/// A rare edge pays at most this many times its worth, so that one lucky test decides little.
const MAX_RARITY: f64 = 100.0;
/// A test that meets a limit counts as this part of one. Most of its edges are those of a search that gave no answer.
const LIMITED_CREDIT: f64 = 0.2;
/// How many of a corpus entry's edges stand for it.
const BEST_EDGES: usize = 8;

/// How many of a worker's judged tests have taken each edge that has a worth.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct FocusCounts {
    tests: f64,
    by_edge: FxHashMap<u32, f64>,
}

libafl_bolts::impl_serdeany!(FocusCounts);

impl FocusCounts {
    /// The number of tests for each one that took the edge.
    pub fn rarity(&self, edge: u32) -> f64 {
        // An edge without a count is one that only another worker has reached.
        let rarity = self.by_edge.get(&edge).map(|tests| self.tests / tests);
        rarity.unwrap_or(MAX_RARITY).min(MAX_RARITY)
    }

    /// What the edge pays now.
    pub fn score(&self, FocusEdge(edge, worth): FocusEdge) -> f64 {
        f64::from(worth) * self.rarity(edge)
    }
}

pub struct EdgeScores {
    /// An element for each edge of the solver.
    worth: Vec<f32>,
    /// Whether each edge is in a function that has a focused line.
    in_function: Vec<bool>,
    /// For each edge on the way to some focused lines, their numbers, and what it is worth for each.
    guards: FxHashMap<u32, Vec<(usize, f32)>>,
}

impl EdgeScores {
    /// `sites` are those of the focused lines, and `neighbours` the edges of the functions in their files.
    pub fn new(edges: usize, sites: &[&LineAddress], neighbours: &[Range<u32>]) -> EdgeScores {
        // A line that was inlined has code in several functions.
        let mut lines = BTreeMap::<_, (BTreeSet<u32>, BTreeSet<(u32, u32)>)>::new();
        for site in sites {
            let (edges, functions) = lines.entry((site.file, site.line)).or_default();
            edges.insert(site.edge);
            functions.insert((site.function.start, site.function.end));
        }
        let mut worth = vec![0.0; edges];
        let mut function_worth = BTreeMap::<_, f32>::new();
        for (edges, functions) in lines.values() {
            for &edge in edges {
                worth[edge as usize] += LINES_WORTH / (lines.len() * edges.len()) as f32;
            }
            for &function in functions {
                *function_worth.entry(function).or_default() +=
                    FUNCTIONS_WORTH / (lines.len() * functions.len()) as f32;
            }
        }
        let mut in_function = vec![false; edges];
        for ((start, end), total) in function_worth {
            for edge in start..end {
                worth[edge as usize] += total / (end - start) as f32;
                in_function[edge as usize] = true;
            }
        }
        let in_files: usize = neighbours.iter().map(Range::len).sum();
        for edge in neighbours.iter().cloned().flatten() {
            worth[edge as usize] += FILES_WORTH / in_files as f32;
        }
        EdgeScores {
            worth,
            in_function,
            guards: FxHashMap::default(),
        }
    }

    /// Notes the edges on the way to each of these numbered `lines`. `others` are the sites of all lines of their files.
    pub fn add_guards(&mut self, lines: &[(&LineAddress, usize)], others: &[LineAddress]) {
        let mut by_place = BTreeMap::<_, Vec<u32>>::new();
        for site in others {
            let place = (site.function.start, site.file, site.line);
            by_place.entry(place).or_default().push(site.edge);
        }
        let mut guards = BTreeMap::<usize, BTreeSet<u32>>::new();
        for &(site, number) in lines {
            let place = |line| (site.function.start, site.file, line);
            let above =
                by_place.range(place(site.line.saturating_sub(GUARD_LINES))..=place(site.line));
            guards
                .entry(number)
                .or_default()
                .extend(above.flat_map(|(_, edges)| edges));
        }
        for (&number, edges) in &guards {
            let worth = UNREACHED_FACTOR * LINES_WORTH / (guards.len() * edges.len()) as f32;
            for &edge in edges {
                self.guards.entry(edge).or_default().push((number, worth));
            }
        }
    }

    /// Counts a judged test. Gives its score, which is 0 if it stays away from the focused files, and the edges that pay
    /// it the most. `is_reached` tells by a line's number whether some judged test has run it.
    pub fn count_test(
        &self,
        hits: &[Hit],
        limited: bool,
        is_reached: impl Fn(usize) -> bool,
        counts: &mut FocusCounts,
    ) -> (f64, Vec<FocusEdge>) {
        let credit = if limited { LIMITED_CREDIT } else { 1.0 };
        counts.tests += 1.0;
        let mut scored = Vec::new();
        for edge in hits.iter().map(|hit| hit.edge()) {
            if let Some(worth) = self.worth.get(edge as usize).filter(|worth| **worth > 0.0) {
                *counts.by_edge.entry(edge).or_default() += credit;
                let guarded = self.guards.get(&edge).into_iter().flatten();
                let for_unreached: f32 = guarded
                    .filter(|(line, _)| !is_reached(*line))
                    .map(|(_, worth)| worth)
                    .sum();
                let edge = FocusEdge(edge, (worth + for_unreached) * credit as f32);
                scored.push((counts.score(edge), edge));
            }
        }
        let total = scored.iter().map(|(score, _)| score).sum();
        if scored.len() > BEST_EDGES {
            scored.select_nth_unstable_by(BEST_EDGES, |(a, _), (b, _)| b.total_cmp(a));
        }
        let best = scored.into_iter().take(BEST_EDGES).map(|(_, edge)| edge);
        (total, best.collect())
    }

    /// Whether an edge is in a function that has a focused line.
    pub fn is_in_function(&self, edge: u32) -> bool {
        self.in_function.get(edge as usize) == Some(&true)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Lines 1 to 9 are the edges 1 to 9 of one function, and line 10 is edge 10 of another. Edge 20 is elsewhere.
    fn site(line: u32) -> LineAddress {
        LineAddress {
            file: 0,
            line,
            address: 0,
            edge: line,
            function: if line < 10 { 0..10 } else { 10..12 },
        }
    }

    fn ten_lines() -> EdgeScores {
        let sites = Vec::from_iter((1..=10).map(site));
        EdgeScores::new(21, &Vec::from_iter(&sites), &[0..10, 10..12])
    }

    fn hits(edges: impl IntoIterator<Item = usize>) -> Vec<Hit> {
        edges.into_iter().map(|edge| Hit::new(edge, 1)).collect()
    }

    #[test]
    fn one_line_that_few_tests_run_pays_more_than_nine_that_all_do_until_it_is_common_too() {
        let (scores, mut counts) = (ten_lines(), FocusCounts::default());
        let mut run =
            |edges: Range<usize>| scores.count_test(&hits(edges), false, |_| true, &mut counts);
        let nine = (0..100).map(|_| run(1..10).0).fold(0.0, f64::max);
        assert!(run(10..11).0 > 5.0 * nine);
        let (_, best) = run(1..11);
        assert!(best.len() == BEST_EDGES && best.iter().any(|edge| edge.0 == 10));

        (0..100).for_each(|_| _ = run(10..11));
        assert!(run(10..11).0 < run(1..10).0);
    }

    #[test]
    fn a_line_that_only_unanswered_searches_have_run_is_still_rare() {
        let (scores, mut counts) = (ten_lines(), FocusCounts::default());
        let mut run = |edge, limited| {
            scores
                .count_test(&hits([edge]), limited, |_| true, &mut counts)
                .0
        };
        for _ in 0..100 {
            run(1, false);
            run(2, true);
        }
        assert!(run(2, false) > 4.0 * run(1, false));
        assert!(run(1, true) < run(1, false) / 4.0);
    }

    #[test]
    fn the_lines_above_a_line_pay_more_until_it_has_run() {
        let mut scores = EdgeScores::new(21, &[&site(5)], &[]);
        scores.add_guards(&[(&site(5), 0)], &Vec::from_iter((1..=10).map(site)));
        let run = |edge, is_reached| {
            scores
                .count_test(
                    &hits([edge]),
                    false,
                    |_| is_reached,
                    &mut FocusCounts::default(),
                )
                .0
        };
        assert!(run(4, false) > 10.0 * run(4, true));
        assert_eq!(run(6, false), run(4, true));
    }

    #[test]
    fn only_the_focused_functions_and_files_pay() {
        let (scores, mut counts) = (ten_lines(), FocusCounts::default());
        let mut run = |edge| scores.count_test(&hits([edge]), false, |_| true, &mut counts);
        assert_eq!(run(20), (0.0, vec![]));
        assert!(run(11).0 > 0.0);
        assert!(scores.is_in_function(11) && !scores.is_in_function(20));
    }
}
