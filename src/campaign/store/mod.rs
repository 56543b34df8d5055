//! Reads and writes the campaign directory: its manifest, its corpus, and each worker's journal.
//!
//! Workers share nothing but these files. A file is either renamed into place or has one writer that only appends, so
//! a reader needs no lock, even on another machine.

pub mod corpus;
mod directory;
pub mod journal;
mod manifest;
pub mod seed_log;
mod throttle;

pub use directory::{Directory, EntryFile, name_hash};
pub use manifest::FORMAT;
pub use throttle::Throttle;

use anyhow::{Context, Result};
use std::fs::File;
use std::io::Write;
use std::path::Path;

/// Appends to a file and closes it, since NFS shows other machines the new bytes only then.
fn append(path: &Path, bytes: &[u8]) -> Result<()> {
    let file = File::options().create(true).append(true).open(path);
    file.and_then(|mut file| file.write_all(bytes))
        .with_context(|| format!("cannot write {}", path.display()))
}

/// Prints a warning. A log on a full disk is no reason to stop.
fn warn(message: std::fmt::Arguments) {
    let _ = writeln!(std::io::stderr(), "squall: warning: {message}");
}
