//! Cuts a corpus entry down to the calls that take its rarest edge in the focus, as AFL trims its inputs.
//!
//! A mutant of a test of a hundred terms seldom changes the one term that matters. The mutants of a trimmed entry
//! mostly do, and run many times as fast.

use super::{Candidate, StageContext, has_tests_left};
use crate::base::{Family, PredicateGate};
use crate::campaign::engine::TestInput;
use crate::campaign::engine::focus::FocusCounts;
use crate::campaign::engine::scheduler::EntryScore;
use crate::triage::Origin;
use libafl::corpus::{Corpus, CorpusId};
use libafl::state::HasCorpus;
use libafl::{Error, HasMetadata};
use rustc_hash::FxHashSet;
use std::time::Instant;

/// Trimming gets at most this share of the time that other tests take.
const TIME_SHARE: f64 = 0.2;
/// The most that one entry gets, in tests and in seconds.
const MAX_TESTS: usize = 40;
const MAX_SECONDS: f64 = 2.0;
/// An edge that more than one test in this many takes needs no entry of its own.
const MIN_RARITY: f64 = 10.0;

#[derive(Default)]
pub(super) struct Trimmer {
    /// The edges that have had an entry trimmed for them.
    trimmed_edges: FxHashSet<u32>,
    /// The seconds that trimming may still take.
    seconds_left: f64,
}

impl Trimmer {
    /// Notes the seconds that another test took, which earns trimming its share of them.
    pub fn earn(&mut self, seconds: f64) {
        self.seconds_left += TIME_SHARE * seconds;
    }

    /// Adds a trimmed copy of the entry `id` to the corpus, if there is time and the entry needs one.
    pub fn trim<F: Family>(
        &mut self,
        stage: &mut StageContext<F>,
        id: CorpusId,
        program: &F::Program,
        origin: Origin,
    ) -> Result<(), Error> {
        if self.seconds_left <= 0.0 || F::TRIMMING_PASSES.is_empty() {
            return Ok(());
        }
        let Some(edge) = self.edge_to_keep(stage, id)? else {
            return Ok(());
        };
        let candidate = |program: &F::Program, is_seed| Candidate {
            input: TestInput::new(program.clone()),
            source: "trim",
            origin: origin.clone(),
            is_seed,
            work_factor: Some(F::suitable_work(program)),
            started: Instant::now(),
        };
        let profile = &stage.setup.solvers.target.profile;
        let (mut tests, mut seconds, mut error) = (0, 0.0, None);
        let mut keeps_edge = |smaller: &F::Program| -> Result<bool, Error> {
            let has_time =
                tests < MAX_TESTS && seconds < MAX_SECONDS && has_tests_left(stage.state)?;
            if !has_time || F::validate(smaller, profile).is_err() {
                return Ok(false);
            }
            tests += 1;
            let Some(evaluation) = stage.evaluate(&candidate(smaller, false))? else {
                return Ok(false);
            };
            seconds += evaluation.seconds;
            let test = stage.executor.observation();
            Ok(test.judged
                && test.failure.is_none()
                && test.hits.iter().any(|hit| hit.edge() == edge))
        };
        let trimmed = PredicateGate::shrink(F::TRIMMING_PASSES, program.clone(), |smaller| {
            error.is_none()
                && keeps_edge(smaller).unwrap_or_else(|own| error.replace(own).is_some())
        });
        error.map_or(Ok(()), Err)?;
        self.seconds_left -= seconds;
        if trimmed == *program || !has_tests_left(stage.state)? {
            return Ok(());
        }
        if stage
            .evaluate(&candidate(&trimmed, true))?
            .is_some_and(|own| own.kept)
        {
            let best = &stage.executor.observation().focus_edges;
            self.trimmed_edges.extend(best.iter().map(|own| own.0));
        }
        Ok(())
    }

    /// The edge that pays the entry the most, of the rare ones in focused functions that have had no turn yet.
    fn edge_to_keep<F: Family>(
        &mut self,
        stage: &StageContext<F>,
        id: CorpusId,
    ) -> Result<Option<u32>, Error> {
        let Some(focus) = &stage.setup.focus else {
            return Ok(None);
        };
        let counts = stage.state.metadata::<FocusCounts>()?;
        let entry = stage.state.corpus().get(id)?.borrow();
        let edges = entry.metadata::<EntryScore>()?.focus_edges.iter().copied();
        let best = edges
            .filter(|own| focus.contains(own.0) && !self.trimmed_edges.contains(&own.0))
            .filter(|own| counts.rarity(own.0) >= MIN_RARITY)
            .max_by(|&a, &b| counts.score(a).total_cmp(&counts.score(b)))
            .map(|own| own.0);
        self.trimmed_edges.extend(best);
        Ok(best)
    }
}
