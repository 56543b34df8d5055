//! Remembers which edges a worker's tests have taken, and which of them its corpus has.
//!
//! It works on a test's sparse list of hits. LibAFL's own map observers would walk a million counters several times for
//! each test. A hit is an edge with the bucket of its hit count, as in AFL.

use crate::runner::Hit;
use serde::{Deserialize, Serialize};

const BUCKET_BITS: u32 = 0xff;
const TEST_COUNT_UNIT: u32 = 1 << 8;
const REACHED: u16 = 1 << 8;
/// How many of an entry's edges stand for its rarity.
const RARE_EDGES: usize = 24;

/// Each edge has a cell in `all` and one in `judged`. The low byte of a cell (`BUCKET_BITS`) has a bit for each bucket
/// with which some corpus entry takes the edge. Above that, a cell of `all` counts the tests that took the edge, in
/// steps of `TEST_COUNT_UNIT`, and a cell of `judged` has the flag `REACHED`.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct EdgeMap {
    /// A cell for each edge, over all tests.
    all: Vec<u32>,
    /// A cell for each edge, over judged tests alone. Running a line shows a wrong result only if the result is checked.
    judged: Vec<u16>,
    unreported: Unreported,
}

libafl_bolts::impl_serdeany!(EdgeMap);

/// The edges that were first reached since the journal was last written.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Unreported {
    pub reached: Vec<u32>,
    /// The edges that a judged test reached for the first time.
    pub judged: Vec<u32>,
}

/// What a test has that no corpus entry has.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct NewCoverage {
    pub hits: Vec<Hit>,
    /// The edges among those hits that no entry takes in any bucket.
    pub edges: Vec<u32>,
}

impl NewCoverage {
    /// Adds a hit unless `cell` shows it to be in the corpus. Says whether it added it.
    fn add_if_new(&mut self, hit: Hit, cell: u32) -> bool {
        let is_new = cell & 1 << hit.magnitude() == 0;
        if is_new {
            self.hits.push(hit);
            if cell & BUCKET_BITS == 0 {
                self.edges.push(hit.edge());
            }
        }
        is_new
    }
}

impl EdgeMap {
    pub fn new(edges: usize) -> EdgeMap {
        EdgeMap {
            all: vec![0; edges],
            judged: vec![0; edges],
            unreported: Unreported::default(),
        }
    }

    /// Counts a test's hits, and gives the new ones. To a judged test, what only other tests have reached is still new.
    pub fn count_test(&mut self, hits: &[Hit], judged: bool) -> NewCoverage {
        let mut novelty = NewCoverage::default();
        for &hit in hits {
            let edge = hit.edge() as usize;
            let Some(cell) = self.all.get_mut(edge) else {
                continue;
            };
            if *cell == 0 {
                self.unreported.reached.push(hit.edge());
            }
            *cell = cell.checked_add(TEST_COUNT_UNIT).unwrap_or(*cell);
            if !judged {
                novelty.add_if_new(hit, *cell);
            } else if novelty.add_if_new(hit, self.judged[edge].into()) {
                if self.judged[edge] == 0 {
                    self.unreported.judged.push(hit.edge());
                }
                self.judged[edge] |= REACHED;
            }
        }
        novelty
    }

    /// Notes that a corpus entry has these hits.
    pub fn add_to_corpus(&mut self, hits: &[Hit], judged: bool) {
        for hit in hits {
            if let Some(cell) = self.all.get_mut(hit.edge() as usize) {
                *cell |= 1 << hit.magnitude();
                self.judged[hit.edge() as usize] |= u16::from(judged) << hit.magnitude();
            }
        }
    }

    pub fn take_unreported(&mut self) -> Unreported {
        std::mem::take(&mut self.unreported)
    }

    /// The edges among these hits that the fewest tests have taken.
    pub fn rarest(&self, hits: &[Hit]) -> Vec<u32> {
        let mut edges: Vec<u32> = hits.iter().map(|hit| hit.edge()).collect();
        if edges.len() > RARE_EDGES {
            // The multiplier scatters ties, which would otherwise all lie in one function.
            edges.select_nth_unstable_by_key(RARE_EDGES, |&edge| {
                (self.tests_through(edge), edge.wrapping_mul(0x9e37_79b9))
            });
        }
        edges[..edges.len().min(RARE_EDGES)].to_vec()
    }

    /// A score that grows with the number of these edges that few tests take.
    pub fn rarity(&self, edges: &[u32]) -> f64 {
        edges
            .iter()
            .map(|&edge| 1.0 / f64::from(self.tests_through(edge).max(1)))
            .sum()
    }

    fn tests_through(&self, edge: u32) -> u32 {
        self.all
            .get(edge as usize)
            .map_or(0, |cell| cell / TEST_COUNT_UNIT)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_edge_that_only_an_inspection_ran_is_new_to_a_judged_test() {
        let mut map = EdgeMap::new(4);
        let hits = [Hit::new(2, 1)];
        assert_eq!(map.count_test(&hits, false).edges, [2]);
        map.add_to_corpus(&hits, false);
        assert!(map.count_test(&hits, false).edges.is_empty());
        let first = map.take_unreported();
        assert_eq!((first.reached, first.judged), (vec![2], vec![]));
        assert_eq!(map.count_test(&hits, true).edges, [2]);
        map.add_to_corpus(&hits, true);
        assert!(map.count_test(&hits, true).hits.is_empty());
        let second = map.take_unreported();
        assert_eq!((second.reached, second.judged), (vec![], vec![2]));
    }
}
