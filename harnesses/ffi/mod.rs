//! Calls a solver's C functions, records the calls, and turns the record into a C program.
//!
//! A harness lists its solver's functions once, in [`foreign_functions!`]. Each becomes a method that works for a linked
//! solver and a loaded one alike. In a run for a reproducer, the method first appends the call to a [`Trace`]. A
//! [`CProgram`] then turns the trace and an [`Expectation`] into `repro.c`. `tests.rs` shows all of this on a small library.
//!
//! The methods are not `unsafe`, though a wrong argument can crash the solver. They only run in a runner process, whose
//! death is an outcome like any other.

#![cfg_attr(
    not(all_solvers_linked),
    allow(
        dead_code,
        unused_imports,
        unused_macros,
        reason = "some parts serve only a built-in solver"
    )
)]

mod declare;
mod emit;
mod functions;
mod session;
#[cfg(test)]
pub mod testing;
#[cfg(test)]
mod tests;
mod text;
mod trace;
mod types;

pub(crate) use declare::{enumerator, foreign_functions, handles};
pub use emit::{CProgram, Expectation, Helper, Linkage};
pub use functions::{Declaration, Functions, Signature};
pub use session::{Caller, Session, SharedLog, Unchecked, Variables};
pub use text::{quoted, text};
pub use trace::{Call, Condition, Proof, ReplyKind, Step, Trace, Value, Variable, with_proof};
pub use types::{
    Argument, Bytes, Enumerator, Named, Output, Returned, SameInC, Scalar, Traced, zero_terminated,
};

use std::fmt;

#[derive(Clone, Debug, PartialEq)]
pub enum Error {
    /// The library has no such function, or its API has no way to say this.
    Missing(&'static str),
    /// The solver reported an error with this message.
    Solver(String),
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Error::Missing(what) => write!(f, "this solver's API does not have {what}"),
            Error::Solver(message) => f.write_str(message.trim()),
        }
    }
}

pub type Result<T> = std::result::Result<T, Error>;
