//! Declares random datatypes: enumerations, records, recursive and mutually recursive types, and parametric ones.

use super::Builder;
use crate::smt::{Constructor, Feature, Sort, SortDecl, SortId};
use std::sync::Arc;

impl Builder<'_, '_> {
    /// Declares a group of datatypes that may refer to each other, and gives their instances.
    pub(super) fn datatypes(&mut self) -> Vec<Sort> {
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
            let min = if count > 1 { 2 } else { 1 };
            let mut constructors = Vec::new();
            for index in 0..self.choices.within(min..=if enumeration { 6 } else { 3 }) {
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
