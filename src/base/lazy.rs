//! A static that is computed on first use, and that a forked child can always use.

use once_cell::race::OnceBox;
use std::ops::Deref;

/// Takes the place of `LazyLock`. A child that is forked while another thread computes one of those waits for that
/// thread for ever. Here nobody waits: whoever finds no value computes one, and the first to finish is kept.
pub struct Lazy<T> {
    value: OnceBox<T>,
    compute: fn() -> T,
}

impl<T> Lazy<T> {
    pub const fn new(compute: fn() -> T) -> Lazy<T> {
        Lazy {
            value: OnceBox::new(),
            compute,
        }
    }
}

impl<T> Deref for Lazy<T> {
    type Target = T;

    fn deref(&self) -> &T {
        self.value.get_or_init(|| Box::new((self.compute)()))
    }
}
