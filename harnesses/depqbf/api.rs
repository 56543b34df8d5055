//! The functions of DepQBF's `qdpll.h`, from release 4 on.

use crate::harnesses::ffi::{self, Caller, Session, foreign_functions, handles, text};
use std::ffi::{CStr, c_void};

handles! {
    Solver(*mut c_void) = "Solver";
}

pub struct Api<'a> {
    pub session: Session<'a>,
    pub solver: Solver,
}

impl<'a> Api<'a> {
    pub fn new(session: Session<'a>) -> Api<'a> {
        let solver = Solver::NULL;
        Api { session, solver }
    }

    /// Gives DepQBF a command-line flag. Gives its complaint, if it has one.
    pub fn configure(&self, flag: &str) -> ffi::Result<Option<String>> {
        self.qdpll_configure(&text(flag))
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
        fn qdpll_create() -> Solver;
    }

    #[first_argument(solver: Solver)]
    required impl Api<'_> {
        fn qdpll_delete();
        fn qdpll_configure(flag: &CStr) -> Option<String>;
        fn qdpll_new_scope(quantifier: i32) -> u32;
        fn qdpll_add, qdpll_assume(lit: i32);
        fn qdpll_sat() -> i32;
        fn qdpll_get_value(variable: u32) -> i32;
        fn qdpll_get_relevant_assumptions() -> *mut i32;
        fn qdpll_reset, qdpll_reset_stats, qdpll_reset_learned_constraints();
        fn qdpll_reset_deps, qdpll_init_deps();
        fn qdpll_push, qdpll_pop, qdpll_new_clause_group() -> u32;
        fn qdpll_open_clause_group, qdpll_close_clause_group(group: u32);
        fn qdpll_delete_clause_group, qdpll_deactivate_clause_group(group: u32);
    }
}
