use super::Smt;
use crate::base::Generator;

pub const GENERATORS: &[Generator<Smt>] = &[];
