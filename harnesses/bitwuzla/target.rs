//! The targets `bitwuzla` and `bitwuzla:LIB`.

use super::Bitwuzla;
use crate::harnesses::{CrashRules, Opened, Target, linked_solver};

pub const TARGET: Target = Target {
    name: "bitwuzla",
    help: &[
        ("bitwuzla", "the built-in Bitwuzla"),
        ("bitwuzla:LIB", "a libbitwuzla.so of release 0.8"),
    ],
    linked: linked_solver!("bitwuzla", "Bitwuzla"),
    open: |library| match library {
        Some(path) => Ok(Opened::smt(Bitwuzla::load(path)?)),
        #[cfg(feature = "bitwuzla")]
        None => Ok(Opened::smt(Bitwuzla::linked())),
        #[cfg(not(feature = "bitwuzla"))]
        None => Err(TARGET.not_linked()),
    },
    crash_rules: Some(CrashRules {
        fatal_messages: &["bitwuzla: error: "],
        reporting_functions: &[
            "bitwuzla_abort",
            "BitwuzlaAbortStream",
            "bzla::fp::SymFpuTraits::",
            "bzla::fp::SymFpuSymTraits::",
        ],
        utility_files: &[
            "src/node/node.",
            "src/type/type.",
            "src/lib/bv/bitvector.",
            "src/solver/fp/symfpu_wrapper.",
        ],
        ..CrashRules::NONE
    }),
};
