//! Checks whether the target is much slower than other solvers, for `--gap` and for findings of kind `slow`.

use super::Arguments;
use crate::base::Limits;
use crate::cli::perf::warn_if_unfair;
use crate::cli::saved::{Saved, Selection};
use crate::cli::timed_file::open_for_timing;
use crate::cli::{CommandError, CommandResult, log, say};
use crate::perf;
use crate::smt::Smt;
use crate::triage::Replayed;
use anyhow::anyhow;
use std::path::Path;

pub fn check(arguments: &Arguments, path: &Path, text: &[u8], gap: f64) -> CommandResult {
    let limits = arguments.bounds.over(Limits::PATIENT);
    let (program, solvers) =
        open_for_timing(path, text, &arguments.solvers, arguments.route, gap, limits)?;
    let (replayed, failure) = perf::check(&solvers, &program, gap, limits)?;
    if let Some(failure) = &failure {
        say(&format!("failure: {}\n", failure.kind));
        log(format_args!(
            "{}\n{}",
            failure.title,
            failure.detail.trim_end()
        ));
    } else if replayed != Replayed::Fixed {
        if arguments.strict {
            return Err(anyhow!("{replayed}").into());
        }
        log(format_args!("squall: {replayed}"));
    }
    Ok(failure.is_some())
}

/// Times a finding against the solvers that it was found with, unless the user names others.
pub fn replay(
    arguments: &Arguments,
    selection: &Selection,
    saved: &Saved,
    gap: f64,
) -> Result<Replayed, CommandError> {
    let mut named = arguments.solvers.clone();
    if named.others.against.is_empty() {
        named.others.against.clone_from(&saved.finding.against);
    }
    if named.others.against.is_empty() {
        return Ok(Replayed::Undecided("it needs --against".into()));
    }
    let solvers = selection.solvers::<Smt>(&named)?;
    warn_if_unfair(&solvers);
    let program = saved.program::<Smt>()?;
    Ok(perf::check(&solvers, &program, gap, saved.finding.limits)?.0)
}
