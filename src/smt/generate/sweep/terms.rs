//! Builds the small terms that the sweeps ask about.

use super::operands::OperandContext;
use super::{Sweep, TermUnderTest};
use crate::base::Choices;
use crate::smt::generate::circuits::circuit_size;
use crate::smt::generate::operation::{Signature, can_return};
use crate::smt::shrink::operator_features;
use crate::smt::{Feature, Head, Op, Sort, TermId, Ty, Value};

/// How many random operators compete for an inner place. The one that has stood there least often wins.
const CANDIDATES: usize = 4;
/// Counts at which 16 and 32 bits overflow, alone or when two are multiplied.
pub const LARGE_COUNTS: [u32; 7] = [65_536, 256, 255, 65_535, (1 << 31) - 1, 1 << 31, u32::MAX];

/// What a term is to look like.
#[derive(Clone, Copy)]
pub struct TermSpec {
    /// How many operators it has below the outermost.
    pub inner: usize,
    /// The chance that a leaf is a variable.
    pub variable_rate: f64,
    /// The chance that an operand is one that the term already has.
    pub repeat_rate: f64,
    /// The greatest `circuit_size` that one of its operators may have.
    pub largest_circuit: u32,
}

impl TermSpec {
    /// One operator on leaves.
    pub fn single(variable_rate: f64) -> TermSpec {
        TermSpec {
            inner: 0,
            variable_rate,
            repeat_rate: 0.08,
            largest_circuit: 8,
        }
    }

    /// Two to five operators.
    pub fn nested(choices: &mut Choices) -> TermSpec {
        let inner = choices.one_of([1, 1, 1, 2, 2, 3, 4]);
        let variable_rate = choices.one_of([0.3, 0.5, 0.5, 0.8]);
        TermSpec {
            inner,
            variable_rate,
            repeat_rate: 0.35,
            largest_circuit: 6,
        }
    }

    /// The same shape for a term that is only rewritten, so that its size as a circuit does not matter.
    pub fn unsolved(self) -> TermSpec {
        TermSpec {
            largest_circuit: 256,
            ..self
        }
    }
}

/// A term that is being built.
struct PartialTerm {
    shape: TermSpec,
    /// Its finished parts.
    parts: Vec<TermId>,
    variables: Vec<TermId>,
    around: OperandContext,
    /// The indices so far that are counts, such as those of rotations and loops. They decide no sort.
    counts: Vec<u32>,
}

impl Sweep<'_, '_> {
    /// A term with `op` outermost, or with a test on top of that if it is a regular expression.
    pub(super) fn subject(&mut self, op: Op, mut shape: TermSpec) -> Option<TermUnderTest> {
        // Wide multipliers and dividers are slow, but have bugs of their own.
        if shape.largest_circuit > 2 && self.builder.choices.chance(0.04) {
            shape.largest_circuit *= 16;
        }
        let (term, partial) = (0..12).find_map(|_| {
            self.draw_sorts();
            let sort = self.result_sort(op)?;
            let mut partial = PartialTerm {
                shape,
                parts: Vec::new(),
                variables: Vec::new(),
                around: OperandContext::default(),
                counts: Vec::new(),
            };
            let term = self.application(op, &sort, &mut partial)?;
            let term = if sort == Sort::RegLan {
                self.test_of_language(term, &mut partial)?
            } else {
                term
            };
            Some((term, partial))
        })?;
        let history = self.builder.context.history;
        let builder = &mut self.builder;
        if history.is_some_and(|history| {
            history.avoids(builder.choices, || {
                operator_features(&builder.program, [term])
            })
        }) {
            return None;
        }
        Some(TermUnderTest {
            term,
            variables: partial.variables,
            facts: Vec::new(),
        })
    }

    fn result_sort(&mut self, op: Op) -> Option<Sort> {
        if op.info().result != Ty::Element {
            return self.builder.sort_where(|sort| can_return(op, sort));
        }
        let place = op.info().operands[0];
        let container = self
            .builder
            .sort_where(|sort| crate::smt::signature::admits(place, sort))?;
        container.parts().pop().cloned()
    }

    /// A formula about a regular expression: a word's membership in it, or its equality with another.
    fn test_of_language(&mut self, language: TermId, partial: &mut PartialTerm) -> Option<TermId> {
        if self.builder.supports(Feature::AnyRegexTerm) && self.builder.choices.chance(0.12) {
            let other = self.leaf(&Sort::RegLan, partial)?;
            return self.builder.apply(Op::Eq, &[language, other]);
        }
        let is_variable = partial.shape.variable_rate > 0.0 && self.builder.choices.chance(0.7);
        partial.shape.variable_rate = f64::from(is_variable);
        let word = if is_variable || self.builder.choices.chance(0.3) {
            self.leaf(&Sort::String, partial)?
        } else {
            let word = Value::String(self.word_near(language));
            self.builder.literal(word)?
        };
        self.builder.apply(Op::StrInRe, &[word, language])
    }

    /// An application of `op` with this sort. The inner operators that the term has left go into its operands.
    fn application(&mut self, op: Op, sort: &Sort, partial: &mut PartialTerm) -> Option<TermId> {
        let Signature {
            mut indices,
            operands: sorts,
            variable,
        } = self.builder.signature(op, sort, &[])?;
        if circuit_size(op, variable.as_ref().unwrap_or(sort)) > partial.shape.largest_circuit {
            return None;
        }
        self.widen_indices(op, sort, &mut indices, partial);
        partial
            .around
            .sorts
            .extend(sorts.iter().chain([sort]).cloned());
        // The operators that are left go to places drawn at random, so that siblings are as likely as chains.
        let mut shares = vec![0; sorts.len()];
        if !sorts.is_empty() {
            for _ in 0..std::mem::take(&mut partial.shape.inner) {
                shares[self.builder.choices.below(sorts.len())] += 1;
            }
        }
        let mut operands = Vec::new();
        for (position, (sort, share)) in sorts.iter().zip(shares).enumerate() {
            let required = self.builder.required_literal(op, position, sort);
            let operand =
                required.or_else(|| self.inner((op, position), sort, share, &operands, partial));
            operands.push(operand.or_else(|| self.leaf(sort, partial))?);
        }
        let term = self
            .builder
            .add(Head::Op(op, indices), &operands, Some(sort))?;
        partial.parts.push(term);
        (self.builder.program[term].sort == *sort).then_some(term)
    }

    /// A term of `operators` operators for one place of an outer operator.
    fn inner(
        &mut self,
        place: (Op, usize),
        sort: &Sort,
        operators: usize,
        siblings: &[TermId],
        partial: &mut PartialTerm,
    ) -> Option<TermId> {
        let below = operators.checked_sub(1)?;
        let fitting = Vec::from_iter(
            self.builder
                .swarm
                .ops
                .iter()
                .copied()
                .filter(|&op| can_return(op, sort)),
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
                let candidates = (0..CANDIDATES)
                    .filter_map(|_| self.builder.choices.pick(&fitting))
                    .map(|&op| (place, op));
                Some(
                    self.builder
                        .context
                        .least_used(candidates, |(_, op)| Some(op.info().name))?
                        .1,
                )
            })?;
            partial.shape.inner = below;
            let term = self.application(op, sort, partial);
            partial.shape.inner = 0;
            term
        })
    }

    /// A part that the term already has, a variable or a literal.
    fn leaf(&mut self, sort: &Sort, partial: &mut PartialTerm) -> Option<TermId> {
        let earlier = Vec::from_iter(
            partial
                .parts
                .iter()
                .copied()
                .filter(|&part| self.builder.program[part].sort == *sort),
        );
        if let Some(&part) = self
            .builder
            .choices
            .pick(&earlier)
            .filter(|_| self.builder.choices.chance(partial.shape.repeat_rate))
        {
            return Some(part);
        }
        let leaf = if *sort == Sort::RegLan {
            self.small_language(partial)?
        } else if self.builder.choices.chance(partial.shape.variable_rate) {
            let variable = self.variable(sort, &partial.variables)?;
            partial.variables.push(variable);
            variable
        } else {
            let simplest = partial.shape.repeat_rate > 0.1 && self.builder.choices.coin();
            let value = if simplest {
                self.boundary_value(sort, true)
            } else {
                self.operand_value(sort, &partial.around)
            }?;
            let literal = self.builder.term_with_value(sort, &value)?;
            partial.around.values.push(value);
            literal
        };
        partial.parts.push(leaf);
        Some(leaf)
    }

    /// A variable that is not among `taken`.
    pub(super) fn variable(&mut self, sort: &Sort, taken: &[TermId]) -> Option<TermId> {
        let free = |id: &TermId| self.builder.program[*id].sort == *sort && !taken.contains(id);
        self.variables.iter().copied().find(free).or_else(|| {
            let value = self.operand_value(sort, &OperandContext::default())?;
            self.builder
                .fresh_constant(sort, value)
                .inspect(|&variable| self.variables.push(variable))
        })
    }

    /// A regular expression of one or two operators.
    fn small_language(&mut self, partial: &mut PartialTerm) -> Option<TermId> {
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
        let outer = partial.shape;
        partial.shape = TermSpec {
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
            _ => self.application(op, &Sort::RegLan, partial),
        };
        partial.shape = outer;
        language
    }

    /// Puts a boundary value, or one that the term already has, in place of an index that does not decide a sort.
    fn widen_indices(
        &mut self,
        op: Op,
        sort: &Sort,
        indices: &mut [u32; 2],
        partial: &mut PartialTerm,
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
        if !counts {
            return;
        }
        let width = sort.width().unwrap_or(2);
        for index in &mut indices[..op.info().indices] {
            *index = match self.builder.choices.below(8) {
                0 => LARGE_COUNTS[self.builder.choices.below(self.large_counts)],
                1 | 2 => self
                    .builder
                    .choices
                    .one_of([1, width, width + 1, 2 * width]),
                3 | 4 => self
                    .builder
                    .choices
                    .pick(&partial.counts)
                    .copied()
                    .unwrap_or(*index),
                _ => *index,
            };
            partial.counts.push(*index);
        }
    }
}
