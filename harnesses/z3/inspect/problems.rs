//! Inspections of the parts of the API that need a problem of a special shape, which the grammar writes.

use super::{expand, run_script};
use crate::base::ByteChoices;
use crate::harnesses::z3::api::{App, Ast, Context, Result, Solver, text};

/// The values of `Z3_lbool` for `sat` or true, and for `unknown` or undefined.
const Z3_L_TRUE: i32 = 1;
const Z3_L_UNDEF: i32 = 0;

/// The rule with which `dimacs` starts.
pub const DIMACS_OPTIONS: &str = "dimacs-options";

/// A solver that holds a rule's assertions, and their conjunction.
fn solver_for_rule(z: &Context, rule: &str, choices: &mut ByteChoices) -> Result<(Solver, Ast)> {
    let script = text(&expand(rule, choices));
    let formula =
        z.Z3_mk_and(&z.items(z.Z3_parse_smtlib2_string(&script, &[], &[], &[], &[])?)?)?;
    let solver = z.Z3_mk_simple_solver()?;
    z.Z3_solver_assert(solver, formula)
        .map(|()| (solver, formula))
}

/// Model-based projection, whose formula must be true in the model.
pub fn projection(z: &Context, choices: &mut ByteChoices) -> Result<()> {
    let (solver, formula) = solver_for_rule(z, "projection-problem", choices)?;
    if z.Z3_solver_check(solver)? != Z3_L_TRUE {
        return Ok(());
    }
    let model = z.Z3_solver_get_model(solver)?;
    if z.Z3_get_bool_value(z.evaluate(model, formula)?)? != Z3_L_TRUE {
        return Ok(());
    }
    let mut constants = Vec::new();
    for index in 0..z.Z3_model_get_num_consts(model)? {
        if choices.coin() {
            constants.push(z.Z3_mk_app(z.Z3_model_get_const_decl(model, index)?, &[])?);
        }
    }
    let real = z.Z3_mk_real_sort()?;
    let linear = constants
        .iter()
        .all(|&constant| z.Z3_get_sort(constant) == Ok(real));
    z.Z3_qe_lite(z.vector(&constants)?, formula)?;
    let constants = Vec::from_iter(constants.into_iter().map(App));
    let map = z.Z3_mk_ast_map()?;
    let literals = z.Z3_model_extrapolate(model, formula)?;
    match choices.below(3) {
        // This function assumes linear real arithmetic without checking.
        2 if linear => z.Z3_qe_model_project_skolem(model, &constants, literals, map),
        1 => z.Z3_qe_model_project_with_witness(model, &constants, literals, map),
        _ => z.Z3_qe_model_project(model, &constants, literals),
    }?;
    z.Z3_ast_map_to_string(map).map(drop)
}

/// Queries Horn clauses through the API for fixed points, and reads the answers, traces and covers.
pub fn fixedpoint(z: &Context, choices: &mut ByteChoices) -> Result<()> {
    // These transformations remove predicates, and a cover can be read only for one that is still there.
    for name in ["slice", "inline_linear", "inline_eager"] {
        z.api.set(&format!("fp.xform.{name}"), "false")?;
    }
    z.api.set("fp.engine", "spacer")?;
    z.api.set("fp.spacer.max_level", "5")?;
    z.api.set(
        "fp.print_fixedpoint_extensions",
        &choices.coin().to_string(),
    )?;
    let engine = z.Z3_mk_fixedpoint()?;
    let mut queries = z.items(
        z.Z3_fixedpoint_from_string(engine, &text(&expand("fixedpoint-problem", choices)))?,
    )?;
    z.Z3_fixedpoint_to_string(engine, &mut queries)?;
    z.Z3_fixedpoint_get_rules(engine)?;
    for query in queries {
        let answer = z.Z3_fixedpoint_query(engine, query)?;
        z.Z3_stats_to_string(z.Z3_fixedpoint_get_statistics(engine)?)?;
        if answer != Z3_L_UNDEF {
            z.Z3_ast_to_string(z.Z3_fixedpoint_get_answer(engine)?)?;
        }
        let predicate = z.Z3_get_app_decl(App(query))?;
        if answer == Z3_L_TRUE {
            z.Z3_fixedpoint_get_ground_sat_answer(engine)?;
            z.Z3_fixedpoint_get_rules_along_trace(engine)?;
            z.Z3_fixedpoint_get_reachable(engine, predicate)?;
        } else {
            z.Z3_fixedpoint_get_cover_delta(engine, choices.below(3) as i32 - 1, predicate)?;
        }
    }
    Ok(())
}

/// Reads and writes DIMACS, and cubes with the SAT solver's lookahead.
pub fn dimacs(z: &Context, choices: &mut ByteChoices) -> Result<()> {
    run_script(z, &expand(DIMACS_OPTIONS, choices))?;
    let solver = z.Z3_mk_solver_for_logic(z.symbol("QF_FD")?)?;
    let clauses = expand("dimacs-problem", choices).replace(" 0", " 0\n");
    z.Z3_solver_from_string(
        solver,
        &text(&format!("p cnf 24 {}\n{clauses}", clauses.lines().count())),
    )?;
    // The oldest release lacks it.
    let _ = z.Z3_solver_to_dimacs_string(solver, choices.coin());
    for _ in 0..choices.below(6) {
        let cube = z.items(z.Z3_solver_cube(solver, z.vector(&[])?, u32::MAX)?)?;
        if cube
            .first()
            .is_none_or(|&first| z.Z3_get_bool_value(first) != Ok(Z3_L_UNDEF))
        {
            break;
        }
    }
    z.Z3_solver_check(solver)?;
    z.Z3_solver_get_trail(solver)?;
    z.Z3_solver_to_string(solver).map(drop)
}

/// A user propagator on the constants of a problem.
pub fn propagator(z: &Context, choices: &mut ByteChoices) -> Result<()> {
    let (solver, _) = solver_for_rule(z, "propagator-problem", choices)?;
    let boolean = z.Z3_mk_bool_sort()?;
    let bits = z.Z3_mk_bv_sort(4)?;
    let both = (0..4).flat_map(|n| {
        [
            z.constant(&format!("p{n}"), boolean),
            z.constant(&format!("x{n}"), bits),
        ]
    });
    z.squall_propagate(
        solver,
        &both.collect::<Result<Vec<_>>>()?,
        choices.below(256) as u32,
    )
}
