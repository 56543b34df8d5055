//! The choices of an inspection: a byte a decision, so that a small mutation makes a small change.

/// Once the bytes run out, every throw is the lowest.
pub struct Dice<'a>(pub &'a [u8]);

impl Dice<'_> {
    /// A number in `0..bound`, for a bound of at most 256. A forced choice takes no byte.
    pub fn below(&mut self, bound: usize) -> usize {
        if bound < 2 {
            0
        } else {
            self.0
                .split_off_first()
                .map_or(0, |&byte| usize::from(byte) % bound)
        }
    }

    pub fn within(&mut self, low: usize, high: usize) -> usize {
        low + self.below(high + 1 - low)
    }

    pub fn coin(&mut self) -> bool {
        self.below(2) == 1
    }

    pub fn pick<T: Copy>(&mut self, items: &[T]) -> Option<T> {
        items.get(self.below(items.len())).copied()
    }
}
