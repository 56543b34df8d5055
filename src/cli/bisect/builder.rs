//! Builds one commit of a solver after another, in a work tree of its own.

use crate::base::{Lock, Scratch};
use crate::cli::log;
use crate::process::{self, Finished};
use crate::triage::{Commit, Repository};
use anyhow::{Context, Result, ensure};
use std::path::{self, Path, PathBuf};
use std::process::Command;
use std::time::Duration;

/// For each solver that Squall can build in, `NAME=FILE`, where every source tree of the solver has that file.
const SOURCE_MARKERS: &str = env!("SQUALL_SOURCE_MARKERS");
const SQUALL_SOURCE: &str = env!("CARGO_MANIFEST_DIR");
const CACHE: &str = env!("SQUALL_CACHE_DIR");
/// The cargo profile that compiles Squall fastest. The solver is optimised as ever.
const PROFILE: &str = "quick";
const CARGO_BUILD: &str = "cargo build --quiet --locked --no-default-features";
/// How the lines begin in which `build.rs` says how far a solver's build is.
const PROGRESS: &str = "building ";

/// The built-in solver whose source the commit holds.
pub fn solver_in(repository: &Repository, commit: &Commit) -> Option<&'static str> {
    let mut markers = SOURCE_MARKERS
        .split(' ')
        .filter_map(|pair| pair.split_once('='));
    let (name, _) = markers.find(|(_, file)| repository.has_file(commit, file))?;
    Some(name)
}

pub struct Builder {
    tree: PathBuf,
    method: Method,
}

enum Method {
    /// Cargo builds a Squall with this solver linked in. The tree and its build stay in the cache for the next search.
    BuiltIn { solver: &'static str, _lock: Lock },
    /// A shell command of the user's builds a library or a binary.
    Shell { line: String, _folder: Scratch },
}

impl Builder {
    pub fn built_in(solver: &'static str) -> Result<Builder> {
        ensure!(
            Path::new(SQUALL_SOURCE).join("Cargo.toml").exists(),
            "building {solver} needs Squall's source, which is no longer in {SQUALL_SOURCE}; or give --build and a TARGET"
        );
        let checkouts = Path::new(CACHE).join("checkouts");
        std::fs::create_dir_all(&checkouts)?;
        let tree = checkouts.join(solver);
        let lock_file = tree.with_extension("lock");
        let lock = match Lock::try_exclusive(&lock_file)? {
            Some(lock) => lock,
            None => {
                log(format_args!(
                    "Waiting for another run that uses {}.",
                    tree.display()
                ));
                Lock::exclusive(&lock_file)?
            }
        };
        log(format_args!(
            "Building {solver} in {}. The first build there is a whole one.",
            tree.display()
        ));
        let method = Method::BuiltIn {
            solver,
            _lock: lock,
        };
        Ok(Builder { tree, method })
    }

    pub fn shell(line: &str) -> Result<Builder> {
        let folder = Scratch::new()?;
        Ok(Builder {
            tree: folder.path().join("tree"),
            method: Method::Shell {
                line: line.into(),
                _folder: folder,
            },
        })
    }

    /// Checks the commit out and builds it. Gives how the build ended, with all that it printed in `out`.
    pub fn build(&self, repository: &Repository, commit: &Commit) -> Result<Finished> {
        repository.check_out(commit, &self.tree)?;
        let mut shell = Command::new("sh");
        let line = match &self.method {
            Method::BuiltIn { solver, .. } => {
                shell
                    .env(format!("{}_SRC", solver.to_uppercase()), &self.tree)
                    .env("SQUALL_CACHE", CACHE)
                    .env("CARGO_TARGET_DIR", self.cargo_target()?)
                    .current_dir(SQUALL_SOURCE);
                let sanitizers = if cfg!(feature = "asan") { ",asan" } else { "" };
                &format!("{CARGO_BUILD} --profile {PROFILE} --features {solver}{sanitizers}")
            }
            Method::Shell { line, .. } => {
                shell.current_dir(&self.tree);
                line
            }
        };
        shell.args(["-c", &format!("exec 2>&1\n{line}")]);
        let mut show_progress = |line: &str| {
            if line.trim_start().starts_with(PROGRESS) {
                log(line);
            }
        };
        process::run_here(shell, Duration::MAX, &process::stopping, &mut show_progress)
    }

    /// The Squall that runs the last build.
    pub fn squall(&self) -> Result<Command> {
        Ok(match self.method {
            Method::BuiltIn { .. } => {
                Command::new(self.cargo_target()?.join(PROFILE).join("squall"))
            }
            Method::Shell { .. } => {
                let own = std::env::current_exe().context("cannot find Squall's own binary")?;
                let mut squall = Command::new(own);
                squall.current_dir(&self.tree);
                squall
            }
        })
    }

    fn cargo_target(&self) -> Result<PathBuf> {
        let chosen = std::env::var_os("CARGO_TARGET_DIR").map(path::absolute);
        Ok(chosen
            .transpose()?
            .unwrap_or_else(|| self.tree.with_extension("target")))
    }
}
