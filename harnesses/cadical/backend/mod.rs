//! Drives CaDiCaL. A call that CaDiCaL's contract forbids in the state at hand is skipped.

mod calls;
mod propagator;
mod search;

use super::api::sys::*;
use super::api::{Api, IS_RECENT};
use super::profile::BASE_OPTIONS;
use crate::base::Answer;
use crate::harnesses::ffi::{Caller, ReplyKind, Session, text};
use crate::harnesses::sat_driver::{
    FailedAssumptions, Result, RunContext, SatBackend, report_proof,
};
use crate::sat::{Call, Lit, Reply};
use rustc_hash::FxHashMap;

pub struct Backend<'a> {
    api: Api<'a>,
    state: SolverState,
}

/// What the backend must know about the solver to stay within its contract.
#[derive(Default)]
struct SolverState {
    /// The highest variable that a call has named so far.
    highest_variable: Lit,
    /// Whether a call has ended the phase in which the solver may be configured.
    configured: bool,
    /// Whether the solver's own checkers are on.
    checks_itself: bool,
    /// Whether the solver adds variables of its own, by factoring.
    adds_variables: bool,
    /// Whether the tracer for the judge's proof is connected.
    has_tracer: bool,
    has_proof_file: bool,
    /// Whether a model may be read.
    has_model: bool,
    /// Whether the last answer still stands, so that its assumptions are still in the solver.
    has_answer: bool,
    /// The program's own limits on the next search.
    conflict_limit: Option<i32>,
    tick_limit: Option<i32>,
    /// Whether a limit on decisions or a terminator may stop the next search.
    may_be_stopped: bool,
    /// How often each variable is frozen.
    frozen: FxHashMap<Lit, u32>,
    /// The clauses that the propagator holds, each ended by 0; `None` if no propagator is connected.
    lemmas: Option<Vec<Lit>>,
}

impl<'a> Backend<'a> {
    pub fn new(session: Session<'a>) -> Backend<'a> {
        Backend {
            api: Api::new(session),
            state: SolverState::default(),
        }
    }

    /// Calls a method that ends the last answer.
    fn change(&mut self, method: squall_call, number: i32) {
        self.state.has_model = false;
        self.state.has_answer = false;
        self.api.call(method, number);
    }

    /// Passes a clause one literal at a time.
    fn change_by_clause(&mut self, method: squall_call, lits: &[Lit]) {
        for &lit in lits.iter().chain(&[0]) {
            self.change(method, lit);
        }
    }

    fn read_model(&self) -> Vec<Lit> {
        // Older releases give the value of a negative literal another sign.
        let method = match *IS_RECENT {
            true => SQUALL_MODEL,
            false => SQUALL_POSITIVE_MODEL,
        };
        if self.state.highest_variable > 0 {
            self.api.call(method, self.state.highest_variable);
        }
        self.api.take(SQUALL_LITS)
    }

    fn report_buffer(&self, buffer: squall_buffer, reply: fn(Vec<Lit>) -> Reply, run: &RunContext) {
        let lits = self.api.take(buffer);
        if !lits.is_empty() {
            run.reply(reply(lits));
        }
    }

    /// Reports the proof so far, and then the clauses and units that the callbacks got, which the proof justifies.
    fn report_claims(&mut self, run: &RunContext) {
        report_proof(self, run);
        self.report_buffer(SQUALL_LEARNED, Reply::Learned, run);
        self.report_buffer(SQUALL_UNITS, Reply::Fixed, run);
    }

    fn end_configuration(&mut self, run: &RunContext) {
        self.state.configured = true;
        self.state.checks_itself = self.api.peek(SQUALL_GET, c"check") != 0;
        self.state.adds_variables = self.api.peek(SQUALL_GET, c"factor") != 0;
        // The solver's own variables then come after all of the program's.
        if self.state.adds_variables {
            self.api.call(SQUALL_DECLARE, run.program.max_variable());
        }
    }
}

impl Caller for Backend<'_> {
    fn session(&self) -> &Session<'_> {
        &self.api.session
    }
}

impl SatBackend for Backend<'_> {
    fn open(&mut self, run: &RunContext) -> Result {
        self.api.open();
        for (name, value) in BASE_OPTIONS.into_iter().chain(run.numeric_options()) {
            self.api.call_named(SQUALL_SET, &text(name), value);
        }
        Ok(())
    }

    fn close(&mut self, run: &RunContext) -> Result {
        self.report_claims(run);
        Ok(self.api.squall_cadical_delete()?)
    }

    fn before_call(&mut self, call: &Call, run: &RunContext) {
        if !self.state.configured && !call.verb.configures() {
            self.end_configuration(run);
        }
        for lit in call.lits() {
            self.state.highest_variable = self.state.highest_variable.max(lit.abs());
        }
    }

    fn add_clause(&mut self, lits: &[Lit]) -> Result {
        self.change_by_clause(SQUALL_ADD, lits);
        Ok(())
    }

    fn assume(&mut self, lit: Lit) -> Result {
        self.change(SQUALL_ASSUME, lit);
        Ok(())
    }

    fn solve(&mut self, run: &RunContext) -> Result<Answer> {
        Ok(self.search(SQUALL_SOLVE, 0, run))
    }

    fn model(&mut self, _: &RunContext) -> Result<Option<Vec<Lit>>> {
        Ok(Some(self.read_model()))
    }

    fn failed(&mut self, run: &RunContext) -> Result<Option<FailedAssumptions>> {
        let has_failed = |method, lit| self.api.ask(ReplyKind::Core, method, lit) != 0;
        let mut assumptions = run.state.assumptions.clone();
        assumptions.retain(|&lit| has_failed(SQUALL_FAILED, lit));
        let constraint = run.state.constraint.is_some() && has_failed(SQUALL_CONSTRAINT_FAILED, 0);
        Ok(Some(FailedAssumptions {
            assumptions,
            constraint,
        }))
    }

    fn take_proof(&mut self) -> Vec<i32> {
        self.api.take(SQUALL_PROOF)
    }

    fn other_call(&mut self, call: &Call, run: &RunContext) -> Result {
        self.dispatch(call, run)
    }

    fn after_check(&mut self, run: &RunContext) -> Result {
        self.report_claims(run);
        if let Some(promise) = self.api.broken_promise() {
            run.reply(Reply::BrokenPropagatorPromise(promise));
        }
        Ok(())
    }
}
