//! What the driver needs from a solver object.

use super::Run;
use crate::base::Answer;
use crate::harnesses::ffi::{Error, Result};
use crate::smt::{Call, TermId};

pub struct CheckResult {
    /// It is `Limit`, and not `Unknown`, if a limit stopped the solver.
    pub answer: Answer,
    /// The solver's words on why it has no answer.
    pub reason: String,
}

impl From<Answer> for CheckResult {
    fn from(answer: Answer) -> CheckResult {
        CheckResult {
            answer,
            reason: String::new(),
        }
    }
}

/// The solver object of one test. The driver makes only calls that the solver's profile lists. Dropping it deletes the solver.
pub trait SmtBackend: Sized {
    type Term: Copy;

    /// Whether the solver promises right answers after a limit has interrupted it. If not, the run ends there.
    const SOUND_AFTER_LIMIT: bool = true;

    fn assert(&mut self, formula: Self::Term) -> Result<()>;
    fn push(&mut self) -> Result<()>;
    fn pop(&mut self, scopes: u32) -> Result<()>;

    /// It must call `Session::observe(ReplyKind::Answer)` after the function that gives the answer.
    fn check(&mut self, assumptions: &[Self::Term]) -> Result<CheckResult>;

    /// A term's value in the model, as SMT-LIB text. The last function that it calls must be the one that returns the
    /// text, since a reproducer compares that.
    fn value_text(&mut self, _term: Self::Term) -> Result<String> {
        Err(Error::Missing("values"))
    }

    /// For each of these assertions and assumptions, whether it is in the unsat core.
    fn in_core(&mut self, _formulas: &[Self::Term]) -> Result<Vec<bool>> {
        Err(Error::Missing("unsat cores"))
    }

    /// Asserts a formula that a core may name. `call` is the index of the program's call.
    fn assert_tracked(&mut self, formula: Self::Term, _call: usize) -> Result<()> {
        self.assert(formula)
    }

    /// Drops all assertions and scopes.
    fn reset(&mut self) -> Result<()> {
        Err(Error::Missing("a reset"))
    }

    /// Sets an option between calls.
    fn set_option(&mut self, _name: &str, _value: &str) -> Result<()> {
        Err(Error::Missing("options between calls"))
    }

    /// All the work done so far, in the unit of `Limits::work`. Only `Feature::Work` needs it.
    fn work(&mut self) -> Result<f64> {
        Err(Error::Missing("a count of work"))
    }

    // A solver with more to its API than the above overrides the methods below.

    /// Replies with the model of a check that was `sat`.
    fn report_model(run: &mut Run<Self>, assumptions: &[TermId]) -> Result<()> {
        run.report_model_from_text(assumptions)
    }

    /// Replies with the values of terms in the last model.
    fn report_values(run: &mut Run<Self>, terms: &[TermId]) -> Result<()> {
        run.report_values_from_text(terms)
    }

    /// Replies with the core of a check that was `unsat`.
    fn report_core(run: &mut Run<Self>, assumptions: &[TermId]) -> Result<()> {
        run.report_core_by_membership(assumptions)
    }

    /// Runs in each `Call::Check`, after any model and before any core.
    fn after_check(_run: &mut Run<Self>, _answer: Answer) -> Result<()> {
        Ok(())
    }

    /// Makes a call for which this trait has no method, such as one with a tactic.
    fn other_call(_run: &mut Run<Self>, _call: &Call) -> Result<()> {
        Err(Error::Missing("this call"))
    }
}
