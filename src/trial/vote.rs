//! Puts answers that no proof settles before the `--against` solvers.
//!
//! The 90% rule is from "Automated Testing and Debugging of SAT and QBF Solvers". Beyond the paper, an answer that our
//! own evaluator or checker proves outranks any vote, and a lone voter convicts only with such a proof.

use crate::base::{Answer, Check, Evidence, Failure, Family, Kind, Limits, NoReference, Verdict};
use crate::runner::Runner;
use anyhow::Result;

/// Adds the evidence of the voters to each check, and the failure if they refute one.
pub fn settle<F: Family>(
    program: &F::Program,
    verdict: &mut Verdict,
    voters: &mut [Runner<F>],
    limits: &Limits,
) -> Result<()> {
    let open = |check: &Check| {
        check.evidence != Some(Evidence::Proved)
            && matches!(check.answer, Answer::Sat | Answer::Unsat)
    };
    if voters.is_empty() || !verdict.checks.iter().any(open) {
        return Ok(());
    }
    let portable = F::portable(program);
    let mut answers = Vec::new();
    for voter in voters
        .iter_mut()
        .filter(|voter| F::validate(&portable, &voter.solver.profile).is_ok())
    {
        let events = voter.ask(&portable, limits)?;
        let theirs = F::judge(&portable, &events, &voter.solver.profile, &mut NoReference);
        // A voter that is itself shown to be wrong has no say.
        if theirs.failure.is_none() {
            answers.push((voter.solver.name.as_str(), theirs.checks));
        }
    }
    // The voters got only what Squall understands of a file, and from here on that is another question.
    let understood = verdict.not_understood.keys().next().copied();
    for (index, check) in verdict
        .checks
        .iter_mut()
        .take(understood.unwrap_or(usize::MAX))
        .enumerate()
        .filter(|(_, check)| open(check))
    {
        let votes: Vec<_> = answers
            .iter()
            .filter_map(|(name, checks)| Some((*name, *checks.get(index)?)))
            .collect();
        verdict.failure = count(index, check, &votes);
        if verdict.failure.is_some() {
            break;
        }
    }
    Ok(())
}

/// Weighs the votes on one check. Gives the failure if they refute the target's answer.
fn count(index: usize, check: &mut Check, votes: &[(&str, Check)]) -> Option<Failure> {
    let (opposite, kind, expected, actual) = match check.answer {
        Answer::Sat => (Answer::Unsat, Kind::WrongSat, "unsat", "sat"),
        _ => (Answer::Sat, Kind::WrongUnsat, "sat", "unsat"),
    };
    let side = |answer| {
        votes
            .iter()
            .filter(|(_, vote)| vote.answer == answer)
            .collect::<Vec<_>>()
    };
    let agreeing = side(check.answer);
    let opposing = side(opposite);
    let evidence_of = |side: &[&(&str, Check)]| {
        let proved = side
            .iter()
            .any(|(_, vote)| vote.evidence == Some(Evidence::Proved));
        let majority = !side.is_empty() && side.len() * 10 >= (agreeing.len() + opposing.len()) * 9;
        proved
            .then_some(Evidence::Proved)
            .or(majority.then_some(Evidence::Vote))
    };
    // An answer that the reference has confirmed falls only to a proof.
    let confirmed = [check.evidence, evidence_of(&agreeing)]
        .into_iter()
        .flatten()
        .min();
    let Some(evidence) = evidence_of(&opposing)
        // Between one voter and the target, either may be the one that is wrong.
        .filter(|&refuted| refuted == Evidence::Proved || opposing.len() > 1)
        .filter(|&refuted| confirmed.is_none_or(|confirmed| refuted < confirmed))
    else {
        check.evidence = confirmed;
        return None;
    };
    check.evidence = Some(evidence);
    let names: Vec<&str> = opposing.iter().map(|(name, _)| *name).collect();
    Some(Failure {
        title: format!("{actual}, where other solvers say {expected}"),
        expected: expected.into(),
        actual: actual.into(),
        detail: format!(
            "Check {} is {expected} according to {}.",
            index + 1,
            names.join(", ")
        ),
        ..Failure::new(kind, evidence, "other solvers")
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn poll(
        votes: &[(Answer, Option<Evidence>, usize)],
    ) -> (Option<(Kind, Evidence)>, Option<Evidence>) {
        let votes: Vec<_> = votes
            .iter()
            .flat_map(|&(answer, evidence, n)| vec![("s", Check { answer, evidence }); n])
            .collect();
        let mut check = Check {
            answer: Answer::Unsat,
            evidence: None,
        };
        (
            count(0, &mut check, &votes).map(|failure| (failure.kind, failure.evidence)),
            check.evidence,
        )
    }

    #[test]
    fn nine_in_ten_convict_and_fewer_do_not() {
        assert_eq!(
            poll(&[(Answer::Sat, None, 9), (Answer::Unsat, None, 1)]).0,
            Some((Kind::WrongUnsat, Evidence::Vote))
        );
        assert_eq!(
            poll(&[(Answer::Sat, None, 8), (Answer::Unsat, None, 2)]),
            (None, None)
        );
        assert_eq!(
            poll(&[(Answer::Unsat, None, 2), (Answer::Unknown, None, 5)]),
            (None, Some(Evidence::Vote))
        );
        assert_eq!(poll(&[(Answer::Limit, None, 3)]), (None, None));
    }

    #[test]
    fn a_lone_voter_convicts_only_with_a_proof() {
        let convicted = |evidence| Some((Kind::WrongUnsat, evidence));
        assert_eq!(poll(&[(Answer::Sat, None, 1)]), (None, None));
        assert_eq!(poll(&[(Answer::Sat, None, 2)]).0, convicted(Evidence::Vote));
        let proved = [(Answer::Sat, Some(Evidence::Proved), 1)];
        assert_eq!(poll(&proved).0, convicted(Evidence::Proved));
    }

    #[test]
    fn a_true_model_outranks_any_vote() {
        let votes = [
            (Answer::Sat, Some(Evidence::Proved), 1),
            (Answer::Unsat, None, 20),
        ];
        assert_eq!(poll(&votes).0, Some((Kind::WrongUnsat, Evidence::Proved)));
    }
}
