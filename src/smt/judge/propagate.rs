//! Finds the values that formulas force, without a solver. Literals, equalities and pairs of bounds
//! force values. If one of the formulas is false under just those values, the formulas are
//! unsatisfiable.

use crate::base::Profile;
use crate::smt::eval::{Bounds, Comparison, Evaluator, MAX_ENTRIES};
use crate::smt::{
    Head, Interpretation, Op, Program, Role, Sort, Table, TermId, Unspecified, Value,
};
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;

/// How often the goals are gone through. One forced value can determine the other side of another
/// equality, and longer chains than this are left to the reference.
const MAX_PASSES: usize = 6;

/// A formula, and the truth value that it must have.
#[derive(Clone, Copy, PartialEq)]
pub struct Goal {
    pub formula: TermId,
    pub truth: bool,
}

/// A goal that holds if one of its alternatives does.
pub struct Disjunction {
    pub goal: Goal,
    pub alternatives: Vec<Goal>,
}

/// The goals that all these formulas are true.
pub fn goals(formulas: &[TermId]) -> Vec<Goal> {
    formulas
        .iter()
        .map(|&formula| Goal {
            formula,
            truth: true,
        })
        .collect()
}

/// What is left once nothing more is forced.
#[derive(Default)]
pub struct Propagated {
    /// The values so far.
    pub pinned: Interpretation,
    pub disjunctions: Vec<Disjunction>,
    /// The undetermined terms that are compared with values.
    pub bounds: BTreeMap<TermId, Bounds>,
    /// Whether some goal is still undetermined.
    pub has_open_goal: bool,
}

/// One pass over the goals.
struct Pass<'a> {
    program: &'a Program,
    found: Propagated,
    evaluator: Evaluator,
    /// Whether this pass has pinned anything.
    has_pinned: bool,
}

/// Adds to `pinned` the values that the goals then force. `None` if one of them turns out to fail. Work under
/// binders and on large values is added to `spent`.
pub fn extend(
    program: &Program,
    goals: &[Goal],
    profile: &Profile,
    mut pinned: Interpretation,
    spent: &mut usize,
) -> Option<Propagated> {
    let mut passes = 1..;
    loop {
        let found = Propagated {
            pinned,
            ..Propagated::default()
        };
        let mut pass = Pass {
            program,
            found,
            evaluator: Evaluator::for_solver(profile),
            has_pinned: false,
        };
        let has_conflict = pass.has_conflict(goals) || pass.pin_by_bounds();
        *spent += pass.evaluator.spent();
        if has_conflict {
            return None;
        }
        if !pass.has_pinned || passes.next() == Some(MAX_PASSES) {
            return Some(pass.found);
        }
        pinned = pass.found.pinned;
    }
}

/// Gives a value to an application of a free or unspecified function, whose operands have these values.
pub fn assign(
    program: &Program,
    into: &mut Interpretation,
    id: TermId,
    operands: Vec<Value>,
    value: Value,
) -> Option<()> {
    let term = &program[id];
    let mut sorts = term
        .operands
        .iter()
        .map(|&operand| program[operand].sort.clone());
    let table: &mut Table = match term.head {
        Head::Symbol(symbol) if program[symbol].role == Role::Free => {
            into.symbols.entry(symbol).or_default()
        }
        Head::Op(op, indices) => into
            .unspecified
            .entry(Unspecified::Op(op, indices, sorts.collect()))
            .or_default(),
        Head::Selector(index, field) => into
            .unspecified
            .entry(Unspecified::Selector(sorts.next()?, index, field))
            .or_default(),
        _ => return None,
    };
    if operands.is_empty() && matches!(term.head, Head::Symbol(_)) {
        return table
            .otherwise
            .is_none()
            .then(|| table.otherwise = Some(value));
    }
    let is_new =
        table.entries.len() < MAX_ENTRIES && table.entries.iter().all(|(own, _)| *own != operands);
    is_new.then(|| table.entries.push((operands, value)))
}

impl Pass<'_> {
    fn value(&mut self, term: TermId) -> Option<Value> {
        self.evaluator.value(self.program, &self.found.pinned, term)
    }

    /// Pins what the goals force. Gives true if one of them cannot hold.
    fn has_conflict(&mut self, goals: &[Goal]) -> bool {
        let mut pending = goals.to_vec();
        let mut required = FxHashMap::default();
        while let Some(goal) = pending.pop() {
            let Goal {
                formula: id,
                truth: wanted,
            } = goal;
            if let Some(earlier) = required.insert(id, wanted) {
                if earlier != wanted {
                    return true;
                }
                continue;
            }
            if let Some(value) = self.value(id) {
                if value != Value::Bool(wanted) {
                    return true;
                }
                continue;
            }
            self.found.has_open_goal = true;
            self.require(goal, &mut pending);
        }
        false
    }

    /// Draws the conclusions from an undetermined goal.
    fn require(&mut self, goal: Goal, pending: &mut Vec<Goal>) {
        let Goal {
            formula: id,
            truth: wanted,
        } = goal;
        let term = &self.program[id];
        let last = term.operands.len().saturating_sub(1);
        match term.op() {
            Some(Op::Not) => pending.push(Goal {
                formula: term.operands[0],
                truth: !wanted,
            }),
            Some(op @ (Op::And | Op::Or | Op::Implies)) => {
                let sign = |position| wanted != (op == Op::Implies && position < last);
                let open = term
                    .operands
                    .iter()
                    .enumerate()
                    .filter(|(_, operand)| self.value(**operand).is_none());
                let open: Vec<Goal> = open
                    .map(|(position, &operand)| Goal {
                        formula: operand,
                        truth: sign(position),
                    })
                    .collect();
                if wanted == (op == Op::And) || open.len() == 1 {
                    pending.extend(open);
                } else {
                    self.found.disjunctions.push(Disjunction {
                        goal,
                        alternatives: open,
                    });
                }
            }
            Some(Op::FpIsNaN)
                if wanted && let Sort::Float(format) = self.program[term.operands[0]].sort =>
            {
                self.pin(term.operands[0], Value::nan(format));
            }
            Some(op @ (Op::Eq | Op::Distinct))
                if wanted == (op == Op::Eq) && (wanted || last == 1) =>
            {
                let Some(value) = term
                    .operands
                    .iter()
                    .find_map(|&operand| self.value(operand))
                else {
                    return;
                };
                for &operand in &term.operands {
                    match value {
                        Value::Bool(truth) => pending.push(Goal {
                            formula: operand,
                            truth,
                        }),
                        _ => _ = self.pin(operand, value.clone()),
                    }
                }
            }
            _ => {
                self.pin(id, Value::Bool(wanted));
                for comparison in Comparison::of(term, wanted) {
                    let low = self.value(comparison.low);
                    let high = self.value(comparison.high);
                    match (low, high) {
                        (Some(low), None) => self
                            .found
                            .bounds
                            .entry(comparison.high)
                            .or_default()
                            .above(comparison, low),
                        (None, Some(high)) => self
                            .found
                            .bounds
                            .entry(comparison.low)
                            .or_default()
                            .below(comparison, high),
                        _ => {}
                    }
                }
            }
        }
    }

    /// Pins each term that its bounds leave one value. True if they leave some term none.
    fn pin_by_bounds(&mut self) -> bool {
        let narrow = self
            .found
            .bounds
            .iter()
            .filter_map(|(&id, bounds)| Some((id, bounds.values(1)?)));
        for (id, values) in Vec::from_iter(narrow) {
            match &values[..] {
                [] => return true,
                [only] => _ = self.pin(id, only.clone()),
                _ => {}
            }
        }
        false
    }

    /// Gives a value to a term that has none, if it is a symbol or an unspecified function on known
    /// operands.
    fn pin(&mut self, id: TermId, value: Value) -> Option<()> {
        let program = self.program;
        if self.value(id).is_some() {
            return None;
        }
        let operands = program[id]
            .operands
            .iter()
            .map(|&operand| self.value(operand))
            .collect::<Option<_>>()?;
        assign(program, &mut self.found.pinned, id, operands, value)
            .map(|()| self.has_pinned = true)
    }
}
