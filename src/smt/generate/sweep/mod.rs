//! Generators that put many tiny questions with known answers to a solver, about one operator or a few.
//!
//! Each builds small terms (`terms`) over small and awkward sorts (`sorts`) and boundary values (`operands`). It ties
//! their variables to values (`pins`), has the evaluator work out the result, and asks both ways (`questions`): the
//! right result must be satisfiable, and any other not.

mod containers;
mod operands;
mod pins;
mod questions;
mod restate;
mod sorts;
mod terms;
#[cfg(test)]
mod tests;
mod words;

pub use containers::containers;

use super::operation::circuit;
use super::outline::driven;
use super::palette::allowed;
use super::{Builder, Palette};
use crate::base::{Choices, Context};
use crate::smt::{Call, CallKind, Feature, Op, Program, Sort, TermId, Theory, Value};
use questions::Mode;
use std::collections::BTreeMap;
use terms::Shape;

/// How often the terms go through the solver's parser, which has operators and forms that its API lacks.
const THROUGH_TEXT: f64 = 0.35;

/// A test under construction.
struct Sweep<'a, 'c> {
    builder: Builder<'a, 'c>,
    mode: Mode,
    calls: Vec<Call>,
    /// The variables of the terms under test. Few serve a whole test, since each is read back from every model.
    variables: Vec<TermId>,
    helpers: pins::Helpers,
    /// How many of `LARGE_COUNTS` are in use. A solver may refuse the last ones, and with them the whole test.
    large_counts: usize,
    boundary_values: BTreeMap<Sort, Vec<Value>>,
}

/// A term to ask about.
struct Subject {
    term: TermId,
    /// Its variables, which each question gives values.
    variables: Vec<TermId>,
    /// Formulas that hold any other constants in it to their values in the witness.
    facts: Vec<TermId>,
}

/// Single operators, with each operand in turn a literal or a variable.
pub fn sweep(choices: &mut Choices, context: &Context) -> Option<Program> {
    let mut sweep = Sweep::new(choices, context);
    let ops = sweep.least_used_operators("sweep", sweep.mode.subjects());
    let literals = ops
        .iter()
        .cycle()
        .take(60)
        .filter_map(|&op| sweep.subject(op, Shape::single(0.0).unsolved()));
    let literals = Vec::from_iter(literals);
    sweep.ask_about_literals(&literals);
    for &op in ops.iter().cycle().take(40) {
        sweep
            .subject(op, Shape::single(0.5).unsolved())
            .into_iter()
            .for_each(|subject| sweep.simplify(&subject));
    }
    for op in ops {
        let shape = Shape::single(sweep.builder.choices.one_of([0.5, 0.8, 1.0, 1.0]));
        let subject = (0..4).find_map(|_| {
            sweep
                .subject(op, shape)
                .filter(|own| !own.variables.is_empty())
        });
        subject
            .into_iter()
            .for_each(|subject| sweep.ask_about(subject));
    }
    sweep.finish()
}

/// Terms of two to five operators: the shapes that rewrite rules match.
pub fn small_terms(choices: &mut Choices, context: &Context) -> Option<Program> {
    let mut sweep = Sweep::new(choices, context);
    // Simplifying costs far less than solving, but shows only the rewriter's bugs.
    if sweep.builder.takes(CallKind::Simplify) && sweep.builder.choices.chance(0.6) {
        for op in sweep
            .least_used_operators("simplified", 6)
            .into_iter()
            .cycle()
            .take(150)
        {
            let shape = Shape::nested(sweep.builder.choices).unsolved();
            sweep
                .subject(op, shape)
                .into_iter()
                .for_each(|subject| sweep.simplify(&subject));
        }
    } else {
        for op in sweep.least_used_operators("small-terms", sweep.mode.subjects()) {
            let shape = Shape::nested(sweep.builder.choices);
            sweep
                .subject(op, shape)
                .into_iter()
                .for_each(|subject| sweep.ask_about(subject));
        }
    }
    sweep.finish()
}

/// A small term, said again through definitions, datatypes, arrays, lambdas and quantifiers.
pub fn restate(choices: &mut Choices, context: &Context) -> Option<Program> {
    let mut sweep = Sweep::new(choices, context);
    for op in sweep.least_used_operators("restate", sweep.mode.subjects()) {
        let shape = Shape {
            largest_circuit: 2,
            ..Shape::single(0.7)
        };
        let subject = sweep
            .subject(op, shape)
            .and_then(|subject| sweep.restated(subject));
        subject
            .into_iter()
            .for_each(|subject| sweep.ask_about(subject));
    }
    sweep.finish()
}

impl<'a, 'c> Sweep<'a, 'c> {
    fn new(choices: &'a mut Choices<'c>, context: &Context<'a>) -> Self {
        let mut palette = Palette::whole(choices, context, allowed(context));
        palette.wildness = 0.15;
        let mut builder = Builder::new(choices, context, palette, Program::default());
        let mode = Mode::draw(&mut builder);
        let (calls, variables, helpers, boundary_values) = Default::default();
        let large_counts = builder
            .choices
            .one_of([1, 4, 4, 5, terms::LARGE_COUNTS.len()]);
        Sweep {
            builder,
            large_counts,
            mode,
            calls,
            variables,
            helpers,
            boundary_values,
        }
    }

    /// The operators that have had the least for this purpose. Several to a test make a round of all operators short.
    /// They are of one theory, so that one work limit and one of the solver's strategies suit them all.
    fn least_used_operators(&mut self, purpose: &str, count: usize) -> Vec<Op> {
        let turns = |&op: &Op| (0..turns(op)).map(move |turn| (purpose, op, turn));
        let mut turns = Vec::from_iter(self.builder.palette.ops.iter().flat_map(turns));
        self.builder.choices.shuffle(&mut turns);
        let draw = |_| {
            let drawn = self.builder.context.least_used(turns.iter().copied())?;
            turns.retain(|turn| *turn != drawn && turn.1.info().theory == drawn.1.info().theory);
            Some(drawn.1)
        };
        (0..count).map_while(draw).collect()
    }

    fn finish(self) -> Option<Program> {
        let has_parser = self.builder.context.profile.supports(Feature::Parser);
        let through_text = has_parser && self.builder.choices.chance(THROUGH_TEXT);
        let mut program = driven(self.builder, self.calls)?;
        program.setup.through_text = through_text;
        Some(program)
    }
}

/// How many turns an operator gets in each round. One that rounds or divides has far more cases than one that works bit
/// by bit, and so has one on words.
fn turns(op: Op) -> usize {
    match (op.info().theory, circuit(op, &Sort::BitVec(8)) > 0) {
        (Theory::Floats, true) => 6,
        (Theory::Strings | Theory::Sequences, _) | (_, true) => 2,
        _ => 1,
    }
}
