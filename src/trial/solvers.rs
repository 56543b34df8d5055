//! The solvers that take part in a trial.

use crate::base::Family;
use crate::harnesses::{self, Opened, Shared};
use crate::runner::Solver;
use crate::sat::Sat;
use crate::smt::Smt;
use anyhow::{Result, anyhow};

#[derive(Clone)]
pub struct Solvers<F: Family> {
    pub target: Solver<F>,
    /// Missing if this build leaves the family's built-in solver out.
    pub reference: Option<Solver<F>>,
    pub against: Vec<Solver<F>>,
}

/// A family, and which solvers speak it.
pub trait SolverFamily: Family {
    /// The default target, and the reference.
    const BUILT_IN: &'static str;

    fn harness(opened: &Opened) -> Option<Shared<Self>>;
}

impl SolverFamily for Smt {
    const BUILT_IN: &'static str = "z3";

    fn harness(opened: &Opened) -> Option<Shared<Smt>> {
        opened.smt.clone()
    }
}

impl SolverFamily for Sat {
    const BUILT_IN: &'static str = "cadical";

    fn harness(opened: &Opened) -> Option<Shared<Sat>> {
        opened.sat.clone()
    }
}

impl<F: SolverFamily> Solvers<F> {
    #[cfg(test)]
    pub fn open(target: &str, against: &[String]) -> Result<Solvers<F>> {
        Self::around(
            Self::probe(target)?,
            None,
            against
                .iter()
                .map(|name| Self::probe(name))
                .collect::<Result<_>>()?,
        )
    }

    /// Loads and probes the solver that a TARGET word names.
    pub fn probe(name: &str) -> Result<Solver<F>> {
        Solver::probe(name, Self::harness(name)?)
    }

    /// Adds the built-in reference, unless another is given.
    pub fn around(
        target: Solver<F>,
        reference: Option<Solver<F>>,
        against: Vec<Solver<F>>,
    ) -> Result<Solvers<F>> {
        let reference = match target.name == F::BUILT_IN {
            _ if reference.is_some() => reference,
            true => Some(target.clone()),
            false => Self::harness(F::BUILT_IN)
                .ok()
                .map(|harness| Solver::probe(F::BUILT_IN, harness))
                .transpose()?,
        };
        Ok(Solvers {
            target,
            reference,
            against,
        })
    }

    /// Loads a solver without running it.
    pub fn harness(name: &str) -> Result<Shared<F>> {
        Self::harness_of(
            name,
            &harnesses::open(name).map_err(|reason| anyhow!(reason))?,
        )
    }

    pub fn harness_of(name: &str, opened: &Opened) -> Result<Shared<F>> {
        F::harness(opened)
            .ok_or_else(|| anyhow!("{name} takes no {} input", F::NAME.to_uppercase()))
    }
}
