//! Proves a SAT solver's wrong result with the solver's own help, and reads what its binary prints.

use super::{Call, Event, Lit, Program, Reply, Sat, State};
use crate::base::{Answer, Demonstrator, Failure, Kind, ReproducerText, WitnessCheck};
use rustc_hash::FxHashSet;

pub struct SatDemonstrator;

impl Demonstrator<Sat> for SatDemonstrator {
    /// The formula after the witness's literals, so that the solver has only to look at each clause.
    fn witness_checks(&self, program: &Program, failure: &Failure) -> Vec<WitnessCheck<Program>> {
        let has_witness = !program.witness.is_empty() && program.prefix.is_empty();
        let Some(call) = failure
            .call
            .filter(|_| failure.kind == Kind::WrongUnsat && has_witness)
        else {
            return Vec::new();
        };
        let mut check = program.as_single_check(call);
        check
            .calls
            .splice(..0, program.witness.chunks(1).map(Call::add));
        vec![WitnessCheck {
            program: check,
            assertions: Vec::new(),
        }]
    }

    fn agrees(&self, events: &[Event]) -> Option<bool> {
        let mut replies = events.iter().map(|event| &event.reply);
        replies
            .any(|reply| *reply == Reply::Answer(Answer::Sat))
            .then_some(true)
    }

    fn output_shows(&self, program: &Program, failure: &Failure, output: &str) -> Option<bool> {
        let is_sat = output.lines().find_map(|line| match line.trim() {
            "s SATISFIABLE" | "SAT" => Some(true),
            "s UNSATISFIABLE" | "UNSAT" => Some(false),
            _ => None,
        })?;
        match failure.kind {
            Kind::WrongSat => Some(is_sat),
            Kind::WrongUnsat => Some(!is_sat),
            Kind::InvalidModel if is_sat && program.prefix.is_empty() => {
                let values = output.lines().filter_map(|line| line.strip_prefix("v "));
                let model: FxHashSet<Lit> = values
                    .flat_map(str::split_whitespace)
                    .flat_map(str::parse)
                    .collect();
                let is_false = |clause: &&[Lit]| clause.iter().all(|lit| model.contains(&-lit));
                (!model.is_empty())
                    .then(|| State::after(&program.calls).clauses.iter().any(is_false))
            }
            _ => None,
        }
    }

    /// DIMACS can ask nothing, so the file only gains the notes. The binary gets the options as flags.
    fn compose(&self, parts: &ReproducerText) -> String {
        let notes = parts.notes.iter().map(|note| format!("c {note}\n"));
        String::from_iter(notes) + parts.own
    }
}
