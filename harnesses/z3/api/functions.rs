//! Every function of Z3's that Squall calls. Functions with one signature share a row. Nearly all are optional, since
//! old releases lack many.

use super::types::*;
use super::{Api, Context, sys};
use crate::harnesses::ffi::{Bytes, Named, foreign_functions};
use std::ffi::{CStr, c_void};

foreign_functions! {
    #[header(sys)]
    #[linked(feature = "z3")]
    pub struct Table;

    required impl Api<'_> {
        fn Z3_mk_context(config: Config) -> RawContext;
        fn Z3_get_version(major: &mut [u32], minor: &mut [u32], build: &mut [u32], revision: &mut [u32]);
    }

    optional impl Api<'_> {
        // Functions that start with `squall_` are in `shim/`, so a loaded library lacks them.
        fn squall_reset_parameters();
        fn squall_z3_interpreter_new() -> *mut c_void;
        fn squall_z3_interpret(interpreter: *mut c_void, commands: &CStr) -> String;
        fn squall_z3_interpreter_delete(interpreter: *mut c_void);
        fn Z3_global_param_get(name: &CStr, value: &mut [Characters]) -> bool;
        fn Z3_global_param_set(name: &CStr, value: &CStr);
        fn Z3_mk_config() -> Config;
        fn Z3_del_config(config: Config);
        fn Z3_del_context(z: RawContext);
        fn Z3_set_error_handler(z: RawContext, handler: Named<sys::Z3_error_handler>);
        fn Z3_get_error_code(z: RawContext) -> u32;
        fn Z3_get_error_msg(z: RawContext, code: u32) -> String;
        fn Z3_set_error(z: RawContext, code: u32);
        // Their results belong to the target context: see `Context::hand`.
        fn Z3_ast_vector_translate(z: RawContext, vector: Vector, target: RawContext) -> Vector;
        fn Z3_solver_translate(z: RawContext, solver: Solver, target: RawContext) -> Solver;
        fn Z3_model_translate(z: RawContext, model: Model, target: RawContext) -> Model;
        fn Z3_goal_translate(z: RawContext, goal: Goal, target: RawContext) -> Goal;
    }

    #[first_argument(raw: RawContext)]
    #[on_result(keep)]
    optional impl Context<'_> {
        // Objects.
        fn Z3_ast_vector_inc_ref, Z3_ast_vector_dec_ref(object: Vector);
        fn Z3_params_inc_ref, Z3_params_dec_ref(object: Params);
        fn Z3_param_descrs_inc_ref, Z3_param_descrs_dec_ref(object: Descriptions);
        fn Z3_solver_inc_ref, Z3_solver_dec_ref, Z3_solver_push, Z3_solver_reset(object: Solver);
        fn Z3_optimize_inc_ref, Z3_optimize_dec_ref, Z3_optimize_push, Z3_optimize_pop(object: Optimize);
        fn Z3_model_inc_ref, Z3_model_dec_ref(object: Model);
        fn Z3_func_interp_inc_ref, Z3_func_interp_dec_ref(object: Interp);
        fn Z3_func_entry_inc_ref, Z3_func_entry_dec_ref(object: Entry);
        fn Z3_goal_inc_ref, Z3_goal_dec_ref(object: Goal);
        fn Z3_tactic_inc_ref, Z3_tactic_dec_ref(object: Tactic);
        fn Z3_probe_inc_ref, Z3_probe_dec_ref(object: Probe);
        fn Z3_simplifier_inc_ref, Z3_simplifier_dec_ref(object: Simplifier);
        fn Z3_apply_result_inc_ref, Z3_apply_result_dec_ref(object: Subgoals);
        fn Z3_stats_inc_ref, Z3_stats_dec_ref(object: Statistics);
        fn Z3_fixedpoint_inc_ref, Z3_fixedpoint_dec_ref(object: Fixedpoint);
        fn Z3_ast_map_inc_ref, Z3_ast_map_dec_ref(object: Map);
        fn Z3_mk_string_symbol(name: &CStr) -> Symbol;
        fn Z3_get_symbol_string(symbol: Symbol) -> String;
        fn Z3_mk_ast_vector() -> Vector;
        fn Z3_ast_vector_push(vector: Vector, term: Ast);
        fn Z3_ast_vector_size(vector: Vector) -> u32;
        fn Z3_ast_vector_get(vector: Vector, index: u32) -> Ast;
        fn Z3_ast_vector_to_string(vector: Vector) -> String;
        fn Z3_mk_params() -> Params;
        fn Z3_params_set_bool(params: Params, name: Symbol, value: bool);
        fn Z3_params_set_uint(params: Params, name: Symbol, value: u32);
        fn Z3_params_set_double(params: Params, name: Symbol, value: f64);
        fn Z3_params_set_symbol(params: Params, name: Symbol, value: Symbol);
        fn Z3_param_descrs_get_kind(descriptions: Descriptions, name: Symbol) -> u32;

        // Sorts and declarations.
        fn Z3_mk_bool_sort, Z3_mk_int_sort, Z3_mk_real_sort, Z3_mk_string_sort, Z3_mk_fpa_rounding_mode_sort() -> Sort;
        fn Z3_mk_bv_sort(width: u32) -> Sort;
        fn Z3_mk_fpa_sort(exponent: u32, significand: u32) -> Sort;
        fn Z3_mk_seq_sort, Z3_mk_re_sort, Z3_get_array_sort_domain, Z3_get_array_sort_range(sort: Sort) -> Sort;
        fn Z3_get_seq_sort_basis(sort: Sort) -> Sort;
        fn Z3_mk_array_sort(index: Sort, element: Sort) -> Sort;
        fn Z3_mk_uninterpreted_sort(name: Symbol) -> Sort;
        fn Z3_get_sort_name(sort: Sort) -> Symbol;
        fn Z3_mk_constructor(name: Symbol, tester: Symbol, #[count(u32)] fields: &[Symbol], sorts: &[Sort], own: &mut
            [u32]) -> Constructor;
        fn Z3_del_constructor(constructor: Constructor);
        fn Z3_mk_constructor_list(#[count(u32)] constructors: &[Constructor]) -> Constructors;
        fn Z3_del_constructor_list(list: Constructors);
        fn Z3_mk_datatypes(#[count(u32)] names: &[Symbol], sorts: &mut [Sort], lists: &mut [Constructors]);
        fn Z3_get_datatype_sort_constructor, Z3_get_datatype_sort_recognizer(sort: Sort, constructor: u32) -> Function;
        fn Z3_get_datatype_sort_constructor_accessor(sort: Sort, constructor: u32, field: u32) -> Function;
        fn Z3_mk_func_decl, Z3_mk_rec_func_decl(name: Symbol, #[count(u32)] arguments: &[Sort], sort: Sort) -> Function;
        fn Z3_add_rec_def(function: Function, #[count(u32)] parameters: &mut [Ast], body: Ast);
        fn Z3_get_decl_name(function: Function) -> Symbol;
        fn Z3_get_domain(function: Function, index: u32) -> Sort;

        // Terms.
        fn Z3_mk_const(name: Symbol, sort: Sort) -> Ast;
        fn Z3_mk_app(function: Function, #[count(u32)] operands: &[Ast]) -> Ast;
        fn Z3_mk_numeral(digits: &CStr, sort: Sort) -> Ast;
        fn Z3_mk_string(escaped: &CStr) -> Ast;
        fn Z3_mk_lstring(#[count(u32)] bytes: Bytes) -> Ast;
        fn Z3_mk_u32string(#[count(u32)] codes: &[u32]) -> Ast;
        fn Z3_mk_true, Z3_mk_false, Z3_mk_fpa_rne, Z3_mk_fpa_rna, Z3_mk_fpa_rtp, Z3_mk_fpa_rtn, Z3_mk_fpa_rtz() -> Ast;
        fn Z3_mk_fpa_nan, Z3_mk_seq_empty, Z3_mk_re_empty, Z3_mk_re_full, Z3_mk_re_allchar(sort: Sort) -> Ast;
        fn Z3_mk_not, Z3_mk_unary_minus, Z3_mk_abs, Z3_mk_int2real, Z3_mk_real2int, Z3_mk_is_int, Z3_mk_bvnot,
            Z3_mk_bvneg, Z3_mk_bvredand, Z3_mk_bvredor, Z3_mk_bvneg_no_overflow, Z3_mk_fpa_abs, Z3_mk_fpa_neg,
            Z3_mk_fpa_is_normal, Z3_mk_fpa_is_subnormal, Z3_mk_fpa_is_zero, Z3_mk_fpa_is_infinite, Z3_mk_fpa_is_nan,
            Z3_mk_fpa_is_negative, Z3_mk_fpa_is_positive, Z3_mk_fpa_to_real, Z3_mk_fpa_to_ieee_bv, Z3_mk_seq_length,
            Z3_mk_seq_unit, Z3_mk_string_to_code, Z3_mk_string_from_code, Z3_mk_str_to_int, Z3_mk_int_to_str,
            Z3_mk_seq_to_re, Z3_mk_re_star, Z3_mk_re_plus, Z3_mk_re_option, Z3_mk_re_complement,
            Z3_get_quantifier_body(a: Ast) -> Ast;
        fn Z3_mk_xor, Z3_mk_implies, Z3_mk_eq, Z3_mk_div, Z3_mk_mod, Z3_mk_rem, Z3_mk_power, Z3_mk_divides, Z3_mk_le,
            Z3_mk_lt, Z3_mk_ge, Z3_mk_gt, Z3_mk_concat, Z3_mk_ext_rotate_left, Z3_mk_ext_rotate_right, Z3_mk_bvand,
            Z3_mk_bvor, Z3_mk_bvxor, Z3_mk_bvnand, Z3_mk_bvnor, Z3_mk_bvxnor, Z3_mk_bvadd, Z3_mk_bvsub, Z3_mk_bvmul,
            Z3_mk_bvudiv, Z3_mk_bvurem, Z3_mk_bvsdiv, Z3_mk_bvsrem, Z3_mk_bvsmod, Z3_mk_bvshl, Z3_mk_bvlshr,
            Z3_mk_bvashr, Z3_mk_bvult, Z3_mk_bvule, Z3_mk_bvugt, Z3_mk_bvuge, Z3_mk_bvslt, Z3_mk_bvsle, Z3_mk_bvsgt,
            Z3_mk_bvsge, Z3_mk_bvadd_no_underflow, Z3_mk_bvsub_no_overflow, Z3_mk_bvmul_no_underflow,
            Z3_mk_bvsdiv_no_overflow, Z3_mk_select, Z3_mk_fpa_sqrt, Z3_mk_fpa_rem, Z3_mk_fpa_round_to_integral,
            Z3_mk_fpa_min, Z3_mk_fpa_max, Z3_mk_fpa_leq, Z3_mk_fpa_lt, Z3_mk_fpa_geq, Z3_mk_fpa_gt, Z3_mk_fpa_eq,
            Z3_mk_str_lt, Z3_mk_str_le, Z3_mk_seq_at, Z3_mk_seq_nth, Z3_mk_seq_prefix, Z3_mk_seq_suffix,
            Z3_mk_seq_contains, Z3_mk_seq_in_re, Z3_mk_re_diff, Z3_mk_re_range,
            Z3_mk_seq_last_index(a: Ast, b: Ast) -> Ast;
        fn Z3_mk_ite, Z3_mk_store, Z3_mk_fpa_fp, Z3_mk_fpa_add, Z3_mk_fpa_sub, Z3_mk_fpa_mul, Z3_mk_fpa_div,
            Z3_mk_seq_extract, Z3_mk_seq_index, Z3_mk_seq_replace, Z3_mk_seq_replace_all, Z3_mk_seq_replace_re,
            Z3_mk_seq_replace_re_all(a: Ast, b: Ast, c: Ast) -> Ast;
        fn Z3_mk_fpa_fma(mode: Ast, a: Ast, b: Ast, c: Ast) -> Ast;
        fn Z3_mk_and, Z3_mk_or, Z3_mk_distinct, Z3_mk_add, Z3_mk_sub, Z3_mk_mul, Z3_mk_seq_concat, Z3_mk_re_concat,
            Z3_mk_re_union, Z3_mk_re_intersect(#[count(u32)] operands: &[Ast]) -> Ast;
        fn Z3_mk_atmost, Z3_mk_atleast(#[count(u32)] operands: &[Ast], bound: u32) -> Ast;
        fn Z3_mk_repeat, Z3_mk_zero_ext, Z3_mk_sign_ext, Z3_mk_rotate_left, Z3_mk_rotate_right,
            Z3_mk_int2bv(index: u32, a: Ast) -> Ast;
        fn Z3_mk_extract(high: u32, low: u32, a: Ast) -> Ast;
        fn Z3_mk_bv2int(a: Ast, signed: bool) -> Ast;
        fn Z3_mk_bvadd_no_overflow, Z3_mk_bvsub_no_underflow,
            Z3_mk_bvmul_no_overflow(a: Ast, b: Ast, signed: bool) -> Ast;
        fn Z3_mk_const_array(index: Sort, element: Ast) -> Ast;
        fn Z3_mk_fpa_to_fp_bv(a: Ast, sort: Sort) -> Ast;
        fn Z3_mk_fpa_to_fp_float, Z3_mk_fpa_to_fp_real, Z3_mk_fpa_to_fp_signed,
            Z3_mk_fpa_to_fp_unsigned(mode: Ast, a: Ast, sort: Sort) -> Ast;
        fn Z3_mk_fpa_to_ubv, Z3_mk_fpa_to_sbv(mode: Ast, a: Ast, width: u32) -> Ast;
        fn Z3_mk_re_power(a: Ast, times: u32) -> Ast;
        fn Z3_mk_re_loop(a: Ast, least: u32, most: u32) -> Ast;
        fn Z3_mk_finite_set_sort(element: Sort) -> Sort;
        fn Z3_mk_finite_set_empty(sort: Sort) -> Ast;
        fn Z3_mk_finite_set_singleton, Z3_mk_finite_set_size, Z3_mk_set_complement(a: Ast) -> Ast;
        fn Z3_mk_finite_set_union, Z3_mk_finite_set_intersect, Z3_mk_finite_set_difference, Z3_mk_finite_set_member,
            Z3_mk_finite_set_subset, Z3_mk_finite_set_range, Z3_mk_finite_set_map, Z3_mk_finite_set_filter,
            Z3_mk_set_difference, Z3_mk_set_subset, Z3_mk_seq_map(a: Ast, b: Ast) -> Ast;
        fn Z3_mk_set_union, Z3_mk_set_intersect(#[count(u32)] operands: &[Ast]) -> Ast;
        fn Z3_mk_seq_mapi, Z3_mk_seq_foldl(function: Ast, a: Ast, b: Ast) -> Ast;
        fn Z3_mk_seq_foldli(function: Ast, first: Ast, start: Ast, sequence: Ast) -> Ast;
        fn Z3_datatype_update_field(selector: Function, subject: Ast, value: Ast) -> Ast;
        fn Z3_mk_pattern(#[count(u32)] terms: &[Ast]) -> Pattern;
        fn Z3_mk_quantifier_const(universal: bool, weight: u32, #[count(u32)] bound: &[App], #[count(u32)] patterns:
            &[Pattern], body: Ast) -> Ast;
        fn Z3_mk_lambda_const(#[count(u32)] bound: &[App], body: Ast) -> Ast;
        fn Z3_parse_smtlib2_string(script: &CStr, #[count(u32)] sort_names: &[Symbol], sorts: &[Sort], #[count(u32)]
            names: &[Symbol], functions: &[Function]) -> Vector;
        fn Z3_eval_smtlib2_string(script: &CStr) -> String;
        fn Z3_substitute(term: Ast, #[count(u32)] from: &[Ast], to: &[Ast]) -> Ast;
        fn Z3_simplify_ex(term: Ast, params: Params) -> Ast;

        // Reading terms and models.
        fn Z3_is_app, Z3_is_numeral_ast, Z3_is_algebraic_number, Z3_is_string, Z3_is_lambda,
            Z3_fpa_is_numeral_nan(term: Ast) -> bool;
        fn Z3_get_ast_kind, Z3_get_string_length(term: Ast) -> u32;
        fn Z3_get_bool_value(term: Ast) -> i32;
        fn Z3_get_sort(term: Ast) -> Sort;
        fn Z3_ast_to_string, Z3_get_numeral_string(term: Ast) -> String;
        fn Z3_get_string_contents(term: Ast, #[count(u32)] codes: &mut [u32]);
        fn Z3_get_lstring(term: Ast, length: &mut [u32]) -> Characters;
        fn Z3_get_app_decl(term: App) -> Function;
        fn Z3_get_app_num_args(term: App) -> u32;
        fn Z3_get_app_arg(term: App, index: u32) -> Ast;
        fn Z3_get_as_array_func_decl(term: Ast) -> Function;
        fn Z3_mk_model() -> Model;
        fn Z3_model_eval(model: Model, term: Ast, complete: bool, value: &mut [Ast]) -> bool;
        fn Z3_model_to_string(model: Model) -> String;
        fn Z3_model_get_num_funcs, Z3_model_get_num_sorts(model: Model) -> u32;
        fn Z3_model_get_func_decl(model: Model, index: u32) -> Function;
        fn Z3_model_get_sort(model: Model, index: u32) -> Sort;
        fn Z3_model_get_sort_universe(model: Model, sort: Sort) -> Vector;
        fn Z3_model_get_const_interp(model: Model, constant: Function) -> Ast;
        fn Z3_model_get_func_interp(model: Model, function: Function) -> Interp;
        fn Z3_func_interp_get_num_entries(table: Interp) -> u32;
        fn Z3_func_interp_get_entry(table: Interp, index: u32) -> Entry;
        fn Z3_func_interp_get_else(table: Interp) -> Ast;
        fn Z3_func_entry_get_value(entry: Entry) -> Ast;
        fn Z3_func_entry_get_arg(entry: Entry, index: u32) -> Ast;

        // Solvers.
        fn Z3_mk_solver, Z3_mk_simple_solver() -> Solver;
        fn Z3_mk_solver_for_logic(logic: Symbol) -> Solver;
        fn Z3_mk_solver_from_tactic(tactic: Tactic) -> Solver;
        fn Z3_solver_add_simplifier(solver: Solver, simplifier: Simplifier) -> Solver;
        fn Z3_solver_set_params(solver: Solver, params: Params);
        fn Z3_solver_assert(solver: Solver, term: Ast);
        fn Z3_solver_assert_and_track(solver: Solver, term: Ast, name: Ast);
        fn Z3_solver_pop(solver: Solver, scopes: u32);
        fn Z3_solver_check(solver: Solver) -> i32;
        fn Z3_solver_check_assumptions(solver: Solver, #[count(u32)] assumptions: &[Ast]) -> i32;
        fn Z3_solver_get_consequences(solver: Solver, assumptions: Vector, variables: Vector, found: Vector) -> i32;
        fn Z3_solver_cube(solver: Solver, variables: Vector, level: u32) -> Vector;
        fn Z3_solver_get_model(solver: Solver) -> Model;
        fn Z3_solver_get_proof(solver: Solver) -> Ast;
        fn Z3_solver_get_unsat_core(solver: Solver) -> Vector;
        fn Z3_solver_get_reason_unknown(solver: Solver) -> String;
        fn Z3_solver_get_statistics(solver: Solver) -> Statistics;
        fn Z3_stats_size(statistics: Statistics) -> u32;
        fn Z3_stats_get_key(statistics: Statistics, index: u32) -> String;
        fn Z3_stats_get_uint_value(statistics: Statistics, index: u32) -> u32;
        fn Z3_mk_optimize() -> Optimize;
        fn Z3_optimize_set_params(solver: Optimize, params: Params);
        fn Z3_optimize_assert(solver: Optimize, term: Ast);
        fn Z3_optimize_assert_and_track(solver: Optimize, term: Ast, name: Ast);
        fn Z3_optimize_assert_soft(solver: Optimize, term: Ast, weight: &CStr, group: Symbol) -> u32;
        fn Z3_optimize_maximize, Z3_optimize_minimize(solver: Optimize, term: Ast) -> u32;
        fn Z3_optimize_check(solver: Optimize, #[count(u32)] assumptions: &[Ast]) -> i32;
        fn Z3_optimize_get_model(solver: Optimize) -> Model;
        fn Z3_optimize_get_unsat_core(solver: Optimize) -> Vector;
        fn Z3_optimize_get_reason_unknown(solver: Optimize) -> String;
        fn Z3_optimize_get_statistics(solver: Optimize) -> Statistics;
        fn Z3_optimize_get_lower, Z3_optimize_get_upper(solver: Optimize, objective: u32) -> Ast;

        // Tactics, probes and simplifiers.
        fn Z3_get_num_tactics, Z3_get_num_probes, Z3_get_num_simplifiers() -> u32;
        fn Z3_get_tactic_name, Z3_get_probe_name, Z3_get_simplifier_name(index: u32) -> String;
        fn Z3_mk_tactic(name: &CStr) -> Tactic;
        fn Z3_tactic_skip() -> Tactic;
        fn Z3_tactic_and_then, Z3_tactic_or_else(first: Tactic, second: Tactic) -> Tactic;
        fn Z3_tactic_repeat(tactic: Tactic, most: u32) -> Tactic;
        fn Z3_tactic_cond(probe: Probe, then: Tactic, otherwise: Tactic) -> Tactic;
        fn Z3_tactic_using_params(tactic: Tactic, params: Params) -> Tactic;
        fn Z3_tactic_get_param_descrs(tactic: Tactic) -> Descriptions;
        fn Z3_tactic_apply(tactic: Tactic, goal: Goal) -> Subgoals;
        fn Z3_mk_probe(name: &CStr) -> Probe;
        fn Z3_probe_const(value: f64) -> Probe;
        fn Z3_probe_gt, Z3_probe_or(a: Probe, b: Probe) -> Probe;
        fn Z3_mk_simplifier(name: &CStr) -> Simplifier;
        fn Z3_simplifier_and_then(first: Simplifier, second: Simplifier) -> Simplifier;
        fn Z3_mk_goal(models: bool, cores: bool, proofs: bool) -> Goal;
        fn Z3_goal_assert(goal: Goal, term: Ast);
        fn Z3_goal_size, Z3_goal_precision(goal: Goal) -> u32;
        fn Z3_goal_formula(goal: Goal, index: u32) -> Ast;
        fn Z3_goal_convert_model(goal: Goal, model: Model) -> Model;
        fn Z3_apply_result_get_num_subgoals(result: Subgoals) -> u32;
        fn Z3_apply_result_get_subgoal(result: Subgoals, index: u32) -> Goal;

        // For inspections: printing, and the state of solvers.
        fn Z3_set_ast_print_mode(mode: u32);
        fn Z3_sort_to_string(sort: Sort) -> String;
        fn Z3_func_decl_to_string(function: Function) -> String;
        fn Z3_benchmark_to_smtlib_string(name: &CStr, logic: &CStr, status: &CStr, attributes: &CStr, #[count(u32)]
            assumptions: &[Ast], formula: Ast) -> String;
        fn Z3_get_decl_kind, Z3_get_decl_num_parameters(function: Function) -> u32;
        fn Z3_get_decl_parameter_kind(function: Function, index: u32) -> u32;
        fn Z3_get_sort_kind(sort: Sort) -> u32;
        fn Z3_is_well_sorted(term: Ast) -> bool;
        fn Z3_update_term(term: Ast, #[count(u32)] operands: &[Ast]) -> Ast;
        fn Z3_solver_to_string, Z3_solver_get_help(solver: Solver) -> String;
        fn Z3_solver_get_assertions, Z3_solver_get_units, Z3_solver_get_non_units,
            Z3_solver_get_trail(solver: Solver) -> Vector;
        fn Z3_solver_from_string(solver: Solver, text: &CStr);
        fn Z3_solver_to_dimacs_string(solver: Solver, names: bool) -> String;
        fn Z3_solver_congruence_root, Z3_solver_congruence_next(solver: Solver, term: Ast) -> Ast;
        fn Z3_solver_congruence_explain(solver: Solver, a: Ast, b: Ast) -> Ast;
        fn Z3_solver_solve_for(solver: Solver, variables: Vector, terms: Vector, guards: Vector);
        fn Z3_optimize_to_string(solver: Optimize) -> String;
        fn Z3_optimize_get_assertions, Z3_optimize_get_objectives(solver: Optimize) -> Vector;
        fn Z3_stats_to_string(statistics: Statistics) -> String;
        fn Z3_goal_to_string(goal: Goal) -> String;
        fn Z3_goal_num_exprs(goal: Goal) -> u32;
        fn Z3_probe_apply(probe: Probe, goal: Goal) -> f64;
        fn Z3_tactic_get_help(tactic: Tactic) -> String;
        fn Z3_simplifier_get_help(simplifier: Simplifier) -> String;
        fn squall_propagate(solver: Solver, #[count(u32)] terms: &[Ast], choices: u32);

        // For inspections: projection and fixedpoints.
        fn Z3_mk_ast_map() -> Map;
        fn Z3_ast_map_to_string(map: Map) -> String;
        fn Z3_qe_model_project(model: Model, #[count(u32)] constants: &[App], body: Ast) -> Ast;
        fn Z3_qe_model_project_skolem, Z3_qe_model_project_with_witness(model: Model, #[count(u32)] constants: &[App],
            body: Ast, map: Map) -> Ast;
        fn Z3_model_extrapolate(model: Model, formula: Ast) -> Ast;
        fn Z3_qe_lite(constants: Vector, body: Ast) -> Ast;
        fn Z3_model_get_num_consts(model: Model) -> u32;
        fn Z3_model_get_const_decl(model: Model, index: u32) -> Function;
        fn Z3_mk_fixedpoint() -> Fixedpoint;
        fn Z3_fixedpoint_from_string(engine: Fixedpoint, script: &CStr) -> Vector;
        fn Z3_fixedpoint_to_string(engine: Fixedpoint, #[count(u32)] queries: &mut [Ast]) -> String;
        fn Z3_fixedpoint_query(engine: Fixedpoint, query: Ast) -> i32;
        fn Z3_fixedpoint_get_answer, Z3_fixedpoint_get_ground_sat_answer(engine: Fixedpoint) -> Ast;
        fn Z3_fixedpoint_get_rules, Z3_fixedpoint_get_rules_along_trace(engine: Fixedpoint) -> Vector;
        fn Z3_fixedpoint_get_statistics(engine: Fixedpoint) -> Statistics;
        fn Z3_fixedpoint_get_cover_delta(engine: Fixedpoint, level: i32, predicate: Function) -> Ast;
        fn Z3_fixedpoint_get_reachable(engine: Fixedpoint, predicate: Function) -> Ast;

        // For inspections: algebraic numbers and real closed fields.
        fn Z3_mk_bound(index: u32, sort: Sort) -> Ast;
        fn Z3_algebraic_add, Z3_algebraic_sub, Z3_algebraic_mul, Z3_algebraic_div(a: Ast, b: Ast) -> Ast;
        fn Z3_algebraic_root, Z3_algebraic_power, Z3_get_algebraic_number_lower,
            Z3_get_algebraic_number_upper(a: Ast, number: u32) -> Ast;
        fn Z3_algebraic_lt, Z3_algebraic_eq(a: Ast, b: Ast) -> bool;
        fn Z3_algebraic_roots(polynomial: Ast, #[count(u32)] values: &mut [Ast]) -> Vector;
        fn Z3_algebraic_eval(polynomial: Ast, #[count(u32)] values: &mut [Ast]) -> i32;
        fn Z3_algebraic_get_poly(a: Ast) -> Vector;
        fn Z3_get_numeral_decimal_string(a: Ast, digits: u32) -> String;
        fn Z3_polynomial_subresultants(p: Ast, q: Ast, variable: Ast) -> Vector;
        fn Z3_rcf_mk_rational(digits: &CStr) -> Rcf;
        fn Z3_rcf_mk_pi, Z3_rcf_mk_e, Z3_rcf_mk_infinitesimal() -> Rcf;
        fn Z3_rcf_mk_roots(#[count(u32)] coefficients: &[Rcf], roots: &mut [Rcf]) -> u32;
        fn Z3_rcf_add, Z3_rcf_sub, Z3_rcf_mul, Z3_rcf_div(a: Rcf, b: Rcf) -> Rcf;
        fn Z3_rcf_neg, Z3_rcf_inv(a: Rcf) -> Rcf;
        fn Z3_rcf_power(a: Rcf, exponent: u32) -> Rcf;
        fn Z3_rcf_lt, Z3_rcf_eq(a: Rcf, b: Rcf) -> bool;
        fn Z3_rcf_num_to_string(a: Rcf, compact: bool, html: bool) -> String;
        fn Z3_rcf_num_to_decimal_string(a: Rcf, digits: u32) -> String;
        fn Z3_rcf_get_numerator_denominator(a: Rcf, numerator: &mut [Rcf], denominator: &mut [Rcf]);
        fn Z3_rcf_del(a: Rcf);
    }
}
