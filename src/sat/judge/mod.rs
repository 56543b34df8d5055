//! Proves each answer.

use super::{Event, Program, Sat};
use crate::base::{Reference, Verdict};

pub fn judge(_program: &Program, _events: &[Event], _reference: &mut dyn Reference<Sat>) -> Verdict {
    todo!()
}
