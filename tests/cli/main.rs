//! The `squall` command, as its users run it.

#[cfg(feature = "cadical")]
mod binaries;
#[cfg(all(feature = "z3", feature = "cadical"))]
mod bugs;
#[cfg(feature = "cadical")]
mod campaign;
#[cfg(feature = "z3")]
mod check;
#[cfg(feature = "cadical")]
mod findings;
#[cfg(all(feature = "z3", feature = "cadical"))]
mod generate;
#[cfg(feature = "z3")]
mod language;
mod layers;
mod limits;
#[cfg(feature = "cadical")]
mod own_solver;
#[cfg(feature = "cadical")]
mod packed;
#[cfg(feature = "z3")]
mod perf;
mod reduce;
#[cfg(feature = "z3")]
mod references;
#[cfg(feature = "cadical")]
mod report;
#[cfg(all(feature = "asan", feature = "cadical"))]
mod sanitizers;
#[cfg(feature = "cadical")]
mod sharing;
#[cfg(feature = "cadical")]
mod stored;
#[cfg(feature = "z3")]
mod text_route;
#[cfg(feature = "z3")]
mod wrong_answers;

use serde_json::Value;
use std::path::Path;
use std::process::Command;

#[cfg(feature = "z3")]
const OLD_Z3: &str = concat!(
    "z3:",
    env!("SQUALL_CACHE_DIR"),
    "/tools/z3-4.8.7/z3/lib/libz3.so"
);

/// How a run of Squall ended, and what it printed.
struct Ran {
    status: i32,
    out: String,
    err: String,
}

impl Ran {
    /// Asserts the exit status, and that each piece is in standard output or standard error.
    #[track_caller]
    fn shows(&self, status: i32, pieces: &[&str]) -> &Ran {
        let text = format!("{}{}", self.out, self.err);
        assert_eq!(self.status, status, "{text}");
        for piece in pieces {
            assert!(text.contains(piece), "no `{piece}` in\n{text}");
        }
        self
    }
}

/// The command `squall WORDS`, to be run in `folder`.
fn command(folder: &Path, words: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_squall"));
    command.args(words.split_whitespace()).current_dir(folder);
    command
}

/// Runs `squall WORDS` in `folder`.
fn squall(folder: &Path, words: &str) -> Ran {
    let output = command(folder, words).output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Ran {
        status: output.status.code().unwrap(),
        out: text(output.stdout),
        err: text(output.stderr),
    }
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

fn stats(out: &Path) -> Value {
    serde_json::from_slice(&std::fs::read(out.join("stats.json")).unwrap()).unwrap()
}

fn names(folder: &Path) -> Vec<String> {
    let entries = std::fs::read_dir(folder).unwrap();
    let mut names: Vec<_> = entries
        .map(|entry| entry.unwrap().file_name().into_string().unwrap())
        .collect();
    names.sort();
    names
}

#[test]
fn an_unknown_target_is_bad_usage() {
    let ran = squall(folder(&[]).path(), "fuzz minisat");
    assert_eq!((ran.status, ran.out.as_str()), (2, ""));
    assert!(ran.err.contains("unknown target `minisat`"), "{}", ran.err);
}

#[test]
fn a_mistaken_target_gets_the_likely_one_as_a_hint() {
    let folder = folder(&[]);
    for (target, hint) in [
        ("./solver", "write cmd:./solver"),
        ("minisat", "write cmd:minisat"),
        ("a.smt2", "write `squall check a.smt2`"),
        ("cadicl", "did you mean `cadical`?"),
        ("lib/libz3.so", "write z3:lib/libz3.so"),
    ] {
        squall(folder.path(), &format!("fuzz {target}")).shows(2, &[hint]);
    }
}

#[test]
fn a_library_of_the_system_is_never_taken_silently() {
    let folder = folder(&[("a.qdimacs", "p cnf 1 1\ne 1 0\n1 0\n")]);
    let warns = |target: &str| {
        let ran = squall(folder.path(), &format!("check a.qdimacs --target {target}"));
        ran.shows(0, &[]).err.contains("means the system's library")
    };
    assert_eq!(
        [warns("depqbf:libqdpll.so.1"), warns("depqbf")],
        [true, false]
    );
}

#[test]
fn it_tells_about_itself_and_its_solvers() {
    let said = |words: &str| squall(Path::new("/"), words).shows(0, &[]).out.clone();
    assert_eq!(said("--version").contains("Z3 5.4.1"), cfg!(feature = "z3"));
    assert_eq!(
        said("--version").contains("CaDiCaL 3.0.1"),
        cfg!(feature = "cadical")
    );
    assert_eq!(
        said("licences")
            .matches("Permission is hereby granted")
            .count(),
        said("--version")
            .lines()
            .filter(|line| !line.contains("ASan"))
            .count()
    );
    for shell in ["bash", "zsh", "fish"] {
        assert!(
            said(&format!("completions {shell}")).contains("no-feedback"),
            "{shell}"
        );
    }
    for name in [
        "fuzz", "check", "reduce", "bisect", "export", "perf", "report", "status", "submit",
        "corpus", "gen",
    ] {
        assert!(
            said(&format!("{name} --help")).contains(&format!("Examples:\n  squall {name} ")),
            "{name}"
        );
    }
}

#[test]
fn only_a_no_color_that_is_not_empty_turns_colours_off() {
    let manifest = r#"{"format": 1, "target": "z3", "family": "smt"}"#;
    let folder = folder(&[("out/squall.json", manifest), ("out/stats.json", "{}")]);
    let coloured = |no_color| {
        // `script` gives its command a terminal.
        let mut script = Command::new("script");
        script
            .args(["-qec", "\"$SQUALL\" status out", "/dev/null"])
            .current_dir(&folder)
            .env_clear();
        script.envs([
            ("SQUALL", env!("CARGO_BIN_EXE_squall")),
            ("TERM", "xterm"),
            ("NO_COLOR", no_color),
        ]);
        let output = script.output().unwrap();
        assert!(output.status.success(), "{output:?}");
        output.stdout.contains(&0x1b)
    };
    assert_eq!([coloured(""), coloured("1")], [true, false]);
}
