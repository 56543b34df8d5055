//! The record of a run's calls. It leaves the runner as one line of JSON a step, so that it survives a crash.

use super::quoted;
use serde::{Deserialize, Serialize};
use std::fmt;

/// All that a run did to the solver, in order.
pub struct Trace {
    pub steps: Vec<Step>,
    pub proof: Option<Proof>,
}

/// A second run, in which the solver evaluates the assertions under a witness.
#[derive(Serialize, Deserialize)]
pub struct Proof {
    /// One sentence that says what comes of it.
    pub about: String,
    /// The assertions whose values it observes, as text.
    pub assertions: Vec<String>,
    pub steps: Vec<Step>,
}

/// The record of a failing run, with that of a `Proof` as its first line. A harness that makes no C program skips it.
pub fn with_proof(recorded: &str, proof: &str, about: &str, assertions: &[String]) -> String {
    let proof = Proof {
        about: about.into(),
        assertions: assertions.into(),
        steps: Trace::parse(proof).steps,
    };
    let line = serde_json::to_string(&proof).expect("a proof has a form in JSON");
    format!("{line}\n{recorded}")
}

impl Trace {
    /// Reads what a `Session` recorded, up to any line that the solver's death cut short.
    pub fn parse(recorded: &str) -> Trace {
        let first_line = recorded.lines().next().unwrap_or_default();
        let proof: Option<Proof> = serde_json::from_str(first_line).ok();
        let lines = recorded.lines().skip(proof.is_some().into());
        Trace {
            steps: lines
                .map_while(|line| serde_json::from_str(line).ok())
                .collect(),
            proof,
        }
    }
}

/// One entry of a trace. Most become one statement of a reproducer.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Step {
    /// The program's call with this index starts here.
    Begin(usize),
    Call(Call),
    /// Declares a variable. If the value is an `Array`, so is the variable, and the solver may write to it.
    Declare(Variable, Value),
    /// A statement of the harness's own, without its semicolon.
    Statement(String),
    /// A condition that holds if the solver has given the same reply as in the recorded run.
    Observed(ReplyKind, Condition),
}

/// One call of a foreign function.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Call {
    pub function: String,
    pub arguments: Vec<Value>,
    /// `None` if the function returns nothing.
    pub result: Option<Variable>,
}

/// A C variable. Its name is `v` and its number.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Variable {
    pub number: u32,
    pub c_type: String,
}

/// The kind of reply that an observation belongs to.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum ReplyKind {
    /// The answer to a check, or any other reply on which it depends whether the later calls are legal.
    Answer,
    Model,
    Core,
    Value,
    Proof,
    Error,
}

/// A test that a reproducer makes on the solver's results.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Condition {
    /// Two numbers are equal, or two strings have the same text.
    Equal(Value, Value),
    /// A C expression of the harness's own.
    Code(String),
}

/// An argument or a result. It is displayed as a C expression.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Value {
    Null,
    Bool(bool),
    Integer(i128),
    Text(Vec<u8>),
    /// A constant of a C enum.
    Enumerator {
        name: String,
        value: u32,
    },
    /// The variable with this number.
    Variable(u32),
    Array {
        c_type: String,
        items: Vec<Value>,
    },
    /// Any other C expression.
    Code(String),
}

impl Value {
    /// The items of an array, as C initialises it. C has no empty arrays.
    pub(super) fn initializer(items: &[Value]) -> String {
        match items {
            [] => "{0}".into(),
            _ => format!("{{{}}}", Value::list(items)),
        }
    }

    pub(super) fn list(values: &[Value]) -> String {
        Vec::from_iter(values.iter().map(Value::to_string)).join(", ")
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Value::Null => f.write_str("NULL"),
            Value::Bool(truth) => write!(f, "{truth}"),
            Value::Integer(number) if *number > i64::MAX.into() => write!(f, "{number}u"),
            Value::Integer(number) => write!(f, "{number}"),
            Value::Text(bytes) => f.write_str(&quoted(bytes)),
            Value::Variable(number) => write!(f, "v{number}"),
            Value::Array { items, .. } if items.is_empty() => f.write_str("NULL"),
            Value::Array { c_type, items } => {
                write!(f, "({c_type}[]){}", Value::initializer(items))
            }
            Value::Enumerator { name: code, .. } | Value::Code(code) => f.write_str(code),
        }
    }
}

impl fmt::Display for Condition {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Condition::Equal(now, then @ Value::Text(_)) => write!(f, "same_text({now}, {then})"),
            Condition::Equal(now, then) => write!(f, "{now} == {then}"),
            Condition::Code(code) => f.write_str(code),
        }
    }
}
