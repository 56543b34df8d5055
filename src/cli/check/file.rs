//! Checks one file. Standard output holds no time or address, so that other reducers can use it as their test.

use super::Arguments;
use crate::base::{Answer, Check, Evidence, Failure, Family, Limits, Notice, Verdict};
use crate::cli::options::Opener;
use crate::cli::user_file::UserFile;
use crate::cli::{CommandError, CommandResult, log, say, usage, warn};
use crate::process;
use crate::runner::{End, Mode};
use crate::triage::{
    Baseline, BaselineComparison, BaselineStatus, BaselineTest, Key, KnownFindings, ReductionState,
    is_wrong_result,
};
use crate::trial::{HANG_FACTOR, Routes, SolverFamily, Solvers, Trial, dispute};
use anyhow::{Result, anyhow};
use std::collections::BTreeMap;
use std::path::Path;

/// How many of the solver's errors, and of its warnings, are printed for one file.
const MAX_NOTICES: usize = 20;

/// What came of running a file.
pub struct Checked {
    pub checks: Vec<Check>,
    pub failed: Option<Failed>,
    /// Why the solver did not get to the end of the file, if it did not fail.
    pub cut_short: Option<String>,
    /// Whether the solver refused a call before it gave anything to judge.
    pub refused_at_once: bool,
    judged_nothing: bool,
    has_reference: bool,
    notices: Vec<Notice>,
    /// See `Verdict::not_understood`.
    not_understood: BTreeMap<usize, String>,
    /// See `Verdict::unchecked_proof`.
    unchecked_proof: Option<&'static str>,
}

pub struct Failed {
    pub failure: Failure,
    pub key: Key,
    /// Present with `--baseline`.
    pub comparison: Option<BaselineComparison>,
}

impl Failed {
    /// Why it gives exit status 0, if it does.
    pub fn excuse(&self, known: &KnownFindings) -> Option<&'static str> {
        let novelty = self.comparison.as_ref().map(|own| own.novelty);
        match known.explains(&self.key) {
            true => Some("known"),
            false => (novelty == Some(BaselineStatus::Old)).then_some("old"),
        }
    }

    /// The title, the evidence, and in the last line the key.
    pub fn details(&self) -> String {
        let Failed { failure, key, .. } = self;
        let baseline = match &self.comparison {
            Some(comparison) => format!("baseline: {comparison}\n"),
            None => String::new(),
        };
        format!(
            "{} ({})\n{}\n{baseline}key: {key}",
            failure.title, failure.evidence, failure.detail
        )
    }
}

impl Checked {
    pub fn run<F: Family>(
        routes: &Routes<F::Program>,
        solvers: Solvers<F>,
        baseline: Option<Baseline<F>>,
        limits: Limits,
    ) -> Result<Checked> {
        let has_reference = solvers.reference.is_some();
        let voters = solvers.against.clone();
        let mut trial = Trial::new(solvers, limits, Mode::Isolated);
        let (program, outcome) = trial.run_routes(routes)?;
        let older = baseline.as_ref().and_then(Baseline::loaded);
        let difference = dispute(&program, &outcome.verdict, older, &voters, &limits)?;
        let Verdict {
            checks,
            others,
            rejected,
            mut failure,
            cancelled,
            notices,
            not_understood,
            unchecked_proof,
        } = outcome.verdict;
        // Only a solver that overruns a work limit can be said to hang.
        if failure.is_none() && outcome.end == End::OutOfTime && limits.work.is_some() {
            log(format_args!(
                "No answer within {:?}. To tell a hang, it now gets {:?} of CPU time.",
                limits.timeout,
                limits.timeout * HANG_FACTOR
            ));
            failure = trial.hang(&program)?;
        }
        // Only a failure that stands by itself can be an old one.
        let baseline = baseline.filter(|_| failure.is_some());
        let failed = failure.or(difference).map(|failure| -> Result<Failed> {
            let comparison = baseline.map(|baseline| {
                let mut test = BaselineTest::new(baseline, process::stop_flag());
                test.compare(&program, &failure, limits, ReductionState::Unreduced)
            });
            Ok(Failed {
                key: Key::new(&failure, F::features(&program, trial.profile()).names),
                comparison: comparison.transpose()?,
                failure,
            })
        });
        let cut_short = match (outcome.end, &rejected) {
            _ if failed.is_some() => None,
            (End::OutOfTime, _) => Some(format!(
                "stopped after {:?}; --timeout raises the limit",
                limits.timeout
            )),
            (End::OutOfMemory, _) => Some(format!(
                "stopped at {} MiB; --memory raises the limit",
                limits.memory_mb
            )),
            (_, Some(message)) => Some(format!("the solver refused a call: {message}")),
            (_, None) => cancelled.then(|| "the solver stopped before the end of the file".into()),
        };
        Ok(Checked {
            judged_nothing: checks.is_empty() && others == 0,
            refused_at_once: cut_short.is_some() && checks.is_empty() && others == 0,
            checks,
            failed: failed.transpose()?,
            cut_short,
            has_reference,
            notices,
            not_understood,
            unchecked_proof,
        })
    }

    /// Prints the solver's warnings. Gives its errors, with which the file is bad input.
    pub fn report_notices(&self, path: &Path) -> Option<CommandError> {
        let lines = |is_error: bool, start: &str| {
            let notices = self.notices.iter().filter(|own| own.is_error == is_error);
            let line =
                |own: &Notice| format!("{}:{}: {start}{}", path.display(), own.line, own.message);
            let mut lines = Vec::from_iter(notices.clone().take(MAX_NOTICES).map(line));
            let more = notices.count() - lines.len();
            lines.extend((more > 0).then(|| format!("{}: and {more} more", path.display())));
            lines
        };
        lines(false, "").iter().for_each(warn);
        if let Some(reason) = self.unchecked_proof {
            warn(format_args!("{}: {reason}", path.display()));
        }
        let errors = lines(true, "the solver rejects this: ");
        (!errors.is_empty()).then(|| usage(anyhow!(errors.join("\nsquall: "))))
    }

    /// Why the file does not count as fully checked.
    pub fn gap_in_checking(&self) -> Option<String> {
        let is_unchecked = |&index: &usize| self.checks[index].evidence.is_none();
        let unchecked = Vec::from_iter((0..self.checks.len()).filter(is_unchecked));
        self.cut_short.clone().or_else(|| {
            if self.judged_nothing {
                return Some("the solver gave no answer to check".into());
            }
            let Some(&first) = unchecked.first() else {
                return self.unchecked_proof.map(String::from);
            };
            let reason = self.why_unchecked(first);
            Some(format!(
                "{} of {} answers went unchecked: {reason}",
                unchecked.len(),
                self.checks.len()
            ))
        })
    }

    fn why_unchecked(&self, index: usize) -> &str {
        match self.checks[index].answer {
            Answer::Limit => "the solver met a limit",
            Answer::Unknown => "the solver gave up",
            _ if let Some(reason) = self.not_understood.get(&index) => reason,
            _ if self.has_reference => "neither Squall nor the reference could decide it",
            _ => "Squall could not decide it, and there is no --reference",
        }
    }

    /// A line for each answer that says what confirmed it.
    fn evidence_lines(&self) -> String {
        // A check's evidence may have refuted it, and then the failure says so.
        let has_wrong_result = self
            .failed
            .as_ref()
            .is_some_and(|failed| is_wrong_result(failed.key.kind));
        let line = |(number, check): (usize, &Check)| {
            let evidence = match check.evidence {
                None => format!("unchecked: {}", self.why_unchecked(number - 1)),
                Some(_) if has_wrong_result => return None,
                Some(Evidence::Proved | Evidence::Observed) => "proved".into(),
                Some(Evidence::Reference) => "confirmed by the reference".into(),
                Some(Evidence::Vote) => "confirmed by the other solvers".into(),
            };
            Some(format!(
                "answer {number} ({}): {evidence}\n",
                word(check.answer)
            ))
        };
        (1..).zip(&self.checks).filter_map(line).collect()
    }
}

/// An answer as a solver prints it.
pub fn word(answer: Answer) -> &'static str {
    match answer {
        Answer::Sat => "sat",
        Answer::Unsat => "unsat",
        Answer::Unknown | Answer::Limit => "unknown",
    }
}

pub fn check<F: SolverFamily>(
    arguments: &Arguments,
    known: &KnownFindings,
    path: &Path,
    text: &[u8],
) -> CommandResult {
    let file = UserFile::parse(path, text, arguments.route)?;
    let (chosen, solvers) = Opener::<F>::new(&arguments.solvers).open_file(&file)?;
    drop(file);
    let baseline = arguments
        .solvers
        .baseline(arguments.baseline.as_deref(), &solvers, path)?;
    let limits = arguments.bounds.over(Limits::PATIENT);
    let checked = Checked::run(&chosen.routes, solvers, baseline, limits)?;
    say(&String::from_iter(
        checked
            .checks
            .iter()
            .flat_map(|check| [word(check.answer), "\n"]),
    ));
    let evidence = checked.evidence_lines();
    if !evidence.is_empty() {
        log(evidence.trim_end());
    }
    let rejected = checked.report_notices(path);
    if let Some(failed) = &checked.failed {
        say(&format!("failure: {}\n", failed.key.kind));
        if let Some(comparison) = &failed.comparison {
            say(&format!("baseline: {}\n", comparison.novelty));
        }
        let is_new = failed.excuse(known).is_none();
        if let Some(nearest) = known.nearest(&failed.key).filter(|_| is_new) {
            log(format_args!(
                "No known entry matches this failure. The nearest is {nearest}"
            ));
        }
        if let Some(rejected) = rejected.as_ref().filter(|_| is_new) {
            log(format_args!("squall: {rejected}"));
        }
        log(failed.details());
        if is_new {
            return Ok(true);
        }
    }
    if let Some(rejected) = rejected {
        if let Some(reason) = &checked.cut_short {
            log(format_args!("squall: {reason}"));
        }
        return Err(rejected);
    }
    if let Some(gap) = checked.gap_in_checking()
        && (arguments.strict || checked.refused_at_once)
    {
        return Err(anyhow!(gap).into());
    }
    if let Some(reason) = &checked.cut_short {
        log(format_args!("squall: {reason}"));
    }
    Ok(false)
}
