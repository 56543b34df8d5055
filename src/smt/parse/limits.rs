//! Holds the reader's limits, which keep its time and memory linear in the text. docs/smt-format.md
//! lists them.

use super::{ParseResult, Reader};
use crate::smt::Sort;

pub const TERM_DEPTH: usize = 1_000_000;
pub const SORT_DEPTH: usize = 100;
/// How many sorts one sort may be made of, with definitions expanded.
const SORT_SIZE: usize = 2_000;
pub const TACTIC_DEPTH: usize = 100;
/// The nesting of a value in the witness.
pub const VALUE_DEPTH: usize = 2_000;
pub const DIGITS: usize = 20_000;
pub const OPEN_SCOPES: usize = 1_000_000;
/// How many datatypes may be declared together, and how many parameters a sort may have.
pub const GROUP: usize = 1_000;
pub const WARNINGS: usize = 20;

/// The steps allowed for all that can take far more work than it takes text. A step is a few bytes or nanoseconds.
pub fn budget(text_length: usize) -> usize {
    100_000_000 + 8 * text_length
}

impl Reader<'_> {
    /// Takes steps from the budget. `on` names what they are for, in the error if too few are left.
    pub fn spend(&mut self, steps: usize, on: &str) -> ParseResult<()> {
        let Some(left) = self.budget.checked_sub(steps) else {
            return self.lexer.fail(format!(
                "the file's {on} expand past the limit for a file of its size"
            ));
        };
        self.budget = left;
        Ok(())
    }

    pub fn check_limit(&self, count: usize, limit: usize, what: &str) -> ParseResult<()> {
        if count > limit {
            self.lexer.fail(format!("past the limit of {limit} {what}"))
        } else {
            Ok(())
        }
    }

    /// Refuses a sort that is too deep or too large, without walking more of it than the limit.
    pub fn check_sort_size(&mut self, sort: &Sort) -> ParseResult<()> {
        let mut pending: Vec<(&Sort, usize)> =
            sort.parts().into_iter().map(|part| (part, 2)).collect();
        let mut size = 0;
        while let Some((sort, depth)) = pending.pop() {
            size += 1;
            self.check_limit(depth, SORT_DEPTH, "levels in a sort")?;
            self.check_limit(size, SORT_SIZE, "parts in a sort")?;
            pending.extend(sort.parts().into_iter().map(|part| (part, depth + 1)));
        }
        self.spend(8 * size, "sorts")
    }
}
