//! Drives any solver binary through text: SMT-LIB, DIMACS or QDIMACS.

mod binary;
mod dimacs;
mod ending;
mod option_table;
mod repro;
mod smtlib;
pub mod target;
#[cfg(test)]
mod tests;

pub use option_table::OptionTable;
pub use smtlib::{Dialect, MARK, answer_in, converse_in_process};

use super::Opened;
use std::sync::Arc;

pub fn open(line: &str) -> Result<Opened, String> {
    open_with_table(line, None)
}

/// `line` is split into words as a shell would, and nothing in it is expanded.
pub fn open_with_table(line: &str, table: Option<&OptionTable>) -> Result<Opened, String> {
    let table = table.cloned().unwrap_or_default();
    let binary = Arc::new(binary::Binary::new(line, table)?);
    Ok(Opened {
        smt: Some(Arc::new(smtlib::SmtLib(binary.clone()))),
        sat: Some(Arc::new(dimacs::Dimacs(binary))),
        unsure: true,
    })
}
