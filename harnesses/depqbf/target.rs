//! The targets `depqbf` and `depqbf:LIB`.

use super::DepQbf;
use crate::harnesses::{CrashRules, Opened, Target};

pub const TARGET: Target = Target {
    name: "depqbf",
    help: &[
        ("depqbf", "the system's DepQBF library"),
        ("depqbf:LIB", "a libqdpll.so, from release 4 on"),
    ],
    linked: None,
    open: |library| Ok(Opened::sat(DepQbf::load(library)?)),
    crash_rules: Some(CrashRules {
        fatal_messages: &["[QDPLL] "],
        ..CrashRules::NONE
    }),
};
