//! What reading a user's file gives.

use std::fmt;

/// Larger files are refused unread.
pub const MAX_INPUT_BYTES: u64 = 256 << 20;

/// A fault in an input. The caller adds the file's name.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct InputError {
    /// Counted from 1.
    pub line: usize,
    pub cause: String,
}

impl fmt::Display for InputError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}: {}", self.line, self.cause)
    }
}

impl std::error::Error for InputError {}

/// A program, and the oddities that did not stop it from being read.
#[derive(Debug)]
pub struct Parsed<P> {
    pub program: P,
    pub warnings: Vec<InputError>,
}
