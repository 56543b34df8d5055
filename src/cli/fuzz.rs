//! `squall fuzz`.

use super::options::{self, Bounds, Others, Search};
use super::{Found, say, usage};
use crate::base::{Family, Limits, TestKind, Tier};
use crate::campaign::{Campaign, Part, Plan};
use crate::harnesses;
use crate::report::live::Status;
use crate::report::{ci, terminal};
use crate::runner::{Mode, Solver, process};
use crate::sat::Sat;
use crate::trial::Solvers;
use anyhow::anyhow;
use std::num::NonZeroUsize;
use std::path::PathBuf;

/// A campaign that is to repeat waits this many times as long for a test, so that the clock seldom decides.
const REPEAT_PATIENCE: u32 = 5;

const EXAMPLES: &str = "\
Examples:
  squall fuzz z3 --seeds benchmarks/ --time 1h
  squall fuzz cadical --focus change.diff --time 5m --known known.txt
  squall fuzz cadical --seed 1 --runs 20000 --jobs 1
  squall fuzz 'cmd:cvc5 --incremental' --against z3 --out cvc5-out";

#[derive(clap::Parser)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// z3, cadical, z3:LIB, cvc5:LIB, ipasir:LIB, depqbf[:LIB] or cmd:COMMAND
    target: String,
    /// A seed file, a folder of them, or another campaign whose corpus is borrowed
    #[arg(long, value_name = "PATH")]
    seeds: Vec<PathBuf>,
    /// The campaign directory
    #[arg(long, value_name = "DIR", default_value = "squall-out")]
    pub out: PathBuf,
    #[command(flatten)]
    pub search: Search,
    /// Worker processes [default: one a core]
    #[arg(long, value_name = "N")]
    pub jobs: Option<NonZeroUsize>,
    /// Be number I, from 0, of N runs that share the directory
    #[arg(long, value_name = "I/N", value_parser = part)]
    pub part: Option<Part>,
    /// Stay within an SMT-LIB logic, or SAT or QBF
    #[arg(long, value_name = "L")]
    logic: Option<String>,
    /// Fuzz solver options up to this tier: none, regular or experimental
    #[arg(long, value_name = "TIER", default_value = "regular", value_parser = options::tier)]
    options: Tier,
    /// Test only what the solver's own binary runs from text, with default options
    #[arg(long, conflicts_with = "options")]
    plain: bool,
    /// Steer to a source file or folder, FILE:LINE[-LINE], or what a unified diff changes (- for standard input)
    #[arg(long, value_name = "PATH-or-DIFF", conflicts_with = "no_feedback")]
    pub focus: Vec<String>,
    /// Use only these generators and mutators, which `squall gen list` names
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    only: Vec<String>,
    /// Count edges, but let them steer nothing
    #[arg(long)]
    no_feedback: bool,
    /// Give each test a fresh process
    #[arg(long)]
    isolate: bool,
    #[command(flatten)]
    others: Others,
    #[command(flatten)]
    bounds: Bounds,
}

fn part(text: &str) -> Result<Part, String> {
    let parts = text.split_once('/').and_then(|(index, of)| {
        Some(Part {
            index: index.parse().ok()?,
            of: of.parse().ok()?,
        })
    });
    parts
        .filter(|part| part.index < part.of)
        .ok_or("expected I/N, with I below N".into())
}

pub fn run(arguments: &Arguments) -> Found {
    start(arguments, false)
}

/// Finds every fault in the arguments and makes the directory, but runs no test.
pub fn rehearse(arguments: &Arguments) -> Found {
    start(arguments, true)
}

fn start(arguments: &Arguments, rehearsal: bool) -> Found {
    let Arguments { target, others, .. } = arguments;
    let opened = harnesses::open(target).map_err(|reason| usage(anyhow!(reason)))?;
    if opened.unsure {
        // Probing a binary takes a while, and its inputs must be removed.
        process::stop_on_signals()?;
    }
    let sat = Solvers::<Sat>::harness_of(target, &opened).map_err(usage);
    let Some(smt) = opened
        .smt
        .filter(|_| !options::is_sat_logic(arguments.logic.as_deref()))
    else {
        return fuzz(
            arguments,
            rehearsal,
            options::around(Solver::probe(target, sat?)?, others)?,
        );
    };
    match Solver::probe(target, smt) {
        Ok(solver) => fuzz(arguments, rehearsal, options::around(solver, others)?),
        Err(error) if !opened.unsure => Err(error.into()),
        Err(first) => match Solver::probe(target, sat?) {
            Ok(solver) => fuzz(arguments, rehearsal, options::around(solver, others)?),
            Err(second) if second.to_string() == first.to_string() => Err(first.into()),
            Err(second) => Err(anyhow!("{first:#}\n{second:#}").into()),
        },
    }
}

fn fuzz<F: Family>(arguments: &Arguments, rehearsal: bool, solvers: Solvers<F>) -> Found {
    let known = arguments.search.known()?;
    let mut plan = Plan {
        out: arguments.out.clone(),
        seeds: arguments.seeds.clone(),
        time: arguments.search.time,
        runs: arguments.search.runs,
        jobs: options::jobs(arguments.jobs),
        part: arguments.part.unwrap_or(Part::WHOLE),
        seed: arguments.search.seed(),
        seeded: arguments.search.seed.is_some(),
        logic: arguments.logic.clone(),
        focus: arguments.focus.clone(),
        only: arguments.only.clone(),
        tier: if arguments.plain {
            Tier::None
        } else {
            arguments.options
        },
        kind: if arguments.plain {
            TestKind::Plain
        } else {
            TestKind::Inspection
        },
        feedback: !arguments.no_feedback,
        mode: if arguments.isolate {
            Mode::Isolated
        } else {
            Mode::InProcess
        },
        limits: Limits::CAMPAIGN,
        // A limit that the user gives holds for every test.
        ceiling: arguments.bounds.over(Limits {
            work: Some(u32::MAX),
            ..Limits::PATIENT
        }),
    };
    let repeats = plan.repeats();
    plan.limits.timeout *= if repeats { REPEAT_PATIENCE } else { 1 };
    plan.limits = arguments.bounds.over(plan.limits);
    let solver = solvers.target.clone();
    let campaign = Campaign::prepare(plan, solvers).map_err(usage)?;
    campaign
        .warnings
        .iter()
        .for_each(|warning| eprintln!("squall: warning: {warning}"));
    if rehearsal {
        return Ok(false);
    }
    process::stop_on_signals()?;
    let (out, mut status) = (&arguments.out, Status::new());
    // A job that fails from here on must not show an earlier run's result.
    ci::clear(out);
    let summary = campaign.run(|stats, findings| status.show(stats, findings))?;
    status.clear();
    say(&terminal::summary(&summary, &known, out));
    if repeats && summary.stats.counts.timeouts > 0 {
        say(
            "The clock stopped some tests, so another run with this seed may differ; --timeout gives them longer.\n",
        );
    }
    let new = ci::write(out, &summary.stats, &summary.met, &known)?;
    let page = super::report::write_closing(out, &summary.stats, &solver)?;
    say(&format!(
        "{} has all of this on one page.\n",
        page.display()
    ));
    Ok(new)
}
