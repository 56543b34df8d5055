use super::{Event, Program, Smt};
use crate::base::{Profile, Reference, Verdict};

pub fn judge(_: &Program, _: &[Event], _: &Profile, _: &mut dyn Reference<Smt>) -> Verdict { todo!() }
