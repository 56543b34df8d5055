//! Tells the failures that a change brought from those that an older solver, the baseline, has too.
//!
//! A change to a heuristic can expose an old bug on an input that the baseline happens to get right. So a failure is
//! called new only after the baseline has also passed with other random seeds and, once the input is reduced, on
//! mutants of it.

use super::confirm::patient;
use super::finding::{BaselineComparison, BaselineStatus, Finding};
use super::key::{Key, is_same_sort, one_line};
use super::observable::why_unobservable;
use super::replay::why_inconclusive;
use crate::base::{Context, Entropy, Failure, Family, Kind, Limits, Profile, Scratch, Tier};
use crate::process::{self, Exit};
use crate::runner::{End, Mode, Solver};
use crate::smt::Settings;
use crate::trial::{HANG_FACTOR, SolverFamily, Solvers, Trial};
use anyhow::{Result, bail};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};
use xxhash_rust::xxh3::xxh3_64;

/// How many other random seeds the baseline is given.
const SEEDS: u32 = 8;
/// How many mutants of a reduced input it is given, and how many mutations are tried to get them.
const MUTANTS: usize = 48;
const MUTATION_ATTEMPTS: usize = 10 * MUTANTS;
/// No further seed or mutant is begun after this long.
const VARIANTS_TIME: Duration = Duration::from_secs(10);
/// A baseline that meets the work limit is tried again with this many times the work.
const MORE_WORK: u32 = 10;
/// A hang is old if the baseline is silent for one part in this many of its time. Otherwise a test that takes about
/// that time on both would be new by chance.
const HANG_MARGIN: u32 = 5;
/// The time that another Squall gets to start and probe its solvers, on top of the time for the test.
const START_TIME: Duration = Duration::from_secs(20);

/// What `--baseline` names. It can be sent to a worker, which runs it through a `BaselineTest`.
#[derive(Clone)]
pub struct Baseline<F: Family> {
    /// The word that the user gave.
    name: String,
    /// See `BaselineComparison::baseline_id`.
    id: String,
    /// The baseline as the target, with the campaign's reference and voters. For another Squall, the campaign's own
    /// solvers, whose names that Squall is given.
    solvers: Solvers<F>,
    /// The other Squall's binary.
    squall: Option<PathBuf>,
    /// The solver that is being compared with the baseline.
    target: Solver<F>,
    options: fn(&mut F::Program) -> &mut Settings,
}

impl<F: SolverFamily> Baseline<F> {
    /// A baseline that this process loads, for the target of `solvers`.
    pub fn solver(baseline: Solver<F>, solvers: &Solvers<F>) -> Baseline<F> {
        let profile = &baseline.profile;
        let file = baseline.name.split_once(':').map_or("", |(_, file)| file);
        let about = format!("{} {} {}", baseline.name, profile.version, profile.build);
        Baseline {
            name: baseline.name.clone(),
            id: fingerprint(&about, Path::new(file)),
            solvers: Solvers {
                target: baseline,
                ..solvers.clone()
            },
            squall: None,
            target: solvers.target.clone(),
            options: F::options,
        }
    }

    /// Another Squall binary, whose `check` runs the target of the same name. Fails unless it answers a trivial input.
    pub fn other_squall(path: &Path, solvers: &Solvers<F>) -> Result<Baseline<F>> {
        let name = format!("squall:{}", path.display());
        let baseline = Baseline {
            id: fingerprint(&name, path),
            name,
            squall: Some(path.into()),
            ..Baseline::solver(solvers.target.clone(), solvers)
        };
        let hello = F::parse(F::HELLO.as_bytes())?.program;
        let never = AtomicBool::new(false);
        match baseline.run_other_squall(path, &hello, Limits::PATIENT, 1, &never)? {
            Run::Passes => Ok(baseline),
            Run::Fails(key) => bail!("{} fails on a trivial input: {key}", baseline.name),
            Run::Inconclusive(reason) => bail!("{} is of no use: {reason}", baseline.name),
        }
    }
}

/// A hash that changes when the baseline's file is replaced.
fn fingerprint(about: &str, file: &Path) -> String {
    let metadata = file.metadata().ok();
    let stamp = metadata.map(|metadata| (metadata.len(), metadata.modified().ok()));
    format!("{:016x}", xxh3_64(format!("{about} {stamp:?}").as_bytes()))
}

/// How one run of the baseline ended.
enum Run {
    Fails(Key),
    Passes,
    /// It did not fail, but that shows nothing, for this reason.
    Inconclusive(String),
}

/// How far an input has come, which decides how much a failure of the baseline on it says.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ReductionState {
    /// The input may hold several bugs, so only the very same failure counts. It is compared again once it is reduced.
    BeforeReduction,
    /// The input will not be reduced. A failure of the same sort counts too, since sites differ between builds.
    Unreduced,
    /// As for `Unreduced`, and mutants are tried too.
    Reduced,
}

impl ReductionState {
    pub(super) fn of(finding: &Finding) -> ReductionState {
        match finding.kind {
            _ if finding.reduced => ReductionState::Reduced,
            Kind::Hang => ReductionState::Unreduced,
            _ => ReductionState::BeforeReduction,
        }
    }
}

/// Runs programs on the baseline, on one thread.
pub struct BaselineTest<F: Family> {
    baseline: Baseline<F>,
    /// Keeps its process, since a campaign replays every wrong result on it.
    reused: Trial<F>,
    /// For the run that decides, which nothing earlier may influence.
    isolated: Trial<F>,
    stop: Arc<AtomicBool>,
}

impl<F: Family> BaselineTest<F> {
    pub fn new(baseline: Baseline<F>, stop: Arc<AtomicBool>) -> BaselineTest<F> {
        let trial = |mode| Trial::new(baseline.solvers.clone(), Limits::CAMPAIGN, mode);
        BaselineTest {
            reused: trial(Mode::InProcess),
            isolated: trial(Mode::Isolated),
            baseline,
            stop,
        }
    }

    pub(super) fn id(&self) -> &str {
        &self.baseline.id
    }

    /// Runs the program once. Gives a comparison only if the baseline has the very same failure.
    pub(super) fn shows(
        &mut self,
        program: &F::Program,
        failure: &Failure,
        limits: Limits,
    ) -> Result<Option<BaselineComparison>> {
        let key = self.baseline.key(program, failure);
        let run = self.run(program, failure.kind, limits, Mode::InProcess)?;
        let is_same = matches!(run, Run::Fails(own) if own.same_site(&key));
        Ok(is_same.then(|| self.conclude(BaselineStatus::Old, "fails in the same way")))
    }

    /// Decides whether the target's failure on this program is new. `limits` are those that it failed under.
    pub fn compare(
        &mut self,
        program: &F::Program,
        failure: &Failure,
        limits: Limits,
        state: ReductionState,
    ) -> Result<BaselineComparison> {
        let key = self.baseline.key(program, failure);
        if failure.kind == Kind::Hang {
            let timeout = limits.timeout / HANG_MARGIN;
            let run = self.run(
                program,
                Kind::Hang,
                Limits { timeout, ..limits },
                Mode::Isolated,
            )?;
            if matches!(run, Run::Fails(own) if own.kind == Kind::Hang) {
                return Ok(self.conclude(BaselineStatus::Old, "is very slow on it too"));
            }
        }
        let mut run = self.run(program, failure.kind, limits, Mode::Isolated)?;
        if let (Run::Inconclusive(_), Some(work)) = (&run, limits.work) {
            let work = Some(work.saturating_mul(MORE_WORK));
            run = self.run(
                program,
                failure.kind,
                Limits { work, ..limits },
                Mode::Isolated,
            )?;
        }
        let inconclusive_reason = match run {
            Run::Fails(own) if own.same_site(&key) => {
                return Ok(self.conclude(BaselineStatus::Old, "fails in the same way"));
            }
            Run::Fails(own)
                if state != ReductionState::BeforeReduction && is_same_sort(own.kind, key.kind) =>
            {
                return Ok(self.conclude(BaselineStatus::Old, &format!("fails too, with {own}")));
            }
            Run::Fails(own) => Some(format!("fails in another way, with {own}")),
            Run::Inconclusive(reason) => Some(format!("gives no verdict: {reason}")),
            Run::Passes => self.baseline.why_unobservable(failure.kind),
        };
        if let Some(how) = self.find_failing_variant(program, &key, limits, state)? {
            return Ok(self.conclude(BaselineStatus::Old, how));
        }
        Ok(match inconclusive_reason {
            // A stop cuts the runs above short, so their reason would mislead.
            _ if self.stopped() => self.conclude(BaselineStatus::Undecided, "was interrupted"),
            Some(inconclusive_reason) => {
                self.conclude(BaselineStatus::Undecided, &inconclusive_reason)
            }
            None => self.conclude(BaselineStatus::New, "passes"),
        })
    }

    /// Looks for a variant of the program on which the baseline has the failure `key`, and says which sort it found.
    fn find_failing_variant(
        &mut self,
        program: &F::Program,
        key: &Key,
        mut limits: Limits,
        state: ReductionState,
    ) -> Result<Option<&'static str>> {
        let key = self.without_seeds(key.clone());
        let deadline = Instant::now() + VARIANTS_TIME;
        limits.timeout = limits.timeout.min(VARIANTS_TIME);
        let mut variants = vec![(
            self.baseline.reseeded(program),
            "fails in the same way with another random seed",
        )];
        if state == ReductionState::Reduced {
            variants.push((
                self.baseline.mutants(program),
                "fails in the same way on a mutant of the input",
            ));
        }
        for (programs, how) in variants {
            for variant in programs {
                if self.stopped() || Instant::now() >= deadline {
                    return Ok(None);
                }
                let run = self.run(&variant, key.kind, limits, Mode::InProcess)?;
                // A mutant may have met another bug, through an operator that the input does not have.
                if let Run::Fails(own) = run
                    && self.without_seeds(own).explains(&key)
                {
                    return Ok(Some(how));
                }
            }
        }
        Ok(None)
    }

    /// The key without the features that only name a random seed.
    fn without_seeds(&self, mut key: Key) -> Key {
        let seeds = Vec::from_iter(seed_options(self.baseline.profile()));
        key.features
            .retain(|feature| !seeds.iter().any(|seed| feature.contains(seed)));
        key
    }

    /// Runs a program in search of a failure of the kind `sought`.
    fn run(
        &mut self,
        program: &F::Program,
        sought: Kind,
        limits: Limits,
        mode: Mode,
    ) -> Result<Run> {
        // A hang is defined by the timeout. Without a work limit, the timeout is the user's own and already long.
        let limits = match sought == Kind::Hang || limits.work.is_none() {
            true => limits,
            false => patient(limits),
        };
        if let Some(path) = &self.baseline.squall {
            // `check` runs a file twice, and waits far longer for one that may hang. Only a hang is worth that wait.
            let timeouts = 2 + if sought == Kind::Hang { HANG_FACTOR } else { 0 };
            return self
                .baseline
                .run_other_squall(path, program, limits, timeouts, &self.stop);
        }
        if let Err(reason) = F::validate(program, self.baseline.profile()) {
            return Ok(Run::Inconclusive(format!(
                "it cannot run the input: {reason}"
            )));
        }
        let trial = match mode {
            Mode::Isolated => &mut self.isolated,
            Mode::InProcess => &mut self.reused,
        };
        trial.limits = limits;
        let mut outcome = trial.run(program)?;
        let mut failure = outcome.verdict.failure.take();
        if failure.is_none() && sought == Kind::Hang && outcome.end == End::OutOfTime {
            failure = trial.hang(program)?;
        }
        Ok(match (failure, why_inconclusive(&outcome, sought)) {
            (Some(failure), _) => Run::Fails(self.baseline.key(program, &failure)),
            (None, Some(reason)) => Run::Inconclusive(reason),
            (None, None) => Run::Passes,
        })
    }

    /// `what` completes a sentence whose subject is the baseline.
    fn conclude(&self, novelty: BaselineStatus, what: &str) -> BaselineComparison {
        BaselineComparison {
            novelty,
            reason: one_line(&format!("{} {what}", self.baseline.name)),
            baseline_id: self.baseline.id.clone(),
        }
    }

    fn stopped(&self) -> bool {
        self.stop.load(Ordering::Relaxed)
    }
}

impl<F: Family> Baseline<F> {
    /// The older solver, unless another Squall runs it.
    pub fn loaded(&self) -> Option<&Solver<F>> {
        self.squall.is_none().then_some(&self.solvers.target)
    }

    fn profile(&self) -> &Profile {
        &self.solvers.target.profile
    }

    fn key(&self, program: &F::Program, failure: &Failure) -> Key {
        Key::new(failure, F::features(program, self.profile()).names)
    }

    fn why_unobservable(&self, kind: Kind) -> Option<String> {
        let target = &self.target;
        let reason = why_unobservable(
            kind,
            &target.name,
            &target.profile.build,
            &self.solvers.target,
        )?;
        Some(format!("passes, but {reason}"))
    }

    /// The program with other values for the solver's random seeds. Empty if the solver has no such option.
    fn reseeded(&self, program: &F::Program) -> Vec<F::Program> {
        let with_seed = |seed: u32| {
            let mut reseeded = program.clone();
            for name in seed_options(self.profile()) {
                let mut next = reseeded.clone();
                let options = (self.options)(&mut next);
                options.retain(|(own, _)| own != name);
                options.push((name.into(), seed.to_string()));
                if F::validate(&next, self.profile()).is_ok() {
                    reseeded = next;
                }
            }
            reseeded
        };
        let reseeded = (1..=SEEDS).map(with_seed);
        reseeded.filter(|reseeded| reseeded != program).collect()
    }

    /// Valid programs that are one mutation away. They are the same on every call.
    fn mutants(&self, program: &F::Program) -> Vec<F::Program> {
        let context = Context::new(self.profile(), None, Tier::None);
        let mut entropy = Entropy::new(0);
        let mutators = F::MUTATORS.iter().cycle().take(MUTATION_ATTEMPTS);
        mutators
            .filter_map(|mutator| {
                entropy.draw(|choices| (mutator.run)(program, program, choices, &context))
            })
            .filter(|mutant| mutant != program && F::validate(mutant, self.profile()).is_ok())
            .take(MUTANTS)
            .collect()
    }

    /// Has another Squall `check` the program, and waits so many `timeouts` for it. This relies only on output that every
    /// release of Squall gives.
    fn run_other_squall(
        &self,
        squall: &Path,
        program: &F::Program,
        limits: Limits,
        timeouts: u32,
        stop: &AtomicBool,
    ) -> Result<Run> {
        let scratch = Scratch::new()?;
        let input = scratch
            .path()
            .join("input")
            .with_extension(F::extension(program));
        std::fs::write(&input, F::print(program))?;
        let mut flags = vec![
            format!("--target={}", self.target.name),
            format!("--timeout={}", limits.timeout.as_secs_f64()),
            format!("--memory={}", limits.memory_mb),
        ];
        flags.extend(limits.work.map(|work| format!("--work={work}")));
        flags.extend(Finding::helper_flags_of(&self.solvers));
        let mut words: Vec<OsString> = vec![squall.into(), "check".into(), input.into_os_string()];
        words.extend(flags.into_iter().map(Into::into));
        let limit = START_TIME + limits.timeout * timeouts;
        let finished = process::run(process::command(&words)?, limit, stop)?;
        let key = finished
            .err
            .lines()
            .rev()
            .find_map(|line| line.strip_prefix("key: "));
        let complaint = finished.err.lines().find_map(|line| {
            line.strip_prefix("squall: ")
                .filter(|text| !text.starts_with("warning: "))
        });
        Ok(match (finished.exit, key.map(str::parse), complaint) {
            (Some(Exit::Status(1)), Some(Ok(key)), _) => Run::Fails(key),
            (_, _, Some(complaint)) => Run::Inconclusive(complaint.into()),
            (Some(Exit::Status(0)), ..) if finished.out.lines().any(|line| line == "unknown") => {
                Run::Inconclusive("an answer is unknown".into())
            }
            (Some(Exit::Status(0)), ..) => Run::Passes,
            _ => Run::Inconclusive(format!("`check` ended with {}", finished.ending())),
        })
    }
}

/// The names of the options that seed the solver's random numbers.
fn seed_options(profile: &Profile) -> impl Iterator<Item = &str> {
    let names = profile.options.iter().map(|option| option.name.as_str());
    names.filter(|name| name.ends_with("seed"))
}
