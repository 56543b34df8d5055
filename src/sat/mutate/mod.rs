//! Makes programs from others.

use super::Sat;
use crate::base::Mutator;

pub const MUTATORS: &[Mutator<Sat>] = &[];
