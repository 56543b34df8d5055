//! The target `cmd:COMMAND`.

use crate::harnesses::Target;

pub const TARGET: Target = Target {
    name: "cmd",
    help: &[(
        "cmd:COMMAND",
        "any solver's binary, given SMT-LIB, DIMACS or QDIMACS files",
    )],
    linked: None,
    open: |line| super::open(TARGET.required(line)?),
    crash_rules: None,
};
