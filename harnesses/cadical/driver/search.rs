//! The calls that search, and what is read after them.

use super::*;

impl Driver<'_, '_> {
    pub fn check(&mut self, call: squall_call, arg: i32) {
        let mut ends = Vec::new();
        for ((name, unit), own) in BUDGETS.into_iter().zip(std::mem::take(&mut self.budgets)) {
            if let Some(budget) = own
                .into_iter()
                .chain(self.work.map(|work| unit.saturating_mul(work)))
                .min()
            {
                ends.push((
                    name,
                    self.session.named(SQUALL_STATISTIC, name, 0) + i64::from(budget),
                ));
                self.limit(name, budget, false);
            }
        }
        let answer = match self.call(call, arg) {
            10 => Answer::Sat,
            20 => Answer::Unsat,
            _ if call != SQUALL_SOLVE || self.stoppable => Answer::Limit,
            _ if ends
                .iter()
                .any(|&(name, end)| self.session.named(SQUALL_STATISTIC, name, 0) >= end) =>
            {
                Answer::Limit
            }
            _ => Answer::Unknown,
        };
        (self.satisfied, self.answered) = (answer == Answer::Sat, true);
        if std::mem::take(&mut self.stoppable) {
            self.call(SQUALL_NO_TERMINATOR, 0);
        }
        if self.traced || self.proof_open {
            self.call(SQUALL_CONCLUDE, 0);
        }
        self.report(SQUALL_PROOF, Reply::Proof);
        self.reply(Reply::Answer(answer));
        match answer {
            Answer::Sat => self.report_model(),
            Answer::Unsat => {
                let mut assumptions = self.state.assumptions.clone();
                assumptions.retain(|&lit| self.call(SQUALL_FAILED, lit) != 0);
                let constraint =
                    self.state.constraint.is_some() && self.call(SQUALL_CONSTRAINT_FAILED, 0) != 0;
                self.reply(Reply::Failed {
                    assumptions,
                    constraint,
                });
            }
            _ => {}
        }
        // Under a constraint the list holds a decision too.
        if call == SQUALL_PROPAGATE && answer != Answer::Unsat && self.state.constraint.is_none() {
            self.call(SQUALL_IMPLIED, 0);
            self.report(SQUALL_LITS, Reply::Implied);
        }
        self.report_claims();
        if let Some(promise) = self.session.broken() {
            self.reply(Reply::Broken(promise.into()));
        }
    }

    /// Ends the assumptions and the constraint, for calls that leave them in the solver.
    pub fn forget_assumptions(&mut self) {
        if self.answered || !self.state.assumptions.is_empty() {
            self.change(SQUALL_RESET_ASSUMPTIONS, 0);
        }
        if self.state.constraint.is_some() {
            self.change(SQUALL_RESET_CONSTRAINT, 0);
        }
    }

    pub fn cubes(&mut self, depth: i32) {
        // Unlike the other searches, this one neither ends the last answer nor leaves the first state.
        self.change(SQUALL_DECLARE, 0);
        if self.call(SQUALL_CUBES, depth) == 20 {
            self.report(SQUALL_PROOF, Reply::Proof);
            self.reply(Reply::Answer(Answer::Unsat));
        }
        self.forget_assumptions();
    }

    pub fn copy(&mut self) {
        self.forget_assumptions();
        // A copy can neither declare its variables, nor show its own checkers where its clauses came from.
        if !self.factors && !self.checks {
            self.disconnect();
            self.change(SQUALL_COPY, 0);
            self.report_claims();
            self.frozen.clear();
            (self.traced, self.proof_open) = (false, false);
            self.reply(Reply::Copied);
        }
    }
}
