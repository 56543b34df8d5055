//! Makes a program's calls, skipping those that CaDiCaL's contract forbids in the state at hand.

mod others;
mod search;

use super::api::*;
use super::profile::BASE;
use crate::base::{Answer, Limits};
use crate::harnesses::Log;
use crate::harnesses::c_text::text;
use crate::sat::{Call, Event, Lit, Program, Reply, State, Verb};
use rustc_hash::FxHashMap;
use std::ffi::CStr;

/// What a check may spend for each unit of `Limits::work`. Ticks bound large formulas, whose conflicts cost more.
const BUDGETS: [(&CStr, i32); 2] = [(c"conflicts", 1000), (c"ticks", 100_000)];
const CONFIGURATIONS: [&CStr; 4] = [c"default", c"plain", c"sat", c"unsat"];

struct Driver<'a, 'l> {
    session: Session<'l>,
    program: &'a Program,
    index: usize,
    state: State<'a>,
    work: Option<i32>,
    /// The highest variable named so far.
    highest: Lit,
    configuring: bool,
    /// Whether the solver's own checkers are on, and whether it adds variables of its own.
    checks: bool,
    factors: bool,
    traced: bool,
    proof_open: bool,
    /// Whether a model may be read, and whether old assumptions linger from the last answer.
    satisfied: bool,
    answered: bool,
    /// The program's own `BUDGETS` for the next check, and whether another limit or a terminator may stop it.
    budgets: [Option<i32>; 2],
    stoppable: bool,
    frozen: FxHashMap<Lit, u32>,
    /// What the propagator holds, if one is connected.
    lemmas: Option<Vec<&'a [Lit]>>,
}

pub fn run(program: &Program, limits: &Limits, log: &mut dyn Log<Event>) {
    let mut session = Session::new(log);
    let number = |value: &str| value.parse().unwrap_or(i32::from(value == "true"));
    for (name, value) in BASE.into_iter().chain(
        program
            .options
            .iter()
            .map(|(name, value)| (&**name, number(value))),
    ) {
        session.named(SQUALL_SET, &text(name), value);
    }
    let mut driver = Driver {
        session,
        program,
        index: 0,
        state: State::default(),
        work: limits.work.map(|work| work.try_into().unwrap_or(i32::MAX)),
        highest: 0,
        configuring: true,
        checks: false,
        factors: false,
        traced: false,
        proof_open: false,
        satisfied: false,
        answered: false,
        budgets: [None; 2],
        stoppable: false,
        frozen: FxHashMap::default(),
        lemmas: None,
    };
    for (index, call) in program.calls.iter().enumerate() {
        driver.index = index;
        driver.session.mark(index);
        if driver.configuring && !call.verb.configures() {
            driver.start();
        }
        driver.highest = call
            .lits()
            .iter()
            .fold(driver.highest, |highest, lit| highest.max(lit.abs()));
        driver.step(call);
        driver.state.step(call);
    }
    driver.report_claims();
}

impl<'a> Driver<'a, '_> {
    fn call(&mut self, call: squall_call, arg: i32) -> i64 {
        self.session.call(call, arg)
    }

    /// Makes a call that ends the last answer.
    fn change(&mut self, call: squall_call, arg: i32) -> i64 {
        (self.satisfied, self.answered) = (false, false);
        self.call(call, arg)
    }

    fn clause(&mut self, call: squall_call, lits: &[Lit]) {
        for &lit in lits.iter().chain(&[0]) {
            self.change(call, lit);
        }
    }

    fn reply(&mut self, reply: Reply) {
        self.session.log.event(&Event {
            call: self.index,
            reply,
        });
    }

    fn report(&mut self, buffer: squall_buffer, reply: fn(Vec<i32>) -> Reply) {
        let words = self.session.take(buffer);
        if !words.is_empty() {
            self.reply(reply(words));
        }
    }

    /// Reports the proof so far, then what the callbacks were told, which it justifies.
    fn report_claims(&mut self) {
        self.report(SQUALL_PROOF, Reply::Proof);
        self.report(SQUALL_LEARNED, Reply::Learned);
        self.report(SQUALL_UNITS, Reply::Fixed);
    }

    fn report_model(&mut self) {
        if self.highest > 0 {
            self.call(SQUALL_MODEL, self.highest);
        }
        let model = self.session.take(SQUALL_LITS);
        self.reply(Reply::Model(model));
    }

    fn start(&mut self) {
        self.configuring = false;
        self.checks = self.session.named(SQUALL_GET, c"check", 0) != 0;
        self.factors = self.session.named(SQUALL_GET, c"factor", 0) != 0;
        // The solver's own variables then come after all of the program's.
        if self.factors {
            self.call(SQUALL_DECLARE, self.program.max_variable());
        }
    }

    fn limit(&mut self, name: &CStr, value: i32, stops: bool) {
        self.stoppable |= stops;
        self.session.named(SQUALL_LIMIT, name, value);
    }

    fn step(&mut self, call: &'a Call) {
        let (arg, connected) = (call.arg(), self.lemmas.is_some());
        match call.verb {
            Verb::Add => self.clause(SQUALL_ADD, &call.args),
            Verb::Constrain => self.clause(SQUALL_CONSTRAIN, &call.args),
            Verb::Assume => _ = self.change(SQUALL_ASSUME, arg),
            Verb::ResetAssumptions => _ = self.change(SQUALL_RESET_ASSUMPTIONS, 0),
            Verb::ResetConstraint => _ = self.change(SQUALL_RESET_CONSTRAINT, 0),
            Verb::Solve => self.check(SQUALL_SOLVE, 0),
            Verb::Simplify => self.check(SQUALL_SIMPLIFY, arg),
            Verb::Propagate => self.check(SQUALL_PROPAGATE, 0),
            Verb::Lookahead => {
                self.change(SQUALL_LOOKAHEAD, 0);
                self.forget_assumptions();
            }
            Verb::Cubes => self.cubes(arg),
            Verb::Copy => self.copy(),

            Verb::Flip | Verb::Flippable if self.satisfied && !connected => self.flip(call),
            Verb::Fixed => {
                let value = self.call(SQUALL_FIXED, arg) as Lit;
                if value != 0 {
                    self.report_claims();
                    self.reply(Reply::Fixed(vec![value * arg]));
                }
            }
            Verb::Traverse => {
                // The constraint would be listed like a clause of the formula.
                if self.state.constraint.is_none() && !self.answered {
                    self.call(SQUALL_CLAUSES, 0);
                }
                self.call(SQUALL_WITNESSES, 0);
                self.report_claims();
            }
            Verb::Inspect => self.inspect(arg),

            Verb::Freeze => {
                *self.frozen.entry(arg.abs()).or_default() += 1;
                self.call(SQUALL_FREEZE, arg);
            }
            Verb::Melt => self.melt(arg),
            Verb::Phase => _ = self.call(SQUALL_PHASE, arg),
            Verb::Unphase => _ = self.call(SQUALL_UNPHASE, arg),
            Verb::Declare if arg == 1 => _ = self.change(SQUALL_DECLARE_ONE, 0),
            Verb::Declare if arg % 2 == 0 && !self.factors => {
                _ = self.change(SQUALL_RESIZE, self.highest + arg)
            }
            Verb::Declare => _ = self.change(SQUALL_DECLARE, arg),
            // Higher levels lift efforts that no work limit bounds past their ceilings, and would pass for a hang.
            Verb::Optimize => {
                _ = self.call(
                    SQUALL_OPTIMIZE,
                    if self.work.is_some() { arg.min(2) } else { arg },
                )
            }
            Verb::LimitConflicts => self.budgets[0] = Some(arg),
            Verb::LimitDecisions => self.limit(c"decisions", arg, true),
            Verb::LimitTicks => self.budgets[1] = Some(arg),
            Verb::LimitPreprocessing => self.limit(c"preprocessing", arg, false),
            Verb::LimitLocalSearch => self.limit(c"localsearch", arg, false),
            // The solver's own check of a core fails when a terminator stops it.
            Verb::Terminate if !self.checks => {
                self.stoppable = true;
                self.call(SQUALL_TERMINATE, arg);
            }
            Verb::Learn => {
                _ = self.call(
                    if arg > 0 {
                        SQUALL_LEARN
                    } else {
                        SQUALL_NO_LEARNER
                    },
                    arg,
                )
            }
            Verb::Listen => {
                _ = self.call(
                    if arg > 0 {
                        SQUALL_LISTEN
                    } else {
                        SQUALL_NO_LISTENER
                    },
                    0,
                )
            }

            Verb::Configure if self.configuring => {
                self.session
                    .named(SQUALL_CONFIGURE, CONFIGURATIONS[arg as usize], 0);
            }
            Verb::Trace if self.configuring && !self.traced => {
                self.traced = true;
                self.call(SQUALL_TRACE, arg);
            }
            Verb::OpenProof if self.configuring && !self.proof_open => {
                self.proof_open = true;
                self.call(SQUALL_OPEN_PROOF, 0);
            }
            Verb::FlushProof if self.proof_open => _ = self.call(SQUALL_FLUSH_PROOF, 0),
            Verb::CloseProof if self.proof_open => {
                self.proof_open = false;
                self.call(SQUALL_CLOSE_PROOF, 0);
            }

            Verb::Connect if !connected => {
                (self.lemmas, self.satisfied) = (Some(Vec::new()), false);
                self.call(SQUALL_CONNECT, arg);
            }
            Verb::Disconnect => self.disconnect(),
            Verb::Observe if connected && self.session.is_clean(arg) => {
                _ = self.call(SQUALL_OBSERVE, arg)
            }
            Verb::Unobserve if connected => _ = self.call(SQUALL_UNOBSERVE, arg),
            Verb::Lemma => self.lemma(&call.args, 0),
            Verb::LazyLemma => self.lemma(&call.args, 1),
            Verb::ReasonLemma => self.lemma(&call.args, 2),
            Verb::Decide if connected => _ = self.call(SQUALL_DECIDE, arg),
            Verb::Backtrack if connected => _ = self.call(SQUALL_BACKTRACK, arg),
            _ => {}
        }
    }
}
