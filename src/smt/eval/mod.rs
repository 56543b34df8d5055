//! The exact, three-valued evaluator, limited in fuel and value size.

use super::{Interpretation, Program, TermId, Value};

/// Remembers values, so use one evaluator for one interpretation. The program may grow between calls.
#[derive(Default)]
pub struct Evaluator {}

impl Evaluator {
    /// The value of a closed term; `None` if it is undetermined.
    pub fn value(&mut self, _: &Program, _: &Interpretation, _: TermId) -> Option<Value> { todo!() }

    pub fn truth(&mut self, _: &Program, _: &Interpretation, _: TermId) -> Option<bool> { todo!() }

    /// Like `value`, for a witness that is being built: where the standard leaves a function open and the witness has
    /// no choice yet, this makes one and writes it into the witness.
    pub fn complete(&mut self, _: &Program, _: &mut Interpretation, _: TermId) -> Option<Value> { todo!() }
}
