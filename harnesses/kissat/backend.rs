//! Drives Kissat. It is not incremental, so each check gets a new solver, with the assumptions as unit clauses.

use super::api::{Api, Solver};
use super::options::{BASE_OPTIONS, BINARY_PROOF, RESERVE};
use super::proof::{ProofFile, digest};
use crate::base::Answer;
use crate::harnesses::ffi::{Caller, ReplyKind, Session, text};
use crate::harnesses::sat_driver::{
    BackendError, FailedAssumptions, Result, RunContext, SatBackend, decided,
};
use crate::sat::{Call, Lit, Reply, Verb};
use std::ffi::CStr;

/// How many conflicts make one unit of work.
const CONFLICTS_PER_WORK: i32 = 1000;

/// Kissat's named sets of options, by the argument of `configure`.
const CONFIGURATIONS: [&CStr; 4] = [c"default", c"plain", c"sat", c"unsat"];

pub struct Backend<'a> {
    api: Api<'a>,
    configuration: Option<&'static CStr>,
    /// The program's own limits on the next check.
    conflict_limit: Option<i32>,
    decision_limit: Option<i32>,
    /// The highest variable of the last check.
    max_variable: Lit,
    /// The proof of the last check, until it is reported.
    proof: Vec<u8>,
}

impl<'a> Backend<'a> {
    pub fn new(session: Session<'a>) -> Backend<'a> {
        Backend {
            api: Api::new(session),
            configuration: None,
            conflict_limit: None,
            decision_limit: None,
            max_variable: 0,
            proof: Vec::new(),
        }
    }

    fn release(&mut self) -> Result {
        if self.api.solver != Solver::NULL {
            self.api.kissat_release()?;
            self.api.solver = Solver::NULL;
        }
        Ok(())
    }

    /// Makes a solver, and gives it the options and the clauses in force. It writes its proof to `proof`.
    fn load(&mut self, proof: &ProofFile, run: &RunContext) -> Result {
        self.api.solver = self.api.kissat_init()?;
        let mut is_binary = true;
        let mut reserves = true;
        for (name, value) in BASE_OPTIONS.into_iter().chain(run.numeric_options()) {
            match name {
                BINARY_PROOF => is_binary = value != 0,
                RESERVE => reserves = value != 0,
                _ => _ = self.api.kissat_set_option(&text(name), value)?,
            }
        }
        if let Some(name) = self.configuration {
            self.api.kissat_set_configuration(name)?;
        }
        self.api.kissat_init_proof(proof.as_argument(), is_binary)?;
        let variables = run.state.all_clauses().flatten().map(|lit| lit.abs());
        self.max_variable = variables.max().unwrap_or(0);
        if reserves {
            self.api.kissat_reserve(self.max_variable)?;
        }
        for clause in run.state.all_clauses() {
            for &lit in clause.iter().chain(&[0]) {
                self.api.kissat_add(lit)?;
            }
        }
        Ok(())
    }

    /// Says whether the check has any limit.
    fn set_limits(&mut self, run: &RunContext) -> Result<bool> {
        let conflicts = run.budget(CONFLICTS_PER_WORK, self.conflict_limit.take());
        if let Some(limit) = conflicts {
            self.api.kissat_set_conflict_limit(limit.unsigned_abs())?;
        }
        let decisions = self.decision_limit.take();
        if let Some(limit) = decisions {
            self.api.kissat_set_decision_limit(limit.unsigned_abs())?;
        }
        Ok(conflicts.or(decisions).is_some())
    }
}

impl Caller for Backend<'_> {
    fn session(&self) -> &Session<'_> {
        &self.api.session
    }
}

impl SatBackend for Backend<'_> {
    fn open(&mut self, _: &RunContext) -> Result {
        Ok(())
    }

    fn close(&mut self, _: &RunContext) -> Result {
        self.release()
    }

    fn add_clause(&mut self, _: &[Lit]) -> Result {
        Ok(())
    }

    fn assume(&mut self, _: Lit) -> Result {
        Ok(())
    }

    fn solve(&mut self, run: &RunContext) -> Result<Answer> {
        self.release()?;
        let proof = ProofFile::open();
        self.load(&proof, run)?;
        let is_limited = self.set_limits(run)?;
        let code = self.api.kissat_solve()?;
        self.api.session.observe(ReplyKind::Answer);
        self.api.kissat_release_proof()?;
        self.proof = proof.bytes();
        let same_proof = || format!("proof_digest() == {}u", digest(&self.proof));
        self.api.session.observe_that(ReplyKind::Proof, same_proof);
        match code {
            0 if is_limited => Ok(Answer::Limit),
            0 => Ok(Answer::Unknown),
            _ => decided(code.into()).ok_or(BackendError::ContractViolated(
                "`kissat_solve` gives none of 0, 10 and 20",
            )),
        }
    }

    fn model(&mut self, _: &RunContext) -> Result<Option<Vec<Lit>>> {
        let mut model = Vec::new();
        for variable in 1..=self.max_variable {
            let value = self.api.kissat_value(variable)?;
            self.api.session.observe(ReplyKind::Model);
            model.extend((value != 0).then_some(value));
        }
        Ok(Some(model))
    }

    fn failed(&mut self, _: &RunContext) -> Result<Option<FailedAssumptions>> {
        Ok(None)
    }

    fn other_call(&mut self, call: &Call, _: &RunContext) -> Result {
        match call.verb {
            Verb::Configure => self.configuration = Some(CONFIGURATIONS[call.arg() as usize]),
            Verb::LimitConflicts => self.conflict_limit = Some(call.arg()),
            Verb::LimitDecisions => self.decision_limit = Some(call.arg()),
            Verb::Inspect if self.api.solver != Solver::NULL => {
                self.api.kissat_print_statistics()?
            }
            _ => {}
        }
        Ok(())
    }

    /// The proof is reported after any answer, since a step that does not follow is a bug even if the answer is right.
    fn after_check(&mut self, run: &RunContext) -> Result {
        run.reply(Reply::drat(std::mem::take(&mut self.proof)));
        Ok(())
    }
}
