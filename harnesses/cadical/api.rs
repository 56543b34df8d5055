//! A safe handle on the shim, which can write down each call before it makes it.

use crate::harnesses::Log;
use crate::sat::Event;
use std::ffi::{CStr, c_char};

#[allow(non_camel_case_types)]
mod bindings {
    include!(concat!(env!("OUT_DIR"), "/cadical.rs"));
}

pub use bindings::*;

fn text(pointer: *const c_char) -> &'static str {
    // SAFETY: the shim returns only string literals.
    unsafe { CStr::from_ptr(pointer) }
        .to_str()
        .unwrap_or_default()
}

pub fn version() -> &'static str {
    // SAFETY: it has no preconditions.
    text(unsafe { squall_cadical_version() })
}

/// The solver's own table of options, with their names.
pub fn options() -> impl Iterator<Item = (&'static str, &'static squall_option)> {
    let mut count = 0;
    // SAFETY: the table is static, and has `count` rows.
    let table = unsafe { std::slice::from_raw_parts(squall_cadical_options(&mut count), count) };
    table.iter().map(|option| (text(option.name), option))
}

pub struct Session<'a> {
    raw: *mut squall_session,
    pub log: &'a mut dyn Log<Event>,
    recording: bool,
}

impl<'a> Session<'a> {
    pub fn new(log: &'a mut dyn Log<Event>) -> Session<'a> {
        // SAFETY: it has no preconditions.
        Session {
            raw: unsafe { squall_cadical_new() },
            recording: log.recording(),
            log,
        }
    }

    /// Makes a call that takes at most a number. A call outside CaDiCaL's contract aborts.
    pub fn call(&mut self, call: squall_call, arg: i32) -> i64 {
        self.named(call, c"", arg)
    }

    /// Records `C++ <tab> Mobical` before the call, and `= result` after it.
    pub fn named(&mut self, call: squall_call, name: &CStr, arg: i32) -> i64 {
        if self.recording {
            // SAFETY: `call` is one of the shim's constants, so it is a row of both tables.
            let (statement, line) =
                unsafe { (squall_cadical_statement(call), squall_cadical_mobical(call)) };
            let fill = |template, name: &str| {
                text(template)
                    .replace("ARG", &arg.to_string())
                    .replace("NAME", name)
            };
            let name = name.to_string_lossy();
            self.log.record(&format!(
                "{};\t{}\n",
                fill(statement, &format!("{name:?}")),
                fill(line, &name)
            ));
        }
        // SAFETY: the session is live, and the name ends in a zero byte.
        let result = unsafe { squall_cadical_call(self.raw, call, arg, name.as_ptr()) };
        if self.recording {
            self.log.record(&format!("= {result}\n"));
        }
        result
    }

    /// Records where a call of the program starts.
    pub fn mark(&mut self, index: usize) {
        if self.recording {
            self.log.record(&format!("@ {index}\n"));
        }
    }

    pub fn take(&mut self, buffer: squall_buffer) -> Vec<i32> {
        let mut length = 0;
        // SAFETY: the session is live.
        let start = unsafe { squall_cadical_take(self.raw, buffer, &mut length) };
        // SAFETY: the shim keeps `length` numbers at `start` until the next such call.
        if length == 0 {
            Vec::new()
        } else {
            unsafe { std::slice::from_raw_parts(start, length) }.to_vec()
        }
    }

    pub fn is_clean(&self, lit: i32) -> bool {
        // SAFETY: the session is live.
        unsafe { squall_cadical_is_clean(self.raw, lit.abs()) != 0 }
    }

    pub fn broken(&self) -> Option<&'static str> {
        // SAFETY: the session is live.
        Some(unsafe { squall_cadical_broken(self.raw) })
            .filter(|promise| !promise.is_null())
            .map(text)
    }
}

impl Drop for Session<'_> {
    fn drop(&mut self) {
        // SAFETY: the session is live, and is not used again.
        unsafe { squall_cadical_delete(self.raw) }
    }
}
