//! Makes Yices's checks. Where its contexts lack something that SMT-LIB has, this does what `yices-smt2` does.
//!
//! Yices has no counter of work and no callback, so only a test's timeout bounds a check.

use super::api::{Api, Model, Term, Vector, length, unless_code};
use super::setup::Solver;
use crate::base::Answer;
use crate::harnesses::ffi::{ReplyKind, Result};
use crate::harnesses::smt_driver::{CheckResult, SmtBackend};

/// Values of `smt_status_t`.
const SAT: i32 = 3;
const UNSAT: i32 = 4;

/// `CTX_INVALID_OPERATION`.
const INVALID_OPERATION: [i32; 1] = [400];

/// A scope that the program has opened.
struct Scope {
    /// The length of `Backend::tracked` when it was opened.
    tracked: usize,
    /// Whether Yices has it too. A context that is already unsatisfiable opens none.
    is_in_context: bool,
}

pub struct Backend<'a> {
    api: &'a Api<'a>,
    solver: Solver,
    scopes: Vec<Scope>,
    /// The tracked assertions in force. A core holds only assumptions, so each check assumes these.
    tracked: Vec<Term>,
    /// The assertions of a one-shot context, which must get them all at once: it may break their symmetries.
    delayed: Vec<Term>,
    /// Whether the last check's assumptions are still asserted, in a scope of their own.
    has_assumption_scope: bool,
    /// The model of the last check, once a value has been asked for.
    model: Option<Model>,
}

impl<'a> Backend<'a> {
    pub fn new(api: &'a Api<'a>, solver: Solver) -> Backend<'a> {
        Backend {
            api,
            solver,
            scopes: Vec::new(),
            tracked: Vec::new(),
            delayed: Vec::new(),
            has_assumption_scope: false,
            model: None,
        }
    }

    /// Drops what the last check left.
    fn end_check(&mut self) -> Result<()> {
        if let Some(model) = self.model.take() {
            self.api.yices_free_model(model)?;
        }
        if std::mem::take(&mut self.has_assumption_scope) {
            self.api.yices_pop(self.solver.context)?;
        }
        Ok(())
    }

    /// Gives false if the context is unsatisfiable, and so stays as it is.
    fn push_context(&self) -> Result<bool> {
        let context = self.solver.context;
        let pushed = match self.api.yices_context_status(context)? {
            UNSAT => unless_code(&INVALID_OPERATION, self.api.yices_push(context))?,
            _ => Some(self.api.yices_push(context)?),
        };
        Ok(pushed.is_some())
    }
}

impl SmtBackend for Backend<'_> {
    type Term = Term;

    fn assert(&mut self, formula: Term) -> Result<()> {
        self.end_check()?;
        if self.solver.is_one_shot {
            self.delayed.push(formula);
        } else {
            self.api.assert(self.solver.context, &[formula])?;
        }
        Ok(())
    }

    fn assert_tracked(&mut self, formula: Term, _: usize) -> Result<()> {
        self.tracked.push(formula);
        Ok(())
    }

    fn push(&mut self) -> Result<()> {
        self.end_check()?;
        self.scopes.push(Scope {
            tracked: self.tracked.len(),
            is_in_context: self.push_context()?,
        });
        Ok(())
    }

    fn pop(&mut self, scopes: u32) -> Result<()> {
        self.end_check()?;
        let kept = self.scopes.len() - scopes as usize;
        for scope in self.scopes.drain(kept..).rev() {
            self.tracked.truncate(scope.tracked);
            if scope.is_in_context {
                self.api.yices_pop(self.solver.context)?;
            }
        }
        Ok(())
    }

    fn reset(&mut self) -> Result<()> {
        self.end_check()?;
        self.scopes.clear();
        self.tracked.clear();
        self.api.yices_reset_context(self.solver.context)
    }

    fn check(&mut self, assumptions: &[Term]) -> Result<CheckResult> {
        self.end_check()?;
        let api = self.api;
        let Solver {
            context,
            parameters,
            ..
        } = self.solver;
        if !self.delayed.is_empty() {
            api.assert(context, &self.delayed)?;
        }
        let mut assumptions = [&self.tracked, assumptions].concat();
        // MCSAT takes no formulas as assumptions.
        if self.solver.is_mcsat && !assumptions.is_empty() {
            self.has_assumption_scope = self.push_context()?;
            api.assert(context, &std::mem::take(&mut assumptions))?;
        }
        let status = api.check(context, parameters, &assumptions)?;
        api.session.observe(ReplyKind::Answer);
        Ok(CheckResult::from(match status {
            SAT => Answer::Sat,
            UNSAT => Answer::Unsat,
            _ => Answer::Unknown,
        }))
    }

    fn value_text(&mut self, term: Term) -> Result<String> {
        let model = match self.model {
            Some(model) => model,
            None => self.api.model(self.solver.context)?,
        };
        self.model = Some(model);
        self.api.value_text(model, term)
    }

    /// Equal terms have one index, so indices can be compared. MCSAT gives no cores, so its core is all the formulas.
    fn in_core(&mut self, formulas: &[Term]) -> Result<Vec<bool>> {
        if self.solver.is_mcsat {
            return Ok(vec![true; formulas.len()]);
        }
        let session = self.api.session;
        let mut vector: Vector = [std::ptr::null(); 2];
        self.api.yices_init_term_vector(&mut vector)?;
        self.api
            .yices_get_unsat_core(self.solver.context, &mut vector)?;
        let size = length(&vector);
        session.observe_that(ReplyKind::Core, || {
            format!(
                "(uintptr_t) {} >> 32 == {size}",
                session.variable(vector[0])
            )
        });
        // SAFETY: the vector holds this many terms.
        let core: Vec<Term> =
            session.unrecorded(|| unsafe { session.items(vector[1].cast(), size) });
        self.api.yices_delete_term_vector(&mut vector)?;
        Ok(formulas.iter().map(|term| core.contains(term)).collect())
    }
}

impl Drop for Backend<'_> {
    fn drop(&mut self) {
        // Freeing reports no error. `yices_exit` would free these too, but after the terms that an MCSAT context reads.
        let _ = self.model.map(|model| self.api.yices_free_model(model));
        let _ = self.api.yices_free_context(self.solver.context);
        let _ = self.api.yices_free_param_record(self.solver.parameters);
    }
}
