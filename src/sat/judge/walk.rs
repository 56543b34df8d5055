//! One pass over a transcript, which checks all that needs no search.

use super::model::Model;
use super::proof::Checker;
use super::question::Question;
use crate::base::{Answer, Evidence, Failure, Kind};
use crate::sat::{Ended, Event, Lit, Program, Reply, State, Verb};

pub const UNFLIPPED: &str = "a flipped literal keeps its value";

pub enum Finding<'a> {
    /// Comes before what else is found about the answer.
    Answered(Answer),
    /// The answer `sat` is proved by this model.
    Satisfied(&'a [Lit]),
    /// The answer `unsat` is proved.
    Refuted,
    /// Another reply is proved.
    Confirmed,
    /// The answer is `unsat`, for the reason in `core` if one was given, and the proof, if any, does not show it.
    Unrefuted {
        whole: Question,
        core: Option<Question>,
        traced: bool,
    },
    /// The answer is `sat`, with no model or with one that has this fault.
    Unsatisfied(Question, Option<Failure>),
    /// The question's doubted clauses were said to be implied, by a reply with this name.
    Claimed(Question, &'static str),
    Failed(Failure),
}

struct Walk<'a, 'f> {
    program: &'a Program,
    highest: Lit,
    /// The state before `call`.
    state: State<'a>,
    call: usize,
    checker: Option<Checker>,
    /// Whether a proof can no longer be expected.
    untraceable: bool,
    last_model: Option<Model>,
    found: &'f mut dyn FnMut(usize, Finding),
}

/// Tells `found` of each finding, with its call.
pub fn walk(program: &Program, events: &[Event], found: &mut dyn FnMut(usize, Finding)) {
    let (highest, state) = (program.max_variable(), State::default());
    let mut walk = Walk {
        program,
        highest,
        state,
        call: 0,
        checker: None,
        untraceable: false,
        last_model: None,
        found,
    };
    for (index, event) in events.iter().enumerate() {
        let Some(skipped) = program
            .calls
            .get(walk.call..event.call)
            .filter(|_| event.call < program.calls.len())
        else {
            return;
        };
        skipped.iter().for_each(|call| walk.state.step(call));
        walk.call = event.call;
        let next = events
            .get(index + 1)
            .filter(|next| next.call == event.call)
            .map(|next| &next.reply);
        walk.reply(&event.reply, next);
        if matches!(event.reply, Reply::Error(_)) {
            return;
        }
    }
}

/// The failure that a reply is in itself, whatever was asked.
pub fn breach(reply: &Reply) -> Option<Failure> {
    match reply {
        Reply::Broken(promise) => Some(Failure::new(Kind::WrongValue, Evidence::Observed, promise)),
        Reply::Error(message) => {
            let failure = Failure::new(
                Kind::UnexpectedError,
                Evidence::Observed,
                "a legal call is refused",
            );
            Some(Failure {
                actual: message.clone(),
                detail: message.clone(),
                ..failure
            })
        }
        _ => None,
    }
}

fn proved(kind: Kind, site: &str, detail: String) -> Failure {
    Failure {
        detail,
        ..Failure::new(kind, Evidence::Proved, site)
    }
}

impl Walk<'_, '_> {
    fn tell(&mut self, finding: Finding) {
        (self.found)(self.call, finding);
    }

    fn question(&self) -> Question {
        let (assumptions, constraint) = (
            self.state.assumptions.clone(),
            self.state.constraint.map(<[Lit]>::to_vec),
        );
        Question {
            call: self.call,
            assumptions,
            constraint,
            doubted: Vec::new(),
        }
    }

    /// The index after the last clause that the solver has seen: replies that end a program may follow an `add`.
    fn through(&self) -> usize {
        self.call + usize::from(self.program.calls[self.call].verb.adds_clause())
    }

    fn reply(&mut self, reply: &Reply, next: Option<&Reply>) {
        match reply {
            Reply::Answer(answer) => {
                self.tell(Finding::Answered(*answer));
                match answer {
                    Answer::Sat => self.sat(next),
                    Answer::Unsat => self.unsat(next),
                    Answer::Unknown => {
                        let site = "no answer, though no limit was hit";
                        self.tell(Finding::Failed(Failure::new(
                            Kind::Incomplete,
                            Evidence::Observed,
                            site,
                        )));
                    }
                    Answer::Limit => {}
                }
            }
            Reply::Model(lits) if self.program.calls[self.call].verb == Verb::Flip => {
                self.flipped(lits)
            }
            Reply::Proof(words) if !self.untraceable => self.proof(words),
            Reply::Fixed(lits) => self.claim("a fixed literal", lits.chunks(1), false),
            Reply::Implied(lits) => self.claim("an implied literal", lits.chunks(1), true),
            Reply::Learned(lits) => {
                let clauses = lits
                    .split_inclusive(|&lit| lit == 0)
                    .filter_map(|clause| clause.strip_suffix(&[0]));
                self.claim("a learned or listed clause", clauses, false);
            }
            Reply::Copied => (self.checker, self.untraceable) = (None, true),
            _ => {
                if let Some(failure) = breach(reply) {
                    self.tell(Finding::Failed(failure));
                }
            }
        }
    }

    fn proof(&mut self, words: &[i32]) {
        let (call, known) = (&self.program.calls[self.call], self.state.clauses.len());
        if call.verb.adds_clause() {
            self.state.clauses.push(&call.args);
        }
        let checked = self
            .checker
            .get_or_insert_with(|| Checker::new(self.highest))
            .feed(words, &self.state.clauses);
        self.state.clauses.truncate(known);
        if let Err(flaw) = checked {
            (self.checker, self.untraceable) = (None, true);
            self.tell(Finding::Failed(proved(
                Kind::InvalidProof,
                flaw.rule,
                format!("LRAT step: {}", flaw.step),
            )));
        }
    }

    /// Tests a model against the clauses, the assumptions and the constraint, and keeps it.
    fn fault_of(&mut self, lits: &[Lit]) -> Option<Failure> {
        let fault = |site, what: &[Lit]| {
            let failure = proved(
                Kind::InvalidModel,
                site,
                format!("not satisfied: {}\nmodel: {}", Ended(what), Ended(lits)),
            );
            Failure {
                expected: "a model".into(),
                actual: format!("one that does not satisfy {}", Ended(what)),
                ..failure
            }
        };
        let model = match Model::new(lits, self.highest) {
            Ok(model) => self.last_model.insert(model),
            Err(lit) => return Some(fault("the model gives a variable both values", &[lit])),
        };
        let clauses = self
            .state
            .clauses
            .iter()
            .map(|&clause| ("the model falsifies a clause", clause));
        let assumptions = self
            .state
            .assumptions
            .chunks(1)
            .map(|lit| ("the model falsifies an assumption", lit));
        let constraint = self
            .state
            .constraint
            .map(|clause| ("the model falsifies the constraint", clause));
        let mut wanted = clauses.chain(assumptions).chain(constraint);
        wanted
            .find(|(_, clause)| !model.satisfies(clause))
            .map(|(site, clause)| fault(site, clause))
    }

    fn sat(&mut self, next: Option<&Reply>) {
        let Some(Reply::Model(lits)) = next else {
            return self.tell(Finding::Unsatisfied(self.question(), None));
        };
        match self.fault_of(lits) {
            None => self.tell(Finding::Satisfied(lits)),
            fault => self.tell(Finding::Unsatisfied(self.question(), fault)),
        }
    }

    fn flipped(&mut self, lits: &[Lit]) {
        let lit = self.program.calls[self.call].arg();
        let value = |walk: &Self| walk.last_model.as_ref().map_or(0, |model| model.value(lit));
        let before = value(self);
        let finding = match self.fault_of(lits) {
            Some(fault) => Finding::Failed(fault),
            None if before != 0 && before == value(self) => {
                let kept = lit * Lit::from(before);
                let failure = Failure::new(Kind::WrongValue, Evidence::Observed, UNFLIPPED);
                Finding::Failed(Failure {
                    expected: (-kept).to_string(),
                    actual: kept.to_string(),
                    ..failure
                })
            }
            None => Finding::Confirmed,
        };
        self.tell(finding);
    }

    fn unsat(&mut self, next: Option<&Reply>) {
        let (whole, mut core) = (self.question(), None);
        if let Some(Reply::Failed {
            assumptions,
            constraint,
        }) = next
        {
            if let Some(stray) = assumptions
                .iter()
                .find(|lit| !whole.assumptions.contains(lit))
            {
                let site = "a failed literal was not assumed";
                return self.tell(Finding::Failed(proved(
                    Kind::InvalidCore,
                    site,
                    format!("literal {stray}"),
                )));
            }
            let constraint = whole.constraint.clone().filter(|_| *constraint);
            core = Some(Question {
                assumptions: assumptions.clone(),
                constraint,
                ..whole.clone()
            });
        }
        let shown = |question: &Question| {
            let refutes = |checker: &Checker| {
                checker.refutes(&question.assumptions, question.constraint.as_deref())
            };
            self.checker.as_ref().is_some_and(refutes)
        };
        if shown(core.as_ref().unwrap_or(&whole)) {
            self.tell(Finding::Refuted);
        } else {
            // Cubes come with no conclusion.
            let concludes = self.program.calls[self.call].verb != Verb::Cubes;
            let traced = self.checker.is_some() && concludes && !shown(&whole);
            self.tell(Finding::Unrefuted {
                whole,
                core,
                traced,
            });
        }
        self.checker
            .iter_mut()
            .for_each(Checker::forget_conclusions);
    }

    fn claim<'c>(
        &mut self,
        name: &'static str,
        clauses: impl Iterator<Item = &'c [Lit]>,
        assumed: bool,
    ) {
        let mut question = Question {
            call: self.through(),
            ..Question::default()
        };
        if assumed {
            question.assumptions = self.state.assumptions.clone();
        }
        // What a solver says about its own variables follows from its own definitions, not from the program.
        let highest = self.highest as u32;
        for clause in
            clauses.filter(|clause| clause.iter().all(|lit| lit.unsigned_abs() <= highest))
        {
            let given = clause.iter().any(|lit| question.assumptions.contains(lit));
            if given
                || self
                    .checker
                    .as_mut()
                    .is_some_and(|checker| checker.implies(clause))
            {
                self.tell(Finding::Confirmed);
            } else {
                question.doubted.push(clause.to_vec());
            }
        }
        if !question.doubted.is_empty() {
            self.tell(Finding::Claimed(question, name));
        }
    }
}
