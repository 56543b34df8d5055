//! Asks the reference solver the questions that a transcript leaves open.
//!
//! The reference only does the search. An answer of its counts if its model or its proof passes Squall's checks.

use super::model::Model;
use super::replies::{Outcome, check_replies};
use crate::base::{Answer, Reference};
use crate::sat::{Call, Lit, Program, Sat, State, Verb};

/// How often the reference may go on with a question after it hit its work limit. The target answered the same
/// question within the limit, but with other options.
const ATTEMPTS_AFTER_LIMIT: usize = 8;

/// Asks for a model of the program's clauses before `call` that also satisfies the other fields.
#[derive(Clone, Default)]
pub struct Question {
    pub call: usize,
    pub assumptions: Vec<Lit>,
    pub constraint: Option<Vec<Lit>>,
    /// Clauses that the solver said follow from the formula. If there are any, the model must falsify one.
    pub claimed_clauses: Vec<Vec<Lit>>,
}

impl Question {
    /// Whether `model` satisfies the assumptions and the constraint.
    pub fn assumptions_hold_in(&self, model: &Model) -> bool {
        let mut clauses = self.assumptions.chunks(1).chain(self.constraint.as_deref());
        clauses.all(|clause| model.satisfies(clause))
    }
}

/// The reference's answer to a question, as far as Squall's own checks prove it.
pub enum ReferenceAnswer {
    Sat(Model),
    Unsat,
    Unknown,
}

/// Solves questions, which must be in the order of their calls.
pub fn solve(
    program: &Program,
    questions: &[&Question],
    reference: &mut dyn Reference<Sat>,
) -> Vec<ReferenceAnswer> {
    // Between two pops the clauses only grow, so one incremental run serves all questions there.
    let no_pop_between = |first: &&Question, second: &&Question| {
        program.calls[first.call..second.call]
            .iter()
            .all(|call| call.verb != Verb::Pop)
    };
    let mut answers = Vec::new();
    for batch in questions.chunk_by(no_pop_between) {
        let mut run = run_reference(program, batch, 1, reference);
        if run.hit_limit {
            run = run_reference(program, batch, ATTEMPTS_AFTER_LIMIT, reference);
        }
        answers.append(&mut run.answers);
    }
    answers
}

struct ReferenceRun {
    /// One for each question.
    answers: Vec<ReferenceAnswer>,
    hit_limit: bool,
}

/// Asks each question `attempts` times in a row. Each search keeps what the one before it learned.
fn run_reference(
    program: &Program,
    questions: &[&Question],
    attempts: usize,
    reference: &mut dyn Reference<Sat>,
) -> ReferenceRun {
    let mut run = ReferenceRun {
        answers: Vec::from_iter(questions.iter().map(|_| ReferenceAnswer::Unknown)),
        hit_limit: false,
    };
    let Some(profile) = reference.profile() else {
        return run;
    };
    let max_variable = program.max_variable();
    let mut query = Query {
        program: Program::default(),
        max_variable,
        checks: Vec::new(),
    };
    if profile.supports(Verb::Trace) {
        query.program.calls.push(Call::new(Verb::Trace, &[0]));
    }
    let mut state = State::default();
    let mut next_call = 0;
    for question in questions {
        let clause_count = state.clauses.len();
        for call in &program.calls[next_call..question.call] {
            state.step(call);
        }
        next_call = question.call;
        for clause in &state.clauses[clause_count..] {
            query.add(clause);
        }
        query.ask(question, attempts);
    }
    let events = reference.ask(&query.program);
    check_replies(&query.program, &events, &mut |call, outcome| {
        let Ok(check) = query.checks.binary_search(&call) else {
            return;
        };
        let answer = &mut run.answers[check / attempts];
        match outcome {
            Outcome::SatProved(lits) => {
                *answer = Model::new(lits, max_variable)
                    .map_or(ReferenceAnswer::Unknown, ReferenceAnswer::Sat)
            }
            Outcome::UnsatProved => *answer = ReferenceAnswer::Unsat,
            Outcome::Answered(Answer::Limit) => run.hit_limit = true,
            _ => {}
        }
    });
    run
}

/// The program for the reference, while it is being built.
struct Query {
    program: Program,
    /// The highest variable so far, selectors included.
    max_variable: Lit,
    /// The indices of the `solve` calls.
    checks: Vec<usize>,
}

impl Query {
    fn add(&mut self, clause: &[Lit]) {
        self.program.calls.push(Call::add(clause));
    }

    fn new_selector(&mut self) -> Lit {
        self.max_variable += 1;
        self.max_variable
    }

    /// A literal that makes `clause` false if it is true.
    fn falsifier(&mut self, clause: &[Lit]) -> Lit {
        if let [lit] = clause {
            return -lit;
        }
        let selector = self.new_selector();
        for lit in clause {
            self.add(&[-selector, -lit]);
        }
        selector
    }

    fn ask(&mut self, question: &Question, attempts: usize) {
        let falsifiers = Vec::from_iter(
            question
                .claimed_clauses
                .iter()
                .map(|clause| self.falsifier(clause)),
        );
        let some_claim_is_false = Some(&falsifiers).filter(|lits| !lits.is_empty());
        // These clauses hold for this question only, so an assumed selector switches each on.
        let mut assumptions = question.assumptions.clone();
        for clause in question.constraint.iter().chain(some_claim_is_false) {
            let selector = self.new_selector();
            self.add(&[&clause[..], &[-selector]].concat());
            assumptions.push(selector);
        }
        for _ in 0..attempts {
            let calls = &mut self.program.calls;
            calls.extend(
                assumptions
                    .iter()
                    .map(|&lit| Call::new(Verb::Assume, &[lit])),
            );
            self.checks.push(calls.len());
            calls.push(Call::solve());
        }
    }
}
