//! Declares what a test's terms are made from: sorts, datatypes, variables, constants and functions.

use super::Builder;
use crate::smt::logic::Logic;
use crate::smt::{Constructor, Feature, Format, Sort, SortDecl, SortId};
use std::sync::Arc;

impl Builder<'_, '_> {
    /// Declares up to `most` variables of each of a few sorts from every theory in the logic, then functions.
    pub fn inputs(&mut self, most: usize) {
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
            .for_each(|sort| self.declare_variables(sort, most));
        if logic.datatypes {
            self.datatypes()
                .iter()
                .for_each(|sort| self.declare_variables(sort, most));
        }
        let array_sorts = if logic.arrays {
            self.choices.log_within(1..=3)
        } else {
            0
        };
        for _ in 0..array_sorts {
            let index = self.component(0.03);
            let element = self.component(0.3);
            self.declare_variables(&Sort::array(index, element), most);
        }
        if self.swarm.sequences {
            let element = self.component(0.1);
            self.declare_variables(&Sort::seq(element), most);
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

    fn declare_variables(&mut self, sort: &Sort, most: usize) {
        for _ in 0..self.choices.within(most.min(2)..=most) {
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
        let most = self.swarm.max_width;
        if self.choices.coin() {
            most
        } else {
            self.choices.within(1..=most as usize) as u32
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

    /// Declares a group of datatypes that may refer to each other, and gives their instances.
    fn datatypes(&mut self) -> Vec<Sort> {
        let parametric = self.supports(Feature::ParametricDatatypes) && self.choices.chance(0.2);
        let count = if parametric {
            1
        } else {
            self.choices.log_within(1..=3)
        };
        let parameters = if parametric {
            self.choices.within(1..=2) as u32
        } else {
            0
        };
        let formals: Arc<[Sort]> = (0..parameters).map(Sort::Parameter).collect();
        let ids = Vec::from_iter(
            (self.program.sorts.len()..)
                .take(count)
                .map(|id| SortId(id as u32)),
        );
        for member in 0..count {
            let enumeration = !parametric && count == 1 && self.choices.chance(0.25);
            let least = if count > 1 { 2 } else { 1 };
            let mut constructors = Vec::new();
            for index in 0..self.choices.within(least..=if enumeration { 6 } else { 3 }) {
                // The first constructor keeps the datatype inhabited; the second ties the group into one cycle.
                let mut fields = Vec::new();
                if index == 1 && !enumeration && (count > 1 || self.choices.chance(0.7)) {
                    fields.push(Sort::Declared(ids[(member + 1) % count], formals.clone()));
                }
                let more_fields = if enumeration {
                    0
                } else {
                    self.choices.below(3)
                };
                for _ in 0..more_fields {
                    let own = self
                        .choices
                        .pick(&ids)
                        .filter(|_| index > 0 && self.choices.chance(0.25));
                    let formal = self
                        .choices
                        .pick(&formals)
                        .filter(|_| self.choices.chance(0.7));
                    let field = own
                        .map(|&id| Sort::Declared(id, formals.clone()))
                        .or(formal.cloned());
                    fields.push(field.unwrap_or_else(|| self.data_sort()));
                }
                let fields = fields
                    .into_iter()
                    .map(|sort| (Arc::default(), sort))
                    .collect();
                constructors.push(Constructor {
                    name: Arc::default(),
                    fields,
                });
            }
            self.choices.shuffle(&mut constructors);
            self.program.sorts.push(SortDecl {
                name: Arc::default(),
                parameters,
                constructors,
            });
        }
        let instances = if parametric {
            vec![ids[0]; self.choices.within(1..=2)]
        } else {
            ids
        };
        instances
            .into_iter()
            .map(|id| Sort::Declared(id, formals.iter().map(|_| self.data_sort()).collect()))
            .collect()
    }
}
