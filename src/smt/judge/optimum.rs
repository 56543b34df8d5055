//! The oracles for optimisation: the model attains each optimum, and nothing is lexicographically better.

use super::claims::{Oracle, Refutation};
use super::values::Stated;
use super::witness::binding_part;
use super::{Judge, Question};
use crate::base::Kind;
use crate::smt::eval::Evaluator;
use crate::smt::logic::Logic;
use crate::smt::{Call, Interpretation, Op, Program, Scopes, Sort, TermId, Value};

const OPTIMAL: Oracle = Oracle {
    kind: Kind::WrongValue,
    site: "a better solution than the optimum exists",
    expected: "the best value of each objective",
    actual: "a worse one",
};

impl Judge<'_> {
    pub(super) fn optima(
        &mut self,
        question: &Question,
        scopes: &Scopes,
        model: Option<&Interpretation>,
        optima: &[Option<Value>],
    ) {
        // Optimisers promise nothing beyond linear, quantifier-free problems.
        let logic = Logic::of(&self.program);
        if optima.is_empty() || logic.quantifiers || logic.nonlinear || !logic.decidable() {
            return;
        }
        let Some(objectives) = objectives(self.program.to_mut(), scopes) else {
            return;
        };
        let attained = objectives
            .iter()
            .zip(optima)
            .map_while(|(&(term, maximize), optimum)| {
                Some((
                    term,
                    maximize,
                    in_sort(optimum.as_ref()?, &self.program[term].sort)?,
                ))
            });
        let attained: Vec<(TermId, bool, Value)> = attained.collect();
        if let Some(model) = model
            .filter(|_| attained.len() == objectives.len())
            .map(binding_part)
        {
            let (site, mut evaluator) = (
                "the model does not attain the optimum",
                Evaluator::for_solver(self.profile),
            );
            for (term, _, value) in &attained {
                self.compare(
                    &Stated {
                        call: question.call,
                        term: *term,
                        value,
                        site,
                        note: "",
                    },
                    &model,
                    &mut evaluator,
                );
            }
        }
        if let Some(better) = better(self.program.to_mut(), attained) {
            let formulas = [&question.formulas[..], &[better]].concat();
            self.refutations.push(Refutation {
                call: question.call,
                check: None,
                formulas,
                oracle: &OPTIMAL,
            });
        }
    }
}

/// Each objective in force, and whether it is maximised. That of the soft assertions is the weight of the false ones.
fn objectives(program: &mut Program, scopes: &Scopes) -> Option<Vec<(TermId, bool)>> {
    let (mut objectives, mut costs, mut rank) = (Vec::new(), Vec::new(), None);
    for &index in &scopes.active {
        match program.calls[index] {
            Call::Objective { term, maximize } => objectives.push((term, maximize)),
            Call::Soft { term, weight } => {
                rank.get_or_insert(objectives.len());
                let [free, cost] =
                    [0, weight].map(|number| program.literal(Value::Int(number.into())));
                costs.push(program.apply(Op::Ite, &[term, free?, cost?])?);
            }
            _ => {}
        }
    }
    if let Some(rank) = rank {
        objectives.insert(rank, (program.join(Op::Add, &costs)?, false));
    }
    Some(objectives)
}

/// Solvers give an optimum as a number, whatever the objective's sort.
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

/// Says that some objective beats its optimum while those before it keep theirs.
fn better(program: &mut Program, optima: Vec<(TermId, bool, Value)>) -> Option<TermId> {
    let mut later = None;
    for (term, maximize, optimum) in optima.into_iter().rev() {
        let less = if program[term].sort.width().is_some() {
            Op::BvUlt
        } else {
            Op::Lt
        };
        let optimum = program.literal(optimum)?;
        let mut beats = program.apply(
            less,
            &if maximize {
                [optimum, term]
            } else {
                [term, optimum]
            },
        )?;
        if let Some(later) = later {
            let ties = program.apply(Op::Eq, &[term, optimum])?;
            let beats_later = program.apply(Op::And, &[ties, later])?;
            beats = program.apply(Op::Or, &[beats, beats_later])?;
        }
        later = Some(beats);
    }
    later
}
