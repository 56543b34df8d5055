//! Builds the small terms that the sweeps ask about.

use super::operands::Surroundings;
use super::{Subject, Sweep};
use crate::base::Choices;
use crate::smt::generate::operation::{Signature, circuit, gives};
use crate::smt::shrink::operator_words;
use crate::smt::{Feature, Head, Op, Sort, TermId, Ty, Value};

/// How many inner operators compete for a place by how often they have stood there.
const RIVALS: usize = 4;
/// Counts at which 16 and 32 bits overflow, alone or when two are multiplied.
pub const LARGE_COUNTS: [u32; 7] = [65_536, 256, 255, 65_535, (1 << 31) - 1, 1 << 31, u32::MAX];

/// What a term is to look like.
#[derive(Clone, Copy)]
pub struct Shape {
    /// How many operators it has below the outermost.
    pub inner: usize,
    /// How often a leaf is a variable.
    pub variable_rate: f64,
    /// How often an operand is one that the term already has.
    pub repeat_rate: f64,
    /// In the unit of `operation::circuit`.
    pub largest_circuit: u32,
}

impl Shape {
    pub fn single(variable_rate: f64) -> Shape {
        Shape {
            inner: 0,
            variable_rate,
            repeat_rate: 0.08,
            largest_circuit: 8,
        }
    }

    pub fn nested(choices: &mut Choices) -> Shape {
        let (inner, variable_rate) = (
            choices.one_of([1, 1, 1, 2, 2, 3, 4]),
            choices.one_of([0.3, 0.5, 0.5, 0.8]),
        );
        Shape {
            inner,
            variable_rate,
            repeat_rate: 0.35,
            largest_circuit: 6,
        }
    }

    /// For a term that is only rewritten, so that its size as a circuit does not matter.
    pub fn unsolved(self) -> Shape {
        Shape {
            largest_circuit: 256,
            ..self
        }
    }
}

/// A term that is being built.
struct Growing {
    shape: Shape,
    /// Its finished parts.
    parts: Vec<TermId>,
    variables: Vec<TermId>,
    around: Surroundings,
    /// The indices so far that decide no sort.
    counts: Vec<u32>,
}

impl Sweep<'_, '_> {
    /// A term with `op` outermost, or with a test on top of that if it is a regular expression.
    pub(super) fn subject(&mut self, op: Op, mut shape: Shape) -> Option<Subject> {
        // Wide multipliers and dividers are slow, but have bugs of their own.
        shape.largest_circuit *= if shape.largest_circuit > 2 && self.builder.choices.chance(0.04) {
            16
        } else {
            1
        };
        let (term, growing) = (0..12).find_map(|_| {
            self.draw_sorts();
            let sort = self.result_sort(op)?;
            let (parts, variables, around, counts) = Default::default();
            let mut growing = Growing {
                shape,
                parts,
                variables,
                around,
                counts,
            };
            let term = self.application(op, &sort, &mut growing)?;
            let term = if sort == Sort::RegLan {
                self.test_of_language(term, &mut growing)?
            } else {
                term
            };
            Some((term, growing))
        })?;
        let (usage, builder) = (self.builder.context.usage, &mut self.builder);
        if usage.is_some_and(|usage| {
            usage.avoids(builder.choices, || operator_words(&builder.program, [term]))
        }) {
            return None;
        }
        Some(Subject {
            term,
            variables: growing.variables,
            facts: Vec::new(),
        })
    }

    fn result_sort(&mut self, op: Op) -> Option<Sort> {
        if op.info().result != Ty::Element {
            return self.builder.sort_where(|sort| gives(op, sort));
        }
        let place = op.info().operands[0];
        let container = self
            .builder
            .sort_where(|sort| crate::smt::signature::admits(place, sort))?;
        container.parts().pop().cloned()
    }

    fn test_of_language(&mut self, language: TermId, growing: &mut Growing) -> Option<TermId> {
        if self.builder.has(Feature::AnyRegexTerm) && self.builder.choices.chance(0.12) {
            let other = self.leaf(&Sort::RegLan, growing)?;
            return self.builder.apply(Op::Eq, &[language, other]);
        }
        let is_variable = growing.shape.variable_rate > 0.0 && self.builder.choices.chance(0.7);
        growing.shape.variable_rate = f64::from(is_variable);
        let word = match is_variable || self.builder.choices.chance(0.3) {
            true => self.leaf(&Sort::String, growing)?,
            false => {
                let word = Value::String(self.word_near(language));
                self.builder.literal(word)?
            }
        };
        self.builder.apply(Op::StrInRe, &[word, language])
    }

    fn application(&mut self, op: Op, sort: &Sort, growing: &mut Growing) -> Option<TermId> {
        let Signature {
            mut indices,
            operands: sorts,
            variable,
        } = self.builder.signature(op, sort, &[])?;
        (circuit(op, variable.as_ref().unwrap_or(sort)) <= growing.shape.largest_circuit)
            .then_some(())?;
        self.widen_indices(op, sort, &mut indices, growing);
        growing
            .around
            .sorts
            .extend(sorts.iter().chain([sort]).cloned());
        // The operators that are left go to places drawn at random, so that siblings are as likely as chains.
        let mut shares = vec![0; sorts.len()];
        for _ in 0..if sorts.is_empty() {
            0
        } else {
            std::mem::take(&mut growing.shape.inner)
        } {
            shares[self.builder.choices.below(sorts.len())] += 1;
        }
        let mut operands = Vec::new();
        for (position, (sort, share)) in sorts.iter().zip(shares).enumerate() {
            let required = self.builder.required_literal(op, position, sort);
            let operand =
                required.or_else(|| self.inner((op, position), sort, share, &operands, growing));
            operands.push(operand.or_else(|| self.leaf(sort, growing))?);
        }
        let term = self
            .builder
            .add(Head::Op(op, indices), &operands, Some(sort))?;
        growing.parts.push(term);
        (self.builder.program[term].sort == *sort).then_some(term)
    }

    /// A term of `operators` operators for one place of an outer operator.
    fn inner(
        &mut self,
        place: (Op, usize),
        sort: &Sort,
        operators: usize,
        siblings: &[TermId],
        growing: &mut Growing,
    ) -> Option<TermId> {
        let below = operators.checked_sub(1)?;
        let fitting = Vec::from_iter(
            self.builder
                .palette
                .ops
                .iter()
                .copied()
                .filter(|&op| gives(op, sort)),
        );
        // Many rules are about an operator under itself, or about two operands with the same operator.
        let sibling = siblings
            .iter()
            .rev()
            .find_map(|&sibling| self.builder.program[sibling].op());
        let alike = [sibling, sibling, Some(place.0)][self.builder.choices.below(3)]
            .filter(|op| fitting.contains(op));
        let mut alike = alike.filter(|_| self.builder.choices.chance(0.4));
        (0..3).find_map(|_| {
            let op = alike.take().or_else(|| {
                let rivals = (0..RIVALS)
                    .filter_map(|_| self.builder.choices.pick(&fitting))
                    .map(|&op| (place, op));
                Some(self.builder.context.least_used(rivals)?.1)
            })?;
            growing.shape.inner = below;
            let term = self.application(op, sort, growing);
            growing.shape.inner = 0;
            term
        })
    }

    fn leaf(&mut self, sort: &Sort, growing: &mut Growing) -> Option<TermId> {
        let earlier = Vec::from_iter(
            growing
                .parts
                .iter()
                .copied()
                .filter(|&part| self.builder.program[part].sort == *sort),
        );
        if let Some(&part) = self
            .builder
            .choices
            .pick(&earlier)
            .filter(|_| self.builder.choices.chance(growing.shape.repeat_rate))
        {
            return Some(part);
        }
        let leaf = if *sort == Sort::RegLan {
            self.small_language(growing)?
        } else if self.builder.choices.chance(growing.shape.variable_rate) {
            let variable = self.variable(sort, &growing.variables)?;
            growing.variables.push(variable);
            variable
        } else {
            let plainest = growing.shape.repeat_rate > 0.1 && self.builder.choices.coin();
            let value = if plainest {
                self.boundary_value(sort, true)
            } else {
                self.operand_value(sort, &growing.around)
            }?;
            let literal = self.builder.spell(sort, &value)?;
            growing.around.values.push(value);
            literal
        };
        growing.parts.push(leaf);
        Some(leaf)
    }

    /// A variable that is not among `taken`.
    pub(super) fn variable(&mut self, sort: &Sort, taken: &[TermId]) -> Option<TermId> {
        let free = |id: &TermId| self.builder.program[*id].sort == *sort && !taken.contains(id);
        self.variables.iter().copied().find(free).or_else(|| {
            let value = self.operand_value(sort, &Surroundings::default())?;
            self.builder
                .fresh_constant(sort, value)
                .inspect(|&variable| self.variables.push(variable))
        })
    }

    fn small_language(&mut self, growing: &mut Growing) -> Option<TermId> {
        let op = match self.builder.choices.below(12) {
            0..=2 => self
                .builder
                .choices
                .one_of([Op::ReNone, Op::ReAll, Op::ReAllChar]),
            3 | 4 => Op::ReRange,
            5 | 6 => self
                .builder
                .choices
                .one_of([Op::ReStar, Op::ReOpt, Op::RePlus, Op::ReComp]),
            _ => Op::StrToRe,
        };
        // Solvers decide few questions about a language that depends on variables.
        let outer = growing.shape;
        growing.shape = Shape {
            inner: 0,
            variable_rate: outer.variable_rate / 4.0,
            ..outer
        };
        let language = match op {
            Op::ReRange if self.builder.choices.chance(0.8) => {
                let bounds =
                    [(); 2].map(|()| Value::String(vec![self.builder.values().character()]));
                let bounds = bounds.map(|bound| self.builder.literal(bound));
                self.builder.apply(op, &[bounds[0]?, bounds[1]?])
            }
            _ => self.application(op, &Sort::RegLan, growing),
        };
        growing.shape = outer;
        language
    }

    /// Puts a boundary value, or one that the term already has, in place of an index that does not decide a sort.
    fn widen_indices(
        &mut self,
        op: Op,
        sort: &Sort,
        indices: &mut [u32; 2],
        growing: &mut Growing,
    ) {
        let counts = matches!(
            op,
            Op::RotateLeft
                | Op::RotateRight
                | Op::Divisible
                | Op::RePower
                | Op::ReLoop
                | Op::AtMost
                | Op::AtLeast
        );
        let width = sort.width().unwrap_or(2);
        for index in indices
            .iter_mut()
            .take(if counts { op.info().indices } else { 0 })
        {
            *index = match self.builder.choices.below(8) {
                0 => LARGE_COUNTS[self.builder.choices.below(self.large_counts)],
                1 | 2 => self
                    .builder
                    .choices
                    .one_of([1, width, width + 1, 2 * width]),
                3 | 4 => self
                    .builder
                    .choices
                    .pick(&growing.counts)
                    .copied()
                    .unwrap_or(*index),
                _ => *index,
            };
            growing.counts.push(*index);
        }
    }
}
