//! `squall reduce FILE` reduces one input, with a solver or any command as the test.

use super::as_written::{AsWrittenTest, count_errors};
use super::progress::Progress;
use super::{Arguments, deadline};
use crate::base::{
    Cause, Failure, Family, Kind, Limits, STANDARD_INPUT, read_input, uncompressed_name,
    write_atomic,
};
use crate::cli::options::Opener;
use crate::cli::user_file::{RouteArguments, RouteChoice, UserFile};
use crate::cli::{CommandError, CommandResult, FamilyId, log, say, usage, with_family};
use crate::process;
use crate::runner::{End, Mode};
use crate::triage::TextRunner;
use crate::triage::reduce::{
    ATTEMPTS, CommandTest, InputFormat, Reduction, ReductionOutcome, Slice, SolverTest, Test,
    TestFactory, slack,
};
use crate::trial::{Routes, SolverFamily, Solvers, Trial};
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

/// An input in the form in which it failed.
struct Failed<P> {
    program: P,
    failure: Failure,
    /// How many of its commands the solver rejected.
    errors: usize,
}

fn say_kept(failure: &Failure) {
    let title = failure.title.escape_debug();
    log(format_args!("Keeping {}: {title}", failure.kind));
}

fn say_suspects<P: Send + Sync, F: Family>(reduction: &Reduction<P>, solvers: &Solvers<F>) {
    for suspect in reduction.suspects(solvers.target.counters(), &[]) {
        say(&format!("suspect: {suspect}\n"));
    }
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
        let input = match &self.arguments.file {
            file if file == Path::new(STANDARD_INPUT) => Path::new("/dev/stdin").metadata()?,
            file => file.metadata()?,
        };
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
        let file = self.arguments.file.display();
        self.unless_stopped(usage(anyhow!("{file} does not fail: {reason}")))
    }

    /// A run that is cut short looks like a fault of the solver or the input, and is none.
    pub(super) fn unless_stopped(&self, error: CommandError) -> CommandError {
        match process::stopping() {
            true => anyhow!("stopped before the input was seen to fail; see --time").into(),
            false => error,
        }
    }

    fn by_solver<F: SolverFamily>(&self) -> Result<(), CommandError> {
        let Arguments {
            file,
            solvers: named,
            route,
            bounds,
            ..
        } = self.arguments;
        let file = UserFile::parse(file, &self.text, *route)?;
        let (chosen, solvers) = Opener::<F>::new(named)
            .open_file(&file)
            .map_err(|error| self.unless_stopped(error))?;
        let limits = bounds.over(Limits::PATIENT);
        let routes = chosen.routes;
        if !chosen.starts_with_text {
            return self
                .as_typed(&routes.first, &solvers, limits, None)
                .map(drop);
        }
        let failed = self.first_failure(&solvers, limits, &routes)?;
        let is_through_api = failed.program != routes.first;
        let typed = match file.for_api(&solvers.target.name, &solvers.target.profile) {
            _ if is_through_api => Some(failed.program),
            Ok((typed, _)) => F::printed_for_front_end(&typed, &routes.first),
            Err(_) => None,
        };
        // The typed passes reduce further, but printing may lose what the failure needs.
        if let Some(typed) = typed
            && self.as_typed(&typed, &solvers, limits, Some(&failed.failure))?
        {
            return Ok(());
        }
        let route = RouteArguments {
            route: Some(match failed.failure.cause {
                Cause::RoutesDisagree { .. } => RouteChoice::Both,
                _ if is_through_api => RouteChoice::Both,
                _ => RouteChoice::Text,
            }),
        };
        let (kind, errors) = (failed.failure.kind, failed.errors);
        say_kept(&failed.failure);
        log("Reducing it as S-expressions");
        let test = || AsWrittenTest::new(&solvers, limits, route, kind, errors);
        let text = F::print(&routes.first);
        let reduction = self.as_text(text, failed.failure, &|| Ok(Box::new(test())))?;
        say_suspects(&reduction, &solvers);
        Ok(())
    }

    /// Reduces a typed program. Gives false, having done nothing, if its printed form does not have the failure `sought`.
    fn as_typed<F: Family>(
        &self,
        program: &F::Program,
        solvers: &Solvers<F>,
        limits: Limits,
        sought: Option<&Failure>,
    ) -> Result<bool, CommandError> {
        let form = InputFormat::of::<F>(Some(solvers.target.profile.clone()));
        let read_back = |program: &F::Program| {
            form.candidate(F::print(program))
                .ok_or_else(|| anyhow!("the input does not read back"))
        };
        let routes = Routes {
            first: F::Program::clone(&read_back(program)?.program),
            api: None,
        };
        // Where a hang is caught differs from run to run.
        let is_sought = |own: &Failure, sought: &Failure| {
            own.same_as(sought) || (own.kind == Kind::Hang && sought.kind == Kind::Hang)
        };
        let Failed {
            program, failure, ..
        } = match (self.first_failure(solvers, limits, &routes), sought) {
            (Ok(failed), Some(sought)) if !is_sought(&failed.failure, sought) => return Ok(false),
            (Err(CommandError::Usage(_)), Some(_)) => return Ok(false),
            (failed, _) => failed?,
        };
        let start = read_back(&program)?;
        let form = form.only(&self.arguments.passes).map_err(usage)?;
        let plain = failure.kind != Kind::Hang
            && TextRunner::new(solvers, limits, Mode::Isolated).shows(&start.program, &failure)?;
        let tests = || -> anyhow::Result<Box<dyn Test<_>>> {
            Ok(Box::new(SolverTest::new(solvers, limits, &failure, plain)))
        };
        say_kept(&failure);
        let reduction = self.reduce(Reduction::new(form, start, failure.clone()), &tests)?;
        say_suspects(&reduction, solvers);
        Ok(true)
    }

    fn as_text(
        &self,
        text: String,
        failure: Failure,
        tests: TestFactory<String>,
    ) -> Result<Reduction<String>, CommandError> {
        let form = InputFormat::text()
            .only(&self.arguments.passes)
            .map_err(usage)?;
        let start = form
            .candidate(text)
            .ok_or_else(|| anyhow!("the input does not read back"))?;
        self.reduce(Reduction::new(form, start, failure), tests)
    }

    /// Runs the input until it fails, a few times at most.
    fn first_failure<F: Family>(
        &self,
        solvers: &Solvers<F>,
        limits: Limits,
        routes: &Routes<F::Program>,
    ) -> Result<Failed<F::Program>, CommandError> {
        let mut trial = Trial::new(solvers.clone(), limits, Mode::Isolated);
        for _ in 0..ATTEMPTS {
            let (program, outcome) = trial.run_routes(routes)?;
            let notices = &outcome.verdict.notices;
            let errors = count_errors(notices);
            match (outcome.verdict.failure, outcome.end) {
                (Some(failure), _) => {
                    return Ok(Failed {
                        program,
                        failure,
                        errors,
                    });
                }
                (None, End::OutOfTime) => {
                    let hang = if trial.limits.work.is_some() {
                        trial.hang(&program)?
                    } else {
                        None
                    };
                    return hang
                        .map(|failure| Failed {
                            program,
                            failure,
                            errors,
                        })
                        .ok_or_else(|| {
                            self.does_not_fail(
                                "it runs out of time; raise --timeout, or give --work for a hang",
                            )
                        });
                }
                _ if let Some(error) = notices.iter().find(|notice| notice.is_error) => {
                    let reason =
                        format!("the solver rejects line {}: {}", error.line, error.message);
                    return Err(self.does_not_fail(&reason));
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
            name: match file == Path::new(STANDARD_INPUT) {
                true => format!("input.{}", F::EXTENSIONS[0]).into(),
                false => uncompressed_name(file).into(),
            },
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
        // Each of these steps takes seconds on a large input.
        let printed = F::parse(&self.text).ok().filter(|_| !process::stopping());
        let printed = printed.map(|parsed| F::print(&parsed.program));
        let printed = printed.filter(|_| !process::stopping());
        if let Some(start) = printed.and_then(|text| form.candidate(text))
            && fails(&start.text)?
        {
            let reduction =
                Reduction::new(form.only(passes).map_err(usage)?, start, failure.clone());
            let reduction = self.reduce(reduction, &|| Ok(Box::new(test.clone())))?;
            // Printing adds a header, which a tiny input may not win back.
            if reduction.best.text.len() > self.text.len() {
                return self.keep_input(", which is smaller");
            }
            return Ok(());
        }
        if process::stopping() {
            return self.keep_input("; stopped early");
        }
        log("Reducing it as bare text");
        let text = String::from_utf8_lossy(&self.text).into_owned();
        self.as_text(text, failure, &|| Ok(Box::new(test.clone())))
            .map(drop)
    }

    /// Writes the input as the result.
    fn keep_input(&self, reason: &str) -> Result<(), CommandError> {
        write_atomic(self.out, &self.text).map_err(usage)?;
        say(&format!(
            "{}: the input itself{reason}\n",
            self.out.display()
        ));
        Ok(())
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
