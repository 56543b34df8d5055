//! The solvers that take part in a trial.

use crate::base::Family;
use crate::harnesses::{self, Opened, OptionTable, SharedHarness};
use crate::runner::Solver;
use crate::sat::Sat;
use crate::smt::Smt;
use anyhow::{Result, anyhow};

#[derive(Clone)]
pub struct Solvers<F: Family> {
    /// The solver under test.
    pub target: Solver<F>,
    /// Settles what the judge cannot prove. Missing if this build has none and the user named none.
    pub reference: Option<Solver<F>>,
    /// Further solvers, whose answers are compared with the target's.
    pub against: Vec<Solver<F>>,
}

/// A family of programs, and which solvers take it.
pub trait SolverFamily: Family {
    /// The default target, and the reference.
    const BUILT_IN: &'static str;

    fn harness(opened: &Opened) -> Option<SharedHarness<Self>>;

    /// The target that is the reference when the built-in solver is left out of the build.
    fn fallback_reference() -> Option<String> {
        None
    }
}

impl SolverFamily for Smt {
    const BUILT_IN: &'static str = "z3";

    fn harness(opened: &Opened) -> Option<SharedHarness<Smt>> {
        opened.smt.clone()
    }

    fn fallback_reference() -> Option<String> {
        harnesses::released_reference()
    }
}

impl SolverFamily for Sat {
    const BUILT_IN: &'static str = "cadical";

    fn harness(opened: &Opened) -> Option<SharedHarness<Sat>> {
        opened.sat.clone()
    }
}

impl<F: SolverFamily> Solvers<F> {
    #[cfg(test)]
    pub fn open(target: &str, against: &[String]) -> Result<Solvers<F>> {
        Self::with_reference(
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
    pub fn with_reference(
        target: Solver<F>,
        reference: Option<Solver<F>>,
        against: Vec<Solver<F>>,
    ) -> Result<Solvers<F>> {
        let reference = match reference {
            Some(named) => Some(named),
            None if target.name == F::BUILT_IN => Some(target.clone()),
            None if Self::harness(F::BUILT_IN).is_ok() => Some(Self::probe(F::BUILT_IN)?),
            None => F::fallback_reference()
                .map(|name| Self::probe(&name))
                .transpose()?,
        };
        Ok(Solvers {
            target,
            reference,
            against,
        })
    }

    /// Loads a solver without running it.
    pub fn harness(name: &str) -> Result<SharedHarness<F>> {
        Self::harness_with_table(name, None)
    }

    /// Loads a solver that may have an `--option-table`.
    pub fn harness_with_table(name: &str, table: Option<&OptionTable>) -> Result<SharedHarness<F>> {
        let opened = harnesses::open(name, table).map_err(|reason| anyhow!(reason))?;
        Self::harness_of(name, &opened)
    }

    pub fn harness_of(name: &str, opened: &Opened) -> Result<SharedHarness<F>> {
        F::harness(opened)
            .ok_or_else(|| anyhow!("{name} takes no {} input", F::NAME.to_uppercase()))
    }
}
