//! Makes a program's sorts, with the names of `print::ById`.

use super::api::{Api, Result};
use super::types::Handle;
use crate::harnesses::c_text::text;
use crate::smt::print::sort_runs;
use crate::smt::{Format, Program, Sort};

pub struct Sorts<'a> {
    api: &'a Api<'a>,
    manager: Handle,
    /// By id. A datatype is unresolved while its group is being declared.
    declared: Vec<Handle>,
    /// Those of the datatype that is being declared.
    parameters: Vec<Handle>,
}

impl<'a> Sorts<'a> {
    pub fn new(api: &'a Api<'a>, manager: Handle, program: &Program) -> Result<Sorts<'a>> {
        let mut sorts = Sorts {
            api,
            manager,
            declared: Vec::new(),
            parameters: Vec::new(),
        };
        for run in sort_runs(program) {
            for id in run.clone() {
                let (name, arity) = (
                    &text(&format!("S{id}")),
                    program.sorts[id].parameters as usize,
                );
                sorts
                    .declared
                    .push(match (program.sorts[id].constructors.is_empty(), arity) {
                        (true, 0) => api.cvc5_mk_uninterpreted_sort(manager, name),
                        (true, _) => {
                            api.cvc5_mk_uninterpreted_sort_constructor_sort(manager, arity, name)
                        }
                        (false, _) => api.cvc5_mk_unresolved_dt_sort(manager, name, arity),
                    }?);
            }
            let ids = Vec::from_iter(run.filter(|&id| !program.sorts[id].constructors.is_empty()));
            let datatypes = ids
                .iter()
                .map(|&id| sorts.datatype(program, id))
                .collect::<Result<Vec<_>>>()?;
            if !ids.is_empty() {
                let resolved = api.items(
                    api.cvc5_mk_dt_sorts(manager, ids.len(), &datatypes)?,
                    ids.len(),
                );
                // In a reproducer the array must not be read after a later call has reused it.
                for (id, sort) in ids.into_iter().zip(resolved) {
                    sorts.declared[id] = api.cvc5_sort_copy(sort)?;
                }
            }
        }
        Ok(sorts)
    }

    fn datatype(&mut self, program: &Program, id: usize) -> Result<Handle> {
        let (api, manager, declared, name) = (
            self.api,
            self.manager,
            &program.sorts[id],
            &text(&format!("S{id}")),
        );
        let parameter = |index| api.cvc5_mk_param_sort(manager, &text(&format!("P{index}")));
        self.parameters = (0..declared.parameters)
            .map(parameter)
            .collect::<Result<_>>()?;
        let datatype = match self.parameters.len() {
            0 => api.cvc5_mk_dt_decl(manager, name, false),
            count => api.cvc5_mk_dt_decl_with_params(manager, name, count, &self.parameters, false),
        }?;
        for (index, constructor) in declared.constructors.iter().enumerate() {
            let made = api.cvc5_mk_dt_cons_decl(manager, &text(&format!("S{id}c{index}")))?;
            for (field, (_, sort)) in constructor.fields.iter().enumerate() {
                api.cvc5_dt_cons_decl_add_selector(
                    made,
                    &text(&format!("S{id}c{index}f{field}")),
                    self.get(sort)?,
                )?;
            }
            api.cvc5_dt_decl_add_constructor(datatype, made)?;
        }
        Ok(datatype)
    }

    pub fn all(&self, sorts: &[Sort]) -> Result<Vec<Handle>> {
        sorts.iter().map(|sort| self.get(sort)).collect()
    }

    pub fn get(&self, sort: &Sort) -> Result<Handle> {
        let Sorts { api, manager, .. } = *self;
        match sort {
            Sort::Bool => api.cvc5_get_boolean_sort(manager),
            Sort::Int => api.cvc5_get_integer_sort(manager),
            Sort::Real => api.cvc5_get_real_sort(manager),
            Sort::BitVec(width) => api.cvc5_mk_bv_sort(manager, *width),
            Sort::Float(Format {
                exponent,
                significand,
            }) => api.cvc5_mk_fp_sort(manager, *exponent, *significand),
            Sort::RoundingMode => api.cvc5_get_rm_sort(manager),
            Sort::String => api.cvc5_get_string_sort(manager),
            Sort::RegLan => api.cvc5_get_regexp_sort(manager),
            Sort::Array(pair) => {
                api.cvc5_mk_array_sort(manager, self.get(&pair.0)?, self.get(&pair.1)?)
            }
            Sort::Seq(element) => api.cvc5_mk_sequence_sort(manager, self.get(element)?),
            Sort::Declared(id, arguments) if arguments.is_empty() => {
                Ok(self.declared[id.0 as usize])
            }
            Sort::Declared(id, arguments) => api.cvc5_sort_instantiate(
                self.declared[id.0 as usize],
                arguments.len(),
                &self.all(arguments)?,
            ),
            Sort::Parameter(index) => Ok(self.parameters[*index as usize]),
        }
    }

    /// The `Cvc5DatatypeConstructor` of this instance of a datatype.
    pub fn constructor(&self, sort: &Sort, index: u32) -> Result<Handle> {
        self.api.cvc5_dt_get_constructor(
            self.api.cvc5_sort_get_datatype(self.get(sort)?)?,
            index as usize,
        )
    }
}
