//! What a family supplies so that a reproducer can prove a failure to someone who does not have Squall.

use super::{Failure, Family};

/// A program that fixes the symbols to a witness, and asks the solver whether the assertions are true.
pub struct WitnessCheck<P> {
    pub program: P,
    /// The assertions whose values it asks for, as text.
    pub assertions: Vec<String>,
}

/// The parts of the text that a finished finding keeps as its smallest input.
pub struct ReproducerText<'a> {
    /// Sentences for the reader, which become comments.
    pub notes: &'a [String],
    /// The program as Squall prints it.
    pub own: &'a str,
    /// The input for the solver's own binary.
    pub stock: &'a str,
    /// A sentence about a [`WitnessCheck`], and that check as input for the binary.
    pub proof: Option<(&'a str, &'a str)>,
}

pub trait Demonstrator<F: Family> {
    /// The program up to its failing call, with a request for the values that show the failure.
    fn with_value_requests(&self, program: &F::Program, _failure: &Failure) -> F::Program {
        program.clone()
    }

    /// For a wrong `unsat` with a witness: the ways to put that to the solver, the most telling first.
    fn witness_checks(
        &self,
        program: &F::Program,
        failure: &Failure,
    ) -> Vec<WitnessCheck<F::Program>>;

    /// Whether the solver found each assertion of a [`WitnessCheck`] true. `None` if it did not answer `sat`.
    fn agrees(&self, events: &[F::Event]) -> Option<bool>;

    /// Whether a binary's output for the program shows this wrong result. `None` if that cannot be told.
    fn output_shows(&self, program: &F::Program, failure: &Failure, output: &str) -> Option<bool>;

    /// One file that Squall reads as `parts.own`, and a binary as `parts.stock`.
    fn compose(&self, parts: &ReproducerText) -> String;

    /// A program that gives this text to the solver's front end as it is. It is only run, and never printed.
    fn script(&self, _text: &str) -> Option<F::Program> {
        None
    }

    /// What the front end printed for a program from `script`.
    fn script_output<'a>(&self, _events: &'a [F::Event]) -> Option<&'a str> {
        None
    }
}
