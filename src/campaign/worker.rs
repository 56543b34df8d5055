//! One worker: a LibAFL fuzzer that shares nothing with the others but the campaign directory.

use super::Campaign;
use super::coverage::Coverage;
use super::engine::{Events, Fuzzer, Keeper, State, Test, Trials};
use super::filing::Filing;
use super::journal::{Reader, Record, Writer};
use super::schedule::{RareAndCheap, Standing};
use super::seeds::Seed;
use super::stage::{Variation, guarded};
use super::stats::Counts;
use crate::base::{Family, NoReference, write_atomic};
use crate::runner::process;
use crate::triage::Desk;
use crate::trial::Trial;
use anyhow::{Result, anyhow};
use libafl::corpus::{Corpus, InMemoryCorpus, Testcase};
use libafl::state::HasCorpus;
use libafl::{Error, Fuzzer as _, HasFeedback, HasMetadata, HasObjective};
use libafl_bolts::rands::StdRand;
use std::collections::{HashSet, VecDeque};
use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};

/// How often a worker writes its counts and reads the others' journals.
const HEARTBEAT: Duration = Duration::from_millis(500);
/// The shares of a worker's time that reducing findings, and telling hangs from slow tests, may take.
const TRIAGE_SHARE: f64 = 0.1;
const HANG_SHARE: f64 = 0.02;
/// Seeds between two rounds of new tests, so that a huge seed folder does not hold the search up.
const SEEDS_A_ROUND: usize = 8;

/// An input that has yet to run on this build.
enum Pending {
    Seed(Seed),
    Entry(String),
}

pub struct Worker<'a, F: Family> {
    campaign: &'a Campaign<F>,
    name: String,
    fuzzer: Fuzzer<F>,
    trials: Trials<F>,
    state: State<F>,
    stages: (Variation<'a>, ()),
    others: Reader,
    /// The names in the corpus.
    entries: HashSet<String>,
    pending: VecDeque<Pending>,
    started: Instant,
    hang_time: Duration,
}

impl<'a, F: Family> Worker<'a, F> {
    /// Worker number `index` of this run. `began` is when the campaign would have begun, had it never paused.
    pub fn new(campaign: &'a Campaign<F>, index: usize, began: Instant) -> Result<Worker<'a, F>> {
        let Campaign { plan, lineup, directory, build, focus, .. } = campaign;
        let now = SystemTime::now().duration_since(SystemTime::UNIX_EPOCH)?;
        let name = format!("{:x}-{}", now.as_nanos(), std::process::id());
        // A resumed campaign must not draw the same tests again.
        let stream = [plan.seed, index as u64, Counts::gather(directory)?.tests].map(u64::to_le_bytes);
        let seed = xxhash_rust::xxh3::xxh3_64(stream.as_flattened());
        let runs = plan.runs.map_or(u64::MAX, |runs| runs.saturating_sub(index as u64).div_ceil(plan.jobs as u64));

        let journal = Writer::create(directory, build, &name)?;
        let others = Reader::new(directory, build, Some(&journal));
        let mut keeper = Keeper { directory: directory.clone(), journal, feedback: plan.feedback };
        let desk = Desk::new(&directory.root, lineup.clone(), plan.limits, process::stop_flag());
        let mut filing = Filing::new(desk, directory.clone(), began);
        let (corpus, solutions) = (InMemoryCorpus::new(), InMemoryCorpus::new());
        let mut state = State::new(StdRand::with_seed(seed), corpus, solutions, &mut keeper, &mut filing)?;
        state.add_metadata(Coverage::new(lineup.target.harness.counters().map_or(0, |counters| counters.len)));
        state.add_metadata(Counts::default());
        let trial = Trial::new(lineup.clone(), plan.limits, plan.mode);
        let mut worker = Worker {
            campaign,
            name,
            fuzzer: Fuzzer::new(RareAndCheap { feedback: plan.feedback, focused: focus.is_some() }, keeper, filing),
            trials: Trials {
                trial,
                observers: Default::default(),
                repeatable: plan.runs.is_some(),
                focus: focus.clone(),
            },
            state,
            stages: (Variation::new::<F>(plan, &lineup.target.profile, directory, seed, runs), ()),
            others,
            entries: HashSet::new(),
            pending: VecDeque::new(),
            started: Instant::now(),
            hang_time: Duration::ZERO,
        };
        worker.import()?;
        let unknown = campaign.entries.iter().enumerate().filter(|(_, name)| !worker.entries.contains(*name));
        let unknown = unknown.map(|(at, name)| (at, Pending::Entry(name.clone())));
        let all = campaign.seeds.iter().cloned().map(Pending::Seed).enumerate().chain(unknown);
        worker.pending = all.filter(|(at, _)| at % plan.jobs == index).map(|(_, pending)| pending).collect();
        Ok(worker)
    }

    pub fn run(&mut self) -> Result<()> {
        self.fuzz()?;
        // Once its tests are done a campaign has no deadline, so its findings can be finished.
        self.fuzzer.objective_mut().desk.close();
        while !process::stopping() && self.work(HEARTBEAT)? {}
        self.publish()
    }

    /// Goes on until its tests are done or the process is asked to stop.
    pub fn fuzz(&mut self) -> Result<()> {
        if self.state.corpus().is_empty() {
            // LibAFL cannot schedule from an empty corpus. This entry stays in memory.
            let program = Arc::new(F::parse(F::HELLO.as_bytes())?.program);
            self.enter(
                Test::Fresh { program, seed: true },
                Standing { rare: Vec::new(), cost: 1.0, closeness: 0.0, barren: 0 },
            )?;
        }
        let mut beat = Instant::now();
        while !process::stopping() && !self.stages.0.done(&self.state) {
            match self.round() {
                Ok(()) | Err(Error::ShuttingDown) => {}
                Err(Error::Runtime(message, _)) => return self.publish().and(Err(anyhow!(message))),
                Err(error) => return Err(error.into()),
            }
            if beat.elapsed() >= HEARTBEAT {
                self.publish()?;
                self.import()?;
                self.triage()?;
                beat = Instant::now();
            }
        }
        self.publish()
    }

    fn round(&mut self) -> Result<(), Error> {
        for _ in 0..SEEDS_A_ROUND {
            match self.pending.pop_front().filter(|_| !self.stages.0.done(&self.state)) {
                Some(Pending::Seed(seed)) => self.admit_seed(&seed)?,
                Some(Pending::Entry(name)) => self.admit_entry(&name)?,
                None => break,
            }
        }
        self.fuzzer.fuzz_one(&mut self.stages, &mut self.trials, &mut self.state, &mut Events::new())?;
        Ok(())
    }

    /// Entries may come from a run with another logic, or from a build that could do more.
    fn admit_entry(&mut self, name: &str) -> Result<(), Error> {
        let context = self.stages.0.context();
        let suits = |program: &F::Program| {
            F::validate(program, context.profile).is_ok()
                && (context.logic.is_none() || F::adopt(program.clone(), &context, &mut NoReference).is_ok())
        };
        if let Some(program) = self.stages.0.read::<F>(&mut self.state, name)?.filter(suits) {
            self.admit("corpus", program)?;
        }
        Ok(())
    }

    fn admit_seed(&mut self, seed: &Seed) -> Result<(), Error> {
        let (context, path) = (self.stages.0.context(), seed.path().display().to_string());
        let start = Instant::now();
        let adopted = guarded(|| seed.adopt::<F>(&context, &mut self.trials.trial.reference()));
        // Nearly all of it is the reference's search for a witness.
        self.state.metadata_mut::<Counts>()?.time.reference_s += start.elapsed().as_secs_f64();
        let skipped = match adopted {
            Ok(Ok(program)) if self.entries.contains(&super::directory::named::<F>(&program).0) => None,
            Ok(Ok(program)) => {
                self.admit("seeds", program)?.map(|message| format!("{path}: the solver refused it: {message}"))
            }
            Ok(Err(reason)) => Some(format!("{reason:#}")),
            Err(fault) => Some(format!("{path}: internal error: {fault}")),
        };
        let counts = self.state.metadata_mut::<Counts>()?;
        match (seed, skipped) {
            (Seed::Starter(_), _) => {}
            (_, None) => counts.seeds_used += 1,
            (_, Some(reason)) => _ = counts.skipped.insert(path, reason),
        }
        Ok(())
    }

    /// Runs a program for the corpus. Gives the solver's message if it refuses it.
    fn admit(&mut self, source: &str, program: F::Program) -> Result<Option<String>, Error> {
        let test = Test::Fresh { program: Arc::new(program), seed: true };
        let ran = self.stages.0.run((&mut self.fuzzer, &mut self.trials, &mut self.state), source, &test)?;
        Ok(ran.and_then(|_| self.trials.observers.0.refusal.take()))
    }

    fn enter(&mut self, test: Test<F>, standing: Standing) -> Result<()> {
        let mut entry = Testcase::new(test);
        entry.add_metadata(standing);
        self.state.corpus_mut().add(entry)?;
        Ok(())
    }

    /// Takes in what other workers, now or in earlier runs, have kept.
    fn import(&mut self) -> Result<()> {
        let mut kept = Vec::new();
        self.others.read(|record| {
            if let Record::Kept { name, cost, new, rare, closeness } = record {
                self.state.metadata_mut::<Coverage>()?.keep(&new);
                kept.push((name, Standing { rare, cost, closeness, barren: 0 }));
            }
            Ok(())
        })?;
        for (name, standing) in kept {
            if self.entries.insert(name.clone()) {
                self.enter(Test::Stored(name), standing)?;
            }
        }
        Ok(())
    }

    fn triage(&mut self) -> Result<()> {
        let (elapsed, filing) = (self.started.elapsed(), self.fuzzer.objective_mut());
        if filing.needs_isolation() {
            self.trials.trial.isolate();
        }
        if self.hang_time + self.trials.trial.limits.timeout <= elapsed.mul_f64(HANG_SHARE)
            && let Some(program) = filing.slow.take()
        {
            let start = Instant::now();
            let hang = self.trials.trial.hang(&program)?;
            self.hang_time += start.elapsed();
            if let Some(failure) = hang {
                filing.file(&program, &failure)?;
            }
        }
        if let Some(budget) = elapsed.mul_f64(TRIAGE_SHARE).checked_sub(filing.spent) {
            self.work(budget.min(4 * HEARTBEAT))?;
        }
        Ok(())
    }

    /// False if no finding needs work.
    fn work(&mut self, budget: Duration) -> Result<bool> {
        let (start, filing) = (Instant::now(), self.fuzzer.objective_mut());
        let more = filing.desk.work(budget)?;
        filing.spent += start.elapsed();
        Ok(more)
    }

    fn publish(&mut self) -> Result<()> {
        let reached = self.state.metadata_mut::<Coverage>()?.take_unreported();
        if !reached.is_empty() {
            self.fuzzer.feedback_mut().journal.write(&Record::Reached(reached))?;
        }
        let (filing, counts) = (self.fuzzer.objective_mut(), self.state.metadata_mut::<Counts>()?);
        filing.desk.flush()?;
        counts.time.total_s = self.started.elapsed().as_secs_f64();
        counts.time.triage_s = (filing.spent + self.hang_time).as_secs_f64();
        write_atomic(
            &self.campaign.directory.workers().join(format!("{}.json", self.name)),
            serde_json::to_vec(counts)?,
        )
    }
}
