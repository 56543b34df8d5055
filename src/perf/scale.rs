//! What the solvers' costs are measured in, and whether the comparison is fair.

use crate::base::Limits;
use crate::runner::Solver;
use crate::smt::{Smt, feature, group};
use crate::trial::Solvers;
use serde::{Deserialize, Serialize};
use std::time::Duration;

/// Conditions that only a build of Z3 or cvc5 with assertions holds as text.
const ASSERTIONS: [&str; 2] = ["idx < size()", "d_nv->d_rc > 0"];
/// The work limit, where the user gives none.
const WORK: u32 = 40;
/// When work is what counts, the clock only stops a solver that counts none.
const BACKSTOP: u32 = 10;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Unit {
    Seconds,
    /// That of `--work`.
    Work,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Scale {
    pub unit: Unit,
    /// A solver that needs more has not solved the input, and is charged twice this: the PAR-2 score.
    pub limit: f64,
    pub limits: Limits,
}

impl Scale {
    /// Counts work if all the solvers are one build, since no noise moves that.
    pub fn new(solvers: &Solvers<Smt>, limits: Limits) -> Scale {
        let target = &solvers.target.profile;
        if target.has(group::FEATURE, feature::WORK)
            && solvers
                .against
                .iter()
                .all(|other| other.profile.build == target.build)
        {
            let work = limits.work.unwrap_or(WORK);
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

    /// Smaller costs count as this much in a ratio: they are mostly set-up.
    pub fn floor(&self) -> f64 {
        match self.unit {
            Unit::Seconds => 0.02,
            Unit::Work => 0.4,
        }
    }

    /// A cost that is not worth saving.
    pub fn brief(&self) -> f64 {
        5.0 * self.floor()
    }

    /// The least gain over `cost` that is more than noise.
    pub fn step(&self, cost: f64) -> f64 {
        0.1 * cost + 0.1 * self.floor()
    }

    /// The limits of a run that may cost `most`, on a solver that takes `overhead` to start.
    pub fn limits(&self, most: f64, overhead: Duration) -> Limits {
        match self.unit {
            Unit::Seconds => Limits {
                timeout: Duration::from_secs_f64(most) + overhead,
                ..self.limits
            },
            Unit::Work => Limits {
                work: Some(most.ceil() as u32),
                timeout: self.limits.timeout * BACKSTOP,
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

/// What a reader must know if only some of the solvers are built to be tested.
pub fn unfairness(solvers: &Solvers<Smt>) -> Option<String> {
    let (checked, release): (Vec<_>, Vec<_>) = solvers
        .against
        .iter()
        .chain([&solvers.target])
        .partition(|one| is_checked(one));
    let names = |solvers: &[&Solver<Smt>]| {
        Vec::from_iter(solvers.iter().map(|solver| solver.name.as_str())).join(", ")
    };
    (!checked.is_empty() && !release.is_empty()).then(|| {
        format!(
            "UNFAIR COMPARISON: edge counters or assertions slow down {}, but not {}. A gap may come from the build alone.",
            names(&checked),
            names(&release)
        )
    })
}

fn is_checked(solver: &Solver<Smt>) -> bool {
    // A library's build is its path, and a binary's is its command.
    let build = &solver.profile.build;
    let (program, path) = (
        build.split(' ').next().unwrap_or_default(),
        std::env::var_os("PATH").unwrap_or_default(),
    );
    let files = [build.into(), program.into()]
        .into_iter()
        .chain(std::env::split_paths(&path).map(|folder| folder.join(program)));
    let holds_assertions = |code: Vec<u8>| {
        ASSERTIONS
            .iter()
            .any(|text| memchr::memmem::find(&code, text.as_bytes()).is_some())
    };
    solver.counters().is_some()
        || files
            .filter_map(|file| std::fs::read(file).ok())
            .next()
            .is_some_and(holds_assertions)
}
