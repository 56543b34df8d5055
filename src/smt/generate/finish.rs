//! The last step of every generator and mutator, which lets them be careless about how calls fit together.

use super::palette::allowed;
use crate::base::{Context, OptionRole, Tier};
use crate::smt::logic::Logic;
use crate::smt::{Call, CallKind, Engine, Feature, Program, Scopes, rewrite};

/// The program, compact, and without the calls that are illegal where they stand. `None` if its terms have left the
/// logics that the context allows, or if it asks the solver nothing.
pub fn finish(mut program: Program, context: &Context) -> Option<Program> {
    let unsupported = program.setup.engine == Engine::Optimize
        && !context.profile.supports(Feature::QuantifiedOptimization)
        && Logic::of(&program).quantifiers;
    if unsupported || !context.profile.supports(program.setup.engine.kind()) {
        program.setup.engine = Engine::Default;
    }
    let mut solitary = 0;
    program.setup.options.retain(|(name, _)| {
        let limited = context.tier < Tier::Experimental
            && context.profile.has_role(name, OptionRole::Solitary);
        solitary += usize::from(limited);
        !limited || solitary == 1
    });
    let optimizes = program.setup.engine == Engine::Optimize;
    // The other engines hold a whole portfolio of tactics, and copying that takes longer than a test may.
    let light = matches!(program.setup.engine, Engine::Simple | Engine::Tactic(_));
    let mut scopes = Scopes::default();
    program.calls.retain_mut(|call| {
        match call {
            Call::Pop(count) => *count = (*count).min(scopes.depth() as u32),
            Call::Assert { tracked, .. } => {
                *tracked &= context.profile.supports(CallKind::AssertTracked)
            }
            Call::Check { core, .. } => *core &= context.profile.supports(CallKind::CheckCore),
            Call::CheckUsing(_) | Call::Apply(_) | Call::Consequences { .. } if optimizes => {
                *call = Call::check()
            }
            _ => {}
        }
        let legal = match call {
            Call::Pop(count) => *count > 0,
            Call::Translate => scopes.depth() == 0 && light,
            Call::Cubes(_) => !optimizes,
            Call::Objective { .. } | Call::Soft { .. } => optimizes,
            _ => true,
        };
        legal && context.profile.supports(call.kind()) && scopes.step(0, call)
    });
    program.calls.iter().find(|call| call.asks())?;
    let mut program = rewrite::compact(&program);
    let logic = Logic::of(&program);
    if let Engine::ForLogic(name) = &program.setup.engine
        && !Logic::named(name).is_some_and(|named| logic.within(&named))
    {
        program.setup.engine = Engine::Default;
    }
    logic.within(&allowed(context)).then_some(program)
}
