//! Judges what an SMT solver said. `docs/judging.md` lists the oracles.
//!
//! One walk through the transcript settles what evaluation alone can, and turns the rest into claims. Those that no
//! known interpretation refutes and no pins prove then go to the reference together.

mod answers;
mod claims;
mod doubts;
mod invariants;
mod opinion;
mod optimum;
mod pinning;
mod propagate;
mod search;
#[cfg(test)]
mod tests;
mod values;
#[cfg(all(test, feature = "z3"))]
mod with_z3;
mod witness;

pub use opinion::{Configuration, Opinion, ask};
pub use pinning::pin;
pub use search::{Found, search};
pub use witness::Witness;

use super::{Call, Event, Interpretation, Program, Reply, Scopes, Smt, TermId};
use crate::base::{Answer, Evidence, Failure, Kind, Profile, Reference, Verdict};
use claims::Refutation;
use doubts::Doubt;
use std::borrow::Cow;

/// After this many searches have come to nothing, the program's other questions are probably as hard.
const MOST_FRUITLESS_SEARCHES: usize = 4;
/// After this many steps for one program, its other questions are left to the reference.
const MOST_SEARCH_STEPS: usize = 1_500_000;
const MOST_WITNESSES: usize = 64;
/// Values of terms, in all witnesses together.
const MOST_REMEMBERED: usize = 1 << 22;

struct Judge<'a> {
    /// Gains the terms that claims are made of.
    program: Cow<'a, Program>,
    profile: &'a Profile,
    reference: &'a mut dyn Reference<Smt>,
    /// The program's own first, then those made of models.
    witnesses: Vec<Witness>,
    refutations: Vec<Refutation>,
    doubts: Vec<Doubt>,
    /// How many searches of our own have come to nothing.
    fruitless_searches: usize,
    search_steps: usize,
    verdict: Verdict,
}

/// One check, as it was put to the solver.
#[derive(Clone, Default)]
struct Question {
    call: usize,
    /// Its place in `Verdict::checks`.
    check: usize,
    /// The assertions in force, and the assumptions.
    formulas: Vec<TermId>,
}

pub fn judge(
    program: &Program,
    events: &[Event],
    profile: &Profile,
    reference: &mut dyn Reference<Smt>,
) -> Verdict {
    let witnesses = program
        .witness
        .iter()
        .map(|witness| Witness::new(program, witness.clone(), profile))
        .collect();
    let (refutations, doubts, verdict) = Default::default();
    let mut judge = Judge {
        program: Cow::Borrowed(program),
        profile,
        reference,
        witnesses,
        refutations,
        doubts,
        fruitless_searches: 0,
        search_steps: 0,
        verdict,
    };
    judge.walk(program, events);
    judge.settle();
    judge.verdict
}

impl Judge<'_> {
    fn walk(&mut self, program: &Program, events: &[Event]) {
        let (mut scopes, mut stepped) = (Scopes::default(), 0);
        let (mut question, mut model) = (Question::default(), None::<&Interpretation>);
        for (position, Event { call: index, reply }) in events.iter().enumerate() {
            let Some(call) = program.calls.get(*index) else {
                return;
            };
            for earlier in stepped..*index {
                scopes.step(earlier, &program.calls[earlier]);
            }
            stepped = stepped.max(*index);
            match reply {
                Reply::Answer(answer, reason) => {
                    let formulas = scopes
                        .assertions(&program.calls)
                        .chain(call.assumptions().iter().copied())
                        .collect();
                    question = Question {
                        call: *index,
                        check: self.verdict.checks.len(),
                        formulas,
                    };
                    let mut replies = events[position..]
                        .iter()
                        .take_while(|event| event.call == *index);
                    model = replies.find_map(|event| {
                        if let Reply::Model(m) = &event.reply {
                            Some(m)
                        } else {
                            None
                        }
                    });
                    self.answer(&question, *answer, reason, model);
                }
                Reply::Model(_) | Reply::Definitions(_) | Reply::Work(_) => {}
                Reply::Core {
                    assertions,
                    assumptions,
                    strangers,
                } => {
                    self.core(*index, &scopes, assertions, assumptions, strangers);
                }
                Reply::Values(values) => self.values(*index, &question, model, values),
                Reply::Rewritten(value, text) => self.rewritten(*index, value.as_ref(), text),
                Reply::Sampled(values) => {
                    let text = events[..position].last().map(|event| &event.reply);
                    self.sampled(
                        *index,
                        values,
                        if let Some(Reply::Rewritten(_, text)) = text {
                            text
                        } else {
                            ""
                        },
                    );
                }
                Reply::Forced(forced) => self.forced(&question, forced),
                Reply::Optima(optima) => self.optima(&question, &scopes, model, optima),
                Reply::Refused { message, fatal } => {
                    self.verdict.rejected.get_or_insert_with(|| message.clone());
                    if *fatal || changes_state(call) {
                        return;
                    }
                }
                Reply::Cancelled => return,
                Reply::Error(message) => {
                    let site = format!("error: {}", blanked(message));
                    let failure = Failure::new(Kind::UnexpectedError, Evidence::Observed, site);
                    return self.fail(
                        *index,
                        "no error",
                        message,
                        Failure {
                            detail: message.clone(),
                            ..failure
                        },
                    );
                }
            }
        }
    }

    /// Keeps the failure of the earliest call, and of those the most severe.
    fn fail(
        &mut self,
        call: usize,
        expected: impl Into<String>,
        actual: impl Into<String>,
        failure: Failure,
    ) {
        if self
            .verdict
            .failure
            .as_ref()
            .is_none_or(|known| (Some(call), failure.kind) < (known.call, known.kind))
        {
            let (expected, actual) = (expected.into(), actual.into());
            self.verdict.failure = Some(Failure {
                call: Some(call),
                expected,
                actual,
                ..failure
            });
        }
    }

    /// Keeps a witness as the last one. Each holds a value for every term, so a large program keeps few.
    fn remember(&mut self, witness: Witness) {
        self.witnesses
            .truncate((MOST_REMEMBERED / self.program.terms.len().max(1)).clamp(1, MOST_WITNESSES));
        self.witnesses.push(witness);
    }

    /// Our own search, with `boost` times the usual effort.
    fn search(&mut self, formulas: &[TermId], boost: usize) -> Found {
        let goes_on = self.fruitless_searches < MOST_FRUITLESS_SEARCHES
            && self.search_steps < boost * MOST_SEARCH_STEPS;
        let effort = if goes_on {
            boost * self.reference.effort()
        } else {
            0
        };
        let found = search::search_counting(
            &self.program,
            formulas,
            self.profile,
            effort,
            &mut self.search_steps,
        );
        self.fruitless_searches += usize::from(matches!(found, Found::Nothing));
        found
    }

    fn hit_a_limit(&self) -> bool {
        self.verdict
            .checks
            .iter()
            .any(|check| check.answer == Answer::Limit)
    }
}

fn changes_state(call: &Call) -> bool {
    use Call::{Assert, Objective, Pop, Push, Reset, Soft};
    matches!(
        call,
        Assert { .. } | Push | Pop(_) | Reset | Objective { .. } | Soft { .. }
    )
}

/// The first line of a message, with `_` for whatever may come from the input: numbers, names, quotes and terms.
fn blanked(message: &str) -> String {
    let mut line = message.trim().lines().next().unwrap_or_default();
    for wrapper in ["(error \"", "("] {
        line = line.strip_prefix(wrapper).unwrap_or(line);
    }
    let (mut kept, mut depth, mut quote) = (String::new(), 0usize, None);
    let mut previous = ' ';
    for letter in line.trim_end_matches([')', '"']).chars() {
        match letter {
            _ if quote.is_some() => quote = quote.filter(|&open| open != letter),
            '\'' | '"' | '|' if !previous.is_alphanumeric() => {
                quote = Some(letter);
                kept.push('0');
            }
            '(' => {
                depth += 1;
                kept.push('0');
            }
            ')' => depth = depth.saturating_sub(1),
            _ if depth == 0 => kept.push(letter),
            _ => {}
        }
        previous = letter;
    }
    let words = kept.split_whitespace().map(|word| {
        if word.contains(|c: char| c.is_ascii_digit()) {
            "_"
        } else {
            word
        }
    });
    let mut words: Vec<&str> = words.collect();
    words.dedup();
    words.truncate(16);
    words.join(" ")
}
