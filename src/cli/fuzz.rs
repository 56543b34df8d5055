//! `squall fuzz`.

use super::options::{self, Bounds};
use super::{Found, say, usage};
use crate::base::{Limits, Tier};
use crate::campaign::{Campaign, Plan};
use crate::report::terminal::{self, Status};
use crate::runner::{Mode, process};
use crate::sat::Sat;
use crate::smt::Smt;
use crate::triage::Known;
use crate::trial::{Lineup, Speaker};
use std::hash::{BuildHasher, RandomState};
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

#[derive(clap::Args)]
pub struct Arguments {
    /// z3, cadical, z3:LIB, ipasir:LIB or depqbf[:LIB]
    target: String,
    /// A seed file, or a folder of them
    #[arg(long, value_name = "PATH")]
    seeds: Vec<PathBuf>,
    /// The campaign directory
    #[arg(long, value_name = "DIR", default_value = "squall-out")]
    out: PathBuf,
    /// Stop after this long, such as 90s or 10m [default: run until Ctrl-C]
    #[arg(long, value_parser = options::duration)]
    time: Option<Duration>,
    /// Stop after this many tests
    #[arg(long, value_name = "N")]
    runs: Option<u64>,
    /// Worker processes [default: one a core]
    #[arg(long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// The random seed [default: a new one]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Stay within an SMT-LIB logic, or SAT or QBF
    #[arg(long, value_name = "L")]
    logic: Option<String>,
    /// Fuzz solver options up to this tier: none, regular or experimental
    #[arg(long, value_name = "TIER", default_value = "regular", value_parser = options::tier)]
    options: Tier,
    /// Count edges, but let them steer nothing
    #[arg(long)]
    no_feedback: bool,
    /// Give each test a fresh process
    #[arg(long)]
    isolate: bool,
    /// A list of accepted findings, which do not cause exit status 1
    #[arg(long, value_name = "FILE")]
    known: Option<PathBuf>,
    /// Another solver whose answers are compared
    #[arg(long, value_name = "TARGET")]
    against: Vec<String>,
    #[command(flatten)]
    bounds: Bounds,
}

pub fn run(arguments: &Arguments) -> Found {
    let wants_sat = matches!(arguments.logic.as_deref(), Some("SAT" | "QBF"));
    if wants_sat || Lineup::<Smt>::harness(&arguments.target).is_err() {
        fuzz::<Sat>(arguments)
    } else {
        fuzz::<Smt>(arguments)
    }
}

fn fuzz<F: Speaker>(arguments: &Arguments) -> Found {
    let known = arguments.known.as_deref().map_or(Ok(Known::default()), Known::read).map_err(usage)?;
    let plan = Plan {
        out: arguments.out.clone(),
        seeds: arguments.seeds.clone(),
        time: arguments.time,
        runs: arguments.runs,
        jobs: arguments.jobs.or(std::thread::available_parallelism().ok()).map_or(1, NonZeroUsize::get),
        seed: arguments.seed.unwrap_or_else(|| RandomState::new().hash_one(0) >> 32),
        logic: arguments.logic.clone(),
        tier: arguments.options,
        feedback: !arguments.no_feedback,
        mode: if arguments.isolate { Mode::Isolated } else { Mode::InProcess },
        limits: arguments.bounds.over(Limits::CAMPAIGN),
    };
    let campaign =
        Campaign::prepare(plan, options::lineup::<F>(&arguments.target, &arguments.against)?).map_err(usage)?;
    process::stop_on_signals()?;
    let mut status = Status::new();
    let summary = campaign.run(|stats, findings| status.show(stats, findings))?;
    status.clear();
    say(&terminal::summary(&summary, &known, &arguments.out));
    say(&format!("{} has all of this on one page.\n", super::report::write(&arguments.out)?.0.display()));
    // What did not repeat alone may be the machine's doing, so it is listed but fails no job.
    Ok(summary.met.iter().any(|finding| finding.reproducible_alone && !known.contains(finding)))
}
