//! Gives Z3's two kinds of solver object, `Z3_solver` and `Z3_optimize`, one interface.

use super::api::{self, Ast, Context, Error, Model, Result, Statistics, Vector};
use super::tactics;
use crate::harnesses::ffi::ReplyKind;
use crate::smt::Engine;

#[derive(Clone, Copy)]
pub enum Solver {
    Plain(api::Solver),
    Optimize(api::Optimize),
}

/// Declares methods that both kinds have, each with its function for a solver and for an optimizer.
macro_rules! either {
    ($($name:ident($($argument:ident: $type:ty),*) -> $result:ty = $plain:ident | $optimize:ident;)*) => {$(
        pub fn $name(self, z: &Context, $($argument: $type),*) -> Result<$result> {
            match self {
                Solver::Plain(solver) => z.$plain(solver, $($argument),*),
                Solver::Optimize(solver) => z.$optimize(solver, $($argument),*),
            }
        }
    )*};
}

impl Solver {
    /// Tactics keep track of cores only if they are told to beforehand.
    pub fn new(z: &Context, engine: &Engine, cores: bool) -> Result<Solver> {
        let solver = match engine {
            Engine::Optimize => return z.Z3_mk_optimize().map(Solver::Optimize),
            Engine::Default | Engine::Simplifiers(_) => z.Z3_mk_solver(),
            Engine::Simple => z.Z3_mk_simple_solver(),
            Engine::ForLogic(logic) => z.Z3_mk_solver_for_logic(z.symbol(logic)?),
            Engine::Tactic(tactic) => z.Z3_mk_solver_from_tactic(tactics::tactic(z, tactic)?),
        }?;
        if cores {
            let params = z.Z3_mk_params()?;
            z.Z3_params_set_bool(params, z.symbol("unsat_core")?, true)?;
            z.Z3_solver_set_params(solver, params)?;
        }
        Ok(Solver::Plain(match engine {
            Engine::Simplifiers(names) if !names.is_empty() => {
                z.Z3_solver_add_simplifier(solver, tactics::simplifier(z, names)?)?
            }
            _ => solver,
        }))
    }

    either! {
        assert(term: Ast) -> () = Z3_solver_assert | Z3_optimize_assert;
        track(term: Ast, name: Ast) -> () = Z3_solver_assert_and_track | Z3_optimize_assert_and_track;
        push() -> () = Z3_solver_push | Z3_optimize_push;
        set(params: api::Params) -> () = Z3_solver_set_params | Z3_optimize_set_params;
        model() -> Model = Z3_solver_get_model | Z3_optimize_get_model;
        core() -> Vector = Z3_solver_get_unsat_core | Z3_optimize_get_unsat_core;
        reason() -> String = Z3_solver_get_reason_unknown | Z3_optimize_get_reason_unknown;
        statistics() -> Statistics = Z3_solver_get_statistics | Z3_optimize_get_statistics;
    }

    pub fn plain(self) -> Result<api::Solver> {
        if let Solver::Plain(solver) = self {
            Ok(solver)
        } else {
            Err(Error::Missing("this call on an optimizer"))
        }
    }

    pub fn optimizer(self) -> Result<api::Optimize> {
        if let Solver::Optimize(solver) = self {
            Ok(solver)
        } else {
            Err(Error::Missing("an objective on a solver"))
        }
    }

    pub fn pop(self, z: &Context, scopes: u32) -> Result<()> {
        match self {
            Solver::Plain(solver) => z.Z3_solver_pop(solver, scopes),
            Solver::Optimize(solver) => (0..scopes).try_for_each(|_| z.Z3_optimize_pop(solver)),
        }
    }

    /// Whether the assertions are satisfiable, or `None` for `unknown`.
    pub fn check(self, z: &Context, assumptions: &[Ast]) -> Result<Option<bool>> {
        let answer = match self {
            Solver::Plain(solver) if assumptions.is_empty() => z.Z3_solver_check(solver),
            Solver::Plain(solver) => z.Z3_solver_check_assumptions(solver, assumptions),
            Solver::Optimize(solver) => z.Z3_optimize_check(solver, assumptions),
        };
        Ok(satisfiable(z, answer?))
    }

    pub fn translate(self, from: &Context, to: &Context) -> Result<Solver> {
        from.hand(
            from.api
                .Z3_solver_translate(from.raw, self.plain()?, to.raw),
            to,
        )
        .map(Solver::Plain)
    }

    /// All the work that the context has done, in the units of `rlimit`.
    pub fn rlimit_count(self, z: &Context) -> Result<u32> {
        let statistics = self.statistics(z)?;
        for index in (0..z.Z3_stats_size(statistics)?).rev() {
            if z.Z3_stats_get_key(statistics, index)? == "rlimit count" {
                return z
                    .Z3_stats_get_uint_value(statistics, index)
                    .or(Ok(u32::MAX));
            }
        }
        Ok(0)
    }
}

/// Reads the `Z3_lbool` that the last call returned, and records it as an answer.
pub fn satisfiable(z: &Context, answer: i32) -> Option<bool> {
    z.api.session.observe(ReplyKind::Answer);
    (answer != 0).then_some(answer > 0)
}
