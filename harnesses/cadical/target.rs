//! The target `cadical`.

use crate::harnesses::{CrashRules, Target, linked_solver};

pub const TARGET: Target = Target {
    name: "cadical",
    help: &[("cadical", "the built-in CaDiCaL")],
    linked: linked_solver!("cadical", "CaDiCaL"),
    open: |library| match library {
        Some(path) => Err(format!(
            "`cadical` takes no library; name one as ipasir:{path}"
        )),
        #[cfg(feature = "cadical")]
        None => Ok(crate::harnesses::Opened::sat(super::Cadical)),
        #[cfg(not(feature = "cadical"))]
        None => Err(TARGET.not_linked()),
    },
    crash_rules: Some(CrashRules {
        reporting_functions: &["CaDiCaL::fatal"],
        ..CrashRules::NONE
    }),
};
