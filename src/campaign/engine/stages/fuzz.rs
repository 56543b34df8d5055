//! Generates new tests or mutates the scheduled entry, runs them, and learns which sources are worth the time.

use super::triage::RepeatedCauses;
use super::trim::Trimmer;
use super::{Candidate, Evaluation, NOMINAL_COST_S, StageContext, has_tests_left};
use crate::base::{Context, DrawHistory, Entropy, Family, TestKind, Work};
use crate::campaign::engine::executor::SolverExecutor;
use crate::campaign::engine::feedback::TestOrigin;
use crate::campaign::engine::focus::FeatureScores;
use crate::campaign::engine::retry::{self, Retry, RetryQueue};
use crate::campaign::engine::scheduler::{EntryScore, random_entry};
use crate::campaign::engine::sources::{ProgramGenerator, ProgramMutator, StackedMutator};
use crate::campaign::engine::time_shares::TimeShares;
use crate::campaign::engine::{Events, Fuzzer, Setup, State, TestInput, catch_panic};
use crate::triage::{Ancestor, Origin};
use libafl::corpus::{Corpus, CorpusId};
use libafl::generators::Generator;
use libafl::mutators::{MutationResult, Mutator};
use libafl::stages::Stage;
use libafl::state::HasCorpus;
use libafl::{Error, HasMetadata};
use std::time::Instant;

/// The tests that are made for each scheduled entry, which repay reading it from disk.
const TESTS_PER_ROUND: usize = 8;
/// How often the sources are asked for one test, since a source may decline and a test may be passed over.
const ATTEMPTS_PER_TEST: usize = 8;
/// The worker gives up after failing this many times in a row to make a test that runs.
const MAX_MISSED_TESTS: u32 = 5000;
/// The work limit of tests with `Work::Higher`, in multiples of the usual.
const HIGHER_WORK_FACTOR: f64 = 8.0;
/// The same for `Work::Deep`.
const DEEP_WORK_FACTOR: f64 = 40.0;

pub(in crate::campaign::engine) struct FuzzStage<'a, F: Family> {
    setup: &'a Setup<F>,
    entropy: Entropy,
    shares: TimeShares,
    history: DrawHistory,
    retries: RetryQueue<(F::Program, Origin)>,
    trimmer: Trimmer,
    /// The weight of each mutator as one of the random ones in a stack.
    stacking_weights: Vec<f64>,
    /// The tests in a row that could not be made or run.
    missed_tests: u32,
}

/// The corpus entries that a round's mutators start from.
struct Parents<F: Family> {
    scheduled: TestInput<F>,
    donor: TestInput<F>,
    /// What the scheduled entry descends from.
    ancestor: Ancestor,
}

impl<'a, F: Family> FuzzStage<'a, F> {
    pub fn new(setup: &'a Setup<F>, random_seed: u64) -> FuzzStage<'a, F> {
        let has_coverage = setup.solvers.target.counters().is_some();
        FuzzStage {
            setup,
            entropy: Entropy::new(random_seed),
            shares: TimeShares::new::<F>(&setup.plan, has_coverage),
            history: DrawHistory::default(),
            retries: RetryQueue::new(),
            trimmer: Trimmer::default(),
            stacking_weights: setup.plan.source_weights::<F>()[F::GENERATORS.len()..].to_vec(),
            missed_tests: 0,
        }
    }

    /// Runs generator or mutator number `source`, in the order of `Family::sources`. Gives `None` if it declines.
    fn run_source(
        &mut self,
        state: &mut State<F>,
        source: usize,
        kind: TestKind,
        parents: Option<&Parents<F>>,
    ) -> Result<Option<TestInput<F>>, Error> {
        let context = Context {
            history: Some(&self.history),
            ..self.setup.context()
        };
        let entropy = &mut self.entropy;
        if let Some(generator) = F::GENERATORS.get(source) {
            let mut generator = ProgramGenerator {
                generator,
                context,
                kind,
                entropy,
            };
            return Ok(generator.generate(state).ok());
        }
        let Some(parents) = parents else {
            return Ok(None);
        };
        let mut mutator = StackedMutator {
            last: ProgramMutator {
                mutator: &F::MUTATORS[source - F::GENERATORS.len()],
                donor: parents.donor.program()?,
                context,
                entropy,
            },
            weights: &self.stacking_weights,
            kind,
        };
        let mut input = parents.scheduled.clone();
        let result = mutator.mutate(state, &mut input)?;
        Ok((result == MutationResult::Mutated).then_some(input))
    }

    /// Makes a test for one share of the time. Gives it with the number of its source.
    fn make_test(
        &mut self,
        stage: &mut StageContext<F>,
        share: usize,
        parents: Option<&Parents<F>>,
    ) -> Result<Option<(usize, Candidate<F>)>, Error> {
        let started = Instant::now();
        let kind = self.shares[share].kind;
        let rules = self.shares[share].rules;
        for attempt in 1..=ATTEMPTS_PER_TEST {
            let source = self
                .entropy
                .draw(|choices| self.shares[share].sources.pick(choices));
            let name = F::sources().nth(source).map_or("", |(name, _)| name);
            let input = match catch_panic(|| self.run_source(stage.state, source, kind, parents)) {
                Ok(input) => input?,
                Err(fault) => {
                    stage.counts()?.count_internal_error(name, &fault);
                    None
                }
            };
            let Some(input) = input else { continue };
            let program = input.program()?;
            let features = || self.setup.features(program);
            if !rules.follows_history
                && self
                    .entropy
                    .draw(|choices| self.history.avoids(choices, features))
            {
                continue;
            }
            // Making a test is mostly far cheaper than running it, so one that will probably miss the focus is dropped.
            if self.setup.focus.is_some() && !rules.follows_history && attempt < ATTEMPTS_PER_TEST {
                let run_chance = stage
                    .state
                    .metadata::<FeatureScores>()?
                    .run_chance(&self.setup.focus_features(program));
                if !self.entropy.draw(|choices| choices.chance(run_chance)) {
                    self.history.charge(0.0);
                    continue;
                }
            }
            let work_factor = match rules.work {
                Work::Usual => None,
                Work::AsNeeded => Some(F::suitable_work(program)),
                Work::Higher => Some(HIGHER_WORK_FACTOR),
                Work::Deep => Some(DEEP_WORK_FACTOR),
            };
            let origin = match parents.filter(|_| source >= F::GENERATORS.len()) {
                Some(parents) => Origin {
                    ancestor: parents.ancestor.clone(),
                    mutator: Some(name.into()),
                },
                None => Ancestor::Generator(name.into()).into(),
            };
            let candidate = Candidate {
                input,
                source: name,
                origin,
                is_seed: false,
                work_factor,
                started,
            };
            return Ok(Some((source, candidate)));
        }
        Ok(None)
    }

    /// Makes and runs one test for the share of the time that is furthest behind. Says whether the test failed.
    fn run_test(
        &mut self,
        stage: &mut StageContext<F>,
        scheduled: CorpusId,
        parents: Option<&Parents<F>>,
    ) -> Result<bool, Error> {
        self.missed_tests += 1;
        let Some(share) = self.shares.furthest_behind() else {
            return Ok(false);
        };
        let evaluated = match self.make_test(stage, share, parents)? {
            Some((source, candidate)) => stage
                .evaluate(&candidate)?
                .map(|evaluation| (source, evaluation)),
            None => None,
        };
        let Some((
            source,
            Evaluation {
                reward,
                kept,
                seconds,
            },
        )) = evaluated
        else {
            self.shares.spend(share, NOMINAL_COST_S);
            self.history.charge(0.0);
            return Ok(false);
        };
        self.missed_tests = 0;
        // Without the clock, a test's seconds are an estimate for the usual work.
        let is_estimate = !self.setup.plan.feedback || self.setup.plan.is_deterministic();
        let factor = match self.shares[share].rules.work {
            Work::Deep if is_estimate => DEEP_WORK_FACTOR,
            _ => 1.0,
        };
        self.shares.spend(share, factor * seconds);
        let failed = stage.last_test_failed();
        if !self.setup.plan.feedback {
            self.history.charge(0.0);
            return Ok(failed);
        }
        self.shares[share].sources.learn(source, reward);
        self.history.charge(reward.cost);
        if source >= F::GENERATORS.len() {
            let mut parent = stage.state.corpus().get(scheduled)?.borrow_mut();
            parent
                .metadata_mut::<EntryScore>()?
                .learn_from_mutant(reward.cost, kept);
        }
        self.retries.earn(seconds);
        self.trimmer.earn(seconds);
        self.retry(stage)?;
        Ok(failed || stage.last_test_failed())
    }

    /// Queues the last test's check that met the work limit, and runs a queued check again if there is time for one.
    fn retry(&mut self, stage: &mut StageContext<F>) -> Result<(), Error> {
        let plan = &self.setup.plan;
        if let Some(check) = stage.executor.limited_check.take()
            && plan.max_limits.work > plan.limits.work
        {
            let features = self.setup.features(&check);
            let check = (check, stage.state.metadata::<TestOrigin>()?.0.clone());
            self.retries.push(Retry { check, features });
        }
        if !has_tests_left(stage.state)? {
            return Ok(());
        }
        let Some(Retry { check, features }) = self.retries.pop() else {
            return Ok(());
        };
        let (program, origin) = check;
        let candidate = Candidate {
            input: TestInput::new(program),
            source: "retry",
            origin,
            is_seed: false,
            work_factor: Some(retry::WORK_FACTOR),
            started: Instant::now(),
        };
        if let Some(evaluation) = stage.evaluate(&candidate)? {
            let answered = !stage.executor.observation().limited;
            self.retries.learn(features, answered, evaluation.seconds);
        }
        Ok(())
    }
}

/// Gives an entry's program, from disk if need be.
fn load<F: Family>(
    stage: &mut StageContext<F>,
    id: CorpusId,
) -> Result<Option<TestInput<F>>, Error> {
    Ok(match stage.state.corpus().cloned_input_for_id(id)? {
        TestInput::OnDisk(name) => stage.read_entry(&name)?.map(TestInput::new),
        in_memory => Some(in_memory),
    })
}

/// The test that an entry descends from. Only the worker that made the entry knows more than its name.
fn ancestor_of<F: Family>(state: &State<F>, id: CorpusId) -> Result<Ancestor, Error> {
    let entry = state.corpus().get(id)?.borrow();
    Ok(match (entry.metadata::<TestOrigin>(), entry.input()) {
        (Ok(origin), _) => origin.0.ancestor.clone(),
        (_, Some(TestInput::OnDisk(name))) => Ancestor::CorpusEntry(name.clone()),
        _ => Ancestor::BuiltInSeed("of the self-check".into()),
    })
}

impl<F: Family> Stage<SolverExecutor<F>, Events, State<F>, Fuzzer> for FuzzStage<'_, F> {
    fn perform(
        &mut self,
        fuzzer: &mut Fuzzer,
        executor: &mut SolverExecutor<F>,
        state: &mut State<F>,
        _: &mut Events,
    ) -> Result<(), Error> {
        let setup = self.setup;
        for cause in state.metadata_mut::<RepeatedCauses>()?.0.drain(..) {
            if setup.plan.feedback {
                self.history.repeated(cause);
            }
        }
        if setup.focus.is_some() && setup.plan.feedback {
            self.history
                .set_weights(state.metadata::<FeatureScores>()?.weights());
        }
        let scheduled = state.corpus().current().unwrap_or(CorpusId(0));
        let donor = random_entry(state);
        let ancestor = ancestor_of(state, scheduled)?;
        let stage = &mut StageContext {
            setup,
            fuzzer,
            executor,
            state,
        };
        let parents = load(stage, scheduled)?.zip(load(stage, donor)?);
        let parents = parents.map(|(scheduled, donor)| Parents {
            scheduled,
            donor,
            ancestor,
        });
        if let Some(parents) = &parents {
            let origin = parents.ancestor.clone().into();
            self.trimmer
                .trim(stage, scheduled, parents.scheduled.program()?, origin)?;
        }
        for _ in 0..TESTS_PER_ROUND {
            // A failure ends the round, so that triage sees it before the next test can repeat it.
            if !has_tests_left(stage.state)? || self.run_test(stage, scheduled, parents.as_ref())? {
                break;
            }
        }
        if self.missed_tests > MAX_MISSED_TESTS {
            let first_fault = stage.counts()?.internal_errors.keys().next();
            let reason = first_fault.map_or(
                "no generator or mutator suits this target and logic",
                String::as_str,
            );
            return Err(Error::runtime(format!("no test can run: {reason}")));
        }
        Ok(())
    }
}
