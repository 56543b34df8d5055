//! The calls of a program, and the setup that comes before them. Where an API has several ways to say one thing, the
//! call carries its choice.

use super::{Route, TermId};
pub use crate::base::Settings;
use serde::{Deserialize, Serialize};

/// The logic of constrained Horn clauses. It names no theories, but makes a solver use its fixed-point engine, if it
/// has one.
pub const HORN: &str = "HORN";

/// What is fixed before the first call.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Setup {
    pub options: Settings,
    pub engine: Engine,
    /// Whether terms go in as SMT-LIB text, through the solver's own parser.
    pub through_text: bool,
    /// Whether the solver records proofs.
    pub proofs: bool,
    /// Whether the harness sends `Reply::Work`, under a work limit. It is no part of a test, so a program's text does
    /// not show it.
    pub reports_work: bool,
    pub route: Route,
}

/// The kind of solver object.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Engine {
    #[default]
    Default,
    /// The core solver, without the preprocessing and the choice of strategy of the default one.
    Simple,
    /// The solver for this logic. It is legal only while the program's terms lie in that logic.
    ForLogic(String),
    /// A solver that runs this tactic at each check.
    Tactic(Tactic),
    /// The default solver, behind these simplifiers.
    Simplifiers(Vec<String>),
    /// A solver that takes objectives and soft assertions.
    Optimize,
}

/// A strategy that transforms or decides a set of formulas.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Tactic {
    Named(String),
    /// Each tactic on the result of the one before.
    Then(Vec<Tactic>),
    /// The first tactic that does not fail.
    OrElse(Vec<Tactic>),
    /// The tactic again and again, at most this many times.
    Repeat(Box<Tactic>, u32),
    /// The tactic with these settings.
    With(Box<Tactic>, Settings),
    /// The first tactic if the probe exceeds the number, else the second.
    Cond(String, u32, Box<(Tactic, Tactic)>),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Call {
    /// Asserts a formula. Only a tracked assertion can be in an unsat core.
    Assert {
        term: TermId,
        tracked: bool,
    },
    Push,
    Pop(u32),
    /// Drops all assertions and scopes; declarations stay.
    Reset,
    SetOption(String, String),
    /// The harness follows `sat` with the model, and `unsat` with the core if `core` is set.
    Check {
        assumptions: Vec<TermId>,
        core: bool,
    },
    /// `check-sat-using`: a check of the active assertions by a tactic.
    CheckUsing(Tactic),
    /// Values in the last check's model. The harness skips it unless that check was `sat` and nothing has changed.
    GetValue(Vec<TermId>),
    /// Rewrites a term, with these Boolean settings flipped from their defaults.
    Simplify {
        term: TermId,
        flipped: Vec<String>,
    },
    /// Replaces a free constant in a term by a closed term.
    Substitute {
        term: TermId,
        constant: TermId,
        by: TermId,
    },
    /// Applies a tactic to the active assertions, and solves the subgoals.
    Apply(Tactic),
    /// Asks which of `variables` (free constants) the assertions and assumptions force.
    Consequences {
        assumptions: Vec<TermId>,
        variables: Vec<TermId>,
    },
    /// Asks for up to this many cubes.
    Cubes(u32),
    /// Moves the solver to a new context. Legal only outside any scope.
    Translate,
    /// An objective of sort Int, Real or BitVec, for `Engine::Optimize`. Objectives rank in the order given.
    Objective {
        term: TermId,
        maximize: bool,
    },
    /// For `Engine::Optimize`. Soft assertions together are one objective, ranked where the first stands.
    Soft {
        term: TermId,
        weight: u32,
    },
    /// Runs one of the profile's inspections on these terms. It changes no state, and only a crash or a hang in it is
    /// a failure. It makes each of its decisions by the next byte of `choices`, and the simplest once they run out.
    Inspect {
        name: String,
        choices: Vec<u8>,
        terms: Vec<TermId>,
    },
}

/// Serves both `Call::terms` and `Call::terms_mut`.
macro_rules! terms_of {
    ($call:expr, $iter:ident) => {
        match $call {
            Call::Assert { term, .. }
            | Call::Simplify { term, .. }
            | Call::Objective { term, .. }
            | Call::Soft { term, .. } => vec![term],
            Call::Check {
                assumptions: terms, ..
            }
            | Call::GetValue(terms)
            | Call::Inspect { terms, .. } => terms.$iter().collect(),
            Call::Substitute { term, constant, by } => vec![term, constant, by],
            Call::Consequences {
                assumptions,
                variables,
            } => assumptions.$iter().chain(variables).collect(),
            _ => Vec::new(),
        }
    };
}

impl Call {
    pub fn assert(term: TermId) -> Call {
        Call::Assert {
            term,
            tracked: false,
        }
    }

    pub fn check() -> Call {
        Call::Check {
            assumptions: Vec::new(),
            core: false,
        }
    }

    /// Whether the solver replies to it with an `Answer`.
    pub fn is_check(&self) -> bool {
        matches!(
            self,
            Call::Check { .. } | Call::CheckUsing(_) | Call::Apply(_) | Call::Consequences { .. }
        )
    }

    /// Whether the call asks the solver something, so that a program needs no other call to be a test.
    pub fn asks(&self) -> bool {
        self.is_check() || matches!(self, Call::Simplify { .. } | Call::Inspect { .. })
    }

    pub fn assumptions(&self) -> &[TermId] {
        match self {
            Call::Check { assumptions, .. } | Call::Consequences { assumptions, .. } => assumptions,
            _ => &[],
        }
    }

    /// The terms that the call takes. All of them are closed.
    pub fn terms(&self) -> Vec<TermId> {
        let terms: Vec<&TermId> = terms_of!(self, iter);
        terms.into_iter().copied().collect()
    }

    pub fn terms_mut(&mut self) -> Vec<&mut TermId> {
        terms_of!(self, iter_mut)
    }
}
