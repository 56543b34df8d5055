//! Generators of SMT programs. All derive from the operator table, and are narrowed by the solver's profile, the
//! user's logic and the tier of options. docs/smt-generation.md describes each.

mod axioms;
mod binders;
mod builder;
mod calls;
mod finish;
mod horn;
mod inputs;
mod layered;
mod operation;
mod outline;
mod palette;
mod pinch;
mod pools;
mod puzzles;
mod recipes;
mod script;
mod session;
mod setup;
mod shapes;
mod sweep;
mod terms;
#[cfg(test)]
pub mod tests;
pub mod trees;
mod values;

pub use builder::Builder;
pub use finish::finish;
pub use operation::has_large_circuit;
pub use palette::Palette;
pub use script::{Diet, Script};
pub use setup::Knobs;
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
        run: recipes::terms,
    },
    Generator {
        name: "linear",
        weight: 1.5,
        run: recipes::linear,
    },
    Generator {
        name: "difference",
        weight: 0.7,
        run: recipes::difference,
    },
    Generator {
        name: "polynomial",
        weight: 1.2,
        run: recipes::polynomial,
    },
    Generator {
        name: "counting",
        weight: 1.0,
        run: recipes::counting,
    },
    Generator {
        name: "words",
        weight: 1.0,
        run: recipes::words,
    },
    Generator {
        name: "miter",
        weight: 0.7,
        run: recipes::miter,
    },
    Generator {
        name: "axioms",
        weight: 1.0,
        run: recipes::axioms,
    },
    Generator {
        name: "prenex",
        weight: 1.2,
        run: recipes::prenex,
    },
    Generator {
        name: "horn",
        weight: 1.0,
        run: horn::horn,
    },
    Generator {
        name: "clauses",
        weight: 0.5,
        run: puzzles::clauses,
    },
    Generator {
        name: "colouring",
        weight: 0.3,
        run: puzzles::colouring,
    },
    Generator {
        name: "scheduling",
        weight: 0.3,
        run: puzzles::scheduling,
    },
    Generator {
        name: "session",
        weight: 1.0,
        run: session::session,
    },
    Generator {
        name: "pinch",
        weight: 6.0,
        run: pinch::pinch,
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
        run: recipes::optimize,
    },
    Generator {
        name: "rewriting",
        weight: 1.0,
        run: recipes::rewriting,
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
