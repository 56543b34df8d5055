//! The functions of IPASIR.

use crate::harnesses::ffi::{Caller, Named, Session, foreign_functions};
use std::ffi::c_void;

pub type Terminator = unsafe extern "C" fn(state: *mut c_void) -> i32;
pub type Learner = unsafe extern "C" fn(state: *mut c_void, clause: *const i32);

pub struct Api<'a> {
    pub session: Session<'a>,
    pub solver: *mut c_void,
}

impl<'a> Api<'a> {
    pub fn new(session: Session<'a>) -> Api<'a> {
        let solver = std::ptr::null_mut();
        Api { session, solver }
    }
}

impl Caller for Api<'_> {
    fn session(&self) -> &Session<'_> {
        &self.session
    }
}

foreign_functions! {
    pub struct Table;

    required impl Api<'_> {
        fn ipasir_signature() -> Option<String>;
        fn ipasir_init() -> *mut c_void;
    }

    #[first_argument(solver: *mut c_void)]
    required impl Api<'_> {
        fn ipasir_release();
        fn ipasir_add(lit: i32);
        fn ipasir_solve() -> i32;
        fn ipasir_val(lit: i32) -> i32;
    }

    // A solver that is not incremental may leave these out, and the first version of IPASIR had no learner.
    #[first_argument(solver: *mut c_void)]
    optional impl Api<'_> {
        fn ipasir_assume(lit: i32);
        fn ipasir_failed(lit: i32) -> i32;
        fn ipasir_set_terminate(state: Named<*mut c_void>, stop: Named<Terminator>);
        fn ipasir_set_learn(state: Named<*mut c_void>, longest: i32, learn: Named<Learner>);
    }
}
