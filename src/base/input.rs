//! Reads a user's file, and says where in it a fault lies.

use super::Family;
use anyhow::{Context, anyhow, ensure};
use std::fmt;
use std::fs::File;
use std::io::Read;
use std::path::Path;

/// Larger files are refused unread.
const MAX_INPUT_BYTES: u64 = 256 << 20;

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

/// Reads and parses a file. Errors and warnings name it.
pub fn read_program<F: Family>(path: &Path) -> anyhow::Result<(F::Program, Vec<String>)> {
    parse_named::<F>(path, &read_input(path)?)
}

/// Parses what was read from `path`.
pub fn parse_named<F: Family>(
    path: &Path,
    text: &[u8],
) -> anyhow::Result<(F::Program, Vec<String>)> {
    let located = |fault: &InputError| format!("{}:{fault}", path.display());
    let parsed = F::parse(text).map_err(|error| anyhow!(located(&error)))?;
    Ok((
        parsed.program,
        parsed.warnings.iter().map(located).collect(),
    ))
}

/// A file's bytes, unless there are too many.
pub fn read_input(path: &Path) -> anyhow::Result<Vec<u8>> {
    let read = || -> anyhow::Result<Vec<u8>> {
        let file = File::open(path)?;
        let mut bytes = Vec::new();
        let stated = file.metadata()?.len();
        if stated <= MAX_INPUT_BYTES {
            // A pipe states no size.
            file.take(MAX_INPUT_BYTES + 1).read_to_end(&mut bytes)?;
        }
        ensure!(
            stated.max(bytes.len() as u64) <= MAX_INPUT_BYTES,
            "larger than the limit of {} MiB",
            MAX_INPUT_BYTES >> 20
        );
        Ok(bytes)
    };
    read().with_context(|| path.display().to_string())
}
