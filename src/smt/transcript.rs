//! The events in which a harness writes down what an SMT solver said.

use super::{Interpretation, TermId, Value};
use crate::base::Answer;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Event {
    /// The index of the call that this replies to.
    pub call: usize,
    pub reply: Reply,
}

/// One thing that the solver said. A value is `None` where `Value` cannot hold it exactly, as with an algebraic
/// number.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Reply {
    /// The answer to a check, with the solver's reason for `unknown`. An answer that a tactic does not vouch for is
    /// `Unknown`.
    Answer(Answer, String),
    /// Follows `sat`.
    Model(Interpretation),
    /// Follows the model of Horn clauses: a `define-fun` for each predicate, with the names of `print::ById`.
    Definitions(String),
    /// Follows `unsat`: tracked assertions by the index of their call, assumptions, and anything else that it named.
    Core {
        assertions: Vec<usize>,
        assumptions: Vec<TermId>,
        unknown_names: Vec<String>,
    },
    /// For `GetValue`, one for each term.
    Values(Vec<Option<Value>>),
    /// For `Simplify` and `Substitute`: the result's value with the witness's constants put in, and its text.
    Rewritten(Option<Value>, String),
    /// Follows `Rewritten` if `Simplify` changed the term: the result's value under each of `boundary::assignments`.
    Sampled(Vec<Option<Value>>),
    /// Follows `sat` for `Consequences`: variables, each with the value that it is forced to have.
    Forced(Vec<(TermId, Option<Value>)>),
    /// Follows the model of an optimising check: each objective's optimum, or `None` if it has no finite, attained one.
    Optima(Vec<Option<Value>>),
    /// Follows an answer: the solver's own count of all its work so far, in the unit of `Limits::work`.
    Work(f64),
    /// The solver declined a call, as it may: a tactic that does not apply, a construct that this engine lacks.
    /// `fatal` says that its state is now unknown, and the run ends here.
    Refused { message: String, fatal: bool },
    /// A limit cancelled a call that changes state. The run ends here.
    Cancelled,
    /// An error on a legal call. The run ends here.
    Error(String),
    /// What the front end printed for the inspection `reproducer::SCRIPT`.
    Printed(String),
    /// What a front end said against the command with this index in the program's `Source`. The run goes on.
    Complaint {
        command: usize,
        kind: ComplaintKind,
        message: String,
    },
    /// A front end's answer to a command that Squall does not know.
    OtherAnswer { command: usize, answer: Answer },
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum ComplaintKind {
    /// The command is in error, which is the file's fault.
    Rejected,
    /// The solver does not support the command, or met a limit in it.
    NotCarriedOut,
    /// The solver's state is as the file intends, as after a request for a model that is not there.
    Remark,
}
