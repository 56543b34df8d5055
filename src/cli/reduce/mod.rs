//! `squall reduce`.

mod campaign;
mod progress;

use super::options::{self, Bounds, SolverArguments};
use super::{Fault, Found, say, usage};
use crate::base::{Failure, Family, Kind, Limits, read_input, write_atomic};
use crate::runner::{End, Mode, process};
use crate::sat::Sat;
use crate::smt::Smt;
use crate::triage::TextTest;
use crate::triage::reduce::{
    ATTEMPTS, CommandTest, Ended, Form, Reduction, Shift, SolverTest, Test, Tests, slack,
};
use crate::trial::{SolverFamily, Trial};
use anyhow::anyhow;
use progress::Progress;
use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

const EXAMPLES: &str = "\
Examples:
  squall reduce big.smt2 -o small.smt2
  squall reduce crash.cnf -o small.cnf --match-err Assertion -- ./solver --flag
  squall reduce squall-out";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// A failing input, or a campaign directory whose findings are to be finished
    file: PathBuf,
    /// The file that always holds the best result so far
    #[arg(short, long)]
    out: Option<PathBuf>,
    #[command(flatten)]
    solvers: SolverArguments,
    /// Candidates that run at once [default: one a core]
    #[arg(long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// Stop after this long, such as 90s or 10m [default: when no pass gains]
    #[arg(long, value_parser = options::duration)]
    time: Option<Duration>,
    /// Use only these passes, such as deltasmt,storm or cnfdd
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    passes: Vec<String>,
    /// Text that COMMAND must print on standard output
    #[arg(
        long,
        value_name = "TEXT",
        requires = "command",
        allow_hyphen_values = true
    )]
    match_out: Option<String>,
    /// Text that COMMAND must print on standard error
    #[arg(
        long,
        value_name = "TEXT",
        requires = "command",
        allow_hyphen_values = true
    )]
    match_err: Option<String>,
    #[command(flatten)]
    bounds: Bounds,
    /// Any program as the test. It gets a candidate's path last, and must end as it does on FILE
    #[arg(last = true, conflicts_with_all = ["target", "against", "reference", "memory", "work"])]
    command: Vec<OsString>,
}

/// The reduction of one file.
struct Task<'a> {
    arguments: &'a Arguments,
    out: &'a Path,
    text: Vec<u8>,
    started: Instant,
}

pub fn run(arguments: &Arguments) -> Found {
    process::stop_on_signals()?;
    if arguments.file.is_dir() {
        return campaign::finish(arguments);
    }
    let out = arguments
        .out
        .as_deref()
        .ok_or_else(|| usage(anyhow!("name a file for the result with -o")))?;
    let task = Task {
        arguments,
        out,
        text: read_input(&arguments.file).map_err(usage)?,
        started: Instant::now(),
    };
    task.check_output().map_err(usage)?;
    match (
        arguments.command.is_empty(),
        options::is_sat(&arguments.file, &task.text),
    ) {
        (true, true) => task.by_solver::<Sat>(),
        (true, false) => task.by_solver::<Smt>(),
        (false, true) => task.by_command::<Sat>(),
        (false, false) => task.by_command::<Smt>(),
    }?;
    Ok(false)
}

impl Arguments {
    fn jobs(&self) -> usize {
        options::jobs(self.jobs)
    }
}

impl Task<'_> {
    fn check_output(&self) -> anyhow::Result<()> {
        let (input, out) = (self.arguments.file.metadata()?, self.out.display());
        let Ok(existing) = self.out.metadata() else {
            return Ok(());
        };
        anyhow::ensure!(
            (existing.dev(), existing.ino()) != (input.dev(), input.ino()),
            "-o {out} is the input"
        );
        // The result is renamed into place, which would replace a device.
        anyhow::ensure!(existing.is_file(), "-o {out} is not a regular file");
        Ok(())
    }

    fn refusal(&self, reason: &str) -> Fault {
        usage(anyhow!(
            "{} does not fail: {reason}",
            self.arguments.file.display()
        ))
    }

    fn by_solver<F: SolverFamily>(&self) -> Result<(), Fault> {
        let Arguments {
            file,
            solvers: named,
            bounds,
            passes,
            ..
        } = self.arguments;
        let program = options::parse::<F>(file, &self.text)?;
        let (solvers, limits) = (
            named.open::<F>(file, &program)?,
            bounds.over(Limits::PATIENT),
        );
        let form = Form::of::<F>(Some(solvers.target.profile.clone()))
            .only(passes)
            .map_err(usage)?;
        let read_back = |program: &F::Program| {
            form.candidate(F::print(program))
                .ok_or_else(|| anyhow!("the input does not read back"))
        };
        let (program, failure) = self.first_failure(
            Trial::new(solvers.clone(), limits, Mode::Isolated),
            &read_back(&program)?.program,
        )?;
        let start = read_back(&program)?;
        let plain = failure.kind != Kind::Hang
            && TextTest::new(&solvers, limits, Mode::Isolated).shows(&start.program, &failure)?;
        let tests = || -> anyhow::Result<Box<dyn Test<_>>> {
            Ok(Box::new(SolverTest::new(&solvers, limits, &failure, plain)))
        };
        eprintln!("Keeping {}: {}", failure.kind, failure.title.escape_debug());
        let reduction = self.reduce(Reduction::new(form, start, failure.clone()), &tests)?;
        for suspect in reduction.suspects(solvers.target.counters()) {
            say(&format!("suspect: {suspect}\n"));
        }
        Ok(())
    }

    fn first_failure<F: Family>(
        &self,
        mut trial: Trial<F>,
        program: &F::Program,
    ) -> Result<(F::Program, Failure), Fault> {
        for _ in 0..ATTEMPTS {
            let (program, outcome) = trial.run_file(program)?;
            match (outcome.verdict.failure, outcome.end) {
                (Some(failure), _) => return Ok((program, failure)),
                (None, End::OutOfTime) => {
                    let hang = if trial.limits.work.is_some() {
                        trial.hang(&program)?
                    } else {
                        None
                    };
                    return hang.map(|hang| (program, hang)).ok_or_else(|| {
                        self.refusal(
                            "it runs out of time; raise --timeout, or give --work for a hang",
                        )
                    });
                }
                _ => {}
            }
        }
        Err(self.refusal(&format!(
            "it passed {ATTEMPTS} times; see --target and --work"
        )))
    }

    fn by_command<F: Family>(&self) -> Result<(), Fault> {
        let Arguments {
            file,
            command,
            match_out,
            match_err,
            bounds,
            passes,
            ..
        } = self.arguments;
        let test = CommandTest {
            words: command.clone(),
            name: file.file_name().unwrap_or_default().into(),
            match_out: match_out.clone(),
            match_err: match_err.clone(),
            timeout: bounds.over(Limits::PATIENT).timeout,
            stop: process::stop_flag(),
        };
        let failure = test
            .first_failure(&self.text)
            .map_err(usage)?
            .map_err(|reason| self.refusal(&reason))?;
        let fails = |text: &str| {
            anyhow::Ok(
                test.first_failure(text.as_bytes())?
                    .is_ok_and(|other| other == failure),
            )
        };
        eprintln!("Keeping {}", failure.title);
        let form = Form::of::<F>(None);
        let printed = F::parse(&self.text)
            .ok()
            .and_then(|parsed| form.candidate(F::print(&parsed.program)));
        if let Some(start) = printed
            && fails(&start.text)?
        {
            let reduction =
                Reduction::new(form.only(passes).map_err(usage)?, start, failure.clone());
            // Printing adds a header, which a tiny input may not win back.
            if self
                .reduce(reduction, &|| Ok(Box::new(test.clone())))?
                .best
                .text
                .len()
                > self.text.len()
            {
                write_atomic(self.out, &self.text).map_err(usage)?;
                say(&format!(
                    "{}: the input itself, which is smaller\n",
                    self.out.display()
                ));
            }
            return Ok(());
        }
        eprintln!("Reducing it as bare text");
        let form = Form::text().only(passes).map_err(usage)?;
        let start = form.candidate(String::from_utf8_lossy(&self.text).into_owned());
        let start = start.ok_or_else(|| anyhow!("the input does not read back"))?;
        self.reduce(Reduction::new(form, start, failure), &|| {
            Ok(Box::new(test.clone()))
        })
        .map(drop)
    }

    fn reduce<P: Send + Sync>(
        &self,
        mut reduction: Reduction<P>,
        tests: Tests<P>,
    ) -> Result<Reduction<P>, Fault> {
        let mut saved = reduction.best.text.clone();
        write_atomic(self.out, saved.as_bytes()).map_err(usage)?;
        let mut progress = Progress::new(self.started, self.text.len());
        let checkpoint = &mut |reduction: &Reduction<P>| {
            if reduction.best.text != saved {
                saved = reduction.best.text.clone();
                write_atomic(self.out, saved.as_bytes())?;
            }
            progress.show(reduction);
            Ok(())
        };
        let (jobs, deadline) = (
            self.arguments.jobs(),
            self.arguments.time.map(|time| self.started + time),
        );
        let slack = slack(self.arguments.bounds.over(Limits::CAMPAIGN));
        let ended = reduction.run(Shift {
            tests,
            jobs,
            slack,
            deadline,
            stop: &process::stop_flag(),
            checkpoint,
        });
        progress.clear();
        let unfinished = match ended? {
            Ended::Done => "",
            Ended::Paused => "; stopped early",
            Ended::NoFailure => {
                return Err(
                    self.refusal(&format!("after failing once, it passed {ATTEMPTS} times"))
                );
            }
        };
        say(&format!(
            "{}: {}{unfinished}\n",
            self.out.display(),
            progress.figures(&reduction)
        ));
        Ok(reduction)
    }
}
