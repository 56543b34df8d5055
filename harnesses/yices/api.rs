//! Yices's C API, as far as Squall uses it. Its header is under the GPL and does not come with every library, so the
//! functions are declared here.

use crate::harnesses::ffi::{
    Caller, Error, Output, ReplyKind, Result, Returned, Scalar, Session, Unchecked,
    foreign_functions, handles,
};
use std::ffi::{CStr, c_char, c_void};

handles! {
    Configuration(*mut c_void) = "ctx_config_t *";
    Context(*mut c_void) = "context_t *";
    Parameters(*mut c_void) = "param_t *";
    Model(*mut c_void) = "model_t *";
}

/// An index into Yices's table of terms or of types. Unlike a number, it gets a variable in a reproducer, since another
/// release may give another index.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(transparent)]
pub struct Index<const OF_TYPE: bool>(i32);

pub type Term = Index<false>;
pub type Type = Index<true>;

// SAFETY: the type is a transparent wrapper of `Raw`.
unsafe impl<const OF_TYPE: bool> Scalar for Index<OF_TYPE> {
    type Raw = i32;
    const C_TYPE: &'static str = "int";

    fn from_raw(raw: i32) -> Result<Self> {
        match raw {
            0.. => Ok(Index(raw)),
            _ => Err(Error::Solver("a null term or type".into())),
        }
    }

    fn raw(self) -> i32 {
        self.0
    }

    fn identity(self) -> Returned {
        Returned::Object {
            c_type: if OF_TYPE { "type_t" } else { "term_t" },
            // The address 0 would stand for no object.
            address: self.0 as usize + 1,
        }
    }
}

/// A string that Yices made for its caller. `Api::take` frees it.
pub struct OwnedText {
    text: String,
    pointer: *const c_char,
}

impl Output for OwnedText {
    type Raw = *const c_char;

    fn c_type() -> String {
        String::c_type()
    }

    unsafe fn receive(pointer: *const c_char) -> Result<OwnedText> {
        // SAFETY: the caller makes the same promise.
        let text = unsafe { String::receive(pointer) }?;
        Ok(OwnedText { text, pointer })
    }

    fn returned(&self) -> Returned {
        self.text.returned()
    }
}

/// A `term_vector_t` or `yval_vector_t` as two words: its capacity and size, and the address of its items.
pub type Vector = [*const c_void; 2];

foreign_functions! {
    pub struct Table;

    required impl Unchecked<'_> {
        fn yices_init, yices_exit, yices_clear_error();
        fn yices_error_code() -> i32;
        fn yices_error_string() -> OwnedText;
        fn yices_free_string(string: *const c_char);

        fn yices_assert_formulas(context: Context, #[count(u32)] formulas: &[Term]) -> i32;
        fn yices_check_context(context: Context, parameters: Parameters) -> i32;
        fn yices_check_context_with_assumptions(context: Context, parameters: Parameters, #[count(u32)] assumptions: &[Term])
            -> i32;
        fn yices_get_model(context: Context, keeps_eliminated_variables: i32) -> Model;
    }

    required impl Api<'_> {
        fn yices_has_mcsat() -> i32;

        fn yices_bool_type, yices_int_type, yices_real_type, yices_new_uninterpreted_type() -> Type;
        fn yices_bv_type(width: u32) -> Type;
        fn yices_function_type(#[count(u32)] arguments: &[Type], result: Type) -> Type;

        fn yices_true, yices_false() -> Term;
        fn yices_parse_rational, yices_parse_bvbin(digits: &CStr) -> Term;
        fn yices_new_uninterpreted_term, yices_new_variable(sort: Type) -> Term;
        fn yices_set_term_name(term: Term, name: &CStr) -> i32;
        fn yices_term_bitsize(term: Term) -> u32;
        fn yices_lambda(#[count(u32)] variables: &[Term], body: Term) -> Term;
        fn yices_application(function: Term, #[count(u32)] arguments: &[Term]) -> Term;
        fn yices_ite, yices_update1(first: Term, second: Term, third: Term) -> Term;
        fn yices_bvextract(term: Term, low: u32, high: u32) -> Term;
        fn yices_not, yices_neg, yices_abs, yices_floor, yices_is_int_atom, yices_bvnot, yices_bvneg, yices_redand,
            yices_redor(term: Term) -> Term;
        fn yices_bvrepeat, yices_zero_extend, yices_sign_extend, yices_rotate_left, yices_rotate_right(term: Term, count: u32)
            -> Term;
        fn yices_implies, yices_eq, yices_sub, yices_division, yices_idiv, yices_imod, yices_divides_atom,
            yices_arith_leq_atom, yices_arith_lt_atom, yices_arith_geq_atom, yices_arith_gt_atom, yices_bvnand, yices_bvnor,
            yices_bvxnor, yices_redcomp, yices_bvsub, yices_bvdiv, yices_bvrem, yices_bvsdiv, yices_bvsrem, yices_bvsmod,
            yices_bvshl, yices_bvlshr, yices_bvashr, yices_bvlt_atom, yices_bvle_atom, yices_bvgt_atom, yices_bvge_atom,
            yices_bvslt_atom, yices_bvsle_atom, yices_bvsgt_atom, yices_bvsge_atom(left: Term, right: Term) -> Term;
        fn yices_sum, yices_product, yices_bvconcat, yices_bvand, yices_bvor, yices_bvxor, yices_bvsum,
            yices_bvproduct(#[count(u32)] operands: &[Term]) -> Term;
        // These may reorder their operands.
        fn yices_and, yices_or, yices_xor, yices_distinct(#[count(u32)] operands: &mut [Term]) -> Term;

        fn yices_new_config() -> Configuration;
        fn yices_free_config(configuration: Configuration);
        fn yices_set_config(configuration: Configuration, name: &CStr, value: &CStr) -> i32;
        fn yices_default_config_for_logic(configuration: Configuration, logic: &CStr) -> i32;
        fn yices_new_context(configuration: Configuration) -> Context;
        fn yices_context_enable_option, yices_context_disable_option(context: Context, name: &CStr) -> i32;
        fn yices_new_param_record() -> Parameters;
        fn yices_free_param_record(parameters: Parameters);
        fn yices_default_params_for_context(context: Context, parameters: Parameters);
        fn yices_set_param(parameters: Parameters, name: &CStr, value: &CStr) -> i32;

        fn yices_reset_context, yices_free_context(context: Context);
        fn yices_push, yices_pop, yices_context_status(context: Context) -> i32;
        fn yices_get_unsat_core(context: Context, core: &mut [*const c_void]) -> i32;
        fn yices_init_term_vector, yices_delete_term_vector, yices_init_yval_vector,
            yices_delete_yval_vector(vector: &mut [*const c_void]);

        // A `node` is a `yval_t`: its index and its tag.
        fn yices_free_model(model: Model);
        fn yices_get_value(model: Model, term: Term, node: &mut [i32]) -> i32;
        fn yices_get_value_as_term(model: Model, term: Term) -> Term;
        fn yices_term_to_string(term: Term, width: u32, height: u32, offset: u32) -> OwnedText;
        fn yices_model_to_string(model: Model, width: u32, height: u32, offset: u32) -> OwnedText;
        fn yices_val_bitsize(model: Model, node: &[i32]) -> u32;
        fn yices_val_get_bool, yices_val_get_bv(model: Model, node: &[i32], bits: &mut [i32]) -> i32;
        fn yices_val_get_rational64(model: Model, node: &[i32], numerator: &mut [i64], denominator: &mut [u64]) -> i32;
        fn yices_val_get_scalar(model: Model, node: &[i32], member: &mut [i32], sort: &mut [i32]) -> i32;
        fn yices_val_expand_function(model: Model, node: &[i32], default: &mut [i32], entries: &mut [*const c_void]) -> i32;
        fn yices_val_expand_mapping(model: Model, node: &[i32], index: &mut [i32], element: &mut [i32]) -> i32;
    }
}

/// Yices's global tables, which last for one test. Dropping this frees all its terms.
pub struct Api<'a> {
    pub session: &'a Session<'a>,
}

impl Caller for Api<'_> {
    fn session(&self) -> &Session<'_> {
        self.session
    }

    fn last_error(&self) -> Result<()> {
        let unchecked = Unchecked(self.session);
        let code = self.session.unrecorded(|| unchecked.yices_error_code())?;
        if code == 0 {
            return Ok(());
        }
        self.session
            .observe_that(ReplyKind::Error, || format!("yices_error_code() == {code}"));
        let message = self.session.unrecorded(|| unchecked.yices_error_string())?;
        unchecked.yices_clear_error()?;
        Err(Error::Solver(format!(
            "{} (code {code})",
            self.take(message)?
        )))
    }
}

/// The `error_code_t` in a message from `Api::last_error`.
pub fn error_code(message: &str) -> Option<i32> {
    let (_, code) = message.strip_suffix(')')?.rsplit_once("(code ")?;
    code.parse().ok()
}

/// Gives `None` in place of an error with one of these codes.
pub fn unless_code<T>(codes: &[i32], result: Result<T>) -> Result<Option<T>> {
    match result {
        Err(Error::Solver(message))
            if error_code(&message).is_some_and(|code| codes.contains(&code)) =>
        {
            Ok(None)
        }
        other => other.map(Some),
    }
}

impl<'a> Api<'a> {
    pub fn new(session: &'a Session<'a>) -> Result<Api<'a>> {
        Unchecked(session).yices_init()?;
        Ok(Api { session })
    }

    pub fn assert(&self, context: Context, formulas: &[Term]) -> Result<()> {
        let result = Unchecked(self.session).yices_assert_formulas(context, formulas);
        self.engine_result(result, |&code| code < 0).map(drop)
    }

    /// Gives an `smt_status_t`.
    pub fn check(
        &self,
        context: Context,
        parameters: Parameters,
        assumptions: &[Term],
    ) -> Result<i32> {
        const STATUS_ERROR: i32 = 6;
        let unchecked = Unchecked(self.session);
        let result = match assumptions {
            [] => unchecked.yices_check_context(context, parameters),
            _ => unchecked.yices_check_context_with_assumptions(context, parameters, assumptions),
        };
        self.engine_result(result, |&status| status == STATUS_ERROR)
    }

    pub fn model(&self, context: Context) -> Result<Model> {
        let result = Unchecked(self.session).yices_get_model(context, 1);
        self.engine_result(result, |_| false)
    }

    /// An engine may leave an error code behind in a call that succeeds, so only the result tells whether it failed.
    fn engine_result<T>(&self, result: Result<T>, is_error: fn(&T) -> bool) -> Result<T> {
        if result.as_ref().map_or(true, is_error) {
            self.last_error()?;
            return Err(Error::Solver("a call failed without an error code".into()));
        }
        let clear = || Unchecked(self.session).yices_clear_error();
        self.session.unrecorded(clear).and(result)
    }

    pub fn take(&self, owned: OwnedText) -> Result<String> {
        let free = || Unchecked(self.session).yices_free_string(owned.pointer);
        self.session.unrecorded(free)?;
        Ok(owned.text)
    }
}

impl Drop for Api<'_> {
    fn drop(&mut self) {
        // Only a missing function could fail, and this one is required.
        let _ = Unchecked(self.session).yices_exit();
    }
}

/// How many items a vector holds. The size is the second of two 32-bit fields, on a little-endian machine.
pub fn length(vector: &Vector) -> usize {
    vector[0].addr() >> 32
}
