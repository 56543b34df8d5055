//! Prepares a user's file and the solvers for `--gap`.

use super::options::{self, Opener, SolverArguments};
use super::perf::warn_if_unfair;
use super::user_file::{RouteArguments, RouteChoice};
use super::{CommandError, usage};
use crate::base::{Family, Limits};
use crate::perf::{Scale, Unit};
use crate::smt::{Program, Smt};
use crate::trial::Solvers;
use anyhow::anyhow;
use std::path::Path;

/// The program that is timed, and the solvers. A logic selects a solver's engine, so the program goes to the front ends
/// under the file's own. It takes the API if the user says so, or if work is counted, which only the API reports.
pub fn open_for_timing(
    path: &Path,
    text: &[u8],
    named: &SolverArguments,
    route: RouteArguments,
    gap: f64,
    limits: Limits,
) -> Result<(Program, Solvers<Smt>), CommandError> {
    let typed = options::parse::<Smt>(path, text)?;
    let (typed, solvers) = Opener::<Smt>::new(named).open(path, &typed)?;
    for solver in &solvers.against {
        Smt::validate(&typed, &solver.profile).map_err(|reason| {
            let (path, name) = (path.display(), &solver.name);
            usage(anyhow!("{path}: {name} cannot run it: {reason}"))
        })?;
    }
    warn_if_unfair(&solvers);
    let scale = Scale::for_verdict(&solvers, limits);
    scale.check_gap(gap).map_err(usage)?;
    if scale.unit == Unit::Work || route.route == Some(RouteChoice::Api) {
        return Ok((typed, solvers));
    }
    let as_written = Smt::as_written(text).ok().flatten();
    let for_front_end = as_written
        .filter(|own| !own.is_squalls_own)
        .and_then(|own| Smt::printed_for_front_end(&typed, &own.program));
    Ok((for_front_end.unwrap_or(typed), solvers))
}
