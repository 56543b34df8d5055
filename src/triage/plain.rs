//! Finds out whether users can meet a failure: whether the text of its input shows it, with default options.

use super::key::is_wrong_result;
use crate::base::{Failure, Family, Kind, Limits, TestKind};
use crate::harnesses::TextRoute;
use crate::runner::{End, Mode, Solver};
use crate::trial::{Lineup, Trial};
use anyhow::Result;

/// Runs programs as the target's own binary would run their text.
pub struct TextTest<F: Family> {
    /// Without one, the target's harness is as near to its binary as we can get.
    front_end: Option<Trial<F>>,
    possible: bool,
}

impl<F: Family> TextTest<F> {
    pub fn new(lineup: &Lineup<F>, limits: Limits, mode: Mode) -> TextTest<F> {
        match lineup.target.harness.text_route() {
            TextRoute::Same => TextTest { front_end: None, possible: true },
            TextRoute::Never => TextTest { front_end: None, possible: false },
            TextRoute::FrontEnd(harness) => {
                let target = Solver { harness, tripwires: None, ..lineup.target.clone() };
                TextTest {
                    front_end: Some(Trial::new(Lineup { target, ..lineup.clone() }, limits, mode)),
                    possible: true,
                }
            }
        }
    }

    /// Whether a program that fails in this way on the target is plain, and its text fails in that way too.
    pub fn shows(&mut self, program: &F::Program, failure: &Failure) -> Result<bool> {
        if !self.possible || F::kind(program) != TestKind::Plain {
            return Ok(false);
        }
        let Some(front_end) = &mut self.front_end else { return Ok(true) };
        let outcome = front_end.run(program)?;
        Ok(match outcome.verdict.failure {
            Some(seen) => seen.kind == failure.kind,
            None => failure.kind == Kind::Hang && outcome.end == End::OutOfTime,
        })
    }
}

/// A program that fails, and how.
pub struct Restated<F: Family> {
    pub program: F::Program,
    pub failure: Failure,
    pub plain: bool,
}

/// Tries a wrong result without options, tactics and calls of the API alone. Gives the first such form whose text shows
/// a result at least as grave, or else the first that shows one through the harness.
pub fn restate<F: Family>(
    (trial, text): (&mut Trial<F>, &mut TextTest<F>),
    program: &F::Program,
    events: &[F::Event],
    sought: &Failure,
) -> Result<Option<Restated<F>>> {
    let mut first = None;
    for form in F::plain_forms(program, events, sought) {
        // What runs must be what is saved.
        let Ok(program) = F::parse(F::print(&form).as_bytes()).map(|parsed| parsed.program) else { continue };
        if F::validate(&program, trial.profile()).is_err() {
            continue;
        }
        let is_as_grave =
            |failure: &Failure| is_wrong_result(failure.kind) && failure.kind <= sought.kind.max(Kind::WrongSat);
        let Some(failure) = trial.run(&program)?.verdict.failure.filter(is_as_grave) else { continue };
        let restated = Restated { plain: text.shows(&program, &failure)?, program, failure };
        if restated.plain {
            return Ok(Some(restated));
        }
        first.get_or_insert(restated);
    }
    Ok(first)
}
