//! Saves findings of kind `slow`. They arrive already reduced, since only `perf` can tell whether an input is slow.

use super::group::group_of;
use super::key::Key;
use super::reduce::Reduction;
use super::reproduce::check_command;
use super::triager::Triager;
use crate::base::{Failure, Family, Limits};
use anyhow::Result;
use std::time::Duration;

impl<F: Family> Triager<F> {
    /// The id of a finding all of whose features the program has.
    pub fn explanation(
        &mut self,
        program: &F::Program,
        failure: &Failure,
    ) -> Result<Option<String>> {
        self.reread()?;
        let key = Key::new(failure, self.features(program).names);
        Ok(group_of(&self.findings, &key).map(|group| group.id.clone()))
    }

    /// Counts one more failing test with the finding `id`.
    pub fn count(&self, id: &str) -> Result<()> {
        self.store.writer()?.update(id, |group| group.count += 1)?;
        Ok(())
    }

    /// Saves an input on which the target, under `limits`, is at least `gap` times as slow as its references.
    pub fn file_slow(
        &self,
        original: &str,
        reduction: &Reduction<F::Program>,
        (gap, limits): (f64, Limits),
        first_seen_s: f64,
        reduction_time: Duration,
    ) -> Result<()> {
        let best = &reduction.best;
        let mut finding = self.draft(
            &best.program,
            &reduction.failure,
            original.len(),
            first_seen_s,
        );
        finding.limits = limits;
        finding.gap = Some(gap);
        finding.reduced = true;
        finding.repro.bytes = best.text.len();
        finding.reduction_s = reduction_time.as_secs_f64();
        finding.reduction_tests = reduction.tests;
        finding.set_failure(&reduction.failure, self.features(&best.program));
        finding.id = finding.key.id(original);
        let mut flags = vec![format!("--gap={gap}")];
        flags.extend(limits.work.map(|work| format!("--work={work}")));
        // Reduction has confirmed this very text.
        finding.reproducers = vec![check_command(&finding, flags, true, "failure: slow".into())];
        let writer = self.store.writer()?;
        if self.store.get(&finding.id)?.is_none() {
            writer.create(&finding, original, &best.text)?;
            writer.regroup(&finding)?;
        }
        Ok(())
    }
}
