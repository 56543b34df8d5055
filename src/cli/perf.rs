//! Implements `squall perf`.

use super::options::{self, CampaignArguments, LimitArguments};
use super::{CommandResult, log, say, usage, warn};
use crate::base::Limits;
use crate::perf::{self, PerfCampaign, Plan, Strategy, Unit};
use crate::process;
use crate::report::{self, html};
use crate::smt::Smt;
use crate::smt::generate::trees::Shape;
use crate::smt::logic::Logic;
use crate::triage;
use crate::trial::Solvers;
use clap::value_parser;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

/// A status line is printed once for this many saves of the record.
const SAVES_PER_STATUS_LINE: u32 = 5;
/// How many of the seeds that are left out are named.
const MAX_NAMED_SEEDS: usize = 5;

const EXAMPLES: &str = "\
Examples:
  squall perf cmd:./mine --against cmd:z3 --logic QF_FP --time 1h
  squall perf z3:new/libz3.so --against z3:old/libz3.so --seeds benchmarks/ --timeout 10s";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// The SMT solver whose slow inputs are wanted, such as z3:LIB, or z3,OPTION=VALUE
    target: String,
    /// A reference solver
    #[arg(long, value_name = "TARGET", required = true)]
    against: Vec<String>,
    /// The directory of the search
    #[arg(short, long, value_name = "DIR", default_value = "squall-perf")]
    out: PathBuf,
    #[command(flatten)]
    search: CampaignArguments,
    /// Workers, each on a core of its own [default: one a core]
    #[arg(long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// How inputs are chosen
    #[arg(long, value_enum, default_value_t = Strategy::Bandit)]
    strategy: Strategy,
    /// How many times as slow the target must be for a finding; with inf, none is
    #[arg(long, value_name = "N", default_value_t = 10.0, value_parser = options::gap)]
    gap: f64,
    /// What the search scores by; findings are confirmed by the clock [default: work, if every solver counts it]
    #[arg(long, value_enum)]
    unit: Option<Unit>,
    /// An SMT-LIB logic, such as QF_SLIA for strings [default: QF_FP, or ALL with --seeds]
    #[arg(long, value_name = "L")]
    logic: Option<String>,
    /// Your own files or folders, which are tested and mutated in place of generated inputs
    #[arg(long, value_name = "PATH", conflicts_with_all = ["sizes", "variables", "assertions", "depth", "bits"])]
    seeds: Vec<PathBuf>,
    /// The defaults of --assertions, --depth, --bits and --timeout
    #[arg(long, value_enum, default_value_t = Sizes::Small)]
    sizes: Sizes,
    /// Free variables of each sort
    #[arg(long, value_name = "N", default_value_t = 5, value_parser = value_parser!(u32).range(1..=1000))]
    variables: u32,
    /// Assertions in an input [default: by --sizes]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=50))]
    assertions: Option<u32>,
    /// Levels of operators in an assertion [default: by --sizes]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=6))]
    depth: Option<u32>,
    /// The size of floats and bit-vectors [default: by --sizes]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(4..=128))]
    bits: Option<u32>,
    /// Use only these operators and rounding modes, such as fp.lt,fp.div,RNE
    #[arg(
        long,
        value_name = "NAMES",
        value_delimiter = ',',
        allow_hyphen_values = true
    )]
    operators: Vec<String>,
    /// Draw a construct this many times as often as the others, such as fp.sqrt=3
    #[arg(long, value_name = "NAME=N", value_parser = weight, allow_hyphen_values = true)]
    weight: Vec<(String, f64)>,
    #[command(flatten)]
    bounds: LimitArguments,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Sizes {
    /// 2 assertions of depth 2, 32 bits, and 1s
    Small,
    /// The paper's: 5 assertions of depth 3, 64 bits, and 2500s
    #[value(name = "banditfuzz")]
    BanditFuzz,
}

fn weight(text: &str) -> Result<(String, f64), String> {
    let parsed = text
        .rsplit_once('=')
        .and_then(|(name, number)| Some((name.into(), number.parse().ok()?)));
    parsed
        .filter(|(_, weight)| (0.0..=1e6).contains(weight))
        .ok_or("expected NAME=N, with N from 0 to a million".into())
}

pub fn warn_if_unfair(solvers: &Solvers<Smt>) {
    if let Some(text) = perf::unfairness(solvers) {
        log(console::style(text).for_stderr().red().bold());
    }
}

impl Arguments {
    fn logic(&self) -> &str {
        let default = if self.seeds.is_empty() {
            "QF_FP"
        } else {
            "ALL"
        };
        self.logic.as_deref().unwrap_or(default)
    }

    fn plan(&self) -> Plan {
        let (assertions, depth, bits, timeout) = match self.sizes {
            Sizes::Small => (2, 2, 32, perf::LIMITS.timeout),
            Sizes::BanditFuzz => (5, 3, 64, Duration::from_secs(2500)),
        };
        Plan {
            out: self.out.clone(),
            time: self.search.time,
            runs: self.search.runs,
            jobs: self.jobs.map(NonZeroUsize::get),
            seed: self.search.seed(),
            strategy: self.strategy,
            shape: Shape {
                logic: self.logic().into(),
                variables: self.variables,
                assertions: self.assertions.unwrap_or(assertions),
                depth: self.depth.unwrap_or(depth),
                bits: self.bits.unwrap_or(bits),
                operators: self.operators.clone(),
                weights: self.weight.iter().cloned().collect(),
            },
            gap: self.gap,
            seeds: self.seeds.clone(),
            unit: self.unit,
            limits: self.bounds.over(Limits {
                timeout,
                ..perf::LIMITS
            }),
        }
    }
}

pub fn run(arguments: &Arguments) -> CommandResult {
    let Arguments {
        target,
        against,
        out,
        ..
    } = arguments;
    let known = arguments.search.known()?;
    let plan = arguments.plan();
    let seed = plan.seed;
    let solvers = options::solvers::<Smt>(
        target,
        &options::ReferenceArguments {
            against: against.clone(),
            reference: None,
        },
    )?;
    let campaign = PerfCampaign::prepare(plan, solvers.clone()).map_err(usage)?;
    warn_if_unfair(&solvers);
    let skipped = campaign.skipped_seeds();
    skipped.iter().take(MAX_NAMED_SEEDS).for_each(warn);
    if !skipped.is_empty() {
        warn(format!("{} seed(s) are left out", skipped.len()));
    }
    let logic = arguments.logic();
    if arguments.seeds.is_empty() && Logic::named(logic).is_some_and(|logic| !logic.decidable()) {
        warn(format!(
            "no solver is expected to decide all of {logic}, so a slow input may be no bug"
        ));
    }
    process::stop_on_signals()?;
    let before = triage::list(out)?;
    let scored = campaign.scored();
    let mut saves = 0;
    let record = campaign.run(|record| {
        saves = (saves + 1) % SAVES_PER_STATUS_LINE;
        if saves == 1 {
            log(report::perf::line(record).trim_end());
        }
    })?;
    let findings = triage::list(out)?;
    say(&(report::perf::summary(&record)
        + &report::summary::findings(&findings, &known, out, report::summary::Length::Whole)));
    say(&format!(
        "The seed was {seed}. {} has all of this on one page.\n",
        html::perf::write(out, &record)?.display()
    ));
    warn_if_unfair(&solvers);
    if let count @ 1.. = campaign.unscored_seeds() {
        warn(format!(
            "{count} seed(s) have no score: the run ended first, a solver gave up or failed, or a reference needs a higher --timeout"
        ));
    }
    let met = triage::met(&before, &findings);
    if met.is_empty() && campaign.scored() == scored {
        let advice = "lower --assertions, --depth or --bits, or raise --timeout or --time";
        return Err(anyhow::anyhow!("no input was scored: {advice}").into());
    }
    Ok(met.iter().any(|finding| known.excuse(finding).is_none()))
}
