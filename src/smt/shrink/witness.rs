//! Keeps a wrong `unsat` proved by its own witness, and makes that witness small.

use super::edit::small_value;
use super::terms::smaller;
use crate::base::{Failure, Gate, Kind, Profile, Reference, shorter};
use crate::smt::eval::Evaluator;
use crate::smt::judge::{Found, search};
use crate::smt::{
    Call, Interpretation, Program, Reply, Setup, Smt, Table, TermId, Value, validate,
};

pub fn satisfies(program: &Program, goals: &[TermId]) -> bool {
    let Some(witness) = &program.witness else {
        return false;
    };
    let mut evaluator = Evaluator::default();
    goals
        .iter()
        .all(|&goal| evaluator.truth(program, witness, goal) == Some(true))
}

/// Gives the program a witness that proves its `unsat` wrong, from Squall's own search or else from
/// the reference. Gives `None` if it has one already, or none is found.
pub fn prove(
    program: &Program,
    failure: &Failure,
    reference: &mut dyn Reference<Smt>,
) -> Option<Program> {
    let goals = program.goals(failure.call.filter(|_| failure.kind == Kind::WrongUnsat)?);
    if satisfies(program, &goals) {
        return None;
    }
    // A model that has only bytes in its strings suits every solver.
    if let Found::Model(model) = search(program, &goals, &Profile::default(), reference.effort()) {
        return Some(Program {
            witness: Some(model.interpretation),
            ..program.clone()
        });
    }
    let mut independent = reference.independent().into_iter();
    let proved = independent.find_map(|solver| with_model_of(solver, program, &goals));
    proved.or_else(|| with_model_of(reference, program, &goals))
}

/// The program with the solver's model of the goals as its witness, if that model evaluates.
fn with_model_of(
    reference: &mut dyn Reference<Smt>,
    program: &Program,
    goals: &[TermId],
) -> Option<Program> {
    let calls = goals
        .iter()
        .copied()
        .map(Call::assert)
        .chain([Call::check()])
        .collect();
    let question = Program {
        setup: Setup::default(),
        calls,
        witness: None,
        ..program.clone()
    };
    validate::validate(&question, reference.profile()?).ok()?;
    let mut replies = reference
        .ask(&question)
        .into_iter()
        .map(|event| event.reply);
    let mut model = replies.find_map(|reply| {
        if let Reply::Model(model) = reply {
            Some(model)
        } else {
            None
        }
    })?;
    let mut evaluator = Evaluator::default();
    for &goal in goals.iter() {
        _ = evaluator.complete(program, &mut model, goal);
    }
    Some(Program {
        witness: Some(model),
        ..program.clone()
    })
    .filter(|proved| satisfies(proved, goals))
}

/// Whether every check is known to have the answer that `kind` calls wrong, so that no solver can
/// fail in that way.
pub fn cannot_fail(program: &Program, kind: Kind) -> bool {
    let checks =
        Vec::from_iter((0..program.calls.len()).filter(|&call| program.calls[call].is_check()));
    let is_right =
        |&check: &usize| match search(program, &program.goals(check), &Profile::default(), 1) {
            Found::Model(_) => kind == Kind::WrongSat,
            Found::Unsatisfiable => kind == Kind::WrongUnsat,
            Found::Nothing => false,
        };
    let is_cheap = checks.len() <= 4 && program.terms.len() <= 400;
    matches!(kind, Kind::WrongSat | Kind::WrongUnsat) && is_cheap && checks.iter().all(is_right)
}

/// Drops the witness if the failure does not rest on it, and otherwise all of it that is not needed.
pub fn shrink(gate: &mut dyn Gate<Program>) {
    let program = gate.best();
    let call = gate
        .failure()
        .call
        .filter(|_| gate.failure().kind == Kind::WrongUnsat);
    let proof = call.filter(|&call| satisfies(&program, &program.goals(call)));
    if proof.is_none() {
        gate.offer(&Program {
            witness: None,
            ..Program::clone(&program)
        });
    }
    gate.sweep(smaller_witnesses, |program, witness| {
        let edited = Program {
            witness: Some(witness.clone()),
            ..program.clone()
        };
        proof
            .is_none_or(|call| satisfies(&edited, &edited.goals(call)))
            .then_some(edited)
    });
}

/// Witnesses in which table number `place` is gone or smaller.
fn smaller_witnesses(program: &Program, place: usize) -> Option<Vec<Interpretation>> {
    let witness = program.witness.as_ref()?;
    let edited = |edit: &dyn Fn(&mut Interpretation)| {
        let mut edited = witness.clone();
        edit(&mut edited);
        edited
    };
    let Some((id, table)) = witness.symbols.iter().nth(place) else {
        let (function, table) = witness
            .unspecified
            .iter()
            .nth(place - witness.symbols.len())?;
        let smaller = smaller_tables(table, Vec::new())
            .map(|t| edited(&|w| _ = w.unspecified.insert(function.clone(), t.clone())));
        return Some(
            [edited(&|w| _ = w.unspecified.remove(function))]
                .into_iter()
                .chain(smaller)
                .collect(),
        );
    };
    let constants = [false, true]
        .into_iter()
        .filter_map(|one| small_value(program, &program[*id].sort, one));
    let constants = constants
        .take_while(|value| table.otherwise.as_ref() != Some(value))
        .collect();
    Some(
        smaller_tables(table, constants)
            .map(|t| edited(&|w| _ = w.symbols.insert(*id, t.clone())))
            .collect(),
    )
}

fn smaller_tables(table: &Table, constants: Vec<Value>) -> impl Iterator<Item = Table> {
    let fewer = shorter(&table.entries).into_iter().map(|entries| Table {
        entries,
        otherwise: table.otherwise.clone(),
    });
    let values = constants
        .into_iter()
        .chain(table.otherwise.iter().flat_map(smaller));
    fewer.chain(values.map(|value| Table {
        entries: table.entries.clone(),
        otherwise: Some(value),
    }))
}
