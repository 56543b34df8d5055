//! Findings of kind `slow`. They reach the triager already reduced, since only `perf` can tell whether an input is slow.

use super::group::group_of;
use super::key::Key;
use super::reduce::Reduction;
use super::reproduce::checked;
use super::triager::Triager;
use crate::base::{Failure, Family, Limits, write_atomic};
use anyhow::Result;
use std::time::Duration;

impl<F: Family> Triager<F> {
    /// The id of a finding whose words the program has all of.
    pub fn explanation(
        &mut self,
        program: &F::Program,
        failure: &Failure,
    ) -> Result<Option<String>> {
        self.reread()?;
        Ok(group_of(
            &self.findings,
            &Key::new(failure, self.traits(program).words),
        )
        .map(|group| group.id.clone()))
    }

    pub fn count(&self, id: &str) -> Result<()> {
        self.store
            .writer()?
            .update(id, |group| group.count += 1)
            .map(drop)
    }

    pub fn file_slow(
        &self,
        original: &str,
        reduction: &Reduction<F::Program>,
        (gap, limits): (f64, Limits),
        at: f64,
        took: Duration,
    ) -> Result<()> {
        let Reduction {
            best,
            failure,
            tests,
            ..
        } = reduction;
        let mut finding = self.draft(&best.program, failure, original.len(), at);
        finding.limits = limits;
        (finding.reduced, finding.gap, finding.repro.bytes) = (true, Some(gap), best.text.len());
        (finding.reduction_s, finding.reduction_tests) = (took.as_secs_f64(), *tests);
        finding.describe(failure, self.traits(&best.program));
        let flags = [
            Some(format!("--gap={gap}")),
            finding.limits.work.map(|work| format!("--work={work}")),
        ];
        // Reduction has confirmed this very text.
        finding.reproducers = vec![checked(&finding, flags, true, "failure: slow".into())];
        finding.id = finding.key.id(original);
        let writer = self.store.writer()?;
        if self.store.get(&finding.id)?.is_none() {
            writer.create(&finding, original)?;
            write_atomic(
                &self.store.folder(&finding.id).join(&finding.repro.file),
                best.text.as_bytes(),
            )?;
            // Its report must quote the reduced text.
            writer.update(&finding.id, |_| {})?;
            writer.settle(&finding)?;
        }
        Ok(())
    }
}
