//! Replays saved findings, and prints for each whether it is fixed.

use super::{Arguments, conclude, speed};
use crate::cli::saved::{Saved, Selection};
use crate::cli::{CommandError, CommandResult, log, say, usage, with_family};
use crate::process;
use crate::report::terminal;
use crate::triage::{
    self, BaselineStatus, BaselineTest, Finding, KnownFindings, ReductionState, Replayed,
};
use crate::trial::SolverFamily;
use anyhow::anyhow;

/// How many findings came out in each way that bears on the exit status.
#[derive(Default)]
struct Totals {
    /// They fail, and are neither known nor old.
    failing: usize,
    undecided: usize,
    damaged: usize,
}

pub fn check(arguments: &Arguments, known: &KnownFindings) -> CommandResult {
    if arguments.gap.is_some() || arguments.bounds.given() {
        return Err(usage(anyhow!(
            "a finding keeps its own limits: leave out --timeout, --memory, --work and --gap"
        )));
    }
    if arguments.junit.is_some() || !arguments.paths.iter().all(|path| Selection::is_at(path)) {
        return Err(usage(anyhow!(
            "findings are checked apart from other files, and without --junit"
        )));
    }
    let mut totals = Totals::default();
    let mut findings: Vec<Finding> = Vec::new();
    for path in &arguments.paths {
        let selection = Selection::open(path)?;
        if !selection.findings.is_empty() {
            with_family!(selection.family(), F => replay_all::<F>(arguments, known, &selection, &mut totals))?;
        } else if selection.damaged.is_empty() {
            log(format_args!("squall: {} has no findings", path.display()));
        }
        for damaged in &selection.damaged {
            report_damage(&damaged.id, &damaged.reason, &mut totals);
        }
        findings.extend(selection.findings.into_iter().map(|saved| saved.finding));
    }
    let unmatched = terminal::unmatched(known, &findings);
    if !unmatched.is_empty() {
        log(unmatched.trim());
    }
    let fault = if totals.damaged > 0 {
        Some(anyhow!(
            "{} damaged finding(s) could not be checked",
            totals.damaged
        ))
    } else if arguments.strict && totals.undecided > 0 {
        Some(anyhow!("{} finding(s) stayed undecided", totals.undecided))
    } else {
        None
    };
    conclude(totals.failing > 0, fault.map(CommandError::Untested))
}

fn report_damage(id: &str, reason: &str, totals: &mut Totals) {
    totals.damaged += 1;
    let replayed = Replayed::Undecided(format!("it is damaged: {reason}"));
    say(&format!("{id}: {replayed}\n"));
}

fn replay_all<F: SolverFamily>(
    arguments: &Arguments,
    known: &KnownFindings,
    selection: &Selection,
    totals: &mut Totals,
) -> Result<(), CommandError> {
    let solvers = selection.solvers::<F>(&arguments.solvers)?;
    let baseline =
        arguments
            .solvers
            .baseline(arguments.baseline.as_deref(), &solvers, &selection.path)?;
    let mut baseline = baseline.map(|baseline| BaselineTest::new(baseline, process::stop_flag()));
    for saved in &selection.findings {
        let Saved { finding, .. } = saved;
        let program = match saved.program::<F>() {
            Ok(program) => program,
            Err(error) => {
                report_damage(&finding.id, &format!("{error:#}"), totals);
                continue;
            }
        };
        let replayed = match finding.gap {
            Some(gap) => speed::replay(arguments, selection, saved, gap)?,
            None => triage::replay(finding, &program, &solvers)?,
        };
        let mut line = format!("{}: {replayed}", finding.id);
        let mut is_excused = replayed == Replayed::StillFails && known.contains(finding);
        let failure = match &replayed {
            Replayed::StillFails if finding.gap.is_none() => Some(&finding.failure),
            Replayed::Changed(failure) => Some(&**failure),
            _ => None,
        };
        if let (Some(baseline), Some(failure)) = (&mut baseline, failure) {
            let state = if finding.reduced {
                ReductionState::Reduced
            } else {
                ReductionState::Unreduced
            };
            let comparison = baseline.compare(&program, failure, finding.limits, state)?;
            is_excused |= comparison.novelty == BaselineStatus::Old;
            line += &format!("; {comparison}");
        }
        totals.failing += usize::from(replayed.fails() && !is_excused);
        totals.undecided += usize::from(matches!(replayed, Replayed::Undecided(_)));
        say(&(line + "\n"));
    }
    Ok(())
}
