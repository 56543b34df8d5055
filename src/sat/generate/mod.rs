//! Makes programs from nothing.

mod circuit;
mod formula;
mod menu;
mod papers;
mod script;
mod settings;
mod structure;
mod tangle;

pub use formula::Formula;
pub use menu::Menu;
pub use script::{Script, setup};
pub use settings::{draw_settings, redraw};
pub use structure::any_piece;

use super::{Lits, Program, Sat, group};
use crate::base::{Choices, Context, Generator};
use papers::{CnFuzz, FuzzSat, ThreeSat};
use structure::Piece;

pub const GENERATORS: &[Generator<Sat>] = &[
    Generator {
        name: "3satgen",
        weight: 0.01,
        run: |c, x| once(c, x, |c| ThreeSat::PAPER.clauses(c)),
    },
    Generator {
        name: "cnfuzz",
        weight: 0.02,
        run: |c, x| once(c, x, |c| CnFuzz::PAPER.clauses(c)),
    },
    Generator {
        name: "fuzzsat",
        weight: 0.02,
        run: |c, x| once(c, x, |c| FuzzSat::PAPER.clauses(c)),
    },
    Generator {
        name: "api-script",
        weight: 4.0,
        run: |c, x| scripted(c, x, any_piece),
    },
    Generator {
        name: "gates",
        weight: 3.0,
        run: |c, x| scripted(c, x, tangle::tangle),
    },
    Generator {
        name: "miter",
        weight: 0.5,
        run: |c, x| scripted(c, x, circuit::miter),
    },
    Generator {
        name: "xors",
        weight: 0.2,
        run: |c, x| scripted(c, x, structure::xors),
    },
    Generator {
        name: "equivalences",
        weight: 0.2,
        run: |c, x| scripted(c, x, structure::equivalences),
    },
    Generator {
        name: "cardinality",
        weight: 0.2,
        run: |c, x| scripted(c, x, structure::cardinality),
    },
    Generator {
        name: "pigeonhole",
        weight: 0.2,
        run: |c, x| scripted(c, x, structure::pigeonhole),
    },
    super::qbf::generate::BLOCKSQBF,
    super::qbf::generate::QBFUZZ,
    super::qbf::generate::VARIED,
    super::qbf::generate::SCRIPT,
];

fn wanted(context: &Context) -> bool {
    context.logic != Some(group::QBF) && context.profile.has(group::LOGIC, group::SAT)
}

/// One formula and one check, as in a DIMACS file.
fn once(
    choices: &mut Choices,
    context: &Context,
    clauses: fn(&mut Choices) -> Vec<Lits>,
) -> Option<Program> {
    wanted(context).then(|| {
        let mut program = setup(choices, context);
        program
            .calls
            .append(&mut Program::from_clauses(clauses(choices)).calls);
        program
    })
}

fn scripted(choices: &mut Choices, context: &Context, piece: Piece) -> Option<Program> {
    wanted(context).then(|| script::script(choices, context, piece))
}

#[cfg(all(test, feature = "cadical"))]
mod tests;
