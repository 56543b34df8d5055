//! Puts every sort inside every kind of container, and asks about equality there. Equal values that are written
//! differently must be equal, different values must be able to differ, and a finite sort must have exactly its number
//! of values.

use super::Sweep;
use super::operands::OperandContext;
use super::pins::PinEncoding;
use crate::base::{Choices, Context};
use crate::smt::eval::Domains;
use crate::smt::{Head, Op, Program, Role, Sort, SymbolId, Table, TermId, Value};
use num_bigint::BigUint;
use std::mem::{Discriminant, discriminant};

/// The most variables that must all differ. Such a question is a pigeonhole problem, which takes exponential time.
const MAX_DISTINCT_VARIABLES: usize = 7;
/// How many random nestings compete for one test.
const CANDIDATES: usize = 6;

#[derive(Clone, Copy, Hash, PartialEq)]
enum Container {
    Datatype,
    Sequence,
    ArrayElement,
    ArrayIndex,
    Function,
    /// No container.
    Bare,
}

/// A sort in a container in a container.
struct Nesting {
    inner: Container,
    outer: Container,
    element: Sort,
}

impl Nesting {
    /// What the campaign counts its time by. Widths and formats make no difference.
    fn key(&self) -> (Container, Container, Discriminant<Sort>) {
        (self.inner, self.outer, discriminant(&self.element))
    }
}

/// A way to put terms of one sort into a container.
enum Wrapper {
    /// As the first field of this datatype.
    Field(Sort),
    /// As a sequence of one element.
    Unit,
    /// As an element of an array of this sort: stored at the index, or without one as the element of a constant array.
    Element {
        sort: Sort,
        index: Option<TermId>,
    },
    /// As the index at which `element`, which `array` holds nowhere, is stored.
    StoreAt {
        array: TermId,
        element: TermId,
    },
    /// As the index at which this array is read.
    SelectFrom(TermId),
    /// As the argument of this function.
    Argument(SymbolId),
    Bare,
}

/// Questions about values inside one or two containers.
pub fn containers(choices: &mut Choices, context: &Context) -> Option<Program> {
    use Container::*;
    let mut sweep = Sweep::new(choices, context);
    let usable = |all: &[Container]| {
        Vec::from_iter(all.iter().copied().filter(|&own| sweep.has_container(own)))
    };
    let inners = usable(&[Datatype, Sequence, ArrayElement, ArrayIndex, Bare]);
    let outers = usable(&[Datatype, Sequence, ArrayElement, ArrayIndex, Function, Bare]);
    let mut candidates = Vec::new();
    for _ in 0..CANDIDATES {
        candidates.push(Nesting {
            inner: *sweep.builder.choices.pick(&inners)?,
            outer: *sweep.builder.choices.pick(&outers)?,
            element: sweep.component(),
        });
    }
    // Some nestings are far slower than others, so the one that has had the least time goes first.
    let key = context.least_used(candidates.iter().map(Nesting::key), |_| None)?;
    let nesting = candidates.into_iter().find(|own| own.key() == key)?;
    for _ in 0..sweep.mode.subjects() {
        let Some(sort) = sweep.containing(nesting.inner, &nesting.element) else {
            continue;
        };
        let Some(wrapper) = sweep.wrapper(nesting.outer, &sort) else {
            continue;
        };
        for _ in 0..3 {
            let question = if sweep.is_small(&sort) && sweep.builder.choices.coin() {
                sweep.count(&sort, &wrapper)
            } else {
                sweep.compare(&sort, &wrapper)
            };
            if let Some(question) = question {
                sweep.ask(question);
            }
        }
    }
    sweep.finish()
}

impl Sweep<'_, '_> {
    fn has_container(&self, container: Container) -> bool {
        let swarm = &self.builder.swarm;
        match container {
            Container::Datatype => swarm.logic.datatypes,
            Container::Sequence => swarm.sequences,
            Container::ArrayElement | Container::ArrayIndex => swarm.logic.arrays,
            Container::Function => swarm.logic.functions,
            Container::Bare => true,
        }
    }

    /// A sort whose values hold values of `element`.
    fn containing(&mut self, container: Container, element: &Sort) -> Option<Sort> {
        let sort = match container {
            Container::Datatype => self.record(element)?,
            Container::Sequence => Sort::seq(element.clone()),
            Container::ArrayElement => Sort::array(self.component(), element.clone()),
            Container::ArrayIndex => Sort::array(element.clone(), self.component()),
            Container::Function | Container::Bare => element.clone(),
        };
        self.allows(&sort).then_some(sort)
    }

    fn wrapper(&mut self, container: Container, element: &Sort) -> Option<Wrapper> {
        let sort = self.containing(container, element)?;
        Some(match (container, &sort) {
            (Container::Datatype, _) => Wrapper::Field(sort),
            (Container::Sequence, _) => Wrapper::Unit,
            (Container::ArrayElement, Sort::Array(pair)) => {
                let index = self
                    .any_value(&pair.0)
                    .filter(|_| self.builder.choices.coin());
                Wrapper::Element { sort, index }
            }
            (Container::ArrayIndex, _) if self.builder.choices.coin() => {
                Wrapper::SelectFrom(self.builder.fresh_variable(&sort)?)
            }
            (Container::ArrayIndex, Sort::Array(pair)) => {
                let elements = crate::smt::boundary::values(&self.builder.program, &pair.1);
                let array = self.builder.term_with_value(
                    &sort,
                    &Value::Array(Box::new(elements.first()?.clone()), Vec::new()),
                )?;
                let element = self.builder.term_with_value(&pair.1, elements.get(1)?)?;
                Wrapper::StoreAt { array, element }
            }
            (Container::Function, _) => {
                let result = if self.allows(&Sort::Int) && self.builder.choices.coin() {
                    Sort::Int
                } else {
                    self.component()
                };
                let function =
                    self.builder
                        .program
                        .declare(vec![element.clone()], result.clone(), Role::Free);
                let otherwise = self.boundary_value(&result, true)?;
                self.builder
                    .witness
                    .symbols
                    .insert(function, Table::constant(otherwise));
                Wrapper::Argument(function)
            }
            _ => Wrapper::Bare,
        })
    }

    /// The term inside the wrapper's container.
    fn wrapped(&mut self, wrapper: &Wrapper, term: TermId) -> Option<TermId> {
        match wrapper {
            Wrapper::Field(record) => self.constructed(record, term),
            Wrapper::Unit => self.builder.apply(Op::SeqUnit, &[term]),
            Wrapper::Element { sort, index: None } => {
                self.builder
                    .add(Head::Op(Op::ConstArray, [0, 0]), &[term], Some(sort))
            }
            Wrapper::Element {
                sort,
                index: Some(at),
            } => {
                let empty = crate::smt::eval::default_value(&self.builder.program, sort)?;
                let empty = self.builder.term_with_value(sort, &empty)?;
                self.builder.apply(Op::Store, &[empty, *at, term])
            }
            Wrapper::StoreAt { array, element } => {
                self.builder.apply(Op::Store, &[*array, term, *element])
            }
            Wrapper::SelectFrom(array) => self.builder.apply(Op::Select, &[*array, term]),
            Wrapper::Argument(function) => self.builder.call(*function, &[term]),
            Wrapper::Bare => Some(term),
        }
    }

    /// A question on whether two values are equal inside the container. They are the same or neighbours, and each is
    /// written in its own way.
    fn compare(&mut self, sort: &Sort, wrapper: &Wrapper) -> Option<Vec<TermId>> {
        let first = if self.builder.choices.coin() {
            self.boundary_value(sort, true)
        } else {
            self.builder.values().of(sort)
        }?;
        let around = OperandContext {
            values: vec![first.clone()],
            sorts: vec![sort.clone()],
        };
        let second = if self.builder.choices.chance(0.6) {
            first.clone()
        } else {
            self.operand_value(sort, &around)?
        };
        let mut formulas = Vec::new();
        let sides = [first, second].map(|value| self.written(sort, &value, &mut formulas));
        let sides = [
            self.wrapped(wrapper, sides[0]?)?,
            self.wrapped(wrapper, sides[1]?)?,
        ];
        let relation = self
            .builder
            .choices
            .one_of([Op::Distinct, Op::Distinct, Op::Eq]);
        formulas.push(self.builder.apply(relation, &sides)?);
        Some(formulas)
    }

    /// A question on whether as many terms as the sort has values, or one more, can all differ. Some are literals, and
    /// the rest variables.
    fn count(&mut self, sort: &Sort, wrapper: &Wrapper) -> Option<Vec<TermId>> {
        let mut members = Domains {
            program: &self.builder.program,
            interpretation: &self.builder.witness,
        }
        .members(sort)?;
        self.builder.choices.shuffle(&mut members);
        let total = members.len() + self.builder.choices.below(2);
        let variables = self.builder.choices.within(
            1..=if total <= MAX_DISTINCT_VARIABLES {
                total
            } else {
                2
            },
        );
        let mut terms = Vec::new();
        for (place, member) in members.iter().cycle().take(total).enumerate() {
            let term = if place + variables < total {
                self.builder.term_with_value(sort, member)
            } else {
                self.builder.fresh_constant(sort, member.clone())
            };
            terms.push(term.and_then(|term| self.wrapped(wrapper, term))?);
        }
        if self.builder.choices.coin() {
            return Some(vec![self.builder.add(
                Head::Op(Op::Distinct, [0, 0]),
                &terms,
                None,
            )?]);
        }
        let pairs = (total - variables..total)
            .flat_map(|later| (0..later).map(move |earlier| (earlier, later)));
        pairs
            .map(|(earlier, later)| {
                self.builder
                    .apply(Op::Distinct, &[terms[earlier], terms[later]])
            })
            .collect()
    }

    /// A term that has this value, given the formulas that are added to `facts`.
    fn written(&mut self, sort: &Sort, value: &Value, facts: &mut Vec<TermId>) -> Option<TermId> {
        match self.builder.choices.below(6) {
            0 => self.builder.term_with_value(sort, value),
            1 | 2 if let Some(term) = self.assembled(sort, value, facts) => Some(term),
            _ => {
                let variable = self.builder.fresh_constant(sort, value.clone())?;
                self.describe(variable, value, facts).map(|()| variable)
            }
        }
    }

    /// The value, put together from parts that are each written in some way.
    fn assembled(&mut self, sort: &Sort, value: &Value, facts: &mut Vec<TermId>) -> Option<TermId> {
        match (sort, value) {
            (_, Value::Data(constructor, fields)) => {
                let sorts = self.builder.program.fields(sort, *constructor)?;
                let fields = sorts
                    .iter()
                    .zip(fields)
                    .map(|(sort, field)| self.written(sort, field, facts))
                    .collect::<Option<Vec<_>>>()?;
                self.builder
                    .add(Head::Constructor(*constructor), &fields, Some(sort))
            }
            (Sort::Seq(element), Value::Seq(items)) => {
                let units = items.iter().map(|item| {
                    self.written(element, item, facts)
                        .and_then(|item| self.builder.apply(Op::SeqUnit, &[item]))
                });
                let units = units.collect::<Option<Vec<_>>>()?;
                self.builder.apply(Op::SeqConcat, &units)
            }
            (_, Value::String(text)) => {
                let (front, back) = text.split_at(self.builder.choices.within(0..=text.len()));
                let halves = [front, back]
                    .map(|half| self.written(sort, &Value::String(half.to_vec()), facts));
                self.builder.apply(Op::StrConcat, &[halves[0]?, halves[1]?])
            }
            (_, Value::Float(format, bits)) => {
                // NaN has many bit patterns, with either sign.
                let width = format.exponent + format.significand;
                let flips = (BigUint::from(self.builder.choices.below(2)) << (width - 1))
                    | BigUint::from(self.builder.choices.below(2));
                let other = Some(bits ^ flips)
                    .filter(|other| Value::float(*format, other.clone()) == *value);
                if !self.allows(&Sort::BitVec(width)) {
                    return None;
                }
                let bits = self.written(
                    &Sort::BitVec(width),
                    &Value::BitVec(width, other.unwrap_or(bits.clone())),
                    facts,
                )?;
                self.builder.add(
                    Head::Op(Op::FpFromBits, [format.exponent, format.significand]),
                    &[bits],
                    None,
                )
            }
            (Sort::Array(pair), Value::Array(otherwise, entries)) => {
                let mut otherwise = Value::clone(otherwise);
                let mut entries = entries.clone();
                // Stores at every index hide the constant array below them, and one of its own element changes nothing.
                if let Some(all) = self
                    .entries_in_full(sort, value)
                    .filter(|_| self.builder.choices.coin())
                {
                    otherwise = self.boundary_value(&pair.1, false)?;
                    entries = all;
                } else if self.builder.choices.coin() {
                    let at = self.boundary_value(&pair.0, true)?;
                    entries.insert(0, (at, otherwise.clone()));
                }
                let otherwise = self.written(&pair.1, &otherwise, facts)?;
                let mut array =
                    self.builder
                        .add(Head::Op(Op::ConstArray, [0, 0]), &[otherwise], Some(sort))?;
                for (at, element) in &entries {
                    let at = self.written(&pair.0, at, facts)?;
                    let element = self.written(&pair.1, element, facts)?;
                    array = self.builder.apply(Op::Store, &[array, at, element])?;
                }
                Some(array)
            }
            _ => None,
        }
    }

    /// An array's element at each index, in random order, if it has few indices.
    fn entries_in_full(&mut self, sort: &Sort, array: &Value) -> Option<Vec<(Value, Value)>> {
        let (Sort::Array(pair), Value::Array(otherwise, entries)) = (sort, array) else {
            return None;
        };
        let mut indices = Domains {
            program: &self.builder.program,
            interpretation: &self.builder.witness,
        }
        .members_up_to(&pair.0, 8)?;
        self.builder.choices.shuffle(&mut indices);
        let element = |at: &Value| {
            entries
                .iter()
                .find(|(own, _)| own == at)
                .map_or(&**otherwise, |(_, element)| element)
                .clone()
        };
        Some(
            indices
                .into_iter()
                .map(|at| (at.clone(), element(&at)))
                .collect(),
        )
    }

    /// Adds formulas that leave the term only this value. A container is mostly described by what it holds.
    fn describe(&mut self, term: TermId, value: &Value, facts: &mut Vec<TermId>) -> Option<()> {
        let sort = self.builder.sort_of(term);
        let by_parts = self.builder.choices.chance(0.7);
        let mut parts = Vec::new();
        match value {
            Value::Data(constructor, fields) if by_parts => {
                facts.push(
                    self.builder
                        .add(Head::Tester(*constructor), &[term], None)?,
                );
                for (field, value) in (0..).zip(fields) {
                    parts.push((
                        self.builder
                            .add(Head::Selector(*constructor, field), &[term], None)?,
                        value.clone(),
                    ));
                }
            }
            Value::Seq(items) if by_parts => {
                parts.push((
                    self.builder.apply(Op::SeqLen, &[term])?,
                    Value::Int(items.len().into()),
                ));
                for (place, item) in (0..).zip(items) {
                    let at = self.builder.number(&Sort::Int, place)?;
                    parts.push((self.builder.apply(Op::SeqNth, &[term, at])?, item.clone()));
                }
            }
            Value::Array(..)
                if by_parts && let Some(entries) = self.entries_in_full(&sort, value) =>
            {
                for (at, element) in entries {
                    let at = self.builder.term_with_value(sort.parts()[0], &at)?;
                    parts.push((self.builder.apply(Op::Select, &[term, at])?, element));
                }
            }
            _ => {
                let how = self.builder.choices.one_of([
                    PinEncoding::Equality,
                    PinEncoding::Inequalities,
                    PinEncoding::Inequalities,
                    PinEncoding::Exclusion,
                    PinEncoding::Ite,
                ]);
                facts.extend(self.pin(term, value, how)?);
            }
        }
        parts
            .into_iter()
            .try_for_each(|(part, value)| self.describe(part, &value, facts))
    }
}
