//! `squall reduce DIR`: does the triage that a campaign had no time for.

use super::Arguments;
use crate::base::Family;
use crate::campaign::Directory;
use crate::cli::{Fault, Found, options, report, say, usage};
use crate::runner::process;
use crate::sat::Sat;
use crate::smt::Smt;
use crate::triage::{self, Triager};
use crate::trial::SolverFamily;
use anyhow::{Result, anyhow};
use std::time::{Duration, Instant};

/// The time between two looks at the clock and at what is left.
const SLICE: Duration = Duration::from_secs(3);

pub fn finish(arguments: &Arguments) -> Found {
    if arguments.out.is_some() || !arguments.command.is_empty() || !arguments.passes.is_empty() {
        return Err(usage(anyhow!(
            "a campaign's findings are reduced in place, without -o, --passes or a command"
        )));
    }
    let directory = Directory::open(&arguments.file).map_err(usage)?;
    let work = if directory.manifest.family == Sat::NAME {
        work::<Sat>
    } else {
        work::<Smt>
    };
    let _presence = directory.enter()?;
    work(arguments, &directory)?;
    for finding in triage::list(&directory.root)? {
        let state = finding
            .caveat()
            .or(finding.unfinished().then_some("reproducers not run"))
            .unwrap_or("done");
        say(&format!(
            "{}: {} of {} bytes, {state}\n",
            finding.id, finding.repro.bytes, finding.original.bytes
        ));
    }
    report::write(&directory.root)?;
    Ok(false)
}

fn work<F: SolverFamily>(arguments: &Arguments, directory: &Directory) -> Result<(), Fault> {
    let (dir, started) = (&directory.root, Instant::now());
    let target = arguments
        .solvers
        .target
        .as_ref()
        .unwrap_or(&directory.manifest.target);
    let solvers = options::solvers::<F>(target, &arguments.solvers.others)?;
    let clerk = |index| -> Result<()> {
        let mut triager = Triager::new(dir, solvers.clone(), process::stop_flag());
        triager.close();
        while arguments.time.is_none_or(|time| started.elapsed() < time) && triager.work(SLICE)? {
            if index == 0 {
                eprintln!(
                    "{} findings to go",
                    triage::list(dir)?
                        .iter()
                        .filter(|finding| finding.unfinished())
                        .count()
                );
            }
        }
        Ok(())
    };
    process::in_threads(arguments.jobs(), clerk)?;
    let triager = Triager::new(dir, solvers.clone(), process::stop_flag());
    for finding in triage::list(dir)?
        .iter()
        .filter(|finding| finding.unfinished() && !triager.can_work_on(finding))
    {
        let against = String::from_iter(
            finding
                .against
                .iter()
                .map(|name| format!(" and --against {name}")),
        );
        let reference = String::from_iter(
            finding
                .reference
                .iter()
                .map(|name| format!(" and --reference {name}")),
        );
        eprintln!(
            "squall: {} needs {} {}{against}{reference}",
            finding.id, finding.solver, finding.version
        );
    }
    Ok(())
}
