//! Searches for a model of some formulas, without a solver.
//!
//! It splits into cases on disjunctions, narrow ranges and constants of small sorts. If every case fails, the formulas
//! are unsatisfiable. Where cases remain, `local` tries boundary values and then repairs one false formula at a time.
//! All of it is bounded by a count of evaluation steps, and so repeats on any machine.

mod local;
#[cfg(test)]
mod tests;

use super::Witness;
use super::propagate::{self, Disjunction, Goal, Propagated};
use crate::base::Profile;
use crate::smt::eval::Domains;
use crate::smt::{Head, Interpretation, Program, Role, Table, TermId, Value};

/// The evaluation steps that one question gets in a campaign.
const STEPS: usize = 6_000;
/// The further steps that a question gets for each of its terms, up to `MAX_BUDGETED_TERMS`.
const STEPS_PER_TERM: usize = 150;
/// A larger question gets no more steps, since its search would not end anyway.
const MAX_BUDGETED_TERMS: usize = 600;
/// What a case costs beyond the evaluation of its terms.
const STEPS_PER_CASE: usize = 8;
/// Cases nest no deeper, which bounds the stack.
const MAX_DEPTH: usize = 48;

/// The result of a search.
pub enum Found {
    /// All the formulas are true under this witness.
    Model(Box<Witness>),
    Unsatisfiable,
    /// The search ended without deciding.
    Nothing,
}

struct Search<'a> {
    program: &'a Program,
    profile: &'a Profile,
    formulas: &'a [TermId],
    /// The terms that the formulas need.
    terms: Vec<TermId>,
    /// The free constants among them.
    constants: Vec<TermId>,
    /// The steps taken so far, and the count at which to stop.
    spent: usize,
    limit: usize,
}

/// A split into cases, one of which must hold.
enum Cases {
    Goals(Disjunction),
    /// A free constant has one of these values.
    Values(TermId, Vec<Value>),
}

/// Searches with `effort` times a campaign's budget. At 0, only the values that the formulas force
/// are worked out.
pub fn search(program: &Program, formulas: &[TermId], profile: &Profile, effort: usize) -> Found {
    search_counting(program, formulas, profile, effort, &mut 0)
}

/// Does what `search` does, and adds the steps that it takes to `spent`.
pub fn search_counting(
    program: &Program,
    formulas: &[TermId],
    profile: &Profile,
    effort: usize,
    spent: &mut usize,
) -> Found {
    let mut propagation_steps = 0;
    let goals = propagate::goals(formulas);
    let Some(forced) = propagate::extend(
        program,
        &goals,
        profile,
        Interpretation::default(),
        &mut propagation_steps,
    ) else {
        return Found::Unsatisfiable;
    };
    if effort == 0 {
        return Found::Nothing;
    }
    let terms = program.needed(formulas.iter().copied());
    let is_constant = |id: &TermId| {
        program[*id].operands.is_empty()
            && matches!(program[*id].head, Head::Symbol(own) if program[own].role == Role::Free)
    };
    let constants = terms.iter().copied().filter(is_constant).collect();
    let limit = (STEPS + STEPS_PER_TERM * terms.len().min(MAX_BUDGETED_TERMS)) * effort;
    let mut search = Search {
        program,
        profile,
        formulas,
        terms,
        constants,
        spent: propagation_steps,
        limit,
    };
    let pinned = forced.pinned.clone();
    let found = match search.split(&goals, forced, 0) {
        Found::Nothing => {
            search.limit = search.spent + STEPS * effort.min(local::MAX_EFFORT);
            search
                .search_locally(pinned)
                .map_or(Found::Nothing, Found::Model)
        }
        found => found,
    };
    *spent += search.spent;
    found
}

impl Search<'_> {
    /// Counts the steps for one evaluation of the formulas. Gives false if that is past the limit.
    fn spend(&mut self) -> bool {
        self.spent += self.cost_of_a_case();
        self.spent <= self.limit
    }

    /// A new evaluator also takes time for terms that the formulas do not need, to set up its
    /// cache.
    fn cost_of_a_case(&self) -> usize {
        self.terms.len() + STEPS_PER_CASE + self.program.terms.len() / 32
    }

    fn propagate(&mut self, goals: &[Goal], pinned: Interpretation) -> Option<Propagated> {
        propagate::extend(self.program, goals, self.profile, pinned, &mut self.spent)
    }

    /// The interpretation, completed, if the formulas are then true.
    fn model(&mut self, partial: Interpretation) -> Option<Box<Witness>> {
        let mut witness = Witness::new(self.program, partial, self.profile);
        let holds = witness.satisfies(self.program, self.formulas) == Some(true)
            && witness.ends_recursion(self.program, self.formulas);
        self.spent += witness.spent();
        holds.then(|| witness.into())
    }

    fn split(&mut self, goals: &[Goal], mut forced: Propagated, depth: usize) -> Found {
        let Some(cases) = (forced.has_open_goal && depth < MAX_DEPTH)
            .then(|| self.fewest_cases(&mut forced))
            .flatten()
        else {
            return self
                .model(forced.pinned)
                .map_or(Found::Nothing, Found::Model);
        };
        let count = match &cases {
            Cases::Goals(disjunction) => disjunction.alternatives.len(),
            Cases::Values(_, values) => values.len(),
        };
        let mut all_fail = true;
        for case in 0..count {
            if !self.spend() {
                return Found::Nothing;
            }
            let mut goals = goals.to_vec();
            let mut pinned = forced.pinned.clone();
            match &cases {
                Cases::Goals(disjunction) => {
                    goals.retain(|goal| *goal != disjunction.goal);
                    goals.push(disjunction.alternatives[case]);
                }
                Cases::Values(constant, values) => {
                    self.set(&mut pinned, *constant, values[case].clone())
                }
            }
            let Some(forced) = self.propagate(&goals, pinned) else {
                continue;
            };
            match self.split(&goals, forced, depth + 1) {
                Found::Unsatisfiable => {}
                Found::Nothing => all_fail = false,
                model => return model,
            }
        }
        if all_fail {
            Found::Unsatisfiable
        } else {
            Found::Nothing
        }
    }

    fn set(&self, interpretation: &mut Interpretation, constant: TermId, value: Value) {
        if let Head::Symbol(symbol) = self.program[constant].head {
            interpretation
                .symbols
                .insert(symbol, Table::constant(value));
        }
    }

    /// The constants to which the interpretation gives no value.
    fn unassigned(&self, interpretation: &Interpretation) -> Vec<TermId> {
        let is_open = |id: &TermId| matches!(self.program[*id].head, Head::Symbol(own) if !interpretation.symbols.contains_key(&own));
        self.constants.iter().copied().filter(is_open).collect()
    }

    /// The split with the fewest cases: on a disjunction, on a narrow range, or on all values of a
    /// small sort.
    fn fewest_cases(&self, forced: &mut Propagated) -> Option<Cases> {
        let domains = Domains {
            program: self.program,
            interpretation: &Interpretation::default(),
        };
        let affordable = self.limit.saturating_sub(self.spent) / self.cost_of_a_case();
        let disjunction = std::mem::take(&mut forced.disjunctions)
            .into_iter()
            .min_by_key(|disjunction| disjunction.alternatives.len());
        // A disjunct tends to pin several constants at once, so only a much smaller split goes before it.
        let max_cases = disjunction.as_ref().map_or(affordable, |disjunction| {
            (disjunction.alternatives.len() / 16).max(1).min(affordable)
        });
        let open = self.unassigned(&forced.pinned);
        let ranges = open
            .iter()
            .filter_map(|&id| Some((id, forced.bounds.get(&id)?.values(max_cases)?)));
        let range = ranges.min_by_key(|(_, values)| values.len());
        let max_cases = range.as_ref().map_or(max_cases, |(_, values)| values.len());
        let sizes = open
            .iter()
            .filter_map(|&id| Some((domains.cardinality(&self.program[id].sort)?, id)));
        let whole_sort = sizes.min().and_then(|(_, id)| {
            Some((
                id,
                domains.members_up_to(&self.program[id].sort, max_cases as u64)?,
            ))
        });
        let values = whole_sort
            .or(range)
            .map(|(id, values)| Cases::Values(id, values));
        values.or(disjunction.map(Cases::Goals))
    }
}
