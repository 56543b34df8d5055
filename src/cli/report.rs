//! `squall report`.

use super::{Found, options, say, usage};
use crate::base::Family;
use crate::campaign::{Directory, FileCoverage, Stats, Tally, coverage_by_file};
use crate::perf::Record;
use crate::report::{ci, coverage, html};
use crate::runner::{Solver, process};
use crate::sat::Sat;
use crate::smt::Smt;
use crate::triage;
use crate::trial::{SolverFamily, Solvers};
use anyhow::Result;
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  squall report squall-out\n  squall report squall-out --files --known known.txt"
)]
pub struct Arguments {
    /// A campaign directory
    dir: PathBuf,
    /// Print coverage by file, not by folder
    #[arg(long)]
    files: bool,
    /// A list of accepted findings, which junit.xml and summary.md do not count as failures
    #[arg(long, value_name = "FILE")]
    known: Option<PathBuf>,
}

pub fn run(arguments: &Arguments) -> Found {
    let known = options::known(arguments.known.as_deref())?;
    let (page, stats, files) = write(&arguments.dir).map_err(usage)?;
    if let Some(stats) = &stats {
        ci::write(
            &arguments.dir,
            stats,
            &triage::list(&arguments.dir)?,
            &known,
        )?;
    }
    match &stats {
        None => eprintln!("A search for slow inputs has no coverage."),
        Some(stats) if files.is_empty() => eprintln!("{}", coverage::why_none(stats)),
        Some(_) if arguments.files => say(&coverage::table("file", &files)),
        Some(_) => say(&coverage::table(
            "folder",
            coverage::folders(&files).iter().map(|folder| &folder.total),
        )),
    }
    eprintln!("Wrote {}", page.display());
    Ok(false)
}

/// Writes a campaign's page. Gives its path, and the figures and coverage that it shows.
pub fn write(dir: &Path) -> Result<(PathBuf, Option<Stats>, Vec<FileCoverage>)> {
    if let Some(record) = Record::read(dir)? {
        return Ok((html::perf::write(dir, &record)?, None, Vec::new()));
    }
    let directory = Directory::open(dir)?;
    let (stats, _) = Tally::current(&directory)?;
    let by_file = if directory.manifest.family == Sat::NAME {
        by_file::<Sat>
    } else {
        by_file::<Smt>
    };
    let files = if shows_coverage(&stats) {
        by_file(&directory, &stats)?
    } else {
        Vec::new()
    };
    Ok((html::write(dir, &stats, &files)?, Some(stats), files))
}

/// Writes the page of a campaign that has just run, and so has its figures and its solver at hand.
pub fn write_closing<F: Family>(dir: &Path, stats: &Stats, solver: &Solver<F>) -> Result<PathBuf> {
    let files = if shows_coverage(stats) {
        coverage_by_file(&Directory::open(dir)?, stats, solver)?
    } else {
        Vec::new()
    };
    html::write(dir, stats, &files)
}

/// Reading line tables takes seconds, which a user who has pressed Ctrl-C should not wait.
fn shows_coverage(stats: &Stats) -> bool {
    stats.edges_total > 0 && !process::stopping()
}

fn by_file<F: SolverFamily>(directory: &Directory, stats: &Stats) -> Result<Vec<FileCoverage>> {
    let target = &directory.manifest.target;
    match Solvers::<F>::probe(target) {
        Ok(solver) => coverage_by_file(directory, stats, &solver),
        // The rest of the page is worth having on a machine without the solver.
        Err(error) => {
            eprintln!("squall: warning: {error:#}");
            Ok(Vec::new())
        }
    }
}
