//! The registry of solvers, each in a folder of its own, and what their harnesses share. A harness
//! turns a program into calls and writes down what came back; it judges nothing.

mod bitwuzla;
#[cfg(feature = "cadical")]
mod cadical;
#[cfg(not(feature = "cadical"))]
mod cadical {
    pub mod target;
}
mod command;
mod cvc5;
mod depqbf;
mod ipasir;
#[cfg(feature = "kissat")]
mod kissat;
#[cfg(not(feature = "kissat"))]
mod kissat {
    pub mod target;
}
mod yices;
mod z3;

/// Every target. One that is built from source is listed in `recipes.rs` too.
pub const TARGETS: &[Target] = &[
    z3::target::TARGET,
    cadical::target::TARGET,
    kissat::target::TARGET,
    bitwuzla::target::TARGET,
    cvc5::target::TARGET,
    yices::target::TARGET,
    ipasir::target::TARGET,
    depqbf::target::TARGET,
    command::target::TARGET,
];

mod counters;
mod crash_rules;
mod data;
mod ffi;
mod harness;
mod library;
mod linked;
mod qbf_as_smt;
mod readback;
mod samples;
mod sat_driver;
mod smt_driver;
mod stock;
mod targets;
#[cfg(test)]
mod testing;
mod text_driver;
mod text_options;
mod with_options;

pub use command::OptionTable;
pub use counters::{COMPILER_FLAGS, Counters};
pub use crash_rules::{Assertion, CrashRules};
pub use ffi::with_proof;
pub use harness::{Harness, Log, ProcessTraits, Reproducer, TextRoute};
pub use library::Library;
pub use linked::{LINKED, Linked, sanitizer_flags};
use linked::{c_compiler, linked_solver};
pub use stock::{BinaryInvocation, SameBuild};
pub use targets::{
    Opened, SharedHarness, Target, crash_rules, fetched_references, open, released_reference,
    targets_help,
};
