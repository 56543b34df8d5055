use super::{Program, Sort, TermId, Value};

pub fn program(_: &Program) -> String { todo!() }

/// One closed term, with the names that `program` prints.
pub fn term(_: &Program, _: TermId) -> String { todo!() }

pub fn value(_: &Program, _: &Sort, _: &Value) -> String { todo!() }

/// An interpretation, for people.
pub fn interpretation(_: &Program, _: &super::Interpretation) -> String { todo!() }

/// Text for a solver's own parser. Names come from ids alone: sort `S3`, constructor `S3c1`, selector `S3c1f0`,
/// symbol `s7`. Shared terms are bound with `let`.
pub struct ById<'a>(pub &'a Program);

impl ById<'_> {
    /// Every sort, free symbol and definition.
    pub fn declarations(&self) -> String { todo!() }

    pub fn term(&self, _: TermId) -> String { todo!() }
}
