//! Bitwuzla's C API, as far as Squall uses it. The compiler checks each signature against the header.

use crate::harnesses::ffi::{Caller, Enumerator, Named, Session, foreign_functions, handles};
use std::ffi::{CStr, c_void};

#[allow(warnings, clippy::all)]
pub mod sys {
    include!(concat!(env!("OUT_DIR"), "/bitwuzla.rs"));
}

handles! {
    TermManager(*mut sys::BitwuzlaTermManager) = "BitwuzlaTermManager *";
    Options(*mut sys::BitwuzlaOptions) = "BitwuzlaOptions *";
    Solver(*mut sys::Bitwuzla) = "Bitwuzla *";
    Sort(sys::BitwuzlaSort) = "BitwuzlaSort";
    Term(sys::BitwuzlaTerm) = "BitwuzlaTerm";
}

pub type Terminator = Option<unsafe extern "C" fn(*mut c_void) -> i32>;

/// The objects of one test. Each function that needs one of them takes it from here.
pub struct Api<'a> {
    pub session: &'a Session<'a>,
    pub manager: TermManager,
    pub options: Options,
    pub solver: Solver,
}

/// Bitwuzla ends the process on any error, so there is none to ask for after a call.
impl Caller for Api<'_> {
    fn session(&self) -> &Session<'_> {
        self.session
    }
}

foreign_functions! {
    #[header(sys)]
    #[linked(feature = "bitwuzla")]
    pub struct Table;

    required impl Api<'_> {
        fn bitwuzla_version() -> String;
        fn bitwuzla_term_manager_new() -> TermManager;
        fn bitwuzla_options_new() -> Options;
        fn bitwuzla_term_to_string(term: Term) -> String;
    }

    #[first_argument(options: Options)]
    required impl Api<'_> {
        fn bitwuzla_options_delete();
        fn bitwuzla_get_option_info(option: u32, info: *mut sys::BitwuzlaOptionInfo);
        fn bitwuzla_set_option(option: u32, value: u64);
        fn bitwuzla_set_option_mode(option: u32, value: &CStr);
    }

    #[first_argument(manager: TermManager)]
    required impl Api<'_> {
        fn bitwuzla_term_manager_delete();
        fn bitwuzla_new(options: Options) -> Solver;
        fn bitwuzla_mk_bool_sort, bitwuzla_mk_rm_sort() -> Sort;
        fn bitwuzla_mk_bv_sort(width: u64) -> Sort;
        fn bitwuzla_mk_fp_sort(exponent: u64, significand: u64) -> Sort;
        fn bitwuzla_mk_array_sort(index: Sort, element: Sort) -> Sort;
        fn bitwuzla_mk_fun_sort(#[count(u64)] arguments: &[Sort], result: Sort) -> Sort;
        fn bitwuzla_mk_true, bitwuzla_mk_false() -> Term;
        fn bitwuzla_mk_bv_value(sort: Sort, digits: &CStr, base: u8) -> Term;
        fn bitwuzla_mk_fp_value(sign: Term, exponent: Term, significand: Term) -> Term;
        fn bitwuzla_mk_rm_value(mode: Enumerator) -> Term;
        fn bitwuzla_mk_const, bitwuzla_mk_var(sort: Sort, name: &CStr) -> Term;
        fn bitwuzla_mk_const_array(sort: Sort, value: Term) -> Term;
        fn bitwuzla_mk_term(kind: Enumerator, #[count(u32)] operands: &[Term]) -> Term;
        fn bitwuzla_mk_term_indexed(kind: Enumerator, #[count(u32)] operands: &[Term], #[count(u32)] indices: &[u64]) -> Term;
    }

    #[first_argument(solver: Solver)]
    required impl Api<'_> {
        fn bitwuzla_delete();
        fn bitwuzla_set_termination_callback(callback: Named<Terminator>, state: *mut c_void);
        fn bitwuzla_assert(formula: Term);
        fn bitwuzla_push, bitwuzla_pop(scopes: u64);
        fn bitwuzla_check_sat() -> u32;
        fn bitwuzla_check_sat_assuming(#[count(u32)] assumptions: &[Term]) -> u32;
        fn bitwuzla_get_value(term: Term) -> Term;
        fn bitwuzla_get_unsat_core(size: &mut [usize]) -> *const sys::BitwuzlaTerm;
    }
}
