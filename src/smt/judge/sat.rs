//! Decides a `sat` answer that its model does not prove. The model may be partial or invalid, or the answer wrong.

use super::{Configuration, Found, Judge, Question, ReferenceAnswer, Witness, pin};
use crate::base::{Cause, Evidence, Failure};
use crate::smt::{Interpretation, TermId, print};

/// The search gets this many times its usual effort after an invalid model. That is rare, and the search tells whether
/// the answer is wrong too.
const INVALID_MODEL_BOOST: usize = 20;

pub struct UnprovedSat {
    pub question: Question,
    pub model: Option<Interpretation>,
    /// A formula that is false under the model.
    pub falsified: Option<TermId>,
    /// The model as formulas, for Horn clauses.
    pub definitions: Option<String>,
}

impl Judge<'_> {
    /// Tries the known witnesses and Squall's own search. Gives true if there is nothing left to ask the reference.
    pub(super) fn decide_sat_alone(&mut self, sat: &UnprovedSat) -> bool {
        let formulas = &sat.question.formulas;
        let mut satisfiable = self.satisfying_witness(formulas).is_some();
        if !satisfiable {
            if self.decide_horn_sat(sat) {
                return true;
            }
            let boost = if sat.falsified.is_some() {
                INVALID_MODEL_BOOST
            } else {
                1
            };
            match self.search(formulas, boost) {
                Found::Unsatisfiable => {
                    self.fail_wrong_sat(sat, Evidence::Proved);
                    return true;
                }
                Found::Model(_) => satisfiable = true,
                Found::Nothing => {}
            }
        }
        if satisfiable {
            self.verdict.checks[sat.question.check].evidence = Some(Evidence::Proved);
        }
        if sat.falsified.is_some() && (satisfiable || self.reference.profile().is_none()) {
            self.fail_invalid_model(sat, Evidence::Proved);
            return true;
        }
        satisfiable && sat.model.is_none()
    }

    /// What the reference is asked: the check's formulas, with the model's values pinned unless they falsify one.
    pub(super) fn question_about_sat(&mut self, sat: &UnprovedSat) -> Vec<TermId> {
        let mut formulas = sat.question.formulas.clone();
        if let (Some(model), None) = (&sat.model, sat.falsified) {
            formulas.extend(pin(
                self.program.to_mut(),
                &sat.question.formulas,
                model,
                false,
            ));
        }
        formulas
    }

    /// `answer` is the reference's answer to `asked`, which came from `question_about_sat`.
    pub(super) fn decide_sat(
        &mut self,
        sat: &UnprovedSat,
        answer: ReferenceAnswer,
        asked: &[TermId],
    ) {
        let Question {
            check, formulas, ..
        } = &sat.question;
        let known_satisfiable = self.verdict.checks[*check].evidence.is_some();
        let has_pins = asked != formulas;
        match answer {
            ReferenceAnswer::Unsat if sat.falsified.is_some() && self.is_unambiguous(formulas) => {
                self.fail_wrong_sat(sat, Evidence::Reference);
            }
            _ if sat.falsified.is_some() => self.fail_invalid_model(sat, Evidence::Proved),
            ReferenceAnswer::Sat(model) if !known_satisfiable => {
                let mut witness = Witness::of_model(&self.program, &model, formulas, self.profile);
                self.verdict.checks[*check].evidence =
                    match witness.satisfies(&self.program, formulas) {
                        Some(holds) => holds.then_some(Evidence::Proved),
                        None => self.evidence_of_agreement(),
                    };
            }
            ReferenceAnswer::Unsat
                if self.is_unambiguous(formulas)
                    && self.reference_refutes(Configuration::Default, asked) =>
            {
                if !known_satisfiable
                    && (!has_pins || self.reference_refutes(Configuration::Unusual, formulas))
                {
                    self.fail_wrong_sat(sat, Evidence::Reference);
                } else if has_pins {
                    self.fail_invalid_model(sat, Evidence::Reference);
                }
            }
            _ => {}
        }
    }

    fn fail_wrong_sat(&mut self, sat: &UnprovedSat, evidence: Evidence) {
        let why = match evidence {
            Evidence::Proved => {
                "One of the assertions is false under every choice of values that the others leave.\n"
            }
            _ => "The reference finds the assertions unsatisfiable.\n",
        };
        let failure = Failure::of(Cause::SatOnUnsatisfiableAssertions, evidence);
        self.fail_with_model(sat, failure.expecting("unsat", "sat").with_detail(why));
    }

    fn fail_invalid_model(&mut self, sat: &UnprovedSat, evidence: Evidence) {
        let why = match evidence {
            Evidence::Reference => {
                "The reference finds the assertions unsatisfiable with the model's values.\n"
            }
            _ => "",
        };
        let failure = Failure::of(Cause::ModelFalsifiesAssertion, evidence).expecting(
            "a model of the assertions",
            "a model under which one is false",
        );
        self.fail_with_model(sat, failure.with_detail(why));
    }

    /// Records the failure, with the model and the formula that it falsifies added to its detail.
    fn fail_with_model(&mut self, sat: &UnprovedSat, mut failure: Failure) {
        self.verdict.checks[sat.question.check]
            .evidence
            .get_or_insert(failure.evidence);
        if let Some(formula) = sat.falsified {
            let formula = print::term(&self.program, formula);
            failure.detail += &format!("False under the model:\n{formula}\n");
        }
        if let Some(model) = &sat.model {
            let model = print::interpretation(&self.program, model);
            failure.detail += &format!("The model:\n{model}");
        }
        self.fail(sat.question.call, failure);
    }
}
