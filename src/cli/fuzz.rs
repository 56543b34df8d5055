//! `squall fuzz`.

use super::options::{self, Bounds, Search};
use super::{Found, say, usage};
use crate::base::{Family, Limits, Tier};
use crate::campaign::{Campaign, Plan};
use crate::harnesses;
use crate::report::terminal::{self, Status};
use crate::runner::{Mode, process};
use crate::sat::Sat;
use crate::smt::Smt;
use crate::trial::Lineup;
use anyhow::anyhow;
use std::num::NonZeroUsize;
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Arguments {
    /// z3, cadical, z3:LIB, cvc5:LIB, ipasir:LIB, depqbf[:LIB] or cmd:COMMAND
    target: String,
    /// A seed file, a folder of them, or another campaign whose corpus is borrowed
    #[arg(long, value_name = "PATH")]
    seeds: Vec<PathBuf>,
    /// The campaign directory
    #[arg(long, value_name = "DIR", default_value = "squall-out")]
    out: PathBuf,
    #[command(flatten)]
    search: Search,
    /// Worker processes [default: one a core]
    #[arg(long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// Stay within an SMT-LIB logic, or SAT or QBF
    #[arg(long, value_name = "L")]
    logic: Option<String>,
    /// Fuzz solver options up to this tier: none, regular or experimental
    #[arg(long, value_name = "TIER", default_value = "regular", value_parser = options::tier)]
    options: Tier,
    /// Steer to a source file or folder, FILE:LINE[-LINE], or what a unified diff changes (- for standard input)
    #[arg(long, value_name = "PATH-or-DIFF", conflicts_with = "no_feedback")]
    focus: Vec<String>,
    /// Count edges, but let them steer nothing
    #[arg(long)]
    no_feedback: bool,
    /// Give each test a fresh process
    #[arg(long)]
    isolate: bool,
    /// Another solver whose answers are compared
    #[arg(long, value_name = "TARGET")]
    against: Vec<String>,
    #[command(flatten)]
    bounds: Bounds,
}

pub fn run(arguments: &Arguments) -> Found {
    let wants_sat = matches!(arguments.logic.as_deref(), Some("SAT" | "QBF"));
    let Arguments { target, against, .. } = arguments;
    let opened = harnesses::open(target).map_err(|reason| usage(anyhow!(reason)))?;
    if opened.unsure {
        // Probing a binary takes a while, and its inputs must be removed.
        process::stop_on_signals()?;
    }
    if wants_sat || opened.smt.is_none() {
        return fuzz(arguments, options::lineup::<Sat>(target, against)?);
    }
    match Lineup::<Smt>::probe(target) {
        Ok(solver) => fuzz(arguments, options::around(solver, against)?),
        Err(error) if !opened.unsure => Err(error.into()),
        Err(first) => match Lineup::<Sat>::probe(target) {
            Ok(solver) => fuzz(arguments, options::around(solver, against)?),
            Err(second) if second.to_string() == first.to_string() => Err(first.into()),
            Err(second) => Err(anyhow!("{first:#}\n{second:#}").into()),
        },
    }
}

fn fuzz<F: Family>(arguments: &Arguments, lineup: Lineup<F>) -> Found {
    let known = arguments.search.known()?;
    let plan = Plan {
        out: arguments.out.clone(),
        seeds: arguments.seeds.clone(),
        time: arguments.search.time,
        runs: arguments.search.runs,
        jobs: arguments.jobs.or(std::thread::available_parallelism().ok()).map_or(1, NonZeroUsize::get),
        seed: arguments.search.seed(),
        logic: arguments.logic.clone(),
        focus: arguments.focus.clone(),
        tier: arguments.options,
        feedback: !arguments.no_feedback,
        mode: if arguments.isolate { Mode::Isolated } else { Mode::InProcess },
        limits: arguments.bounds.over(Limits::CAMPAIGN),
    };
    let campaign = Campaign::prepare(plan, lineup).map_err(usage)?;
    for part in campaign.out_of_focus() {
        eprintln!("squall: warning: {part} touches no code of {}", arguments.target);
    }
    process::stop_on_signals()?;
    let mut status = Status::new();
    let summary = campaign.run(|stats, findings| status.show(stats, findings))?;
    status.clear();
    say(&terminal::summary(&summary, &known, &arguments.out));
    say(&format!("{} has all of this on one page.\n", super::report::write(&arguments.out)?.0.display()));
    // What did not repeat alone may be the machine's doing, so it is listed but fails no job.
    Ok(summary.met.iter().any(|finding| finding.reproducible_alone && !known.contains(finding)))
}
