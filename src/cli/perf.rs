//! Implements `squall perf`.

use super::options::{self, CampaignArguments, LimitArguments};
use super::{CommandResult, log, say, usage, warn};
use crate::perf::{self, PerfCampaign, Plan, Strategy};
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

/// A status line is printed once for this many saves of the record.
const SAVES_PER_STATUS_LINE: u32 = 5;

const EXAMPLES: &str = "\
Examples:
  squall perf cmd:./mine --against cmd:z3 --logic QF_FP --time 1h";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// The SMT solver whose slow inputs are wanted, such as z3:LIB, or z3,OPTION=VALUE
    target: String,
    /// A reference solver
    #[arg(long, value_name = "TARGET", required = true)]
    against: Vec<String>,
    /// The directory of the search
    #[arg(long, value_name = "DIR", default_value = "squall-perf")]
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
    /// An SMT-LIB logic, such as QF_SLIA for strings
    #[arg(long, value_name = "L", default_value = "QF_FP")]
    logic: String,
    /// Free variables of each sort
    #[arg(long, value_name = "N", default_value_t = 5, value_parser = value_parser!(u32).range(1..=1000))]
    variables: u32,
    /// Assertions in an input
    #[arg(long, value_name = "N", default_value_t = 2, value_parser = value_parser!(u32).range(1..=50))]
    assertions: u32,
    /// Levels of operators in an assertion
    #[arg(long, value_name = "N", default_value_t = 2, value_parser = value_parser!(u32).range(1..=6))]
    depth: u32,
    /// The size of floats and bit-vectors
    #[arg(long, value_name = "N", default_value_t = 32, value_parser = value_parser!(u32).range(4..=128))]
    bits: u32,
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
    fn plan(&self) -> Plan {
        Plan {
            out: self.out.clone(),
            time: self.search.time,
            runs: self.search.runs,
            jobs: self.jobs.map(NonZeroUsize::get),
            seed: self.search.seed(),
            strategy: self.strategy,
            shape: Shape {
                logic: self.logic.clone(),
                variables: self.variables,
                assertions: self.assertions,
                depth: self.depth,
                bits: self.bits,
                operators: self.operators.clone(),
                weights: self.weight.iter().cloned().collect(),
            },
            gap: self.gap,
            limits: self.bounds.over(perf::LIMITS),
        }
    }
}

pub fn run(arguments: &Arguments) -> CommandResult {
    let Arguments {
        target,
        against,
        out,
        logic,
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
    if Logic::named(logic).is_some_and(|logic| !logic.decidable()) {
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
    let met = triage::met(&before, &findings);
    if met.is_empty() && campaign.scored() == scored {
        let advice = "lower --assertions, --depth or --bits, or raise --timeout or --time";
        return Err(anyhow::anyhow!("no input was scored: {advice}").into());
    }
    Ok(met.iter().any(|finding| known.excuse(finding).is_none()))
}
