//! `squall reduce DIR` does the triage that a campaign had no time for, on all of its findings or on one.

use super::Arguments;
use crate::campaign::Directory;
use crate::cli::saved::Selection;
use crate::cli::{CommandError, CommandResult, log, report, say, usage, with_family};
use crate::process;
use crate::triage::{self, Finding, Move, Triager};
use crate::trial::SolverFamily;
use anyhow::{Result, anyhow};
use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

/// How long a thread works between two looks at the clock and at what is left.
const SLICE: Duration = Duration::from_secs(3);

/// The findings that the user asked for. Their ids change as they are reduced and merged.
struct Wanted {
    /// `None` for all of them.
    id: Option<String>,
    /// What became of each id that is gone.
    moves: Mutex<BTreeMap<String, Move>>,
}

impl Wanted {
    fn includes(&self, finding: &Finding) -> bool {
        self.id
            .as_ref()
            .is_none_or(|id| self.current_id(id) == finding.id)
    }

    fn current_id(&self, id: &str) -> String {
        self.moves_of(id).pop().map_or(id.into(), |last| last.to)
    }

    /// The moves that took an id to where it is now.
    fn moves_of(&self, id: &str) -> Vec<Move> {
        let moves = self.moves.lock().unwrap_or_else(PoisonError::into_inner);
        let chain = std::iter::successors(moves.get(id), |step| moves.get(&step.to));
        // Two findings may have swapped their ids, so the chain is cut.
        chain.take(moves.len()).cloned().collect()
    }

    fn note_moves<F: SolverFamily>(&self, triager: &mut Triager<F>) {
        let mut moves = self.moves.lock().unwrap_or_else(PoisonError::into_inner);
        moves.extend(triager.take_moves());
    }
}

pub fn finish(arguments: &Arguments) -> CommandResult {
    if arguments.out.is_some() || !arguments.command.is_empty() || !arguments.passes.is_empty() {
        return Err(usage(anyhow!(
            "a campaign's findings are reduced in place, without -o, --passes or a command"
        )));
    }
    let selection = Selection::open(&arguments.file)?;
    let id = match selection.is_whole {
        true => None,
        false => Some(selection.single()?.finding.id.clone()),
    };
    let Some(directory) = &selection.directory else {
        let repro = selection.single()?.repro_path();
        return Err(usage(anyhow!(
            "the finding lies outside its campaign; reduce {} with -o",
            repro.display()
        )));
    };
    let wanted = Wanted {
        id,
        moves: Mutex::default(),
    };
    let _presence = directory.enter()?;
    let before = triage::list(&directory.root)?;
    with_family!(selection.family(), F => work::<F>(arguments, &selection, directory, &wanted))?;
    for Finding { id, .. } in &before {
        let now = wanted.current_id(id);
        match wanted.moves_of(id).iter().find_map(|step| step.reason) {
            Some(reason) => log(format_args!("{id} is now in {now}: merged, since {reason}")),
            None if now != *id => log(format_args!("{id} is now in {now}: renamed")),
            None => {}
        }
    }
    for finding in triage::list(&directory.root)? {
        if wanted.includes(&finding) {
            let Finding {
                id,
                repro,
                original,
                ..
            } = &finding;
            say(&format!(
                "{id}: {} of {} bytes, {}\n",
                repro.bytes,
                original.bytes,
                state(&finding)
            ));
        }
    }
    let is_left = |finding: &Finding| finding.unfinished() && wanted.includes(finding);
    let left = triage::list(&directory.root)?
        .into_iter()
        .filter(is_left)
        .count();
    if left > 0 {
        let dir = directory.root.display();
        log(format_args!(
            "{left} finding(s) are unfinished; `squall reduce {dir}` goes on with them"
        ));
    }
    for damaged in &selection.damaged {
        say(&format!("{}: damaged\n", damaged.id));
    }
    report::write_page(&directory.root)?;
    Ok(false)
}

fn state(finding: &Finding) -> &'static str {
    match finding.caveat() {
        _ if finding.is_old() => "old",
        Some(caveat) => caveat,
        None if finding.unfinished() => "reproducers not run",
        None => "done",
    }
}

fn work<F: SolverFamily>(
    arguments: &Arguments,
    selection: &Selection,
    directory: &Directory,
    wanted: &Wanted,
) -> Result<(), CommandError> {
    let dir = &directory.root;
    let started = Instant::now();
    let solvers = selection.solvers::<F>(&arguments.solvers)?;
    let baseline = arguments
        .solvers
        .baseline(arguments.baseline.as_deref(), &solvers, dir)?;
    let unfinished = || -> Result<Vec<Finding>> {
        let mut findings = triage::list(dir)?;
        findings.retain(|finding| finding.unfinished() && wanted.includes(finding));
        Ok(findings)
    };
    process::in_threads(arguments.jobs(), |thread| {
        let mut triager = Triager::new(dir, solvers.clone(), process::stop_flag());
        triager.set_baseline(baseline.clone());
        triager.close();
        while arguments.time.is_none_or(|time| started.elapsed() < time)
            && triager.work_on(SLICE, |finding| wanted.includes(finding))?
        {
            wanted.note_moves(&mut triager);
            if thread == 0 {
                log(format_args!("{} findings to go", unfinished()?.len()));
            }
        }
        Ok(())
    })?;
    let mut triager = Triager::new(dir, solvers, process::stop_flag());
    triager.regroup(|finding| wanted.includes(finding))?;
    wanted.note_moves(&mut triager);
    for finding in unfinished()?
        .iter()
        .filter(|finding| !triager.can_work_on(finding))
    {
        let mut needs = vec![format!("{} {}", finding.solver, finding.version)];
        needs.extend(finding.helper_flags());
        log(format_args!(
            "squall: {} needs {}",
            finding.id,
            needs.join(" and ")
        ));
    }
    Ok(())
}
