//! What a logic allows, and which logic a program's terms need.

use super::Program;
use crate::base::Profile;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Logic {
    pub quantifiers: bool,
    pub arrays: bool,
    /// Uninterpreted functions with arguments.
    pub functions: bool,
    /// Uninterpreted sorts.
    pub sorts: bool,
    pub bit_vectors: bool,
    pub floats: bool,
    pub datatypes: bool,
    pub strings: bool,
    pub ints: bool,
    pub reals: bool,
    /// Arithmetic beyond difference constraints.
    pub linear: bool,
    pub nonlinear: bool,
    /// What only `ALL` has: sequences, recursive definitions, constant arrays, operators outside the standard.
    pub extensions: bool,
}

impl Logic {
    pub fn named(_: &str) -> Option<Logic> { todo!() }

    /// What the program's calls need.
    pub fn of(_: &Program) -> Logic { todo!() }

    pub fn within(&self, _: &Logic) -> bool { todo!() }

    /// The smallest standard logic that holds it, else `ALL`.
    pub fn name(&self) -> String { todo!() }

    pub fn decidable(&self) -> bool { todo!() }
}

pub fn check(_: &str, _: &Profile) -> Result<(), String> { todo!() }
