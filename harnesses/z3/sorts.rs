//! Makes Z3's sorts. Each instance of a parametric sort is a sort of its own.

use super::api::{self, Constructor, Error, Result};
use super::builder::Builder;
use crate::harnesses::smt_driver::Declarations;
use crate::smt::{Program, Sort};

/// More instances than this means a datatype whose arguments grow as it recurs.
const MAX_INSTANCES: usize = 256;

impl Builder<'_> {
    pub fn make_sort(
        &self,
        sort: &Sort,
        declarations: &mut Declarations<Self>,
    ) -> Result<api::Sort> {
        let z = self.z;
        let program = declarations.program;
        let mut part = |sort| declarations.sort(self, sort);
        match sort {
            Sort::Bool => z.Z3_mk_bool_sort(),
            Sort::Int => z.Z3_mk_int_sort(),
            Sort::Real => z.Z3_mk_real_sort(),
            Sort::BitVec(width) => z.Z3_mk_bv_sort(*width),
            Sort::Float(format) if format.significand < 3 => {
                Err(Error::Missing("a significand of two bits"))
            }
            Sort::Float(format) => z.Z3_mk_fpa_sort(format.exponent, format.significand),
            Sort::RoundingMode => z.Z3_mk_fpa_rounding_mode_sort(),
            Sort::String => z.Z3_mk_string_sort(),
            Sort::RegLan => z.Z3_mk_re_sort(declarations.sort(self, &Sort::String)?),
            Sort::Array(pair) => z.Z3_mk_array_sort(part(&pair.0)?, part(&pair.1)?),
            Sort::Seq(element) => z.Z3_mk_seq_sort(part(element)?),
            Sort::Extension(kind, arguments) => {
                let arguments = arguments.iter().map(part).collect::<Result<Vec<_>>>()?;
                super::extensions::sort(z, *kind, &arguments)
            }
            Sort::Declared(..) if program.constructors(sort).is_empty() => {
                z.Z3_mk_uninterpreted_sort(z.symbol(&self.name(sort))?)
            }
            Sort::Declared(..) => self.datatypes(sort, declarations),
            Sort::Parameter(_) => Err(Error::Missing("a sort parameter")),
        }
    }

    /// The name in `print::ById`, or a fresh one for an instance of a parametric sort.
    fn name(&self, sort: &Sort) -> String {
        match sort {
            Sort::Declared(id, arguments) if arguments.is_empty() => format!("S{}", id.0),
            _ => {
                self.instances.update(|count| count + 1);
                format!("Si{}", self.instances.get())
            }
        }
    }

    /// Declares a datatype together with those that it is mutually recursive with.
    fn datatypes(&self, sort: &Sort, declarations: &mut Declarations<Self>) -> Result<api::Sort> {
        let z = self.z;
        let group = recursive_group(sort, declarations)?;
        let mut names = Vec::new();
        let mut lists = Vec::new();
        let mut constructors = Vec::new();
        for member in &group {
            let name = self.name(member);
            let first = constructors.len();
            for (index, fields) in field_sorts(declarations.program, member).iter().enumerate() {
                constructors.push(self.constructor(
                    &format!("{name}c{index}"),
                    fields,
                    &group,
                    declarations,
                )?);
            }
            names.push(z.symbol(&name)?);
            lists.push(z.Z3_mk_constructor_list(&constructors[first..])?);
        }
        let mut made = vec![api::Sort::NULL; group.len()];
        z.Z3_mk_datatypes(&names, &mut made, &mut lists)?;
        for list in lists {
            z.Z3_del_constructor_list(list)?;
        }
        for constructor in constructors {
            z.Z3_del_constructor(constructor)?;
        }
        declarations
            .sorts
            .extend(group.into_iter().zip(made.iter().copied()));
        Ok(made[0])
    }

    /// A field whose sort is in `group` gets a null sort, and that sort's position in the group.
    fn constructor(
        &self,
        name: &str,
        fields: &[Sort],
        group: &[Sort],
        declarations: &mut Declarations<Self>,
    ) -> Result<Constructor> {
        let z = self.z;
        let mut selectors = Vec::new();
        let mut sorts = Vec::new();
        let mut positions = Vec::new();
        for (index, field) in fields.iter().enumerate() {
            let position = group.iter().position(|member| member == field);
            selectors.push(z.symbol(&format!("{name}f{index}"))?);
            sorts.push(match position {
                Some(_) => api::Sort::NULL,
                None => declarations.sort(self, field)?,
            });
            positions.push(position.unwrap_or(0) as u32);
        }
        let constructor = z.symbol(name)?;
        let tester = z.symbol(&format!("is-{name}"))?;
        z.Z3_mk_constructor(constructor, tester, &selectors, &sorts, &mut positions)
    }
}

/// The sorts of the fields of each constructor.
fn field_sorts(program: &Program, sort: &Sort) -> Vec<Vec<Sort>> {
    (0..)
        .map_while(|constructor| program.fields(sort, constructor))
        .collect()
}

/// `sort`, and then the datatypes that it is mutually recursive with.
fn recursive_group(sort: &Sort, declarations: &Declarations<Builder>) -> Result<Vec<Sort>> {
    let mut group = Vec::new();
    for other in new_sorts_within(sort, declarations)? {
        if new_sorts_within(&other, declarations)?.contains(sort) {
            group.push(other);
        }
    }
    if !group
        .iter()
        .all(|member| matches!(member, Sort::Declared(..)))
    {
        return Err(Error::Missing(
            "a datatype that recurs through an array or a sequence",
        ));
    }
    Ok(group)
}

/// `sort`, and then all sorts that its values can hold and that are not yet made.
fn new_sorts_within(sort: &Sort, declarations: &Declarations<Builder>) -> Result<Vec<Sort>> {
    let mut found = vec![sort.clone()];
    for next in 0..MAX_INSTANCES {
        let parts = match found.get(next) {
            None => return Ok(found),
            Some(declared @ Sort::Declared(..)) => {
                field_sorts(declarations.program, declared).concat()
            }
            Some(other) => other.parts().into_iter().cloned().collect(),
        };
        for part in parts {
            if !found.contains(&part) && !declarations.sorts.contains_key(&part) {
                found.push(part);
            }
        }
    }
    Err(Error::Missing("a datatype with endless instances"))
}
