//! Keeps a worker in step with the campaign directory: saves its new entries, writes its counts, and imports the
//! entries that other workers have kept.

use crate::base::Family;
use crate::campaign::engine::edge_map::EdgeMap;
use crate::campaign::engine::feedback::Unsaved;
use crate::campaign::engine::scheduler::{self, EntryScore};
use crate::campaign::engine::{Events, Setup, State, TestInput, fatal};
use crate::campaign::stats::{Counts, Node, now, workers};
use crate::campaign::store::journal::{KeptEntry, Reader, Record, Writer};
use crate::campaign::store::{Throttle, name_hash};
use anyhow::{Context, Result};
use libafl::corpus::{Corpus, Testcase};
use libafl::stages::Stage;
use libafl::state::HasCorpus;
use libafl::{Error, HasMetadata};
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};
use std::time::{Duration, Instant};

/// The shortest time between two exchanges of counts and entries.
const SYNC_INTERVAL: Duration = Duration::from_millis(500);
/// The most entries that a worker schedules from.
const MAX_LIVE_ENTRIES: usize = 40_000;

/// The hashes of the names of the entries that came from other workers' journals.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct ImportedEntries(pub FxHashSet<u64>);

libafl_bolts::impl_serdeany!(ImportedEntries);

pub(in crate::campaign::engine) struct SyncStage<'a, F: Family> {
    setup: &'a Setup<F>,
    worker: String,
    journal: Writer,
    other_journals: Reader,
    throttle: Throttle,
    started: Instant,
}

impl<'a, F: Family> SyncStage<'a, F> {
    /// Starts the worker's journal, and imports all that the others hold.
    pub fn new(
        setup: &'a Setup<F>,
        worker: &str,
        state: &mut State<F>,
    ) -> Result<SyncStage<'a, F>> {
        let journal = Writer::create(&setup.directory, &setup.build_key, worker)?;
        let mut stage = SyncStage {
            setup,
            worker: worker.into(),
            other_journals: Reader::new(&setup.directory, &setup.build_key, Some(&journal)),
            journal,
            throttle: Throttle::every(SYNC_INTERVAL),
            started: Instant::now(),
        };
        state.add_metadata(ImportedEntries::default());
        stage.import(state)?;
        Ok(stage)
    }

    /// Writes the new entries to disk, and keeps only their names in memory.
    pub fn save_entries(&mut self, state: &mut State<F>) -> Result<()> {
        let corpus = state.corpus();
        // Nothing is imported between two saves, so the unsaved entries are the last ones.
        let mut unsaved = Vec::new();
        for id in corpus.ids().rev() {
            match corpus.get(id)?.borrow_mut().remove_metadata::<Unsaved>() {
                Some(novelty) => unsaved.push((id, novelty)),
                None => break,
            }
        }
        for (id, novelty) in unsaved.into_iter().rev() {
            let mut entry = corpus.get(id)?.borrow_mut();
            let input = entry.input().as_ref().context("a new entry has no input")?;
            let name = self.setup.directory.store::<F>(input.program()?)?;
            entry.set_input(TestInput::OnDisk(name.clone()));
            let score = entry.metadata::<EntryScore>()?;
            self.journal.write(&Record::Kept(KeptEntry {
                name,
                cost: score.cost,
                new_hits: novelty.new_hits,
                rare_edges: score.rare_edges.clone(),
                focus_edges: score.focus_edges.clone(),
                judged: novelty.judged,
            }))?;
        }
        Ok(scheduler::evict_weakest(state, MAX_LIVE_ENTRIES)?)
    }

    /// Takes in what other workers, now or in earlier runs, have kept.
    fn import(&mut self, state: &mut State<F>) -> Result<()> {
        self.other_journals.read(|record| {
            let Record::Kept(kept) = record else {
                return Ok(());
            };
            state
                .metadata_mut::<EdgeMap>()?
                .add_to_corpus(&kept.new_hits, kept.judged);
            if state
                .metadata_mut::<ImportedEntries>()?
                .0
                .insert(name_hash(&kept.name))
            {
                let mut entry = Testcase::new(TestInput::OnDisk(kept.name));
                entry.add_metadata(EntryScore::new(
                    kept.rare_edges,
                    kept.cost,
                    kept.focus_edges,
                ));
                state.corpus_mut().add(entry)?;
                scheduler::evict_weakest(state, MAX_LIVE_ENTRIES)?;
            }
            Ok(())
        })
    }

    /// Writes the worker's new edges and its counts. `ended` says that it will write no more.
    pub fn publish(&mut self, state: &mut State<F>, ended: bool) -> Result<()> {
        let unreported = state.metadata_mut::<EdgeMap>()?.take_unreported();
        if !unreported.reached.is_empty() {
            self.journal.write(&Record::Reached(unreported.reached))?;
        }
        if !unreported.judged.is_empty() {
            self.journal.write(&Record::Judged(unreported.judged))?;
        }
        let counts = state.metadata_mut::<Counts>()?;
        counts.time.total_s = self.started.elapsed().as_secs_f64();
        counts.time.sharing_s = self.throttle.spent.as_secs_f64();
        let plan = &self.setup.plan;
        let host = rustix::system::uname()
            .nodename()
            .to_string_lossy()
            .into_owned();
        let node_name = if plan.shard.of > 1 {
            format!("task {}", plan.shard.index)
        } else {
            host.clone()
        };
        let node = Node {
            host,
            jobs: plan.jobs,
            tests: counts.tests,
            heard_at: now(),
            ended,
        };
        workers::write(
            &self.setup.directory,
            &self.worker,
            node_name,
            node,
            counts.clone(),
        )
    }
}

impl<F: Family, E, Z> Stage<E, Events, State<F>, Z> for SyncStage<'_, F> {
    fn perform(
        &mut self,
        _: &mut Z,
        _: &mut E,
        state: &mut State<F>,
        _: &mut Events,
    ) -> Result<(), Error> {
        self.save_entries(state).map_err(fatal)?;
        if self.throttle.is_due() {
            let start = Instant::now();
            self.publish(state, false).map_err(fatal)?;
            self.import(state).map_err(fatal)?;
            self.throttle.done(start);
        }
        Ok(())
    }
}
