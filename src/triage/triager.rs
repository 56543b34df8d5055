//! Takes a campaign's failures, and saves each as a new finding or counts it with an earlier one.

use super::baseline::{Baseline, BaselineTest, ReductionState};
use super::confirm::{Confirmed, Confirmer};
use super::finding::{BaselineComparison, Finding, Input};
use super::group::group_of;
use super::intake::{Admission, Intake};
use super::key::{Features, Key, is_wrong_result};
use super::origin::Origin;
use super::reduction_queue::WorkQueue;
use super::store::{Move, Store};
use crate::base::{Failure, Family, Kind, Limits, ProgramFeatures};
use crate::trial::Solvers;
use anyhow::Result;
use rustc_hash::FxHashSet;
use std::collections::HashMap;
use std::path::Path;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

/// The shortest time between two reads of what other workers have saved.
const REREAD_INTERVAL: Duration = Duration::from_secs(1);
/// On a slow file system, the time between two reads is this many times as long as a read takes.
const REREAD_SPACING: u32 = 200;

/// What became of a failure.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TriageResult {
    /// It was confirmed in a fresh process, and saved as a new finding.
    New,
    /// It was counted with an earlier finding, or the baseline shows it too.
    Repeat,
    /// It does not fail in a fresh process. It is saved or counted all the same, and labelled.
    Flaky,
    /// It was not examined, because enough similar ones wait for reduction or the campaign is over.
    Dropped,
}

/// A failure as the campaign met it.
struct ObservedFailure<'a, F: Family> {
    program: &'a F::Program,
    failure: &'a Failure,
    key: Key,
    limits: Limits,
    /// The campaign's running time.
    elapsed_s: f64,
    origin: Option<&'a Origin>,
}

/// One worker's access to the findings. `reduction_queue.rs` has its methods for reduction and reproducers.
pub struct Triager<F: Family> {
    pub(super) store: Store,
    pub(super) solvers: Solvers<F>,
    pub(super) stop: Arc<AtomicBool>,
    pub(super) queue: WorkQueue<F>,
    pub(super) baseline: Option<BaselineTest<F>>,
    /// The store as it was last read, spot checks included.
    pub(super) findings: Vec<Rc<Finding>>,
    /// When `findings` must be read again.
    reread_at: Instant,
    intake: Intake,
    confirmer: Confirmer<F>,
    /// The ids of the findings from other runs whose comparison with the baseline has been brought up to date.
    recompared: FxHashSet<String>,
}

impl<F: Family> Triager<F> {
    pub fn new(dir: &Path, solvers: Solvers<F>, stop: Arc<AtomicBool>) -> Triager<F> {
        Triager {
            store: Store::at(dir),
            confirmer: Confirmer::new(&solvers),
            solvers,
            stop,
            queue: WorkQueue::new(),
            baseline: None,
            findings: Vec::new(),
            reread_at: Instant::now(),
            intake: Intake::default(),
            recompared: FxHashSet::default(),
        }
    }

    /// Has every failure from now on compared with this baseline.
    pub fn set_baseline(&mut self, baseline: Option<Baseline<F>>) {
        self.baseline = baseline.map(|baseline| BaselineTest::new(baseline, self.stop.clone()));
    }

    /// Saves or counts a failure. `limits` are those that the program ran under.
    pub fn file(
        &mut self,
        program: &F::Program,
        failure: &Failure,
        limits: Limits,
        elapsed_s: f64,
    ) -> Result<TriageResult> {
        self.file_from(None, program, failure, limits, elapsed_s)
    }

    /// Like `file`, for a program whose origin is known.
    pub fn file_from(
        &mut self,
        origin: Option<&Origin>,
        program: &F::Program,
        failure: &Failure,
        limits: Limits,
        elapsed_s: f64,
    ) -> Result<TriageResult> {
        if Instant::now() >= self.reread_at {
            self.reread()?;
        }
        let seen = ObservedFailure {
            program,
            failure,
            key: self.key_of(program, failure),
            limits: Limits {
                ends_early: false,
                brief: false,
                ..limits
            },
            elapsed_s,
            origin,
        };
        if self.count_if_old(&seen)? {
            return Ok(TriageResult::Repeat);
        }
        let can_work_on = |finding: &Finding| finding.can_be_worked_on_with(&self.solvers);
        match self.intake.admit(&seen.key, &self.findings, can_work_on) {
            Admission::Examine => self.examine(seen, None),
            Admission::Dropped => Ok(TriageResult::Dropped),
            Admission::Repeat {
                finding,
                look_closer,
            } => self.file_repeat(seen, &finding, look_closer),
        }
    }

    /// The features of the known causes that have shown again since the last call, for the campaign to steer away from.
    pub fn take_repeated_causes(&mut self) -> Vec<Features> {
        std::mem::take(&mut self.intake.repeated_causes)
    }

    /// The ids that this triager has renamed or merged away since the last call.
    pub fn take_moves(&mut self) -> HashMap<String, Move> {
        self.store.moves.take()
    }

    /// Merges each finding that `wanted` picks into another with its cause, if there is one.
    pub fn regroup(&self, wanted: impl Fn(&Finding) -> bool) -> Result<()> {
        self.store.writer()?.regroup_all(wanted)
    }

    /// Writes the counts of repeats.
    pub fn flush(&mut self) -> Result<()> {
        self.intake.save_counts(&self.store)
    }

    /// Whether the finding was made with this release of the solver, and needs no other solver that is missing now.
    pub fn can_work_on(&self, finding: &Finding) -> bool {
        finding.can_be_worked_on_with(&self.solvers)
    }

    fn key_of(&self, program: &F::Program, failure: &Failure) -> Key {
        let features = match is_wrong_result(failure.kind) {
            true => F::failure_features(program, failure, &self.solvers.target.profile),
            false => Features::new(),
        };
        Key::new(failure, features)
    }

    /// Counts a wrong result as old if the baseline shows it too. Each one is replayed, because without reduction its
    /// features cannot tell an old cause from a new one.
    fn count_if_old(&mut self, seen: &ObservedFailure<F>) -> Result<bool> {
        let is_wrong_result = is_wrong_result(seen.key.kind);
        let Some(baseline) = self.baseline.as_mut().filter(|_| is_wrong_result) else {
            return Ok(false);
        };
        let Some(old) = baseline.shows(seen.program, seen.failure, seen.limits)? else {
            return Ok(false);
        };
        let text = F::print(seen.program);
        let mut finding = self.draft(seen.program, seen.failure, text.len(), seen.elapsed_s);
        finding.limits = seen.limits;
        finding.origin = seen.origin.cloned();
        finding.set_comparison(old);
        finding.id = finding.final_id();
        if self.findings.iter().any(|saved| saved.id == finding.id) {
            self.intake.count_old(finding.id);
            return Ok(true);
        }
        let repeats = self
            .confirmer
            .repeats(seen.program, seen.failure, seen.limits)?;
        if repeats {
            self.save_new(&finding, &text, &text)?;
        }
        Ok(repeats)
    }

    fn file_repeat(
        &mut self,
        seen: ObservedFailure<F>,
        group: &Finding,
        look_closer: bool,
    ) -> Result<TriageResult> {
        if !group.reproducible_alone {
            if look_closer {
                return self.examine(seen, None);
            }
            self.intake.count(&group.key);
            return Ok(TriageResult::Flaky);
        }
        self.update_comparison(group)?;
        if look_closer && is_wrong_result(seen.key.kind) {
            return self.examine(seen, Some(group.id.clone()));
        }
        // The baseline may reach the same crash on other inputs than the one that was saved.
        if look_closer
            && !group.is_old()
            && let Some(baseline) = &mut self.baseline
            && let Some(old) = baseline.shows(seen.program, seen.failure, seen.limits)?
        {
            self.save_comparison(&group.id, Some(old))?;
        }
        if look_closer {
            self.keep_as_variant(&seen, group)?;
        }
        self.intake.count(&group.key);
        Ok(TriageResult::Repeat)
    }

    /// Keeps a few more inputs of a crash, unreduced, since two bugs may fail at one site.
    fn keep_as_variant(&mut self, seen: &ObservedFailure<F>, group: &Finding) -> Result<()> {
        let is_wanted =
            seen.key.kind != Kind::Hang && !group.is_old() && group.has_room_for(&seen.key);
        if !is_wanted
            || !self
                .confirmer
                .repeats(seen.program, seen.failure, seen.limits)?
        {
            return Ok(());
        }
        let text = F::print(seen.program);
        let mut variant = self.draft(seen.program, seen.failure, text.len(), seen.elapsed_s);
        variant.limits = seen.limits;
        variant.origin = seen.origin.cloned();
        self.reread_at = Instant::now();
        self.store.writer()?.add_variant(&group.id, variant, &text)
    }

    /// Compares a finding with this run's baseline, if an earlier run had another or none. Without a baseline no
    /// finding is old.
    fn update_comparison(&mut self, finding: &Finding) -> Result<()> {
        let saved_id = finding.comparison.as_ref().map(|own| &*own.baseline_id);
        let current_id = self.baseline.as_ref().map(BaselineTest::id);
        if saved_id == current_id || !self.recompared.insert(finding.id.clone()) {
            return Ok(());
        }
        self.compare_again(finding, ReductionState::of(finding))
    }

    /// Compares a saved finding with this run's baseline, and saves the result.
    pub(super) fn compare_again(&mut self, finding: &Finding, state: ReductionState) -> Result<()> {
        let comparison = match &mut self.baseline {
            None => None,
            Some(baseline) => {
                // Another worker may have merged the finding away.
                let text = self.store.repro(finding).ok();
                let Some(parsed) = text.and_then(|text| F::parse(text.as_bytes()).ok()) else {
                    return Ok(());
                };
                Some(baseline.compare(&parsed.program, &finding.failure, finding.limits, state)?)
            }
        };
        self.save_comparison(&finding.id, comparison)
    }

    fn save_comparison(&mut self, id: &str, comparison: Option<BaselineComparison>) -> Result<()> {
        self.reread_at = Instant::now();
        let writer = self.store.writer()?;
        writer.update(id, |finding| finding.comparison = comparison)?;
        Ok(())
    }

    /// Runs a failure in a fresh process and on the baseline, and saves it.
    fn examine(
        &mut self,
        seen: ObservedFailure<F>,
        spot_check_of: Option<String>,
    ) -> Result<TriageResult> {
        let original = F::print(seen.program);
        // The program is read back from its text, so that what runs is what will be saved.
        let parsed = F::parse(original.as_bytes()).map(|parsed| parsed.program);
        let program = parsed.as_ref().unwrap_or(seen.program);
        match self.confirmer.confirm(program, seen.failure, seen.limits)? {
            Some(confirmed) => self.save_confirmed(seen, original, confirmed, spot_check_of),
            // An interrupted run proves nothing.
            None if self.stopped() => Ok(TriageResult::Dropped),
            None => {
                let mut finding = self.draft(program, seen.failure, original.len(), seen.elapsed_s);
                finding.limits = seen.limits;
                finding.origin = seen.origin.cloned();
                finding.mark_flaky();
                finding.id = finding.final_id();
                self.save_new(&finding, &original, &original)?;
                Ok(TriageResult::Flaky)
            }
        }
    }

    fn save_confirmed(
        &mut self,
        seen: ObservedFailure<F>,
        mut original: String,
        confirmed: Confirmed<F>,
        spot_check_of: Option<String>,
    ) -> Result<TriageResult> {
        let Confirmed {
            program,
            failure,
            plain,
            limits,
        } = confirmed;
        let repro = F::print(&program);
        let mut finding = self.draft(&program, &failure, repro.len(), seen.elapsed_s);
        finding.limits = limits;
        finding.plain = plain;
        finding.origin = seen.origin.cloned();
        // The original input must fail with the finding's kind.
        if failure.kind != seen.failure.kind {
            original.clone_from(&repro);
        } else {
            finding.original = Input::new::<F>("original", seen.program, original.len());
        }
        if is_wrong_result(failure.kind) {
            self.intake.note_restatement(seen.key, finding.key.clone());
            finding.spot_check_of = spot_check_of.or_else(|| self.explaining_id(&finding));
        }
        if let Some(baseline) = &mut self.baseline {
            let state = ReductionState::of(&finding);
            finding.set_comparison(baseline.compare(&program, &failure, limits, state)?);
        }
        finding.id = match finding.has_final_key() {
            true => finding.final_id(),
            false => finding.key.id(&repro),
        };
        let is_listed = self.save_new(&finding, &original, &repro)?;
        Ok(match is_listed && !finding.is_old() {
            true => TriageResult::New,
            false => TriageResult::Repeat,
        })
    }

    /// The id of an earlier finding that explains this one, now that it has been restated.
    fn explaining_id(&self, finding: &Finding) -> Option<String> {
        let group = group_of(&self.findings, &finding.key)?;
        (group.reproducible_alone && (group.plain || !finding.plain)).then(|| group.id.clone())
    }

    /// Saves a finding. Gives false if that added nothing to the list: it joined another, or is a spot check.
    fn save_new(&mut self, finding: &Finding, original: &str, repro: &str) -> Result<bool> {
        self.reread_at = Instant::now();
        let writer = self.store.writer()?;
        // Until reduction tells otherwise, a spot check counts with the finding that seems to explain it.
        if let Some(group) = &finding.spot_check_of {
            writer.update(group, |group| group.count += 1)?;
        }
        if writer
            .update(&finding.id, |twin| twin.count += 1)?
            .is_some()
        {
            return Ok(false);
        }
        writer.create(finding, original, repro)?;
        match finding.is_group() {
            true => writer.regroup(finding),
            false => Ok(finding.spot_check_of.is_none()),
        }
    }

    /// An unsaved finding for a failure of the target, on an input of so many bytes.
    pub(super) fn draft(
        &self,
        program: &F::Program,
        failure: &Failure,
        bytes: usize,
        first_seen_s: f64,
    ) -> Finding {
        let key = self.key_of(program, failure);
        let mut finding = Finding::new(key, failure, self.features(program).tier);
        finding.set_solvers(&self.solvers);
        finding.first_seen_s = first_seen_s;
        finding.original = Input::new::<F>("original", program, bytes);
        finding.repro = Input::new::<F>("repro", program, bytes);
        finding
    }

    pub(super) fn reread(&mut self) -> Result<()> {
        let start = Instant::now();
        self.findings = self.store.all()?;
        self.reread_at = Instant::now() + REREAD_INTERVAL.max(REREAD_SPACING * start.elapsed());
        Ok(())
    }

    pub(super) fn features(&self, program: &F::Program) -> ProgramFeatures {
        F::features(program, &self.solvers.target.profile)
    }

    pub(super) fn stopped(&self) -> bool {
        self.stop.load(Ordering::Relaxed)
    }
}
