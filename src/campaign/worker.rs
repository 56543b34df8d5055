//! One worker: a LibAFL fuzzer that shares nothing with the others but the campaign directory.

use super::Campaign;
use super::coverage::Coverage;
use super::directory::{digest, named};
use super::engine::{Events, Fuzzer, Keeper, State, Test, Trials};
use super::filing::Filing;
use super::journal::{Reader, Record, Writer};
use super::ledger::{self, Node};
use super::pace::Pace;
use super::post::Post;
use super::rota::{LONGEST, Rota, Turn, affords_hang_check};
use super::schedule::{RareAndCheap, Standing, thin};
use super::seeds::Seed;
use super::stage::{Attempt, Variation, guarded};
use super::stats::Counts;
use super::steady::Steady;
use crate::base::{Family, NoReference};
use crate::runner::process;
use crate::triage::Triager;
use crate::trial::Trial;
use anyhow::{Result, anyhow};
use libafl::corpus::{Corpus, InMemoryCorpus, Testcase};
use libafl::state::HasCorpus;
use libafl::{Error, Fuzzer as _, HasFeedback, HasMetadata, HasObjective};
use libafl_bolts::rands::StdRand;
use rustc_hash::FxHashSet;
use std::collections::VecDeque;
use std::sync::Arc;
use std::time::{Duration, Instant};

/// How often a worker writes its counts and reads the others' journals, at most.
const HEARTBEAT: Duration = Duration::from_millis(500);
/// Seeds between two rounds of new tests, so that a huge seed folder does not hold the search up.
const SEEDS_A_ROUND: usize = 8;
/// Timeouts are common if one test in this many has one.
const COMMON_TIMEOUTS: u64 = 10;
/// The entries that a worker schedules from, at most.
const LIVE_ENTRIES: usize = 40_000;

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
    stages: (Variation<'a, F>, ()),
    others: Reader,
    /// The names in the corpus.
    entries: FxHashSet<u64>,
    pending: VecDeque<Pending>,
    started: Instant,
    sharing: Pace,
    rota: Rota,
    hang_time: Duration,
}

impl<'a, F: Family> Worker<'a, F> {
    /// `began` is when the campaign would have begun, had it never paused.
    pub fn new(campaign: &'a Campaign<F>, post: &Post, began: Instant) -> Result<Worker<'a, F>> {
        let Campaign {
            plan,
            solvers,
            directory,
            build,
            focus,
            ..
        } = campaign;
        let Post {
            index,
            runs,
            seed,
            ref name,
            ..
        } = *post;
        let journal = Writer::create(directory, build, name)?;
        let others = Reader::new(directory, build, Some(&journal));
        let mut keeper = Keeper {
            directory: directory.clone(),
            journal,
            feedback: plan.feedback,
        };
        let mut triager = Triager::new(&directory.root, solvers.clone(), process::stop_flag());
        if plan.repeats() {
            triager.defer_builds();
        }
        let mut filing = Filing::new(triager, directory.clone(), began);
        let (corpus, solutions) = (InMemoryCorpus::new(), InMemoryCorpus::new());
        let mut state = State::new(
            StdRand::with_seed(seed),
            corpus,
            solutions,
            &mut keeper,
            &mut filing,
        )?;
        state.add_metadata(Coverage::new(
            solvers.target.counters().map_or(0, |counters| counters.len),
        ));
        state.add_metadata(Counts::default());
        let trial = Trial::new(solvers.clone(), plan.limits, plan.mode);
        let mut worker = Worker {
            campaign,
            name: name.clone(),
            fuzzer: Fuzzer::new(
                RareAndCheap {
                    feedback: plan.feedback,
                    focused: focus.is_some(),
                },
                keeper,
                filing,
            ),
            trials: Trials {
                trial,
                observers: Default::default(),
                steady: plan
                    .repeats()
                    .then(|| Steady::new(solvers.target.counters())),
                focus: focus.clone(),
                limited_check: None,
            },
            state,
            stages: (
                Variation::new(plan, &solvers.target, directory, seed, runs),
                (),
            ),
            others,
            entries: FxHashSet::default(),
            pending: VecDeque::new(),
            started: Instant::now(),
            sharing: Pace::every(HEARTBEAT),
            rota: Rota::new(plan.repeats()),
            hang_time: Duration::ZERO,
        };
        worker.import()?;
        let unknown = campaign
            .entries
            .iter()
            .filter(|name| !worker.entries.contains(&digest(name)));
        // By name, since runs that start at different times see different lists.
        let unknown = unknown.map(|name| (digest(name) as usize, Pending::Entry(name.clone())));
        let all = campaign
            .seeds
            .iter()
            .cloned()
            .map(Pending::Seed)
            .enumerate()
            .chain(unknown);
        worker.pending = all
            .filter(|(at, _)| plan.assigns(*at, index))
            .map(|(_, pending)| pending)
            .collect();
        Ok(worker)
    }

    pub fn run(&mut self) -> Result<()> {
        self.fuzz()?;
        // Once its tests are done a campaign has no deadline, so its findings can be finished.
        self.fuzzer.objective_mut().triager.close();
        self.finish_findings()?;
        self.publish(true)
    }

    /// Goes on until its tests are done or the process is asked to stop.
    pub fn fuzz(&mut self) -> Result<()> {
        if self.state.corpus().is_empty() {
            // LibAFL cannot schedule from an empty corpus. This entry stays in memory.
            let program = Arc::new(F::parse(F::HELLO.as_bytes())?.program);
            enter(
                &mut self.state,
                Test::Fresh {
                    program,
                    seed: true,
                },
                Standing {
                    rare: Vec::new(),
                    cost: 1.0,
                    closeness: 0.0,
                    barren: 0,
                },
            )?;
        }
        while !process::stopping() && !self.stages.0.done(&self.state) {
            match self.round() {
                Ok(()) | Err(Error::ShuttingDown) => {}
                Err(Error::Runtime(message, _)) => {
                    let _ = self.publish(true);
                    return Err(anyhow!(message));
                }
                Err(error) => return Err(error.into()),
            }
            if self.sharing.due() {
                let start = Instant::now();
                self.publish(false)?;
                self.import()?;
                self.sharing.done(start);
            }
            let tests = self.state.metadata::<Counts>()?.tests;
            if self.rota.due(tests) {
                self.triage()?;
                self.rota.done(tests);
            }
        }
        self.fuzzer.objective_mut().triager.flush()?;
        self.publish(false)
    }

    fn round(&mut self) -> Result<(), Error> {
        for _ in 0..SEEDS_A_ROUND {
            match self
                .pending
                .pop_front()
                .filter(|_| !self.stages.0.done(&self.state))
            {
                Some(Pending::Seed(seed)) => self.admit_seed(&seed)?,
                Some(Pending::Entry(name)) => self.admit_entry(&name)?,
                None => break,
            }
        }
        self.fuzzer.fuzz_one(
            &mut self.stages,
            &mut self.trials,
            &mut self.state,
            &mut Events::new(),
        )?;
        thin(&mut self.state, LIVE_ENTRIES)
    }

    /// Entries may come from a run with another logic, or from a build that could do more.
    fn admit_entry(&mut self, name: &str) -> Result<(), Error> {
        let context = self.stages.0.context();
        let suits = |program: &F::Program| {
            F::validate(program, context.profile).is_ok()
                && (context.logic.is_none()
                    || F::adopt(program.clone(), &context, &mut NoReference).is_ok())
        };
        if let Some(program) = self.stages.0.read(&mut self.state, name)?.filter(suits) {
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
            Ok(Ok(program)) if self.entries.contains(&digest(&named::<F>(&program).0)) => None,
            Ok(Ok(program)) => self
                .admit("seeds", program)?
                .map(|message| format!("{path}: the solver refused it: {message}")),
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
        let Some(program) = F::restrict(program, self.campaign.plan.kind) else {
            return Ok(None);
        };
        let test = Test::Fresh {
            program: Arc::new(program),
            seed: true,
        };
        let attempt = Attempt {
            source,
            test,
            work: None,
            started: Instant::now(),
        };
        let ran = self.stages.0.run(
            (&mut self.fuzzer, &mut self.trials, &mut self.state),
            attempt,
        )?;
        Ok(ran.and_then(|_| self.trials.observers.0.refusal.take()))
    }

    /// Takes in what other workers, now or in earlier runs, have kept.
    fn import(&mut self) -> Result<()> {
        self.others.read(|record| {
            if let Record::Kept {
                name,
                cost,
                new,
                rare,
                closeness,
                judged,
            } = record
            {
                self.state.metadata_mut::<Coverage>()?.keep(&new, judged);
                if self.entries.insert(digest(&name)) {
                    enter(
                        &mut self.state,
                        Test::Stored(name),
                        Standing {
                            rare,
                            cost,
                            closeness,
                            barren: 0,
                        },
                    )?;
                }
            }
            Ok(())
        })
    }

    fn triage(&mut self) -> Result<()> {
        let (elapsed, filing) = (self.started.elapsed(), self.fuzzer.objective_mut());
        if filing.needs_isolation() {
            self.trials.trial.isolate();
        }
        let Counts {
            tests, timeouts, ..
        } = *self.state.metadata::<Counts>()?;
        let common = timeouts * COMMON_TIMEOUTS >= tests;
        if affords_hang_check(
            elapsed,
            self.hang_time,
            self.trials.trial.limits.timeout,
            common,
        ) && let Some(program) = filing.slow.take()
        {
            let start = Instant::now();
            let hang = self.trials.trial.hang(&program)?;
            self.hang_time += start.elapsed();
            if let Some(failure) = hang {
                filing.file(&program, &failure, self.trials.trial.limits)?;
            }
        }
        let judged = Duration::from_secs_f64(self.state.metadata::<Counts>()?.time.judged_s);
        match self.rota.turn(
            elapsed,
            filing.spent,
            filing.triager.has_urgent_work().then_some(judged),
        ) {
            Turn::Skip => Ok(()),
            Turn::For(budget) => self.work(budget).map(drop),
            Turn::ToTheEnd => filing.triager.flush().and_then(|()| self.finish_findings()),
        }
    }

    fn finish_findings(&mut self) -> Result<()> {
        while !process::stopping() && self.work(LONGEST)? {}
        Ok(())
    }

    /// False if no finding needs work.
    fn work(&mut self, budget: Duration) -> Result<bool> {
        let (start, filing) = (Instant::now(), self.fuzzer.objective_mut());
        let more = filing.triager.work(budget)?;
        filing.spent += start.elapsed();
        Ok(more)
    }

    fn publish(&mut self, ended: bool) -> Result<()> {
        let coverage = self.state.metadata_mut::<Coverage>()?;
        let (reached, judged) = (
            coverage.take_unreported(),
            coverage.take_unreported_judged(),
        );
        let journal = &mut self.fuzzer.feedback_mut().journal;
        if !reached.is_empty() {
            journal.write(&Record::Reached(reached))?;
        }
        if !judged.is_empty() {
            journal.write(&Record::Judged(judged))?;
        }
        let (filing, counts) = (
            self.fuzzer.objective_mut(),
            self.state.metadata_mut::<Counts>()?,
        );
        let Campaign {
            plan, directory, ..
        } = self.campaign;
        if self.rota.by_clock() {
            filing.triager.flush()?;
        }
        counts.time.total_s = self.started.elapsed().as_secs_f64();
        counts.time.triage_s = (filing.spent + self.hang_time).as_secs_f64();
        counts.time.sharing_s = self.sharing.spent.as_secs_f64();
        let host = rustix::system::uname()
            .nodename()
            .to_string_lossy()
            .into_owned();
        let name = if plan.part.of > 1 {
            format!("task {}", plan.part.index)
        } else {
            host.clone()
        };
        let node = Node {
            host,
            jobs: plan.jobs,
            tests: counts.tests,
            heard_at: ledger::now(),
            ended,
        };
        ledger::write(directory, &self.name, (name, node), counts.clone())
    }
}

fn enter<F: Family>(state: &mut State<F>, test: Test<F>, standing: Standing) -> Result<()> {
    let mut entry = Testcase::new(test);
    entry.add_metadata(standing);
    state.corpus_mut().add(entry)?;
    Ok(thin(state, LIVE_ENTRIES)?)
}
