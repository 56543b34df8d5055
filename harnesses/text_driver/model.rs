//! Writes the `get-value` that asks a front end for the model of a check.

use super::Script;
use crate::harnesses::readback::Readback;
use crate::smt::print::OwnNames;
use crate::smt::{Head, Scopes, Term, TermId};

/// Applications are left out of a request that would be longer. Nested ones repeat their operands, which takes
/// quadratic space.
const MAX_REQUEST_BYTES: usize = 1 << 20;

pub struct ModelRequests<'a> {
    script: &'a Script<'a>,
    pub readback: Readback<'a>,
    names: OwnNames<'a>,
    /// What is in force before the call `next_call`.
    scopes: Scopes,
    next_call: usize,
}

pub struct ModelRequest {
    pub terms: Vec<TermId>,
    /// `None` if there is no term to ask about.
    pub command: Option<String>,
}

impl<'a> ModelRequests<'a> {
    pub fn new(script: &'a Script<'a>) -> ModelRequests<'a> {
        ModelRequests {
            script,
            readback: Readback::for_scoped_names(&script.program),
            names: OwnNames::new(&script.program),
            scopes: Scopes::default(),
            next_call: 0,
        }
    }

    /// The request that follows the check with this index among the commands. Checks must come in order.
    pub fn request(&mut self, index: usize, with_functions: bool) -> ModelRequest {
        let program = &*self.script.program;
        let commands = &self.script.source.commands;
        let check = commands[index].call as usize;
        for call in self.next_call..check {
            self.scopes.step(call, &program.calls[call]);
        }
        self.next_call = check;
        // The text's own requests for values are judged against this model, so it must hold their constants too.
        let next_change = commands[index + 1..]
            .iter()
            .find(|own| !own.kind.keeps_result());
        let end = next_change.map_or(program.calls.len(), |command| command.call as usize);
        let asked = program.calls[check..end]
            .iter()
            .flat_map(|call| call.terms());
        let formulas = Vec::from_iter(self.scopes.assertions(&program.calls).chain(asked));
        let mut terms = self.readback.wanted(&formulas);
        terms.retain(|&id| with_functions || is_constant(&program[id]));
        let mut command = String::from("(get-value (");
        for &id in &terms {
            command.extend([&self.names.term(id), " "]);
            if with_functions && command.len() > MAX_REQUEST_BYTES {
                return self.request(index, false);
            }
        }
        ModelRequest {
            command: (!terms.is_empty()).then(|| command + "))"),
            terms,
        }
    }
}

fn is_constant(term: &Term) -> bool {
    term.operands.is_empty() && matches!(term.head, Head::Symbol(_))
}
