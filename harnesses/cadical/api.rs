//! The functions of the shim, which gives CaDiCaL's C++ API a C interface. All of CaDiCaL's methods go through one of
//! them, `squall_cadical_call`, and `shim/solver.h` lists those methods.

use crate::base::Lazy;
use crate::harnesses::ffi::{Caller, Functions, ReplyKind, Session, foreign_functions, handles};
use std::ffi::CStr;

#[allow(non_camel_case_types)]
pub mod sys {
    include!(concat!(env!("OUT_DIR"), "/cadical.rs"));
}

pub static FUNCTIONS: Lazy<Functions> = Lazy::new(Table::linked);

/// Whether the solver has the API of release 2.2 or later. The shim builds against releases from 1.9.5 on.
pub static IS_RECENT: Lazy<bool> = Lazy::new(|| {
    let is_recent = Api::without_log().squall_cadical_is_recent();
    is_recent.expect(SHIM_CANNOT_FAIL) != 0
});

/// The message for `expect` on a call of the shim.
const SHIM_CANNOT_FAIL: &str = "the shim is linked in, and reports no errors";

handles! {
    Solver(*mut sys::squall_session) = "Solver";
}

pub struct Api<'a> {
    pub session: Session<'a>,
    solver: Solver,
}

impl Caller for Api<'_> {
    fn session(&self) -> &Session<'_> {
        &self.session
    }
}

foreign_functions! {
    #[header(sys)]
    #[linked(feature = "cadical")]
    struct Table;

    required impl Api<'_> {
        fn squall_cadical_new() -> Solver;
        fn squall_cadical_version() -> String;
        fn squall_cadical_is_recent() -> i32;
        fn squall_cadical_options(count: &mut [usize]) -> *const sys::squall_option;
        fn squall_cadical_statement, squall_cadical_mobical(method: u32) -> String;
    }

    #[first_argument(solver: Solver)]
    required impl Api<'_> {
        fn squall_cadical_delete();
        fn squall_cadical_call(method: u32, number: i32, name: &CStr) -> i64;
        fn squall_cadical_take(buffer: u32, length: &mut [usize]) -> *const i32;
        fn squall_cadical_is_clean(variable: i32) -> i32;
        fn squall_cadical_broken() -> Option<String>;
    }
}

/// One row of CaDiCaL's own table of options.
pub struct OptionRow {
    pub name: String,
    pub default: i32,
    pub low: i32,
    pub high: i32,
    /// Whether it switches a preprocessing or inprocessing technique.
    pub is_technique: bool,
}

impl<'a> Api<'a> {
    /// There is no solver object until `open`.
    pub fn new(session: Session<'a>) -> Api<'a> {
        let solver = Solver::NULL;
        Api { session, solver }
    }

    /// For the functions that need no solver object.
    pub fn without_log() -> Api<'static> {
        Api::new(Session::without_log(&FUNCTIONS))
    }

    pub fn options(&self) -> Vec<OptionRow> {
        let mut count = [0];
        let table = self
            .squall_cadical_options(&mut count)
            .expect(SHIM_CANNOT_FAIL);
        // SAFETY: the table is static, and has `count` rows.
        let table = unsafe { std::slice::from_raw_parts(table, count[0]) };
        let row = |row: &sys::squall_option| OptionRow {
            // SAFETY: each name is a string literal.
            name: unsafe { CStr::from_ptr(row.name) }.to_string_lossy().into(),
            default: row.value,
            low: row.low,
            high: row.high,
            is_technique: row.is_technique != 0,
        };
        table.iter().map(row).collect()
    }

    pub fn open(&mut self) {
        self.solver = self.squall_cadical_new().expect(SHIM_CANNOT_FAIL);
    }

    /// Calls a method that takes at most a number. A call outside CaDiCaL's contract aborts.
    pub fn call(&self, method: sys::squall_call, number: i32) -> i64 {
        self.call_named(method, c"", number)
    }

    pub fn call_named(&self, method: sys::squall_call, name: &CStr, number: i32) -> i64 {
        self.squall_cadical_call(method, number, name)
            .expect(SHIM_CANNOT_FAIL)
    }

    /// Calls a method whose result is part of the solver's reply. A reproducer has that result in `r`.
    pub fn ask(&self, subject: ReplyKind, method: sys::squall_call, number: i32) -> i64 {
        let result = self.call(method, number);
        self.session
            .observe_that(subject, || format!("r == {result}"));
        result
    }

    /// Reads an option or a statistic that only informs the harness, so that a reproducer leaves the call out.
    pub fn peek(&self, method: sys::squall_call, name: &CStr) -> i64 {
        self.session.unrecorded(|| self.call_named(method, name, 0))
    }

    /// Empties one of the buffers that the shim's callbacks fill.
    pub fn take(&self, buffer: sys::squall_buffer) -> Vec<i32> {
        self.session.unrecorded(|| {
            let mut length = [0];
            let start = self
                .squall_cadical_take(buffer, &mut length)
                .expect(SHIM_CANNOT_FAIL);
            match length[0] {
                0 => Vec::new(),
                // SAFETY: the shim keeps `length` numbers at `start` until the next such call.
                length => unsafe { std::slice::from_raw_parts(start, length) }.to_vec(),
            }
        })
    }

    /// Whether a propagator may observe the literal: its variable has no part in model reconstruction.
    pub fn is_observable(&self, lit: i32) -> bool {
        let is_clean = || self.squall_cadical_is_clean(lit.abs());
        self.session.unrecorded(is_clean).expect(SHIM_CANNOT_FAIL) != 0
    }

    /// The first promise to the propagator that the solver broke.
    pub fn broken_promise(&self) -> Option<String> {
        let broken = || self.squall_cadical_broken();
        self.session.unrecorded(broken).expect(SHIM_CANNOT_FAIL)
    }
}
