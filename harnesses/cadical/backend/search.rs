//! Makes the calls that search or preprocess. Each of them ends the assumptions and the constraint.

use super::Backend;
use crate::base::Answer;
use crate::harnesses::cadical::api::IS_RECENT;
use crate::harnesses::cadical::api::sys::*;
use crate::harnesses::ffi::ReplyKind;
use crate::harnesses::sat_driver::{
    Result, RunContext, SatBackend, decided, report_answer, report_proof,
};
use crate::sat::Reply;

/// How many conflicts make one unit of work.
const CONFLICTS_PER_WORK: i32 = 1000;
/// How many ticks make one unit of work. Ticks bound large formulas, whose conflicts cost more.
const TICKS_PER_WORK: i32 = 100_000;

impl Backend<'_> {
    /// Calls `solve`, `simplify` or `propagate` within the limits.
    pub(super) fn search(&mut self, method: squall_call, number: i32, run: &RunContext) -> Answer {
        let Backend { api, state } = self;
        let conflicts = run.budget(CONFLICTS_PER_WORK, state.conflict_limit.take());
        let ticks = run.budget(TICKS_PER_WORK, state.tick_limit.take());
        // Older releases count no ticks and show no counters, so with them any budget counts as spent.
        let ticks = ticks.filter(|_| *IS_RECENT);
        let read = |counter| IS_RECENT.then(|| api.peek(SQUALL_STATISTIC, counter));
        // For each counter that has a budget, its name and the value at which the budget is spent.
        let ends = [(c"conflicts", conflicts), (c"ticks", ticks)].map(|(counter, budget)| {
            let end = i64::from(budget?) + read(counter).unwrap_or(0);
            api.call_named(SQUALL_LIMIT, counter, budget?);
            Some((counter, end))
        });
        let is_spent = |&(counter, end): &(_, i64)| read(counter).is_none_or(|now| now >= end);
        let answer = match decided(api.ask(ReplyKind::Answer, method, number)) {
            Some(answer) => answer,
            None if method != SQUALL_SOLVE || state.may_be_stopped => Answer::Limit,
            None if ends.iter().flatten().any(is_spent) => Answer::Limit,
            None => Answer::Unknown,
        };
        state.has_model = answer == Answer::Sat;
        state.has_answer = true;
        if std::mem::take(&mut state.may_be_stopped) {
            api.call(SQUALL_NO_TERMINATOR, 0);
        }
        // Older releases refuse to conclude a search that has no answer.
        let can_conclude = *IS_RECENT || matches!(answer, Answer::Sat | Answer::Unsat);
        if can_conclude && (state.has_tracer || state.has_proof_file) {
            api.call(SQUALL_CONCLUDE, 0);
        }
        answer
    }

    pub(super) fn simplify(&mut self, rounds: i32, run: &RunContext) -> Result {
        let answer = self.search(SQUALL_SIMPLIFY, rounds, run);
        report_answer(self, answer, run)?;
        self.after_check(run)
    }

    pub(super) fn propagate(&mut self, run: &RunContext) -> Result {
        let answer = self.search(SQUALL_PROPAGATE, 0, run);
        report_answer(self, answer, run)?;
        // Under a constraint the implied literals hold a decision too.
        if answer != Answer::Unsat && run.state.constraint.is_none() {
            self.api.call(SQUALL_IMPLIED, 0);
            self.report_buffer(SQUALL_LITS, Reply::Implied, run);
        }
        self.after_check(run)
    }

    pub(super) fn lookahead(&mut self, run: &RunContext) {
        self.change(SQUALL_LOOKAHEAD, 0);
        self.reset_assumptions(run);
    }

    pub(super) fn cubes(&mut self, depth: i32, run: &RunContext) {
        // Unlike the other searches, this one ends neither the last answer nor the configuration, so this call does.
        self.change(SQUALL_DECLARE, 0);
        if decided(self.api.ask(ReplyKind::Answer, SQUALL_CUBES, depth)) == Some(Answer::Unsat) {
            report_proof(self, run);
            run.reply(Reply::Answer(Answer::Unsat));
        }
        self.reset_assumptions(run);
    }

    pub(super) fn copy(&mut self, run: &RunContext) {
        self.reset_assumptions(run);
        // A copy can neither declare its variables, nor show its own checkers where its clauses came from.
        if !self.state.adds_variables && !self.state.checks_itself {
            self.disconnect();
            self.change(SQUALL_COPY, 0);
            self.report_claims(run);
            self.state.frozen.clear();
            self.state.has_tracer = false;
            self.state.has_proof_file = false;
            run.reply(Reply::Copied);
        }
    }

    /// Ends the assumptions and the constraint, for the methods that leave them in the solver.
    fn reset_assumptions(&mut self, run: &RunContext) {
        if self.state.has_answer || !run.state.assumptions.is_empty() {
            self.change(SQUALL_RESET_ASSUMPTIONS, 0);
        }
        if run.state.constraint.is_some() {
            self.change(SQUALL_RESET_CONSTRAINT, 0);
        }
    }
}
