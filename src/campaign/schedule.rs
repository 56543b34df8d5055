//! Picks the next corpus entry: rare edges and cheap tests first.
//!
//! Rarity changes with every test, so no ranking is kept. Each pick weighs a small random sample afresh, which costs
//! the same however large the corpus grows.

use super::coverage::Coverage;
use libafl::corpus::{Corpus, CorpusId};
use libafl::schedulers::Scheduler;
use libafl::state::{HasCorpus, HasRand};
use libafl::{Error, HasMetadata};
use libafl_bolts::rands::Rand;
use serde::{Deserialize, Serialize};

const SAMPLE: usize = 48;
const THINNING_SAMPLE: usize = 4;
/// With a focus, this share of the picks goes by closeness to it. Few entries may be close, so the sample is large.
const FOCUS_SHARE: f64 = 0.85;
const FOCUS_SAMPLE: usize = 4096;

/// What the scheduler knows about an entry.
#[derive(Debug, Serialize, Deserialize)]
pub struct Standing {
    /// Its rarest edges when it was kept.
    pub rare: Vec<u32>,
    /// Seconds that it took, and then that its mutants take.
    pub cost: f64,
    /// To the focus.
    pub closeness: f64,
    /// Mutants since one of them was last kept.
    pub barren: u32,
}

libafl_bolts::impl_serdeany!(Standing);

impl Standing {
    pub fn learn(&mut self, cost: f64, kept: bool) {
        self.cost += (cost - self.cost) / 4.0;
        self.barren = if kept {
            self.barren / 2
        } else {
            self.barren + 1
        };
    }

    fn weight_in_focus(&self) -> f64 {
        (self.closeness.powi(2) + 1e-12) / self.cost.max(1e-4).sqrt()
    }

    fn weight(&self, coverage: &Coverage) -> f64 {
        // The constant keeps the entries of a target without coverage apart by cost and use.
        (coverage.rarity(&self.rare) + 1e-3)
            / self.cost.max(1e-4)
            / (1.0 + f64::from(self.barren) / 8.0)
    }
}

pub struct RareAndCheap {
    /// Without feedback every entry is as likely as any other.
    pub feedback: bool,
    pub focused: bool,
}

impl<I, S: HasCorpus<I> + HasRand + HasMetadata> Scheduler<I, S> for RareAndCheap {
    fn on_add(&mut self, _: &mut S, _: CorpusId) -> Result<(), Error> {
        Ok(())
    }

    fn next(&mut self, state: &mut S) -> Result<CorpusId, Error> {
        let (mut best, mut total) = (CorpusId(0), 0.0);
        let (count, aimed) = (
            state.corpus().count(),
            self.focused && state.rand_mut().coinflip(FOCUS_SHARE),
        );
        let sample = if aimed {
            count.min(FOCUS_SAMPLE)
        } else {
            SAMPLE
        };
        for index in 0..if self.feedback { sample } else { 1 } {
            let place = if aimed && sample == count {
                index
            } else {
                state.rand_mut().below_or_zero(count)
            };
            let id = state.corpus().nth(place);
            let weight = {
                let entry = state.corpus().get(id)?.borrow();
                let standing = entry.metadata::<Standing>()?;
                if aimed {
                    standing.weight_in_focus()
                } else {
                    standing.weight(state.metadata::<Coverage>()?)
                }
            };
            total += weight;
            if state.rand_mut().next_float() * total <= weight {
                best = id;
            }
        }
        self.set_current_scheduled(state, Some(best))?;
        Ok(best)
    }

    fn set_current_scheduled(&mut self, state: &mut S, id: Option<CorpusId>) -> Result<(), Error> {
        *state.corpus_mut().current_mut() = id;
        Ok(())
    }
}

/// Forgets the weakest of a few entries, for as long as there are more than `most`. Their files stay.
pub fn thin<I, S: HasCorpus<I> + HasRand + HasMetadata>(
    state: &mut S,
    most: usize,
) -> Result<(), Error> {
    while state.corpus().count() > most {
        let (count, mut weakest) = (state.corpus().count(), ((f64::INFINITY, 0.0), CorpusId(0)));
        for _ in 0..THINNING_SAMPLE {
            let place = state.rand_mut().below_or_zero(count);
            let id = state.corpus().nth(place);
            let entry = state.corpus().get(id)?.borrow();
            let standing = entry.metadata::<Standing>()?;
            let worth = (
                standing.closeness,
                standing.weight(state.metadata::<Coverage>()?),
            );
            weakest = if worth < weakest.0 {
                (worth, id)
            } else {
                weakest
            };
        }
        state.corpus_mut().remove(weakest.1)?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::runner::Hit;

    #[test]
    fn thinning_bounds_the_corpus_and_spares_strong_entries() {
        use libafl::corpus::Testcase;
        let mut state = libafl::state::StdState::nop().unwrap();
        state.add_metadata(Coverage::new(1));
        for number in 0..1000 {
            let mut entry = Testcase::new(libafl::inputs::NopInput {});
            entry.add_metadata(Standing {
                rare: vec![0],
                cost: 0.01,
                closeness: 0.0,
                barren: number % 2 * 100,
            });
            state.corpus_mut().add(entry).unwrap();
            thin(&mut state, 100).unwrap();
        }
        let strong = state.corpus().ids().filter(|id| id.0 % 2 == 0).count();
        assert!(state.corpus().count() == 100 && strong > 70, "{strong}");
    }

    #[test]
    fn rare_cheap_and_fruitful_entries_weigh_more() {
        let mut coverage = Coverage::new(2);
        coverage.observe(&[Hit::new(0, 1), Hit::new(1, 1)]);
        (0..99).for_each(|_| _ = coverage.observe(&[Hit::new(1, 1)]));
        let weight = |edge, cost, barren| {
            Standing {
                rare: vec![edge],
                cost,
                closeness: 0.0,
                barren,
            }
            .weight(&coverage)
        };
        assert!(weight(0, 0.01, 0) > 50.0 * weight(1, 0.01, 0));
        assert!(weight(0, 0.01, 0) > 9.0 * weight(0, 0.1, 0));
        assert!(weight(0, 0.01, 0) > 9.0 * weight(0, 0.01, 80));
    }
}
