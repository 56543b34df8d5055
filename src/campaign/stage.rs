//! The stage: makes tests from the scheduled entry or from nothing, runs them, and credits their source.

use super::Plan;
use super::directory::Directory;
use super::effort::{Effort, Harvest};
use super::engine::{Events, Fuzzer, State, Test, Trials, fatal};
use super::schedule::Standing;
use super::stats::{Counts, tally};
use crate::base::{Choices, Context, Entropy, Family, Profile, parse_named, read_input};
use libafl::corpus::{Corpus, CorpusId};
use libafl::stages::{Restartable, Stage};
use libafl::state::{HasCorpus, HasRand};
use libafl::{Error, Evaluator, HasMetadata};
use libafl_bolts::rands::Rand;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

/// Tests for each scheduled entry, which repay reading it from disk.
const TESTS_A_PICK: usize = 8;
/// How often a mutant gets a further mutation first.
const STACKING: f64 = 0.3;
/// A campaign gives up after this many attempts in a row that ran no test.
const PATIENCE: u32 = 5000;

pub struct Variation<'a> {
    plan: &'a Plan,
    profile: &'a Profile,
    directory: &'a Directory,
    entropy: Entropy,
    /// Over the generators, then the mutators.
    effort: Effort,
    /// The mutators' weights as further mutations.
    stacking: Vec<f64>,
    /// The tests that this worker may run.
    runs: u64,
    fruitless: u32,
}

/// What came of a test.
pub struct Ran {
    harvest: Harvest,
    kept: bool,
}

impl<'a> Variation<'a> {
    pub fn new<F: Family>(
        plan: &'a Plan,
        profile: &'a Profile,
        directory: &'a Directory,
        seed: u64,
        runs: u64,
    ) -> Self {
        let priors = plan.priors::<F>();
        Variation {
            plan,
            profile,
            directory,
            entropy: Entropy::new(seed),
            stacking: priors[F::GENERATORS.len()..].to_vec(),
            effort: Effort::new(priors),
            runs,
            fruitless: 0,
        }
    }

    pub fn context(&self) -> Context<'a> {
        self.plan.context(self.profile)
    }

    pub fn done<F: Family>(&self, state: &State<F>) -> bool {
        state.metadata::<Counts>().is_ok_and(|counts| counts.tests >= self.runs)
    }

    /// Runs one test. A fault of our own is counted, and never passes for the solver's.
    pub fn run<F: Family>(
        &mut self,
        (fuzzer, trials, state): (&mut Fuzzer<F>, &mut Trials<F>, &mut State<F>),
        source: &str,
        test: &Test<F>,
    ) -> Result<Option<Ran>, Error> {
        let program = test.program()?;
        let attempt = guarded(|| match F::validate(program, self.profile) {
            Ok(()) => fuzzer.evaluate_input(state, trials, &mut Events::new(), test),
            Err(reason) => Err(Error::illegal_state(format!("illegal program: {reason}"))),
        });
        let kept = match attempt {
            Ok(Ok((_, id))) => id.is_some(),
            Ok(Err(Error::IllegalState(fault, _))) | Err(fault) => {
                tally(&mut state.metadata_mut::<Counts>()?.internal_errors, &format!("{source}: {fault}"));
                let _ = guarded(|| self.directory.set_aside::<F>("internal", program));
                return Ok(None);
            }
            Ok(Err(error)) => return Err(error),
        };
        self.fruitless = 0;
        let seen = &trials.observers.0;
        let new_edges = if kept { seen.novelty.edges.len() } else { 0 };
        let credit = state.metadata_mut::<Counts>()?.sources.entry(source.into()).or_default();
        credit.tests += 1;
        credit.kept += u64::from(kept);
        credit.new_edges += new_edges as u64;
        credit.failures += u64::from(seen.failure.is_some());
        credit.limited += u64::from(seen.limited);
        credit.time_s += seen.cost;
        let harvest = Harvest {
            cost: seen.charge(),
            new_edges,
            answers: seen.answers,
            blind_failure: seen.failure.as_ref().filter(|_| seen.blind).map(|failure| failure.kind),
            closeness: seen.closeness,
        };
        Ok(Some(Ran { harvest, kept }))
    }

    /// Reads an entry; one that is damaged is set aside and named.
    pub fn read<F: Family>(&self, state: &mut State<F>, name: &str) -> Result<Option<F::Program>, Error> {
        let path = self.directory.corpus().join(name);
        // A file that cannot be read just now, as when another node replaces it, is not damaged.
        let Ok(text) = read_input(&path).or_else(|_| read_input(&path)) else { return Ok(None) };
        match parse_named::<F>(&path, &text) {
            Ok((program, _)) => return Ok(Some(program)),
            Err(error) => {
                state.metadata_mut::<Counts>()?.skipped.insert(path.display().to_string(), format!("{error:#}"));
                self.directory.discard(&path).map_err(fatal)?;
            }
        }
        Ok(None)
    }

    fn entry<F: Family>(&self, state: &mut State<F>, id: CorpusId) -> Result<Option<F::Program>, Error> {
        match state.corpus().cloned_input_for_id(id)? {
            Test::Stored(name) => self.read::<F>(state, &name),
            Test::Fresh { program, .. } => Ok(Some(F::Program::clone(&program))),
        }
    }

    /// A program from source number `source`, with that source's name.
    fn make<F: Family>(&mut self, source: usize, parents: Option<&[F::Program; 2]>) -> (&'static str, Made<F>) {
        let context = self.context();
        let Some(mutator) = source.checked_sub(F::GENERATORS.len()).map(|index| &F::MUTATORS[index]) else {
            let generator = &F::GENERATORS[source];
            return (generator.name, guarded(|| self.entropy.draw(|choices| (generator.run)(choices, &context))));
        };
        let mutate = |choices: &mut Choices| {
            let [parent, donor] = parents?;
            let mut stacked = None;
            while choices.chance(STACKING) {
                let other = &F::MUTATORS[choices.weighted(&self.stacking)];
                stacked = (other.run)(stacked.as_ref().unwrap_or(parent), donor, choices, &context).or(stacked);
            }
            (mutator.run)(stacked.as_ref().unwrap_or(parent), donor, choices, &context)
        };
        (mutator.name, guarded(|| self.entropy.draw(mutate)))
    }
}

type Made<F> = Result<Option<<F as Family>::Program>, String>;

impl<F: Family> Stage<Trials<F>, Events, State<F>, Fuzzer<F>> for Variation<'_> {
    fn perform(
        &mut self,
        fuzzer: &mut Fuzzer<F>,
        trials: &mut Trials<F>,
        state: &mut State<F>,
        _: &mut Events,
    ) -> Result<(), Error> {
        let (parent, count) = (state.corpus().current().unwrap_or(CorpusId(0)), state.corpus().count());
        let donor = state.rand_mut().below_or_zero(count);
        let donor = state.corpus().nth(donor);
        let parents = self.entry(state, parent)?.zip(self.entry(state, donor)?).map(<[_; 2]>::from);
        for _ in 0..TESTS_A_PICK {
            if self.done(state) {
                break;
            }
            self.fruitless += 1;
            let source = self.entropy.draw(|choices| self.effort.pick(choices));
            let ran = match self.make::<F>(source, parents.as_ref()) {
                (name, Ok(Some(program))) => {
                    self.run((fuzzer, trials, state), name, &Test::Fresh { program: Arc::new(program), seed: false })?
                }
                (_, Ok(None)) => None,
                (name, Err(fault)) => {
                    tally(&mut state.metadata_mut::<Counts>()?.internal_errors, &format!("{name}: {fault}"));
                    None
                }
            };
            let Some(Ran { harvest, kept }) = ran.filter(|_| self.plan.feedback) else { continue };
            self.effort.learn(source, harvest);
            if source >= F::GENERATORS.len() {
                state.corpus().get(parent)?.borrow_mut().metadata_mut::<Standing>()?.learn(harvest.cost, kept);
            }
        }
        if self.fruitless > PATIENCE {
            let faults = &state.metadata::<Counts>()?.internal_errors;
            let reason =
                faults.keys().next().map_or("no generator or mutator suits this target and logic", String::as_str);
            return Err(Error::runtime(format!("no test can run: {reason}")));
        }
        Ok(())
    }
}

/// A worker never restarts from LibAFL's state: it resumes from the directory.
impl<S> Restartable<S> for Variation<'_> {
    fn should_restart(&mut self, _: &mut S) -> Result<bool, Error> {
        Ok(true)
    }

    fn clear_progress(&mut self, _: &mut S) -> Result<(), Error> {
        Ok(())
    }
}

/// Turns a panic into its message, so that one odd program does not end a campaign of days.
pub fn guarded<T>(work: impl FnOnce() -> T) -> Result<T, String> {
    catch_unwind(AssertUnwindSafe(work)).map_err(|panic| crate::runner::process::panic_message(&*panic).into())
}
