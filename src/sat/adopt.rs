//! Prepares a user's seed for a campaign.

use super::{Call, Program, Verb, validate};
use crate::base::Context;

/// Larger seeds take so long that a campaign would learn little from them.
const MAX_CALLS: usize = 50_000;

pub fn adopt(mut seed: Program, context: &Context) -> Result<Program, String> {
    if seed.calls.len() > MAX_CALLS {
        return Err(format!("it has more than {MAX_CALLS} clauses and calls"));
    }
    let logic = seed.logic();
    if let Some(wanted) = context.logic.filter(|&wanted| wanted != logic) {
        return Err(format!("it is {logic}, not {wanted}"));
    }
    seed.options.clear();
    if !seed
        .calls
        .iter()
        .all(|call| context.profile.supports(call.verb))
    {
        seed = seed.portable();
    }
    // If the solver traces its proof, its `unsat` needs no run of the reference.
    if context.profile.supports(Verb::Trace)
        && seed.calls.iter().all(|call| call.verb != Verb::Trace)
    {
        seed.calls.insert(0, Call::new(Verb::Trace, &[0]));
    }
    validate::validate(&seed, context.profile).map(|()| seed)
}
