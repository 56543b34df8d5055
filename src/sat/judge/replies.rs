//! Goes through a transcript once, and checks all that needs no search: models, proofs and the form of cores.

use super::drat::{self, Conclusion};
use super::model::Model;
use super::proof::{Checker, InvalidStep};
use super::question::Question;
use crate::base::{Answer, Cause, Claim, Evidence, Failure};
use crate::sat::{Ended, Event, Lit, Program, Reply, State, Verb};

/// What checking one reply showed.
pub enum Outcome<'a> {
    /// The solver gave this answer. Another outcome follows for `sat`, `unsat` and `unknown`.
    Answered(Answer),
    /// This model proves the answer `sat`.
    SatProved(&'a [Lit]),
    UnsatProved,
    /// A reply other than an answer is proved, such as a learned clause.
    OtherReplyProved,
    /// The answer is `unsat`, and there is no proof that shows it.
    UnsatUnproved {
        /// The check with all its assumptions.
        whole: Question,
        /// The check with only the failed assumptions, if the solver named them.
        core: Option<Question>,
        /// Whether the solver wrote a proof that should have shown the answer.
        proof_is_incomplete: bool,
    },
    /// The answer is `sat`, with no model or with an invalid one.
    SatUnproved {
        question: Question,
        model_failure: Option<Failure>,
    },
    /// The solver said that the question's `claimed_clauses` follow from the formula, and no proof shows it.
    ClaimUnproved(Question, Claim),
    /// A proof was not checked to its end, for this reason.
    ProofUnchecked(&'static str),
    Failed(Failure),
}

struct ReplyChecker<'a, 'r> {
    program: &'a Program,
    max_variable: Lit,
    /// The index of the call whose replies are being checked.
    call: usize,
    /// The clauses and assumptions before that call.
    state: State<'a>,
    proof: Option<Checker>,
    /// Set once the proof cannot go on: after an invalid step, or after a copy took the solver's place.
    proof_has_ended: bool,
    last_answer: Option<Answer>,
    last_model: Option<Model>,
    report: &'r mut dyn FnMut(usize, Outcome),
}

/// Passes each outcome to `report`, with the index of its call.
pub fn check_replies(program: &Program, events: &[Event], report: &mut dyn FnMut(usize, Outcome)) {
    let mut checker = ReplyChecker {
        program,
        max_variable: program.max_variable(),
        call: 0,
        state: State::default(),
        proof: None,
        proof_has_ended: false,
        last_answer: None,
        last_model: None,
        report,
    };
    for (index, event) in events.iter().enumerate() {
        if !(checker.call..program.calls.len()).contains(&event.call) {
            return;
        }
        for call in &program.calls[checker.call..event.call] {
            checker.state.step(call);
        }
        checker.call = event.call;
        checker.check(&event.reply, Event::next_reply(events, index));
        if matches!(event.reply, Reply::Error(_)) {
            return;
        }
    }
}

/// The failure that a reply is in itself, whatever the formula: a refused call or a broken promise.
pub fn protocol_failure(reply: &Reply) -> Option<Failure> {
    let observed = |cause| Failure::of(cause, Evidence::Observed);
    match reply {
        Reply::Broken(promise) => Some(observed(Cause::BrokenPromise {
            promise: promise.clone(),
        })),
        Reply::BrokenPropagatorPromise(promise) => Some(observed(Cause::BrokenPropagatorPromise {
            promise: promise.clone(),
        })),
        Reply::Error(message) => Some(
            observed(Cause::LegalCallRefused)
                .expecting("", message)
                .with_detail(message),
        ),
        _ => None,
    }
}

impl ReplyChecker<'_, '_> {
    fn report(&mut self, outcome: Outcome) {
        (self.report)(self.call, outcome);
    }

    fn verb(&self) -> Verb {
        self.program.calls[self.call].verb
    }

    /// The question that the current call put to the solver.
    fn question(&self) -> Question {
        Question {
            call: self.call,
            assumptions: self.state.assumptions.clone(),
            constraint: self.state.constraint.map(<[Lit]>::to_vec),
            claimed_clauses: Vec::new(),
        }
    }

    /// `next` is the reply after this one, if it belongs to the same call.
    fn check(&mut self, reply: &Reply, next: Option<&Reply>) {
        match reply {
            Reply::Answer(answer) => {
                self.last_answer = Some(*answer);
                self.report(Outcome::Answered(*answer));
                match answer {
                    Answer::Sat => self.check_sat(next),
                    Answer::Unsat => self.check_unsat(next),
                    Answer::Unknown => {
                        let failure = Failure::of(Cause::UnknownWithoutLimit, Evidence::Observed);
                        self.report(Outcome::Failed(failure));
                    }
                    Answer::Limit => {}
                }
            }
            Reply::Model(lits) if self.verb() == Verb::Flip => self.check_flip(lits),
            Reply::Proof(words) if !self.proof_has_ended => self.check_proof(words),
            // The proof of an `unsat` was checked with that answer.
            Reply::Drat(proof) if self.last_answer != Some(Answer::Unsat) => {
                self.check_drat(proof);
            }
            Reply::DratTooLong => self.report(Outcome::ProofUnchecked(
                "the solver's proof is too long to be checked",
            )),
            Reply::Fixed(lits) => self.check_claim(Claim::Fixed, lits.chunks(1)),
            Reply::Implied(lits) => self.check_claim(Claim::Implied, lits.chunks(1)),
            Reply::Learned(lits) => {
                let clauses = lits
                    .split_inclusive(|&lit| lit == 0)
                    .filter_map(|clause| clause.strip_suffix(&[0]));
                self.check_claim(Claim::Learned, clauses);
            }
            Reply::Copied => self.end_proof(),
            _ => {
                if let Some(failure) = protocol_failure(reply) {
                    self.report(Outcome::Failed(failure));
                }
            }
        }
    }

    fn end_proof(&mut self) {
        self.proof = None;
        self.proof_has_ended = true;
    }

    fn check_proof(&mut self, words: &[i32]) {
        // The steps may already use the clause that the current call adds.
        let call = &self.program.calls[self.call];
        let clause_count = self.state.clauses.len();
        if call.verb.adds_clause() {
            self.state.clauses.push(&call.args);
        }
        let proof = self
            .proof
            .get_or_insert_with(|| Checker::new(self.max_variable));
        let checked = proof.feed(words, &self.state.clauses);
        self.state.clauses.truncate(clause_count);
        if let Err(invalid) = checked {
            self.end_proof();
            self.report_invalid(invalid);
        }
    }

    /// Gives `None` for a proof with an invalid step, which it reports.
    fn check_drat(&mut self, proof: &[u8]) -> Option<Conclusion> {
        let checked = drat::check(self.state.all_clauses(), proof);
        let conclusion = checked.map_err(|invalid| self.report_invalid(invalid)).ok();
        if conclusion == Some(Conclusion::TooHard) {
            self.report(Outcome::ProofUnchecked(
                "the solver's proof is too hard to be checked",
            ));
        }
        conclusion
    }

    fn report_invalid(&mut self, invalid: InvalidStep) {
        let cause = Cause::InvalidProofStep {
            rule: invalid.rule.into(),
        };
        let failure = Failure::of(cause, Evidence::Proved).with_detail(invalid.step);
        self.report(Outcome::Failed(failure));
    }

    /// Tests a model against the clauses, the assumptions and the constraint, and keeps it as the last model.
    fn model_failure(&mut self, lits: &[Lit]) -> Option<Failure> {
        let failure = |cause, clause: &[Lit]| {
            let clause = Ended(clause);
            Failure::of(cause, Evidence::Proved)
                .expecting("a model", format!("one that does not satisfy {clause}"))
                .with_detail(format!("not satisfied: {clause}\nmodel: {}", Ended(lits)))
        };
        let model = match Model::new(lits, self.max_variable) {
            Ok(model) => self.last_model.insert(model),
            Err(lit) => return Some(failure(Cause::ModelHasBothValues, &[lit])),
        };
        let is_unsatisfied = |clause: &&[Lit]| !model.satisfies(clause);
        if let Some(clause) = self.state.clauses.iter().copied().find(is_unsatisfied) {
            return Some(failure(Cause::ModelFalsifiesClause, clause));
        }
        if let Some(assumption) = self.state.assumptions.chunks(1).find(is_unsatisfied) {
            return Some(failure(Cause::ModelFalsifiesAssumption, assumption));
        }
        let constraint = self.state.constraint.filter(is_unsatisfied)?;
        Some(failure(Cause::ModelFalsifiesConstraint, constraint))
    }

    fn check_sat(&mut self, next: Option<&Reply>) {
        let mut model_failure = None;
        if let Some(Reply::Model(lits)) = next {
            model_failure = self.model_failure(lits);
            if model_failure.is_none() {
                return self.report(Outcome::SatProved(lits));
            }
        }
        self.report(Outcome::SatUnproved {
            question: self.question(),
            model_failure,
        });
    }

    /// `lits` is the model after a `flip` that the solver said had succeeded.
    fn check_flip(&mut self, lits: &[Lit]) {
        let lit = self.program.calls[self.call].arg();
        let value = |checker: &Self| {
            checker
                .last_model
                .as_ref()
                .map_or(0, |model| model.value(lit))
        };
        let before = value(self);
        let outcome = match self.model_failure(lits) {
            Some(failure) => Outcome::Failed(failure),
            None if before != 0 && before == value(self) => {
                let lit = lit * Lit::from(before);
                let failure = Failure::of(Cause::FlipKeepsValue { lit }, Evidence::Observed);
                Outcome::Failed(failure.expecting((-lit).to_string(), lit.to_string()))
            }
            None => Outcome::OtherReplyProved,
        };
        self.report(outcome);
    }

    fn check_unsat(&mut self, next: Option<&Reply>) {
        let whole = self.question();
        if let Some(Reply::Drat(proof)) = next {
            let outcome = match self.check_drat(proof) {
                Some(Conclusion::Refuted) => Outcome::UnsatProved,
                conclusion => Outcome::UnsatUnproved {
                    whole,
                    core: None,
                    proof_is_incomplete: conclusion == Some(Conclusion::NotRefuted),
                },
            };
            return self.report(outcome);
        }
        let mut core = None;
        if let Some(Reply::Failed {
            assumptions,
            constraint,
        }) = next
        {
            if let Some(lit) = assumptions
                .iter()
                .find(|lit| !whole.assumptions.contains(lit))
            {
                let failure = Failure::of(Cause::FailedLiteralNotAssumed, Evidence::Proved);
                return self.report(Outcome::Failed(
                    failure.with_detail(format!("literal {lit}")),
                ));
            }
            core = Some(Question {
                assumptions: assumptions.clone(),
                constraint: whole.constraint.clone().filter(|_| *constraint),
                ..whole.clone()
            });
        }
        let is_refuted = |question: &Question| {
            let constraint = question.constraint.as_deref();
            self.proof
                .as_ref()
                .is_some_and(|proof| proof.refutes(&question.assumptions, constraint))
        };
        if is_refuted(core.as_ref().unwrap_or(&whole)) {
            self.report(Outcome::UnsatProved);
        } else {
            // A solver concludes no proof when it splits the formula into cubes.
            let proof_is_incomplete =
                self.proof.is_some() && self.verb() != Verb::Cubes && !is_refuted(&whole);
            self.report(Outcome::UnsatUnproved {
                whole,
                core,
                proof_is_incomplete,
            });
        }
        if let Some(proof) = &mut self.proof {
            proof.forget_conclusions();
        }
    }

    fn check_claim<'c>(&mut self, claim: Claim, clauses: impl Iterator<Item = &'c [Lit]>) {
        // The replies at the end of a program may belong to an `add`, whose clause the solver has then seen.
        let mut question = Question {
            call: self.call + usize::from(self.verb().adds_clause()),
            ..Question::default()
        };
        if claim == Claim::Implied {
            question.assumptions = self.state.assumptions.clone();
        }
        // What a solver says about the variables that it introduced follows from its definitions, not from the program.
        let max_variable = self.max_variable as u32;
        for clause in
            clauses.filter(|clause| clause.iter().all(|lit| lit.unsigned_abs() <= max_variable))
        {
            let is_assumed = clause.iter().any(|lit| question.assumptions.contains(lit));
            if is_assumed
                || self
                    .proof
                    .as_mut()
                    .is_some_and(|proof| proof.implies(clause))
            {
                self.report(Outcome::OtherReplyProved);
            } else {
                question.claimed_clauses.push(clause.to_vec());
            }
        }
        if !question.claimed_clauses.is_empty() {
            self.report(Outcome::ClaimUnproved(question, claim));
        }
    }
}
