//! Holds the oracles for optimisation: the model attains each optimum, and no solution is lexicographically better.

use super::unsat::{ClaimSource, UnsatClaim};
use super::values::StatedValue;
use super::witness::symbols_only;
use super::{Judge, Question};
use crate::base::Cause;
use crate::smt::eval::Evaluator;
use crate::smt::logic::Logic;
use crate::smt::{Call, Interpretation, Op, Program, Scopes, Sort, TermId, Value};

#[derive(Clone, Copy)]
struct Objective {
    term: TermId,
    maximize: bool,
}

impl Judge<'_> {
    pub(super) fn check_optima(
        &mut self,
        question: &Question,
        scopes: &Scopes,
        model: Option<&Interpretation>,
        optima: &[Option<Value>],
    ) {
        if optima.is_empty() {
            return;
        }
        // Optimisers promise nothing beyond linear, quantifier-free problems.
        let logic = Logic::of(&self.program);
        if logic.quantifiers || logic.nonlinear || !logic.decidable() {
            return;
        }
        let Some(objectives) = objectives(self.program.to_mut(), scopes) else {
            return;
        };
        // An objective without a finite optimum leaves those after it undefined.
        let finite = Vec::from_iter(objectives.iter().zip(optima).map_while(
            |(&objective, optimum)| {
                let optimum = in_sort(optimum.as_ref()?, &self.program[objective.term].sort)?;
                Some((objective, optimum))
            },
        ));
        let call = question.call;
        if finite.len() == objectives.len()
            && let Some(model) = model.map(symbols_only)
        {
            let mut evaluator = Evaluator::for_solver(self.profile);
            for (Objective { term, .. }, value) in &finite {
                let stated = StatedValue {
                    call,
                    term: *term,
                    value,
                    cause: Cause::ModelMissesOptimum,
                    rewritten: None,
                };
                self.check_stated_value(stated, &model, &mut evaluator);
            }
        }
        if let Some(better) = better_solution(self.program.to_mut(), finite) {
            let formulas = [&question.formulas[..], &[better]].concat();
            self.unsat_claims.push(UnsatClaim {
                call,
                formulas,
                source: ClaimSource::Optimum,
            });
        }
    }
}

/// The objectives in force, by priority. The soft assertions together are one, the total weight of the false ones, which
/// ranks where the first of them stands.
fn objectives(program: &mut Program, scopes: &Scopes) -> Option<Vec<Objective>> {
    let mut objectives = Vec::new();
    let mut soft_costs = Vec::new();
    let mut soft_rank = None;
    for &index in &scopes.active {
        match program.calls[index] {
            Call::Objective { term, maximize } => objectives.push(Objective { term, maximize }),
            Call::Soft { term, weight } => {
                soft_rank.get_or_insert(objectives.len());
                let zero = program.literal(Value::Int(0.into()))?;
                let weight = program.literal(Value::Int(weight.into()))?;
                soft_costs.push(program.apply(Op::Ite, &[term, zero, weight])?);
            }
            _ => {}
        }
    }
    if let Some(rank) = soft_rank {
        let term = program.join(Op::Add, &soft_costs)?;
        objectives.insert(
            rank,
            Objective {
                term,
                maximize: false,
            },
        );
    }
    Some(objectives)
}

/// The optimum as a value of the objective's sort. Solvers give it as a number, whatever that sort
/// is.
fn in_sort(optimum: &Value, sort: &Sort) -> Option<Value> {
    match (optimum, sort) {
        _ if optimum.literal_sort().as_ref() == Some(sort) => Some(optimum.clone()),
        (Value::Real(real), _) if real.is_integer() => {
            in_sort(&Value::Int(real.to_integer()), sort)
        }
        (Value::Int(integer), Sort::Real) => Some(Value::Real(integer.clone().into())),
        (Value::Int(integer), Sort::BitVec(width)) if integer.bits() <= u64::from(*width) => {
            Some(Value::BitVec(*width, integer.to_biguint()?))
        }
        _ => None,
    }
}

/// A formula that says that some objective beats its optimum while those before it keep theirs.
fn better_solution(program: &mut Program, optima: Vec<(Objective, Value)>) -> Option<TermId> {
    let mut later = None;
    for (Objective { term, maximize }, optimum) in optima.into_iter().rev() {
        let less = if program[term].sort.width().is_some() {
            Op::BvUlt
        } else {
            Op::Lt
        };
        let optimum = program.literal(optimum)?;
        let operands = if maximize {
            [optimum, term]
        } else {
            [term, optimum]
        };
        let mut beats = program.apply(less, &operands)?;
        if let Some(later) = later {
            let ties = program.apply(Op::Eq, &[term, optimum])?;
            let beats_later = program.apply(Op::And, &[ties, later])?;
            beats = program.apply(Op::Or, &[beats, beats_later])?;
        }
        later = Some(beats);
    }
    later
}
