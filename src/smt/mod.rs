//! SMT programs, and all that Squall does with them apart from running them: parsing, printing, validating,
//! generating, mutating, judging and reducing. This code is safe Rust, and learns about a solver only from its
//! profile.

mod ability;
mod adopt;
pub mod boundary;
mod build;
mod call;
pub mod eval;
pub mod extensions;
pub mod generate;
pub mod inspection;
mod judge;
pub mod logic;
pub mod mutate;
mod op;
pub mod parse;
mod plain;
pub mod print;
mod program;
pub mod reproducer;
mod retry;
pub mod rewrite;
mod routes;
mod shrink;
pub mod signature;
mod sort;
mod source;
mod term;
mod termination;
mod time_shares;
mod transcript;
mod unsupported;
mod validate;
mod value;

pub use ability::{CallKind, EngineKind, Feature};
pub use call::{Call, Engine, HORN, Settings, Setup, Tactic};
pub use op::{Op, Theory, Ty};
pub use program::{Program, Scopes};
pub use sort::{Constructor, Format, Sort, SortDecl, SortId};
pub use source::{Command, CommandKind, Route, Source};
pub use term::{Case, Head, Operands, Quantifier, Role, Symbol, SymbolId, Term, TermId};
pub use transcript::{ComplaintKind, Event, Reply};
pub use value::{Interpretation, LAST_CHARACTER, Rounding, Table, Unspecified, Value};

use crate::base::{
    AsWritten, Context, Failure, Family, Generator, InputError, Kind, Mutator, Parsed, Pass,
    Profile, ProgramFeatures, Reference, TestKind, TimeShareSpec, Verdict,
};
use std::collections::BTreeSet;

/// The most terms that a program may have to be run a second time, through the solver's parser. For a larger one that
/// would double a long wait.
const MAX_TERMS_TO_PARSE: usize = 500;

#[derive(Clone, Debug, Hash)]
pub struct Smt;

impl Family for Smt {
    type Program = Program;
    type Event = Event;

    const NAME: &'static str = "smt";
    const EXTENSIONS: &'static [&'static str] = &["smt2", "smt"];
    const HELLO: &'static str =
        "(declare-const p Bool)(declare-const q Bool)(assert (xor p q))(check-sat)";
    const GENERATORS: &'static [Generator<Smt>] = generate::GENERATORS;
    const MUTATORS: &'static [Mutator<Smt>] = mutate::MUTATORS;
    const SOURCE_ALIASES: &'static [(&'static str, &'static str)] =
        &[("pinch", "near-values"), ("asides", "extra-calls")];
    const TIME_SHARES: &'static [TimeShareSpec] = time_shares::TIME_SHARES;
    const PASSES: &'static [Pass<Program>] = shrink::PASSES;
    const FINAL_PASSES: &'static [Pass<Program>] = shrink::FINAL_PASSES;
    const TRIMMING_PASSES: &'static [Pass<Program>] = shrink::TRIMMING_PASSES;
    const DEMONSTRATOR: Option<&'static dyn crate::base::Demonstrator<Smt>> =
        Some(&reproducer::SmtDemonstrator);
    const SOURCE_DESCRIPTIONS: &'static str = include_str!("sources.txt");

    fn parse(text: &[u8]) -> Result<Parsed<Program>, InputError> {
        parse::program(&reproducer::own_part(text))
    }

    fn print(program: &Program) -> String {
        match program.source() {
            Some(source) => source.text.clone(),
            None => print::program(program),
        }
    }

    fn as_written(text: &[u8]) -> Result<Option<AsWritten<Program>>, InputError> {
        let program = parse::as_written(&reproducer::own_part(text))?;
        let source = program.source().filter(|own| !own.commands.is_empty());
        let is_squalls_own = source.map(|source| source.is_squalls_own);
        Ok(is_squalls_own.map(|is_squalls_own| AsWritten {
            program,
            is_squalls_own,
        }))
    }

    fn suits_front_end(as_written: &Program, profile: &Profile) -> bool {
        routes::suits_front_end(as_written, profile)
    }

    fn complete_text_route(typed: &mut Program, as_written: &Program, profile: &Profile) {
        routes::use_ignored_logic(typed, as_written, profile);
    }

    fn printed_for_front_end(typed: &Program, as_written: &Program) -> Option<Program> {
        routes::printed_for_front_end(typed, as_written)
    }

    fn keep_first_checks(program: &mut Program, count: usize) {
        routes::keep_first_checks(program, count);
    }

    fn draw_route(program: &mut Program, profile: &Profile) {
        routes::draw(program, profile);
    }

    fn check_numbers(program: &Program, events: &[Event]) -> Vec<Option<usize>> {
        routes::check_numbers(program, events)
    }

    fn extension(_: &Program) -> &'static str {
        "smt2"
    }

    fn validate(program: &Program, profile: &Profile) -> Result<(), String> {
        validate::validate(program, profile)
    }

    fn fit_to_solver(program: &mut Program, profile: &Profile) -> Vec<String> {
        parse::fit_to_solver(program, profile)
    }

    fn check_logic(logic: &str, profile: &Profile) -> Result<(), String> {
        logic::check(logic, profile)
    }

    fn adopt(
        seed: Program,
        context: &Context,
        reference: &mut dyn Reference<Smt>,
    ) -> Result<Program, String> {
        adopt::adopt(seed, context, reference)
    }

    fn judge(
        program: &Program,
        events: &[Event],
        profile: &Profile,
        reference: &mut dyn Reference<Smt>,
    ) -> Verdict {
        judge::judge(program, events, profile, reference)
    }

    fn portable(program: &Program) -> Program {
        rewrite::portable(program)
    }

    fn kind(program: &Program) -> TestKind {
        plain::kind(program)
    }

    fn restrict(program: Program, kind: TestKind) -> Option<Program> {
        plain::restrict(program, kind)
    }

    fn excerpt(program: &Program, failure: &Failure) -> Option<Program> {
        plain::excerpt(program, failure.call?)
    }

    fn plain_forms(program: &Program, events: &[Event], failure: &Failure) -> Vec<Program> {
        plain::plain_variants(program, events, failure)
    }

    fn through_parser(program: &Program, profile: &Profile) -> Option<Program> {
        let differs = profile.supports(Feature::Parser)
            && !program.setup.through_text
            && !program.takes_text_route()
            && program.terms.len() <= MAX_TERMS_TO_PARSE;
        differs.then(|| Program {
            setup: Setup {
                through_text: true,
                ..program.setup.clone()
            },
            ..program.clone()
        })
    }

    fn suitable_work(program: &Program) -> f64 {
        time_shares::suitable_work(program)
    }

    fn worth_retrying(program: &Program, events: &[Event]) -> Option<Program> {
        retry::worth_retrying(program, events)
    }

    /// A solver may unfold an endless definition before any work limit applies.
    fn may_run_forever(program: &Program) -> bool {
        program.has_recursion() || program.source().is_some_and(Source::has_opaque_command)
    }

    fn unsupported_use(program: &Program, profile: &Profile) -> Option<String> {
        unsupported::first_use(program, profile)
    }

    fn options(program: &mut Program) -> &mut Settings {
        &mut program.setup.options
    }

    fn features(program: &Program, profile: &Profile) -> ProgramFeatures {
        let mut features = shrink::features(program, profile);
        features.tier = features.tier.max(inspection::tier(program, profile));
        features
    }

    fn focus_features(program: &Program, profile: &Profile) -> BTreeSet<String> {
        shrink::focus_features(program, profile)
    }

    fn failure_features(
        program: &Program,
        failure: &Failure,
        profile: &Profile,
    ) -> BTreeSet<String> {
        shrink::failure_features(program, failure, profile)
    }

    fn cannot_fail(program: &Program, kind: Kind) -> bool {
        shrink::cannot_fail(program, kind)
    }

    fn prove(
        program: &Program,
        failure: &Failure,
        reference: &mut dyn Reference<Smt>,
    ) -> Option<Program> {
        shrink::prove(program, failure, reference)
    }
}
