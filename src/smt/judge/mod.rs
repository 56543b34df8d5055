//! Judges an SMT solver's transcript. `docs/judging.md` lists the oracles.
//!
//! One pass over the transcript decides all that evaluation alone can. What is left are claims that some formulas are
//! unsatisfiable (`unsat.rs`), and `sat` answers that their models do not prove (`sat.rs`). Squall's own search tries
//! these next, and the rest go to the reference solver together.

mod answers;
mod horn;
mod independent;
mod macros;
mod message;
mod optimum;
mod pinning;
mod propagate;
mod reference;
mod sat;
mod search;
mod source;
#[cfg(test)]
mod tests;
mod unsat;
mod values;
mod witness;
#[cfg(all(test, feature = "z3"))]
mod z3_tests;

pub use horn::{Clauses, DERIVATION_STEPS};
pub use pinning::pin;
pub use reference::{Configuration, ReferenceAnswer, ask};
pub use search::{Found, search};
pub use witness::Witness;

use super::{Call, Event, Interpretation, Program, Reply, Scopes, Smt, TermId};
use crate::base::{Answer, Cause, Evidence, Failure, Profile, Reference, Verdict};
use sat::UnprovedSat;
use std::borrow::Cow;
use unsat::UnsatClaim;

/// After this many of Squall's own searches have found nothing, the program's other questions are probably as hard.
const MAX_FAILED_SEARCHES: usize = 4;
/// After this many search steps for one program, its other questions are left to the reference.
const MAX_SEARCH_STEPS: usize = 1_500_000;
/// How many models are kept, to refute other answers with.
const MAX_WITNESSES: usize = 64;
/// A witness caches a value for every term. This bounds those values over all witnesses.
const MAX_CACHED_VALUES: usize = 1 << 18;

struct Judge<'a> {
    /// The program under test. It is copied once the judge adds terms of its own, to state a claim.
    program: Cow<'a, Program>,
    /// The target's profile.
    profile: &'a Profile,
    reference: &'a mut dyn Reference<Smt>,
    /// The program's own witness, if it has one, and then those made from models.
    witnesses: Vec<Witness>,
    unsat_claims: Vec<UnsatClaim>,
    unproved_sats: Vec<UnprovedSat>,
    failed_searches: usize,
    search_steps: usize,
    verdict: Verdict,
    failing_calls: Vec<usize>,
}

/// One check, as it was put to the solver.
#[derive(Clone, Default)]
struct Question {
    call: usize,
    /// The index in `Verdict::checks`.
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
    let mut judge_typed = |events: &[Event]| judge_typed(program, events, profile, reference);
    match program.source() {
        Some(source) => {
            let mut verdict = source::judge(program, source, events, profile, judge_typed);
            horn::judge_queries(source, events, profile, reference, &mut verdict);
            verdict
        }
        None => judge_typed(events).0,
    }
}

/// Gives the calls that fail too, since a verdict has only the first failure.
fn judge_typed(
    program: &Program,
    events: &[Event],
    profile: &Profile,
    reference: &mut dyn Reference<Smt>,
) -> (Verdict, Vec<usize>) {
    let own_witness = program
        .witness
        .clone()
        .map(|witness| Witness::new(program, witness, profile));
    let mut judge = Judge {
        program: Cow::Borrowed(program),
        profile,
        reference,
        witnesses: Vec::from_iter(own_witness),
        unsat_claims: Vec::new(),
        unproved_sats: Vec::new(),
        failed_searches: 0,
        search_steps: 0,
        verdict: Verdict::default(),
        failing_calls: Vec::new(),
    };
    judge.check_replies(program, events);
    judge.decide_the_rest();
    // An endless definition may have no solution, so that true assertions do not make a model.
    if judge.verdict.failure.is_none() && !program.recursion_ends() {
        let checks = judge.verdict.checks.iter_mut();
        for check in checks.filter(|check| check.answer == Answer::Sat) {
            check.evidence = None;
        }
    }
    (judge.verdict, judge.failing_calls)
}

impl Judge<'_> {
    /// Stops at the first reply after which the solver's state is unknown.
    fn check_replies(&mut self, program: &Program, events: &[Event]) {
        let mut scopes = Scopes::default();
        let mut next_call = 0;
        // The last check, and its model.
        let mut question = Question::default();
        let mut model: Option<&Interpretation> = None;
        for (position, event) in events.iter().enumerate() {
            let index = event.call;
            let Some(call) = program.calls.get(index) else {
                return;
            };
            for earlier in next_call..index {
                scopes.step(earlier, &program.calls[earlier]);
            }
            next_call = next_call.max(index);
            match &event.reply {
                Reply::Answer(answer, reason) => {
                    let assertions = scopes.assertions(&program.calls);
                    question = Question {
                        call: index,
                        check: self.verdict.checks.len(),
                        formulas: assertions
                            .chain(call.assumptions().iter().copied())
                            .collect(),
                    };
                    model = model_of_call(&events[position..], index);
                    self.check_answer(&question, *answer, reason, model);
                }
                Reply::Model(_) | Reply::Work(_) | Reply::Printed(_) => {}
                Reply::Definitions(text) => {
                    let last = self.unproved_sats.last_mut();
                    if let Some(sat) = last.filter(|sat| sat.question.call == index) {
                        sat.definitions = Some(text.clone());
                    }
                }
                Reply::Complaint { .. } | Reply::OtherAnswer { .. } => {}
                Reply::Core {
                    assertions,
                    assumptions,
                    unknown_names,
                } => {
                    self.check_core(index, &scopes, assertions, assumptions, unknown_names);
                }
                Reply::Values(values) => self.check_values(index, &question, model, values),
                Reply::Rewritten(value, text) => self.check_rewritten(index, value.as_ref(), text),
                Reply::Sampled(values) => {
                    let text = match events[..position].last().map(|event| &event.reply) {
                        Some(Reply::Rewritten(_, text)) => text,
                        _ => "",
                    };
                    self.check_sampled(index, values, text);
                }
                Reply::Forced(forced) => self.check_consequences(&question, forced),
                Reply::Optima(optima) => self.check_optima(&question, &scopes, model, optima),
                Reply::Refused { message, fatal } => {
                    self.verdict.rejected.get_or_insert_with(|| message.clone());
                    if *fatal || changes_state(call) {
                        return;
                    }
                }
                Reply::Cancelled => return self.verdict.cancelled = true,
                Reply::Error(text) => {
                    let cause = Cause::SolverError {
                        message: message::without_input(text),
                    };
                    let failure =
                        Failure::of(cause, Evidence::Observed).expecting("no error", text);
                    return self.fail(index, failure.with_detail(text));
                }
            }
        }
    }

    /// Records a failure. The verdict keeps that of the earliest call, and among those the most severe.
    fn fail(&mut self, call: usize, failure: Failure) {
        self.failing_calls.push(call);
        let comes_first = |known: &Failure| (Some(call), failure.kind) < (known.call, known.kind);
        if self.verdict.failure.as_ref().is_none_or(comes_first) {
            self.verdict.failure = Some(failure.at_call(call));
        }
    }

    /// How many witnesses are kept for good. One more is kept until the next takes its place.
    fn witness_capacity(&self) -> usize {
        (MAX_CACHED_VALUES / self.program.terms.len().max(1)).clamp(1, MAX_WITNESSES)
    }

    /// Keeps a witness, and gives its index.
    fn keep_witness(&mut self, witness: Witness) -> usize {
        self.witnesses.truncate(self.witness_capacity());
        self.witnesses.push(witness);
        self.witnesses.len() - 1
    }

    /// Runs Squall's own search, with `boost` times the usual effort.
    fn search(&mut self, formulas: &[TermId], boost: usize) -> Found {
        let has_budget = self.failed_searches < MAX_FAILED_SEARCHES
            && self.search_steps < boost * MAX_SEARCH_STEPS;
        let effort = if has_budget {
            boost * self.reference.effort()
        } else {
            0
        };
        let mut found = search::search_counting(
            &self.program,
            formulas,
            self.profile,
            effort,
            &mut self.search_steps,
        );
        if matches!(found, Found::Nothing) {
            found = self.search_with_macros(formulas, effort);
        }
        self.failed_searches += usize::from(matches!(found, Found::Nothing));
        found
    }

    fn has_hit_a_limit(&self) -> bool {
        self.verdict
            .checks
            .iter()
            .any(|check| check.answer == Answer::Limit)
    }
}

/// The model among the first events, as far as they belong to `call`.
fn model_of_call(events: &[Event], call: usize) -> Option<&Interpretation> {
    let mut replies = events.iter().take_while(|event| event.call == call);
    replies.find_map(|event| match &event.reply {
        Reply::Model(model) => Some(model),
        _ => None,
    })
}

/// Whether the call changes what later checks ask.
fn changes_state(call: &Call) -> bool {
    use Call::{Assert, Objective, Pop, Push, Reset, Soft};
    matches!(
        call,
        Assert { .. } | Push | Pop(_) | Reset | Objective { .. } | Soft { .. }
    )
}
