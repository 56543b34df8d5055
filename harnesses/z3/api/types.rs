//! The types of Z3's objects, and the counting of references to them.

use super::{Context, Result, sys};
use crate::harnesses::ffi::{Returned, Scalar, Value, Variables, handles};

/// A result of one of Z3's functions, to which Z3 may count references.
pub trait RefCounted {
    /// If Z3 counts references to it, keeps it alive until the context is dropped.
    fn hold(&self, _: &Context) -> Result<()> {
        Ok(())
    }
}

impl RefCounted for () {}
impl RefCounted for bool {}
impl RefCounted for i32 {}
impl RefCounted for u32 {}
impl RefCounted for f64 {}
impl RefCounted for String {}

/// An object to which a context holds a reference.
pub struct Held {
    pub address: usize,
    release: fn(&Context, usize) -> Result<()>,
}

impl Held {
    pub fn release(self, z: &Context) -> Result<()> {
        (self.release)(z, self.address)
    }
}

/// Each row has a type's name in Rust and in C, and then any functions that count references to it.
macro_rules! objects {
    ($($name:ident $c_type:ident $(($hold:ident $release:ident))?,)*) => {$(
        handles! { $name(sys::$c_type) = stringify!($c_type); }

        impl RefCounted for $name {$(
            fn hold(&self, z: &Context) -> Result<()> {
                z.$hold(*self)?;
                z.held.borrow_mut().push(Held {
                    address: self.0 as usize,
                    release: |z, address| z.$release($name(address as sys::$c_type)),
                });
                Ok(())
            }
        )?}
    )*};
}

objects! {
    Config Z3_config,
    RawContext Z3_context,
    Symbol Z3_symbol,
    Sort Z3_sort,
    Function Z3_func_decl,
    Ast Z3_ast,
    Pattern Z3_pattern,
    Constructor Z3_constructor,
    Constructors Z3_constructor_list,
    Characters Z3_string,
    Rcf Z3_rcf_num,
    Map Z3_ast_map (Z3_ast_map_inc_ref Z3_ast_map_dec_ref),
    Fixedpoint Z3_fixedpoint (Z3_fixedpoint_inc_ref Z3_fixedpoint_dec_ref),
    Vector Z3_ast_vector (Z3_ast_vector_inc_ref Z3_ast_vector_dec_ref),
    Params Z3_params (Z3_params_inc_ref Z3_params_dec_ref),
    Descriptions Z3_param_descrs (Z3_param_descrs_inc_ref Z3_param_descrs_dec_ref),
    Solver Z3_solver (Z3_solver_inc_ref Z3_solver_dec_ref),
    Optimize Z3_optimize (Z3_optimize_inc_ref Z3_optimize_dec_ref),
    Model Z3_model (Z3_model_inc_ref Z3_model_dec_ref),
    Interp Z3_func_interp (Z3_func_interp_inc_ref Z3_func_interp_dec_ref),
    Entry Z3_func_entry (Z3_func_entry_inc_ref Z3_func_entry_dec_ref),
    Goal Z3_goal (Z3_goal_inc_ref Z3_goal_dec_ref),
    Tactic Z3_tactic (Z3_tactic_inc_ref Z3_tactic_dec_ref),
    Probe Z3_probe (Z3_probe_inc_ref Z3_probe_dec_ref),
    Simplifier Z3_simplifier (Z3_simplifier_inc_ref Z3_simplifier_dec_ref),
    Subgoals Z3_apply_result (Z3_apply_result_inc_ref Z3_apply_result_dec_ref),
    Statistics Z3_stats (Z3_stats_inc_ref Z3_stats_dec_ref),
}

impl Rcf {
    /// Z3 represents zero by a null pointer.
    pub const ZERO: Rcf = Rcf::NULL;
}

/// A term that is known to be an application.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct App(pub Ast);

// SAFETY: the type is a transparent wrapper of a pointer.
unsafe impl Scalar for App {
    type Raw = sys::Z3_app;
    const C_TYPE: &'static str = "Z3_app";

    fn from_raw(raw: sys::Z3_app) -> Result<App> {
        Ast::from_raw(raw.cast()).map(App)
    }

    fn raw(self) -> sys::Z3_app {
        self.0.raw().cast()
    }

    fn identity(self) -> Returned {
        self.0.identity()
    }

    fn value(self, variables: &Variables) -> Value {
        Value::Code(format!("(Z3_app){}", self.0.value(variables)))
    }
}
