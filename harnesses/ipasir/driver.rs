//! Makes a program's calls. IPASIR has no limits, so work is counted in polls of the terminator.

use super::{Functions, Ipasir};
use crate::base::{Answer, Limits};
use crate::harnesses::Log;
use crate::harnesses::c_api::{Session, call, ended};
use crate::sat::{Event, Lit, Program, Reply, Verb};
use std::collections::BTreeSet;
use std::ffi::c_void;
use std::sync::Mutex;
use std::sync::atomic::{AtomicI64, Ordering::Relaxed};

/// Polls a check, for each unit of `Limits::work`.
const POLLS: i64 = 500;

/// The same callbacks, for reproducers.
pub const CALLBACKS_IN_C: &[(&str, &str)] = &[
    (
        "polls",
        "\nstatic long long polls;\nstatic int stop(void *state) { return --polls < 0; }",
    ),
    (
        "learn)",
        "\n// Prints each learned clause, and folds it into one number.\nstatic unsigned digest;\n\
         static void learn(void *state, int *lit) {\n  \
         do printf(*lit ? \"%d \" : \"%d\\n\", *lit), digest = 31 * digest + *lit;\n  while (*lit++);\n}",
    ),
];

/// What the callbacks share with the driver. A parallel solver calls them from its own threads.
#[derive(Default)]
struct Shared {
    polls: AtomicI64,
    /// Clauses, each ended by 0.
    learned: Mutex<Vec<Lit>>,
}

extern "C" fn stop(state: *mut c_void) -> i32 {
    // SAFETY: the solver hands back the `Shared` that it was given, which outlives it.
    i32::from(
        unsafe { &*state.cast::<Shared>() }
            .polls
            .fetch_sub(1, Relaxed)
            <= 0,
    )
}

unsafe extern "C" fn learn(state: *mut c_void, clause: *const i32) {
    // SAFETY: as in `stop`; and IPASIR ends the clause with 0.
    let (shared, clause) = unsafe { (&*state.cast::<Shared>(), ended(clause)) };
    if let Ok(mut learned) = shared.learned.lock() {
        learned.extend(clause.into_iter().chain([0]));
    }
}

struct Driver<'a> {
    session: Session<'a, Functions>,
    shared: &'a Shared,
    budget: Option<i64>,
    /// The program's own limit on the next check, and whether the terminator is connected.
    patience: Option<i64>,
    stoppable: bool,
    /// A solver need not know any other variable.
    variables: BTreeSet<Lit>,
    assumptions: Vec<Lit>,
    digest: u32,
}

pub fn run(ipasir: &Ipasir, program: &Program, limits: &Limits, log: &mut dyn Log<Event>) {
    let (shared, functions) = (&Shared::default(), &ipasir.functions);
    let session = Session::new(functions, "ipasir_init", functions.ipasir_init, log);
    let budget = limits.work.map(|work| POLLS * i64::from(work));
    let (patience, stoppable, variables, assumptions, digest) = Default::default();
    let mut driver = Driver {
        session,
        shared,
        budget,
        patience,
        stoppable,
        variables,
        assumptions,
        digest,
    };
    for (index, call) in program.calls.iter().enumerate() {
        let (arg, state) = (call.arg(), driver.state());
        driver
            .variables
            .extend(call.lits().iter().map(|lit| lit.abs()));
        let session = &mut driver.session;
        session.begin(index);
        match (call.verb, &ipasir.learning) {
            (Verb::Add, _) => call
                .args
                .iter()
                .chain(&[0])
                .for_each(|&lit| call!(session, ipasir_add, lit)),
            (Verb::Assume, _) => {
                driver.assumptions.push(arg);
                call!(session, ipasir_assume, arg);
            }
            (Verb::Solve, _) => driver.solve(),
            (Verb::Terminate, _) => driver.patience = Some(arg.into()),
            (Verb::Learn, Some(learning)) => {
                session.record(|| format!("ipasir_set_learn(s, NULL, {arg}, learn)"));
                // SAFETY: the solver is released before `shared` goes.
                unsafe { (learning.ipasir_set_learn)(session.solver, state, arg, learn) };
            }
            _ => {}
        }
    }
    driver.session.begin(program.calls.len());
    call!(driver.session, ipasir_release);
}

impl Driver<'_> {
    fn state(&self) -> *mut c_void {
        std::ptr::from_ref(self.shared).cast_mut().cast()
    }

    fn solve(&mut self) {
        let limit = self.patience.take().into_iter().chain(self.budget).min();
        if limit.is_some() && !std::mem::replace(&mut self.stoppable, true) {
            self.session
                .record(|| "ipasir_set_terminate(s, NULL, stop)".into());
            // SAFETY: the solver is released before `shared` goes.
            unsafe {
                (self.session.functions.ipasir_set_terminate)(
                    self.session.solver,
                    self.state(),
                    stop,
                )
            };
        }
        let polls = limit.unwrap_or(i64::MAX);
        self.shared.polls.store(polls, Relaxed);
        if self.stoppable {
            self.session.record(|| format!("polls = {polls}"));
        }
        let code = call!(self.session, ipasir_solve);
        self.session.answered(code);
        self.session.reply(match code {
            10 => Reply::Answer(Answer::Sat),
            20 => Reply::Answer(Answer::Unsat),
            0 if self.shared.polls.load(Relaxed) < 0 => Reply::Answer(Answer::Limit),
            0 => Reply::Answer(Answer::Unknown),
            _ => Reply::Broken("`ipasir_solve` gives none of 0, 10 and 20".into()),
        });
        let assumptions = std::mem::take(&mut self.assumptions);
        match code {
            10 => self.model(),
            20 => self.failed(assumptions),
            _ => {}
        }
        let learned = self
            .shared
            .learned
            .lock()
            .map(|mut learned| std::mem::take(&mut *learned))
            .unwrap_or_default();
        if !learned.is_empty() {
            self.digest = learned.iter().fold(self.digest, |sum, &lit| {
                sum.wrapping_mul(31).wrapping_add_signed(lit)
            });
            self.session.said(|| format!("digest == {}u", self.digest));
            self.session.reply(Reply::Learned(learned));
        }
    }

    fn model(&mut self) {
        let mut model = Vec::new();
        for &variable in &self.variables {
            let value = call!(self.session, ipasir_val, variable);
            self.session.said(|| format!("@ == {value}"));
            match value {
                0 => {}
                _ if value == variable || value == -variable => model.push(value),
                _ => {
                    return self
                        .session
                        .reply(Reply::Broken("`ipasir_val` gives another variable".into()));
                }
            }
        }
        self.session.reply(Reply::Model(model));
    }

    fn failed(&mut self, mut assumptions: Vec<Lit>) {
        assumptions.retain(|&lit| {
            let failed = call!(self.session, ipasir_failed, lit);
            self.session.said(|| format!("@ == {failed}"));
            failed != 0
        });
        self.session.reply(Reply::Failed {
            assumptions,
            constraint: false,
        });
    }
}
