//! Squall fuzzes SAT, QBF and SMT solvers. Its interface is the `squall` command; this library is that command.

#![deny(unsafe_code)]

mod base;
mod campaign;
mod cli;
#[allow(unsafe_code)]
#[path = "../harnesses/mod.rs"]
mod harnesses;
mod perf;
#[allow(unsafe_code)]
mod process;
mod report;
#[allow(unsafe_code)]
mod runner;
mod sat;
mod smt;
#[cfg(test)]
mod testing;
mod triage;
mod trial;

pub use cli::main;
