//! Mutations of the calls around the clauses.

use super::{Tools, body};
use crate::sat::generate::{Menu, Script};
use crate::sat::{Call, Program, Shape, Verb};

fn is_extra(verb: Verb) -> bool {
    !verb.adds_clause() && !verb.configures()
}

/// Inserts what `write` writes, at up to `most` places.
fn scatter(
    program: &mut Program,
    tools: &mut Tools,
    most: usize,
    write: fn(&mut Script),
) -> Option<()> {
    let mut places =
        Vec::from_iter((0..tools.choices.log_within(1..=most)).map(|_| tools.place(program)));
    places.sort_unstable();
    let mut script = Script::within(program, tools.choices, tools.context.profile);
    for at in places.into_iter().rev() {
        write(&mut script);
        program.calls.splice(at..at, script.calls.drain(..));
    }
    Some(())
}

pub fn insert(program: &mut Program, tools: &mut Tools) -> Option<()> {
    scatter(program, tools, 8, |script| script.extra())
}

pub fn checks(program: &mut Program, tools: &mut Tools) -> Option<()> {
    scatter(program, tools, 4, |script| script.checks(8))
}

/// Drops a few calls, or all of one kind.
pub fn drop(program: &mut Program, tools: &mut Tools) -> Option<()> {
    for _ in 0..tools.choices.log_within(1..=6) {
        let verb = program
            .calls
            .remove(tools.find(program, |verb| !verb.adds_clause())?)
            .verb;
        if verb != Verb::Solve && tools.choices.chance(0.3) {
            program.calls.retain(|call| call.verb != verb);
        }
    }
    Some(())
}

/// Moves or repeats a run of calls.
pub fn shift(program: &mut Program, tools: &mut Tools) -> Option<()> {
    let kind = tools.choices.one_of([is_extra, Verb::adds_clause]);
    let start = tools.find(program, kind)?;
    let run = start
        ..program
            .calls
            .len()
            .min(start + tools.choices.log_within(1..=60));
    let calls = if tools.choices.coin() {
        program.calls.drain(run).collect()
    } else {
        program.calls[run].to_vec()
    };
    let at = tools.place(program);
    program.calls.splice(at..at, calls);
    Some(())
}

/// Changes counts, and the literals of calls that add no clause.
pub fn arguments(program: &mut Program, tools: &mut Tools) -> Option<()> {
    let (highest, counts) = (program.max_variable().max(1) as usize, tools.choices.coin());
    let wanted = |verb: Verb| match verb.shape() {
        Shape::Count(_) => counts && verb != Verb::Configure,
        shape => !counts && shape != Shape::Nothing && !verb.adds_clause(),
    };
    for _ in 0..tools.choices.log_within(1..=6) {
        let at = tools.find(program, wanted)?;
        let Call { verb, args } = &mut program.calls[at];
        let position = tools.choices.below(args.len());
        let Some(arg) = args.get_mut(position) else {
            continue;
        };
        *arg = match verb.shape() {
            Shape::Count(most) => {
                tools.choices.within(0..=(2 * *arg + 2).min(most) as usize) as i32
            }
            _ if tools.choices.coin() => -*arg,
            _ => tools.choices.within(1..=highest) as i32 * arg.signum(),
        };
    }
    Some(())
}

/// Lets an external propagator deliver some of the clauses.
pub fn propagator(program: &mut Program, tools: &mut Tools) -> Option<()> {
    if !tools.offers(Verb::Connect) {
        return None;
    }
    let at = if tools.choices.chance(0.7) {
        body(program)
    } else {
        tools.place(program)
    };
    program.calls.insert(
        at,
        Call::new(Verb::Connect, &[tools.choices.below(16) as i32]),
    );
    let menu = Menu::draw(tools.choices, tools.context.profile, true);
    for call in program.calls[at..]
        .iter_mut()
        .filter(|call| call.verb.adds_clause())
    {
        call.verb = menu.delivery(tools.choices);
    }
    insert(program, tools)
}
