//! cvc5's C API, as far as Squall uses it. Its PyPI package has no headers, so the functions are declared here, and
//! `signature_tests.rs` compares them with the library.

use crate::harnesses::ffi::{
    Argument, Caller, Error, Helper, ReplyKind, Result, Session, Traced, Unchecked, Value,
    Variables, foreign_functions, handles,
};
use rustc_hash::FxHashMap;
use std::ffi::{CStr, c_char, c_void};

handles! {
    TermManager(*mut c_void) = "Cvc5TermManager *";
    Solver(*mut c_void) = "Cvc5 *";
    Sort(*mut c_void) = "Cvc5Sort";
    Term(*mut c_void) = "Cvc5Term";
    Operator(*mut c_void) = "Cvc5Op";
    SatResult(*mut c_void) = "Cvc5Result";
    Statistics(*mut c_void) = "Cvc5Statistics";
    Statistic(*mut c_void) = "Cvc5Stat";
    DatatypeDeclaration(*mut c_void) = "Cvc5DatatypeDecl";
    ConstructorDeclaration(*mut c_void) = "Cvc5DatatypeConstructorDecl";
    Datatype(*mut c_void) = "Cvc5Datatype";
    Constructor(*mut c_void) = "Cvc5DatatypeConstructor";
    Selector(*mut c_void) = "Cvc5DatatypeSelector";
}

/// An array of handles that cvc5 owns.
type Array = *const *mut c_void;

foreign_functions! {
    pub struct Table;

    // Releases without these two exit on any error.
    optional impl Unchecked<'_> {
        fn cvc5_has_error() -> bool;
        fn cvc5_get_error_message() -> String;
    }

    required impl Api<'_> {
        fn cvc5_kind_to_string(kind: i32) -> String;
        fn cvc5_term_manager_new() -> TermManager;
        fn cvc5_option_info_to_string(info: *const u64) -> String;
        fn cvc5_stats_get(statistics: Statistics, name: &CStr) -> Statistic;
        fn cvc5_stat_get_int(statistic: Statistic) -> i64;
        fn cvc5_result_to_string(result: SatResult) -> String;
        fn cvc5_term_get_id(term: Term) -> u64;
        fn cvc5_term_to_string(term: Term) -> String;

        fn cvc5_sort_instantiate(sort: Sort, #[count(usize)] arguments: &[Sort]) -> Sort;
        fn cvc5_sort_sequence_get_element_sort(sort: Sort) -> Sort;
        fn cvc5_dt_cons_decl_add_selector(constructor: ConstructorDeclaration, name: &CStr, sort: Sort);
        fn cvc5_dt_decl_add_constructor(datatype: DatatypeDeclaration, constructor: ConstructorDeclaration);
        fn cvc5_sort_get_datatype(sort: Sort) -> Datatype;
        fn cvc5_dt_get_constructor(datatype: Datatype, index: usize) -> Constructor;
        fn cvc5_dt_cons_get_term, cvc5_dt_cons_get_tester_term(constructor: Constructor) -> Term;
        fn cvc5_dt_cons_get_instantiated_term(constructor: Constructor, sort: Sort) -> Term;
        fn cvc5_dt_cons_get_selector(constructor: Constructor, index: usize) -> Selector;
        fn cvc5_dt_sel_get_term, cvc5_dt_sel_get_updater_term(selector: Selector) -> Term;
    }

    #[first_argument(manager: TermManager)]
    required impl Api<'_> {
        fn cvc5_term_manager_delete();
        fn cvc5_new() -> Solver;

        fn cvc5_get_boolean_sort, cvc5_get_integer_sort, cvc5_get_real_sort, cvc5_get_rm_sort, cvc5_get_string_sort,
            cvc5_get_regexp_sort() -> Sort;
        fn cvc5_mk_bv_sort(width: u32) -> Sort;
        fn cvc5_mk_fp_sort(exponent: u32, significand: u32) -> Sort;
        fn cvc5_mk_array_sort(index: Sort, element: Sort) -> Sort;
        fn cvc5_mk_sequence_sort, cvc5_mk_set_sort, cvc5_mk_bag_sort(element: Sort) -> Sort;
        fn cvc5_mk_fun_sort(#[count(usize)] arguments: &[Sort], result: Sort) -> Sort;
        fn cvc5_mk_uninterpreted_sort, cvc5_mk_param_sort(name: &CStr) -> Sort;
        fn cvc5_mk_uninterpreted_sort_constructor_sort(arity: usize, name: &CStr) -> Sort;
        fn cvc5_mk_unresolved_dt_sort(name: &CStr, arity: usize) -> Sort;
        fn cvc5_mk_dt_decl(name: &CStr, codatatype: bool) -> DatatypeDeclaration;
        fn cvc5_mk_dt_decl_with_params(name: &CStr, #[count(usize)] parameters: &[Sort], codatatype: bool)
            -> DatatypeDeclaration;
        fn cvc5_mk_dt_cons_decl(name: &CStr) -> ConstructorDeclaration;
        fn cvc5_mk_dt_sorts(#[count(usize)] datatypes: &[DatatypeDeclaration]) -> Array;

        fn cvc5_mk_boolean(value: bool) -> Term;
        fn cvc5_mk_integer, cvc5_mk_real(number: &CStr) -> Term;
        fn cvc5_mk_bv(width: u32, digits: &CStr, base: u32) -> Term;
        fn cvc5_mk_fp(exponent: u32, significand: u32, bits: Term) -> Term;
        fn cvc5_mk_rm(mode: u32) -> Term;
        fn cvc5_mk_string(string: &CStr, escapes: bool) -> Term;
        fn cvc5_mk_empty_sequence(element: Sort) -> Term;
        fn cvc5_mk_empty_set, cvc5_mk_empty_bag(sort: Sort) -> Term;
        fn cvc5_mk_const, cvc5_mk_var(sort: Sort, name: &CStr) -> Term;
        fn cvc5_mk_term(kind: Kind, #[count(usize)] operands: &[Term]) -> Term;
        fn cvc5_mk_op(kind: Kind, #[count(usize)] indices: &[u32]) -> Operator;
        fn cvc5_mk_term_from_op(operator: Operator, #[count(usize)] operands: &[Term]) -> Term;
    }

    #[first_argument(solver: Solver)]
    required impl Api<'_> {
        fn cvc5_delete, cvc5_reset_assertions();
        fn cvc5_get_version() -> String;
        fn cvc5_get_option_names(size: &mut [usize]) -> *const *const c_char;
        fn cvc5_get_option_info(name: &CStr, info: *mut u64);
        fn cvc5_set_option(name: &CStr, value: &CStr);
        fn cvc5_set_logic(logic: &CStr);
        fn cvc5_get_statistics() -> Statistics;
        fn cvc5_define_fun(name: &CStr, #[count(usize)] parameters: &[Term], sort: Sort, body: Term, global: bool) -> Term;
        fn cvc5_define_fun_rec_from_const(function: Term, #[count(usize)] parameters: &[Term], body: Term, global: bool)
            -> Term;
        fn cvc5_assert_formula(formula: Term);
        fn cvc5_push, cvc5_pop(scopes: u32);
        fn cvc5_check_sat() -> SatResult;
        fn cvc5_check_sat_assuming(#[count(usize)] assumptions: &[Term]) -> SatResult;
        fn cvc5_get_value(term: Term) -> Term;
        fn cvc5_get_unsat_core(size: &mut [usize]) -> Array;
    }
}

/// The number of each `Cvc5Kind`, by its name without `CVC5_KIND_`. The numbers differ between releases.
pub type Kinds = FxHashMap<String, i32>;

/// A `Cvc5Kind`. A reproducer looks it up by name, so that it runs on any release.
#[derive(Clone, Copy)]
pub struct Kind {
    name: &'static str,
    number: i32,
}

pub const HELPERS: &[Helper] = &[Helper {
    name: "kind",
    code: r#"// The numbers of kinds differ between releases.
static int kind(const char *name) {
  int number = 0;
  while (strcmp(cvc5_kind_to_string(number) + strlen("CVC5_KIND_"), name)) number++;
  return number;
}"#,
}];

impl Traced for Kind {
    fn before_call(&self, _: &mut Variables) -> Value {
        Value::Code(format!("kind(\"{}\")", self.name))
    }
}

impl Argument for Kind {
    type Raw = i32;

    fn c_type() -> String {
        "int".into()
    }

    fn to_raw(&mut self) -> i32 {
        self.number
    }
}

/// A term manager and a solver on it.
pub struct Api<'a> {
    pub session: &'a Session<'a>,
    kinds: &'a Kinds,
    pub manager: TermManager,
    pub solver: Solver,
}

impl Caller for Api<'_> {
    fn session(&self) -> &Session<'_> {
        self.session
    }

    fn last_error(&self) -> Result<()> {
        let errors = Unchecked(self.session);
        if self.session.unrecorded(|| errors.cvc5_has_error()) != Ok(true) {
            return Ok(());
        }
        self.session
            .observe_that(ReplyKind::Error, || "cvc5_has_error()".into());
        Err(Error::Solver(
            self.session
                .unrecorded(|| errors.cvc5_get_error_message())?,
        ))
    }
}

impl<'a> Api<'a> {
    pub fn new(session: &'a Session<'a>, kinds: &'a Kinds) -> Result<Api<'a>> {
        let mut api = Api::without_solver(session, kinds);
        api.manager = api.cvc5_term_manager_new()?;
        api.solver = api.cvc5_new()?;
        Ok(api)
    }

    fn without_solver(session: &'a Session<'a>, kinds: &'a Kinds) -> Api<'a> {
        Api {
            session,
            kinds,
            manager: TermManager::NULL,
            solver: Solver::NULL,
        }
    }

    pub fn kind(&self, name: &'static str) -> Result<Kind> {
        let number = *self.kinds.get(name).ok_or(Error::Missing(name))?;
        Ok(Kind { name, number })
    }
}

impl Drop for Api<'_> {
    fn drop(&mut self) {
        if self.solver != Solver::NULL {
            // Nothing can be done about an error here.
            let _ = self
                .cvc5_delete()
                .and_then(|()| self.cvc5_term_manager_delete());
        }
    }
}

/// Asks the library for its kinds. It stops at the last, since early releases exit when asked for a later number.
pub fn list_kinds(session: &Session) -> Kinds {
    let none = Kinds::default();
    let api = Api::without_solver(session, &none);
    let mut kinds = Kinds::default();
    for number in 0.. {
        let Ok(name) = session.unrecorded(|| api.cvc5_kind_to_string(number)) else {
            break;
        };
        let name = name.trim_start_matches("CVC5_KIND_");
        if kinds.insert(name.into(), number).is_some() || name == "INST_PATTERN_LIST" {
            break;
        }
    }
    kinds
}
