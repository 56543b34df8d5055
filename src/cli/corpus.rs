//! `squall corpus` merges corpora, or minimizes one.

use super::options::{self, LimitArguments};
use super::{CommandResult, FamilyId, say, usage, warn, with_family};
use crate::base::Limits;
use crate::campaign::Directory;
use crate::campaign::corpus::{self, Merged, Minimized};
use crate::harnesses::OptionTable;
use crate::process;
use crate::trial::SolverFamily;
use anyhow::{Context, Result, anyhow, ensure};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

#[derive(clap::Subcommand)]
#[command(
    after_help = "Examples:\n  squall corpus merge all monday tuesday\n  squall corpus minimize all"
)]
pub enum Arguments {
    /// Add the entries of other campaigns to one
    Merge {
        /// The campaign directory that takes them; a new one belongs to the first source's target
        dir: PathBuf,
        /// Campaign directories, which are only read
        #[arg(required = true)]
        sources: Vec<PathBuf>,
    },
    /// Delete the entries whose edges other entries reach too
    Minimize(Minimize),
}

#[derive(clap::Args)]
pub struct Minimize {
    /// A campaign directory in which nothing is running
    dir: PathBuf,
    /// Entries run at once [default: one a core]
    #[arg(long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    #[command(flatten)]
    bounds: LimitArguments,
}

pub fn run(arguments: &Arguments) -> CommandResult {
    match arguments {
        Arguments::Merge { dir, sources } => merge(dir, sources),
        Arguments::Minimize(arguments) => {
            let directory = open(&arguments.dir).map_err(usage)?;
            with_family!(FamilyId::of_directory(&directory), F => minimize::<F>(arguments, &directory))
        }
    }
}

/// Opens a directory that `squall fuzz` wrote.
fn open(dir: &Path) -> Result<Directory> {
    let directory = Directory::open(dir)?;
    let has_corpus =
        FamilyId::named(&directory.manifest.family).is_some() && directory.corpus().is_dir();
    ensure!(has_corpus, "{} has no corpus", dir.display());
    Ok(directory)
}

/// The `--option-table` that is stored in `dir`, if `target` takes one.
fn option_table(target: &str, dir: &Path) -> Result<Option<OptionTable>> {
    OptionTable::find(None, target, dir).map_err(|reason| anyhow!(reason))
}

fn merge(dir: &Path, sources: &[PathBuf]) -> CommandResult {
    let sources: Result<Vec<_>> = sources.iter().map(|source| open(source)).collect();
    let sources = sources.map_err(usage)?;
    let owner = Directory::open(dir).unwrap_or_else(|_| sources[0].clone());
    let family = &owner.manifest.family;
    if let Some(other) = sources
        .iter()
        .find(|source| source.manifest.family != *family)
    {
        return Err(usage(anyhow!(
            "{} holds {} inputs, not {family}",
            other.root.display(),
            other.manifest.family
        )));
    }
    let target = owner.target();
    let into = Directory::claim(dir, &target, family).map_err(usage)?;
    if let Some(table) = option_table(&target, &owner.root).map_err(usage)? {
        table.store(dir)?;
    }
    let Merged {
        added,
        present,
        damaged,
    } = with_family!(FamilyId::of_directory(&into), F => corpus::merge::<F>(&into, &sources))?;
    for reason in &damaged {
        warn(format_args!("left out {reason}"));
    }
    say(&format!(
        "{added} entries added, {present} already there, {} damaged\n",
        damaged.len()
    ));
    Ok(false)
}

fn minimize<F: SolverFamily>(arguments: &Minimize, directory: &Directory) -> CommandResult {
    let _exclusive = directory
        .try_exclusive()?
        .with_context(|| {
            format!(
                "a campaign is running in {}; stop it first",
                directory.root.display()
            )
        })
        .map_err(usage)?;
    let target = directory.target();
    let solver = options::open_target::<F>(&target, None, &directory.root)?;
    process::stop_on_signals()?;
    let limits = arguments.bounds.over(Limits::CAMPAIGN);
    let jobs = options::jobs(arguments.jobs);
    let Minimized {
        before,
        after,
        unmeasured,
        edges,
    } = corpus::minimize(directory, &solver, limits, jobs)?;
    say(&format!(
        "{after} of {before} entries stay, with all {edges} edges; {unmeasured} stay because they did not finish\n"
    ));
    Ok(false)
}
