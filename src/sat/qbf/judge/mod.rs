//! Judges a QBF solver by our own search. An answer that the search cannot settle is left to the vote.
//!
//! What comes with an answer (values for the outermost block, or failed assumptions) narrows the formula. If the
//! narrowed formula still has that answer, both are proved at once.

#[cfg(test)]
mod tests;

use super::prefix::opposite;
use super::search::decide;
use crate::base::{Answer, Check, Evidence, Failure, Kind, Verdict};
use crate::sat::judge::breach;
use crate::sat::{Block, Ended, Event, Lit, Program, Quantifier, Reply, State};
use rustc_hash::FxHashSet;

/// For one search: about ten milliseconds.
const BUDGET: usize = 1_000_000;

/// What one check asks.
struct Question<'a> {
    prefix: &'a [Block],
    state: &'a State<'a>,
}

pub fn judge(program: &Program, events: &[Event]) -> Verdict {
    let (mut verdict, mut state, mut stepped) = (Verdict::default(), State::default(), 0);
    for (index, event) in events.iter().enumerate() {
        let Some(passed) = program.calls.get(stepped..event.call) else {
            break;
        };
        passed.iter().for_each(|call| state.step(call));
        stepped = event.call;
        let failure = match &event.reply {
            &Reply::Answer(answer) => {
                let next = events
                    .get(index + 1)
                    .filter(|next| next.call == event.call)
                    .map(|next| &next.reply);
                Question {
                    prefix: &program.prefix,
                    state: &state,
                }
                .judge(answer, next, &mut verdict)
            }
            reply => breach(reply),
        };
        verdict.failure = verdict.failure.or(failure.map(|failure| Failure {
            call: Some(event.call),
            ..failure
        }));
    }
    verdict
}

fn proved(kind: Kind, site: &str, expected: &str, actual: String) -> Failure {
    let detail = format!("Squall's own search expects {expected}; the solver gives {actual}");
    Failure {
        expected: expected.into(),
        actual,
        detail,
        ..Failure::new(kind, Evidence::Proved, site)
    }
}

impl Question<'_> {
    fn judge(
        &self,
        answer: Answer,
        next: Option<&Reply>,
        verdict: &mut Verdict,
    ) -> Option<Failure> {
        let (mut evidence, mut failure) = (None, None);
        if matches!(answer, Answer::Sat | Answer::Unsat) {
            let said = answer == Answer::Sat;
            let backing = next.and_then(|reply| self.backing(said, reply));
            verdict.others += u32::from(backing.is_some());
            let truth = match backing {
                Some(Ok(())) => Some(said),
                _ => self.truth(self.prefix, &self.state.assumptions),
            };
            evidence = truth.map(|_| Evidence::Proved);
            failure = match (said, truth) {
                (true, Some(false)) => Some(proved(
                    Kind::WrongSat,
                    "sat, but the QBF is false",
                    "unsat",
                    "sat".into(),
                )),
                (false, Some(true)) => Some(proved(
                    Kind::WrongUnsat,
                    "unsat, but the QBF is true",
                    "sat",
                    "unsat".into(),
                )),
                _ => backing.and_then(Result::err).map(|failure| *failure),
            };
        }
        verdict.checks.push(Check { answer, evidence });
        failure
    }

    fn truth(&self, prefix: &[Block], units: &[Lit]) -> Option<bool> {
        let clauses = Vec::from_iter(self.state.clauses.iter().copied().chain(units.chunks(1)));
        decide(prefix, &clauses, &mut { BUDGET })
    }

    /// Whether the reply that follows an answer shows it. `None` if it claims nothing, or the search cannot tell.
    fn backing(&self, said: bool, reply: &Reply) -> Option<Result<(), Box<Failure>>> {
        let (kind, site, expected, lits) = match reply {
            Reply::Model(values) if self.wins(said, values)? => return Some(Ok(())),
            Reply::Model(values) if said => (
                Kind::InvalidModel,
                "the outer assignment makes the QBF false",
                "values that keep it true",
                values,
            ),
            Reply::Model(values) => (
                Kind::InvalidModel,
                "the outer assignment makes the QBF true",
                "values that keep it false",
                values,
            ),
            Reply::Failed { assumptions, .. } if !said => {
                let site = match assumptions
                    .iter()
                    .all(|lit| self.state.assumptions.contains(lit))
                {
                    false => "a failed literal was not assumed",
                    true if self.truth(self.prefix, assumptions)? => {
                        "the QBF is true under the failed assumptions"
                    }
                    true => return Some(Ok(())),
                };
                (
                    Kind::InvalidCore,
                    site,
                    "assumptions that make it false",
                    assumptions,
                )
            }
            _ => return None,
        };
        Some(Err(Box::new(proved(
            kind,
            site,
            expected,
            Ended(lits).to_string(),
        ))))
    }

    /// Substitutes values for the outermost block, if its player is the one said to win. The variables left out may
    /// take any value, so they go to the opponent.
    fn wins(&self, said: bool, values: &[Lit]) -> Option<bool> {
        let (outer, inner) = self
            .prefix
            .split_first()
            .filter(|(b, _)| (b.quantifier == Quantifier::Exists) == said)?;
        let given: FxHashSet<Lit> = values
            .iter()
            .chain(&self.state.assumptions)
            .copied()
            .collect();
        let has = |lit: Lit| given.contains(&lit);
        if outer
            .variables
            .iter()
            .any(|&variable| has(variable) && has(-variable))
        {
            return Some(false);
        }
        // A variable with a value becomes an existential one that a unit clause binds.
        let units = Vec::from_iter(
            outer
                .variables
                .iter()
                .flat_map(|&v| [v, -v])
                .filter(|&lit| has(lit)),
        );
        let (fixed, open) = outer
            .variables
            .iter()
            .partition(|&&variable| has(variable) || has(-variable));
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
        Some(self.truth(&prefix, &units)? == said)
    }
}
