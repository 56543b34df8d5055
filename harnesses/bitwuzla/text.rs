//! Runs the text route on the linked Bitwuzla. Its parser forgets the open scopes between two calls, so it gets the
//! whole text at once.

use super::backend::{is_out_of_work, out_of_work, start_counting};
use crate::base::Limits;
use crate::harnesses::Log;
use crate::harnesses::ffi::text;
use crate::harnesses::text_driver::{Batch, BatchSettings, Script, produce_models};
use crate::smt::Event;
use std::ffi::{CStr, c_char, c_void};

// SAFETY: `shim/parser.cpp` defines it with these types.
unsafe extern "C" {
    fn squall_bitwuzla_parse(
        text: *const c_char,
        take_line: unsafe extern "C" fn(*mut c_void, *const c_char),
        state: *mut c_void,
        should_stop: Option<extern "C" fn(*mut c_void) -> i32>,
    ) -> *const c_char;
}

struct Listener<'a> {
    batch: Batch<'a>,
    work: Option<u32>,
}

/// # Safety
/// `state` must be a `Listener` that nothing else uses, and `line` a C string.
unsafe extern "C" fn take_line(state: *mut c_void, line: *const c_char) {
    // SAFETY: the caller vouches for both.
    let (listener, line) = unsafe { (&mut *state.cast::<Listener>(), CStr::from_ptr(line)) };
    let reason = if is_out_of_work() {
        "resource limit"
    } else {
        ""
    };
    listener.batch.read_line(&line.to_string_lossy(), reason);
    // A line comes before each check.
    start_counting(listener.work);
}

pub fn run(script: &Script, limits: &Limits, log: &mut dyn Log<Event>) {
    let settings = BatchSettings {
        options: vec![produce_models()],
        is_argument: &|_| false,
        gives_models: true,
        survives_requests: true,
        writes_escapes: true,
    };
    let (batch, commands) = Batch::new(script, &settings, log);
    let work = limits.work;
    let mut listener = Listener { batch, work };
    let should_stop = work.map(|_| out_of_work as extern "C" fn(_) -> _);
    let state = (&raw mut listener).cast();
    // SAFETY: the text and the listener outlive the call, and only `take_line` uses the listener during it.
    let error =
        unsafe { squall_bitwuzla_parse(text(&commands).as_ptr(), take_line, state, should_stop) };
    if !error.is_null() && !listener.batch.is_done() {
        // SAFETY: the shim gives a C string, which lasts until its next call.
        let error = unsafe { CStr::from_ptr(error) }.to_string_lossy();
        listener.batch.end_at_error(&error);
    }
}
