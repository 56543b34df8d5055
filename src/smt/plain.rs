//! Plain programs: those that a solver's binary runs from their text, with default options. A wrong result on one is
//! what users can meet, so any other wrong result is first restated as one.

use super::eval::{Domains, Evaluator};
use super::logic::Logic;
use super::{
    Call, Engine, Event, HORN, Interpretation, Op, Program, Reply, Scopes, Setup, TermId, Value,
};
use super::{boundary, judge, rewrite};
use crate::base::{Failure, Kind, TestKind};

fn kind_of_call(call: &Call) -> TestKind {
    match call {
        Call::Inspect { .. } => TestKind::Inspection,
        Call::Assert { tracked: false, .. } | Call::Check { core: false, .. } => TestKind::Plain,
        Call::Push | Call::Pop(_) | Call::Reset | Call::GetValue(_) => TestKind::Plain,
        Call::Simplify { flipped, .. } if flipped.is_empty() => TestKind::Plain,
        _ => TestKind::Configured,
    }
}

/// How far the program strays from a plain one.
pub fn kind(program: &Program) -> TestKind {
    let Setup {
        options,
        engine,
        proofs,
        ..
    } = &program.setup;
    // `set-logic` makes the solver for a logic.
    let plain =
        options.is_empty() && !proofs && matches!(engine, Engine::Default | Engine::ForLogic(_));
    let setup = if plain {
        TestKind::Plain
    } else {
        TestKind::Configured
    };
    program.calls.iter().map(kind_of_call).fold(setup, Ord::max)
}

/// The program without whatever goes beyond `kind`; `None` if that leaves the solver nothing to do.
pub fn restrict(mut program: Program, kind: TestKind) -> Option<Program> {
    let before = program.calls.len();
    if kind == TestKind::Plain {
        // No logic that follows from the terms selects the engine for Horn clauses.
        let is_horn = |engine: &Engine| matches!(engine, Engine::ForLogic(name) if name == HORN);
        program.setup = Setup {
            engine: Some(program.setup.engine)
                .filter(is_horn)
                .unwrap_or_default(),
            through_text: program.setup.through_text,
            route: program.setup.route,
            ..Setup::default()
        };
        for call in &mut program.calls {
            match call {
                Call::Assert { tracked, .. } => *tracked = false,
                Call::Simplify { flipped, .. } => flipped.clear(),
                _ if call.is_check() => {
                    *call = Call::Check {
                        assumptions: call.assumptions().into(),
                        core: false,
                    }
                }
                _ => {}
            }
        }
    }
    program.calls.retain(|call| kind_of_call(call) <= kind);
    program.calls.iter().find(|call| call.asks())?;
    Some(if program.calls.len() < before {
        rewrite::compact(&program)
    } else {
        program
    })
}

/// One call, with only the assertions that are in force there.
pub fn excerpt(program: &Program, call: usize) -> Option<Program> {
    let active = Scopes::after(program.calls.get(..call)?)
        .active
        .into_iter()
        .map(|index| &program.calls[index]);
    let calls = active.chain([program.calls.get(call)?]).cloned().collect();
    Some(rewrite::compact(&Program {
        calls,
        ..program.clone()
    }))
}

/// Plain programs that may show the same bug as this wrong result. A wrong answer comes before an invalid model or a
/// wrong value, and a single check before a whole session.
pub fn plain_variants(program: &Program, events: &[Event], failure: &Failure) -> Vec<Program> {
    let Some(call) = failure.call.filter(|&call| call < program.calls.len()) else {
        return Vec::new();
    };
    let replies = Vec::from_iter(
        events
            .iter()
            .filter(|event| event.call == call)
            .map(|event| &event.reply),
    );
    let mut program = program.clone();
    let mut forms = Vec::new();
    match program.calls[call] {
        Call::Simplify { term, .. } | Call::Substitute { term, .. } => {
            forms.extend(checks_of_term(&mut program, term, &replies).unwrap_or_default());
        }
        _ => {
            let goals = program.goals(call);
            let model = replies.iter().find_map(|reply| {
                if let Reply::Model(model) = reply {
                    Some(model)
                } else {
                    None
                }
            });
            // Reduction puts the witness's values in place of terms, which keeps the failure if they are the solver's own.
            if let Some(model) = model.filter(|_| {
                program
                    .sorts
                    .iter()
                    .all(|sort| !sort.constructors.is_empty())
            }) {
                program.witness = Some(Interpretation {
                    symbols: model.symbols.clone(),
                    ..Interpretation::default()
                });
            }
            if let Some(model) = model.filter(|_| failure.kind == Kind::InvalidModel) {
                // With the model's values asserted, the solver may repeat a `sat` that is now wrong.
                let pinned = [
                    goals.clone(),
                    judge::pin(&mut program, &goals, model, false),
                ]
                .concat();
                forms.extend(checks(&program, &pinned));
            }
            forms.extend(checks(&program, &goals));
        }
    }
    program.calls.truncate(call + 1);
    forms.extend(restrict(rewrite::compact(&program), TestKind::Plain));
    // The text of a program names the smallest logic that holds it, for which a solver may have other code.
    let for_any_logic = |form: Program| {
        let setup = Setup {
            engine: Engine::ForLogic("ALL".into()),
            ..form.setup.clone()
        };
        Program { setup, ..form }
    };
    forms.dedup();
    let names_a_logic = |form: &&Program| Logic::declared(form).name() != "ALL";
    let in_logic_all = Vec::from_iter(
        forms
            .iter()
            .filter(names_a_logic)
            .cloned()
            .map(for_any_logic),
    );
    [forms, in_logic_all].concat()
}

/// Checks of the formulas alone: as a single query, and in a scope, which takes a solver down its incremental path.
fn checks(program: &Program, formulas: &[TermId]) -> [Program; 2] {
    [None, Some(Call::Push)].map(|first| {
        let calls = first
            .into_iter()
            .chain(formulas.iter().copied().map(Call::assert))
            .chain([Call::check()])
            .collect();
        let setup = Setup {
            through_text: program.setup.through_text,
            route: program.setup.route.clone(),
            ..Setup::default()
        };
        rewrite::compact(&Program {
            setup,
            calls,
            ..program.clone()
        })
    })
}

/// Checks that the term has its right value under an assignment where the simplified term has another.
fn checks_of_term(program: &mut Program, term: TermId, replies: &[&Reply]) -> Option<Vec<Program>> {
    let witness = program.witness.clone().unwrap_or_default();
    let assignments = boundary::assignments(program, term);
    let mut stated: Vec<(Interpretation, &Value)> = Vec::new();
    for reply in replies {
        match reply {
            Reply::Rewritten(Some(value), _) => stated.push((witness.clone(), value)),
            Reply::Sampled(values) => {
                let rows = values
                    .iter()
                    .enumerate()
                    .filter_map(|(row, value)| Some((row, value.as_ref()?)));
                stated.extend(
                    rows.map(|(row, value)| (assignments.applied(row, witness.clone()), value)),
                );
            }
            _ => {}
        }
    }
    let sort = program[term].sort.clone();
    let (under, right) = stated.into_iter().find_map(|(under, stated)| {
        let right = Evaluator::default().value(program, &under, term)?;
        let equal = Domains {
            program,
            interpretation: &under,
        }
        .equal(&sort, &right, stated)?;
        (!equal).then_some((under, right))
    })?;
    let pins = judge::pin(program, &[term], &under, false);
    let right = rewrite::value_term(program, &sort, &right)?;
    let equal = program.apply(Op::Eq, &[term, right])?;
    let unequal = program.apply(Op::Not, &[equal])?;
    program.witness = Some(under);
    let [satisfiable, scoped] = checks(program, &[&[equal], &pins[..]].concat());
    let [unsatisfiable, _] = checks(program, &[&[unequal], &pins[..]].concat());
    Some(vec![satisfiable, scoped, unsatisfiable])
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::Evidence;
    use crate::smt::generate::tests::{assert_legal, context, full_profile, generated};
    use crate::smt::{Smt, print};
    use crate::testing::parse;

    #[test]
    fn a_restricted_program_is_legal_and_of_its_kind() {
        let profile = full_profile();
        let context = context(&profile, None);
        for (name, program) in generated(&context, 5) {
            for max in [TestKind::Plain, TestKind::Configured] {
                let Some(restricted) = restrict(program.clone(), max) else {
                    continue;
                };
                assert_legal(name, &restricted, &context);
                assert!(kind(&restricted) <= max, "{name}");
                // The `set-logic` that follows this line says the same.
                let text =
                    print::program(&restricted).replace("; squall engine for-logic HORN", "");
                let marks = [
                    "check-sat-using",
                    "; squall engine",
                    "; squall inspect",
                    "unsat-core",
                    ":tame",
                    "(apply",
                ];
                assert!(
                    max > TestKind::Plain || !marks.iter().any(|mark| text.contains(mark)),
                    "{text}"
                );
            }
        }
    }

    #[test]
    fn a_wrongly_simplified_term_becomes_a_check_at_the_assignment_that_shows_it() {
        let program = parse::<Smt>("(declare-const x (_ BitVec 2))(simplify (bvudiv x x))");
        let one = || Some(Value::BitVec(2, 1u8.into()));
        let events = [Event {
            call: 0,
            reply: Reply::Sampled(vec![one(), one(), one(), one()]),
        }];
        let failure = Failure {
            call: Some(0),
            ..Failure::new(Kind::WrongValue, Evidence::Proved, "")
        };
        let first = print::program(&plain_variants(&program, &events, &failure)[0]);
        assert!(
            first.contains("(assert (= (bvudiv x x) #b11))\n(assert (= x #b00))\n(check-sat)"),
            "{first}"
        );
    }
}
