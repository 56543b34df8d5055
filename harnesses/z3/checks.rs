//! The calls that search: checks, tactics, consequences and cubes.

use super::api::{Ast, Context, Model, Result};
use super::errors::is_limit;
use super::run::{BUDGET, Run};
use super::solver::{Solver, answered};
use super::values::{Members, Reader, number};
use super::{model, repro, tactics};
use crate::base::Answer;
use crate::smt::{Call, Engine, HORN, Reply, Sort, Tactic, TermId, Value};
use num_rational::BigRational;

// `Z3_goal_prec`: a goal may have lost models (under), gained some (over), or neither.
const PRECISE: u32 = 0;
const UNDER: u32 = 1;
const OVER: u32 = 2;
/// The `Z3_ast_print_mode` in which a model is a list of `define-fun`s.
const PRINT_SMTLIB2: u32 = 2;

impl Run<'_> {
    pub fn check(&mut self, assumptions: &[TermId], core: bool) -> Result<()> {
        let solver = self.solver;
        let answer = solver.check(&self.z, &self.asts(assumptions)?);
        match self.answer(solver, answer)? {
            Some(true) => {
                self.report_model(solver.model(&self.z)?, assumptions)?;
                self.definitions()?;
                self.optima()
            }
            Some(false) => {
                if let (true, Ok(solver)) = (self.program.setup.proofs, solver.plain()) {
                    // Not every engine gives one.
                    let _ = self.z.Z3_solver_get_proof(solver);
                }
                if core { self.core(assumptions) } else { Ok(()) }
            }
            None => Ok(()),
        }
    }

    pub fn check_using(&mut self, tactic: &Tactic) -> Result<()> {
        let solver = self
            .z
            .Z3_mk_solver_from_tactic(tactics::tactic(&self.z, tactic)?)
            .map(Solver::Plain)?;
        let answer = self.solve(solver, &self.asts(&self.active())?);
        match self.answer(solver, answer)? {
            Some(true) => self.report_model(solver.model(&self.z)?, &[]),
            _ => Ok(()),
        }
    }

    pub fn solve(&self, solver: Solver, formulas: &[Ast]) -> Result<Option<bool>> {
        formulas
            .iter()
            .try_for_each(|&formula| solver.assert(&self.z, formula))?;
        solver.check(&self.z, &[])
    }

    /// Replies with the answer, and hands it on.
    fn answer(&mut self, solver: Solver, answer: Result<Option<bool>>) -> Result<Option<bool>> {
        let reply = match answer {
            Ok(Some(true)) => Reply::Answer(Answer::Sat, String::new()),
            Ok(Some(false)) => Reply::Answer(Answer::Unsat, String::new()),
            Ok(None) => self.unknown(solver)?,
            Err(ref error) if is_limit(&error.to_string()) => {
                Reply::Answer(Answer::Limit, error.to_string())
            }
            Err(error) => return Err(error),
        };
        self.reply(reply);
        self.spend(solver)?;
        if self.program.setup.reports_work {
            self.reply(Reply::Work(f64::from(self.work) / f64::from(BUDGET)));
        }
        Ok(answer.unwrap_or(None))
    }

    /// A part of Z3 that meets the limit may give another reason, so the work done counts too.
    fn unknown(&mut self, solver: Solver) -> Result<Reply> {
        let reason = solver.reason(&self.z)?;
        let limited = self.spend(solver)? || is_limit(&reason);
        Ok(Reply::Answer(
            if limited {
                Answer::Limit
            } else {
                Answer::Unknown
            },
            reason,
        ))
    }

    /// Whether a whole budget has been spent since this was last asked.
    fn spend(&mut self, solver: Solver) -> Result<bool> {
        let Some(budget) = self.budget else {
            return Ok(false);
        };
        let before = std::mem::replace(&mut self.work, self.z.aside(|| solver.work(&self.z))?);
        Ok(self.work.saturating_sub(before) >= budget)
    }

    fn report_model(&mut self, model: Model, assumptions: &[TermId]) -> Result<()> {
        let claims = [&self.active(), assumptions].concat();
        repro::note_model(&self.z, model, || self.asts(&claims).unwrap_or_default());
        let mut members = Members::default();
        let found = model::read(
            &self.z,
            self.program,
            &self.terms,
            (model, &mut members),
            &claims,
        )?;
        self.model = Some((model, members));
        self.reply(Reply::Model(found));
        Ok(())
    }

    fn definitions(&mut self) -> Result<()> {
        let is_horn = matches!(&self.program.setup.engine, Engine::ForLogic(name) if name == HORN);
        let Some((model, _)) = self.model.as_ref().filter(|_| is_horn) else {
            return Ok(());
        };
        self.z.Z3_set_ast_print_mode(PRINT_SMTLIB2)?;
        let text = self.z.Z3_model_to_string(*model)?;
        self.reply(Reply::Definitions(text));
        Ok(())
    }

    fn core(&mut self, given: &[TermId]) -> Result<()> {
        let z = &self.z;
        let core = self.solver.core(z)?;
        repro::note_core(z, core);
        let (mut assertions, mut assumptions, mut strangers) = (Vec::new(), Vec::new(), Vec::new());
        for term in z.items(core)? {
            if let Some(&id) = given.iter().find(|&&id| self.terms.get(id) == Ok(term)) {
                assumptions.push(id);
            } else if let Some(call) = z
                .parts(term)
                .and_then(|(name, _)| model::numbered(&name, 't'))
            {
                assertions.push(call as usize);
            } else {
                strangers.push(z.Z3_ast_to_string(term)?);
            }
        }
        self.reply(Reply::Core {
            assertions,
            assumptions,
            strangers,
        });
        Ok(())
    }

    fn optima(&mut self) -> Result<()> {
        let (z, Ok(optimizer)) = (&self.z, self.solver.optimizer()) else {
            return Ok(());
        };
        let (mut optima, mut bounds, mut soft) = (Vec::new(), Vec::new(), false);
        for call in &self.scopes.active {
            let sort = match self.program.calls[*call] {
                Call::Objective { term, .. } => &self.program[term].sort,
                Call::Soft { .. } if !std::mem::replace(&mut soft, true) => &Sort::Int,
                _ => continue,
            };
            let objective = self.objectives[call];
            let (lower, upper) = (
                z.Z3_optimize_get_lower(optimizer, objective)?,
                z.Z3_optimize_get_upper(optimizer, objective)?,
            );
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
            repro::note_values(z, &bounds);
            self.reply(Reply::Optima(optima));
        }
        Ok(())
    }

    pub fn apply(&mut self, tree: &Tactic) -> Result<()> {
        // A tactic that does not apply leaves the goal as it is.
        let make = |z: &Context| {
            tactics::tactic(z, tree)
                .and_then(|tactic| z.Z3_tactic_or_else(tactic, z.Z3_tactic_skip()?))
        };
        let formulas = self.asts(&self.active())?;
        if self.budget.is_some() {
            // `Z3_tactic_apply` heeds no `rlimit`, so a solver that does tries the tactic first.
            let trial = Solver::Plain(self.z.Z3_mk_solver_from_tactic(make(&self.z)?)?);
            if self.solve(trial, &formulas)?.is_none()
                && let limit @ Reply::Answer(Answer::Limit, _) = self.unknown(trial)?
            {
                self.reply(limit);
                return Ok(());
            }
        }
        let z = &self.z;
        let goal = z.Z3_mk_goal(true, false, self.program.setup.proofs)?;
        formulas
            .into_iter()
            .try_for_each(|formula| z.Z3_goal_assert(goal, formula))?;
        let subgoals = z.Z3_tactic_apply(make(z)?, goal)?;
        let mut reply = Reply::Answer(Answer::Unsat, String::new());
        for index in 0..z.Z3_apply_result_get_num_subgoals(subgoals)? {
            let z = &self.z;
            let goal = z.Z3_apply_result_get_subgoal(subgoals, index)?;
            let formulas = (0..z.Z3_goal_size(goal)?).map(|index| z.Z3_goal_formula(goal, index));
            let solver = Solver::Plain(z.Z3_mk_simple_solver()?);
            match (
                self.solve(solver, &formulas.collect::<Result<Vec<_>>>()?)?,
                z.Z3_goal_precision(goal)?,
            ) {
                (Some(true), PRECISE | UNDER) => {
                    // A compact model lacks the tactic's own constants, which the conversion needs.
                    z.api.set("model.compact", "false")?;
                    self.reply(Reply::Answer(Answer::Sat, String::new()));
                    return self.report_model(
                        self.z.Z3_goal_convert_model(goal, solver.model(&self.z)?)?,
                        &[],
                    );
                }
                (Some(false), PRECISE | OVER) => {}
                (Some(_), _) => {
                    reply = Reply::Answer(Answer::Unknown, "the tactic approximates".into())
                }
                (None, _) => {
                    reply = self.unknown(solver)?;
                    break;
                }
            }
        }
        self.reply(reply);
        Ok(())
    }

    pub fn consequences(&mut self, assumptions: &[TermId], variables: &[TermId]) -> Result<()> {
        let z = &self.z;
        let (given, asked, found) = (
            z.vector(&self.asts(assumptions)?)?,
            z.vector(&self.asts(variables)?)?,
            z.vector(&[])?,
        );
        let answer = z
            .Z3_solver_get_consequences(self.solver.plain()?, given, asked, found)
            .map(|answer| answered(z, answer));
        if self.answer(self.solver, answer)? != Some(true) {
            return Ok(());
        }
        let (z, mut members) = (&self.z, Members::default());
        let found = z.items(found)?;
        repro::note_values(z, &found);
        let mut reader = Reader::new(z, self.program, z.Z3_mk_model()?, &mut members);
        let variable = |term| {
            variables
                .iter()
                .copied()
                .find(|&id| self.terms.get(id) == Ok(term))
        };
        // Each is an implication from assumptions to `v`, `(not v)` or `(= v value)`.
        let forced = found.into_iter().filter_map(|implication| {
            let conclusion = *z
                .parts(implication)
                .filter(|parts| parts.0 == "=>")?
                .1
                .get(1)?;
            let (name, operands) = z.parts(conclusion)?;
            match (name.as_str(), &operands[..]) {
                ("not", &[term]) => Some((variable(term)?, Some(Value::Bool(false)))),
                ("=", &[a, b]) => {
                    let (id, value) = variable(a)
                        .map(|id| (id, b))
                        .or(variable(b).map(|id| (id, a)))?;
                    Some((id, reader.value(value, &self.program[id].sort)))
                }
                _ => Some((variable(conclusion)?, Some(Value::Bool(true)))),
            }
        });
        let forced = forced.collect();
        self.reply(Reply::Forced(forced));
        Ok(())
    }

    pub fn cubes(&mut self, most: u32) -> Result<()> {
        let (z, solver) = (&self.z, self.solver.plain()?);
        let variables = z.vector(&[])?;
        for _ in 0..most {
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
