//! `squall status` prints a campaign's figures, findings and nodes.

use super::{CommandResult, options, say, usage};
use crate::campaign::{Directory, Stats, snapshot};
use crate::perf::Record;
use crate::report::summary::{self, Length};
use crate::report::terminal;
use anyhow::anyhow;
use std::path::PathBuf;

#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  squall status squall-out\n  squall status /shared/campaign --json"
)]
pub struct Arguments {
    /// A campaign directory
    #[arg(default_value = "squall-out")]
    dir: PathBuf,
    /// List every finding, and what each generator and mutator has yielded
    #[arg(long, conflicts_with = "json")]
    all: bool,
    /// Print the figures with the keys of stats.json
    #[arg(long)]
    json: bool,
    /// A list of accepted findings, which are marked
    #[arg(long, value_name = "FILE")]
    known: Option<PathBuf>,
}

pub fn run(arguments: &Arguments) -> CommandResult {
    let dir = &arguments.dir;
    let known = options::known(arguments.known.as_deref())?;
    let directory = Directory::open(dir).map_err(usage)?;
    if Record::read(dir).map_err(usage)?.is_some() {
        return Err(usage(anyhow!(
            "{} holds a search for slow inputs; see `squall report`",
            dir.display()
        )));
    }
    if !dir.join(Stats::FILE).exists() {
        return Err(anyhow!("no run has started in {} yet", dir.display()).into());
    }
    super::warn_of_damage(dir)?;
    let (stats, findings) = snapshot(&directory).map_err(usage)?;
    if arguments.json {
        say(&(serde_json::to_string_pretty(&stats)? + "\n"));
    } else {
        say(&terminal::overview(&stats));
        let length = if arguments.all {
            Length::Whole
        } else {
            Length::Brief
        };
        say(&summary::findings(&findings, &known, dir, length));
        if arguments.all {
            say(&format!(
                "\n{}`squall gen list` says what each source is.\n",
                terminal::sources(&stats)
            ));
        }
        say("\n");
        say(&terminal::nodes(&stats));
    }
    Ok(false)
}
