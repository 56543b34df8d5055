//! Settles a `sat` that its model does not prove: the model is partial or invalid, or the answer is wrong.

use super::{Configuration, Found, Judge, Opinion, Question, Witness};
use crate::base::{Evidence, Failure, Kind};
use crate::smt::{Interpretation, TermId, print};

/// A false model is rare, and the search tells whether the answer is wrong too, so it gets this many times the effort.
const FALSE_MODEL_EFFORT: usize = 20;

pub struct Doubt {
    pub question: Question,
    pub model: Option<Interpretation>,
    /// A formula that is false under the model.
    pub falsified: Option<TermId>,
}

impl Judge<'_> {
    /// Whether our own means leave nothing to ask.
    pub(super) fn resolve_alone(&mut self, doubt: &Doubt) -> bool {
        let formulas = &doubt.question.formulas;
        let mut satisfiable = self.satisfying(formulas).is_some();
        if !satisfiable {
            match self.search(
                formulas,
                if doubt.falsified.is_some() {
                    FALSE_MODEL_EFFORT
                } else {
                    1
                },
            ) {
                Found::Unsatisfiable => {
                    self.wrong_sat(doubt, Evidence::Proved);
                    return true;
                }
                Found::Model(_) => satisfiable = true,
                Found::Nothing => {}
            }
        }
        if satisfiable {
            self.verdict.checks[doubt.question.check].evidence = Some(Evidence::Proved);
        }
        if doubt.falsified.is_some() && (satisfiable || self.reference.profile().is_none()) {
            self.invalid_model(doubt, Evidence::Proved);
            return true;
        }
        satisfiable && doubt.model.is_none()
    }

    /// `asked` is the doubt's formulas, with the model pinned if it falsifies none.
    pub(super) fn resolve(&mut self, doubt: &Doubt, opinion: Opinion, asked: &[TermId]) {
        let Question {
            check, formulas, ..
        } = &doubt.question;
        let satisfiable = self.verdict.checks[*check].evidence.is_some();
        match opinion {
            Opinion::Unsat if doubt.falsified.is_some() && self.beyond_dispute(formulas) => {
                self.wrong_sat(doubt, Evidence::Reference);
            }
            _ if doubt.falsified.is_some() => self.invalid_model(doubt, Evidence::Proved),
            Opinion::Sat(model) if !satisfiable => {
                let mut witness = Witness::of_model(&self.program, &model, formulas, self.profile);
                let evidence = match witness.satisfies(&self.program, formulas) {
                    Some(holds) => holds.then_some(Evidence::Proved),
                    None => self.second_opinion(),
                };
                self.verdict.checks[*check].evidence = evidence;
            }
            Opinion::Unsat
                if self.beyond_dispute(formulas) && self.denies(Configuration::Default, asked) =>
            {
                if !satisfiable
                    && (asked == formulas || self.denies(Configuration::Unusual, formulas))
                {
                    self.wrong_sat(doubt, Evidence::Reference);
                } else if asked != formulas {
                    self.invalid_model(doubt, Evidence::Reference);
                }
            }
            _ => {}
        }
    }

    fn wrong_sat(&mut self, doubt: &Doubt, evidence: Evidence) {
        let failure = Failure::new(Kind::WrongSat, evidence, "sat on unsatisfiable assertions");
        let why = match evidence {
            Evidence::Proved => {
                "One of the assertions is false under every choice of values that the others leave."
            }
            _ => "The reference finds the assertions unsatisfiable.",
        };
        self.doubted(
            doubt,
            "unsat",
            "sat",
            Failure {
                detail: format!("{why}\n"),
                ..failure
            },
        );
    }

    fn invalid_model(&mut self, doubt: &Doubt, evidence: Evidence) {
        let mut failure = Failure::new(
            Kind::InvalidModel,
            evidence,
            "the model falsifies an assertion",
        );
        if evidence == Evidence::Reference {
            failure.detail =
                "The reference finds the assertions unsatisfiable with the model's values.\n"
                    .into();
        }
        self.doubted(
            doubt,
            "a model of the assertions",
            "a model under which one is false",
            failure,
        );
    }

    fn doubted(&mut self, doubt: &Doubt, expected: &str, actual: &str, mut failure: Failure) {
        self.verdict.checks[doubt.question.check]
            .evidence
            .get_or_insert(failure.evidence);
        if let Some(formula) = doubt.falsified {
            failure.detail += &format!(
                "False under the model:\n{}\n",
                print::term(&self.program, formula)
            );
        }
        if let Some(model) = &doubt.model {
            failure.detail += &format!(
                "The model:\n{}",
                print::interpretation(&self.program, model)
            );
        }
        self.fail(doubt.question.call, expected, actual, failure);
    }
}
