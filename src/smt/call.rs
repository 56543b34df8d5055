//! The calls of a program. Where an API has several ways to say one thing, the call carries its choice.
//!
//! A profile lists what a solver takes under the groups in [`group`].

use super::TermId;
use serde::{Deserialize, Serialize};

/// The groups of an SMT profile.
pub mod group {
    /// `Op::key`.
    pub const OP: &str = "op";
    /// `Call::key`.
    pub const CALL: &str = "call";
    /// `Engine::key`.
    pub const ENGINE: &str = "engine";
    /// The names in [`super::feature`].
    pub const FEATURE: &str = "feature";
    /// Names for `Engine::ForLogic`.
    pub const LOGIC: &str = "logic";
    pub const TACTIC: &str = "tactic";
    pub const PROBE: &str = "probe";
    pub const SIMPLIFIER: &str = "simplifier";

    /// Those inspections that look at no term and no assertion, so that one of them alone is a whole test.
    pub const STANDALONE: &str = "standalone";
    /// The tactics, simplifiers and inspections that are to be generated only in the experimental tier.
    pub const EXPERIMENTAL: &str = "experimental";
    /// The Boolean settings that `Call::Simplify` takes.
    pub const REWRITE: &str = "rewrite";
    /// Sets of options, as `name=value` with spaces between, that put a whole other engine to work.
    pub const STRATEGY: &str = "strategy";
    /// Options, as `name=value`, under which a reference shares the least code with its default self.
    pub const SECOND_OPINION: &str = "second-opinion";
    /// Options that take a random seed.
    pub const SEED: &str = "seed";
    /// Options of which a test below the experimental tier sets at most one.
    pub const SOLITARY: &str = "solitary";
}

/// What a profile can list under [`group::FEATURE`].
pub mod feature {
    pub const FUNCTIONS: &str = "functions";
    pub const UNINTERPRETED_SORTS: &str = "uninterpreted-sorts";
    pub const DATATYPES: &str = "datatypes";
    pub const PARAMETRIC_DATATYPES: &str = "parametric-datatypes";
    pub const QUANTIFIERS: &str = "quantifiers";
    pub const RECURSION: &str = "recursion";
    /// `lambda` makes an array.
    pub const LAMBDAS: &str = "lambdas";
    /// The bounds of `re.range` may be any terms, and `=` takes regular expressions.
    pub const ANY_REGEX_TERM: &str = "any-regex-term";
    pub const NONLINEAR: &str = "nonlinear";
    /// Floating-point formats other than 32 and 64 bits.
    pub const ANY_FLOAT_FORMAT: &str = "any-float-format";
    /// The standard's alphabet of 196,608 code points. Without it a solver's alphabet is 256 bytes.
    pub const UNICODE: &str = "unicode";
    pub const OPAQUE: &str = "opaque";
    /// `Setup::through_text`.
    pub const PARSER: &str = "parser";
    pub const PROOFS: &str = "proofs";
    /// `Setup::reports_work`.
    pub const WORK: &str = "work";
    /// The user's own settings may make it answer `unknown` in any logic.
    pub const MAY_GIVE_UP: &str = "may-give-up";
}

/// The logic of constrained Horn clauses. It names no theories, but makes a solver use its fixed-point engine, if it
/// has one.
pub const HORN: &str = "HORN";

/// The names and values of options, as in `set-option`.
pub type Settings = Vec<(String, String)>;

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
