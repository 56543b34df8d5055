//! The stage: makes tests from the scheduled entry or from nothing, runs them, and credits their source.

use super::Plan;
use super::directory::Directory;
use super::engine::{Events, Fuzzer, State, Test, Trials, fatal};
use super::lanes::Lanes;
use super::retry::{self, Retries};
use super::schedule::Standing;
use super::sources::Reward;
use super::stats::{Counts, tally};
use crate::base::{
    Choices, Context, Entropy, Family, Profile, TestKind, Usage, Work, parse_named, read_input,
};
use crate::runner::Solver;
use libafl::corpus::{Corpus, CorpusId};
use libafl::stages::{Restartable, Stage};
use libafl::state::{HasCorpus, HasRand};
use libafl::{Error, Evaluator, HasMetadata, HasObjective};
use libafl_bolts::rands::Rand;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::Instant;

/// Tests for each scheduled entry, which repay reading it from disk.
const TESTS_A_PICK: usize = 8;
/// How often a mutant gets a further mutation first.
const STACKING: f64 = 0.3;
/// A campaign gives up after this many attempts in a row that ran no test.
const PATIENCE: u32 = 5000;
/// How often a lane may ask its sources for one test, since a mutator declines a parent that it does not suit.
const TRIES: usize = 8;
/// What a lane is charged when it makes no test, and for each test of a campaign that must not go by the clock.
const NOMINAL_COST_S: f64 = 0.02;
/// The work of a lane with a higher limit, in multiples of the usual.
const HIGHER_WORK: f64 = 8.0;

pub struct Variation<'a, F: Family> {
    plan: &'a Plan,
    profile: &'a Profile,
    directory: &'a Directory,
    entropy: Entropy,
    lanes: Lanes,
    usage: Usage,
    retries: Retries<F::Program>,
    /// The mutators' weights as further mutations.
    stacking: Vec<f64>,
    /// The tests that this worker may run.
    runs: u64,
    fruitless: u32,
}

type Parts<'p, F> = (&'p mut Fuzzer<F>, &'p mut Trials<F>, &'p mut State<F>);

/// A test that is ready to run.
pub struct Attempt<'s, F: Family> {
    pub source: &'s str,
    pub test: Test<F>,
    /// Its work limit in multiples of the usual, if it is to end at the first check that meets that.
    pub work: Option<f64>,
    /// When the making of it began.
    pub started: Instant,
}

/// What came of a test.
pub struct Ran {
    reward: Reward,
    kept: bool,
    /// Seconds that it counts for in the division of time.
    seconds: f64,
}

impl<'a, F: Family> Variation<'a, F> {
    pub fn new(
        plan: &'a Plan,
        target: &'a Solver<F>,
        directory: &'a Directory,
        seed: u64,
        runs: u64,
    ) -> Self {
        Variation {
            plan,
            profile: &target.profile,
            directory,
            entropy: Entropy::new(seed),
            stacking: plan.priors::<F>()[F::GENERATORS.len()..].to_vec(),
            lanes: Lanes::new::<F>(plan, target.counters().is_none()),
            usage: Usage::default(),
            retries: Retries::new(),
            runs,
            fruitless: 0,
        }
    }

    pub fn context(&self) -> Context<'a> {
        self.plan.context(self.profile)
    }

    pub fn done(&self, state: &State<F>) -> bool {
        state
            .metadata::<Counts>()
            .is_ok_and(|counts| counts.tests >= self.runs)
    }

    /// Runs one test. A fault of our own is counted, and never passes for the solver's.
    pub fn run(
        &mut self,
        (fuzzer, trials, state): Parts<F>,
        attempt: Attempt<F>,
    ) -> Result<Option<Ran>, Error> {
        let Attempt {
            source,
            test,
            work,
            started,
        } = attempt;
        let (program, triage_before) = (test.program()?, fuzzer.objective().spent);
        if let Some(work) = work {
            trials.trial.limits = self.plan.limits.scaled(work, self.plan.ceiling);
        }
        let evaluated = guarded(|| match F::validate(program, self.profile) {
            Ok(()) => fuzzer.evaluate_input(state, trials, &mut Events::new(), &test),
            Err(reason) => Err(Error::illegal_state(format!("illegal program: {reason}"))),
        });
        trials.trial.limits = self.plan.limits;
        let kept = match evaluated {
            Ok(Ok((_, id))) => id.is_some(),
            Ok(Err(Error::IllegalState(fault, _))) | Err(fault) => {
                tally(
                    &mut state.metadata_mut::<Counts>()?.internal_errors,
                    &format!("{source}: {fault}"),
                );
                let _ = guarded(|| self.directory.set_aside::<F>("internal", program));
                return Ok(None);
            }
            Ok(Err(error)) => return Err(error),
        };
        self.fruitless = 0;
        let seen = &trials.observers.0;
        let new_edges = if kept { seen.novelty.edges.len() } else { 0 };
        let (counts, kind) = (state.metadata_mut::<Counts>()?, F::kind(program));
        let elapsed = started
            .elapsed()
            .saturating_sub(fuzzer.objective().spent - triage_before)
            .as_secs_f64();
        counts.time.judged_s += if kind < TestKind::Inspection {
            elapsed
        } else {
            0.0
        };
        counts.time.plain_s += if kind == TestKind::Plain {
            elapsed
        } else {
            0.0
        };
        let credit = counts.sources.entry(source.into()).or_default();
        credit.tests += 1;
        credit.kept += u64::from(kept);
        credit.new_edges += new_edges as u64;
        credit.failures += u64::from(seen.failure.is_some());
        credit.limited += u64::from(seen.limited);
        credit.time_s += seen.cost;
        let seconds = match (self.plan.feedback, self.plan.repeats()) {
            (false, _) => NOMINAL_COST_S,
            (true, true) => seen.cost,
            (true, false) => elapsed,
        };
        Ok(Some(Ran {
            reward: Reward {
                cost: seen.charge(),
                new_edges,
                focus_score: seen.closeness,
            },
            kept,
            seconds,
        }))
    }

    /// Reads an entry; one that is damaged is set aside and named.
    pub fn read(&self, state: &mut State<F>, name: &str) -> Result<Option<F::Program>, Error> {
        let path = self.directory.corpus().join(name);
        // A file that cannot be read just now, as when another node replaces it, is not damaged.
        let Ok(text) = read_input(&path).or_else(|_| read_input(&path)) else {
            return Ok(None);
        };
        match parse_named::<F>(&path, &text) {
            Ok((program, _)) => return Ok(Some(program)),
            Err(error) => {
                state
                    .metadata_mut::<Counts>()?
                    .skipped
                    .insert(path.display().to_string(), format!("{error:#}"));
                self.directory.discard(&path).map_err(fatal)?;
            }
        }
        Ok(None)
    }

    fn entry(&self, state: &mut State<F>, id: CorpusId) -> Result<Option<F::Program>, Error> {
        match state.corpus().cloned_input_for_id(id)? {
            Test::Stored(name) => self.read(state, &name),
            Test::Fresh { program, .. } => Ok(Some(F::Program::clone(&program))),
        }
    }

    /// A program of at most this kind from source number `source`, with that source's name.
    fn make(
        &mut self,
        source: usize,
        kind: TestKind,
        parents: Option<&[F::Program; 2]>,
    ) -> (&'static str, Made<F>) {
        let context = Context {
            usage: Some(&self.usage),
            ..self.context()
        };
        let Some(mutator) = source
            .checked_sub(F::GENERATORS.len())
            .map(|index| &F::MUTATORS[index])
        else {
            let generator = &F::GENERATORS[source];
            let generate =
                |choices: &mut Choices| F::restrict((generator.run)(choices, &context)?, kind);
            return (generator.name, guarded(|| self.entropy.draw(generate)));
        };
        let mutate = |choices: &mut Choices| {
            let [parent, donor] = parents?;
            let mut stacked = None;
            while choices.chance(STACKING) {
                let other = &F::MUTATORS[choices.weighted(&self.stacking)];
                stacked = (other.run)(stacked.as_ref().unwrap_or(parent), donor, choices, &context)
                    .or(stacked);
            }
            let child =
                (mutator.run)(stacked.as_ref().unwrap_or(parent), donor, choices, &context)?;
            if F::kind(&child) <= kind {
                return Some(child);
            }
            // All that the mutation added may go again.
            F::restrict(child, kind)
                .filter(|child| F::restrict(parent.clone(), kind).as_ref() != Some(child))
        };
        (mutator.name, guarded(|| self.entropy.draw(mutate)))
    }

    /// Makes and runs a test of one lane. Gives its source's number and what came of it.
    fn test_from(
        &mut self,
        parts: Parts<F>,
        lane: usize,
        parents: Option<&[F::Program; 2]>,
    ) -> Result<Option<(usize, Ran)>, Error> {
        let (started, kind, rules) = (
            Instant::now(),
            self.lanes.0[lane].kind,
            self.lanes.0[lane].lane,
        );
        for _ in 0..TRIES {
            let index = self
                .entropy
                .draw(|choices| self.lanes.0[lane].sources.pick(choices));
            let (source, made) = self.make(index, kind, parents);
            if let Err(fault) = &made {
                tally(
                    &mut parts.2.metadata_mut::<Counts>()?.internal_errors,
                    &format!("{source}: {fault}"),
                );
            }
            let Ok(Some(program)) = made else { continue };
            let words = || F::traits(&program, self.profile).words;
            if !rules.avoids_causes
                && self
                    .entropy
                    .draw(|choices| self.usage.avoids(choices, words))
            {
                continue;
            }
            let work = match rules.work {
                Work::Usual => None,
                Work::AsNeeded => Some(F::suitable_work(&program)),
                Work::Higher => Some(HIGHER_WORK),
            };
            let test = Test::Fresh {
                program: Arc::new(program),
                seed: false,
            };
            let attempt = Attempt {
                source,
                test,
                work,
                started,
            };
            return Ok(self.run(parts, attempt)?.map(|ran| (index, ran)));
        }
        Ok(None)
    }

    /// Runs a check that met the work limit again, if there is time for one.
    fn retry(&mut self, (fuzzer, trials, state): Parts<F>) -> Result<(), Error> {
        let has_higher_limit = self.plan.ceiling.work > self.plan.limits.work;
        if let Some(check) = trials.limited_check.take().filter(|_| has_higher_limit) {
            let words = F::traits(&check, self.profile).words;
            self.retries.offer(check, words);
        }
        let Some((check, words)) = self.retries.take().filter(|_| !self.done(state)) else {
            return Ok(());
        };
        let test = Test::Fresh {
            program: Arc::new(check),
            seed: false,
        };
        let attempt = Attempt {
            source: "retry",
            test,
            work: Some(retry::WORK_FACTOR),
            started: Instant::now(),
        };
        if let Some(ran) = self.run((fuzzer, trials, state), attempt)? {
            self.retries
                .learn(words, !trials.observers.0.limited, ran.seconds);
        }
        Ok(())
    }
}

type Made<F> = Result<Option<<F as Family>::Program>, String>;

impl<F: Family> Stage<Trials<F>, Events, State<F>, Fuzzer<F>> for Variation<'_, F> {
    fn perform(
        &mut self,
        fuzzer: &mut Fuzzer<F>,
        trials: &mut Trials<F>,
        state: &mut State<F>,
        _: &mut Events,
    ) -> Result<(), Error> {
        let (parent, count) = (
            state.corpus().current().unwrap_or(CorpusId(0)),
            state.corpus().count(),
        );
        let donor = state.rand_mut().below_or_zero(count);
        let donor = state.corpus().nth(donor);
        let parents = self
            .entry(state, parent)?
            .zip(self.entry(state, donor)?)
            .map(<[_; 2]>::from);
        for _ in 0..TESTS_A_PICK {
            if self.done(state) {
                break;
            }
            self.fruitless += 1;
            let Some(lane) = self.lanes.next() else {
                continue;
            };
            let ran = self.test_from((fuzzer, trials, state), lane, parents.as_ref())?;
            self.lanes.spend(
                lane,
                ran.as_ref().map_or(NOMINAL_COST_S, |(_, ran)| ran.seconds),
            );
            let repeated = fuzzer.objective_mut().triager.take_repeated_causes();
            let Some((
                source,
                Ran {
                    reward,
                    kept,
                    seconds,
                },
            )) = ran.filter(|_| self.plan.feedback)
            else {
                self.usage.charge(0.0);
                continue;
            };
            self.lanes.0[lane].sources.learn(source, reward);
            self.usage.charge(reward.cost);
            repeated
                .into_iter()
                .for_each(|cause| self.usage.repeated(cause));
            if source >= F::GENERATORS.len() {
                state
                    .corpus()
                    .get(parent)?
                    .borrow_mut()
                    .metadata_mut::<Standing>()?
                    .learn(reward.cost, kept);
            }
            self.retries.earn(seconds);
            self.retry((fuzzer, trials, state))?;
        }
        if self.fruitless > PATIENCE {
            let faults = &state.metadata::<Counts>()?.internal_errors;
            let reason = faults.keys().next().map_or(
                "no generator or mutator suits this target and logic",
                String::as_str,
            );
            return Err(Error::runtime(format!("no test can run: {reason}")));
        }
        Ok(())
    }
}

/// A worker never restarts from LibAFL's state: it resumes from the directory.
impl<S, F: Family> Restartable<S> for Variation<'_, F> {
    fn should_restart(&mut self, _: &mut S) -> Result<bool, Error> {
        Ok(true)
    }

    fn clear_progress(&mut self, _: &mut S) -> Result<(), Error> {
        Ok(())
    }
}

/// Turns a panic into its message, so that one odd program does not end a campaign of days.
pub fn guarded<T>(work: impl FnOnce() -> T) -> Result<T, String> {
    catch_unwind(AssertUnwindSafe(work))
        .map_err(|panic| crate::runner::process::panic_message(&*panic).into())
}
