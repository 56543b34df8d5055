//! Where a solver's edge counters are. Clang gives each edge one byte, and a row in a table of addresses.

use std::cell::Cell;

/// Clang's flags for 8-bit edge counters, the table of their addresses, and line tables.
pub const COMPILER_FLAGS: &str = env!("SQUALL_COVERAGE_FLAGS");

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Counters {
    /// The address of the first counter.
    pub start: usize,
    pub len: usize,
    /// The address of `len` pairs of code address and flags; 0 if the library has no such table.
    pub table: usize,
}

impl Counters {
    /// The code address of an edge.
    pub fn address(&self, edge: u32) -> Option<usize> {
        self.row(edge).map(|[address, _]| address)
    }

    /// Whether an edge is the entry of a function, whose other edges follow it.
    pub fn starts_function(&self, edge: u32) -> bool {
        self.row(edge).is_some_and(|[_, flags]| flags & 1 != 0)
    }

    fn row(&self, edge: u32) -> Option<[usize; 2]> {
        let row = (self.table as *const [usize; 2]).wrapping_add(edge as usize);
        // SAFETY: the table has a row for each counter, is never written, and its library is never unloaded.
        (self.table != 0 && (edge as usize) < self.len).then(|| unsafe { *row })
    }
}

/// The counters of a linked solver, whose sections build.rs named after it.
#[cfg(any_linked_solver)]
macro_rules! linked_counters {
    ($name:literal) => {{
        unsafe extern "C" {
            #[link_name = concat!("__start_", $name, "_cntrs")]
            static START: u8;
            #[link_name = concat!("__stop_", $name, "_cntrs")]
            static STOP: u8;
            #[link_name = concat!("__start_", $name, "_pcs")]
            static TABLE: u8;
        }
        let start = &raw const START as usize;
        $crate::harnesses::Counters {
            start,
            len: &raw const STOP as usize - start,
            table: &raw const TABLE as usize,
        }
    }};
}
#[cfg(any_linked_solver)]
pub(super) use linked_counters;

thread_local! {
    /// What the library that this thread loaded last has announced.
    static ANNOUNCED: Cell<Counters> = const { Cell::new(Counters { start: 0, len: 0, table: 0 }) };
}

/// Runs `load`, and returns the counters that a library announced meanwhile.
pub(super) fn announced_during<T>(load: impl FnOnce() -> T) -> (T, Option<Counters>) {
    ANNOUNCED.take();
    let loaded = load();
    (
        loaded,
        Some(ANNOUNCED.take()).filter(|counters| counters.len > 0),
    )
}

#[unsafe(no_mangle)]
extern "C" fn __sanitizer_cov_8bit_counters_init(start: usize, stop: usize) {
    ANNOUNCED.set(Counters {
        start,
        len: stop - start,
        table: 0,
    });
}

#[unsafe(no_mangle)]
extern "C" fn __sanitizer_cov_pcs_init(table: usize, _stop: usize) {
    ANNOUNCED.set(Counters {
        table,
        ..ANNOUNCED.get()
    });
}
