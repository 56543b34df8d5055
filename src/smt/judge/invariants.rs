//! Refutes an `unsat` on Horn clauses.
//!
//! The models of Horn clauses are formulas, which no table of values can hold. So the reference
//! proposes invariants, and must then find, in both of its configurations, that no clause can be
//! false under them.

use super::{Configuration, Judge, ReferenceAnswer, ask};
use crate::smt::print::ById;
use crate::smt::{Call, Engine, HORN, Program, Reply, Setup, TermId, parse};

impl Judge<'_> {
    /// Definitions of the predicates under which all of these clauses hold, if the program is in the logic `HORN`.
    pub(super) fn invariants(&mut self, clauses: &[TermId]) -> Option<String> {
        let engine = Engine::ForLogic(HORN.into());
        if self.program.setup.engine != engine || !self.is_unambiguous(clauses) {
            return None;
        }
        let calls = clauses
            .iter()
            .copied()
            .map(Call::assert)
            .chain([Call::check()])
            .collect();
        let question = Program {
            setup: Setup {
                engine,
                ..Setup::default()
            },
            calls,
            witness: None,
            ..self.program.as_ref().clone()
        };
        let definitions =
            self.reference
                .ask(&question)
                .into_iter()
                .find_map(|event| match event.reply {
                    Reply::Definitions(text) => Some(text),
                    _ => None,
                })?;
        let violation = violation(&self.program, clauses, &definitions)?;
        let formulas = [violation.goals(violation.calls.len())];
        let refutes = |configuration| {
            ask(self.reference, &violation, configuration, &formulas) == [ReferenceAnswer::Unsat]
        };
        [Configuration::Unusual, Configuration::Default]
            .into_iter()
            .all(refutes)
            .then_some(definitions)
    }
}

/// A program that asserts that some clause is false under the definitions.
fn violation(program: &Program, clauses: &[TermId], definitions: &str) -> Option<Program> {
    let printer = ById {
        program,
        old: false,
    };
    let declarations = printer.declarations();
    let is_about_sorts =
        |line: &&str| line.starts_with("(declare-sort") || line.starts_with("(declare-datatype");
    let (sorts, mut symbols): (Vec<&str>, Vec<&str>) =
        declarations.lines().partition(is_about_sorts);
    symbols.retain(|line| {
        line.split(' ')
            .nth(1)
            .is_none_or(|name| !definitions.contains(&format!("(define-fun {name} ")))
    });
    let clauses = Vec::from_iter(clauses.iter().map(|&clause| printer.term(clause))).join(" ");
    let text = format!(
        "{}\n{definitions}\n{}\n(assert (not (and true {clauses})))",
        sorts.join("\n"),
        symbols.join("\n")
    );
    Some(parse::program(text.as_bytes()).ok()?.program)
}
