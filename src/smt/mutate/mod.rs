//! The mutators of SMT programs. An assertion that was true under the parent's witness is true in the child, so known
//! answers survive. src/smt/sources.txt describes each mutator.

mod bytes;
mod calls;
pub mod construct;
mod excerpt;
mod setup;
pub mod storm;
mod terms;
#[cfg(test)]
mod tests;

use super::generate::{Builder, SwarmConfig, finish};
use super::logic::Logic;
use super::{Program, Smt, eval};
use crate::base::{Choices, Context, Mutator};
use std::borrow::Cow;

/// A larger parent is cut down first, so that big seeds give cheap tests and programs do not grow without end.
const MAX_TERMS: usize = 1200;
const MAX_CALLS: usize = 320;
const MAX_CHECKS: usize = 60;

macro_rules! mutators {
    ($($name:literal $weight:literal $mutation:path,)*) => {
        pub const MUTATORS: &[Mutator<Smt>] = &[$(Mutator {
            name: $name,
            weight: $weight,
            run: |parent, donor, choices, context| mutate($mutation, parent, donor, choices, context),
        },)* Mutator { name: "choices", weight: 9.0, run: bytes::choices }];
    };
}

// Each row has the name that users type, the weight among the others in its time share, and the mutation.
mutators! {
    "storm" 2.0 storm::mutation,
    "fragments" 4.0 calls::fragments,
    "operator" 4.0 terms::operator,
    "operand" 3.0 terms::operand,
    "constant" 3.0 terms::constant,
    "grow" 4.0 terms::grow,
    "hoist" 1.0 terms::hoist,
    "splice" 3.0 terms::splice,
    "quantify" 1.4 calls::quantify,
    "query" 2.0 calls::query,
    "calls" 2.0 calls::shuffle,
    "scopes" 1.4 calls::scopes,
    "extra-calls" 2.0 calls::extra_calls,
    "options" 6.0 setup::options,
    "engine" 4.0 setup::engine,
    "tactics" 6.0 setup::tactics,
}

/// Takes a builder that holds the parent, and a second program from which parts may be copied.
type Mutation = fn(Builder, &Program) -> Option<Program>;

/// Runs one mutation, with the steps before and after it that all share.
fn mutate(
    mutation: Mutation,
    parent: &Program,
    donor: &Program,
    choices: &mut Choices,
    context: &Context,
) -> Option<Program> {
    parent.terms.first()?;
    let mut program = within_bounds(parent, choices)?.into_owned();
    let mut witness = program.witness.take().unwrap_or_default();
    eval::fill(&program, &mut witness);
    program.witness = Some(witness);
    let mut logic = Logic::of(&program);
    // New terms mostly stay in the parent's logic, which decides the solver's strategy.
    if choices.chance(0.15) {
        logic.linear = true;
        logic.extensions = true;
        logic.nonlinear |= choices.chance(0.2);
    }
    let swarm = SwarmConfig::for_logic(choices, context, logic);
    let mut builder = Builder::new(choices, context, swarm, program);
    if builder.variables().is_empty() && logic.quantifiers {
        builder.use_only_bound_variables();
    }
    let child = mutation(builder, donor)?;
    finish(child, context).filter(|child| child != parent)
}

/// The program, or an excerpt of it if it is too large to mutate.
fn within_bounds<'p>(program: &'p Program, choices: &mut Choices) -> Option<Cow<'p, Program>> {
    let checks = program.calls.iter().filter(|call| call.is_check()).count();
    if program.terms.len() > MAX_TERMS {
        excerpt::formulas(program, choices).map(Cow::Owned)
    } else if program.calls.len() > MAX_CALLS || checks > MAX_CHECKS {
        Some(Cow::Owned(excerpt::calls(program, choices)))
    } else {
        Some(Cow::Borrowed(program))
    }
}
