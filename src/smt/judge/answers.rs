//! The oracles for `sat`, `unsat` and `unknown`, and for cores and consequences.

use super::claims::{Oracle, Refutation};
use super::witness::binding_part;
use super::{Doubt, Judge, Question, Witness, blanked};
use crate::base::{Answer, Check, Evidence, Failure, Kind};
use crate::smt::eval::Evaluator;
use crate::smt::logic::Logic;
use crate::smt::{
    Call, Engine, Interpretation, Op, Scopes, TermId, Value, feature, group, print, rewrite,
};

const UNSAT: Oracle = Oracle {
    kind: Kind::WrongUnsat,
    site: "unsat on satisfiable assertions",
    expected: "sat",
    actual: "unsat",
};
const CORE: Oracle = Oracle {
    kind: Kind::InvalidCore,
    site: "the core is satisfiable",
    expected: "an unsatisfiable core",
    actual: "a satisfiable core",
};
const FORCED: Oracle = Oracle {
    kind: Kind::WrongValue,
    site: "a consequence does not follow",
    expected: "values that every model has",
    actual: "a value that some model lacks",
};

impl Judge<'_> {
    pub(super) fn answer(
        &mut self,
        question: &Question,
        answer: Answer,
        reason: &str,
        model: Option<&Interpretation>,
    ) {
        let Question {
            call,
            check,
            formulas,
        } = question.clone();
        self.verdict.checks.push(Check {
            answer,
            evidence: None,
        });
        match answer {
            Answer::Sat => self.sat(question, model),
            Answer::Unsat => self.refutations.push(Refutation {
                call,
                check: Some(check),
                formulas,
                oracle: &UNSAT,
            }),
            // A solver that says what it lacks is not failing.
            Answer::Unknown if !reason.contains("not supported") && self.must_decide(call) => {
                self.verdict.checks[check].evidence = Some(Evidence::Observed);
                let site = format!("unknown in a decidable logic: {}", blanked(reason));
                let detail = format!(
                    "The logic is {}. The solver's reason: {reason}",
                    Logic::of(&self.program).name()
                );
                let failure = Failure {
                    detail,
                    ..Failure::new(Kind::Incomplete, Evidence::Observed, site)
                };
                self.fail(call, "sat or unsat", "unknown", failure);
            }
            Answer::Unknown | Answer::Limit => {}
        }
    }

    fn sat(&mut self, question: &Question, model: Option<&Interpretation>) {
        let mut doubt = Doubt {
            question: question.clone(),
            model: None,
            falsified: None,
        };
        if let Some(model) = model {
            let mut witness =
                Witness::of_model(&self.program, model, &question.formulas, self.profile);
            let satisfied = witness.satisfies(&self.program, &question.formulas) == Some(true);
            self.remember(witness);
            if satisfied {
                return self.verdict.checks[question.check].evidence = Some(Evidence::Proved);
            }
            let (model, mut evaluator) = (binding_part(model), Evaluator::for_solver(self.profile));
            let is_false =
                |formula: &TermId| evaluator.truth(&self.program, &model, *formula) == Some(false);
            doubt.falsified = question.formulas.iter().copied().find(is_false);
            doubt.model = Some(model);
        }
        self.doubts.push(doubt);
    }

    /// No option is known to keep a solver complete, so any option excuses it.
    fn must_decide(&self, call: usize) -> bool {
        let (setup, calls) = (&self.program.setup, &self.program.calls);
        matches!(calls[call], Call::Check { .. })
            && matches!(setup.engine, Engine::Default | Engine::Simple)
            && !self.profile.has(group::FEATURE, feature::MAY_GIVE_UP)
            && setup.options.is_empty()
            && !calls[..call]
                .iter()
                .any(|call| matches!(call, Call::SetOption(..)))
            && !self.hit_a_limit()
            && Logic::of(&self.program).decidable()
    }

    pub(super) fn core(
        &mut self,
        call: usize,
        scopes: &Scopes,
        named: &[usize],
        assumed: &[TermId],
        others: &[String],
    ) {
        let (program, mut strangers) = (&*self.program, others.to_vec());
        let given = program.calls[call].assumptions();
        let retracted = named.iter().filter(|index| !scopes.active.contains(index));
        strangers.extend(retracted.map(|index| format!("the assertion of call {index}")));
        strangers.extend(
            assumed
                .iter()
                .filter(|term| !given.contains(term))
                .map(|&term| print::term(program, term)),
        );
        if !strangers.is_empty() {
            self.verdict.others += 1;
            let failure = Failure::new(
                Kind::InvalidCore,
                Evidence::Proved,
                "the core names what was not given",
            );
            let failure = Failure {
                detail: format!("Not in force at this check:\n{}", strangers.join("\n")),
                ..failure
            };
            return self.fail(
                call,
                "a subset of the tracked assertions and assumptions",
                strangers.join(", "),
                failure,
            );
        }
        let kept = scopes
            .active
            .iter()
            .filter_map(|index| match program.calls[*index] {
                Call::Assert { term, tracked } if !tracked || named.contains(index) => Some(term),
                _ => None,
            });
        let formulas = kept.chain(assumed.iter().copied()).collect();
        self.refutations.push(Refutation {
            call,
            check: None,
            formulas,
            oracle: &CORE,
        });
    }

    pub(super) fn forced(&mut self, question: &Question, forced: &[(TermId, Option<Value>)]) {
        let program = self.program.to_mut();
        let differences = forced.iter().filter_map(|(variable, value)| {
            let value =
                rewrite::value_term(program, &program[*variable].sort.clone(), value.as_ref()?)?;
            program.apply(Op::Distinct, &[*variable, value])
        });
        let differences: Vec<TermId> = differences.collect();
        if let Some(escape) = program.join(Op::Or, &differences) {
            let formulas = [&question.formulas[..], &[escape]].concat();
            self.refutations.push(Refutation {
                call: question.call,
                check: None,
                formulas,
                oracle: &FORCED,
            });
        }
    }
}
