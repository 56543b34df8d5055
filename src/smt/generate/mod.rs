//! The generators of SMT programs. Each takes its operators from the operator table, and keeps to the solver's
//! profile, the user's logic and the tier of options. src/smt/sources.txt describes each one.
//!
//! A generator draws a `SwarmConfig`, makes terms with a `Builder`, spreads them over calls with a `Script`, draws
//! options and an engine with a `SetupGenerator`, and ends with `finish`.

mod atoms;
mod axioms;
mod binders;
mod builder;
mod calls;
mod circuits;
mod common;
mod datatypes;
mod declarations;
mod extensions;
mod finish;
mod horn;
mod layered;
mod near_values;
mod operation;
mod planted;
mod planted_horn;
mod pools;
mod script;
mod session;
mod setup;
mod swarm;
mod sweep;
mod terms;
#[cfg(test)]
pub mod tests;
mod theories;
pub mod trees;
mod values;

pub use builder::Builder;
pub use circuits::has_large_circuit;
pub use finish::finish;
pub use script::{ExpectedAnswer, Script};
pub use setup::SetupGenerator;
pub use swarm::SwarmConfig;
pub use terms::is_connective;

use super::{Program, Smt};
use crate::base::{Choices, Context, Generator};
use layered::Division;

const fn generator(
    name: &'static str,
    weight: f64,
    run: fn(&mut Choices, &Context) -> Option<Program>,
) -> Generator<Smt> {
    Generator { name, weight, run }
}

/// Each generator, with the name that users type and its weight among the others in its time share.
pub const GENERATORS: &[Generator<Smt>] = &[
    generator("layered-bv", 0.3, |c, context| {
        layered::bit_vectors(c, context, Division::Free)
    }),
    generator("no-div", 0.1, |c, context| {
        layered::bit_vectors(c, context, Division::Absent)
    }),
    generator("guard-div", 0.1, |c, context| {
        layered::bit_vectors(c, context, Division::Guarded)
    }),
    generator("layered", 2.0, layered::any_theory),
    generator("terms", 5.0, theories::terms),
    generator("linear", 1.5, theories::linear),
    generator("difference", 0.7, theories::difference),
    generator("polynomial", 1.2, theories::polynomial),
    generator("counting", 1.0, theories::counting),
    generator("words", 1.0, theories::words),
    generator("miter", 0.7, theories::miter),
    generator("axioms", 1.0, theories::axioms),
    generator("prenex", 1.2, theories::prenex),
    generator("horn", 1.0, horn::horn),
    generator("clauses", 0.5, planted::clauses),
    generator("colouring", 0.3, planted::colouring),
    generator("scheduling", 0.3, planted::scheduling),
    generator("session", 1.0, session::session),
    generator("near-values", 6.0, near_values::near_values),
    generator("sweep", 4.0, sweep::sweep),
    generator("small-terms", 4.0, sweep::small_terms),
    generator("restate", 1.2, sweep::restate),
    generator("containers", 1.0, sweep::containers),
    generator("optimize", 1.0, theories::optimize),
    generator("rewriting", 1.0, theories::rewriting),
    generator("inspection", 9.0, calls::standalone),
    generator("banditfuzz", 0.0, trees::standalone),
    generator("extensions", 5.0, extensions::extensions),
    generator("lambdas", 1.0, extensions::lambdas),
    generator("updates", 1.0, extensions::updates),
    generator("planted-horn", 1.5, planted_horn::planted_horn),
];
