//! Defines what the judge says about one run: the answers that it checked, and the first failure.

mod cause;

pub use cause::{Cause, Claim};

use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::fmt;

/// A solver's answer to a satisfiability check.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Answer {
    Sat,
    Unsat,
    Unknown,
    /// The solver stopped at a limit that Squall set. That is counted, but is no finding.
    Limit,
}

/// The classes of failure that users see, the most severe first.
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
    /// Whether failures of this kind show in how the solver's process ends, rather than in its replies.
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
    /// Squall's own evaluator or proof checker confirmed it.
    Proved,
    /// Squall saw it happen, as with a crash.
    Observed,
    /// The reference solver says so.
    Reference,
    /// At least 90% of the other solvers say so.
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

/// The text that tells failures of one kind apart, in a finding's key: the assertion, the top frames, the error, or the
/// oracle that fired. It holds no line number, address or name from the input, so it survives reduction and edits to the
/// solver. It is only compared and shown; to learn what happened, see `Cause`.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Site(String);

impl Site {
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl<T: Into<String>> From<T> for Site {
    fn from(text: T) -> Site {
        Site(text.into())
    }
}

impl PartialEq<&str> for Site {
    fn eq(&self, text: &&str) -> bool {
        self.0 == *text
    }
}

impl fmt::Display for Site {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// One thing that a solver did wrong. `site` identifies it, `title` describes it, and code branches on `cause`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Failure {
    pub kind: Kind,
    pub evidence: Evidence,
    #[serde(default)]
    pub cause: Cause,
    pub site: Site,
    /// One line for a bug tracker. Unlike the site, it may hold a line number.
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
    /// A failure with the kind and site that belong to `cause`. Its title is its site.
    pub fn of(cause: Cause, evidence: Evidence) -> Failure {
        let (kind, site) = cause.key();
        Failure {
            cause,
            ..Failure::new(kind, evidence, site)
        }
    }

    /// A failure with no particular cause, such as a crash. Its title is its site.
    pub fn new(kind: Kind, evidence: Evidence, site: impl Into<Site>) -> Failure {
        let site: Site = site.into();
        Failure {
            kind,
            evidence,
            cause: Cause::Unspecified,
            title: site.to_string(),
            site,
            call: None,
            expected: String::new(),
            actual: String::new(),
            detail: String::new(),
            stack: Vec::new(),
        }
    }

    /// Sets what the solver should have said, and what it said.
    pub fn expecting(self, expected: impl Into<String>, actual: impl Into<String>) -> Failure {
        Failure {
            expected: expected.into(),
            actual: actual.into(),
            ..self
        }
    }

    pub fn with_detail(self, detail: impl Into<String>) -> Failure {
        Failure {
            detail: detail.into(),
            ..self
        }
    }

    /// Appends `context` to the site and the title, which makes this a different finding.
    pub fn qualified(self, context: &str) -> Failure {
        Failure {
            site: format!("{} {context}", self.site).into(),
            title: format!("{} {context}", self.title),
            ..self
        }
    }

    pub fn at_call(self, call: usize) -> Failure {
        Failure {
            call: Some(call),
            ..self
        }
    }

    /// Whether both failures have the same kind and site.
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

/// What the judge says about one run. With no failure, the run passed if every check has evidence,
/// and is inconclusive otherwise.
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
    /// Whether the solver stopped before the end of the program, as it may at a limit.
    pub cancelled: bool,
    /// What the solver said against the commands of a user's file.
    pub notices: Vec<Notice>,
    /// The checks of a user's file whose questions Squall does not know in full, each with the reason.
    pub not_understood: BTreeMap<usize, String>,
    /// Why a proof that the solver wrote was not checked to its end.
    pub unchecked_proof: Option<&'static str>,
}

/// A solver's error or warning about a line of a user's file. It is no failure of the solver's.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Notice {
    pub line: usize,
    pub message: String,
    pub is_error: bool,
}
