//! Runs a saved finding again, to see whether it is fixed.

use super::key::is_wrong_result;
use super::{Finding, folder, repro};
use crate::base::{Failure, Family, Kind, Limits};
use crate::runner::{End, Mode};
use crate::trial::{HANG_FACTOR, Solvers, Trial};
use anyhow::{Result, anyhow};
use std::fmt;
use std::path::Path;

/// A changed solver may need more work to reach the same fault.
const MORE_WORK: u32 = 100;

#[derive(Debug, PartialEq)]
pub enum Replayed {
    Fixed,
    StillFails,
    /// It fails in another way.
    Changed(Box<Failure>),
    /// It did not fail, but that shows nothing, for this reason.
    Undecided(String),
}

impl Replayed {
    pub fn fails(&self) -> bool {
        matches!(self, Replayed::StillFails | Replayed::Changed(_))
    }
}

impl fmt::Display for Replayed {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Replayed::Fixed => write!(f, "fixed"),
            Replayed::StillFails => write!(f, "still fails"),
            Replayed::Changed(failure) => {
                write!(f, "fails differently ({}: {})", failure.kind, failure.title)
            }
            Replayed::Undecided(reason) => write!(f, "undecided ({reason})"),
        }
    }
}

/// Runs a finding of the campaign directory `dir` alone.
pub fn replay<F: Family>(dir: &Path, finding: &Finding, solvers: &Solvers<F>) -> Result<Replayed> {
    let path = folder(dir, &finding.id).join(&finding.repro.file);
    let text = repro(dir, finding)?;
    let program = F::parse(text.as_bytes())
        .map_err(|error| anyhow!("{}:{error}", path.display()))?
        .program;
    if let Err(reason) = F::validate(&program, &solvers.target.profile) {
        return Ok(Replayed::Undecided(reason));
    }
    if let Some(missing) = finding.lacks(solvers) {
        return Ok(Replayed::Undecided(format!("it needs {missing}")));
    }
    if finding.needs_sanitizers(&solvers.target.profile) {
        return Ok(Replayed::Undecided(
            "it needs the build with sanitizers".into(),
        ));
    }
    let saved = finding.limits;
    let more = if finding.kind == Kind::Hang {
        1
    } else {
        MORE_WORK
    };
    let ample = Limits {
        work: saved.work.map(|work| work.saturating_mul(more)),
        timeout: saved.timeout * HANG_FACTOR,
        ..saved
    };
    let mut stuck = false;
    for limits in [saved, ample] {
        let outcome = Trial::new(solvers.clone(), limits, Mode::Isolated).run(&program)?;
        let limited = outcome.limited();
        let unchecked = outcome
            .verdict
            .checks
            .iter()
            .any(|check| check.evidence.is_none());
        let answered = outcome.end == End::Finished && outcome.verdict.rejected.is_none();
        stuck = outcome.end == End::OutOfTime;
        match outcome.verdict.failure {
            Some(failure) if failure.same_as(&finding.failure) => return Ok(Replayed::StillFails),
            Some(failure) => return Ok(Replayed::Changed(failure.into())),
            None if finding.kind == Kind::Hang && answered => return Ok(Replayed::Fixed),
            None if limited => {}
            None if let Some(message) = outcome.verdict.rejected => {
                return Ok(Replayed::Undecided(format!(
                    "the solver refused a call: {}",
                    message.escape_debug()
                )));
            }
            None if unchecked && is_wrong_result(finding.kind) => {
                return Ok(Replayed::Undecided(
                    "an answer is unknown or went unchecked".into(),
                ));
            }
            None if finding.reproducible_alone => return Ok(Replayed::Fixed),
            None => return Ok(Replayed::Undecided("it never failed alone".into())),
        }
    }
    Ok(match finding.kind {
        Kind::Hang if stuck => Replayed::StillFails,
        _ => Replayed::Undecided("the solver reached a limit".into()),
    })
}

#[cfg(all(test, feature = "cadical"))]
mod tests {
    use super::*;
    use crate::sat::{Reply, Sat};
    use crate::testing::{LIMITS, cadical, faulty};
    use crate::triage::Store;

    #[test]
    fn a_hang_is_not_fixed_by_a_refusal() {
        let (dir, hang) = (
            tempfile::tempdir().unwrap(),
            Finding {
                limits: LIMITS,
                ..Finding::example("hang: x")
            },
        );
        Store::at(dir.path())
            .writer()
            .unwrap()
            .create(&hang, Sat::HELLO)
            .unwrap();
        assert_eq!(
            replay(dir.path(), &hang, &cadical()).unwrap(),
            Replayed::Fixed
        );
        let refusing = faulty(
            cadical(),
            |_| {},
            |_, event| event.reply = Reply::Declined("no".into()),
        );
        let undecided = Replayed::Undecided("the solver refused a call: no".into());
        assert_eq!(replay(dir.path(), &hang, &refusing).unwrap(), undecided);
    }
}
