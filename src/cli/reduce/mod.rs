//! `squall reduce` makes a failing input small, or finishes the findings of a campaign.

mod as_written;
mod campaign;
mod deadline;
mod file;
mod progress;
mod speed;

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
  squall reduce slow.smt2 -o small.smt2 --gap 10 --target z3:new/libz3.so --against z3:old/libz3.so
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
    /// Keep the target this many times as slow as the solvers of --against
    #[arg(long, value_name = "N", value_parser = options::gap, requires_all = ["against", "out"], conflicts_with = "route")]
    gap: Option<f64>,
    /// Candidates that run at once [default: one a core, or 1 with --gap]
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
        // Runs that are timed would disturb each other.
        options::jobs(self.jobs.or(self.gap.map(|_| NonZeroUsize::MIN)))
    }
}

pub fn run(arguments: &Arguments) -> CommandResult {
    process::stop_on_signals()?;
    match arguments.file.is_dir() || super::saved::merged_into(&arguments.file).is_some() {
        true => campaign::finish(arguments),
        false => file::reduce(arguments),
    }
}
