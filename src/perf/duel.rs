//! Runs one input on the target and its references, and compares what it costs them.

use super::scale::{Scale, Unit};
use crate::base::{Answer, Evidence, Failure, Family, Kind, Profile, Verdict};
use crate::runner::{End, Mode, Solver, process};
use crate::smt::{Call, Program, Reply, Smt, group};
use crate::trial::{Solvers, Trial};
use anyhow::Result;
use std::sync::Arc;
use std::time::Duration;

/// A slowdown must hold with each of this many solver seeds.
const SEEDS: u32 = 3;

struct Side {
    name: String,
    profile: Arc<Profile>,
    trial: Trial<Smt>,
    /// What a trivial input takes; `None` after a new runner, which starts cold.
    overhead: Option<Duration>,
}

#[derive(Clone, Copy, PartialEq)]
enum Cost {
    Solved(f64),
    Unsolved,
    /// It failed, refused or gave up, so its speed says nothing.
    Void,
}

/// The costs of an input that the references solve.
#[derive(Clone, Debug, PartialEq)]
pub struct Score {
    /// The target's PAR-2 score less that of the slowest reference.
    pub margin: f64,
    /// The PAR-2 score of each solver, the target first.
    pub costs: Vec<f64>,
}

impl Score {
    pub fn has_gap(&self, gap: f64, scale: &Scale) -> bool {
        self.costs[0].min(scale.limit) >= gap * slowest(&self.costs).max(scale.floor())
    }
}

pub enum Measured {
    Above(Score),
    /// The margin is at most this, which is not above the bar.
    Below(f64),
    Void,
}

pub struct Duel {
    pub scale: Scale,
    /// The target first.
    sides: Vec<Side>,
    /// Has the whole solvers.
    judge: Trial<Smt>,
    /// Judges the first reference as if it were the target.
    audit: Trial<Smt>,
    /// Wrong answers and crashes of the target, for the caller to take.
    pub failures: Vec<(Program, Failure)>,
    /// The last run's.
    answers: Vec<(Answer, Option<Evidence>)>,
    /// The references', in the last `is_slow`.
    theirs: Vec<(Answer, Option<Evidence>)>,
}

impl Duel {
    pub fn new(solvers: &Solvers<Smt>, scale: Scale) -> Duel {
        let side = |solver: &Solver<Smt>| Side {
            name: solver.name.clone(),
            profile: solver.profile.clone(),
            trial: Trial::new(
                Solvers {
                    target: solver.clone(),
                    reference: None,
                    against: Vec::new(),
                },
                scale.limits,
                Mode::InProcess,
            ),
            overhead: None,
        };
        let sides = [&solvers.target]
            .into_iter()
            .chain(&solvers.against)
            .map(side)
            .collect();
        let judge = Trial::new(
            solvers.clone(),
            scale.limits(scale.limit, Duration::ZERO),
            Mode::InProcess,
        );
        let audited = Solvers {
            target: solvers.against[0].clone(),
            against: Vec::new(),
            ..solvers.clone()
        };
        let audit = Trial::new(audited, judge.limits, Mode::InProcess);
        Duel {
            scale,
            sides,
            judge,
            audit,
            failures: Vec::new(),
            answers: Vec::new(),
            theirs: Vec::new(),
        }
    }

    /// Spends no more than it takes to see whether the margin is above `bar`.
    pub fn measure(&mut self, program: &Program, bar: f64) -> Result<Measured> {
        let limit = self.scale.limit;
        let mut costs = match self.cost(0, program, limit)? {
            Cost::Solved(cost) => vec![cost],
            Cost::Unsolved => vec![2.0 * limit],
            Cost::Void => return Ok(Measured::Void),
        };
        let (said, room) = (self.answers.clone(), (costs[0] - bar).min(limit));
        let mut settled = said
            .iter()
            .all(|(answer, evidence)| *answer == Answer::Limit || evidence.is_some());
        let mut short = (room <= 0.0).then_some(Measured::Below(costs[0]));
        for side in 1..self.sides.len() {
            // A quick reference is also the cheapest judge of an answer that nothing proves.
            if short.is_some() && (settled || self.scale.unit == Unit::Work) {
                break;
            }
            match self.cost(
                side,
                program,
                if short.is_some() {
                    self.scale.brief()
                } else {
                    room
                },
            )? {
                Cost::Solved(cost) => {
                    costs.push(cost);
                    // A build that agrees with itself shows nothing.
                    settled |= self.scale.unit == Unit::Seconds && agree(&self.answers, &said);
                }
                Cost::Unsolved if room < limit => _ = short.get_or_insert(Measured::Below(bar)),
                _ => _ = short.get_or_insert(Measured::Void),
            }
        }
        if !settled && let Some(failure) = self.judge.run(program)?.verdict.failure {
            self.failures.push((program.clone(), failure));
            return Ok(Measured::Void);
        }
        Ok(short.unwrap_or_else(|| {
            Measured::Above(Score {
                margin: costs[0] - slowest(&costs),
                costs,
            })
        }))
    }

    /// Whether the target needs `gap` times what the slowest reference does, with this solver seed. Gives the
    /// references' costs, after the least that the target's is.
    pub fn is_slow(&mut self, program: &Program, gap: f64, seed: u32) -> Result<Option<Vec<f64>>> {
        let (limit, mut costs) = (self.scale.limit, vec![0.0]);
        for side in 1..self.sides.len() {
            let Cost::Solved(cost) = self.seeded(side, program, seed, limit / gap)? else {
                return Ok(None);
            };
            if side > 1 && !agree(&self.answers, &self.theirs) {
                return Ok(None);
            }
            self.theirs = self.answers.clone();
            costs.push(cost);
        }
        costs[0] = gap * slowest(&costs).max(self.scale.floor());
        Ok(
            (costs[0] <= limit && self.seeded(0, program, seed, costs[0])? == Cost::Unsolved)
                .then_some(costs),
        )
    }

    /// The slowdown, if it holds with every seed and, by the clock, twice with the first.
    pub fn confirm(&mut self, program: &Program, gap: f64) -> Result<Option<Failure>> {
        let mut detail = String::new();
        for seed in (0..SEEDS).chain((self.scale.unit == Unit::Seconds).then_some(0)) {
            let Some(costs) = self.is_slow(program, gap, seed)? else {
                return Ok(None);
            };
            let shown = self
                .sides
                .iter()
                .zip(costs)
                .map(|(side, cost)| format!("  {}: {}\n", side.name, self.scale.show(cost)));
            detail += &format!(
                "In variant {seed}, no answer from\n{}",
                Vec::from_iter(shown)
                    .concat()
                    .replacen('\n', ", against\n", 1)
            );
        }
        // A reference that is quick because it is wrong shows nothing.
        if self.theirs.iter().any(|(_, evidence)| evidence.is_none()) {
            let own = self.cost(0, program, self.scale.limit)?;
            let second = self.sides.len() > 2;
            match own {
                Cost::Solved(_) if agree(&self.answers, &self.theirs) => {}
                Cost::Unsolved if second => {}
                Cost::Unsolved => match self.audit.run(program)?.verdict {
                    Verdict {
                        failure: Some(_), ..
                    } => return Ok(None),
                    Verdict { checks, .. }
                        if checks.iter().all(|check| check.evidence.is_some()) => {}
                    _ => {
                        detail +=
                            "Nothing confirms the reference's answer; a second --against would.\n"
                    }
                },
                _ => return Ok(None),
            }
        }
        let (expected, actual) = (
            "about the references' cost".into(),
            format!("more than {gap} times as much"),
        );
        Ok(Some(Failure {
            expected,
            actual,
            detail,
            ..slow_failure()
        }))
    }

    /// A solver with no option for a seed gets the assertions in another order.
    fn seeded(&mut self, side: usize, program: &Program, seed: u32, most: f64) -> Result<Cost> {
        let (mut program, profile) = (program.clone(), &self.sides[side].profile);
        let names = Vec::from_iter(profile.list(group::SEED).filter(|_| seed > 0));
        program.setup.options.extend(
            names
                .iter()
                .map(|name| (name.to_string(), seed.to_string())),
        );
        let assertions = program
            .calls
            .iter()
            .take_while(|call| matches!(call, Call::Assert { .. }))
            .count();
        program.calls[..assertions].rotate_left(if names.is_empty() {
            seed as usize % assertions.max(1)
        } else {
            0
        });
        self.cost(side, &program, most)
    }

    fn cost(&mut self, index: usize, program: &Program, most: f64) -> Result<Cost> {
        let (scale, side, mut counted) = (self.scale, &mut self.sides[index], program.clone());
        if Smt::validate(program, &side.profile).is_err() {
            return Ok(Cost::Void);
        }
        let overhead = side
            .overhead
            .map_or_else(|| warm_up(&mut side.trial, scale), Ok)?;
        (side.trial.limits, counted.setup.reports_work) =
            (scale.limits(most, overhead), scale.unit == Unit::Work);
        let outcome = side.trial.run(&counted)?;
        side.overhead = (outcome.end == End::Finished).then_some(overhead);
        self.answers = outcome
            .verdict
            .checks
            .iter()
            .map(|check| (check.answer, check.evidence))
            .collect();
        let work = outcome.events.iter().filter_map(|event| {
            if let Reply::Work(work) = event.reply {
                Some(work)
            } else {
                None
            }
        });
        let cost = match scale.unit {
            Unit::Seconds => outcome.elapsed.saturating_sub(overhead).as_secs_f64(),
            Unit::Work => work.fold(0.0, f64::max),
        };
        let (limited, gave_up) = (
            outcome.limited(),
            self.answers
                .iter()
                .any(|(answer, _)| *answer == Answer::Unknown),
        );
        Ok(match outcome.verdict.failure {
            // A run that we cut short says nothing.
            _ if process::stopping() => Cost::Void,
            Some(failure) => {
                self.failures
                    .extend((index == 0).then(|| (program.clone(), failure)));
                Cost::Void
            }
            None if outcome.verdict.rejected.is_some() || gave_up || self.answers.is_empty() => {
                Cost::Void
            }
            // It met another limit than the one that is scored: memory, one of its own, or the clock as a backstop.
            None if limited && cost < 0.9 * most => Cost::Void,
            None if limited || cost > most => Cost::Unsolved,
            None => Cost::Solved(cost),
        })
    }
}

/// The first run fills the caches, and the second shows what starting costs.
fn warm_up(trial: &mut Trial<Smt>, scale: Scale) -> Result<Duration> {
    let hello = Smt::parse(Smt::HELLO.as_bytes())?.program;
    trial.limits = scale.limits(scale.limit, Duration::from_secs(10));
    Ok(trial.run(&hello)?.elapsed.min(trial.run(&hello)?.elapsed))
}

/// What all slowdowns have in common.
pub fn slow_failure() -> Failure {
    Failure::new(
        Kind::Slow,
        Evidence::Observed,
        "far slower than the references",
    )
}

pub fn slowest(costs: &[f64]) -> f64 {
    costs[1..].iter().copied().fold(0.0, f64::max)
}

fn agree(one: &[(Answer, Option<Evidence>)], other: &[(Answer, Option<Evidence>)]) -> bool {
    one.iter()
        .map(|check| check.0)
        .eq(other.iter().map(|check| check.0))
}
