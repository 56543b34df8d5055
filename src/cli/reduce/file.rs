//! `squall reduce FILE` reduces one input, with a solver or any command as the test.

use super::progress::Progress;
use super::{Arguments, deadline};
use crate::base::{Failure, Family, Kind, Limits, read_input, write_atomic};
use crate::cli::options::{self, Opener};
use crate::cli::{CommandError, CommandResult, FamilyId, log, say, usage, with_family};
use crate::process;
use crate::runner::{End, Mode};
use crate::triage::TextRunner;
use crate::triage::reduce::{
    ATTEMPTS, CommandTest, InputFormat, Reduction, ReductionOutcome, Slice, SolverTest, Test,
    TestFactory, slack,
};
use crate::trial::{SolverFamily, Trial};
use anyhow::anyhow;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::time::Instant;

/// The reduction of one file.
pub(super) struct Task<'a> {
    pub arguments: &'a Arguments,
    out: &'a Path,
    pub text: Vec<u8>,
    started: Instant,
}

pub fn reduce(arguments: &Arguments) -> CommandResult {
    let Some(out) = &arguments.out else {
        return Err(usage(anyhow!("name a file for the result with -o")));
    };
    if let Some(time) = arguments.time {
        deadline::stop_after(time);
    }
    let task = Task {
        arguments,
        out,
        text: read_input(&arguments.file).map_err(usage)?,
        started: Instant::now(),
    };
    task.check_output().map_err(usage)?;
    if let Some(gap) = arguments.gap {
        return task.by_speed(gap).map(|()| false);
    }
    with_family!(FamilyId::of_file(&arguments.file, &task.text), F => match arguments.command.is_empty() {
        true => task.by_solver::<F>(),
        false => task.by_command::<F>(),
    })?;
    Ok(false)
}

impl Task<'_> {
    /// Refuses an output path that would destroy the input or a device.
    fn check_output(&self) -> anyhow::Result<()> {
        let input = self.arguments.file.metadata()?;
        let out = self.out.display();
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

    pub(super) fn does_not_fail(&self, reason: &str) -> CommandError {
        if process::stopping() {
            return anyhow!("stopped before the input was seen to fail; see --time").into();
        }
        usage(anyhow!(
            "{} does not fail: {reason}",
            self.arguments.file.display()
        ))
    }

    fn by_solver<F: SolverFamily>(&self) -> Result<(), CommandError> {
        let Arguments {
            file,
            solvers: named,
            bounds,
            passes,
            ..
        } = self.arguments;
        let program = options::parse::<F>(file, &self.text)?;
        let (program, solvers) = Opener::<F>::new(named).open(file, &program)?;
        let limits = bounds.over(Limits::PATIENT);
        let form = InputFormat::of::<F>(Some(solvers.target.profile.clone()))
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
            && TextRunner::new(&solvers, limits, Mode::Isolated).shows(&start.program, &failure)?;
        let tests = || -> anyhow::Result<Box<dyn Test<_>>> {
            Ok(Box::new(SolverTest::new(&solvers, limits, &failure, plain)))
        };
        log(format_args!(
            "Keeping {}: {}",
            failure.kind,
            failure.title.escape_debug()
        ));
        let reduction = self.reduce(Reduction::new(form, start, failure.clone()), &tests)?;
        for suspect in reduction.suspects(solvers.target.counters()) {
            say(&format!("suspect: {suspect}\n"));
        }
        Ok(())
    }

    /// Runs the input until it fails, a few times at most. Gives the program in the form in which it failed.
    fn first_failure<F: Family>(
        &self,
        mut trial: Trial<F>,
        program: &F::Program,
    ) -> Result<(F::Program, Failure), CommandError> {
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
                        self.does_not_fail(
                            "it runs out of time; raise --timeout, or give --work for a hang",
                        )
                    });
                }
                _ => {}
            }
        }
        Err(self.does_not_fail(&format!(
            "it passed {ATTEMPTS} times; see --target and --work"
        )))
    }

    fn by_command<F: Family>(&self) -> Result<(), CommandError> {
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
            .map_err(|reason| self.does_not_fail(&reason))?;
        let fails = |text: &str| {
            anyhow::Ok(
                test.first_failure(text.as_bytes())?
                    .is_ok_and(|other| other == failure),
            )
        };
        log(format_args!("Keeping {}", failure.title));
        let form = InputFormat::of::<F>(None);
        let printed = F::parse(&self.text)
            .ok()
            .and_then(|parsed| form.candidate(F::print(&parsed.program)));
        if let Some(start) = printed
            && fails(&start.text)?
        {
            let reduction =
                Reduction::new(form.only(passes).map_err(usage)?, start, failure.clone());
            let reduction = self.reduce(reduction, &|| Ok(Box::new(test.clone())))?;
            // Printing adds a header, which a tiny input may not win back.
            if reduction.best.text.len() > self.text.len() {
                write_atomic(self.out, &self.text).map_err(usage)?;
                say(&format!(
                    "{}: the input itself, which is smaller\n",
                    self.out.display()
                ));
            }
            return Ok(());
        }
        log("Reducing it as bare text");
        let form = InputFormat::text().only(passes).map_err(usage)?;
        let start = form.candidate(String::from_utf8_lossy(&self.text).into_owned());
        let start = start.ok_or_else(|| anyhow!("the input does not read back"))?;
        self.reduce(Reduction::new(form, start, failure), &|| {
            Ok(Box::new(test.clone()))
        })
        .map(drop)
    }

    /// Runs a reduction, keeps its best result in the output file, and prints how it went.
    pub(super) fn reduce<P: Send + Sync>(
        &self,
        mut reduction: Reduction<P>,
        tests: TestFactory<P>,
    ) -> Result<Reduction<P>, CommandError> {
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
        let jobs = self.arguments.jobs();
        let deadline = self
            .arguments
            .time
            .map(|time| deadline::for_candidates(self.started, time));
        let slack = slack(self.arguments.bounds.over(Limits::CAMPAIGN));
        let ended = reduction.run(Slice {
            tests,
            jobs,
            slack,
            deadline,
            stop: &process::stop_flag(),
            checkpoint,
        });
        progress.clear();
        let unfinished = match ended? {
            ReductionOutcome::Done => "",
            ReductionOutcome::Paused => "; stopped early",
            ReductionOutcome::NoFailure => {
                return Err(
                    self.does_not_fail(&format!("after failing once, it passed {ATTEMPTS} times"))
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
