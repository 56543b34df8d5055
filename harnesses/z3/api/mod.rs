//! Z3's C API, linked or loaded. Each method makes the C call of its name, and turns an error code into `Err`. Handles
//! are plain pointers that live as long as their context.

mod functions;
mod parameters;
#[cfg(test)]
mod tests;
mod types;

pub use crate::harnesses::ffi::{Error, Result, text};
pub use functions::Table;
pub use parameters::OriginalParameters;
pub use types::*;

use crate::harnesses::ffi::{Caller, Functions, Named, ReplyKind, Session};
use std::cell::RefCell;

#[allow(warnings, clippy::all)]
mod sys {
    include!(concat!(env!("OUT_DIR"), "/z3.rs"));

    unsafe extern "C" {
        pub fn squall_reset_parameters();
        pub fn squall_z3_interpreter_new() -> *mut std::ffi::c_void;
        pub fn squall_z3_interpret(
            interpreter: *mut std::ffi::c_void,
            commands: Z3_string,
        ) -> Z3_string;
        pub fn squall_z3_interpreter_delete(interpreter: *mut std::ffi::c_void);
        pub fn squall_propagate(
            z: Z3_context,
            solver: Z3_solver,
            count: u32,
            terms: *const Z3_ast,
            choices: u32,
        );
    }
}

/// A release's major, minor and patch number.
pub type Release = [u32; 3];

/// The functions that have another signature than ours in some release, and so count as missing there.
const CHANGED_SIGNATURES: &[(&str, Release)] = &[
    ("Z3_solver_to_dimacs_string", [4, 8, 7]),
    ("Z3_solver_solve_for", [4, 13, 4]),
];

/// Drops the functions whose signature in this library is not the declared one.
pub fn remove_changed_functions(functions: &mut Functions) {
    let session = Session::without_log(functions);
    let own = Api::new(&session, &OriginalParameters::default()).release();
    for &(name, release) in CHANGED_SIGNATURES {
        if own == Ok(release) {
            functions.remove(name);
        }
    }
}

/// Makes the calls that take no context.
pub struct Api<'a> {
    pub session: &'a Session<'a>,
    originals: &'a OriginalParameters,
}

impl Caller for Api<'_> {
    fn session(&self) -> &Session<'_> {
        self.session
    }
}

impl<'a> Api<'a> {
    pub fn new(session: &'a Session<'a>, originals: &'a OriginalParameters) -> Api<'a> {
        Api { session, originals }
    }

    pub fn release(&self) -> Result<Release> {
        let [mut major, mut minor, mut patch, mut revision] = [[0]; 4];
        self.Z3_get_version(&mut major, &mut minor, &mut patch, &mut revision)?;
        Ok([major[0], minor[0], patch[0]])
    }

    /// A context under the global parameters of the moment. It keeps every term until it is dropped.
    pub fn context(&'a self) -> Result<Context<'a>> {
        let config = self.Z3_mk_config()?;
        let raw = self.Z3_mk_context(config)?;
        self.Z3_del_config(config)?;
        // The default handler exits.
        self.Z3_set_error_handler(
            raw,
            Named {
                value: None,
                in_c: "NULL",
            },
        )?;
        Ok(Context {
            api: self,
            raw,
            held: RefCell::default(),
        })
    }
}

/// Makes the calls that take a context. Dropping it deletes the context.
pub struct Context<'a> {
    pub api: &'a Api<'a>,
    pub raw: RawContext,
    /// Every counted object that a call has returned.
    held: RefCell<Vec<Held>>,
}

impl Caller for Context<'_> {
    fn session(&self) -> &Session<'_> {
        self.api.session
    }

    fn last_error(&self) -> Result<()> {
        let api = self.api;
        let code = api.session.unrecorded(|| api.Z3_get_error_code(self.raw))?;
        if code == 0 {
            return Ok(());
        }
        api.session.observe_that(ReplyKind::Error, || {
            format!(
                "Z3_get_error_code({}) != Z3_OK",
                api.session.variable(self.raw)
            )
        });
        let message = api
            .session
            .unrecorded(|| api.Z3_get_error_msg(self.raw, code))?;
        // Not every call clears the code.
        api.Z3_set_error(self.raw, 0)?;
        Err(Error::Solver(message))
    }
}

impl Context<'_> {
    fn keep(&self, result: &impl RefCounted) -> Result<()> {
        result.hold(self)
    }

    /// Takes the result of a translation out of this context, and has the target context hold it.
    pub fn hand<T: RefCounted>(&self, translated: Result<T>, target: &Context) -> Result<T> {
        let object = self.last_error().and(translated)?;
        object.hold(target)?;
        Ok(object)
    }

    /// Makes calls that the reproducer is not to make, and lets go of the objects that they return.
    pub fn unrecorded<T>(&self, calls: impl FnOnce() -> Result<T>) -> Result<T> {
        self.api.session.unrecorded(|| {
            let kept = self.held.borrow().len();
            let result = calls();
            let returned = self.held.borrow_mut().split_off(kept);
            returned
                .into_iter()
                .try_for_each(|object| object.release(self))
                .and(result)
        })
    }

    /// Lets go of a model before the context ends.
    pub fn release(&self, model: Model) -> Result<()> {
        let mut held = self.held.borrow_mut();
        let place = held.iter().rposition(|own| own.address == model.0 as usize);
        let object = place.map(|place| held.remove(place));
        drop(held);
        object.map_or(Ok(()), |object| object.release(self))
    }

    pub fn symbol(&self, name: &str) -> Result<Symbol> {
        self.Z3_mk_string_symbol(&text(name))
    }

    pub fn constant(&self, name: &str, sort: Sort) -> Result<Ast> {
        self.Z3_mk_const(self.symbol(name)?, sort)
    }

    pub fn numeral(&self, number: impl ToString, sort: Sort) -> Result<Ast> {
        self.Z3_mk_numeral(&text(&number.to_string()), sort)
    }

    pub fn vector(&self, terms: &[Ast]) -> Result<Vector> {
        let vector = self.Z3_mk_ast_vector()?;
        terms
            .iter()
            .try_for_each(|&term| self.Z3_ast_vector_push(vector, term))?;
        Ok(vector)
    }

    pub fn items(&self, vector: Vector) -> Result<Vec<Ast>> {
        (0..self.Z3_ast_vector_size(vector)?)
            .map(|index| self.Z3_ast_vector_get(vector, index))
            .collect()
    }

    pub fn name(&self, function: Function) -> Result<String> {
        self.Z3_get_symbol_string(self.Z3_get_decl_name(function)?)
    }

    /// An application's operator and operands. Operators go by name, since releases number their kinds differently.
    pub fn parts(&self, term: Ast) -> Option<(String, Vec<Ast>)> {
        self.Z3_is_app(term)
            .ok()
            .filter(|&application| application)?;
        let operands = (0..self.Z3_get_app_num_args(App(term)).ok()?)
            .map(|i| self.Z3_get_app_arg(App(term), i).ok());
        Some((
            self.name(self.Z3_get_app_decl(App(term)).ok()?).ok()?,
            operands.collect::<Option<_>>()?,
        ))
    }

    /// A term's value in a model, which is completed where it says nothing.
    pub fn evaluate(&self, model: Model, term: Ast) -> Result<Ast> {
        let mut value = [Ast::NULL];
        let done = self.Z3_model_eval(model, term, true, &mut value)?;
        done.then_some(value[0])
            .ok_or_else(|| Error::Solver("the model cannot evaluate the term".into()))
    }
}

impl Drop for Context<'_> {
    fn drop(&mut self) {
        // Nothing can be done about an error here.
        for object in self.held.take().into_iter().rev() {
            let _ = object.release(self);
        }
        let _ = self.api.Z3_del_context(self.raw);
    }
}
