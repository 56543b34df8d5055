//! `squall check` runs and judges a file, a suite of files, or saved findings.

mod file;
mod findings;
mod speed;
mod suite;

use super::options::{self, LimitArguments, SolverArguments};
use super::saved::Selection;
use super::user_file::RouteArguments;
use super::{CommandError, CommandResult, FamilyId, log, usage, with_family};
use crate::base::read_input;
use anyhow::anyhow;
use std::num::NonZeroUsize;
use std::path::PathBuf;

const EXAMPLES: &str = "\
Examples:
  squall check formula.smt2
  squall check formula.cnf --target cmd:kissat --against cadical
  squall check regressions/ --target z3:new.so --baseline z3:old.so --junit results.xml
  squall check squall-out";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// SMT-LIB, DIMACS, QDIMACS or trace files, which may be compressed, or - for standard input; folders of them; or campaign directories and findings' folders
    #[arg(required = true, value_name = "FILE-or-FOLDER")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    solvers: SolverArguments,
    #[command(flatten)]
    route: RouteArguments,
    /// An older solver, or squall:PATH. A failure that it shows too is old, and gives exit status 0
    #[arg(long, value_name = "TARGET")]
    baseline: Option<String>,
    /// Exit with status 3 if an answer stays unchecked, or a finding undecided
    #[arg(long)]
    strict: bool,
    /// Check only whether the target is this many times as slow as the others
    #[arg(
        long,
        value_name = "N",
        requires = "against",
        conflicts_with_all = ["known", "baseline", "junit"],
        value_parser = options::gap
    )]
    gap: Option<f64>,
    /// Accepted findings, which give exit status 0. For a file only keys count, and it should be reduced
    #[arg(long, value_name = "FILE")]
    known: Option<PathBuf>,
    /// Files that run at once [default: one a core]
    #[arg(long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// Write the files' results there, as JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    #[command(flatten)]
    bounds: LimitArguments,
}

pub fn run(arguments: &Arguments) -> CommandResult {
    let known = options::known(arguments.known.as_deref())?;
    let paths = &arguments.paths[..];
    if let Some(junit) = &arguments.junit
        && (FamilyId::of_extension(junit).is_some() || paths.contains(junit))
    {
        let junit = junit.display();
        return Err(usage(anyhow!(
            "--junit {junit} names an input, which the report would replace"
        )));
    }
    if paths.iter().any(|path| Selection::is_at(path)) {
        return findings::check(arguments, &known);
    }
    let path = match paths {
        [path] if !path.is_dir() && arguments.junit.is_none() => path,
        _ if arguments.gap.is_some() => return Err(usage(anyhow!("--gap takes one file"))),
        _ => return suite::check(arguments, &known),
    };
    let text = read_input(path).map_err(usage)?;
    match arguments.gap {
        Some(gap) => speed::check(arguments, path, &text, gap),
        None => {
            with_family!(FamilyId::of_file(path, &text), F => file::check::<F>(arguments, &known, path, &text))
        }
    }
}

/// The result of checking several things. A new failure decides the exit status, even if some of them could not be
/// checked.
fn conclude(has_new_failure: bool, fault: Option<CommandError>) -> CommandResult {
    match fault {
        Some(fault) if !has_new_failure => return Err(fault),
        Some(fault) => log(format_args!("squall: {fault}")),
        None => {}
    }
    Ok(has_new_failure)
}
