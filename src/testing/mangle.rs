//! A fuzzer for Squall's own readers. `make fuzz-readers` runs it for far longer than the tests do.

use super::heap;
use crate::base::{Choices, Entropy};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

/// The greatest length of an input.
const INPUT_BYTES: usize = 256 << 10;
/// The most heap that reading one input may take.
const HEAP_BYTES: usize = 256 << 20;
/// How many of the mutants that were read without an error are kept as parents, so that damage adds up.
const PARENTS: usize = 64;
/// Words that a reader is likely to mishandle.
const AWKWARD_WORDS: [&str; 24] = [
    "0 ",
    "-0 ",
    "-1 ",
    "1048576 ",
    "2147483647 ",
    "-2147483648 ",
    "4294967295 ",
    "18446744073709551616 ",
    "(",
    ")",
    "|",
    "\"",
    "_ ",
    "! ",
    "as ",
    "#x ",
    "é",
    "\\u{",
    "(_ BitVec 1)",
    ":",
    "\n",
    "\r",
    "\0",
    "\u{feff}",
];

/// A number from the environment, or 1.
fn setting(name: &str) -> u64 {
    std::env::var(name).map_or(1, |value| value.parse().expect("a whole number"))
}

/// Hands `read` mutants of the samples. It must not panic or take much memory, and says whether it understood one.
/// Gives the share that it did.
pub fn mangle(samples: &[&str], rounds: u64, mut read: impl FnMut(&[u8]) -> bool) -> f64 {
    let mut entropy = Entropy::new(setting("MANGLE_SEED"));
    let rounds = rounds * setting("MANGLE_TIMES");
    let mut parents = Vec::from_iter(
        samples
            .iter()
            .cycle()
            .take(PARENTS + samples.len())
            .map(|text| text.as_bytes().to_vec()),
    );
    let mut understood = 0;
    let mut max = 0;
    for _ in 0..rounds {
        let (text, place) = entropy.draw(|choices| {
            let parents = [0, 1].map(|_| &parents[choices.below(parents.len())][..]);
            (
                mutant(parents, choices),
                samples.len() + choices.below(PARENTS),
            )
        });
        let (result, bytes) = heap::peak(|| catch_unwind(AssertUnwindSafe(|| read(&text))));
        if result.is_err() || bytes > HEAP_BYTES {
            let (_, path) = tempfile::Builder::new()
                .prefix("mangled")
                .tempfile()
                .unwrap()
                .keep()
                .unwrap();
            std::fs::write(&path, &text).unwrap();
            eprintln!("The input is in {}", path.display());
        }
        assert!(
            bytes <= HEAP_BYTES,
            "{} bytes of input took {bytes} of heap",
            text.len()
        );
        max = max.max(bytes);
        if result.unwrap_or_else(|panic| resume_unwind(panic)) {
            understood += 1;
            // Now and then a parent is replaced by a sample, or all of them would shrink to nothing.
            let fresh = understood % 8 == 0 || text.len() > INPUT_BYTES / 16;
            parents[place] = if fresh {
                samples[place % samples.len()].into()
            } else {
                text
            };
        }
    }
    println!(
        "{rounds} inputs, {understood} understood, at most {} KiB of heap",
        max >> 10
    );
    understood as f64 / rounds as f64
}

fn mutant([parent, donor]: [&[u8]; 2], choices: &mut Choices) -> Vec<u8> {
    let split = |text: &[u8]| {
        Vec::from_iter(
            text.split_inclusive(|byte| b" ()\n".contains(byte))
                .map(<[u8]>::to_vec)
                .chain([Vec::new()]),
        )
    };
    let mut words = split(parent);
    let others = split(donor);
    for _ in 0..choices.log_within(1..=3) {
        let at = choices.below(words.len());
        let other = choices.below(others.len());
        let end = words.len().min(at + 1 + choices.below(6));
        match choices.below(16) {
            0 => words[at].clear(),
            1 => words.swap(at, end - 1),
            2 => words.insert(at, choices.one_of(AWKWARD_WORDS).into()),
            3 | 4 => words[at] = choices.one_of(AWKWARD_WORDS).into(),
            5 => words.truncate(at + 1),
            6 => words[at]
                .iter_mut()
                .take(1)
                .for_each(|byte| *byte = choices.below(256) as u8),
            7 => words[at] = others[other..others.len().min(other + choices.below(40))].concat(),
            // Deep nesting, long numbers and long lists.
            8 => {
                let stretch = words[at..end].concat();
                words[at] = stretch
                    .repeat((1 << choices.below(18)).min(INPUT_BYTES / stretch.len().max(1)));
            }
            // One name or number for another keeps the parentheses whole.
            _ if words[at].last() == others[other].last() => words[at] = others[other].clone(),
            _ => {}
        }
    }
    let mut text = words.concat();
    text.truncate(INPUT_BYTES);
    text
}
