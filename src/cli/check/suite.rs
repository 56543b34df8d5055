//! Checks many files on several cores, and prints a line for each and a summary.

use super::file::{Checked, word};
use super::{Arguments, conclude};
use crate::base::{Limits, read_input};
use crate::cli::options::{self, Opener};
use crate::cli::user_file::UserFile;
use crate::cli::{CommandError, CommandResult, FamilyId, log, say, usage, with_family};
use crate::process;
use crate::report::junit::{self, Case, Outcome};
use crate::triage::{Baseline, Key, KnownFindings};
use crate::trial::SolverFamily;
use anyhow::anyhow;
use console::Term;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};
use std::time::Instant;

pub fn check(arguments: &Arguments, known: &KnownFindings) -> CommandResult {
    let started = Instant::now();
    let files = find_files(&arguments.paths)?;
    let results = Mutex::new(Results {
        arguments,
        known,
        files: files.len(),
        cases: Vec::new(),
        keys: Vec::new(),
        totals: Totals::default(),
        terminal: Term::stderr(),
    });
    for family in FamilyId::ALL {
        let own = files.iter().filter(|file| file.family == family);
        let paths = Vec::from_iter(own.map(|file| file.path.as_path()));
        with_family!(family, F => check_all::<F>(arguments, &paths, &results))?;
    }
    let Results {
        mut cases,
        keys,
        totals,
        ..
    } = results.into_inner().unwrap_or_else(PoisonError::into_inner);
    let Totals {
        passed,
        unchecked,
        excused,
        failed,
        bad_input,
        untested,
    } = totals;
    let errors = bad_input + untested;
    say(&format!(
        "{} files: {passed} passed, {unchecked} not fully checked, {failed} failed, {excused} known or old, {errors} not run\n",
        files.len()
    ));
    for line in known.unmatched_by_keys(&keys) {
        log(format!("known, but matched no failure: {line}"));
    }
    if let Some(path) = &arguments.junit {
        cases.sort_by(|a, b| a.name.cmp(&b.name));
        junit::write(path, "squall check", started.elapsed(), cases)?;
    }
    let not_run = || anyhow!("{errors} file(s) could not be run");
    let fault = if bad_input > 0 {
        Some(usage(not_run()))
    } else if untested > 0 {
        Some(not_run().into())
    } else if arguments.strict && unchecked > 0 {
        Some(anyhow!("{unchecked} file(s) were not fully checked").into())
    } else {
        None
    };
    conclude(failed > 0, fault)
}

struct InputFile {
    path: PathBuf,
    family: FamilyId,
}

/// The files that are named, and those in the named folders that have the extension of an input.
fn find_files(paths: &[PathBuf]) -> Result<Vec<InputFile>, CommandError> {
    let mut files = Vec::new();
    for path in paths {
        if !path.is_dir() {
            // An unreadable file is reported when its turn comes.
            let by_text = || FamilyId::of_file(path, &read_input(path).unwrap_or_default());
            let family = FamilyId::of_extension(path).unwrap_or_else(by_text);
            files.push(InputFile {
                path: path.clone(),
                family,
            });
            continue;
        }
        let before = files.len();
        for entry in walkdir::WalkDir::new(path)
            .follow_links(true)
            .sort_by_file_name()
        {
            let path = match entry {
                Ok(entry) if entry.file_type().is_dir() => continue,
                Ok(entry) => entry.into_path(),
                // A broken link matters only if it should have led to an input.
                Err(error) if error.loop_ancestor().is_some() => continue,
                Err(error) => match error.path() {
                    Some(path) if !path.is_dir() => path.into(),
                    _ => return Err(usage(error)),
                },
            };
            files.extend(FamilyId::of_extension(&path).map(|family| InputFile { path, family }));
        }
        if files.len() == before {
            return Err(usage(anyhow!(
                "{} is no campaign directory, and holds no input files",
                path.display()
            )));
        }
    }
    Ok(files)
}

/// The solvers and baselines that have been opened so far, which the threads share.
struct Opened<'a, F: SolverFamily> {
    opener: Opener<'a, F>,
    /// By the name of the target.
    baselines: HashMap<String, Option<Baseline<F>>>,
}

fn check_all<F: SolverFamily>(
    arguments: &Arguments,
    paths: &[&Path],
    results: &Mutex<Results>,
) -> anyhow::Result<()> {
    let opened = Mutex::new(Opened::<F> {
        opener: Opener::new(&arguments.solvers),
        baselines: HashMap::new(),
    });
    let next = AtomicUsize::new(0);
    process::in_threads(options::jobs(arguments.jobs).min(paths.len()), |_| {
        while let Some(path) = paths.get(next.fetch_add(1, Ordering::Relaxed)) {
            let checked = check_one(arguments, path, &opened);
            let mut results = results.lock().unwrap_or_else(PoisonError::into_inner);
            results.add(path, checked);
        }
        Ok(())
    })
}

fn check_one<F: SolverFamily>(
    arguments: &Arguments,
    path: &Path,
    opened: &Mutex<Opened<F>>,
) -> Result<Checked, CommandError> {
    let text = read_input(path).map_err(usage)?;
    let file = UserFile::parse(path, &text, arguments.route)?;
    let mut opened = opened.lock().unwrap_or_else(PoisonError::into_inner);
    let (chosen, solvers) = opened.opener.open_file(&file)?;
    drop(file);
    let name = &solvers.target.name;
    if !opened.baselines.contains_key(name) {
        let baseline = arguments
            .solvers
            .baseline(arguments.baseline.as_deref(), &solvers, path)?;
        opened.baselines.insert(name.clone(), baseline);
    }
    let baseline = opened.baselines[name].clone();
    drop(opened);
    let checked = Checked::run(
        &chosen.routes,
        solvers,
        baseline,
        arguments.bounds.over(Limits::PATIENT),
    )?;
    match checked.report_notices(path) {
        Some(rejected) if checked.failed.is_none() => {
            let errors = rejected.to_string().replace("\nsquall: ", "\n");
            return Err(usage(anyhow!(errors)));
        }
        Some(rejected) => log(format_args!("squall: {rejected}")),
        None => {}
    }
    match &checked.cut_short {
        Some(refusal) if checked.refused_at_once => Err(anyhow!("{refusal}").into()),
        _ => Ok(checked),
    }
}

/// How many files came out in each way.
#[derive(Default)]
struct Totals {
    passed: usize,
    unchecked: usize,
    /// They fail, but are known or old.
    excused: usize,
    failed: usize,
    bad_input: usize,
    untested: usize,
}

/// Prints and counts the files' results as they come.
struct Results<'a> {
    arguments: &'a Arguments,
    known: &'a KnownFindings,
    files: usize,
    cases: Vec<Case>,
    /// The key of each failure.
    keys: Vec<Key>,
    totals: Totals,
    terminal: Term,
}

impl Results<'_> {
    fn add(&mut self, path: &Path, checked: Result<Checked, CommandError>) {
        let name = path.display().to_string();
        let outcome = self.count(checked);
        let shows_progress = self.terminal.is_term();
        if shows_progress {
            let _ = self.terminal.clear_line();
        }
        // With a baseline, the list holds only what needs attention.
        let lists_all = self.arguments.baseline.is_none();
        match &outcome {
            Outcome::Passed { .. } if lists_all => say(&format!("{name}: passed\n")),
            Outcome::Skipped { reason } if lists_all => say(&format!("{name}: {reason}\n")),
            Outcome::Failed { kind, details, .. } => {
                say(&format!("{name}: failure: {kind}\n"));
                log(details);
            }
            Outcome::Error { reason } => {
                // Each file has one line of standard output.
                let reason = Vec::from_iter(reason.lines()).join("; ");
                say(&format!("{name}: error: {reason}\n"))
            }
            Outcome::Passed { .. } | Outcome::Skipped { .. } => {}
        }
        self.cases.push(Case { name, outcome });
        if shows_progress && self.cases.len() < self.files {
            let _ =
                self.terminal
                    .write_str(&format!("{} of {} files", self.cases.len(), self.files));
        }
    }

    fn count(&mut self, checked: Result<Checked, CommandError>) -> Outcome {
        let totals = &mut self.totals;
        let checked = match checked {
            Ok(checked) => checked,
            Err(fault) => {
                match fault {
                    CommandError::Usage(_) => totals.bad_input += 1,
                    CommandError::Untested(_) => totals.untested += 1,
                }
                return Outcome::Error {
                    reason: fault.to_string(),
                };
            }
        };
        if let Some(failed) = &checked.failed {
            self.keys.push(failed.key.clone());
            let kind = failed.key.kind.to_string();
            if let Some(excuse) = failed.excuse(self.known) {
                totals.excused += 1;
                return Outcome::Skipped {
                    reason: format!("{excuse} failure: {kind}"),
                };
            }
            totals.failed += 1;
            return Outcome::Failed {
                kind,
                title: failed.failure.title.clone(),
                details: failed.details(),
            };
        }
        let Some(reason) = checked.gap_in_checking() else {
            totals.passed += 1;
            let answers = Vec::from_iter(checked.checks.iter().map(|check| word(check.answer)));
            return Outcome::Passed {
                output: answers.join("\n"),
            };
        };
        totals.unchecked += 1;
        match self.arguments.strict {
            true => Outcome::Error { reason },
            false => Outcome::Skipped { reason },
        }
    }
}
