//! Generates formulas that take thousands of conflicts. Under its default options a solver starts most of its
//! inprocessing only after so many, and the other generators reach it only by shortening its intervals.

use super::structure::{any_piece, pigeons, uniform};
use super::{Formula, Script, circuit, setup};
use crate::base::{Choices, Context, OptionRole};
use crate::sat::{Call, Program, Verb};

/// The share of programs that keep all default options. The others keep only the default intervals.
const DEFAULTS_SHARE: f64 = 0.6;

/// Adds the piece that causes the conflicts. Its last goal switches it on.
fn hard_piece(formula: &mut Formula) {
    match formula.choices.weighted(&[3.0, 1.0, 1.0]) {
        0 => {
            let variables = formula.choices.within(180..=280);
            let pool = formula.pool(variables);
            let ratio = 3.9 + 0.4 * formula.choices.fraction();
            uniform(formula, &pool, 3, ratio);
        }
        1 => {
            let holes = formula.choices.within(7..=9);
            pigeons(formula, holes + 1, holes);
        }
        _ => {
            let width = formula.choices.within(5..=8);
            let [a, b] = [(); 2].map(|()| formula.pool(width));
            circuit::product_miter(formula, &a, &b);
        }
    }
}

/// One hard piece, and then small ones that share variables with it and give each technique something to find.
pub fn hard_formula(choices: &mut Choices, context: &Context) -> Program {
    let mut program = setup(choices, context);
    let keeps_defaults = choices.chance(DEFAULTS_SHARE);
    program.options.retain(|(name, _)| {
        let has_role = |role| context.profile.has_role(name, role);
        !(keeps_defaults || has_role(OptionRole::Interval) || has_role(OptionRole::Slow))
    });
    let mut script = Script::extending(&program, choices, context.profile);
    let formula = &mut script.formula;
    formula.keeps_model = true;
    hard_piece(formula);
    let goal = formula.goals.pop();
    for _ in 0..formula.choices.within(1..=6) {
        formula.end_piece();
        let size = formula.choices.within(8..=40);
        any_piece(formula, size);
    }
    let is_incremental = formula.choices.coin() && context.profile.supports(Verb::Assume);
    if is_incremental {
        // The later checks need a model of what inprocessing has left, or bring its eliminated clauses back.
        script.emit_clauses();
        let assumption = goal.map(|goal| Call::new(Verb::Assume, &[goal]));
        script.calls.extend(assumption);
        script.calls.push(Call::solve());
        script.checks(6);
    } else {
        let clauses = formula.clauses.iter().map(|clause| &clause[..]);
        script.calls = Program::from_clauses(clauses.chain(goal.as_slice().chunks(1))).calls;
    }
    program.calls.append(&mut script.calls);
    program.witness = script.formula.model;
    program
}
