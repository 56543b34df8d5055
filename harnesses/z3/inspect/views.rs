//! Inspections of the program's own terms, solver and model. They leave all three as they are.

use crate::base::ByteChoices;
use crate::harnesses::z3::api::{App, Ast, Result, text};
use crate::harnesses::z3::run::Run;
use crate::harnesses::z3::solver::Solver;
use crate::harnesses::z3::tactics;
use std::collections::BTreeSet;

/// The print mode `Z3_PRINT_SMTLIB_FULL`.
const DEFAULT_MODE: u32 = 0;
/// How many print modes there are.
const MODES: usize = 3;
/// The most terms that `accessors` takes apart.
const MAX_VISITS: usize = 40;

/// Prints terms, sorts, declarations and the model, in a random print mode.
pub fn print(run: &Run, terms: &[Ast], choices: &mut ByteChoices) -> Result<()> {
    let z = &run.backend.z;
    let assertions = run.terms.all(&run.active())?;
    z.Z3_benchmark_to_smtlib_string(c"name", c"", c"unknown", c"", &assertions, z.Z3_mk_true()?)?;
    z.Z3_set_ast_print_mode(choices.below(MODES) as u32)?;
    let printed = terms.iter().try_for_each(|&term| {
        z.Z3_ast_to_string(term)?;
        z.Z3_sort_to_string(z.Z3_get_sort(term)?)?;
        if z.Z3_is_app(term)? {
            z.Z3_func_decl_to_string(z.Z3_get_app_decl(App(term))?)?;
        }
        run.model()
            .map_or(Ok(()), |model| z.Z3_model_to_string(model).map(drop))
    });
    z.Z3_set_ast_print_mode(DEFAULT_MODE).and(printed)
}

/// Takes terms apart as a language binding does, and builds each anew.
pub fn accessors(run: &Run, terms: &[Ast], _: &mut ByteChoices) -> Result<()> {
    let z = &run.backend.z;
    let mut pending = [&run.terms.all(&run.active())?, terms].concat();
    for _ in 0..MAX_VISITS {
        let Some(term) = pending.pop() else { break };
        z.Z3_get_sort_kind(z.Z3_get_sort(term)?)?;
        let Some((_, operands)) = z.parts(term) else {
            continue;
        };
        let function = z.Z3_get_app_decl(App(term))?;
        z.Z3_get_decl_kind(function)?;
        for index in 0..z.Z3_get_decl_num_parameters(function)? {
            let _ = z.Z3_get_decl_parameter_kind(function, index);
        }
        z.Z3_update_term(term, &operands)?;
        pending.extend(operands);
    }
    terms
        .iter()
        .try_for_each(|&term| z.Z3_is_well_sorted(term).map(drop))
}

/// Reads the solver's statistics, and one other part of its state.
pub fn solver(run: &Run, _: &[Ast], choices: &mut ByteChoices) -> Result<()> {
    let z = &run.backend.z;
    z.Z3_stats_to_string(run.backend.solver.statistics(z)?)?;
    match (run.backend.solver, choices.below(6)) {
        (Solver::Optimize(solver), _) => {
            z.Z3_optimize_get_assertions(solver)?;
            z.Z3_optimize_get_objectives(solver)?;
            z.Z3_optimize_to_string(solver)
        }
        (Solver::Plain(solver), 0) => z.Z3_solver_to_string(solver),
        (Solver::Plain(solver), 1) => {
            z.Z3_ast_vector_to_string(z.Z3_solver_get_assertions(solver)?)
        }
        (Solver::Plain(solver), 2) => z.Z3_ast_vector_to_string(z.Z3_solver_get_units(solver)?),
        (Solver::Plain(solver), 3) => z.Z3_ast_vector_to_string(z.Z3_solver_get_non_units(solver)?),
        (Solver::Plain(solver), 4) => z.Z3_ast_vector_to_string(z.Z3_solver_get_trail(solver)?),
        (Solver::Plain(solver), _) => z.Z3_solver_get_help(solver),
    }
    .map(drop)
}

/// Evaluates without completion, and copies the model to another context.
pub fn model(run: &Run, terms: &[Ast], _: &mut ByteChoices) -> Result<()> {
    let z = &run.backend.z;
    let Some(model) = run.model() else {
        return Ok(());
    };
    for &term in terms {
        z.Z3_model_eval(model, term, false, &mut [Ast::NULL])?;
    }
    let other = z.api.context()?;
    other
        .Z3_model_to_string(z.hand(z.api.Z3_model_translate(z.raw, model, other.raw), &other)?)
        .map(drop)
}

/// Measures the assertions with every probe, and asks a tactic and a simplifier for their help.
pub fn goal(run: &Run, _: &[Ast], choices: &mut ByteChoices) -> Result<()> {
    let z = &run.backend.z;
    let goal = z.Z3_mk_goal(true, false, false)?;
    run.terms
        .all(&run.active())?
        .into_iter()
        .try_for_each(|formula| z.Z3_goal_assert(goal, formula))?;
    z.Z3_goal_num_exprs(goal)?;
    for probe in &run.test.profile.tactics.probes {
        z.Z3_probe_apply(z.Z3_mk_probe(&text(probe))?, goal)?;
    }
    let other = z.api.context()?;
    other.Z3_goal_to_string(z.hand(z.api.Z3_goal_translate(z.raw, goal, other.raw), &other)?)?;
    let mut any = |names: &BTreeSet<String>| {
        choices
            .pick(&Vec::from_iter(names))
            .cloned()
            .unwrap_or_default()
    };
    z.Z3_tactic_get_help(tactics::named(z, &any(&run.test.profile.tactics.names))?)?;
    z.Z3_simplifier_get_help(
        z.Z3_mk_simplifier(&text(&any(&run.test.profile.tactics.simplifiers)))?,
    )
    .map(drop)
}

/// What a second solver, once it has a model, knows about equalities between the constants.
pub fn equalities(run: &Run, _: &[Ast], choices: &mut ByteChoices) -> Result<()> {
    let z = &run.backend.z;
    let solver = run.backend.z.Z3_mk_simple_solver()?;
    if run.model().is_none()
        || run
            .backend
            .solve(Solver::Plain(solver), &run.terms.all(&run.active())?)?
            != Some(true)
    {
        return Ok(());
    }
    let constants = run.terms.all(&Vec::from_iter(
        run.backend.unknowns.constants.values().copied().take(5),
    ))?;
    for &constant in &constants {
        z.Z3_solver_congruence_next(solver, constant)?;
        z.Z3_solver_congruence_explain(
            solver,
            constant,
            z.Z3_solver_congruence_root(solver, constant)?,
        )?;
    }
    let asked = z.vector(choices.pick(&constants).as_slice())?;
    z.Z3_solver_solve_for(solver, asked, z.vector(&[])?, z.vector(&[])?)
}
