//! Words the help of the flags that several commands share, so that each command's help speaks of that command.

use clap::Command;

/// Each row has a command, the id of one of its flags, and the help of that flag there.
#[rustfmt::skip]
const HELP: &[(&str, &str, &str)] = &[
    ("fuzz", "timeout", "Wall clock for one test, such as 500ms or 2s [default: 400ms, or 2s in a run that is to repeat]"),
    ("fuzz", "memory", "Memory for one test [default: 2048]"),
    ("fuzz", "work", "Work for one check, in multiples of the usual limit [default: 1, and more for a small check that meets it]"),
    ("check", "timeout", "Wall clock for one file, such as 500ms or 2s [default: 60s]"),
    ("check", "memory", "Memory for one file [default: 8192]"),
    ("check", "work", "Work for one check, where 1 is what `squall fuzz` allows [default: no limit]"),
    ("reduce", "timeout", "Wall clock for the first run of the input; candidates get less [default: 60s]"),
    ("reduce", "memory", "Memory for one candidate [default: 8192]"),
    ("reduce", "work", "Work for one check of a candidate, where 1 is what `squall fuzz` allows [default: no limit]"),
    ("bisect", "timeout", "Wall clock for a file on one release; a finding keeps its own limits [default: 60s]"),
    ("bisect", "memory", "Memory for a file on one release [default: 8192]"),
    ("bisect", "work", "Work for one check of a file, where 1 is what `squall fuzz` allows [default: no limit]"),
    ("perf", "timeout", "Wall clock for the target on one input; a reference gets this divided by the gap [default: 1s, or as --sizes says]"),
    ("perf", "memory", "Memory for one solver on one input [default: 2048]"),
    ("perf", "work", "Work for the target on one input, where 1 is what `squall fuzz` allows [default: 40 for each second of --timeout]"),
    ("perf", "runs", "Stop after this many inputs"),
    ("minimize", "timeout", "Wall clock for one entry [default: 400ms]"),
    ("minimize", "memory", "Memory for one entry [default: 2048]"),
    ("minimize", "work", "Work for one check of an entry, where 1 is what `squall fuzz` allows [default: 1]"),
];

/// The command and all below it, with the help texts of `HELP`.
pub fn worded(command: Command) -> Command {
    let name = command.get_name().to_owned();
    let command = command.mut_args(|flag| {
        let row = HELP
            .iter()
            .find(|(own, id, _)| *own == name && flag.get_id() == id);
        match row {
            Some(&(_, _, help)) => flag.help(help),
            None => flag,
        }
    });
    command.mut_subcommands(worded)
}

#[cfg(test)]
mod tests {
    use super::*;
    use clap::CommandFactory;

    /// The command, id and help of each flag.
    fn flags(command: &Command) -> Vec<[String; 3]> {
        let own = command.get_arguments().map(|flag| {
            let help = flag.get_help().map(ToString::to_string).unwrap_or_default();
            [command.get_name().into(), flag.get_id().to_string(), help]
        });
        own.chain(command.get_subcommands().flat_map(flags))
            .collect()
    }

    #[test]
    fn every_row_has_its_flag_and_every_limit_its_row() {
        let flags = flags(&worded(super::super::Arguments::command()));
        for &(command, id, help) in HELP {
            assert!(
                flags.contains(&[command, id, help].map(String::from)),
                "{command} {id}"
            );
        }
        for [command, id, help] in flags.iter().filter(|[_, id, _]| id == "memory") {
            assert!(help.contains("[default: "), "{command} {id}");
        }
    }
}
