//! Turns a solver's counters into a sparse list, in one pass that skips zero words, classifies and clears.

use crate::harnesses::Counters;
use serde::{Deserialize, Serialize};

/// An edge, and roughly how often a run took it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Hit(u32);

impl Hit {
    /// `count` is not zero.
    pub fn new(edge: usize, count: u8) -> Hit {
        Hit((edge as u32) << 3 | count.ilog2())
    }

    pub fn edge(self) -> u32 {
        self.0 >> 3
    }

    /// The count's binary logarithm, 0 to 7.
    pub fn magnitude(self) -> u32 {
        self.0 & 7
    }
}

/// Moves the counts into `out` as hits, and returns the number of bytes written. Safe in a signal handler.
pub fn collect(counters: Counters, out: &mut [u8]) -> usize {
    // SAFETY: the range is the solver's counter section. It is plain bytes, and the solver is not running.
    drain(
        unsafe { std::slice::from_raw_parts_mut(counters.start as *mut u8, counters.len) },
        out,
    )
}

fn drain(counts: &mut [u8], out: &mut [u8]) -> usize {
    let slots = out.as_chunks_mut::<4>().0;
    let mut written = 0;
    let mut put = |edge: usize, count: u8| {
        if let Some(slot) = slots.get_mut(written) {
            *slot = Hit::new(edge, count).0.to_ne_bytes();
            written += 1;
        }
    };
    let (blocks, tail) = counts.as_chunks_mut::<64>();
    for (index, block) in blocks.iter_mut().enumerate() {
        let words = block
            .as_chunks::<8>()
            .0
            .iter()
            .map(|word| u64::from_le_bytes(*word));
        if words.clone().fold(0, |any, word| any | word) == 0 {
            continue;
        }
        // One bit a counter, so that the loop below has no branch to mispredict but its last.
        let mut taken = words
            .enumerate()
            .fold(0, |bits, (at, word)| bits | nonzero_bytes(word) << (8 * at));
        while taken != 0 {
            let at = taken.trailing_zeros() as usize;
            put(64 * index + at, block[at % 64]);
            taken &= taken - 1;
        }
        *block = [0; 64];
    }
    for (at, count) in tail
        .iter_mut()
        .enumerate()
        .filter(|(_, count)| **count != 0)
    {
        put(64 * blocks.len() + at, std::mem::take(count));
    }
    4 * written
}

/// Bit `n` is set if byte `n` of `word` is not zero.
fn nonzero_bytes(word: u64) -> u64 {
    const LOW: u64 = 0x7f7f_7f7f_7f7f_7f7f;
    let tops = (((word & LOW) + LOW) | word) & !LOW;
    (tops >> 7).wrapping_mul(0x0102_0408_1020_4080) >> 56
}

pub fn decode(bytes: &[u8]) -> Vec<Hit> {
    bytes
        .as_chunks::<4>()
        .0
        .iter()
        .map(|hit| Hit(u32::from_ne_bytes(*hit)))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_count_is_reported_once_and_cleared() {
        let (mut counts, mut out) = (vec![0u8; 200], vec![0u8; 800]);
        for (edge, count) in [(0, 1), (7, 128), (63, 3), (64, 255), (150, 4), (199, 2)] {
            counts[edge] = count;
        }
        let written = drain(&mut counts, &mut out);
        let hits: Vec<_> = decode(&out[..written])
            .iter()
            .map(|hit| (hit.edge(), hit.magnitude()))
            .collect();
        assert_eq!(hits, [(0, 0), (7, 7), (63, 1), (64, 7), (150, 2), (199, 1)]);
        assert_eq!(drain(&mut counts, &mut out), 0);
    }
}
