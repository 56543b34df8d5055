//! `squall reduce` makes a failing input small, or finishes the findings of a campaign.

mod as_written;
mod campaign;
mod file;
mod progress;

use super::CommandResult;
use super::options::{self, LimitArguments, SolverArguments};
use super::user_file::RouteArguments;
use crate::process;
use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

const EXAMPLES: &str = "\
Examples:
  squall reduce big.smt2 -o small.smt2
  squall reduce crash.cnf -o small.cnf --match-err Assertion -- ./solver --flag
  squall reduce squall-out";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// A failing input, or - for standard input; or a campaign directory or finding's folder that is to be finished
    file: PathBuf,
    /// The file that always holds the best result so far
    #[arg(short, long)]
    out: Option<PathBuf>,
    #[command(flatten)]
    solvers: SolverArguments,
    #[command(flatten)]
    route: RouteArguments,
    /// For findings: an older solver, or squall:PATH, on which each is tried once it is reduced
    #[arg(long, value_name = "TARGET", conflicts_with = "out")]
    baseline: Option<String>,
    /// Candidates that run at once [default: one a core]
    #[arg(long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// Stop after this long, such as 90s or 10m [default: when no pass gains]
    #[arg(long, value_parser = options::duration)]
    time: Option<Duration>,
    /// Use only these passes, such as deltasmt,storm or cnfdd
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    passes: Vec<String>,
    /// Text that COMMAND must print on standard output
    #[arg(
        long,
        value_name = "TEXT",
        requires = "command",
        allow_hyphen_values = true
    )]
    match_out: Option<String>,
    /// Text that COMMAND must print on standard error
    #[arg(
        long,
        value_name = "TEXT",
        requires = "command",
        allow_hyphen_values = true
    )]
    match_err: Option<String>,
    #[command(flatten)]
    bounds: LimitArguments,
    /// Any program as the test. It gets a candidate's path last, and must end as it does on FILE
    #[arg(last = true, conflicts_with_all = ["target", "option_table", "against", "reference", "memory", "work", "route"])]
    command: Vec<OsString>,
}

impl Arguments {
    fn jobs(&self) -> usize {
        options::jobs(self.jobs)
    }
}

pub fn run(arguments: &Arguments) -> CommandResult {
    process::stop_on_signals()?;
    match arguments.file.is_dir() {
        true => campaign::finish(arguments),
        false => file::reduce(arguments),
    }
}
