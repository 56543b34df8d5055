//! Mutates the calls around the clauses.

use super::{MutationInput, setup_length};
use crate::sat::generate::{CallMix, Script};
use crate::sat::{Call, Program, Shape, Verb};

fn is_extra(verb: Verb) -> bool {
    !verb.adds_clause() && !verb.configures()
}

/// Inserts the calls that `write` makes, at up to `max` places.
fn insert_at_random(
    program: &mut Program,
    input: &mut MutationInput,
    max: usize,
    write: fn(&mut Script),
) -> Option<()> {
    let mut places = Vec::from_iter(
        (0..input.choices.log_within(1..=max)).map(|_| input.insertion_point(program)),
    );
    places.sort_unstable();
    let mut script = Script::extending(program, input.choices, input.context.profile);
    for at in places.into_iter().rev() {
        write(&mut script);
        program.calls.splice(at..at, script.calls.drain(..));
    }
    Some(())
}

pub fn insert(program: &mut Program, input: &mut MutationInput) -> Option<()> {
    insert_at_random(program, input, 8, |script| script.extra())
}

pub fn checks(program: &mut Program, input: &mut MutationInput) -> Option<()> {
    insert_at_random(program, input, 4, |script| script.checks(8))
}

/// Drops a few calls, or all of one kind.
pub fn drop(program: &mut Program, input: &mut MutationInput) -> Option<()> {
    for _ in 0..input.choices.log_within(1..=6) {
        let verb = program
            .calls
            .remove(input.random_call(program, |verb| !verb.adds_clause())?)
            .verb;
        if verb != Verb::Solve && input.choices.chance(0.3) {
            program.calls.retain(|call| call.verb != verb);
        }
    }
    Some(())
}

/// Moves or repeats a run of calls.
pub fn move_run(program: &mut Program, input: &mut MutationInput) -> Option<()> {
    let kind = input.choices.one_of([is_extra, Verb::adds_clause]);
    let start = input.random_call(program, kind)?;
    let run = start
        ..program
            .calls
            .len()
            .min(start + input.choices.log_within(1..=60));
    let calls = if input.choices.coin() {
        program.calls.drain(run).collect()
    } else {
        program.calls[run].to_vec()
    };
    let at = input.insertion_point(program);
    program.calls.splice(at..at, calls);
    Some(())
}

/// Changes counts, and the literals of calls that add no clause.
pub fn arguments(program: &mut Program, input: &mut MutationInput) -> Option<()> {
    let highest = program.max_variable().max(1) as usize;
    let counts = input.choices.coin();
    let wanted = |verb: Verb| match verb.shape() {
        Shape::Count(_) => counts && verb != Verb::Configure,
        shape => !counts && shape != Shape::Nothing && !verb.adds_clause(),
    };
    for _ in 0..input.choices.log_within(1..=6) {
        let at = input.random_call(program, wanted)?;
        let Call { verb, args } = &mut program.calls[at];
        let position = input.choices.below(args.len());
        let Some(arg) = args.get_mut(position) else {
            continue;
        };
        *arg = match verb.shape() {
            Shape::Count(max) => input.choices.within(0..=(2 * *arg + 2).min(max) as usize) as i32,
            _ if input.choices.coin() => -*arg,
            _ => input.choices.within(1..=highest) as i32 * arg.signum(),
        };
    }
    Some(())
}

/// Connects an external propagator, and lets it give some of the clauses to the solver.
pub fn propagator(program: &mut Program, input: &mut MutationInput) -> Option<()> {
    if !input.context.profile.supports(Verb::Connect) {
        return None;
    }
    let at = if input.choices.chance(0.7) {
        setup_length(program)
    } else {
        input.insertion_point(program)
    };
    program.calls.insert(
        at,
        Call::new(Verb::Connect, &[input.choices.below(16) as i32]),
    );
    let call_mix = CallMix::draw(input.choices, input.context.profile, true);
    for call in program.calls[at..]
        .iter_mut()
        .filter(|call| call.verb.adds_clause())
    {
        call.verb = call_mix.clause_verb(input.choices);
    }
    insert(program, input)
}
