//! Whole-program edits that mutators, the judge and the reducer share.

use super::{Program, Sort, TermId, Value};

/// Drops the terms, symbols and sorts that no call needs, merges equal terms, and renumbers all, the witness too.
pub fn compact(_: &Program) -> Program { todo!() }

/// Puts each pair's second term in place of its first, in all calls and non-recursive definitions. The second may
/// contain the first. `None` if that is ill sorted or leaves a variable unbound. The result is compact.
pub fn replace(_: &Program, _: &[(TermId, TermId)]) -> Option<Program> { todo!() }

/// Copies closed terms of `from` into `into`, with the sorts, symbols and witness values that they need.
pub fn import(_into: &mut Program, _from: &Program, _: &[TermId]) -> Option<Vec<TermId>> { todo!() }

/// A term with this value; `None` if a member of an uninterpreted sort is in it.
pub fn value_term(_: &mut Program, _: &Sort, _: &Value) -> Option<TermId> { todo!() }

pub fn plain(_: &Program) -> Program { todo!() }
