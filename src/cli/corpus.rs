//! `squall corpus`.

use super::options::{self, Bounds};
use super::{Found, say, usage};
use crate::base::{Family, Limits};
use crate::campaign::Directory;
use crate::campaign::corpus::{self, Merged, Minimized};
use crate::runner::process;
use crate::sat::Sat;
use crate::smt::Smt;
use crate::trial::SolverFamily;
use anyhow::{Result, anyhow};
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
    bounds: Bounds,
}

pub fn run(arguments: &Arguments) -> Found {
    match arguments {
        Arguments::Merge { dir, sources } => merge(dir, sources),
        Arguments::Minimize(arguments) => {
            let directory = open(&arguments.dir).map_err(usage)?;
            let minimize = if directory.manifest.family == Sat::NAME {
                minimize::<Sat>
            } else {
                minimize::<Smt>
            };
            minimize(arguments, &directory)
        }
    }
}

fn open(dir: &Path) -> Result<Directory> {
    let directory = Directory::open(dir)?;
    let fuzzed = [Sat::NAME, Smt::NAME].contains(&&*directory.manifest.family)
        && directory.corpus().is_dir();
    if fuzzed {
        Ok(directory)
    } else {
        Err(anyhow!("{} has no corpus", dir.display()))
    }
}

fn merge(dir: &Path, sources: &[PathBuf]) -> Found {
    let sources = sources
        .iter()
        .map(|source| open(source))
        .collect::<Result<Vec<_>>>()
        .map_err(usage)?;
    let owner =
        Directory::open(dir).map_or(sources[0].manifest.clone(), |directory| directory.manifest);
    if let Some(odd) = sources
        .iter()
        .find(|source| source.manifest.family != owner.family)
    {
        return Err(usage(anyhow!(
            "{} holds {} inputs, not {}",
            odd.root.display(),
            odd.manifest.family,
            owner.family
        )));
    }
    let into = Directory::claim(dir, &owner.target, &owner.family).map_err(usage)?;
    let merge = if owner.family == Sat::NAME {
        corpus::merge::<Sat>
    } else {
        corpus::merge::<Smt>
    };
    let Merged {
        added,
        present,
        damaged,
    } = merge(&into, &sources)?;
    damaged
        .iter()
        .for_each(|reason| eprintln!("squall: warning: left out {reason}"));
    say(&format!(
        "{added} entries added, {present} already there, {} damaged\n",
        damaged.len()
    ));
    Ok(false)
}

fn minimize<F: SolverFamily>(arguments: &Minimize, directory: &Directory) -> Found {
    let busy = || {
        usage(anyhow!(
            "a campaign is running in {}; stop it first",
            directory.root.display()
        ))
    };
    let _alone = directory.alone()?.ok_or_else(busy)?;
    let solver =
        options::solvers::<F>(&directory.manifest.target, &options::Others::default())?.target;
    process::stop_on_signals()?;
    let (limits, jobs) = (
        arguments.bounds.over(Limits::CAMPAIGN),
        options::jobs(arguments.jobs),
    );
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
