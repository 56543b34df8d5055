//! Squall fuzzes SAT, QBF and SMT solvers. Its interface is the `squall` command; this library is that command.

#![deny(unsafe_code)]

mod base;
#[allow(unsafe_code)]
#[path = "../harnesses/mod.rs"]
mod harnesses;
mod sat;
mod smt;
