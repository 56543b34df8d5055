//! Where the code of chosen source lines lies, by the solver's line tables.

use super::symbols::{Symbols, relative};
use crate::harnesses::Counters;
use std::ops::Range;

/// The last function has no other after it to show where it ends.
const LAST_FUNCTION_BYTES: usize = 1 << 16;

/// The start of some instructions that a line of a chosen file gave.
pub struct LineAddress {
    /// The number that `choose` gave to its file.
    pub file: usize,
    pub line: u32,
    pub address: usize,
    /// The edge whose counter comes last before it. Not every block has a counter, so this is only near.
    pub edge: u32,
    /// The edges of the function that holds it.
    pub function: Range<u32>,
}

/// The code of the chosen files.
#[derive(Default)]
pub struct FocusedCode {
    pub sites: Vec<LineAddress>,
    /// The edges of the functions that are defined in a chosen file.
    pub neighbours: Vec<Range<u32>>,
}

/// `choose` gives a number to each file that is wanted, and says whether its calls of inlined functions count too.
pub fn survey(
    counters: Counters,
    choose: impl FnMut(&str) -> Option<(usize, bool)> + Send,
) -> FocusedCode {
    // Line tables are large, and are freed with the thread that read them. Every fork would pay for them otherwise.
    let surveyed = std::thread::scope(|scope| scope.spawn(|| scan(counters, choose)).join());
    surveyed.unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

fn scan(counters: Counters, mut choose: impl FnMut(&str) -> Option<(usize, bool)>) -> FocusedCode {
    let symbols = Symbols::new(Some(counters));
    let mut survey = FocusedCode::default();
    let start = |edge: u32| counters.address(edge).unwrap_or_default();
    let mut functions = Vec::from_iter(symbols.functions());
    functions.sort_by_key(|(_, edges)| start(edges.start));
    let mut files = rustc_hash::FxHashMap::<String, Option<(usize, bool)>>::default();
    let mut chosen = |path: &str| match files.get(path) {
        Some(&known) => known,
        None => *files.entry(path.into()).or_insert(choose(&relative(path))),
    };
    for (index, (home, edges)) in functions.iter().enumerate() {
        let low = start(edges.start);
        let home = chosen(home);
        let high = functions
            .get(index + 1)
            .map_or(low + LAST_FUNCTION_BYTES, |(_, next)| start(next.start));
        survey.neighbours.extend(home.map(|_| edges.clone()));
        let mut blocks = Vec::new();
        symbols.lines(
            low..high,
            home.is_some_and(|(_, inlined)| inlined),
            &mut |address, path, line| {
                let Some((file, _)) = chosen(path) else {
                    return;
                };
                if blocks.is_empty() {
                    blocks = Vec::from_iter(edges.clone().map(|edge| (start(edge), edge)));
                    blocks.sort_unstable();
                }
                let edge = blocks[blocks
                    .partition_point(|block| block.0 <= address)
                    .saturating_sub(1)]
                .1;
                survey.sites.push(LineAddress {
                    file,
                    line,
                    address,
                    edge,
                    function: edges.clone(),
                });
            },
        );
    }
    survey
}
