//! The targets `z3` and `z3:LIB`.

use super::Z3;
use crate::harnesses::{Assertion, CrashRules, Opened, Target, linked_solver};

pub const TARGET: Target = Target {
    name: "z3",
    help: &[
        ("z3", "the built-in Z3"),
        ("z3:LIB", "a libz3.so, from release 4.8.7 on"),
    ],
    linked: linked_solver!("z3", "Z3"),
    open: |library| match library {
        Some(path) => Ok(Opened::smt(Z3::load(path)?)),
        #[cfg(feature = "z3")]
        None => Ok(Opened::smt(Z3::linked())),
        #[cfg(not(feature = "z3"))]
        None => Err(TARGET.not_linked()),
    },
    crash_rules: Some(CrashRules {
        assertion,
        fatal_messages: &[],
        reporting_functions: &[
            "invoke_exit_action",
            "invoke_debugger",
            "notify_assertion",
            "memory::",
        ],
        utility_files: &["src/util/"],
    }),
};

/// Reads what `SASSERT`, `VERIFY` and `UNREACHABLE` print.
fn assertion(output: &str) -> Option<Assertion<'_>> {
    let mut lines = output.split_once("ASSERTION VIOLATION\n")?.1.lines();
    Some(Assertion {
        file: lines.next()?.strip_prefix("File: ")?,
        line: lines.next()?.strip_prefix("Line: ")?,
        condition: lines.next()?.trim(),
    })
}
