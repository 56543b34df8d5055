//! `squall submit` submits a campaign to Slurm.

use super::{CommandResult, fuzz, log, say, usage};
use crate::campaign::JobArray;
use anyhow::anyhow;
use clap::Parser;
use std::num::NonZeroUsize;

const EXAMPLES: &str = "\
Examples:
  squall submit --tasks 16 z3 --out /shared/z3 --time 8h --jobs 4
  squall submit --tasks 4 --sbatch=--partition=idle --sbatch=--mem-per-cpu=3G cadical --time 1d";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// Tasks in the job array
    #[arg(long, value_name = "N")]
    tasks: NonZeroUsize,
    /// An option for sbatch
    #[arg(long, value_name = "OPTION", allow_hyphen_values = true)]
    sbatch: Vec<String>,
    /// Print the sbatch command and its script, and submit nothing
    #[arg(long)]
    dry_run: bool,
    /// The target, then any flags of `squall fuzz`; --jobs, --time and --runs hold for each task
    #[arg(
        value_name = "TARGET [FUZZ-FLAG]",
        required = true,
        trailing_var_arg = true
    )]
    words: Vec<String>,
}

pub fn run(arguments: &Arguments) -> CommandResult {
    let words = &arguments.words;
    let campaign = fuzz::Arguments::parse_from(
        ["squall fuzz"]
            .into_iter()
            .chain(words.iter().map(String::as_str)),
    );
    if campaign.part.is_some() || campaign.focus.iter().any(|focus| focus == "-") {
        return Err(usage(anyhow!(
            "each task gets its own --part, and has no standard input for --focus"
        )));
    }
    let array = JobArray {
        tasks: arguments.tasks.get(),
        jobs: campaign.jobs.map(NonZeroUsize::get),
        time: campaign.search.time,
        out: &campaign.out,
        fuzz_arguments: words,
        sbatch_options: &arguments.sbatch,
    };
    let command = array.shell_command().map_err(usage)?;
    if arguments.dry_run {
        say(&command);
        return Ok(false);
    }
    // A mistake should show now, and not when the queue gets to it.
    fuzz::prepare(&campaign)?;
    let id = array.submit()?;
    say(&format!("{id}\n"));
    let out = campaign.out.to_string_lossy();
    log(format_args!(
        "Submitted. `squall status {}` follows it, and `scancel {id}` stops it.",
        shlex::try_quote(&out)?
    ));
    Ok(false)
}
