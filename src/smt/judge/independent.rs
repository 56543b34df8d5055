//! Puts open questions to solvers that share no code with the target, before a reference that does gets the rest.
//!
//! Such a solver confirms an answer by agreeing with it. It refutes one only by a model that evaluates. If it merely
//! disagrees, the question goes on to the reference, whose agreement with the target then no longer counts.

use super::unsat::{ClaimSource, UnsatClaim};
use super::{Configuration, Judge, ReferenceAnswer, UnprovedSat, Witness, ask};
use crate::base::Evidence;
use crate::smt::TermId;

impl Judge<'_> {
    /// Leaves the claims and answers that no independent solver settles. Gives the checks that one of them disputes.
    pub(super) fn consult_independent_solvers(
        &mut self,
        claims: &mut Vec<UnsatClaim>,
        sats: &mut Vec<UnprovedSat>,
    ) -> Vec<usize> {
        let mut disputed = Vec::new();
        let count = self.reference.independent().len();
        for solver in 0..count {
            let questions = Vec::from_iter(claims.iter().map(|claim| claim.formulas.clone()));
            let mut answers = self.ask_independent(solver, &questions).into_iter();
            claims.retain(|claim| {
                let answer = answers.next().expect("each question has an answer");
                !self.settles_claim(claim, answer, &mut disputed)
            });
        }
        // These come second, since pinning a model may add terms to the program that a solver cannot read.
        for solver in 0..count {
            // A model that falsifies a formula is a failure already, which the reference only names.
            let is_open = |sat: &&UnprovedSat| sat.falsified.is_none();
            let open = sats.iter().filter(is_open);
            let questions = Vec::from_iter(open.map(|sat| self.question_about_sat(sat)));
            let mut answers = self.ask_independent(solver, &questions).into_iter();
            sats.retain(|sat| {
                let answer = is_open(&sat).then(|| answers.next()).flatten();
                !answer.is_some_and(|answer| self.settles_sat(sat, answer, &mut disputed))
            });
        }
        disputed
    }

    /// Counts the disputed checks as unchecked, unless they were proved or found wrong.
    pub(super) fn withdraw_agreement(&mut self, disputed: &[usize]) {
        for &check in disputed.iter().filter(|_| self.verdict.failure.is_none()) {
            let evidence = &mut self.verdict.checks[check].evidence;
            evidence.take_if(|evidence| *evidence == Evidence::Reference);
        }
    }

    fn ask_independent(
        &mut self,
        solver: usize,
        questions: &[Vec<TermId>],
    ) -> Vec<ReferenceAnswer> {
        let solver = self.reference.independent().swap_remove(solver);
        ask(solver, &self.program, Configuration::Unusual, questions)
    }

    fn settles_claim(
        &mut self,
        claim: &UnsatClaim,
        answer: ReferenceAnswer,
        disputed: &mut Vec<usize>,
    ) -> bool {
        match answer {
            ReferenceAnswer::Unsat if !self.is_presumed_true(claim) => {
                self.record_evidence(claim, Some(Evidence::Reference));
                true
            }
            ReferenceAnswer::Sat(model) => {
                if let ClaimSource::Answer { check } = claim.source {
                    disputed.push(check);
                }
                let witness =
                    Witness::of_model(&self.program, &model, &claim.formulas, self.profile);
                self.keep_witness(witness);
                self.refute_by_witness(claim)
            }
            _ => false,
        }
    }

    fn settles_sat(
        &mut self,
        sat: &UnprovedSat,
        answer: ReferenceAnswer,
        disputed: &mut Vec<usize>,
    ) -> bool {
        let check = sat.question.check;
        let formulas = &sat.question.formulas;
        match answer {
            ReferenceAnswer::Sat(model) => {
                let mut witness = Witness::of_model(&self.program, &model, formulas, self.profile);
                let evidence = match witness.satisfies(&self.program, formulas) {
                    Some(true) => Evidence::Proved,
                    None => Evidence::Reference,
                    Some(false) => return false,
                };
                self.verdict.checks[check].evidence.get_or_insert(evidence);
                true
            }
            ReferenceAnswer::Unsat => {
                disputed.push(check);
                false
            }
            ReferenceAnswer::Unknown => false,
        }
    }
}

#[cfg(all(test, feature = "z3"))]
mod tests {
    use crate::base::{Answer, Evidence, Family, Kind};
    use crate::runner::Mode;
    use crate::smt::{Reply, Smt};
    use crate::testing::{LIMITS, faulty, parse, yices, z3};
    use crate::trial::{Solvers, Trial};

    /// Squall's own search decides neither.
    const SATISFIABLE: &str = "(declare-const x Real)(declare-const y Real)(declare-const z Real)
        (assert (= (+ (* 3.0 x) (* 7.0 y) z) 1003.0))(assert (= (+ (* 5.0 x) (* 11.0 z)) (+ 17.0 (* 2.0 y))))
        (assert (= (+ (* 13.0 x) y) (+ 5.0 (* 19.0 z))))(check-sat)";
    const UNSATISFIABLE: &str =
        "(declare-const x Int)(declare-const y Int)(assert (= (+ (* 6 x) (* 4 y)) 1))(check-sat)";

    /// A solver that gives the opposite answer, and no model.
    fn lying(solvers: Solvers<Smt>) -> Solvers<Smt> {
        faulty(
            solvers,
            |_| {},
            |_, event| match &mut event.reply {
                Reply::Answer(answer @ Answer::Sat, _) => *answer = Answer::Unsat,
                Reply::Answer(answer, _) => *answer = Answer::Sat,
                other => *other = Reply::Work(0.0),
            },
        )
    }

    /// Judges a solver that is its own reference.
    fn judged(
        solvers: Solvers<Smt>,
        independent: Option<Solvers<Smt>>,
        text: &str,
    ) -> (Option<Kind>, Option<Evidence>) {
        let solvers = Solvers {
            reference: Some(solvers.target.clone()),
            independent: Vec::from_iter(independent.map(|solvers| solvers.target)),
            ..solvers
        };
        let mut trial = Trial::new(solvers, LIMITS, Mode::InProcess);
        let verdict = trial.run(&parse::<Smt>(text)).unwrap().verdict;
        (
            verdict.failure.map(|failure| failure.kind),
            verdict.checks[0].evidence,
        )
    }

    #[test]
    fn a_fault_that_the_reference_shares_is_proved_by_another_solvers_model() {
        let confirmed = (None, Some(Evidence::Reference));
        assert_eq!(judged(lying(z3()), None, SATISFIABLE), confirmed);
        assert_eq!(
            judged(lying(z3()), Some(yices()), SATISFIABLE),
            (Some(Kind::WrongUnsat), Some(Evidence::Proved))
        );
        assert_eq!(judged(z3(), Some(yices()), UNSATISFIABLE), confirmed);
    }

    #[test]
    fn disagreement_without_a_model_convicts_nobody_and_leaves_the_answer_unchecked() {
        assert_eq!(
            judged(z3(), Some(lying(yices())), UNSATISFIABLE),
            (None, None)
        );
        assert_eq!(
            judged(lying(z3()), Some(yices()), UNSATISFIABLE),
            (None, None)
        );
    }

    #[test]
    fn what_the_other_solver_cannot_read_goes_to_the_reference() {
        let with_string =
            format!("(declare-const s String)(assert (= (str.len s) 1)){UNSATISFIABLE}");
        assert_eq!(
            judged(z3(), Some(lying(yices())), &with_string),
            (None, Some(Evidence::Reference))
        );
    }

    #[test]
    fn a_finding_keeps_the_other_solvers_model_as_its_witness() {
        let liar = lying(z3());
        let solvers = Solvers {
            reference: Some(liar.target.clone()),
            independent: vec![yices().target],
            ..liar
        };
        let mut trial = Trial::new(solvers, LIMITS, Mode::InProcess);
        let program = parse::<Smt>(SATISFIABLE);
        let failure = trial.run(&program).unwrap().verdict.failure.unwrap();
        let proved = Smt::prove(&program, &failure, &mut trial.reference()).unwrap();
        let alone = judged(lying(z3()), None, &Smt::print(&proved));
        assert_eq!(alone, (Some(Kind::WrongUnsat), Some(Evidence::Proved)));
    }
}
