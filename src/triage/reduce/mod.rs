//! The reduction loop. It runs a family's passes in turn until none makes the input smaller.
//!
//! Candidates run in a reused process, which is fast but may keep state from one to the next. So the best candidate is
//! confirmed in a fresh process before it is saved. If it passes there, the loop goes back to the last confirmed input,
//! and from then on gives every candidate a fresh process.

mod command;
mod gate;
mod pool;
mod solver;
mod text;

pub use command::CommandTest;
pub use solver::SolverTest;
pub use text::one_command_a_line;

use super::finding::Suspect;
use super::suspects::Spectrum;
use crate::base::{Failure, Family, Limits, Pass, Profile};
use crate::harnesses::Counters;
use crate::runner::Symbols;
use anyhow::{Result, bail};
use gate::ReductionGate;
use rustc_hash::FxHashSet;
use std::collections::BTreeSet;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

/// How often an input may pass before we believe that it does not fail.
pub const ATTEMPTS: usize = 5;

/// The time that a candidate gets on top of a multiple of the best input's time. It grows with the user's timeout.
pub fn slack(limits: Limits) -> Duration {
    (limits.timeout / 8).clamp(Duration::from_millis(100), Duration::from_secs(5))
}

/// Parses and validates a text. Gives `None` if it is not a legal input.
type Reader<P> = Box<dyn Fn(&str) -> Option<P>>;

/// How programs of type `P` are written, read and shrunk.
pub struct InputFormat<P: 'static> {
    pub print: fn(&P) -> String,
    read: Reader<P>,
    passes: Vec<&'static Pass<P>>,
    /// Passes that run once, at the end.
    final_passes: Vec<&'static Pass<P>>,
    /// Passes that run only if they are named.
    optional_passes: &'static [Pass<P>],
}

impl<P> InputFormat<P> {
    /// A family's programs; with a profile, only those that are valid for it.
    pub fn of<F: Family<Program = P>>(profile: Option<Arc<Profile>>) -> InputFormat<P> {
        let read = move |text: &str| {
            let program = F::parse(text.as_bytes()).ok()?.program;
            profile
                .as_ref()
                .is_none_or(|profile| F::validate(&program, profile).is_ok())
                .then_some(program)
        };
        InputFormat {
            print: F::print,
            read: Box::new(read),
            passes: Vec::from_iter(F::PASSES),
            final_passes: Vec::from_iter(F::FINAL_PASSES),
            optional_passes: F::OPTIONAL_PASSES,
        }
    }

    /// Keeps the passes whose names start with one of these words; the usual ones, if no word is given.
    pub fn only(mut self, words: &[String]) -> Result<InputFormat<P>> {
        if words.is_empty() {
            return Ok(self);
        }
        self.passes.extend(self.optional_passes);
        let method = |pass: &&Pass<P>| {
            pass.name
                .split(' ')
                .next()
                .unwrap_or_default()
                .to_lowercase()
        };
        let methods = BTreeSet::from_iter(self.passes.iter().chain(&self.final_passes).map(method));
        let words = Vec::from_iter(words.iter().map(|word| word.to_lowercase()));
        if let Some(word) = words.iter().find(|word| !methods.contains(*word)) {
            bail!(
                "no pass is called `{word}`; for this input there are {}",
                Vec::from_iter(methods).join(", ")
            );
        }
        for passes in [&mut self.passes, &mut self.final_passes] {
            passes.retain(|pass| words.contains(&method(pass)));
        }
        Ok(self)
    }

    /// The program is read back from its text, so that what runs is exactly what is saved.
    pub fn candidate(&self, text: String) -> Option<Candidate<P>> {
        Some(Candidate {
            program: Arc::new((self.read)(&text)?),
            text: text.into(),
        })
    }
}

/// An input to try, as a program and as its text.
pub struct Candidate<P> {
    pub program: Arc<P>,
    pub text: Arc<str>,
}

impl<P> Clone for Candidate<P> {
    fn clone(&self) -> Self {
        Candidate {
            program: self.program.clone(),
            text: self.text.clone(),
        }
    }
}

/// What came of running a candidate.
pub struct Run {
    pub failure: Option<Failure>,
    pub elapsed: Duration,
    /// Empty without coverage, or if the run was cut short.
    pub edges: Vec<u32>,
}

/// Runs candidates on one thread.
pub trait Test<P> {
    /// Runs a candidate in a fresh process with the user's full limits, and judges it as `squall check` would.
    fn confirm(&mut self, candidate: &Candidate<P>) -> Result<Run>;
    /// Runs a candidate as cheaply as will show the failure that is being reduced. `isolated` asks for a fresh process.
    fn probe(&mut self, candidate: &Candidate<P>, limit: Duration, isolated: bool) -> Result<Run>;

    /// See `Family::prove`.
    fn prove(&mut self, _: &P, _: &Failure) -> Option<P> {
        None
    }
}

/// Makes a `Test`. Each thread calls it once.
pub type TestFactory<'a, P> = &'a (dyn Fn() -> Result<Box<dyn Test<P>>> + Sync);

/// A reduction under way. `run` can be called again to go on.
pub struct Reduction<P: 'static> {
    form: InputFormat<P>,
    /// The smallest input that is confirmed to fail, and how it fails.
    pub best: Candidate<P>,
    pub failure: Failure,
    /// How many runs it has taken.
    pub tests: u64,
    /// The name of the pass that is running.
    pub pass: &'static str,
    spectrum: Spectrum,
    /// How long `best` took to fail, once it has been run.
    best_time: Option<Duration>,
    /// Hashes of the texts that are not to be tried again.
    tried: FxHashSet<u128>,
    /// Whether every candidate gets a fresh process, because a reused one gave a misleading result.
    isolated: bool,
    /// Whether the failure has been seen to come and go, so that each candidate gets several runs.
    flaky: bool,
    passes_done: usize,
    /// How many passes in a row have gained nothing.
    idle_passes: usize,
    final_passes_done: usize,
}

/// What one call of `Reduction::run` works with, and when it must pause.
pub struct Slice<'a, P: 'static> {
    pub tests: TestFactory<'a, P>,
    /// How many candidates run at once.
    pub jobs: usize,
    /// See [`slack`].
    pub slack: Duration,
    pub deadline: Option<Instant>,
    pub stop: &'a AtomicBool,
    /// Called about once a second, and at the end.
    pub checkpoint: &'a mut dyn FnMut(&Reduction<P>) -> Result<()>,
}

/// Why `Reduction::run` returned.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ReductionOutcome {
    /// No pass gains any more.
    Done,
    /// The deadline has passed, or `stop` was set.
    Paused,
    /// The input does not fail in that way.
    NoFailure,
}

impl<P: Send + Sync> Reduction<P> {
    pub fn new(form: InputFormat<P>, best: Candidate<P>, failure: Failure) -> Reduction<P> {
        Reduction {
            form,
            best,
            failure,
            tests: 0,
            pass: "",
            spectrum: Spectrum::default(),
            best_time: None,
            tried: FxHashSet::default(),
            isolated: false,
            flaky: false,
            passes_done: 0,
            idle_passes: 0,
            final_passes_done: 0,
        }
    }

    pub fn run(&mut self, slice: Slice<P>) -> Result<ReductionOutcome> {
        std::thread::scope(|scope| {
            let pool = pool::TestPool::start(scope, slice.tests, slice.jobs)?;
            ReductionGate::new(self, pool, slice).run()
        })
    }

    /// The solver's functions that set the failing candidates apart from the passing ones.
    pub fn suspects(&self, counters: Option<Counters>, focused_edges: &[u32]) -> Vec<Suspect> {
        let symbols = Symbols::new(counters);
        self.spectrum
            .suspects(focused_edges, |edge| symbols.edge(edge))
    }

    /// Whether `failure` is the one being reduced, on evidence that is no weaker.
    fn is_same_failure(&self, failure: &Failure) -> bool {
        failure.same_as(&self.failure) && failure.evidence <= self.failure.evidence
    }

    fn next_pass(&self) -> Option<&'static Pass<P>> {
        let InputFormat {
            passes,
            final_passes,
            ..
        } = &self.form;
        if self.idle_passes < passes.len() {
            passes.get(self.passes_done % passes.len())
        } else {
            final_passes.get(self.final_passes_done)
        }
        .copied()
    }

    fn finish_pass(&mut self, gained: bool) {
        if self.idle_passes < self.form.passes.len() {
            self.passes_done += 1;
            self.idle_passes = if gained { 0 } else { self.idle_passes + 1 };
        } else {
            self.final_passes_done += 1;
        }
    }

    /// Has every pass and candidate tried again, because the runs so far can no longer be trusted.
    fn start_over(&mut self) {
        self.tried.clear();
        self.idle_passes = 0;
        self.final_passes_done = 0;
    }
}

#[cfg(test)]
mod tests;
