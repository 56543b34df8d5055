//! The target `ipasir:LIB`.

use super::Ipasir;
use crate::harnesses::{Opened, Target};

pub const TARGET: Target = Target {
    name: "ipasir",
    help: &[(
        "ipasir:LIB",
        "any SAT solver, as a library with the IPASIR interface",
    )],
    linked: None,
    open: |library| Ok(Opened::sat(Ipasir::load(TARGET.required(library)?)?)),
    crash_rules: None,
};
