//! Reads the files of SAT and QBF solvers into a `Program`.
//!
//! `dimacs` reads DIMACS, QDIMACS, iCNF and Squall's own traces, which differ in their headers. `mobical` reads the
//! traces of the API fuzzer Mobical. No memory is allocated for the counts that a header states.

mod dimacs;
mod mobical;
#[cfg(test)]
mod tests;

use super::{Lit, Program};
use crate::base::{InputError, Parsed};

/// Solvers allocate memory for every variable up to the highest. So if few variables are used and the highest is above
/// this, they are numbered anew.
const MAX_SPARSE_VARIABLE: usize = 100_000;

/// The first bytes of gzip, xz and bzip2 files.
const COMPRESSED: [&[u8]; 3] = [b"\x1f\x8b", b"\xfd7zXZ", b"BZh"];

/// A line without its leading white space.
struct Line<'a> {
    /// Counted from 1.
    number: usize,
    text: &'a str,
}

impl Line<'_> {
    fn error(&self, cause: impl Into<String>) -> InputError {
        InputError {
            line: self.number,
            cause: cause.into(),
        }
    }
}

pub fn program(bytes: &[u8]) -> Result<Parsed<Program>, InputError> {
    let at_start = |cause: String| InputError { line: 1, cause };
    if COMPRESSED.iter().any(|magic| bytes.starts_with(magic)) {
        return Err(at_start("the file is compressed; unpack it first".into()));
    }
    let (text, ..) = encoding_rs::UTF_8.decode(bytes);
    let mut parsed = if mobical::is_trace(lines(&text)) {
        mobical::read(lines(&text))?
    } else {
        dimacs::read(lines(&text))?
    };
    let highest = parsed.program.max_variable();
    if highest as usize > MAX_SPARSE_VARIABLE.max(4 * parsed.program.lits().count()) {
        let cause =
            format!("few variables up to {highest} are used, so they are numbered anew from 1");
        parsed.warnings.push(at_start(cause));
        parsed.program.renumber();
    }
    Ok(parsed)
}

/// The lines up to the end of the text or a control-Z, with which DOS ended files. Lines end in LF, CRLF or CR.
fn lines(text: &str) -> impl Iterator<Item = Line<'_>> {
    let text = text.split('\x1a').next().unwrap_or_default();
    let lines = text.lines().flat_map(|line| line.split('\r'));
    (1..).zip(lines).map(|(number, line)| Line {
        number,
        // Files that were joined have a byte-order mark in the middle.
        text: line.trim_start_matches('\u{feff}').trim_start(),
    })
}

/// A word of the file as a message shows it: in backticks, short, and without control characters.
fn quoted(word: &str) -> String {
    let start = String::from_iter(word.chars().take(24).flat_map(char::escape_debug));
    format!("`{start}`")
}

fn is_digits(word: &str) -> bool {
    !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_digit())
}

/// Reads a literal, a count or 0.
fn number(word: &str) -> Result<i32, String> {
    match word.parse() {
        Ok(number) if number != i32::MIN => Ok(number),
        _ if is_digits(word.strip_prefix(['-', '+']).unwrap_or(word)) => Err(format!(
            "{} is past the highest variable, {}",
            quoted(word),
            Lit::MAX
        )),
        _ => Err(format!("expected a whole number, found {}", quoted(word))),
    }
}
