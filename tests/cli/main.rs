//! The `squall` command, as its users run it.

#[cfg(feature = "cadical")]
mod campaign;
#[cfg(feature = "z3")]
mod check;
#[cfg(feature = "cadical")]
mod own_solver;
#[cfg(feature = "z3")]
mod perf;
mod reduce;
#[cfg(feature = "cadical")]
mod report;

use std::path::Path;
use std::process::Command;

struct Ran {
    status: i32,
    out: String,
    err: String,
}

fn command(folder: &Path, words: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_squall"));
    command.args(words.split_whitespace()).current_dir(folder);
    command
}

/// Runs `squall WORDS` in `folder`.
fn squall(folder: &Path, words: &str) -> Ran {
    let output = command(folder, words).output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Ran { status: output.status.code().unwrap(), out: text(output.stdout), err: text(output.stderr) }
}

/// A new folder with these files.
fn folder(files: &[(&str, &str)]) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in files {
        let path = folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }
    folder
}

#[test]
fn an_unknown_target_is_bad_usage() {
    let ran = squall(folder(&[]).path(), "fuzz minisat");
    assert_eq!((ran.status, ran.out.as_str()), (2, ""));
    assert!(ran.err.contains("unknown target `minisat`"), "{}", ran.err);
}
