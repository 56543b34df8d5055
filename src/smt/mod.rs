//! SMT programs: safe Rust that knows no solver.

mod adopt;
mod build;
mod call;
pub mod eval;
pub mod generate;
mod judge;
pub mod logic;
pub mod mutate;
mod op;
pub mod parse;
pub mod print;
mod program;
pub mod rewrite;
mod shrink;
pub mod signature;
mod sort;
mod term;
mod transcript;
mod validate;
mod value;

pub use call::{Call, Engine, Settings, Setup, Tactic, feature, group};
pub use op::{Op, Theory, Ty};
pub use program::{Program, Scopes};
pub use sort::{Constructor, Format, Sort, SortDecl, SortId};
pub use term::{Case, Head, Operands, Quantifier, Role, Symbol, SymbolId, Term, TermId};
pub use transcript::{Event, Reply};
pub use value::{Interpretation, LAST_CHARACTER, Rounding, Table, Unspecified, Value};

use crate::base::{
    Context, Failure, Family, Generator, InputError, Mutator, Parsed, Pass, Profile, Reference, Traits, Verdict,
};

#[derive(Clone, Debug, Hash)]
pub struct Smt;

impl Family for Smt {
    type Program = Program;
    type Event = Event;

    const NAME: &'static str = "smt";
    const EXTENSIONS: &'static [&'static str] = &["smt2", "smt"];
    const HELLO: &'static str = "(declare-const p Bool)(declare-const q Bool)(assert (xor p q))(check-sat)";
    const GENERATORS: &'static [Generator<Smt>] = generate::GENERATORS;
    const MUTATORS: &'static [Mutator<Smt>] = mutate::MUTATORS;
    const PASSES: &'static [Pass<Program>] = shrink::PASSES;
    const POLISH: &'static [Pass<Program>] = shrink::POLISH;

    fn parse(text: &[u8]) -> Result<Parsed<Program>, InputError> {
        parse::program(text)
    }

    fn print(program: &Program) -> String {
        print::program(program)
    }

    fn extension(_: &Program) -> &'static str {
        "smt2"
    }

    fn validate(program: &Program, profile: &Profile) -> Result<(), String> {
        validate::validate(program, profile)
    }

    fn check_logic(logic: &str, profile: &Profile) -> Result<(), String> {
        logic::check(logic, profile)
    }

    fn adopt(seed: Program, context: &Context, reference: &mut dyn Reference<Smt>) -> Result<Program, String> {
        adopt::adopt(seed, context, reference)
    }

    fn judge(program: &Program, events: &[Event], profile: &Profile, reference: &mut dyn Reference<Smt>) -> Verdict {
        judge::judge(program, events, profile, reference)
    }

    fn plain(program: &Program) -> Program {
        rewrite::plain(program)
    }

    /// A solver may unfold an endless definition before any work limit applies.
    fn may_run_forever(program: &Program) -> bool {
        program.has_recursion()
    }

    fn traits(program: &Program, profile: &Profile) -> Traits {
        shrink::traits(program, profile)
    }

    fn prove(program: &Program, failure: &Failure, reference: &mut dyn Reference<Smt>) -> Option<Program> {
        shrink::prove(program, failure, reference)
    }
}
