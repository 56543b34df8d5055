//! Runs a user's file by the text route and through the API, and compares the two.

use super::{Outcome, SECOND_RUN_SLACK, Trial};
use crate::base::{Answer, Cause, Evidence, Failure, Family, Kind, Verdict};
use crate::runner::End;
use anyhow::Result;
use rustc_hash::FxHashMap;

/// The forms in which one file is run.
#[derive(Clone)]
pub struct Routes<P> {
    /// Its answers are those that the user sees.
    pub first: P,
    /// The typed program, if `first` is the file as it is written and the API is to run too.
    pub api: Option<P>,
}

impl<F: Family> Trial<F> {
    /// Gives the form in which the file failed, or else the first. The answers are always those of the first.
    pub fn run_routes(&mut self, routes: &Routes<F::Program>) -> Result<(F::Program, Outcome<F>)> {
        let (program, mut text) = self.run_file(&routes.first)?;
        let verdict = &text.verdict;
        let passed = text.end == End::Finished
            && verdict.failure.is_none()
            && !verdict.notices.iter().any(|notice| notice.is_error);
        let Some(typed) = routes.api.as_ref().filter(|_| passed) else {
            return Ok((program, text));
        };
        let text_numbers = F::check_numbers(&program, &std::mem::take(&mut text.events));
        // Once every answer is confirmed, the comparison judges the API's, and no other solver need be asked again.
        let is_settled = verdict.checks.iter().all(|check| check.evidence.is_some());
        let helpers = is_settled.then(|| {
            let lists = [&mut self.independent, &mut self.against].map(std::mem::take);
            (self.reference.take(), lists)
        });
        let usual = self.limits;
        self.limits.timeout = usual.timeout.min(2 * text.elapsed + SECOND_RUN_SLACK);
        let api = self.run(typed);
        self.limits = usual;
        if let Some(helpers) = helpers {
            (self.reference, [self.independent, self.against]) = helpers;
        }
        let mut api = api?;
        // The API may refuse what the front end takes. Only it tells whether `unknown` was to be expected.
        let gave_up = verdict
            .checks
            .iter()
            .any(|check| check.answer == Answer::Unknown);
        let counts = |kind| kind < Kind::Hang || (kind == Kind::Incomplete && gave_up);
        if let Some(failure) = api.verdict.failure.take().filter(|own| counts(own.kind)) {
            let detail = format!("This shows on the API route.\n{}", failure.detail);
            text.verdict.failure = Some(failure.with_detail(detail));
            return Ok((typed.clone(), text));
        }
        let api_numbers = F::check_numbers(typed, &api.events);
        // Two routes may differ on an endless definition, and on what the solver's authors do not support.
        let was_refused = verdict.rejected.is_some() || api.verdict.rejected.is_some();
        let must_agree = !was_refused && !F::may_run_forever(typed);
        let numbers = [&text_numbers[..], &api_numbers];
        text.verdict.failure = compare(&mut text.verdict, &api.verdict, numbers, must_agree);
        Ok((program, text))
    }
}

/// Lets the evidence for the API's answers count for equal ones of the text. Gives a failure if two are opposite.
/// `numbers` are those of `Family::check_numbers`, for the text and for the API.
fn compare(
    text: &mut Verdict,
    api: &Verdict,
    numbers: [&[Option<usize>]; 2],
    must_agree: bool,
) -> Option<Failure> {
    let [text_numbers, api_numbers] = numbers;
    let api_checks = FxHashMap::from_iter(api_numbers.iter().zip(&api.checks));
    for (index, (own, number)) in text.checks.iter_mut().zip(text_numbers).enumerate() {
        let is_comparable = number.is_some() && !text.not_understood.contains_key(&index);
        let Some(other) = api_checks.get(number).filter(|_| is_comparable) else {
            continue;
        };
        let (own_word, other_word) = match (own.answer, other.answer) {
            (Answer::Sat, Answer::Sat) | (Answer::Unsat, Answer::Unsat) => {
                own.evidence = own.evidence.into_iter().chain(other.evidence).min();
                continue;
            }
            (Answer::Sat, Answer::Unsat) if must_agree => ("sat", "unsat"),
            (Answer::Unsat, Answer::Sat) if must_agree => ("unsat", "sat"),
            _ => continue,
        };
        // Without evidence for either answer, the one that the user sees is named.
        let (wrong, expected, actual) = match own.evidence {
            Some(_) => (other.answer, own_word, other_word),
            None => (own.answer, other_word, own_word),
        };
        let evidence = own
            .evidence
            .or(other.evidence)
            .unwrap_or(Evidence::Observed);
        let detail = format!(
            "Check {} is {own_word} as text, and {other_word} through the API.",
            index + 1
        );
        let cause = Cause::RoutesDisagree {
            blames_sat: wrong == Answer::Sat,
        };
        let failure = Failure::of(cause, evidence).expecting(expected, actual);
        return Some(failure.with_detail(detail));
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::Check;

    fn verdict(answer: Answer, evidence: Option<Evidence>) -> Verdict {
        Verdict {
            checks: vec![Check { answer, evidence }],
            ..Verdict::default()
        }
    }

    fn compared(text: &mut Verdict, api: Verdict) -> Option<(Kind, Evidence)> {
        let failure = compare(text, &api, [&[Some(0)], &[Some(0)]], true);
        failure.map(|failure| (failure.kind, failure.evidence))
    }

    #[test]
    fn opposite_answers_are_a_failure_of_the_one_without_evidence() {
        let proved = Some(Evidence::Proved);
        for (text, api, expected) in [
            (proved, None, (Kind::WrongUnsat, Evidence::Proved)),
            (None, proved, (Kind::WrongSat, Evidence::Proved)),
            (None, None, (Kind::WrongSat, Evidence::Observed)),
        ] {
            let failure = compared(&mut verdict(Answer::Sat, text), verdict(Answer::Unsat, api));
            assert_eq!(failure, Some(expected));
        }
    }

    #[test]
    fn unknown_or_another_question_is_no_difference_and_an_equal_answer_lends_its_evidence() {
        let mut text = verdict(Answer::Sat, None);
        assert_eq!(compared(&mut text, verdict(Answer::Unknown, None)), None);
        assert_eq!(
            compared(&mut text, verdict(Answer::Sat, Some(Evidence::Proved))),
            None
        );
        assert_eq!(text.checks[0].evidence, Some(Evidence::Proved));
        text.not_understood.insert(0, "an option".into());
        assert_eq!(compared(&mut text, verdict(Answer::Unsat, None)), None);
    }
}
