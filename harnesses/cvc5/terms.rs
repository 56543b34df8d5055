//! Makes the terms that a program's calls need, children first.

use super::api::{Api, Result};
use super::operators::kind_name;
use super::sorts::Sorts;
use super::types::Handle;
use crate::harnesses::c_text::text;
use crate::smt::{
    Case, Head, Op, Program, Quantifier, Role, Rounding, Sort, SymbolId, Term, TermId, Value,
};

pub struct Terms<'a> {
    api: &'a Api<'a>,
    manager: Handle,
    solver: Handle,
    program: &'a Program,
    sorts: Sorts<'a>,
    symbols: Vec<Option<Handle>>,
    terms: Vec<Option<Handle>>,
}

impl<'a> Terms<'a> {
    pub fn new(
        api: &'a Api<'a>,
        manager: Handle,
        solver: Handle,
        program: &'a Program,
    ) -> Result<Terms<'a>> {
        let (sorts, symbols) = (
            Sorts::new(api, manager, program)?,
            vec![None; program.symbols.len()],
        );
        let mut terms = Terms {
            api,
            manager,
            solver,
            program,
            sorts,
            symbols,
            terms: Vec::new(),
        };
        for (term, used) in program.terms.iter().zip(program.used()) {
            let made = used.then(|| terms.make(term)).transpose()?;
            terms.terms.push(made);
        }
        Ok(terms)
    }

    pub fn get(&self, id: TermId) -> Handle {
        self.terms[id.0 as usize].expect("every term that a call needs is made")
    }

    pub fn all(&self, ids: &[TermId]) -> Vec<Handle> {
        ids.iter().map(|&id| self.get(id)).collect()
    }

    fn apply(&self, kind: &'static str, operands: &[Handle]) -> Result<Handle> {
        self.api
            .cvc5_mk_term(self.manager, self.api.kind(kind)?, operands.len(), operands)
    }

    fn make(&mut self, term: &Term) -> Result<Handle> {
        let Terms {
            api,
            manager,
            program,
            ..
        } = *self;
        let operands = self.all(&term.operands);
        let after = |head: Handle| [&[head], &operands[..]].concat();
        let subject = || &program[term.operands[0]].sort;
        match &term.head {
            Head::Literal(value) => self.literal(value),
            Head::Op(Op::SeqEmpty, _) => {
                api.cvc5_mk_empty_sequence(manager, self.sorts.get(term.sort.parts()[0])?)
            }
            Head::Op(op, indices) => {
                let kind =
                    kind_name(*op).ok_or_else(|| format!("cvc5 has no {}", op.info().name))?;
                match op.info().indices {
                    0 => self.apply(kind, &operands),
                    count => {
                        let op =
                            api.cvc5_mk_op(manager, api.kind(kind)?, count, &indices[..count])?;
                        api.cvc5_mk_term_from_op(manager, op, operands.len(), &operands)
                    }
                }
            }
            Head::Symbol(id) if operands.is_empty() => self.symbol(*id),
            Head::Symbol(id) => self
                .symbol(*id)
                .and_then(|function| self.apply("APPLY_UF", &after(function))),
            Head::Constructor(index) => self.construct(&term.sort, *index, &operands),
            Head::Selector(index, field) => {
                let selector = api.cvc5_dt_cons_get_selector(
                    self.sorts.constructor(subject(), *index)?,
                    *field as usize,
                )?;
                self.apply(
                    "APPLY_SELECTOR",
                    &after(api.cvc5_dt_sel_get_term(selector)?),
                )
            }
            Head::Tester(index) => {
                let tester =
                    api.cvc5_dt_cons_get_tester_term(self.sorts.constructor(subject(), *index)?)?;
                self.apply("APPLY_TESTER", &after(tester))
            }
            Head::Match(cases) => {
                let cases = cases
                    .iter()
                    .zip(&operands[1..])
                    .map(|(case, &body)| self.case(subject(), case, body));
                let parts = [Ok(operands[0])]
                    .into_iter()
                    .chain(cases)
                    .collect::<Result<Vec<_>>>()?;
                self.apply("MATCH", &parts)
            }
            Head::Quantifier(quantifier) => self.quantifier(quantifier, &operands),
            Head::Lambda(_) => Err("a lambda is no array in cvc5".into()),
            Head::Opaque(name) => Err(format!("cvc5 has no {name}")),
        }
    }

    fn literal(&self, value: &Value) -> Result<Handle> {
        let Terms { api, manager, .. } = *self;
        let bits = |width, bits: &num_bigint::BigUint| {
            api.cvc5_mk_bv(manager, width, &text(&bits.to_string()), 10)
        };
        match value {
            Value::Bool(truth) => api.cvc5_mk_boolean(manager, *truth),
            Value::Int(number) => api.cvc5_mk_integer(manager, &text(&number.to_string())),
            Value::Real(number) => api.cvc5_mk_real(manager, &text(&number.to_string())),
            Value::BitVec(width, own) => bits(*width, own),
            Value::Float(format, own) => api.cvc5_mk_fp(
                manager,
                format.exponent,
                format.significand,
                bits(format.exponent + format.significand, own)?,
            ),
            Value::Rounding(mode) => api.cvc5_mk_rm(
                manager,
                match mode {
                    Rounding::NearestEven => 0,
                    Rounding::Up => 1,
                    Rounding::Down => 2,
                    Rounding::TowardZero => 3,
                    Rounding::NearestAway => 4,
                },
            ),
            Value::String(codes) => {
                let written = codes.iter().map(|&code| match char::from_u32(code) {
                    Some(plain) if plain.is_ascii_alphanumeric() => plain.to_string(),
                    _ => format!("\\u{{{code:x}}}"),
                });
                api.cvc5_mk_string(manager, &text(&String::from_iter(written)), true)
            }
            Value::Seq(_) | Value::Array(..) | Value::Member(_) | Value::Data(..) => {
                unreachable!("it is no literal")
            }
        }
    }

    fn symbol(&mut self, id: SymbolId) -> Result<Handle> {
        if let Some(known) = self.symbols[id.0 as usize] {
            return Ok(known);
        }
        let Terms {
            api,
            manager,
            solver,
            program,
            ..
        } = *self;
        let (symbol, name) = (&program[id], &text(&format!("s{}", id.0)));
        let sort = self.sorts.get(&symbol.sort)?;
        let made = match &symbol.role {
            Role::Bound => api.cvc5_mk_var(manager, sort, name),
            Role::Free if symbol.arguments.is_empty() => api.cvc5_mk_const(manager, sort, name),
            Role::Free => {
                let arguments = self.sorts.all(&symbol.arguments)?;
                api.cvc5_mk_const(
                    manager,
                    api.cvc5_mk_fun_sort(manager, arguments.len(), &arguments, sort)?,
                    name,
                )
            }
            Role::Defined {
                parameters, body, ..
            } => {
                let parameters = self.variables(parameters)?;
                api.cvc5_define_fun(
                    solver,
                    name,
                    parameters.len(),
                    &parameters,
                    sort,
                    self.get(*body),
                    true,
                )
            }
        }?;
        Ok(*self.symbols[id.0 as usize].insert(made))
    }

    fn variables(&mut self, ids: &[SymbolId]) -> Result<Vec<Handle>> {
        ids.iter().map(|&id| self.symbol(id)).collect()
    }

    fn construct(&self, sort: &Sort, index: u32, fields: &[Handle]) -> Result<Handle> {
        let constructor = self.sorts.constructor(sort, index)?;
        let head = match sort.parts().is_empty() {
            true => self.api.cvc5_dt_cons_get_term(constructor),
            false => self
                .api
                .cvc5_dt_cons_get_instantiated_term(constructor, self.sorts.get(sort)?),
        }?;
        self.apply("APPLY_CONSTRUCTOR", &[&[head], fields].concat())
    }

    fn case(&mut self, sort: &Sort, case: &Case, body: Handle) -> Result<Handle> {
        let variables = self.variables(&case.variables)?;
        let pattern = case.constructor.map_or_else(
            || Ok(variables[0]),
            |index| self.construct(sort, index, &variables),
        )?;
        match variables.is_empty() {
            true => self.apply("MATCH_CASE", &[pattern, body]),
            false => self.apply(
                "MATCH_BIND_CASE",
                &[self.apply("VARIABLE_LIST", &variables)?, pattern, body],
            ),
        }
    }

    fn quantifier(&mut self, quantifier: &Quantifier, operands: &[Handle]) -> Result<Handle> {
        let variables = self.variables(&quantifier.variables)?;
        let (mut parts, mut rest) = (
            vec![self.apply("VARIABLE_LIST", &variables)?, operands[0]],
            operands[1..].iter().copied(),
        );
        let pattern = |&length: &u32| {
            self.apply(
                "INST_PATTERN",
                &Vec::from_iter(rest.by_ref().take(length as usize)),
            )
        };
        let patterns = quantifier
            .patterns
            .iter()
            .map(pattern)
            .collect::<Result<Vec<_>>>()?;
        if !patterns.is_empty() {
            parts.push(self.apply("INST_PATTERN_LIST", &patterns)?);
        }
        self.apply(
            if quantifier.universal {
                "FORALL"
            } else {
                "EXISTS"
            },
            &parts,
        )
    }
}
