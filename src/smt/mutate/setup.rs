//! Mutates how the solver is driven. The formulas stay as they are.

use crate::smt::generate::{Builder, SetupGenerator};
use crate::smt::{Call, Engine, Program, Tactic};

/// Keeps most of the options, and sets some more.
pub fn options(mut builder: Builder, _: &Program) -> Option<Program> {
    let mut options = builder.setup_generator().options(8);
    for option in std::mem::take(&mut builder.program.setup.options) {
        if options.len() < 16
            && options.iter().all(|(name, _)| *name != option.0)
            && builder.choices.chance(0.85)
        {
            options.push(option);
        }
    }
    if builder.choices.chance(0.3) {
        builder.setup_generator().add_strategy(&mut options);
    }
    builder.program.setup.options = options;
    Some(builder.into_program())
}

/// Draws another engine, and draws anew whether to use the solver's parser and to record proofs.
pub fn engine(mut builder: Builder, _: &Program) -> Option<Program> {
    let logic = builder.swarm.logic;
    let old = std::mem::take(&mut builder.program.setup);
    // The default comes up often, and the parent has probably had it.
    let drawn = (0..4)
        .map(|_| builder.setup_generator().setup(&logic))
        .find(|setup| setup.engine != old.engine)?;
    builder.program.setup = crate::smt::Setup {
        options: old.options,
        ..drawn
    };
    if !logic.quantifiers && !logic.nonlinear && builder.choices.chance(0.1) {
        builder.program.setup.engine = Engine::Optimize;
        let objectives = Vec::from_iter(
            (0..builder.choices.log_within(1..=6)).filter_map(|_| builder.objective()),
        );
        builder.program.calls.splice(0..0, objectives);
    }
    Some(builder.into_program())
}

/// Varies the tactics that the program has, and has tactics make some of its other checks.
pub fn tactics(mut builder: Builder, _: &Program) -> Option<Program> {
    let mut calls = std::mem::take(&mut builder.program.calls);
    let checks = calls.iter().filter(|call| call.is_check()).count();
    let share = builder.choices.one_of([2.0, 4.0]) / checks as f64;
    for call in &mut calls {
        match call {
            _ if !builder.choices.chance(share) => {}
            Call::CheckUsing(tactic) | Call::Apply(tactic) => {
                vary(&mut builder.setup_generator(), tactic)?
            }
            Call::Check { assumptions, .. } if assumptions.is_empty() => {
                *call = builder.tactic_check()?
            }
            _ => {}
        }
    }
    // A parent with few checks can afford more, on the same assertions.
    let last = calls.iter().rposition(Call::is_check)?;
    let more = Vec::from_iter((checks..3).filter_map(|_| builder.tactic_check()));
    calls.splice(last..last, more);
    if let Engine::Tactic(mut tactic) = builder.program.setup.engine.clone() {
        vary(&mut builder.setup_generator(), &mut tactic)?;
        builder.program.setup.engine = Engine::Tactic(tactic);
    }
    builder.program.calls = calls;
    Some(builder.into_program())
}

/// Adds a step to a pipeline, removes one or gives one new settings; or draws a new pipeline.
fn vary(generator: &mut SetupGenerator, tactic: &mut Tactic) -> Option<()> {
    match (generator.choices.below(5), &mut *tactic) {
        (0 | 1, Tactic::Then(steps)) if steps.len() < 8 => {
            let step = generator.tactic(1)?;
            steps.insert(
                generator.choices.below(steps.len()),
                generator.optional(step),
            );
        }
        (3, Tactic::Then(steps)) => {
            let index = generator.choices.below(steps.len());
            let step = match &mut steps[index] {
                Tactic::OrElse(alternatives) => alternatives.first_mut()?,
                step => step,
            };
            let bare = if let Tactic::With(inner, _) = &*step {
                Tactic::clone(inner)
            } else {
                step.clone()
            };
            *step = generator.with_settings(bare);
        }
        (2, Tactic::Then(steps)) if steps.len() > 2 => {
            drop(steps.remove(generator.choices.below(steps.len())))
        }
        _ => *tactic = generator.pipeline()?,
    }
    Some(())
}
