use super::Program;
use crate::base::{InputError, Parsed};

pub fn program(_: &[u8]) -> Result<Parsed<Program>, InputError> { todo!() }
