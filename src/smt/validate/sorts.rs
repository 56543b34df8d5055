//! Validates sorts and datatypes.

use super::{ValidationResult, Validator, ensure};
use crate::smt::{Feature, Sort, SortDecl, SortId, signature};
use std::collections::BTreeMap;

/// Whether a datatype is known to have a finite value. The key also says which of its sort arguments have one.
type InhabitedCache = BTreeMap<(SortId, Vec<bool>), bool>;

/// A datatype that has no finite value, among those from index `first` on. The earlier ones are taken to have one.
pub fn uninhabited_datatype(sorts: &[SortDecl], first: usize) -> Option<&SortDecl> {
    let key = |index: usize| {
        (
            SortId(index as u32),
            vec![true; sorts[index].parameters as usize],
        )
    };
    let mut known: InhabitedCache = (first..sorts.len())
        .map(|index| (key(index), false))
        .collect();
    loop {
        let open: Vec<_> = known
            .iter()
            .filter(|(_, has)| !**has)
            .map(|(key, _)| key.clone())
            .collect();
        let size = known.len();
        let mut found = false;
        for (id, arguments) in open {
            let constructors = &sorts[id.0 as usize].constructors;
            let mut has_value =
                |(_, field): &(_, Sort)| has_value(field, &arguments, first, &mut known);
            if constructors.is_empty()
                || constructors
                    .iter()
                    .any(|c| c.fields.iter().all(&mut has_value))
            {
                known.insert((id, arguments), true);
                found = true;
            }
        }
        // Past a few instances for each datatype, what is still open counts as having no value.
        if !found && known.len() == size || known.len() > 1000 + 4 * (sorts.len() - first) {
            return (first..sorts.len())
                .find(|&index| !known[&key(index)])
                .map(|index| &sorts[index]);
        }
    }
}

fn has_value(sort: &Sort, arguments: &[bool], first: usize, known: &mut InhabitedCache) -> bool {
    match sort {
        Sort::Parameter(index) => arguments[*index as usize],
        Sort::Array(pair) => has_value(&pair.1, arguments, first, known),
        Sort::Declared(id, own) => {
            let own: Vec<bool> = own
                .iter()
                .map(|sort| has_value(sort, arguments, first, known))
                .collect();
            ((id.0 as usize) < first && !own.contains(&false))
                || *known.entry((*id, own)).or_default()
        }
        _ => true,
    }
}

impl Validator<'_> {
    pub fn sorts(&self) -> ValidationResult {
        for declared in &self.program.sorts {
            self.need(match (&declared.constructors[..], declared.parameters) {
                ([], _) => Feature::UninterpretedSorts,
                (_, 0) => Feature::Datatypes,
                _ => Feature::ParametricDatatypes,
            })?;
            let mut fields = declared
                .constructors
                .iter()
                .flat_map(|constructor| &constructor.fields);
            fields.try_for_each(|(_, field)| self.sort(field, declared.parameters))?;
        }
        uninhabited_datatype(&self.program.sorts, 0).map_or(Ok(()), |empty| {
            Err(format!("the datatype {:?} has no value", empty.name))
        })
    }

    /// Whether a sort is well formed, where this many parameters are in scope.
    pub fn sort(&self, sort: &Sort, parameters: u32) -> ValidationResult {
        let proper = match sort {
            Sort::BitVec(width) => signature::bit_vector(u64::from(*width)).is_some(),
            Sort::Float(format) => signature::float(format.exponent, format.significand).is_some(),
            Sort::Array(pair) => {
                return self
                    .sort(&pair.0, parameters)
                    .and(self.sort(&pair.1, parameters));
            }
            Sort::Seq(element) => return self.sort(element, parameters),
            Sort::Declared(id, arguments) => {
                arguments
                    .iter()
                    .try_for_each(|argument| self.sort(argument, parameters))?;
                self.program
                    .sorts
                    .get(id.0 as usize)
                    .is_some_and(|own| own.parameters as usize == arguments.len())
            }
            Sort::Extension(kind, arguments) => {
                arguments
                    .iter()
                    .try_for_each(|argument| self.sort(argument, parameters))?;
                self.need_listed(
                    kind.is_supported(self.profile),
                    "sort",
                    kind.name(self.program.spelling),
                )?;
                arguments.len() == kind.arity()
            }
            Sort::Parameter(index) => *index < parameters,
            _ => true,
        };
        ensure!(proper, "{sort:?} is no sort");
        Ok(())
    }
}
