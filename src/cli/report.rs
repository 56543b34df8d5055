//! `squall report` writes the page and the CI files of a campaign and prints its coverage, or prints one finding.

use super::saved::Selection;
use super::{CommandResult, FamilyId, log, options, say, usage, warn, warn_of_damage, with_family};
use crate::base::Family;
use crate::campaign::{Directory, FileCoverage, Stats, coverage_by_file, snapshot};
use crate::perf::Record;
use crate::process;
use crate::report::{ci, coverage, html, terminal};
use crate::runner::Solver;
use crate::triage::{self, markdown};
use crate::trial::{SolverFamily, Solvers};
use anyhow::Result;
use std::path::{Path, PathBuf};

const EXAMPLES: &str = "\
Examples:
  squall report squall-out
  squall report squall-out --files --known known.txt
  squall report squall-out/findings/crash-1f2e3d4c";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// A campaign directory, or a finding's folder, whose report is printed
    #[arg(default_value = "squall-out")]
    dir: PathBuf,
    /// Print coverage by file, not by folder
    #[arg(long)]
    files: bool,
    /// A list of accepted findings, which junit.xml and summary.md do not count as failures
    #[arg(long, value_name = "FILE")]
    known: Option<PathBuf>,
}

/// A `report.html` that has been written, and what it shows.
pub struct Page {
    path: PathBuf,
    /// `None` for a search for slow inputs.
    stats: Option<Stats>,
    coverage: Vec<FileCoverage>,
}

pub fn run(arguments: &Arguments) -> CommandResult {
    let dir = &arguments.dir;
    if triage::is_finding_folder(dir) || super::saved::merged_into(dir).is_some() {
        return print_finding(dir);
    }
    let known = options::known(arguments.known.as_deref())?;
    let page = write_page(dir).map_err(usage)?;
    warn_of_damage(dir)?;
    if let Some(stats) = &page.stats {
        let findings = triage::list(dir)?;
        // A campaign that tested nothing must not get files that say it passed.
        match stats.counts.why_untested().filter(|_| findings.is_empty()) {
            Some(reason) => log(format!("No files for CI are written, since {reason}.")),
            None => _ = ci::write(dir, stats, &findings, &known)?,
        }
    }
    match &page.stats {
        None => log("A search for slow inputs has no coverage."),
        Some(stats) if page.coverage.is_empty() => log(coverage::why_none(stats)),
        Some(_) if arguments.files => say(&coverage::table("file", &page.coverage)),
        Some(_) => {
            let folders = coverage::folders(&page.coverage);
            say(&coverage::table(
                "folder",
                folders.iter().map(|folder| &folder.total),
            ));
        }
    }
    log(format_args!("Wrote {}", page.path.display()));
    Ok(false)
}

fn print_finding(folder: &Path) -> CommandResult {
    let selection = Selection::open(folder)?;
    let saved = selection.single()?;
    let repro = std::fs::read_to_string(saved.repro_path())?;
    say(&markdown::report(&saved.finding, &repro));
    Ok(false)
}

/// Writes the page of the campaign or search in `dir`.
pub fn write_page(dir: &Path) -> Result<Page> {
    if let Some(record) = Record::read(dir)? {
        return Ok(Page {
            path: html::perf::write(dir, &record)?,
            stats: None,
            coverage: Vec::new(),
        });
    }
    let directory = Directory::open(dir)?;
    let (stats, _) = snapshot(&directory)?;
    let coverage = match shows_coverage(&stats) {
        true => {
            with_family!(FamilyId::of_directory(&directory), F => read_coverage::<F>(&directory, &stats))?
        }
        false => Vec::new(),
    };
    Ok(Page {
        path: html::write(dir, &stats, &coverage)?,
        stats: Some(stats),
        coverage,
    })
}

/// Writes the page of a campaign that has just run on `solver`, and prints the parts of the solver that never ran.
pub fn write_closing<F: Family>(dir: &Path, stats: &Stats, solver: &Solver<F>) -> Result<PathBuf> {
    let coverage = match shows_coverage(stats) {
        true => coverage_by_file(&Directory::open(dir)?, stats, solver)?,
        false => Vec::new(),
    };
    say(&terminal::never_ran(&coverage));
    html::write(dir, stats, &coverage)
}

/// Reading line tables takes seconds, which a user who has pressed Ctrl-C should not wait for.
fn shows_coverage(stats: &Stats) -> bool {
    stats.edges_total > 0 && !process::stopping()
}

fn read_coverage<F: SolverFamily>(
    directory: &Directory,
    stats: &Stats,
) -> Result<Vec<FileCoverage>> {
    match Solvers::<F>::probe(&directory.target()) {
        Ok(solver) => coverage_by_file(directory, stats, &solver),
        // The rest of the page is worth having on a machine without the solver.
        Err(error) => {
            warn(format_args!("{error:#}"));
            Ok(Vec::new())
        }
    }
}
