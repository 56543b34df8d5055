//! The last step of every generator and mutator. It removes what is illegal for the solver or beyond the user's
//! `--options`, so that the steps before it need not track how calls fit together.

use super::swarm::allowed_logic;
use crate::base::{Context, OptionRole, Tier};
use crate::smt::extensions::Spelling;
use crate::smt::logic::Logic;
use crate::smt::{
    Call, CallKind, Engine, Feature, Program, Scopes, inspection, rewrite, unsupported,
};

/// The program, compact, and without the calls that are illegal where they stand. `None` if its terms have left the
/// logics that the context allows, or if it asks the solver nothing.
pub fn finish(mut program: Program, context: &Context) -> Option<Program> {
    fit_setup(&mut program, context);
    fit_calls(&mut program, context);
    unsupported::skip_tactics(&mut program, &context.profile.tactics);
    program.calls.iter().find(|call| call.asks())?;
    program.spelling = Spelling::of(context.profile);
    let mut program = rewrite::compact(&program);
    let logic = Logic::of(&program);
    if let Engine::ForLogic(name) = &program.setup.engine
        && !Logic::named(name).is_some_and(|named| logic.within(&named))
    {
        program.setup.engine = Engine::Default;
    }
    logic.within(&allowed_logic(context)).then_some(program)
}

/// Replaces an engine that the solver lacks, and keeps only the first option with the role `AtMostOne`.
fn fit_setup(program: &mut Program, context: &Context) {
    let profile = context.profile;
    let cannot_optimize = program.setup.engine == Engine::Optimize
        && !profile.supports(Feature::QuantifiedOptimization)
        && Logic::of(program).quantifiers;
    if cannot_optimize || !profile.supports(program.setup.engine.kind()) {
        program.setup.engine = Engine::Default;
    }
    if context.tier < Tier::Experimental {
        let mut seen = false;
        program.setup.options.retain(|(name, _)| {
            !profile.has_role(name, OptionRole::AtMostOne) || !std::mem::replace(&mut seen, true)
        });
    }
}

/// Weakens or drops each call that the solver, its engine, the open scopes or the tier rule out.
fn fit_calls(program: &mut Program, context: &Context) {
    let profile = context.profile;
    let optimizes = program.setup.engine == Engine::Optimize;
    // The other engines hold a whole portfolio of tactics, and copying that takes longer than a test may.
    let is_quick_to_copy = matches!(program.setup.engine, Engine::Simple | Engine::Tactic(_));
    let mut scopes = Scopes::default();
    program.calls.retain_mut(|call| {
        match call {
            Call::Pop(count) => *count = (*count).min(scopes.depth() as u32),
            Call::Assert { tracked, .. } => *tracked &= profile.supports(CallKind::AssertTracked),
            Call::Check { core, .. } => *core &= profile.supports(CallKind::CheckCore),
            Call::CheckUsing(_) | Call::Apply(_) | Call::Consequences { .. } if optimizes => {
                *call = Call::check()
            }
            _ => {}
        }
        let legal = match call {
            Call::Pop(count) => *count > 0,
            Call::Translate => scopes.depth() == 0 && is_quick_to_copy,
            Call::Cubes(_) => !optimizes,
            Call::Objective { .. } | Call::Soft { .. } => optimizes,
            Call::Inspect { .. } => inspection::is_allowed(call, profile, context.tier),
            _ => true,
        };
        legal && profile.supports(call.kind()) && scopes.step(0, call)
    });
}
