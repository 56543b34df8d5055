//! Inspections: legal calls in which only a crash is a failure. They reach the parts of Z3 that a program cannot.
//!
//! One is either a function here, or a rule of the grammar in `scripts/`, whose text goes to Z3's own parser.

mod dice;
mod grammar;
mod numbers;
mod problems;
#[cfg(all(test, feature = "z3"))]
mod tests;
mod views;

use super::api::{Api, Ast, Context, Result, text};
use super::run::Run;
use super::terms::escaped;
use crate::base::{Inspection, InspectionInput, Profile, Tier};
use crate::harnesses::data::entries;
use crate::smt::TermId;
use crate::smt::print::ById;
use dice::Dice;
use grammar::Grammar;
use std::sync::LazyLock;

/// The `rlimit` of a check in an inspection's own context. It is fixed, since nobody waits for the answer.
const BUDGET: &str = "10000";

const SCRIPTS: &str = include_str!("scripts.txt");

static GRAMMAR: LazyLock<Grammar> = LazyLock::new(|| {
    Grammar::new([
        include_str!("scripts/formulas.txt"),
        include_str!("scripts/extensions.txt"),
        include_str!("scripts/engines.txt"),
        include_str!("scripts/horn.txt"),
        include_str!("scripts/shapes.txt"),
    ])
});

type Standalone = fn(&Context, &mut Dice) -> Result<()>;
type View = fn(&Run, &[Ast], &mut Dice) -> Result<()>;

/// These get a context of their own.
const STANDALONE: &[(&str, Standalone)] = &[
    ("algebraic-numbers", numbers::algebraic),
    ("real-closed-field", numbers::real_closed),
    ("projection", problems::projection),
    ("fixedpoint", problems::fixedpoint),
    ("dimacs", problems::dimacs),
    ("propagator", problems::propagator),
];

/// These look at the program's own terms, solver and model.
const VIEWS: &[(&str, View)] = &[
    ("print", views::print),
    ("accessors", views::accessors),
    ("solver-state", views::solver),
    ("model", views::model),
    ("goal", views::goal),
    ("equalities", views::equalities),
];

/// Lists the inspections that this library can take.
pub fn offer(z: &Context, profile: &mut Profile) {
    let scripts = |section| {
        let usable = |(_, needs): &(_, &str)| {
            needs.is_empty() || z.Z3_eval_smtlib2_string(&text(needs)).is_ok()
        };
        entries(SCRIPTS, section)
            .filter(usable)
            .map(|(name, _)| name)
    };
    let mut add = |names: Vec<&str>, input, tier| {
        for name in names {
            let input = if name == "horn-clauses" {
                InspectionInput::HornClauses
            } else {
                input
            };
            if input == InspectionInput::Nothing {
                profile.add("standalone", [name]);
            }
            profile
                .inspections
                .insert(name.into(), Inspection { input, tier });
        }
    };
    add(
        VIEWS
            .iter()
            .map(|row| row.0)
            .chain(scripts("on-program"))
            .collect(),
        InspectionInput::Terms,
        Tier::None,
    );
    add(
        STANDALONE
            .iter()
            .map(|row| row.0)
            .chain(scripts("regular"))
            .collect(),
        InspectionInput::Nothing,
        Tier::None,
    );
    add(
        scripts("experimental").collect(),
        InspectionInput::Nothing,
        Tier::Experimental,
    );
}

/// May change the global parameters.
pub fn run(run: &Run, name: &str, choices: &[u8], terms: &[TermId]) -> Result<()> {
    let dice = &mut Dice(choices);
    if let Some((_, view)) = VIEWS.iter().find(|row| row.0 == name) {
        return view(run, &run.asts(terms)?, dice);
    }
    if run.profile.is_standalone(name) {
        return alone(run.z.api, name, choices);
    }
    let printer = ById {
        program: run.program,
        old: true,
    };
    let given = |name: &str, dice: &mut Dice| match name {
        "own-problem" => {
            let asserted = run
                .active()
                .into_iter()
                .map(|id| format!("(assert {})\n", printer.term(id)));
            printer.declarations() + &asserted.collect::<String>()
        }
        _ => dice
            .pick(terms)
            .map_or("true".into(), |id| printer.term(id)),
    };
    evaluate(
        run.z.api,
        &escaped(GRAMMAR.expand(name, dice, &given), run.profile),
    )
    .map(drop)
}

/// Runs a standalone inspection. May change the global parameters.
pub fn alone<'a>(api: &'a Api<'a>, name: &str, choices: &[u8]) -> Result<()> {
    let dice = &mut Dice(choices);
    match STANDALONE.iter().find(|row| row.0 == name) {
        Some((_, inspect)) => inspect(&bounded(api)?, dice),
        None => evaluate(api, &closed(name, dice)).map(drop),
    }
}

/// The text of a rule that needs nothing of a program.
fn closed(rule: &str, dice: &mut Dice) -> String {
    GRAMMAR.expand(rule, dice, &|name, _| {
        unreachable!("the grammar has no rule {name}")
    })
}

fn bounded<'a>(api: &'a Api<'a>) -> Result<Context<'a>> {
    api.set("rlimit", BUDGET)?;
    api.context()
}

fn evaluate<'a>(api: &'a Api<'a>, script: &str) -> Result<String> {
    commands(&bounded(api)?, script)
}

fn commands(z: &Context, script: &str) -> Result<String> {
    let mut names = script
        .split("(set-option :")
        .skip(1)
        .filter_map(|rest| rest.split(' ').next());
    names.try_for_each(|name| z.api.will_set(name))?;
    z.Z3_eval_smtlib2_string(&text(script))
}
