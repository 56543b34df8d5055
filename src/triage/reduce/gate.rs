//! Stands between the passes and the solver. It drops candidates that are invalid, longer or already tried, runs the
//! rest under a time limit, and accepts only those that fail in the same way.

use super::pool::TestPool;
use super::{ATTEMPTS, Candidate, Reduction, ReductionOutcome, Run, Slice};
use crate::base::{Failure, Gate};
use anyhow::Result;
use rustc_hash::FxHashMap;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};
use xxhash_rust::xxh3::xxh3_128;

/// A candidate gets this many times what the best input took, and the slack. As DeltaSMT's authors saw, one that no
/// longer fails may otherwise run for days.
const TIME_FACTOR: u32 = 3;
const CHECKPOINT_EVERY: Duration = Duration::from_secs(1);
/// Runs for each candidate, once the failure is seen to come and go.
const FLAKY_TRIES: usize = 4;

/// A candidate, and how it fails.
struct Failing<P> {
    candidate: Candidate<P>,
    failure: Failure,
}

impl<P> Failing<P> {
    fn best_of(reduction: &Reduction<P>) -> Failing<P> {
        Failing {
            candidate: reduction.best.clone(),
            failure: reduction.failure.clone(),
        }
    }
}

pub struct ReductionGate<'a, 'b, P: 'static> {
    reduction: &'a mut Reduction<P>,
    pool: TestPool<P>,
    slice: Slice<'b, P>,
    /// What the passes see as the best. It is ahead of `reduction.best` until it is confirmed.
    current: Failing<P>,
    /// Candidates of this pass that fail, by the hash of their text.
    failing: FxHashMap<u128, Failing<P>>,
    next_checkpoint: Instant,
    /// Whether the running pass has built on a candidate that then passed in a fresh process.
    must_restart_pass: bool,
    /// An error from a run. `Gate` cannot return it, so it waits here until the pass ends.
    error: Option<anyhow::Error>,
}

impl<'a, 'b, P: Send + Sync> ReductionGate<'a, 'b, P> {
    pub fn new(reduction: &'a mut Reduction<P>, pool: TestPool<P>, slice: Slice<'b, P>) -> Self {
        ReductionGate {
            current: Failing::best_of(reduction),
            reduction,
            pool,
            slice,
            failing: FxHashMap::default(),
            next_checkpoint: Instant::now() + CHECKPOINT_EVERY,
            must_restart_pass: false,
            error: None,
        }
    }

    pub fn run(mut self) -> Result<ReductionOutcome> {
        if self.reduction.best_time.is_none() {
            if !self.confirm()? {
                return Ok(if self.stopped() {
                    ReductionOutcome::Paused
                } else {
                    ReductionOutcome::NoFailure
                });
            }
            let limit = self.limit();
            let run = self
                .pool
                .local
                .probe(&self.current.candidate, limit, false)?;
            self.reduction.isolated |= self.record(run).is_none();
            self.prove()?;
        }
        while let Some(pass) = self.reduction.next_pass() {
            let before = self.current.candidate.text.len();
            self.reduction.pass = pass.name;
            self.must_restart_pass = false;
            (pass.run)(&mut self);
            self.error.take().map_or(Ok(()), Err)?;
            let cut_short = self.out_of_time();
            self.failing.clear();
            self.prove()?;
            // A confirmation costs as much as a candidate, so a test that has never misled us gets few.
            if cut_short
                || self.reduction.isolated
                || self.reduction.flaky
                || Instant::now() >= self.next_checkpoint
            {
                self.checkpoint()?;
            }
            let gained = self.current.candidate.text.len() < before;
            if cut_short {
                if gained && self.reduction.final_passes_done == 0 {
                    self.reduction.idle_passes = 0;
                }
                return Ok(ReductionOutcome::Paused);
            }
            if !self.must_restart_pass {
                self.reduction.finish_pass(gained);
            }
            if self.reduction.next_pass().is_none() {
                self.checkpoint()?;
            }
        }
        Ok(ReductionOutcome::Done)
    }

    fn stopped(&self) -> bool {
        self.slice.stop.load(Ordering::Relaxed)
    }

    fn out_of_time(&self) -> bool {
        self.stopped()
            || self
                .slice
                .deadline
                .is_some_and(|deadline| Instant::now() >= deadline)
    }

    /// The time that a candidate gets.
    fn limit(&self) -> Duration {
        self.reduction.best_time.unwrap_or_default() * TIME_FACTOR + self.slice.slack
    }

    /// Puts the proof of the failure into the current candidate, even though that makes it longer.
    fn prove(&mut self) -> Result<()> {
        if self.stopped() {
            return Ok(());
        }
        let proved = self
            .pool
            .local
            .prove(&self.current.candidate.program, &self.current.failure);
        if let Some(proved) = proved.and_then(|proved| {
            self.reduction
                .form
                .candidate((self.reduction.form.print)(&proved))
        }) {
            let run = self
                .pool
                .local
                .probe(&proved, self.limit(), self.reduction.isolated)?;
            if let Some(failure) = self.record(run) {
                self.current = Failing {
                    candidate: proved,
                    failure,
                };
            }
        }
        Ok(())
    }

    /// Makes the current candidate the best, if it fails in a fresh process.
    fn confirm(&mut self) -> Result<bool> {
        for attempt in 0..ATTEMPTS {
            if self.stopped() {
                break;
            }
            let run = self.pool.local.confirm(&self.current.candidate)?;
            self.reduction.tests += 1;
            if let Some(failure) = run
                .failure
                .filter(|failure| self.reduction.is_same_failure(failure))
            {
                if attempt > 0 && !std::mem::replace(&mut self.reduction.flaky, true) {
                    self.reduction.start_over();
                }
                self.reduction.best = self.current.candidate.clone();
                self.reduction.failure = failure;
                self.reduction.best_time = Some(run.elapsed);
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Confirms the current candidate or goes back to the best, and lets the caller save that.
    fn checkpoint(&mut self) -> Result<()> {
        let started = Instant::now();
        if self.current.candidate.text != self.reduction.best.text && !self.confirm()? {
            if !std::mem::replace(&mut self.reduction.isolated, true) {
                self.reduction.start_over();
            }
            self.current = Failing::best_of(self.reduction);
            self.must_restart_pass = true;
        }
        self.next_checkpoint =
            Instant::now() + CHECKPOINT_EVERY.max(started.elapsed() * TIME_FACTOR);
        (self.slice.checkpoint)(self.reduction)
    }

    /// Notes a run's coverage, and gives its failure if that is the one to keep.
    fn record(&mut self, run: Run) -> Option<Failure> {
        self.reduction.tests += 1;
        let Some(failure) = run.failure else {
            self.reduction.spectrum.add_passing(&run.edges);
            return None;
        };
        self.reduction.is_same_failure(&failure).then(|| {
            self.reduction.spectrum.add_failing(&run.edges);
            failure
        })
    }

    /// Runs the programs that are worth it, and puts those that fail in `failing`. Gives the hash of every program.
    fn try_all(&mut self, programs: &[P]) -> Result<Vec<u128>> {
        let mut hashes = Vec::new();
        let mut fresh = Vec::new();
        for text in programs.iter().map(self.reduction.form.print) {
            let hash = xxh3_128(text.as_bytes());
            let current = &*self.current.candidate.text;
            if text.len() <= current.len() && text != current && self.reduction.tried.insert(hash) {
                fresh.extend(self.reduction.form.candidate(text));
            }
            hashes.push(hash);
        }
        for _ in 0..if self.reduction.flaky { FLAKY_TRIES } else { 1 } {
            let runs = self
                .pool
                .probe(&fresh, self.limit(), self.reduction.isolated)?;
            for (candidate, run) in std::mem::take(&mut fresh).into_iter().zip(runs) {
                match self.record(run) {
                    Some(failure) => {
                        let hash = xxh3_128(candidate.text.as_bytes());
                        self.failing.insert(hash, Failing { candidate, failure });
                    }
                    None => fresh.push(candidate),
                }
            }
        }
        if Instant::now() >= self.next_checkpoint {
            self.checkpoint()?;
        }
        Ok(hashes)
    }

    fn can_take(&self, hash: u128) -> bool {
        !self.must_restart_pass
            && self.failing.get(&hash).is_some_and(|found| {
                found.candidate.text.len() <= self.current.candidate.text.len()
            })
    }

    /// For each program, its hash in `failing` if it can be taken.
    fn failing_hashes(&mut self, programs: &[P]) -> Vec<Option<u128>> {
        let tried = if self.open() {
            self.try_all(programs)
        } else {
            Ok(Vec::new())
        };
        let hashes = tried
            .map_err(|error| self.error = Some(error))
            .unwrap_or_default();
        let usable = |index| {
            hashes
                .get(index)
                .copied()
                .filter(|hash| self.can_take(*hash))
        };
        (0..programs.len()).map(usable).collect()
    }
}

impl<P: Send + Sync> Gate<P> for ReductionGate<'_, '_, P> {
    fn best(&self) -> Arc<P> {
        self.current.candidate.program.clone()
    }

    fn failure(&self) -> &Failure {
        &self.current.failure
    }

    fn jobs(&self) -> usize {
        self.pool.size()
    }

    fn open(&self) -> bool {
        !self.must_restart_pass && self.error.is_none() && !self.out_of_time()
    }

    fn test(&mut self, candidates: &[P]) -> Vec<bool> {
        self.failing_hashes(candidates)
            .iter()
            .map(Option::is_some)
            .collect()
    }

    fn offer(&mut self, candidate: &P) -> bool {
        let known = xxh3_128((self.reduction.form.print)(candidate).as_bytes());
        // A candidate that `test` has seen fail is taken even when time is up.
        let hash = match self.can_take(known) {
            true => Some(known),
            false => self.failing_hashes(std::slice::from_ref(candidate))[0],
        };
        let Some(taken) = hash.and_then(|hash| self.failing.remove(&hash)) else {
            return false;
        };
        self.reduction
            .tried
            .insert(xxh3_128(self.current.candidate.text.as_bytes()));
        self.current = taken;
        true
    }
}
