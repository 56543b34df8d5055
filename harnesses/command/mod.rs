//! Any solver binary, driven through text: SMT-LIB, DIMACS or QDIMACS.

mod binary;
mod dimacs;
mod ending;
mod probe;
mod repro;
mod script;
mod smtlib;
pub mod target;
#[cfg(test)]
mod tests;

pub use binary::children;
pub use script::{DIALECT, ESCAPES, OLD, RESILIENT, RESILIENT_WITH_SORTS, SCOPES};
pub use smtlib::converse_in_process;

use super::Opened;
use std::sync::Arc;

/// `line` is split into words as a shell would, and nothing in it is expanded.
pub fn open(line: &str) -> Result<Opened, String> {
    let binary = Arc::new(binary::Binary::new(line)?);
    let (smt, sat) = (smtlib::SmtLib(binary.clone()), dimacs::Dimacs(binary));
    Ok(Opened {
        smt: Some(Arc::new(smt)),
        sat: Some(Arc::new(sat)),
        unsure: true,
    })
}
