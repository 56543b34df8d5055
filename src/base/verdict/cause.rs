//! Lists the reasons for which a run can fail, with the text that identifies each in a finding's key.
//!
//! Known lists and stored findings hold these texts, so a text must never change.

use super::Kind;
use serde::{Deserialize, Serialize};

/// Which oracle fired, or how the solver's process ended. Code branches on this, never on a site or a title.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Cause {
    /// The failure's `Kind` says all that code needs: a crash, a hang or a sanitizer's report, for example. A finding
    /// that was stored without a cause has this one too.
    #[default]
    Unspecified,
    /// An assertion in the solver's source failed. `function` is the first caller outside containers and allocators.
    Assertion {
        file: String,
        condition: String,
        function: Option<String>,
    },
    /// The target took far longer than the solvers that it is compared with.
    Slowdown,

    // The oracles for SMT.
    UnsatOnSatisfiableAssertions,
    SatOnUnsatisfiableAssertions,
    ModelFalsifiesAssertion,
    /// `get-value` gave values for terms that the model leaves open, such as a division by zero.
    StatedValuesFalsifyAssertion,
    CoreIsSatisfiable,
    CoreNamesUngiven,
    ConsequenceDoesNotFollow,
    OptimumCanBeBeaten,
    ModelMissesOptimum,
    GetValueDisagrees,
    SimplifyChangesValue,
    SubstituteChangesValue,
    /// `reason` is the solver's, with `_` in place of whatever came from the input.
    UnknownInDecidableLogic {
        reason: String,
    },
    /// `message` is the solver's, with `_` in place of whatever came from the input.
    SolverError {
        message: String,
    },

    // The oracles for SAT.
    UnsatButFormulaHasModel,
    SatButFormulaIsRefuted,
    ModelHasBothValues,
    ModelFalsifiesClause,
    ModelFalsifiesAssumption,
    ModelFalsifiesConstraint,
    FailedAssumptionsHaveModel,
    FailedLiteralNotAssumed,
    ProofLacksRefutation,
    /// A step of the proof breaks this rule of LRAT or DRAT.
    InvalidProofStep {
        rule: String,
    },
    /// The solver said that `clause` follows from the formula, but a model of the formula falsifies it.
    ClaimDoesNotFollow {
        claim: Claim,
        clause: Vec<i32>,
    },
    /// `lit` is still true after the solver said that it had flipped it.
    FlipKeepsValue {
        lit: i32,
    },
    /// The solver broke this promise of its API.
    BrokenPromise {
        promise: String,
    },
    /// The solver broke this promise to an external propagator.
    BrokenPropagatorPromise {
        promise: String,
    },
    UnknownWithoutLimit,
    LegalCallRefused,

    // The oracles for QBF.
    SatButQbfIsFalse,
    UnsatButQbfIsTrue,
    OuterValuesMakeQbfFalse,
    OuterValuesMakeQbfTrue,
    QbfIsTrueUnderFailedAssumptions,

    /// A file is `sat` by one route and `unsat` by the other.
    RoutesDisagree {
        blames_sat: bool,
    },
}

/// The ways in which a SAT solver says that a clause follows from the formula.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Claim {
    /// A literal follows from the clauses.
    Fixed,
    /// A literal follows from the clauses and the assumptions.
    Implied,
    /// A clause was learned, or listed as part of the simplified formula.
    Learned,
}

impl Cause {
    /// The kind and the site of a failure with this cause.
    pub(super) fn key(&self) -> (Kind, String) {
        use Cause::*;
        use Kind::*;
        let (kind, site): (Kind, &str) = match self {
            Unspecified => (UnexpectedError, "unspecified"),
            Cause::Assertion {
                file,
                condition,
                function,
            } => match function {
                Some(function) => (
                    Kind::Assertion,
                    &format!("{file}: {condition} in {function}"),
                ),
                None => (Kind::Assertion, &format!("{file}: {condition}")),
            },
            Slowdown => (Slow, "far slower than the references"),

            UnsatOnSatisfiableAssertions => (WrongUnsat, "unsat on satisfiable assertions"),
            SatOnUnsatisfiableAssertions => (WrongSat, "sat on unsatisfiable assertions"),
            ModelFalsifiesAssertion => (InvalidModel, "the model falsifies an assertion"),
            StatedValuesFalsifyAssertion => (
                InvalidModel,
                "the values that it states falsify an assertion",
            ),
            CoreIsSatisfiable => (InvalidCore, "the core is satisfiable"),
            CoreNamesUngiven => (InvalidCore, "the core names what was not given"),
            ConsequenceDoesNotFollow => (WrongValue, "a consequence does not follow"),
            OptimumCanBeBeaten => (WrongValue, "a better solution than the optimum exists"),
            ModelMissesOptimum => (WrongValue, "the model does not attain the optimum"),
            GetValueDisagrees => (WrongValue, "get-value disagrees with the model"),
            SimplifyChangesValue => (WrongValue, "simplify changes a term's value"),
            SubstituteChangesValue => (WrongValue, "substitute gives a term of another value"),
            UnknownInDecidableLogic { reason } => (
                Incomplete,
                &format!("unknown in a decidable logic: {reason}"),
            ),
            SolverError { message } => (UnexpectedError, &format!("error: {message}")),

            UnsatButFormulaHasModel => (WrongUnsat, "unsat, but the formula has a model"),
            SatButFormulaIsRefuted => (WrongSat, "sat, but the formula has a refutation"),
            ModelHasBothValues => (InvalidModel, "the model gives a variable both values"),
            ModelFalsifiesClause => (InvalidModel, "the model falsifies a clause"),
            ModelFalsifiesAssumption => (InvalidModel, "the model falsifies an assumption"),
            ModelFalsifiesConstraint => (InvalidModel, "the model falsifies the constraint"),
            FailedAssumptionsHaveModel => (InvalidCore, "the failed assumptions have a model"),
            FailedLiteralNotAssumed => (InvalidCore, "a failed literal was not assumed"),
            ProofLacksRefutation => (
                InvalidProof,
                "unsat, but the proof does not end in a refutation",
            ),
            InvalidProofStep { rule } => (InvalidProof, rule),
            ClaimDoesNotFollow { claim, .. } => match claim {
                Claim::Fixed => (WrongValue, "a fixed literal does not follow"),
                Claim::Implied => (WrongValue, "an implied literal does not follow"),
                Claim::Learned => (WrongValue, "a learned or listed clause does not follow"),
            },
            FlipKeepsValue { .. } => (WrongValue, "a flipped literal keeps its value"),
            BrokenPromise { promise } | BrokenPropagatorPromise { promise } => {
                (WrongValue, promise)
            }
            UnknownWithoutLimit => (Incomplete, "no answer, though no limit was hit"),
            LegalCallRefused => (UnexpectedError, "a legal call is refused"),

            SatButQbfIsFalse => (WrongSat, "sat, but the QBF is false"),
            UnsatButQbfIsTrue => (WrongUnsat, "unsat, but the QBF is true"),
            OuterValuesMakeQbfFalse => (InvalidModel, "the outer assignment makes the QBF false"),
            OuterValuesMakeQbfTrue => (InvalidModel, "the outer assignment makes the QBF true"),
            QbfIsTrueUnderFailedAssumptions => {
                (InvalidCore, "the QBF is true under the failed assumptions")
            }
            RoutesDisagree { blames_sat } => (
                if *blames_sat { WrongSat } else { WrongUnsat },
                "the text and the API get opposite answers",
            ),
        };
        (kind, site.into())
    }
}

#[cfg(test)]
mod tests {
    use super::super::{Evidence, Failure};
    use super::Cause::*;
    use super::Claim;

    #[test]
    #[rustfmt::skip]
    fn each_cause_keeps_the_key_that_known_lists_hold() {
        let claimed = |claim| ClaimDoesNotFollow { claim, clause: vec![1] };
        let assertion = |function: Option<&str>| Assertion {
            file: "src/a.cpp".into(),
            condition: "x > 0".into(),
            function: function.map(String::from),
        };
        let keys = [
            (assertion(None), "assertion: src/a.cpp: x > 0"),
            (assertion(Some("f")), "assertion: src/a.cpp: x > 0 in f"),
            (Slowdown, "slow: far slower than the references"),
            (UnsatOnSatisfiableAssertions, "wrong-unsat: unsat on satisfiable assertions"),
            (SatOnUnsatisfiableAssertions, "wrong-sat: sat on unsatisfiable assertions"),
            (ModelFalsifiesAssertion, "invalid-model: the model falsifies an assertion"),
            (StatedValuesFalsifyAssertion, "invalid-model: the values that it states falsify an assertion"),
            (CoreIsSatisfiable, "invalid-core: the core is satisfiable"),
            (CoreNamesUngiven, "invalid-core: the core names what was not given"),
            (ConsequenceDoesNotFollow, "wrong-value: a consequence does not follow"),
            (OptimumCanBeBeaten, "wrong-value: a better solution than the optimum exists"),
            (ModelMissesOptimum, "wrong-value: the model does not attain the optimum"),
            (GetValueDisagrees, "wrong-value: get-value disagrees with the model"),
            (SimplifyChangesValue, "wrong-value: simplify changes a term's value"),
            (SubstituteChangesValue, "wrong-value: substitute gives a term of another value"),
            (UnknownInDecidableLogic { reason: "why".into() }, "incomplete: unknown in a decidable logic: why"),
            (SolverError { message: "no _".into() }, "unexpected-error: error: no _"),
            (UnsatButFormulaHasModel, "wrong-unsat: unsat, but the formula has a model"),
            (SatButFormulaIsRefuted, "wrong-sat: sat, but the formula has a refutation"),
            (ModelHasBothValues, "invalid-model: the model gives a variable both values"),
            (ModelFalsifiesClause, "invalid-model: the model falsifies a clause"),
            (ModelFalsifiesAssumption, "invalid-model: the model falsifies an assumption"),
            (ModelFalsifiesConstraint, "invalid-model: the model falsifies the constraint"),
            (FailedAssumptionsHaveModel, "invalid-core: the failed assumptions have a model"),
            (FailedLiteralNotAssumed, "invalid-core: a failed literal was not assumed"),
            (ProofLacksRefutation, "invalid-proof: unsat, but the proof does not end in a refutation"),
            (InvalidProofStep { rule: "a rule".into() }, "invalid-proof: a rule"),
            (claimed(Claim::Fixed), "wrong-value: a fixed literal does not follow"),
            (claimed(Claim::Implied), "wrong-value: an implied literal does not follow"),
            (claimed(Claim::Learned), "wrong-value: a learned or listed clause does not follow"),
            (FlipKeepsValue { lit: 1 }, "wrong-value: a flipped literal keeps its value"),
            (BrokenPromise { promise: "a promise".into() }, "wrong-value: a promise"),
            (BrokenPropagatorPromise { promise: "a promise".into() }, "wrong-value: a promise"),
            (UnknownWithoutLimit, "incomplete: no answer, though no limit was hit"),
            (LegalCallRefused, "unexpected-error: a legal call is refused"),
            (SatButQbfIsFalse, "wrong-sat: sat, but the QBF is false"),
            (UnsatButQbfIsTrue, "wrong-unsat: unsat, but the QBF is true"),
            (OuterValuesMakeQbfFalse, "invalid-model: the outer assignment makes the QBF false"),
            (OuterValuesMakeQbfTrue, "invalid-model: the outer assignment makes the QBF true"),
            (QbfIsTrueUnderFailedAssumptions, "invalid-core: the QBF is true under the failed assumptions"),
        ];
        for (cause, key) in keys {
            let failure = Failure::of(cause, Evidence::Proved);
            assert_eq!(format!("{}: {}", failure.kind, failure.site), key);
            let stored = serde_json::to_string(&failure).unwrap();
            assert_eq!(serde_json::from_str::<Failure>(&stored).unwrap(), failure);
        }
    }

    #[test]
    fn a_failure_that_was_stored_without_a_cause_still_opens() {
        let stored = r#"{"kind": "crash", "evidence": "observed", "site": "SIGSEGV in f", "title": "SIGSEGV in f",
            "call": null, "expected": "", "actual": "", "detail": "", "stack": []}"#;
        let failure: Failure = serde_json::from_str(stored).unwrap();
        assert_eq!(failure.cause, Unspecified);
        assert_eq!(failure.site.as_str(), "SIGSEGV in f");
    }
}
