//! Gives each runner the same heap to start from, for campaigns that are to repeat.
//!
//! Solvers sort and hash by address, so their edges depend on where the allocator puts things. A runner inherits its
//! parent's free blocks, and those depend on the clock and on address randomisation.

use std::sync::atomic::{AtomicBool, Ordering};

/// The low bits of addresses repeat up to this.
const ALIGNMENT: usize = 16 << 20;
/// glibc keeps a list for each size up to this, in steps of 16.
const SMALL: usize = 1032;

static WANTED: AtomicBool = AtomicBool::new(false);

/// Holds for the runners that this process starts from now on. It costs each some milliseconds.
pub fn repeat_addresses() {
    WANTED.store(true, Ordering::Relaxed);
}

/// Uses up every inherited free block, and moves the end of the heap to a round address.
pub(super) fn level() {
    if !WANTED.load(Ordering::Relaxed) || cfg!(feature = "asan") {
        return;
    }
    // SAFETY: these only ask the allocator, and take blocks that are never touched.
    let (take, end) = unsafe {
        (|size| std::hint::black_box(libc::malloc(size)) as usize, libc::sbrk(0) as usize - libc::mallinfo2().keepcost)
    };
    for size in (11..24).rev().map(|bits| 1 << bits).chain((24..=SMALL).rev().step_by(16)) {
        while (1..end).contains(&take(size)) {}
    }
    // A block of 24 bytes ends 32 bytes on.
    take((take(24) + 32 + SMALL).wrapping_neg() % ALIGNMENT + SMALL - 8);
}
