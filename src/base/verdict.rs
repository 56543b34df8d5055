//! What the judge says about one run.

use serde::{Deserialize, Serialize};
use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Answer {
    Sat,
    Unsat,
    Unknown,
    /// The solver stopped at a limit that we set. That is counted, and is no finding.
    Limit,
}

/// Most severe first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    WrongUnsat,
    WrongSat,
    InvalidModel,
    InvalidCore,
    WrongValue,
    InvalidProof,
    Crash,
    Assertion,
    Sanitizer,
    Hang,
    UnexpectedError,
    Incomplete,
    Slow,
}

impl Kind {
    /// Whether the solver's process showed it, rather than one of its replies.
    pub fn is_death(self) -> bool {
        matches!(
            self,
            Kind::Crash | Kind::Assertion | Kind::Sanitizer | Kind::Hang
        )
    }
}

/// What a judgement rests on, strongest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Evidence {
    /// Our own evaluator or checker.
    Proved,
    /// We saw it happen: a crash, say.
    Observed,
    /// The reference solver's word.
    Reference,
    /// At least 90% of the other solvers.
    Vote,
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.serialize(f)
    }
}

impl fmt::Display for Evidence {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.serialize(f)
    }
}

/// A place in the solver's source.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Frame {
    pub function: String,
    /// Relative to the solver's source tree; empty without line tables.
    pub file: String,
    pub line: u32,
}

impl fmt::Display for Frame {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.file.as_str() {
            "" => write!(f, "{}", self.function),
            file => write!(f, "{}  {file}:{}", self.function, self.line),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Failure {
    pub kind: Kind,
    pub evidence: Evidence,
    /// Tells failures of one kind apart: the assertion, the top frames, the error, or the oracle that fired. It holds
    /// no line number, address or name from the input, so it survives reduction and edits to the solver.
    pub site: String,
    /// One line for a tracker.
    pub title: String,
    /// The index of the call that failed, if known.
    pub call: Option<usize>,
    pub expected: String,
    pub actual: String,
    /// The evidence in full: the witness, the falsified assertion, or what the solver printed.
    pub detail: String,
    pub stack: Vec<Frame>,
}

impl Failure {
    /// A failure whose title is its site; fill in the rest with struct update syntax.
    pub fn new(kind: Kind, evidence: Evidence, site: impl Into<String>) -> Failure {
        let site = site.into();
        let (expected, actual, detail, stack) = Default::default();
        Failure {
            kind,
            evidence,
            title: site.clone(),
            site,
            call: None,
            expected,
            actual,
            detail,
            stack,
        }
    }

    pub fn same_as(&self, other: &Failure) -> bool {
        self.kind == other.kind && self.site == other.site
    }
}

/// One satisfiability check.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Check {
    pub answer: Answer,
    /// What confirmed or refuted the answer; `None` if it went unchecked.
    pub evidence: Option<Evidence>,
}

/// With no failure, a run passed if every check has evidence, and is inconclusive otherwise.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Verdict {
    /// One for each check that was answered, in order.
    pub checks: Vec<Check>,
    /// Other replies that were judged: values, simplified terms, cores, learned clauses.
    pub others: u32,
    /// The solver's message, if it refused a call that it is allowed to refuse.
    pub rejected: Option<String>,
    /// The first failure.
    pub failure: Option<Failure>,
}
