//! Prints what the binary says about itself: `--version`, `squall licences`, `squall completions` and `squall flags`.

use super::{Arguments, CommandResult, say};
use crate::harnesses::{COMPILER_FLAGS, LINKED, sanitizer_flags};
use clap::CommandFactory;

pub fn version() -> String {
    let solvers = String::from_iter(
        LINKED
            .iter()
            .map(|solver| format!("\n{} {}", solver.name, solver.version)),
    );
    let sanitizers = if cfg!(feature = "asan") {
        "\nwith ASan, UBSan and leak detection"
    } else {
        ""
    };
    format!("{}{solvers}{sanitizers}", env!("CARGO_PKG_VERSION"))
}

pub fn licences() -> CommandResult {
    say(concat!(
        "Squall\n\n",
        include_str!("../../LICENSE"),
        "\n",
        include_str!("../../NOTICE")
    ));
    for solver in LINKED.iter() {
        say(&format!(
            "\n{} {}\n\n{}",
            solver.name, solver.version, solver.licence
        ));
    }
    Ok(false)
}

pub fn completions(shell: clap_complete::Shell) -> CommandResult {
    let mut script = Vec::new();
    let command = &mut super::help::worded(Arguments::command());
    clap_complete::generate(shell, command, "squall", &mut script);
    say(&String::from_utf8_lossy(&script));
    Ok(false)
}

pub fn flags() -> CommandResult {
    let flags = Vec::from_iter([COMPILER_FLAGS].into_iter().chain(sanitizer_flags()));
    say(&format!("{}\n", flags.join(" ")));
    Ok(false)
}
