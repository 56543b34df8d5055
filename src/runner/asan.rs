//! The sanitizer runtime, as the `asan` feature links it: its options, the runner's stack, and the leak check.

use std::alloc::{GlobalAlloc, Layout, System};
use std::ffi::{c_char, c_int, c_void};
use std::ptr::null_mut;

unsafe extern "C" {
    safe fn __lsan_disable();
    safe fn __lsan_enable();
    safe fn __lsan_do_recoverable_leak_check() -> c_int;
    safe fn __sanitizer_get_current_allocated_bytes() -> usize;
    fn __sanitizer_start_switch_fiber(fake_stack: *mut *mut c_void, bottom: usize, size: usize);
    fn __sanitizer_finish_switch_fiber(
        fake_stack: *mut c_void,
        old_bottom: *mut usize,
        old_size: *mut usize,
    );
}

/// Reports give bare addresses, which the parent names from tables that it has read already. The container check
/// would misfire, since the C++ library and the shims are not instrumented.
#[unsafe(no_mangle)]
extern "C" fn __asan_default_options() -> *const c_char {
    c"abort_on_error=1 symbolize=0 stack_trace_format='    #%n %p' print_legend=0 color=never \
      allocator_may_return_null=1 quarantine_size_mb=64 detect_container_overflow=0 leak_check_at_exit=0"
        .as_ptr()
}

#[unsafe(no_mangle)]
extern "C" fn __ubsan_default_options() -> *const c_char {
    c"halt_on_error=1 print_stacktrace=1".as_ptr()
}

/// No solver's object is in use between tests, and a stale pointer on the stack would pin a leak on a later one.
#[unsafe(no_mangle)]
extern "C" fn __lsan_default_options() -> *const c_char {
    c"use_stacks=0 use_registers=0 max_leaks=8".as_ptr()
}

/// Keeps Squall's own memory out of leak reports. What that memory points to counts as reachable.
struct UncheckedForLeaks;

#[global_allocator]
static ALLOCATOR: UncheckedForLeaks = UncheckedForLeaks;

fn exempt<T>(allocate: impl FnOnce() -> T) -> T {
    __lsan_disable();
    let block = allocate();
    __lsan_enable();
    block
}

// SAFETY: each method hands its arguments, and so its contract, on to the system's allocator.
unsafe impl GlobalAlloc for UncheckedForLeaks {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: as above.
        exempt(|| unsafe { System.alloc(layout) })
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: as above.
        unsafe { System.dealloc(block, layout) }
    }
}

/// Tells ASan that this thread has moved to a new stack. It could not clean up after a C++ exception otherwise.
pub fn adopt_stack() {
    /// Room for the frames above this one.
    const ABOVE: usize = 1 << 10;
    let below = stacker::remaining_stack().unwrap_or_default();
    let bottom = (&raw const below as usize - below) & !0xfff;
    // SAFETY: the range is the stack that this runs on, and no instrumented frame is live on the old one.
    unsafe {
        __sanitizer_start_switch_fiber(
            null_mut(),
            bottom,
            &raw const below as usize + ABOVE - bottom,
        );
        __sanitizer_finish_switch_fiber(null_mut(), null_mut(), null_mut());
    }
}

/// Runs a test, and prints a report if it leaked. A check takes far longer than most tests, which free all they take.
pub fn checking_leaks(test: impl FnOnce()) {
    let before = __sanitizer_get_current_allocated_bytes();
    test();
    if __sanitizer_get_current_allocated_bytes() != before {
        __lsan_do_recoverable_leak_check();
    }
}
