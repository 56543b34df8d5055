//! The calls that search (checks, tactics, consequences and cubes), and what follows their answers.

use super::api::{Ast, Context, Model, Result};
use super::errors::is_limit;
use super::run::Backend;
use super::solver::{Solver, satisfiable};
use super::values::{Members, ValueReader, number};
use super::{conditions, model, tactics};
use crate::base::Answer;
use crate::harnesses::smt_driver::{CheckResult, Run};
use crate::smt::{Call, Engine, HORN, Reply, Sort, Tactic, TermId, Value};
use num_rational::BigRational;

// The values of `Z3_goal_prec`: a goal may have lost models (under), gained some (over), or neither.
const Z3_GOAL_PRECISE: u32 = 0;
const Z3_GOAL_UNDER: u32 = 1;
const Z3_GOAL_OVER: u32 = 2;

/// The `Z3_ast_print_mode` in which a model is a list of `define-fun`s.
const PRINT_SMTLIB2: u32 = 2;

/// The models of the first calls last as long as their context, as a client's may. Those of a long file would fill the
/// memory.
const CALLS_THAT_KEEP_MODELS: usize = 1000;

impl Backend<'_> {
    /// Asserts the formulas in a solver other than the program's, and checks them.
    pub fn solve(&self, solver: Solver, formulas: &[Ast]) -> Result<Option<bool>> {
        for &formula in formulas {
            solver.assert(&self.z, formula)?;
        }
        solver.check(&self.z, &[])
    }

    /// Reads what a check of this solver returned.
    pub fn result(
        &mut self,
        solver: Solver,
        satisfiable: Result<Option<bool>>,
    ) -> Result<CheckResult> {
        let result = match satisfiable {
            Ok(Some(true)) => Answer::Sat.into(),
            Ok(Some(false)) => Answer::Unsat.into(),
            Ok(None) => return self.explain_unknown(solver),
            Err(error) if is_limit(&error.to_string()) => CheckResult {
                answer: Answer::Limit,
                reason: error.to_string(),
            },
            Err(error) => return Err(error),
        };
        self.update_rlimit_count(solver)?;
        Ok(result)
    }

    /// A part of Z3 that meets the limit may give another reason, so the work done counts too.
    fn explain_unknown(&mut self, solver: Solver) -> Result<CheckResult> {
        let reason = solver.reason(&self.z)?;
        let limited = self.update_rlimit_count(solver)? || is_limit(&reason);
        let answer = if limited {
            Answer::Limit
        } else {
            Answer::Unknown
        };
        Ok(CheckResult { answer, reason })
    }

    /// Gives whether the count has grown by a whole `rlimit`.
    fn update_rlimit_count(&mut self, solver: Solver) -> Result<bool> {
        let Some(rlimit) = self.rlimit else {
            return Ok(false);
        };
        let count = self.z.unrecorded(|| solver.rlimit_count(&self.z))?;
        let before = std::mem::replace(&mut self.rlimit_count, count);
        Ok(count.saturating_sub(before) >= rlimit)
    }
}

impl Run<'_, Backend<'_>> {
    pub fn check_using(&mut self, tactic: &Tactic) -> Result<()> {
        let z = &self.backend.z;
        let solver = Solver::Plain(z.Z3_mk_solver_from_tactic(tactics::tactic(z, tactic)?)?);
        let satisfiable = self.backend.solve(solver, &self.terms.all(&self.active())?);
        let result = self.backend.result(solver, satisfiable)?;
        if self.report_answer(result)? == Answer::Sat {
            self.reply_with_model(solver.model(&self.backend.z)?, &[])?;
        }
        Ok(())
    }

    pub fn reply_with_model(&mut self, model: Model, assumptions: &[TermId]) -> Result<()> {
        let formulas = [&self.active(), assumptions].concat();
        conditions::record_model(&self.backend.z, model, || {
            self.terms.all(&formulas).unwrap_or_default()
        });
        let mut members = Members::default();
        let interpretation = model::read(self, model, &mut members, &formulas)?;
        if let Some((earlier, _)) = self.backend.model.replace((model, members))
            && self.call > CALLS_THAT_KEEP_MODELS
        {
            self.backend.z.release(earlier)?;
        }
        self.has_model = true;
        self.reply(Reply::Model(interpretation));
        Ok(())
    }

    /// For Horn clauses, replies with the definitions of the predicates.
    pub fn definitions(&mut self) -> Result<()> {
        let is_horn =
            matches!(&self.test.program.setup.engine, Engine::ForLogic(name) if name == HORN);
        let Some(model) = self.model().filter(|_| is_horn) else {
            return Ok(());
        };
        self.backend.z.Z3_set_ast_print_mode(PRINT_SMTLIB2)?;
        let text = self.backend.z.Z3_model_to_string(model)?;
        self.reply(Reply::Definitions(text));
        Ok(())
    }

    pub fn core(&mut self, given: &[TermId]) -> Result<()> {
        let z = &self.backend.z;
        let core = self.backend.solver.core(z)?;
        conditions::record_core(z, core);
        let mut assertions = Vec::new();
        let mut assumptions = Vec::new();
        let mut unknown_names = Vec::new();
        for term in z.items(core)? {
            if let Some(id) = self.find(given, term) {
                assumptions.push(id);
            } else if let Some(call) = z
                .parts(term)
                .and_then(|(name, _)| model::numbered(&name, 't'))
            {
                assertions.push(call as usize);
            } else {
                unknown_names.push(z.Z3_ast_to_string(term)?);
            }
        }
        self.reply(Reply::Core {
            assertions,
            assumptions,
            unknown_names,
        });
        Ok(())
    }

    /// Which of the program's terms `ids` is this term of Z3's.
    fn find(&self, ids: &[TermId], term: Ast) -> Option<TermId> {
        ids.iter()
            .copied()
            .find(|&id| self.terms.get(id) == Ok(term))
    }

    /// For an optimizer, replies with the optimum of each objective.
    pub fn optima(&mut self) -> Result<()> {
        let z = &self.backend.z;
        let program = self.test.program;
        let Solver::Optimize(optimizer) = self.backend.solver else {
            return Ok(());
        };
        let mut optima = Vec::new();
        let mut bounds = Vec::new();
        let mut met_soft = false;
        for call in &self.scopes.active {
            let sort = match program.calls[*call] {
                Call::Objective { term, .. } => &program[term].sort,
                // All soft assertions together are one objective.
                Call::Soft { .. } if !std::mem::replace(&mut met_soft, true) => &Sort::Int,
                _ => continue,
            };
            let objective = self.backend.objectives[call];
            let lower = z.Z3_optimize_get_lower(optimizer, objective)?;
            let upper = z.Z3_optimize_get_upper(optimizer, objective)?;
            bounds.extend([lower, upper]);
            let optimum = number::<BigRational>(z, lower)
                .filter(|lower| number(z, upper).as_ref() == Some(lower));
            optima.push(optimum.and_then(|optimum| {
                match sort {
                    Sort::Real => Some(Value::Real(optimum)),
                    _ => optimum
                        .is_integer()
                        .then(|| Value::Int(optimum.to_integer())),
                }
            }));
        }
        if !optima.is_empty() {
            conditions::record_values(z, &bounds);
            self.reply(Reply::Optima(optima));
        }
        Ok(())
    }

    /// Applies a tactic, and solves the subgoals until one has a model.
    pub fn apply(&mut self, tactic: &Tactic) -> Result<()> {
        // A tactic that does not apply leaves the goal as it is.
        let make =
            |z: &Context| z.Z3_tactic_or_else(tactics::tactic(z, tactic)?, z.Z3_tactic_skip()?);
        let formulas = self.terms.all(&self.active())?;
        let backend = &mut self.backend;
        if backend.rlimit.is_some() {
            // `Z3_tactic_apply` heeds no `rlimit`, so a solver that does tries the tactic first.
            let trial = Solver::Plain(backend.z.Z3_mk_solver_from_tactic(make(&backend.z)?)?);
            if backend.solve(trial, &formulas)?.is_none()
                && let CheckResult {
                    answer: Answer::Limit,
                    reason,
                } = backend.explain_unknown(trial)?
            {
                self.reply(Reply::Answer(Answer::Limit, reason));
                return Ok(());
            }
        }
        let z = &backend.z;
        let goal = z.Z3_mk_goal(true, false, self.test.program.setup.proofs)?;
        for formula in formulas {
            z.Z3_goal_assert(goal, formula)?;
        }
        let subgoals = z.Z3_tactic_apply(make(z)?, goal)?;
        let mut result = CheckResult::from(Answer::Unsat);
        for index in 0..z.Z3_apply_result_get_num_subgoals(subgoals)? {
            let z = &self.backend.z;
            let goal = z.Z3_apply_result_get_subgoal(subgoals, index)?;
            let formulas = (0..z.Z3_goal_size(goal)?).map(|index| z.Z3_goal_formula(goal, index));
            let solver = Solver::Plain(z.Z3_mk_simple_solver()?);
            let satisfiable = self
                .backend
                .solve(solver, &formulas.collect::<Result<Vec<_>>>()?)?;
            match (satisfiable, z.Z3_goal_precision(goal)?) {
                (Some(true), Z3_GOAL_PRECISE | Z3_GOAL_UNDER) => {
                    // A compact model lacks the tactic's own constants, which the conversion needs.
                    z.api.set("model.compact", "false")?;
                    self.reply(Reply::Answer(Answer::Sat, String::new()));
                    let z = &self.backend.z;
                    let model = z.Z3_goal_convert_model(goal, solver.model(z)?)?;
                    return self.reply_with_model(model, &[]);
                }
                (Some(false), Z3_GOAL_PRECISE | Z3_GOAL_OVER) => {}
                (Some(_), _) => {
                    result.answer = Answer::Unknown;
                    result.reason = "the tactic approximates".into();
                }
                (None, _) => {
                    result = self.backend.explain_unknown(solver)?;
                    break;
                }
            }
        }
        self.reply(Reply::Answer(result.answer, result.reason));
        Ok(())
    }

    pub fn consequences(&mut self, assumptions: &[TermId], variables: &[TermId]) -> Result<()> {
        let z = &self.backend.z;
        let solver = self.backend.solver;
        let given = z.vector(&self.terms.all(assumptions)?)?;
        let asked = z.vector(&self.terms.all(variables)?)?;
        let found = z.vector(&[])?;
        let answer = z.Z3_solver_get_consequences(solver.plain()?, given, asked, found);
        let answer = answer.map(|answer| satisfiable(z, answer));
        let result = self.backend.result(solver, answer)?;
        if self.report_answer(result)? != Answer::Sat {
            return Ok(());
        }
        let z = &self.backend.z;
        let program = self.test.program;
        let implications = z.items(found)?;
        conditions::record_values(z, &implications);
        let mut members = Members::default();
        let mut reader = ValueReader::new(z, program, z.Z3_mk_model()?, &mut members);
        let variable = |term| self.find(variables, term);
        // Each is an implication from assumptions to `v`, `(not v)` or `(= v value)`.
        let forced = implications.into_iter().filter_map(|implication| {
            let (_, sides) = z.parts(implication).filter(|(name, _)| name == "=>")?;
            let conclusion = *sides.get(1)?;
            let (name, operands) = z.parts(conclusion)?;
            match (name.as_str(), &operands[..]) {
                ("not", &[term]) => Some((variable(term)?, Some(Value::Bool(false)))),
                ("=", &[a, b]) => {
                    let (id, value) = variable(a)
                        .map(|id| (id, b))
                        .or(variable(b).map(|id| (id, a)))?;
                    Some((id, reader.value(value, &program[id].sort)))
                }
                _ => Some((variable(conclusion)?, Some(Value::Bool(true)))),
            }
        });
        let forced = forced.collect();
        self.reply(Reply::Forced(forced));
        Ok(())
    }

    pub fn cubes(&mut self, count: u32) -> Result<()> {
        let z = &self.backend.z;
        let solver = self.backend.solver.plain()?;
        let variables = z.vector(&[])?;
        for _ in 0..count {
            // A constant cube, or an empty one, is the last.
            let cube = z.items(z.Z3_solver_cube(solver, variables, u32::MAX)?)?;
            if cube
                .first()
                .is_none_or(|&first| z.Z3_get_bool_value(first) != Ok(0))
            {
                break;
            }
        }
        Ok(())
    }
}
