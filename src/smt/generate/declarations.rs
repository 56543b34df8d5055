//! Declares what a test's terms are made from: sorts, datatypes, variables, constants and functions.

use super::Builder;
use crate::smt::logic::Logic;
use crate::smt::{Feature, Format, Sort, SortDecl, SortId};
use std::sync::Arc;

impl Builder<'_, '_> {
    /// Declares up to `max` variables of each of a few sorts from every theory in the logic, then functions.
    pub fn inputs(&mut self, max: usize) {
        let logic = self.swarm.logic;
        let mut sorts = vec![Sort::Bool];
        sorts.extend(logic.ints.then_some(Sort::Int));
        sorts.extend(logic.reals.then_some(Sort::Real));
        sorts.extend(logic.strings.then_some(Sort::String));
        for _ in 0..self.choices.log_within(1..=2) {
            sorts.extend(logic.bit_vectors.then(|| Sort::BitVec(self.width())));
            sorts.extend(logic.floats.then(|| Sort::Float(self.format())));
            sorts.extend(logic.sorts.then(|| self.uninterpreted_sort()));
        }
        sorts.extend((logic.floats && self.choices.coin()).then_some(Sort::RoundingMode));
        sorts
            .iter()
            .for_each(|sort| self.declare_variables(sort, max));
        if logic.datatypes {
            self.datatypes()
                .iter()
                .for_each(|sort| self.declare_variables(sort, max));
        }
        let array_sorts = if logic.arrays {
            self.choices.log_within(1..=3)
        } else {
            0
        };
        for _ in 0..array_sorts {
            let index = self.component(0.03);
            let element = self.component(0.3);
            self.declare_variables(&Sort::array(index, element), max);
        }
        if self.swarm.sequences {
            let element = self.component(0.1);
            self.declare_variables(&Sort::seq(element), max);
        }
        let functions = if logic.functions {
            self.choices.within(1..=4)
        } else {
            0
        };
        for _ in 0..functions {
            let arguments = (0..self.choices.log_within(1..=3))
                .map(|_| self.data_sort())
                .collect();
            let sort = if self.choices.chance(0.3) {
                Sort::Bool
            } else {
                self.data_sort()
            };
            self.declare(arguments, &sort);
        }
    }

    fn declare_variables(&mut self, sort: &Sort, max: usize) {
        for _ in 0..self.choices.within(max.min(2)..=max) {
            self.fresh_variable(sort);
        }
    }

    /// An index or element sort. It may itself be an array with the chance `nested`.
    fn component(&mut self, nested: f64) -> Sort {
        // The standard's logics have arrays of one theory's sorts only.
        let any_logic = self.context.logic.is_none();
        let bool_too = any_logic && self.choices.chance(0.2);
        let arrays_too = any_logic && self.choices.chance(nested);
        let Logic {
            bit_vectors,
            ints,
            reals,
            floats,
            ..
        } = self.swarm.logic;
        let nested_arrays = self.swarm.nested_arrays;
        let fits = |sort: &Sort| match sort {
            _ if !any_logic && bit_vectors && !(ints || reals || floats) => sort.width().is_some(),
            Sort::Bool => bool_too,
            Sort::Array(_) => arrays_too && nested_arrays,
            _ => *sort != Sort::RegLan,
        };
        self.sort_where(fits).unwrap_or(Sort::Bool)
    }

    /// A width for a bit-vector variable: as often the greatest as any other.
    pub fn width(&mut self) -> u32 {
        let max = self.swarm.max_width;
        if self.choices.coin() {
            max
        } else {
            self.choices.within(1..=max as usize) as u32
        }
    }

    /// A floating-point format. Most are tiny, since solvers turn floats into circuits.
    fn format(&mut self) -> Format {
        if !self.supports(Feature::AnyFloatFormat) {
            return self.standard_format();
        }
        let (exponent, significand) = if self.choices.chance(if self.swarm.limits_circuits {
            0.04
        } else {
            0.5
        }) {
            self.choices.one_of([
                (5, 11),
                (5, 11),
                (8, 24),
                (8, 24),
                (11, 53),
                (8, 8),
                (4, 60),
            ])
        } else {
            self.choices.one_of([
                (2, 3),
                (2, 3),
                (3, 3),
                (3, 4),
                (2, 4),
                (3, 5),
                (4, 4),
                (2, 6),
            ])
        };
        Format::new(exponent, significand)
    }

    /// One of the formats of IEEE 754 that the solver has, most often its smallest.
    pub fn standard_format(&mut self) -> Format {
        if self.supports(Feature::Float16And128) && self.choices.chance(0.8) {
            return if self.choices.chance(0.04) {
                Format::FLOAT128
            } else {
                Format::FLOAT16
            };
        }
        self.choices
            .one_of([Format::FLOAT32, Format::FLOAT32, Format::FLOAT64])
    }

    fn uninterpreted_sort(&mut self) -> Sort {
        let sort = Sort::declared(SortId(self.program.sorts.len() as u32));
        self.program.sorts.push(SortDecl {
            name: Arc::default(),
            parameters: 0,
            constructors: Vec::new(),
        });
        self.witness
            .universes
            .insert(sort.clone(), self.choices.within(1..=4) as u32);
        sort
    }
}
