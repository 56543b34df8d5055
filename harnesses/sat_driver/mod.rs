//! What the harnesses of SAT and QBF solvers share.

mod option_roles;

pub use option_roles::assign_option_roles;
