use crate::base::Gate;
use crate::smt::Program;
pub fn bounds(_: &mut dyn Gate<Program>) {}
