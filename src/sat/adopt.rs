//! Readies a user's seed for a campaign.

use super::{Call, Program, Verb, group, validate};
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
    let offers = |verb: Verb| context.profile.has(group::CALL, verb.name());
    seed.options.clear();
    if !seed.calls.iter().all(|call| offers(call.verb)) {
        seed = seed.portable();
    }
    // With its own proof, `unsat` needs no second run.
    if offers(Verb::Trace) && seed.calls.iter().all(|call| call.verb != Verb::Trace) {
        seed.calls.insert(0, Call::new(Verb::Trace, &[0]));
    }
    validate::validate(&seed, context.profile).map(|()| seed)
}
