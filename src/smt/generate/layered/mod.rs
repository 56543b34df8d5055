//! The layered generator of Brummayer and Biere, "Fuzzing and Delta-Debugging SMT Solvers" (2009), section 2.
//!
//! The paper's is for bit-vectors and their arrays; this one works with the theories of any swarm configuration. The
//! paper picks the predicates' operands at random. Here the nodes without a parent go first, or most of the main
//! layer would be left out of the formula.

#[cfg(test)]
mod tests;

use super::common::{finish_with_setup, start_any};
use super::operation::can_take;
use super::terms::is_connective;
use super::{Builder, Script, SwarmConfig};
use crate::base::{Choices, Context};
use crate::smt::{Call, Op, Program, Sort, TermId, Ty, Value};

/// How the formula may divide.
#[derive(Clone, Copy, PartialEq)]
pub enum Division {
    /// The paper's no-div.
    Absent,
    /// The paper's guard-div: top-level constraints rule out a zero divisor.
    Guarded,
    /// Division by zero may happen.
    Free,
}

/// The paper's generator: one formula over bit-vectors, perhaps with arrays, and one check.
pub fn bit_vectors(
    choices: &mut Choices,
    context: &Context,
    division: Division,
) -> Option<Program> {
    let mut swarm = SwarmConfig::for_one_of(choices, context, &["QF_BV", "QF_ABV"])?;
    swarm.max_width = choices.within(2..=if division == Division::Absent { 16 } else { 10 }) as u32;
    swarm.limits_circuits = false;
    swarm
        .ops
        .retain(|&op| division != Division::Absent || !divides(op));
    let layers = Layers::draw(choices);
    let mut builder = Builder::new(choices, context, swarm, Program::default());
    let predicates = layers.predicates(&mut builder);
    let mut formulas = boolean_layer(&mut builder, predicates, 1)?;
    if division == Division::Guarded {
        formulas.extend(guards(&mut builder, &formulas)?);
    }
    let calls = formulas
        .into_iter()
        .map(Call::assert)
        .chain([Call::check()])
        .collect();
    builder.finish(calls)
}

/// The same layers over any theories, with the Boolean layer's roots spread over a script.
pub fn any_theory(choices: &mut Choices, context: &Context) -> Option<Program> {
    let layers = Layers::draw(choices);
    let mut builder = start_any(choices, context);
    let predicates = layers.predicates(&mut builder);
    let mut script = Script::new(&mut builder);
    if !script.one_shot && builder.choices.chance(0.2) {
        for guard in guards(&mut builder, &predicates)? {
            script.assert(&mut builder, guard);
        }
    }
    let rounds = builder
        .choices
        .within(1..=if script.one_shot { 2 } else { 8 });
    let batch = builder.choices.within(1..=5);
    let mut roots = Vec::new();
    script.run(&mut builder, rounds, batch, &mut |builder| {
        if roots.is_empty() {
            roots = boolean_layer(builder, predicates.clone(), predicates.len() / 2)?;
        }
        roots.pop()
    });
    finish_with_setup(builder, script.calls)
}

/// The sizes of one formula's layers.
#[derive(Clone, Copy)]
struct Layers {
    /// The most variables, and constants, of each sort in the input layer.
    inputs: usize,
    /// The number of operators in the main layer, reads and writes among them.
    main: usize,
    /// Whether arrays are compared.
    extensional: bool,
}

impl Layers {
    fn draw(choices: &mut Choices) -> Layers {
        let max = if choices.chance(0.03) { 200 } else { 30 };
        Layers {
            inputs: choices.within(1..=4),
            main: choices.log_within(4..=max),
            extensional: choices.coin(),
        }
    }

    /// Builds the input, main and predicate layers, and gives the predicates.
    fn predicates(self, builder: &mut Builder) -> Vec<TermId> {
        builder.coercion_rate = 1.0;
        self.input_layer(builder);
        let first = builder.program.terms.len();
        for _ in 0..self.main {
            self.main_node(builder);
        }
        let mut has_parent = vec![false; builder.program.terms.len()];
        for operand in builder.program.terms.iter().flat_map(|term| &term.operands) {
            has_parent[operand.0 as usize] = true;
        }
        let roots = builder
            .program
            .term_ids()
            .skip(first)
            .filter(|id| !has_parent[id.0 as usize]);
        let mut subjects: Vec<TermId> = roots
            .filter(|&root| builder.program[root].closed())
            .collect();
        subjects.extend((0..2 + self.main / 8).filter_map(|_| builder.pooled_where(|_| true)));
        subjects
            .into_iter()
            .filter_map(|subject| self.predicate(builder, subject))
            .collect()
    }

    /// Declares the variables and makes the constants.
    fn input_layer(self, builder: &mut Builder) {
        builder.inputs(self.inputs);
        if builder.swarm.logic.bit_vectors {
            for _ in 0..self.inputs {
                let sort = Sort::BitVec(builder.width());
                builder.fresh_variable(&sort);
            }
        }
        for sort in builder.sorts.clone() {
            for _ in 0..builder.choices.within(1..=self.inputs) {
                builder.constant(&sort);
            }
        }
    }

    /// Whether `op` may take an operand of this sort in a layer below the Boolean one.
    fn applies(self, op: Op, sort: &Sort) -> bool {
        let compares_arrays = matches!((op, sort), (Op::Eq | Op::Distinct, Sort::Array(_)));
        can_take(op, sort) && *sort != Sort::Bool && (self.extensional || !compares_arrays)
    }

    /// Adds one node of the main layer: a random operator on earlier nodes.
    fn main_node(self, builder: &mut Builder) -> Option<TermId> {
        let ops: Vec<Op> = builder
            .swarm
            .ops
            .iter()
            .copied()
            .filter(|&op| !is_connective(op))
            .collect();
        let logic = builder.swarm.logic;
        if (logic.functions || logic.datatypes) && builder.choices.chance(0.25) {
            let sort = builder.data_sort();
            return builder.compound(&sort, &[], 0);
        }
        // Reads and writes are only two of some fifty operators, but the paper gives them a layer of their own.
        let in_array_layer = logic.arrays && builder.choices.chance(0.25);
        let op = if in_array_layer {
            builder.choices.one_of([Op::Select, Op::Store])
        } else {
            *builder.choices.pick(&ops)?
        };
        let on_array = in_array_layer || matches!(op, Op::Select | Op::Store);
        let lead = builder.pooled_where(|sort| {
            self.applies(op, sort) && (!on_array || matches!(sort, Sort::Array(_)))
        })?;
        let sort = builder.sort_of(lead);
        let result = builder.result_for(op, &sort)?;
        let node = builder.operation(op, &result, &[lead], 0)?;
        if result == Sort::Bool {
            wrap(builder, node)
        } else {
            Some(node)
        }
    }

    /// A node of the predicate layer, with `subject` as an operand.
    fn predicate(self, builder: &mut Builder, subject: TermId) -> Option<TermId> {
        let sort = builder.sort_of(subject);
        match &sort {
            Sort::Bool => return Some(subject),
            Sort::Array(pair) if !self.extensional => {
                let read = builder.operation(Op::Select, &pair.1, &[subject], 0)?;
                return self.predicate(builder, read);
            }
            _ => {}
        }
        let suits = |op: &Op| op.info().result == Ty::Bool && self.applies(*op, &sort);
        let ops: Vec<Op> = builder.swarm.ops.iter().copied().filter(suits).collect();
        let op = *builder.choices.pick(&ops)?;
        builder.operation(op, &Sort::Bool, &[subject], 0)
    }
}

/// Makes a predicate an operand for the main layer: `(ite p #b1 #b0)`, or two leaves of another sort.
fn wrap(builder: &mut Builder, predicate: TermId) -> Option<TermId> {
    let [yes, no] = if builder.swarm.logic.bit_vectors {
        [1u8, 0].map(|bit| builder.literal(Value::BitVec(1, bit.into())))
    } else {
        let sort = builder.data_sort();
        [
            builder.constant(&sort).or_else(|| builder.leaf(&sort)),
            builder.leaf(&sort),
        ]
    };
    builder.apply(Op::Ite, &[predicate, yes?, no?])
}

/// The Boolean layer: joins roots at random until `count` are left.
fn boolean_layer(
    builder: &mut Builder,
    mut roots: Vec<TermId>,
    count: usize,
) -> Option<Vec<TermId>> {
    while roots.len() > count.max(1) {
        let arity = builder
            .choices
            .one_of([2, 2, 2, 3])
            .min(roots.len() + 1 - count.max(1));
        let parts = Vec::from_iter(
            (0..arity).map(|_| roots.swap_remove(builder.choices.below(roots.len()))),
        );
        roots.push(builder.connect(&parts)?);
    }
    Some(roots)
}

fn divides(op: Op) -> bool {
    use Op::*;
    matches!(
        op,
        BvUdiv | BvUrem | BvSdiv | BvSrem | BvSmod | Div | IntDiv | Mod | Rem
    )
}

/// Formulas that rule out a zero divisor anywhere in `roots`.
fn guards(builder: &mut Builder, roots: &[TermId]) -> Option<Vec<TermId>> {
    let terms = builder
        .program
        .needed(roots.iter().copied())
        .into_iter()
        .map(|id| &builder.program[id]);
    let divisions = terms.filter(|term| term.closed() && term.op().is_some_and(divides));
    let divisors: Vec<TermId> = divisions
        .flat_map(|term| term.operands[1..].to_vec())
        .collect();
    let guard = |divisor: TermId| {
        let zero = match builder.sort_of(divisor) {
            Sort::BitVec(width) => builder.literal(Value::BitVec(width, 0u8.into()))?,
            sort => builder.number(&sort, 0)?,
        };
        let is_zero = builder.apply(Op::Eq, &[divisor, zero])?;
        builder.negate(is_zero)
    };
    divisors.into_iter().map(guard).collect()
}
