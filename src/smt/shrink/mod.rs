//! Holds the passes that make an SMT program smaller. Those that remove the most for one test come
//! first.

mod calls;
mod declarations;
mod deltasmt;
mod depth;
mod edit;
mod features;
mod setup;
mod simplify;
mod storm;
mod subterms;
mod terms;
mod widths;
mod witness;

pub use features::{failure_features, features, focus_features, operator_features};
pub use witness::{cannot_fail, prove};

use super::Program;
use crate::base::Pass;

pub const PASSES: &[Pass<Program>] = &[
    Pass {
        name: "calls",
        run: calls::calls,
    },
    Pass {
        name: "deep terms",
        run: depth::shorten,
    },
    Pass {
        name: "options",
        run: setup::options,
    },
    Pass {
        name: "tactics",
        run: setup::tactics,
    },
    Pass {
        name: "subterms ground",
        run: subterms::ground,
    },
    Pass {
        name: "subterms innermost",
        run: subterms::innermost,
    },
    Pass {
        name: "DeltaSMT Boolean layer",
        run: deltasmt::boolean_layer,
    },
    Pass {
        name: "STORM bounds",
        run: storm::bounds,
    },
    Pass {
        name: "witness values",
        run: terms::witness_values,
    },
    Pass {
        name: "DeltaSMT terms",
        run: deltasmt::terms,
    },
    Pass {
        name: "DeltaSMT new root",
        run: deltasmt::new_root,
    },
    Pass {
        name: "plain calls",
        run: calls::plain,
    },
    Pass {
        name: "structure",
        run: terms::structure,
    },
    Pass {
        name: "simplify equalities",
        run: simplify::equalities,
    },
    Pass {
        name: "simplify definitions",
        run: simplify::definitions,
    },
    Pass {
        name: "simplify terms",
        run: simplify::terms,
    },
    Pass {
        name: "declarations",
        run: declarations::parts,
    },
    Pass {
        name: "widths",
        run: widths::widths,
    },
    Pass {
        name: "constants",
        run: terms::constants,
    },
    Pass {
        name: "structure of single operands",
        run: terms::single_operands,
    },
];

/// The passes that run once, at the end.
pub const FINAL_PASSES: &[Pass<Program>] = &[
    Pass {
        name: "operators",
        run: terms::operators,
    },
    Pass {
        name: "witness",
        run: witness::shrink,
    },
    Pass {
        name: "names",
        run: declarations::names,
    },
];

pub const TRIMMING_PASSES: &[Pass<Program>] = &[
    Pass {
        name: "calls",
        run: calls::calls,
    },
    Pass {
        name: "options",
        run: setup::options,
    },
    Pass {
        name: "tactics",
        run: setup::tactics,
    },
];

#[cfg(test)]
mod tests;
