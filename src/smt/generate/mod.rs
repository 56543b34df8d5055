//! The generators of SMT programs. Each takes its operators from the operator table, and keeps to the solver's
//! profile, the user's logic and the tier of options. docs/smt-generation.md describes each one.
//!
//! A generator draws a `SwarmConfig`, makes terms with a `Builder`, spreads them over calls with a `Script`, draws
//! options and an engine with a `SetupGenerator`, and ends with `finish`.

mod atoms;
mod axioms;
mod binders;
mod builder;
mod calls;
mod circuits;
mod finish;
mod horn;
mod inputs;
mod layered;
mod near_values;
mod operation;
mod planted;
mod pools;
mod script;
mod session;
mod setup;
mod steps;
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

use super::Smt;
use crate::base::Generator;
use layered::Division;

pub const GENERATORS: &[Generator<Smt>] = &[
    Generator {
        name: "layered-bv",
        weight: 0.3,
        run: |c, context| layered::bit_vectors(c, context, Division::Free),
    },
    Generator {
        name: "no-div",
        weight: 0.1,
        run: |c, context| layered::bit_vectors(c, context, Division::Absent),
    },
    Generator {
        name: "guard-div",
        weight: 0.1,
        run: |c, context| layered::bit_vectors(c, context, Division::Guarded),
    },
    Generator {
        name: "layered",
        weight: 2.0,
        run: layered::any_theory,
    },
    Generator {
        name: "terms",
        weight: 5.0,
        run: theories::terms,
    },
    Generator {
        name: "linear",
        weight: 1.5,
        run: theories::linear,
    },
    Generator {
        name: "difference",
        weight: 0.7,
        run: theories::difference,
    },
    Generator {
        name: "polynomial",
        weight: 1.2,
        run: theories::polynomial,
    },
    Generator {
        name: "counting",
        weight: 1.0,
        run: theories::counting,
    },
    Generator {
        name: "words",
        weight: 1.0,
        run: theories::words,
    },
    Generator {
        name: "miter",
        weight: 0.7,
        run: theories::miter,
    },
    Generator {
        name: "axioms",
        weight: 1.0,
        run: theories::axioms,
    },
    Generator {
        name: "prenex",
        weight: 1.2,
        run: theories::prenex,
    },
    Generator {
        name: "horn",
        weight: 1.0,
        run: horn::horn,
    },
    Generator {
        name: "clauses",
        weight: 0.5,
        run: planted::clauses,
    },
    Generator {
        name: "colouring",
        weight: 0.3,
        run: planted::colouring,
    },
    Generator {
        name: "scheduling",
        weight: 0.3,
        run: planted::scheduling,
    },
    Generator {
        name: "session",
        weight: 1.0,
        run: session::session,
    },
    Generator {
        name: "pinch",
        weight: 6.0,
        run: near_values::near_values,
    },
    Generator {
        name: "sweep",
        weight: 4.0,
        run: sweep::sweep,
    },
    Generator {
        name: "small-terms",
        weight: 4.0,
        run: sweep::small_terms,
    },
    Generator {
        name: "restate",
        weight: 1.2,
        run: sweep::restate,
    },
    Generator {
        name: "containers",
        weight: 1.0,
        run: sweep::containers,
    },
    Generator {
        name: "optimize",
        weight: 1.0,
        run: theories::optimize,
    },
    Generator {
        name: "rewriting",
        weight: 1.0,
        run: theories::rewriting,
    },
    Generator {
        name: "inspection",
        weight: 9.0,
        run: calls::standalone,
    },
    Generator {
        name: "banditfuzz",
        weight: 0.0,
        run: trees::standalone,
    },
];
