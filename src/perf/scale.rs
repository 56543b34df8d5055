//! Decides what the solvers' costs are measured in, and whether their comparison is fair.

use crate::base::Limits;
use crate::runner::Solver;
use crate::smt::{Feature, Smt};
use crate::trial::Solvers;
use serde::{Deserialize, Serialize};
use std::time::Duration;

/// Texts of assertions, which a binary or library of Z3 or cvc5 holds only if it was built with
/// assertions.
const ASSERTION_TEXTS: [&str; 2] = ["idx < size()", "d_nv->d_rc > 0"];
/// The work limit, where the user gives none.
const DEFAULT_WORK: u32 = 40;
/// When work is counted, the timeout is this many times as long. It then only stops a solver that
/// loops without counting work.
const TIMEOUT_FACTOR_UNDER_WORK_LIMIT: u32 = 10;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Unit {
    Seconds,
    /// The solver's own count of its work, in the unit of `--work`.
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
    /// Counts work if all the solvers are one build, since that is free of noise, and seconds
    /// otherwise.
    pub fn new(solvers: &Solvers<Smt>, limits: Limits) -> Scale {
        let target = &solvers.target.profile;
        if target.supports(Feature::Work)
            && solvers
                .against
                .iter()
                .all(|other| other.profile.build == target.build)
        {
            let work = limits.work.unwrap_or(DEFAULT_WORK);
            return Scale {
                unit: Unit::Work,
                limit: work.into(),
                limits: Limits {
                    work: Some(work),
                    ..limits
                },
            };
        }
        Scale {
            unit: Unit::Seconds,
            limit: limits.timeout.as_secs_f64(),
            limits: Limits {
                work: None,
                ..limits
            },
        }
    }

    /// The least cost that a ratio is computed with. Smaller costs are mostly set-up.
    pub fn floor(&self) -> f64 {
        match self.unit {
            Unit::Seconds => 0.02,
            Unit::Work => 0.4,
        }
    }

    /// A cost that is too small to be worth saving.
    pub fn negligible(&self) -> f64 {
        5.0 * self.floor()
    }

    /// The least gain over `cost` that is more than noise.
    pub fn noise(&self, cost: f64) -> f64 {
        0.1 * cost + 0.1 * self.floor()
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
                timeout: self.limits.timeout * TIMEOUT_FACTOR_UNDER_WORK_LIMIT,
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
