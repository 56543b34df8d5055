//! Runs a finding's text on the solver's stock binary, to learn whether a maintainer can see the failure without the API.

use super::confirm::patient;
use super::reproduce::{reports, shell_line};
use crate::base::{Demonstrator, Failure, Family, Kind, Limits, Scratch};
use crate::harnesses::{BinaryInvocation, SameBuild};
use crate::process::{self, Exit, Finished};
use crate::runner::{End, Mode};
use crate::trial::{Solvers, Trial};
use anyhow::Result;
use serde::{Deserialize, Serialize};
use std::ffi::OsString;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

/// The binary has no work limit, and gets this many times a test's timeout.
const RUN_TIMEOUTS: u32 = 10;
const BUILD_LIMIT: Duration = Duration::from_secs(60);
const VERSION_LIMIT: Duration = Duration::from_secs(10);
/// How much of the binary's output a finding keeps.
const MAX_OUTPUT_LINES: usize = 20;
const MAX_LINE_CHARS: usize = 200;

/// What the solver's stock binary does with a finding's text.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StockRun {
    pub result: StockResult,
    /// The shell line that gives it the text. Empty if Squall knows no binary.
    pub command: String,
    /// The start of what it printed, if it was run.
    pub output: String,
    /// The right answer to each check in the text. Empty if one of them is not known.
    pub answers: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum StockResult {
    Shows,
    ShowsInProcess,
    NeedsApiCall,
    NeedsApi,
    NotShown,
    Unjudged,
    NotAtHand,
    IsTarget,
}

impl StockResult {
    pub fn shows(self) -> bool {
        matches!(self, StockResult::Shows | StockResult::ShowsInProcess)
    }

    pub fn needs_api(self) -> bool {
        matches!(self, StockResult::NeedsApiCall | StockResult::NeedsApi)
    }

    pub fn sentence(self) -> &'static str {
        match self {
            StockResult::Shows => {
                "The solver's own binary shows it from text; Squall has run that."
            }
            StockResult::ShowsInProcess => {
                "The solver's own command interpreter shows it from text; Squall has run that in-process."
            }
            StockResult::NeedsApiCall => {
                "It needs the API, since the solver's binary cannot make these calls."
            }
            StockResult::NeedsApi => {
                "It needs the API: Squall gave the solver the text, and that did not show it."
            }
            StockResult::NotShown => {
                "The solver's binary did not show it from text, but it may be built or limited in another way."
            }
            StockResult::Unjudged => {
                "Squall gave the solver the text, and cannot tell from the output whether that shows it."
            }
            StockResult::NotAtHand => {
                "No binary of this release was at hand, so Squall has not run the text on one."
            }
            StockResult::IsTarget => {
                "It was found on the solver's own binary; repro.sh holds the very text that it got."
            }
        }
    }
}

/// One attempt to show a failure from text.
pub struct StockTrial<'a, F: Family> {
    pub solvers: &'a Solvers<F>,
    pub demonstrator: &'a dyn Demonstrator<F>,
    pub program: &'a F::Program,
    pub failure: &'a Failure,
    pub limits: Limits,
    pub stop: &'a AtomicBool,
}

impl<F: Family> StockTrial<'_, F> {
    /// Gives `text`, as the file `file`, to the binary. A plain failure is never said to need the API.
    pub fn run(
        &self,
        stock: Option<&BinaryInvocation>,
        file: &str,
        text: &str,
        plain: bool,
    ) -> Result<StockRun> {
        let mut run = StockRun {
            result: StockResult::NotAtHand,
            command: String::new(),
            output: String::new(),
            answers: Vec::new(),
        };
        let stock = match stock {
            Some(stock) if !stock.needs_api => stock,
            Some(_) => {
                run.result = StockResult::NeedsApiCall;
                return Ok(run);
            }
            None if self.solvers.target.name.split([':', ',']).next() == Some("cmd") => {
                run.result = StockResult::IsTarget;
                return Ok(run);
            }
            None => return Ok(run),
        };
        run.command =
            shell_line(&[&[stock.name.into()], &stock.flags[..], &[file.into()]].concat());
        let in_process = matches!(stock.same_build, Some(SameBuild::FrontEnd));
        let seen = match in_process {
            true => self.on_front_end(text)?,
            false => self.on_binary(stock, file, text)?,
        };
        let Some((shows, output)) = seen else {
            return Ok(run);
        };
        run.result = match shows {
            Some(true) if in_process => StockResult::ShowsInProcess,
            Some(true) => StockResult::Shows,
            Some(false) if stock.same_build.is_some() && !plain => StockResult::NeedsApi,
            Some(false) => StockResult::NotShown,
            None => StockResult::Unjudged,
        };
        // A DIMACS solver's comments hold its banner and its times.
        let lines = output
            .lines()
            .filter(|line| *line != "c" && !line.starts_with("c "));
        let short = |line: &str| format!("{line:.MAX_LINE_CHARS$}\n");
        run.output = lines.take(MAX_OUTPUT_LINES).map(short).collect();
        Ok(run)
    }

    /// Where `run` could not tell, gives the commands to the solver's front end in-process, and judges the replies as
    /// `squall check` would. `None` if the solver has no front end, or that cannot tell either.
    pub fn on_text_route(&self, commands: &str, plain: bool) -> Result<Option<StockResult>> {
        let Ok(Some(text)) = F::as_written(commands.as_bytes()) else {
            return Ok(None);
        };
        if self.failure.kind == Kind::Hang
            || F::validate(&text.program, &self.solvers.target.profile).is_err()
        {
            return Ok(None);
        }
        let mut trial = Trial::new(self.solvers.clone(), patient(self.limits), Mode::Isolated);
        let outcome = trial.rerun(&text.program)?;
        let verdict = &outcome.verdict;
        let passes = outcome.end == End::Finished
            && verdict.notices.is_empty()
            && verdict.checks.iter().all(|check| check.evidence.is_some());
        // Only an answer or a death is sure to be judged on this route.
        let kind = self.failure.kind;
        let would_show = kind.is_death() || matches!(kind, Kind::WrongSat | Kind::WrongUnsat);
        Ok(match &verdict.failure {
            Some(seen) => seen
                .same_as(self.failure)
                .then_some(StockResult::ShowsInProcess),
            None => (passes && would_show && !plain).then_some(StockResult::NeedsApi),
        })
    }

    /// Whether the front end shows the failure, and its output.
    fn on_front_end(&self, text: &str) -> Result<Option<(Option<bool>, String)>> {
        let Some(script) = self.demonstrator.script(text) else {
            return Ok(None);
        };
        let limits = Limits {
            timeout: self.limits.timeout * RUN_TIMEOUTS,
            ..self.limits
        };
        let outcome = Trial::new(self.solvers.clone(), limits, Mode::Isolated).run(&script)?;
        let output = self
            .demonstrator
            .script_output(&outcome.events)
            .unwrap_or_default();
        let shows = match &outcome.end {
            End::Died(death) => death.same_as(self.failure).then_some(true),
            End::OutOfTime | End::OutOfMemory => (self.failure.kind == Kind::Hang).then_some(true),
            End::Finished => self.after_usual_end(output),
        };
        Ok(Some((shows, output.into())))
    }

    /// Whether the binary shows the failure, and its output. `None` if no binary of the target's release is at hand.
    fn on_binary(
        &self,
        stock: &BinaryInvocation,
        file: &str,
        text: &str,
    ) -> Result<Option<(Option<bool>, String)>> {
        let scratch = Scratch::new()?;
        std::fs::write(scratch.path().join(file), text)?;
        let run = |words: &[OsString], limit| -> Option<Finished> {
            let mut command = process::command(words).ok()?;
            command
                .current_dir(scratch.path())
                .env("TMPDIR", scratch.path());
            process::run(command, limit, self.stop).ok()
        };
        let binary: Option<OsString> = match &stock.same_build {
            Some(SameBuild::Binary(path)) => Some(path.into()),
            Some(SameBuild::Build(commands)) => {
                let succeeds = |words: &Vec<String>| {
                    let words = Vec::from_iter(words.iter().map(OsString::from));
                    run(&words, BUILD_LIMIT).is_some_and(|ran| ran.succeeded())
                };
                commands
                    .iter()
                    .all(succeeds)
                    .then(|| scratch.path().join(stock.name).into())
            }
            _ => {
                let version = &self.solvers.target.profile.version;
                let told = run(&[stock.name.into(), "--version".into()], VERSION_LIMIT);
                let told =
                    told.filter(|told| told.out.split_whitespace().any(|word| word == version));
                told.map(|_| stock.name.into())
            }
        };
        let arguments = stock.flags.iter().map(OsString::from).chain([file.into()]);
        let words = binary.map(|binary| Vec::from_iter([binary].into_iter().chain(arguments)));
        let Some(ran) = words.and_then(|words| run(&words, self.limits.timeout * RUN_TIMEOUTS))
        else {
            return Ok(None);
        };
        let kind = self.failure.kind;
        let shows = match ran.exit {
            None if kind == Kind::Hang => Some(true),
            _ if !kind.is_death() => self.after_usual_end(&ran.out),
            _ if reports(&ran, self.failure) => Some(true),
            Some(Exit::Signal(_)) if kind != Kind::Hang => Some(true),
            Some(Exit::Status(0 | 10 | 20)) => self.after_usual_end(&ran.out),
            _ => None,
        };
        Ok(Some((shows, ran.out + &ran.err)))
    }

    fn after_usual_end(&self, output: &str) -> Option<bool> {
        match self.failure.kind.is_death() {
            // A solver that rejects a command has not run the input.
            true => (!output.contains("(error")).then_some(false),
            false => self
                .demonstrator
                .output_shows(self.program, self.failure, output),
        }
    }
}
