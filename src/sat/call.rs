//! Defines the calls of incremental SAT and QBF solvers. Each is declared once, in a table that the
//! reader, the printer and the mutators share.

use crate::base::Ability;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

/// A variable or its negation, as in DIMACS; never 0.
pub type Lit = i32;
pub type Lits = SmallVec<[Lit; 4]>;

/// The names in `Profile::logics` and for `--logic`.
pub mod logic {
    /// Programs without a quantifier prefix.
    pub const SAT: &str = "SAT";
    /// Programs with a quantifier prefix.
    pub const QBF: &str = "QBF";
}

/// The arguments that a call takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    Nothing,
    Literal,
    Clause,
    /// One number, from 0 to this.
    Count(i32),
}

macro_rules! verbs {
    ($($(#[$doc:meta])* $verb:ident $name:literal $shape:expr;)*) => {
        /// A call without its arguments.
        ///
        /// Any order of calls is legal: a harness skips those that the solver's state forbids. No call that may be
        /// skipped changes what a later check means.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
        pub enum Verb { $($(#[$doc])* $verb),* }

        impl Verb {
            pub const ALL: &[Verb] = &[$(Verb::$verb),*];

            pub fn name(self) -> &'static str {
                match self { $(Verb::$verb => $name),* }
            }

            pub fn shape(self) -> Shape {
                use Shape::*;
                match self { $(Verb::$verb => $shape),* }
            }
        }
    };
}

verbs! {
    Add "add" Clause;
    /// An assumption, which holds up to the next call for which `ends_assumptions` is true.
    Assume "assume" Literal;
    /// A clause that lives as long as an assumption, and replaces the one before.
    Constrain "constrain" Clause;
    ResetAssumptions "reset-assumptions" Nothing;
    ResetConstraint "reset-constraint" Nothing;
    /// The one call that counts as a check. The harness then reads the model or the failed assumptions.
    Solve "solve" Nothing;
    /// Opens a scope for clauses.
    Push "push" Nothing;
    Pop "pop" Nothing;

    /// Rounds of preprocessing, which may find the answer.
    Simplify "simplify" Count(16);
    /// Unit propagation under the assumptions, which may find the answer; then asks for the implied literals.
    Propagate "propagate" Nothing;
    Lookahead "lookahead" Nothing;
    /// Splits the formula into cubes, to this depth.
    Cubes "cubes" Count(6);
    /// Goes on with a copy of the solver, which has no assumptions.
    Copy "copy" Nothing;

    Flip "flip" Literal;
    Flippable "flippable" Literal;
    Fixed "fixed" Literal;
    /// Lists the remaining clauses and the reconstruction stack.
    Traverse "traverse" Nothing;
    /// Calls one of the functions that only count or print.
    Inspect "inspect" Count(7);

    Freeze "freeze" Literal;
    Melt "melt" Literal;
    Phase "phase" Literal;
    Unphase "unphase" Literal;
    /// Declares this many variables ahead of their use.
    Declare "declare" Count(256);
    /// Raises the limits of the preprocessors by this power of ten.
    Optimize "optimize" Count(9);
    LimitConflicts "limit-conflicts" Count(100_000);
    LimitDecisions "limit-decisions" Count(100_000);
    LimitTicks "limit-ticks" Count(1_000_000);
    LimitPreprocessing "limit-preprocessing" Count(16);
    LimitLocalSearch "limit-local-search" Count(4);
    /// Connects a terminator that stops the next check after this many polls.
    Terminate "terminate" Count(100_000);
    /// Connects a learner for clauses up to this length; 0 disconnects it.
    Learn "learn" Count(1000);
    /// Connects (1) or disconnects (0) a listener for fixed literals.
    Listen "listen" Count(1);

    /// Takes one of the solver's named sets of options.
    Configure "configure" Count(3);
    /// Connects the tracer whose LRAT proof the judge checks; 1 also has the clauses finalized.
    Trace "trace" Count(1);
    /// Has the solver write a proof file, in the format that the options select.
    OpenProof "open-proof" Nothing;
    FlushProof "flush-proof" Nothing;
    CloseProof "close-proof" Nothing;

    /// Connects an external propagator. The bits: it is lazy (1), its reasons are forgettable (2), its clauses are
    /// forgettable (4), it observes variables only once it needs them (8).
    Connect "connect" Count(15);
    /// The lemmas become ordinary clauses.
    Disconnect "disconnect" Nothing;
    Observe "observe" Literal;
    Unobserve "unobserve" Literal;
    /// Means the same as `Add`, but the propagator hands the clause over at some point of the search.
    Lemma "lemma" Clause;
    /// Means the same as `Add`, but the propagator keeps the clause until it is false.
    LazyLemma "lazy-lemma" Clause;
    /// Means the same as `Add`, but the propagator propagates the clause itself and gives it as a reason on request.
    ReasonLemma "reason-lemma" Clause;
    /// The propagator makes this decision when it next can.
    Decide "decide" Literal;
    /// The propagator forces a backtrack to this level when it next can.
    Backtrack "backtrack" Count(32);
}

impl Ability for Verb {
    const KIND: &'static str = "call";

    fn key(self) -> &'static str {
        self.name()
    }
}

impl Verb {
    pub fn named(name: &str) -> Option<Verb> {
        Verb::ALL.iter().copied().find(|verb| verb.name() == name)
    }

    /// Whether the call's clause becomes part of the formula.
    pub fn adds_clause(self) -> bool {
        matches!(
            self,
            Verb::Add | Verb::Lemma | Verb::LazyLemma | Verb::ReasonLemma
        )
    }

    /// Whether the assumptions and the constraint are gone after this call.
    pub fn ends_assumptions(self) -> bool {
        matches!(
            self,
            Verb::Solve
                | Verb::Simplify
                | Verb::Propagate
                | Verb::Lookahead
                | Verb::Cubes
                | Verb::Copy
        )
    }

    /// Whether the call has an effect only at the start of a program.
    pub fn configures(self) -> bool {
        matches!(self, Verb::Configure | Verb::Trace | Verb::OpenProof)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Call {
    pub verb: Verb,
    /// The arguments, which fit `Verb::shape`. A clause has no closing 0 here.
    pub args: Lits,
}

impl Call {
    pub fn new(verb: Verb, args: &[i32]) -> Call {
        Call {
            verb,
            args: Lits::from_slice(args),
        }
    }

    pub fn add(clause: &[Lit]) -> Call {
        Call::new(Verb::Add, clause)
    }

    pub fn solve() -> Call {
        Call::new(Verb::Solve, &[])
    }

    /// The literal or the count of a call that takes one.
    pub fn arg(&self) -> i32 {
        self.args.first().copied().unwrap_or(0)
    }

    /// The arguments, if they are literals.
    pub fn lits(&self) -> &[Lit] {
        if matches!(self.verb.shape(), Shape::Count(_)) {
            &[]
        } else {
            &self.args
        }
    }

    pub fn lits_mut(&mut self) -> &mut [Lit] {
        if matches!(self.verb.shape(), Shape::Count(_)) {
            &mut []
        } else {
            &mut self.args
        }
    }

    /// Whether the arguments are what the verb takes.
    pub fn check(&self) -> Result<(), String> {
        let name = self.verb.name();
        match (self.verb.shape(), &self.args[..]) {
            _ if self.lits().iter().any(|&lit| lit == 0 || lit == Lit::MIN) => {
                Err(format!("`{name}` has a bad literal"))
            }
            (Shape::Nothing, []) | (Shape::Literal, [_]) | (Shape::Clause, _) => Ok(()),
            (Shape::Count(max), [count]) if (0..=max).contains(count) => Ok(()),
            (Shape::Nothing, _) => Err(format!("`{name}` takes no argument")),
            (Shape::Literal, _) => Err(format!("`{name}` takes one literal")),
            (Shape::Count(max), _) => Err(format!("`{name}` takes one number from 0 to {max}")),
        }
    }
}
