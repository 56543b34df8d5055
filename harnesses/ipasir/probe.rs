//! Finds out which parts of IPASIR a library has. A solver that is not incremental ends the process when it is asked
//! for more, so each part is tried in a fork.

use super::Quirk;
use super::api::Api;
use crate::base::Profile;
use crate::harnesses::ffi::{self, Functions, Session};
use crate::harnesses::sat_driver::decided;
use crate::process::{Child, Exit};
use crate::sat::{Verb, logic};
use rustix::process::Signal;
use std::time::{Duration, Instant};

/// How long a fork may take. One that takes longer has hung, which is for the campaign to report.
const PROBE_TIMEOUT: Duration = Duration::from_secs(5);

pub fn probe(functions: &Functions) -> Result<Profile, String> {
    let signature = Api::new(Session::without_log(functions)).ipasir_signature();
    let signature = signature.ok().flatten().unwrap_or("IPASIR".into());
    // Most signatures read like `cadical-1.9.5`.
    let is_numbered =
        |(_, version): &(&str, &str)| version.starts_with(|c: char| c.is_ascii_digit());
    let parts = signature.rsplit_once(['-', ' ']).filter(is_numbered);
    let (solver, version) = parts.unwrap_or((&signature, ""));
    let mut profile = Profile {
        solver: solver.into(),
        version: version.into(),
        build: functions
            .library
            .map_or(String::new(), |library| library.path.clone()),
        ..Profile::default()
    };
    profile.add_logics([logic::SAT]);
    profile.allow([Verb::Add, Verb::Solve]);
    profile.allow(
        functions
            .has("ipasir_set_terminate")
            .then_some(Verb::Terminate),
    );

    // A solver that fails a single check is broken, and that says nothing about incremental use.
    let is_sound = !refuses(functions, |api| api.ipasir_solve())?;
    let solve_twice = |api: &Api| {
        api.ipasir_solve()?;
        api.ipasir_add(-1)?;
        api.ipasir_add(0)?;
        api.ipasir_solve()
    };
    if is_sound && refuses(functions, solve_twice)? {
        profile.allow([Quirk::SolvesOnce]);
        profile.allow([Verb::Assume]);
        profile.notes.push(format!(
            "{solver} solves only once, so each check gets a new solver, with the assumptions as unit clauses."
        ));
        return Ok(profile);
    }
    let solve_assuming = |api: &Api| api.ipasir_assume(-1).and_then(|()| api.ipasir_solve());
    let has_functions = functions.has("ipasir_assume") && functions.has("ipasir_failed");
    if !has_functions || (is_sound && refuses(functions, solve_assuming)?) {
        profile.notes.push(format!(
            "{solver} takes no assumptions, so tests have none."
        ));
    } else {
        profile.allow([Verb::Assume]);
    }
    profile.allow(functions.has("ipasir_set_learn").then_some(Verb::Learn));
    Ok(profile)
}

/// Whether the solver aborts, exits or gives no answer when `solve` is run on the clause `1 2`. Any other signal is a
/// crash, which the campaign must meet.
fn refuses(
    functions: &Functions,
    solve: impl FnOnce(&Api) -> ffi::Result<i32>,
) -> Result<bool, String> {
    /// The fork's exit status after an answer. A solver that exits by itself is unlikely to choose it.
    const ANSWERED: i32 = 77;
    let answer = || {
        let mut api = Api::new(Session::without_log(functions));
        api.solver = api.ipasir_init()?;
        [1, 2, 0]
            .into_iter()
            .try_for_each(|lit| api.ipasir_add(lit))?;
        solve(&api).map(|code| decided(code.into()))
    };
    let fork = Child::fork(|| {
        if let Ok(Some(_)) = answer() {
            ANSWERED
        } else {
            0
        }
    });
    let mut fork = fork.map_err(|error| format!("cannot start a process: {error}"))?;
    let started = Instant::now();
    while fork.ended().is_none() && started.elapsed() < PROBE_TIMEOUT {
        std::thread::sleep(Duration::from_millis(1));
    }
    Ok(match fork.end() {
        Exit::Status(status) => status != ANSWERED,
        Exit::Signal(signal) => signal == Signal::ABORT.as_raw(),
    })
}
