//! Generates SAT programs: the formulas of the papers, and incremental scripts over structured
//! formulas.

mod call_mix;
mod circuit;
mod formula;
mod gates;
mod hard;
mod papers;
mod script;
mod settings;
mod structure;

pub use call_mix::CallMix;
pub use formula::Formula;
pub use script::{Script, setup};
pub use settings::{draw_settings, redraw};
pub use structure::any_piece;

use super::{Lits, Program, Sat, logic};
use crate::base::{Choices, Context, Generator, TestKind, TimeShareSpec, Work};
use papers::{CnFuzz, FuzzSat, ThreeSat};
use structure::Piece;

const HARD: &str = "hard";

/// One hard formula costs as much as hundreds of other tests, so it would lose any competition for time.
pub const TIME_SHARES: &[TimeShareSpec] = &[
    TimeShareSpec {
        share: 0.85,
        share_without_coverage: 0.85,
        ..TimeShareSpec::WHOLE
    },
    TimeShareSpec {
        sources: &[HARD],
        kind: TestKind::Configured,
        work: Work::Deep,
        follows_history: false,
        share: 0.15,
        share_without_coverage: 0.15,
    },
];

pub const GENERATORS: &[Generator<Sat>] = &[
    Generator {
        name: "3satgen",
        weight: 0.01,
        run: |choices, context| {
            single_check(choices, context, |choices| ThreeSat::PAPER.clauses(choices))
        },
    },
    Generator {
        name: "cnfuzz",
        weight: 0.02,
        run: |choices, context| {
            single_check(choices, context, |choices| CnFuzz::PAPER.clauses(choices))
        },
    },
    Generator {
        name: "fuzzsat",
        weight: 0.02,
        run: |choices, context| {
            single_check(choices, context, |choices| FuzzSat::PAPER.clauses(choices))
        },
    },
    Generator {
        name: "api-script",
        weight: 4.0,
        run: |choices, context| scripted(choices, context, any_piece),
    },
    Generator {
        name: "gates",
        weight: 3.0,
        run: |choices, context| scripted(choices, context, gates::collapsing_gates),
    },
    Generator {
        name: "miter",
        weight: 0.5,
        run: |choices, context| scripted(choices, context, circuit::miter),
    },
    Generator {
        name: "xors",
        weight: 0.2,
        run: |choices, context| scripted(choices, context, structure::xors),
    },
    Generator {
        name: "equivalences",
        weight: 0.2,
        run: |choices, context| scripted(choices, context, structure::equivalences),
    },
    Generator {
        name: "cardinality",
        weight: 0.2,
        run: |choices, context| scripted(choices, context, structure::cardinality),
    },
    Generator {
        name: "pigeonhole",
        weight: 0.2,
        run: |choices, context| scripted(choices, context, structure::pigeonhole),
    },
    Generator {
        name: HARD,
        weight: 0.01,
        run: |choices, context| allows_sat(context).then(|| hard::hard_formula(choices, context)),
    },
    super::qbf::generate::BLOCKSQBF,
    super::qbf::generate::QBFUZZ,
    super::qbf::generate::VARIED,
    super::qbf::generate::SCRIPT,
];

fn allows_sat(context: &Context) -> bool {
    context.logic != Some(logic::QBF) && context.profile.logics.contains(logic::SAT)
}

/// One formula and one check, as in a DIMACS file.
fn single_check(
    choices: &mut Choices,
    context: &Context,
    clauses: fn(&mut Choices) -> Vec<Lits>,
) -> Option<Program> {
    allows_sat(context).then(|| {
        let mut program = setup(choices, context);
        program
            .calls
            .append(&mut Program::from_clauses(clauses(choices)).calls);
        program
    })
}

fn scripted(choices: &mut Choices, context: &Context, piece: Piece) -> Option<Program> {
    allows_sat(context).then(|| script::script(choices, context, piece))
}

#[cfg(all(test, feature = "cadical"))]
mod tests;
