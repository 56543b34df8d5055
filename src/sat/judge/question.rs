//! Settles what a transcript leaves open. The reference does the search, but only its proofs and models count.

use super::model::Model;
use super::walk::{Finding, walk};
use crate::base::{Answer, Reference};
use crate::sat::{Call, Lit, Program, Sat, State, Verb, group};

/// How many times its work limit the reference gets for what the target, with other options, answered within it.
const PATIENCE: usize = 8;

/// Is there a model of the program's clauses before `call` that also meets all of this?
#[derive(Clone, Default)]
pub struct Question {
    pub call: usize,
    pub assumptions: Vec<Lit>,
    pub constraint: Option<Vec<Lit>>,
    /// Unless there are none, one of these clauses must be false.
    pub doubted: Vec<Vec<Lit>>,
}

pub enum Settled {
    Satisfiable(Model),
    Unsatisfiable,
    Open,
}

/// Answers questions, which are in the order of their calls.
pub fn settle(
    program: &Program,
    questions: &[&Question],
    reference: &mut dyn Reference<Sat>,
) -> Vec<Settled> {
    // Clauses only grow between two pops, so one incremental run serves all questions there.
    let unpopped = |one: &&Question, next: &&Question| {
        program.calls[one.call..next.call]
            .iter()
            .all(|c| c.verb != Verb::Pop)
    };
    let mut patiently = |questions| match ask(program, questions, 1, reference) {
        (_, true) => ask(program, questions, PATIENCE, reference).0,
        (settled, false) => settled,
    };
    questions
        .chunk_by(unpopped)
        .flat_map(&mut patiently)
        .collect()
}

/// Asks each question this many times, as each search goes on from the last. Also says whether one met a limit.
fn ask(
    program: &Program,
    questions: &[&Question],
    times: usize,
    reference: &mut dyn Reference<Sat>,
) -> (Vec<Settled>, bool) {
    let (mut settled, mut limited) = (
        Vec::from_iter(questions.iter().map(|_| Settled::Open)),
        false,
    );
    let Some(profile) = reference.profile() else {
        return (settled, limited);
    };
    let mut asked = Program::default();
    if profile.has(group::CALL, Verb::Trace.name()) {
        asked.calls.push(Call::new(Verb::Trace, &[0]));
    }
    let highest = program.max_variable();
    let (mut state, mut stepped, mut added, mut fresh) = (State::default(), 0, 0, highest);
    let mut solves = Vec::new();
    for question in questions {
        program.calls[stepped..question.call]
            .iter()
            .for_each(|call| state.step(call));
        asked.calls.extend(
            state.clauses[added..]
                .iter()
                .map(|clause| Call::add(clause)),
        );
        (stepped, added) = (question.call, state.clauses.len());
        let mut selector = || {
            fresh += 1;
            fresh
        };
        let mut falsified = Vec::new();
        for clause in &question.doubted {
            let chosen = if let [lit] = clause[..] {
                -lit
            } else {
                selector()
            };
            asked.calls.extend(
                clause
                    .iter()
                    .filter(|&&lit| lit != -chosen)
                    .map(|lit| Call::add(&[-chosen, -lit])),
            );
            falsified.push(chosen);
        }
        let mut assumptions = question.assumptions.clone();
        for clause in question
            .constraint
            .iter()
            .chain(Some(&falsified).filter(|lits| !lits.is_empty()))
        {
            let active = selector();
            asked
                .calls
                .push(Call::add(&[&clause[..], &[-active]].concat()));
            assumptions.push(active);
        }
        for _ in 0..times {
            asked.calls.extend(
                assumptions
                    .iter()
                    .map(|&lit| Call::new(Verb::Assume, &[lit])),
            );
            solves.push(asked.calls.len());
            asked.calls.push(Call::solve());
        }
    }
    let events = reference.ask(&asked);
    walk(&asked, &events, &mut |call, finding| {
        let Ok(at) = solves.binary_search(&call).map(|index| index / times) else {
            return;
        };
        match finding {
            Finding::Satisfied(lits) => {
                settled[at] = Model::new(lits, highest).map_or(Settled::Open, Settled::Satisfiable)
            }
            Finding::Refuted => settled[at] = Settled::Unsatisfiable,
            Finding::Answered(Answer::Limit) => limited = true,
            _ => {}
        }
    });
    (settled, limited)
}
