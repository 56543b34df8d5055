//! Gives a user's file to another solver, for the answers that nothing else could check.

use crate::base::{Answer, Evidence, Failure, Family, Kind, Limits, NoReference, Notice, Verdict};
use crate::runner::{Mode, Runner, Solver};
use anyhow::Result;

/// Whether the solver carried out every command, so that its answers are to the file's own questions.
fn ran_as_written(verdict: &Verdict) -> bool {
    let is_skipped = |notice: &Notice| notice.is_error || notice.message.ends_with("unsupported");
    verdict.rejected.is_none() && !verdict.notices.iter().any(is_skipped)
}

/// A failure if the baseline, or all of two or more voters, give the opposite of an answer that `verdict` leaves unchecked.
pub fn dispute<F: Family>(
    program: &F::Program,
    verdict: &Verdict,
    baseline: Option<&Solver<F>>,
    voters: &[Solver<F>],
    limits: &Limits,
) -> Result<Option<Failure>> {
    if verdict.failure.is_some() {
        return Ok(None);
    }
    if let Some(baseline) = baseline
        && let Some(failure) = opposite_answer(program, verdict, baseline, limits)?
    {
        return Ok(Some(failure));
    }
    // The voters have had all that Squall understands, and their vote on that stands. A lone one convicts nobody.
    if verdict.not_understood.is_empty() || voters.len() < 2 {
        return Ok(None);
    }
    let mut failure = None;
    for voter in voters {
        failure = opposite_answer(program, verdict, voter, limits)?;
        if failure.is_none() {
            break;
        }
    }
    Ok(failure)
}

/// A failure if `other` gives the opposite of an answer that `verdict` leaves unchecked.
fn opposite_answer<F: Family>(
    program: &F::Program,
    verdict: &Verdict,
    other: &Solver<F>,
    limits: &Limits,
) -> Result<Option<Failure>> {
    let checks = verdict.checks.iter().enumerate();
    let unchecked = Vec::from_iter(checks.filter(|(_, check)| {
        check.evidence.is_none() && matches!(check.answer, Answer::Sat | Answer::Unsat)
    }));
    if unchecked.is_empty()
        || !ran_as_written(verdict)
        || F::validate(program, &other.profile).is_err()
    {
        return Ok(None);
    }
    let events = Runner::new(other.clone(), Mode::Isolated).ask(program, limits)?;
    let theirs = F::judge(program, &events, &other.profile, &mut NoReference);
    // A solver that is itself shown to be wrong has no say.
    if theirs.failure.is_some() || !ran_as_written(&theirs) {
        return Ok(None);
    }
    for (index, check) in unchecked {
        let their_answer = theirs.checks.get(index).map(|check| check.answer);
        let (kind, expected, actual) = match (check.answer, their_answer) {
            (Answer::Sat, Some(Answer::Unsat)) => (Kind::WrongSat, "unsat", "sat"),
            (Answer::Unsat, Some(Answer::Sat)) => (Kind::WrongUnsat, "sat", "unsat"),
            _ => continue,
        };
        let detail = format!(
            "Check {} is {expected} according to {}. Squall cannot tell which is right.",
            index + 1,
            other.name
        );
        let failure = Failure {
            title: format!("{actual}, where another solver says {expected}"),
            ..Failure::new(kind, Evidence::Vote, "other solvers")
        };
        return Ok(Some(
            failure.expecting(expected, actual).with_detail(detail),
        ));
    }
    Ok(None)
}
