//! Runs the seeds, and the corpus entries that have not yet run on this build. It takes a few at a time, so that a huge
//! folder does not hold the search up.

use super::sync::ImportedEntries;
use super::{Candidate, StageContext, has_tests_left};
use crate::base::{Family, NoReference, read_program};
use crate::campaign::engine::executor::SolverExecutor;
use crate::campaign::engine::focus::FeatureScores;
use crate::campaign::engine::seeds::Seed;
use crate::campaign::engine::{
    Assignment, Events, Fuzzer, Setup, State, TestInput, catch_panic, fatal,
};
use crate::campaign::store::{EntryFile, name_hash, seed_log};
use crate::triage::{self, Ancestor, Finding};
use libafl::stages::Stage;
use libafl::{Error, HasMetadata};
use std::collections::VecDeque;
use std::path::Path;
use std::time::Instant;

/// How many inputs run between two rounds of new tests.
const INPUTS_PER_ROUND: usize = 8;
/// Under a focus, an entry whose `FeatureScores::run_chance` is below this waits until the others have run.
const MIN_RUN_CHANCE_FOR_ENTRY: f64 = 0.5;

enum QueuedInput<'a> {
    Finding(&'a Finding),
    Seed(&'a Seed),
    /// A file in the corpus, and whether it has already been sent to the back of the queue.
    Entry {
        name: &'a str,
        postponed: bool,
    },
}

pub(in crate::campaign::engine) struct SeedStage<'a, F: Family> {
    setup: &'a Setup<F>,
    worker: String,
    queue: VecDeque<QueuedInput<'a>>,
}

impl<'a, F: Family> SeedStage<'a, F> {
    /// `state` must already hold the entries that the journals describe, which need not run again.
    pub fn new(
        setup: &'a Setup<F>,
        assignment: &Assignment,
        state: &State<F>,
    ) -> Result<SeedStage<'a, F>, Error> {
        let is_ours = |number: usize| setup.plan.assigns(number, assignment.index);
        let seeds = setup
            .seeds
            .iter()
            .enumerate()
            .filter(|(number, _)| is_ours(*number));
        let (tried, untried): (Vec<_>, Vec<_>) = seeds.map(|(_, seed)| seed).partition(|seed| {
            seed.id
                .is_some_and(|id| setup.earlier.tried_seeds.contains_key(&id))
        });
        let imported = &state.metadata::<ImportedEntries>()?.0;
        // Entries are shared out by name, since runs that start at different times see different lists.
        let entries = setup.earlier.entries.iter().filter(|name| {
            let hash = name_hash(name);
            is_ours(hash as usize) && !imported.contains(&hash)
        });
        // A run with a baseline gives a verdict on a change, which must not pass because a known input did not recur.
        let findings = setup.earlier.findings.iter().enumerate();
        let findings = findings.filter(|(number, finding)| {
            setup.baseline.is_some() && !finding.is_old() && is_ours(*number)
        });
        let mut queue = VecDeque::from_iter(findings.map(|(_, own)| QueuedInput::Finding(own)));
        queue.extend(untried.into_iter().map(QueuedInput::Seed));
        queue.extend(entries.map(|name| QueuedInput::Entry {
            name,
            postponed: false,
        }));
        // A seed that an earlier run tried comes last. It may have failed, or may suit this build or logic better.
        queue.extend(tried.into_iter().map(QueuedInput::Seed));
        Ok(SeedStage {
            setup,
            worker: assignment.name.clone(),
            queue,
        })
    }

    /// Runs the inputs of a finding of an earlier run and of its variants.
    fn run_finding(&self, stage: &mut StageContext<F>, finding: &Finding) -> Result<(), Error> {
        let folder = triage::folder(&self.setup.directory.root, &finding.id);
        self.run_repro(stage, finding, &folder)?;
        for variant in &finding.variants {
            if let Ok(own) = variant.read(&folder)
                && has_tests_left(stage.state)?
            {
                self.run_repro(stage, &own, &variant.folder(&folder))?;
            }
        }
        Ok(())
    }

    /// Runs the input of the finding in `folder`, with the work that it had then.
    fn run_repro(
        &self,
        stage: &mut StageContext<F>,
        finding: &Finding,
        folder: &Path,
    ) -> Result<(), Error> {
        // The finding may have been merged into another since the run began.
        let Ok((program, _)) = read_program::<F>(&folder.join(&finding.repro.file)) else {
            return Ok(());
        };
        if F::validate(&program, &self.setup.solvers.target.profile).is_ok() {
            let works = finding.limits.work.zip(self.setup.plan.limits.work);
            let factor = works.map(|(own, usual)| f64::from(own) / f64::from(usual));
            stage.evaluate(&Candidate {
                input: TestInput::new(program),
                source: "corpus",
                origin: finding
                    .origin
                    .clone()
                    .unwrap_or_else(|| Ancestor::SeedFile(finding.repro.file.clone()).into()),
                is_seed: false,
                work_factor: factor.filter(|&factor| factor > 1.0),
                started: Instant::now(),
            })?;
        }
        Ok(())
    }

    fn run_entry(
        &mut self,
        stage: &mut StageContext<F>,
        name: &'a str,
        postponed: bool,
    ) -> Result<(), Error> {
        let Some(program) = stage.read_entry(name)? else {
            return Ok(());
        };
        // The entry may come from a run with another logic, or from a build that could do more.
        let context = self.setup.context();
        let suits = F::validate(&program, context.profile).is_ok()
            && (context.logic.is_none()
                || F::adopt(program.clone(), &context, &mut NoReference).is_ok());
        if !suits {
            return Ok(());
        }
        if self.setup.focus.is_some() && !postponed {
            let features = self.setup.focus_features(&program);
            if stage
                .state
                .metadata::<FeatureScores>()?
                .run_chance(&features)
                < MIN_RUN_CHANCE_FOR_ENTRY
            {
                self.queue.push_back(QueuedInput::Entry {
                    name,
                    postponed: true,
                });
                return Ok(());
            }
        }
        let ancestor = Ancestor::CorpusEntry(name.into());
        self.run_for_corpus(stage, "corpus", ancestor, program)
            .map(drop)
    }

    fn run_seed(&self, stage: &mut StageContext<F>, seed: &Seed) -> Result<(), Error> {
        let path = seed.path.display().to_string();
        let context = self.setup.context();
        let start = Instant::now();
        let adopted =
            catch_panic(|| seed.adopt::<F>(&context, &mut stage.executor.trial.reference()));
        // Nearly all of that time is the reference's search for a witness.
        stage.counts()?.time.reference_s += start.elapsed().as_secs_f64();
        let imported = &stage.state.metadata::<ImportedEntries>()?.0;
        let ancestor = match seed.id {
            Some(_) => Ancestor::SeedFile(path.clone()),
            None => Ancestor::BuiltInSeed(path.clone()),
        };
        let why_skipped = match adopted {
            Ok(Ok(program))
                if imported.contains(&name_hash(&EntryFile::of::<F>(&program).name)) =>
            {
                None
            }
            Ok(Ok(program)) => self
                .run_for_corpus(stage, "seeds", ancestor, program)?
                .map(|message| format!("{path}: the solver refused it: {message}")),
            Ok(Err(reason)) => Some(format!("{reason:#}")),
            Err(fault) => Some(format!("{path}: internal error: {fault}")),
        };
        // The built-in seeds have no id, and are not counted.
        let Some(id) = seed.id else { return Ok(()) };
        let used = why_skipped.is_none();
        let used_earlier = self.setup.earlier.tried_seeds.get(&id).copied();
        match why_skipped {
            Some(reason) => _ = stage.counts()?.skipped.insert(path, reason),
            None if used_earlier != Some(true) => stage.counts()?.seeds_used += 1,
            None => {}
        }
        if used_earlier != Some(used) {
            seed_log::note(&self.setup.directory, &self.worker, id, used).map_err(fatal)?;
        }
        Ok(())
    }

    /// Gives the solver's message if it refuses the program.
    fn run_for_corpus(
        &self,
        stage: &mut StageContext<F>,
        source: &'static str,
        ancestor: Ancestor,
        program: F::Program,
    ) -> Result<Option<String>, Error> {
        let Some(program) = F::restrict(program, self.setup.plan.kind) else {
            return Ok(None);
        };
        let evaluation = stage.evaluate(&Candidate {
            input: TestInput::new(program),
            source,
            origin: ancestor.into(),
            is_seed: true,
            work_factor: None,
            started: Instant::now(),
        })?;
        Ok(evaluation.and_then(|_| stage.executor.observation().refusal.clone()))
    }
}

impl<F: Family> Stage<SolverExecutor<F>, Events, State<F>, Fuzzer> for SeedStage<'_, F> {
    fn perform(
        &mut self,
        fuzzer: &mut Fuzzer,
        executor: &mut SolverExecutor<F>,
        state: &mut State<F>,
        _: &mut Events,
    ) -> Result<(), Error> {
        let setup = self.setup;
        let stage = &mut StageContext {
            setup,
            fuzzer,
            executor,
            state,
        };
        for _ in 0..INPUTS_PER_ROUND {
            if !has_tests_left(stage.state)? {
                break;
            }
            match self.queue.pop_front() {
                Some(QueuedInput::Finding(finding)) => self.run_finding(stage, finding)?,
                Some(QueuedInput::Seed(seed)) => self.run_seed(stage, seed)?,
                Some(QueuedInput::Entry { name, postponed }) => {
                    self.run_entry(stage, name, postponed)?
                }
                None => break,
            }
        }
        Ok(())
    }
}
