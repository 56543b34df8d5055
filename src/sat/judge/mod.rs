//! Proves each answer with our own code: `sat` by its model, `unsat` by its LRAT proof. Where the solver wrote no
//! proof, the reference searches for a proof or a model, which is checked in the same way.

mod model;
mod proof;
mod question;
#[cfg(all(test, feature = "cadical"))]
mod tests;
mod walk;

pub use walk::breach;

use super::{Ended, Event, Program, Sat, State, Verb};
use crate::base::{Check, Evidence, Failure, Kind, Reference, Verdict};
use model::Model;
use question::{Question, Settled, settle};
use walk::{Finding, walk};

/// What a question is asked for.
enum Doubt {
    Unsat { whole: Question, traced: bool },
    Sat(Option<Failure>),
    Claim(&'static str),
}

struct Open {
    call: usize,
    /// The index of the check that the question decides.
    check: Option<usize>,
    question: Question,
    doubt: Doubt,
}

pub fn judge(program: &Program, events: &[Event], reference: &mut dyn Reference<Sat>) -> Verdict {
    let (mut verdict, mut failures, mut open) = (Verdict::default(), Vec::new(), Vec::new());
    walk(program, events, &mut |call, finding| {
        let is_check = program.calls[call].verb == Verb::Solve;
        let check = verdict.checks.len().checked_sub(1).filter(|_| is_check);
        match finding {
            Finding::Answered(answer) if is_check => verdict.checks.push(Check {
                answer,
                evidence: None,
            }),
            Finding::Answered(_) => {}
            Finding::Satisfied(_) | Finding::Refuted => count(&mut verdict, check),
            Finding::Confirmed => count(&mut verdict, None),
            Finding::Unrefuted {
                whole,
                core,
                traced,
            } => {
                let question = core.unwrap_or_else(|| whole.clone());
                open.push(Open {
                    call,
                    check,
                    question,
                    doubt: Doubt::Unsat { whole, traced },
                });
            }
            Finding::Unsatisfied(question, fault) => open.push(Open {
                call,
                check,
                question,
                doubt: Doubt::Sat(fault),
            }),
            Finding::Claimed(question, name) => open.push(Open {
                call,
                check: None,
                question,
                doubt: Doubt::Claim(name),
            }),
            Finding::Failed(failure) => failures.push(Failure {
                call: Some(call),
                ..failure
            }),
        }
    });
    let answers = settle(
        program,
        &Vec::from_iter(open.iter().map(|open| &open.question)),
        reference,
    );
    for (open, settled) in open.into_iter().zip(answers) {
        let (call, check) = (open.call, open.check);
        let decided = !matches!(settled, Settled::Open);
        let failure = conclude(program, open, settled, reference);
        if decided || failure.is_some() {
            count(&mut verdict, check);
        }
        failures.extend(failure.map(|failure| Failure {
            call: Some(call),
            ..failure
        }));
    }
    // A flawed proof is often the first sign of a wrong answer, which says more.
    let first = failures
        .into_iter()
        .min_by_key(|failure| (failure.kind == Kind::InvalidProof, failure.call));
    verdict.failure = first.map(|failure| situate(failure, program, events));
    verdict
}

fn count(verdict: &mut Verdict, check: Option<usize>) {
    match check {
        Some(index) => verdict.checks[index].evidence = Some(Evidence::Proved),
        None => verdict.others += 1,
    }
}

/// Names the unusual calls that a failure shows in, so that their bugs are not taken for those of plain solving.
fn situate(mut failure: Failure, program: &Program, events: &[Event]) -> Failure {
    let call = failure.call.unwrap_or(0);
    if failure.site == walk::UNFLIPPED {
        return failure;
    }
    let copied = events
        .iter()
        .any(|event| event.call < call && event.reply == super::Reply::Copied);
    let split = program.calls[..=call]
        .iter()
        .any(|call| call.verb == Verb::Cubes);
    let flipped = program.calls[call].verb == Verb::Flip && failure.kind == Kind::InvalidModel;
    let places = [
        (copied, " in a copy"),
        (split, " after `cubes`"),
        (flipped, " after `flip`"),
    ];
    failure.site += places
        .iter()
        .find(|place| place.0)
        .map_or("", |place| place.1);
    Failure {
        title: failure.site.clone(),
        ..failure
    }
}

fn meets(model: &Model, question: &Question) -> bool {
    question
        .assumptions
        .chunks(1)
        .chain(question.constraint.as_deref())
        .all(|clause| model.satisfies(clause))
}

/// The planted model, if it answers the question.
fn planted(program: &Program, question: &Question) -> Option<Model> {
    let model = Model::new(&program.witness, program.max_variable()).ok()?;
    let mut state = State::default();
    program.calls[..question.call]
        .iter()
        .for_each(|call| state.step(call));
    (meets(&model, question) && state.clauses.iter().all(|clause| model.satisfies(clause)))
        .then_some(model)
}

fn conclude(
    program: &Program,
    open: Open,
    settled: Settled,
    reference: &mut dyn Reference<Sat>,
) -> Option<Failure> {
    let failure = |kind, site: &str, expected: &str, actual: String, model: Option<&Model>| {
        let detail = model
            .map(|model| format!("counterexample: {}", Ended(&model.lits())))
            .unwrap_or_default();
        Failure {
            expected: expected.into(),
            actual,
            detail,
            ..Failure::new(kind, Evidence::Proved, site)
        }
    };
    let wrong_unsat = |model: &Model| {
        failure(
            Kind::WrongUnsat,
            "unsat, but the formula has a model",
            "sat",
            "unsat".into(),
            Some(model),
        )
    };
    match (open.doubt, settled) {
        (Doubt::Unsat { whole, .. }, Settled::Satisfiable(model)) if meets(&model, &whole) => {
            Some(wrong_unsat(&model))
        }
        (Doubt::Unsat { whole, .. }, Settled::Satisfiable(model)) => {
            match settle(program, &[&whole], reference).pop() {
                Some(Settled::Satisfiable(model)) => Some(wrong_unsat(&model)),
                _ => {
                    let (site, actual) = (
                        "the failed assumptions have a model",
                        Ended(&open.question.assumptions),
                    );
                    Some(failure(
                        Kind::InvalidCore,
                        site,
                        "an unsatisfiable core",
                        actual.to_string(),
                        Some(&model),
                    ))
                }
            }
        }
        (Doubt::Unsat { whole, traced }, settled) => {
            let model = matches!(settled, Settled::Open)
                .then(|| planted(program, &whole))
                .flatten();
            let site = "unsat, but the proof does not end in a refutation";
            let unfinished = traced.then(|| {
                failure(
                    Kind::InvalidProof,
                    site,
                    "a refutation",
                    "none".into(),
                    None,
                )
            });
            model.map(|model| wrong_unsat(&model)).or(unfinished)
        }
        (Doubt::Sat(fault), Settled::Unsatisfiable) => {
            let wrong = failure(
                Kind::WrongSat,
                "sat, but the formula has a refutation",
                "unsat",
                "sat".into(),
                None,
            );
            Some(Failure {
                detail: fault.map(|fault| fault.detail).unwrap_or_default(),
                ..wrong
            })
        }
        (Doubt::Sat(fault), _) => fault,
        (Doubt::Claim(name), Settled::Satisfiable(model)) => {
            let claim = open
                .question
                .doubted
                .iter()
                .find(|clause| !model.satisfies(clause))?;
            let (site, expected) = (
                format!("{name} does not follow"),
                "a consequence of the formula",
            );
            Some(failure(
                Kind::WrongValue,
                &site,
                expected,
                Ended(claim).to_string(),
                Some(&model),
            ))
        }
        (Doubt::Claim(_), _) => None,
    }
}
