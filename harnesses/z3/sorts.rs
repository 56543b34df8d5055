//! Makes Z3's sorts. Each instance of a parametric sort is a sort of its own.

use super::api::{self, Context, Error, Result};
use crate::smt::{Program, Sort};
use rustc_hash::FxHashMap;

/// More instances than this means a datatype whose arguments grow as it recurs.
const MOST_INSTANCES: usize = 256;

pub struct Sorts<'a> {
    z: &'a Context<'a>,
    program: &'a Program,
    made: FxHashMap<Sort, api::Sort>,
    instances: u32,
}

impl<'a> Sorts<'a> {
    pub fn new(z: &'a Context<'a>, program: &'a Program) -> Sorts<'a> {
        Sorts {
            z,
            program,
            made: FxHashMap::default(),
            instances: 0,
        }
    }

    pub fn get(&mut self, sort: &Sort) -> Result<api::Sort> {
        if let Some(&made) = self.made.get(sort) {
            return Ok(made);
        }
        let z = self.z;
        let made = match sort {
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
            Sort::RegLan => z.Z3_mk_re_sort(self.get(&Sort::String)?),
            Sort::Array(pair) => z.Z3_mk_array_sort(self.get(&pair.0)?, self.get(&pair.1)?),
            Sort::Seq(element) => z.Z3_mk_seq_sort(self.get(element)?),
            Sort::Declared(..) if self.program.constructors(sort).is_empty() => {
                z.Z3_mk_uninterpreted_sort(z.symbol(&self.name(sort))?)
            }
            Sort::Declared(..) => self.datatypes(sort),
            Sort::Parameter(_) => Err(Error::Missing("a sort parameter")),
        }?;
        self.made.insert(sort.clone(), made);
        Ok(made)
    }

    /// As in `print::ById`, but for the number of the instance.
    fn name(&mut self, sort: &Sort) -> String {
        match sort {
            Sort::Declared(id, arguments) if arguments.is_empty() => format!("S{}", id.0),
            _ => {
                self.instances += 1;
                format!("Si{}", self.instances)
            }
        }
    }

    fn constructors(&self, sort: &Sort) -> Vec<Vec<Sort>> {
        (0..)
            .map_while(|constructor| self.program.fields(sort, constructor))
            .collect()
    }

    /// `sort`, then all sorts that its values can hold and that are not yet made.
    fn within(&self, sort: &Sort) -> Result<Vec<Sort>> {
        let mut found = vec![sort.clone()];
        for next in 0..MOST_INSTANCES {
            let parts = match found.get(next) {
                None => return Ok(found),
                Some(declared @ Sort::Declared(..)) => self.constructors(declared).concat(),
                Some(other) => other.parts().into_iter().cloned().collect(),
            };
            for part in parts {
                if !found.contains(&part) && !self.made.contains_key(&part) {
                    found.push(part);
                }
            }
        }
        Err(Error::Missing("a datatype with endless instances"))
    }

    /// Declares a datatype together with those that it is mutually recursive with.
    fn datatypes(&mut self, sort: &Sort) -> Result<api::Sort> {
        let z = self.z;
        let mut group = Vec::new();
        for other in self.within(sort)? {
            if self.within(&other)?.contains(sort) {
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
        let (mut names, mut lists, mut all) = (Vec::new(), Vec::new(), Vec::new());
        for member in &group {
            let (name, start) = (self.name(member), all.len());
            for (index, fields) in self.constructors(member).iter().enumerate() {
                let (mut selectors, mut sorts, mut own) = (Vec::new(), Vec::new(), Vec::new());
                for (position, field) in fields.iter().enumerate() {
                    let place = group.iter().position(|member| member == field);
                    selectors.push(z.symbol(&format!("{name}c{index}f{position}"))?);
                    sorts.push(if place.is_some() {
                        api::Sort::NULL
                    } else {
                        self.get(field)?
                    });
                    own.push(place.unwrap_or(0) as u32);
                }
                let (constructor, tester) =
                    (format!("{name}c{index}"), format!("is-{name}c{index}"));
                all.push(z.Z3_mk_constructor(
                    z.symbol(&constructor)?,
                    z.symbol(&tester)?,
                    &selectors,
                    &sorts,
                    &mut own,
                )?);
            }
            names.push(z.symbol(&name)?);
            lists.push(z.Z3_mk_constructor_list(&all[start..])?);
        }
        let mut made = vec![api::Sort::NULL; group.len()];
        z.Z3_mk_datatypes(&names, &mut made, &mut lists)?;
        lists
            .into_iter()
            .try_for_each(|list| z.Z3_del_constructor_list(list))?;
        all.into_iter()
            .try_for_each(|constructor| z.Z3_del_constructor(constructor))?;
        self.made
            .extend(group.into_iter().zip(made.iter().copied()));
        Ok(made[0])
    }
}
