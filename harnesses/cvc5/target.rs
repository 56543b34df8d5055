//! The target `cvc5:LIB`.

use super::Cvc5;
use crate::harnesses::{CrashRules, Opened, Target};

pub const TARGET: Target = Target {
    name: "cvc5",
    help: &[("cvc5:LIB", "a libcvc5.so, from release 1.2 on")],
    linked: None,
    open: |library| Ok(Opened::smt(Cvc5::load(TARGET.required(library)?)?)),
    crash_rules: Some(CrashRules {
        fatal_messages: &["Fatal failure within "],
        utility_files: &["src/util/"],
        ..CrashRules::NONE
    }),
};
