//! Puts questions to the reference solver, many in one program, and says how far its answers count.

use super::Judge;
use crate::base::{Answer, Evidence, Reference};
use crate::smt::extensions::in_operators_of;
use crate::smt::{
    Call, Engine, EngineKind, Feature, Head, Interpretation, Op, Program, Reply, Setup, Smt, Sort,
    TermId,
};

/// How the reference is set up.
#[derive(Clone, Copy, PartialEq)]
pub enum Configuration {
    /// The bare incremental engine, with the options under which it shares the least code with the defaults.
    Unusual,
    /// The defaults, and a fresh start for each question, so that all preprocessing runs.
    Default,
}

#[derive(Clone, Debug, PartialEq)]
pub enum ReferenceAnswer {
    /// `sat`, with the model, which is empty if the reference gave none.
    Sat(Interpretation),
    Unsat,
    /// There is no reference, or it gave no answer.
    Unknown,
}

/// Asks whether each list of formulas, which are terms of `program`, is satisfiable.
pub fn ask(
    reference: &mut dyn Reference<Smt>,
    program: &Program,
    configuration: Configuration,
    questions: &[Vec<TermId>],
) -> Vec<ReferenceAnswer> {
    let mut answers = vec![ReferenceAnswer::Unknown; questions.len()];
    let Some(profile) = reference.profile().filter(|_| !questions.is_empty()) else {
        return answers;
    };
    let mut setup = Setup::default();
    if configuration == Configuration::Unusual {
        setup.options = profile.reference_options.clone();
        if profile.supports(EngineKind::Simple) {
            setup.engine = Engine::Simple;
        }
    }
    let query = Program {
        setup,
        sorts: program.sorts.clone(),
        symbols: program.symbols.clone(),
        terms: program.terms.clone(),
        calls: match configuration {
            Configuration::Unusual => incremental_calls(questions),
            Configuration::Default => separate_calls(questions),
        },
        witness: None,
        spelling: program.spelling,
    };
    let query = in_operators_of(query, profile);
    let checks =
        Vec::from_iter((0..query.calls.len()).filter(|&call| query.calls[call].is_check()));
    for event in reference.ask(&query) {
        // A reply to any other call is a refusal or an error, after which the reference's state is unknown.
        let Ok(index) = checks.binary_search(&event.call) else {
            break;
        };
        answers[index] = match event.reply {
            Reply::Answer(Answer::Sat, _) => ReferenceAnswer::Sat(Interpretation::default()),
            Reply::Answer(Answer::Unsat, _) => ReferenceAnswer::Unsat,
            Reply::Model(model) => ReferenceAnswer::Sat(model),
            _ => continue,
        };
    }
    answers
}

/// One check for each question, with a reset between them.
fn separate_calls(questions: &[Vec<TermId>]) -> Vec<Call> {
    let mut calls = Vec::new();
    for question in questions {
        if !calls.is_empty() {
            calls.push(Call::Reset);
        }
        calls.extend(question.iter().copied().map(Call::assert));
        calls.push(Call::check());
    }
    calls
}

/// One check for each question. The first formulas that a question shares with the next stay asserted.
fn incremental_calls(questions: &[Vec<TermId>]) -> Vec<Call> {
    let mut calls = Vec::new();
    // The formulas of each open scope.
    let mut scopes: Vec<&[TermId]> = Vec::new();
    for (index, question) in questions.iter().enumerate() {
        let mut unasserted = &question[..];
        let mut kept = 0;
        while let Some(rest) = scopes
            .get(kept)
            .and_then(|scope| unasserted.strip_prefix(*scope))
        {
            unasserted = rest;
            kept += 1;
        }
        if kept < scopes.len() {
            calls.push(Call::Pop((scopes.len() - kept) as u32));
            scopes.truncate(kept);
        }
        let next = questions
            .get(index + 1)
            .into_iter()
            .flatten()
            .skip(question.len() - unasserted.len());
        let shared_count = unasserted
            .iter()
            .zip(next)
            .take_while(|(own, next)| own == next)
            .count();
        let (shared, own) = unasserted.split_at(shared_count);
        for scope in [shared, own].into_iter().filter(|scope| !scope.is_empty()) {
            calls.push(Call::Push);
            calls.extend(scope.iter().copied().map(Call::assert));
            scopes.push(scope);
        }
        calls.push(Call::check());
    }
    calls
}

impl Judge<'_> {
    pub(super) fn ask_reference(
        &mut self,
        configuration: Configuration,
        formulas: &[TermId],
    ) -> ReferenceAnswer {
        ask(
            self.reference,
            &self.program,
            configuration,
            &[formulas.to_vec()],
        )
        .remove(0)
    }

    /// Whether the reference finds the formulas unsatisfiable.
    pub(super) fn reference_refutes(
        &mut self,
        configuration: Configuration,
        formulas: &[TermId],
    ) -> bool {
        self.ask_reference(configuration, formulas) == ReferenceAnswer::Unsat
    }

    /// What it shows that the reference agrees with the target. That is nothing if both are one solver with the same
    /// options.
    pub(super) fn evidence_of_agreement(&self) -> Option<Evidence> {
        let reference = self.reference.profile()?;
        let setup = &self.program.setup;
        let is_the_target = reference.solver == self.profile.solver
            && reference.version == self.profile.version
            && matches!(setup.engine, Engine::Default | Engine::Simple)
            && reference
                .reference_options
                .iter()
                .all(|option| setup.options.contains(option));
        (!is_the_target).then_some(Evidence::Reference)
    }

    /// Whether the target and the reference must give these formulas the same meaning.
    pub(super) fn is_unambiguous(&self, formulas: &[TermId]) -> bool {
        let mut profiles = self.reference.profile().into_iter().chain([self.profile]);
        let both_have_unicode = profiles.all(|profile| profile.supports(Feature::Unicode));
        let is_ambiguous = |id: TermId| match (&self.program[id].head, &self.program[id].sort) {
            (Head::Opaque(_) | Head::Op(Op::Rem | Op::Power | Op::FpToUbv, _), _) => true,
            (Head::Op(Op::StrLastIndexOf | Op::SeqLastIndexOf, _), _) => true,
            // Both configurations share the one procedure for an extension, so they would share its mistakes.
            (Head::Extension(..), _) | (_, Sort::Extension(..)) => true,
            // In a format whose largest number is no integer, rounding may overflow.
            (Head::Op(Op::FpRoundToIntegral, _), Sort::Float(format)) => {
                format.significand.next_power_of_two().ilog2() >= format.exponent
            }
            (_, sort) => !both_have_unicode && matches!(sort, Sort::String | Sort::RegLan),
        };
        self.program.recursion_ends()
            && !self
                .program
                .needed(formulas.iter().copied())
                .into_iter()
                .any(is_ambiguous)
    }
}
