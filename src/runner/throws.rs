//! Notes where the linked solvers last threw. An exception that escapes the API has unwound its stack by the time
//! that it ends the runner, so all such failures would look alike.

use super::exchange::Area;
use std::ffi::c_void;

// SAFETY: this is the signature of `__cxa_throw` in the C++ ABI, which the linker gives this name.
unsafe extern "C-unwind" {
    fn __real___cxa_throw(exception: *mut c_void, kind: *mut c_void, destructor: *mut c_void) -> !;
}

// SAFETY: only the linker's `--wrap` refers to this name.
#[unsafe(no_mangle)]
unsafe extern "C-unwind" fn __wrap___cxa_throw(
    exception: *mut c_void,
    kind: *mut c_void,
    destructor: *mut c_void,
) -> ! {
    // Solvers throw at every limit, so this must be cheap.
    super::child::record_stack::<12>(Area::Thrown);
    // SAFETY: the arguments are the thrower's own.
    unsafe { __real___cxa_throw(exception, kind, destructor) }
}
