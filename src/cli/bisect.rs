//! `squall bisect` runs a finding or a file on several releases of a solver, to tell which of them have its bug.

mod builder;
mod git;
mod slow;

use super::options::{self, LimitArguments, ReferenceArguments};
use super::saved::{Saved, Selection};
use super::user_file::{RouteArguments, UserFile};
use super::{CommandError, CommandResult, FamilyId, log, say, usage, with_family};
use crate::base::{Limits, read_input};
use crate::triage::{self, Release, ReleaseResult, Store};
use crate::trial::{SolverFamily, Solvers};
use anyhow::anyhow;
use std::path::PathBuf;

const EXAMPLES: &str = "\
Examples:
  squall bisect bug.smt2 z3:4.12/libz3.so z3:4.16/libz3.so z3
  squall bisect squall-out/findings/crash-1f2e3d4c cmd:old/kissat cmd:new/kissat
  squall bisect bug.cnf --git ~/cadical --good rel-2.2.0
  squall bisect bug.cnf --git ~/mine --good v1.0 --build make cmd:./solver";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// A finding's folder, or an input file
    #[arg(value_name = "FINDING-or-FILE")]
    path: PathBuf,
    /// The releases, oldest first
    #[arg(required_unless_present = "git", value_name = "TARGET")]
    targets: Vec<String>,
    #[command(flatten)]
    commits: git::GitArguments,
    /// Do not write the outcome into the finding
    #[arg(long)]
    no_save: bool,
    #[command(flatten)]
    others: ReferenceArguments,
    #[command(flatten)]
    bounds: LimitArguments,
}

pub fn run(arguments: &Arguments) -> CommandResult {
    if let Some(dir) = &arguments.commits.git {
        return git::run(arguments, dir);
    }
    let path = &arguments.path;
    let releases = if Selection::is_at(path) {
        let selection = Selection::open(path)?;
        let saved = selection.single()?;
        let releases = with_family!(selection.family(), F => try_finding::<F>(arguments, saved))?;
        if let Some(directory) = &selection.directory
            && !arguments.no_save
        {
            let store = Store::at(&directory.root);
            let writer = store.writer()?;
            writer.update(&saved.finding.id, |finding| {
                finding.releases = triage::merge_releases(&finding.releases, &releases)
            })?;
        }
        releases
    } else {
        let text = read_input(path).map_err(usage)?;
        with_family!(FamilyId::of_file(path, &text), F => try_file::<F>(arguments, &text))?
    };
    let decided = Vec::from_iter(
        releases
            .iter()
            .filter(|release| release.result != ReleaseResult::Undecided),
    );
    if decided.is_empty() {
        return Err(anyhow!("no release gave a verdict").into());
    }
    for (before, after) in decided.iter().zip(&decided[1..]) {
        let change = match (before.result, after.result) {
            (ReleaseResult::Passes, ReleaseResult::Fails) => "came",
            (ReleaseResult::Fails, ReleaseResult::Passes) => "went",
            _ => continue,
        };
        log(format_args!(
            "The failure {change} between {} and {}.",
            before.target, after.target
        ));
    }
    Ok(false)
}

fn try_finding<F: SolverFamily>(
    arguments: &Arguments,
    saved: &Saved,
) -> Result<Vec<Release>, CommandError> {
    if arguments.bounds.given() {
        return Err(usage(anyhow!("a finding keeps its own limits")));
    }
    if let Some(gap) = saved.finding.gap {
        return try_each(arguments, slow::test(saved, gap, &arguments.others)?);
    }
    let program = saved.program::<F>().map_err(usage)?;
    try_each::<F>(arguments, |solvers| {
        triage::try_finding_on(&saved.finding, &program, solvers)
    })
}

fn try_file<F: SolverFamily>(
    arguments: &Arguments,
    text: &[u8],
) -> Result<Vec<Release>, CommandError> {
    let file = UserFile::<F>::parse(&arguments.path, text, RouteArguments::default())?;
    let limits = arguments.bounds.over(Limits::PATIENT);
    try_each::<F>(arguments, |solvers| {
        let chosen = match file.routes(&solvers.target) {
            Ok(chosen) => chosen,
            Err(fault) => {
                return Ok(Release::new(
                    solvers,
                    ReleaseResult::Undecided,
                    &fault.to_string(),
                ));
            }
        };
        chosen.print_warnings();
        triage::try_file_on(&chosen.routes, limits, solvers)
    })
}

/// Tries every release, since a bug may come and go more than once.
fn try_each<F: SolverFamily>(
    arguments: &Arguments,
    try_on: impl Fn(&Solvers<F>) -> anyhow::Result<Release>,
) -> Result<Vec<Release>, CommandError> {
    // A misspelt target is reported before any run.
    for target in &arguments.targets {
        Solvers::<F>::harness(target).map_err(usage)?;
    }
    let mut releases = Vec::new();
    for target in &arguments.targets {
        let opened = options::open_target::<F>(target, None, &arguments.path)
            .and_then(|target| options::with_references(target, &arguments.others));
        let release = match opened {
            Ok(solvers) => try_on(&solvers)?,
            Err(CommandError::Untested(error)) => Release::unusable(target, format!("{error:#}")),
            Err(fault) => return Err(fault),
        };
        say(&format!("{target}: {}\n", release.result));
        if !release.reason.is_empty() {
            log(format_args!("  {}", release.reason));
        }
        releases.push(release);
    }
    Ok(releases)
}
