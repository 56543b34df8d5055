//! The one reduction loop. It runs passes in turn until none gains a byte.
//!
//! Candidates run in a reused process, which is fast but may remember. So the best one is confirmed in a fresh
//! process before it is saved; if that fails, the loop steps back and from then on runs every candidate alone.

mod command;
mod crew;
mod gate;
mod solver;
mod text;

pub use command::CommandTest;
pub use solver::SolverTest;

use super::finding::Suspect;
use super::suspects::Spectrum;
use crate::base::{Failure, Family, Limits, Pass, Profile};
use crate::harnesses::Counters;
use crate::runner::Symbols;
use anyhow::{Result, bail};
use gate::Keeper;
use rustc_hash::FxHashSet;
use std::collections::BTreeSet;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

/// How often an input may pass before we believe that it does not fail.
pub const ATTEMPTS: usize = 5;

/// What a candidate may take beyond a multiple of the best input's time. It follows the timeout that the user chose.
pub fn slack(limits: Limits) -> Duration {
    (limits.timeout / 8).clamp(Duration::from_millis(100), Duration::from_secs(5))
}

/// Gives `None` if the text is not a legal input.
type Reader<P> = Box<dyn Fn(&str) -> Option<P>>;

/// How programs of type `P` are written, read and shrunk.
pub struct Form<P: 'static> {
    pub print: fn(&P) -> String,
    read: Reader<P>,
    passes: Vec<&'static Pass<P>>,
    /// These run once, at the end.
    polish: Vec<&'static Pass<P>>,
}

impl<P> Form<P> {
    /// A family's programs; with a profile, only those that are valid for it.
    pub fn of<F: Family<Program = P>>(profile: Option<Arc<Profile>>) -> Form<P> {
        let read = move |text: &str| {
            let program = F::parse(text.as_bytes()).ok()?.program;
            profile
                .as_ref()
                .is_none_or(|profile| F::validate(&program, profile).is_ok())
                .then_some(program)
        };
        let [passes, polish] = [F::PASSES, F::POLISH].map(Vec::from_iter);
        Form {
            print: F::print,
            read: Box::new(read),
            passes,
            polish,
        }
    }

    /// Keeps the passes whose names start with one of these words; all of them, if no word is given.
    pub fn only(mut self, words: &[String]) -> Result<Form<P>> {
        let method = |pass: &&Pass<P>| {
            pass.name
                .split(' ')
                .next()
                .unwrap_or_default()
                .to_lowercase()
        };
        let methods = BTreeSet::from_iter(self.passes.iter().chain(&self.polish).map(method));
        let words = Vec::from_iter(words.iter().map(|word| word.to_lowercase()));
        if let Some(word) = words.iter().find(|word| !methods.contains(*word)) {
            bail!(
                "no pass is called `{word}`; for this input there are {}",
                Vec::from_iter(methods).join(", ")
            );
        }
        for passes in [&mut self.passes, &mut self.polish] {
            passes.retain(|pass| words.is_empty() || words.contains(&method(pass)));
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
    /// In a fresh process, with the user's full limits, and judged as `squall check` would.
    fn confirm(&mut self, candidate: &Candidate<P>) -> Result<Run>;
    /// Only has to notice the failure that is being reduced. `alone` asks for a fresh process.
    fn probe(&mut self, candidate: &Candidate<P>, limit: Duration, alone: bool) -> Result<Run>;

    /// See `Family::prove`.
    fn prove(&mut self, _: &P, _: &Failure) -> Option<P> {
        None
    }
}

/// Makes a thread's test.
pub type Tests<'a, P> = &'a (dyn Fn() -> Result<Box<dyn Test<P>>> + Sync);

/// A reduction under way. `run` can be called again to go on.
pub struct Reduction<P: 'static> {
    form: Form<P>,
    /// The smallest input that is confirmed to fail, and how it fails.
    pub best: Candidate<P>,
    pub failure: Failure,
    pub tests: u64,
    /// The pass at work.
    pub pass: &'static str,
    spectrum: Spectrum,
    /// How long `best` took to fail, once it has been run.
    took: Option<Duration>,
    /// Hashes of the texts that are not to be tried again.
    refused: FxHashSet<u128>,
    alone: bool,
    flaky: bool,
    /// The passes begun, those in a row that gained nothing, and the polishing passes done.
    step: usize,
    idle: usize,
    polished: usize,
}

/// The means and bounds of one call of `Reduction::run`.
pub struct Shift<'a, P: 'static> {
    pub tests: Tests<'a, P>,
    pub jobs: usize,
    /// See [`slack`].
    pub slack: Duration,
    pub deadline: Option<Instant>,
    pub stop: &'a AtomicBool,
    /// Called about once a second, and at the end.
    pub checkpoint: &'a mut dyn FnMut(&Reduction<P>) -> Result<()>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ended {
    Done,
    /// By the deadline or by `stop`.
    Paused,
    /// The input does not fail in that way.
    NoFailure,
}

impl<P: Send + Sync> Reduction<P> {
    pub fn new(form: Form<P>, best: Candidate<P>, failure: Failure) -> Reduction<P> {
        let (tests, pass, spectrum, took, refused, alone, flaky, step, idle, polished) =
            Default::default();
        Reduction {
            form,
            best,
            failure,
            tests,
            pass,
            spectrum,
            took,
            refused,
            alone,
            flaky,
            step,
            idle,
            polished,
        }
    }

    pub fn run(&mut self, shift: Shift<P>) -> Result<Ended> {
        std::thread::scope(|scope| {
            let crew = crew::Crew::hire(scope, shift.tests, shift.jobs)?;
            Keeper::new(self, crew, shift).run()
        })
    }

    /// The solver's functions that set the failing candidates apart from the passing ones.
    pub fn suspects(&self, counters: Option<Counters>) -> Vec<Suspect> {
        let symbols = Symbols::new(counters);
        self.spectrum.suspects(|edge| symbols.edge(edge))
    }

    /// Whether `failure` is the one being reduced, on evidence that is no weaker.
    fn keeps(&self, failure: &Failure) -> bool {
        failure.same_as(&self.failure) && failure.evidence <= self.failure.evidence
    }

    fn next_pass(&self) -> Option<&'static Pass<P>> {
        let Form { passes, polish, .. } = &self.form;
        if self.idle < passes.len() {
            passes.get(self.step % passes.len())
        } else {
            polish.get(self.polished)
        }
        .copied()
    }

    fn finish_pass(&mut self, gained: bool) {
        if self.idle < self.form.passes.len() {
            self.step += 1;
            self.idle = if gained { 0 } else { self.idle + 1 };
        } else {
            self.polished += 1;
        }
    }

    /// Forgets the refusals, which came from runs that we no longer trust.
    fn distrust(&mut self) {
        self.refused.clear();
        (self.idle, self.polished) = (0, 0);
    }
}

#[cfg(test)]
mod tests;
