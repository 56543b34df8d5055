//! The desk's slow work, done in slices: reduction, regrouping and reproducers.
//!
//! All that a later slice needs is in the finding's folder. What stays in memory only saves tests.

use super::desk::Desk;
use super::finding::{Finding, Input, Reproduced, Suspect};
use super::reduce::{Ended, Form, Reduction, Shift, SolverTest, Test};
use super::reproduce::{attempt, shell_line};
use super::store::Lock;
use crate::base::{Family, Kind, write_atomic};
use crate::runner::Symbols;
use anyhow::Result;
use std::time::{Duration, Instant};

/// One finding's reduction may take this many times a test's timeout. What it has reached by then stands.
const REDUCTION_TIMEOUTS: u32 = 30;
/// A shorter slice would go mostly on starting runners and finding its place again.
const SHORTEST_SLICE: Duration = Duration::from_millis(500);
/// A reproducer has no work limit, and gets this many times a test's timeout.
const REPRODUCER_TIMEOUTS: u32 = 10;

/// A reduction that has been paused.
pub struct Job<F: Family> {
    id: String,
    reduction: Reduction<F::Program>,
    _claim: Lock,
}

/// The order of work; `None` if a finding needs none.
fn urgency(finding: &Finding) -> Option<u8> {
    match finding {
        Finding { reproducible_alone: false, .. } | Finding { reproducers: Some(_), .. } => None,
        // Each confirmation would cost the campaign ten timeouts.
        Finding { kind: Kind::Hang, .. } => None,
        Finding { sample_of: Some(_), .. } => Some(2),
        Finding { reduced, .. } => Some(u8::from(*reduced)),
    }
}

impl<F: Family> Desk<F> {
    /// Works for about `budget`. False if there was nothing to do.
    pub fn work(&mut self, budget: Duration) -> Result<bool> {
        let started = Instant::now();
        let mut worked = false;
        while !self.stopped() && (!worked || started.elapsed() < budget) {
            let slice = budget.saturating_sub(started.elapsed()).max(SHORTEST_SLICE);
            if let Some(job) = self.job.take() {
                self.reduce(job, slice)?;
            } else if let Some((finding, claim)) = self.claim()? {
                self.begin(finding, claim)?;
            } else {
                break;
            }
            worked = true;
        }
        if worked {
            self.reread()?;
        }
        Ok(worked)
    }

    /// The most urgent finding that no other worker has. Kinds take turns, so that a flood of one starves no other.
    fn claim(&mut self) -> Result<Option<(Finding, Lock)>> {
        self.reread()?;
        let profile = &self.lineup.target.profile;
        let ours = |finding: &&Finding| finding.solver == profile.solver && finding.version == profile.version;
        let mut pending = Vec::from_iter(self.findings.iter().filter(ours).filter(|f| urgency(f).is_some()));
        pending.sort_by_key(|finding| (urgency(finding), self.turns.get(&finding.kind)));
        for finding in pending {
            if let Some(claim) = self.store.claim(&finding.id)?
                && let Some(finding) = self.store.get(&finding.id)?.filter(|finding| urgency(finding).is_some())
            {
                *self.turns.entry(finding.kind).or_default() += 1;
                return Ok(Some((finding, claim)));
            }
        }
        Ok(None)
    }

    fn begin(&mut self, finding: Finding, claim: Lock) -> Result<()> {
        let form = Form::of::<F>(Some(self.lineup.target.profile.clone()));
        match form.candidate(self.store.repro(&finding)?) {
            None => self.give_up(&finding.id),
            Some(repro) if finding.reduced => self.reproduce(&finding, &repro.program),
            Some(repro) => {
                let reduction = Reduction::new(form, repro, finding.failure);
                self.job = Some(Job { id: finding.id, reduction, _claim: claim });
                Ok(())
            }
        }
    }

    fn reduce(&mut self, mut job: Job<F>, slice: Duration) -> Result<()> {
        let Some(finding) = self.store.get(&job.id)? else { return Ok(()) };
        let (lineup, started, tests_before) = (&self.lineup, Instant::now(), job.reduction.tests);
        let allowed = (finding.limits.timeout * REDUCTION_TIMEOUTS).as_secs_f64();
        let left = Duration::try_from_secs_f64(allowed - finding.reduction_s).unwrap_or_default();
        let tests = || -> Result<Box<dyn Test<F::Program>>> {
            Ok(Box::new(SolverTest::new(lineup, finding.limits, &finding.failure)))
        };
        let mut saved = job.reduction.best.text.clone();
        let checkpoint = &mut |reduction: &Reduction<F::Program>| {
            let changed = std::mem::replace(&mut saved, reduction.best.text.clone()) != reduction.best.text;
            if changed { self.save(&job.id, reduction, |_| {}).map(drop) } else { Ok(()) }
        };
        let deadline = Some(started + slice.min(left));
        let ended = job.reduction.run(Shift { tests: &tests, jobs: 1, deadline, stop: &self.stop, checkpoint })?;
        if ended == Ended::NoFailure {
            return self.give_up(&job.id);
        }
        let over = ended == Ended::Done || (left <= slice && !self.stopped());
        let suspects = if over { self.suspects(&job.reduction) } else { Vec::new() };
        let finding = self.save(&job.id, &job.reduction, |finding| {
            finding.reduction_s += started.elapsed().as_secs_f64();
            finding.reduction_tests += job.reduction.tests - tests_before;
            (finding.reduced, finding.suspects) = (over, suspects);
            finding.sample_of.take_if(|_| over);
        })?;
        self.job = finding.filter(|_| !over).map(|_| job);
        Ok(())
    }

    /// Writes the best input so far and its record, and places the finding if its reduction is over.
    fn save(
        &self,
        id: &str,
        reduction: &Reduction<F::Program>,
        change: impl FnOnce(&mut Finding),
    ) -> Result<Option<Finding>> {
        let (writer, folder, best) = (self.store.writer()?, self.store.folder(id), &reduction.best);
        let Some(Finding { repro: before, .. }) = self.store.get(id)? else { return Ok(None) };
        // A trace may have become plain DIMACS.
        let repro = Input { file: format!("repro.{}", F::extension(&best.program)), bytes: best.text.len() };
        write_atomic(&folder.join(&repro.file), best.text.as_bytes())?;
        let renamed = repro.file != before.file;
        let finding = writer.update(id, |finding| {
            change(finding);
            finding.repro = repro;
            finding.describe(&reduction.failure, self.traits(&best.program));
        })?;
        if renamed {
            std::fs::remove_file(folder.join(before.file))?;
        }
        if let Some(finding) = finding.as_ref().filter(|finding| finding.reduced) {
            writer.settle(finding)?;
        }
        Ok(finding)
    }

    fn give_up(&self, id: &str) -> Result<()> {
        let writer = self.store.writer()?;
        writer.update(id, Finding::give_up)?.map_or(Ok(()), |finding| writer.settle(&finding).map(drop))
    }

    fn suspects(&self, reduction: &Reduction<F::Program>) -> Vec<Suspect> {
        let symbols = Symbols::new(self.lineup.target.harness.counters());
        reduction.spectrum.suspects(|edge| symbols.edge(edge).pop())
    }

    fn reproduce(&mut self, finding: &Finding, program: &F::Program) -> Result<()> {
        let recorded = self.alone.record(program)?;
        let reproducers = self.lineup.target.harness.reproducers(program, &finding.failure, &recorded);
        // What the builds leave behind is large, and stays out of the finding.
        let (scratch, folder) = (self.store.scratch()?, self.store.folder(&finding.id));
        std::fs::copy(folder.join(&finding.repro.file), scratch.path().join(&finding.repro.file))?;
        for reproducer in &reproducers {
            write_atomic(&scratch.path().join(&reproducer.file), &reproducer.text)?;
        }
        let limit = finding.limits.timeout * REPRODUCER_TIMEOUTS;
        let mut runs = vec![self.text_reproducer(finding)];
        runs.extend(reproducers.iter().map(|one| attempt(one, scratch.path(), limit, &self.stop)));
        if self.stopped() {
            return Ok(());
        }
        for reproducer in &reproducers {
            write_atomic(&folder.join(&reproducer.file), &reproducer.text)?;
        }
        self.store.writer()?.update(&finding.id, |finding| finding.reproducers = Some(runs)).map(drop)
    }

    /// Reduction has confirmed this very file alone.
    fn text_reproducer(&self, finding: &Finding) -> Reproduced {
        let file = finding.repro.file.clone();
        let against = self.lineup.against.iter().flat_map(|solver| ["--against", &solver.name]);
        let command = shell_line(["squall", "check", &file, "--target", &finding.target].into_iter().chain(against));
        Reproduced { file, commands: vec![command], reproduces: true, outcome: format!("failure: {}", finding.kind) }
    }
}
