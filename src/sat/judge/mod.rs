//! Judges a SAT solver's transcript.
//!
//! Squall's own code proves each answer: `sat` by its model, and `unsat` by its LRAT or DRAT proof. Where the solver gave
//! neither, the reference solver searches for a model or a proof, which is checked in the same way.

mod drat;
mod model;
mod proof;
mod question;
mod replies;
#[cfg(all(test, feature = "cadical"))]
mod tests;

pub use replies::protocol_failure;

use super::{Ended, Event, Program, Reply, Sat, State, Verb};
use crate::base::{Cause, Check, Claim, Evidence, Failure, Kind, Reference, Verdict};
use model::Model;
use question::{Question, ReferenceAnswer, solve};
use replies::{Outcome, check_replies};

/// A reply that the transcript alone neither proves nor refutes.
struct UnprovedReply {
    call: usize,
    /// The index in `Verdict::checks`, if the reply is the answer to a check.
    check: Option<usize>,
    /// What the reference is asked in order to decide it.
    question: Question,
    statement: Statement,
}

/// What the solver stated in an `UnprovedReply`.
enum Statement {
    Unsat {
        /// The check with all its assumptions, where `UnprovedReply::question` has only the failed ones.
        whole: Question,
        /// Whether the solver wrote a proof that should have shown it.
        proof_is_incomplete: bool,
    },
    Sat {
        /// What is wrong with the model, if the solver gave one.
        model_failure: Option<Failure>,
    },
    /// The question's `claimed_clauses` follow from the formula.
    Consequences(Claim),
}

pub fn judge(program: &Program, events: &[Event], reference: &mut dyn Reference<Sat>) -> Verdict {
    let mut verdict = Verdict::default();
    let mut failures = Vec::new();
    let mut unproved = Vec::new();
    check_replies(program, events, &mut |call, outcome| {
        let is_check = program.calls[call].verb == Verb::Solve;
        let check = verdict.checks.len().checked_sub(1).filter(|_| is_check);
        let mut postpone = |check, question, statement| {
            unproved.push(UnprovedReply {
                call,
                check,
                question,
                statement,
            });
        };
        match outcome {
            Outcome::Answered(answer) if is_check => verdict.checks.push(Check {
                answer,
                evidence: None,
            }),
            Outcome::Answered(_) => {}
            Outcome::SatProved(_) | Outcome::UnsatProved => mark_proved(&mut verdict, check),
            Outcome::OtherReplyProved => mark_proved(&mut verdict, None),
            Outcome::UnsatUnproved {
                whole,
                core,
                proof_is_incomplete,
            } => {
                let question = core.unwrap_or_else(|| whole.clone());
                postpone(
                    check,
                    question,
                    Statement::Unsat {
                        whole,
                        proof_is_incomplete,
                    },
                );
            }
            Outcome::SatUnproved {
                question,
                model_failure,
            } => {
                postpone(check, question, Statement::Sat { model_failure });
            }
            Outcome::ClaimUnproved(question, claim) => {
                postpone(None, question, Statement::Consequences(claim))
            }
            Outcome::ProofUnchecked(reason) => verdict.unchecked_proof = Some(reason),
            Outcome::Failed(failure) => failures.push(failure.at_call(call)),
        }
    });
    let questions = Vec::from_iter(unproved.iter().map(|reply| &reply.question));
    let answers = solve(program, &questions, reference);
    for (reply, answer) in unproved.into_iter().zip(answers) {
        let UnprovedReply { call, check, .. } = reply;
        let is_decided = !matches!(answer, ReferenceAnswer::Unknown);
        let failure = failure_of(program, reply, answer, reference);
        if is_decided || failure.is_some() {
            mark_proved(&mut verdict, check);
        }
        failures.extend(failure.map(|failure| failure.at_call(call)));
    }
    // An invalid proof is often the first sign of a wrong answer, and the wrong answer is the better report.
    let first = failures
        .into_iter()
        .min_by_key(|failure| (failure.kind == Kind::InvalidProof, failure.call));
    verdict.failure = first.map(|failure| with_context(failure, program, events));
    verdict
}

/// Records that a check was decided, or, without a check, that some other reply was.
fn mark_proved(verdict: &mut Verdict, check: Option<usize>) {
    match check {
        Some(index) => verdict.checks[index].evidence = Some(Evidence::Proved),
        None => verdict.others += 1,
    }
}

/// Adds to a failure's site the unusual call that came before it, so that the bugs of such calls are kept apart from
/// those of plain solving.
fn with_context(failure: Failure, program: &Program, events: &[Event]) -> Failure {
    if matches!(failure.cause, Cause::FlipKeepsValue { .. }) {
        return failure;
    }
    let call = failure.call.unwrap_or(0);
    let is_earlier_copy = |event: &Event| event.call < call && event.reply == Reply::Copied;
    let context = if events.iter().any(is_earlier_copy) {
        "in a copy"
    } else if program.calls[..=call]
        .iter()
        .any(|call| call.verb == Verb::Cubes)
    {
        "after `cubes`"
    } else if program.calls[call].verb == Verb::Flip && failure.kind == Kind::InvalidModel {
        "after `flip`"
    } else {
        return failure;
    };
    failure.qualified(context)
}

/// The program's planted model, if it satisfies the question.
fn planted_model(program: &Program, question: &Question) -> Option<Model> {
    let model = Model::new(&program.witness, program.max_variable()).ok()?;
    let state = State::after(&program.calls[..question.call]);
    let satisfies_clauses = state.clauses.iter().all(|clause| model.satisfies(clause));
    (satisfies_clauses && question.assumptions_hold_in(&model)).then_some(model)
}

/// A failure that `model` proves.
fn refuted_by(model: &Model, cause: Cause) -> Failure {
    Failure::of(cause, Evidence::Proved)
        .with_detail(format!("counterexample: {}", Ended(&model.lits())))
}

fn wrong_unsat(model: &Model) -> Failure {
    refuted_by(model, Cause::UnsatButFormulaHasModel).expecting("sat", "unsat")
}

/// Compares what the solver stated with the reference's answer to the reply's question.
fn failure_of(
    program: &Program,
    reply: UnprovedReply,
    answer: ReferenceAnswer,
    reference: &mut dyn Reference<Sat>,
) -> Option<Failure> {
    match (reply.statement, answer) {
        (Statement::Unsat { whole, .. }, ReferenceAnswer::Sat(model)) => {
            if whole.assumptions_hold_in(&model) {
                return Some(wrong_unsat(&model));
            }
            // The core is wrong. The answer is wrong too if the check has a model under all its assumptions.
            if let Some(ReferenceAnswer::Sat(model)) = solve(program, &[&whole], reference).pop() {
                return Some(wrong_unsat(&model));
            }
            let core = Ended(&reply.question.assumptions).to_string();
            Some(
                refuted_by(&model, Cause::FailedAssumptionsHaveModel)
                    .expecting("an unsatisfiable core", core),
            )
        }
        (
            Statement::Unsat {
                whole,
                proof_is_incomplete,
            },
            answer,
        ) => {
            if matches!(answer, ReferenceAnswer::Unknown)
                && let Some(model) = planted_model(program, &whole)
            {
                return Some(wrong_unsat(&model));
            }
            proof_is_incomplete.then(|| {
                Failure::of(Cause::ProofLacksRefutation, Evidence::Proved)
                    .expecting("a refutation", "none")
            })
        }
        (Statement::Sat { model_failure }, ReferenceAnswer::Unsat) => {
            let detail = model_failure
                .map(|failure| failure.detail)
                .unwrap_or_default();
            let failure = Failure::of(Cause::SatButFormulaIsRefuted, Evidence::Proved);
            Some(failure.expecting("unsat", "sat").with_detail(detail))
        }
        (Statement::Sat { model_failure }, _) => model_failure,
        (Statement::Consequences(claim), ReferenceAnswer::Sat(model)) => {
            let mut claimed = reply.question.claimed_clauses.into_iter();
            let clause = claimed.find(|clause| !model.satisfies(clause))?;
            let actual = Ended(&clause).to_string();
            let failure = refuted_by(&model, Cause::ClaimDoesNotFollow { claim, clause });
            Some(failure.expecting("a consequence of the formula", actual))
        }
        (Statement::Consequences(_), _) => None,
    }
}
