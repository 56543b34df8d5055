//! Applies a function to the elements of a collection that has no order.

use super::Evaluation;
use crate::smt::Value;
use crate::smt::eval::all;

/// A fold over more elements is undetermined, since every order of them is tried.
pub const MAX_FOLDED: usize = 4;

/// Folds the function over the elements. A solver may take them in any order, so the result is undetermined unless all
/// orders agree. The function takes an element and then the value so far.
pub fn in_any_order(
    elements: &[&Value],
    start: &Value,
    function: &mut dyn Evaluation,
) -> Option<Value> {
    if elements.len() > MAX_FOLDED {
        return None;
    }
    let mut result = None;
    for first in 0..elements.len() {
        let mut rest = elements.to_vec();
        let next = function.call(&[rest.remove(first), start])?;
        let value = in_any_order(&rest, &next, function)?;
        if *result.get_or_insert_with(|| value.clone()) != value {
            return None;
        }
    }
    result.or_else(|| Some(start.clone()))
}

/// Whether the predicate holds for all the elements if `universal`, and otherwise for some.
pub fn quantify<'v>(
    universal: bool,
    elements: impl Iterator<Item = &'v Value>,
    predicate: &mut dyn Evaluation,
) -> Option<Value> {
    let agrees = |element| Some(predicate.call(&[element])?.as_bool()? == universal);
    Some(Value::Bool(all(elements.map(agrees))? == universal))
}
