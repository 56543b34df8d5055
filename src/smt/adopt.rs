use super::{Program, Smt};
use crate::base::{Context, Reference};

pub fn adopt(_: Program, _: &Context, _: &mut dyn Reference<Smt>) -> Result<Program, String> { todo!() }
