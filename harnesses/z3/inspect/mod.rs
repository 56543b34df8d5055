//! Z3's inspections: legal uses of the parts of Z3 that a program cannot express. Only a crash or a hang in one is a
//! failure.
//!
//! An inspection is either a function here, or a rule of the grammar in `scripts/`, whose text goes to Z3's own
//! parser. `scripts.txt` lists those rules, and gives the tiers of the options that they set.

mod numbers;
mod problems;
#[cfg(all(test, feature = "z3"))]
mod tests;
#[cfg(test)]
mod tier_tests;
mod views;

use super::api::{Api, Ast, Context, Result, text};
use super::run::Run;
use super::terms::escaped;
use crate::base::{
    ByteChoices, Grammar, Inspection, InspectionInput, Lazy, Profile, Scripts, Tier,
};
use crate::harnesses::data::entries;
use crate::smt::inspection::{Quotes, script};
use crate::smt::print::{ById, setting};
use crate::smt::{Call, Program, TermId};

/// The `rlimit` of a check in an inspection's own context. It is fixed, since nobody waits for the answer.
const RLIMIT: &str = "10000";

const SCRIPTS: &str = include_str!("scripts.txt");

/// The sections of `scripts.txt` that list inspections.
const SECTIONS: [(&str, InspectionInput, Tier); 5] = [
    ("on-terms", InspectionInput::Terms, Tier::None),
    ("on-horn-clauses", InspectionInput::HornClauses, Tier::None),
    ("none", InspectionInput::Nothing, Tier::None),
    ("regular", InspectionInput::Nothing, Tier::Regular),
    ("experimental", InspectionInput::Nothing, Tier::Experimental),
];

static GRAMMAR: Lazy<Grammar> = Lazy::new(|| {
    Grammar::new([
        include_str!("scripts/formulas.txt"),
        include_str!("scripts/extensions.txt"),
        include_str!("scripts/engines.txt"),
        include_str!("scripts/horn.txt"),
        include_str!("scripts/shapes.txt"),
    ])
});

/// An inspection that is written in Rust.
struct Function<F> {
    name: &'static str,
    tier: Tier,
    /// The rule with which it first sets options, if it has one.
    options: Option<&'static str>,
    run: F,
}

const fn function<F>(name: &'static str, tier: Tier, run: F) -> Function<F> {
    Function {
        name,
        tier,
        options: None,
        run,
    }
}

type StandaloneInspection = fn(&Context, &mut ByteChoices) -> Result<()>;
type ProgramInspection = fn(&Run, &[Ast], &mut ByteChoices) -> Result<()>;

/// The inspections in Rust that build their own problem, in a Z3 context of their own.
const STANDALONE: &[Function<StandaloneInspection>] = &[
    function("algebraic-numbers", Tier::None, numbers::algebraic),
    function("real-closed-field", Tier::None, numbers::real_closed),
    function("projection", Tier::None, problems::projection),
    function("fixedpoint", Tier::Regular, problems::fixedpoint),
    function("propagator", Tier::None, problems::propagator),
    Function {
        name: "dimacs",
        tier: Tier::None,
        options: Some(problems::DIMACS_OPTIONS),
        run: problems::dimacs,
    },
];

/// The inspections in Rust that call the API on the terms, solver and model of the running program.
const ON_PROGRAM: &[Function<ProgramInspection>] = &[
    function("print", Tier::None, views::print),
    function("accessors", Tier::None, views::accessors),
    function("solver-state", Tier::None, views::solver),
    function("model", Tier::None, views::model),
    function("goal", Tier::Regular, views::goal),
    function("equalities", Tier::None, views::equalities),
];

impl<F> Function<F> {
    fn described(&self, input: InspectionInput) -> (String, Inspection) {
        let script = self.options.map(String::from);
        (
            self.name.into(),
            Inspection {
                input,
                tier: self.tier,
                script,
            },
        )
    }
}

/// Adds to the profile the inspections that this library can take.
pub fn offer(z: &Context, profile: &mut Profile) {
    let inspections = &mut profile.inspections;
    inspections.extend(
        ON_PROGRAM
            .iter()
            .map(|function| function.described(InspectionInput::Terms)),
    );
    inspections.extend(
        STANDALONE
            .iter()
            .map(|function| function.described(InspectionInput::Nothing)),
    );
    for (section, input, tier) in SECTIONS {
        for (name, needed_command) in entries(SCRIPTS, section) {
            if needed_command.is_empty() || z.Z3_eval_smtlib2_string(&text(needed_command)).is_ok()
            {
                let script = Some(name.into());
                inspections.insert(
                    name.into(),
                    Inspection {
                        input,
                        tier,
                        script,
                    },
                );
            }
        }
    }
    let options_in =
        |section, tier| entries(SCRIPTS, section).map(move |(key, _)| (key.into(), tier));
    profile.scripts = Scripts {
        grammar: GRAMMAR.clone(),
        option_tiers: options_in("options-none", Tier::None)
            .chain(options_in("options-regular", Tier::Regular))
            .chain(options_in("options-experimental", Tier::Experimental))
            .collect(),
        unsupported: entries(SCRIPTS, "unsupported")
            .map(|(name, _)| name.into())
            .collect(),
    };
}

/// Runs an inspection in the middle of a program. It may change Z3's global parameters.
pub fn run(run: &Run, name: &str, choices: &[u8], terms: &[TermId]) -> Result<()> {
    if let Some(function) = ON_PROGRAM.iter().find(|function| function.name == name) {
        return (function.run)(run, &run.terms.all(terms)?, &mut ByteChoices(choices));
    }
    let test = &run.test;
    match script_on_terms(test.program, run.call, test.profile) {
        Some(script) => run_script(&limited_context(run.backend.z.api)?, &script).map(drop),
        None => alone(run.backend.z.api, name, choices),
    }
}

/// The script of the inspection at this call, if it quotes the program's terms.
fn script_on_terms(program: &Program, call: usize, profile: &Profile) -> Option<String> {
    let Call::Inspect {
        name,
        choices,
        terms,
    } = &program.calls[call]
    else {
        return None;
    };
    let formulas = match profile.inspections.get(name)?.input {
        InspectionInput::Terms => program.goals(call),
        InspectionInput::HornClauses => terms.to_vec(),
        InspectionInput::Nothing => return None,
    };
    let printer = ById { program, old: true };
    let problem = || {
        let assertions = formulas
            .iter()
            .map(|&id| format!("(assert {})\n", printer.term(id)));
        printer.declarations() + &assertions.collect::<String>()
    };
    let quotes = Quotes {
        problem: &problem,
        term: &|id| printer.term(id),
    };
    Some(escaped(
        script(&GRAMMAR, name, choices, terms, &quotes),
        profile,
    ))
}

/// The script of the program's last inspection, after the options that it runs under. `None` if there is no inspection,
/// or if that one is written in Rust.
pub fn last_script(program: &Program, profile: &Profile) -> Option<String> {
    let mut calls = program.calls.iter().enumerate().rev();
    let (call, name, choices) = calls.find_map(|(index, call)| match call {
        Call::Inspect { name, choices, .. } => Some((index, name, choices)),
        _ => None,
    })?;
    profile
        .inspections
        .get(name)?
        .script
        .as_ref()
        .filter(|rule| *rule == name)?;
    let script = script_on_terms(program, call, profile)
        .unwrap_or_else(|| expand(name, &mut ByteChoices(choices)));
    let mut options = program.setup.options.clone();
    for call in &program.calls[..call] {
        if let Call::SetOption(name, value) = call {
            options.push((name.clone(), value.clone()));
        }
    }
    options.extend(
        program
            .setup
            .proofs
            .then(|| ("produce-proofs".into(), "true".into())),
    );
    options.push(("rlimit".into(), RLIMIT.into()));
    let commands = options
        .iter()
        .map(|(name, value)| format!("(set-option {})\n", setting(name, value)));
    Some(String::from_iter(commands) + &script)
}

/// Runs an inspection that makes up its own problem. It may change Z3's global parameters.
pub fn alone<'a>(api: &'a Api<'a>, name: &str, choices: &[u8]) -> Result<()> {
    let choices = &mut ByteChoices(choices);
    let z = &limited_context(api)?;
    match STANDALONE.iter().find(|function| function.name == name) {
        Some(function) => (function.run)(z, choices),
        None => run_script(z, &expand(name, choices)).map(drop),
    }
}

/// The text of a rule that quotes nothing of a program.
fn expand(rule: &str, choices: &mut ByteChoices) -> String {
    GRAMMAR.expand(rule, choices, &|name, _| {
        unreachable!("the grammar has no rule {name}")
    })
}

fn limited_context<'a>(api: &'a Api<'a>) -> Result<Context<'a>> {
    api.set("rlimit", RLIMIT)?;
    api.context()
}

/// Runs SMT-LIB commands. The options that they set are global, so the API is told to restore them later.
pub fn run_script(z: &Context, script: &str) -> Result<String> {
    let mut names = script
        .split("(set-option :")
        .skip(1)
        .filter_map(|rest| rest.split(' ').next());
    names.try_for_each(|name| z.api.will_set(name))?;
    z.Z3_eval_smtlib2_string(&text(script))
}
