//! Makes programs from nothing.

use super::Sat;
use crate::base::Generator;

pub const GENERATORS: &[Generator<Sat>] = &[];
