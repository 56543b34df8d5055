//! `squall export` writes a finding as a regression test for the solver's own suite. The test fails while the bug is
//! there, and passes once it is fixed.

use super::saved::{Saved, Selection};
use super::{CommandResult, FamilyId, log, say, usage, warn};
use crate::base::{Kind, write_atomic};
use crate::smt::reproducer::{api_directive, commands, stock_part};
use anyhow::{Context, Result, anyhow, bail, ensure};
use std::fs;
use std::path::{Path, PathBuf};

const EXAMPLES: &str = "\
Examples:
  squall export squall-out/findings/wrong-unsat-1f2e3d4c --format z3test -o z3test/regressions/smt2
  squall export squall-out/findings/crash-5a6b7c8d --format cvc5 --expect sat -o cvc5/test/regress/cli/regress0";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// A finding's folder
    finding: PathBuf,
    /// The suite that the test is for
    #[arg(long)]
    format: Format,
    /// The folder that takes the test, whose files are named after the finding
    #[arg(short, long, value_name = "DIR")]
    out: PathBuf,
    /// The right answer to each check, for a crash on an input that Squall could not decide
    #[arg(long, value_name = "ANSWERS", value_delimiter = ',', value_parser = ["sat", "unsat", "unknown"])]
    expect: Vec<String>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    /// SMT-LIB, and the right output in a file of its own
    Z3test,
    /// SMT-LIB, with the flags and the right output in header comments
    Cvc5,
    /// SMT-LIB, with the right answer to each check as a :status
    Bitwuzla,
    /// A trace for CaDiCaL's Mobical
    Mobical,
    /// A C or C++ program that makes the API calls
    C,
}

impl Format {
    /// How the suite comes to run the test.
    fn next_step(self) -> &'static str {
        match self {
            Format::Z3test => "z3test runs every such pair of files in regressions/smt2.",
            Format::Cvc5 => "cvc5 runs it once test/regress/cli/CMakeLists.txt lists it.",
            Format::Bitwuzla => "Bitwuzla runs it once test/regress/meson.build lists it.",
            Format::Mobical => "CaDiCaL runs every trace in test/trace.",
            Format::C => {
                "Its opening comment says how to build it. It exits with status 0 once the bug is fixed."
            }
        }
    }
}

/// One file of a test.
struct TestFile {
    /// What follows the finding's id in its name.
    suffix: &'static str,
    text: String,
}

pub fn run(arguments: &Arguments) -> CommandResult {
    let selection = Selection::open(&arguments.finding)?;
    let saved = selection.single()?;
    let files = test_files(saved, arguments)
        .with_context(|| format!("cannot export {}", saved.finding.id))
        .map_err(usage)?;
    let path_of = |file: &TestFile| {
        arguments
            .out
            .join(format!("{}.{}", saved.finding.id, file.suffix))
    };
    for file in &files {
        let path = path_of(file);
        if fs::read(&path).is_ok_and(|old| old != file.text.as_bytes()) {
            return Err(usage(anyhow!(
                "{} exists already, with other text",
                path.display()
            )));
        }
    }
    fs::create_dir_all(&arguments.out)
        .with_context(|| format!("cannot create {}", arguments.out.display()))
        .map_err(usage)?;
    for file in &files {
        write_atomic(&path_of(file), &file.text)?;
        say(&format!("{}\n", path_of(file).display()));
    }
    log(arguments.format.next_step());
    Ok(false)
}

fn test_files(saved: &Saved, arguments: &Arguments) -> Result<Vec<TestFile>> {
    let file = |suffix, text| TestFile { suffix, text };
    let script = || Script::of(saved, &arguments.expect);
    let is_about_model = saved.finding.kind == Kind::InvalidModel;
    let if_model = |text| if is_about_model { text } else { "" };
    Ok(match arguments.format {
        Format::Z3test => {
            let script = script()?;
            let validation = if_model("(set-option :model_validate true)\n");
            vec![
                file(
                    "smt2",
                    format!("{validation}{}", script.text(|_| String::new())),
                ),
                file("expected.out", script.each_answer("")),
            ]
        }
        Format::Cvc5 => {
            let script = script()?;
            let has_scopes = script.commands.iter().any(|line| line.starts_with("(push"));
            let is_incremental = has_scopes || script.answers.len() > 1;
            let flags = [
                is_incremental.then_some(" --incremental"),
                is_about_model.then_some(" --check-models"),
            ];
            let mut header = match String::from_iter(flags.into_iter().flatten()) {
                flags if flags.is_empty() => flags,
                flags => format!("; COMMAND-LINE:{flags}\n"),
            };
            header += &script.each_answer("; EXPECT: ");
            vec![file("smt2", header + &script.text(|_| String::new()))]
        }
        Format::Bitwuzla => {
            let script = script()?;
            ensure!(
                script.answers.iter().all(|answer| answer != "unknown"),
                "its suite takes no `unknown`"
            );
            let validation = if_model("(set-option :check-model true)\n");
            let text = script.text(|answer| format!("(set-info :status {answer})\n"));
            vec![file("smt2", format!("{validation}{text}"))]
        }
        Format::Mobical => vec![file("trace", reproducer(saved, "repro.mobical")?)],
        Format::C => {
            let suffix = if saved.folder.join("repro.cpp").exists() {
                "cpp"
            } else {
                "c"
            };
            let name = format!("repro.{suffix}");
            let text = reproducer(saved, &name)?;
            // The name first stands in the build line.
            let renamed = format!(" {}.{suffix} ", saved.finding.id);
            vec![file(
                suffix,
                text.replacen(&format!(" {name} "), &renamed, 1),
            )]
        }
    })
}

/// The text of a reproducer that was seen to show the failure.
fn reproducer(saved: &Saved, file: &str) -> Result<String> {
    let mut runs = saved.finding.reproducers.iter();
    match runs.find(|run| run.file == file).map(|run| run.reproduces) {
        Some(Some(true)) => read(&saved.folder.join(file)),
        Some(Some(false)) => bail!("its {file} does not show the failure"),
        _ if saved.finding.unfinished() => {
            bail!(
                "its reproducers have not been run; `squall reduce {}` runs them",
                saved.folder.display()
            )
        }
        _ => bail!("it has no {file}"),
    }
}

fn read(path: &Path) -> Result<String> {
    fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))
}

fn is_check(command: &str) -> bool {
    command.starts_with("(check-sat")
}

/// Whether a command prints what a right solver may word in many ways.
fn prints_more(command: &str) -> bool {
    let starts = [
        "(get-",
        "(simplify",
        "(apply",
        "(eval",
        "(query",
        "(display",
        "(echo",
        "(labels",
    ];
    starts.iter().any(|start| command.starts_with(start))
}

/// An SMT-LIB script whose only output is the answers to its checks.
struct Script {
    commands: Vec<String>,
    /// The right answer to each check.
    answers: Vec<String>,
}

impl Script {
    fn of(saved: &Saved, expected: &[String]) -> Result<Script> {
        let finding = &saved.finding;
        let path = saved.repro_path();
        ensure!(
            FamilyId::of_extension(&path) == Some(FamilyId::Smt),
            "its input is not SMT-LIB"
        );
        ensure!(!finding.needs_api(), "it needs the API; try --format c");
        let text = read(&path)?;
        let text = stock_part(&text);
        if let Some(line) = api_directive(text) {
            bail!("a solver's text cannot say `{line}`; try --format c");
        }
        let last_answer = match finding.kind {
            Kind::WrongUnsat | Kind::InvalidModel => Some("sat"),
            Kind::WrongSat => Some("unsat"),
            kind if kind.is_death() => None,
            kind => bail!("the answers to its checks do not show a {kind} finding; try --format c"),
        };
        let mut commands = Vec::from_iter(commands(text).map(String::from));
        // A crash may need any of its commands, and `get-consequences` gives one of the answers.
        let is_needed =
            |command: &str| last_answer.is_none() || command.starts_with("(get-consequences");
        if let Some(command) = commands
            .iter()
            .find(|command| prints_more(command) && is_needed(command))
        {
            bail!("the right output of `{command:.60}` is not known; try --format c");
        }
        commands.retain(|command| !prints_more(command));
        let checks = commands.iter().filter(|command| is_check(command)).count();
        ensure!(checks > 0, "its input has no check; try --format c");
        let recorded = finding.stock.as_ref().map_or(&[][..], |run| &run.answers);
        let answers = match (expected, last_answer) {
            ([_, ..], _) => expected.to_vec(),
            _ if recorded.len() == checks => recorded.to_vec(),
            (_, Some(answer)) if checks == 1 => vec![answer.into()],
            _ => bail!(
                "the right answers to its {checks} check(s) are not known; give them with --expect"
            ),
        };
        ensure!(
            answers.len() == checks,
            "its input has {checks} check(s), and --expect gives {}",
            answers.len()
        );
        if !finding.stock.as_ref().is_some_and(|run| run.result.shows()) {
            warn(
                "Squall has not seen the solver's binary show it, so see that the test fails there",
            );
        }
        Ok(Script { commands, answers })
    }

    /// The commands. `before_check` gives what is to stand before a check with this answer.
    fn text(&self, before_check: impl Fn(&str) -> String) -> String {
        let mut answers = self.answers.iter();
        let lines = self.commands.iter().map(|command| {
            let answer = is_check(command).then(|| answers.next()).flatten();
            format!(
                "{}{command}\n",
                answer.map_or(String::new(), |answer| before_check(answer))
            )
        });
        lines.collect()
    }

    /// A line for each answer, which starts with `start`.
    fn each_answer(&self, start: &str) -> String {
        self.answers
            .iter()
            .map(|answer| format!("{start}{answer}\n"))
            .collect()
    }
}
