//! The arguments that several commands share, and how they become solvers, limits and programs.

use super::user_file::{ChosenRoutes, UserFile};
use super::{CommandError, usage, warn};
use crate::base::{Family, Limits, parse_named};
use crate::harnesses::OptionTable;
use crate::runner::Solver;
use crate::smt::Smt;
use crate::triage::{self, Baseline, KnownFindings};
use crate::trial::{SolverFamily, Solvers};
use anyhow::anyhow;
use std::collections::HashMap;
use std::hash::{BuildHasher, RandomState};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::time::Duration;

/// The solvers of a command that takes its target as a flag.
#[derive(clap::Args, Clone)]
pub struct SolverArguments {
    /// The solver to test [default: z3 for SMT-LIB, cadical for SAT, depqbf or else z3 for QBF]
    #[arg(long)]
    pub target: Option<String>,
    /// The options of a cmd: target, one a line, as `kissat --range` prints them [default: those of the campaign]
    #[arg(long, value_name = "FILE")]
    option_table: Option<PathBuf>,
    #[command(flatten)]
    pub others: ReferenceArguments,
}

/// The solvers that help to judge the target.
#[derive(clap::Args, Clone, Default)]
pub struct ReferenceArguments {
    /// Another solver whose answers are compared
    #[arg(long, value_name = "TARGET")]
    pub against: Vec<String>,
    /// The solver that settles what Squall cannot prove itself [default: the built-in z3, or cadical for SAT]
    #[arg(long, value_name = "TARGET")]
    pub reference: Option<String>,
}

impl ReferenceArguments {
    /// These arguments as another Squall is given them.
    pub fn flags(&self) -> Vec<String> {
        triage::helper_flags(&self.against, self.reference.as_ref())
    }
}

impl SolverArguments {
    /// Opens `target` for the file or campaign directory `path`, whose option table it gets if the user names none.
    pub fn open<F: SolverFamily>(
        &self,
        target: &str,
        path: &Path,
    ) -> Result<Solvers<F>, CommandError> {
        with_references(
            open_target(target, self.option_table.as_deref(), path)?,
            &self.others,
        )
    }

    /// Opens the baseline `name` for the file or campaign directory `path`.
    pub fn baseline<F: SolverFamily>(
        &self,
        name: Option<&str>,
        solvers: &Solvers<F>,
        path: &Path,
    ) -> Result<Option<Baseline<F>>, CommandError> {
        open_baseline(name, solvers, self.option_table.as_deref(), path)
    }
}

/// Opens a target with the given option table, or else with that of the campaign directory that holds `path`.
pub fn open_target<F: SolverFamily>(
    name: &str,
    table: Option<&Path>,
    path: &Path,
) -> Result<Solver<F>, CommandError> {
    let table = OptionTable::find(table, name, path).map_err(|reason| usage(anyhow!(reason)))?;
    let harness = Solvers::<F>::harness_with_table(name, table.as_ref()).map_err(usage)?;
    Ok(Solver::probe(name, harness)?)
}

/// Opens the solvers for a user's files. Each target is probed only once.
pub struct Opener<'a, F: Family> {
    arguments: &'a SolverArguments,
    opened: HashMap<String, Solvers<F>>,
}

impl<'a, F: SolverFamily> Opener<'a, F> {
    pub fn new(arguments: &'a SolverArguments) -> Opener<'a, F> {
        Opener {
            arguments,
            opened: HashMap::new(),
        }
    }

    /// The program of the file `path` as the target's API is to run it, and the solvers.
    pub fn open(
        &mut self,
        path: &Path,
        program: &F::Program,
    ) -> Result<(F::Program, Solvers<F>), CommandError> {
        self.open_for(path, |solvers| {
            let program = fit_to_solver(path, program, solvers);
            let (path, target) = (path.display(), &solvers.target.name);
            F::validate(&program, &solvers.target.profile)
                .map_err(|reason| usage(anyhow!("{path}: {target} cannot run it: {reason}")))?;
            Ok(program)
        })
    }

    /// The routes by which the target is to run a file, and the solvers.
    pub fn open_file(
        &mut self,
        file: &UserFile<F>,
    ) -> Result<(ChosenRoutes<F::Program>, Solvers<F>), CommandError> {
        let (chosen, solvers) = self.open_for(file.path, |solvers| file.routes(&solvers.target))?;
        chosen.print_warnings();
        Ok((chosen, solvers))
    }

    /// Without `--target`, the target is the first of the defaults for which `prepare` succeeds.
    fn open_for<T>(
        &mut self,
        path: &Path,
        prepare: impl Fn(&Solvers<F>) -> Result<T, CommandError>,
    ) -> Result<(T, Solvers<F>), CommandError> {
        let arguments = self.arguments;
        let mut open = |target: &str| {
            if !self.opened.contains_key(target) {
                let solvers = arguments.open::<F>(target, path)?;
                self.opened.insert(target.into(), solvers);
            }
            let solvers = self.opened[target].clone();
            Ok((prepare(&solvers)?, solvers))
        };
        match &arguments.target {
            Some(target) => open(target),
            // CaDiCaL takes no QBF, and Z3 answers none that alternates deeply, so DepQBF does if it is installed.
            None => open(F::BUILT_IN).or_else(|fault| {
                open("depqbf")
                    .or_else(|_| open(Smt::BUILT_IN))
                    .map_err(|_: CommandError| fault)
            }),
        }
    }
}

/// The program of the file `path` without what must not reach the target. Warns of all that it leaves out.
pub fn fit_to_solver<F: Family>(
    path: &Path,
    program: &F::Program,
    solvers: &Solvers<F>,
) -> F::Program {
    let mut program = program.clone();
    for warning in F::fit_to_solver(&mut program, &solvers.target.profile) {
        warn(format_args!("{}: {warning}", path.display()));
    }
    program
}

/// Opens the target and the solvers that help to judge it.
pub fn solvers<F: SolverFamily>(
    target: &str,
    others: &ReferenceArguments,
) -> Result<Solvers<F>, CommandError> {
    with_references(solver(target)?, others)
}

/// Adds the voters and the reference to a target that is open already.
pub fn with_references<F: SolverFamily>(
    target: Solver<F>,
    others: &ReferenceArguments,
) -> Result<Solvers<F>, CommandError> {
    let against = others.against.iter().map(|name| solver(name));
    let against = against.collect::<Result<_, _>>()?;
    let reference = others.reference.as_deref().map(solver).transpose()?;
    Ok(Solvers::with_reference(target, reference, against)?)
}

/// A word that names no solver of this family is bad usage; a solver that does not start could not be tested.
pub fn solver<F: SolverFamily>(name: &str) -> Result<Solver<F>, CommandError> {
    let harness = Solvers::<F>::harness(name).map_err(usage)?;
    Ok(Solver::probe(name, harness)?)
}

/// Opens what `--baseline` names, for comparison with the target of `solvers`. A binary gets the target's option table.
pub fn open_baseline<F: SolverFamily>(
    name: Option<&str>,
    solvers: &Solvers<F>,
    table: Option<&Path>,
    path: &Path,
) -> Result<Option<Baseline<F>>, CommandError> {
    let open = |name: &str| match name.strip_prefix("squall:") {
        Some(binary) => Baseline::other_squall(Path::new(binary), solvers).map_err(usage),
        None => {
            let table = table.filter(|_| name.starts_with("cmd"));
            Ok(Baseline::solver(open_target(name, table, path)?, solvers))
        }
    };
    name.map(open).transpose()
}

/// The limits on one test, as far as the user gives them. `help.rs` words their help for each command.
#[derive(clap::Args)]
pub struct LimitArguments {
    /// Wall clock for one test, such as 500ms or 2s
    #[arg(long, value_parser = duration)]
    timeout: Option<Duration>,
    /// Memory for one test
    #[arg(long, value_name = "MiB")]
    memory: Option<u64>,
    /// Work for one check, in multiples of a campaign's default
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    work: Option<u32>,
}

impl LimitArguments {
    pub fn given(&self) -> bool {
        self.timeout.is_some() || self.memory.is_some() || self.work.is_some()
    }

    /// These arguments as another Squall is given them.
    pub fn flags(&self) -> Vec<String> {
        let timeout = self
            .timeout
            .map(|time| format!("--timeout={}", time.as_secs_f64()));
        let memory = self.memory.map(|size| format!("--memory={size}"));
        let work = self.work.map(|work| format!("--work={work}"));
        [timeout, memory, work].into_iter().flatten().collect()
    }

    /// The user's limits, with `defaults` for those that were not given.
    pub fn over(&self, defaults: Limits) -> Limits {
        Limits {
            work: self.work.or(defaults.work),
            timeout: self.timeout.unwrap_or(defaults.timeout),
            memory_mb: self.memory.unwrap_or(defaults.memory_mb),
            ..defaults
        }
    }
}

/// Reads a duration such as `90s` or `10m`. A bare number means seconds.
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

/// The arguments that `fuzz` and `perf` share.
#[derive(clap::Args)]
pub struct CampaignArguments {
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

impl CampaignArguments {
    pub fn seed(&self) -> u64 {
        self.seed
            .unwrap_or_else(|| RandomState::new().hash_one(0) >> 32)
    }

    pub fn known(&self) -> Result<KnownFindings, CommandError> {
        known(self.known.as_deref())
    }
}

/// The number of jobs: one for each core, unless the user says otherwise.
pub fn jobs(wanted: Option<NonZeroUsize>) -> usize {
    wanted
        .or(std::thread::available_parallelism().ok())
        .map_or(1, NonZeroUsize::get)
}

pub fn known(path: Option<&Path>) -> Result<KnownFindings, CommandError> {
    path.map_or(Ok(KnownFindings::default()), KnownFindings::read)
        .map_err(usage)
}

pub fn gap(text: &str) -> Result<f64, String> {
    text.parse()
        .ok()
        .filter(|gap| *gap > 1.0)
        .ok_or("expected a number above 1".into())
}

/// Parses the user's file, and prints its warnings.
pub fn parse<F: Family>(path: &Path, text: &[u8]) -> Result<F::Program, CommandError> {
    let (program, warnings) = parse_named::<F>(path, text).map_err(usage)?;
    warnings.iter().for_each(warn);
    Ok(program)
}
