//! Defines SAT and QBF programs, and how they are read, generated, mutated, judged and reduced.
//! Nothing here depends on a particular solver.

mod adopt;
mod call;
mod generate;
mod judge;
mod mutate;
mod parse;
mod print;
mod program;
pub mod qbf;
mod reproducer;
mod shrink;
mod transcript;
mod validate;

pub use call::{Call, Lit, Lits, Shape, Verb, logic};
pub use print::Ended;
pub use program::{Block, Program, Quantifier, State};
pub use transcript::{Event, Reply};

use crate::base::{
    Context, Failure, Family, Generator, InputError, Mutator, Parsed, Pass, Profile,
    ProgramFeatures, Reference, Settings, TestKind, TimeShareSpec, Verdict,
};

#[derive(Clone, Debug, Hash)]
pub struct Sat;

impl Family for Sat {
    type Program = Program;
    type Event = Event;

    const NAME: &'static str = "sat";
    const EXTENSIONS: &'static [&'static str] =
        &["cnf", "dimacs", "qdimacs", "icnf", "trace", "mobical"];
    const HELLO: &'static str = "p cnf 2 2\n1 2 0\n-1 2 0\n";
    const GENERATORS: &'static [Generator<Sat>] = generate::GENERATORS;
    const MUTATORS: &'static [Mutator<Sat>] = mutate::MUTATORS;
    const TIME_SHARES: &'static [TimeShareSpec] = generate::TIME_SHARES;
    const PASSES: &'static [Pass<Program>] = shrink::PASSES;
    const FINAL_PASSES: &'static [Pass<Program>] = shrink::FINAL_PASSES;
    const OPTIONAL_PASSES: &'static [Pass<Program>] = shrink::OPTIONAL_PASSES;
    const DEMONSTRATOR: Option<&'static dyn crate::base::Demonstrator<Sat>> =
        Some(&reproducer::SatDemonstrator);
    const SOURCE_DESCRIPTIONS: &'static str = include_str!("sources.txt");

    fn parse(text: &[u8]) -> Result<Parsed<Program>, InputError> {
        parse::program(text)
    }

    fn print(program: &Program) -> String {
        program.to_string()
    }

    fn extension(program: &Program) -> &'static str {
        print::extension(program)
    }

    fn validate(program: &Program, profile: &Profile) -> Result<(), String> {
        validate::validate(program, profile)
    }

    fn check_logic(logic: &str, profile: &Profile) -> Result<(), String> {
        if profile.logics.contains(logic) {
            return Ok(());
        }
        let known = Vec::from_iter(profile.logics.iter().map(String::as_str));
        Err(format!(
            "{} has no logic `{logic}`; it has {}",
            profile.solver,
            known.join(" and ")
        ))
    }

    fn adopt(
        seed: Program,
        context: &Context,
        _: &mut dyn Reference<Sat>,
    ) -> Result<Program, String> {
        adopt::adopt(seed, context)
    }

    fn judge(
        program: &Program,
        events: &[Event],
        _: &Profile,
        reference: &mut dyn Reference<Sat>,
    ) -> Verdict {
        let rejected = match events.last().map(|event| &event.reply) {
            Some(Reply::Declined(message)) => Some(message.clone()),
            _ => None,
        };
        let verdict = if program.prefix.is_empty() {
            judge::judge(program, events, reference)
        } else {
            qbf::judge(program, events)
        };
        Verdict {
            rejected,
            ..verdict
        }
    }

    fn portable(program: &Program) -> Program {
        program.portable()
    }

    fn kind(program: &Program) -> TestKind {
        let verbs = || program.calls.iter().map(|call| call.verb);
        let is_dimacs = verbs().next_back() == Some(Verb::Solve)
            && verbs().rev().skip(1).all(|verb| verb == Verb::Add);
        if is_dimacs && program.options.is_empty() {
            TestKind::Plain
        } else {
            TestKind::Configured
        }
    }

    fn restrict(program: Program, kind: TestKind) -> Option<Program> {
        if kind > TestKind::Plain {
            return Some(program);
        }
        let last = program
            .calls
            .iter()
            .rposition(|call| call.verb == Verb::Solve)?;
        Some(program.as_single_check(last))
    }

    fn plain_forms(program: &Program, _: &[Event], failure: &Failure) -> Vec<Program> {
        // A unit clause of a universal variable does not say what assuming it does.
        let same_meaning = program
            .prefix
            .first()
            .is_none_or(|block| block.quantifier == Quantifier::Exists);
        let check = failure
            .call
            .filter(|_| same_meaning && Sat::kind(program) > TestKind::Plain);
        Vec::from_iter(check.map(|check| program.as_single_check(check)))
    }

    fn options(program: &mut Program) -> &mut Settings {
        &mut program.options
    }

    fn features(program: &Program, profile: &Profile) -> ProgramFeatures {
        shrink::features(program, profile)
    }

    fn prove(
        program: &Program,
        failure: &Failure,
        reference: &mut dyn Reference<Sat>,
    ) -> Option<Program> {
        shrink::prove(program, failure, reference)
    }
}

/// Parses a test's own text.
#[cfg(test)]
pub fn read(text: &str) -> Program {
    parse::program(text.as_bytes()).unwrap().program
}
