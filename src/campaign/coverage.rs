//! The campaign's edge map. It works on sparse lists: LibAFL's own map observers would walk a million counters
//! several times a test.

use crate::runner::Hit;
use serde::{Deserialize, Serialize};

/// A cell counts the tests that took an edge above its low byte, which has a bit for each magnitude in the corpus.
const ONE_TEST: u32 = 1 << 8;
const MAGNITUDES: u32 = ONE_TEST - 1;
/// In the map of judged tests: some test took the edge.
const REACHED: u16 = 1 << 8;
/// How many of an entry's edges stand for its rarity.
const RARE_EDGES: usize = 24;

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Coverage {
    cells: Vec<u32>,
    /// Edges first reached since the journal was last written.
    unreported: Vec<u32>,
    /// The same for judged tests alone, since running a line shows a wrong result only if that result is checked.
    judged: Vec<u16>,
    unreported_judged: Vec<u32>,
}

libafl_bolts::impl_serdeany!(Coverage);

/// What a test has that no corpus entry has.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Novelty {
    pub hits: Vec<Hit>,
    /// Those of them whose edge is in no entry at all.
    pub edges: Vec<u32>,
}

impl Coverage {
    pub fn new(edges: usize) -> Coverage {
        Coverage {
            cells: vec![0; edges],
            judged: vec![0; edges],
            ..Coverage::default()
        }
    }

    /// Counts a test.
    pub fn observe(&mut self, hits: &[Hit]) -> Novelty {
        let mut novelty = Novelty::default();
        for &hit in hits {
            let Some(cell) = self.cells.get_mut(hit.edge() as usize) else {
                continue;
            };
            if *cell & 1 << hit.magnitude() == 0 {
                novelty.hits.push(hit);
                novelty
                    .edges
                    .extend((*cell & MAGNITUDES == 0).then_some(hit.edge()));
                self.unreported.extend((*cell == 0).then_some(hit.edge()));
            }
            *cell = cell.checked_add(ONE_TEST).unwrap_or(*cell);
        }
        novelty
    }

    /// Counts a judged test. To it, what only other tests have reached is still new.
    pub fn observe_judged(&mut self, hits: &[Hit]) -> Novelty {
        self.observe(hits);
        let mut novelty = Novelty::default();
        for &hit in hits {
            let Some(cell) = self
                .judged
                .get_mut(hit.edge() as usize)
                .filter(|cell| **cell & 1 << hit.magnitude() == 0)
            else {
                continue;
            };
            novelty.hits.push(hit);
            novelty
                .edges
                .extend((*cell & !REACHED == 0).then_some(hit.edge()));
            self.unreported_judged
                .extend((*cell == 0).then_some(hit.edge()));
            *cell |= REACHED;
        }
        novelty
    }

    /// Notes that the corpus now has these, in a judged test or another.
    pub fn keep(&mut self, hits: &[Hit], judged: bool) {
        for hit in hits {
            if let Some(cell) = self.cells.get_mut(hit.edge() as usize) {
                *cell |= 1 << hit.magnitude();
                self.judged[hit.edge() as usize] |= u16::from(judged) << hit.magnitude();
            }
        }
    }

    pub fn take_unreported(&mut self) -> Vec<u32> {
        std::mem::take(&mut self.unreported)
    }

    pub fn take_unreported_judged(&mut self) -> Vec<u32> {
        std::mem::take(&mut self.unreported_judged)
    }

    /// The edges of a test that the fewest tests have taken.
    pub fn rarest(&self, hits: &[Hit]) -> Vec<u32> {
        let mut edges: Vec<u32> = hits.iter().map(|hit| hit.edge()).collect();
        if edges.len() > RARE_EDGES {
            // The multiplier scatters ties, which would otherwise all lie in one function.
            edges.select_nth_unstable_by_key(RARE_EDGES, |&edge| {
                (self.tests(edge), edge.wrapping_mul(0x9e37_79b9))
            });
        }
        edges[..edges.len().min(RARE_EDGES)].to_vec()
    }

    /// Grows with the number of these edges that few tests take.
    pub fn rarity(&self, edges: &[u32]) -> f64 {
        edges
            .iter()
            .map(|&edge| 1.0 / f64::from(self.tests(edge).max(1)))
            .sum()
    }

    fn tests(&self, edge: u32) -> u32 {
        self.cells
            .get(edge as usize)
            .map_or(0, |cell| cell / ONE_TEST)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_edge_that_only_an_inspection_ran_is_new_to_a_judged_test() {
        let (mut coverage, hits) = (Coverage::new(4), [Hit::new(2, 1)]);
        assert_eq!(coverage.observe(&hits).edges, [2]);
        coverage.keep(&hits, false);
        assert!(
            coverage.observe(&hits).edges.is_empty()
                && coverage.take_unreported_judged().is_empty()
        );
        assert_eq!(coverage.observe_judged(&hits).edges, [2]);
        coverage.keep(&hits, true);
        assert!(coverage.observe_judged(&hits).hits.is_empty());
        assert_eq!(
            (
                coverage.take_unreported(),
                coverage.take_unreported_judged()
            ),
            (vec![2], vec![2])
        );
    }
}
