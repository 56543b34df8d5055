//! `squall check`. Standard output holds no time or address, so other reducers can use it as their test.

use super::options::{self, Bounds, Others, SolverArguments};
use super::{FamilyId, Fault, Found, say, usage, with_family};
use crate::base::{Answer, Limits, read_input};
use crate::campaign::Directory;
use crate::perf;
use crate::runner::{End, Mode};
use crate::smt::Smt;
use crate::triage::{self, Finding, Key, Replayed};
use crate::trial::{SolverFamily, Trial};
use anyhow::anyhow;
use std::path::{Path, PathBuf};

const EXAMPLES: &str = "\
Examples:
  squall check formula.smt2
  squall check formula.cnf --target cmd:kissat --against cadical
  squall check squall-out";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// An SMT-LIB, DIMACS, QDIMACS or trace file, or a campaign directory
    file: PathBuf,
    #[command(flatten)]
    solvers: SolverArguments,
    /// Check only whether the target is this many times as slow as the others
    #[arg(long, value_name = "N", requires = "against", value_parser = options::gap)]
    gap: Option<f64>,
    /// Accepted findings, which give exit status 0. For a file only keys count, and it should be reduced
    #[arg(long, value_name = "FILE", conflicts_with = "gap")]
    known: Option<PathBuf>,
    #[command(flatten)]
    bounds: Bounds,
}

pub fn run(arguments: &Arguments) -> Found {
    if arguments.file.is_dir() {
        if arguments.gap.is_some() || arguments.bounds.given() {
            return Err(usage(anyhow!(
                "a finding keeps its own limits: leave out --timeout, --memory, --work and --gap"
            )));
        }
        let directory = Directory::open(&arguments.file).map_err(usage)?;
        return with_family!(FamilyId::of_directory(&directory), F => replay::<F>(arguments, &directory));
    }
    let text = read_input(&arguments.file).map_err(usage)?;
    if let Some(gap) = arguments.gap {
        speed(arguments, &text, gap)
    } else {
        with_family!(FamilyId::of_file(&arguments.file, &text), F => check::<F>(arguments, &text))
    }
}

fn check<F: SolverFamily>(arguments: &Arguments, text: &[u8]) -> Found {
    let (program, known) = (
        options::parse::<F>(&arguments.file, text)?,
        options::known(arguments.known.as_deref())?,
    );
    let solvers = arguments.solvers.open::<F>(&arguments.file, &program)?;
    let limits = arguments.bounds.over(Limits::PATIENT);
    let profile = solvers.target.profile.clone();
    let mut trial = Trial::new(solvers, limits, Mode::Isolated);
    let (program, outcome) = trial.run_file(&program)?;
    for check in &outcome.verdict.checks {
        say(match check.answer {
            Answer::Sat => "sat\n",
            Answer::Unsat => "unsat\n",
            Answer::Unknown | Answer::Limit => "unknown\n",
        });
    }
    // Only a solver that overruns a work limit can be said to hang.
    let overran =
        outcome.end == End::OutOfTime && limits.work.is_some() && outcome.verdict.failure.is_none();
    if let Some(failure) = if overran {
        trial.hang(&program)?
    } else {
        outcome.verdict.failure
    } {
        say(&format!("failure: {}\n", failure.kind));
        let key = Key::new(&failure, F::traits(&program, &profile).words);
        eprintln!(
            "{} ({})\n{}\nkey: {key}",
            failure.title, failure.evidence, failure.detail
        );
        return Ok(!known.explains(&key));
    }
    match (outcome.end, outcome.verdict.rejected) {
        (End::OutOfTime, _) => eprintln!(
            "squall: stopped after {:?}; --timeout raises the limit",
            limits.timeout
        ),
        (End::OutOfMemory, _) => eprintln!(
            "squall: stopped at {} MiB; --memory raises the limit",
            limits.memory_mb
        ),
        (_, Some(message)) if outcome.verdict.checks.is_empty() && outcome.verdict.others == 0 => {
            return Err(anyhow!("the solver refused a call: {message}").into());
        }
        (_, Some(message)) => eprintln!("squall: the solver refused a call: {message}"),
        _ => {}
    }
    Ok(false)
}

fn speed(arguments: &Arguments, text: &[u8], gap: f64) -> Found {
    let program = options::parse::<Smt>(&arguments.file, text)?;
    let solvers = arguments.solvers.open::<Smt>(&arguments.file, &program)?;
    super::perf::warn_if_unfair(&solvers);
    let (replayed, failure) = perf::check(
        &solvers,
        &program,
        gap,
        arguments.bounds.over(Limits::PATIENT),
    )?;
    if let Some(failure) = &failure {
        say(&format!("failure: {}\n", failure.kind));
        eprintln!("{}\n{}", failure.title, failure.detail.trim_end());
    } else if replayed != Replayed::Fixed {
        eprintln!("squall: {replayed}");
    }
    Ok(failure.is_some())
}

/// Against the references that it was found with, unless the user names others.
fn replay_slow(
    arguments: &Arguments,
    dir: &Path,
    finding: &Finding,
    gap: f64,
) -> Result<Replayed, Fault> {
    let SolverArguments { target, others } = &arguments.solvers;
    let against = if others.against.is_empty() {
        &finding.against
    } else {
        &others.against
    };
    if against.is_empty() {
        return Ok(Replayed::Undecided("it needs --against".into()));
    }
    let solvers = options::solvers::<Smt>(
        target.as_ref().unwrap_or(&finding.target),
        &Others {
            against: against.clone(),
            ..others.clone()
        },
    )?;
    let program = options::parse::<Smt>(
        &triage::folder(dir, &finding.id),
        triage::repro(dir, finding)?.as_bytes(),
    )?;
    super::perf::warn_if_unfair(&solvers);
    Ok(perf::check(&solvers, &program, gap, finding.limits)?.0)
}

fn replay<F: SolverFamily>(arguments: &Arguments, directory: &Directory) -> Found {
    let target = arguments
        .solvers
        .target
        .as_ref()
        .unwrap_or(&directory.manifest.target);
    let solvers = options::solvers::<F>(target, &arguments.solvers.others)?;
    let known = options::known(arguments.known.as_deref())?;
    let (findings, mut failing) = (triage::list(&directory.root).map_err(usage)?, false);
    if findings.is_empty() {
        eprintln!("squall: {} has no findings", directory.root.display());
    }
    for finding in findings {
        let replayed = match finding.gap {
            Some(gap) => replay_slow(arguments, &directory.root, &finding, gap)?,
            None => triage::replay(&directory.root, &finding, &solvers)?,
        };
        failing |=
            replayed.fails() && !(replayed == Replayed::StillFails && known.contains(&finding));
        say(&format!("{}: {replayed}\n", finding.id));
    }
    Ok(failing)
}
