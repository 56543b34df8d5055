//! The solvers that take part in a trial.

use crate::base::Family;
use crate::harnesses::{self, Opened, OptionTable, SharedHarness};
use crate::runner::Solver;
use crate::sat::Sat;
use crate::smt::Smt;
use anyhow::{Context, Result, anyhow};

#[derive(Clone)]
pub struct Solvers<F: Family> {
    /// The solver under test.
    pub target: Solver<F>,
    /// Settles what the judge cannot prove. Missing if this build has none and the user named none.
    pub reference: Option<Solver<F>>,
    /// Asked before the reference, if that is the same solver as the target.
    pub independent: Vec<Solver<F>>,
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

    /// The targets of the other solvers that are at hand to give a second opinion.
    fn independent_solvers() -> Vec<String> {
        Vec::new()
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

    fn independent_solvers() -> Vec<String> {
        harnesses::fetched_references()
    }
}

impl SolverFamily for Sat {
    const BUILT_IN: &'static str = match cfg!(feature = "kissat") && !cfg!(feature = "cadical") {
        true => "kissat",
        false => "cadical",
    };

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

    /// Adds the built-in reference, unless another is given. If the built-in one would judge itself, adds the
    /// independent solvers that are at hand too.
    pub fn with_reference(
        target: Solver<F>,
        reference: Option<Solver<F>>,
        against: Vec<Solver<F>>,
    ) -> Result<Solvers<F>> {
        let is_named = reference.is_some();
        let reference = match reference {
            Some(named) => Some(named),
            None if target.name == F::BUILT_IN => Some(target.clone()),
            None if Self::harness(F::BUILT_IN).is_ok() => Some(Self::probe(F::BUILT_IN)?),
            None => F::fallback_reference()
                .map(|name| Self::probe(&name))
                .transpose()?,
        };
        let is_the_target = |solver: &Solver<F>| solver.profile.solver == target.profile.solver;
        let mut independent = Vec::new();
        if !is_named && reference.as_ref().is_some_and(is_the_target) {
            for name in F::independent_solvers() {
                let hint = "a solver for second opinions does not start; SQUALL_REFERENCES= leaves them out";
                independent.push(Self::probe(&name).context(hint)?);
            }
        }
        Ok(Solvers {
            target,
            reference,
            independent,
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
