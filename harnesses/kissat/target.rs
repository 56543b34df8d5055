//! The target `kissat`.

use crate::harnesses::{CrashRules, Target, linked_solver};

pub const TARGET: Target = Target {
    name: "kissat",
    help: &[("kissat", "the built-in Kissat")],
    linked: linked_solver!("kissat", "Kissat"),
    open: |library| match library {
        Some(path) => Err(format!(
            "`kissat` takes no library; name one as ipasir:{path}, or a binary as cmd:{path}"
        )),
        #[cfg(feature = "kissat")]
        None => Ok(crate::harnesses::Opened::sat(super::Kissat::linked())),
        #[cfg(not(feature = "kissat"))]
        None => Err(TARGET.not_linked()),
    },
    crash_rules: Some(CrashRules {
        reporting_functions: &["kissat_abort", "kissat_fatal"],
        ..CrashRules::NONE
    }),
};
