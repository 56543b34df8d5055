//! Mutates a program's calls and scopes.

use super::terms::substitute;
use crate::smt::generate::{Builder, ExpectedAnswer, Script, is_connective};
use crate::smt::{Call, Head, Program, Scopes, Sort, TermId};

/// The program's closed formulas; with `atomic`, those that have no connective on top.
fn formulas(program: &Program, atomic: bool) -> Vec<TermId> {
    let wanted = |&id: &TermId| {
        let term = &program[id];
        let compound =
            term.op().is_some_and(is_connective) || matches!(term.head, Head::Literal(_));
        term.sort == Sort::Bool && term.closed() && !(atomic && compound)
    };
    program.term_ids().filter(wanted).collect()
}

/// The index just after a random check, or the end of the calls if there is none.
fn after_check(builder: &mut Builder) -> usize {
    let calls = &builder.program.calls;
    let places = Vec::from_iter((1..=calls.len()).filter(|place| calls[place - 1].is_check()));
    builder
        .choices
        .pick(&places)
        .copied()
        .unwrap_or(calls.len())
}

/// The builder's program, with `calls` inserted at index `place`.
fn with_calls(mut builder: Builder, place: usize, calls: Vec<Call>) -> Option<Program> {
    builder.program.calls.splice(place..place, calls);
    Some(builder.into_program())
}

/// A whole new script over some of the parent's formulas. It is STORM's idea, with every connective, call and expected
/// answer.
pub fn fragments(mut builder: Builder, _: &Program) -> Option<Program> {
    let mut pool = formulas(&builder.program, builder.choices.chance(0.7));
    builder.choices.shuffle(&mut pool);
    pool.truncate(builder.choices.log_within(4..=48));
    let mut script = Script::new(&mut builder);
    let max_rounds = if script.one_shot || !builder.swarm.has_quick_checks() {
        3
    } else {
        8
    };
    let rounds = builder.choices.within(1..=max_rounds);
    let batch = builder.choices.within(1..=pool.len());
    let style = builder.choices.below(3);
    script.run(&mut builder, rounds, batch, &mut |builder| match style {
        0 => builder.clause(&pool),
        _ => builder.formula(style - 1, &mut |builder| {
            builder
                .choices
                .pick(&pool)
                .and_then(|&part| builder.maybe_negated(part))
        }),
    });
    if builder.swarm.has_quick_checks() && !script.one_shot {
        let count = builder.choices.below(30);
        script.quick_checks(&mut builder, count, &pool);
    }
    builder.program.calls.clear();
    with_calls(builder, 0, script.calls)
}

/// Adds one check with any expected answer, and leaves the others as they were.
pub fn query(mut builder: Builder, _: &Program) -> Option<Program> {
    let pool = formulas(&builder.program, false);
    let expected = builder.choices.one_of([
        ExpectedAnswer::Sat,
        ExpectedAnswer::Unsat,
        ExpectedAnswer::Unknown,
        ExpectedAnswer::Unknown,
    ]);
    let extra = builder.formulas_for(expected, 3, &mut |builder| {
        if builder.choices.coin() {
            builder.atom(1)
        } else {
            builder
                .choices
                .pick(&pool)
                .and_then(|&formula| builder.maybe_negated(formula))
        }
    });
    let mut script = Script::new(&mut builder);
    script.query(&mut builder, extra, false);
    let place = after_check(&mut builder);
    with_calls(builder, place, script.calls)
}

/// One more check, of one of the parent's formulas with some of its constants quantified.
pub fn quantify(mut builder: Builder, _: &Program) -> Option<Program> {
    let mut formula = *builder.choices.pick(&formulas(&builder.program, false))?;
    let reached = builder.program.reachable([formula]);
    let mut constants = Vec::from_iter(
        builder
            .variables()
            .into_iter()
            .filter(|constant| reached[constant.0 as usize]),
    );
    builder.choices.shuffle(&mut constants);
    constants.truncate(builder.choices.within(1..=3));
    constants.first()?;
    for constant in constants {
        let universal = builder.choices.chance(0.6);
        formula = builder.quantifier(universal, &[builder.sort_of(constant)], &mut |builder| {
            substitute(builder, &[formula], &[(constant, builder.scope[0])])?.pop()
        })?;
    }
    let mut script = Script::new(&mut builder);
    script.query(&mut builder, vec![formula], false);
    let place = builder.choices.one_of([0, builder.program.calls.len()]);
    with_calls(builder, place, script.calls)
}

/// Drops, repeats, moves or alters a few calls.
pub fn shuffle(mut builder: Builder, _: &Program) -> Option<Program> {
    let mut calls = std::mem::take(&mut builder.program.calls);
    for _ in 0..builder.choices.log_within(1..=6) {
        let index = builder.choices.below(calls.len());
        let other = builder.choices.below(calls.len());
        match (builder.choices.below(5), calls.get_mut(index)?) {
            (0 | 1, Call::Assert { tracked, .. }) => *tracked ^= true,
            (0, Call::Check { core, .. }) => *core ^= true,
            (1, Call::Check { assumptions, .. }) => {
                calls[index] = builder
                    .consequences(assumptions)
                    .unwrap_or(calls[index].clone());
            }
            (2, _) => calls.swap(index, other),
            (3, call) => {
                let call = call.clone();
                calls.insert(other, call);
            }
            _ => drop(calls.remove(index)),
        }
    }
    with_calls(builder, 0, calls)
}

/// Puts a stretch of calls in a scope of its own, and perhaps repeats it; or takes all scopes away.
pub fn scopes(mut builder: Builder, _: &Program) -> Option<Program> {
    let end = after_check(&mut builder);
    let start = builder.choices.below(end);
    let calls = &mut builder.program.calls;
    if builder.choices.chance(0.25) {
        // The last check alone, as a single query.
        let scopes = Scopes::after(&calls[..end]);
        let mut flat = Vec::from_iter(scopes.active.iter().map(|&index| calls[index].clone()));
        if let Some(Call::Check { assumptions, .. }) = calls[..end].last() {
            flat.extend(assumptions.iter().copied().map(Call::assert));
        }
        *calls = flat;
        let place = calls.len();
        return with_calls(builder, place, vec![Call::check()]);
    }
    let mut stretch = vec![Call::Push];
    stretch.extend(
        calls[start..end]
            .iter()
            .filter(|call| !matches!(call, Call::Push | Call::Pop(_) | Call::Reset))
            .cloned(),
    );
    stretch.extend([Call::Pop(1), Call::check()]);
    if builder.choices.chance(0.15) {
        stretch.push(Call::Reset);
    }
    with_calls(builder, start, stretch)
}

/// Adds calls that change no answer: values, rewrites, cubes and inspections. To an optimiser it adds objectives.
pub fn extra_calls(mut builder: Builder, _: &Program) -> Option<Program> {
    for _ in 0..builder.choices.within(2..=10) {
        let place = after_check(&mut builder);
        let call = if builder.choices.coin() {
            builder.objective().map(|call| (0, call))
        } else {
            None
        };
        if let Some((place, call)) = call.or_else(|| Some((place, builder.extra_call()?))) {
            builder.program.calls.insert(place, call);
        }
    }
    Some(builder.into_program())
}
