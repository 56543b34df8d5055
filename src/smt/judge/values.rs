//! The oracles for values: those of `get-value`, and those of simplified and substituted terms.

use super::Judge;
use super::witness::binding_part;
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
    pub(super) fn values(&mut self, call: usize, model: Option<&Interpretation>, values: &[Option<Value>]) {
        let Some(model) = model.map(binding_part) else { return };
        let mut evaluator = Evaluator::for_solver(self.profile);
        for (term, value) in self.program.calls[call].terms().into_iter().zip(values) {
            let Some(value) = value else { continue };
            let stated = Stated { call, term, value, site: "get-value disagrees with the model", note: "" };
            self.compare(&stated, &model, &mut evaluator);
        }
    }

    pub(super) fn rewritten(&mut self, call: usize, value: Option<&Value>, text: &str) {
        let (program, Some(value)) = (&*self.program, value) else { return };
        let mut under = program.witness.as_ref().map(binding_part).unwrap_or_default();
        let (term, site) = match program.calls[call] {
            Call::Simplify { term, .. } => (term, SIMPLIFY),
            Call::Substitute { term, constant, by } => {
                let Head::Symbol(symbol) = program[constant].head else { return };
                // Solvers differ on whether substitution enters definitions.
                if program.needed(program.bodies()).into_iter().any(|id| program[id].head == Head::Symbol(symbol)) {
                    return;
                }
                let otherwise = Evaluator::for_solver(self.profile).value(program, &under, by);
                under.symbols.insert(symbol, Table { entries: Vec::new(), otherwise });
                (term, "substitute gives a term of another value")
            }
            _ => return,
        };
        let note = &format!("The solver's result:\n{text}\n");
        self.compare(&Stated { call, term, value, site, note }, &under, &mut Evaluator::for_solver(self.profile));
    }

    /// `values` are those of a simplified term under the boundary assignments, and `text` is that term.
    pub(super) fn sampled(&mut self, call: usize, values: &[Option<Value>], text: &str) {
        let Call::Simplify { term, .. } = self.program.calls[call] else { return };
        let assignments = boundary::assignments(&self.program, term);
        let note = &format!("The solver's result:\n{text}\n");
        for (row, value) in values.iter().enumerate().take(assignments.rows.len()) {
            let Some(value) = value else { continue };
            let (stated, under) = (
                Stated { call, term, value, site: SIMPLIFY, note },
                assignments.applied(row, Interpretation::default()),
            );
            self.compare(&stated, &under, &mut Evaluator::for_solver(self.profile));
        }
    }

    pub(super) fn compare(&mut self, stated: &Stated, interpretation: &Interpretation, evaluator: &mut Evaluator) {
        let program = &*self.program;
        let sort = &program[stated.term].sort;
        let Some(expected) = evaluator.value(program, interpretation, stated.term) else { return };
        let Some(equal) = Domains { program, interpretation }.equal(sort, &expected, stated.value) else { return };
        self.verdict.others += 1;
        if !equal {
            let (term, under) = (print::term(program, stated.term), print::interpretation(program, interpretation));
            let detail = format!("The term:\n{term}\n{}Evaluated under:\n{under}", stated.note);
            let failure = Failure { detail, ..Failure::new(Kind::WrongValue, Evidence::Proved, stated.site) };
            let [expected, actual] = [&expected, stated.value].map(|value| print::value(program, sort, value));
            self.fail(stated.call, expected, actual, failure);
        }
    }
}
