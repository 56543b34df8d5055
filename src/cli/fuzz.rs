//! `squall fuzz` runs a campaign, or resumes one.

use super::options::{self, CampaignArguments, LimitArguments, ReferenceArguments};
use super::{CommandError, CommandResult, FamilyId, log, say, usage, warn, with_family};
use crate::base::{Limits, TestKind, Tier};
use crate::campaign::{Campaign, Plan, Shard};
use crate::harnesses::{self, Opened, OptionTable};
use crate::process;
use crate::report::live::Status;
use crate::report::{ci, terminal};
use crate::runner::{Mode, Solver};
use crate::triage::KnownFindings;
use crate::trial::{SolverFamily, Solvers};
use anyhow::anyhow;
use std::num::NonZeroUsize;
use std::path::PathBuf;

/// A deterministic campaign waits this many times as long for a test, so that the clock seldom decides.
const DETERMINISTIC_TIMEOUT_FACTOR: u32 = 5;

const EXAMPLES: &str = "\
Examples:
  squall fuzz z3 --seeds benchmarks/ --time 1h
  squall fuzz cadical --focus change.diff --time 5m --known known.txt
  squall fuzz z3:new/libz3.so --baseline z3:old/libz3.so --time 5m --fail-fast
  squall fuzz cadical --seed 1 --runs 20000 --jobs 1
  squall fuzz 'cmd:cvc5 --incremental' --against z3 --out cvc5-out";

#[derive(clap::Parser)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    #[arg(help = harnesses::targets_help())]
    target: String,
    /// A seed file, a folder of them, or another campaign whose corpus is borrowed
    #[arg(long, value_name = "PATH")]
    seeds: Vec<PathBuf>,
    /// The campaign directory
    #[arg(short, long, value_name = "DIR", default_value = "squall-out")]
    pub out: PathBuf,
    #[command(flatten)]
    pub search: CampaignArguments,
    /// Worker processes [default: one a core]
    #[arg(long, value_name = "N")]
    pub jobs: Option<NonZeroUsize>,
    /// Be number I, from 0, of N runs that share the directory
    #[arg(long, value_name = "I/N", value_parser = parse_part)]
    pub part: Option<Shard>,
    /// Stay within an SMT-LIB logic, or SAT or QBF
    #[arg(long, value_name = "L")]
    logic: Option<String>,
    /// Fuzz solver options up to this tier
    #[arg(long, value_name = "TIER", default_value = "regular")]
    options: Tier,
    /// Test only what the solver's own binary runs from text, with default options
    #[arg(long, conflicts_with = "options")]
    plain: bool,
    /// Draw these options for a cmd: target: one a line, as `kissat --range` prints them
    #[arg(long, value_name = "FILE", conflicts_with = "plain")]
    option_table: Option<PathBuf>,
    /// An older solver, or squall:PATH; a failure that it shows too is old, and does not fail the run
    #[arg(long, value_name = "TARGET")]
    baseline: Option<String>,
    /// Stop once the first new finding is reduced and has its reproducer
    #[arg(long)]
    fail_fast: bool,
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
    others: ReferenceArguments,
    #[command(flatten)]
    bounds: LimitArguments,
}

fn parse_part(text: &str) -> Result<Shard, String> {
    let part = text.split_once('/').and_then(|(index, of)| {
        Some(Shard {
            index: index.parse().ok()?,
            of: of.parse().ok()?,
        })
    });
    part.filter(|part| part.index < part.of)
        .ok_or("expected I/N, with I below N".into())
}

impl Arguments {
    fn plan(&self, known: &KnownFindings) -> Plan {
        let mut plan = Plan {
            out: self.out.clone(),
            seed_paths: self.seeds.clone(),
            time: self.search.time,
            runs: self.search.runs,
            jobs: options::jobs(self.jobs),
            shard: self.part.unwrap_or(Shard::WHOLE),
            random_seed: self.search.seed(),
            random_seed_given: self.search.seed.is_some(),
            logic: self.logic.clone(),
            focus: self.focus.clone(),
            only: self.only.clone(),
            tier: if self.plain { Tier::None } else { self.options },
            kind: if self.plain {
                TestKind::Plain
            } else {
                TestKind::Inspection
            },
            feedback: !self.no_feedback,
            mode: if self.isolate {
                Mode::Isolated
            } else {
                Mode::InProcess
            },
            limits: Limits::CAMPAIGN,
            // A limit that the user gives holds for every test.
            max_limits: self.bounds.over(Limits {
                work: Some(u32::MAX),
                ..Limits::PATIENT
            }),
            known: known.clone(),
            fail_fast: self.fail_fast,
        };
        if plan.is_deterministic() {
            plan.limits.timeout *= DETERMINISTIC_TIMEOUT_FACTOR;
        }
        plan.limits = self.bounds.over(plan.limits);
        plan
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Goal {
    Fuzz,
    OnlyPrepare,
}

pub fn run(arguments: &Arguments) -> CommandResult {
    start(arguments, Goal::Fuzz)
}

/// Finds every mistake in the arguments and makes the directory, but runs no test.
pub fn prepare(arguments: &Arguments) -> Result<(), CommandError> {
    start(arguments, Goal::OnlyPrepare).map(drop)
}

/// Goes on with the first family that the target answers in.
fn start(arguments: &Arguments, goal: Goal) -> CommandResult {
    let target = &arguments.target;
    let bad_usage = |reason: String| usage(anyhow!(reason));
    let table = OptionTable::find(arguments.option_table.as_deref(), target, &arguments.out)
        .map_err(bad_usage)?;
    let opened = harnesses::open(target, table.as_ref()).map_err(bad_usage)?;
    if opened.unsure {
        // Probing a binary takes a while, and its inputs must be removed after Ctrl-C too.
        process::stop_on_signals()?;
    }
    let mut reasons = Vec::new();
    for family in families_to_try(&opened, arguments.logic.as_deref()) {
        with_family!(family, F => {
            let harness = Solvers::<F>::harness_of(target, &opened).map_err(usage)?;
            match Solver::probe(target, harness) {
                Ok(solver) => return fuzz(arguments, goal, solver, table.as_ref()),
                Err(error) => reasons.push(format!("{error:#}")),
            }
        });
    }
    reasons.dedup();
    Err(anyhow!(reasons.join("\n")).into())
}

/// The families that the target may take, starting with that of the logic. Only a binary leaves a choice.
fn families_to_try(opened: &Opened, logic: Option<&str>) -> Vec<FamilyId> {
    let mut families = FamilyId::ALL.to_vec();
    families.retain(|&family| with_family!(family, F => F::harness(opened).is_some()));
    families.sort_by_key(|&family| Some(family) != logic.map(FamilyId::of_logic));
    if !opened.unsure {
        families.truncate(1);
    }
    families
}

fn fuzz<F: SolverFamily>(
    arguments: &Arguments,
    goal: Goal,
    solver: Solver<F>,
    table: Option<&OptionTable>,
) -> CommandResult {
    let out = &arguments.out;
    let solvers = options::with_references(solver.clone(), &arguments.others)?;
    for other in &solvers.independent {
        let (name, version) = (&other.profile.solver, &other.profile.version);
        log(format_args!(
            "squall: note: {name} {version} gives second opinions."
        ));
    }
    let baseline = options::open_baseline(
        arguments.baseline.as_deref(),
        &solvers,
        arguments.option_table.as_deref(),
        out,
    )?;
    let known = arguments.search.known()?;
    let plan = arguments.plan(&known);
    let deterministic = plan.is_deterministic();
    let campaign = Campaign::prepare(plan, solvers, baseline).map_err(usage)?;
    if let Some(table) = table {
        table.store(out)?;
    }
    for note in &solver.profile.notes {
        log(format_args!("squall: note: {note}"));
    }
    campaign.warnings.iter().for_each(warn);
    if goal == Goal::OnlyPrepare {
        return Ok(false);
    }

    process::stop_on_signals()?;
    // A job that fails from here on must not show an earlier run's result.
    ci::clear(out);
    let mut status = Status::new(&crate::triage::list(out)?);
    let summary = campaign.run(|stats, findings| status.show(stats, findings))?;
    status.announce(&summary.findings);
    status.clear();

    say(&terminal::summary(&summary, &known, out));
    if deterministic && summary.stats.counts.timeouts > 0 {
        say(
            "The clock stopped some tests, so another run with this seed may differ; --timeout gives them longer.\n",
        );
    }
    let any_new = summary
        .met
        .iter()
        .any(|finding| known.excuse(finding).is_none());
    let inconclusive = summary.inconclusive.filter(|_| !any_new);
    // CI would show the files of an inconclusive run as a pass.
    if inconclusive.is_none() {
        ci::write(out, &summary.stats, &summary.met, &known)?;
    }
    let page = super::report::write_closing(out, &summary.stats, &solver)?;
    say(&format!(
        "\n{} has all of this on one page.\n",
        page.display()
    ));
    if !arguments.focus.is_empty() {
        say(&terminal::focus_total(&summary.stats.focus));
    }
    say(&crate::report::summary::verdict(
        &summary.met,
        &known,
        out,
        inconclusive.is_none(),
    ));
    match inconclusive {
        Some(reason) => Err(anyhow!(reason).into()),
        None => Ok(any_new),
    }
}
