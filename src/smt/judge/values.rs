//! Holds the oracles for values: those of `get-value`, and those of simplified and substituted terms.

use super::witness::symbols_only;
use super::{Judge, Question, propagate};
use crate::base::{Cause, Evidence, Failure};
use crate::smt::eval::{Domains, Evaluator};
use crate::smt::{
    Call, Feature, Head, Interpretation, Role, Table, TermId, Value, boundary, print,
};

/// A value that the solver gave for a term.
pub struct StatedValue<'a> {
    pub call: usize,
    pub term: TermId,
    pub value: &'a Value,
    /// The cause of the failure if the value is wrong.
    pub cause: Cause,
    /// The text of the term that the solver made, if it rewrote `term`.
    pub rewritten: Option<&'a str>,
}

impl Judge<'_> {
    /// Checks the reply to `get-value` against the model of the last check.
    pub(super) fn check_values(
        &mut self,
        call: usize,
        question: &Question,
        model: Option<&Interpretation>,
        values: &[Option<Value>],
    ) {
        let Some(model) = model.map(symbols_only) else {
            return;
        };
        let terms = self.program.calls[call].terms();
        let binding = |(&term, value): (&TermId, &Option<Value>)| {
            value.clone().filter(|_| self.model_must_get_right(term))
        };
        let values = &Vec::from_iter(terms.iter().zip(values).map(binding));
        let mut evaluator = Evaluator::for_solver(self.profile);
        for (term, value) in terms.into_iter().zip(values) {
            let Some(value) = value else { continue };
            let stated = StatedValue {
                call,
                term,
                value,
                cause: Cause::GetValueDisagrees,
                rewritten: None,
            };
            self.check_stated_value(stated, &model, &mut evaluator);
        }
        self.check_unspecified_values(call, question, &model, values);
    }

    /// A solver that takes a recursive definition for an axiom may fit the function only to the arguments that the
    /// assertions need.
    fn model_must_get_right(&self, term: TermId) -> bool {
        let program = &*self.program;
        let recurs = |id: TermId| matches!(program[id].head, Head::Symbol(own) if matches!(program[own].role, Role::Defined { recursive: true, .. }));
        self.profile.supports(Feature::Recursion) || !program.needed([term]).into_iter().any(recurs)
    }

    /// A model need not say how it divides by zero, but what `get-value` then says must satisfy the assertions.
    fn check_unspecified_values(
        &mut self,
        call: usize,
        question: &Question,
        model: &Interpretation,
        values: &[Option<Value>],
    ) {
        let program = &*self.program;
        let mut evaluator = Evaluator::for_solver(self.profile);
        let mut extended = model.clone();
        for (term, value) in program.calls[call].terms().into_iter().zip(values) {
            let is_unspecified = matches!(program[term].head, Head::Op(..) | Head::Selector(..))
                && evaluator.value(program, model, term).is_none();
            let operands = program[term]
                .operands
                .iter()
                .map(|&operand| evaluator.value(program, model, operand));
            if is_unspecified
                && let Some(operands) = operands.collect()
                && let Some(value) = value
            {
                propagate::assign(program, &mut extended, term, operands, value.clone());
            }
        }
        if extended.unspecified.is_empty() {
            return;
        }
        let mut extended_evaluator = Evaluator::for_solver(self.profile);
        let is_newly_false = |&formula: &TermId| {
            extended_evaluator.truth(program, &extended, formula) == Some(false)
                && evaluator.truth(program, model, formula).is_none()
        };
        let Some(formula) = question.formulas.iter().copied().find(is_newly_false) else {
            return;
        };
        let formula = print::term(program, formula);
        let extended = print::interpretation(program, &extended);
        let failure = Failure::of(Cause::StatedValuesFalsifyAssertion, Evidence::Proved)
            .expecting("a model of the assertions", "values under which one is false")
            .with_detail(format!(
                "False under the model:\n{formula}\nThe model, with the values from get-value:\n{extended}"
            ));
        self.fail(call, failure);
    }

    /// Checks the result of `simplify` or `substitute`, which has this `text`, and this `value` under the witness.
    pub(super) fn check_rewritten(&mut self, call: usize, value: Option<&Value>, text: &str) {
        let Some(value) = value else { return };
        let program = &*self.program;
        let mut interpretation = program
            .witness
            .as_ref()
            .map(symbols_only)
            .unwrap_or_default();
        let (term, cause) = match program.calls[call] {
            Call::Simplify { term, .. } => (term, Cause::SimplifyChangesValue),
            Call::Substitute { term, constant, by } => {
                let Head::Symbol(symbol) = program[constant].head else {
                    return;
                };
                // Solvers differ on whether substitution enters definitions.
                let in_definitions = program.needed(program.bodies());
                if in_definitions
                    .into_iter()
                    .any(|id| program[id].head == Head::Symbol(symbol))
                {
                    return;
                }
                let otherwise =
                    Evaluator::for_solver(self.profile).value(program, &interpretation, by);
                interpretation.symbols.insert(
                    symbol,
                    Table {
                        entries: Vec::new(),
                        otherwise,
                    },
                );
                (term, Cause::SubstituteChangesValue)
            }
            _ => return,
        };
        let stated = StatedValue {
            call,
            term,
            value,
            cause,
            rewritten: Some(text),
        };
        self.check_stated_value(
            stated,
            &interpretation,
            &mut Evaluator::for_solver(self.profile),
        );
    }

    /// Checks the result of `simplify`, which has this `text`, and these `values` under the boundary assignments.
    pub(super) fn check_sampled(&mut self, call: usize, values: &[Option<Value>], text: &str) {
        let Call::Simplify { term, .. } = self.program.calls[call] else {
            return;
        };
        let assignments = boundary::assignments(&self.program, term);
        for (row, value) in values.iter().enumerate().take(assignments.rows.len()) {
            let Some(value) = value else { continue };
            let stated = StatedValue {
                call,
                term,
                value,
                cause: Cause::SimplifyChangesValue,
                rewritten: Some(text),
            };
            let interpretation = assignments.applied(row, Interpretation::default());
            self.check_stated_value(
                stated,
                &interpretation,
                &mut Evaluator::for_solver(self.profile),
            );
        }
    }

    /// Compares the solver's value with the evaluator's, if the interpretation determines one.
    pub(super) fn check_stated_value(
        &mut self,
        stated: StatedValue,
        interpretation: &Interpretation,
        evaluator: &mut Evaluator,
    ) {
        let program = &*self.program;
        let sort = &program[stated.term].sort;
        let Some(expected) = evaluator.value(program, interpretation, stated.term) else {
            return;
        };
        let domains = Domains {
            program,
            interpretation,
        };
        let Some(is_equal) = domains.equal(sort, &expected, stated.value) else {
            return;
        };
        self.verdict.others += 1;
        if is_equal {
            return;
        }
        let term = print::term(program, stated.term);
        let result = stated.rewritten.map_or(String::new(), |text| {
            format!("The solver's result:\n{text}\n")
        });
        let interpretation = print::interpretation(program, interpretation);
        let failure = Failure::of(stated.cause, Evidence::Proved)
            .expecting(
                print::value(program, sort, &expected),
                print::value(program, sort, stated.value),
            )
            .with_detail(format!(
                "The term:\n{term}\n{result}Evaluated under:\n{interpretation}"
            ));
        self.fail(stated.call, failure);
    }
}
