//! The `squall` command. Each subcommand has a file of its own; this one reads the arguments and sets the exit status.

mod about;
mod bisect;
mod check;
mod corpus;
mod export;
mod family;
mod fuzz;
mod generate;
mod help;
mod options;
mod output;
mod perf;
mod reduce;
mod report;
mod saved;
mod status;
mod submit;
mod timed_file;
mod user_file;

use crate::report::terminal;
use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};
use family::{FamilyId, with_family};
use output::{log, say, warn};
use saved::warn_of_damage;
use std::fmt;
use std::process::ExitCode;

/// Fuzzes SAT, QBF and SMT solvers in-process, guided by their coverage.
#[derive(Parser)]
#[command(name = "squall", version = about::version(), after_help = after_help())]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

fn after_help() -> String {
    format!(
        "Targets:\n{}\n\n{EXAMPLES}",
        crate::harnesses::targets_help()
    )
}

const EXAMPLES: &str = "\
Examples:
  squall fuzz z3 --time 10m --seeds benchmarks/
  squall check formula.smt2
  squall reduce crash.smt2 -o small.smt2 -- ./solver --flag

Exit status: 0 nothing new, 1 a new finding, 2 bad usage or input, 3 could not test.";

#[derive(Subcommand)]
enum Command {
    /// Run a campaign, or resume the one in the output directory
    Fuzz(fuzz::Arguments),
    /// Run files and judge the answers, or replay a campaign's findings
    Check(check::Arguments),
    /// Make a failing input small, or finish a campaign's findings
    Reduce(reduce::Arguments),
    /// Tell which releases of a solver have a bug, or which commit brought it
    Bisect(bisect::Arguments),
    /// Write a finding as a test for the solver's own regression suite
    Export(export::Arguments),
    /// Search for inputs on which a solver is far slower than others
    Perf(perf::Arguments),
    /// Write a campaign's report.html, junit.xml and summary.md, and print its coverage
    Report(report::Arguments),
    /// Print a campaign's figures, findings and nodes, while it runs or afterwards
    Status(status::Arguments),
    /// Submit a campaign to Slurm as a job array
    Submit(submit::Arguments),
    /// Merge corpora, or minimize one
    #[command(subcommand)]
    Corpus(corpus::Arguments),
    /// Print one generated or mutated input
    Gen(generate::Arguments),
    /// Print the clang flags with which a shared library gives coverage feedback
    #[command(
        after_help = "Example:\n  clang++ -shared -fPIC $(squall flags) src/*.cpp -o libsolver.so"
    )]
    Flags,
    /// Print a completion script
    #[command(
        after_help = "Example:\n  squall completions bash > ~/.local/share/bash-completion/completions/squall"
    )]
    Completions { shell: clap_complete::Shell },
    /// Print the licences of Squall and of the solvers in it
    #[command(alias = "licenses")]
    Licences,
}

/// Why a command did not get to its result.
enum CommandError {
    /// Bad usage or input: exit status 2.
    Usage(anyhow::Error),
    /// The solver could not be tested: exit status 3.
    Untested(anyhow::Error),
}

impl fmt::Display for CommandError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (CommandError::Usage(error) | CommandError::Untested(error)) = self;
        write!(f, "{error:#}")
    }
}

/// With `?`, an error means that the solver could not be tested.
impl<E: Into<anyhow::Error>> From<E> for CommandError {
    fn from(error: E) -> CommandError {
        CommandError::Untested(error.into())
    }
}

/// Marks an error as one in the user's arguments or files.
fn usage(error: impl Into<anyhow::Error>) -> CommandError {
    CommandError::Usage(error.into())
}

/// A command's result: whether it has a new finding, which gives exit status 1.
type CommandResult = Result<bool, CommandError>;

/// Runs the command line of this process.
pub fn main() -> ExitCode {
    terminal::choose_colours();
    let matches = help::worded(Arguments::command()).try_get_matches();
    let found = match matches.and_then(|matches| Arguments::from_arg_matches(&matches)) {
        Ok(arguments) => run(arguments.command),
        Err(error) if error.use_stderr() => error.exit(),
        // This is the text of `--help` or `--version`.
        Err(text) => {
            output::note_write(text.print());
            Ok(false)
        }
    };
    let found = found.and_then(|found| {
        output::finish()?;
        Ok(found)
    });
    if let Err(fault) = &found {
        log(format_args!("squall: {fault}"));
    }
    ExitCode::from(match found {
        Ok(found) => u8::from(found),
        Err(CommandError::Usage(_)) => 2,
        Err(CommandError::Untested(_)) => 3,
    })
}

fn run(command: Command) -> CommandResult {
    match command {
        Command::Fuzz(arguments) => fuzz::run(&arguments),
        Command::Check(arguments) => check::run(&arguments),
        Command::Reduce(arguments) => reduce::run(&arguments),
        Command::Bisect(arguments) => bisect::run(&arguments),
        Command::Export(arguments) => export::run(&arguments),
        Command::Perf(arguments) => perf::run(&arguments),
        Command::Report(arguments) => report::run(&arguments),
        Command::Gen(arguments) => generate::run(&arguments),
        Command::Status(arguments) => status::run(&arguments),
        Command::Submit(arguments) => submit::run(&arguments),
        Command::Corpus(arguments) => corpus::run(&arguments),
        Command::Flags => about::flags(),
        Command::Completions { shell } => about::completions(shell),
        Command::Licences => about::licences(),
    }
}
