//! The functions of Kissat.

use crate::harnesses::ffi::{Caller, Named, Session, foreign_functions, handles};
use std::ffi::CStr;

#[allow(non_camel_case_types, non_upper_case_globals, dead_code)]
#[allow(non_snake_case, clippy::upper_case_acronyms)]
pub mod sys {
    include!(concat!(env!("OUT_DIR"), "/kissat.rs"));
}

handles! {
    Solver(*mut sys::kissat) = "kissat *";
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
}

impl Caller for Api<'_> {
    fn session(&self) -> &Session<'_> {
        &self.session
    }
}

foreign_functions! {
    #[header(sys)]
    #[linked(feature = "kissat")]
    pub struct Table;

    required impl Api<'_> {
        fn kissat_version() -> String;
        fn kissat_init() -> Solver;
    }

    #[first_argument(solver: Solver)]
    required impl Api<'_> {
        fn kissat_release, kissat_release_proof, kissat_print_statistics();
        fn kissat_set_option(name: &CStr, value: i32) -> i32;
        fn kissat_set_configuration(name: &CStr) -> i32;
        fn kissat_init_proof(file: Named<*mut sys::file>, binary: bool);
        fn kissat_reserve, kissat_add(number: i32);
        fn kissat_set_conflict_limit, kissat_set_decision_limit(limit: u32);
        fn kissat_solve() -> i32;
        fn kissat_value(lit: i32) -> i32;
    }
}
