//! `squall bisect --git` finds the commit that brought a bug, or the one that fixed it. It builds a commit, and has
//! `squall bisect` try that build as it would a release.

use super::Arguments;
use super::builder::{self, Builder};
use crate::base::read_input;
use crate::cli::saved::Selection;
use crate::cli::{CommandError, CommandResult, log, say, usage};
use crate::process::{self, Exit};
use crate::triage::{self, Commit, ReleaseResult, Repository, Store};
use anyhow::{Result, anyhow, bail};
use std::path::{self, Path, PathBuf};
use std::time::Duration;

/// How many lines of a failed build's output are shown.
const BUILD_LOG_LINES: usize = 12;

#[derive(clap::Args)]
pub struct GitArguments {
    /// Search the commits of this checkout, which is only read
    #[arg(
        long,
        value_name = "DIR",
        requires = "good",
        conflicts_with = "no_save"
    )]
    pub git: Option<PathBuf>,
    /// A commit on which the input passes
    #[arg(long, value_name = "REV", requires = "git")]
    good: Option<String>,
    /// A commit on which it fails; if that is the older one, the fix is found [default: HEAD]
    #[arg(long, value_name = "REV", requires = "git")]
    bad: Option<String>,
    /// A shell command that builds TARGET, for a solver that Squall does not build in. Both run in the work tree
    #[arg(long, value_name = "COMMAND", requires_all = ["git", "targets"])]
    build: Option<String>,
}

pub fn run(arguments: &Arguments, dir: &Path) -> CommandResult {
    let GitArguments {
        good, bad, build, ..
    } = &arguments.commits;
    let repository = Repository::open(dir).map_err(usage)?;
    let commit = |revision: &Option<String>| {
        let revision = revision.as_deref().unwrap_or("HEAD");
        repository.commit(revision).map_err(usage)
    };
    let (good, bad) = (commit(good)?, commit(bad)?);
    if good == bad {
        return Err(usage(anyhow!("--good and --bad are both {good}")));
    }
    // A wrong path is reported before the first build.
    let selection = match Selection::is_at(&arguments.path) {
        true => Some(Selection::open(&arguments.path)?),
        false => read_input(&arguments.path).map(|_| None).map_err(usage)?,
    };
    let finding = selection.as_ref().map(Selection::single).transpose()?;
    let finding = finding.map(|saved| &saved.finding);

    let (builder, target) = match (build, &arguments.targets[..]) {
        (Some(line), [target]) => (Builder::shell(line)?, target.clone()),
        (None, []) => {
            let solver = builder::solver_in(&repository, &bad).ok_or_else(|| {
                usage(anyhow!(
                    "{} holds no solver that Squall builds in; give --build and a TARGET",
                    dir.display()
                ))
            })?;
            let found_on = finding.map_or("", |finding| &finding.target);
            (
                Builder::built_in(solver)?,
                with_options_of(solver, found_on),
            )
        }
        _ => {
            return Err(usage(anyhow!(
                "with --git, give --build and one TARGET, or neither"
            )));
        }
    };

    process::stop_on_signals()?;
    let mut is_bad_usage = false;
    let bisection = triage::bisect(&repository, &good, &bad, |commit| {
        let tried = try_commit(arguments, &builder, &repository, commit, &target)?;
        say(&format!("{}: {}\n", commit.short_id(), tried.result));
        tried.reason.lines().for_each(log);
        is_bad_usage = tried.is_bad_usage;
        Ok(tried.result)
    });
    let bisection = bisection.map_err(|error| match is_bad_usage {
        true => usage(error),
        false => CommandError::Untested(error),
    })?;
    say(&format!("{bisection}\n"));
    let directory = selection.as_ref().and_then(|own| own.directory.as_ref());
    if let (Some(directory), Some(finding)) = (directory, finding) {
        let store = Store::at(&directory.root);
        let writer = store.writer()?;
        writer.update(&finding.id, |finding| finding.commit = Some(bisection))?;
    }
    Ok(false)
}

/// The target `solver`, with the options that stand in the target `found_on` if that is the same solver.
fn with_options_of(solver: &str, found_on: &str) -> String {
    let with_options = found_on.split(':').next().unwrap_or_default();
    match with_options.split(',').next() == Some(solver) {
        true => with_options.into(),
        false => solver.into(),
    }
}

/// What one commit did with the input.
struct Tried {
    result: ReleaseResult,
    /// Lines for standard error.
    reason: String,
    /// Whether Squall refused the input or the target.
    is_bad_usage: bool,
}

fn try_commit(
    arguments: &Arguments,
    builder: &Builder,
    repository: &Repository,
    commit: &Commit,
    target: &str,
) -> Result<Tried> {
    let built = builder.build(repository, commit)?;
    ensure_not_stopped()?;
    if !built.succeeded() {
        let lines = Vec::from_iter(built.out.lines().filter(|line| !line.trim().is_empty()));
        let last_lines = &lines[lines.len().saturating_sub(BUILD_LOG_LINES)..];
        return Ok(Tried {
            result: ReleaseResult::Undecided,
            reason: format!("  It does not build:\n    {}", last_lines.join("\n    ")),
            is_bad_usage: false,
        });
    }
    let mut squall = builder.squall()?;
    squall.args(["bisect", "--no-save"]);
    squall
        .args(arguments.others.flags())
        .args(arguments.bounds.flags());
    squall.arg(path::absolute(&arguments.path)?).arg(target);
    let ran = process::run(squall, Duration::MAX, &process::stop_flag())?;
    ensure_not_stopped()?;
    let is_printed = |result: &ReleaseResult| ran.out == format!("{target}: {result}\n");
    let verdicts = [ReleaseResult::Fails, ReleaseResult::Passes];
    Ok(Tried {
        result: verdicts
            .into_iter()
            .find(is_printed)
            .unwrap_or(ReleaseResult::Undecided),
        is_bad_usage: ran.exit == Some(Exit::Status(2)),
        reason: ran.err,
    })
}

/// A build or a run that Ctrl-C ended says nothing about its commit.
fn ensure_not_stopped() -> Result<()> {
    if process::stopping() {
        bail!("the search was interrupted");
    }
    Ok(())
}
