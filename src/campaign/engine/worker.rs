//! Assembles the LibAFL fuzzer of one worker, and runs it until its tests are done or it is asked to stop.

use super::edge_map::EdgeMap;
use super::executor::SolverExecutor;
use super::feedback::{CoverageFeedback, FailureObjective};
use super::focus::{FeatureScores, FocusCounts};
use super::scheduler::{EntryScore, RareEdgeScheduler};
use super::stages::{FuzzStage, MaxTests, SeedStage, SyncStage, TriageStage, has_tests_left};
use super::{Events, Fuzzer, Setup, State, TestInput};
use crate::base::Family;
use crate::campaign::stats::Counts;
use crate::process;
use anyhow::{Result, anyhow};
use libafl::corpus::{Corpus, InMemoryCorpus, Testcase};
use libafl::state::HasCorpus;
use libafl::{Error, Fuzzer as _, HasMetadata};
use libafl_bolts::rands::StdRand;
use libafl_bolts::tuples::{tuple_list, tuple_list_type};
use std::time::Instant;

/// One worker's part of a run.
pub struct Assignment {
    /// The worker's number among the jobs of its run, from 0.
    pub index: usize,
    /// A name that no other worker has had. The worker's files are named after it.
    pub name: String,
    pub max_tests: u64,
    pub random_seed: u64,
}

type Stages<'a, F> = tuple_list_type!(
    SeedStage<'a, F>,
    FuzzStage<'a, F>,
    SyncStage<'a, F>,
    TriageStage<'a, F>
);

pub struct Worker<'a, F: Family> {
    fuzzer: Fuzzer,
    executor: SolverExecutor<F>,
    state: State<F>,
    stages: Stages<'a, F>,
}

impl<'a, F: Family> Worker<'a, F> {
    /// `campaign_start` is when the campaign would have begun, had its runs followed each other without a break.
    pub fn new(
        setup: &'a Setup<F>,
        assignment: &Assignment,
        campaign_start: Instant,
    ) -> Result<Worker<'a, F>> {
        let mut feedback = CoverageFeedback {
            uses_edges: setup.plan.feedback,
        };
        let mut objective = FailureObjective;
        let mut state = State::<F>::new(
            StdRand::with_seed(assignment.random_seed),
            InMemoryCorpus::new(),
            InMemoryCorpus::new(),
            &mut feedback,
            &mut objective,
        )?;
        let edges = setup
            .solvers
            .target
            .counters()
            .map_or(0, |counters| counters.len);
        state.add_metadata(EdgeMap::new(edges));
        state.add_metadata(Counts::default());
        state.add_metadata(FeatureScores::default());
        state.add_metadata(FocusCounts::default());
        state.add_metadata(MaxTests(assignment.max_tests));

        let sync = SyncStage::new(setup, &assignment.name, &mut state)?;
        let stages = tuple_list!(
            SeedStage::new(setup, assignment, &state)?,
            FuzzStage::new(setup, assignment.random_seed),
            sync,
            TriageStage::new(setup, campaign_start, &mut state)
        );
        if state.corpus().is_empty() {
            // LibAFL cannot schedule from an empty corpus. This entry is never saved.
            let mut entry = Testcase::new(TestInput::new(F::parse(F::HELLO.as_bytes())?.program));
            entry.add_metadata(EntryScore::new(Vec::new(), 1.0, Vec::new()));
            state.corpus_mut().add(entry)?;
        }
        let scheduler = RareEdgeScheduler {
            uses_edges: setup.plan.feedback,
            has_focus: setup.focus.is_some(),
        };
        Ok(Worker {
            fuzzer: Fuzzer::new(scheduler, feedback, objective),
            executor: SolverExecutor::new(setup),
            state,
            stages,
        })
    }

    pub fn run(&mut self) -> Result<()> {
        let fuzzed = self.fuzz();
        let (_, (_, (sync, (triage, ())))) = &mut self.stages;
        // A campaign that has run all its tests has no deadline, so its findings can be finished.
        let finished = fuzzed.and_then(|()| triage.finish_findings(&mut self.state));
        let published = sync.publish(&mut self.state, true);
        finished.and(published)
    }

    /// Runs tests until they are done or the worker is asked to stop, and leaves their results in the directory.
    pub fn fuzz(&mut self) -> Result<()> {
        while !process::stopping() && has_tests_left(&self.state)? {
            let events = &mut Events::new();
            match self.fuzzer.fuzz_one(
                &mut self.stages,
                &mut self.executor,
                &mut self.state,
                events,
            ) {
                Ok(_) => {}
                Err(Error::ShuttingDown) => break,
                Err(Error::Runtime(message, _)) => return Err(anyhow!(message)),
                Err(error) => return Err(error.into()),
            }
        }
        // A request to stop may have cut the last round short.
        let (_, (_, (sync, (triage, ())))) = &mut self.stages;
        sync.save_entries(&mut self.state)?;
        triage.flush(&mut self.state)?;
        sync.publish(&mut self.state, false)
    }
}
