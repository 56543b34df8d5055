//! Holds the oracles for the answers `sat`, `unsat` and `unknown`, and for unsat cores and consequences.

use super::unsat::{ClaimSource, UnsatClaim};
use super::witness::symbols_only;
use super::{Judge, Question, UnprovedSat, Witness, message};
use crate::base::{Answer, Cause, Check, Evidence, Failure};
use crate::smt::eval::Evaluator;
use crate::smt::logic::Logic;
use crate::smt::{
    Call, Engine, Feature, Interpretation, Op, Scopes, TermId, Value, print, rewrite,
};

impl Judge<'_> {
    /// `reason` is the solver's reason for `unknown`.
    pub(super) fn check_answer(
        &mut self,
        question: &Question,
        answer: Answer,
        reason: &str,
        model: Option<&Interpretation>,
    ) {
        self.verdict.checks.push(Check {
            answer,
            evidence: None,
        });
        match answer {
            Answer::Sat => self.check_sat(question, model),
            Answer::Unsat => self.unsat_claims.push(UnsatClaim {
                call: question.call,
                formulas: question.formulas.clone(),
                source: ClaimSource::Answer {
                    check: question.check,
                },
            }),
            // A solver that says which feature it lacks is not failing.
            Answer::Unknown
                if !reason.contains("not supported") && self.must_decide(question.call) =>
            {
                self.verdict.checks[question.check].evidence = Some(Evidence::Observed);
                let logic = Logic::of(&self.program).name();
                let cause = Cause::UnknownInDecidableLogic {
                    reason: message::without_input(reason),
                };
                let failure = Failure::of(cause, Evidence::Observed)
                    .expecting("sat or unsat", "unknown")
                    .with_detail(format!(
                        "The logic is {logic}. The solver's reason: {reason}"
                    ));
                self.fail(question.call, failure);
            }
            Answer::Unknown | Answer::Limit => {}
        }
    }

    fn check_sat(&mut self, question: &Question, model: Option<&Interpretation>) {
        if model.is_some_and(|model| self.model_proves(model, &question.formulas)) {
            self.verdict.checks[question.check].evidence = Some(Evidence::Proved);
            return;
        }
        let model = model.map(symbols_only);
        let falsified = model.as_ref().and_then(|model| {
            let mut evaluator = Evaluator::for_solver(self.profile);
            let mut formulas = question.formulas.iter().copied();
            formulas.find(|&formula| evaluator.truth(&self.program, model, formula) == Some(false))
        });
        self.unproved_sats.push(UnprovedSat {
            question: question.clone(),
            model,
            falsified,
            definitions: None,
        });
    }

    /// Whether the model, completed if need be, makes all the formulas true. The model is kept as a witness.
    fn model_proves(&mut self, model: &Interpretation, formulas: &[TermId]) -> bool {
        // A witness has a value for every symbol of the program. To make one for each of thousands of checks would take
        // quadratic time, so once there is no room to keep it, the model is first tried as it is.
        if self.witnesses.len() > self.witness_capacity() {
            let model = symbols_only(model);
            let mut evaluator = Evaluator::for_solver(self.profile);
            if formulas
                .iter()
                .all(|&formula| evaluator.truth(&self.program, &model, formula) == Some(true))
            {
                return true;
            }
        }
        let mut witness = Witness::of_model(&self.program, model, formulas, self.profile);
        let satisfies = witness.satisfies(&self.program, formulas) == Some(true);
        self.keep_witness(witness);
        satisfies
    }

    /// Whether `unknown` is a failure at this call. Any option may make a solver incomplete, so any option excuses it.
    fn must_decide(&self, call: usize) -> bool {
        let setup = &self.program.setup;
        let calls = &self.program.calls;
        matches!(calls[call], Call::Check { .. })
            && matches!(setup.engine, Engine::Default | Engine::Simple)
            && !self.profile.supports(Feature::MayGiveUp)
            && setup.options.is_empty()
            // A declared logic may select an incomplete procedure.
            && !self.program.takes_text_route()
            && !calls[..call]
                .iter()
                .any(|call| matches!(call, Call::SetOption(..)))
            && !self.has_hit_a_limit()
            && Logic::of(&self.program).decidable()
    }

    /// The core has the tracked `assertions`, by the indices of their calls, the `assumptions`, and the
    /// `unknown_names` that the harness could not match with either.
    pub(super) fn check_core(
        &mut self,
        call: usize,
        scopes: &Scopes,
        assertions: &[usize],
        assumptions: &[TermId],
        unknown_names: &[String],
    ) {
        let program = &*self.program;
        let popped = assertions
            .iter()
            .filter(|index| !scopes.active.contains(index));
        let not_assumed = assumptions
            .iter()
            .filter(|term| !program.calls[call].assumptions().contains(term));
        let mut not_given = unknown_names.to_vec();
        not_given.extend(popped.map(|index| format!("the assertion of call {index}")));
        not_given.extend(not_assumed.map(|&term| print::term(program, term)));
        if !not_given.is_empty() {
            self.verdict.others += 1;
            let failure = Failure::of(Cause::CoreNamesUngiven, Evidence::Proved)
                .expecting(
                    "a subset of the tracked assertions and assumptions",
                    not_given.join(", "),
                )
                .with_detail(format!(
                    "Not in force at this check:\n{}",
                    not_given.join("\n")
                ));
            return self.fail(call, failure);
        }
        // Assertions that are not tracked belong to every core.
        let in_core = scopes
            .active
            .iter()
            .filter_map(|index| match program.calls[*index] {
                Call::Assert { term, tracked } if !tracked || assertions.contains(index) => {
                    Some(term)
                }
                _ => None,
            });
        let formulas = in_core.chain(assumptions.iter().copied()).collect();
        self.unsat_claims.push(UnsatClaim {
            call,
            formulas,
            source: ClaimSource::Core,
        });
    }

    /// `forced` holds variables, each with the value that the solver says it has in every model.
    pub(super) fn check_consequences(
        &mut self,
        question: &Question,
        forced: &[(TermId, Option<Value>)],
    ) {
        let program = self.program.to_mut();
        let differences = Vec::from_iter(forced.iter().filter_map(|(variable, value)| {
            let sort = program[*variable].sort.clone();
            let value = rewrite::value_term(program, &sort, value.as_ref()?)?;
            program.apply(Op::Distinct, &[*variable, value])
        }));
        if let Some(some_value_differs) = program.join(Op::Or, &differences) {
            self.unsat_claims.push(UnsatClaim {
                call: question.call,
                formulas: [&question.formulas[..], &[some_value_differs]].concat(),
                source: ClaimSource::Consequences,
            });
        }
    }
}
