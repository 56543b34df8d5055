//! Makes a program's sorts, with the names of `print::ById`.

use super::api::{self, Api, DatatypeDeclaration};
use crate::harnesses::ffi::{Result, text};
use crate::smt::print::sort_groups;
use crate::smt::{Program, Sort, SortDecl};

pub struct Sorts<'a> {
    api: &'a Api<'a>,
    /// The program's own sorts, by id. A datatype is unresolved while its group is being declared.
    declared: Vec<api::Sort>,
    /// The parameters of the datatype that is being declared.
    parameters: Vec<api::Sort>,
}

impl<'a> Sorts<'a> {
    /// Declares all of the program's own sorts, each group of mutually recursive datatypes at once.
    pub fn new(api: &'a Api<'a>, program: &Program) -> Result<Sorts<'a>> {
        let mut sorts = Sorts {
            api,
            declared: Vec::new(),
            parameters: Vec::new(),
        };
        for group in sort_groups(program) {
            let is_datatype = |id: &usize| !program.sorts[*id].constructors.is_empty();
            for id in group.clone() {
                let name = &text(&format!("S{id}"));
                sorts
                    .declared
                    .push(match program.sorts[id].parameters as usize {
                        arity if is_datatype(&id) => api.cvc5_mk_unresolved_dt_sort(name, arity),
                        0 => api.cvc5_mk_uninterpreted_sort(name),
                        arity => api.cvc5_mk_uninterpreted_sort_constructor_sort(arity, name),
                    }?);
            }
            let ids = Vec::from_iter(group.filter(is_datatype));
            if ids.is_empty() {
                continue;
            }
            let datatypes = ids.iter().map(|&id| sorts.datatype(id, &program.sorts[id]));
            let array = api.cvc5_mk_dt_sorts(&datatypes.collect::<Result<Vec<_>>>()?)?;
            // SAFETY: the array has a sort for each declaration.
            let resolved = unsafe { api.session.items(array, ids.len()) };
            for (id, sort) in ids.into_iter().zip(resolved) {
                sorts.declared[id] = sort;
            }
        }
        Ok(sorts)
    }

    fn datatype(&mut self, id: usize, declared: &SortDecl) -> Result<DatatypeDeclaration> {
        let api = self.api;
        let name = &text(&format!("S{id}"));
        let parameter = |index| api.cvc5_mk_param_sort(&text(&format!("P{index}")));
        self.parameters = (0..declared.parameters)
            .map(parameter)
            .collect::<Result<_>>()?;
        let datatype = match self.parameters[..] {
            [] => api.cvc5_mk_dt_decl(name, false),
            _ => api.cvc5_mk_dt_decl_with_params(name, &self.parameters, false),
        }?;
        for (index, constructor) in declared.constructors.iter().enumerate() {
            let made = api.cvc5_mk_dt_cons_decl(&text(&format!("S{id}c{index}")))?;
            for (field, (_, sort)) in constructor.fields.iter().enumerate() {
                let selector = text(&format!("S{id}c{index}f{field}"));
                api.cvc5_dt_cons_decl_add_selector(made, &selector, self.get(sort)?)?;
            }
            api.cvc5_dt_decl_add_constructor(datatype, made)?;
        }
        Ok(datatype)
    }

    pub fn get(&self, sort: &Sort) -> Result<api::Sort> {
        let api = self.api;
        match sort {
            Sort::Bool => api.cvc5_get_boolean_sort(),
            Sort::Int => api.cvc5_get_integer_sort(),
            Sort::Real => api.cvc5_get_real_sort(),
            Sort::BitVec(width) => api.cvc5_mk_bv_sort(*width),
            Sort::Float(format) => api.cvc5_mk_fp_sort(format.exponent, format.significand),
            Sort::RoundingMode => api.cvc5_get_rm_sort(),
            Sort::String => api.cvc5_get_string_sort(),
            Sort::RegLan => api.cvc5_get_regexp_sort(),
            Sort::Array(pair) => api.cvc5_mk_array_sort(self.get(&pair.0)?, self.get(&pair.1)?),
            Sort::Seq(element) => api.cvc5_mk_sequence_sort(self.get(element)?),
            Sort::Declared(id, arguments) if arguments.is_empty() => {
                Ok(self.declared[id.0 as usize])
            }
            Sort::Declared(id, arguments) => {
                let arguments = arguments.iter().map(|sort| self.get(sort));
                let arguments = arguments.collect::<Result<Vec<_>>>()?;
                api.cvc5_sort_instantiate(self.declared[id.0 as usize], &arguments)
            }
            Sort::Extension(kind, arguments) => {
                let arguments = arguments.iter().map(|sort| self.get(sort));
                super::extensions::sort(api, *kind, &arguments.collect::<Result<Vec<_>>>()?)
            }
            Sort::Parameter(index) => Ok(self.parameters[*index as usize]),
        }
    }

    /// A constructor of this instance of a datatype.
    pub fn constructor(&self, sort: &Sort, index: u32) -> Result<api::Constructor> {
        let datatype = self.api.cvc5_sort_get_datatype(self.get(sort)?)?;
        self.api.cvc5_dt_get_constructor(datatype, index as usize)
    }
}
