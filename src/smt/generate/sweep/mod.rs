//! Generators that put many tiny questions with known answers to a solver, about one operator or a few.
//!
//! Each builds small terms (`terms`) over small and awkward sorts (`sorts`) and boundary values (`operands`). It ties
//! their variables to values (`pins`), has the evaluator work out the result, and asks both ways (`questions`): the
//! right result must be satisfiable, and any other not.

mod containers;
mod operands;
mod pins;
mod questions;
mod regex_strings;
mod restate;
mod sorts;
mod terms;
#[cfg(test)]
mod tests;

pub use containers::containers;

use super::circuits::circuit_size;
use super::common::finish_with_setup;
use super::swarm::allowed_logic;
use super::{Builder, SwarmConfig};
use crate::base::{Choices, Context};
use crate::smt::{Call, CallKind, Feature, Op, Program, Sort, TermId, Theory, Value};
use questions::Mode;
use std::collections::BTreeMap;
use terms::TermSpec;

/// The chance that a test's terms go through the solver's parser, which has operators and forms that its API lacks.
const PARSER_RATE: f64 = 0.35;

/// A test under construction.
struct Sweep<'a, 'c> {
    builder: Builder<'a, 'c>,
    mode: Mode,
    calls: Vec<Call>,
    /// The variables of the terms under test. Few serve a whole test, since each is read back from every model.
    variables: Vec<TermId>,
    helpers: pins::Helpers,
    /// How many of `LARGE_COUNTS` this test uses. A solver may refuse the last ones, and with them the whole test.
    large_counts: usize,
    /// A cache of `boundary::values`.
    boundary_values: BTreeMap<Sort, Vec<Value>>,
}

/// A term that a sweep asks about. The methods call it their subject.
struct TermUnderTest {
    term: TermId,
    /// The term's variables, to which each question gives values.
    variables: Vec<TermId>,
    /// Formulas that hold any other constants in it to their values in the witness.
    facts: Vec<TermId>,
}

/// A candidate in the choice of operators. The campaign counts the time that it spends on each slot, and the slot with
/// the least is drawn next. So an operator with more slots gets more tests.
#[derive(Clone, Copy, PartialEq, Hash)]
struct OperatorSlot<'p> {
    /// The kind of test that the operator is drawn for. Each kind has counts of its own.
    purpose: &'p str,
    op: Op,
    /// Which of the operator's slots this is, from 0.
    number: usize,
}

/// Single operators, with each operand in turn a literal or a variable.
pub fn sweep(choices: &mut Choices, context: &Context) -> Option<Program> {
    let mut sweep = Sweep::new(choices, context);
    let ops = sweep.least_used_operators("sweep", sweep.mode.subjects());
    let literals = ops
        .iter()
        .cycle()
        .take(60)
        .filter_map(|&op| sweep.subject(op, TermSpec::single(0.0).unsolved()));
    let literals = Vec::from_iter(literals);
    sweep.ask_about_literals(&literals);
    for &op in ops.iter().cycle().take(40) {
        if let Some(subject) = sweep.subject(op, TermSpec::single(0.5).unsolved()) {
            sweep.simplify(&subject);
        }
    }
    for op in ops {
        let shape = TermSpec::single(sweep.builder.choices.one_of([0.5, 0.8, 1.0, 1.0]));
        let subject = (0..4).find_map(|_| {
            sweep
                .subject(op, shape)
                .filter(|own| !own.variables.is_empty())
        });
        if let Some(subject) = subject {
            sweep.ask_about(subject);
        }
    }
    sweep.finish()
}

/// Terms of two to five operators: the shapes that rewrite rules match.
pub fn small_terms(choices: &mut Choices, context: &Context) -> Option<Program> {
    let mut sweep = Sweep::new(choices, context);
    // Simplifying costs far less than solving, but shows only the rewriter's bugs.
    if sweep.builder.supports(CallKind::Simplify) && sweep.builder.choices.chance(0.6) {
        for op in sweep
            .least_used_operators("simplified", 6)
            .into_iter()
            .cycle()
            .take(150)
        {
            let shape = TermSpec::nested(sweep.builder.choices).unsolved();
            if let Some(subject) = sweep.subject(op, shape) {
                sweep.simplify(&subject);
            }
        }
    } else {
        for op in sweep.least_used_operators("small-terms", sweep.mode.subjects()) {
            let shape = TermSpec::nested(sweep.builder.choices);
            if let Some(subject) = sweep.subject(op, shape) {
                sweep.ask_about(subject);
            }
        }
    }
    sweep.finish()
}

/// Single operators, each wrapped in definitions, datatypes, arrays, lambdas or quantifiers.
pub fn restate(choices: &mut Choices, context: &Context) -> Option<Program> {
    let mut sweep = Sweep::new(choices, context);
    for op in sweep.least_used_operators("restate", sweep.mode.subjects()) {
        let shape = TermSpec {
            largest_circuit: 2,
            ..TermSpec::single(0.7)
        };
        let subject = sweep
            .subject(op, shape)
            .and_then(|subject| sweep.restated(subject));
        if let Some(subject) = subject {
            sweep.ask_about(subject);
        }
    }
    sweep.finish()
}

impl<'a, 'c> Sweep<'a, 'c> {
    fn new(choices: &'a mut Choices<'c>, context: &Context<'a>) -> Self {
        let mut swarm = SwarmConfig::for_logic(choices, context, allowed_logic(context));
        swarm.extreme_rate = 0.15;
        let mut builder = Builder::new(choices, context, swarm, Program::default());
        let mode = Mode::draw(&mut builder);

        let large_counts = builder
            .choices
            .one_of([1, 4, 4, 5, terms::LARGE_COUNTS.len()]);
        Sweep {
            builder,
            large_counts,
            mode,
            calls: Vec::new(),
            variables: Vec::new(),
            helpers: pins::Helpers::default(),
            boundary_values: BTreeMap::new(),
        }
    }

    /// The `count` operators on which the campaign has spent the least time for this purpose. They are of one theory,
    /// so that one work limit and one of the solver's strategies suit them all.
    fn least_used_operators(&mut self, purpose: &str, count: usize) -> Vec<Op> {
        let slots_of = |&op: &Op| {
            (0..slot_count(op)).map(move |number| OperatorSlot {
                purpose,
                op,
                number,
            })
        };
        let mut slots = Vec::from_iter(self.builder.swarm.ops.iter().flat_map(slots_of));
        self.builder.choices.shuffle(&mut slots);
        let draw = |_| {
            let drawn = self
                .builder
                .context
                .least_used(slots.iter().copied(), |slot| Some(slot.op.info().name))?;
            slots.retain(|slot| *slot != drawn && slot.op.info().theory == drawn.op.info().theory);
            Some(drawn.op)
        };
        (0..count).map_while(draw).collect()
    }

    fn finish(self) -> Option<Program> {
        let has_parser = self.builder.context.profile.supports(Feature::Parser);
        let through_text = has_parser && self.builder.choices.chance(PARSER_RATE);
        let mut program = finish_with_setup(self.builder, self.calls)?;
        program.setup.through_text = through_text;
        Some(program)
    }
}

/// How many slots an operator has. One that rounds, divides or works on strings has far more cases than one that works
/// bit by bit.
fn slot_count(op: Op) -> usize {
    match (op.info().theory, circuit_size(op, &Sort::BitVec(8)) > 0) {
        (Theory::Floats, true) => 6,
        (Theory::Strings | Theory::Sequences, _) | (_, true) => 2,
        _ => 1,
    }
}
