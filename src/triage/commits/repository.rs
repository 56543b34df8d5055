//! Reads the history of a git repository, and copies its commits to a work tree. It never changes the repository.

use crate::process;
use anyhow::{Context, Result, anyhow, ensure};
use serde::{Deserialize, Serialize};
use std::fmt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

/// `make gate` runs the same script, so that the two share a work tree and its build.
const CHECK_OUT: &str = include_str!("../../../scripts/check-out");
const SHORT_ID_LENGTH: usize = 12;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Commit {
    pub id: String,
    /// The first line of its message.
    pub subject: String,
}

impl Commit {
    pub fn short_id(&self) -> &str {
        self.id.get(..SHORT_ID_LENGTH).unwrap_or(&self.id)
    }
}

impl fmt::Display for Commit {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} ({})", self.id, self.subject)
    }
}

pub struct Repository {
    dir: PathBuf,
}

impl Repository {
    /// `dir` is the top of a checkout, or a bare repository.
    pub fn open(dir: &Path) -> Result<Repository> {
        let repository = Repository { dir: dir.into() };
        let prefix = repository.git(&["rev-parse", "--show-prefix"]);
        ensure!(
            prefix
                .with_context(|| dir.display().to_string())?
                .trim()
                .is_empty(),
            "{} is not the top of a git checkout",
            dir.display()
        );
        Ok(repository)
    }

    /// The commit that a branch, a tag, an id or the like names.
    pub fn commit(&self, revision: &str) -> Result<Commit> {
        let name = format!("{revision}^{{commit}}");
        let id = self
            .git(&["rev-parse", "--verify", "--end-of-options", &name])
            .map_err(|_| anyhow!("{} has no commit {revision}", self.dir.display()))?;
        let mut commits = self.list(&["--max-count=1", id.trim()])?;
        commits.pop().context("git lists no commit")
    }

    pub fn has_file(&self, commit: &Commit, path: &str) -> bool {
        let name = format!("{}:{path}", commit.id);
        self.git(&["cat-file", "-e", &name]).is_ok()
    }

    /// Makes `tree` hold the commit, and writes only the files that differ.
    pub fn check_out(&self, commit: &Commit, tree: &Path) -> Result<()> {
        let mut script = Command::new("sh");
        script.args(["-c", CHECK_OUT, "check-out"]);
        script.arg(&self.dir).arg(&commit.id).arg(tree);
        output(script).map(drop)
    }

    pub(super) fn merge_base(&self, one: &Commit, other: &Commit) -> Result<Commit> {
        let id = self
            .git(&["merge-base", &one.id, &other.id])
            .map_err(|_| anyhow!("{one} and {other} have no common ancestor"))?;
        self.commit(id.trim())
    }

    /// The ids of `newest` and its ancestors, without those of `excluded`. Those that split them most evenly come first.
    pub(super) fn by_halves(&self, newest: &Commit, excluded: &[Commit]) -> Result<Vec<String>> {
        let mut arguments = vec!["rev-list", "--bisect-all"];
        arguments.extend(range(newest, excluded));
        let lines = self.git(&arguments)?;
        let ids = lines.lines().filter_map(|line| line.split(' ').next());
        Ok(ids.map(Into::into).collect())
    }

    /// The same commits, the newest first.
    pub(super) fn log(&self, newest: &Commit, excluded: &[Commit]) -> Result<Vec<Commit>> {
        self.list(&range(newest, excluded))
    }

    fn list(&self, selection: &[&str]) -> Result<Vec<Commit>> {
        let lines =
            self.git(&[&["rev-list", "--topo-order", "--pretty=oneline"], selection].concat())?;
        let commit = |line: &str| {
            let (id, subject) = line.split_once(' ').unwrap_or((line, ""));
            Commit {
                id: id.into(),
                subject: subject.replace(char::is_control, " "),
            }
        };
        Ok(lines.lines().map(commit).collect())
    }

    fn git(&self, arguments: &[&str]) -> Result<String> {
        let mut git = Command::new("git");
        // In a git hook these would name another repository.
        git.env_remove("GIT_DIR").env_remove("GIT_WORK_TREE");
        git.arg("-C").arg(&self.dir).args(arguments);
        output(git)
    }
}

fn range<'a>(newest: &'a Commit, excluded: &'a [Commit]) -> Vec<&'a str> {
    let excluded = excluded.iter().map(|commit| commit.id.as_str());
    [&newest.id, "--not"].into_iter().chain(excluded).collect()
}

fn output(command: Command) -> Result<String> {
    let finished = process::run(command, Duration::MAX, &process::stop_flag())?;
    ensure!(finished.succeeded(), "git: {}", finished.err.trim());
    Ok(finished.out)
}
