//! What several commands share: choosing solvers and limits, and telling the families apart.

use super::{FamilyId, Fault, usage, warn};
use crate::base::{Family, Limits, Tier, parse_named};
use crate::runner::Solver;
use crate::smt::Smt;
use crate::triage::Known;
use crate::trial::{SolverFamily, Solvers};
use anyhow::anyhow;
use std::hash::{BuildHasher, RandomState};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::time::Duration;

#[derive(clap::Args)]
pub struct SolverArguments {
    /// The solver to test [default: z3 for SMT-LIB, cadical for SAT, depqbf or else z3 for QBF]
    #[arg(long)]
    pub target: Option<String>,
    #[command(flatten)]
    pub others: Others,
}

/// The solvers that help to judge the target.
#[derive(clap::Args, Clone, Default)]
pub struct Others {
    /// Another solver whose answers are compared
    #[arg(long, value_name = "TARGET")]
    pub against: Vec<String>,
    /// The solver that settles what Squall cannot prove itself [default: the built-in z3, or cadical for SAT]
    #[arg(long, value_name = "TARGET")]
    pub reference: Option<String>,
}

impl SolverArguments {
    /// Without `--target`, takes the first built-in solver that can run the program.
    pub fn open<F: SolverFamily>(
        &self,
        path: &Path,
        program: &F::Program,
    ) -> Result<Solvers<F>, Fault> {
        let open = |target: &str| {
            let solvers = solvers::<F>(target, &self.others)?;
            let valid = F::validate(program, &solvers.target.profile);
            valid.map_err(|reason| {
                usage(anyhow!(
                    "{}: {target} cannot run it: {reason}",
                    path.display()
                ))
            })?;
            Ok(solvers)
        };
        match &self.target {
            Some(target) => open(target),
            // CaDiCaL takes no QBF, and Z3 answers none that alternates deeply, so DepQBF does if it is installed.
            None => open(F::BUILT_IN).or_else(|fault| {
                open("depqbf")
                    .or_else(|_| open(Smt::BUILT_IN))
                    .map_err(|_| fault)
            }),
        }
    }
}

/// A word that names no solver of this family is bad usage; a solver that does not start is untested.
pub fn solvers<F: SolverFamily>(target: &str, others: &Others) -> Result<Solvers<F>, Fault> {
    around(
        Solver::probe(target, Solvers::<F>::harness(target).map_err(usage)?)?,
        others,
    )
}

pub fn around<F: SolverFamily>(target: Solver<F>, others: &Others) -> Result<Solvers<F>, Fault> {
    let names = || others.against.iter().chain(&others.reference);
    let loaded: Vec<_> = names()
        .map(|name| Solvers::<F>::harness(name).map_err(usage))
        .collect::<Result<_, _>>()?;
    let mut against = names()
        .zip(loaded)
        .map(|(name, harness)| Solver::probe(name, harness))
        .collect::<Result<Vec<_>, _>>()?;
    let reference = against.pop_if(|_| others.reference.is_some());
    Ok(Solvers::around(target, reference, against)?)
}

#[derive(clap::Args)]
pub struct Bounds {
    /// Wall clock for one test, such as 500ms or 2s [default: 400ms in a campaign, 2s if it is to repeat, 1s for speed, else 60s]
    #[arg(long, value_parser = duration)]
    timeout: Option<Duration>,
    /// Memory for one test [default: 2048 in a campaign, else 8192]
    #[arg(long, value_name = "MiB")]
    memory: Option<u64>,
    /// Work for one check, in multiples of a campaign's default [default: 1 in a campaign, else no limit]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    work: Option<u32>,
}

impl Bounds {
    pub fn given(&self) -> bool {
        self.timeout.is_some() || self.memory.is_some() || self.work.is_some()
    }

    pub fn over(&self, defaults: Limits) -> Limits {
        let (timeout, memory_mb) = (
            self.timeout.unwrap_or(defaults.timeout),
            self.memory.unwrap_or(defaults.memory_mb),
        );
        Limits {
            work: self.work.or(defaults.work),
            timeout,
            memory_mb,
            ..defaults
        }
    }
}

/// A bare number means seconds.
pub fn duration(text: &str) -> Result<Duration, String> {
    let bare = text
        .parse()
        .ok()
        .and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    let parsed = bare.map_or_else(
        || humantime::parse_duration(text).map_err(|error| error.to_string()),
        Ok,
    )?;
    // Limits get multiplied and added to the clock, which must not overflow.
    Ok(parsed.min(Duration::from_secs(u32::MAX.into())))
}

/// What `fuzz` and `perf` share.
#[derive(clap::Args)]
pub struct Search {
    /// Stop after this long, such as 90s or 10m [default: run until Ctrl-C]
    #[arg(long, value_parser = duration)]
    pub time: Option<Duration>,
    /// Stop after this many tests
    #[arg(long, value_name = "N")]
    pub runs: Option<u64>,
    /// The random seed [default: a new one]
    #[arg(long, value_name = "N")]
    pub seed: Option<u64>,
    /// A list of accepted findings, which do not cause exit status 1
    #[arg(long, value_name = "FILE")]
    known: Option<PathBuf>,
}

impl Search {
    pub fn seed(&self) -> u64 {
        self.seed
            .unwrap_or_else(|| RandomState::new().hash_one(0) >> 32)
    }

    pub fn known(&self) -> Result<Known, Fault> {
        known(self.known.as_deref())
    }
}

/// One a core, unless the user says otherwise.
pub fn jobs(wanted: Option<NonZeroUsize>) -> usize {
    wanted
        .or(std::thread::available_parallelism().ok())
        .map_or(1, NonZeroUsize::get)
}

pub fn known(path: Option<&Path>) -> Result<Known, Fault> {
    path.map_or(Ok(Known::default()), Known::read)
        .map_err(usage)
}

pub fn gap(text: &str) -> Result<f64, String> {
    text.parse()
        .ok()
        .filter(|gap| *gap > 1.0)
        .ok_or("expected a number above 1".into())
}

pub fn tier(text: &str) -> Result<Tier, String> {
    serde_json::from_value(text.into())
        .map_err(|_| "the tiers are none, regular and experimental".into())
}

pub fn is_sat_logic(logic: Option<&str>) -> bool {
    logic.map(FamilyId::of_logic) == Some(FamilyId::Sat)
}

pub fn is_sat(path: &Path, text: &[u8]) -> bool {
    FamilyId::of_file(path, text) == FamilyId::Sat
}

/// Parses the user's file, and prints its warnings.
pub fn parse<F: Family>(path: &Path, text: &[u8]) -> Result<F::Program, Fault> {
    let (program, warnings) = parse_named::<F>(path, text).map_err(usage)?;
    warnings.iter().for_each(warn);
    Ok(program)
}
