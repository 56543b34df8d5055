//! Runs a saved finding again, to see whether it is fixed.

use super::Finding;
use super::key::is_wrong_result;
use super::observable::why_pass_proves_nothing;
use crate::base::{Failure, Family, Kind, Limits};
use crate::runner::{End, Mode};
use crate::trial::{HANG_FACTOR, Outcome, Solvers, Trial};
use anyhow::Result;
use std::fmt;

/// A changed solver may need more work to reach the same bug, so one that meets the limit gets this many times as much.
const MORE_WORK: u32 = 100;

/// A crash is fixed only if its input passes this many times.
const RUNS_OF_A_CRASH: usize = 3;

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

/// Runs `repro`, the finding's smallest input, in a fresh process.
pub fn replay<F: Family>(
    finding: &Finding,
    repro: &F::Program,
    solvers: &Solvers<F>,
) -> Result<Replayed> {
    if let Err(reason) = F::validate(repro, &solvers.target.profile) {
        return Ok(Replayed::Undecided(reason));
    }
    if let Some(missing) = finding.missing_helper(solvers) {
        return Ok(Replayed::Undecided(format!("it needs {missing}")));
    }
    let is_hang = finding.kind == Kind::Hang;
    let mut trial = Trial::new(solvers.clone(), finding.limits, Mode::Isolated);
    let mut outcome = trial.run(repro)?;
    if outcome.verdict.failure.is_none()
        && why_inconclusive(&outcome, finding.kind).is_some()
        && outcome.limited()
    {
        // A hang is defined by its work limit.
        let factor = if is_hang { 1 } else { MORE_WORK };
        trial.limits = Limits {
            work: finding.limits.work.map(|work| work.saturating_mul(factor)),
            timeout: finding.limits.timeout * HANG_FACTOR,
            ..finding.limits
        };
        outcome = trial.run(repro)?;
    }
    // A crash from corrupt memory may come and go.
    let may_come_and_go = matches!(finding.kind, Kind::Crash | Kind::Assertion);
    for _ in 1..RUNS_OF_A_CRASH {
        if may_come_and_go && outcome.verdict.failure.is_none() && !outcome.limited() {
            outcome = trial.run(repro)?;
        }
    }
    let inconclusive_reason = match outcome.verdict.failure {
        Some(_) => None,
        None => why_inconclusive(&outcome, finding.kind)
            .or_else(|| why_pass_proves_nothing(finding, &solvers.target))
            .or_else(|| (!finding.reproducible_alone).then(|| "it never failed alone".into())),
    };
    Ok(match outcome.verdict.failure {
        Some(failure) if failure.same_as(&finding.failure) => Replayed::StillFails,
        Some(failure) => Replayed::Changed(failure.into()),
        None if is_hang && outcome.end == End::OutOfTime => Replayed::StillFails,
        None => inconclusive_reason.map_or(Replayed::Fixed, Replayed::Undecided),
    })
}

/// Why a run without a failure does not show that the solver is free of one of the kind `sought`.
pub fn why_inconclusive<F: Family>(outcome: &Outcome<F>, sought: Kind) -> Option<String> {
    let verdict = &outcome.verdict;
    // A solver that stops at its work limit does not hang.
    let stopped_itself = sought == Kind::Hang && outcome.end == End::Finished;
    let is_unchecked = verdict.checks.iter().any(|check| check.evidence.is_none());
    let judged_nothing = verdict.checks.is_empty() && verdict.others == 0;
    if outcome.limited() && !stopped_itself {
        Some("the solver reached a limit".into())
    } else if let Some(message) = &verdict.rejected {
        Some(format!(
            "the solver refused a call: {}",
            message.escape_debug()
        ))
    } else if let Some(error) = verdict.notices.iter().find(|notice| notice.is_error) {
        Some(format!(
            "the solver rejects line {}: {}",
            error.line, error.message
        ))
    } else if is_wrong_result(sought) && (is_unchecked || judged_nothing) {
        Some("an answer is unknown or went unchecked".into())
    } else {
        None
    }
}

#[cfg(all(test, feature = "cadical"))]
mod tests {
    use super::*;
    use crate::sat::{Reply, Sat};
    use crate::testing::{LIMITS, cadical, faulty, parse};

    fn replay_hello(key: &str, solvers: &Solvers<Sat>) -> Replayed {
        let finding = Finding {
            limits: LIMITS,
            target: "cadical".into(),
            ..Finding::example(key)
        };
        replay(&finding, &parse::<Sat>(Sat::HELLO), solvers).unwrap()
    }

    #[test]
    fn a_hang_is_not_fixed_by_a_refusal() {
        assert_eq!(replay_hello("hang: x", &cadical()), Replayed::Fixed);
        let refusing = faulty(
            cadical(),
            |_| {},
            |_, event| event.reply = Reply::Declined("no".into()),
        );
        let undecided = Replayed::Undecided("the solver refused a call: no".into());
        assert_eq!(replay_hello("hang: x", &refusing), undecided);
    }

    #[test]
    fn nothing_is_fixed_by_another_solver_or_by_leaving_an_option_out() {
        let replay_from = |target: &str| {
            let finding = Finding {
                limits: LIMITS,
                target: target.into(),
                ..Finding::example("crash: x")
            };
            replay(&finding, &parse::<Sat>(Sat::HELLO), &cadical()).unwrap()
        };
        assert_eq!(replay_from("cmd:./cadical"), Replayed::Fixed);
        for target in ["depqbf", "cadical,elim=0", "cmd:./cadical --plain"] {
            assert!(
                matches!(replay_from(target), Replayed::Undecided(_)),
                "{target}"
            );
        }
    }

    #[test]
    fn an_assertion_is_not_fixed_by_a_build_that_may_lack_assertions() {
        let mut release = cadical();
        release.target.name = "ipasir:libcadical.so".into();
        assert_eq!(replay_hello("assertion: x", &cadical()), Replayed::Fixed);
        assert_eq!(replay_hello("crash: x", &release), Replayed::Fixed);
        assert!(matches!(
            replay_hello("assertion: x", &release),
            Replayed::Undecided(reason) if reason.contains("assertions")
        ));
    }
}
