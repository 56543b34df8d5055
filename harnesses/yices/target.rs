//! The target `yices:LIB`.

use super::Yices;
use crate::harnesses::{CrashRules, Opened, Target};

pub const TARGET: Target = Target {
    name: "yices",
    help: &[("yices:LIB", "a libyices.so of release 2.6")],
    linked: None,
    open: |library| Ok(Opened::smt(Yices::load(TARGET.required(library)?)?)),
    crash_rules: Some(CrashRules {
        utility_files: &[
            "src/utils/",
            "src/terms/rationals.",
            "src/terms/terms.h",
            "src/terms/types.h",
        ],
        ..CrashRules::NONE
    }),
};
