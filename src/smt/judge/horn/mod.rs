//! Judges answers on Horn clauses, whose models are formulas that no table of values can hold.
//!
//! A derivation of `false` from the clauses shows that they are unsatisfiable (`derivation.rs`). Invariants under which
//! no clause can be false show that they are satisfiable (`invariants.rs`).

mod clauses;
mod derivation;
mod invariants;
mod queries;
#[cfg(all(test, feature = "z3"))]
mod tests;

pub use clauses::Clauses;
pub use queries::judge_queries;

use super::unsat::UnsatClaim;
use super::{Judge, UnprovedSat};
use crate::base::{Cause, Evidence, Failure};
use crate::smt::Interpretation;
use invariants::Verified;

/// How many instances of clauses a derivation may try in a campaign.
pub const DERIVATION_STEPS: usize = 600;

impl Judge<'_> {
    /// The steps of a derivation of `false`, for people to read.
    fn counterexample(&self, clauses: &Clauses) -> Option<String> {
        let steps = DERIVATION_STEPS * self.reference.effort().max(1);
        clauses.derive(self.profile, steps).counterexample(clauses)
    }

    /// Gives true if the formulas are Horn clauses and the answer is decided.
    pub(super) fn decide_horn_sat(&mut self, sat: &UnprovedSat) -> bool {
        let Some(clauses) = Clauses::of(&self.program, &sat.question.formulas) else {
            return false;
        };
        let check = sat.question.check;
        if let Some(steps) = self.counterexample(&clauses) {
            self.verdict.checks[check].evidence = Some(Evidence::Proved);
            let failure = Failure::of(Cause::SatOnUnsatisfiableAssertions, Evidence::Proved)
                .expecting("unsat", "sat")
                .with_detail(format!("The clauses derive false:\n{steps}"));
            self.fail(sat.question.call, failure);
            return true;
        }
        if sat.falsified.is_some() {
            return false;
        }
        let own = sat
            .definitions
            .as_ref()
            .map(|text| (text, self.verify(&clauses, text, false)));
        let holds = match own {
            Some((definitions, Verified::Violated(instance))) => {
                self.verdict.checks[check].evidence = Some(Evidence::Proved);
                let definitions = self.with_names(definitions);
                let failure = Failure::of(Cause::ModelFalsifiesAssertion, Evidence::Proved)
                    .expecting(
                        "a model of the assertions",
                        "a model under which one is false",
                    )
                    .with_detail(format!("{instance}The model:\n{definitions}"));
                self.fail(sat.question.call, failure);
                return true;
            }
            Some((_, Verified::Hold)) => true,
            _ => {
                self.planted_invariants(&clauses).is_some()
                    || self.proposed_invariants(&clauses).is_some()
            }
        };
        self.verdict.checks[check].evidence = holds.then_some(Evidence::Reference);
        holds
    }

    /// Confirms the claim by a derivation, or refutes it by the witness's invariants. Gives true if it did either.
    pub(super) fn decide_horn_claim(&mut self, claim: &UnsatClaim) -> bool {
        let Some(clauses) = Clauses::of(&self.program, &claim.formulas) else {
            return false;
        };
        if self.counterexample(&clauses).is_some() {
            self.record_evidence(claim, Some(Evidence::Proved));
            return true;
        }
        let definitions = self.planted_invariants(&clauses);
        definitions.is_some_and(|definitions| self.fail_by_invariants(claim, &definitions))
    }

    /// Refutes the claim by invariants that the reference proposes.
    pub(super) fn refute_by_invariants(&mut self, claim: &UnsatClaim) -> bool {
        let clauses = Clauses::of(&self.program, &claim.formulas);
        let definitions = clauses.and_then(|clauses| self.proposed_invariants(&clauses));
        definitions.is_some_and(|definitions| self.fail_by_invariants(claim, &definitions))
    }

    fn fail_by_invariants(&mut self, claim: &UnsatClaim, definitions: &str) -> bool {
        self.record_evidence(claim, Some(Evidence::Reference));
        let detail = format!(
            "All clauses are true under:\n{}",
            self.with_names(definitions)
        );
        let failure = claim.source.failure(Evidence::Reference);
        self.fail(claim.call, failure.with_detail(detail));
        true
    }

    /// The witness's invariants as definitions, if they hold.
    fn planted_invariants(&mut self, clauses: &Clauses) -> Option<String> {
        let Interpretation { invariants, .. } = self.program.witness.as_ref()?;
        let definitions = invariants
            .iter()
            .map(|(id, text)| format!("(define-fun s{} {text})\n", id.0));
        let definitions = Some(String::from_iter(definitions)).filter(|all| !all.is_empty())?;
        (self.verify(clauses, &definitions, true) == Verified::Hold).then_some(definitions)
    }

    /// Definitions name the predicates by their ids, so this adds the names that a reader knows.
    fn with_names(&self, definitions: &str) -> String {
        let mut text = format!("{definitions}\n");
        for id in self.program.symbol_ids() {
            let name = &self.program[id].name;
            if !name.is_empty() && invariants::defines(definitions, &format!("s{}", id.0)) {
                text += &format!("s{} is {name}\n", id.0);
            }
        }
        text
    }
}
