//! What crosses the C API: how each type is passed, received and spelled in C.

use super::journal::Journal;
use super::{Context, Error, Result, quoted, sys};
use std::ffi::{CStr, c_char};

/// A value with the layout of its `Raw` type.
pub trait Word: Copy {
    type Raw;
    const C: &'static str;
    fn raw(self) -> Self::Raw;
    fn spell(self, journal: &Journal) -> String;
    /// Notes that a C variable holds it.
    fn bind(self, _: &mut Journal, _variable: String) {}
}

pub trait Argument {
    type Raw;
    fn pass(&mut self) -> Self::Raw;
    fn before(&self, journal: &mut Journal) -> String;
    /// `spelled` is what `before` gave.
    fn after(&self, _: &mut Journal, _spelled: &str) {}
}

pub trait Output: Sized {
    type Raw;
    const C: &'static str;
    fn receive(raw: Self::Raw) -> Result<Self>;
    fn remember(&self, _: &mut Journal, _variable: String) {}
    /// Keeps an object alive until its context is dropped.
    fn hold(&self, _: &Context) -> Result<()> {
        Ok(())
    }
}

macro_rules! numbers {
    ($($type:ident $c:literal,)*) => {$(
        impl Word for $type {
            type Raw = $type;
            const C: &'static str = $c;
            fn raw(self) -> $type { self }
            fn spell(self, _: &Journal) -> String { format!("{self:?}") }
        }

        impl Output for $type {
            type Raw = $type;
            const C: &'static str = $c;
            fn receive(raw: $type) -> Result<$type> { Ok(raw) }
        }
    )*};
}

numbers! { bool "bool", u32 "unsigned", i32 "int", f64 "double", }

macro_rules! handles {
    ($($name:ident $raw:ident $(($hold:ident $release:ident))?,)*) => {$(
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[repr(transparent)]
        pub struct $name(sys::$raw);

        impl Word for $name {
            type Raw = sys::$raw;
            const C: &'static str = stringify!($raw);
            fn raw(self) -> sys::$raw { self.0 }
            fn spell(self, journal: &Journal) -> String { journal.name(stringify!($raw), self.0 as usize) }
            fn bind(self, journal: &mut Journal, variable: String) {
                journal.bind(stringify!($raw), self.0 as usize, variable)
            }
        }

        impl Output for $name {
            type Raw = sys::$raw;
            const C: &'static str = stringify!($raw);
            fn receive(raw: sys::$raw) -> Result<$name> {
                if raw.is_null() { Err(Error::Z3(format!("a null {}", stringify!($raw)))) } else { Ok($name(raw)) }
            }
            fn remember(&self, journal: &mut Journal, variable: String) { self.bind(journal, variable) }
            $(fn hold(&self, z: &Context) -> Result<()> {
                z.$hold(*self)?;
                z.held.borrow_mut().push(Object(self.0 as usize, |z, raw| z.$release($name(raw as sys::$raw))));
                Ok(())
            })?
        }
    )*};
}

handles! {
    Config Z3_config,
    RawContext Z3_context,
    Symbol Z3_symbol,
    Sort Z3_sort,
    Function Z3_func_decl,
    Ast Z3_ast,
    Pattern Z3_pattern,
    Constructor Z3_constructor,
    Constructors Z3_constructor_list,
    Bytes Z3_char_ptr,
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

impl Ast {
    pub const NULL: Ast = Ast(std::ptr::null_mut());
}

impl Bytes {
    pub const NULL: Bytes = Bytes(std::ptr::null());
}

impl Rcf {
    pub const ZERO: Rcf = Rcf(std::ptr::null_mut());
}

impl Sort {
    pub const NULL: Sort = Sort(std::ptr::null_mut());
}

/// A held object, and how to let go of it.
pub struct Object(usize, fn(&Context, usize) -> Result<()>);

impl Object {
    pub fn release(self, z: &Context) -> Result<()> {
        self.1(z, self.0)
    }
}

/// A term that is known to be an application.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct App(pub Ast);

impl Word for App {
    type Raw = sys::Z3_app;
    const C: &'static str = "Z3_app";

    fn raw(self) -> sys::Z3_app {
        self.0.0.cast()
    }

    fn spell(self, journal: &Journal) -> String {
        format!("(Z3_app){}", self.0.spell(journal))
    }
}

pub struct NoHandler;

impl Argument for NoHandler {
    type Raw = sys::Z3_error_handler;

    fn pass(&mut self) -> Self::Raw {
        None
    }

    fn before(&self, _: &mut Journal) -> String {
        "NULL".into()
    }
}

impl<W: Word> Argument for W {
    type Raw = W::Raw;

    fn pass(&mut self) -> W::Raw {
        self.raw()
    }

    fn before(&self, journal: &mut Journal) -> String {
        self.spell(journal)
    }
}

fn braced<W: Word>(words: &[W], journal: &Journal) -> String {
    let words: Vec<String> = words.iter().map(|word| word.spell(journal)).collect();
    format!(
        "{{{}}}",
        if words.is_empty() {
            "0".into()
        } else {
            words.join(", ")
        }
    )
}

impl<W: Word> Argument for &[W] {
    type Raw = *const W::Raw;

    fn pass(&mut self) -> Self::Raw {
        self.as_ptr().cast()
    }

    fn before(&self, journal: &mut Journal) -> String {
        if self.is_empty() {
            "NULL".into()
        } else {
            format!("({}[]){}", W::C, braced(self, journal))
        }
    }
}

/// An array that Z3 may write to.
impl<W: Word> Argument for &mut [W] {
    type Raw = *mut W::Raw;

    fn pass(&mut self) -> Self::Raw {
        self.as_mut_ptr().cast()
    }

    fn before(&self, journal: &mut Journal) -> String {
        let variable = journal.variable();
        journal.line(&format!(
            "{} {variable}[] = {};",
            W::C,
            braced(self, journal)
        ));
        variable
    }

    fn after(&self, journal: &mut Journal, spelled: &str) {
        self.iter()
            .enumerate()
            .for_each(|(index, word)| word.bind(journal, format!("{spelled}[{index}]")));
    }
}

impl Argument for &CStr {
    type Raw = *const c_char;

    fn pass(&mut self) -> Self::Raw {
        self.as_ptr()
    }

    fn before(&self, _: &mut Journal) -> String {
        quoted(self.to_bytes())
    }
}

/// Characters that may include NUL, so their number is passed too.
impl Argument for &[u8] {
    type Raw = *const c_char;

    fn pass(&mut self) -> Self::Raw {
        self.as_ptr().cast()
    }

    fn before(&self, _: &mut Journal) -> String {
        quoted(self)
    }
}

impl Output for () {
    type Raw = ();
    const C: &'static str = "void";

    fn receive(_: ()) -> Result<()> {
        Ok(())
    }
}

impl Output for String {
    type Raw = *const c_char;
    const C: &'static str = "Z3_string";

    fn receive(raw: *const c_char) -> Result<String> {
        // SAFETY: Z3 returns null, or a C string that lasts until its next call.
        Ok(if raw.is_null() {
            String::new()
        } else {
            unsafe { CStr::from_ptr(raw) }
                .to_string_lossy()
                .into_owned()
        })
    }
}
