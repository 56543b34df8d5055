//! The oracles for values: those of `get-value`, and those of simplified and substituted terms.

use super::witness::binding_part;
use super::{Judge, Question, propagate};
use crate::base::{Evidence, Failure, Kind};
use crate::smt::eval::{Domains, Evaluator};
use crate::smt::{Call, Head, Interpretation, Table, TermId, Value, boundary, print};

const SIMPLIFY: &str = "simplify changes a term's value";

/// A value that the solver gave for a term.
pub struct Stated<'a> {
    pub call: usize,
    pub term: TermId,
    pub value: &'a Value,
    pub site: &'static str,
    /// More for the finding's detail.
    pub note: &'a str,
}

impl Judge<'_> {
    pub(super) fn values(
        &mut self,
        call: usize,
        question: &Question,
        model: Option<&Interpretation>,
        values: &[Option<Value>],
    ) {
        let Some(model) = model.map(binding_part) else {
            return;
        };
        let mut evaluator = Evaluator::for_solver(self.profile);
        for (term, value) in self.program.calls[call].terms().into_iter().zip(values) {
            let Some(value) = value else { continue };
            let stated = Stated {
                call,
                term,
                value,
                site: "get-value disagrees with the model",
                note: "",
            };
            self.compare(&stated, &model, &mut evaluator);
        }
        self.stated_choices(call, question, model, values);
    }

    /// A model need not say how it divides by zero, but what the solver then states must satisfy the assertions.
    fn stated_choices(
        &mut self,
        call: usize,
        question: &Question,
        model: Interpretation,
        values: &[Option<Value>],
    ) {
        let (program, mut evaluator, mut stated) = (
            &*self.program,
            Evaluator::for_solver(self.profile),
            model.clone(),
        );
        for (term, value) in program.calls[call].terms().into_iter().zip(values) {
            let is_open = matches!(program[term].head, Head::Op(..) | Head::Selector(..))
                && evaluator.value(program, &model, term).is_none();
            let operands = program[term]
                .operands
                .iter()
                .map(|&operand| evaluator.value(program, &model, operand));
            if let (true, Some(operands), Some(value)) = (is_open, operands.collect(), value) {
                propagate::assign(program, &mut stated, term, operands, value.clone());
            }
        }
        let mut with_choices = Evaluator::for_solver(self.profile);
        let is_newly_false = |formula: &&TermId| {
            with_choices.truth(program, &stated, **formula) == Some(false)
                && evaluator.truth(program, &model, **formula).is_none()
        };
        let Some(&formula) = question
            .formulas
            .iter()
            .filter(|_| !stated.unspecified.is_empty())
            .find(is_newly_false)
        else {
            return;
        };
        let (formula, stated) = (
            print::term(program, formula),
            print::interpretation(program, &stated),
        );
        let failure = Failure::new(
            Kind::InvalidModel,
            Evidence::Proved,
            "the values that it states falsify an assertion",
        );
        let detail = format!(
            "False under the model:\n{formula}\nThe model, with the values from get-value:\n{stated}"
        );
        self.fail(
            call,
            "a model of the assertions",
            "values under which one is false",
            Failure { detail, ..failure },
        );
    }

    pub(super) fn rewritten(&mut self, call: usize, value: Option<&Value>, text: &str) {
        let (program, Some(value)) = (&*self.program, value) else {
            return;
        };
        let mut under = program
            .witness
            .as_ref()
            .map(binding_part)
            .unwrap_or_default();
        let (term, site) = match program.calls[call] {
            Call::Simplify { term, .. } => (term, SIMPLIFY),
            Call::Substitute { term, constant, by } => {
                let Head::Symbol(symbol) = program[constant].head else {
                    return;
                };
                // Solvers differ on whether substitution enters definitions.
                if program
                    .needed(program.bodies())
                    .into_iter()
                    .any(|id| program[id].head == Head::Symbol(symbol))
                {
                    return;
                }
                let otherwise = Evaluator::for_solver(self.profile).value(program, &under, by);
                under.symbols.insert(
                    symbol,
                    Table {
                        entries: Vec::new(),
                        otherwise,
                    },
                );
                (term, "substitute gives a term of another value")
            }
            _ => return,
        };
        let note = &format!("The solver's result:\n{text}\n");
        self.compare(
            &Stated {
                call,
                term,
                value,
                site,
                note,
            },
            &under,
            &mut Evaluator::for_solver(self.profile),
        );
    }

    /// `values` are those of a simplified term under the boundary assignments, and `text` is that term.
    pub(super) fn sampled(&mut self, call: usize, values: &[Option<Value>], text: &str) {
        let Call::Simplify { term, .. } = self.program.calls[call] else {
            return;
        };
        let assignments = boundary::assignments(&self.program, term);
        let note = &format!("The solver's result:\n{text}\n");
        for (row, value) in values.iter().enumerate().take(assignments.rows.len()) {
            let Some(value) = value else { continue };
            let (stated, under) = (
                Stated {
                    call,
                    term,
                    value,
                    site: SIMPLIFY,
                    note,
                },
                assignments.applied(row, Interpretation::default()),
            );
            self.compare(&stated, &under, &mut Evaluator::for_solver(self.profile));
        }
    }

    pub(super) fn compare(
        &mut self,
        stated: &Stated,
        interpretation: &Interpretation,
        evaluator: &mut Evaluator,
    ) {
        let program = &*self.program;
        let sort = &program[stated.term].sort;
        let Some(expected) = evaluator.value(program, interpretation, stated.term) else {
            return;
        };
        let Some(equal) = Domains {
            program,
            interpretation,
        }
        .equal(sort, &expected, stated.value) else {
            return;
        };
        self.verdict.others += 1;
        if !equal {
            let (term, under) = (
                print::term(program, stated.term),
                print::interpretation(program, interpretation),
            );
            let detail = format!(
                "The term:\n{term}\n{}Evaluated under:\n{under}",
                stated.note
            );
            let failure = Failure {
                detail,
                ..Failure::new(Kind::WrongValue, Evidence::Proved, stated.site)
            };
            let [expected, actual] =
                [&expected, stated.value].map(|value| print::value(program, sort, value));
            self.fail(stated.call, expected, actual, failure);
        }
    }
}
