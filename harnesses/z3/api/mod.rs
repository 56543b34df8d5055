//! Z3's C API, through one table of function pointers that is filled from the linked Z3 or from a loaded one.
//!
//! Each method makes the C call of its name, turns an error code into `Err`, and in a recording run first writes the
//! call down as C. Handles are plain pointers that live as long as their context. The methods are not `unsafe`,
//! though a wrong argument can crash Z3: they only run in a runner, whose death is an outcome like any other.

#[macro_use]
mod declare;
mod functions;
mod journal;
mod parameters;
mod types;

pub use crate::harnesses::c_text::{quoted, text};
pub use functions::Table;
pub use types::*;

use crate::harnesses::Log;
use crate::smt::Event;
use journal::Journal;
use std::cell::RefCell;
use std::fmt;

#[allow(warnings, clippy::all)]
mod sys {
    include!(concat!(env!("OUT_DIR"), "/z3.rs"));

    unsafe extern "C" {
        pub fn squall_reset_parameters();
        pub fn squall_propagate(
            z: Z3_context,
            solver: Z3_solver,
            count: u32,
            terms: *const Z3_ast,
            choices: u32,
        );
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Error {
    /// This library has no call that says it.
    Missing(&'static str),
    /// Z3's message.
    Z3(String),
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Error::Missing(what) => write!(f, "this Z3's API does not have {what}"),
            Error::Z3(message) => f.write_str(message.trim()),
        }
    }
}

pub type Result<T> = std::result::Result<T, Error>;

/// A log that several contexts can share.
pub trait SharedLog {
    fn with(&self, write: &mut dyn FnMut(&mut dyn Log<Event>));
}

impl SharedLog for RefCell<&mut dyn Log<Event>> {
    fn with(&self, write: &mut dyn FnMut(&mut dyn Log<Event>)) {
        write(*self.borrow_mut());
    }
}

/// The calls that take no context, and what all calls share.
pub struct Api<'a> {
    table: &'a Table,
    log: Option<&'a dyn SharedLog>,
    journal: RefCell<Journal>,
    recording: bool,
}

impl<'a> Api<'a> {
    pub fn new(table: &'a Table, log: Option<&'a dyn SharedLog>) -> Api<'a> {
        let mut recording = false;
        log.inspect(|log| log.with(&mut |log| recording = log.recording()));
        Api {
            table,
            log,
            journal: RefCell::default(),
            recording,
        }
    }

    pub fn event(&self, event: &Event) {
        self.log
            .inspect(|log| log.with(&mut |log| log.event(event)));
    }

    /// In a recording run, writes a line of the caller's own.
    pub fn note(&self, line: impl FnOnce() -> String) {
        if self.recording {
            self.record(line() + "\n");
        }
    }

    fn record(&self, lines: String) {
        self.log
            .inspect(|log| log.with(&mut |log| log.record(&lines)));
    }

    /// The C variable that holds a handle.
    pub fn spell(&self, handle: impl Word) -> String {
        handle.spell(&self.journal.borrow())
    }

    /// The C variable that holds the last result.
    pub fn last(&self) -> String {
        self.journal.borrow().last()
    }

    /// Makes calls that the reproducer is not to make.
    pub fn unrecorded<T>(&self, calls: impl FnOnce() -> T) -> T {
        let before = std::mem::replace(&mut self.journal.borrow_mut().muted, true);
        let result = calls();
        self.journal.borrow_mut().muted = before;
        result
    }

    /// A context under the global parameters of the moment. It keeps every term until it is dropped.
    pub fn context(&'a self) -> Result<Context<'a>> {
        let config = self.Z3_mk_config()?;
        let raw = self.Z3_mk_context(config)?;
        self.Z3_del_config(config)?;
        // The default handler exits.
        self.Z3_set_error_handler(raw, NoHandler)?;
        Ok(Context {
            api: self,
            raw,
            held: RefCell::default(),
        })
    }
}

pub struct Context<'a> {
    pub api: &'a Api<'a>,
    pub raw: RawContext,
    /// Every object that a call has returned.
    held: RefCell<Vec<Object>>,
}

impl Context<'_> {
    /// Fails if the last call did.
    fn status(&self) -> Result<()> {
        self.api
            .unrecorded(|| match self.api.Z3_get_error_code(self.raw)? {
                0 => Ok(()),
                code => {
                    let message = self.api.Z3_get_error_msg(self.raw, code)?;
                    // Not every call clears the code.
                    self.api.Z3_set_error(self.raw, 0)?;
                    Err(Error::Z3(message))
                }
            })
    }

    /// Gives the outcome of a translation from this context into the keeping of its target.
    pub fn hand<T: Output>(&self, translated: Result<T>, target: &Context) -> Result<T> {
        let object = self.status().and(translated)?;
        object.hold(target)?;
        Ok(object)
    }

    /// Makes calls that the reproducer is not to make, and lets go of the objects that they return.
    pub fn aside<T>(&self, calls: impl FnOnce() -> Result<T>) -> Result<T> {
        self.api.unrecorded(|| {
            let kept = self.held.borrow().len();
            let result = calls();
            let returned = self.held.borrow_mut().split_off(kept);
            returned
                .into_iter()
                .try_for_each(|object| object.release(self))
                .and(result)
        })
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
            .ok_or_else(|| Error::Z3("the model cannot evaluate the term".into()))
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
