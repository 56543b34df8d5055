//! Judges a QBF solver's transcript with Squall's own search. An answer that the search cannot decide is left to the
//! vote of other solvers.
//!
//! A certificate that comes with an answer (values for the outermost block, or failed assumptions) narrows the formula.
//! If the narrowed formula still has that answer, the answer and its certificate are proved at once.

#[cfg(test)]
mod tests;

use super::prefix::opposite;
use super::search::decide;
use crate::base::{Answer, Cause, Check, Evidence, Failure, Verdict};
use crate::sat::judge::protocol_failure;
use crate::sat::{Block, Ended, Event, Lit, Program, Quantifier, Reply, State};
use rustc_hash::FxHashSet;

/// The steps that one search may take, which is about ten milliseconds.
const SEARCH_STEPS: usize = 1_000_000;

/// What one check asks.
struct Question<'a> {
    prefix: &'a [Block],
    state: &'a State<'a>,
}

/// What the search says of the certificate that came with an answer.
enum Certificate {
    Valid,
    Invalid(Box<Failure>),
}

pub fn judge(program: &Program, events: &[Event]) -> Verdict {
    let mut verdict = Verdict::default();
    let mut state = State::default();
    let mut next_call = 0;
    for (index, event) in events.iter().enumerate() {
        let Some(calls) = program.calls.get(next_call..event.call) else {
            break;
        };
        for call in calls.iter() {
            state.step(call);
        }
        next_call = event.call;
        let failure = match &event.reply {
            Reply::Answer(answer) => {
                let question = Question {
                    prefix: &program.prefix,
                    state: &state,
                };
                question.judge(*answer, Event::next_reply(events, index), &mut verdict)
            }
            reply => protocol_failure(reply),
        };
        verdict.failure = verdict
            .failure
            .or(failure.map(|failure| failure.at_call(event.call)));
    }
    verdict
}

fn proved(cause: Cause, expected: &str, actual: &str) -> Failure {
    Failure::of(cause, Evidence::Proved)
        .expecting(expected, actual)
        .with_detail(format!(
            "Squall's own search expects {expected}; the solver gives {actual}"
        ))
}

impl Question<'_> {
    /// Adds the check to `verdict`. `next` is the reply that follows the answer.
    fn judge(
        &self,
        answer: Answer,
        next: Option<&Reply>,
        verdict: &mut Verdict,
    ) -> Option<Failure> {
        if !matches!(answer, Answer::Sat | Answer::Unsat) {
            verdict.checks.push(Check {
                answer,
                evidence: None,
            });
            return None;
        }
        let said_true = answer == Answer::Sat;
        let certificate = next.and_then(|reply| self.check_certificate(said_true, reply));
        verdict.others += u32::from(certificate.is_some());
        let truth = match certificate {
            Some(Certificate::Valid) => Some(said_true),
            _ => self.truth(self.prefix, &self.state.assumptions),
        };
        verdict.checks.push(Check {
            answer,
            evidence: truth.map(|_| Evidence::Proved),
        });
        match (truth, certificate) {
            (Some(false), _) if said_true => Some(proved(Cause::SatButQbfIsFalse, "unsat", "sat")),
            (Some(true), _) if !said_true => Some(proved(Cause::UnsatButQbfIsTrue, "sat", "unsat")),
            (_, Some(Certificate::Invalid(failure))) => Some(*failure),
            _ => None,
        }
    }

    /// Whether the clauses and these unit clauses are true under `prefix`, if the search can tell.
    fn truth(&self, prefix: &[Block], units: &[Lit]) -> Option<bool> {
        let clauses = Vec::from_iter(self.state.clauses.iter().copied().chain(units.chunks(1)));
        decide(prefix, &clauses, &mut { SEARCH_STEPS })
    }

    /// `None` if the reply is no certificate, or if the search cannot tell.
    fn check_certificate(&self, said_true: bool, reply: &Reply) -> Option<Certificate> {
        let invalid = |cause, expected, lits: &[Lit]| {
            Certificate::Invalid(Box::new(proved(cause, expected, &Ended(lits).to_string())))
        };
        Some(match reply {
            Reply::Model(values) if self.outer_values_win(said_true, values)? => Certificate::Valid,
            Reply::Model(values) if said_true => invalid(
                Cause::OuterValuesMakeQbfFalse,
                "values that keep it true",
                values,
            ),
            Reply::Model(values) => invalid(
                Cause::OuterValuesMakeQbfTrue,
                "values that keep it false",
                values,
            ),
            Reply::Failed { assumptions, .. } if !said_true => {
                let expected = "assumptions that make it false";
                if assumptions
                    .iter()
                    .any(|lit| !self.state.assumptions.contains(lit))
                {
                    invalid(Cause::FailedLiteralNotAssumed, expected, assumptions)
                } else if self.truth(self.prefix, assumptions)? {
                    invalid(
                        Cause::QbfIsTrueUnderFailedAssumptions,
                        expected,
                        assumptions,
                    )
                } else {
                    Certificate::Valid
                }
            }
            _ => return None,
        })
    }

    /// Whether the formula keeps its answer when the outermost block has these values. `None` if that block belongs to
    /// the player who is said to lose. The variables that are left out may take any value, so the opponent sets them.
    fn outer_values_win(&self, said_true: bool, values: &[Lit]) -> Option<bool> {
        let (outer, inner) = self.prefix.split_first()?;
        if (outer.quantifier == Quantifier::Exists) != said_true {
            return None;
        }
        let given: FxHashSet<Lit> = values
            .iter()
            .chain(&self.state.assumptions)
            .copied()
            .collect();
        let is_given = |lit: Lit| given.contains(&lit);
        if outer
            .variables
            .iter()
            .any(|&variable| is_given(variable) && is_given(-variable))
        {
            return Some(false);
        }
        // A variable with a value becomes an existential one that a unit clause fixes.
        let lits = outer
            .variables
            .iter()
            .flat_map(|&variable| [variable, -variable]);
        let units = Vec::from_iter(lits.filter(|&lit| is_given(lit)));
        let (fixed, open) = outer
            .variables
            .iter()
            .partition(|&&variable| is_given(variable) || is_given(-variable));
        let mut prefix = vec![
            Block {
                quantifier: Quantifier::Exists,
                variables: fixed,
            },
            Block {
                quantifier: opposite(outer.quantifier),
                variables: open,
            },
        ];
        prefix.extend_from_slice(inner);
        Some(self.truth(&prefix, &units)? == said_true)
    }
}
