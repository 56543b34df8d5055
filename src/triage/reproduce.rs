//! Writes, builds and runs a finding's reproducers, so that its report claims only what was seen.

use super::confirm::patient;
use super::demonstration::Demonstration;
use super::finding::{Finding, ReproducerRun};
use super::triager::Triager;
use crate::base::{Cause, Failure, Family, Kind, Limits, Scratch, write_atomic};
use crate::harnesses::Reproducer;
use crate::process::{self, Exit, Finished};
use crate::runner::{self, Mode};
use crate::trial::Trial;
use anyhow::{Context, Result, ensure};
use std::path::Path;
use std::process::Command;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

/// The longest that one command of a build may take.
const BUILD_LIMIT: Duration = Duration::from_secs(180);
/// A reproducer may have no work limit, and gets this many times a test's timeout.
const RUN_TIMEOUTS: u32 = 40;

impl<F: Family> Triager<F> {
    /// Puts the harness's reproducers in the finding's folder. That is quick; building them is not.
    pub(super) fn write_reproducers(
        &self,
        finding: &Finding,
        reproducers: &[Reproducer],
    ) -> Result<()> {
        let folder = self.store.folder(&finding.id);
        let write = |reproducer: &Reproducer| {
            write_atomic(&folder.join(&reproducer.file), &reproducer.text)
        };
        reproducers.iter().try_for_each(write)
    }

    /// Runs the text and each of the harness's reproducers, and records what came of it.
    pub(super) fn reproduce(&self, finding: &Finding, program: &F::Program) -> Result<()> {
        let Demonstration {
            text,
            stock,
            reproducers,
        } = self.demonstrate(finding, program, &finding.failure, finding.plain)?;
        if self.stopped() {
            return Ok(());
        }
        self.write_reproducers(finding, &reproducers)?;
        write_atomic(
            &self.store.folder(&finding.id).join(&finding.repro.file),
            text,
        )?;
        // What the builds leave behind is large, and stays out of the finding.
        let scratch = Scratch::new()?;
        let folder = self.store.folder(&finding.id);
        for file in reproducers
            .iter()
            .map(|reproducer| &reproducer.file)
            .chain([&finding.repro.file])
        {
            std::fs::copy(folder.join(file), scratch.path().join(file))?;
        }
        let mut runs = vec![self.check(finding, program)?];
        runs.extend(
            reproducers
                .iter()
                .map(|reproducer| build_and_run(reproducer, finding, scratch.path(), &self.stop)),
        );
        if !self.stopped() {
            self.store.writer()?.update(&finding.id, |finding| {
                finding.reproducers = runs;
                finding.stock = stock;
                finding.note_api_in_title();
            })?;
        }
        Ok(())
    }

    /// Runs the text as `squall check` would. Some failures show only when a work limit cancels the solver.
    fn check(&self, finding: &Finding, program: &F::Program) -> Result<ReproducerRun> {
        let shows = |work| -> Result<bool> {
            let limits = Limits {
                work,
                ..patient(finding.limits)
            };
            let failure = Trial::new(self.solvers.clone(), limits, Mode::Isolated)
                .run(program)?
                .verdict
                .failure;
            Ok(failure.is_some_and(|failure| failure.same_as(&finding.failure)))
        };
        let (work, reproduces) = match finding.kind {
            // This very run is what made it a finding.
            Kind::Hang => (finding.limits.work, true),
            _ if shows(None)? => (None, true),
            _ => (finding.limits.work, shows(finding.limits.work)?),
        };
        let timeout = finding.limits.timeout.as_secs_f64();
        let mut flags = Vec::from_iter(work.map(|work| format!("--work={work}")));
        flags.extend((finding.kind == Kind::Hang).then(|| format!("--timeout={timeout}")));
        let outcome = match (reproduces, work) {
            (false, _) => "no such failure".into(),
            (true, Some(_)) if finding.kind != Kind::Hang => "only under a work limit".into(),
            (true, _) => format!("failure: {}", finding.kind),
        };
        Ok(check_command(finding, flags, reproduces, outcome))
    }
}

/// The record of a `squall check` of the finding's text, with these further flags.
pub fn check_command(
    finding: &Finding,
    flags: Vec<String>,
    reproduces: bool,
    outcome: String,
) -> ReproducerRun {
    let file = finding.repro.file.clone();
    let mut words = ["squall", "check", &file, "--target", &finding.target]
        .map(String::from)
        .to_vec();
    words.extend(finding.helper_flags());
    words.extend(flags);
    let portable = Vec::from_iter(words.iter().map(|word| without_folders(word)));
    ReproducerRun {
        file,
        commands: vec![shell_line(&words)],
        usage: vec![shell_line(&portable)],
        reproduces: Some(reproduces),
        outcome,
    }
}

pub fn not_yet_run(reproducer: &Reproducer) -> ReproducerRun {
    let commands = reproducer
        .commands
        .iter()
        .map(|words| shell_line(words))
        .collect();
    ReproducerRun {
        file: reproducer.file.clone(),
        commands,
        usage: reproducer.usage.clone(),
        reproduces: None,
        outcome: String::new(),
    }
}

/// Runs a reproducer's commands in `folder`, which holds its files.
fn build_and_run(
    reproducer: &Reproducer,
    finding: &Finding,
    folder: &Path,
    stop: &AtomicBool,
) -> ReproducerRun {
    let command = |words: &[String]| -> Result<Command> {
        let mut command = process::command(words)?;
        command.current_dir(folder).env("TMPDIR", folder);
        Ok(command)
    };
    let run = || -> Result<(bool, String)> {
        let (last, builds) = reproducer
            .commands
            .split_last()
            .context("it has no command")?;
        for build in builds {
            let built = process::run(command(build)?, BUILD_LIMIT, stop)?;
            let complaint = built
                .err
                .lines()
                .find(|line| line.contains("error"))
                .unwrap_or_default();
            ensure!(
                built.succeeded(),
                "the build failed with {}. {complaint}",
                built.ending()
            );
        }
        // A reproducer that ends early frees nothing, which must not pass for the failure.
        let leaks = u8::from(finding.failure.actual == "leak");
        let options = format!("detect_leaks={leaks}:detect_container_overflow=0");
        let mut last = command(last)?;
        last.env("ASAN_OPTIONS", options);
        let ran = process::run(last, finding.limits.timeout * RUN_TIMEOUTS, stop)?;
        Ok((shows(&ran, &finding.failure), ran.ending()))
    };
    let (reproduces, outcome) = run().unwrap_or_else(|error| (false, format!("{error:#}")));
    ReproducerRun {
        reproduces: Some(reproduces),
        outcome,
        ..not_yet_run(reproducer)
    }
}

/// Whether a reproducer ended as this failure would make it, and not for some other reason.
fn shows(ran: &Finished, failure: &Failure) -> bool {
    /// What the loader exits with when a library is missing.
    const NOT_STARTED: i32 = 127;
    let Some(exit) = ran.exit else {
        return failure.kind == Kind::Hang;
    };
    // The script for a solver's binary says so if it cannot run the solver.
    let mut lines = ran.out.lines().chain(ran.err.lines());
    if lines.any(|line| line.starts_with("undecided: ")) {
        return false;
    }
    match failure.kind {
        // A C program gives up by an alarm of its own.
        Kind::Hang => exit == Exit::Signal(libc::SIGALRM),
        Kind::Assertion | Kind::Sanitizer => reports(ran, failure),
        _ => !matches!(exit, Exit::Status(0 | NOT_STARTED)),
    }
}

/// Whether a program printed this failed assertion or sanitizer report.
pub(super) fn reports(ran: &Finished, failure: &Failure) -> bool {
    match failure.kind {
        // A solver may print a failed assertion and carry on.
        Kind::Assertion => {
            let file = asserting_file(failure);
            let name = file.rsplit('/').next().unwrap_or(file);
            ran.out.contains(name) || ran.err.contains(name)
        }
        // The script for a solver's binary prints the report too.
        Kind::Sanitizer => [&ran.out, &ran.err]
            .iter()
            .any(|text| runner::sanitizer_fault(text).as_ref() == Some(&failure.actual)),
        _ => false,
    }
}

/// The source file of a failed assertion.
fn asserting_file(failure: &Failure) -> &str {
    match &failure.cause {
        Cause::Assertion { file, .. } => file,
        // A record that was stored without a cause has the file at the start of its site.
        _ => failure.site.as_str().split(':').next().unwrap_or_default(),
    }
}

/// A target or a build with `PATH/` in place of the folders of each absolute path, which only this machine has.
pub(super) fn without_folders(text: &str) -> String {
    let words = text
        .split_inclusive([' ', ':', '='])
        .map(|word| match word.rsplit_once('/') {
            Some((_, name)) if word.starts_with('/') => format!("PATH/{name}"),
            _ => word.into(),
        });
    words.collect()
}

pub(super) fn shell_line(words: &[String]) -> String {
    // Quoting fails only on a NUL, which no command that ran can hold.
    shlex::try_join(words.iter().map(String::as_str)).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn reproduces(key: &str, scripts: &[&str]) -> bool {
        let commands = scripts
            .iter()
            .map(|script| ["sh", "-c", script].map(String::from).to_vec())
            .collect();
        let reproducer = Reproducer {
            file: "repro.c".into(),
            text: String::new(),
            commands,
            usage: Vec::new(),
        };
        build_and_run(
            &reproducer,
            &Finding::example(key),
            Path::new("/"),
            &AtomicBool::new(false),
        )
        .reproduces
        .unwrap()
    }

    #[test]
    fn only_a_failure_of_the_last_command_reproduces() {
        assert!(reproduces("crash: x", &["true", "false"]));
        for scripts in [
            ["true", "true"],
            ["false", "false"],
            ["true", "exit 127"],
            ["true", "echo undecided: no solver; exit 3"],
        ] {
            assert!(!reproduces("crash: x", &scripts), "{scripts:?}");
        }
    }

    #[test]
    fn a_hang_must_end_by_its_alarm() {
        assert!(reproduces("hang: x", &["kill -ALRM $$"]) && !reproduces("hang: x", &["exit 1"]));
    }

    #[test]
    fn an_assertion_must_be_in_the_same_file() {
        let key = "assertion: src/elim.cpp: !unsat";
        assert!(reproduces(key, &["echo ../elim.cpp:61 >&2; exit 1"]));
        assert!(!reproduces(key, &["echo probe.cpp:9 >&2; exit 1"]));
    }
}
