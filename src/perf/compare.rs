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

/// The costs of an input that the references solve.
#[derive(Clone, Debug, PartialEq)]
pub struct Score {
    /// The target's PAR-2 score less that of the slowest reference.
    pub margin: f64,
    /// The PAR-2 score of each solver, the target first.
    pub costs: Vec<f64>,
}

impl Score {
    fn new(costs: Vec<f64>) -> Score {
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

    /// The margin that another input must exceed to be better than this one by more than noise.
    pub fn margin_to_beat(&self, scale: &Scale) -> f64 {
        // The score of a timeout is fixed, so only the references' costs are noisy then.
        let noisy_cost = if self.target_hit_limit(scale) {
            slowest_reference(&self.costs)
        } else {
            self.costs[TARGET]
        };
        self.margin + scale.noise(noisy_cost)
    }
}

/// How an input's margin compares with a threshold.
pub enum Measurement {
    Above(Score),
    Below {
        /// An upper bound on the margin.
        max_margin: f64,
        target_hit_limit: bool,
    },
    /// A solver failed or gave up, or a reference found no answer, so the input has no margin.
    Unscored,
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

    /// Runs the solvers only as long as it takes to see whether the margin is above `threshold`. The target's answers
    /// are judged too.
    pub fn measure(&mut self, program: &Program, threshold: f64) -> Result<Measurement> {
        let Scale { limit, unit, .. } = self.scale;
        let target = self.run(TARGET, program, limit)?;
        let target_cost = match target.cost {
            Cost::Solved(cost) => cost,
            Cost::OverLimit => 2.0 * limit,
            Cost::Unusable => return Ok(Measurement::Unscored),
        };
        let below = |max_margin| Measurement::Below {
            max_margin,
            target_hit_limit: target.cost == Cost::OverLimit,
        };
        // If a reference needs more than this, the margin is not above the threshold.
        let allowance = (target_cost - threshold).min(limit);
        let mut early_result = (allowance <= 0.0).then(|| below(target_cost));
        let mut is_confirmed = target
            .checks
            .iter()
            .all(|check| check.answer == Answer::Limit || check.evidence.is_some());
        let mut costs = vec![target_cost];
        for index in TARGET + 1..self.solvers.len() {
            // With the result known, a reference still runs briefly as the cheapest check of an unconfirmed answer.
            // That shows nothing when work is counted, since all the solvers are one build then.
            if early_result.is_some() && (is_confirmed || unit == Unit::Work) {
                break;
            }
            let max_cost = if early_result.is_some() {
                self.scale.negligible()
            } else {
                allowance
            };
            let reference = self.run(index, program, max_cost)?;
            match reference.cost {
                Cost::Solved(cost) => {
                    costs.push(cost);
                    is_confirmed |=
                        unit == Unit::Seconds && same_answers(&reference.checks, &target.checks);
                }
                Cost::OverLimit if allowance < limit => {
                    _ = early_result.get_or_insert(below(threshold))
                }
                _ => _ = early_result.get_or_insert(Measurement::Unscored),
            }
        }
        if !is_confirmed && let Some(failure) = self.target_judge.run(program)?.verdict.failure {
            self.failures.push((program.clone(), failure));
            return Ok(Measurement::Unscored);
        }
        Ok(early_result.unwrap_or_else(|| Measurement::Above(Score::new(costs))))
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
        }
        match self.check_reference_answers(program, &reference_checks)? {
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
    ) -> Result<ReferenceAnswers> {
        let have_evidence = |checks: &[Check]| checks.iter().all(|check| check.evidence.is_some());
        if have_evidence(checks) {
            return Ok(ReferenceAnswers::Trusted);
        }
        let target = self.run(TARGET, program, self.scale.limit)?;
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
            });
        }
        let overhead = match solver.overhead {
            Some(overhead) => overhead,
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
        Ok(SolverRun { cost, checks })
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
