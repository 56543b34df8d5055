//! Runs one input on the target and on its references, and compares what it costs them.

use super::scale::{Scale, Unit};
use crate::base::{Answer, Cause, Check, Evidence, Failure, Family, OptionRole, Profile};
use crate::process;
use crate::runner::{End, Mode, Solver};
use crate::smt::{Call, Program, Reply, Smt};
use crate::trial::{Solvers, Trial};
use anyhow::Result;
use std::sync::Arc;
use std::time::Duration;

/// A slowdown must hold with each of this many solver seeds.
const SEEDS: u32 = 3;
/// The target's index among the solvers. The references follow it.
const TARGET: usize = 0;
/// A solver that stops at a limit having used less than this share of its allowance met some other limit: memory, one
/// of its own, or the timeout that backs up a work limit.
const MIN_SHARE_AT_LIMIT: f64 = 0.9;
/// To see whether a slow target agrees with its references, it gets this many times the cost that makes it slow.
const PATIENCE_FACTOR: f64 = 10.0;

/// The costs of an input that the references solve.
#[derive(Clone, Debug, PartialEq)]
pub struct Score {
    /// The target's PAR-2 score less that of the slowest reference.
    pub margin: f64,
    /// The PAR-2 score of each solver, the target first.
    pub costs: Vec<f64>,
}

impl Score {
    pub fn new(costs: Vec<f64>) -> Score {
        Score {
            margin: costs[TARGET] - slowest_reference(&costs),
            costs,
        }
    }

    pub fn target_hit_limit(&self, scale: &Scale) -> bool {
        self.costs[TARGET] > scale.limit
    }

    /// Whether the target took at least `gap` times as long as the slowest reference.
    pub fn has_gap(&self, gap: f64, scale: &Scale) -> bool {
        self.costs[TARGET].min(scale.limit)
            >= gap * slowest_reference(&self.costs).max(scale.floor())
    }

    /// How many times the slowest reference's cost the target's score is, and at least 1. The floor is added to both,
    /// so that set-up costs give no large ratio.
    pub fn ratio(&self, scale: &Scale) -> f64 {
        let floor = scale.floor();
        ((self.costs[TARGET] + floor) / (slowest_reference(&self.costs) + floor)).max(1.0)
    }
}

/// What one run cost a solver.
#[derive(Clone, Copy, PartialEq)]
enum Cost {
    Solved(f64),
    /// It gave no answer within the cost that it was allowed.
    OverLimit,
    /// It failed, refused or gave up, so its speed says nothing.
    Unusable,
}

struct SolverRun {
    cost: Cost,
    checks: Vec<Check>,
    /// Whether the clock ended the run.
    timed_out: bool,
}

/// One of the solvers that are compared, with the runner that times it.
struct TimedSolver {
    name: String,
    profile: Arc<Profile>,
    trial: Trial<Smt>,
    /// The time that a trivial input takes. It is measured again for each new runner, which starts with cold caches.
    overhead: Option<Duration>,
}

/// One observation that the target is slow.
pub struct Slowdown {
    /// The cost within which the target gave no answer, and then the references' costs.
    costs: Vec<f64>,
    /// The answers of the last reference, with which the other references agree.
    reference_checks: Vec<Check>,
}

/// What is known of whether the references' answers are right.
enum ReferenceAnswers {
    Trusted,
    Unconfirmed,
    Disputed,
}

pub struct Comparator {
    pub scale: Scale,
    /// The target first.
    solvers: Vec<TimedSolver>,
    /// Judges the target as a campaign would, with the reference solver and the voters.
    target_judge: Trial<Smt>,
    /// Judges the first reference as if it were the target.
    reference_judge: Trial<Smt>,
    /// Wrong answers and crashes of the target, for the caller to take.
    pub failures: Vec<(Program, Failure)>,
}

impl Comparator {
    pub fn new(solvers: &Solvers<Smt>, scale: Scale) -> Comparator {
        let timed = |solver: &Solver<Smt>| {
            let alone = Solvers {
                target: solver.clone(),
                reference: None,
                independent: Vec::new(),
                against: Vec::new(),
            };
            TimedSolver {
                name: solver.name.clone(),
                profile: solver.profile.clone(),
                trial: Trial::new(alone, scale.limits, Mode::InProcess),
                overhead: None,
            }
        };
        let limits = scale.limits(scale.limit, Duration::ZERO);
        let first_reference = Solvers {
            target: solvers.against[0].clone(),
            against: Vec::new(),
            ..solvers.clone()
        };
        Comparator {
            scale,
            solvers: [&solvers.target]
                .into_iter()
                .chain(&solvers.against)
                .map(timed)
                .collect(),
            target_judge: Trial::new(solvers.clone(), limits, Mode::InProcess),
            reference_judge: Trial::new(first_reference, limits, Mode::InProcess),
            failures: Vec::new(),
        }
    }

    /// Scores an input, and judges the target's answers. There is no score if a solver fails or gives up, or if a
    /// reference needs more than `reference_limit`. The references run first, so that an input that is hard for all
    /// costs no more than that.
    pub fn measure(&mut self, program: &Program, reference_limit: f64) -> Result<Option<Score>> {
        let limit = self.scale.limit;
        let mut costs = vec![0.0];
        let mut reference_checks = Vec::new();
        for index in TARGET + 1..self.solvers.len() {
            let reference = self.run(index, program, reference_limit)?;
            let Cost::Solved(cost) = reference.cost else {
                return Ok(None);
            };
            costs.push(cost);
            reference_checks.push(reference.checks);
        }
        let target = self.run(TARGET, program, limit)?;
        costs[TARGET] = match target.cost {
            Cost::Solved(cost) => cost,
            Cost::OverLimit => 2.0 * limit,
            // A solver can be slow in code that counts no work.
            Cost::Unusable if target.timed_out => 2.0 * limit,
            Cost::Unusable => return Ok(None),
        };
        let is_confirmed = |(index, check): (usize, &Check)| {
            let agrees = |checks: &Vec<Check>| {
                checks.get(index).map(|other| other.answer) == Some(check.answer)
            };
            check.answer == Answer::Limit
                || check.evidence.is_some()
                || reference_checks.iter().all(agrees)
        };
        if !target.checks.iter().enumerate().all(is_confirmed) && self.target_fails(program)? {
            return Ok(None);
        }
        Ok(Some(Score::new(costs)))
    }

    /// Judges the target as a campaign would, and adds any failure to `failures`.
    pub fn target_fails(&mut self, program: &Program) -> Result<bool> {
        let Some(failure) = self.target_judge.run(program)?.verdict.failure else {
            return Ok(false);
        };
        self.failures.push((program.clone(), failure));
        Ok(true)
    }

    /// Tests whether the target needs `gap` times the cost of the slowest reference, with this solver seed.
    pub fn slowdown(&mut self, program: &Program, gap: f64, seed: u32) -> Result<Option<Slowdown>> {
        let limit = self.scale.limit;
        let mut costs = vec![0.0];
        let mut reference_checks = Vec::new();
        for index in TARGET + 1..self.solvers.len() {
            let SolverRun {
                cost: Cost::Solved(cost),
                checks,
                ..
            } = self.run_with_seed(index, program, seed, limit / gap)?
            else {
                return Ok(None);
            };
            if index > TARGET + 1 && !same_answers(&checks, &reference_checks) {
                return Ok(None);
            }
            reference_checks = checks;
            costs.push(cost);
        }
        costs[TARGET] = gap * slowest_reference(&costs).max(self.scale.floor());
        let is_slow = costs[TARGET] <= limit
            && self
                .run_with_seed(TARGET, program, seed, costs[TARGET])?
                .cost
                == Cost::OverLimit;
        Ok(is_slow.then_some(Slowdown {
            costs,
            reference_checks,
        }))
    }

    /// Gives a failure if the slowdown holds with every seed and, when the clock counts, twice with the first.
    pub fn confirm(&mut self, program: &Program, gap: f64) -> Result<Option<Failure>> {
        let mut detail = String::new();
        let mut reference_checks = Vec::new();
        let mut slow_cost = 0.0;
        let repetition = (self.scale.unit == Unit::Seconds).then_some(0);
        for seed in (0..SEEDS).chain(repetition) {
            let Some(slowdown) = self.slowdown(program, gap, seed)? else {
                return Ok(None);
            };
            detail += &format!("In variant {seed}, no answer from\n");
            for (index, (solver, &cost)) in self.solvers.iter().zip(&slowdown.costs).enumerate() {
                let against = if index == TARGET { ", against" } else { "" };
                detail += &format!("  {}: {}{against}\n", solver.name, self.scale.show(cost));
            }
            reference_checks = slowdown.reference_checks;
            slow_cost = slowdown.costs[TARGET];
        }
        match self.check_reference_answers(program, &reference_checks, slow_cost)? {
            ReferenceAnswers::Trusted => {}
            ReferenceAnswers::Unconfirmed => {
                detail += "Nothing confirms the reference's answer; a second --against would.\n"
            }
            ReferenceAnswers::Disputed => return Ok(None),
        }
        let failure = slow_failure().expecting(
            "about the references' cost",
            format!("more than {gap} times as much"),
        );
        Ok(Some(failure.with_detail(detail)))
    }

    /// A reference that is quick because it is wrong shows no slowdown.
    fn check_reference_answers(
        &mut self,
        program: &Program,
        checks: &[Check],
        slow_cost: f64,
    ) -> Result<ReferenceAnswers> {
        let have_evidence = |checks: &[Check]| checks.iter().all(|check| check.evidence.is_some());
        if have_evidence(checks) {
            return Ok(ReferenceAnswers::Trusted);
        }
        let max_cost = self.scale.limit.min(PATIENCE_FACTOR * slow_cost);
        let target = self.run(TARGET, program, max_cost)?;
        let has_second_reference = self.solvers.len() > 2;
        Ok(match target.cost {
            Cost::Solved(_) if same_answers(&target.checks, checks) => ReferenceAnswers::Trusted,
            Cost::OverLimit if has_second_reference => ReferenceAnswers::Trusted,
            Cost::OverLimit => match self.reference_judge.run(program)?.verdict {
                verdict if verdict.failure.is_some() => ReferenceAnswers::Disputed,
                verdict if have_evidence(&verdict.checks) => ReferenceAnswers::Trusted,
                _ => ReferenceAnswers::Unconfirmed,
            },
            _ => ReferenceAnswers::Disputed,
        })
    }

    /// Seed 0 leaves the program as it is. A solver with no option for a seed gets the assertions in another order.
    fn run_with_seed(
        &mut self,
        index: usize,
        program: &Program,
        seed: u32,
        max_cost: f64,
    ) -> Result<SolverRun> {
        let mut program = program.clone();
        let seed_options = Vec::from_iter(self.solvers[index].profile.with_role(OptionRole::Seed));
        if seed_options.is_empty() {
            let count = program
                .calls
                .iter()
                .take_while(|call| matches!(call, Call::Assert { .. }))
                .count();
            program.calls[..count].rotate_left(seed as usize % count.max(1));
        } else if seed > 0 {
            let settings = seed_options
                .iter()
                .map(|name| (name.to_string(), seed.to_string()));
            program.setup.options.extend(settings);
        }
        self.run(index, &program, max_cost)
    }

    fn run(&mut self, index: usize, program: &Program, max_cost: f64) -> Result<SolverRun> {
        let scale = self.scale;
        let solver = &mut self.solvers[index];
        if Smt::validate(program, &solver.profile).is_err() {
            return Ok(SolverRun {
                cost: Cost::Unusable,
                checks: Vec::new(),
                timed_out: false,
            });
        }
        let overhead = match solver.overhead {
            Some(overhead) => overhead,
            None if scale.unit == Unit::Work => Duration::ZERO,
            None => measure_overhead(&mut solver.trial, scale)?,
        };
        solver.trial.limits = scale.limits(max_cost, overhead);
        let mut counted = program.clone();
        counted.setup.reports_work = scale.unit == Unit::Work;
        let outcome = solver.trial.run(&counted)?;
        solver.overhead = (outcome.end == End::Finished).then_some(overhead);

        let work = outcome.events.iter().filter_map(|event| match event.reply {
            Reply::Work(work) => Some(work),
            _ => None,
        });
        let spent = match scale.unit {
            Unit::Seconds => outcome.elapsed.saturating_sub(overhead).as_secs_f64(),
            Unit::Work => work.fold(0.0, f64::max),
        };
        let hit_limit = outcome.limited();
        let timed_out = outcome.end == End::OutOfTime && outcome.verdict.failure.is_none();
        let checks = outcome.verdict.checks;
        let gave_up = outcome.verdict.rejected.is_some()
            || checks.is_empty()
            || checks.iter().any(|check| check.answer == Answer::Unknown);
        let cost = match outcome.verdict.failure {
            // A run that Squall's own stopping cut short says nothing.
            _ if process::stopping() => Cost::Unusable,
            Some(failure) => {
                if index == TARGET {
                    self.failures.push((program.clone(), failure));
                }
                Cost::Unusable
            }
            None if gave_up || (hit_limit && spent < MIN_SHARE_AT_LIMIT * max_cost) => {
                Cost::Unusable
            }
            None if hit_limit || spent > max_cost => Cost::OverLimit,
            None => Cost::Solved(spent),
        };
        Ok(SolverRun {
            cost,
            checks,
            timed_out,
        })
    }
}

/// The time that a trivial input takes. It runs twice, since the first run fills the caches.
fn measure_overhead(trial: &mut Trial<Smt>, scale: Scale) -> Result<Duration> {
    let trivial = Smt::parse(Smt::HELLO.as_bytes())?.program;
    trial.limits = scale.limits(scale.limit, Duration::from_secs(10));
    let first = trial.run(&trivial)?.elapsed;
    let second = trial.run(&trivial)?.elapsed;
    Ok(first.min(second))
}

/// The failure that every slowdown is, without its figures.
pub fn slow_failure() -> Failure {
    Failure::of(Cause::Slowdown, Evidence::Observed)
}

fn slowest_reference(costs: &[f64]) -> f64 {
    costs[TARGET + 1..].iter().copied().fold(0.0, f64::max)
}

fn same_answers(first: &[Check], second: &[Check]) -> bool {
    first
        .iter()
        .map(|check| check.answer)
        .eq(second.iter().map(|check| check.answer))
}
