//! Decides what the solvers' costs are measured in, and whether their comparison is fair.

use crate::base::Limits;
use crate::runner::Solver;
use crate::smt::{Feature, Smt};
use crate::trial::Solvers;
use anyhow::{Result, bail, ensure};
use serde::{Deserialize, Serialize};
use std::time::Duration;

/// Texts of assertions, which a binary or library of Z3 or cvc5 holds only if it was built with
/// assertions.
const ASSERTION_TEXTS: [&str; 2] = ["idx < size()", "d_nv->d_rc > 0"];
/// The work limit for each second of the timeout, where the user gives none.
const WORK_PER_SECOND: f64 = 40.0;
/// When work is counted, a run has this many times its share of the timeout. The clock then only stops a solver that is
/// busy without counting work.
const TIMEOUT_FACTOR_UNDER_WORK_LIMIT: f64 = 2.0;
/// The least share of the timeout that such a run is taken to have.
const MIN_TIMEOUT_SHARE: f64 = 0.1;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Unit {
    /// The clock
    Seconds,
    /// The solver's own count of its work, in the unit of --work
    Work,
}

/// The unit of costs, and their limit.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Scale {
    pub unit: Unit,
    /// A solver that needs more has not solved the input, and is charged twice this: the PAR-2 score.
    pub limit: f64,
    pub limits: Limits,
}

impl Scale {
    pub fn seconds(limits: Limits) -> Scale {
        Scale {
            unit: Unit::Seconds,
            limit: limits.timeout.as_secs_f64(),
            limits: Limits {
                work: None,
                ..limits
            },
        }
    }

    fn work(limits: Limits) -> Scale {
        let default = (WORK_PER_SECOND * limits.timeout.as_secs_f64()).ceil() as u32;
        let work = limits.work.unwrap_or(default);
        Scale {
            unit: Unit::Work,
            limit: work.into(),
            limits: Limits {
                work: Some(work),
                ..limits
            },
        }
    }

    /// The scale of a search. Unless a unit is given, it counts work if every solver does.
    pub fn for_search(solvers: &Solvers<Smt>, unit: Option<Unit>, limits: Limits) -> Result<Scale> {
        let mut all = solvers.against.iter().chain([&solvers.target]);
        let uncounted = all.find(|solver| !solver.profile.supports(Feature::Work));
        match (unit, uncounted) {
            (Some(Unit::Work), Some(solver)) => {
                bail!("--unit work: {} does not count its work", solver.name)
            }
            (Some(Unit::Seconds), _) | (None, Some(_)) => Ok(Scale::seconds(limits)),
            (_, None) => Ok(Scale::work(limits)),
        }
    }

    /// The scale on which one input is called slow. Two builds may count the same work differently, so it is the clock
    /// unless there is a work limit and all the solvers are one build.
    pub fn for_verdict(solvers: &Solvers<Smt>, limits: Limits) -> Scale {
        let target = &solvers.target.profile;
        let mut others = solvers.against.iter();
        let is_one_build = others.all(|other| other.profile.build == target.build);
        if limits.work.is_some() && is_one_build && target.supports(Feature::Work) {
            Scale::work(limits)
        } else {
            Scale::seconds(limits)
        }
    }

    /// Refuses a gap that no input can show within the limit.
    pub fn check_gap(&self, gap: f64) -> Result<()> {
        let min_limit = gap * self.floor();
        ensure!(
            min_limit <= self.limit,
            "a gap of {gap} needs a limit of {}",
            self.show(min_limit)
        );
        Ok(())
    }

    /// The least cost that a ratio is computed with. Smaller costs are mostly set-up.
    pub fn floor(&self) -> f64 {
        match self.unit {
            Unit::Seconds => 0.02,
            Unit::Work => 0.4,
        }
    }

    /// The factor by which a ratio of costs must grow for that to be more than noise.
    pub fn min_gain(&self) -> f64 {
        match self.unit {
            Unit::Seconds => 1.1,
            Unit::Work => 1.02,
        }
    }

    /// The limits of a run that may cost `max_cost`, on a solver that takes `overhead` to start.
    pub fn limits(&self, max_cost: f64, overhead: Duration) -> Limits {
        match self.unit {
            Unit::Seconds => Limits {
                timeout: Duration::from_secs_f64(max_cost) + overhead,
                ..self.limits
            },
            Unit::Work => Limits {
                work: Some(max_cost.ceil() as u32),
                timeout: self.limits.timeout.mul_f64(
                    TIMEOUT_FACTOR_UNDER_WORK_LIMIT
                        * (max_cost / self.limit).max(MIN_TIMEOUT_SHARE),
                ),
                ..self.limits
            },
        }
    }

    pub fn show(&self, cost: f64) -> String {
        match self.unit {
            Unit::Seconds => format!("{cost:.3} s"),
            Unit::Work => format!("{cost:.2} work"),
        }
    }
}

/// A warning, if only some of the solvers are built with edge counters or assertions.
pub fn unfairness(solvers: &Solvers<Smt>) -> Option<String> {
    let (instrumented, release): (Vec<_>, Vec<_>) = solvers
        .against
        .iter()
        .chain([&solvers.target])
        .partition(|one| is_instrumented(one));
    let names = |solvers: &[&Solver<Smt>]| {
        Vec::from_iter(solvers.iter().map(|solver| solver.name.as_str())).join(", ")
    };
    (!instrumented.is_empty() && !release.is_empty()).then(|| {
        format!(
            "UNFAIR COMPARISON: edge counters or assertions slow down {}, but not {}. A gap may come from the build alone.",
            names(&instrumented),
            names(&release)
        )
    })
}

fn is_instrumented(solver: &Solver<Smt>) -> bool {
    // A library's build is its path, and a binary's is its command.
    let build = &solver.profile.build;
    let program = build.split(' ').next().unwrap_or_default();
    let path = std::env::var_os("PATH").unwrap_or_default();
    let files = [build.into(), program.into()]
        .into_iter()
        .chain(std::env::split_paths(&path).map(|folder| folder.join(program)));
    let holds_assertions = |code: Vec<u8>| {
        ASSERTION_TEXTS
            .iter()
            .any(|text| memchr::memmem::find(&code, text.as_bytes()).is_some())
    };
    solver.counters().is_some()
        || files
            .filter_map(|file| std::fs::read(file).ok())
            .next()
            .is_some_and(holds_assertions)
}
