//! Tells whether one release of a solver has a finding of kind `slow`, for `squall bisect`.

use crate::cli::options::{self, ReferenceArguments};
use crate::cli::perf::warn_if_unfair;
use crate::cli::saved::Saved;
use crate::cli::{CommandError, usage};
use crate::perf;
use crate::smt::Smt;
use crate::triage::Release;
use crate::trial::Solvers;
use anyhow::{Result, anyhow};

/// Gives the test of a release. It is timed against the solvers that the finding was found with, unless the user names others.
pub fn test(
    saved: &Saved,
    gap: f64,
    others: &ReferenceArguments,
) -> Result<impl Fn(&Solvers<Smt>) -> Result<Release>, CommandError> {
    let finding = saved.finding.clone();
    let program = saved.program::<Smt>().map_err(usage)?;
    let names = if others.against.is_empty() {
        &finding.against[..]
    } else {
        &[]
    };
    if others.against.is_empty() && names.is_empty() {
        return Err(usage(anyhow!("a slow finding needs --against")));
    }
    let recorded = names.iter().map(|name| options::solver::<Smt>(name));
    let recorded = recorded.collect::<Result<Vec<_>, _>>()?;
    Ok(move |solvers: &Solvers<Smt>| {
        let mut solvers = solvers.clone();
        solvers.against.extend_from_slice(&recorded);
        warn_if_unfair(&solvers);
        let (replayed, _) = perf::check(&solvers, &program, gap, finding.limits)?;
        Ok(Release::of_replay(&finding, replayed, &solvers))
    })
}
