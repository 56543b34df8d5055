//! Verifies invariants: definitions of the predicates, from the target, the witness or the reference. With them in
//! place each clause is an ordinary formula, and the reference looks for an instance that makes it false.

use super::Clauses;
use crate::smt::eval::Evaluator;
use crate::smt::judge::{Configuration, Judge, ReferenceAnswer, ask};
use crate::smt::print::{self, ById};
use crate::smt::{Call, Engine, HORN, Interpretation, Program, Reply, Setup, TermId, parse};

#[derive(PartialEq)]
pub enum Verified {
    /// The reference finds that no clause can be false.
    Hold,
    /// A clause evaluates to false in an instance. The text shows both.
    Violated(String),
    Unknown,
}

impl Judge<'_> {
    /// Invariants that the reference's own engine for Horn clauses proposes, if they hold.
    pub(super) fn proposed_invariants(&mut self, clauses: &Clauses) -> Option<String> {
        let assertions = clauses.formulas.iter().copied().map(Call::assert);
        let question = Program {
            setup: Setup {
                engine: Engine::ForLogic(HORN.into()),
                ..Setup::default()
            },
            calls: assertions.chain([Call::check()]).collect(),
            witness: None,
            ..self.program.as_ref().clone()
        };
        let mut events = self.reference.ask(&question).into_iter();
        let definitions = events.find_map(|event| match event.reply {
            Reply::Definitions(text) => Some(text),
            _ => None,
        })?;
        (self.verify(clauses, &definitions, true) == Verified::Hold).then_some(definitions)
    }

    /// If `Hold` would raise an alarm, both of the reference's configurations must find it.
    pub(super) fn verify(
        &mut self,
        clauses: &Clauses,
        definitions: &str,
        raises_alarm: bool,
    ) -> Verified {
        let Some(program) = violations(clauses, definitions) else {
            return Verified::Unknown;
        };
        let formulas = program.goals(program.calls.len());
        let questions = Vec::from_iter(formulas.iter().map(|&formula| vec![formula]));
        let answers = ask(self.reference, &program, Configuration::Unusual, &questions);
        for (number, (answer, &formula)) in answers.iter().zip(&formulas).enumerate() {
            if let ReferenceAnswer::Sat(model) = answer
                && let Some(instance) =
                    self.violating_instance(clauses, number, &program, formula, model)
            {
                return Verified::Violated(instance);
            }
        }
        let all_hold =
            |answers: &[ReferenceAnswer]| answers.iter().all(|own| *own == ReferenceAnswer::Unsat);
        let holds = all_hold(&answers)
            && (!raises_alarm
                || (self.is_unambiguous(&clauses.formulas)
                    && all_hold(&ask(
                        self.reference,
                        &program,
                        Configuration::Default,
                        &questions,
                    ))));
        if holds {
            Verified::Hold
        } else {
            Verified::Unknown
        }
    }

    /// Describes the instance of clause `number` that the model gives, if that makes `violation` true.
    fn violating_instance(
        &self,
        clauses: &Clauses,
        number: usize,
        program: &Program,
        violation: TermId,
        model: &Interpretation,
    ) -> Option<String> {
        // What the definitions leave out of the model, the solver may choose, so only variables get values.
        let names = Vec::from_iter(
            clauses.all[number]
                .variables
                .iter()
                .map(|id| format!("s{}", id.0)),
        );
        let mut instance = Interpretation::default();
        let variables = model
            .symbols
            .iter()
            .filter(|(id, _)| names.iter().any(|name| **name == *program[**id].name));
        instance
            .symbols
            .extend(variables.map(|(&id, table)| (id, table.clone())));
        let has_sorts = program
            .sorts
            .iter()
            .any(|sort| sort.constructors.is_empty());
        let truth = Evaluator::for_solver(self.profile).truth(program, &instance, violation)?;
        (truth && !has_sorts).then(|| {
            let violation = print::term(program, violation);
            let instance = print::interpretation(program, &instance);
            format!(
                "Clause {} is false where\n{violation}\nwhich is true under:\n{instance}",
                number + 1
            )
        })
    }
}

pub fn defines(definitions: &str, name: &str) -> bool {
    definitions.contains(&format!("(define-fun {name} "))
}

/// A program that asserts, for each clause, that it is false under the definitions.
fn violations(clauses: &Clauses, definitions: &str) -> Option<Program> {
    let printer = ById {
        program: &clauses.program,
        old: false,
    };
    let declarations = printer.declarations();
    let is_about_sorts =
        |line: &&str| line.starts_with("(declare-sort") || line.starts_with("(declare-datatype");
    let (sorts, mut symbols): (Vec<&str>, Vec<&str>) =
        declarations.lines().partition(is_about_sorts);

    let is_replaced = |line: &str| {
        let name = line.split(' ').nth(1);
        line.starts_with("(declare-") && name.is_some_and(|name| defines(definitions, name))
    };
    symbols.retain(|line| !is_replaced(line));
    let mut text = format!(
        "{}\n{definitions}\n{}\n",
        sorts.join("\n"),
        symbols.join("\n")
    );
    for clause in &clauses.all {
        let literals = clause.violation().map(|goal| {
            let term = printer.term(goal.formula);
            if goal.truth {
                term
            } else {
                format!("(not {term})")
            }
        });
        text += &format!(
            "(assert (and true {}))\n",
            Vec::from_iter(literals).join(" ")
        );
    }
    let program = parse::program(text.as_bytes()).ok()?.program;
    (program.calls.len() == clauses.all.len() && !program.has_recursion()).then_some(program)
}
