use super::Smt;
use crate::base::Mutator;

pub const MUTATORS: &[Mutator<Smt>] = &[];
