//! `squall export` writes a finding as a regression test for the solver's own suite. The test fails while the bug is
//! there, and passes once it is fixed.

use super::saved::{Saved, Selection};
use super::{CommandResult, FamilyId, say, usage, warn};
use crate::base::{Kind, write_atomic};
use anyhow::{Context, Result, anyhow, bail, ensure};
use std::fs;
use std::path::{Path, PathBuf};

/// Starts a comment that Squall reads.
const DIRECTIVE: &str = "; squall ";

const EXAMPLES: &str = "\
Examples:
  squall export squall-out/findings/wrong-unsat-1f2e3d4c --format z3test -o z3test/regressions/smt2";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// A finding's folder
    finding: PathBuf,
    #[arg(long)]
    format: Format,
    /// The folder that takes the test, whose files are named after the finding
    #[arg(short, long, value_name = "DIR")]
    out: PathBuf,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    /// SMT-LIB, and the right output in a file of its own
    Z3test,
    /// SMT-LIB, with the right output in an EXPECT comment
    Cvc5,
    /// SMT-LIB, with the right answer as its :status
    Bitwuzla,
    /// A trace for CaDiCaL's Mobical
    Mobical,
    /// A C or C++ program that makes the API calls
    C,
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
    let files = test_files(saved, arguments.format)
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
    Ok(false)
}

fn test_files(saved: &Saved, format: Format) -> Result<Vec<TestFile>> {
    let file = |suffix, text| TestFile { suffix, text };
    let is_about_model = saved.finding.kind == Kind::InvalidModel;
    let if_model = |text| if is_about_model { text } else { "" };
    Ok(match format {
        Format::Z3test => {
            let SingleCheck { script, answer } = SingleCheck::of(saved)?;
            let validation = if_model("(set-option :model_validate true)\n");
            vec![
                file("smt2", format!("{validation}{script}")),
                file("expected.out", format!("{answer}\n")),
            ]
        }
        Format::Cvc5 => {
            let SingleCheck { script, answer } = SingleCheck::of(saved)?;
            let validation = if_model("; COMMAND-LINE: --check-models\n");
            vec![file(
                "smt2",
                format!("{validation}; EXPECT: {answer}\n{script}"),
            )]
        }
        Format::Bitwuzla => {
            ensure!(
                !is_about_model,
                "a :status cannot show an invalid model; try --format c"
            );
            let SingleCheck { script, answer } = SingleCheck::of(saved)?;
            vec![file(
                "smt2",
                format!("(set-info :status {answer})\n{script}"),
            )]
        }
        Format::Mobical => vec![file("trace", reproducer(saved, "repro.mobical")?)],
        Format::C if saved.folder.join("repro.cpp").exists() => {
            vec![file("cpp", reproducer(saved, "repro.cpp")?)]
        }
        Format::C => vec![file("c", reproducer(saved, "repro.c")?)],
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

/// Whether a line is one of Squall's comments that change which calls are made. The others only serve the judge.
fn is_api_directive(line: &str) -> bool {
    const FOR_THE_JUDGE: [&str; 7] = [
        "version",
        "witness",
        "universe",
        "unspecified",
        "presumed",
        "definition",
        "through-text",
    ];
    let name = line
        .strip_prefix(DIRECTIVE)
        .and_then(|rest| rest.split_whitespace().next());
    name.is_some_and(|name| !FOR_THE_JUDGE.contains(&name))
}

/// An SMT-LIB script whose only output is the answer to one check.
struct SingleCheck {
    script: String,
    /// The right answer.
    answer: &'static str,
}

impl SingleCheck {
    fn of(saved: &Saved) -> Result<SingleCheck> {
        let path = saved.repro_path();
        ensure!(
            FamilyId::of_extension(&path) == Some(FamilyId::Smt),
            "its input is not SMT-LIB"
        );
        let answer = match saved.finding.kind {
            Kind::WrongUnsat | Kind::InvalidModel => "sat",
            Kind::WrongSat => "unsat",
            kind => bail!(
                "the right answer to the input of a {kind} finding is not known; try --format c"
            ),
        };
        // Squall prints each command on a line of its own.
        let text = read(&path)?;
        if let Some(line) = text.lines().find(|line| is_api_directive(line)) {
            bail!("a solver's text cannot say `{line}`; try --format c");
        }
        if !saved.finding.plain {
            warn(
                "the finding is not known to be plain, so see that the test fails on the solver's binary",
            );
        }
        let lines = Vec::from_iter(text.lines().filter(|line| !line.starts_with(DIRECTIVE)));
        let is_check = |line: &str| line.starts_with("(check-sat");
        let (check, before) = match lines.iter().rposition(|line| is_check(line)) {
            Some(at) => (lines[at], &lines[..at]),
            None => bail!("its input has no check"),
        };
        ensure!(
            !before.iter().any(|line| is_check(line)),
            "its input has several checks; try --format c"
        );
        Ok(SingleCheck {
            script: format!("{}\n{check}\n", before.join("\n")),
            answer,
        })
    }
}
