//! Measures how much of the heap a piece of code takes. The sanitized build has an allocator of its own, and gives 0.

use std::cell::Cell;

thread_local! {
    /// Bytes that this thread holds, and the most that it has held.
    static HELD: Cell<(isize, isize)> = const { Cell::new((0, 0)) };
}

/// Gives the result of `work`, and the most bytes that it held at once.
pub fn peak<T>(work: impl FnOnce() -> T) -> (T, usize) {
    HELD.set((0, 0));
    (work(), HELD.get().1 as usize)
}

#[cfg(not(feature = "asan"))]
mod counting {
    use std::alloc::{GlobalAlloc, Layout, System};

    struct Counting;

    #[global_allocator]
    static ALLOCATOR: Counting = Counting;

    fn count(bytes: isize) {
        let (held, max) = super::HELD.get();
        super::HELD.set((held + bytes, max.max(held + bytes)));
    }

    // SAFETY: each method hands its arguments, and so its contract, on to the system's allocator.
    unsafe impl GlobalAlloc for Counting {
        unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
            count(layout.size() as isize);
            // SAFETY: the caller keeps the same contract that the system's allocator needs.
            unsafe { System.alloc(layout) }
        }

        unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
            count(-(layout.size() as isize));
            // SAFETY: the caller keeps the same contract that the system's allocator needs.
            unsafe { System.dealloc(block, layout) }
        }

        unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
            count(size as isize - layout.size() as isize);
            // SAFETY: the caller keeps the same contract that the system's allocator needs.
            unsafe { System.realloc(block, layout, size) }
        }
    }

    #[test]
    fn the_peak_outlasts_what_was_freed() {
        assert_eq!(
            super::peak(|| drop(std::hint::black_box(vec![1u8; 5000]))).1,
            5000
        );
    }
}
