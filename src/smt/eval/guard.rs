//! Finds the few values that matter for a quantified variable whose body starts with a guard, as in
//! `(forall ((i Int)) (=> (<= 0 i 3) ...))` and `(exists ((x Real)) (and (= x c) ...))`.

use super::machine::Machine;
use super::{Bounds, Comparison};
use crate::smt::{Head, Op, SymbolId, TermId, Value};

/// A wider range is not enumerated.
const MAX_VALUES: usize = 256;
/// How many parts of the body are searched for a guard.
const MAX_PARTS: usize = 32;

impl Machine<'_> {
    /// Values outside which the body is true if `universal`, and false otherwise. Never empty.
    pub fn guarded_values(
        &self,
        variable: SymbolId,
        universal: bool,
        body: TermId,
    ) -> Option<Vec<Value>> {
        let is_variable = |id: TermId| self.program[id].head == Head::Symbol(variable);
        let mut bounds = Bounds::default();
        // Each formula with the truth value that it has in every instance that matters.
        let mut pending = vec![(body, !universal)];
        for _ in 0..MAX_PARTS {
            let Some((id, truth)) = pending.pop() else {
                break;
            };
            let term = &self.program[id];
            match (term.op(), truth, &term.operands[..]) {
                (Some(Op::Not), _, &[operand]) => pending.push((operand, !truth)),
                (Some(Op::And), true, operands) | (Some(Op::Or), false, operands) => {
                    pending.extend(
                        operands
                            .iter()
                            .take(MAX_PARTS)
                            .rev()
                            .map(|&operand| (operand, truth)),
                    );
                }
                (Some(Op::Implies), false, &[premise, conclusion]) => {
                    pending.extend([(conclusion, false), (premise, true)]);
                }
                (Some(Op::Eq), true, &[a, b]) if is_variable(a) || is_variable(b) => {
                    if let Some(only) = self.constant(a).or_else(|| self.constant(b)) {
                        return Some(vec![only]);
                    }
                }
                _ => {
                    for comparison in Comparison::of(term, truth) {
                        match (
                            self.constant(comparison.low),
                            self.constant(comparison.high),
                        ) {
                            (Some(low), None) if is_variable(comparison.high) => {
                                bounds.above(comparison, low)
                            }
                            (None, Some(high)) if is_variable(comparison.low) => {
                                bounds.below(comparison, high)
                            }
                            _ => {}
                        }
                    }
                }
            }
        }
        bounds
            .values(MAX_VALUES)
            .filter(|values| !values.is_empty())
    }

    /// The value of a literal or of a free constant.
    fn constant(&self, id: TermId) -> Option<Value> {
        let value = match &self.program[id].head {
            Head::Literal(value) => Value::clone(value),
            Head::Symbol(symbol) if self.program[id].operands.is_empty() => {
                let table = self.interpretation().symbols.get(symbol)?;
                table
                    .entries
                    .first()
                    .map(|(_, value)| value)
                    .or(table.otherwise.as_ref())?
                    .clone()
            }
            _ => return None,
        };
        self.evaluator.in_alphabet(&value).then_some(value)
    }
}
