//! Replays saved findings with their variants, and prints for each whether it is fixed.

use super::{Arguments, conclude, speed};
use crate::cli::saved::{Saved, Selection};
use crate::cli::{CommandError, CommandResult, log, say, usage, warn, with_family};
use crate::process;
use crate::report::terminal;
use crate::triage::{
    self, BaselineStatus, BaselineTest, Finding, KnownFindings, ReductionState, Replayed, Store,
};
use crate::trial::{SolverFamily, Solvers};
use anyhow::anyhow;

/// How many findings came out in each way that bears on the exit status.
#[derive(Default)]
struct Totals {
    /// They fail, and are neither known nor old.
    failing: usize,
    undecided: usize,
    damaged: usize,
}

/// What came of replaying a finding's own input, or one of its variants.
struct Member {
    id: String,
    replayed: Replayed,
    /// What the line says after the result, such as the comparison with the baseline.
    remark: String,
    is_old: bool,
}

impl Member {
    fn new(id: &str, replayed: Replayed) -> Member {
        Member {
            id: id.into(),
            replayed,
            remark: String::new(),
            is_old: false,
        }
    }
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
            with_family!(selection.family(), F => Checker::<F>::new(arguments, known, &selection, &mut totals)?.check_all())?;
        } else if selection.damaged.is_empty() {
            log(format_args!("squall: {} has no findings", path.display()));
        }
        for damaged in &selection.damaged {
            let replayed = totals.count_damage(&damaged.reason);
            say(&format!("{}: {replayed}\n", damaged.id));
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

impl Totals {
    fn count_damage(&mut self, reason: &str) -> Replayed {
        self.damaged += 1;
        Replayed::Undecided(format!("it is damaged: {reason}"))
    }
}

/// Checks the findings that one path names.
struct Checker<'a, F: SolverFamily> {
    arguments: &'a Arguments,
    known: &'a KnownFindings,
    selection: &'a Selection,
    totals: &'a mut Totals,
    solvers: Solvers<F>,
    baseline: Option<BaselineTest<F>>,
}

impl<'a, F: SolverFamily> Checker<'a, F> {
    fn new(
        arguments: &'a Arguments,
        known: &'a KnownFindings,
        selection: &'a Selection,
        totals: &'a mut Totals,
    ) -> Result<Checker<'a, F>, CommandError> {
        let solvers = selection.solvers::<F>(&arguments.solvers)?;
        let name = arguments.baseline.as_deref();
        let baseline = arguments
            .solvers
            .baseline(name, &solvers, &selection.path)?;
        Ok(Checker {
            arguments,
            known,
            selection,
            totals,
            solvers,
            baseline: baseline.map(|baseline| BaselineTest::new(baseline, process::stop_flag())),
        })
    }

    fn check_all(&mut self) -> Result<(), CommandError> {
        let findings = &self.selection.findings;
        findings.iter().try_for_each(|saved| self.check(saved))
    }

    fn check(&mut self, saved: &Saved) -> Result<(), CommandError> {
        let mut finding = saved.finding.clone();
        let mut members = vec![self.replay(saved)?];
        for variant in &finding.variants {
            members.push(match variant.read(&saved.folder) {
                Ok(finding) => self.replay(&Saved {
                    finding,
                    folder: variant.folder(&saved.folder),
                })?,
                Err(error) => {
                    Member::new(&variant.id, self.totals.count_damage(&format!("{error:#}")))
                }
            });
        }
        // One input is fixed and another still fails, so they have different causes.
        let own = &members[0].replayed;
        let differs = |other: &Replayed| {
            (*own == Replayed::Fixed && other.fails()) || (own.fails() && *other == Replayed::Fixed)
        };
        let leaving = members.iter().filter(|member| differs(&member.replayed));
        let ids = Vec::from_iter(leaving.map(|member| member.id.clone()));
        let Some(new) = self.split(&finding, &ids) else {
            self.report(&finding, &members, "");
            return Ok(());
        };
        let (mut left, stayed): (Vec<_>, Vec<_>) = members
            .into_iter()
            .partition(|member| ids.contains(&member.id));
        finding.variants.retain(|own| !ids.contains(&own.id));
        left.sort_by_key(|member| member.id != new.id);
        self.report(&finding, &stayed, "");
        self.report(&new, &left, &format!("; split off from {}", finding.id));
        Ok(())
    }

    /// Makes these variants a finding of their own. `None` if there are none, or the directory cannot be changed.
    fn split(&self, finding: &Finding, ids: &[String]) -> Option<Finding> {
        let directory = self.selection.directory.as_ref();
        let store = Store::at(&directory.filter(|_| !ids.is_empty())?.root);
        let ids = Vec::from_iter(ids.iter().map(String::as_str));
        let split = store
            .writer()
            .and_then(|writer| writer.split(finding, &ids));
        split
            .map_err(|error| warn(format!("{} was not split: {error:#}", finding.id)))
            .ok()
    }

    /// Prints the worst result among a finding's members, the first of which is its own input.
    fn report(&mut self, finding: &Finding, members: &[Member], note: &str) {
        let is_known = self.known.contains(finding);
        let is_new_failure = |member: &Member| {
            let is_excused = member.is_old || (is_known && member.replayed == Replayed::StillFails);
            member.replayed.fails() && !is_excused
        };
        let worst = members.iter().min_by_key(|member| {
            let replayed = &member.replayed;
            (
                !is_new_failure(member),
                !replayed.fails(),
                *replayed == Replayed::Fixed,
            )
        });
        let Some(worst) = worst else { return };
        self.totals.failing += usize::from(is_new_failure(worst));
        self.totals.undecided += usize::from(matches!(worst.replayed, Replayed::Undecided(_)));
        let place = match worst.id == finding.id {
            true => String::new(),
            false => format!("; in its variant {}", worst.id),
        };
        say(&format!(
            "{}: {}{}{place}{note}\n",
            finding.id, worst.replayed, worst.remark
        ));
    }

    fn replay(&mut self, saved: &Saved) -> Result<Member, CommandError> {
        let Saved { finding, folder } = saved;
        let mut program = match saved.program::<F>() {
            Ok(program) => program,
            Err(error) => {
                let replayed = self.totals.count_damage(&format!("{error:#}"));
                return Ok(Member::new(&finding.id, replayed));
            }
        };
        if let Some(gap) = finding.gap {
            let replayed = speed::replay(self.arguments, self.selection, saved, gap)?;
            return Ok(Member::new(&finding.id, replayed));
        }
        let replayed = triage::replay(finding, &program, &self.solvers)?;
        let mut member = Member::new(&finding.id, replayed);
        let mut is_reduced = finding.reduced;
        // A fix may cover only the special case that reduction ended at.
        if member.replayed == Replayed::Fixed
            && let Ok((original, _)) =
                crate::base::read_program::<F>(&folder.join(&finding.original.file))
            && original != program
            && triage::replay(finding, &original, &self.solvers)? == Replayed::StillFails
        {
            member.replayed = Replayed::StillFails;
            member.remark = format!("; only on {}", finding.original.file);
            program = original;
            is_reduced = false;
        }
        let failure = match &member.replayed {
            Replayed::StillFails => Some(&finding.failure),
            Replayed::Changed(failure) => Some(&**failure),
            _ => None,
        };
        if let (Some(baseline), Some(failure)) = (&mut self.baseline, failure) {
            let state = match is_reduced {
                true => ReductionState::Reduced,
                false => ReductionState::Unreduced,
            };
            let comparison = baseline.compare(&program, failure, finding.limits, state)?;
            member.is_old = comparison.novelty == BaselineStatus::Old;
            member.remark += &format!("; {comparison}");
        }
        Ok(member)
    }
}
