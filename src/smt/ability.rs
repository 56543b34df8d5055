//! What an SMT solver may support or lack, besides operators. A [`Profile`](crate::base::Profile) holds sets of these.

use super::{Call, Engine, Op};
use crate::base::{Ability, ability_enum};

impl Ability for Op {
    const KIND: &'static str = "op";

    fn key(self) -> &'static str {
        Op::key(self)
    }
}

ability_enum! {
    /// A part of the input language or of the API that is neither an operator nor a call.
    pub enum Feature: "feature" {
        /// Uninterpreted functions.
        Functions = "functions",
        UninterpretedSorts = "uninterpreted-sorts",
        Datatypes = "datatypes",
        ParametricDatatypes = "parametric-datatypes",
        Quantifiers = "quantifiers",
        /// Recursive definitions.
        Recursion = "recursion",
        /// Recursive definitions that provably end. A solver that has only these takes a definition for an axiom, so
        /// one that is endless on any argument may be a contradiction.
        TerminatingRecursion = "terminating-recursion",
        /// Replacing one field of a datatype's value.
        DatatypeUpdates = "datatype-updates",
        /// It reads `Spelling::Alternative`.
        AlternativeSpelling = "alternative-spelling",
        /// The logic `HORN` selects an engine that looks for invariants.
        HornEngine = "horn-engine",
        /// `lambda` makes an array.
        Lambdas = "lambdas",
        /// The bounds of `re.range` may be any terms, and `=` takes regular expressions.
        AnyRegexTerm = "any-regex-term",
        Nonlinear = "nonlinear",
        /// `Float16` and `Float128`. A solver with floats always has `Float32` and `Float64`.
        Float16And128 = "float16-and-128",
        /// Floating-point formats of any widths.
        AnyFloatFormat = "any-float-format",
        /// The standard's alphabet of 196,608 code points. Without it a solver's alphabet is 256 bytes.
        Unicode = "unicode",
        /// Operators that Squall knows only by name and sort (`Head::Opaque`).
        Opaque = "opaque",
        /// Terms can go in as text, through the solver's own parser (`Setup::through_text`).
        Parser = "parser",
        /// The solver can record proofs (`Setup::proofs`).
        Proofs = "proofs",
        /// The solver counts its work (`Setup::reports_work`).
        Work = "work",
        /// The solver may answer `unknown` in any logic, for instance because of the user's own settings.
        MayGiveUp = "may-give-up",
        /// `Engine::Optimize` takes quantified assertions.
        QuantifiedOptimization = "quantified-optimization",
        /// The solver's own front end can read a whole text (`Route`).
        FrontEnd = "front-end",
        /// That front end takes no scopes and no second check.
        OneCheckPerText = "one-check-per-text",
        /// That front end uses one solver object whatever the logic, unlike the binary of its release.
        FrontEndIgnoresLogic = "front-end-ignores-logic",
        /// That front end rejects the operator `divisible`.
        FrontEndLacksDivisible = "front-end-lacks-divisible",
    }
}

ability_enum! {
    /// A [`Call`] without its arguments. Forms of a call that a solver may lack are kinds of their own.
    pub enum CallKind: "call" {
        Assert = "assert",
        AssertTracked = "assert-tracked",
        Push = "push",
        Pop = "pop",
        Reset = "reset",
        SetOption = "set-option",
        Check = "check",
        CheckAssuming = "check-assuming",
        /// A check, with or without assumptions, that asks for an unsat core.
        CheckCore = "check-core",
        CheckUsing = "check-using",
        GetValue = "get-value",
        Simplify = "simplify",
        Substitute = "substitute",
        Apply = "apply",
        Consequences = "consequences",
        Cubes = "cubes",
        Translate = "translate",
        Objective = "objective",
        Soft = "soft",
        Inspect = "inspect",
    }
}

ability_enum! {
    /// An [`Engine`] without its arguments.
    pub enum EngineKind: "engine" {
        Default = "default",
        Simple = "simple",
        ForLogic = "for-logic",
        Tactic = "tactic",
        Simplifiers = "simplifiers",
        Optimize = "optimize",
    }
}

impl Engine {
    pub fn kind(&self) -> EngineKind {
        match self {
            Engine::Default => EngineKind::Default,
            Engine::Simple => EngineKind::Simple,
            Engine::ForLogic(_) => EngineKind::ForLogic,
            Engine::Tactic(_) => EngineKind::Tactic,
            Engine::Simplifiers(_) => EngineKind::Simplifiers,
            Engine::Optimize => EngineKind::Optimize,
        }
    }

    /// The name of its kind, as findings show it.
    pub fn key(&self) -> &'static str {
        self.kind().key()
    }
}

impl Call {
    pub fn kind(&self) -> CallKind {
        match self {
            Call::Assert { tracked: false, .. } => CallKind::Assert,
            Call::Assert { tracked: true, .. } => CallKind::AssertTracked,
            Call::Push => CallKind::Push,
            Call::Pop(_) => CallKind::Pop,
            Call::Reset => CallKind::Reset,
            Call::SetOption(..) => CallKind::SetOption,
            Call::Check { core: true, .. } => CallKind::CheckCore,
            Call::Check { assumptions, .. } if !assumptions.is_empty() => CallKind::CheckAssuming,
            Call::Check { .. } => CallKind::Check,
            Call::CheckUsing(_) => CallKind::CheckUsing,
            Call::GetValue(_) => CallKind::GetValue,
            Call::Simplify { .. } => CallKind::Simplify,
            Call::Substitute { .. } => CallKind::Substitute,
            Call::Apply(_) => CallKind::Apply,
            Call::Consequences { .. } => CallKind::Consequences,
            Call::Cubes(_) => CallKind::Cubes,
            Call::Translate => CallKind::Translate,
            Call::Objective { .. } => CallKind::Objective,
            Call::Soft { .. } => CallKind::Soft,
            Call::Inspect { .. } => CallKind::Inspect,
        }
    }

    /// The name of its kind, as findings show it.
    pub fn key(&self) -> &'static str {
        self.kind().key()
    }
}
