//! Picks the next corpus entry to mutate, favouring rare edges and cheap tests.
//!
//! Rarity changes with every test, so no ranking is kept. Each pick weighs a small random sample afresh, which costs
//! the same however large the corpus grows.

use super::edge_map::EdgeMap;
use super::focus::FocusCounts;
use crate::campaign::store::journal::FocusEdge;
use libafl::corpus::{Corpus, CorpusId};
use libafl::schedulers::Scheduler;
use libafl::state::{HasCorpus, HasRand};
use libafl::{Error, HasMetadata};
use libafl_bolts::rands::Rand;
use serde::{Deserialize, Serialize};

/// How many entries a pick weighs.
const SAMPLE_SIZE: usize = 48;
/// How many entries are compared to find one to evict.
const EVICTION_SAMPLE_SIZE: usize = 4;
/// With a focus, this share of the picks goes by the focus score.
const FOCUS_SHARE: f64 = 0.85;
/// How many entries a pick by focus score weighs. Few entries may reach the focus, so the sample is large.
const FOCUS_SAMPLE_SIZE: usize = 4096;
/// The least cost that an entry counts for, in seconds.
const MIN_COST_S: f64 = 1e-4;

/// What the scheduler knows about an entry.
#[derive(Debug, Serialize, Deserialize)]
pub struct EntryScore {
    /// The entry's rarest edges at the time when it was kept.
    pub rare_edges: Vec<u32>,
    /// The seconds that the entry took, and later a moving average of what its mutants take.
    pub cost: f64,
    /// The edges of the `--focus` code that paid the entry the most, at the time when it was kept.
    pub focus_edges: Vec<FocusEdge>,
    /// The entry's mutants that were not kept. Each one that is kept halves the number.
    unkept_mutants: u32,
}

libafl_bolts::impl_serdeany!(EntryScore);

impl EntryScore {
    pub fn new(rare_edges: Vec<u32>, cost: f64, focus_edges: Vec<FocusEdge>) -> EntryScore {
        EntryScore {
            rare_edges,
            cost,
            focus_edges,
            unkept_mutants: 0,
        }
    }

    pub fn learn_from_mutant(&mut self, cost: f64, kept: bool) {
        self.cost += (cost - self.cost) / 4.0;
        self.unkept_mutants = if kept {
            self.unkept_mutants / 2
        } else {
            self.unkept_mutants + 1
        };
    }

    fn focus_score(&self, counts: &FocusCounts) -> f64 {
        self.focus_edges
            .iter()
            .map(|&edge| counts.score(edge))
            .sum()
    }

    fn weight_by_focus(&self, counts: &FocusCounts) -> f64 {
        // An edge that no mutant keeps stays rare, so use must lower the weight too.
        let uses = 1.0 + f64::from(self.unkept_mutants) / 32.0;
        (self.focus_score(counts).powi(2) + 1e-12) / self.cost.max(MIN_COST_S).sqrt() / uses
    }

    fn weight_by_rarity(&self, edge_map: &EdgeMap) -> f64 {
        // The constant lets cost and use still tell apart the entries of a target without coverage.
        let rarity = edge_map.rarity(&self.rare_edges) + 1e-3;
        rarity / self.cost.max(MIN_COST_S) / (1.0 + f64::from(self.unkept_mutants) / 8.0)
    }
}

pub struct RareEdgeScheduler {
    /// False under `--no-feedback`, where every entry is as likely as any other.
    pub uses_edges: bool,
    pub has_focus: bool,
}

impl<I, S: HasCorpus<I> + HasRand + HasMetadata> Scheduler<I, S> for RareEdgeScheduler {
    fn on_add(&mut self, _: &mut S, _: CorpusId) -> Result<(), Error> {
        Ok(())
    }

    fn next(&mut self, state: &mut S) -> Result<CorpusId, Error> {
        let entries = state.corpus().count();
        let by_focus = self.has_focus && state.rand_mut().coinflip(FOCUS_SHARE);
        let sample_size = if !self.uses_edges {
            1
        } else if by_focus {
            entries.min(FOCUS_SAMPLE_SIZE)
        } else {
            SAMPLE_SIZE
        };
        let weighs_all = by_focus && sample_size == entries;
        // This is weighted reservoir sampling with a reservoir of one.
        let mut picked = CorpusId(0);
        let mut total_weight = 0.0;
        for index in 0..sample_size {
            let id = if weighs_all {
                state.corpus().nth(index)
            } else {
                random_entry(state)
            };
            let weight = {
                let entry = state.corpus().get(id)?.borrow();
                let score = entry.metadata::<EntryScore>()?;
                if by_focus {
                    score.weight_by_focus(state.metadata()?)
                } else {
                    score.weight_by_rarity(state.metadata()?)
                }
            };
            total_weight += weight;
            if state.rand_mut().next_float() * total_weight <= weight {
                picked = id;
            }
        }
        self.set_current_scheduled(state, Some(picked))?;
        Ok(picked)
    }

    fn set_current_scheduled(&mut self, state: &mut S, id: Option<CorpusId>) -> Result<(), Error> {
        *state.corpus_mut().current_mut() = id;
        Ok(())
    }
}

pub fn random_entry<I, S: HasCorpus<I> + HasRand>(state: &mut S) -> CorpusId {
    let entries = state.corpus().count();
    let index = state.rand_mut().below_or_zero(entries);
    state.corpus().nth(index)
}

/// Forgets the weakest of a few random entries, for as long as there are more than `max_entries`. Their files stay.
pub fn evict_weakest<I, S: HasCorpus<I> + HasRand + HasMetadata>(
    state: &mut S,
    max_entries: usize,
) -> Result<(), Error> {
    while state.corpus().count() > max_entries {
        let mut weakest = CorpusId(0);
        let mut least_worth = (f64::INFINITY, 0.0);
        for _ in 0..EVICTION_SAMPLE_SIZE {
            let id = random_entry(state);
            let entry = state.corpus().get(id)?.borrow();
            let score = entry.metadata::<EntryScore>()?;
            let worth = (
                score.focus_score(state.metadata()?),
                score.weight_by_rarity(state.metadata()?),
            );
            if worth < least_worth {
                weakest = id;
                least_worth = worth;
            }
        }
        state.corpus_mut().remove(weakest)?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::runner::Hit;
    use libafl::corpus::Testcase;

    fn score(edge: u32, cost: f64, unkept_mutants: u32) -> EntryScore {
        EntryScore {
            unkept_mutants,
            ..EntryScore::new(vec![edge], cost, vec![])
        }
    }

    #[test]
    fn eviction_bounds_the_corpus_and_spares_strong_entries() {
        for seed in 1..=5 {
            let mut state = libafl::state::StdState::nop().unwrap();
            state.rand_mut().set_seed(seed);
            state.add_metadata(EdgeMap::new(1));
            state.add_metadata(FocusCounts::default());
            for number in 0..1000 {
                let mut entry = Testcase::new(libafl::inputs::NopInput {});
                entry.add_metadata(score(0, 0.01, number % 2 * 100));
                state.corpus_mut().add(entry).unwrap();
                evict_weakest(&mut state, 100).unwrap();
            }
            let strong = state.corpus().ids().filter(|id| id.0 % 2 == 0).count();
            assert!(state.corpus().count() == 100 && strong > 70, "{strong}");
        }
    }

    #[test]
    fn rare_cheap_and_productive_entries_weigh_more() {
        let mut map = EdgeMap::new(2);
        map.count_test(&[Hit::new(0, 1), Hit::new(1, 1)], false);
        (0..99).for_each(|_| _ = map.count_test(&[Hit::new(1, 1)], false));
        let weight = |edge, cost, unkept| score(edge, cost, unkept).weight_by_rarity(&map);
        assert!(weight(0, 0.01, 0) > 50.0 * weight(1, 0.01, 0));
        assert!(weight(0, 0.01, 0) > 9.0 * weight(0, 0.1, 0));
        assert!(weight(0, 0.01, 0) > 9.0 * weight(0, 0.01, 80));
    }
}
