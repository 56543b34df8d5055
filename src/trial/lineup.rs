//! The solvers that take part in a trial.

use crate::base::Family;
use crate::harnesses::{self, Opened, Shared};
use crate::runner::Solver;
use crate::sat::Sat;
use crate::smt::Smt;
use anyhow::{Result, anyhow};

#[derive(Clone)]
pub struct Lineup<F: Family> {
    pub target: Solver<F>,
    /// Missing if this build leaves the family's built-in solver out.
    pub reference: Option<Solver<F>>,
    pub against: Vec<Solver<F>>,
}

/// A family, and which solvers speak it.
pub trait Speaker: Family {
    /// The default target, and the reference.
    const BUILT_IN: &'static str;

    fn harness(opened: Opened) -> Option<Shared<Self>>;
}

impl Speaker for Smt {
    const BUILT_IN: &'static str = "z3";

    fn harness(opened: Opened) -> Option<Shared<Smt>> {
        opened.smt
    }
}

impl Speaker for Sat {
    const BUILT_IN: &'static str = "cadical";

    fn harness(opened: Opened) -> Option<Shared<Sat>> {
        opened.sat
    }
}

impl<F: Speaker> Lineup<F> {
    #[cfg(test)]
    pub fn open(target: &str, against: &[String]) -> Result<Lineup<F>> {
        Self::around(Self::probe(target)?, against)
    }

    /// Loads and probes the solver that a TARGET word names.
    pub fn probe(name: &str) -> Result<Solver<F>> {
        Solver::probe(name, Self::harness(name)?)
    }

    pub fn around(target: Solver<F>, against: &[String]) -> Result<Lineup<F>> {
        let reference = match Self::harness(F::BUILT_IN) {
            Ok(_) if target.name == F::BUILT_IN => Some(target.clone()),
            Ok(harness) => Some(Solver::probe(F::BUILT_IN, harness)?),
            Err(_) => None,
        };
        Ok(Lineup { target, reference, against: against.iter().map(|name| Self::probe(name)).collect::<Result<_>>()? })
    }

    /// Loads a solver without running it.
    pub fn harness(name: &str) -> Result<Shared<F>> {
        let opened = harnesses::open(name).map_err(|reason| anyhow!(reason))?;
        F::harness(opened).ok_or_else(|| anyhow!("{name} takes no {} input", F::NAME.to_uppercase()))
    }
}
