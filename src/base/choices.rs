//! The source of every random choice in generators and mutators.

use arbitrary::Unstructured;
use rand::rngs::SmallRng;
use rand::{RngCore, SeedableRng};
use std::ops::RangeInclusive;

/// How many random bytes one generator or mutator may use. It is enough for the largest formulas of the papers'
/// generators.
const POOL_BYTES: usize = 1 << 20;

/// A pool of seeded random bytes, which are renewed after each use.
pub struct Entropy {
    rng: SmallRng,
    pool: Vec<u8>,
    used: usize,
}

impl Entropy {
    pub fn new(seed: u64) -> Entropy {
        Entropy {
            rng: SmallRng::seed_from_u64(seed),
            pool: vec![0; POOL_BYTES],
            used: POOL_BYTES,
        }
    }

    /// Lends fresh choices to `build`. Only the bytes that it takes are drawn anew next time.
    pub fn draw<T>(&mut self, build: impl FnOnce(&mut Choices) -> T) -> T {
        self.rng.fill_bytes(&mut self.pool[..self.used]);
        let mut choices = Choices(Unstructured::new(&self.pool));
        let built = build(&mut choices);
        self.used = POOL_BYTES - choices.0.len();
        built
    }
}

/// Makes random decisions from a pool of bytes. Once the bytes run out every draw gives the lowest value, so each
/// retry loop needs a bound.
pub struct Choices<'a>(Unstructured<'a>);

impl Choices<'_> {
    /// 64 random bits.
    pub fn word(&mut self) -> u64 {
        self.0.arbitrary().unwrap_or(0)
    }

    /// A number in `0..bound`; 0 if `bound` is 0.
    pub fn below(&mut self, bound: usize) -> usize {
        // `int_in_range` takes one byte for a small range, which skews it by up to a factor of two.
        let fraction: u32 = self.0.arbitrary().unwrap_or(0);
        ((u128::from(fraction) * bound as u128) >> 32) as usize
    }

    pub fn within(&mut self, range: RangeInclusive<usize>) -> usize {
        range.start() + self.below((range.end() + 1).saturating_sub(*range.start()))
    }

    /// A number in the range, with every order of magnitude equally likely.
    pub fn log_within(&mut self, range: RangeInclusive<usize>) -> usize {
        let low = (range.start() + 1) as f64;
        let high = *range.end() as f64 + 2.0;
        ((low * (high / low).powf(self.fraction())) as usize - 1)
            .min(*range.end())
            .max(*range.start())
    }

    /// A number in `[0, 1)`.
    pub fn fraction(&mut self) -> f64 {
        self.below(1 << 32) as f64 / (1u64 << 32) as f64
    }

    /// True with this probability; false once the bytes run out, so that `while chance(..)` ends.
    pub fn chance(&mut self, probability: f64) -> bool {
        1.0 - self.fraction() <= probability && probability > 0.0
    }

    pub fn coin(&mut self) -> bool {
        self.0.arbitrary().unwrap_or(false)
    }

    pub fn pick<'t, T>(&mut self, items: &'t [T]) -> Option<&'t T> {
        items.get(self.below(items.len()))
    }

    /// One of a fixed list of alternatives.
    pub fn one_of<T: Clone, const N: usize>(&mut self, items: [T; N]) -> T {
        items[self.below(N)].clone()
    }

    /// An index into `weights`, in proportion to them.
    pub fn weighted(&mut self, weights: &[f64]) -> usize {
        let mut left = self.fraction() * weights.iter().sum::<f64>();
        let hit = weights.iter().position(|weight| {
            left -= weight;
            left < 0.0
        });
        hit.unwrap_or(0)
    }

    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        for last in (1..items.len()).rev() {
            items.swap(last, self.below(last + 1));
        }
    }
}

/// Lets the distributions of `rand` and `rand_distr` draw from the choices.
impl RngCore for Choices<'_> {
    fn next_u32(&mut self) -> u32 {
        self.0.arbitrary().unwrap_or(0)
    }

    fn next_u64(&mut self) -> u64 {
        self.word()
    }

    fn fill_bytes(&mut self, bytes: &mut [u8]) {
        rand::rand_core::impls::fill_bytes_via_next(self, bytes);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_seed_repeats_and_draws_differ() {
        let words = |seed| {
            let mut entropy = Entropy::new(seed);
            [entropy.draw(|c| c.word()), entropy.draw(|c| c.word())]
        };
        assert_eq!(words(1), words(1));
        assert_ne!(words(1), words(2));
        assert_ne!(words(1)[0], words(1)[1]);
    }

    #[test]
    fn ranges_reach_both_ends_and_no_further() {
        Entropy::new(3).draw(|c| {
            for draw in [Choices::within, Choices::log_within] {
                let seen: std::collections::BTreeSet<_> =
                    (0..500).map(|_| draw(c, 2..=6)).collect();
                assert_eq!(Vec::from_iter(seen), [2, 3, 4, 5, 6]);
            }
        });
    }

    #[test]
    fn loops_end_when_the_bytes_run_out() {
        let mut empty = Choices(Unstructured::new(&[]));
        assert!(!empty.chance(0.99) && !empty.coin());
        assert_eq!(empty.log_within(4..=9), 4);
    }
}
