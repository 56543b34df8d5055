//! Drops calls, and replaces calls by simpler ones.

use crate::base::{Gate, shorter, without};
use crate::smt::{Call, Engine, Op, Program, Scopes, rewrite};

/// The program with these calls. A `pop` closes no more scopes than are left.
pub fn with_calls(program: &Program, calls: impl IntoIterator<Item = Call>) -> Program {
    let mut scopes = Scopes::default();
    let balanced = calls.into_iter().filter_map(|mut call| {
        if let Call::Pop(count) = &mut call {
            *count = Some((*count).min(scopes.depth() as u32)).filter(|&count| count > 0)?;
        }
        scopes.step(0, &call);
        Some(call)
    });
    rewrite::compact(&Program {
        calls: balanced.collect(),
        ..program.clone()
    })
}

/// Tries the failing call with only what is in force there, then with all that went before; then drops calls.
pub fn calls(gate: &mut dyn Gate<Program>) {
    let program = gate.best();
    if let Some(failing) = gate
        .failure()
        .call
        .filter(|&call| call < program.calls.len())
    {
        let active = Scopes::after(&program.calls[..failing])
            .active
            .into_iter()
            .chain([failing])
            .collect();
        let lists: [Vec<usize>; 3] = [vec![failing], active, (0..=failing).collect()];
        gate.first(lists, |list| {
            Some(with_calls(
                &program,
                list.iter().map(|&index| program.calls[index].clone()),
            ))
        });
    }
    let program = gate.best();
    gate.prune(program.calls.len(), |gone| {
        Some(with_calls(&program, without(&program.calls, gone)))
    });
}

/// Puts plainer calls in place of each call.
pub fn plain(gate: &mut dyn Gate<Program>) {
    let edits_at = |program: &Program, place: usize| {
        Some(
            plainer(program, program.calls.get(place)?)
                .into_iter()
                .map(|calls| (place, calls))
                .collect(),
        )
    };
    gate.sweep(edits_at, |program, (place, calls): &(usize, Vec<Call>)| {
        Some(with_calls(
            program,
            [&program.calls[..*place], calls, &program.calls[place + 1..]].concat(),
        ))
    });
    // A tactic as the engine becomes `check-sat-using`, which a solver's binary can replay from the
    // text.
    let mut using = Program::clone(&gate.best());
    if let Engine::Tactic(tactic) = std::mem::take(&mut using.setup.engine) {
        for c in using
            .calls
            .iter_mut()
            .filter(|call| **call == Call::check())
        {
            *c = Call::CheckUsing(tactic.clone());
        }
        gate.offer(&using);
    }
}

/// The lists of calls that may replace this call, the simplest first.
fn plainer(program: &Program, call: &Call) -> Vec<Vec<Call>> {
    fn with_fewer<T: Clone>(items: &[T], make: impl Fn(Vec<T>) -> Call) -> Vec<Vec<Call>> {
        shorter(items)
            .into_iter()
            .map(|fewer| vec![make(fewer)])
            .collect()
    }
    let asserts = |terms: &[_]| Vec::from_iter(terms.iter().copied().map(Call::assert));
    match call.clone() {
        Call::Assert {
            term,
            tracked: true,
        } => vec![asserts(&[term])],
        Call::Assert { term, .. } if program[term].op() == Some(Op::And) => {
            vec![asserts(&program[term].operands)]
        }
        Call::Check { assumptions, core } if core || !assumptions.is_empty() => {
            let asserted = [asserts(&assumptions), vec![Call::check()]].concat();
            let no_core = vec![Call::Check {
                assumptions: assumptions.clone(),
                core: false,
            }];
            let fewer = with_fewer(&assumptions, |assumptions| Call::Check {
                assumptions,
                core,
            });
            [vec![vec![Call::check()], asserted, no_core], fewer].concat()
        }
        Call::CheckUsing(_) | Call::Cubes(0..=1) => vec![vec![Call::check()]],
        Call::Cubes(_) => vec![vec![Call::Cubes(1)]],
        Call::Apply(tactic) => vec![vec![Call::check()], vec![Call::CheckUsing(tactic)]],
        Call::Consequences {
            assumptions,
            variables,
        } => {
            let check = vec![Call::Check {
                assumptions: assumptions.clone(),
                core: false,
            }];
            let fewer = with_fewer(&variables, |variables| Call::Consequences {
                assumptions: assumptions.clone(),
                variables,
            });
            let fewer_assumptions = with_fewer(&assumptions, |assumptions| Call::Consequences {
                assumptions,
                variables: variables.clone(),
            });
            [vec![check], fewer, fewer_assumptions].concat()
        }
        Call::GetValue(terms) => with_fewer(&terms, Call::GetValue),
        Call::Inspect {
            name,
            choices,
            terms,
        } => {
            let inspect = |choices, terms| Call::Inspect {
                name: name.clone(),
                choices,
                terms,
            };
            let fewer = with_fewer(&terms, |terms| inspect(choices.clone(), terms));
            [
                fewer,
                with_fewer(&choices, |choices| inspect(choices, terms.clone())),
            ]
            .concat()
        }
        Call::Simplify { term, flipped } => {
            with_fewer(&flipped, |flipped| Call::Simplify { term, flipped })
        }
        Call::Substitute { term, .. } => vec![vec![Call::Simplify {
            term,
            flipped: Vec::new(),
        }]],
        Call::Soft { term, weight } => vec![
            asserts(&[term]),
            vec![Call::Soft {
                term,
                weight: weight.min(1),
            }],
        ],
        Call::Pop(count @ 2..) => vec![vec![Call::Pop(count - 1)]],
        _ => Vec::new(),
    }
}
