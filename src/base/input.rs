//! Reads a user's file, and says where in it a fault lies.

use super::Family;
use anyhow::{Context, anyhow, ensure};
use std::ffi::OsStr;
use std::fmt;
use std::fs::File;
use std::io::{Cursor, Read};
use std::path::Path;
use std::sync::OnceLock;

/// Larger files are refused unread. A compressed one is refused once this much is unpacked.
const MAX_INPUT_BYTES: u64 = 256 << 20;
/// How many bytes tell a compressed file's format.
const MAGIC_BYTES: u64 = 5;
const COMPRESSED: [&str; 4] = ["gz", "xz", "bz2", "zst"];
/// The path that stands for standard input.
pub const STANDARD_INPUT: &str = "-";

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
#[derive(Clone, Debug)]
pub struct Parsed<P> {
    pub program: P,
    pub warnings: Vec<InputError>,
}

/// A file that a solver's front end is to read. `program` holds its text, and what Squall understands of it.
pub struct AsWritten<P> {
    pub program: P,
    /// Whether Squall wrote the file, which then says how it is to be run.
    pub is_squalls_own: bool,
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

/// A file's bytes, unpacked if it is compressed, unless there are too many. The path `-` stands for standard input.
pub fn read_input(path: &Path) -> anyhow::Result<Vec<u8>> {
    // Standard input can be read only once, and a command may ask for it again.
    static PIPED: OnceLock<Result<Vec<u8>, String>> = OnceLock::new();
    let read = || -> anyhow::Result<Vec<u8>> {
        if path == STANDARD_INPUT {
            let read = || unpacked(std::io::stdin()).map_err(|error| format!("{error:#}"));
            return PIPED
                .get_or_init(read)
                .clone()
                .map_err(|reason| anyhow!(reason));
        }
        let file = File::open(path)?;
        within_limit(file.metadata()?.len())?;
        unpacked(file)
    };
    read().with_context(|| path.display().to_string())
}

fn unpacked(mut stream: impl Read) -> anyhow::Result<Vec<u8>> {
    // `niffler` refuses a stream that is too short to show its format.
    let mut bytes = Vec::new();
    stream.by_ref().take(MAGIC_BYTES).read_to_end(&mut bytes)?;
    if bytes.len() as u64 == MAGIC_BYTES {
        let start = Cursor::new(std::mem::take(&mut bytes));
        let (reader, _) = niffler::get_reader(Box::new(start.chain(stream)))?;
        reader.take(MAX_INPUT_BYTES + 1).read_to_end(&mut bytes)?;
    }
    within_limit(bytes.len() as u64)?;
    Ok(bytes)
}

fn within_limit(size: u64) -> anyhow::Result<()> {
    ensure!(
        size <= MAX_INPUT_BYTES,
        "larger than the limit of {} MiB",
        MAX_INPUT_BYTES >> 20
    );
    Ok(())
}

/// A file's name, without the extension of a compressed file.
pub fn uncompressed_name(path: &Path) -> &Path {
    let is_own = |own: &OsStr| {
        COMPRESSED
            .iter()
            .any(|known| own.eq_ignore_ascii_case(known))
    };
    let name = match path.extension().is_some_and(is_own) {
        true => path.file_stem(),
        false => path.file_name(),
    };
    Path::new(name.unwrap_or_default())
}
