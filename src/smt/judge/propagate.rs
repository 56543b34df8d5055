//! Proves formulas unsatisfiable without a solver: their literals and equalities pin some values, and under just
//! those one of them is false.

use crate::base::Profile;
use crate::smt::eval::{Evaluator, MAX_ENTRIES};
use crate::smt::{Head, Interpretation, Op, Program, Role, Table, TermId, Unspecified, Value};
use rustc_hash::FxHashMap;

/// A pin can determine the other side of another equality; longer chains are left to the reference.
const PASSES: usize = 6;

struct Pins<'a> {
    program: &'a Program,
    pinned: Interpretation,
    evaluator: Evaluator,
    /// Whether this pass has pinned anything.
    grew: bool,
}

pub fn refute(program: &Program, formulas: &[TermId], profile: &Profile) -> bool {
    extend(program, formulas, profile, Interpretation::default()).is_none()
}

/// Adds to `pinned` the values that the formulas then force. `None` if one of them turns out false.
pub fn extend(
    program: &Program,
    formulas: &[TermId],
    profile: &Profile,
    mut pinned: Interpretation,
) -> Option<Interpretation> {
    for _ in 0..PASSES {
        let mut pins = Pins { program, pinned, evaluator: Evaluator::for_solver(profile), grew: false };
        if pins.conflict(formulas) {
            return None;
        }
        pinned = pins.pinned;
        if !pins.grew {
            break;
        }
    }
    Some(pinned)
}

impl Pins<'_> {
    fn value(&mut self, term: TermId) -> Option<Value> {
        self.evaluator.value(self.program, &self.pinned, term)
    }

    fn conflict(&mut self, formulas: &[TermId]) -> bool {
        let mut pending: Vec<(TermId, bool)> = formulas.iter().map(|&formula| (formula, true)).collect();
        let mut required = FxHashMap::default();
        while let Some((id, wanted)) = pending.pop() {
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
            let term = &self.program[id];
            let last = term.operands.len().saturating_sub(1);
            match term.op() {
                Some(Op::Not) => pending.push((term.operands[0], !wanted)),
                Some(op @ (Op::And | Op::Or | Op::Implies)) => {
                    let sign = |position| wanted != (op == Op::Implies && position < last);
                    let open = term.operands.iter().enumerate().filter(|(_, operand)| self.value(**operand).is_none());
                    let open: Vec<_> = open.map(|(position, &operand)| (operand, sign(position))).collect();
                    if wanted == (op == Op::And) || open.len() == 1 {
                        pending.extend(open);
                    }
                }
                Some(op @ (Op::Eq | Op::Distinct)) if wanted == (op == Op::Eq) && (wanted || last == 1) => {
                    let Some(value) = term.operands.iter().find_map(|&operand| self.value(operand)) else { continue };
                    for &operand in &term.operands {
                        match value {
                            Value::Bool(truth) => pending.push((operand, truth)),
                            _ => _ = self.pin(operand, value.clone()),
                        }
                    }
                }
                _ => _ = self.pin(id, Value::Bool(wanted)),
            }
        }
        false
    }

    /// Gives a value to an undetermined application of a free or unspecified function.
    fn pin(&mut self, id: TermId, value: Value) -> Option<()> {
        let program = self.program;
        let term = &program[id];
        self.value(id).is_none().then_some(())?;
        let operands: Vec<Value> = term.operands.iter().map(|&operand| self.value(operand)).collect::<Option<_>>()?;
        let mut sorts = term.operands.iter().map(|&operand| program[operand].sort.clone());
        let open = &mut self.pinned.unspecified;
        let table: &mut Table = match term.head {
            Head::Symbol(symbol) if program[symbol].role == Role::Free => {
                self.pinned.symbols.entry(symbol).or_default()
            }
            Head::Op(op, indices) => open.entry(Unspecified::Op(op, indices, sorts.collect())).or_default(),
            Head::Selector(index, field) => open.entry(Unspecified::Selector(sorts.next()?, index, field)).or_default(),
            _ => return None,
        };
        if table.entries.len() < MAX_ENTRIES && table.entries.iter().all(|(own, _)| *own != operands) {
            table.entries.push((operands, value));
            self.grew = true;
        }
        Some(())
    }
}
