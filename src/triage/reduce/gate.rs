//! The one gate: it validates, skips repeats, runs under a time limit, and keeps only the same failure.

use super::crew::Crew;
use super::{ATTEMPTS, Candidate, Ended, Reduction, Run, Shift};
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

type Failing<P> = (Candidate<P>, Failure);

pub struct Keeper<'a, 'b, P: 'static> {
    state: &'a mut Reduction<P>,
    crew: Crew<P>,
    shift: Shift<'b, P>,
    /// What the passes see as the best. It is ahead of `state.best` until it is confirmed.
    current: Failing<P>,
    /// Candidates of this pass that fail, by the hash of their text.
    failing: FxHashMap<u128, Failing<P>>,
    /// When the next checkpoint is.
    due: Instant,
    /// The pass has built on a candidate that was not confirmed, and must start over.
    misled: bool,
    error: Option<anyhow::Error>,
}

impl<'a, 'b, P: Send + Sync> Keeper<'a, 'b, P> {
    pub fn new(state: &'a mut Reduction<P>, crew: Crew<P>, shift: Shift<'b, P>) -> Self {
        let current = (state.best.clone(), state.failure.clone());
        let (failing, misled, error) = Default::default();
        Keeper {
            state,
            crew,
            shift,
            current,
            failing,
            due: Instant::now() + CHECKPOINT_EVERY,
            misled,
            error,
        }
    }

    pub fn run(mut self) -> Result<Ended> {
        if self.state.took.is_none() {
            if !self.confirm()? {
                return Ok(if self.stopped() {
                    Ended::Paused
                } else {
                    Ended::NoFailure
                });
            }
            let limit = self.limit();
            let run = self.crew.own.probe(&self.current.0, limit, false)?;
            self.state.alone |= self.weigh(run).is_none();
            self.prove()?;
        }
        while let Some(pass) = self.state.next_pass() {
            let before = self.current.0.text.len();
            (self.state.pass, self.misled) = (pass.name, false);
            (pass.run)(&mut self);
            self.error.take().map_or(Ok(()), Err)?;
            let cut_short = self.out_of_time();
            self.failing.clear();
            self.prove()?;
            // A confirmation costs as much as a candidate, so a test that has never misled us gets few.
            if cut_short || self.state.alone || self.state.flaky || Instant::now() >= self.due {
                self.checkpoint()?;
            }
            let gained = self.current.0.text.len() < before;
            if cut_short {
                if gained && self.state.polished == 0 {
                    self.state.idle = 0;
                }
                return Ok(Ended::Paused);
            }
            if !self.misled {
                self.state.finish_pass(gained);
            }
            if self.state.next_pass().is_none() {
                self.checkpoint()?;
            }
        }
        Ok(Ended::Done)
    }

    fn stopped(&self) -> bool {
        self.shift.stop.load(Ordering::Relaxed)
    }

    fn out_of_time(&self) -> bool {
        self.stopped()
            || self
                .shift
                .deadline
                .is_some_and(|deadline| Instant::now() >= deadline)
    }

    fn limit(&self) -> Duration {
        self.state.took.unwrap_or_default() * TIME_FACTOR + self.shift.slack
    }

    /// Puts the proof of the failure into the current candidate, even though that makes it longer.
    fn prove(&mut self) -> Result<()> {
        let proved = self
            .crew
            .own
            .prove(&self.current.0.program, &self.current.1);
        if let Some(proved) =
            proved.and_then(|proved| self.state.form.candidate((self.state.form.print)(&proved)))
        {
            let run = self
                .crew
                .own
                .probe(&proved, self.limit(), self.state.alone)?;
            if let Some(failure) = self.weigh(run) {
                self.current = (proved, failure);
            }
        }
        Ok(())
    }

    /// Makes the current candidate the best, if it fails alone.
    fn confirm(&mut self) -> Result<bool> {
        for attempt in 0..ATTEMPTS {
            if self.stopped() {
                break;
            }
            let run = self.crew.own.confirm(&self.current.0)?;
            self.state.tests += 1;
            if let Some(failure) = run.failure.filter(|failure| self.state.keeps(failure)) {
                if attempt > 0 && !std::mem::replace(&mut self.state.flaky, true) {
                    self.state.distrust();
                }
                (self.state.best, self.state.failure) = (self.current.0.clone(), failure);
                self.state.took = Some(run.elapsed);
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn checkpoint(&mut self) -> Result<()> {
        let started = Instant::now();
        if self.current.0.text != self.state.best.text && !self.confirm()? {
            if !std::mem::replace(&mut self.state.alone, true) {
                self.state.distrust();
            }
            self.current = (self.state.best.clone(), self.state.failure.clone());
            self.misled = true;
        }
        self.due = Instant::now() + CHECKPOINT_EVERY.max(started.elapsed() * TIME_FACTOR);
        (self.shift.checkpoint)(self.state)
    }

    /// Notes a run's coverage, and gives its failure if that is the one to keep.
    fn weigh(&mut self, run: Run) -> Option<Failure> {
        self.state.tests += 1;
        let Some(failure) = run.failure else {
            self.state.spectrum.passed(&run.edges);
            return None;
        };
        self.state.keeps(&failure).then(|| {
            self.state.spectrum.failed(&run.edges);
            failure
        })
    }

    /// Gives each program's hash, having put those that fail in `failing`.
    fn try_all(&mut self, programs: &[P]) -> Result<Vec<u128>> {
        let (mut hashes, mut fresh) = (Vec::new(), Vec::new());
        for text in programs.iter().map(self.state.form.print) {
            hashes.push(xxh3_128(text.as_bytes()));
            let shorter = text.len() <= self.current.0.text.len() && *text != *self.current.0.text;
            if shorter && self.state.refused.insert(hashes[hashes.len() - 1]) {
                fresh.extend(self.state.form.candidate(text));
            }
        }
        for _ in 0..if self.state.flaky { FLAKY_TRIES } else { 1 } {
            let runs = self.crew.probe(&fresh, self.limit(), self.state.alone)?;
            for (candidate, run) in std::mem::take(&mut fresh).into_iter().zip(runs) {
                match self.weigh(run) {
                    Some(failure) => drop(
                        self.failing
                            .insert(xxh3_128(candidate.text.as_bytes()), (candidate, failure)),
                    ),
                    None => fresh.push(candidate),
                }
            }
        }
        if Instant::now() >= self.due {
            self.checkpoint()?;
        }
        Ok(hashes)
    }

    fn can_take(&self, hash: u128) -> bool {
        !self.misled
            && self
                .failing
                .get(&hash)
                .is_some_and(|(found, _)| found.text.len() <= self.current.0.text.len())
    }

    /// For each program, its hash in `failing` if it can be taken.
    fn sift(&mut self, programs: &[P]) -> Vec<Option<u128>> {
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

impl<P: Send + Sync> Gate<P> for Keeper<'_, '_, P> {
    fn best(&self) -> Arc<P> {
        self.current.0.program.clone()
    }

    fn failure(&self) -> &Failure {
        &self.current.1
    }

    fn jobs(&self) -> usize {
        self.crew.size()
    }

    fn open(&self) -> bool {
        !self.misled && self.error.is_none() && !self.out_of_time()
    }

    fn test(&mut self, candidates: &[P]) -> Vec<bool> {
        self.sift(candidates).iter().map(Option::is_some).collect()
    }

    fn offer(&mut self, candidate: &P) -> bool {
        let known = xxh3_128((self.state.form.print)(candidate).as_bytes());
        // What `test` has vouched for is taken even when time is up.
        let hash = match self.can_take(known) {
            true => Some(known),
            false => self.sift(std::slice::from_ref(candidate))[0],
        };
        let Some(taken) = hash.and_then(|hash| self.failing.remove(&hash)) else {
            return false;
        };
        self.state
            .refused
            .insert(xxh3_128(self.current.0.text.as_bytes()));
        self.current = taken;
        true
    }
}
