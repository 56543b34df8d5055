//! Runs a SAT or QBF program on any solver that has an API. The driver holds the loop over the program's calls, decides
//! what is read after each answer, and logs the replies in the order that the judge expects. A solver supplies a
//! [`SatBackend`].

mod option_roles;

pub use option_roles::assign_option_roles;
#[cfg(feature = "cadical")]
pub use option_roles::guess_role;

use super::ffi::{self, Caller, SharedLog};
use crate::base::{Answer, Limits, Profile};
use crate::sat::{Block, Call, Event, Lit, Program, Quantifier, Reply, State, Verb, logic, qbf};

/// Why a backend cannot go on. Either is a failure of the solver, and ends the run.
#[derive(Debug)]
pub enum BackendError {
    /// It refused a legal call.
    Refused(String),
    /// It broke this promise of its API.
    ContractViolated(&'static str),
}

impl From<ffi::Error> for BackendError {
    fn from(error: ffi::Error) -> BackendError {
        BackendError::Refused(error.to_string())
    }
}

pub type Result<T = ()> = std::result::Result<T, BackendError>;

/// One solver object. A method with a default is needed only if the solver's profile allows the calls that use it.
pub trait SatBackend: Caller {
    /// Makes the solver object, and sets the program's options.
    fn open(&mut self, run: &RunContext) -> Result;
    /// Releases the solver object. It is called after an error too.
    fn close(&mut self, run: &RunContext) -> Result;

    fn add_clause(&mut self, lits: &[Lit]) -> Result;
    fn assume(&mut self, lit: Lit) -> Result;
    /// Solves under the assumptions since the last check, and within `RunContext::budget`.
    fn solve(&mut self, run: &RunContext) -> Result<Answer>;
    /// The true literals after `sat`. For a QBF they are the winning values of the outermost block, after either answer.
    fn model(&mut self, run: &RunContext) -> Result<Option<Vec<Lit>>>;
    /// What an `unsat` rests on.
    fn failed(&mut self, run: &RunContext) -> Result<Option<FailedAssumptions>>;

    /// Takes the LRAT steps that the solver has made since the last time.
    fn take_proof(&mut self) -> Vec<i32> {
        Vec::new()
    }

    /// Appends a block to the prefix. All blocks come before the first clause.
    fn add_block(&mut self, _block: &Block) -> Result {
        Ok(())
    }

    /// Runs before each of the program's calls.
    fn before_call(&mut self, _call: &Call, _run: &RunContext) {}

    /// Makes any call but `add`, `assume` and `solve`, or skips it if the solver's state forbids it.
    fn other_call(&mut self, _call: &Call, _run: &RunContext) -> Result {
        Ok(())
    }

    /// Runs once all replies to a check are read. It reports what callbacks were told, and resets what the API demands.
    fn after_check(&mut self, _run: &RunContext) -> Result {
        Ok(())
    }
}

/// The part of a check's assumptions that makes it unsatisfiable.
pub struct FailedAssumptions {
    pub assumptions: Vec<Lit>,
    /// Whether the constraint is among them.
    pub constraint: bool,
}

/// What a backend may know of the run that it is part of.
pub struct RunContext<'a, 'l> {
    pub program: &'a Program,
    pub profile: &'a Profile,
    /// The clauses, assumptions and constraint in force before the current call.
    pub state: State<'a>,
    /// The index of the current call.
    pub index: usize,
    /// Empty unless the solver is for QBF.
    pub prefix: Vec<Block>,
    limits: &'a Limits,
    log: &'a SharedLog<'l, Event>,
}

impl RunContext<'_, '_> {
    /// Logs a reply to the current call.
    pub fn reply(&self, reply: Reply) {
        let call = self.index;
        self.log.event(&Event { call, reply });
    }

    /// What a check may spend, for a solver that counts `unit` of something to each unit of work. `own` is a limit
    /// that the program itself sets.
    pub fn budget(&self, unit: i32, own: Option<i32>) -> Option<i32> {
        let work = self.limits.work;
        let campaign = work.map(|work| unit.saturating_mul(work.try_into().unwrap_or(i32::MAX)));
        own.into_iter().chain(campaign).min()
    }

    /// The program's options, for a solver whose options are all integers.
    #[cfg(any(feature = "cadical", feature = "kissat"))]
    pub fn numeric_options(&self) -> impl Iterator<Item = (&str, i32)> {
        self.program.options.iter().map(|(name, value)| {
            let number = value.parse().unwrap_or(i32::from(value == "true"));
            (name.as_str(), number)
        })
    }

    #[cfg(feature = "cadical")]
    pub fn has_work_limit(&self) -> bool {
        self.limits.work.is_some()
    }
}

/// The answer that the competitions' result codes stand for; `None` for any other code.
pub fn decided(code: i64) -> Option<Answer> {
    match code {
        10 => Some(Answer::Sat),
        20 => Some(Answer::Unsat),
        _ => None,
    }
}

/// `log` must be the one that the backend's session records to.
pub fn run(
    mut backend: impl SatBackend,
    program: &Program,
    profile: &Profile,
    limits: &Limits,
    log: &SharedLog<Event>,
) {
    let is_qbf = profile.logics.contains(logic::QBF);
    let mut run = RunContext {
        program,
        profile,
        state: State::default(),
        index: 0,
        prefix: if is_qbf {
            qbf::prefix_of(program)
        } else {
            Vec::new()
        },
        limits,
        log,
    };
    let ran = make_calls(&mut backend, &mut run);
    let report = |result: Result| match result {
        Ok(()) => {}
        Err(BackendError::Refused(message)) => run.reply(Reply::Error(message)),
        Err(BackendError::ContractViolated(promise)) => run.reply(Reply::Broken(promise.into())),
    };
    report(ran);
    backend.session().begin(program.calls.len());
    report(backend.close(&run));
}

fn make_calls(backend: &mut impl SatBackend, run: &mut RunContext) -> Result {
    backend.open(run)?;
    for block in &run.prefix {
        backend.add_block(block)?;
    }
    for (index, call) in run.program.calls.iter().enumerate() {
        run.index = index;
        backend.session().begin(index);
        backend.before_call(call, run);
        match call.verb {
            Verb::Add => backend.add_clause(&call.args)?,
            Verb::Assume => backend.assume(call.arg())?,
            Verb::Solve => {
                let answer = backend.solve(run)?;
                report_answer(backend, answer, run)?;
                backend.after_check(run)?;
            }
            _ => backend.other_call(call, run)?,
        }
        run.state.step(call);
    }
    Ok(())
}

/// Logs the proof steps that the solver has made since the last time.
pub fn report_proof(backend: &mut impl SatBackend, run: &RunContext) {
    let steps = backend.take_proof();
    if !steps.is_empty() {
        run.reply(Reply::Proof(steps));
    }
}

/// Logs an answer after its proof, and then reads its model or its failed assumptions.
pub fn report_answer(backend: &mut impl SatBackend, answer: Answer, run: &RunContext) -> Result {
    report_proof(backend, run);
    run.reply(Reply::Answer(answer));
    let answer_with_model = match run.prefix.first() {
        Some(outermost) if outermost.quantifier == Quantifier::Forall => Answer::Unsat,
        _ => Answer::Sat,
    };
    if answer == answer_with_model
        && let Some(model) = backend.model(run)?
    {
        run.reply(Reply::Model(model));
    } else if answer == Answer::Unsat
        && let Some(failed) = backend.failed(run)?
    {
        run.reply(Reply::Failed {
            assumptions: failed.assumptions,
            constraint: failed.constraint,
        });
    }
    Ok(())
}
