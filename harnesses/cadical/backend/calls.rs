//! Maps the calls beyond `add`, `assume` and `solve` to CaDiCaL's methods.

use super::Backend;
use super::propagator::Delivery;
use crate::harnesses::cadical::api::IS_RECENT;
use crate::harnesses::cadical::api::sys::*;
use crate::harnesses::ffi::ReplyKind;
use crate::harnesses::sat_driver::{Result, RunContext};
use crate::sat::{Call, Lit, Reply, Verb};
use std::ffi::CStr;

/// CaDiCaL's named sets of options, by the argument of `configure`.
const CONFIGURATIONS: [&CStr; 4] = [c"default", c"plain", c"sat", c"unsat"];

/// The highest level of `optimize` under a work limit. Higher levels raise efforts that no limit bounds, so that a run
/// would pass for a hang.
const MAX_LIMITED_OPTIMIZE: i32 = 2;

impl Backend<'_> {
    pub(super) fn dispatch(&mut self, call: &Call, run: &RunContext) -> Result {
        let arg = call.arg();
        let Backend { api, state } = self;
        let has_propagator = state.lemmas.is_some();
        match call.verb {
            Verb::Constrain => self.change_by_clause(SQUALL_CONSTRAIN, &call.args),
            Verb::ResetAssumptions => self.change(SQUALL_RESET_ASSUMPTIONS, 0),
            Verb::ResetConstraint => self.change(SQUALL_RESET_CONSTRAINT, 0),
            Verb::Simplify => self.simplify(arg, run)?,
            Verb::Propagate => self.propagate(run)?,
            Verb::Lookahead => self.lookahead(run),
            Verb::Cubes => self.cubes(arg, run),
            Verb::Copy => self.copy(run),

            Verb::Flip | Verb::Flippable if state.has_model && !has_propagator => {
                self.flip(call, run)
            }
            Verb::Fixed => self.fixed(arg, run),
            Verb::Traverse => self.traverse(run),
            Verb::Inspect => self.inspect(arg),

            Verb::Freeze => {
                *state.frozen.entry(arg.abs()).or_default() += 1;
                api.call(SQUALL_FREEZE, arg);
            }
            Verb::Melt => self.melt(arg, run),
            Verb::Phase => _ = api.call(SQUALL_PHASE, arg),
            Verb::Unphase => _ = api.call(SQUALL_UNPHASE, arg),
            Verb::Declare => self.declare(arg),
            Verb::Optimize if run.has_work_limit() => {
                api.call(SQUALL_OPTIMIZE, arg.min(MAX_LIMITED_OPTIMIZE));
            }
            Verb::Optimize => _ = api.call(SQUALL_OPTIMIZE, arg),
            Verb::LimitConflicts => state.conflict_limit = Some(arg),
            Verb::LimitTicks => state.tick_limit = Some(arg),
            Verb::LimitDecisions => {
                state.may_be_stopped = true;
                api.call_named(SQUALL_LIMIT, c"decisions", arg);
            }
            Verb::LimitPreprocessing => _ = api.call_named(SQUALL_LIMIT, c"preprocessing", arg),
            Verb::LimitLocalSearch => _ = api.call_named(SQUALL_LIMIT, c"localsearch", arg),
            // The solver's own check of a core fails when a terminator stops it.
            Verb::Terminate if !state.checks_itself => {
                state.may_be_stopped = true;
                api.call(SQUALL_TERMINATE, arg);
            }
            Verb::Learn if arg > 0 => _ = api.call(SQUALL_LEARN, arg),
            Verb::Learn => _ = api.call(SQUALL_NO_LEARNER, 0),
            Verb::Listen if arg > 0 => _ = api.call(SQUALL_LISTEN, 0),
            Verb::Listen => _ = api.call(SQUALL_NO_LISTENER, 0),

            Verb::Configure if !state.configured => {
                api.call_named(SQUALL_CONFIGURE, CONFIGURATIONS[arg as usize], 0);
            }
            Verb::Trace if !state.configured && !state.has_tracer => {
                state.has_tracer = true;
                match arg > 0 && *IS_RECENT {
                    true => api.call(SQUALL_TRACE_AND_FINALIZE, 0),
                    false => api.call(SQUALL_TRACE, 0),
                };
            }
            Verb::OpenProof if !state.configured && !state.has_proof_file => {
                state.has_proof_file = true;
                api.call(SQUALL_OPEN_PROOF, 0);
            }
            Verb::FlushProof if state.has_proof_file => _ = api.call(SQUALL_FLUSH_PROOF, 0),
            Verb::CloseProof if state.has_proof_file => {
                state.has_proof_file = false;
                api.call(SQUALL_CLOSE_PROOF, 0);
            }

            Verb::Connect if !has_propagator => self.connect(arg),
            Verb::Disconnect => self.disconnect(),
            Verb::Observe if has_propagator && api.is_observable(arg) => {
                api.call(SQUALL_OBSERVE, arg);
            }
            Verb::Unobserve if has_propagator => _ = api.call(SQUALL_UNOBSERVE, arg),
            Verb::Lemma => self.add_lemma(&call.args, Delivery::Eager),
            Verb::LazyLemma => self.add_lemma(&call.args, Delivery::WhenFalse),
            Verb::ReasonLemma => self.add_lemma(&call.args, Delivery::AsReason),
            Verb::Decide if has_propagator => _ = api.call(SQUALL_DECIDE, arg),
            Verb::Backtrack if has_propagator => _ = api.call(SQUALL_BACKTRACK, arg),
            _ => {}
        }
        Ok(())
    }

    /// The count also chooses among CaDiCaL's three ways to declare variables.
    fn declare(&mut self, count: i32) {
        if count == 1 {
            self.change(SQUALL_DECLARE_ONE, 0);
        } else if count % 2 == 0 && !self.state.adds_variables {
            self.change(SQUALL_RESIZE, self.state.highest_variable + count);
        } else {
            self.change(SQUALL_DECLARE, count);
        }
    }

    fn flip(&mut self, call: &Call, run: &RunContext) {
        let flippable = self.api.ask(ReplyKind::Value, SQUALL_FLIPPABLE, call.arg());
        if call.verb == Verb::Flip {
            let flipped = self.api.ask(ReplyKind::Value, SQUALL_FLIP, call.arg());
            if flipped != flippable {
                run.reply(Reply::Broken("`flip` and `flippable` disagree".into()));
            } else if flipped != 0 {
                run.reply(Reply::Model(self.read_model()));
            }
        }
    }

    fn fixed(&mut self, lit: Lit, run: &RunContext) {
        let sign = self.api.ask(ReplyKind::Value, SQUALL_FIXED, lit) as Lit;
        if sign != 0 {
            self.report_claims(run);
            run.reply(Reply::Fixed(vec![sign * lit]));
        }
    }

    fn traverse(&mut self, run: &RunContext) {
        // The constraint would be listed like a clause of the formula.
        if run.state.constraint.is_none() && !self.state.has_answer {
            self.api.call(SQUALL_CLAUSES, 0);
        }
        self.api.call(SQUALL_WITNESSES, 0);
        self.report_claims(run);
        if self.api.ask(ReplyKind::Value, SQUALL_STOP_TRAVERSALS, 0) != 0 {
            run.reply(Reply::Broken(
                "a traversal ignores its iterator's reply".into(),
            ));
        }
    }

    fn melt(&mut self, lit: Lit, run: &RunContext) {
        let Some(count @ 1..) = self.state.frozen.get_mut(&lit.abs()) else {
            return;
        };
        *count -= 1;
        if self.api.ask(ReplyKind::Value, SQUALL_FROZEN, lit) == 0 {
            run.reply(Reply::Broken("a variable melted by itself".into()));
        } else {
            self.api.call(SQUALL_MELT, lit);
        }
    }

    /// Calls one of the methods that only count, look up or print.
    fn inspect(&self, which: i32) {
        // A client may ask about a variable that the solver has never seen, but not about one that the solver added.
        let last_variable = self.state.highest_variable + Lit::from(!self.state.adds_variables);
        match which {
            1 => self.api.call(SQUALL_ASK_ABOUT_ALL, last_variable),
            2 => self.api.call(SQUALL_STATISTICS, 0),
            3 => self.api.call(SQUALL_RESOURCES, 0),
            4 => self.api.call(SQUALL_SHOW_OPTIONS, 0),
            5 => self.api.call(SQUALL_WRITE_DIMACS, 0),
            6 => self.api.call(SQUALL_WRITE_EXTENSION, 0),
            7 if *IS_RECENT => self.api.call_named(SQUALL_STATISTIC, c"eliminated", 0),
            _ => self.api.call(SQUALL_COUNT, 0),
        };
    }
}
