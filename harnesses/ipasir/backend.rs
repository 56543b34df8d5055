//! Drives an IPASIR solver. The interface has no limits, so work is counted in polls of the terminator.

use super::Quirk;
use super::api::Api;
use super::callbacks::{self, CallbackState, LEARN_CALLBACK, TERMINATE_CALLBACK};
use crate::base::Answer;
use crate::harnesses::ffi::{Caller, ReplyKind, Session};
use crate::harnesses::sat_driver::{
    BackendError, FailedAssumptions, Result, RunContext, SatBackend, decided,
};
use crate::sat::{Call, Lit, Reply, Verb};
use std::collections::BTreeSet;
use std::sync::atomic::Ordering::Relaxed;

/// How many polls of the terminator make one unit of work.
const POLLS_PER_WORK: i32 = 500;

pub struct Backend<'a> {
    api: Api<'a>,
    callbacks: &'a CallbackState,
    /// Whether each check gets a new solver object, in which the assumptions are unit clauses.
    solves_once: bool,
    /// Whether the solver object has solved.
    used: bool,
    has_terminator: bool,
    /// The program's own limit on the polls of the next check.
    own_limit: Option<i32>,
    /// The variables that the solver object has seen. It need not know any other.
    variables: BTreeSet<Lit>,
    /// A digest of all learned clauses, which a reproducer compares.
    digest: u32,
}

impl<'a> Backend<'a> {
    pub fn new(session: Session<'a>, callbacks: &'a CallbackState) -> Backend<'a> {
        Backend {
            api: Api::new(session),
            callbacks,
            solves_once: false,
            used: false,
            has_terminator: false,
            own_limit: None,
            variables: BTreeSet::new(),
            digest: 0,
        }
    }

    fn add_to_solver(&mut self, lits: &[Lit]) -> Result {
        self.variables.extend(lits.iter().map(|lit| lit.abs()));
        for &lit in lits.iter().chain(&[0]) {
            self.api.ipasir_add(lit)?;
        }
        Ok(())
    }

    /// Gives all that is in force to a solver object that has not solved yet.
    fn load_formula(&mut self, run: &RunContext) -> Result {
        if self.used {
            self.close(run)?;
            self.open(run)?;
        }
        let units = run.state.assumptions.chunks(1);
        let mut clauses = run.state.clauses.iter().copied().chain(units);
        clauses.try_for_each(|clause| self.add_to_solver(clause))
    }

    fn set_limit(&mut self, run: &RunContext) -> Result {
        let limit = run.budget(POLLS_PER_WORK, self.own_limit.take());
        if limit.is_some() && !self.has_terminator && run.profile.supports(Verb::Terminate) {
            self.has_terminator = true;
            self.api
                .ipasir_set_terminate(self.callbacks.as_argument(), TERMINATE_CALLBACK)?;
        }
        let polls = limit.map_or(i64::MAX, i64::from);
        self.callbacks.polls.store(polls, Relaxed);
        if self.has_terminator {
            self.api.session.statement(|| format!("polls = {polls}"));
        }
        Ok(())
    }
}

impl Caller for Backend<'_> {
    fn session(&self) -> &Session<'_> {
        &self.api.session
    }
}

impl SatBackend for Backend<'_> {
    fn open(&mut self, run: &RunContext) -> Result {
        self.solves_once = run.profile.supports(Quirk::SolvesOnce);
        self.has_terminator = false;
        self.variables.clear();
        self.api.solver = self.api.ipasir_init()?;
        Ok(())
    }

    fn close(&mut self, _: &RunContext) -> Result {
        Ok(self.api.ipasir_release()?)
    }

    fn add_clause(&mut self, lits: &[Lit]) -> Result {
        if self.solves_once {
            return Ok(());
        }
        self.add_to_solver(lits)
    }

    fn assume(&mut self, lit: Lit) -> Result {
        if !self.solves_once {
            self.variables.insert(lit.abs());
            self.api.ipasir_assume(lit)?;
        }
        Ok(())
    }

    fn solve(&mut self, run: &RunContext) -> Result<Answer> {
        if self.solves_once {
            self.load_formula(run)?;
        }
        self.used = true;
        self.set_limit(run)?;
        let code = self.api.ipasir_solve()?;
        self.api.session.observe(ReplyKind::Answer);
        match code {
            0 if self.callbacks.polls.load(Relaxed) < 0 => Ok(Answer::Limit),
            0 => Ok(Answer::Unknown),
            _ => decided(code.into()).ok_or(BackendError::ContractViolated(
                "`ipasir_solve` gives none of 0, 10 and 20",
            )),
        }
    }

    fn model(&mut self, _: &RunContext) -> Result<Option<Vec<Lit>>> {
        let mut model = Vec::new();
        for &variable in &self.variables {
            let value = self.api.ipasir_val(variable)?;
            self.api.session.observe(ReplyKind::Model);
            match value {
                0 => {}
                _ if value == variable || value == -variable => model.push(value),
                _ => {
                    return Err(BackendError::ContractViolated(
                        "`ipasir_val` gives another variable",
                    ));
                }
            }
        }
        Ok(Some(model))
    }

    fn failed(&mut self, run: &RunContext) -> Result<Option<FailedAssumptions>> {
        if self.solves_once {
            return Ok(None);
        }
        let mut assumptions = Vec::new();
        for &lit in &run.state.assumptions {
            let failed = self.api.ipasir_failed(lit)? != 0;
            self.api.session.observe(ReplyKind::Core);
            assumptions.extend(failed.then_some(lit));
        }
        let constraint = false;
        Ok(Some(FailedAssumptions {
            assumptions,
            constraint,
        }))
    }

    fn other_call(&mut self, call: &Call, _: &RunContext) -> Result {
        match call.verb {
            Verb::Terminate => self.own_limit = Some(call.arg()),
            Verb::Learn => self.api.ipasir_set_learn(
                self.callbacks.as_argument(),
                call.arg(),
                LEARN_CALLBACK,
            )?,
            _ => {}
        }
        Ok(())
    }

    fn after_check(&mut self, run: &RunContext) -> Result {
        let learned = self.callbacks.take_learned();
        if !learned.is_empty() {
            self.digest = callbacks::fold(self.digest, &learned);
            let same_digest = || format!("digest == {}u", self.digest);
            self.api.session.observe_that(ReplyKind::Value, same_digest);
            run.reply(Reply::Learned(learned));
        }
        Ok(())
    }
}
